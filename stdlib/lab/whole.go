package lab

import (
	"cmp"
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
		{Sig: "(array-reduce f:procedure init [#:map g:procedure] [#:type t:type] " + alongOptions + " a ...) -> any",
			Doc: "Combines init and the elements, from left to right, by the associative f. " +
				"With #:map, it combines what g gives for the elements of each a, in the same pass." + alongDoc,
			Example: x + "(array-reduce + 10 x) => 16", Fn: arrayReduce},
		{Sig: "(array-scan f:procedure a:array [#:type t:type] [#:axis axis]) -> array",
			Doc: "Gives the running totals of the elements under the associative f, along an axis or else in one dimension. " +
				"The first is the first element.",
			Example: x + "(array-scan + x) => [3 4 6]", Fn: arrayScan},
		{Sig: "(array-filter keep?:procedure a:array) -> array",
			Doc:     "Gives the elements that keep? is true of, in order and in one dimension.",
			Example: x + "(array-filter odd? x) => [3 1]", Fn: arrayFilter},
		{Sig: "(array-sum a:array " + alongOptions + ") -> any",
			Doc:     "Adds up the elements: integers in 64 bits, and floats as a tree, which keeps rounding small." + alongDoc,
			Example: x + "(array-sum x) => 6", Fn: reducer((*parallel.Engine).Sum)},
		{Sig: "(array-dot a:array b:array [#:devices devices:list]) -> real",
			Doc:     "Adds up the products of the elements of two arrays of one shape, as array-sum adds. It is not a matrix product.",
			Example: x + "(array-dot x x) => 14", Fn: arrayDot},
		{Sig: "(array-min a:array " + alongOptions + ") -> any",
			Doc:     "Gives the least element, or NaN if there is one. Its options are those of array-sum.",
			Example: x + "(array-min x) => 1", Fn: reducer((*parallel.Engine).Min)},
		{Sig: "(array-max a:array " + alongOptions + ") -> any",
			Doc:     "Gives the greatest element, or NaN if there is one. Its options are those of array-sum.",
			Example: x + "(array-max x) => 3", Fn: reducer((*parallel.Engine).Max)},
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
	}
	return c.makeMapped("array-map", cmp.Or(t, c.mapResultType()))
}

// mapToNew makes an array of what f gives for the operands. Its type is t, or if that is nil the one that f gives,
// which unlike in array-map may always be bool.
func (c *wholeCall) mapToNew(who string, f interp.Value, t *dtype.Type) (interp.Value, error) {
	if err := c.compileMap(f, t, false); err != nil {
		return interp.Void, err
	}
	return c.makeMapped(who, cmp.Or(t, c.mapper.code.Result))
}

// makeMapped runs the mapper, which has been compiled, into a new array of the type t.
func (c *wholeCall) makeMapped(who string, t *dtype.Type) (interp.Value, error) {
	fill := func(out *device.Array) error { return c.mapInto(who, out) }
	return arrayResult(c.like.Session().Make(t, c.elements.Shape, fill))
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
	axis, keep, devices, operands := args[4], args[5], args[6], args[7:]
	if compilerOf(in).TypeOf(total, dtype.Float) == nil {
		return interp.Void, interp.ContractErrorf("it takes a number, a boolean, a list or a struct to start from, "+
			"before the arrays, and got %s", describe(total))
	} else if n := len(operands); g == interp.Absent && n > 1 {
		return interp.Void, interp.ContractErrorf("give #:map, to make one element of those of %d arguments", n)
	}
	c, err := beginWhole(in, devices, nil, operands)
	if err != nil {
		return interp.Void, err
	}
	t, err := c.optionalType(typeSpec)
	if err != nil {
		return interp.Void, err
	}
	along, err := alongOf(axis, keep, c.elements.Shape)
	if err != nil {
		return interp.Void, err
	}
	if along.Axes != nil || along.Keep {
		return c.reduceAlong(f, total, g, t, along)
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
	acc, err := c.compileScan(f, t)
	if err != nil {
		return interp.Void, err
	}
	if args[3] == interp.Absent {
		return c.make("array-scan", func() (*device.Array, error) { return c.engine.Scan(c.op.Closure, acc, c.elements) })
	}
	axis, err := axisOf(args[3], c.like.Shape)
	if err != nil {
		return interp.Void, err
	}
	return c.make("array-scan", func() (*device.Array, error) {
		return c.engine.ScanAlong(c.op.Closure, acc, c.elements, axis)
	})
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
