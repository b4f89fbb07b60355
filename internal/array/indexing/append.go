package indexing

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Append joins arrays along an axis of theirs, as NumPy's concatenate does. Their other lengths must be equal.
// Numbers of different types get the one that holds them all.
func Append(arrays []*device.Array, axis int) (*device.Array, error) {
	if len(arrays) == 0 {
		return nil, device.Misusef("it needs at least one array")
	}
	first := arrays[0]
	axis, err := first.Shape.Axis(axis)
	if err != nil {
		return nil, device.Misusef("%w", err)
	}
	t, shape := first.Type, slices.Clone(first.Shape)
	for _, a := range arrays[1:] {
		if err := checkJoin(first, a, axis); err != nil {
			return nil, err
		}
		shape[axis] += a.Shape[axis]
		if !t.Equal(a.Type) {
			t = dtype.Promote(t, a.Type)
		}
	}
	if slices.ContainsFunc(arrays, func(a *device.Array) bool { return !a.Type.Equal(t) }) {
		if err := cltemplate.CheckPrecision(first.Session(), t); err != nil {
			return nil, err
		}
	}
	return first.Session().Make(t, shape, func(out *device.Array) error {
		start := 0
		for _, a := range arrays {
			place, err := out.Slice(axis, start, start+a.Shape[axis])
			if err != nil {
				return err
			}
			if err := convert(place, a); err != nil {
				return err
			}
			start += a.Shape[axis]
		}
		return nil
	})
}

func checkJoin(a, b *device.Array, axis int) error {
	if len(a.Shape) != len(b.Shape) || !slices.Equal(a.Shape[:axis], b.Shape[:axis]) ||
		!slices.Equal(a.Shape[axis+1:], b.Shape[axis+1:]) {
		return device.Misusef("the shapes %v and %v cannot be joined along axis %d: they may differ only there",
			a.Shape, b.Shape, axis)
	}
	if !a.Type.Equal(b.Type) && (!isNumber(a.Type) || !isNumber(b.Type)) {
		return device.Misusef("arrays of %s and of %s cannot be joined, since no type holds both", a.Type, b.Type)
	}
	return checkDevice(a, b)
}
