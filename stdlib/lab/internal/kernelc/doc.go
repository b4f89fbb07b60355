// Package kernelc is the front end from Lisp procedures to the typed IR of package kernelir.
//
// It is a partial evaluator. It runs a procedure's expanded code on values that stand for what the device will have
// (value.go). What is known while compiling folds away: literals, the length of a list, and which procedure or array a
// name stands for. A number that only the device will know is an IR variable, and each operation on it appends a
// statement. A list, a struct or a complex number is its parts, so it costs nothing until it is stored.
//
// Where paths meet, after an if or at the top of a loop, the values that arrive are joined into a pattern
// (pattern.go). A pattern is a value with holes where the arrivals differ, and each hole becomes a variable.
//
// A procedure from outside whose arguments are data becomes a function of the IR (call.go). Any other is evaluated in
// place, and its calls of itself in tail position are jumps (loop.go). A loop is first evaluated with the very values
// that enter it. If those that come round do not fit, the pattern is widened and that loop alone is evaluated again.
// If they have another shape, as a list that grows has, the next turn is written out anew. That is all there is to
// for/list and match.
//
// A first attempt at a loop may meet an error that a later one does not, so an error only ends its path and is noted.
// The first that is left at the end is the answer.
//
// A few discoveries, such as a double in an array, change how all the code is compiled, and start a new pass (unit.go).
//
// A compiled procedure lists what it assumed of the values that it captures (capture.go). A repeated call checks that
// list, which also gathers the arguments, and so needs no notice of redefinitions.
package kernelc
