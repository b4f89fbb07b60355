package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/worker"
)

// isolation is what a runtime knows of its worker process.
type isolation struct {
	workerConfig worker.Config
	worker       atomic.Pointer[worker.Driver] // so that it can be killed while a call has the lock
	launches     uint64
	flights      []flight
	lastKernel   string
	lastCrash    string // the obituary, for each call that the crash has hit
}

// flight is a kernel that is not known to have ended.
type flight struct {
	queue  *Queue
	kernel string
	launch uint64 // the number of its latest
}

// stopGrace is how long a cancelled wait may still take before the driver is stopped and the buffers lost.
const stopGrace = 40 * time.Millisecond

var errStopped = errors.New("the driver's process was stopped")

func (rt *Runtime) connectWorker() (driver.Driver, error) {
	w, err := worker.Start(rt.workerConfig)
	if err != nil {
		return nil, err
	}
	rt.worker.Store(w)
	return w, nil
}

func (rt *Runtime) tookOff(q *Queue, k *Kernel) {
	rt.launches++
	rt.lastKernel = k.name
	for i := range rt.flights {
		if f := &rt.flights[i]; f.queue == q && f.kernel == k.name {
			f.launch = rt.launches
			return
		}
	}
	// Nothing ends the flights of a queue that was released without a wait.
	const maxFlights = 256
	rt.flights = append(rt.flights[max(len(rt.flights)-maxFlights, 0):], flight{q, k.name, rt.launches})
}

// landed notes that a queue's launches have ended, up to the given one.
func (rt *Runtime) landed(q *Queue, launch uint64) {
	rt.flights = slices.DeleteFunc(rt.flights, func(f flight) bool { return f.queue == q && f.launch <= launch })
}

// obituary adds to how a driver ended what it was doing.
func (rt *Runtime) obituary(err error) string {
	var names []string
	for _, f := range rt.flights {
		if !slices.Contains(names, f.kernel) {
			names = append(names, f.kernel)
		}
	}
	text := err.Error()
	switch {
	case len(names) == 1:
		text += " with the kernel " + names[0] + " in flight"
	case len(names) > 1:
		text += " with the kernels " + strings.Join(names, ", ") + " in flight"
	case rt.lastKernel != "":
		text += " after the kernel " + rt.lastKernel + " had run"
	}
	text += "\n  it restarts by itself, and buffers must be written anew"
	if rt.lastKernel != "" && !errors.Is(err, errStopped) {
		text += "; " + rt.optionNames().Check + " finds out-of-range access"
	}
	return text
}

// abandon deals with a wait that its context has ended. Ended is closed when the driver's call returns.
func (c *call) abandon(ended <-chan struct{}) {
	rt := c.rt
	failure, _ := errors.AsType[*Error](c.err)
	// A wait behind a user event needs no force, unless it is cancelled again.
	gated := len(rt.unsetEvents) > 0 && !rt.abandoned
	if gated {
		failure.Detail += "; commands may be waiting for a user event that is not set"
	}
	if rt.abandoned = true; gated || len(rt.flights) == 0 {
		return
	}
	select {
	case <-ended:
	case <-time.After(stopGrace):
		if c.driver == rt.driver {
			rt.lastCrash = rt.obituary(errStopped)
			failure.Detail += ": " + rt.lastCrash
			rt.worker.Load().Kill(errStopped)
			rt.disconnect()
		}
	}
}

// stopOn lets ctx end a call that is not a wait and yet may block behind a kernel, as some drivers' do.
// The returned function is called with the call's error when it is over.
func (rt *Runtime) stopOn(ctx context.Context) (over func(err error)) {
	if !rt.options.Isolate || ctx.Done() == nil {
		return func(error) {}
	}
	var returned atomic.Bool
	stop := context.AfterFunc(ctx, func() {
		time.Sleep(stuckAfter)
		if w := rt.worker.Load(); w != nil && !returned.Load() {
			w.Kill(errStopped)
		}
	})
	return func(err error) {
		returned.Store(true)
		if failure, ok := errors.AsType[*Error](err); !stop() && ok {
			failure.Cause = errors.Join(failure.Cause, ctx.Err())
		}
	}
}

// stuckAfter is how long a call that does not wait may take before it counts as blocked by a kernel.
const stuckAfter = 500 * time.Millisecond

