// Package sorting sorts arrays, or finds the indices that would, as a whole or along an axis. It knows no Lisp.
//
// The kernels sort rows that lie one after the other. A whole array is one row, and an axis that is not the last is
// made the last by a copy. Elements become unsigned keys in the wanted order as they are first read (keys.cl).
//
// Long rows get a radix sort by bytes (radix.cl). A pass counts the digits in each span of a row, adds up those counts
// and then moves the keys, so no work-group waits for another. Short rows are sorted in one go, in local memory
// (short.cl). A CPU has its own form of both (serial.cl).
package sorting

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Whole is the axis that stands for all the elements, in row-major order. The result then has one dimension.
const Whole = -1

// Sort gives the elements of a in order along an axis. NaNs come last either way, and -0.0 is less than 0.0.
func Sort(e *cltemplate.Engine, a *device.Array, axis int, descending bool) (*device.Array, error) {
	return sortAlong(&job{engine: e, descending: descending}, a, axis)
}

// Argsort gives the indices along an axis at which the elements of a are in order, as longs. Elements that are equal
// keep their order, as do NaNs, which come last either way.
func Argsort(e *cltemplate.Engine, a *device.Array, axis int, descending bool) (*device.Array, error) {
	return sortAlong(&job{engine: e, descending: descending, carry: true}, a, axis)
}

func sortAlong(j *job, a *device.Array, axis int) (*device.Array, error) {
	if err := cltemplate.CheckNumbers(a); err != nil {
		return nil, err
	}
	if cltemplate.IsComplex(a.Type) {
		return nil, device.Misusef("complex numbers have no order, and the array is of %s", a.Describe())
	}
	t, shape := a.Type, a.Shape
	if j.carry {
		t = dtype.Long.Type()
	}
	if axis == Whole {
		shape = dtype.Shape{a.Len()}
	}
	defer j.scratch.Free()
	return a.Session().Make(t, shape, func(out *device.Array) error {
		switch {
		case a.Len() == 0:
			return nil
		case axis == Whole:
			return j.sortRows(out, a, a.Len())
		}
		return j.sortAxis(out, a, axis)
	})
}

func (j *job) sortAxis(out, a *device.Array, axis int) error {
	var order []int
	for other := range a.Shape {
		order = append(order, other)
	}
	order = append(slices.Delete(order, axis, axis+1), axis)
	rows, err := a.Transpose(order)
	if err != nil {
		return err
	}
	outRows, err := out.Transpose(order)
	if err != nil {
		return err
	}
	if outRows.Contiguous() {
		return j.sortRows(outRows, rows, a.Shape[axis])
	}
	sorted, err := j.scratch.Array(out.Session(), out.Type, outRows.Shape...)
	if err != nil {
		return err
	}
	if err := j.sortRows(sorted, rows, a.Shape[axis]); err != nil {
		return err
	}
	return outRows.CopyFrom(sorted)
}
