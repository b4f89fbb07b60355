package hostmem

import (
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// number is the bytes of item i of the number type t from p. It is nil in every other case, for
// which the general way knows the result or the error.
func (p *Pointer) number(t *CType, i value.Value) []byte {
	const mostItems = maxOffset / 8
	if !t.isNumber() || !i.IsFixnum() || uint64(i.Int64()) >= mostItems {
		return nil
	}
	data, start := p.block.data, p.offset+i.Int()*t.size
	if start < 0 || t.size > len(data)-start {
		return nil
	}
	return data[start:]
}

func (p *Pointer) quickLoad(t *CType, i value.Value) (value.Value, bool) {
	b := p.number(t, i)
	if b == nil {
		return value.Value{}, false
	}
	return t.decode(b), true
}

func (p *Pointer) quickStore(t *CType, i, v value.Value) (value.Value, bool) {
	b := p.number(t, i)
	return value.Void, b != nil && !p.block.readOnly && t.encode(b, v) == nil
}

func quickPtrRef(args []value.Value) (value.Value, bool) {
	if len(args) == 3 {
		if p, t := value.PointerTo[Pointer](args[0]), value.PointerTo[CType](args[1]); p != nil && t != nil {
			return p.quickLoad(t, args[2])
		}
	}
	return value.Value{}, false
}

// ptrFetch is the vm.Fetching of ptr-ref.
func ptrFetch(between []value.Value) *vm.Fetcher {
	if len(between) != 1 {
		return nil
	}
	t := value.PointerTo[CType](between[0])
	switch {
	case t == nil || !t.isNumber():
		return nil
	case t.kind == kindFloat:
		return &vm.Fetcher{Pointer: value.Object(new(Pointer)), Element: vm.Float32}
	case t.kind == kindInt32:
		return &vm.Fetcher{Pointer: value.Object(new(Pointer)), Element: vm.Int32}
	}
	return &vm.Fetcher{Fetch: func(from, i value.Value) (value.Value, bool) {
		if p := value.PointerTo[Pointer](from); p != nil {
			return p.quickLoad(t, i)
		}
		return value.Value{}, false
	}}
}

// The machine reads a Pointer as a vm.Address. These fail to compile if the layouts part.
var (
	_ [0]byte = [unsafe.Offsetof(Pointer{}.block) - unsafe.Offsetof(vm.Address{}.Memory)]byte{}
	_ [0]byte = [unsafe.Offsetof(Pointer{}.offset) - unsafe.Offsetof(vm.Address{}.Offset)]byte{}
	_ [0]byte = [unsafe.Offsetof(block{}.data)]byte{}
)

func quickPtrSet(args []value.Value) (value.Value, bool) {
	if len(args) == 4 {
		if p, t := value.PointerTo[Pointer](args[0]), value.PointerTo[CType](args[1]); p != nil && t != nil {
			return p.quickStore(t, args[2], args[3])
		}
	}
	return value.Value{}, false
}

// indexed unwraps a vector of this family, if the index i is in range.
func (f family) indexed(vector, i value.Value) *Vector {
	if v := value.PointerTo[Vector](vector); v != nil && v.family == string(f) && uint64(i.Int64()) < uint64(v.length) {
		return v
	}
	return nil
}

func (f family) fetch(vector, i value.Value) (value.Value, bool) {
	if v := f.indexed(vector, i); v != nil {
		return v.start.quickLoad(v.element, i)
	}
	return value.Value{}, false
}

func (f family) quickSet(args []value.Value) (value.Value, bool) {
	if v := f.indexed(args[0], args[1]); v != nil {
		return v.start.quickStore(v.element, args[1], args[2])
	}
	return value.Value{}, false
}
