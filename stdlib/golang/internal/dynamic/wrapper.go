package dynamic

import (
	"net/http"
	"reflect"
)

// Wrappers are the structs through which a box implements one compiled interface. Each embeds a [Box].
//
// Compiled code asks some interfaces for more, as io.Copy asks an io.Reader whether it is an io.WriterTo. The answer
// must be that of the script's type, so there is a struct for each combination of such optional interfaces.
type Wrappers struct {
	Optional []reflect.Type
	// Structs is indexed by a set of bits, where bit i stands for Optional[i].
	Structs []reflect.Type
}

// These are optional interfaces that the standard library gives no exported name.
type (
	// A BoolFlag is a flag.Value that may need no argument.
	BoolFlag interface{ IsBoolFlag() bool }
	// An OpaqueImage can tell an encoder that it needs no alpha channel.
	OpaqueImage interface{ Opaque() bool }
	// A WrappedResponse leads an http.ResponseController to the writer within it.
	WrappedResponse interface{ Unwrap() http.ResponseWriter }
)

// Wrap puts b in a new struct with the methods that compiled code may find in it. The result is addressable.
func (w *Wrappers) Wrap(b Box) reflect.Value {
	index := 0
	for i, optional := range w.Optional {
		if b.Type.Implements(optional) {
			index |= 1 << i
		}
	}
	wrapped := reflect.New(w.Structs[index]).Elem()
	wrapped.Field(0).Set(reflect.ValueOf(b))
	return wrapped
}

// Implements reports whether the own type t has the methods of a compiled interface.
func (t *Type) Implements(compiled reflect.Type) bool {
	for required := range compiled.Methods() {
		method, found := t.Method(required.Name)
		if !found || method.Signature.Stored != required.Type {
			return false
		}
	}
	return true
}
