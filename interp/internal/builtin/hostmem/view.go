package hostmem

import (
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Pointer is a place in a block. It may stray outside, but nothing can be read or written there.
type Pointer struct {
	block    *block
	offset   int
	isOffset bool   // made by ptr-add
	layout   *CType // the struct that it points to, if any
}

func (p *Pointer) String() string {
	switch {
	case p.layout != nil && p.layout.showsFields:
		return p.layout.describe(p)
	case p.isOffset:
		return "#<cpointer+offset>"
	}
	return "#<cpointer>"
}

// EqualTo reports whether other points to the same byte.
func (p *Pointer) EqualTo(other any) bool {
	q, ok := other.(*Pointer)
	if !ok || p.block == q.block {
		return ok && p.offset == q.offset
	}
	// Two blocks may be views of the same bytes. Strays are unequal, as they would give addresses away.
	a, errA := p.span(0, 1)
	b, errB := q.span(0, 1)
	return errA == nil && errB == nil && &a[0] == &b[0]
}

// HashText is the same for all pointers, as one can be moved.
func (*Pointer) HashText() string { return "cpointer" }

// span is the size bytes at offset from p.
func (p *Pointer) span(offset, size int) ([]byte, error) {
	data, start := p.block.data, p.offset+offset
	if start < 0 || size > len(data)-start || data == nil {
		return nil, p.block.refuse(start, size)
	}
	return data[start : start+size], nil
}

func (p *Pointer) writableSpan(offset, size int) ([]byte, error) {
	if p.block.readOnly {
		return nil, exn.New(exn.Contract, "the memory is read-only")
	}
	return p.span(offset, size)
}

func (b *block) refuse(start, size int) error {
	if b.gone != "" {
		return exn.New(exn.Contract, "the memory was %s", b.gone)
	}
	return exn.New(exn.Contract, "out of bounds: %d bytes at offset %d, in a block of %d bytes", size, start, len(b.data))
}

// pointerTo is the start of any host memory value.
func pointerTo(v value.Value) (*Pointer, error) {
	if p, ok := v.Object().(*Pointer); ok {
		return p, nil
	}
	return otherPointerTo(v)
}

func otherPointerTo(v value.Value) (*Pointer, error) {
	if vector, ok := value.As[*Vector](v); ok {
		return &vector.start, nil
	}
	if data, readOnly, ok := inside(v); ok {
		return &Pointer{block: &block{data: data, origin: borrowed, readOnly: readOnly}}, nil
	}
	if v == value.False {
		return nil, exn.New(exn.Contract, "the pointer is NULL (#f)")
	}
	return nil, vm.WrongType("cpointer?", v)
}

// inside is the content of a byte string or an flvector, which is never nil.
func inside(v value.Value) (data []byte, readOnly, ok bool) {
	switch {
	case v.Is(value.KindBytes):
		data, readOnly = v.Bytes().Data, v.Bytes().Immutable
	case v.Is(value.KindFlVector):
		data = bytesOf(v.FlVector().Items)
	default:
		return nil, false, false
	}
	if data == nil {
		data = []byte{}
	}
	return data, readOnly, true
}

// bytesOf is the memory of a slice of numbers.
func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(len(items))*unsafe.Sizeof(items[0]))
}

// IsMemory reports whether v is a pointer, a byte string, a cvector, an ffi vector or an flvector.
func IsMemory(v value.Value) bool {
	return value.Holds[*Pointer](v) || value.Holds[*Vector](v) || v.Is(value.KindBytes) || v.Is(value.KindFlVector)
}

// A View is the bytes of a host memory value: all of a vector or a struct, and from any other
// pointer to the end of its block.
type View struct {
	Bytes    []byte
	Writable bool
	Element  *CType // nil for a plain pointer
	block    *block
}

// ViewOf looks into v.
func ViewOf(v value.Value) (View, error) {
	if data, readOnly, ok := inside(v); ok {
		element := Scalar("uint8")
		if v.Is(value.KindFlVector) {
			element = Scalar("double")
		}
		return View{Bytes: data, Writable: !readOnly, Element: element}, nil
	}
	p, err := pointerTo(v)
	if err != nil {
		return View{}, err
	}
	view := View{Writable: !p.block.readOnly, Element: p.layout, block: p.block}
	size := max(len(p.block.data)-p.offset, 0)
	if vector, ok := value.As[*Vector](v); ok {
		view.Element, size = vector.element, vector.length*vector.element.size
	} else if p.layout != nil {
		size = p.layout.size
	}
	view.Bytes, err = p.span(0, size)
	return view, err
}

// Hold keeps the bytes in place, even if the script frees or drops them, until release is called.
// Any goroutine may call release, and more than once.
func (v View) Hold() (release func()) {
	if v.block == nil || v.block.lease == nil {
		return func() { runtime.KeepAlive(v.Bytes) }
	}
	l := v.block.lease
	l.add(1)
	runtime.KeepAlive(v.block)
	return sync.OnceFunc(func() { l.add(-1) })
}

// Foreign makes a pointer to memory that is not the script's. giveBack, if not nil, is called once,
// on any goroutine, when the memory has been invalidated or is unreachable, and nothing holds it.
func Foreign(data []byte, giveBack func()) *Pointer {
	if data == nil {
		data = []byte{}
	}
	b := &block{data: data, origin: foreign}
	if giveBack != nil {
		b.leased(giveBack)
	}
	return &Pointer{block: b}
}

// Borrowed makes a pointer to the inside of a Go slice.
func Borrowed(data []byte) *Pointer {
	p := Foreign(data, nil)
	p.block.origin = borrowed
	return p
}

// Lasting gives the bytes in a place that Go's collector keeps for as long as they are referred to, and to
// which it moves a large block. If they are a driver's, or a driver is using them, ok is false.
func (v View) Lasting() (data []byte, ok bool) {
	b := v.block
	if b == nil || b.origin == foreign || b.lease == nil {
		return v.Bytes, b == nil || b.origin != foreign
	} else if len(v.Bytes) == 0 || b.lease.isHeld() {
		return v.Bytes, false
	}
	start, moved := int(address(v.Bytes)-address(b.data)), aligned(len(b.data))
	copy(moved, b.data)
	b.lease.end()
	b.data, b.lease = moved, nil
	return moved[start : start+len(v.Bytes)], true
}

// Invalidator gives a function that ends the block that p points into, and does not keep it reachable.
// Later uses fail with "the memory was " and why.
func (p *Pointer) Invalidator() func(why string) {
	reference := weak.Make(p.block)
	return func(why string) {
		if b := reference.Value(); b != nil && b.gone == "" {
			b.end(why)
		}
	}
}
