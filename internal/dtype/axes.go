package dtype

import (
	"fmt"
	"slices"
)

// Axis checks an axis of s, which counts from the end if it is negative, and gives it counted from the start.
func (s Shape) Axis(axis int) (int, error) {
	if axis < -len(s) || axis >= len(s) {
		return 0, fmt.Errorf("the shape %v has no axis %d", s, axis)
	}
	return (axis + len(s)) % len(s), nil
}

// Axes is [Shape.Axis] for several, which must differ. They keep their order, and the result is never nil.
func (s Shape) Axes(axes []int) ([]int, error) {
	checked := make([]int, 0, len(axes))
	for _, given := range axes {
		axis, err := s.Axis(given)
		if err != nil {
			return nil, err
		}
		if slices.Contains(checked, axis) {
			return nil, fmt.Errorf("the axes %v name axis %d of the shape %v twice", Shape(axes), axis, s)
		}
		checked = append(checked, axis)
	}
	return checked, nil
}
