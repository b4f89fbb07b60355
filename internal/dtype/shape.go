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

// Broadcast gives the shape that arrays of both shapes stretch to, by NumPy's rule. The last dimensions line up, and
// a length of 1 or a missing dimension stands for any length.
func Broadcast(a, b Shape) (Shape, error) {
	if b.StretchesTo(a) {
		return a, nil
	}
	both := make(Shape, max(len(a), len(b)))
	for axis := range both {
		both[axis] = a.LengthFromEnd(len(both) - axis)
		if both[axis] == 1 {
			both[axis] = b.LengthFromEnd(len(both) - axis)
		}
	}
	if !b.StretchesTo(both) {
		return nil, fmt.Errorf("the shapes %v and %v do not broadcast: "+
			"counting from the last, their lengths must be equal or 1", a, b)
	}
	return both, both.Check(1)
}

// StretchesTo reports whether an array of the shape s can be broadcast to the shape whole.
func (s Shape) StretchesTo(whole Shape) bool {
	for axis, length := range s {
		if length != 1 && length != whole.LengthFromEnd(len(s)-axis) {
			return false
		}
	}
	return len(s) <= len(whole)
}

// LengthFromEnd is the length of the dimension that is so many from the end, where 1 is the last. A missing one has 1.
func (s Shape) LengthFromEnd(n int) int {
	if n > len(s) {
		return 1
	}
	return s[len(s)-n]
}
