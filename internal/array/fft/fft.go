// Package fft computes discrete Fourier transforms of any length, along any axes of an array. It knows no Lisp.
//
// The unit of work is a pass, which is one kernel. It reads every element once, transforms lines that are short
// enough for local memory or a CPU's cache, and writes every element once. The lines lie wherever their strides say,
// so views and columns need no copy. An axis that is too long for one pass has its length written as a product, with a
// pass for each factor, in Stockham's order. A length with a prime factor above 13 becomes a convolution (chirp.go).
//
// Within a pass the same idea repeats: a line's length is a product of radices up to 32, with a stage for each, and
// butterfly.go writes the code for one radix. No table of sines is kept, since the kernels compute what they need.
package fft

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// Transform gives the transform of a along each of the axes, which are in range and differ. As in NumPy, the forward
// transform is not scaled, and the inverse one is divided by the lengths.
func Transform(e *cltemplate.Engine, a *device.Array, axes []int, inverse bool) (*device.Array, error) {
	if err := cltemplate.CheckNumbers(a); err != nil {
		return nil, err
	}
	for _, axis := range axes {
		if a.Shape[axis] == 0 {
			return nil, device.Misusef("there is nothing to transform along axis %d of the shape %v", axis, a.Shape)
		}
	}
	s, t := a.Session(), resultType(a.Type)
	if err := cltemplate.CheckPrecision(s, t); err != nil {
		return nil, err
	}
	target, err := e.Target(s)
	if err != nil {
		return nil, err
	}
	j := job{engine: e, session: s, target: target, complex: t}
	defer j.scratch.Free()
	return s.Make(t, a.Shape, func(out *device.Array) error {
		if a.Len() == 0 {
			return nil
		}
		return j.transform(out, a, axes, inverse)
	})
}

// resultType is NumPy's: floats keep their precision, and integers get that of doubles.
func resultType(t *dtype.Type) *dtype.Type {
	if t.Scalar == dtype.Half || t.Scalar == dtype.Float {
		return dtype.Complex64
	}
	return dtype.Complex128
}

// A job is one call, while its kernels are chosen and queued.
type job struct {
	engine     *cltemplate.Engine
	session    *device.Session
	target     cltemplate.Target
	complex    *dtype.Type
	scratch    cltemplate.Scratch
	workspaces *device.Array // of a CPU's work-items
}

// A step reads all the elements and writes them again.
type step struct {
	axis   int // or noAxis
	n      int // the length of the whole transform along the axis
	length int // of the lines that this step transforms
	done   int // the product of the lengths of the earlier steps along the axis

	// These are as in common.cl.
	swapIn, swapOut       bool
	scale                 float64
	inFactors, outFactors *device.Array
}

// last reports whether s ends its axis. Such a step can write where it reads, and no other can.
func (s step) last() bool { return s.done*s.length == s.n }

// noAxis is the axis of a step that only converts the elements.
const noAxis = -1

func (j *job) transform(out, a *device.Array, axes []int, inverse bool) error {
	in, err := j.scratch.View(j.session, a)
	if err != nil {
		return err
	}
	current := cltemplate.ViewOf(out)
	var steps []step
	// Outer axes come first. They are the likeliest to need several steps, and the first step moves the data anyway.
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		along := liesAlong(current, axis) && (len(steps) > 0 || liesAlong(in, axis))
		steps = append(steps, j.stepsFor(axis, a.Shape[axis], along, inverse)...)
	}
	if len(steps) == 0 {
		steps = []step{{axis: noAxis, n: 1, length: 1, done: 1, scale: 1}}
	}
	var spare cltemplate.View
	if moves := countMoves(steps[1:]); moves > 0 {
		spare, err = j.newView(&j.scratch, a.Shape)
		if err != nil {
			return err
		}
		if moves%2 == 1 {
			current, spare = spare, current
		}
	}
	if err := j.runStep(steps[0], current, in); err != nil {
		return err
	}
	return j.runSteps(steps[1:], &current, &spare)
}

// stepsFor plans the transform along one axis, which along says is the one that neighbours in memory differ in.
func (j *job) stepsFor(axis, n int, along, inverse bool) []step {
	if n == 1 {
		return nil
	}
	lengths := []int{n}
	if isSmooth(n) && n > j.longestLine(along) {
		lengths = split(n, j.longestLine(false))
	}
	var steps []step
	done := 1
	for _, length := range lengths {
		steps = append(steps, step{axis: axis, n: n, length: length, done: done, scale: 1})
		done *= length
	}
	if inverse {
		last := &steps[len(steps)-1]
		steps[0].swapIn, last.swapOut, last.scale = true, true, 1/float64(n)
	}
	return steps
}

func countMoves(steps []step) int {
	moves := 0
	for _, s := range steps {
		if !s.last() {
			moves++
		}
	}
	return moves
}

// runSteps transforms current. It exchanges the two views whenever the data moves, so that it ends in current.
func (j *job) runSteps(steps []step, current, spare *cltemplate.View) error {
	for _, s := range steps {
		in := *current
		if !s.last() {
			*current, *spare = *spare, *current
		}
		if err := j.runStep(s, *current, in); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) runStep(s step, out, in cltemplate.View) error {
	if isSmooth(s.length) {
		return j.pass(s, out, in)
	}
	return j.convolve(s, out, in)
}

// liesAlong reports whether no dimension of v has a shorter stride than the axis.
func liesAlong(v cltemplate.View, axis int) bool {
	for other, stride := range v.Strides {
		if v.Shape[other] > 1 && ints.Abs(stride) < ints.Abs(v.Strides[axis]) {
			return false
		}
	}
	return true
}

func (j *job) newView(scratch *cltemplate.Scratch, shape dtype.Shape) (cltemplate.View, error) {
	a, err := scratch.Array(j.session, j.complex, shape...)
	if err != nil {
		return cltemplate.View{}, err
	}
	return cltemplate.ViewOf(a), nil
}
