package lab_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
)

func TestArrayMap(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define grid (array 'int '((1 2 3) (4 5 6)))) (define (mix a b) (+ (* 10 a) b))`)
	p.gives(`(array->list (array-map mix grid grid))`, `'((11 22 33) (44 55 66))`)
	p.gives(`(array->list (array-map mix (array-transpose grid) (array-reshape grid '(3 2))))`, `'((11 42) (23 54) (35 66))`)
	p.gives(`(array-shape (array-map mix (array-zeros 'int '(0 4)) (array-zeros 'int '(0 4))))`, `'(0 4)`)
	p.gives(`(for/list ([k '(1 2)]) (array-ref (array-map mix k grid) 1 2))`, `'(16 26)`)

	// Without running: there is nothing to build for no elements.
	p.run(`(define (none t) (array-zeros t 0))`)
	p.gives(`(map array-type (list (array-map + (none 'uchar) 1) (array-map + (none 'int) 0.5) (array-map + (none 'int) (expt 2 40))
		(array-map - (none 'half)) (array-map zero? (none 'float)) (array-map + (none 'int) #:type 'short)
		(array-scan + (none 'char)) (array-scan max (none 'char)) (array-scan + (none 'int) #:type 'long) (array-filter odd? (none 'short))))`,
		`'(int float long float uchar short int char long short)`)

	if p.hasDoubles() {
		p.gives(`(array->list (array-map * (array 'double '(1)) 0.1))`, `'(0.1)`)
	}
	p.gives(`(array->list (array-map * (array 'float '(-1 0.9 2)) 200 #:type 'uchar))`, `'(0 180 255)`)
}

func TestArrayMapIntoWhatItReads(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define (mix a b) (+ (* 10 a) b)) (define n 5000) (define x (array-range 'int n))`)
	p.gives(`(array-map! (array-slice x 1) mix (array-slice x 0 (- n 1)) (array-slice x 1))
		(equal? (array->list x) (cons 0 (for/list ([i (in-range 1 n)]) (mix (- i 1) i))))`, "#t")
	p.gives(`(define square (array-range 'int '(2 2))) (array-map! (array-transpose square) mix square square) (array->list square)`, `'((0 22) (11 33))`)
	p.gives(`(array-map! (array-slice square 1 #:axis 1) mix 4 2) (array->list square)`, `'((0 42) (11 42))`)
	p.gives(`(define y (array-range 'int n)) (array-map! y (lambda (i) (array-ref y (- n i 1))) y) (equal? (array->list y) (reverse (range n)))`, "#t")
}

func TestArrayReduce(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define x (array 'int '(2147483647 2147483647 -5))) (define (second a b) b)`)
	p.gives(`(array-reduce + 1/2 x)`, "8589934579/2")
	p.gives(`(list (array-reduce second 7 x) (array-reduce second 7 (array-slice x 0 0)))`, `'(-5 7)`)
	if p.hasDoubles() {
		p.gives(`(array-reduce * 1.0 x)`, "-23058430070662103000.0")
	}
	p.gives(`(array-reduce + 0 x 0 #:map >)`, "2")
	p.gives(`(for/list ([k '(-6 -5)]) (array-reduce (lambda (a b) (and a b)) #t x #:map (lambda (v) (> v k))))`, `'(#t #f)`)
}

func TestSumsAndExtremes(t *testing.T) {
	p := newPrompt(t)
	p.gives(`(array-sum (array 'char '((-128 -128) (-128 1))))`, "-383")
	p.gives(`(array-dot (array 'uint '(4000000000)) (array 'uint '(4000000000)))`, "16000000000000000000")
	p.gives(`(array-dot (array 'half '(60000 0.5)) (array 'short '(-2 1)))`, "-119999.5")
	p.gives(`(list (array-sum (array-zeros 'float 0)) (array-sum (array-zeros 'int 0)))`, "'(0.0 0)")
	p.gives(`(for*/list ([f (list array-min array-max)] [data '((2 -1 3) (+nan.0 1 2) (1 2 +nan.0))]) (f (array 'float data)))`,
		"'(-1.0 +nan.0 +nan.0 3.0 +nan.0 +nan.0)")
}

