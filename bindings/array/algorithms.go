package array

import (
	"context"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/fft"
	"github.com/clrepl/clrepl/internal/array/histogram"
	"github.com/clrepl/clrepl/internal/array/matmul"
	"github.com/clrepl/clrepl/internal/array/sorting"
)

// MatMul gives the matrix product. A vector is a row on the left and a column on the right, and dimensions before the
// last two are a batch.
func (a *Array) MatMul(ctx context.Context, b *Array, options ...Option) (*Array, error) {
	return a.make(ctx, "MatMul", options, func(c *call, a *device.Array) (*device.Array, error) {
		right, err := c.admit(b)
		if err != nil {
			return nil, err
		}
		devices, err := c.sessions()
		if err != nil {
			return nil, err
		}
		return matmul.Product(c.templates(), a, right, devices)
	})
}

// FFT gives the discrete Fourier transform along each [Axis], or else along the last. It takes any length, and real or
// complex numbers.
func (a *Array) FFT(ctx context.Context, options ...Option) (*Array, error) {
	return a.transform(ctx, "FFT", options, false)
}

// InverseFFT undoes [Array.FFT]. The result is complex.
func (a *Array) InverseFFT(ctx context.Context, options ...Option) (*Array, error) {
	return a.transform(ctx, "InverseFFT", options, true)
}

func (a *Array) transform(ctx context.Context, name string, options []Option, inverse bool) (*Array, error) {
	return a.make(ctx, name, options, func(c *call, a *device.Array) (*device.Array, error) {
		if c.axes == nil {
			c.axes = []int{-1}
		}
		axes, err := a.Shape.Axes(c.axes)
		if err != nil {
			return nil, err
		}
		return fft.Transform(c.templates(), a, axes, inverse)
	})
}

// Sort gives the elements in order along the [Axis], or else all of them in one dimension. NaNs come last.
func (a *Array) Sort(ctx context.Context, options ...Option) (*Array, error) {
	return a.sortBy(ctx, "Sort", options, sorting.Sort)
}

// Argsort gives the indices, as longs, that put the elements in order as [Array.Sort] does. Equal ones keep their
// order.
func (a *Array) Argsort(ctx context.Context, options ...Option) (*Array, error) {
	return a.sortBy(ctx, "Argsort", options, sorting.Argsort)
}

type sorter func(e *cltemplate.Engine, a *device.Array, axis int, descending bool) (*device.Array, error)

func (a *Array) sortBy(ctx context.Context, name string, options []Option, sort sorter) (*Array, error) {
	return a.make(ctx, name, options, func(c *call, a *device.Array) (*device.Array, error) {
		axis, err := c.oneAxis(a.Shape)
		if err != nil {
			return nil, err
		}
		return sort(c.templates(), a, axis, c.descending)
	})
}

// Histogram counts the elements in bins of equal width, as longs. The bins reach from the least element to the
// greatest, unless there is the option [Between]. The last one includes its end, and other elements are left out.
func (a *Array) Histogram(ctx context.Context, bins int, options ...Option) (*Array, error) {
	return a.make(ctx, "Histogram", options, func(c *call, a *device.Array) (*device.Array, error) {
		if c.between == nil {
			return histogram.CountAll(c.templates(), a, bins)
		}
		return histogram.Count(c.templates(), a, bins, c.between[0], c.between[1])
	})
}
