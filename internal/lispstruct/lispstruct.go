// Package lispstruct lets the kernel compiler take Lisp's structs apart, without making that a part of the embedding
// API. Package interp provides the access, and opencl/lab uses it. This package cannot import interp, so it is generic
// in the type of values.
package lispstruct

// A Type is what one struct form defines. Types are equal only if they are the same.
type Type interface {
	// Name is the name in the struct form.
	Name() string
	// Fields names the fields, a parent's first. The caller must not change the list.
	Fields() []string
	// Is reports whether an instance of the type is also one of ancestor.
	Is(ancestor Type) bool
	// HasGuard reports whether the constructor passes the fields through a procedure.
	HasGuard() bool
	// ComparesFields reports whether instances are equal? just when their fields are.
	ComparesFields() bool
}

// A Role is what one of the values that a struct form defines is for.
type Role uint8

// The roles.
const (
	NoRole     Role = iota
	Descriptor      // the type itself, as struct:name holds it
	Constructor
	Predicate
	Accessor
	Mutator
)

// Access works on structs whose instances, fields and procedures are values of the type V.
type Access[V any] interface {
	// Open takes an instance apart. The fields are shared.
	Open(instance V) (t Type, fields []V, ok bool)
	// New makes an instance from a value for each field, without its guard.
	New(t Type, fields ...V) V
	// RoleOf tells whether a struct form defined v, for which type, and for an accessor or a mutator which field.
	RoleOf(v V) (role Role, t Type, field int)
}

var provided any

// Provide is called once, as package interp is initialised.
func Provide[V any](access Access[V]) { provided = access }

// For gives the access that was provided. V is interp.Value.
func For[V any]() Access[V] { return provided.(Access[V]) }
