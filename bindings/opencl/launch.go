package opencl

import (
	"context"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/wording"
)

// Range is the work-items of a launch, in one to three dimensions. Local and Offset may be empty.
type Range struct{ Global, Local, Offset []int }

// EnqueueKernel launches a kernel with the arguments that are set, in one cgo call.
// Only in checked mode does it wait, and only then does ctx matter.
func (q *Queue) EnqueueKernel(ctx context.Context, k *Kernel, r Range, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueNDRangeKernel)
	defer c.end()
	e := c.launch(ctx, q, k, &r, wait, true)
	return e, c.err
}

// Launch is EnqueueKernel without an event, which is cheaper. If args are given, it first sets them as
// [Kernel.SetArgs] does, in the same step, so that goroutines can share a kernel.
func (q *Queue) Launch(ctx context.Context, k *Kernel, r Range, args ...any) error {
	if len(args) > 0 && k != nil {
		if err := k.resolveTypes(ctx); err != nil {
			return err
		}
	}
	c := q.begin(driver.EnqueueNDRangeKernel)
	defer c.end()
	if len(args) > 0 {
		if c.use("the kernel", k); c.err == nil {
			c.setAll(k, args)
		}
	}
	c.launch(ctx, q, k, &r, nil, false)
	return c.err
}

// EnqueueLaunch sets all the arguments of a kernel as [Kernel.SetArgs] does, and launches it, in one step, so that
// goroutines can share the kernel. Unlike [Queue.Launch] it takes events to wait for, and gives one.
func (q *Queue) EnqueueLaunch(ctx context.Context, k *Kernel, r Range, args []any, wait ...*Event) (*Event, error) {
	if k != nil {
		if err := k.resolveTypes(ctx); err != nil {
			return nil, err
		}
	}
	c := q.begin(driver.EnqueueNDRangeKernel)
	defer c.end()
	c.use("the kernel", k)
	if c.err == nil {
		c.setAll(k, args)
	}
	e := c.launch(ctx, q, k, &r, wait, true)
	return e, c.err
}

func (c *call) launch(ctx context.Context, q *Queue, k *Kernel, r *Range, wait []*Event, wantEvent bool) *Event {
	rt := c.rt
	if k == nil {
		c.use("the kernel", k)
		return nil
	}
	if k.context != c.context || !k.usable() {
		c.check("the kernel", &k.handle)
	}
	c.used = append(c.used, &k.handle)
	var shape driver.Shape
	c.shape(&shape, r)
	// Rusticl runs a work-group that is too large, and hangs or crashes.
	if groupSize(&shape) > q.device.maxGroupSize && c.err == nil {
		c.checkGroups(q, k, shape, SUCCESS)
	}
	var waits []uint64
	if len(wait) > 0 {
		_, ids := c.waitList(wait)
		waits = driver.Values[uint64](ids.Data)
	}
	if rt.options.BeforeLaunch != nil {
		rt.options.BeforeLaunch()
	}
	if c.ready(q, k); c.err == nil && rt.checking.Load() {
		c.simulate(ctx, q, k, shape, wait)
	}
	if c.err != nil {
		return nil
	}
	c.markGates(q, wait)
	if c.err != nil {
		return nil
	}
	shape.Queue, shape.Kernel = q.id, k.id
	svm := c.holdSVM()
	followed := svm != nil || rt.trace != nil || rt.meters > 0
	queued := rt.trace.Now()
	over := rt.stopOn(ctx)
	result, err := c.send(k, &shape, waits, wantEvent || followed)
	if err == nil && outOfMemory(result) {
		rt.collect()
		result, err = c.send(k, &shape, waits, wantEvent || followed)
	}
	if rt.options.Log != nil {
		rt.logLaunch(k, shape, result, err)
	}
	if rt.options.Isolate && result.Status == 0 { // also if the kernel has crashed the driver before it could answer
		rt.tookOff(q, k)
	}
	c.accept(result, err)
	if over(c.err); c.err != nil {
		rt.letGo(svm...)
		c.explainLaunch(q, k, shape, int(result.Value))
		return nil
	}
	rt.noteQueued(q)
	for i := range k.args {
		k.args[i].unsent = false
	}
	if !wantEvent && !followed {
		return nil
	}
	e := c.newEvent(driver.Handle(result.Value), q)
	if followed {
		rt.followLaunch(e, svm)
		rt.traceCommand(e, k.name, queued, 0)
	}
	if rt.timelines > 0 {
		rt.describeLaunch(k, r)
	}
	if !wantEvent {
		rt.forget(e.record, Position{})
	}
	return e
}