// Interrupt stops the kernels that an isolated driver is running, if there are any, by ending its process.
// It reports whether it did. A cancelled wait does this by itself.
func (rt *Runtime) Interrupt() bool {
	w := rt.worker.Load()
	if w == nil {
		return false
	}
	for start := time.Now(); !rt.mu.TryLock(); time.Sleep(time.Millisecond) {
		if time.Since(start) > stuckAfter {
			w.Kill(errStopped)
			return true
		}
	}
	generation, flights, gated := rt.generation, slices.Clone(rt.flights), len(rt.unsetEvents) > 0
	rt.mu.Unlock()
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	for i := 0; i < len(flights) && !gated; i++ {
		_ = flights[i].queue.Finish(ended) // it stops the driver unless the queue is done at once
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return rt.generation != generation
}

// deviceFault finds out whether a refusal means that a kernel has faulted on a GPU. The driver
// lives on then, but refuses all further work for as long as its process does.
func (c *call) deviceFault(status Status) error {
	if len(c.rt.unsetEvents) > 0 {
		return nil
	}
	for _, f := range c.rt.flights {
		q := f.queue
		if !q.platform.mayMeanFault(status) && status != EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST {
			continue
		}
		if q.device.deviceType&DEVICE_TYPE_GPU != 0 && q.refs+q.holds > 0 {
			result, err := c.driver.Call(driver.Finish, []driver.Arg{q.arg()})
			if err != nil {
				return err
			}
			if status := Status(result.Status); q.platform.mayMeanFault(status) {
				return fmt.Errorf("the device faulted (%w), which ended the driver's process", status)
			}
		}
	}
	return nil
}

// mayMeanFault reports whether the platform's calls fail with this status after a kernel has faulted.
func (p *Platform) mayMeanFault(status Status) bool {
	own := Status(p.quirks().FaultStatus)
	return status == OUT_OF_RESOURCES || status == INVALID_COMMAND_QUEUE || status == own && own != SUCCESS
}

// A large transfer crosses to a worker in parts, so that the two processes copy at the same time.
const (
	partSize      = 8 << 20
	partsInFlight = 3
)

// parts cuts host between pages, since parts that share a page cost the worker a mapping of their own.
func parts(host []byte) [][]byte {
	const largestPage = 64 << 10
	if len(host) <= partSize {
		return [][]byte{host}
	}
	first := partSize - int(uintptr(unsafe.Pointer(&host[0]))%largestPage)
	return slices.AppendSeq([][]byte{host[:first]}, slices.Chunk(host[first:], partSize))
}

func (q *Queue) transferInParts(ctx context.Context, enqueue enqueueTransfer, b *Buffer, offset int, host []byte, wait []*Event) (*Event, error) {
	var events []*Event
	for _, part := range parts(host) {
		over := q.rt.stopOn(ctx)
		e, err := enqueue(b, offset, part, wait...)
		if over(err); err != nil {
			if len(events) == 0 {
				return nil, err
			}
			return events[len(events)-1], err
		}
		// Each part follows the one before, so that the last one's event stands for all.
		if events, offset = append(events, e), offset+len(part); q.flags&QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
			wait = []*Event{e}
		}
		if len(events) >= partsInFlight {
			if err := events[len(events)-partsInFlight].Wait(ctx); err != nil {
				return e, err
			}
		}
	}
	last := events[len(events)-1]
	if len(events) > 1 {
		last.first = events[0]
	}
	for _, e := range events[max(len(events)-partsInFlight+1, 0):] {
		if err := e.Wait(ctx); err != nil {
			return last, err
		}
	}
	return last, nil
}

// mapsInPlace reports whether a map costs the driver no copy, nothing is watching for the transfer's own command, and
// no other command can be using the host's memory.
func (q *Queue) mapsInPlace() bool {
	rt := q.rt
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return q.device.deviceType&^DEVICE_TYPE_DEFAULT == DEVICE_TYPE_CPU && q.platform.version >= 12 &&
		len(rt.options.Remote) == 0 && rt.options.Log == nil && rt.trace == nil && rt.meters == 0 && len(rt.pending) == 0
}

// transferByMap copies once, between host and the buffer's own memory in the worker.
func (q *Queue) transferByMap(ctx context.Context, access MapFlags, b *Buffer, offset int, host []byte, wait []*Event) (*Event, error) {
	fn := driver.EnqueueWriteBuffer
	if access == MAP_READ {
		fn = driver.EnqueueReadBuffer
	}
	m, mapped, err := q.mapBuffer(&Mapping{queue: q, flags: access, data: host, overwritten: access != MAP_READ}, b, offset, len(host), wait)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Op = fn.String()
		return nil, err
	}
	if err := mapped.Wait(ctx); err != nil {
		_, _ = q.EnqueueUnmap(m) // after a crash there is nothing to unmap
		return mapped, err
	}
	e, err := q.EnqueueUnmap(m)
	if err != nil {
		return mapped, err
	}
	e.first, e.fn = mapped, fn
	return e, e.Wait(ctx)
}
