package opencl

import (
	"bufio"
	"encoding/json"
	"io"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// tracer writes a Chrome trace, with a track for builds and one for each queue. A nil tracer does nothing.
type tracer struct {
	out    *bufio.Writer
	start  time.Time
	tracks map[int]time.Duration // by the serial number of a queue, what to add to its device's clock
	closed bool
}

type traceEvent struct {
	Name     string    `json:"name"`
	Category string    `json:"cat,omitempty"`
	Phase    string    `json:"ph"`
	Start    float64   `json:"ts"`
	Duration float64   `json:"dur"`
	Process  int       `json:"pid"`
	Track    int       `json:"tid"`
	Args     traceArgs `json:"args"`
}

type traceArgs struct {
	Name  string `json:"name,omitempty"`
	File  string `json:"file,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
}

func newTracer(w io.Writer) *tracer {
	t := &tracer{out: bufio.NewWriter(w), start: time.Now(), tracks: map[int]time.Duration{}}
	t.write(`{"traceEvents":[`+"\n", traceEvent{Name: "thread_name", Phase: "M", Args: traceArgs{Name: "builds"}})
	return t
}

// write leaves errors to close, since the buffer remembers them.
func (t *tracer) write(before string, e traceEvent) {
	if !t.closed {
		e.Process = 1
		text, _ := json.Marshal(e) // strings and finite numbers always encode
		_, _ = t.out.WriteString(before + string(text))
	}
}

func (t *tracer) now() time.Duration {
	if t == nil {
		return 0
	}
	return time.Since(t.start)
}

func (t *tracer) span(e traceEvent, start, end time.Duration) {
	e.Phase, e.Start, e.Duration = "X", float64(start)/1e3, float64(end-start)/1e3
	t.write(",\n", e)
}

func (t *tracer) build(name, file string, start time.Duration) {
	if t != nil {
		t.span(traceEvent{Name: name, Category: "build", Args: traceArgs{File: file}}, start, t.now())
	}
}

func (t *tracer) close() error {
	if t == nil {
		return nil
	}
	t.closed = true
	_, _ = t.out.WriteString("\n]}\n")
	return t.out.Flush()
}

// traceCommand records a command when it has run. Queued is when the host queued it.
func (rt *Runtime) traceCommand(e *Event, name string, queued time.Duration, bytes int) {
	if rt.meters > 0 && (bytes > 0 || e.fn == driver.EnqueueNDRangeKernel) {
		e.holds++
		rt.metered = append(rt.metered, e)
	}
	t := rt.trace
	if t == nil {
		return
	}
	entry := traceEvent{Name: name, Category: "transfer", Track: e.queue.serial, Args: traceArgs{Bytes: bytes}}
	if e.fn == driver.EnqueueNDRangeKernel {
		entry.Category = "kernel"
	} else if bytes == 0 {
		return
	}
	rt.follow(&pending{event: e, ordered: true, then: func(status ExecStatus) {
		var times [3]time.Duration
		for i, key := range []InfoKey{PROFILING_COMMAND_QUEUED, PROFILING_COMMAND_START, PROFILING_COMMAND_END} {
			if status != COMPLETE || !rt.readClock(e, key, &times[i]) {
				return
			}
		}
		shift, known := t.tracks[entry.Track]
		if !known {
			t.write(",\n", traceEvent{Name: "thread_name", Phase: "M", Track: entry.Track, Args: traceArgs{Name: e.queue.device.name}})
		}
		// One shift for a queue keeps its commands from overlapping, unless a new driver has a new clock.
		if !known || (queued-times[0]-shift).Abs() > time.Second {
			shift = queued - times[0]
			t.tracks[entry.Track] = shift
		}
		t.span(entry, times[1]+shift, times[2]+shift)
	}})
}
