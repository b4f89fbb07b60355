package lab

import (
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

func sequenceBuiltins() []interp.Builtin {
	const grid = "(define a (array 'int '((1 2 3) (4 5 6)))) "
	return []interp.Builtin{
		{Sig: "(array->memory a:array) -> memory",
			Doc: "Fetches the elements in row-major order into new host memory. " +
				"It is an f32vector for floats and their vectors, and so on; for structs it is a cvector.",
			Example: grid + "(s32vector->list (array->memory (array-transpose a))) => '(1 4 2 5 3 6)",
			Fn:      arrayToMemory},
		{Sig: "(in-array a:array) -> sequence",
			Doc:     "Gives all the elements in row-major order. The array itself is a sequence of its rows.",
			Example: grid + "(for/list ([v (in-array a)]) v) => '(1 2 3 4 5 6)",
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Object(&allElements{arrayOf(args[0])}), nil
			}},
	}
}

func arrayToMemory(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	a := arrayOf(args[0])
	if err := in.Reserve(a.Len(), a.Type.Size); err != nil {
		return interp.Void, err
	}
	data := make([]byte, a.Size())
	if err := a.Read(0, data); err != nil {
		return interp.Void, scriptError(err)
	}
	element := a.Type
	if element.Builtin() {
		element = element.Scalar.Type()
	}
	if element == dtype.UChar.Type() || element == dtype.Bool.Type() {
		return interp.Bytes(data), nil
	}
	memory, _ := in.Foreign(data, hostTypeOf(element), nil)
	return memory, nil
}

// hostTypeOf is a C type of the host that lies in memory as t does.
func hostTypeOf(t *dtype.Type) interp.CType {
	if t.Kind == dtype.KindScalar {
		return interp.Scalar(hostNames[t.Scalar])
	}
	var fields []interp.CType
	for _, part := range kernelir.PartTypes(t) {
		fields = append(fields, hostTypeOf(part))
	}
	return interp.StructType(t.Name, t.Align, fields...)
}

// iterateArray gives the rows of an array as views, or the elements of one that has a single dimension.
func iterateArray(_ *interp.Interp, v interp.Value) func() (interp.Value, error) {
	a := arrayOf(v)
	if len(a.Shape) == 1 {
		return (&elementReader{array: a}).next
	}
	row := 0
	return func() (interp.Value, error) {
		if len(a.Shape) == 0 {
			return interp.Void, interp.ContractErrorf(
				"the array has no dimension to run over; (in-array a) gives its element")
		}
		if row == a.Shape[0] {
			return interp.Absent, nil
		}
		row++
		return arrayResult(a.At([]int{row - 1}))
	}
}

// allElements is the sequence that in-array gives.
type allElements struct{ array *device.Array }

func (*allElements) String() string { return "#<sequence>" }

func allElementsType() interp.Type {
	iterate := func(_ *interp.Interp, v interp.Value) func() (interp.Value, error) {
		return (&elementReader{array: v.Object().(*allElements).array}).next
	}
	return withHooks(interp.ObjectType[*allElements]("array-elements"), typeHooks{Iterate: iterate})
}

// An elementReader fetches the elements of an array a block at a time.
type elementReader struct {
	array          *device.Array
	fetched        int // elements
	block, pending []byte
}

// blockBytes is enough that a transfer costs little beside the loop over its elements.
const blockBytes = 256 << 10

func (r *elementReader) next() (interp.Value, error) {
	a, size := r.array, r.array.Type.Size
	if len(r.pending) == 0 {
		count := min(a.Len()-r.fetched, max(blockBytes/size, 1))
		if count == 0 {
			return interp.Absent, nil
		}
		if r.block == nil {
			r.block = make([]byte, count*size)
		}
		if err := a.Read(r.fetched, r.block[:count*size]); err != nil {
			return interp.Void, scriptError(err)
		}
		r.pending, r.fetched = r.block[:count*size], r.fetched+count
	}
	element := decode(r.pending, a.Type)
	r.pending = r.pending[size:]
	return element, nil
}
