package lab

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/series"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

func arrayBuiltins() []interp.Builtin {
	const grid = "(define a (array 'int '((1 2 3) (4 5 6)))) "
	return []interp.Builtin{
		{Sig: "(array t:type data [#:shape shape]) -> array",
			Doc: "Makes an array on the current device from nested lists or vectors. " +
				"Bytes and other host memory are taken as they lie, and a vector of other numbers is converted.",
			Example: "(array 'float '((1 2) (3 4.5))) => [[1.  2. ]\n [3.  4.5]]", Fn: maker(newArray)},
		{Sig: "(array-zeros t:type shape) -> array", Doc: "Makes an array of zeros. A shape is a length or a list of lengths, row-major.",
			Example: "(array-zeros 'int 3) => [0 0 0]",
			Fn:      arrayZeros},
		{Sig: "(array-range t:type shape) -> array", Doc: "Makes an array of 0, 1, 2 and so on.",
			Example: "(array-range 'float 3) => [0. 1. 2.]",
			Fn:      arrayRange},
		{Sig: "(array-random t:type shape [#:seed s:exact-integer] [#:distribution d]) -> array",
			Doc: "Makes an array of random numbers: floats from 0 up to 1, integers from the whole range of their type. " +
				"A seed gives the same numbers on every device. If d is 'normal rather than 'uniform, the floats are " +
				"normally distributed about 0, and the same on every device but for rounding.",
			Example: "(array-close? (array-random 'float 9 #:seed 1) (array-random 'float 9 #:seed 1)) => #t", Fn: arrayRandom},
		{Sig: "(array? v) -> boolean", Doc: "Tells whether v is an array.", Example: "(array? '(1 2)) => #f",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Bool(arrayOf(args[0]) != nil), nil
			}},
		{Sig: "(array-shape a:array) -> list", Doc: "Lists the length of each dimension.", Example: grid + "(array-shape a) => '(2 3)",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return listOf(arrayOf(args[0]).Shape, interp.Int), nil
			}},
		{Sig: "(array-size a:array) -> natural", Doc: "Counts the elements.", Example: grid + "(array-size a) => 6",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Int(arrayOf(args[0]).Len()), nil
			}},
		{Sig: "(array-type a:array) -> type", Doc: "Gives the type of the elements.", Example: grid + "(array-type a) => 'int",
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return labOf(in).typeValue(arrayOf(args[0]).Type)
			}},
		{Sig: "(array->list a:array) -> list", Doc: "Fetches the elements as nested lists. A vector or a struct is a list too.",
			Example: grid + "(array->list a) => '((1 2 3) (4 5 6))", Fn: arrayToList},
		{Sig: "(array-ref a:array i:exact-integer ...) -> any",
			Doc:     "Fetches one element. With fewer indices than dimensions it gives a view, such as a row.",
			Example: grid + "(array-ref a 1 2) => 6", Fn: arrayRef},
		{Sig: "(array-set! a:array i-then-v ...) -> void",
			Doc: "Sets the element at the indices to v. With fewer indices than dimensions, v is the row or block, " +
				"or is broadcast to it.",
			Example: grid + "(array-set! a 0 1 9) (array-ref a 0) => [1 9 3]", Fn: arraySet},
		{Sig: "(array-slice a:array start:exact-integer [end:exact-integer] [#:axis axis:exact-integer=0]) -> array",
			Doc:     "Gives a view of the part from start up to end along one dimension. It shares its elements with a.",
			Example: grid + "(array-slice a 1) => [[4 5 6]]", Fn: view(arraySlice)},
		{Sig: "(array-reshape a:array shape [#:copy? copy]) -> array",
			Doc: "Gives the same elements in another shape: a view if they lie in order, and else a copy. One length " +
				"may be -1, for as many as fit. With #:copy? #f it is a view or an error, and with #t a copy.",
			Example: grid + "(array-reshape a -1) => [1 2 3 4 5 6]", Fn: view(arrayReshape)},
		{Sig: "(array-transpose a:array [axes:list]) -> array", Doc: "Gives a view with the dimensions reversed, or in the order of axes.",
			Example: grid + "(array-shape (array-transpose a)) => '(3 2)", Fn: view(func(a *device.Array, args []interp.Value) (*device.Array, error) {
				if args[0] == interp.Absent {
					return a.Transpose(nil)
				}
				items, _ := args[0].Items()
				axes, err := integers(items)
				if err != nil {
					return nil, err
				}
				return a.Transpose(axes)
			})},
		{Sig: "(array-field a:array field:symbol|index) -> array", Doc: "Gives a view of one field of each struct, one lane of each vector, " +
			"or the 'real or 'imag part of each complex number.",
			Example: "(array-ref (array-field (array 'int2 '((1 2) (3 4))) 1) 1) => 4", Fn: view(arrayField)},
		{Sig: "(array-view a:array t:type) -> array",
			Doc:     "Gives a view of the same bytes as another type, such as floats as float4s. The last dimension changes to suit.",
			Example: "(array-shape (array-view (array-zeros 'float 8) 'float4)) => '(2)",
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				t, err := labOf(in).typeOf(args[1])
				if err != nil {
					return interp.Void, err
				}
				return arrayResult(arrayOf(args[0]).View(t))
			}},
		{Sig: "(array-copy a:array [#:device spec]) -> array", Doc: "Makes a copy that shares nothing with a, on the same device or another.",
			Example: grid + "(array-set! (array-copy a) 0 0 9) (array-ref a 0 0) => 1", Fn: arrayCopy},
		{Sig: "(array-free! a:array) -> void",
			Doc:     "Gives back the memory of a and its views now, where the garbage collector would do so later.",
			Example: grid + "(array-free! a) a => #<array int (2 3), freed>",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				arrayOf(args[0]).Free()
				return interp.Void, nil
			}},
	}
}

