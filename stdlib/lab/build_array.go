package lab

import (
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

func buildArrayBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(build-array shape f:procedure [#:type t:type]) -> array",
			Doc:     "Makes an array on the current device, where f gives each element from its indices.",
			Example: "(build-array '(2 3) (lambda (i j) (+ (* 10 i) j))) => [[ 0  1  2]\n [10 11 12]]", Fn: buildArray},
	}
}

func buildArray(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	f, typeSpec := args[1], args[2]
	shape, err := shapeOf(args[0])
	if err != nil {
		return interp.Void, err
	}
	if err := shape.Check(1); err != nil {
		return interp.Void, interp.ContractErrorf("%w", err)
	}
	s, err := labOf(in).session()
	if err != nil {
		return interp.Void, err
	}
	// An array with no elements has no memory, and tells the call its device.
	like, err := s.Temp(dtype.Int.Type(), dtype.Shape{0})
	if err != nil {
		return interp.Void, scriptError(err)
	}
	c, err := beginWhole(in, interp.Absent, like, nil)
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	t, err := c.optionalType(typeSpec)
	if err != nil {
		return interp.Void, err
	}
	c.elements.Shape, c.elements.Operands = shape, indicesOf(shape)
	c.request.Naturals = len(shape)
	return c.mapToNew("build-array", f, t)
}

// indicesOf gives an operand for the index along each axis.
func indicesOf(shape dtype.Shape) []parallel.Operand {
	t := dtype.Int.Type()
	if kernelc.IsWide(shape) {
		t = dtype.Long.Type()
	}
	indices := make([]parallel.Operand, len(shape))
	for axis := range shape {
		steps := make([]int, len(shape))
		steps[axis] = 1
		indices[axis] = parallel.Operand{Type: t, Counter: &parallel.Counter{Steps: steps}}
	}
	return indices
}
