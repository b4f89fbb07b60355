package device

import "slices"

// Layout gives the place of a's first element in its buffer, and the step from one index to the next in each
// dimension. Both count elements, for a kernel that takes the buffer whole (see [Arg]). ok is false if they are no
// whole numbers, as for a field of a packed struct.
func (a *Array) Layout() (offset int, strides []int, ok bool) {
	size := a.Type.Size
	strides = slices.Clone(a.steps())
	for axis, bytes := range strides {
		strides[axis] = bytes / size
	}
	return a.offset / size, strides, a.Indexable()
}
