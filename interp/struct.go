package interp

import (
	"github.com/clrepl/clrepl/internal/lispstruct"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file implements package lispstruct, whose interfaces describe the methods.

func init() { lispstruct.Provide[Value](structAccess{}) }

type structType struct{ t *value.StructType }

func (t structType) Name() string         { return t.t.Name }
func (t structType) Fields() []string     { return t.t.Fields }
func (t structType) HasGuard() bool       { return t.t.Guard != nil }
func (t structType) ComparesFields() bool { return t.t.Transparent && t.t.Equality == nil }

func (t structType) Is(ancestor lispstruct.Type) bool {
	wanted, ok := ancestor.(structType)
	for own := t.t; ok && own != nil; own = own.Parent {
		if wanted.t.Same(own) {
			return true
		}
	}
	return false
}

type structAccess struct{}

func (structAccess) New(t lispstruct.Type, fields ...Value) Value {
	return Value{t.(structType).t.New(unwrapAll(fields)...)}
}

func (structAccess) Open(v Value) (t lispstruct.Type, fields []Value, ok bool) {
	if !v.v.Is(value.KindStruct) {
		return nil, nil, false
	}
	s := v.v.Struct()
	return structType{s.Type}, wrapAll(s.Fields), true
}

func (structAccess) RoleOf(v Value) (role lispstruct.Role, t lispstruct.Type, field int) {
	data := v.v.Object()
	if native := vm.AsNative(v.v); native != nil {
		data = native.Data
	}
	switch data := data.(type) {
	case interface{ StructType() *value.StructType }:
		return lispstruct.Descriptor, structType{data.StructType()}, 0
	case *value.StructType:
		return lispstruct.Constructor, structType{data}, 0
	case value.StructPredicate:
		return lispstruct.Predicate, structType{data.Type}, 0
	case value.FieldAccess:
		if data.Writes {
			return lispstruct.Mutator, structType{data.Type}, data.Field
		}
		return lispstruct.Accessor, structType{data.Type}, data.Field
	}
	return lispstruct.NoRole, nil, 0
}
