package device

import (
	"math"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// A Spec says what [Array.Section] does with one dimension. The zero Spec is [All].
type Spec struct {
	kind             specKind
	start, end, step int
}

type specKind int

const (
	allSpec specKind = iota
	indexSpec
	spanSpec
	newSpec
)

// Open is the start or the end of a [Span] that goes as far as the dimension does.
const Open = math.MinInt

// All keeps a whole dimension.
func All() Spec { return Spec{} }

// NewAxis adds a dimension of length 1, and uses up none.
func NewAxis() Spec { return Spec{kind: newSpec} }

// Index takes one position and drops the dimension. A negative one counts from the end.
func Index(i int) Spec { return Spec{kind: indexSpec, start: i} }

// Span takes every step-th position from start up to end, or down to end if step is negative. A negative start or end
// counts from the end of the dimension, and one that lies outside it is moved to its edge.
func Span(start, end, step int) Spec { return Spec{spanSpec, start, end, step} }

// positions gives the first position of a span in a dimension of this length, and how many it takes.
func (s Spec) positions(length int) (first, count int) {
	// Going backwards, a span starts at the last position at most, and ends just before the first at most.
	from, to := 0, length
	if s.step < 0 {
		from, to = length-1, -1
	}
	place := func(bound, open int) int {
		if bound == Open {
			return open
		}
		if bound < 0 {
			bound += length
		}
		return min(max(bound, min(from, to)), max(from, to))
	}
	first = place(s.start, from)
	distance := place(s.end, to) - first
	if distance == 0 || (distance < 0) != (s.step < 0) {
		return first, 0
	}
	return first, ints.Abs((ints.Abs(distance)-1)/s.step) + 1
}

// Section is the view that NumPy's indexing by numbers and slices gives. Dimensions with no spec are kept whole.
func (a *Array) Section(specs ...Spec) (*Array, error) {
	v := &Array{Type: a.Type, Shape: dtype.Shape{}, memory: a.memory, offset: a.offset}
	keep := func(length, stride int) { v.Shape, v.strides = append(v.Shape, length), append(v.strides, stride) }
	steps, axis := a.steps(), 0
	for _, spec := range specs {
		if spec.kind == newSpec {
			keep(1, 0)
			continue
		}
		if axis == len(a.Shape) {
			return nil, misuse("the section has more indices and ranges than the shape %v has dimensions", a.Shape)
		}
		length, stride := a.Shape[axis], steps[axis]
		switch spec.kind {
		case indexSpec:
			if spec.start < -length || spec.start >= length {
				return nil, OutOfRange(spec.start, axis, a.Shape)
			}
			v.offset += (spec.start + length) % length * stride
		case spanSpec:
			if spec.step == 0 {
				return nil, misuse("the step for axis %d is 0", axis)
			}
			first, count := spec.positions(length)
			if count > 0 {
				v.offset += first * stride
			}
			if count > 1 { // Otherwise the step may be of any size, and is never taken.
				stride *= spec.step
			}
			keep(count, stride)
		default:
			keep(length, stride)
		}
		axis++
	}
	for ; axis < len(a.Shape); axis++ {
		keep(a.Shape[axis], steps[axis])
	}
	if err := v.Shape.Check(v.Type.Size); err != nil {
		return nil, Misuse{err}
	}
	return v.settle(), nil
}

// OutOfRange is the error for an index that an axis of a shape does not have.
func OutOfRange[T int | string](index T, axis int, shape dtype.Shape) error {
	return misuse("the index %v is out of range for axis %d of the shape %v", index, axis, shape)
}
