package lab

import (
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// axisOf reads an #:axis that is one number. A negative one counts from the end.
func axisOf(v interp.Value, shape dtype.Shape) (int, error) {
	if v.Kind() != interp.KindInteger {
		return 0, interp.ArgumentError("exact-integer?", v)
	}
	axes, err := axesOf(v, shape)
	if err != nil {
		return 0, err
	}
	return axes[0], nil
}

// axesOf reads an #:axis that is a number or a list of different ones.
func axesOf(v interp.Value, shape dtype.Shape) ([]int, error) {
	items := oneOrMany(v)
	axes := make([]int, len(items))
	for i, item := range items {
		if item.Kind() != interp.KindInteger {
			return nil, interp.ArgumentError("exact-integer?", item)
		}
		n, small := item.Int64()
		if !small {
			return nil, interp.ContractErrorf("the shape %v has no axis %v", shape, item)
		}
		axes[i] = int(n)
	}
	axes, err := shape.Axes(axes)
	if err != nil {
		return nil, interp.ContractErrorf("%w", err)
	}
	return axes, nil
}
