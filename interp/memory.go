package interp

import (
	"errors"
	"reflect"
	"strconv"

	"github.com/clrepl/clrepl/interp/internal/builtin/hostmem"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Sizer is an opaque Go value that counts toward [Config.MaxMemory] while a script holds it. MemorySize gives the
// bytes that it keeps alive. It is called on the interpreter's goroutine, at any point of a script.
type Sizer interface{ MemorySize() int }

// Memory is a view of a script's host memory.
type Memory struct {
	// Bytes is all of a vector or a struct, and from any other pointer to the end of its block.
	// It is valid until the script runs again, or while it is held.
	Bytes    []byte
	Writable bool
	// Element is the type of the items, or the zero CType for a plain pointer.
	Element CType

	view hostmem.View
}

// IsMemory reports whether v is a pointer, a byte string, a cvector, an ffi vector or an flvector.
func (v Value) IsMemory() bool { return hostmem.IsMemory(v.v) }

// Memory looks into v. It fails if v is no host memory, or has been freed or unmapped.
func (v Value) Memory() (Memory, error) {
	view, err := hostmem.ViewOf(v.v)
	return Memory{Bytes: view.Bytes, Writable: view.Writable, Element: CType{view.Element}, view: view}, err
}

// Hold keeps the bytes valid, even if the script frees or drops them, until release is called.
// Any goroutine may call release, and more than once. Small blocks lie in Go's heap, and must
// also be pinned while C has their address.
func (m Memory) Hold() (release func()) { return m.view.Hold() }

// Foreign gives a script memory that is not its own, such as a mapped buffer. With the zero CType
// it is a pointer; with another, a vector of the items that fit: an ffi vector such as an f32vector
// where there is one for the type, and else a cvector.
//
// After invalidate, each use of it fails with "the memory was " and why. giveBack, if not nil, is
// called once, on any goroutine, when the memory is invalid or unreachable and nothing holds it.
func (in *Interp) Foreign(data []byte, element CType, giveBack func()) (v Value, invalidate func(why string)) {
	p := hostmem.Foreign(data, giveBack)
	if element.t == nil {
		return Object(p), p.Invalidator()
	}
	return Object(hostmem.Over(in.machine, p, element.t)), p.Invalidator()
}

// share makes a vector over data: an f32vector for float32, a byte string for uint8, and so on.
func (in *Interp) share(data []byte, element reflect.Type) Value {
	if element.Kind() == reflect.Uint8 {
		return Bytes(data)
	}
	return Object(hostmem.Over(in.machine, hostmem.Borrowed(data), scalarOf(element).t))
}

// scalarOf is the C type of a Go number.
func scalarOf(t reflect.Type) CType {
	switch kind := t.Kind(); {
	case kind == reflect.Float32:
		return Scalar("float")
	case kind == reflect.Float64:
		return Scalar("double")
	case kind <= reflect.Int64:
		return Scalar("int" + strconv.Itoa(t.Bits()))
	}
	return Scalar("uint" + strconv.Itoa(t.Bits()))
}

// CVector makes a cvector of items.
func (in *Interp) CVector(element CType, items ...Value) (Value, error) {
	v, err := hostmem.NewCVector(in.machine, element.t, unwrapAll(items))
	return Value{v}, err
}

// Elements is [Value.Items] for cvectors and ffi vectors as well, whose elements it copies.
// For any other v, the error is [ErrNoElements].
func (in *Interp) Elements(v Value) ([]Value, error) {
	if items, ok := v.Items(); ok {
		return items, nil
	}
	vector, ok := value.As[*hostmem.Vector](v.v)
	if !ok {
		return nil, ErrNoElements
	}
	items, err := vector.Items(in.machine)
	return wrapAll(items), err
}

// ErrNoElements is what [Interp.Elements] says of a value that is no list or vector.
var ErrNoElements = errors.New("not a list or a vector")
