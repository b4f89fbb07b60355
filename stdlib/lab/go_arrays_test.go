package lab_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func TestAdviceIsInLisp(t *testing.T) {
	p := newPrompt(t)
	for table, want := range map[string]string{
		"x,y\n1,2\nlost,3\n": `"lost" is not a number; #:skip-rows '(3) leaves the row out`,
		"x,2020\n1,2\n":      "with #:columns, or if the row is a heading, say #:skip-rows 1",
		"1 234\n":            `say #:delimiter #\space for columns, or #:delimiter #\; for one number`,
		"rank,x\n# 1,2\n":    "say #:comments? #t or #:comments? #f",
	} {
		p.write("t.csv", table)
		p.fails(`(load-array "t.csv")`, "t.csv: ", want)
	}
	p.write("t.csv", "1,5;2\n")
	p.fails(`(load-array "t.csv" #:delimiter #\; #:decimal #\.)`, `since #:decimal #\. was given`)
	p.fails(`(array-buffer (array-transpose (array-zeros 'int '(2 2))))`, "use array-copy first")
}

// hostArray makes an array in a runtime of the host's own, which an isolated driver could not share.
func hostArray(t *testing.T, elements any) *array.Array {
	t.Setenv("CLREPL_ISOLATE", "")
	rt := opencl.Open(opencl.Options{Device: cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")})
	t.Cleanup(func() { rt.Close() })
	device, err := array.Open(t.Context(), rt, "")
	if err != nil {
		t.Fatal(err)
	}
	a, err := device.From(t.Context(), elements)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAPoolReadsOneArrayOfItsHost(t *testing.T) {
	ctx, weights := t.Context(), hostArray(t, []int32{1, 2, 3})
	setup := func(_ context.Context, in *interp.Interp) error { return in.Define("weights", weights) }
	pool := newPool(t, lab.PoolConfig{Size: 3, Setup: setup})
	var group sync.WaitGroup
	for range 12 {
		group.Go(func() {
			err := pool.Do(ctx, gives(ctx, "(array->list (array-copy weights))", "'(1 2 3)"))
			if err := errors.Join(err, weights.Write(ctx, []int32{1, 2, 3})); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestAScriptThatWaitsForItsHostsArrayCanBeStopped(t *testing.T) {
	x := hostArray(t, []int32{1})
	p := newPrompt(t)
	if err := p.in.Define("x", x); err != nil {
		t.Fatal(err)
	}
	p.run(`(define gate (clCreateUserEvent (current-context)))
	       (clEnqueueBarrierWithWaitList (current-queue) (vector gate))`)
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := p.eval(brief, "(array->list x)"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	p.gives("(clSetUserEventStatus gate 'CL_COMPLETE) (array->list x)", "'(1)")
}
