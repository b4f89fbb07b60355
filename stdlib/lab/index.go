package lab

import (
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// indexBuiltins pick elements of arrays by their positions, and put arrays together.
func indexBuiltins() []interp.Builtin {
	const grid = "(define a (array 'int '((1 2 3) (4 5 6)))) "
	return []interp.Builtin{
		{Sig: "(array-section a:array spec ...) -> array",
			Doc: "Gives a view, with a spec for each of the first dimensions: an index, '(start end [step]) with #f " +
				"for an open end, 'all, or 'new to add a dimension of length 1. Negative positions count from the end.",
			Example: grid + "(array-section a -1 '(#f #f -2)) => [6 4]", Fn: view(arraySection)},
	}
}

func arraySection(a *device.Array, args []interp.Value) (*device.Array, error) {
	specs := make([]device.Spec, len(args))
	for i, arg := range args {
		var ok bool
		specs[i], ok = specOf(arg)
		if !ok {
			return nil, interp.ContractErrorf("contract violation\n  expected: an index, '(start end), "+
				"'(start end step), 'all or 'new\n  given: %v%s", arg, quoteHint(arg))
		}
	}
	return a.Section(specs...)
}

func specOf(v interp.Value) (spec device.Spec, ok bool) {
	switch v {
	case interp.Symbol("all"):
		return device.All(), true
	case interp.Symbol("new"):
		return device.NewAxis(), true
	}
	if index, small := v.Int64(); small {
		return device.Index(int(index)), true
	}
	items, _ := v.Items()
	if len(items) != 2 && len(items) != 3 {
		return spec, false
	}
	span := [3]int{device.Open, device.Open, 1}
	for i, item := range items {
		if item == interp.False {
			continue
		}
		if item.Kind() != interp.KindInteger {
			return spec, false
		}
		// Every number past the longest dimension means the same, and a float holds the others exactly.
		span[i] = int(min(max(item.Float(), -2*dtype.MaxBytes), 2*dtype.MaxBytes))
	}
	return device.Span(span[0], span[1], span[2]), true
}

func arrayReshape(a *device.Array, args []interp.Value) (*device.Array, error) {
	shape, err := inferredShapeOf(args[0])
	if err != nil {
		return nil, err
	}
	if args[1] == interp.False {
		return a.ReshapeView(shape)
	}
	// Programs may rely on the copy of a view with gaps, so that is made also where strides could describe the shape.
	reshaped, err := a.Reshape(shape)
	if err != nil || !reshaped.Overlaps(a) || a.Contiguous() && args[1] == interp.Absent {
		return reshaped, err
	}
	return reshaped.CopyTo(a.Session())
}

// inferredShapeOf is shapeOf that lets -1 stand for a length.
func inferredShapeOf(v interp.Value) (dtype.Shape, error) {
	items, isList := v.Items()
	if !isList {
		items = []interp.Value{v}
	}
	shape := make(dtype.Shape, len(items))
	for i, item := range items {
		var ok bool
		shape[i], ok = lengthOf(item)
		if !ok && item != interp.Int(device.Inferred) {
			return shapeOf(v) // for its error
		}
	}
	return shape, nil
}
