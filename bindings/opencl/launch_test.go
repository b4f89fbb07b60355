package opencl

import (
	"sync"
	"testing"
)

func TestGoroutinesShareAKernel(t *testing.T) {
	r := newRig(t, Options{})
	const goroutines, turns = 4, 100
	saxpy, x, one := r.kernel("saxpy"), r.floats(1), Range{Global: []int{1}}
	gate := get(r.cl.NewUserEvent())
	sums, lasts, errs := make([]*Buffer, goroutines), make([]*Event, goroutines), make([]error, goroutines)
	var group sync.WaitGroup
	for i := range goroutines {
		sums[i], lasts[i] = r.floats(0), gate
		queue := get(r.cl.NewQueue(r.device, 0))
		group.Go(func() {
			for turn := 0; turn < turns && errs[i] == nil; turn++ {
				lasts[i], errs[i] = queue.EnqueueLaunch(t.Context(), saxpy, one, []any{i + 1, x, sums[i]}, lasts[i])
			}
		})
	}
	group.Wait()
	for i, last := range lasts {
		r.ok(errs[i])
		r.equal(get(last.Status()) == COMPLETE, false)
	}
	r.ok(gate.SetStatus(COMPLETE))
	for i, last := range lasts {
		r.done(last, nil)
		r.equal(get(ReadAll[float32](t.Context(), r.q, sums[i])), []float32{float32(turns * (i + 1))})
	}
	r.fails(errOf(r.q.EnqueueLaunch(t.Context(), saxpy, one, nil)), INVALID_KERNEL_ARGS, "3 arguments", "got 0")
	r.fails(errOf(r.q.EnqueueLaunch(t.Context(), nil, one, nil)), INVALID_VALUE, "the kernel is nil")
}
