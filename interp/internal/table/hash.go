package table

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A hash looks at no more of a value than this, so that it ends on cyclic data.
const (
	hashedParts = 4096
	hashedDepth = 32
)

const golden = 0x9e3779b97f4a7c15

// Hash is the same for values that are the same under by. It is also the same in every run, unless
// v has a part that is compared by identity and is no symbol or keyword.
func Hash(by Comparison, v value.Value) uint32 {
	if v.IsFixnum() {
		// Small integers are their own hashes, which keeps a trie of them dense and in order.
		return uint32(v.Int64()) ^ uint32(mix(0, uint64(v.Int64()>>32)))
	}
	h := hasher{by: by, parts: hashedParts}
	return uint32(h.add(golden, v, hashedDepth))
}

// quickHash is the hash of mutable tables, whose order does not depend on it. Its top bits are the best.
func quickHash(by Comparison, v value.Value) uint32 {
	if v.IsFixnum() {
		return uint32(uint64(v.Int64()) * golden >> 32)
	}
	return quickHashOther(by, v)
}

func quickHashOther(by Comparison, v value.Value) uint32 {
	switch {
	case by == ByEq, v.Is(value.KindSymbol):
		return uint32(mixIdentity(golden, v))
	case by == ByEqual && v.Is(value.KindString):
		return uint32(mixText(golden, v.Text()))
	}
	return Hash(by, v)
}

type hasher struct {
	by    Comparison
	parts int // how many more may be looked at
}

func (h *hasher) add(sum uint64, v value.Value, depth int) uint64 {
	if h.parts--; h.parts < 0 || depth < 0 {
		return sum
	}
	kind := v.Kind()
	sum += uint64(kind)
	switch kind {
	case value.KindFixnum:
		return mix(sum, uint64(v.Int64()))
	case value.KindFlonum:
		return mixFloat(sum, v.Float())
	case value.KindBignum:
		return mixBig(sum, v.BigInt())
	case value.KindRatnum:
		return mixBig(mixBig(sum, v.Rat().Num()), v.Rat().Denom())
	case value.KindComplex:
		return h.add(h.add(sum, v.Complex().Real, depth), v.Complex().Imag, depth)
	case value.KindBool:
		if v.Truthy() {
			return mix(sum, 1)
		}
		return mix(sum, 0)
	case value.KindNull, value.KindVoid, value.KindEOF:
		return mix(sum, 0)
	case value.KindChar:
		return mix(sum, uint64(v.Char()))
	case value.KindSymbol, value.KindKeyword:
		return mixText(sum, v.Name())
	}
	if h.by != ByEqual {
		return mixIdentity(sum, v)
	}
	return h.addContent(sum, v, depth-1)
}

func (h *hasher) addContent(sum uint64, v value.Value, depth int) uint64 {
	switch v.Kind() {
	case value.KindString:
		return mixText(sum, v.Text())
	case value.KindBytes:
		return mixBytes(sum, v.Bytes().Data)
	case value.KindFlVector:
		for _, f := range v.FlVector().Items {
			sum = mixFloat(sum, f)
		}
		return sum
	case value.KindPair:
		for ; v.IsPair() && h.parts > 0; v = v.Pair().Cdr {
			sum = h.add(sum, v.Pair().Car, depth)
		}
		return h.add(sum, v, depth)
	case value.KindVector:
		return h.addAll(sum, v.Vector().Items, depth)
	case value.KindBox:
		return h.add(sum, v.Box().Content, depth)
	case value.KindStruct:
		if s := v.Struct(); s.Type.Equality != nil {
			return mix(sum, uint64(s.Type.Equality.Hash(v)))
		} else if isTransparent(s.Type) {
			return h.addAll(mixText(sum, s.Type.Name), s.Fields, depth)
		}
	}
	switch x := v.Object().(type) {
	case *value.MutablePair:
		return h.add(h.add(sum, x.Car, depth), x.Cdr, depth)
	case *Table:
		return h.addTable(sum, x, depth)
	case *Set:
		return h.addTable(sum, x.Members, depth)
	case Comparable:
		return mixText(sum, x.HashText())
	}
	return mixIdentity(sum, v)
}

func (h *hasher) addAll(sum uint64, items []value.Value, depth int) uint64 {
	for i := 0; i < len(items) && h.parts > 0; i++ {
		sum = h.add(sum, items[i], depth)
	}
	return mix(sum, uint64(len(items)))
}

// addTable gives each entry an equal share of the parts, so that their order does not matter.
func (h *hasher) addTable(sum uint64, t *Table, depth int) uint64 {
	share, total := h.parts/(t.count+1), uint64(t.count)
	if share > 0 {
		for key, v := range t.All {
			each := hasher{by: t.by, parts: share}
			keySum := each.add(golden, key, depth)
			each.by = ByEqual
			total += each.add(keySum, v, depth)
			h.parts -= share - max(each.parts, 0)
		}
	}
	return mix(sum, total)
}

func mix(sum, word uint64) uint64 {
	high, low := bits.Mul64(sum^word, golden)
	return high ^ low
}

// Go does not move what is on its heap, so an address can stand for an identity.
func mixIdentity(sum uint64, v value.Value) uint64 { return mix(sum+v.N, uint64(uintptr(v.P))) }

func mixFloat(sum uint64, f float64) uint64 {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return mix(sum, math.Float64bits(f))
}

func mixBig(sum uint64, n *big.Int) uint64 {
	for _, word := range n.Bits() {
		sum = mix(sum, uint64(word))
	}
	return mix(sum, uint64(n.Sign()))
}

func mixText(sum uint64, text string) uint64 {
	return mixBytes(sum, unsafe.Slice(unsafe.StringData(text), len(text)))
}

func mixBytes(sum uint64, data []byte) uint64 {
	last := uint64(len(data))
	for ; len(data) >= 8; data = data[8:] {
		sum = mix(sum, binary.LittleEndian.Uint64(data))
	}
	for _, b := range data {
		last = last<<8 | uint64(b)
	}
	return mix(sum, last)
}
