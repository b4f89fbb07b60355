// Package array gives Go programs N-dimensional arrays on OpenCL devices.
//
// [Open] gives a [Device] of an [opencl.Runtime], whose methods make arrays. Shapes, broadcasting, axes and the types
// of results follow NumPy. An operation queues its work and returns; [Array.Read] and [Fetch] wait for it. Memory goes
// back when an array is unreachable, at [Array.Free], or when its runtime is closed.
//
// # Expressions
//
// [Map] and its like take OpenCL C: an expression, which statements may precede, as in "float d = x - y; d * d". It is
// compiled once for each set of types, and its value is converted to the result's type as by an assignment in C.
// A half is a float there, a bool is 0 or 1, and a struct has its fields in lower case. A complex number is a vector of
// two lanes, x and y. complex_mul and complex_div multiply and divide two of them. What C would get wrong by working
// lane by lane, such as z * w, z + 1 or exp(z), is an error.
//
// # Go values
//
// Where a function takes elements as an any, that is a number, a boolean, a struct of those, or slices or fixed arrays
// of them to any depth. The lanes of a vector type are one more dimension. A single slice may also stand for all the
// elements in row-major order. A float type rounds what it is given, and an integer type refuses what it cannot hold.
//
// # Goroutines and contexts
//
// Any goroutine may use any value of this package. The calls on one runtime take turns, and a call keeps its turn
// while it waits for a build or a transfer. The exception is an interpreter's runtime, whose scripts do not take turns:
// use its arrays only while no script runs, or from a function that a script has called.
//
// A call whose context ends gives that context's error. Work that was queued still runs.
package array
