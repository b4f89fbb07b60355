package array

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/bindings/array/internal/expression"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Args are the variables of an expression, by name. Each is an *Array, which stands for its element, an [Index], or
// a Go number, boolean or struct, which is the same for every element. The arrays are broadcast to one shape.
//
// The types of Go's constants give way to the other types in the call: a float64 is a float and a complex128 a
// complex64, unless there are doubles, and an int is an int, unless there are longs or it needs one. Any other Go
// value has the type that [TypeOf] gives.
type Args map[string]any

// An Index, among [Args], stands for an element's position along that axis, as a long. A negative axis counts from
// the end.
type Index int

// The names in C of the user's functions.
const mapperName, combinerName = "user_map", "user_combine"

// Map makes an array of t with the value of an expression for each element of the arrays in args. Views are read where
// they lie. The result is on the device of the array whose name comes first.
func Map(ctx context.Context, t Type, expression string, args Args, options ...Option) (*Array, error) {
	first, err := args.first()
	if err != nil {
		return nil, failure("Map", err)
	}
	return first.make(ctx, "Map", options, func(c *call, _ *device.Array) (*device.Array, error) {
		result, in, err := c.mapped(t, expression, args)
		if err != nil {
			return nil, err
		}
		return c.mapToNew(result, in)
	})
}

// Build is [Map] with a shape of its own, so that args need no arrays.
func (d Device) Build(
	ctx context.Context, t Type, shape []int, expression string, args Args, options ...Option,
) (*Array, error) {
	create := func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		in, err := c.elements(t, shape, expression, args)
		if err != nil {
			return nil, err
		}
		return c.mapToNew(t, in)
	}
	return d.makeShaped(ctx, "Build", t, shape, options, create)
}

// Assign is [Map] into a, which may be one of the arrays or overlap them. It is as if every value were computed before
// any is stored.
func (a *Array) Assign(ctx context.Context, expression string, args Args, options ...Option) error {
	return a.run(ctx, "Assign", options, func(c *call, out *device.Array) error {
		in, err := c.elements(out.Type, out.Shape, expression, args)
		if err != nil {
			return err
		}
		return c.mapInto(out, in)
	})
}

// Convert makes an array of another type. Between scalars, an integer wraps, and a float that becomes an integer loses
// its fraction and saturates. Vectors are converted so lane by lane, and real numbers may become complex.
func (a *Array) Convert(ctx context.Context, t Type) (*Array, error) {
	return a.make(ctx, "Convert", nil, func(c *call, a *device.Array) (*device.Array, error) {
		to, err := t.resolve()
		if err != nil {
			return nil, err
		}
		if to.Equal(a.Type) {
			return a.CopyTo(c.session)
		}
		if a.NeedsHostToCast() && to.Kind == dtype.KindScalar {
			return a.CastOnHost(to.Scalar)
		}
		in, err := c.converted(a, to)
		if err != nil {
			return nil, err
		}
		return c.mapToNew(to, in)
	})
}

// converted gives the elements of a as values of another type.
func (c *call) converted(a *device.Array, to *dtype.Type) (in parallel.Elements, err error) {
	in, from, text := parallel.Of(a), a.Type, "x"
	switch {
	case from.Equal(to), parallel.Converts(from, to):
		return in, nil
	case from.Kind == dtype.KindScalar && to.Kind != dtype.KindVector && to.Builtin():
	case from.Kind != to.Kind || from.Len != to.Len || !to.Builtin():
		return in, fmt.Errorf("%s cannot be converted to %s", from, to)
	case from.Scalar.IsFloat() && !to.Scalar.IsFloat():
		text = "convert_" + to.CName() + "_sat(x)"
	default:
		text = "convert_" + to.CName() + "(x)"
	}
	in.Map, err = c.compile(expression.Request{
		Name: mapperName, Text: text, Result: to, Elements: []expression.Variable{{Name: "x", Type: from}},
	})
	return in, err
}

func (c *call) mapToNew(t *dtype.Type, in parallel.Elements) (*device.Array, error) {
	return c.session.Make(t, in.Shape, func(out *device.Array) error { return c.mapInto(out, in) })
}

func (c *call) mapInto(out *device.Array, in parallel.Elements) error {
	devices, err := c.sessions()
	if err != nil {
		return err
	}
	return c.parallel().Map(out, in, devices)
}

