package kernelc_test

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
	"github.com/clrepl/clrepl/stdlib/lab"
)

type script struct {
	*testing.T
	in     *interp.Interp
	output *strings.Builder // of both ports
}

func newScript(t *testing.T, options opencl.Options) script {
	t.Helper()
	output := new(strings.Builder)
	in, err := interp.New(interp.Config{Stdout: output, Stderr: output, Modules: lab.Modules()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	options.Device = cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")
	if err := clbridge.Of(in).Configure(options); err != nil {
		t.Fatal(err)
	}
	return script{t, in, output}
}

func (s script) runtime() *opencl.Runtime { return clbridge.Of(s.in).Runtime() }

func (s script) eval(src string) interp.Value {
	s.Helper()
	v, err := s.in.Eval(s.Context(), "t", src)
	if err != nil {
		s.Fatal(err)
	}
	return v
}

func (s script) gives(src, want string) {
	s.Helper()
	if got := s.eval(src).String(); got != want {
		s.Errorf("%s\ngives %s\n want %s", src, got, want)
	}
}

func (s script) fails(src, want string) error {
	s.Helper()
	_, err := s.in.Eval(s.Context(), "t", src)
	if err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("%s\ngives %v\n want %s", src, err, want)
	}
	return err
}

func TestNewValuesNeedNoBuildAndNewDefinitionsTakeEffect(t *testing.T) {
	var log strings.Builder
	s := newScript(t, opencl.Options{Log: &log})
	s.gives(`(define bias 1.0) (define table (array 'int '(10 20 30))) (define on #t)
		(define (adjust v) (+ v bias))
		(define-kernel (fill [out (array float)] [a float])
		  (define i (global-id))
		  (array-set! out i (if on (adjust (* a (array-ref table (modulo i (array-size table))))) -1)))
		(define out (array-zeros 'float 3))
		(fill out 2) (array->list out)`, "'(21.0 41.0 61.0)")
	builds := strings.Count(log.String(), "BuildProgram")
	s.gives(`(set! bias 1/4) (define table (array-slice (array 'int '(0 1 2)) 1)) (fill out 3) (array->list out)`, "'(3.25 6.25 3.25)")
	s.gives(`(set! on #f) (fill (array-slice out 1) 3) (array->list out)`, "'(3.25 -1.0 -1.0)")
	if now := strings.Count(log.String(), "BuildProgram"); builds == 0 || now != builds {
		t.Errorf("%d builds, then %d", builds, now)
	}
	s.gives(`(set! on #t) (define (adjust v) (- v bias)) (fill out 3) (array->list out)`, "'(2.75 5.75 2.75)")
}

func TestWorkGroupsShareLocalArrays(t *testing.T) {
	s := newScript(t, opencl.Options{})
	s.gives(`(define width 4)
		(define (group-sum v)
		  (define-values (me partial) (values (local-id) (local-array 'half (* 2 width))))
		  (array-set! partial me v)
		  (let loop ([step width])
		    (barrier)
		    (when (< me step) (array-set! partial me (+ (array-ref partial me) (array-ref partial (+ me step)))))
		    (when (> step 1) (loop (quotient step 2))))
		  (barrier)
		  (array-ref partial 0))
		(define-kernel (sums [x (array int)] [out (array half)])
		  (define total (group-sum (array-ref x (global-id))))
		  (when (zero? (local-id)) (array-set! out (group-id) total)))
		(define x (array-range 'int 16)) (define out (array-zeros 'half 2))
		(sums x out #:local 8) (array->list out)`, "'(28.0 92.0)")
	s.gives(`(set! width 8) (sums x out #:local 16) (array-ref out 0)`, "120.0")
}

func TestArraysPassThroughLoopsAndProcedures(t *testing.T) {
	newScript(t, opencl.Options{}).gives(`
		(define (shift! from to) (for ([i (array-size to)]) (array-set! to i (+ i (array-ref from (modulo (+ i 1) 3))))))
		(define-kernel (run [a (array long)] [b (array long)] [grid (array uchar)] [steps int])
		  (let loop ([from a] [to b] [n steps]) (when (> n 0) (shift! from to) (loop to from (- n 1))))
		  (match-define (list planes rows columns) (array-shape grid))
		  (for* ([p planes] [r rows] [c columns]) (array-set! grid p r c (* 15.5 (+ (* 10 p) (* 3 r) c)))))
		(define source (kernel-source run))
		(define-values (a b grid) (values (array 'long '(100 200 300)) (array-zeros 'long 3) (array-zeros 'uchar '(2 1 3))))
		(run a b (array-transpose grid) 3 #:global 1)
		(list (array->list a) (array->list b) (array->list grid) (equal? source (kernel-source run)))`,
		"'((301 103 202) (103 203 303) (((0 155 255)) ((15 170 255))) #t)")
}

func TestAtomicsLoseNothing(t *testing.T) {
	newScript(t, opencl.Options{}).gives(`
		(define tickets (array-zeros 'uchar 4096))
		(define-kernel (count [i (array uint)] [f (array float)])
		  (define shared (local-array 'float 1))
		  (define id (global-id))
		  (when (zero? (local-id)) (array-set! shared 0 0))
		  (barrier)
		  (array-set! tickets (atomic-add! i 0 1) 1)
		  (atomic-add! f 0 0 0.5) (atomic-max! f 0 1 id)
		  (atomic-add! shared 0 2)
		  (barrier)
		  (when (zero? (local-id)) (atomic-add! f 0 2 (array-ref shared 0))))
		(define all (list (array-zeros 'uint 1) (array-zeros 'float '(1 3))))
		(apply count all #:global 4096 #:local 64)
		(cons (apply + (array->list tickets)) (map array->list all))`,
		"'(4096 (4096) ((2048.0 4095.0 8192.0)))")
}

func TestAtomicsOf64BitsWorkOrNameWhatIsMissing(t *testing.T) {
	s := newScript(t, opencl.Options{})
	s.eval(`(define-kernel (count [l (array long)]) (atomic-add! l 0 5000000000) (atomic-min! l 1 (- (global-id))))
		(define l (array-zeros 'long 2))
		(define outcome (with-handlers ([exn:fail? exn-message]) (count l #:global 4096 #:local 64) (array->list l)))`)
	s.gives(`(if (member "cl_khr_int64_extended_atomics" (info (current-device) 'extensions))
		    (equal? outcome '(20480000000000 -4095))
		    (string-contains? outcome "cl_khr_int64"))`, "#t")
	if hasDouble(t) {
		s.gives(`(define-kernel (lower [d (array double)]) (atomic-sub! d 0 0.25))
			(define d (array-zeros 'double 1))
			(lower d #:global 4096 #:local 64)
			(array->list d)`, "'(-1024.0)")
	}
}

func TestIdsPastTwoToThe31(t *testing.T) {
	newScript(t, opencl.Options{}).gives(`
		(define-kernel (ids [out (array long)]) (array-set! out (- (global-id) (global-offset)) (global-id)))
		(define out (array-zeros 'long 2))
		(ids out #:global 2 #:offset 2147483647) (array->list out)`, "'(2147483647 2147483648)")
}

func TestAnyNameIsSafe(t *testing.T) {
	newScript(t, opencl.Options{}).gives(`
		(define |a b */| 1) (define A-B 2) (define a_b 4) (define λ-ü 8) (define || 16)
		(define (dot float) (+ float |a b */| A-B a_b λ-ü ||)) (define (DOT lisp_dot) (dot (* 2 lisp_dot)))
		(define (max-float v) (max v 0.0))
		(define-kernel (|kernel "x"| [global (array float)] [INFINITY int] [report half])
		  (let ([a-b (global-id)] [get_global_id (+ INFINITY 1)] [unix (* 1 report)])
		    (array-set! global (global-id) (max-float (+ (DOT a-b) get_global_id unix)))))
		(define x (array-zeros 'float 2))
		(|kernel "x"| x 99 0.5) (array->list x)`, "'(131.5 133.5)")
}

func TestSourceOfAProcedure(t *testing.T) {
	s := newScript(t, opencl.Options{})
	for src, want := range map[string]string{
		"(define (half x) (/ x 2)) (kernel-source half)": "float lisp_half_(float x)\n{\n    return x / 2.0f;\n}\n",
		"(kernel-source + 'long 'uchar)":                 "long lisp(long a, uchar b)\n{\n    return (long)((ulong)a + (ulong)b);\n}\n",
	} {
		if got := s.eval(src).Text(); got != want {
			t.Errorf("%s gives\n%s", src, got)
		}
	}
}

func TestMistakesInCalls(t *testing.T) {
	s := newScript(t, opencl.Options{})
	s.eval(`(define-kernel (set-all [x (array int 1)] [the-value int]) (array-set! x (global-id) the-value))
		(define x (array-zeros 'int 2))`)
	const signature = "\n  signature: (set-all [x (array int 1)] [the-value int])"
	for src, want := range map[string]string{
		"(set-all x)":                                "it takes 2 arguments and got 1, so the-value is missing" + signature,
		"(set-all x 1.5)":                            "parameter the-value: 1.5 is not a whole number, which int needs" + signature,
		"(set-all '(1 2) 1)":                         "parameter x: it takes an array of int, and got '(1 2)",
		"(set-all (array-zeros 'float 2) 1)":         "parameter x: it points to int",
		"(set-all (array-zeros 'int '(2 2)) 1)":      "parameter x: it takes 1 dimension",
		"(set-all x 1 #:global 'many)":               "#:global takes a whole number",
		"(global-id)":                                "works only on a device",
		"(define-kernel (k [x flaot]) 1)":            "define-kernel: parameter x: there is no type 'flaot; did you mean 'float?",
		"(define-kernel (k [x 'float]) 1)":           "without a quote",
		"(define-kernel (k [x (list)]) 1)":           "expected a type such as",
		"(define-kernel (k) (array-set! x 0 1)) (k)": "give #:global",
		"(define-kernel (k [n int]) (local-array 'int n)) (k 1 #:global 1)":   "t:1:28: k: local-array: the shape must be known before the kernel runs",
		"(define-kernel (k) (private-array 'int 100000)) (kernel-source k)":   "larger than the limit",
		"(define-kernel (k [y (array int)]) (array-ref y 0 0)) (k x)":         "y has 1 dimension, but is given 2 indices",
		"(define-kernel (k [y (array int)]) (set-all y 1)) (kernel-source k)": "cannot run on a device",
	} {
		_ = s.fails(src, want)
	}
	s.gives("(set-all x 7) (set-all (array-zeros 'int 0) 1) (array->list x)", "'(7 7)")
}

func TestCheckedModeFindsIndicesOutOfRange(t *testing.T) {
	s := newScript(t, opencl.Options{Check: true})
	s.eval(`(define table (array-zeros 'int '(2 3)))
(define (look-up row column)
  (array-ref table row column))
(define-kernel (fill [out (array int)] [row int] [column int] [slot int])
  (define shared (local-array 'int 2))
  (atomic-add! shared slot 1)
  (array-set! out (global-id) (+ 1 (look-up row column))))
(define whole (array-zeros 'int 1024))
(define out (array-slice whole 0 100))`)
	s.gives("(fill out 1 2 1) (array-ref out 99)", "1")
	faults := map[string]string{
		"(fill out 0 0 0 #:global 101)":                          "t:7:3: fill: write to out[100], which has 100 elements, by work-item (100)",
		"(fill out 0 3 0 #:global '(1 1))":                       "t:3:3: fill: read of table at index 3 of dimension 1, which has length 3, by work-item (0, 0)",
		"(fill out -1 0 0 #:global 1 #:offset 7)":                "index -1 of dimension 0, which has length 2, by work-item (7)",
		"(array-map (λ (i) (look-up 0 i)) (array-range 'int 4))": "t:3:3: array-map: read of table at index 3 of dimension 1",
		"(fill out 0 0 2)":                                       "t:6:3: fill: update of shared[2], which has 2 elements",
		"(fill (array-zeros 'int 0) 0 0 0 #:global 1)":           "write to out[0], which has 0 elements",
	}
	for src, want := range faults {
		if err := s.fails(src, want); !errors.As(err, new(*opencl.Finding)) {
			t.Errorf("%s: %v is no finding", src, err)
		}
	}
	s.gives("(fill out 0 0 0) (array-ref whole 100)", "0")
	if n := s.runtime().Findings(); n != len(faults) {
		t.Errorf("%d findings", n)
	}
}
