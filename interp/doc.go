// Package interp is clrepl's interpreter, for embedding in Go programs. Its language is a subset
// of Racket.
//
// A host makes an [Interp] with [New], gives it values and functions with [Interp.Define], runs scripts
// with [Interp.Eval] and [Interp.RunFile], calls their procedures with [Interp.Call], and takes results
// with [Value.Decode]. It adds libraries of its own as a [Module]; clrepl's libraries are written against
// this same API.
//
// # Conversions
//
//	Go                          to Lisp                       from Lisp, also
//	bool                        #t, #f
//	integers, *big.Int          exact integer                 a whole float; a character, for a rune
//	floats                      float                         a fraction, rounded; an integer that fits exactly
//	*big.Rat                    exact number                  a finite float
//	string                      string                        symbol, keyword, path, byte string
//	[]byte                      byte string, shared           string
//	[]float32, []int32, ...     f32vector, ..., shared        cvector, flvector or pointer, shared; list, vector
//	other slices, arrays        list                          any vector
//	map                         immutable hash table          any hash table
//	struct                      hash table with symbol keys   string keys; an instance of a script's struct
//	func                        procedure
//	error                       exn:fail
//	nil                         #f
//	Value                       itself
//
// The key of a field MaxSize is max-size, unless its tag says `lisp:"name"`, or `lisp:"-"` to leave it out.
// A pointer to plain data is followed. A pointer with methods or to unexported fields, a struct with no
// exported field, and a channel pass as they are, opaque to scripts; [Object] makes any value so.
//
// An any receives an int, float64, bool, string, rune, *big.Int, *big.Rat, numeric slice, []any,
// map[string]any, map[any]any, error or opaque object; nil for void; and otherwise the [Value].
//
// A conversion that would lose data is an error that names the argument and the place in it. So is one of
// data that contains itself, is nested more than 10,000 deep, or has more than 2^26 items to copy.
//
// # Functions
//
// A Go function may start with a [context.Context] and an [*Interp], which the interpreter supplies. It may be
// variadic and have several results. A last result of type error is raised in the script, and so is a panic.
//
// A function decoded from a procedure runs as by [Interp.Call], under its first argument if that is a
// context. If the procedure fails, the function returns the error as its last result or, if it has no such
// result, panics with it.
package interp
