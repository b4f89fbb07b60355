package opencl

import (
	"context"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Event is a cl_event.
type Event struct {
	handle
	queue  *Queue     // nil in a user event
	status ExecStatus // the last that was seen
	fn     driver.Func
	number uint64 // in the order in which the runtime made events
	after  uint64 // the runtime's launches up to this command
	first  *Event // of a command that was queued in parts, of which this is the last
}

func (c *call) newEvent(id driver.Handle, q *Queue) *Event {
	if c.err != nil {
		return nil
	}
	generation := c.rt.generation
	e := c.rt.allocateEvent()
	e.id, e.generation, e.refs = id, generation, 1
	c.rt.eventCount++
	e.number = c.rt.eventCount
	e.platform, e.context, e.queue, e.status, e.fn, e.after = c.platform, c.context, q, QUEUED, c.fn, c.rt.launches
	return e
}

func (e *Event) details() string {
	switch e.fn {
	case driver.CreateUserEvent:
		return "user"
	case driver.RetainEvent:
		return "adopted"
	}
	return e.fn.String()[len("clEnqueue"):]
}

func (e *Event) remake(c *call) driver.Handle {
	c.failWith(INVALID_EVENT, ErrLost, "%s was lost when the driver's process ended", e.describe(false))
	return 0
}

// NewUserEvent makes an event that [Event.SetStatus] completes. If it is released first, it fails,
// so that the commands behind it do not wait for ever.
func (ctx *Context) NewUserEvent() (*Event, error) {
	c := ctx.begin(driver.CreateUserEvent)
	defer c.end()
	e := c.newEvent(c.do(ctx.arg()), nil)
	if c.err == nil {
		if c.rt.unsetEvents == nil {
			c.rt.unsetEvents = map[*record]gate{}
		}
		c.rt.unsetEvents[e.record] = gate{}
	}
	return e, c.err
}

// SetStatus ends a user event, with COMPLETE or a negative status.
func (e *Event) SetStatus(status ExecStatus) error {
	c := e.begin(driver.SetUserEventStatus)
	defer c.end()
	if status > COMPLETE {
		c.fail(INVALID_VALUE, "the status must be CL_COMPLETE or negative, not %v", status)
	}
	if e.queue != nil {
		c.fail(INVALID_EVENT, "%s is not a user event", e.describe(false))
	}
	if _, unset := c.rt.unsetEvents[e.record]; !unset && !e.adopted {
		c.fail(INVALID_OPERATION, "%s", meaning(c.fn.String(), INVALID_OPERATION))
	}
	if c.err == nil && status < COMPLETE {
		c.rt.letMarkersEnd(e.record)
	}
	if c.err == nil {
		c.accept(driver.Result{}, c.driver.Resend())
	}
	if c.doSlow(e.arg(), driver.Word(status)); c.err == nil {
		c.rt.removeGate(e.record)
		c.rt.settle()
	}
	return c.err
}

func (rt *Runtime) failUserEvent(r *record) {
	if _, unset := rt.unsetEvents[r]; unset {
		rt.letMarkersEnd(r)
		rt.removeGate(r)
		rt.tell(driver.SetUserEventStatus, driver.Object(r.id), driver.Word(-1))
	}
}

// poll returns the event's status now.
func (e *Event) poll() ExecStatus {
	if e.status > COMPLETE {
		status := statusLost
		if e.generation == e.rt.generation {
			e.rt.tell(driver.GetEventInfo, e.arg(), driver.Word(EVENT_COMMAND_EXECUTION_STATUS), driver.Word(4), driver.Into(&status), driver.Arg{})
		}
		e.status = status
	}
	return e.status
}

// Status returns how far the event's command has come.
func (e *Event) Status() (ExecStatus, error) {
	info, err := e.Info(EVENT_COMMAND_EXECUTION_STATUS)
	return ExecStatus(info.Int()), err
}

func (e *Event) ownInfo(c *call, key InfoKey) (Info, bool) {
	switch key {
	case EVENT_COMMAND_EXECUTION_STATUS:
		info := c.lookUp("cl_event_info", key, e.arg())
		if c.err == nil && info.Int() <= int(COMPLETE) {
			c.rt.settle() // whoever sees the command complete must see what it read
		}
		return info, true
	case EVENT_COMMAND_TYPE: // The driver's event may be that of a map or a marker which stands in for the command.
		command, isTransfer := transferCommands[e.fn]
		return Info{Key: key, Bytes: Bytes([]uint32{command})}, isTransfer
	case PROFILING_COMMAND_QUEUED, PROFILING_COMMAND_SUBMIT, PROFILING_COMMAND_START, PROFILING_COMMAND_END,
		PROFILING_COMMAND_COMPLETE:
		if !e.isProfiled() {
			c.fail(PROFILING_INFO_NOT_AVAILABLE, "%s", meanings[PROFILING_INFO_NOT_AVAILABLE])
		} else if e.first != nil && key < PROFILING_COMMAND_END {
			return c.lookUp("cl_profiling_info", key, e.first.arg()), true
		}
	}
	return Info{}, false
}

var transferCommands = map[driver.Func]uint32{
	driver.EnqueueReadBuffer:  COMMAND_READ_BUFFER,
	driver.EnqueueWriteBuffer: COMMAND_WRITE_BUFFER,
	driver.EnqueueCopyBuffer:  COMMAND_COPY_BUFFER,
	driver.EnqueueFillBuffer:  COMMAND_FILL_BUFFER,
	driver.EnqueueSVMMemcpy:   COMMAND_SVM_MEMCPY,
	driver.EnqueueSVMMemFill:  COMMAND_SVM_MEMFILL,
}

// isProfiled reports whether the driver times e's command. Asked about any other, some drivers give zeros.
func (e *Event) isProfiled() bool {
	q := e.queue
	return q != nil && (q.flags&QUEUE_PROFILING_ENABLE != 0 || e.rt.trace != nil && !q.adopted)
}

// Duration returns how long a complete command ran. Its queue needs QUEUE_PROFILING_ENABLE.
func (e *Event) Duration() (time.Duration, error) {
	start, err := e.Info(PROFILING_COMMAND_START)
	if err != nil {
		return 0, err
	}
	end, err := e.Info(PROFILING_COMMAND_END)
	if err != nil {
		return 0, err
	}
	return time.Duration(end.Uint() - start.Uint()), nil
}

// Wait waits for the event's command. An ended ctx acts as in [Queue.Finish].
func (e *Event) Wait(ctx context.Context) error { return Wait(ctx, e) }

// Wait waits for events of one context.
func Wait(ctx context.Context, events ...*Event) error {
	if len(events) == 0 || events[0] == nil {
		return &Error{Op: driver.WaitForEvents.String(), Status: INVALID_VALUE, Detail: "there is no event to wait for"}
	}
	c := events[0].rt.begin(driver.WaitForEvents)
	defer c.end()
	c.platform, c.context = events[0].platform, events[0].context
	if count, ids := c.waitList(events); count.Word > 0 {
		c.wait(ctx, events, count, ids)
	}
	for _, e := range events {
		if c.err == nil && e.queue != nil && e.queue.flags&QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
			c.rt.landed(e.queue, e.after)
		}
	}
	return c.err
}

