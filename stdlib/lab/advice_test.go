package lab_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// report is the error of code as the command shows it.
func (p *prompt) report(code string) string {
	p.Helper()
	_, err := p.eval(p.Context(), code)
	failure, ok := errors.AsType[*interp.Error](err)
	if !ok {
		p.Fatalf("%s\nthe error is %v", code, err)
	}
	return failure.Report()
}

func TestErrorsSayWhatToWriteInstead(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSaxpy + `(define x (array-range 'float 4))
	  (define pixels (c-kernel "kernel void pixels(global uchar4 *p) {}"))`)
	for code, want := range map[string]string{
		`(array-zeros uint 4)`:                              "did you mean the symbol 'uint, with a quote?",
		`(array-zeros 'uint '(h w))`:                        "write (list h w)",
		`(saxpy 1 x x #:global '(w 2))`:                     "write (list w 2)",
		`(saxpy 1 (array-zeros 'float '(2 3)) x)`:           "'(3 2) has get_global_id(0) run along a row",
		`(saxpy 1 (array-range 'double 4) x)`:               "(array-map values a #:type 'float)",
		`(pixels (array-zeros 'uchar '(2 4 3)) #:global 8)`: "give load-array #:type 'uchar4",
		`(pixels (array-zeros 'uchar '(2 4 4)) #:global 8)`: "(array-view a 'uchar4)",
		`(length x)`:                                           "given: #<array float (4)>",
		`(array-set! x 0 1e60)`:                                "array-set!: 1e+60 is too large",
		`(array-zeros 'float 2.5)`:                             "given: 2.5",
		`(load-array "~/x.npy")`:                               `(expand-user-path "~/x.npy")`,
		`(load-kernel "kernel void f() {}")`:                   "use c-kernel",
		`(c-kernel "kernel void f() { printf(“a”); }")`:        "“ is a curly quote",
		`(define-kernel (k) (get_global_id 0)) (k #:global 1)`: "in Lisp it is global-id",
		`(save-array (array 'float '((0 255))) "white.png")`:   "element (0 1) is 255, and a picture's floats run from 0 to 1",
	} {
		p.fails(code, want)
	}
	p.gives(`(array-map values (array-range 'double 3) #:type 'float)`, "[0. 1. 2.]")
	p.gives(`(save-array (array 'float '((-0.5 1.5))) "sharp.png") (load-array "sharp.png")`, "[[  0 255]]")
}

func TestSizesMayBeWholeFloatsAndAColumnMayStandAlone(t *testing.T) {
	p := newPrompt(t)
	p.gives(defineSaxpy+`(define x (array-range 'float 4e0)) (saxpy 1 x x #:global (list (ceiling 2.5))) x`, "[0. 2. 4. 3.]")
	p.write("t.csv", "name,mass\na,1\nb,2\n")
	p.gives(`(load-array "t.csv" #:columns "mass" #:type 'int)`, "[1 2]")
}

func TestAFileInTheOtherFolderIsPointedOut(t *testing.T) {
	p := newPrompt(t)
	p.write("sub/want.csv", "1\n")
	p.write("here.cl", "kernel void f() {}")
	for code, want := range map[string]string{`(load-array "want.csv")`: "beside the script", `(load-kernel "here.cl")`: "in the current one"} {
		_, err := p.in.Eval(t.Context(), "sub/job.clscript", code)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", code, err, want)
		}
	}
}

func TestABuildErrorSaysEachThingOnce(t *testing.T) {
	p := newPrompt(t)
	p.write("k.cl", "#define AT x[widht]\nkernel void f(global int *x) {\n  AT = 1;\n  AT = 2;\n  AT = 3;\n}\n")
	if report := p.report(`(load-kernel "k.cl")`); strings.Count(report, "k.cl:3:3") != 1 || strings.Count(report, "'widht'") != 1 {
		t.Errorf("got\n%s", report)
	}
	p.gives(`(with-handlers ([void (λ (e) (string-contains? (exn-message e) "k.cl:3:3"))]) (load-kernel "k.cl"))`, "#t")
	p.run(defineSaxpy + `(saxpy 1 (array-zeros 'float 1) (array-zeros 'float 1)) (finish)`)
	report := p.report(`(c-kernel "int absent(int); kernel void f(global int *x) { *x = absent(1); }")`)
	if !strings.Contains(report, "absent") || strings.Contains(report, "<unknown>") || strings.Contains(report, "debug info") {
		t.Errorf("got\n%s", report)
	}
}

func TestEveryFindingIsToldAtItsPlace(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Check: true})
	p.write("put.h", "// Stores\n// a value.\nvoid put(local int *t, int i) {\n  t[i] = i;\n}\n")
	p.write("k.cl", "#include \"put.h\"\nkernel void k(global int *out, local int *t) {\n  int i = get_local_id(0);\n  put(t, i);\n"+
		"  int v = t[1 - i];\n  out[i + 1] = v;\n}\n")
	report := p.report(`((load-kernel "k.cl" #:define '((N . 1))) (array-zeros 'int 2) (local-memory 'int 2) #:local 2)`)
	p.has("k", report, "write to out[2]", "k.cl:6:14", "race on t[", "put.h:4", "k.cl:5")
}

func TestBenchAndTuneTakeSeveralForms(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define-values (a b) (values 0 0))`)
	p.gives(`(bench (set! a (+ a 1)) (set! b (+ b 2)) #:runs 2 #:quiet? #t) (list a b)`, "'(3 6)")
	p.gives(`(tune ([n '(1 2 3)]) #:quiet? #t (define twice (* 2 n)) (set! a twice) #:check (= a 4))`, "'#hash((n . 2))")
	p.gives(`(define (step) (set! b (+ b 1))) (set! b 0) (bench step #:runs 1) (bench (λ () (step)) #:runs 2) b`, "5")
	p.fails(defineSaxpy+`(bench saxpy)`, "takes 3 arguments and got 0")
	p.fails(`(tune ([n '(1)]) (lambda (n) (step)))`, "arity mismatch")
	p.fails(`(tune ([n '(1)]) (void) #:budgt 1)`, "did you mean #:budget?")
}
