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

func TestHistogramRanges(t *testing.T) {
	p := newPrompt(t)
	p.gives(`(array-histogram (array 'float '((1 2) (2.5 5))) 4)`, "[1 2 0 1]")
	p.gives(`(array-histogram (array 'float '(1 +nan.0 9)) 2 #:range '(0 3/2))`, "[0 1]")
	p.gives(`(array-histogram (array-zeros 'float 0) 2)`, "[0 0]")
	p.fails(`(array-histogram (array 'float '(1 +nan.0)) 2)`, "array-histogram: ", "must be finite")
	p.fails(`(array-histogram (array 'float '(1)) 2 #:range '(1 +i))`, "(list/c real? real?)")
	p.fails(`(array-histogram (array 'float '(1)) 2 #:range '(1))`, "(list/c real? real?)")
}

func TestLargeArraysAreMadeAndComparedOnTheDevice(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define n (expt 2 20)) (define x (array-random 'float n #:seed 7)) (define y (array-copy x))`)
	p.gives(`(equal? (array->list (array-slice x 0 50)) (array->list (array-random 'float 50 #:seed 7)))`, "#t")
	p.gives(`(list (array-close? x y) (array-close? x 0.5 #:atol 0.5) (array-close? x 0.5 #:atol 0.49))`, "'(#t #t #f)")
	p.gives(`(array-close? x (array 'float 0.5) #:atol 1)`, "#f")
	p.gives(`(array-set! y 77 2) (array-close? x y)`, "#f")
	p.prints(`(check-array-close x y)`, "1 of 1048576 elements differ", "first at (77)")
	p.fails(`(array-random 'float 3 #:distribution 'gamma)`, "'uniform or 'normal")
	p.fails(`(array-random 'int 3 #:distribution 'normal)`, "array-random: ", "floats, not int")
}

func TestArchivesOfArrays(t *testing.T) {
	p := newPrompt(t)
	p.run(`(save-arrays (hash "z" (array 'complex64 '(1+2i)) "m" (array-transpose (array-range 'int '(2 2)))) "a.npz")`)
	p.fails(`(save-arrays (hash 'z (array 'int 1)) "a.npz")`, "strings to arrays", "'z")
	p.fails(`(define gone (array 'int 1)) (array-free! gone) (save-arrays (hash "g" gone) "a.npz")`, `"g"`, "freed")
	p.fails(`(save-arrays (hash) "a.npy")`, "must end in .npz")
	p.fails(`(load-array "a.npz")`, "load-arrays")
	p.gives(`(define back (load-arrays "a.npz")) (map (lambda (key) (array->list (hash-ref back key))) '("z" "m"))`,
		"'((1.0+2.0i) ((0 2) (1 3)))")
}
