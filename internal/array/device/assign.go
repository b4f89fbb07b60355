package device

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Stretch is [Array.Broadcast] for values that are to be stored. As in NumPy's assignment, they may also have more
// dimensions than the shape, if those come first and have the length 1.
func (a *Array) Stretch(shape dtype.Shape) (*Array, error) {
	extra := max(len(a.Shape)-len(shape), 0)
	if a.Shape[:extra].Len() != 1 || !a.Shape[extra:].StretchesTo(shape) {
		return nil, misuse("the value has the shape %v, and its place has %v", a.Shape, shape)
	}
	trimmed, err := a.At(make([]int, extra))
	if err != nil {
		return nil, err
	}
	return trimmed.Broadcast(shape)
}

// Assign is [Array.CopyFrom] that repeats src to fill a, as [Array.Stretch] does.
func (a *Array) Assign(src *Array) error {
	if !a.Type.Equal(src.Type) || slices.Equal(a.Shape, src.Shape) {
		return a.CopyFrom(src)
	}
	stretched, err := src.Stretch(a.Shape)
	if err != nil {
		return err
	}
	if src.Session() == a.Session() && !a.Overlaps(src) {
		return a.CopyFrom(stretched)
	}
	// A copy is needed, and one from before the repeats is the smallest.
	temp, err := a.Session().Temp(src.Type, src.Shape)
	if err != nil {
		return err
	}
	defer temp.Free()
	if err := temp.CopyFrom(src); err != nil {
		return err
	}
	return a.Assign(temp)
}