// waitList passes events, without those that were complete before the driver ended.
func (c *call) waitList(events []*Event) (count, array driver.Arg) {
	return list(c, "an event of the wait list", slices.DeleteFunc(slices.Clone(events), func(e *Event) bool {
		return e != nil && e.rt == c.rt && e.refs > 0 && e.status == COMPLETE && e.generation != c.rt.generation
	}))
}

// wait makes a call that waits for commands, among them those of events.
func (c *call) wait(ctx context.Context, events []*Event, args ...driver.Arg) {
	if c.err != nil {
		return
	}
	// A wait is made even if ctx has ended, because that is what stops an isolated kernel.
	_, abandoned := c.await(ctx, args...)
	if abandoned != nil {
		c.abandon(abandoned)
	}
	for i := 0; i < len(events) && c.err == nil; i++ {
		events[i].status = COMPLETE
	}
	if c.rt.settle(); c.err == nil && c.rt.unreported != nil {
		c.crashed(c.rt.unreported)
	}
}

// OnStatus arranges a callback for when the command reaches SUBMITTED, RUNNING or COMPLETE.
// The callback gets that status, or the negative one with which the command failed.
func (e *Event) OnStatus(status ExecStatus, f func(ExecStatus)) error {
	c := e.begin(driver.GetEventInfo)
	defer c.end()
	if status < COMPLETE || status > SUBMITTED {
		c.fail(INVALID_VALUE, "a callback can wait for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE, not %v", status)
	}
	if c.err != nil {
		return c.err
	}
	then := func(reached ExecStatus) {
		if reached >= COMPLETE {
			reached = status
		}
		e.rt.post(func() { f(reached) })
	}
	if now := e.poll(); now <= status {
		c.rt.settle()
		then(now)
	} else {
		c.rt.follow(&pending{event: e, status: status, then: then})
	}
	return nil
}

// AfterUse calls f once the command no longer uses its host memory, however it ends. Go memory needs no
// such care; this is for memory that its owner frees. F runs on any goroutine, not through the dispatcher.
func (e *Event) AfterUse(f func()) {
	rt := e.rt
	rt.mu.Lock()
	defer rt.unlock()
	for _, p := range slices.Backward(rt.pending) {
		if p.event == e && p.ordered {
			before := p.then
			p.then = func(status ExecStatus) {
				before(status)
				rt.afterUnlock = append(rt.afterUnlock, f)
			}
			return
		}
	}
	rt.afterUnlock = append(rt.afterUnlock, f)
}
