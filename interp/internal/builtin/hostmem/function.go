package hostmem

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/cabi"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file has the types of C functions, and the private names on which the library for calls into C is built.
// Only %c-symbol can make a pointer to a function, and it needs a cabi.Grant, which the core language does not have.

// A functionType is the part of a call that does not depend on its arguments.
type functionType struct {
	params     []*CType
	result     *CType
	request    cabi.Call
	hasHandles bool
	savesErrno bool
}

// functionName marks the types whose value is at a symbol's address, where any other is read from there.
const functionName = "fpointer"

// maxByValue bounds the bytes of a call's arguments, which lie on the stack of a C thread.
const maxByValue = 64 << 10

func newFunctionType(params []*CType, result *CType) (*functionType, error) {
	t := &functionType{params: params, result: result}
	bytes := 0
	for i, part := range append(slices.Clip(params), result) {
		bytes += max(part.size, objectSize)
		if bytes > maxByValue {
			return nil, exn.New(exn.Contract, "the arguments and the result may take at most %d bytes", maxByValue)
		}
		described, err := part.abiType()
		switch {
		case err != nil:
			return nil, err
		case i == len(params):
			t.request.Result = described
		case described.Kind == cabi.Void:
			return nil, exn.New(exn.Contract, "an argument cannot have the type _void")
		default:
			t.request.Params = append(t.request.Params, described)
		}
		t.hasHandles = t.hasHandles || part.hasHandles()
	}
	return t, nil
}

var abiKinds = [...]cabi.Kind{
	kindInt8: cabi.Int8, kindUint8: cabi.Uint8, kindInt16: cabi.Int16, kindUint16: cabi.Uint16, kindInt32: cabi.Int32,
	kindUint32: cabi.Uint32, kindInt64: cabi.Int64, kindUint64: cabi.Uint64, kindFloat: cabi.Float,
	kindDouble: cabi.Double, kindVoid: cabi.Void, kindObject: cabi.Pointer, kindStruct: cabi.Struct,
}

func (t *CType) abiType() (cabi.Type, error) {
	if t.kind == kindDerived {
		return t.base.abiType()
	}
	described := cabi.Type{Kind: abiKinds[t.kind], Size: t.size}
	if t.kind != kindStruct {
		return described, nil
	}
	var types []*CType
	for _, f := range t.fields {
		fieldType, err := f.abiType()
		if err != nil {
			return described, err
		}
		types = append(types, f.CType)
		described.Fields = append(described.Fields, fieldType)
	}
	if natural := layOut("", types, 0); natural.align != t.align || !slices.Equal(natural.fields, t.fields) {
		return described, exn.New(exn.Contract,
			"the struct _%s has an alignment of its own, so only a pointer to it can be passed", t.name)
	}
	return described, nil
}

// isHandle reports whether t is a library's type for its objects, such as cl_mem.
func (t *CType) isHandle() bool { return t.kind == kindObject && t.name != pointerType.name }

func (t *CType) hasHandles() bool {
	if t.kind == kindDerived {
		return t.base.hasHandles()
	}
	return t.isHandle() || slices.ContainsFunc(t.fields, func(f field) bool { return f.hasHandles() })
}

func (t *CType) isFunction() bool {
	return t.kind == kindDerived && (t.name == functionName || t.base.isFunction())
}

type savedErrno int

func newSavedErrno(*vm.Machine) *savedErrno { return new(savedErrno) }

// memoryType is _pointer for vectors too.
var memoryType = CType{kind: kindObject, name: pointerType.name, size: objectSize, align: objectSize,
	accepts: func(v value.Value) bool { return v == value.False || IsMemory(v) }}

func unchanged(_ *vm.Machine, v value.Value) (value.Value, error) { return v, nil }

