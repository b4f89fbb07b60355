// Package symbols lists the compiled packages that interpreted Go can import.
//
// The lists are data that the linker lays out, so a program that runs no Go pays nothing for them at start;
// yaegi's own lists are built in package initialisers.
package symbols

import (
	"go/constant"
	"go/token"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

//go:generate go run ./gen

// A library is a package. Its symbols are functions and typed constants as they are, types as nil pointers to
// them, and variables and untyped constants as one of the types below.
type library struct {
	path, name string
	symbols    []symbol
}

// A wrapper has nil pointers to an interface, and to the struct through which a script's value implements it.
type wrapper struct{ of, is any }

// variants has nil pointers to a wrapper, to the optional interfaces that it lacks, and to the wrappers for their
// combinations, in the order of [dynamic.Wrappers].
type variants struct {
	of                any
	optional, structs []any
}

type symbol struct {
	name  string
	value any
}

type (
	variable   struct{ address any }
	untypedInt int64
	literal    struct {
		kind token.Token
		text string
	}
	untypedUint   uint64
	untypedString string
)

// An UntypedRune is a constant such as utf8.RuneError. Other untyped constants are given as a [constant.Value].
type UntypedRune rune

// BindingPath is the path of the OpenCL binding.
const BindingPath = "github.com/clrepl/clrepl/bindings/opencl"

// ArrayPath is the path of the package of arrays.
const ArrayPath = "github.com/clrepl/clrepl/bindings/array"

func (s symbol) reflected() reflect.Value {
	switch v := s.value.(type) {
	case variable:
		return reflect.ValueOf(v.address).Elem()
	case untypedInt:
		return reflect.ValueOf(constant.MakeInt64(int64(v)))
	case untypedUint:
		return reflect.ValueOf(constant.MakeUint64(uint64(v)))
	case untypedString:
		return reflect.ValueOf(constant.MakeString(string(v)))
	case literal:
		return reflect.ValueOf(constant.MakeFromLiteral(v.text, v.kind, 0))
	}
	return reflect.ValueOf(s.value)
}

// Paths lists the packages.
func Paths() []string {
	var paths []string
	for _, l := range slices.Concat(standard, binding) {
		paths = append(paths, l.path)
	}
	return paths
}

// Package gives the name of the package at path and a new map of its members, or "" and an empty map.
// A variable is addressable, and a type is a nil pointer to it.
func Package(path string) (name string, members map[string]reflect.Value) {
	members = map[string]reflect.Value{}
	for _, l := range slices.Concat(standard, binding) {
		if l.path == path {
			for _, s := range l.symbols {
				members[s.name] = s.reflected()
			}
			return l.name, members
		}
	}
	return "", members
}

// WrappersFor gives the structs through which a box implements the interface t, or nil if there are none.
func WrappersFor(t reflect.Type) *dynamic.Wrappers {
	if t.NumMethod() == 0 {
		return nil
	}
	for _, w := range slices.Concat(standardWrappers, bindingWrappers) {
		if of := reflect.TypeOf(w.of).Elem(); of.NumMethod() == t.NumMethod() && of.Implements(t) {
			return w.withVariants()
		}
	}
	return nil
}

func (w wrapper) withVariants() *dynamic.Wrappers {
	all := &dynamic.Wrappers{Structs: pointees(w.is)}
	for _, v := range standardVariants {
		if v.of == w.is {
			all.Optional = pointees(v.optional...)
			all.Structs = append(all.Structs, pointees(v.structs...)...)
		}
	}
	return all
}

func pointees(pointers ...any) []reflect.Type {
	all := make([]reflect.Type, len(pointers))
	for i, pointer := range pointers {
		all[i] = reflect.TypeOf(pointer).Elem()
	}
	return all
}
