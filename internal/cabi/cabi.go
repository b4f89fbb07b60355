// Package cabi describes a call of a C function as plain data, so that the interpreter can prepare one without cgo, and
// any process can make it.
//
// A [Call] names the function and its types, and carries blocks of memory. The first blocks hold the arguments
// themselves, and the rest are what those point to. No block holds an address yet, since only the process that makes
// the call knows where the blocks lie: a [Link] says where to put one. In the same way a call only marks the places of
// OpenCL handles, which the binding fills in.
//
// The interpreter builds calls in its package hostmem. Package libffi makes them, in this process or in the one of an
// isolated OpenCL driver. Package foreign grants that to scripts.
package cabi

import (
	"context"
	"encoding/binary"
)

// A Kind is one of C's basic types.
type Kind uint8

// The kinds.
const (
	Void Kind = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float
	Double
	Pointer
	Struct
)

// A Type is a C type. A struct has the layout that C gives its fields.
type Type struct {
	Kind   Kind
	Size   int
	Fields []Type
}

// OpenCLLibrary stands, as a Function's Library, for the OpenCL library that the binding has loaded.
const OpenCLLibrary = "<OpenCL>"

// A Function is a symbol in a library or, if Symbol is empty, an address in the process that makes the call.
type Function struct {
	Library string // empty for the symbols that the process has already
	Symbol  string
	Address uint64
}

// A Place is a byte in one of a call's blocks.
type Place struct{ Block, Offset int }

// A Link is a pointer, at one place, to another.
type Link struct{ At, To Place }

// A Block is a run of memory that the function may read, and write unless it is ReadOnly.
type Block struct {
	Data     []byte
	ReadOnly bool
}

// A Call is one call of a C function.
type Call struct {
	Function Function
	Result   Type
	Params   []Type
	Variadic bool
	Fixed    int // how many of the Params of a variadic function come before its dots

	Blocks  []Block // one for each of the Params, and then any others
	Links   []Link
	Handles []Place
}

// Word reads the pointer or handle at a place.
func (c *Call) Word(at Place) uint64 {
	return binary.NativeEndian.Uint64(c.Blocks[at.Block].Data[at.Offset:])
}

// Fill puts a pointer or handle at a place, for the time of the call. Afterwards restore puts back what was there,
// unless the function has stored another word.
func (c *Call) Fill(at Place, word uint64) (restore func()) {
	place, before := c.Blocks[at.Block].Data[at.Offset:], c.Word(at)
	binary.NativeEndian.PutUint64(place, word)
	return func() {
		if binary.NativeEndian.Uint64(place) == word {
			binary.NativeEndian.PutUint64(place, before)
		}
	}
}

// A Reply is the outcome of a call. What the function wrote is in the call's own blocks.
type Reply struct {
	Refusal   string // why the call was not made, if it was not
	Result    []byte
	Errno     int
	Addresses []uint64 // where each block lay
}

// A Process is a place to make calls in. Two are the same process if they are equal.
type Process interface {
	// Call makes a call. It has an OpenCL object for each of its Handles.
	Call(ctx context.Context, call *Call, objects []any) (Reply, error)
	// Adopt gives the OpenCL object for a handle that a call has made. typeName is C's, such as cl_event.
	Adopt(typeName string, handle uint64) (any, error)
	// Remote reports whether its addresses mean nothing in this process.
	Remote() bool
}

// DriverProcess gives the process that the driver of an *opencl.Runtime is in now. Package opencl sets it, so that
// calls into C need no method in its public API.
var DriverProcess func(runtime any) Process

// A Grant is the right to call C. An interpreter can make no call without one.
type Grant interface {
	// Find loads a library into this process, and gives the address of a symbol. An empty symbol gives 0.
	Find(library, symbol string, global bool) (uint64, error)
	// Memory is the bytes from an address of this process onward, with no known end. It is nil if there can be none.
	Memory(address uint64) []byte
	// Process is this process, or with openCL the one that the OpenCL driver is in.
	Process(openCL bool) Process
}
