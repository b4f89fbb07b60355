package interp

import (
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A RecordType is what one struct form defines. Like [Code], it serves libraries that translate procedures.
// Types are equal only if they are the same.
type RecordType struct{ t *value.StructType }

// Name is the name in the struct form.
func (t RecordType) Name() string { return t.t.Name }

// Fields names the fields, a parent's first. The caller must not change the list.
func (t RecordType) Fields() []string { return t.t.Fields }

// Is reports whether an instance of t is one of ancestor.
func (t RecordType) Is(ancestor RecordType) bool {
	for own := t.t; own != nil; own = own.Parent {
		if ancestor.t.Same(own) {
			return true
		}
	}
	return false
}

// HasGuard reports whether the constructor passes the fields through a procedure.
func (t RecordType) HasGuard() bool { return t.t.Guard != nil }

// ComparesFields reports whether instances are equal? just when their fields are.
func (t RecordType) ComparesFields() bool { return t.t.Transparent && t.t.Equality == nil }

// New makes an instance from a value for each field, without its guard.
func (t RecordType) New(fields ...Value) Value { return Value{t.t.New(unwrapAll(fields)...)} }

// Struct takes an instance of a struct apart. The fields are shared.
func (v Value) Struct() (t RecordType, fields []Value, ok bool) {
	if !v.v.Is(value.KindStruct) {
		return t, nil, false
	}
	s := v.v.Struct()
	return RecordType{s.Type}, wrapAll(s.Fields), true
}

// A StructRole is what one of the values that a struct form defines is for.
type StructRole uint8

// The roles.
const (
	NoStructRole     StructRole = iota
	StructDescriptor            // the type itself, as struct:name holds it
	StructConstructor
	StructPredicate
	StructAccessor
	StructMutator
)

// StructRole tells whether a struct form defined v, for which type, and for an accessor or a mutator which field.
func (v Value) StructRole() (role StructRole, t RecordType, field int) {
	data := v.v.Object()
	if native := vm.AsNative(v.v); native != nil {
		data = native.Data
	}
	switch data := data.(type) {
	case interface{ StructType() *value.StructType }:
		return StructDescriptor, RecordType{data.StructType()}, 0
	case *value.StructType:
		return StructConstructor, RecordType{data}, 0
	case value.StructPredicate:
		return StructPredicate, RecordType{data.Type}, 0
	case value.FieldAccess:
		if data.Writes {
			return StructMutator, RecordType{data.Type}, data.Field
		}
		return StructAccessor, RecordType{data.Type}, data.Field
	}
	return NoStructRole, t, 0
}
