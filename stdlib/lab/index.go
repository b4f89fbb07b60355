package lab

import (
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/indexing"
	"github.com/clrepl/clrepl/internal/array/series"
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
		{Sig: "(array-full t:type shape v) -> array", Doc: "Makes an array whose elements are all v.",
			Example: "(array-full 'int 3 7) => [7 7 7]", Fn: arrayFull},
		{Sig: "(array-linspace t:type start end n) -> array",
			Doc:     "Makes n numbers in equal steps from start to end, with both included. Integers are rounded down.",
			Example: "(array-linspace 'float 0 1 5) => [0.   0.25 0.5  0.75 1.  ]", Fn: maker(arrayLinspace)},
		{Sig: "(array-append a:array more:array ... [#:axis axis]) -> array",
			Doc: "Joins arrays along an axis, or else along the first. Numbers of different types get the one that " +
				"holds them all.",
			Example: grid + "(array-ref (array-append a a #:axis 1) 0) => [1 2 3 1 2 3]", Fn: arrayAppend},
		{Sig: "(array-take a:array indices [#:axis axis]) -> array",
			Doc: "Gives the elements at the indices, which are an array or a list of integers. They count along an " +
				"axis, or else through all the elements. A negative one counts from the end.",
			Example: grid + "(array-take a '(0 -1 0)) => [1 6 1]", Fn: arrayTake},
		{Sig: "(array-put! a:array indices values [#:axis axis] [#:combine f:procedure]) -> void",
			Doc: "Stores values, broadcast, in the elements that array-take would give. Where indices repeat, the " +
				"last wins. With the associative f, each value is combined with what is there.",
			Example: "(define a (array-zeros 'int 3)) (array-put! a '(2 0 2) 1 #:combine +) a => [1 0 2]",
			Fn:      arrayPut},
	}
}

func arraySection(a *device.Array, args []interp.Value) (*device.Array, error) {
	specs := make([]device.Spec, len(args))
	for i, arg := range args {
		var ok bool
		specs[i], ok = specOf(arg)
		if isArray(arg) {
			return nil, interp.ContractErrorf("a section is a view, so it cannot pick by an array of %s\n"+
				"  array-take picks by indices, and array-filter by a test", arrayOf(arg).Describe())
		}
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
	items := oneOrMany(v)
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

func arrayFull(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	create := func(s *device.Session, t *dtype.Type, shape dtype.Shape, _ []interp.Value) (*device.Array, error) {
		element := make([]byte, t.Size)
		if err := encode(in, element, t, args[2]); err != nil {
			return nil, interp.ContractErrorf("%w", err)
		}
		return s.Full(t, shape, element)
	}
	return maker(shaped(create))(in, args)
}

func arrayLinspace(in *interp.Interp, s *device.Session, t *dtype.Type, args []interp.Value) (*device.Array, error) {
	for _, end := range args[:2] {
		if !isNumber(end) {
			return nil, interp.ArgumentError("number?", end)
		}
	}
	n, ok := lengthOf(args[2])
	if !ok {
		return nil, interp.ArgumentError("natural?", args[2])
	}
	return series.Linspace(engineOf(in), s, t, args[0].Complex(), args[1].Complex(), n)
}

func arrayAppend(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	arrays := []*device.Array{arrayOf(args[0])}
	for _, v := range args[2:] {
		arrays = append(arrays, arrayOf(v))
	}
	axis, err := axisOf(args[1].Or(interp.Int(0)), arrays[0].Shape)
	if err != nil {
		return interp.Void, err
	}
	return arrayResult(indexing.Append(arrays, axis))
}

// An indexed is the arguments that array-take and array-put! have in common.
type indexed struct {
	in             *interp.Interp
	array, indices *device.Array
	axis           int
	uploaded       cltemplate.Scratch
}

func (x *indexed) read(indices, axis interp.Value) (err error) {
	x.axis = indexing.Whole
	if axis != interp.Absent {
		x.axis, err = axisOf(axis, x.array.Shape)
		if err != nil {
			return err
		}
	}
	x.indices, err = x.onDevice(indices, dtype.Long.Type())
	return err
}

// onDevice gives the array in v, or else uploads v as one of t.
func (x *indexed) onDevice(v interp.Value, t *dtype.Type) (*device.Array, error) {
	if a := arrayOf(v); a != nil {
		return a, nil
	}
	data, shape, err := encodeNested(x.in, t, v)
	if err != nil {
		return nil, err
	}
	a, err := x.array.Session().Upload(t, shape, data)
	if err != nil {
		return nil, scriptError(err)
	}
	x.uploaded = append(x.uploaded, a)
	return a, nil
}

// free gives back what was uploaded, unless a replay will check the indices again.
func (x *indexed) free() {
	if !x.array.Session().Host.IsRecording() {
		x.uploaded.Free()
	}
}

func arrayTake(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	x := indexed{in: in, array: arrayOf(args[0])}
	defer x.free()
	if err := x.read(args[1], args[2]); err != nil {
		return interp.Void, err
	}
	return arrayResult(indexing.Take(engineOf(in), x.array, x.indices, x.axis))
}

func arrayPut(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	x, combine := indexed{in: in, array: arrayOf(args[0])}, args[4]
	defer x.free()
	if err := x.read(args[1], args[3]); err != nil {
		return interp.Void, err
	}
	values, err := x.onDevice(args[2], x.array.Type)
	if err != nil {
		return interp.Void, err
	}
	c, err := beginWhole(in, interp.Absent, x.array, nil)
	if err != nil {
		return interp.Void, err
	}
	if combine != interp.Absent {
		if _, err := c.compileOperator(combine, x.array.Type, x.array.Type, nil); err != nil {
			return interp.Void, err
		}
	}
	return interp.Void, scriptError(c.run("array-put!", func() error {
		return indexing.Put(engineOf(in), x.array, x.indices, values, x.axis, c.op.Closure)
	}))
}
