package lab

import (
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

func memoryBuiltins() []interp.Builtin {
	const example = "(define a (array-zeros 'float 2)) (define host (pinned-memory 'float 2)) " +
		"(array-upload! a (f32vector 1.0 2.0)) (array-download! a host) (f32vector->list host) => '(1.0 2.0)"
	const shared = "(array->list (buffer->array (array-buffer (array 'int '(1 2))) 'int)) => '(1 2)"
	return []interp.Builtin{
		{Sig: "(array-upload! a:array from:memory) -> void",
			Doc: "Sets the elements of a from host memory of the same size, and waits for that.", Example: example,
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				memory, err := memoryFor(arrayOf(args[0]), args[1])
				if err != nil {
					return interp.Void, err
				}
				return interp.Void, scriptError(arrayOf(args[0]).WriteHeld(0, memory.Bytes, memory.Hold()))
			}},
		{Sig: "(array-download! a:array to:memory) -> void",
			Doc: "Copies the elements of a to host memory of the same size, and waits for that.", Example: example,
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				memory, err := memoryFor(arrayOf(args[0]), args[1])
				if err != nil {
					return interp.Void, err
				} else if !memory.Writable {
					return interp.Void, interp.ContractErrorf("the memory is read-only")
				}
				return interp.Void, scriptError(arrayOf(args[0]).ReadHeld(0, memory.Bytes, memory.Hold()))
			}},
		{Sig: "(pinned-memory t:type n:index) -> memory",
			Doc: "Makes zeroed host memory for n elements, which the current device reaches at full speed. " +
				"It is an f32vector for floats and their vectors, and so on; for structs it is a pointer.",
			Example: example, Fn: pinnedMemory},
		{Sig: "(array-buffer a:array) -> buffer",
			Doc: "Gives the cl_mem that holds the elements of a, for the raw API. An empty array gives #f.", Example: shared,
			Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				buffer, err := arrayOf(args[0]).Share()
				return interp.Object(buffer), scriptError(err)
			}},
		{Sig: "(buffer->array b:buffer t:type [shape]) -> array",
			Doc: "Gives an array over a cl_mem of (current-context). Without a shape it has all the elements that fit.", Example: shared,
			Fn: bufferToArray},
	}
}

// memoryFor is host memory that has the size of a and, if it knows what it holds, the type.
func memoryFor(a *device.Array, v interp.Value) (interp.Memory, error) {
	memory, err := v.Memory()
	isPointer := memory.Element == interp.CType{}
	switch {
	case err != nil:
		return memory, err
	case !liesAs(memory, a.Type):
		return memory, interp.ContractErrorf("the memory holds %s, and the array %s", memoryType(memory), a.Type)
	case len(memory.Bytes) < a.Size() || len(memory.Bytes) > a.Size() && !isPointer:
		return memory, interp.ContractErrorf("the memory has %d bytes, and the array of %s has %d", len(memory.Bytes), a.Describe(), a.Size())
	}
	memory.Bytes = memory.Bytes[:a.Size()]
	return memory, nil
}

func pinnedMemory(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l := labOf(in)
	t, err := l.typeOf(args[0])
	if err != nil {
		return interp.Void, err
	} else if err := in.Reserve(args[1].Int(), t.Size); err != nil {
		return interp.Void, err
	}
	s, err := l.session()
	if err != nil {
		return interp.Void, err
	}
	size, element := args[1].Int()*t.Size, interp.CType{}
	if t.Builtin() {
		element = interp.Scalar(hostNames[t.Scalar])
	}
	if !s.CanPin() || size == 0 {
		v, _ := in.Foreign(make([]byte, size), element, nil)
		return v, nil
	}
	pinned, err := s.Pin(size)
	if err != nil {
		return interp.Void, scriptError(err)
	}
	clear(pinned.Bytes)
	v, invalidate := in.Foreign(pinned.Bytes, element, pinned.Drop)
	pinned.OnEnd(func() { invalidate("freed when its interpreter was closed") })
	return v, nil
}

func bufferToArray(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l := labOf(in)
	own, err := l.bridge.Own(args[0].Object().(*opencl.Buffer))
	if err != nil {
		return interp.Void, scriptError(err)
	}
	buffer := own.(*opencl.Buffer)
	t, err := l.typeOf(args[1])
	if err != nil {
		return interp.Void, err
	}
	shape := dtype.Shape{buffer.Size() / t.Size}
	if args[2] != interp.Absent {
		if shape, err = shapeOf(args[2]); err != nil {
			return interp.Void, err
		}
	}
	return arrayResult(l.host.Wrap(buffer, t, shape))
}
