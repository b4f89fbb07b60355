package lab_test

import "testing"

// The packages under internal compare these operations with NumPy. What is tested here is how Lisp calls them.

func TestAxesOfSortsAndTransforms(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define m (array 'int '((3 1 2) (0 5 2))))`)
	p.gives(`(array->list (array-sort m #:axis 0))`, "'((0 1 2) (3 5 2))")
	p.gives(`(array->list (array-sort m #:axis -1 #:descending? #t))`, "'((3 2 1) (5 2 0))")
	p.gives(`(array->list (array-argsort m))`, "'(3 1 2 5 0 4)")
	p.gives(`(array->list (array-argsort m #:descending? #t))`, "'(4 0 2 5 1 3)")
	p.gives(`(array-type (array-argsort m #:axis 1))`, "'long")
	p.fails(`(array-sort m #:axis 2)`, "array-sort: ", "(2 3) has no axis 2")
	p.fails(`(array-argsort m #:axis -3)`, "(2 3) has no axis -3")
	p.fails(`(array-sort m #:axis (expt 2 64))`, "has no axis 18446744073709551616")
	p.fails(`(array-sort m #:axis '(0 1))`, "exact-integer?")

	p.run(`(define z (array 'complex64 '((1 2) (3 5))))`)
	p.gives(`(array-close? (array-fft z) '((3 -1) (8 -2)))`, "#t")
	p.gives(`(array-close? (array-fft z #:axis '(-1 0)) '((11 -3) (-5 1)))`, "#t")
	p.gives(`(array-close? (array-inverse-fft (array-fft z #:axis 0) #:axis 0) z)`, "#t")
	p.fails(`(array-fft z #:axis '(1 -1))`, "array-fft: ", "axis 1 of the shape (2 2) twice")
	p.fails(`(array-fft z #:axis 1.0)`, "exact-integer?")
	p.fails(`(array-fft (array 'float 1))`, "() has no axis -1")
}

func TestMatrixProductErrors(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define m (array-zeros 'float '(2 3)))`)
	p.fails(`(array-matmul m m)`, "array-matmul: ", "(2 3) and (2 3)")
	p.fails(`(array-matmul m (array-transpose m) #:devices '())`, "at least one device")
}
