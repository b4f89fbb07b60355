// Package typehook has what the types of clrepl's own libraries can do beyond the embedding API. Arrays need it.
//
// A library attaches [Hooks] to an interp.Type with hidden.Set. This package cannot import interp, so it is generic:
// Interp stands for *interp.Interp, and Value for interp.Value.
package typehook

// Hooks give a type a part in the interpreter's own work. Each may be nil.
type Hooks[Interp, Value any] struct {
	// Adopt is given each Go object of the type that a conversion brings to an interpreter. Scripts get its result
	// instead.
	Adopt func(in Interp, v Value) (Value, error)
	// Overload takes over when the signature of a procedure f, in any module, refuses a value of the type. That is
	// how + comes to take arrays. args are arranged as for an interp.Func. It gives interp.Absent to let the refusal
	// stand, and must not give a value for a test such as <, whose result a compiled branch takes for true.
	Overload func(in Interp, f Value, args []Value) (Value, error)
	// Iterate makes the Go objects of the type sequences. It starts a pass over v, in which each call of next gives
	// an element, or interp.Absent at the end.
	Iterate func(in Interp, v Value) (next func() (Value, error))
}
