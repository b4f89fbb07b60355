package lab_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// One kernel has every kind of operand, since each kernel is a build.
func TestFuseAgreesWithTheInterpreter(t *testing.T) {
	p, r := newPrompt(t), rand.New(rand.NewPCG(15, 2))
	p.write("library.rkt", `#lang racket
	  (require opencl/lab)
	  (provide shifted)
	  (define hidden (array 'int '(100)))
	  (define-syntax-rule (shifted e) (+ e hidden))`)
	p.run(`(require "library.rkt")
	  (define table (array 'int '(7 8 9)))
	  (define (collatz n) (if (even? n) (quotient n 2) (+ (* 3 n) 1)))
	  (define (positive-part v) (fuse (max v 0)))
	  (define top #f)
	  (define-syntax-rule (formula x k left right rows)
	    (list (cond [(< x k) (collatz x)] [else (let ([x (- x)]) (* x top))])
	          (array-ref table (modulo x 3))
	          (for/sum ([i (array-size table)]) (* x (array-ref table i)))
	          (+ (positive-part x) (fuse (- right left)))
	          rows))
	  (define (on-device u k)
	    (define x (array-section u 'all '(1 -1)))
	    (fuse (map (lambda (v) (shifted v))
	               (formula x k (array-section u 'all '(0 -2)) (array-section u 'all (list (+ 1 1) #f))
	                        (first (array-shape u))))))
	  (define (on-host rows k scale)
	    (set! top scale)
	    (for/list ([row rows])
	      (for/list ([left row] [x (rest row)] [right (cddr row)])
	        (map (lambda (v) (+ v 100)) (formula x k left right (length rows))))))`)
	for range 20 {
		rows, columns := make([]string, 2+r.IntN(5)), 5+r.IntN(30)
		for i := range rows {
			row := make([]int, columns)
			for j := range row {
				row[j] = r.IntN(41) - 20
			}
			rows[i] = "(" + strings.Trim(fmt.Sprint(row), "[]") + ")"
		}
		data, k, scale := "'("+strings.Join(rows, " ")+")", r.IntN(21)-10, r.IntN(9)
		p.gives(fmt.Sprintf("(set! top (array 'int %d)) (array->list (on-device (array 'int %s) %d))", scale, data, k),
			p.run(fmt.Sprintf("(on-host %s %d %d)", data, k, scale)))
	}
}

func TestARepeatedFuseIsOneLaunchAndNoBuild(t *testing.T) {
	var trace strings.Builder
	p := newPromptWith(t, traced(&trace))
	p.gives(`(define (step u dt) (fuse (+ u (* dt (- u 1)))))
	  (for/fold ([u (array 'float '(1 3))]) ([dt '(1.0 0.5 0.25)]) (step u dt))`, "[1.  8.5]")
	counts := map[string]int{}
	for _, e := range closeTrace(p, &trace) {
		counts[e.Cat]++
	}
	if counts["build"] != 1 || counts["kernel"] != 3 {
		t.Errorf("the trace has %v", counts)
	}
}

func TestFuseFollowsWhatItsVariablesHold(t *testing.T) {
	p := newPrompt(t)
	p.run(defineNone + `(define (add a b) (fuse (+ a b)))
	  (define (describe a) (list (array-type a) (array-shape a)))
	  (define m (array-zeros 'int '(2 0)))`)
	p.gives("(add 1/2 1/3)", "5/6")
	p.gives("(map describe (list (add m 1) (add 1.5 m) (add (none 'long) m)))",
		"'((int (2 0)) (float (2 0)) (long (2 0)))")
	p.gives("(describe (fuse (- m (array-ref m 0))))", "'(int (2 0))")
	p.gives("(describe (fuse (array-transpose (if (< m 0) 0.5 m))))", "'(float (0 2))")
	p.gives("(describe (fuse (* 2 (array-slice m 0 (if (> (array-size m) 0) 2 1) #:axis 0))))", "'(int (1 0))")
	p.gives("(fuse (+ 1/2 (array-sum (fuse (* m m)))))", "1/2")
	p.gives("(let ([table (array 'int '(4 5))]) (fuse (array-ref table 1)))", "5")
	p.gives("(let ([section array-section]) (describe (fuse (- (section m 0)))))", "'(int (0))")
	p.gives("(let ([array-section -]) (describe (fuse (array-section m 0))))", "'(int (2 0))")
}

