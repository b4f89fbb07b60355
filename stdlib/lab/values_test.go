package lab_test

import (
	"os/exec"
	"testing"
)

func TestBoolArrays(t *testing.T) {
	p := newPrompt(t)
	p.run("(define mask (array 'bool '((#t #f) (#f #t))))")
	p.gives("mask", "[[#t #f]\n [#f #t]]")
	p.gives("(array-set! mask 0 1 #t) (list (array-type mask) (array->list mask))", "'(bool ((#t #t) (#f #t)))")
	p.gives("(array-view mask 'uchar)", "[[1 1]\n [0 1]]")
	p.gives("(array->list (array-view (array 'uchar '(0 7)) 'bool))", "'(#f #t)")
	p.gives("(sort (remove-duplicates (array->list (array-view (array-random 'bool 99) 'uchar))) <)", "'(0 1)")
	p.gives("(list (array-close? mask '((#t #t) (#f #t))) (array-close? mask #t) (array-close? '(#t) '(#t)))", "'(#t #f #t)")
	p.prints("(check-array-close mask #t)", "first at (1 0): #f, expected #t")
	p.fails("(array 'bool '(#t yes))", "at (1): 'yes is not #t or #f")
	p.fails("(array 'bool (bytes 1 2))", "2 is outside the range of bool")
	p.fails("(array 'int '(#t))", "#t is not a number")
}

func TestComplexArrays(t *testing.T) {
	p := newPrompt(t)
	p.run("(define z (array 'complex64 '(1+2i -0.5-10.25i 3)))")
	p.gives("z", "[ 1.  +2.i   -0.5-10.25i  3.  +0.i  ]")
	p.gives("(array->list z)", "'(1.0+2.0i -0.5-10.25i 3.0+0.0i)")
	p.gives("(array-set! (array-field z 'imag) 2 4) (array-ref z 2)", "3.0+4.0i")
	p.gives("(array-ref (array-view z 'float2) 0)", "'(1.0 2.0)")
	p.gives("(array->list (array-range 'complex128 3))", "'(0.0+0.0i 1.0+0.0i 2.0+0.0i)")
	p.gives("(array-close? (array 'complex64 '(1000+0.001i)) '(1000))", "#t")
	p.gives("(array-close? (array-range 'float 2) (array-range 'complex64 2))", "#t")
	p.gives("(list (array-close? (array 'float '(1)) '(1+i)) (array-close? '(+i) '(+i)))", "'(#f #t)")
	p.prints("(check-array-close z 1+2i)", "2 of 3 elements", "first at (1): -0.5-10.25i, expected 1+2i")
	p.fails("(array 'float '(+i))", "0+1i is not a real number, which float needs")
	p.fails("(array 'complex64 '(1+1e39i))", "too large for float")
	p.fails("(show z)", "cannot draw complex64")
}

