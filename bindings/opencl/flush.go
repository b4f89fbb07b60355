package opencl

import (
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// flusher sees to it that queued commands start. OpenCL lets a driver hold them back until their queue is flushed,
// and some drivers do. A flush for each command would slow launches, so one follows a moment after the first.
type flusher struct {
	unflushed  []*Queue
	flushTimer *time.Timer
	flushIsDue bool
}

// flushDelay lets a burst of commands share one flush, and is short beside what a user would notice.
const flushDelay = 2 * time.Millisecond

// noteQueued follows each command.
func (rt *Runtime) noteQueued(q *Queue) {
	if !q.isUnflushed {
		rt.markUnflushed(q)
	}
}

func (rt *Runtime) markUnflushed(q *Queue) {
	q.isUnflushed = true
	known := q.platform.quirks()
	// A simulator's flush would run the kernels while the runtime is locked, where nothing can interrupt them.
	if known.StartsUnflushed || known.Simulator {
		return
	}
	rt.unflushed = append(rt.unflushed, q)
	if rt.flushIsDue {
		return
	}
	rt.flushIsDue = true
	if rt.flushTimer != nil {
		rt.flushTimer.Reset(flushDelay)
		return
	}
	rt.flushTimer = time.AfterFunc(flushDelay, func() {
		rt.mu.Lock()
		defer rt.unlock()
		rt.flushIsDue = false
		rt.flushQueues()
	})
}

// flushQueues starts all that has been queued. It comes before a wait that keeps the runtime locked, or that covers
// several queues.
func (rt *Runtime) flushQueues() {
	for _, q := range rt.unflushed {
		q.isUnflushed = false
		if q.refs+q.holds > 0 && q.generation == rt.generation { // Releasing a queue has flushed it.
			rt.tell(driver.Flush, q.arg())
		}
	}
	clear(rt.unflushed)
	rt.unflushed = rt.unflushed[:0]
}
