// Package interp is clrepl's interpreter, for embedding in Go programs. Its language is a subset
// of Racket.
//
// # For hosts
//
// A host needs few names. It makes an [Interp] with [New] and a [Config], gives it values and functions with
// [Interp.Define], runs scripts with [Interp.Eval] and [Interp.RunFile], finds and calls their procedures with
// [Interp.Lookup] and [Interp.Call], takes results with [Value.Decode], and ends with [Interp.Close]. A failure is
// an [*Error]. A [Module] of [Builtin] declarations gives its functions help text and a name for require, and
// [Expose] opens a struct's fields and methods to scripts.
//
// # For authors of libraries and prompts
//
// The rest is what clrepl's own libraries and prompt are written with.
//
//   - Procedures on Lisp values: [Func], [Type], [Procedure], [Parameter], the constructors and accessors of [Value],
//     [ArgumentError], [ContractErrorf], [Exit] and [Suggest].
//   - Within a builtin: [Interp.Apply], [Interp.Context], [Interp.Site], and to keep the limits [Interp.Spend] and
//     [Interp.Reserve].
//   - State: [Local], [Interp.OnClose] and [Interp.Post].
//   - Files and ports, as far as the Config allows: [Interp.Open], [Interp.ReadText], [Interp.RequireSystem],
//     [Interp.Resolve], [Interp.Origin], [Interp.Reader], [Interp.Stdout], [InputPort] and [OutputPort].
//   - Host memory: [Memory], [CType], [Interp.CVector] and [Interp.Foreign].
//   - Translating procedures to another language: [Code].
//   - A prompt: [Interp.EvalEach], [Interp.Print], [Interp.Expand], [Interp.Help], [Interp.Names],
//     [Interp.Builtins], [Interp.Modules] and [Interp.Unbound].
//
// # Conversions
//
//	Go                          to Lisp                       from Lisp, also
//	bool                        #t, #f
//	integers, *big.Int          exact integer                 a whole float; a character, for a rune
//	floats                      float                         a fraction, rounded; an integer that fits exactly
//	complex64, complex128       inexact complex number        any number, with each part as for floats
//	*big.Rat                    exact number                  a finite float
//	string                      string                        symbol, keyword, path, byte string
//	[]byte                      byte string, shared           string
//	[]float32, []int32, ...     f32vector, ..., shared        cvector, flvector or pointer, shared; list, vector
//	other slices, arrays        list                          any vector
//	map                         immutable hash table          any hash table
//	struct                      hash table with symbol keys   string keys; an instance of a script's struct
//	func                        procedure
//	error                       exn:fail
//	nil                         #f                            'null
//	Value                       itself
//	JSON                        what string->jsexpr gives
//
// The key of a field MaxSize is max-size, and of UserIDs user-ids, unless its tag says `lisp:"name"`, or
// `lisp:"-"` to leave it out.
//
// A pointer to plain data is followed. A pointer with methods or to unexported fields, a struct with no
// exported field, and a channel pass as they are, opaque to scripts; [Object] makes any value so. The hash table
// that a map or a pointer to a struct became is a copy, but goes back to Go as that very map or pointer.
//
// A script's array on a device is an *array.Array of package bindings/array, and passes as it is. It also converts to
// slices, which waits for its elements.
//
// An any receives an int, float64, complex128, bool, string, rune, *big.Int, *big.Rat, numeric slice, []any,
// map[string]any, map[any]any, error or opaque object; nil for void and 'null; and otherwise the [Value].
//
// A conversion that would lose data is an error that names the argument and the place in it. So is one of
// data that contains itself, is nested more than 10,000 deep, or has more than 2^26 items to copy.
//
// # Functions
//
// A Go function may start with a [context.Context] and an [*Interp], which the interpreter supplies. It may be
// variadic and have several results. A last result that is an error, of any type, is raised in the script, and so
// is a panic.
//
// These are called without reflection, which costs several times as much: up to three parameters, or a context and
// up to two with an error result; each an int, int64, time.Duration, float64 or string, where the first may also be
// a pointer to an exposed struct and the second and third are alike; at most one int, int64, float64, string or bool as
// a result, and an error. So is a [Func].
//
// A function decoded from a procedure runs as by [Interp.Call], under its first argument if that is a
// context. If the procedure fails, the function returns the error as its last result or, if it has no such
// result, panics with it.
package interp
