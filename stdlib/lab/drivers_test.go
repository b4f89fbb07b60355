package lab_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/stdlib/lab"
)

func newPromptWithoutDoubles(t *testing.T) *prompt {
	p := newPrompt(t)
	if err := lab.ForgetDoubles(p.in); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *prompt) hasDoubles() bool {
	return p.run(`(pair? (info (current-device) 'double-fp-config))`) == "#t"
}

func TestDoublesCanBeConvertedWithoutDoublePrecision(t *testing.T) {
	p := newPromptWithoutDoubles(t)
	p.run(`(display-to-file "1.5,-2.75\n1e300,300\n" "t.csv") (define a (load-array "t.csv"))`)
	p.fails(`(array-sum a)`, "no double precision", "(array-map values a #:type 'float)")
	p.gives(`(array->list (array-map values a #:type 'float))`, "'((1.5 -2.75) (+inf.0 300.0))")
	p.gives(`(array->list (array-map values a #:type 'char))`, "'((1 -2) (127 127))")
	p.gives(`(array-ref (array-map values (array-range 'double 300000) #:type 'int) 299999)`, "299999")
}

func TestLowerPrecisionIsSaidOnce(t *testing.T) {
	p := newPromptWithoutDoubles(t)
	p.gives(`(define ints (array-range 'int 4)) (array-reduce + 0.0 ints #:type 'float)`, "6.0")
	p.gives(`(for/list ([i 2]) (array-reduce + 0.0 ints))`, "'(6.0 6.0)")
	if said := p.out.String(); strings.Count(said, "warning: array-reduce: the device has no double precision") != 1 {
		t.Errorf("it said %q", said)
	}
}

func TestArraysDoNotWaitForAUserEvent(t *testing.T) {
	p := newPrompt(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	got, err := p.eval(ctx, `
	  (define other (clCreateCommandQueue (current-context) (current-device) '()))
	  (define queue (current-queue))
	  (define before (array-map add1 (array-range 'int 4)))
	  (define gate (clCreateUserEvent (current-context)))
	  (clEnqueueBarrierWithWaitList queue (vector gate))
	  (define seen (make-s32vector 4 0))
	  (clEnqueueReadBuffer other (array-buffer before) #t 0 16 seen)
	  (define behind (array 'int '(5 6)))
	  (clSetUserEventStatus gate 'CL_COMPLETE)
	  (list (s32vector->list seen) (array->list behind))`)
	if want := "'((1 2 3 4) (5 6))"; got != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestUnmapDoesNotWaitForATransferInItsWaitList(t *testing.T) {
	p := newPrompt(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	got, err := p.eval(ctx, `
	  (define other (clCreateCommandQueue (current-context) (current-device) '()))
	  (define-values (to from) (values (array-zeros 'int 4) (array-range 'int 4)))
	  (define source (array-buffer from))
	  (define-values (e pointer) (clEnqueueMapBuffer (current-queue) (array-buffer to) #t 'CL_MAP_WRITE 0 16))
	  (define gate (clCreateUserEvent (current-context)))
	  (define read (clEnqueueReadBuffer other source #f 0 16 pointer (vector gate)))
	  (clEnqueueUnmapMemObject (current-queue) (array-buffer to) pointer (vector read))
	  (clSetUserEventStatus gate 'CL_COMPLETE)
	  (array->list to)`)
	if want := "'(0 1 2 3)"; got != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