func functionDecls() []library.Decl {
	return []library.Decl{
		{Sig: "(%fun spec ...)", Macro: expandFun},
		{Sig: "(%function-type params:list result:ctype fixed:index|false errno wrap:procedure)", Fn: makeFunctionType},
		{Sig: "%_memory", Make: library.Constant(value.Object(&memoryType))},
		{Sig: "%_fpointer",
			Make: library.Constant(value.Object(pointerType.Derive(functionName, unchanged, unchanged)))},
		{Sig: "(%function-type? type:ctype)",
			Fn: library.Predicate(func(v value.Value) bool { return ctypeOf(v).isFunction() })},
		{Sig: "(%c-symbol grant library:string name:string global?)", Fn: findSymbol},
		{Sig: "(%c-string pointer:cpointer)", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			p, err := pointerTo(args[0])
			if err != nil {
				return value.Void, err
			}
			text, err := cString(m, p)
			return value.NewBytes(text), err
		}},
		{Sig: "(%saved-errno [new:fixnum])", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			saved := vm.Local(m, newSavedErrno)
			if args[0] == value.Absent {
				return value.Int(*saved), nil
			}
			*saved = savedErrno(args[0].Int())
			return value.Void, nil
		}},
	}
}

// findSymbol gives a pointer to a symbol, or a string that says why there is none.
func findSymbol(_ *vm.Machine, args []value.Value) (value.Value, error) {
	grant, ok := value.As[cabi.Grant](args[0])
	if !ok {
		return value.Void, vm.WrongType("the right to call C", args[0])
	}
	at := cabi.Function{Library: args[1].Text(), Symbol: args[2].Text()}
	if at.Library != cabi.OpenCLLibrary { // That one is loaded only where the driver is.
		var err error
		if at.Address, err = grant.Find(at.Library, at.Symbol, args[3].Truthy()); err != nil {
			return value.NewString(strings.ToValidUTF8(err.Error(), "?")), nil //nolint:nilerr // It is the result.
		}
	}
	here := &cCall{grant: grant, process: grant.Process(false)}
	return value.Object(cPointer(&cOrigin{grant: grant, process: here.process, at: at}, here)), nil
}

// makeFunctionType makes the type that reads a pointer as a procedure. wrap is given the plain call.
func makeFunctionType(_ *vm.Machine, args []value.Value) (value.Value, error) {
	var params []*CType
	for v := range args[0].Elements {
		if !value.Holds[*CType](v) {
			return value.Void, vm.WrongType("ctype?", v).From("_fun")
		}
		params = append(params, ctypeOf(v))
	}
	t, err := newFunctionType(params, ctypeOf(args[1]))
	if err == nil && args[2] != value.False {
		err = t.setVariadic(args[2].Int())
	}
	if err != nil {
		return value.Void, exn.Wrap(err).From("_fun")
	}
	t.savesErrno = args[3].Truthy()
	wrap := args[4]
	fromC := func(m *vm.Machine, v value.Value) (value.Value, error) {
		if v == value.False {
			return v, nil
		}
		plain, err := t.procedure(v)
		if err != nil {
			return value.Void, err
		}
		return m.Apply(wrap, plain)
	}
	return checked(pointerType.Derive(functionName, refuseCallback, fromC))
}

func (t *functionType) setVariadic(fixed int) error {
	if fixed < 1 || fixed > len(t.params) {
		return exn.New(exn.Contract, "#:varargs-after takes a number from 1 to %d, not %d", len(t.params), fixed)
	}
	for _, param := range t.request.Params[fixed:] {
		if param.Kind == cabi.Float || param.Kind != cabi.Struct && param.Size < scalars[kindInt32].size {
			return exn.New(exn.Contract,
				"C passes a variadic argument as at least an _int or a _double; use one of those types")
		}
	}
	t.request.Variadic, t.request.Fixed = true, fixed
	return nil
}

func (t *functionType) procedure(pointer value.Value) (value.Value, error) {
	p, ok := value.As[*Pointer](pointer)
	if !ok || p.block.c == nil || p.offset != 0 {
		return value.Void,
			exn.New(exn.Contract, "%s is no pointer that C gave, so it cannot be called", vm.Describe(pointer))
	}
	name := cmp.Or(p.block.c.at.Symbol, "ffi-call")
	call := func(m *vm.Machine, args []value.Value) (value.Value, error) {
		return callC(m, p, t, slices.Clone(args)) // A conversion may move the stack that args is a part of.
	}
	return vm.NewNative(name, len(t.params), len(t.params), call).Value(), nil
}

func refuseCallback(_ *vm.Machine, v value.Value) (value.Value, error) {
	if v.IsProcedure() {
		return value.Void,
			exn.New(exn.Unsupported, "C cannot call back into Lisp here; pass #f, or a pointer to a C function")
	}
	return v, nil
}
