package lab_test

import "testing"

func TestLaunchOverAnArray(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define in-c (c-kernel "kernel void sizes(global int *out) { for (int d = 0; d < 3; d++) out[d] = get_global_size(d); }"))
	  (define-kernel (in-lisp [out (array int)]) (for ([d 3]) (array-set! out d (global-size d))))
	  (define (range-over k shape)
	    (define out (array-zeros 'int 3))
	    (k out #:over (array-zeros 'char shape))
	    (array->list out))`)
	for _, k := range []string{"in-c", "in-lisp"} {
		p.gives("(for/list ([shape '(() 5 (2 3) (2 3 4) (2 3 4 5) (2 0))]) (range-over "+k+" shape))",
			"'((1 1 1) (5 1 1) (3 2 1) (4 3 2) (5 4 6) (0 0 0))")
		p.fails("(define a (array-zeros 'int 3)) ("+k+" a #:over a #:global 3)", "#:global or #:over, and not both")
		p.fails("("+k+" a #:over '(2 3))", "#:over takes an array, and got '(2 3)")
	}
}

func TestInfoShowsTheParametersOfALispKernel(t *testing.T) {
	p := newPrompt(t)
	p.run("(define-kernel (scale [k float] [m (array float 2)]) (array-set! m 0 0 k))")
	p.gives("(info scale 'parameters)", `'("[k float]" "[m (array float 2)]")`)
}
