package interp

import (
	"github.com/clrepl/clrepl/interp/internal/builtin/hostmem"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A CType says how values lie in host memory, as Racket's _float does. Interpreters can share one.
// The zero CType is none.
type CType struct{ t *hostmem.CType }

// Scalar is the type that Racket calls _name, for the names int8 to int64, uint8 to uint64, float,
// double and pointer. For any other name it is the zero CType.
func Scalar(name string) CType { return CType{hostmem.Scalar(name)} }

// HandleType makes a pointer-sized type that holds #f, as NULL, or a value that passes accepts.
func HandleType(name string, accepts func(Value) bool) CType {
	return CType{hostmem.Object(name, func(v value.Value) bool { return v == value.False || accepts(Value{v}) })}
}

// StructType lays fields out as C does, aligned to at least align. Its instances are pointers.
func StructType(name string, align int, fields ...CType) CType {
	inner := make([]*hostmem.CType, len(fields))
	for i, field := range fields {
		inner[i] = field.t
	}
	return CType{hostmem.Struct(name, align, inner)}
}

// Derive makes a type that is kept as t. Values pass through toC when written and fromC when read.
func (t CType) Derive(name string, toC, fromC func(Value) (Value, error)) CType {
	through := func(convert func(Value) (Value, error)) hostmem.Conversion {
		return func(_ *vm.Machine, v value.Value) (value.Value, error) {
			converted, err := convert(Value{v})
			return converted.v, err
		}
	}
	return CType{t.t.Derive(name, through(toC), through(fromC))}
}

// PointerTo is the type of pointers to the struct t.
func (t CType) PointerTo(orNull bool) CType { return CType{t.t.PointerType(orNull)} }

// Name is the name of t without its underscore, and "" for the zero CType.
func (t CType) Name() string {
	if t.t == nil {
		return ""
	}
	return t.t.Name()
}

// Size is in bytes.
func (t CType) Size() int { return t.t.Size() }

// Value is t as scripts have it.
func (t CType) Value() Value { return Object(t.t) }

// CType is the type in v, or the zero CType.
func (v Value) CType() CType {
	t, _ := value.As[*hostmem.CType](v.v)
	return CType{t}
}

// IsInstance reports whether v points to the struct t.
func (t CType) IsInstance(v Value) bool { return t.t.IsInstance(v.v) }

// New allocates the struct t, with its first fields set.
func (t CType) New(in *Interp, fields ...Value) (Value, error) {
	v, err := t.t.New(in.machine, unwrapAll(fields))
	return Value{v}, err
}

// Field reads field i of an instance of the struct t.
func (t CType) Field(in *Interp, instance Value, i int) (Value, error) {
	v, err := t.t.Field(in.machine, instance.v, i)
	return Value{v}, err
}

// SetField writes field i of an instance of the struct t.
func (t CType) SetField(in *Interp, instance Value, i int, v Value) error {
	return t.t.SetField(in.machine, instance.v, i, v.v)
}
