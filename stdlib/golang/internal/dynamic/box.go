package dynamic

import (
	"errors"
	"reflect"
	"slices"
)

// A Box is a value of an own type within an interface. To Lisp it is opaque.
type Box struct {
	Type  *Type `lisp:"-"`
	Value any   `lisp:"-"`
}

// box is promoted to every struct that wraps a Box.
func (b Box) box() Box { return b }

// Unbox finds the box that x is or wraps.
func Unbox(x any) (Box, bool) {
	if wrapper, ok := x.(interface{ box() Box }); ok {
		return wrapper.box(), true
	}
	return Box{}, false
}

// Any gives b as it is kept in an empty interface. That is an error if the script's type is one.
func (b Box) Any() any {
	if !has[func() string](b.Type, "Error") {
		return b
	}
	if has[func() []error](b.Type, "Unwrap") {
		return joinedErrorBox{errorBox{b}}
	}
	return errorBox{b}
}

// Equal is == for interfaces, which may hold one box in different wrappers.
func Equal(x, y any) bool {
	a, xIsBox := Unbox(x)
	b, yIsBox := Unbox(y)
	if !xIsBox || !yIsBox {
		return x == y
	}
	if a.Type == b.Type && !a.Type.Stored.Comparable() {
		panic(Error("runtime error: comparing uncomparable type " + a.Type.Name))
	}
	return a == b
}

// CheckKey panics as a map does if x is of a script's type that cannot be a key.
func CheckKey(x any) {
	if box, isBox := Unbox(x); isBox && !box.Type.Stored.Comparable() {
		panic(Error("runtime error: hash of unhashable type " + box.Type.Name))
	}
}

// Call calls f as Go calls a function: the last argument of a variadic one is a slice.
func Call(f reflect.Value, args []reflect.Value) []reflect.Value {
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

// Dispatch gives what to [Call] for a method of the dynamic value x, and with which arguments.
func Dispatch(x any, name string, args []reflect.Value) (reflect.Value, []reflect.Value) {
	box, isBox := Unbox(x)
	if !isBox {
		method := reflect.ValueOf(x).MethodByName(name)
		if !method.IsValid() {
			panic(Error(NameOf(x) + " has no method " + name))
		}
		return method, args
	}
	method, _ := box.Type.Method(name)
	return method.Func, slices.Concat([]reflect.Value{reflect.ValueOf(box.Value)}, args)
}

// has reports whether t has a method of this name with the signature F.
func has[F any](t *Type, name string) bool {
	method, found := t.Method(name)
	return found && method.Signature.Stored == reflect.TypeFor[F]()
}

// MethodOf gives the method value b.name, or nil if b has no such method with the signature F.
func MethodOf[F any](b Box, name string) F {
	if b.Type == nil && name == "String" {
		// Package flag makes a zero wrapper by reflection, and shows only the defaults that print otherwise.
		method, _ := any(func() string { return "" }).(F)
		return method
	}
	var method F
	if has[F](b.Type, name) {
		call := func(args []reflect.Value) []reflect.Value { return Call(Dispatch(b, name, args)) }
		reflect.ValueOf(&method).Elem().Set(reflect.MakeFunc(reflect.TypeFor[F](), call))
	}
	return method
}

// An errorBox is a box whose type has an Error method. It passes on the methods that package errors looks for.
type errorBox struct{ Box }

func (e errorBox) Error() string { return MethodOf[func() string](e.Box, "Error")() }

func (e errorBox) Unwrap() error {
	if unwrap := MethodOf[func() error](e.Box, "Unwrap"); unwrap != nil {
		return unwrap()
	}
	return nil
}

func (e errorBox) Is(target error) bool {
	is := MethodOf[func(error) bool](e.Box, "Is")
	return is != nil && is(target)
}

func (e errorBox) As(target any) bool {
	as := MethodOf[func(any) bool](e.Box, "As")
	return as != nil && as(target)
}

// Timeout is what os.IsTimeout and a url.Error ask for.
func (e errorBox) Timeout() bool {
	timeout := MethodOf[func() bool](e.Box, "Timeout")
	return timeout != nil && timeout()
}

type joinedErrorBox struct{ errorBox }

func (e joinedErrorBox) Unwrap() []error { return MethodOf[func() []error](e.Box, "Unwrap")() }

// ErrorsIs is errors.Is for scripts. The compiled one would take every box for comparable.
func ErrorsIs(err, target error) bool {
	box, isBox := Unbox(target)
	if !isBox {
		return errors.Is(err, target)
	}
	return anyInTree(err, func(err error) bool {
		if box.Type.Stored.Comparable() && Equal(err, target) {
			return true
		}
		matcher, ok := err.(interface{ Is(error) bool })
		return ok && matcher.Is(target)
	})
}

// ErrorsAs gives errors.As for scripts, whose target may point to a variable of a script's type, or of a compiled
// interface that a script's type implements.
func ErrorsAs(wrappersFor func(reflect.Type) *Wrappers) func(err error, target any) bool {
	return func(err error, target any) bool {
		variable := reflect.ValueOf(Reveal(target))
		var assert func(x any) (reflect.Value, bool)
		switch box, isBox := Unbox(target); {
		case isBox && box.Type.Stored.Kind() == reflect.Pointer:
			variable, assert = reflect.ValueOf(box.Value), box.Type.Elem.Assert
		case variable.Kind() == reflect.Pointer && variable.Elem().Kind() == reflect.Interface:
			assert = assertionTo(variable.Type().Elem(), wrappersFor(variable.Type().Elem()))
		default:
			return errors.As(err, Reveal(target))
		}
		return anyInTree(err, func(err error) bool {
			if found, ok := assert(err); ok {
				variable.Elem().Set(found)
				return true
			}
			matcher, ok := err.(interface{ As(any) bool })
			return ok && matcher.As(target)
		})
	}
}

// assertionTo is [Type.Assert] for a compiled interface of which only reflect knows.
func assertionTo(compiled reflect.Type, wrappers *Wrappers) func(x any) (reflect.Value, bool) {
	return func(x any) (reflect.Value, bool) {
		if box, isBox := Unbox(x); isBox && wrappers != nil {
			return wrappers.Wrap(box), box.Type.Implements(compiled)
		}
		return reflect.ValueOf(x), reflect.TypeOf(x).Implements(compiled)
	}
}

// anyInTree reports whether err, or an error that it wraps, matches.
func anyInTree(err error, matches func(error) bool) bool {
	if err == nil {
		return false
	}
	if matches(err) {
		return true
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return anyInTree(err, matches) })
	}
	return anyInTree(errors.Unwrap(err), matches)
}
