// Package closeness compares arrays within a tolerance.
//
// [Compare] reads both on the host, and can say where they differ. [AllClose] only says whether they do, on their
// device. [Differences] asks the one and then, if it must, the other.
package closeness

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A Side is one of the two things that are compared.
type Side struct {
	*dtype.Stream
	array  *device.Array // nil for data on the host
	single []byte        // the one element that Stream repeats, or nil
}

// OnDevice is the side of an array.
func OnDevice(a *device.Array) Side { return Side{Stream: a.Stream(), array: a} }

// OnHost is the side of elements in host memory. One with no dimensions stands for all of the shape other, unless
// that is nil.
func OnHost(t *dtype.Type, shape dtype.Shape, data []byte, other dtype.Shape) Side {
	if len(shape) == 0 && other != nil {
		return Side{Stream: &dtype.Stream{Type: t, Shape: other, Data: &repeater{pattern: data}}, single: data}
	}
	return Side{Stream: &dtype.Stream{Type: t, Shape: shape, Data: bytes.NewReader(data)}}
}

// Encoded gives the side that encode makes of host data, as the type t of the other side or else as the first wider
// type that holds it. If none does, the error is that for t.
func Encoded(t *dtype.Type, encode func(*dtype.Type) (Side, error)) (Side, error) {
	side, err := encode(t)
	if err == nil {
		return side, nil
	}
	for _, wider := range widerTypes(t) {
		if side, widerErr := encode(wider); widerErr == nil {
			return side, nil
		}
	}
	return Side{}, err
}

func widerTypes(t *dtype.Type) []*dtype.Type {
	switch t.Kind {
	case dtype.KindScalar, dtype.KindComplex:
		return []*dtype.Type{dtype.Double.Type(), dtype.Complex128, dtype.Bool.Type()}
	case dtype.KindVector:
		doubles, _ := dtype.Double.Vector(t.Len)
		return []*dtype.Type{doubles}
	}
	return nil
}

// DefaultTolerance is NumPy's for floats, a wider one that suits halves, and none for integers.
func DefaultTolerance(actual, expected *dtype.Type) Tolerance {
	switch {
	case actual.Uses(dtype.Half):
		return Tolerance{Relative: 1e-3, Absolute: 1e-7}
	case holdsFloats(actual) || holdsFloats(expected):
		return Tolerance{Relative: 1e-5, Absolute: 1e-8}
	}
	return Tolerance{}
}

func holdsFloats(t *dtype.Type) bool {
	return t.Uses(dtype.Half) || t.Uses(dtype.Float) || t.Uses(dtype.Double)
}

// IsBound reports whether x can be a part of a Tolerance: it is finite and not negative.
func IsBound(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

// Differences says how the sides differ, or gives "". Unless detailed, it may only say that they do.
func Differences(e *cltemplate.Engine, actual, expected Side, tolerance Tolerance, detailed bool) (string, error) {
	allClose, decided, err := askDevice(e, actual.array, expected, tolerance)
	switch {
	case err != nil || allClose:
		return "", err
	case decided && !detailed:
		return "some elements differ", nil
	}
	c, err := Compare(actual.Stream, expected.Stream, tolerance)
	if mismatch, ok := errors.AsType[*ShapeError](err); ok {
		return mismatch.Error(), nil
	}
	if err != nil || c.Differing == 0 {
		return "", err
	}
	return fmt.Sprintf("%d of %d elements differ (rtol %g, atol %g)\n  first %v\n  worst %v",
		c.Differing, c.Total, tolerance.Relative, tolerance.Absolute, c.First, c.Worst), nil
}

// askDevice compares a large array where it lies, with another array or with one number.
func askDevice(
	e *cltemplate.Engine, actual *device.Array, expected Side, tolerance Tolerance,
) (allClose, decided bool, err error) {
	if actual == nil || actual.Len() < leastOnDevice {
		return false, false, nil
	}
	if expected.single == nil {
		if expected.array == nil || len(expected.Shape) == 0 {
			return false, false, nil
		}
		return AllClose(e, actual, expected.array, tolerance)
	}
	one, err := actual.Session().Upload(expected.Type, nil, expected.single)
	if err != nil {
		return false, false, err
	}
	defer one.Free()
	return AllClose(e, actual, one, tolerance)
}

// A repeater reads as its pattern, for ever.
type repeater struct {
	pattern []byte
	at      int
}

func (r *repeater) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = r.pattern[r.at]
		r.at = (r.at + 1) % len(r.pattern)
	}
	return len(p), nil
}
