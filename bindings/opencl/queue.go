package opencl

import (
	"context"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Queue is a cl_command_queue.
type Queue struct {
	handle
	device      *Device
	flags       QueueFlags
	properties  []Property
	isUnflushed bool
}

// NewQueue makes a command queue.
func (ctx *Context) NewQueue(device *Device, flags QueueFlags) (*Queue, error) {
	return ctx.newQueue(driver.CreateCommandQueue, &Queue{device: device, flags: flags})
}

// NewQueueWithProperties makes a command queue as OpenCL 2.0 does.
func (ctx *Context) NewQueueWithProperties(device *Device, properties ...Property) (*Queue, error) {
	flags := QueueFlags(property(properties, QUEUE_PROPERTIES, 0))
	return ctx.newQueue(driver.CreateCommandQueueWithProperties, &Queue{device: device, flags: flags, properties: slices.Clone(properties)})
}

func (ctx *Context) newQueue(fn driver.Func, q *Queue) (*Queue, error) {
	c := ctx.begin(fn)
	defer c.end()
	// PoCL ends the process when it is asked for an on-device queue.
	if device := c.member(q.device); c.err == nil && q.flags&(QUEUE_ON_DEVICE|QUEUE_ON_DEVICE_DEFAULT) != 0 {
		if most := c.query(driver.GetDeviceInfo, DEVICE_MAX_ON_DEVICE_QUEUES, device).Int(); c.forgive() || most == 0 {
			c.fail(INVALID_QUEUE_PROPERTIES, "the device has no on-device queues")
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	id := q.remake(c)
	// A device has one default queue, and asking for it again gives the same one with a further reference.
	if known := c.rt.byID[id]; c.err == nil && known != nil && q.flags&QUEUE_ON_DEVICE_DEFAULT != 0 {
		if h := known.wrapper.Value(); h != nil {
			c.ask(driver.ReleaseCommandQueue, h.arg())
			h.refs++
			return made(c, h.self.(*Queue))
		}
		c.rt.forget(known, Position{})
	}
	c.register(q, KindQueue, id, &ctx.handle, &q.device.handle)
	return made(c, q)
}

func (q *Queue) remake(c *call) driver.Handle {
	ctx, device, flags, properties := c.current(&c.context.handle), c.current(&q.device.handle), q.flags, q.properties
	if c.rt.trace != nil {
		flags |= QUEUE_PROFILING_ENABLE
		properties = slices.DeleteFunc(slices.Clone(properties), func(p Property) bool { return p.Key == uint64(QUEUE_PROPERTIES) })
		properties = append(properties, Property{uint64(QUEUE_PROPERTIES), uint64(flags)})
	}
	if len(q.properties) > 0 {
		return c.doAs(driver.CreateCommandQueueWithProperties, ctx, device, propertyList(properties))
	}
	return c.doAs(driver.CreateCommandQueue, ctx, device, driver.Word(flags))
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return q.context }

// Device returns the queue's device.
func (q *Queue) Device() *Device { return q.device }

// Flags returns the flags that the queue was made with.
func (q *Queue) Flags() QueueFlags { return q.flags }

func (q *Queue) details() string {
	if q.flags == 0 {
		return q.device.name
	}
	return q.device.name + " " + plainName("cl_command_queue_properties", int64(q.flags), "CL_QUEUE_")
}

func (q *Queue) ownInfo(_ *call, key InfoKey) (Info, bool) {
	return wordInfo(key, uint64(q.flags)), key == QUEUE_PROPERTIES // without what tracing adds
}

// SetFlags stands in for clSetCommandQueueProperty, which OpenCL 1.1 withdrew and which ends the process
// in some drivers. It waits for the queue, replaces it with one that has the flags, and returns the old flags.
func (q *Queue) SetFlags(ctx context.Context, flags QueueFlags, enable bool) (QueueFlags, error) {
	if err := q.Finish(ctx); err != nil {
		return 0, err
	}
	q.rt.flushing.Lock() // A flush in the background would count as a use of the queue.
	defer q.rt.flushing.Unlock()
	c := q.begin(driver.CreateCommandQueue)
	defer c.end()
	old, changed := q.flags, Queue{device: q.device, flags: q.flags &^ flags}
	if enable {
		changed.flags |= flags
	}
	if changed.flags == old {
		return old, c.err
	}
	if q.adopted || q.holds > 0 {
		c.fail(INVALID_OPERATION, "the queue is in use elsewhere, so its properties cannot change")
	}
	if id := changed.remake(c); c.err == nil {
		delete(c.rt.byID, q.id)
		c.ask(driver.ReleaseCommandQueue, q.arg())
		q.flags, q.properties = changed.flags, nil
		c.reconnect(&q.handle, id)
	}
	return old, c.err
}

// SetDeviceDefault makes an on-device queue the default one of its device.
func (q *Queue) SetDeviceDefault() error {
	c := q.begin(driver.SetDefaultDeviceCommandQueue)
	defer c.end()
	if q.flags&QUEUE_ON_DEVICE == 0 {
		c.fail(INVALID_OPERATION, "the queue was made without CL_QUEUE_ON_DEVICE")
	}
	c.do(q.context.arg(), q.device.arg(), q.arg())
	return c.err
}

// Flush sends the queued commands to the device.
func (q *Queue) Flush() error {
	c := q.begin(driver.Flush)
	defer c.end()
	c.doSlow(q.arg())
	return c.err
}

// Finish waits for the queued commands. If ctx ends first, an isolated driver is stopped, and with it the
// kernel. In this process nothing can stop a kernel, and the commands go on.
func (q *Queue) Finish(ctx context.Context) error {
	c := q.begin(driver.Finish)
	defer c.end()
	launches := c.rt.launches
	if c.wait(ctx, nil, q.arg()); c.err == nil {
		c.rt.landed(q, launches)
	}
	return c.err
}

// command is an enqueue call: the arguments between the queue and the wait list, and what the trace calls it.
type command struct {
	args  []driver.Arg
	wait  []*Event
	bytes int
	// then runs, with the runtime locked, when the command has ended.
	then func(ExecStatus)
}

// enqueue queues a command. The host memory that the call has lent stays lent until the command ends.
func (c *call) enqueue(q *Queue, cmd command) (e *Event, result uint64) {
	var id driver.Handle
	count, events := c.waitList(cmd.wait)
	c.markGates(q, cmd.wait)
	args := slices.Concat([]driver.Arg{q.arg()}, cmd.args, []driver.Arg{count, events, driver.Into(&id)})
	queued := c.rt.trace.Now()
	result = uint64(c.doSlow(args...))
	if c.err != nil {
		return nil, 0
	}
	e = c.newEvent(id, q)
	c.rt.noteQueued(q)
	c.rt.traceCommand(e, c.fn.String()[len("clEnqueue"):], queued, cmd.bytes)
	if loans := c.loans; loans != nil || cmd.then != nil {
		c.loans = nil
		rt := c.rt
		rt.follow(&pending{event: e, ordered: true, then: func(status ExecStatus) {
			for _, l := range loans {
				rt.noteCrash(e.fn, l.End(status == COMPLETE))
			}
			if cmd.then != nil {
				cmd.then(status)
			}
		}})
	}
	return e, result
}

func (c *call) submit(q *Queue, bytes int, wait []*Event, args ...driver.Arg) (*Event, error) {
	e, _ := c.enqueue(q, command{args: args, wait: wait, bytes: bytes})
	return e, c.err
}

// submitNothing stands in for a transfer of 0 bytes, which OpenCL allows and some drivers refuse. It keeps its place
// among the commands.
func (c *call) submitNothing(q *Queue, wait []*Event) (*Event, error) {
	transfer := c.fn
	e, err := c.mark(q, driver.EnqueueMarkerWithWaitList, wait)
	if err == nil {
		e.fn = transfer
	}
	return e, err
}

// EnqueueMarker returns an event that completes after wait, or with none after all earlier commands.
func (q *Queue) EnqueueMarker(wait ...*Event) (*Event, error) {
	return q.synchronize(driver.EnqueueMarkerWithWaitList, wait)
}

// EnqueueBarrier is EnqueueMarker that also holds back later commands. It stands in for clEnqueueWaitForEvents.
func (q *Queue) EnqueueBarrier(wait ...*Event) (*Event, error) {
	return q.synchronize(driver.EnqueueBarrierWithWaitList, wait)
}

func (q *Queue) synchronize(fn driver.Func, wait []*Event) (*Event, error) {
	oldest := fn
	if q.platform.version < 12 {
		oldest = driver.EnqueueMarker
	}
	c := q.begin(oldest)
	defer c.end()
	return c.mark(q, fn, wait)
}

// mark queues a marker or a barrier, on any version of OpenCL.
func (c *call) mark(q *Queue, fn driver.Func, wait []*Event) (*Event, error) {
	if q.platform.version >= 12 {
		c.fn = fn
		return c.submit(q, 0, wait)
	}
	c.fn = driver.EnqueueMarker
	if count, events := c.waitList(wait); count.Word > 0 {
		c.markGates(q, wait)
		c.doAs(driver.EnqueueWaitForEvents, q.arg(), count, events)
	} else if fn == driver.EnqueueBarrierWithWaitList {
		c.doAs(driver.EnqueueBarrier, q.arg())
	}
	var id driver.Handle
	c.do(q.arg(), driver.Into(&id))
	c.rt.noteQueued(q)
	return c.newEvent(id, q), c.err
}
