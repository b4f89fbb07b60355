package opencl

import (
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// A gate is a user event that has not been set. For each queue that has a command behind it, it has a marker that was
// queued just before the first such command. So a library can wait for all that is able to run, and no more.
type gate map[*Queue]*Event

// holdsBack reports whether e comes behind the gate's user event, directly or through other commands.
func (g gate) holdsBack(userEvent *record, e *Event) bool {
	marker := g[e.queue]
	return e.record == userEvent || marker != nil && e.number > marker.number
}

// markGates comes before a command with a wait list is queued. If the call fails, its end takes the marks back.
func (c *call) markGates(q *Queue, wait []*Event) {
	if c.err != nil || len(wait) == 0 {
		return
	}
	for userEvent, g := range c.rt.unsetEvents {
		isBehind := slices.ContainsFunc(wait, func(e *Event) bool { return g.holdsBack(userEvent, e) })
		if g[q] != nil || !isBehind {
			continue
		}
		marker := c.ownMarker(q)
		if marker == nil {
			return
		}
		g[q] = marker
		c.marked = append(c.marked, marker)
	}
}

// ownMarker queues a marker that the runtime holds, and that no log shows.
func (c *call) ownMarker(q *Queue) *Event {
	var id driver.Handle
	if c.platform.version >= 12 {
		c.ask(driver.EnqueueMarkerWithWaitList, q.arg(), driver.Arg{}, driver.Arg{}, driver.Into(&id))
	} else {
		c.ask(driver.EnqueueMarker, q.arg(), driver.Into(&id))
	}
	marker := c.newEvent(id, q)
	if marker != nil {
		marker.fn, marker.refs, marker.holds = driver.EnqueueMarker, 0, 1
	}
	return marker
}

func (rt *Runtime) unmarkGates(markers []*Event) {
	for _, g := range rt.unsetEvents {
		for _, marker := range markers {
			if g[marker.queue] == marker {
				delete(g, marker.queue)
				rt.letGo(marker.record)
			}
		}
	}
}

// letMarkersEnd comes before a user event fails. Some drivers cannot cope if the command before a gate completes at
// that same moment, which is likely if the marker has just been queued. A marker that takes long is no such risk.
func (rt *Runtime) letMarkersEnd(userEvent *record) {
	const (
		patience = 100 * time.Millisecond
		// The driver tells the next command of a completion a moment after the host can see it.
		moment = 2 * time.Millisecond
	)
	for q, marker := range rt.unsetEvents[userEvent] {
		if !q.platform.quirks().EndsFailedCommandsTwice || rt.isHeldBack(marker) {
			continue
		}
		deadline := time.Now().Add(patience)
		for marker.poll() > COMPLETE && time.Now().Before(deadline) {
			time.Sleep(moment)
		}
		if marker.poll() == COMPLETE {
			time.Sleep(moment)
		}
	}
}

// isHeldBack reports whether e comes behind any user event that has not been set.
func (rt *Runtime) isHeldBack(e *Event) bool {
	for userEvent, g := range rt.unsetEvents {
		if g.holdsBack(userEvent, e) {
			return true
		}
	}
	return false
}

// removeGate follows the setting of a user event.
func (rt *Runtime) removeGate(userEvent *record) {
	g := rt.unsetEvents[userEvent]
	delete(rt.unsetEvents, userEvent)
	for _, marker := range g {
		rt.letGo(marker.record)
	}
}

// BeforeGate returns nil, unless a command of the queue waits for a user event that has not been set. It then returns
// an event that completes with the commands before the first such one. Code that does not own the user event waits for
// that in place of [Queue.Finish], which might never return.
func (q *Queue) BeforeGate() *Event {
	q.rt.mu.Lock()
	defer q.rt.mu.Unlock()
	var first *Event
	for _, g := range q.rt.unsetEvents {
		if marker := g[q]; marker != nil && (first == nil || marker.number < first.number) {
			first = marker
		}
	}
	if first != nil {
		first.refs++
	}
	return first
}
