package opencl

import (
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/trace"
)

// Meter starts adding up the device time of the kernels and transfers that are queued from now on. Once they have
// ended, stop gives the total of the busiest device. Its ok is false if there were none, or if one has not ended or
// was in a queue without QUEUE_PROFILING_ENABLE. Meters may overlap, and each is stopped once.
func (rt *Runtime) Meter() (stop func() (busy time.Duration, ok bool)) {
	rt.mu.Lock()
	defer rt.unlock()
	rt.meters++
	first := len(rt.metered)
	return func() (busy time.Duration, ok bool) {
		rt.mu.Lock()
		defer rt.unlock()
		totals := map[*Device]time.Duration{}
		for _, e := range rt.metered[first:] {
			var start, end time.Duration
			if ok = rt.readClock(e, PROFILING_COMMAND_START, &start) && rt.readClock(e, PROFILING_COMMAND_END, &end); !ok {
				break
			}
			totals[e.queue.device] += end - start
			busy = max(busy, totals[e.queue.device])
		}
		rt.endMeter()
		return busy, ok
	}
}

func (rt *Runtime) endMeter() {
	rt.meters--
	if rt.meters > 0 {
		return
	}
	for _, e := range rt.metered {
		rt.letGo(e.record)
	}
	rt.metered = nil
}

// traceCommand has the meters and the trace record a command once it has run. Called is when the host queued it.
func (rt *Runtime) traceCommand(e *Event, name string, called time.Duration, bytes int) {
	isKernel := e.fn == driver.EnqueueNDRangeKernel
	if !isKernel && bytes == 0 {
		return
	}
	if rt.meters > 0 {
		e.holds++
		rt.metered = append(rt.metered, e)
	}
	if rt.timelines > 0 {
		rt.commands = append(rt.commands, Command{Name: name, Device: e.queue.device, Bytes: bytes})
	}
	if rt.trace == nil {
		return
	}
	command := trace.Command{
		Name: name, IsKernel: isKernel, Bytes: bytes, Queue: e.queue.serial, Device: e.queue.device.name, Called: called,
	}
	rt.follow(&pending{event: e, ordered: true, then: func(status ExecStatus) {
		timed := status == COMPLETE &&
			rt.readClock(e, PROFILING_COMMAND_QUEUED, &command.Queued) &&
			rt.readClock(e, PROFILING_COMMAND_START, &command.Start) &&
			rt.readClock(e, PROFILING_COMMAND_END, &command.End)
		if timed {
			rt.trace.Command(command)
		}
	}})
}

func (rt *Runtime) readClock(e *Event, key InfoKey, into *time.Duration) bool {
	return e.generation == rt.generation && e.isProfiled() &&
		rt.tell(driver.GetEventProfilingInfo, e.arg(), driver.Word(key), driver.Word(8), driver.Into(into), driver.Arg{})
}