func TestFuseFindsArraysInContainers(t *testing.T) {
	p := newPrompt(t)
	p.run(defineNone + `(struct layer (bias scale))
	  (define x (none 'int))
	  (define net (list (layer (none 'long) 0.5)))
	  (define table (hash "w" (vector (none 'float) 2)))
	  (define nothing '())`)
	for code, want := range map[string]string{
		"(+ x (layer-bias (first net)))": "long", "(* x (layer-scale (car net)))": "float",
		`(- (vector-ref (hash-ref table "w") 0))`: "float", `(+ x (vector-ref (hash-ref table "w") 1))`: "int",
		"(if (pair? nothing) (car nothing) x)": "int",
	} {
		p.gives("(array-type (fuse "+code+"))", "'"+want)
	}
	p.fails(`(fuse (+ x (hash-ref table "b")))`, "test.clscript:1:12: fuse: hash-ref: no value found")
	p.fails("(fuse (hash-ref table x 0))", "hash-ref: cannot run on a device")
	p.prints("(define mask (none 'bool)) (define (the-mask) mask) (fuse (if (the-mask) x 0))",
		"warning: fuse: this tests a whole array")
}

func TestFuseSaysWhatToWrite(t *testing.T) {
	p := newPrompt(t)
	p.run(defineNone + `(define x (none 'float)) (define i (none 'int)) (define m (array-zeros 'int '(2 2)))
	  (define (plus-x v) (+ v x))
	  (define (look-up table k) (array-ref table k))
	  (define (scaled v) (/ v (array-max v)))`)
	const nameIt = "compute it before the fuse"
	p.fails("(fuse (+ x\n (string-length x)))", "test.clscript:2:2: fuse: string-length: cannot run on a device")
	p.fails("(fuse (+ x\n (array-slice x 0 9)))", "test.clscript:2:2: fuse: array-slice: ", "out of range")
	p.fails("(list\n (fuse (+ m (array-zeros 'int 3))))", "test.clscript:2:2: fuse: ", "(2 2)", "(3)")
	p.fails("(fuse (plus-x x))", "only from arrays that its own expression names")
	p.fails("(fuse (look-up x i))", "let the procedure capture it")
	p.fails("(fuse (scaled x))", "array-max: cannot run on a device", nameIt)
	p.fails("(fuse (let ([y (* x 2)]) (/ y\n (array-max y))))", "test.clscript:2:13: ", "cannot use y", nameIt)
	p.fails("(fuse (/ x (array-reduce + 0 x #:map (lambda (v) (* v x)))))", "only variables, calls and if", nameIt)
	p.fails("(fuse (+ x (car (array->list m))))", "this gives '((0 0) (0 0))", nameIt)
	p.fails("(fuse (array-ref (array-transpose m) i i))", "a variable that holds the array")
	p.fails("(fuse (array-ref m i))", "array-take")
	p.fails("(fuse (begin (array-free! x) x))", "array-free!: cannot run on a device")
	p.fails("(fuse (set! x (+ x 1)))", "x lives on the host")
	p.fails("(fuse (+ x (array-sum missing)))", "missing")
}

func TestFuseRefusesAnIndexThatIsKnownToBeOutOfRange(t *testing.T) {
	p := newPrompt(t)
	p.run(defineNone + `(define x (none 'int)) (define table (array 'int '(4 5))) (define k 2)`)
	p.fails("(fuse (+ x\n (array-ref table -1)))", "test.clscript:2:2: ", "-1 is out of range", "array-section")
	p.fails("(fuse (+ x (array-ref table k)))", "the index 2 is out of range for axis 0 of the shape (2)")
	p.gives("(fuse (if (< k 2) (array-ref table k) x))", "[]")
	p.prints("(array-map (lambda (v) (+ v (array-ref table -1))) x)", "warning: ", "does not count from the end")
}

func TestFuseSaysThatALoopDoesNotRunOverAnArray(t *testing.T) {
	p := newPrompt(t)
	p.run(defineNone + `(define counts (none 'int)) (define weights (none 'float))`)
	p.prints("(fuse (for/sum ([k counts]) k))", "warning: ", "counts up to one element")
	p.fails("(fuse (for/sum ([w weights]) w))", "one element in place of the array")
	if out := p.prints("(fuse (for/sum ([k (in-range counts)]) k))"); strings.Contains(out, "warning") {
		t.Errorf("a loop with in-range printed %q", out)
	}
}

func TestATestOfArraysWithNoDimensionsIsABoolean(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define residual (array 'float 2.5))`)
	p.gives("(for/list ([limit '(1.0 3.0)]) (if (fuse (< residual limit)) 'done 'more))", "'(more done)")
	p.fails("(< residual 1)", "(array-ref a)")
}

func TestALaterEntryMayDefineFuse(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define (one x) (fuse (+ x 1))) (define (two x) (fuse x x))`)
	p.gives("(one 1)", "2")
	p.run(`(define (fuse . parts) parts)`)
	p.gives("(list (one 1) (two 1))", "'((2) (1 1))")
}