func TestKernelsInCTakeBoolAndComplex(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define-device-struct cell ([live bool] [z complex64]))
	  (define k (c-kernel "typedef struct { uchar live; float2 z; } item;
	    kernel void k(global float2 *z, global uchar *mask, float2 shift, uchar flag, global item *c)
	    { z[0] += shift + c->z; mask[0] = flag && c->live; }"))
	  (define z (array 'complex64 '(1+2i)))
	  (define mask (array-zeros 'bool 1))
	  (k z mask 10+20i #t (array cell '((#t 100+200i))))`)
	p.gives("(list (array-ref z 0) (array-ref mask 0))", "'(111.0+222.0i #t)")
}

func TestBoolAndComplexFiles(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define-device-struct cell ([live bool] [z complex64 2]))
	  (define mask (array 'bool '((#t #f))))
	  (define z (array 'complex128 '(1+2i -3i)))
	  (save-array (array cell '((#t (1 +i)))) "cell.npy")
	  (for ([name '("mask.npy" "mask.csv" "mask.png")]) (save-array mask name))
	  (for ([name '("z.npy" "z.csv")]) (save-array z name))`)
	p.gives(`(for/list ([name '("mask.npy" "z.npy")]) (array-type (load-array name)))`, "'(uchar double2)")
	for _, name := range []string{"mask.npy", "mask.csv", "mask.png"} {
		p.gives(`(load-array "`+name+`" #:type 'bool)`, "[[#t #f]]")
	}
	for _, name := range []string{"z.npy", "z.csv"} {
		p.gives(`(array->list (load-array "`+name+`" #:type 'complex64))`, "'(1.0+2.0i 0.0-3.0i)")
	}
	p.gives(`(array->list (load-array "cell.npy" #:type cell))`, "'((#t (1.0+0.0i 0.0+1.0i)))")
	p.run(`(save-array (array-range 'int 3) "count.npy")`)
	p.fails(`(load-array "count.npy" #:type 'bool)`, "element (2): 2 is outside the range of bool")
	p.fails(`(load-array "count.npy" #:type 'complex64)`, "the file has real numbers")

	const script = `import numpy
for name in "mask", "z", "cell": print(numpy.load(name + ".npy").tolist())`
	got, err := exec.CommandContext(t.Context(), "/usr/bin/python3", "-c", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, got)
	}
	p.has("NumPy", string(got), "[[True, False]]\n[(1+2j), -3j]\n[(True, array([1.+0.j, 0.+1.j], dtype=complex64))]")
}

func TestVectorHelpers(t *testing.T) {
	p := newPrompt(t)
	p.run("(define (+ . any) 'redefined)")
	p.gives("(list (vec+ '(1 2) 0.5) (vec- '(1 2)) (vec/ 1 '(2 4)) (vec* 2 3) (vec* '(+i) '(+i)))",
		"'((1.5 2.5) (-1 -2) (1/2 1/4) 6 (-1))")
	p.gives("(list (vec-cross '(1 2 3) '(4 5 6)) (vec-normalize '(0 -2)) (clamp -1 0 1) (clamp 2 0.0 1))",
		"'((-3 6 -3) (0 -1) 0 1.0)")
	p.fails("(vec+ '(1 2) '(1 2 3))", "vec+: the lists must have one length, and have 2 lanes and 3")
	p.fails("(vec-dot '(1 x) '(1 2))", "vec-dot:", "(listof number?)")
	p.fails("(vec-cross '(1 2) '(1 2))", "two lists of three numbers")
	p.fails("(random-bits 1 (expt 2 64))", "an integer of at most 64 bits")
	p.gives("(= (random-bits -1 -1 -1) (random-bits (sub1 (expt 2 64)) -1 -1) #x408f276d)", "#t")
}

func TestProgramsKeepTheirOwnNames(t *testing.T) {
	p := newPrompt(t)
	p.write("mine.rkt", "#lang racket/base (provide clamp erf) (define (clamp x) 'mine) (define erf 'mine)")
	p.write("both.rkt", `#lang racket/base (require "mine.rkt" opencl/lab) (provide got (all-from-out opencl/lab "mine.rkt"))
	  (define (got) (list (clamp 1) erf (hypot))) (define (hypot) (quote own))`)
	p.write("user.rkt", `#lang racket/base (require "both.rkt" "mine.rkt" opencl/lab) (provide seen) (define seen (cons (clamp 1) (got)))`)
	p.gives(`(require "user.rkt") seen`, "'(mine mine mine own)")
	p.gives("(define (f) (vec+ 1)) (define (vec+ x) 'later) (f)", "'later")
	p.gives("(define (early) (list (cbrt 8) (vec-length '(3 4)))) (early)", "'(2.0 5)")
	p.gives("(define (cbrt x) 'later) (define (vec-length x) 'too) (early)", "'(later too)")
	p.run("(define (uses) (list (array-matmul) (load-arrays) (c-function) (kernel-assembly) (describe-launch)))")
	p.run("(define-values (array-matmul load-arrays c-function kernel-assembly describe-launch) (values + + + + *))")
	p.gives("(uses)", "'(0 0 0 0 1)")
	p.gives("(define-device-struct complex64 ([re float] [im float])) (array-ref (array 'complex64 '((1 2))) 0)", "'(1.0 2.0)")
}