// arrayOf is the array in v, or nil.
func arrayOf(v interp.Value) *device.Array {
	public, _ := v.Object().(*array.Array)
	return (*device.Handle)(public).Array()
}

func isArray(v interp.Value) bool { return arrayOf(v) != nil }

// arrayValue is the reverse of arrayOf. Scripts hold the public type, so that their hosts can use what they are given.
func arrayValue(a *device.Array) interp.Value { return interp.Object((*array.Array)(a.Handle())) }

// adoptArray gives scripts their own array over the memory of one that a host made in another runtime.
func adoptArray(in *interp.Interp, v interp.Value) (interp.Value, error) {
	a, host := arrayOf(v), labOf(in).host
	if a.Session().Host == host {
		return v, nil
	}
	loan, err := a.Lend(in.Context())
	if err != nil {
		return interp.Void, scriptError(err)
	}
	return arrayResult(host.Borrow(loan))
}

// arrayResult makes an array, or the failure to make it, the result of a builtin.
func arrayResult(a *device.Array, err error) (interp.Value, error) {
	if err != nil {
		return interp.Void, scriptError(err)
	}
	return arrayValue(a), nil
}

type makeFunc func(in *interp.Interp, s *device.Session, t *dtype.Type, args []interp.Value) (*device.Array, error)

// maker is a builtin that takes a type first, and makes an array on the current device.
func maker(create makeFunc) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		l := labOf(in)
		t, err := l.typeOf(args[0])
		if err != nil {
			return interp.Void, err
		}
		s, err := l.session()
		if err != nil {
			return interp.Void, err
		}
		return arrayResult(create(in, s, t, args[1:]))
	}
}

// shaped is a makeFunc that takes a shape next.
func shaped(create func(*device.Session, *dtype.Type, dtype.Shape, []interp.Value) (*device.Array, error)) makeFunc {
	return func(_ *interp.Interp, s *device.Session, t *dtype.Type, args []interp.Value) (*device.Array, error) {
		shape, err := shapeOf(args[0])
		if err != nil {
			return nil, err
		} else if err := shape.Check(t.Size); err != nil {
			return nil, interp.ContractErrorf("%w", err)
		}
		return create(s, t, shape, args[1:])
	}
}