func (rt *Runtime) followLaunch(e *Event, held []*record) {
	if held != nil {
		rt.follow(&pending{event: e, ordered: true, then: func(ExecStatus) { rt.letGo(held...) }})
	}
}

func (c *call) send(k *Kernel, shape *driver.Shape, waits []uint64, wantEvent bool) (driver.Result, error) {
	l := c.rt.newLaunch()
	l.Shape, l.Waits, l.WantEvent = *shape, uint64(len(waits)), driver.Bool(wantEvent).Word
	l.Tail = append(l.Tail, waits...)
	for i := range k.args {
		if a := &k.args[i]; a.unsent {
			a.addTo(l, i)
		}
	}
	return c.driver.Launch(l)
}

func (c *call) shape(s *driver.Shape, r *Range) {
	dims := len(r.Global)
	switch {
	case dims < 1 || dims > 3:
		c.fail(INVALID_WORK_DIMENSION, "a global size has 1 to 3 dimensions, not %d", dims)
	case len(r.Local) != 0 && len(r.Local) != dims:
		c.fail(INVALID_WORK_DIMENSION, "the global size has %s and the local size %d", wording.Count(dims, "dimension"), len(r.Local))
	case len(r.Offset) != 0 && len(r.Offset) != dims:
		c.fail(INVALID_WORK_DIMENSION, "the global size has %s and the offset %d", wording.Count(dims, "dimension"), len(r.Offset))
	}
	if c.err != nil {
		return
	}
	s.Dims = uint64(dims)
	for i, n := range r.Global {
		if s.Global[i] = uint64(n); n < 0 || n == 0 && c.platform.version < 21 {
			c.fail(INVALID_GLOBAL_WORK_SIZE, "the global size is %d in dimension %d", n, i)
		}
	}
	for i, n := range r.Local {
		if s.Local[i] = uint64(n); n <= 0 {
			c.fail(INVALID_WORK_GROUP_SIZE, "the local size is %d in dimension %d", n, i)
		}
	}
	for i, n := range r.Offset {
		if s.Offset[i] = uint64(n); n < 0 {
			c.fail(INVALID_GLOBAL_OFFSET, "the offset is %d in dimension %d", n, i)
		} else if n > 0 {
			c.needs(11, "a global offset")
		}
	}
}

// ready checks a kernel's arguments, which may have been released or lost since they were set.
func (c *call) ready(q *Queue, k *Kernel) {
	if c.err != nil {
		return
	}
	local := k.staticLocal[q.device]
	if q.platform.quirks().AllowsLargeLocalArrays {
		local = 0 // The driver refuses arrays that are too large even for it.
	}
	for i := range k.args {
		switch a := &k.args[i]; {
		case a.class == unset && !k.shared:
			c.fail(INVALID_KERNEL_ARGS, "%s is not set", k.argName(i))
		case a.class == localArg:
			local += a.size
		case a.object != nil:
			if c.argObject(k, i, a.object); a.memory != nil && c.rt.generation > 0 && a.memory.isLost(0, a.memory.bytes) {
				c.intact(k.argName(i), a.memory, 0, a.memory.bytes)
			}
			if a.object.kind == KindSVM {
				c.used = append(c.used, a.object)
			}
		}
	}
	for _, block := range k.indirect {
		c.source("a block that the kernel points to", block, 0, block.bytes)
	}
	if local > q.device.localMemory {
		c.fail(OUT_OF_RESOURCES, "%s asks for %s of local memory, and the device's limit is %s", k.name, wording.Bytes(local), wording.Bytes(q.device.localMemory))
	}
}

// explainLaunch works out which rule a launch broke. refusedArg is as driver.Launch gives it.
func (c *call) explainLaunch(q *Queue, k *Kernel, s driver.Shape, refusedArg int) {
	if c.refused() == SUCCESS {
		return
	}
	if refusedArg > 0 {
		c.explain("the driver does not take %s", k.argName(refusedArg-1))
		return
	}
	refusal, status := c.err, c.refused()
	c.err = nil
	c.checkGroups(q, k, s, status)
	if c.err == nil {
		c.err = refusal
	}
}
