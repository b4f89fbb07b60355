package device

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Broadcast is the view that repeats a to fill a shape. It is only for reading, as its elements share their places.
func (a *Array) Broadcast(shape dtype.Shape) (*Array, error) {
	if !a.Shape.StretchesTo(shape) {
		return nil, misuse("the shape %v does not broadcast to %v", a.Shape, shape)
	}
	v := a.derive()
	v.Shape, v.strides = slices.Clone(shape), make([]int, len(shape))
	for axis := range shape {
		v.strides[axis] = a.broadcastStride(len(shape) - axis)
	}
	return v.settle(), nil
}

// broadcastStride is the bytes from one index to the next in the dimension that is so many from the end, where 1 is
// the last. It is 0 where a is repeated.
func (a *Array) broadcastStride(fromEnd int) int {
	axis := len(a.Shape) - fromEnd
	switch {
	case axis < 0 || a.Shape[axis] == 1:
		return 0
	case a.strides == nil:
		return a.Shape[axis+1:].Len() * a.Type.Size
	}
	return a.strides[axis]
}

// Step is the elements from one index to the next, once a is broadcast, in the dimension that is so many from the
// end, where 1 is the last. It needs [Array.Indexable].
func (a *Array) Step(fromEnd int) int { return a.broadcastStride(fromEnd) / a.Type.Size }

// Indexable reports whether the offset and the strides are whole numbers of elements, so that a kernel can reach the
// elements in place. Those of a field of a packed struct may not be.
func (a *Array) Indexable() bool {
	isBroken := func(bytes int) bool { return bytes%a.Type.Size != 0 }
	return !isBroken(a.offset) && !slices.ContainsFunc(a.strides, isBroken)
}
