package lab_test

import (
	"context"
	"errors"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func TestArraysAfterTheDriverIsLost(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Isolate: true})
	p.run(defineSpin + defineSaxpy + `(define x (array-range 'float 4)) (define y (array-zeros 'float 4))
	  (define host (pinned-memory 'float 4)) (array-download! x host)
	  (saxpy 1 (array-slice x 1) (array-slice y 1)) (array-free! (array-range 'float 4)) (spin state 1) (finish)
	  (spin state 500000000)`)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := cl.Runtime(p.in).Finish(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("the wait was not interrupted: %v", err)
	}
	p.gives(`x`, "#<array float (4), lost when the driver's process ended>")
	p.gives(`(array-zeros 'float 4)`, "[0. 0. 0. 0.]") // from the pool
	for _, use := range []string{"(array->list x)", "(array-copy x)", "(saxpy 1 x x)", "(saxpy 1 (array-slice x 1) y)", "(array-close? x 0)"} {
		p.fails(use, "lost")
	}
	p.gives(`(array-upload! x host) (array-set! y 0) (saxpy 2 (array-slice x 1) (array-slice y 1)) y`, "[0. 2. 4. 6.]")
}

func TestFindingsPointIntoTheUsersFiles(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Check: true})
	p.write("put.h", "// Stores a one.\n#define ONE 1\n")
	p.write("fill.cl", "#include \"put.h\"\nkernel void fill(global int *out) {\n  out[get_global_id(0)] = ONE * N;\n}\n")
	p.gives(`(define fill (load-kernel "fill.cl" #:define '((N . 2)))) (define out (array-zeros 'int 100)) (fill out) (array-ref out 99)`, "2")
	_, err := p.eval(t.Context(), `(fill out #:global 104)`)
	if failure, ok := errors.AsType[*interp.Error](err); !ok {
		t.Fatalf("the error is %v", err)
	} else {
		p.has("fill", failure.Report(), "fill.cl:3:", "fill: write to out[100], which has 100 elements, by work-item (100)", "= ONE * N;")
	}
}
