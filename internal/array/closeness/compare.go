package closeness

import (
	"fmt"
	"io"
	"math"
	"math/cmplx"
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
	asComplex := comparesAsComplex(actual.Type, expected.Type)
	if !slices.Equal(actual.Shape, expected.Shape) || len(leaves) != len(expectedLeaves) && !asComplex {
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
		note := func(distance float64, describe func() (path, got, want string)) {
			first := c.Differing == 0 && !differs
			if first || distance > c.Worst.Distance {
				path, got, want := describe()
				c.Worst = Difference{actual.Shape.Index(c.Total).String() + path, got, want, distance}
			}
			if first {
				c.First = c.Worst
			}
			differs = true
		}
		if asComplex {
			distance, within := tolerance.judgeComplex(actual.Type.Complex(element), expected.Type.Complex(pending))
			if !within {
				note(distance, func() (path, got, want string) {
					return "", actual.Type.Text(element), expected.Type.Text(pending)
				})
			}
		} else {
			for i, leaf := range leaves {
				got := number{leaf.Scalar, element[leaf.Offset:]}
				want := number{expectedLeaves[i].Scalar, pending[expectedLeaves[i].Offset:]}
				if distance, within := tolerance.judge(got, want); !within {
					note(distance, func() (string, string, string) {
						return actual.Type.LeafPath(i), got.text(), want.text()
					})
				}
			}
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

func (n number) text() string { return n.Type().Text(n.bytes) }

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

// comparesAsComplex reports whether one type is complex, and the other complex or a scalar.
func comparesAsComplex(a, b *dtype.Type) bool {
	if b.Kind == dtype.KindComplex {
		a, b = b, a
	}
	return a.Kind == dtype.KindComplex && (b.Kind == dtype.KindComplex || b.Kind == dtype.KindScalar)
}

// judgeComplex goes by the distance in the plane, as NumPy does. A part near zero may then carry the rounding of a
// large other part.
func (t Tolerance) judgeComplex(got, want complex128) (distance float64, within bool) {
	hasNaN := func(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }
	switch {
	case hasNaN(got) || hasNaN(want):
		return math.Inf(1), t.EqualNaN && hasNaN(got) && hasNaN(want)
	case cmplx.IsInf(got) || cmplx.IsInf(want):
		return math.Inf(1), got == want
	}
	distance = cmplx.Abs(got - want)
	return distance, distance <= t.Absolute+t.Relative*cmplx.Abs(want)
}
