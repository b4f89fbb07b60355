package value

import "unsafe"

// emptyInterface is the layout of an any. Go never moves or frees a type descriptor, so its address
// can be kept as a number, above the kind byte.
type emptyInterface struct {
	descriptor uintptr
	data       unsafe.Pointer
}

// Object makes any Go value a Lisp value, without allocating where x is a pointer. The same pointer
// always gives an eq? value. A nil x or a nil pointer gives #f.
func Object(x any) Value {
	e := (*emptyInterface)(unsafe.Pointer(&x))
	if e.data == nil {
		return False
	}
	return Value{e.data, uint64(e.descriptor)<<8 | uint64(KindObject)}
}

// Object is what the function Object was given, or nil for a value of another kind.
func (v Value) Object() (x any) {
	if v.Is(KindObject) {
		*(*emptyInterface)(unsafe.Pointer(&x)) = emptyInterface{uintptr(v.N >> 8), v.P}
	}
	return x
}

// As gives the Go object in v if it is, or implements, T.
func As[T any](v Value) (T, bool) {
	x, ok := v.Object().(T)
	return x, ok
}

// Holds reports whether v is a Go object that is, or implements, T.
func Holds[T any](v Value) bool {
	_, ok := v.Object().(T)
	return ok
}

// A Container is an object that refers to other values, for whatever walks the heap.
type Container interface {
	Parts(yield func(Value) bool)
}

// An Iterable is an object that a for clause can run over.
type Iterable interface {
	// Iterate starts a pass. Each call of next gives an element, which may be several Values, or
	// Absent at the end. The next call may overwrite several Values.
	Iterate() (next func() (Value, error))
}

// PointerTo is As for a *T, by one comparison. It is nil if v holds anything else.
func PointerTo[T any](v Value) *T {
	var sample any = (*T)(nil)
	if v.N != uint64((*emptyInterface)(unsafe.Pointer(&sample)).descriptor)<<8|uint64(KindObject) || v.IsFlonum() {
		return nil
	}
	return (*T)(v.P)
}
