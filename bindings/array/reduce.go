package array

import (
	"context"
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/bindings/array/internal/expression"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/array/sorting"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
)

// Reduce converts the elements to t, and combines init and them from left to right. combine is an associative
// expression of a and b, such as "max(a, b)". init is used once for each result, and may be nil if no axis is empty.
//
// Like all reductions, it goes along every axis unless there is the option [Axis]. The result then has no dimensions,
// and [Fetch] gives its one element.
func (a *Array) Reduce(ctx context.Context, t Type, combine string, init any, options ...Option) (*Array, error) {
	return a.make(ctx, "Reduce", options, func(c *call, a *device.Array) (*device.Array, error) {
		result, err := t.resolve()
		if err != nil {
			return nil, err
		}
		in, err := c.converted(a, result)
		if err != nil {
			return nil, err
		}
		return c.reduce(result, in, combine, init)
	})
}

// MapReduce is [Array.Reduce] for what [Map] would give, which is never stored.
func MapReduce(
	ctx context.Context, t Type, expression string, args Args, combine string, init any, options ...Option,
) (*Array, error) {
	first, err := args.first()
	if err != nil {
		return nil, failure("MapReduce", err)
	}
	return first.make(ctx, "MapReduce", options, func(c *call, _ *device.Array) (*device.Array, error) {
		result, in, err := c.mapped(t, expression, args)
		if err != nil {
			return nil, err
		}
		return c.reduce(result, in, combine, init)
	})
}

func (c *call) reduce(t *dtype.Type, in parallel.Elements, combine string, init any) (_ *device.Array, err error) {
	r := parallel.Reduction{Total: kernelir.Held(t), Result: t}
	r.Op, err = c.combiner(combine, t)
	if err != nil {
		return nil, err
	}
	if init != nil {
		r.Init, err = elementOf(init, r.Total)
	}
	if err != nil {
		return nil, fmt.Errorf("init: %w", err)
	}
	along, err := c.along()
	if err != nil {
		return nil, err
	}
	return c.parallel().ReduceAlong(r, in, along)
}

func (c *call) combiner(text string, t *dtype.Type) (parallel.Closure, error) {
	pair := []expression.Variable{{Name: "a", Type: t}, {Name: "b", Type: t}}
	return c.compile(expression.Request{Name: combinerName, Text: text, Result: t, Elements: pair})
}

func (c *call) along() (parallel.Along, error) {
	devices, err := c.sessions()
	return parallel.Along{Axes: c.axes, Keep: c.keepAxes, Devices: devices}, err
}

// Scan converts the elements to t, and gives their running totals under an associative expression of a and b. They
// run along the [Axis], or else through all the elements, and then have one dimension.
func (a *Array) Scan(ctx context.Context, t Type, combine string, options ...Option) (*Array, error) {
	return a.make(ctx, "Scan", options, func(c *call, a *device.Array) (*device.Array, error) {
		result, err := t.resolve()
		if err != nil {
			return nil, err
		}
		axis, err := c.oneAxis(a.Shape)
		if err != nil {
			return nil, err
		}
		in, err := c.converted(a, result)
		if err != nil {
			return nil, err
		}
		op, err := c.combiner(combine, result)
		if err != nil {
			return nil, err
		}
		if axis == sorting.Whole {
			return c.parallel().Scan(op, result, in)
		}
		return c.parallel().ScanAlong(op, result, in, axis)
	})
}

// Filter gives the elements for which an expression of x is true, in order and in one dimension. args may be nil, and
// has no arrays or indices.
func (a *Array) Filter(ctx context.Context, keep string, args Args) (*Array, error) {
	return a.make(ctx, "Filter", nil, func(c *call, a *device.Array) (*device.Array, error) {
		if _, taken := args["x"]; taken {
			return nil, errors.New("x is the element, and cannot be among the arguments")
		}
		operands, constants, err := c.operands(a.Type, a.Shape, args)
		if err != nil {
			return nil, err
		}
		test, err := c.compile(expression.Request{
			Name: mapperName, Text: keep, Result: dtype.Bool.Type(),
			Elements: []expression.Variable{{Name: "x", Type: a.Type}}, Constants: constants,
		})
		if err != nil {
			return nil, err
		}
		for i, o := range operands {
			if o.Value == nil {
				return nil, fmt.Errorf("%s must be the same for every element", constants[i].Name)
			}
			test.Args = append(test.Args, device.Arg{Value: o.Value})
		}
		return c.parallel().Filter(test, a)
	})
}

type reduction func(*parallel.Engine, *device.Array, parallel.Along) (*device.Array, error)

func (a *Array) reduceBy(ctx context.Context, name string, options []Option, reduce reduction) (*Array, error) {
	return a.make(ctx, name, options, func(c *call, a *device.Array) (*device.Array, error) {
		along, err := c.along()
		if err != nil {
			return nil, err
		}
		return reduce(c.parallel(), a, along)
	})
}

// Sum adds up the elements: integers and booleans in 64 bits, and floats as a tree, which keeps rounding small.
// Halves give floats.
func (a *Array) Sum(ctx context.Context, options ...Option) (*Array, error) {
	return a.reduceBy(ctx, "Sum", options, (*parallel.Engine).Sum)
}

// Mean gives the average. That of integers is a double, or a float on a device that has no doubles.
func (a *Array) Mean(ctx context.Context, options ...Option) (*Array, error) {
	return a.reduceBy(ctx, "Mean", options, (*parallel.Engine).Mean)
}

// Min gives the least element, or a NaN if there is one.
func (a *Array) Min(ctx context.Context, options ...Option) (*Array, error) {
	return a.reduceBy(ctx, "Min", options, (*parallel.Engine).Min)
}

// Max gives the greatest element, or a NaN if there is one.
func (a *Array) Max(ctx context.Context, options ...Option) (*Array, error) {
	return a.reduceBy(ctx, "Max", options, (*parallel.Engine).Max)
}

// Argmin gives, as a long, the index of the first NaN or else of the first least element. With several axes, the index
// counts in their row-major order.
func (a *Array) Argmin(ctx context.Context, options ...Option) (*Array, error) {
	return a.reduceBy(ctx, "Argmin", options, (*parallel.Engine).Argmin)
}

// Argmax is [Array.Argmin] for the greatest element.
func (a *Array) Argmax(ctx context.Context, options ...Option) (*Array, error) {
	return a.reduceBy(ctx, "Argmax", options, (*parallel.Engine).Argmax)
}

// Dot adds up the products of the elements of two arrays of one shape, as [Array.Sum] adds. It is no matrix product.
func (a *Array) Dot(ctx context.Context, b *Array, options ...Option) (*Array, error) {
	return a.make(ctx, "Dot", options, func(c *call, a *device.Array) (*device.Array, error) {
		other, err := c.admit(b)
		if err != nil {
			return nil, err
		}
		along, err := c.along()
		if err != nil {
			return nil, err
		}
		return c.parallel().Dot(a, other, along)
	})
}