// view is a builtin that takes an array first, and gives another.
func view(derive func(*device.Array, []interp.Value) (*device.Array, error)) interp.Func {
	return func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
		return arrayResult(derive(arrayOf(args[0]), args[1:]))
	}
}

func newArray(in *interp.Interp, s *device.Session, t *dtype.Type, args []interp.Value) (_ *device.Array, err error) {
	var wanted dtype.Shape
	if args[1] != interp.Absent {
		if wanted, err = shapeOf(args[1]); err != nil {
			return nil, err
		} else if err := wanted.Check(t.Size); err != nil {
			return nil, interp.ContractErrorf("%w", err)
		}
	}
	data, shape, err := hostData(in, t, args[0], wanted)
	if err != nil {
		return nil, err
	} else if wanted == nil {
		wanted = shape
	} else if wanted.Len() != shape.Len() {
		return nil, interp.ContractErrorf("the data has %s, and the shape %v has %d", wording.Count(shape.Len(), "element"), wanted, wanted.Len())
	}
	return s.Upload(t, wanted, data)
}

// hostData lays out the data for a new array of t, whose shape may be known. It is valid until the script runs again.
func hostData(in *interp.Interp, t *dtype.Type, v interp.Value, wanted dtype.Shape) ([]byte, dtype.Shape, error) {
	if !v.IsMemory() {
		return encodeNested(in, t, v)
	}
	memory, err := v.Memory()
	if err != nil {
		return nil, nil, err
	} else if !liesAs(memory, t) || t == dtype.Bool.Type() && memoryType(memory) != nil { // each bool is checked
		return encodeNested(in, t, v)
	}
	data := memory.Bytes
	fits := func(size int) bool { return len(data)%size == 0 && (wanted == nil || len(data)/size == wanted.Len()) }
	if triple := t.Size / 4 * 3; t.Kind == dtype.KindVector && t.Len == 3 && len(data) > 0 && fits(triple) {
		if fits(t.Size) {
			return nil, nil, interp.ContractErrorf("%d bytes may be %d packed triples, or %d of %s with their padding; say which with #:shape",
				len(data), len(data)/triple, len(data)/t.Size, t)
		}
		padded := make([]byte, len(data)/triple*t.Size)
		for i := range len(data) / triple {
			copy(padded[i*t.Size:], data[i*triple:][:triple])
		}
		data = padded
	} else if len(data)%t.Size != 0 {
		return nil, nil, interp.ContractErrorf("%d bytes are no whole number of %s, which has %d bytes", len(data), t, t.Size)
	}
	return data, dtype.Shape{len(data) / t.Size}, nil
}

// liesAs reports whether the bytes of memory can be those of t: they are plain bytes, or numbers of t's own kind.
func liesAs(memory interp.Memory, t *dtype.Type) bool {
	held := memoryType(memory)
	return held == nil || held.Scalar == dtype.UChar || !t.Builtin() || hostNames[held.Scalar] == hostNames[t.Scalar]
}

func arrayRange(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	create := func(s *device.Session, t *dtype.Type, shape dtype.Shape, _ []interp.Value) (*device.Array, error) {
		return series.Range(engineOf(in), s, t, shape)
	}
	return maker(shaped(create))(in, args)
}

func arrayRandom(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	seed, fits := wordOf(args[2])
	if args[2] == interp.Absent {
		seed = series.NewSeed()
	} else if !fits {
		return interp.Void, interp.ArgumentError("a seed of at most 64 bits", args[2])
	}
	draw := series.Random
	switch args[3] {
	case interp.Absent, interp.Symbol("uniform"):
	case interp.Symbol("normal"):
		draw = series.Normal
	default:
		return interp.Void, interp.ArgumentError("'uniform or 'normal", args[3])
	}
	create := func(s *device.Session, t *dtype.Type, shape dtype.Shape, _ []interp.Value) (*device.Array, error) {
		return draw(engineOf(in), s, t, shape, seed)
	}
	return maker(shaped(create))(in, args)
}

