package value

import "unsafe"

// A Complex is a number off the real axis. Either both parts are flonums, or both are exact and Imag is not 0.
// Package number keeps that rule, so make one with number.Rectangular. It never changes.
type Complex struct{ Real, Imag Value }

// Value wraps z.
func (z *Complex) Value() Value { return Tagged(KindComplex, unsafe.Pointer(z)) }

// Complex unwraps a complex number.
func (v Value) Complex() *Complex { return (*Complex)(v.P) }

// IsComplex reports whether v is a number that is not real.
func (v Value) IsComplex() bool { return v.Is(KindComplex) }
