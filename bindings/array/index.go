package array

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/array/indexing"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Append joins arrays along the [Axis], or else along the first, as NumPy's concatenate does. Their other lengths must
// be equal. Numbers of different types get the one that holds them all.
func Append(ctx context.Context, arrays []*Array, options ...Option) (*Array, error) {
	if len(arrays) == 0 {
		return nil, failure("Append", errors.New("it needs at least one array"))
	}
	return arrays[0].make(ctx, "Append", options, func(c *call, first *device.Array) (*device.Array, error) {
		if c.axes == nil {
			c.axes = []int{0}
		}
		axis, err := c.oneAxis(first.Shape)
		if err != nil {
			return nil, err
		}
		parts := make([]*device.Array, len(arrays))
		for i, a := range arrays {
			parts[i], err = c.admit(a)
			if err != nil {
				return nil, err
			}
		}
		return indexing.Append(parts, axis)
	})
}

// Take gives the elements at some indices along the [Axis], or else among all the elements in row-major order.
// indices is an *Array or a Go value of integers, whose shape takes the place of that axis. A negative index counts
// from the end, and one that is out of range is an error.
func (a *Array) Take(ctx context.Context, indices any, options ...Option) (*Array, error) {
	return a.make(ctx, "Take", options, func(c *call, a *device.Array) (*device.Array, error) {
		at, axis, err := c.selection(a, indices)
		if err != nil {
			return nil, err
		}
		return indexing.Take(c.templates(), a, at, axis)
	})
}

// Put stores values in the elements that [Array.Take] would give, to whose shape they are broadcast. values is an
// *Array or a Go value. Where indices repeat the last one wins, unless there is the option [Combine].
//
// An *Array of another type is converted as by [Array.Convert], so an integer wraps. It is refused if that would drop
// fractions or imaginary parts, or make booleans of numbers.
func (a *Array) Put(ctx context.Context, indices, values any, options ...Option) error {
	return a.run(ctx, "Put", options, func(c *call, a *device.Array) error {
		at, axis, err := c.selection(a, indices)
		if err != nil {
			return err
		}
		stored, err := c.arrayOf(values, a.Type)
		if err != nil {
			return fmt.Errorf("the values: %w", err)
		}
		var combine parallel.Closure
		if c.combine != nil {
			combine, err = c.combiner(*c.combine, a.Type)
		}
		if err != nil {
			return err
		}
		return indexing.Put(c.templates(), a, at, stored, axis, combine)
	})
}

func (c *call) selection(a *device.Array, indices any) (at *device.Array, axis int, err error) {
	axis, err = c.oneAxis(a.Shape)
	if err != nil {
		return nil, 0, err
	}
	t := dtype.Long.Type()
	if item := govalue.ItemOf(indices); item != nil && item.Kind() == reflect.Bool {
		t = dtype.Bool.Type() // A mask is refused as one, and not taken for the indices 0 and 1.
	}
	at, err = c.arrayOf(indices, t)
	if err != nil {
		return nil, 0, fmt.Errorf("the indices: %w", err)
	}
	return at, axis, nil
}
