package lab

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// axisOf reads an #:axis that is one number. A negative one counts from the end.
func axisOf(v interp.Value, shape dtype.Shape) (int, error) {
	if v.Kind() != interp.KindInteger {
		return 0, interp.ArgumentError("exact-integer?", v)
	}
	n, small := v.Int64()
	axis, rank := int(n), len(shape)
	if !small || axis < -rank || axis >= rank {
		return 0, interp.ContractErrorf("the shape %v has no axis %v", shape, v)
	}
	return (axis + rank) % rank, nil
}

// axesOf reads an #:axis that is a number or a list of different ones.
func axesOf(v interp.Value, shape dtype.Shape) ([]int, error) {
	items, isList := v.Items()
	if !isList {
		items = []interp.Value{v}
	}
	var axes []int
	for _, item := range items {
		axis, err := axisOf(item, shape)
		if err != nil {
			return nil, err
		}
		if slices.Contains(axes, axis) {
			return nil, interp.ContractErrorf("the axes %v name axis %d of the shape %v twice", v, axis, shape)
		}
		axes = append(axes, axis)
	}
	return axes, nil
}