func (c *call) compile(r expression.Request) (parallel.Closure, error) {
	f, err := device.Local[expression.Cache](c.session.Host).Get(r)
	if err != nil {
		return parallel.Closure{}, err
	}
	c.functions = append(c.functions, f)
	return parallel.Closure{Function: f.Function}, nil
}

func (args Args) names() []string { return slices.Sorted(maps.Keys(args)) }

func (args Args) first() (*Array, error) {
	for _, name := range args.names() {
		if a, isArray := args[name].(*Array); isArray {
			return a, nil
		}
	}
	return nil, errors.New("it needs at least one array; Device.Build needs none")
}

// mapped is elements for the shape that the arrays broadcast to. It also gives the type t.
func (c *call) mapped(t Type, text string, args Args) (*dtype.Type, parallel.Elements, error) {
	result, err := t.resolve()
	if err != nil {
		return nil, parallel.Elements{}, err
	}
	var shape dtype.Shape
	for _, name := range args.names() {
		a, _ := args[name].(*Array)
		if a.inner() == nil {
			continue
		}
		shape, err = dtype.Broadcast(shape, a.inner().Shape)
		if err != nil {
			return nil, parallel.Elements{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	in, err := c.elements(result, shape, text, args)
	return result, in, err
}

// elements gives the values of an expression over a shape.
func (c *call) elements(result *dtype.Type, shape dtype.Shape, text string, args Args) (parallel.Elements, error) {
	operands, variables, err := c.operands(result, shape, args)
	if err != nil {
		return parallel.Elements{}, err
	}
	mapper, err := c.compile(expression.Request{Name: mapperName, Text: text, Result: result, Elements: variables})
	return parallel.Elements{Shape: shape, Operands: operands, Map: mapper}, err
}

// operands reads args in the order of their names. beside is a type that the call has apart from theirs.
func (c *call) operands(
	beside *dtype.Type, shape dtype.Shape, args Args,
) (operands []parallel.Operand, variables []expression.Variable, err error) {
	var w widths
	w.add(beside)
	for _, x := range args {
		if a, _ := x.(*Array); a.inner() != nil {
			w.add(a.inner().Type)
		} else if _, isIndex := x.(Index); isIndex {
			w.longs = true
		}
	}
	for _, name := range args.names() {
		o, err := c.operand(args[name], shape, w)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		operands, variables = append(operands, o), append(variables, expression.Variable{Name: name, Type: o.Type})
	}
	return operands, variables, nil
}

func (c *call) operand(x any, shape dtype.Shape, w widths) (o parallel.Operand, err error) {
	switch x := x.(type) {
	case *Array:
		a, err := c.admit(x)
		if err != nil {
			return o, err
		}
		if !a.Shape.StretchesTo(shape) {
			return o, fmt.Errorf("the shape %v does not broadcast to that of the result, %v", a.Shape, shape)
		}
		return parallel.Operand{Type: a.Type, Array: a}, nil
	case Index:
		axis, err := shape.Axis(int(x))
		if err != nil {
			return o, err
		}
		steps := make([]int, len(shape))
		steps[axis] = 1
		return parallel.Operand{Type: dtype.Long.Type(), Counter: &parallel.Counter{Steps: steps}}, nil
	}
	o.Type, err = w.typeFor(x)
	if err != nil {
		return o, err
	}
	o.Value, err = elementOf(x, o.Type)
	return o, err
}

// widths says which types of 64 bits a call has.
type widths struct{ doubles, longs bool }

func (w *widths) add(t *dtype.Type) {
	w.doubles = w.doubles || t.Uses(dtype.Double)
	w.longs = w.longs || t.Uses(dtype.Long) || t.Uses(dtype.ULong)
}

// typeFor gives the type of a Go value among [Args].
func (w widths) typeFor(x any) (*dtype.Type, error) {
	switch x := x.(type) {
	case int:
		if !w.longs && x >= math.MinInt32 && x <= math.MaxInt32 {
			return dtype.Int.Type(), nil
		}
	case float64:
		if !w.doubles {
			return dtype.Float.Type(), nil
		}
	case complex128:
		if !w.doubles {
			return dtype.Complex64, nil
		}
	}
	t, err := typeFor(reflect.TypeOf(x))
	if err != nil || t.Kind == dtype.KindArray {
		return nil, fmt.Errorf("it takes an array, a number, a boolean or a struct, and got a %T; "+
			"Device.From makes an array", x)
	}
	return t, nil
}
