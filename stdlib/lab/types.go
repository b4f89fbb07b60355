package lab

import (
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

const typesSource = `
(define-syntax-rule (define-device-struct name ([field type length ...] ...))
  (define name (%define-device-struct 'name (list (list 'field 'type length ...) ...))))
`

func typeBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(define-device-struct name ([field type] ...))",
			Doc: "Defines name as a type that is laid out as OpenCL C lays out a struct. [field type n] is a fixed array. " +
				"A value is a list of its fields, which (name field ...) checks and makes.",
			Example: "(define-device-struct rec ([x uint 2] [y float] [z uint 3])) (info rec 'offsets) => '(0 8 12)"},
		{Sig: "(%define-device-struct name:symbol fields:list)", Fn: defineStruct},
	}
}

// A structType is what a script holds for a type that it defined.
type structType struct{ *dtype.Type }

func (s *structType) String() string { return "#<device-struct " + s.Name + ">" }

func isType(v interp.Value) bool {
	_, ok := v.Object().(*structType)
	return ok || v.Kind() == interp.KindSymbol
}

func builtinTypeNames() []string {
	var names []string
	for _, t := range append(dtype.Builtins(), dtype.Extras()...) {
		names = append(names, t.Name)
	}
	return names
}

// Names that people bring from NumPy and C.
var foreignTypeNames = map[string]string{
	"float16": "half", "float32": "float", "float64": "double", "f32": "float", "f64": "double", "boolean": "bool", "complex": "complex64", "byte": "uchar",
	"int32": "int", "int64": "long", "uint32": "uint", "uint64": "ulong", "size_t": "ulong",
}

// typeOf reads a type: the symbol that names it, or what define-device-struct defined.
func (l *lab) typeOf(v interp.Value) (*dtype.Type, error) {
	if s, ok := v.Object().(*structType); ok {
		return s.Type, nil
	} else if v.Kind() != interp.KindSymbol {
		return nil, interp.ArgumentError("a device type, such as 'float", v)
	}
	name := v.Text()
	if t, ok := dtype.Lookup(name); ok {
		return t, nil
	} else if t, ok := l.structs[name]; ok {
		return t, nil
	} else if t, ok := dtype.Named(name); ok { // after the structs, since a script may have one called complex64
		return t, nil
	}
	near := foreignTypeNames[name]
	if near == "" {
		near = interp.Suggest(name, slices.AppendSeq(builtinTypeNames(), maps.Keys(l.structs)))
	}
	if near != "" {
		return nil, interp.ContractErrorf("there is no type %v; did you mean '%s?", v, near)
	}
	return nil, interp.ContractErrorf("there is no type %v; the types are %s, their vectors such as float4, "+
		"bool, complex64, complex128 and structs",
		v, strings.Join(builtinTypeNames()[:dtype.Double+1], " "))
}

// typeValue is the reverse of typeOf.
func (l *lab) typeValue(t *dtype.Type) (interp.Value, error) {
	if t.Kind != dtype.KindStruct {
		return interp.Symbol(t.Name), nil
	} else if v, ok := l.structValues[t]; ok {
		return v, nil
	}
	v, err := interp.Procedure("("+strings.Join(strings.Fields(t.Name), "-")+" field ...)", &structType{t}, func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		bytes := make([]byte, t.Size)
		if err := encode(in, bytes, t, interp.List(args...)); err != nil {
			return interp.Void, interp.ContractErrorf("%w", err)
		}
		return decode(bytes, t), nil
	})
	l.structValues[t] = v
	return v, err
}

func defineStruct(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l, name := labOf(in), args[0].Text()
	if _, taken := dtype.Lookup(name); taken {
		return interp.Void, interp.ContractErrorf("%s is a type already", name)
	}
	specs, _ := args[1].Items()
	fields := make([]dtype.Field, len(specs))
	for i, spec := range specs {
		parts, _ := spec.Items()
		if parts[0].Kind() != interp.KindSymbol {
			return interp.Void, interp.ArgumentError("a field's name", parts[0])
		}
		t, err := l.fieldType(parts[1:])
		if err != nil {
			return interp.Void, err
		}
		fields[i] = dtype.Field{Name: parts[0].Text(), Type: t}
	}
	t, err := dtype.Struct(name, fields)
	if err != nil {
		return interp.Void, interp.ContractErrorf("%w", err)
	}
	if old := l.structs[name]; t.Equal(old) {
		t = old
	}
	l.structs[name] = t
	return l.typeValue(t)
}

// fieldType reads a type followed by lengths. The type may be quoted, or be (type n) or (array type n).
func (l *lab) fieldType(spec []interp.Value) (t *dtype.Type, err error) {
	if inner, _ := spec[0].Items(); len(inner) > 1 {
		if head := inner[0].Text(); head == "quote" || head == "array" {
			inner = inner[1:]
		}
		t, err = l.fieldType(inner)
	} else {
		t, err = l.typeOf(spec[0])
	}
	for _, length := range slices.Backward(spec[1:]) {
		if n, ok := length.Int64(); err == nil && !ok {
			err = interp.ArgumentError("the length of a field", length)
		} else if err == nil {
			t, err = dtype.ArrayOf(t, int(n))
		}
	}
	return t, err
}

// hostNames are the names that interp.Scalar has for the scalars. It has none for half, whose bits are a uint16,
// or for bool, which is a uint8.
var hostNames = [...]string{
	"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "uint16", "float", "double", "uint8",
}

// memoryType is the scalar that host memory holds, or nil if it is not known to hold one.
func memoryType(m interp.Memory) *dtype.Type {
	for s, name := range hostNames {
		if m.Element == interp.Scalar(name) {
			return dtype.Scalar(s).Type()
		}
	}
	return nil
}
