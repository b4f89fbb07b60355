// Package dynamic is the run time of rewritten Go: interfaces, assertions, deferred calls and panics.
//
// Package reflect cannot make a type with a name or methods, so a value of a script's type is stored as a value of
// its underlying type. That is enough while its static type is known. When it enters an interface it is put in a
// [Box], beside the [Type] that has its name and methods:
//
//	type Celsius float64
//	var c Celsius = 21    // a float64
//	var x any = c         // Box{Type: Celsius, Value: 21.0}
//
// Boxes are equal when their types and values are, so they work as keys of maps and contexts. For a compiled
// interface such as io.Reader, the box lies within a generated struct that has the interface's methods.
package dynamic

import (
	"fmt"
	"reflect"
	"sync/atomic"
)

// A Type is what running code knows of a Go type. Identical types have the same *Type.
type Type struct {
	Name     string       // as %T prints it
	BareName string       // without its package, or empty if the type has no name
	Stored   reflect.Type // the type of its values, outside a box
	// IsOwn is true if Stored does not tell the whole type, as it is or contains one that a script declared.
	IsOwn bool
	// HasStruct is true if it is or contains a script's struct, which compiled code has no values of by itself.
	HasStruct bool

	Key, Elem *Type    // of an own type, as in reflect; a function's Elem is its first result
	Fields    []Field  // of an own struct
	Requires  []Method // of an interface
	Declares  []string // the names of the methods of an own type and of its pointer
	// Wrappers are how a box implements this compiled interface, if it can.
	Wrappers *Wrappers

	methods atomic.Pointer[map[string]Method]
}

// A Field is a field of a script's struct.
type Field struct {
	Name       string
	Type       *Type
	IsExported bool
	IsEmbedded bool
}

// A Method is a method that a type has or an interface requires.
type Method struct {
	Name      string
	Signature *Type         // without the receiver
	Func      reflect.Value // with the receiver as its first parameter; not valid in an interface
}

// Interface is the stored type of every interface with methods that a script declares.
type Interface any

// SetMethods replaces the method set of t. At a prompt it may grow while goroutines use it.
func (t *Type) SetMethods(methods map[string]Method) { t.methods.Store(&methods) }

// Method finds a method of an own type.
func (t *Type) Method(name string) (Method, bool) {
	methods := t.methods.Load()
	if methods == nil {
		return Method{}, false
	}
	method, found := (*methods)[name]
	return method, found
}

// UnexportedField gives the name of an unexported field that can be reached from t, as in "main.T.n", or "".
func (t *Type) UnexportedField() string {
	seen := map[*Type]bool{nil: true}
	for pending := []*Type{t}; len(pending) > 0; pending = pending[1:] {
		part := pending[0]
		if seen[part] {
			continue
		}
		seen[part] = true
		pending = append(pending, part.Key, part.Elem)
		for _, field := range part.Fields {
			if !field.IsExported {
				return part.Name + "." + field.Name
			}
			pending = append(pending, field.Type)
		}
	}
	return ""
}

// IsInterface reports whether t is an interface.
func (t *Type) IsInterface() bool { return t.Stored.Kind() == reflect.Interface }

// missing gives the name of a method that the interface t requires and x lacks, or "".
func (t *Type) missing(x any) string {
	box, isBox := Unbox(x)
	for _, required := range t.Requires {
		if isBox {
			if method, _ := box.Type.Method(required.Name); method.Signature != required.Signature {
				return required.Name
			}
			continue
		}
		method := reflect.ValueOf(x).MethodByName(required.Name)
		if !method.IsValid() || method.Type() != required.Signature.Stored {
			return required.Name
		}
	}
	return ""
}

// Assert is the assertion x.(t). If it fails, the result is t's zero value.
func (t *Type) Assert(x any) (result reflect.Value, ok bool) {
	box, isBox := Unbox(x)
	switch {
	case x == nil:
	case t.IsInterface():
		// A compiled interface may also have unexported methods, which only reflect knows of.
		if t.missing(x) == "" && (isBox || reflect.TypeOf(x).Implements(t.Stored)) {
			return t.Hold(x), true
		}
	case isBox:
		if box.Type == t {
			return reflect.ValueOf(box.Value), true
		}
	case reflect.TypeOf(x) == t.Stored && (!t.IsOwn || t.HasStruct):
		// A script's struct has no box when it comes back from Lisp or from reflection.
		return reflect.ValueOf(x), true
	}
	return reflect.Zero(t.Stored), false
}

// MustAssert is the assertion x.(t) that panics. from is the static type of x.
func (t *Type) MustAssert(x any, from *Type) reflect.Value {
	result, ok := t.Assert(x)
	switch {
	case ok:
		return result
	case x == nil && t.IsInterface():
		panic(Error("interface conversion: interface is nil, not " + t.Name))
	case t.IsInterface():
		missing := t.missing(x)
		panic(Error(fmt.Sprintf("interface conversion: %s is not %s: missing method %s", NameOf(x), t.Name, missing)))
	case x == nil:
		panic(Error(fmt.Sprintf("interface conversion: %s is nil, not %s", from.Name, t.Name)))
	}
	panic(Error(fmt.Sprintf("interface conversion: %s is %s, not %s", from.Name, NameOf(x), t.Name)))
}

// Hold converts x, which implements the interface t, to that interface.
func (t *Type) Hold(x any) reflect.Value {
	held := reflect.New(t.Stored).Elem()
	box, isBox := Unbox(x)
	switch {
	case x == nil:
	case !isBox:
		held.Set(reflect.ValueOf(x))
	case !t.NeedsWrapper():
		held.Set(reflect.ValueOf(box.Any()))
	case t.Wrappers == nil:
		panic(Error(fmt.Sprintf("interface conversion: the script's type %s cannot be a %s", box.Type.Name, t.Name)))
	default:
		held.Set(t.Wrappers.Wrap(box))
	}
	return held
}

// NeedsWrapper reports whether a box can be in the interface t only within one of t.Wrappers.
func (t *Type) NeedsWrapper() bool {
	return t.Stored.NumMethod() > 0 && t.Stored != reflect.TypeFor[error]()
}

// NameOf gives the name of the dynamic type of x.
func NameOf(x any) string {
	if box, isBox := Unbox(x); isBox {
		return box.Type.Name
	}
	return fmt.Sprintf("%T", x)
}
