package dtype

import (
	"fmt"
	"testing"
)

func TestAxes(t *testing.T) {
	for _, c := range []struct {
		axes []int
		want string
	}{
		{[]int{-1, 0}, "[2 0] <nil>"},
		{[]int{3}, "[] the shape (2 3 4) has no axis 3"},
		{[]int{-4}, "[] the shape (2 3 4) has no axis -4"},
		{[]int{1, -2}, "[] the axes (1 -2) name axis 1 of the shape (2 3 4) twice"},
	} {
		if got := fmt.Sprint(Shape{2, 3, 4}.Axes(c.axes)); got != c.want {
			t.Errorf("the axes %v give %s, want %s", c.axes, got, c.want)
		}
	}
}
