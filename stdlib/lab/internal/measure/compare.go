package measure

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Tolerance lets a number differ from the expected one by Absolute + Relative × |expected|.
type Tolerance struct {
	Relative, Absolute float64
	EqualNaN           bool // whether NaN matches NaN
}

// Comparison is the outcome of comparing two arrays.
type Comparison struct {
	Total, Differing int // elements
	First, Worst     Difference
}

// Difference is one number that is out of tolerance.
type Difference struct {
	Place            string // "(2 3)", with the lane or field if there is one
	Actual, Expected string
	Distance         float64 // infinite where one is NaN
}

func (d Difference) String() string {
	return fmt.Sprintf("at %s: %s, expected %s", d.Place, d.Actual, d.Expected)
}

// Compare reads both arrays to the end. They may differ in type, but need the same shape and lanes.
func Compare(actual, expected *dtype.Stream, tolerance Tolerance) (Comparison, error) {
	leaves, expectedLeaves := actual.Type.Leaves(), expected.Type.Leaves()
	if !slices.Equal(actual.Shape, expected.Shape) || len(leaves) != len(expectedLeaves) {
		return Comparison{}, &ShapeError{actual, expected}
	}
	var c Comparison
	size := expected.Type.Size
	buffer := make([]byte, min(expected.Size(), (1+1<<18/size)*size))
	var pending []byte
	err := actual.Each(func(element []byte) error {
		if len(pending) == 0 {
			pending = buffer[:min(len(buffer), expected.Size()-c.Total*size)]
			if _, err := io.ReadFull(expected.Data, pending); err != nil {
				return err
			}
		}
		differs := false
		for i, leaf := range leaves {
			got, want := number{leaf.Scalar, element[leaf.Offset:]}, number{expectedLeaves[i].Scalar, pending[expectedLeaves[i].Offset:]}
			distance, within := tolerance.judge(got, want)
			if first := c.Differing == 0 && !differs; !within && (first || distance > c.Worst.Distance) {
				c.Worst = Difference{actual.Shape.Index(c.Total).String() + actual.Type.LeafPath(i), got.Text(got.bytes), want.Text(want.bytes), distance}
				if first {
					c.First = c.Worst
				}
			}
			differs = differs || !within
		}
		if differs {
			c.Differing++
		}
		c.Total, pending = c.Total+1, pending[size:]
		return nil
	})
	return c, err
}

// ShapeError says that two arrays cannot be paired number by number.
type ShapeError struct{ actual, expected *dtype.Stream }

func (e *ShapeError) Error() string {
	return fmt.Sprintf("the shapes differ: %s %v, expected %s %v", e.actual.Type, e.actual.Shape, e.expected.Type, e.expected.Shape)
}

type number struct {
	dtype.Scalar
	bytes []byte
}

// magnitude takes an integer apart without loss.
func (n number) magnitude() (size uint64, negative bool) {
	if v := n.Int(n.bytes); v < 0 && !n.IsUnsigned() {
		return -uint64(v), true
	}
	return n.Uint(n.bytes), false
}

func (t Tolerance) judge(got, want number) (distance float64, within bool) {
	a, b := got.Float(got.bytes), want.Float(want.bytes)
	switch distance = math.Abs(a - b); {
	case !got.IsFloat() && !want.IsFloat():
		// As doubles, neighbouring longs would look equal.
		x, xNegative := got.magnitude()
		if y, yNegative := want.magnitude(); xNegative == yNegative {
			distance = float64(max(x, y) - min(x, y))
		}
	case math.IsNaN(a) || math.IsNaN(b):
		return math.Inf(1), t.EqualNaN && math.IsNaN(a) && math.IsNaN(b)
	case math.IsInf(a, 0) || math.IsInf(b, 0):
		return math.Inf(1), a == b
	}
	return distance, distance <= t.Absolute+t.Relative*math.Abs(b)
}
