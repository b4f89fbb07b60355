package exn

import "github.com/clrepl/clrepl/interp/internal/source"

// TraceEnd is how many frames a Trace keeps at each end.
const TraceEnd = 8

// A Frame is a procedure that was running, and where it was.
type Frame struct {
	Name string
	Pos  source.Pos
}

// A Trace lists frames from the innermost out. Omitted frames stood after the first TraceEnd.
type Trace struct {
	Frames  []Frame
	Omitted int
}

// Add records the next frame out.
func (t *Trace) Add(f Frame) {
	if len(t.Frames) < 2*TraceEnd {
		t.Frames = append(t.Frames, f)
		return
	}
	copy(t.Frames[TraceEnd:], t.Frames[TraceEnd+1:])
	t.Frames[2*TraceEnd-1] = f
	t.Omitted++
}