func arrayToList(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	a := arrayOf(args[0])
	pairs := len(a.Type.Leaves())
	for _, n := range a.Shape {
		pairs *= max(n, 1)
	}
	if err := in.Reserve(pairs, 2*valueSize); err != nil {
		return interp.Void, err
	}
	data := make([]byte, a.Size())
	if err := a.Read(0, data); err != nil {
		return interp.Void, scriptError(err)
	}
	return decodeNested(data, a.Type, a.Shape), nil
}

func integers(values []interp.Value) ([]int, error) {
	numbers := make([]int, len(values))
	for i, v := range values {
		n, ok := v.Int64()
		if !ok {
			return nil, interp.ArgumentError("an index", v)
		}
		numbers[i] = int(n)
	}
	return numbers, nil
}

func subarray(a *device.Array, indices []interp.Value) (*device.Array, error) {
	index, err := integers(indices)
	if err != nil {
		return nil, err
	}
	part, err := a.At(index)
	return part, scriptError(withSectionHint(err, index))
}

func arrayRef(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	part, err := subarray(arrayOf(args[0]), args[1:])
	if err != nil {
		return interp.Void, err
	}
	if len(part.Shape) > 0 {
		return arrayValue(part), nil
	}
	return arrayToList(in, []interp.Value{arrayValue(part)})
}

func arraySet(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	last := len(args) - 1
	if last == 0 {
		return interp.Void, interp.ContractErrorf("it needs the indices and a value after the array")
	}
	part, err := subarray(arrayOf(args[0]), args[1:last])
	if err != nil {
		return interp.Void, err
	} else if from := arrayOf(args[last]); from != nil {
		return interp.Void, scriptError(part.Assign(from))
	}
	data, shape, err := encodeNested(in, part.Type, args[last])
	switch {
	case err != nil:
		return interp.Void, err
	case slices.Equal(shape, part.Shape):
		return interp.Void, scriptError(part.Write(0, data))
	case len(shape) == 0:
		return interp.Void, scriptError(part.Fill(data))
	}
	from, err := part.Session().Upload(part.Type, shape, data)
	if err != nil {
		return interp.Void, scriptError(err)
	}
	defer from.Free()
	return interp.Void, scriptError(part.Assign(from))
}

func arraySlice(a *device.Array, args []interp.Value) (*device.Array, error) {
	axis, err := axisOf(args[2].Or(interp.Int(0)), a.Shape)
	if err != nil {
		return nil, err
	}
	bounds, err := integers([]interp.Value{args[0], args[1].Or(interp.Int(a.Shape[axis]))})
	if err != nil {
		return nil, err
	}
	part, err := a.Slice(axis, bounds[0], bounds[1])
	return part, withSectionHint(err, bounds)
}

// withSectionHint adds advice to an error about positions, if one of them was meant to count from the end.
func withSectionHint(err error, positions []int) error {
	if err == nil || slices.Min(positions) >= 0 {
		return err
	}
	return fmt.Errorf("%w\n  a negative position counts from the end only in array-section and array-take", err)
}

func arrayField(a *device.Array, args []interp.Value) (*device.Array, error) {
	if name := args[0].Text(); name != "" {
		return a.FieldNamed(name)
	}
	return a.Field(args[0].Int())
}

func arrayCopy(in *interp.Interp, args []interp.Value) (_ interp.Value, err error) {
	a := arrayOf(args[0])
	to := a.Session()
	if args[1] != interp.Absent {
		if to, err = labOf(in).sessionFor(args[1]); err != nil {
			return interp.Void, err
		}
	}
	return arrayResult(a.CopyTo(to))
}

var arrayZeros = maker(shaped(func(s *device.Session, t *dtype.Type, shape dtype.Shape, _ []interp.Value) (*device.Array, error) {
	return s.Zeros(t, shape)
}))
