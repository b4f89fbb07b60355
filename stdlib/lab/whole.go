package lab

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

func wholeBuiltins() []interp.Builtin {
	const (
		x       = "(define x (array 'int '(3 1 2))) "
		devices = " #:devices shares the work among a list of devices."
	)
	return []interp.Builtin{
		{Sig: "(array-map f:procedure [#:type t:type] [#:devices devices:list] a ...) -> array",
			Doc:     "Applies f, on the device, to the elements of arrays, which are broadcast to one shape. A number stands for each element." + devices,
			Example: x + "(array-map * x 2) => [6 2 4]", Fn: arrayMap},
		{Sig: "(array-map! out:array f:procedure [#:devices devices:list] a ...) -> void",
			Doc:     "Is array-map into out, converting to its type. out may be one of the arrays, or overlap them.",
			Example: x + "(array-map! x * x 2) x => [6 2 4]", Fn: arrayMapInto},
		{Sig: "(array-reduce f:procedure init [#:map g:procedure] [#:type t:type] [#:devices devices:list] a ...) -> any",
			Doc: "Combines init and the elements, from left to right, by the associative f. " +
				"With #:map, it combines what g gives for the elements of each a, in the same pass." + devices,
			Example: x + "(array-reduce + 10 x) => 16", Fn: arrayReduce},
		{Sig: "(array-scan f:procedure a:array [#:type t:type]) -> array",
			Doc:     "Gives the running totals of the elements under the associative f, in one dimension. The first is the first element.",
			Example: x + "(array-scan + x) => [3 4 6]", Fn: arrayScan},
		{Sig: "(array-filter keep?:procedure a:array) -> array",
			Doc:     "Gives the elements that keep? is true of, in order and in one dimension.",
			Example: x + "(array-filter odd? x) => [3 1]", Fn: arrayFilter},
		{Sig: "(array-sum a:array [#:devices devices:list]) -> real",
			Doc:     "Adds up the elements: integers in 64 bits, and floats as a tree, which keeps rounding small.",
			Example: x + "(array-sum x) => 6",
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return sumOf(in, args[1], args[:1])
			}},
		{Sig: "(array-dot a:array b:array [#:devices devices:list]) -> real",
			Doc:     "Adds up the products of the elements of two arrays of one shape, as array-sum adds. It is not a matrix product.",
			Example: x + "(array-dot x x) => 14",
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return sumOf(in, args[2], args[:2])
			}},
		{Sig: "(array-min a:array [#:devices devices:list]) -> real", Doc: "Gives the least element, or NaN if there is one.",
			Example: x + "(array-min x) => 1", Fn: extremeOf(parallel.Least)},
		{Sig: "(array-max a:array [#:devices devices:list]) -> real", Doc: "Gives the greatest element, or NaN if there is one.",
			Example: x + "(array-max x) => 3", Fn: extremeOf(parallel.Greatest)},
	}
}

func arrayMap(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	f, typeSpec := args[0], args[1]
	if convertsDoubles(f, typeSpec, args[3:]) {
		return labOf(in).convertOnHost(arrayOf(args[3]), typeSpec)
	}
	c, err := beginWhole(in, args[2], nil, args[3:])
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	t, err := c.optionalType(typeSpec)
	if err != nil {
		return interp.Void, err
	} else if err := c.compileMap(f, t, false); err != nil {
		return interp.Void, err
	} else if t == nil {
		t = c.mapResultType()
	}
	return arrayResult(c.like.Session().Make(t, c.elements.Shape, func(out *device.Array) error { return c.mapInto("array-map", out) }))
}

func arrayMapInto(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	out, f := arrayOf(args[0]), args[1]
	c, err := beginWhole(in, args[2], out, args[3:])
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	if err := c.compileMap(f, out.Type, false); err != nil {
		return interp.Void, err
	}
	return interp.Void, scriptError(c.mapInto("array-map!", out))
}

func (c *wholeCall) mapInto(who string, out *device.Array) error {
	return c.run(who, func() error { return c.engine.Map(out, c.elements, c.devices) })
}

func arrayReduce(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	f, total, g, typeSpec := args[0], args[1], args[2], args[3]
	if compilerOf(in).TypeOf(total, dtype.Float) == nil {
		return interp.Void, interp.ContractErrorf("it takes a number, a boolean, a list or a struct to start from, "+
			"before the arrays, and got %s", describe(total))
	} else if n := len(args[5:]); g == interp.Absent && n > 1 {
		return interp.Void, interp.ContractErrorf("give #:map, to make one element of those of %d arguments", n)
	}
	c, err := beginWhole(in, args[4], nil, args[5:])
	if err != nil {
		return interp.Void, err
	}
	t, err := c.optionalType(typeSpec)
	if err != nil {
		return interp.Void, err
	}
	acc, err := c.compileReduction(f, total, g, t)
	if err != nil {
		return interp.Void, err
	}
	var totals []byte
	if err := c.run("array-reduce", func() (err error) {
		totals, err = c.engine.Reduce(c.op.Closure, acc, c.elements, c.devices)
		return err
	}); err != nil {
		return interp.Void, scriptError(err)
	}
	// The last steps are on the host, where init keeps its exact value.
	for part := range slices.Chunk(totals, acc.Size) {
		if several := total.Results(); len(several) != 1 { // f takes them as a list
			total = interp.List(several...)
		}
		if total, err = in.Apply(f, total, decode(part, acc)); err != nil {
			return interp.Void, err
		}
	}
	return total, nil
}

