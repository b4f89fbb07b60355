// Package symbols lists the compiled packages that interpreted Go can import.
//
// The lists are data that the linker lays out, so a program that runs no Go pays nothing for them at start;
// yaegi's own lists are built in package initialisers.
package symbols

import (
	"go/constant"
	"go/token"
	"path"
	"reflect"
	"sync"
)

//go:generate go run ./gen

// A library is a package. Its symbols are functions and typed constants as they are, types as nil pointers to
// them, and variables and untyped constants as one of the types below.
type library struct {
	path, name string
	symbols    []symbol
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

// All has the symbols of each package, under its path and name as yaegi wants them: "math/rand/rand".
// It must not be changed.
var All = sync.OnceValue(func() map[string]map[string]reflect.Value {
	all := map[string]map[string]reflect.Value{}
	for _, libraries := range [][]library{standard, binding} {
		for _, l := range libraries {
			values := make(map[string]reflect.Value, len(l.symbols))
			for _, s := range l.symbols {
				values[s.name] = s.reflected()
			}
			all[path.Join(l.path, l.name)] = values
		}
	}
	return all
})
