package lab

import (
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
	"github.com/clrepl/clrepl/stdlib/lab/internal/parallel"
)

func wholeBuiltins() []interp.Builtin {
	const (
		x       = "(define x (array 'int '(3 1 2))) "
		devices = " #:devices shares the work among a list of devices."
	)
	return []interp.Builtin{
		{Sig: "(array-map f:procedure [#:type t:type] [#:devices devices:list] a ...) -> array",
			Doc:     "Applies f, on the device, to the elements of arrays of one shape. A number stands for each element." + devices,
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
	} else if err := c.compileMap(f, t); err != nil {
		return interp.Void, err
	} else if t == nil {
		t = c.mapper.code.Result.Type()
	}
	return arrayResult(c.like.Session().Make(t, c.like.Shape, func(out *device.Array) error { return c.mapInto("array-map", out) }))
}

func arrayMapInto(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	out, f := arrayOf(args[0]), args[1]
	c, err := beginWhole(in, args[2], out, args[3:])
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	if err := c.compileMap(f, out.Type); err != nil {
		return interp.Void, err
	}
	return interp.Void, scriptError(c.mapInto("array-map!", out))
}

func (c *wholeCall) mapInto(who string, out *device.Array) error {
	return c.run(who, func() error { return c.engine.Map(out, c.elements, c.devices) })
}

func arrayReduce(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	f, total, g, typeSpec := args[0], args[1], args[2], args[3]
	ofBooleans := total.Kind() == interp.KindBool
	if !ofBooleans && !isNumber(total) {
		return interp.Void, interp.ContractErrorf("it takes a number or a boolean to start from, before the arrays, and got %s", describe(total))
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
	element := c.like.Type.Scalar
	if g != interp.Absent {
		if err := c.compileMap(g, t); err != nil {
			return interp.Void, err
		}
		element = c.mapper.code.Result
	}
	acc, err := c.compileReducer(f, total, element, t)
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
	for ; len(totals) > 0 && err == nil; totals = totals[acc.Size():] {
		part := decode(totals, acc.Type())
		if ofBooleans {
			part = interp.Bool(totals[0] != 0)
		}
		total, err = in.Apply(f, total, part)
	}
	return total, err
}

// compileReducer compiles f for totals of the type that it gives. t is what the script asked for, if anything.
func (c *wholeCall) compileReducer(f, init interp.Value, element dtype.Scalar, t *dtype.Type) (dtype.Scalar, error) {
	switch {
	case init.Kind() == interp.KindBool:
		if c.mapper.code == nil || !c.mapper.code.Boolean {
			return 0, interp.ContractErrorf("it starts from %v, and the elements are numbers; make booleans of them with #:map", init)
		}
		return dtype.UChar, c.compile(&c.op, f, kernelc.Request{Name: opName, Args: []dtype.Scalar{dtype.UChar, dtype.UChar}, Booleans: true, Test: true})
	case t == dtype.Half.Type():
		t = dtype.Float.Type()
	case init.Kind() == interp.KindFloat && !element.IsFloat():
		if element = dtype.Double; c.target.NoDouble {
			element = dtype.Float
		}
		if c.target.NoDouble && t == nil {
			c.lab.sayTotalIsFloat()
		}
	}
	return c.compileOperator(f, element, t, widened)
}

// widened is the type in which totals of s are kept.
func widened(s dtype.Scalar) dtype.Scalar {
	switch {
	case s.IsFloat():
		return max(s, dtype.Float)
	case s == dtype.UInt || s == dtype.ULong:
		return dtype.ULong
	}
	return dtype.Long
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
	acc, err := c.compileOperator(f, c.like.Type.Scalar, t, func(s dtype.Scalar) dtype.Scalar { return s })
	if err != nil {
		return interp.Void, err
	}
	return c.make("array-scan", func() (*device.Array, error) { return c.engine.Scan(c.op.Closure, acc, c.like) })
}

func arrayFilter(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	keep := args[0]
	c, err := beginWhole(in, interp.Absent, nil, args[1:])
	if err != nil {
		return interp.Void, err
	} else if err := c.compile(&c.mapper, keep, kernelc.Request{Name: mapperName, Args: []dtype.Scalar{c.like.Type.Scalar}, Test: true}); err != nil {
		return interp.Void, err
	}
	return c.make("array-filter", func() (*device.Array, error) { return c.engine.Filter(c.mapper.Closure, c.like) })
}

// sumOf adds up the elements of one array, or the products of those of two.
func sumOf(in *interp.Interp, devices interp.Value, arrays []interp.Value) (interp.Value, error) {
	c, err := beginWhole(in, devices, nil, arrays)
	if err != nil {
		return interp.Void, err
	}
	a, b := c.like.Type.Scalar, c.elements.Operands[len(arrays)-1].Type
	acc := dtype.Long
	if a.IsFloat() || b.IsFloat() {
		acc = max(a, b, dtype.Float)
	} else if a.IsUnsigned() && b.IsUnsigned() {
		acc = dtype.ULong
	}
	if len(arrays) == 2 {
		c.elements.Map = parallel.Product(acc)
	}
	return c.total(parallel.Sum(acc), acc)
}

func extremeOf(op func(dtype.Scalar) parallel.Closure) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		c, err := beginWhole(in, args[1], nil, args[:1])
		if err != nil {
			return interp.Void, err
		} else if c.like.Len() == 0 {
			return interp.Void, interp.ContractErrorf("the array is empty, with the shape %v", c.like.Shape)
		}
		extreme := op(c.like.Type.Scalar)
		return c.total(extreme, extreme.Result)
	}
}

// total reduces by an operator that has no counterpart on the host. With no elements it is zero.
func (c *wholeCall) total(op parallel.Closure, acc dtype.Scalar) (interp.Value, error) {
	totals, err := c.engine.Reduce(op, acc, c.elements, c.devices)
	if err == nil && len(totals) > acc.Size() {
		var parts *device.Array
		if parts, err = c.like.Session().Upload(acc.Type(), dtype.Shape{len(totals) / acc.Size()}, totals); err == nil {
			defer parts.Free()
			totals, err = c.engine.Reduce(op, acc, parallel.Of(parts), nil)
		}
	}
	if err != nil {
		return interp.Void, scriptError(err)
	} else if totals == nil {
		totals = make([]byte, acc.Size())
	}
	return decode(totals, acc.Type()), nil
}
