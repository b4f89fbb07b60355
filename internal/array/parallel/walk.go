package parallel

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/ints"
)

// A walk is the index expression of each track of a kernel. Track 0 is the result, and the others are the operands
// that are arrays or counters, in order. A track is at its start, plus each index times its step in that dimension.
// All of these count elements.
type walk struct {
	starts []int
	dims   []dimension // the innermost comes first

	steps []int // the memory of the dimensions' steps
}

// A dimension is one loop of a walk, with a step for each track.
type dimension struct {
	length int
	steps  []int
}

// visit makes w the walk over the elements, with a dimension for each axis. out is broadcast as the operands are, and
// may be nil. The arrays are indexable. A walk that is used again allocates nothing.
func (w *walk) visit(out *device.Array, in Elements) {
	w.starts = append(w.starts[:0], Operand{Array: out}.start())
	for _, o := range in.Operands {
		if o.hasTrack() {
			w.starts = append(w.starts, o.start())
		}
	}
	rank := max(len(in.Shape), 1) // a single element is a loop of one turn
	w.dims, w.steps = w.dims[:0], slices.Grow(w.steps[:0], rank*len(w.starts))
	for fromEnd := 1; fromEnd <= rank; fromEnd++ {
		first := len(w.steps)
		w.steps = append(w.steps, Operand{Array: out}.step(fromEnd))
		for _, o := range in.Operands {
			if o.hasTrack() {
				w.steps = append(w.steps, o.step(fromEnd))
			}
		}
		d := dimension{length: 1, steps: w.steps[first:]}
		if len(in.Shape) > 0 {
			d.length = in.Shape[len(in.Shape)-fromEnd]
		}
		w.dims = append(w.dims, d)
	}
}

func (o Operand) hasTrack() bool { return o.Array != nil || o.Counter != nil }

func (o Operand) start() int {
	switch {
	case o.Array != nil:
		offset, _ := o.Array.Offset()
		return offset
	case o.Counter != nil:
		return o.Counter.Start
	}
	return 0
}

func (o Operand) step(fromEnd int) int {
	switch {
	case o.Array != nil:
		return o.Array.Step(fromEnd)
	case o.Counter != nil && fromEnd <= len(o.Counter.Steps):
		return o.Counter.Steps[len(o.Counter.Steps)-fromEnd]
	}
	return 0
}

// merged visits the same places as dims in the same order, with as few dimensions as it can: arrays that lie in
// order need one. It leaves at least one if there is one, and takes over the memory of dims.
func merged(dims []dimension) []dimension {
	kept := dims[:min(len(dims), 1)]
	for _, d := range dims[len(kept):] {
		last := &kept[len(kept)-1]
		switch {
		case d.length == 1:
		case last.length == 1:
			*last = d
		case d.follows(*last):
			last.length *= d.length
		default:
			kept = append(kept, d)
		}
	}
	return kept
}

// follows reports whether a step along d is one past the end of inner, on every track.
func (d dimension) follows(inner dimension) bool {
	for track, step := range d.steps {
		if step != inner.length*inner.steps[track] {
			return false
		}
	}
	return true
}

// byFirstStep orders dimensions by the length of their step on the first track, which is the result's.
func byFirstStep(a, b dimension) int { return cmp.Compare(ints.Abs(a.steps[0]), ints.Abs(b.steps[0])) }

// size is the number of turns of some nested loops.
func size(dims []dimension) int {
	n := 1
	for _, d := range dims {
		n *= d.length
	}
	return n
}

// mostNarrow is the greatest count or position that a kernel keeps in an int. It leaves room for the work-items that
// lie past the end.
const mostNarrow = 1 << 30

// isWide reports whether the walk needs indices of 64 bits, which are slow on a GPU.
func (w *walk) isWide() bool {
	for track, start := range w.starts {
		reach := ints.Abs(start)
		for _, d := range w.dims {
			reach += (d.length - 1) * ints.Abs(d.steps[track])
		}
		if reach > mostNarrow {
			return true
		}
	}
	return size(w.dims) > mostNarrow
}

// isAligned reports whether each run along the innermost dimension starts at a multiple of so many lanes, on the
// tracks that have neighbours there. A kernel may then use LOAD and STORE_PACK.
func (w *walk) isAligned(lanes int) bool {
	for track, start := range w.starts {
		if w.kinds(track, 1)[0] != unitStep {
			continue
		}
		isOff := func(d dimension) bool { return d.steps[track]%lanes != 0 }
		if start%lanes != 0 || slices.ContainsFunc(w.dims[1:], isOff) {
			return false
		}
	}
	return true
}

// A stepKind is what a program knows of a step. Any other step is an argument, so a new length needs no new build.
type stepKind uint8

const (
	anyStep stepKind = iota
	zeroStep
	unitStep
)

// stepKinds are those of one track, in the innermost dimensions.
type stepKinds [3]stepKind

// kinds describes the steps of a track in so many of the innermost dimensions.
func (w *walk) kinds(track, known int) (kinds stepKinds) {
	for i, d := range w.dims[:min(known, len(w.dims))] {
		switch {
		case d.steps[track] == 1 || d.length == 1: // the step of a single turn is never taken
			kinds[i] = unitStep
		case d.steps[track] == 0:
			kinds[i] = zeroStep
		}
	}
	return kinds
}