func arrayScan(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	f, typeSpec := args[0], args[2]
	c, err := beginWhole(in, interp.Absent, nil, args[1:2])
	if err != nil {
		return interp.Void, err
	}
	t, err := c.optionalType(typeSpec)
	if err != nil {
		return interp.Void, err
	}
	acc, err := c.compileOperator(f, c.like.Type, t, func(s dtype.Scalar) dtype.Scalar { return s })
	if err == nil && mustConvert(c.like.Type, acc) {
		err = c.compileMap(kernelc.Identity, acc, false)
	}
	if err != nil {
		return interp.Void, err
	}
	return c.make("array-scan", func() (*device.Array, error) { return c.engine.Scan(c.op.Closure, acc, c.elements) })
}

func arrayFilter(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	keep := args[0]
	c, err := beginWhole(in, interp.Absent, nil, args[1:])
	if err != nil {
		return interp.Void, err
	} else if err := c.compile(&c.mapper, keep, kernelc.Request{Name: mapperName, Args: []*dtype.Type{c.like.Type}, Test: true}); err != nil {
		return interp.Void, err
	}
	return c.make("array-filter", func() (*device.Array, error) { return c.engine.Filter(c.mapper.Closure, c.like) })
}

// sumOf adds up the elements of one array, or the products of those of two.
func sumOf(in *interp.Interp, devices interp.Value, arrays []interp.Value) (interp.Value, error) {
	first, last := arrayOf(arrays[0]), arrayOf(arrays[len(arrays)-1])
	if !slices.Equal(first.Shape, last.Shape) {
		return interp.Void, interp.ContractErrorf("the arrays must have one shape, and have %v and %v",
			first.Shape, last.Shape)
	}
	c, err := beginWhole(in, devices, nil, arrays)
	if err != nil {
		return interp.Void, err
	}
	acc, err := c.sumType()
	if err != nil {
		return interp.Void, err
	}
	if len(arrays) == 2 {
		c.elements.Map = parallel.Product(acc)
	}
	return c.total(parallel.Sum(acc), acc)
}

// sumType is the type in which the elements of one operand, or the products of two, are added up.
func (c *wholeCall) sumType() (*dtype.Type, error) {
	first, last := c.elements.Operands[0].Array, c.elements.Operands[len(c.elements.Operands)-1].Array
	if first.Type.Kind == dtype.KindComplex && first.Type == last.Type {
		return first.Type, nil
	}
	for _, a := range []*device.Array{first, last} {
		if err := needScalars(a); err != nil {
			return nil, err
		}
	}
	a, b := first.Type.Scalar, last.Type.Scalar
	switch {
	case a == dtype.Double || b == dtype.Double:
		return dtype.Double.Type(), nil
	case a.IsFloat() || b.IsFloat():
		return dtype.Float.Type(), nil
	case a.IsUnsigned() && b.IsUnsigned():
		return dtype.ULong.Type(), nil
	case a == dtype.ULong:
		return c.mixedProductType(first, last)
	case b == dtype.ULong:
		return c.mixedProductType(last, first)
	}
	return dtype.Long.Type(), nil
}

// mixedProductType is the type for the products of ulongs and signed integers. No type holds both, so the data decide.
func (c *wholeCall) mixedProductType(unsigned, signed *device.Array) (*dtype.Type, error) {
	if signed.Len() == 0 {
		return dtype.Long.Type(), nil
	}
	least, err := c.engine.Reduce(parallel.Least(signed.Type), signed.Type, parallel.Of(signed), nil)
	if err != nil || signed.Type.Scalar.Int(least) >= 0 {
		return dtype.ULong.Type(), scriptError(err)
	}
	greatest, err := c.engine.Reduce(parallel.Greatest(unsigned.Type), unsigned.Type, parallel.Of(unsigned), nil)
	if err == nil && dtype.ULong.Uint(greatest) > math.MaxInt64 {
		return nil, interp.ContractErrorf("no integer type holds both %d and %d; convert the arrays to double",
			dtype.ULong.Uint(greatest), signed.Type.Scalar.Int(least))
	}
	return dtype.Long.Type(), scriptError(err)
}

func needScalars(a *device.Array) error {
	if a.Type.Kind == dtype.KindScalar {
		return nil
	}
	return interp.ContractErrorf("it takes arrays of scalars, and got an array of %s; use array-field, array-view or array-reduce",
		a.Describe())
}

func extremeOf(op func(*dtype.Type) parallel.Closure) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		c, err := beginWhole(in, args[1], nil, args[:1])
		if err != nil {
			return interp.Void, err
		} else if c.like.Len() == 0 {
			return interp.Void, interp.ContractErrorf("the array is empty, with the shape %v", c.like.Shape)
		}
		if err := needScalars(c.like); err != nil {
			return interp.Void, err
		}
		extreme := op(c.like.Type)
		return c.total(extreme, extreme.Result)
	}
}

// total reduces by an operator that has no counterpart on the host. With no elements it is zero.
func (c *wholeCall) total(op parallel.Closure, acc *dtype.Type) (interp.Value, error) {
	totals, err := c.engine.Reduce(op, acc, c.elements, c.devices)
	if err == nil && len(totals) > acc.Size {
		var parts *device.Array
		if parts, err = c.like.Session().Upload(acc, dtype.Shape{len(totals) / acc.Size}, totals); err == nil {
			defer parts.Free()
			totals, err = c.engine.Reduce(op, acc, parallel.Of(parts), nil)
		}
	}
	if err != nil {
		return interp.Void, scriptError(err)
	} else if totals == nil {
		totals = make([]byte, acc.Size)
	}
	return decode(totals, acc), nil
}
