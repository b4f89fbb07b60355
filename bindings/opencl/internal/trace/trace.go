// Package trace writes builds and commands as a Chrome trace, which Perfetto shows as a timeline.
//
// The binding measures, and hands over each [Command] as plain data once it has run. A [Writer] has a track for builds
// and one for each queue. Devices have clocks of their own, so it shifts each queue's times onto the host's.
package trace

import (
	"bufio"
	"encoding/json"
	"io"
	"time"
)

// Command is a kernel or a transfer that has run.
type Command struct {
	Name     string // of the kernel, or of the call without clEnqueue
	IsKernel bool
	Bytes    int // that a transfer moved
	Queue    int // a positive number that tells queues apart
	Device   string
	// Called is when the host queued it, by [Writer.Now].
	Called time.Duration
	// Queued, Start and End are by the device's clock.
	Queued, Start, End time.Duration
}

// Writer writes a trace. It is not safe for concurrent use. A nil Writer takes everything and writes nothing.
type Writer struct {
	out    *bufio.Writer
	start  time.Time
	shifts map[int]time.Duration // for each queue, what to add to its device's clock
	closed bool
}

// entry is an event in Chrome's format, whose times are in microseconds.
type entry struct {
	Name     string  `json:"name"`
	Category string  `json:"cat,omitempty"`
	Phase    string  `json:"ph"`
	Start    float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Process  int     `json:"pid"`
	Track    int     `json:"tid"`
	Details  details `json:"args"`
}

type details struct {
	Name  string `json:"name,omitempty"`
	File  string `json:"file,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
}

const (
	buildTrack = 0
	// maxDrift is how far a device's clock may stray from the host's before it is taken for a new clock, as after a
	// driver's restart. Short of that a queue keeps one shift, so that its commands never overlap.
	maxDrift = time.Second
)

// NewWriter starts a trace.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriter(out), start: time.Now(), shifts: map[int]time.Duration{}}
	w.write(`{"traceEvents":[`+"\n", trackName(buildTrack, "builds"))
	return w
}

// Now returns the time on the trace's clock.
func (w *Writer) Now() time.Duration {
	if w == nil {
		return 0
	}
	return time.Since(w.start)
}

// Build records a build of a file that began at start and has just ended.
func (w *Writer) Build(name, file string, start time.Duration) {
	if w != nil {
		w.span(entry{Name: name, Category: "build", Track: buildTrack, Details: details{File: file}}, start, w.Now())
	}
}

// Command records a command.
func (w *Writer) Command(c Command) {
	if w == nil {
		return
	}
	shift, known := w.shifts[c.Queue]
	if !known {
		w.write(",\n", trackName(c.Queue, c.Device))
	}
	if !known || (c.Called-c.Queued-shift).Abs() > maxDrift {
		shift = c.Called - c.Queued
		w.shifts[c.Queue] = shift
	}
	e := entry{Name: c.Name, Category: "transfer", Track: c.Queue, Details: details{Bytes: c.Bytes}}
	if c.IsKernel {
		e.Category = "kernel"
	}
	w.span(e, c.Start+shift, c.End+shift)
}

// Close completes the trace, and returns the first error in writing it. Anything recorded later is dropped.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	w.closed = true
	_, _ = w.out.WriteString("\n]}\n")
	return w.out.Flush()
}

func trackName(track int, name string) entry {
	return entry{Name: "thread_name", Phase: "M", Track: track, Details: details{Name: name}}
}

func (w *Writer) span(e entry, start, end time.Duration) {
	e.Phase = "X"
	e.Start = float64(start) / float64(time.Microsecond)
	e.Duration = float64(end-start) / float64(time.Microsecond)
	w.write(",\n", e)
}

// write leaves errors to Close, since the buffer remembers them.
func (w *Writer) write(before string, e entry) {
	if w.closed {
		return
	}
	e.Process = 1
	text, _ := json.Marshal(e) // Strings and finite numbers always encode.
	_, _ = w.out.WriteString(before + string(text))
}
