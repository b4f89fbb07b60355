package device

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Inferred is the length that [Array.Reshape] works out from the others.
const Inferred = -1

// Reshape gives the same elements in another shape, of which one length may be [Inferred]. As in NumPy, the result is
// a view if strides can describe it, and else a copy. So it need not be contiguous.
func (a *Array) Reshape(shape dtype.Shape) (*Array, error) {
	shape, err := a.completeShape(shape)
	if err != nil {
		return nil, err
	}
	if v := a.restride(shape); v != nil {
		return v, nil
	}
	copied, err := a.CopyTo(a.Session())
	if err != nil {
		return nil, err
	}
	return copied.restride(shape), nil
}

// ReshapeView is Reshape that fails where that would copy.
func (a *Array) ReshapeView(shape dtype.Shape) (*Array, error) {
	shape, err := a.completeShape(shape)
	if err != nil {
		return nil, err
	}
	if v := a.restride(shape); v != nil {
		return v, nil
	}
	return nil, misuse("this view of the shape %v cannot get the shape %v without a copy", a.Shape, shape)
}

// completeShape fills in an inferred length, and checks that the shape has as many elements as a.
func (a *Array) completeShape(given dtype.Shape) (dtype.Shape, error) {
	shape, inferred := slices.Clone(given), slices.Index(given, Inferred)
	if inferred >= 0 {
		shape[inferred] = 1
	}
	if slices.Contains(shape, Inferred) {
		return nil, misuse("only one length of the shape %v can be -1", given)
	}
	if err := shape.Check(a.Type.Size); err != nil {
		return nil, Misuse{err}
	}
	switch known := shape.Len(); {
	case inferred < 0 && known != a.Len():
		return nil, misuse("the shape %v has %d elements, and the array's shape %v has %d",
			shape, known, a.Shape, a.Len())
	case inferred < 0:
	case known == 0 || a.Len()%known != 0:
		return nil, misuse("no one length in place of -1 gives the shape %v the %d elements of the array's shape %v",
			given, a.Len(), a.Shape)
	default:
		shape[inferred] = a.Len() / known
	}
	return shape, nil
}

// restride gives the view of a with a shape of as many elements, or nil if there is none. From the last dimension on,
// it gathers those of a that lie in order into a run with one stride, and cuts the new dimensions off that run.
func (a *Array) restride(shape dtype.Shape) *Array {
	v := &Array{Type: a.Type, Shape: shape, memory: a.memory, offset: a.offset}
	if a.Contiguous() {
		return v
	}
	v.strides = make([]int, len(shape))
	next, run, stride := len(a.Shape)-1, 1, 0
	for axis, length := range slices.Backward(shape) {
		for ; run%length != 0; next-- {
			switch {
			case run == 1:
				stride = a.strides[next]
			case a.Shape[next] > 1 && a.strides[next] != run*stride:
				return nil
			}
			run *= a.Shape[next]
		}
		v.strides[axis] = stride
		run, stride = run/length, stride*length
	}
	return v.settle()
}