func TestScanFilterAndSortOfViews(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define turned (array-transpose (array 'int '((1 2 3) (4 5 6)))))`)
	p.gives(`(array-scan + turned)`, "[ 1  5  7 12 15 21]")
	p.gives(`(for/list ([k '(0 3 6)]) (array->list (array-filter (lambda (v) (> v k)) turned)))`, "'((1 4 2 5 3 6) (4 5 6) ())")
	p.gives(`(array-sort turned #:descending? #t)`, "[6 5 4 3 2 1]")
}

func TestWholeArrayMistakes(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define x (array-range 'int 3)) (define gone (array-range 'int 3)) (array-free! gone)`)
	p.fails(`(array-map + x (array-range 'int 4))`, "array-map: ", "do not broadcast", "(3) and (4)")
	p.fails(`(array-map! x + (array-range 'int '(3 1)))`, "array-map!: ", "(3 1) does not broadcast", "(3)")
	p.fails(`(array-map + x '(1 2 3))`, "on the host", "(array type data)")
	p.fails(`(array-map + x "1")`, "array?", `"1"`)
	p.fails(`(array-map + 1 2)`, "at least one array")
	p.fails(`(array-map (lambda (a b) a) x)`, "argument")
	p.fails(`(array-map (lambda (a) (displayln a) a) x)`, "test.clscript:1:", "displayln")
	p.fails(`(array-map + x #:type 'float4)`, "list of 4", "float4")
	p.fails(`(array-sum (array-zeros 'float4 2))`, "array-sum: ", "array-field")
	p.fails(`(array-reduce + x x)`, "to start from", "an array of int (3)")
	p.fails(`(array-reduce + 0 x x)`, "#:map")
	p.fails(`(array-reduce (lambda (a b) (or a b)) #f x)`, "make booleans")
	p.fails(`(array-scan < x)`, "gives a boolean")
	p.fails(`(array-max (array-zeros 'int '(2 0)))`, "array-max: ", "empty")
	p.fails(`(array-map + x #:devices '())`, "at least one device")
	p.fails(`(array-map + x #:devices '("no such device"))`, "no such device")
	p.fails(`(array-sort gone)`, "array-sort: ", "freed")
}

func TestCheckedArrayMap(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Check: true})
	p.run(`(define table (array 'int '(5 6 7))) (define (look i) (array-ref table i))`)
	p.gives(`(array-map look (array 'int '(2 0)))`, "[7 5]")
	p.fails(`(array-map look (array 'int '(0 1 2 0 1 3 0)))`, "array-map: ", "table[3], which has 3 elements", "work-item (5)")
}

func BenchmarkSmallArray(b *testing.B) {
	for _, call := range []string{
		"(saxpy i x y)", "(array-map * i x)", "(* i x)", "(fuse (* i x))", "(array-map! y * i x)", "(array-sum x)",
	} {
		b.Run(call, func(b *testing.B) {
			p := newPrompt(b)
			p.run(defineSaxpy + `(define x (array-range 'float 64)) (define y (array-zeros 'float 64))
				(define (work n) (for ([i (in-range n)]) ` + call + ` (when (= 0 (modulo i 100)) (finish))) (finish)) (work 1)`)
			b.ReportAllocs()
			b.ResetTimer()
			p.run(fmt.Sprintf("(work %d)", b.N))
		})
	}
}

func TestRepeatedScanMakesNoBuffers(t *testing.T) {
	var log strings.Builder
	p := newPromptWith(t, opencl.Options{Log: &log})
	// A GPU makes new buffers until it holds a sixteenth of its memory as garbage.
	p.run(`(define on-gpu? (member "CL_DEVICE_TYPE_GPU" (info (current-device) 'type)))
	       (define turns (+ 16 (if on-gpu? (quotient (info (current-device) 'global-mem-size) (* 8 (expt 2 24))) 0)))
	       (define x (array-zeros 'int (expt 2 22))) (define (work) (for ([i turns]) (array-scan + x))) (work)`)
	log.Reset()
	if p.run(`(work)`); strings.Contains(log.String(), "clCreateBuffer") || !strings.Contains(log.String(), "array_scan") {
		t.Error(log.String())
	}
}

func TestAMapOfViewsNamesTheElementThatFailed(t *testing.T) {
	p := newPrompt(t)
	p.fails(`(array->list (array-map (λ (x y) (if (= x 7) (error 'f "bad") y))
	                                 (array-transpose (array-range 'int '(3 3))) (array-range 'int 3)))`, "work-item (5)")
}
