package lab_test

import (
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
)

func TestReductionsAlongAxes(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define m (array 'int '((3 1 2) (0 5 5)))) (define (second a b) b)`)
	p.gives(`(array-sum m #:axis -1)`, "[ 6 10]")
	p.gives(`(array-shape (array-sum m #:axis 1 #:keep-axes? #t))`, "'(2 1)")
	p.gives(`(list (array-sum m #:axis '(1 0)) (array->list (array-sum m #:keep-axes? #t)))`, "'(16 ((16)))")
	p.gives(`(array->list (array-scan + m #:axis 1))`, "'((3 4 6) (0 5 10))")
	p.gives(`(array-reduce + 100 m (array 'int '(1 10 100)) #:map * #:axis 1)`, "[313 650]")
	p.gives(`(array-reduce second 7 (array-zeros 'int '(2 0)) #:axis 1)`, "[7 7]")
	p.gives(`(array->list (array-reduce (lambda (a b) (list (min (car a) (car b)) (+ (cadr a) (cadr b)))) '(1 0) m
		#:map (lambda (v) (list v 1)) #:axis 1))`, "'((1 3) (0 3))")
	p.gives(`(for/list ([f (list + (lambda (a b) (or a b)))]) (array-type (array-scan f (array-zeros 'bool 0))))`,
		"'(long bool)")

	p.fails(`(array-sum m #:axis 2)`, "array-sum: ", "(2 3) has no axis 2")
	p.fails(`(array-mean m #:axis '(0 -2))`, "array-mean: ", "twice")
	p.fails(`(array-scan + m #:axis '(0))`, "array-scan: ", "exact-integer?")
	p.fails(`(array-argmin (array-zeros 'int '(2 0)) #:axis 1)`, "array-argmin: ", "axis 1 of the shape (2 0) is empty")
	p.fails(`(array-argmax (array-zeros 'float4 2))`, "array-argmax: ", "array-field")
	p.fails(`(array-reduce + (expt 2 70) m #:axis 0)`, "array-reduce: ", "cannot start from 1180591620717411303424")
	p.fails(`(array-reduce + 0 m #:map (lambda (v) (if (= v 0) (error "a zero") v)) #:axis 0)`, "a zero")
}

func TestCheckedReductionAlongAnAxis(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Check: true})
	p.run(`(define table (array 'int '(5 6 7))) (define (look i) (array-ref table i))`)
	p.fails(`(array-reduce + 0 (array 'int '((0 1) (3 2))) #:map look #:axis 1)`,
		"array-reduce: ", "table[3], which has 3 elements")
}
