package vm

import (
	"math"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Fetching lets the compiler make one instruction of a call that reads an element, such as (string-ref s i). It is
// given the constants between the call's first argument and its last, as (ptr-ref p _float i) has its type, and gives
// nil where it has no Fetcher for them.
type Fetching func(between []value.Value) *Fetcher

// A Fetch is like a Quick, but takes its operands where they are, without their being moved to a frame.
type Fetch func(from, index value.Value) (result value.Value, ok bool)

// Only is the Fetching of a builtin with two parameters.
func (f Fetch) Only([]value.Value) *Fetcher { return &Fetcher{Fetch: f} }

// A Fetcher is the short way through a builtin for one call.
type Fetcher struct {
	Fetch Fetch
	// Without a Fetch, the machine itself reads an Element from any object of the same Go type as Pointer.
	// Such objects must start with the fields of an Address.
	Pointer value.Value
	Element Element

	Between []value.Value // set by the compiler, for calling the builtin
}

// An Address is a place in raw memory.
type Address struct {
	Memory *[]byte
	Offset int
}

// An Element is a type of number that the machine can read from raw memory.
type Element uint8

// The elements, which are those that kernels mostly use.
const (
	Float32 Element = iota
	Int32
)

// elementSize is the size in bytes of every Element.
const elementSize = 4

// takes reports whether from is a pointer of the right type, and index too small for its offset to overflow.
func (f *Fetcher) takes(from, index *value.Value) bool {
	const mostElements = math.MaxInt / (2 * elementSize)
	return from.N == f.Pointer.N && from.Is(value.KindObject) && index.IsFixnum() && index.N <= mostElements
}

// element is the bytes of the element at index, or nil if they are not all within the memory.
func (a *Address) element(index int) *[elementSize]byte {
	memory, start := *a.Memory, a.Offset+index*elementSize
	if start < 0 || start > len(memory)-elementSize {
		return nil
	}
	return (*[elementSize]byte)(memory[start : start+elementSize])
}
