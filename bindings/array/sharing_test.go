package array_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
)

func TestGoroutinesShareADevice(t *testing.T) {
	const goroutines, turns = 8, 20
	ctx, rt := t.Context(), newRuntime(t)
	counts := must(must(array.Open(ctx, rt, "")).Zeros(ctx, array.Float, 3))
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			d := must(array.Open(ctx, rt, ""))
			for range turns {
				ones := must(d.Full(ctx, array.Float, []int{3}, 1))
				check(counts.Assign(ctx, "a*x + y", array.Args{"a": 1.0, "x": ones, "y": must(counts.Transpose())}))
				check(ones.Free(ctx))
				must(array.Fetch[[]float32](ctx, counts))
			}
		})
	}
	group.Wait()
	holds(t, counts, []int{goroutines * turns, goroutines * turns, goroutines * turns})
}

func TestAContextEndsAWait(t *testing.T) {
	d := newDevice(t)
	a, queue := must(d.Range(t.Context(), array.Int, 2)), must(d.Queue(t.Context()))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := errorOf(a.Copy(ended)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if queue.Runtime().Isolated() {
		return // There a cancelled wait ends the driver, as the binding's own tests show.
	}
	gate := must(queue.Context().NewUserEvent())
	must(queue.EnqueueBarrier(gate))
	var group sync.WaitGroup
	for range 2 { // One waits for the device, and the other for its turn.
		group.Go(func() {
			brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			if err := errorOf(array.Fetch[[]int32](brief, a)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v", err)
			}
		})
	}
	group.Wait()
	check(gate.SetStatus(opencl.COMPLETE))
	holds(t, a, []int{0, 1})
}

func TestArraysInTheCallersQueue(t *testing.T) {
	ctx, rt := t.Context(), newRuntime(t)
	raw := must(rt.Device(""))
	queue := must(must(rt.NewContext(raw)).NewQueue(raw, 0))
	d := must(array.OpenQueue(ctx, queue))
	if d != must(array.Open(ctx, rt, "")) || d.OpenCL() != raw || must(d.Queue(ctx)) != queue {
		t.Error("the device is not that of the queue")
	}
	buffer := must(opencl.NewBufferFrom(queue.Context(), 0, []int32{1, 2}))
	a := must(d.Wrap(ctx, buffer, array.Int, 2))
	check(must(a.Section(array.At(1))).Write(ctx, 7))
	if got := must(opencl.ReadAll[int32](ctx, queue, must(a.Buffer(ctx)))); got[1] != 7 || a.Device() != d {
		t.Errorf("got %v", got)
	}
	fails(t, errorOf(d.Wrap(ctx, buffer, array.Int, 3)), "needs 12 bytes")
	fails(t, errorOf(array.OpenQueue(ctx, must(queue.Context().NewQueue(raw, 0)))), "has a queue already")

	check(rt.Close())
	for name, err := range map[string]error{
		"Fetch": errorOf(array.Fetch[[]int32](ctx, a)),
		"Sum":   errorOf(a.Sum(ctx)),
		"Open":  errorOf(array.Open(ctx, rt, "")),
	} {
		fails(t, err, "array: "+name+": the runtime is closed")
		if !errors.Is(err, opencl.ErrReleased) {
			t.Errorf("%v is not ErrReleased", err)
		}
	}
}

func TestAnAdoptedArrayOutlivesItsFirstRuntime(t *testing.T) {
	ctx, lender, borrower := t.Context(), newRuntime(t), newRuntime(t)
	whole := must(must(array.Open(ctx, lender, "")).Range(ctx, array.Int, 4))
	part := must(whole.Section(array.Span(2, 4)))
	adopted, err := array.Adopt(ctx, borrower, part)
	if lender.Isolated() {
		fails(t, err, "an isolated driver shares no objects")
		return
	}
	check(err)
	check(adopted.Write(ctx, 9))
	holds(t, whole, []int{0, 1, 9, 9})
	fails(t, errorOf(array.Adopt(ctx, newDevice(t).OpenCL().Runtime(), part)), "in use here with another queue")

	check(whole.Free(ctx))
	must(whole.Device().Zeros(ctx, array.Int, 4)) // It must not get the buffer that was lent.
	check(lender.Close())
	holds(t, adopted, []int{9, 9})
}
