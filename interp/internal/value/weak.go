package value

import (
	"unsafe"
	"weak"
)

// A Weak refers to a value without keeping it alive. The zero Weak refers to nothing.
type Weak struct {
	pointer weak.Pointer[byte]
	n       uint64
}

// MakeWeak refers to v, which must point into Go's heap.
func MakeWeak(v Value) Weak { return Weak{weak.Make((*byte)(v.P)), v.N} }

// Value gives the value, unless it has been collected.
func (w Weak) Value() (v Value, alive bool) {
	p := w.pointer.Value()
	return Value{P: unsafe.Pointer(p), N: w.n}, p != nil
}
