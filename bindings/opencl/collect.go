package opencl

import (
	"runtime"
	"slices"
	"time"
	"weak"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

const (
	// objectCost is a guess at what a driver spends on any object.
	objectCost = 2 << 10
	// minHeadroom is how much driver memory may be added before unreachable objects are looked for.
	minHeadroom = 256 << 20
	// Events are allocated and collected in batches, because a weak pointer each would add a tenth to a launch.
	eventsPerBatch = 32
	maxDropped     = 256
)

// registry knows a runtime's objects without keeping them reachable.
type registry struct {
	records   map[*record]struct{} // all but events
	queues    map[*record]struct{} // those among them
	byID      map[driver.Handle]*record
	serial    int
	charged   int // bytes in the driver, which Go's collector does not see
	untrimmed int // bytes of collected memory that the driver has freed
	settled   int // the least that charged has been since the last collection

	batches     []eventBatch
	freshEvents []Event
	dropped     []uint64 // events to release along with the next launch
	unsetEvents map[*record]gate
	eventCount  uint64
	mappings    []*Mapping
}

type eventBatch struct {
	events  weak.Pointer[[eventsPerBatch]Event]
	records *[eventsPerBatch]record
}

func (rt *Runtime) allocateEvent() *Event {
	if len(rt.freshEvents) == 0 {
		rt.collectIfDue()
		events, records := new([eventsPerBatch]Event), new([eventsPerBatch]record)
		for i := range events {
			e := &events[i]
			e.record, e.rt, e.self, records[i].kind = &records[i], rt, e, KindEvent
		}
		rt.batches = append(rt.batches, eventBatch{weak.Make(events), records})
		rt.freshEvents = events[:]
		rt.charged += eventsPerBatch * objectCost
	}
	e := &rt.freshEvents[0]
	rt.freshEvents = rt.freshEvents[1:]
	return e
}

func (rt *Runtime) liveEvents(yield func(*Event) bool) {
	for _, batch := range rt.batches {
		events := batch.events.Value()
		for i := 0; events != nil && i < len(events); i++ {
			if events[i].refs > 0 && !yield(&events[i]) {
				return
			}
		}
	}
}

func (rt *Runtime) everyRecord(yield func(*record) bool) {
	for _, batch := range rt.batches {
		for i := range batch.records {
			if !yield(&batch.records[i]) {
				return
			}
		}
	}
	for r := range rt.records {
		if !yield(r) {
			return
		}
	}
}

func (rt *Runtime) dropEvent(id driver.Handle) {
	if rt.dropped = append(rt.dropped, uint64(id)); len(rt.dropped) >= maxDropped {
		rt.flushDropped()
	}
}

func (rt *Runtime) flushDropped() {
	if len(rt.dropped) > 0 && rt.driver != nil {
		_, err := rt.driver.Launch(rt.newLaunch())
		rt.noteCrash(driver.ReleaseEvent, err)
	}
}

// newLaunch returns the runtime's one Launch, holding only the events that are due for release.
func (rt *Runtime) newLaunch() *driver.Launch {
	l := &rt.launch
	l.Header = driver.Header{Releases: uint64(len(rt.dropped))}
	l.Tail, rt.dropped = append(l.Tail[:0], rt.dropped...), rt.dropped[:0]
	return l
}

// Collect runs Go's collector, releases the objects that it finds unreachable, and gives what the driver has
// freed back to the system. That happens by itself as device memory fills.
func (rt *Runtime) Collect() {
	rt.mu.Lock()
	defer rt.unlock()
	if rt.collect(); rt.driver != nil {
		rt.driver.Trim()
	}
}

func (rt *Runtime) collect() {
	rt.settle()
	rt.freshEvents = nil
	runtime.GC()
	rt.sweep()
	rt.settled = rt.charged
}

func (rt *Runtime) collectIfDue() {
	rt.settled = min(rt.settled, rt.charged)
	if rt.charged-rt.settled > max(minHeadroom, rt.settled/2) {
		rt.collect()
	}
}

// makeRoom comes before an allocation. Collected memory is freed only when the commands that use it have run,
// so a loop that queues faster than the device works must be held back, for as long as the device makes progress.
func (rt *Runtime) makeRoom() {
	const patience = time.Second
	rt.collectIfDue()
	for last, since := 0, time.Now(); len(rt.unsetEvents) == 0; rt.settle() {
		backlog := 0
		for _, r := range rt.dying {
			if r.collected {
				backlog += r.size
			}
		}
		switch {
		case backlog <= minHeadroom/2:
			if rt.untrimmed > minHeadroom/2 && rt.driver != nil {
				rt.untrimmed = 0
				rt.driver.Trim()
			}
			return
		case backlog != last:
			last, since = backlog, time.Now()
		case time.Since(since) > patience:
			for _, r := range rt.dying {
				r.collected = false
			}
		}
		rt.flushQueues()
		time.Sleep(200 * time.Microsecond)
	}
}

func (rt *Runtime) sweep() {
	unreachable := Position{File: "a garbage collection"}
	rt.batches = slices.DeleteFunc(rt.batches, func(batch eventBatch) bool {
		if batch.events.Value() != nil {
			return false
		}
		for i := range batch.records {
			rt.forget(&batch.records[i], unreachable)
		}
		rt.charged -= eventsPerBatch * objectCost
		return true
	})
	rt.flushDropped()
	for r := range rt.records {
		if r.wrapper.Value() == nil {
			r.collected = r.size >= 1<<20
			rt.forget(r, unreachable)
		}
	}
}

// sweepAfterGC sweeps after each of Go's collections until the runtime is closed.
func (rt *Runtime) sweepAfterGC() {
	runtime.AddCleanup(new(*byte), func(rt *Runtime) {
		go func() {
			rt.mu.Lock()
			defer rt.unlock()
			if !rt.closed {
				rt.sweepAfterGC()
				rt.sweep()
			}
		}()
	}, rt)
}
