package array

import (
	"context"

	"github.com/clrepl/clrepl/internal/array/closeness"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/dtype"
)

// AllClose reports whether each number of a is close to the expected one. expected is an *Array or a Go value of the
// same shape, or one element. Without the option [Tolerance], floats have NumPy's, halves have 1e-3 and 1e-7, and
// integers must be equal. A NaN is close to nothing. Large arrays are compared on their device.
func (a *Array) AllClose(ctx context.Context, expected any, options ...Option) (bool, error) {
	report, err := a.compare(ctx, "AllClose", expected, options, false)
	return err == nil && report == "", err
}

// Diff is [Array.AllClose] for a test. It tells how many elements differ, with the first and the worst, or gives "".
func (a *Array) Diff(ctx context.Context, expected any, options ...Option) (string, error) {
	return a.compare(ctx, "Diff", expected, options, true)
}

func (a *Array) compare(
	ctx context.Context, name string, expected any, options []Option, detailed bool,
) (report string, err error) {
	err = a.run(ctx, name, options, func(c *call, actual *device.Array) error {
		side, err := c.sideOf(expected, actual)
		if err != nil {
			return err
		}
		tolerance := closeness.DefaultTolerance(actual.Type, side.Type)
		if c.tolerance != nil {
			tolerance.Relative, tolerance.Absolute = c.tolerance[0], c.tolerance[1]
		}
		tolerance.EqualNaN = c.equalNaN
		report, err = closeness.Differences(c.templates(), closeness.OnDevice(actual), side, tolerance, detailed)
		return err
	})
	return goBooleans.Replace(report), err
}

func (c *call) sideOf(expected any, actual *device.Array) (closeness.Side, error) {
	if other, isArray := expected.(*Array); isArray {
		a, err := c.admit(other)
		if err != nil {
			return closeness.Side{}, err
		}
		return closeness.OnDevice(a), nil
	}
	return closeness.Encoded(actual.Type, func(t *dtype.Type) (closeness.Side, error) {
		elements, err := govalue.Encode(expected, t)
		return closeness.OnHost(t, elements.ShapeFor(actual.Shape), elements.Data, actual.Shape), err
	})
}
