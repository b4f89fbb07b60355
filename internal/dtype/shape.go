package dtype

import (
	"fmt"
	"strings"
)

// Limits on an array. They keep arithmetic on offsets far from overflow.
const (
	MaxRank  = 32
	MaxBytes = 1 << 50
)

// Shape is the length of each dimension of an array, outermost first.
type Shape []int

// Len is the number of elements.
func (s Shape) Len() int {
	n := 1
	for _, d := range s {
		n *= d
	}
	return n
}

// Check reports whether s is within the limits for elements of so many bytes.
func (s Shape) Check(elemSize int) error {
	if len(s) > MaxRank {
		return fmt.Errorf("an array has at most %d dimensions, not %d", MaxRank, len(s))
	}
	room := MaxBytes / elemSize
	for _, d := range s {
		if d < 0 {
			return fmt.Errorf("the shape %v has a negative length", s)
		}
		if room /= max(d, 1); room == 0 {
			return fmt.Errorf("the shape %v needs more than the limit of 1 PiB", s)
		}
	}
	return nil
}

// Index is the position of the element that comes flat-th in row-major order.
func (s Shape) Index(flat int) Shape {
	index := make(Shape, len(s))
	for i := len(s) - 1; i >= 0; i-- {
		index[i], flat = flat%s[i], flat/s[i]
	}
	return index
}

// String writes s as a Lisp list.
func (s Shape) String() string { return "(" + strings.Trim(fmt.Sprint([]int(s)), "[]") + ")" }
