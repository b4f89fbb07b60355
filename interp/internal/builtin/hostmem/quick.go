package hostmem

import (
	"math"

	"github.com/clrepl/clrepl/interp/internal/value"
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
	switch {
	case b == nil:
		return value.Value{}, false
	case t.kind == kindFloat: // The commonest type is spared the call of decode.
		return value.Float(float64(math.Float32frombits(native.Uint32(b)))), true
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

func quickPtrSet(args []value.Value) (value.Value, bool) {
	if len(args) == 4 {
		if p, t := value.PointerTo[Pointer](args[0]), value.PointerTo[CType](args[1]); p != nil && t != nil {
			return p.quickStore(t, args[2], args[3])
		}
	}
	return value.Value{}, false
}

// indexed is the vector of this family at the front of args, if the index after it is in range.
func (f family) indexed(args []value.Value) *Vector {
	if v := value.PointerTo[Vector](args[0]); v != nil && v.family == string(f) && uint64(args[1].Int64()) < uint64(v.length) {
		return v
	}
	return nil
}

func (f family) quickRef(args []value.Value) (value.Value, bool) {
	if v := f.indexed(args); v != nil {
		return v.start.quickLoad(v.element, args[1])
	}
	return value.Value{}, false
}

func (f family) quickSet(args []value.Value) (value.Value, bool) {
	if v := f.indexed(args); v != nil {
		return v.start.quickStore(v.element, args[1], args[2])
	}
	return value.Value{}, false
}
