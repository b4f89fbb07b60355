package opencl

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// flusher sees to it that queued commands start. OpenCL lets a driver hold them back until their queue is flushed,
// and some drivers do. A flush amid a loop of launches slows them by a third on NVIDIA's driver, so it waits for a
// pause.
type flusher struct {
	unflushed  []*Queue
	flushTimer *time.Timer
	flushIsDue bool       // the timer is set, or its flush is in progress
	flushing   sync.Mutex // held for that flush, and taken before the runtime's lock

	// The timer reads these without the runtime's lock, which would hold up the launches too.
	busy      atomic.Bool // a command has been queued since the timer last looked
	postponed atomic.Int32
}

const (
	// flushDelay is how long a pause must be. It is short beside what a user would notice.
	flushDelay = 2 * time.Millisecond
	// maxPostponed is how many times a flush gives way to new commands, so that a steady trickle of them starts too.
	maxPostponed = 50
)

// noteQueued follows each command.
func (rt *Runtime) noteQueued(q *Queue) {
	if !q.isUnflushed {
		rt.markUnflushed(q)
	} else if !rt.busy.Load() {
		rt.busy.Store(true)
	}
}

func (rt *Runtime) markUnflushed(q *Queue) {
	q.isUnflushed = true
	known := q.platform.quirks()
	// A simulator's flush runs the kernels, beside which it can take no other call.
	if known.StartsUnflushed || known.Simulator {
		return
	}
	rt.unflushed = append(rt.unflushed, q)
	if rt.flushIsDue {
		return
	}
	rt.flushIsDue = true
	if rt.flushTimer == nil {
		// The timer's function uses this field, so the timer is set only once it is there.
		rt.flushTimer = time.AfterFunc(math.MaxInt64, rt.flushInAPause)
	}
	rt.flushTimer.Reset(flushDelay)
}

func (rt *Runtime) flushInAPause() {
	if rt.busy.Swap(false) && rt.postponed.Add(1) <= maxPostponed {
		rt.flushTimer.Reset(flushDelay)
		return
	}
	rt.postponed.Store(0)
	rt.flushInBackground()
}

// takeUnflushed returns the queues that need a flush. Releasing a queue has flushed it.
func (rt *Runtime) takeUnflushed() []*record {
	var due []*record
	for _, q := range rt.unflushed {
		q.isUnflushed = false
		if q.refs+q.holds > 0 && q.generation == rt.generation {
			due = append(due, q.record)
		}
	}
	rt.unflushed = nil
	return due
}

// flushInBackground leaves the runtime unlocked, since a flush can be held up behind a kernel that a caller is about
// to interrupt.
func (rt *Runtime) flushInBackground() {
	rt.flushing.Lock()
	defer rt.flushing.Unlock()
	rt.mu.Lock()
	defer rt.unlock()
	d, due := rt.driver, rt.takeUnflushed()
	var queues []driver.Arg
	for _, r := range due {
		r.holds++
		queues = append(queues, driver.Object(r.id))
	}
	rt.mu.Unlock()
	for _, q := range queues {
		_, _ = d.Call(driver.Flush, []driver.Arg{q}) // If the driver has ended, the next call says so.
	}
	rt.mu.Lock()
	rt.letGo(due...)
	rt.flushIsDue = len(rt.unflushed) > 0
	if rt.flushIsDue {
		rt.flushTimer.Reset(flushDelay)
	}
}

// stopFlushing cancels a flush that is due, and reports whether none is in progress.
func (rt *Runtime) stopFlushing() bool {
	rt.unflushed = nil
	if rt.flushTimer != nil && rt.flushTimer.Stop() {
		rt.flushIsDue = false
	}
	return !rt.flushIsDue
}

// hastenFlush makes a flush that is due start now.
func (rt *Runtime) hastenFlush() {
	if rt.flushTimer != nil && rt.flushTimer.Stop() {
		rt.busy.Store(false)
		rt.flushTimer.Reset(0)
	}
}

// flushQueues comes before a wait that keeps the runtime locked, and with it the timer's flush waiting.
func (rt *Runtime) flushQueues() {
	for _, r := range rt.takeUnflushed() {
		rt.tell(driver.Flush, driver.Object(r.id))
	}
}
