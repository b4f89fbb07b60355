package lab_test

import "testing"

func TestPointersToRowsAndBool(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define k (c-kernel "typedef int row[2];
	    kernel void k(global float grid[][3], global row *rows, global bool *flags) {
	      grid[1][2] = 4; rows[1][0] = 5; flags[1] = true;
	    }"))
	  (define grid (array-zeros 'float '(2 3)))
	  (define rows (array-zeros 'int '(2 2)))
	  (define flags (array-zeros 'uchar 2))`)
	p.gives(`(k grid rows flags #:global 1) (map array->list (list grid rows flags))`,
		"'(((0.0 0.0 0.0) (0.0 0.0 4.0)) ((0 0) (5 0)) (0 1))")
	p.fails(`(k rows rows flags #:global 1)`, "parameter grid: it points to float", "global float (*grid)[3]")
	p.fails(`(k grid grid flags #:global 1)`, "parameter rows: it points to row")
	p.fails(`(k grid rows rows #:global 1)`, "parameter flags: it points to bool, which takes integers of 1 byte")
}

func TestOneUnknownTypeDoesNotHideTheOthers(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define k (c-kernel "typedef float real; struct never;
	    kernel void k(global real *out, real x, global struct never *unused) { *out = x; }"))
	  (define out (array-zeros 'float 1))`)
	p.gives(`(k out 2 #f) (array->list out)`, "'(2.0)")
}

func TestStructNamedLikeAFunction(t *testing.T) {
	p := newPrompt(t)
	p.gives(`(define-device-struct step ([length float] [dot int]))
	  (define steps (array-zeros step 1))
	  ((c-kernel "kernel void k(global step *all, step one) { *all = one; }" #:structs (list step)) steps '(1.5 2))
	  (array->list steps)`, "'((1.5 2))")
}
