package value

import "unsafe"

// A Pair is immutable once a script can see it.
type Pair struct{ Car, Cdr Value }

// A pair never changes, so whether it starts a list is known when it is made. The values that refer to it say so in
// their N, which lets list? answer in constant time at no cost in memory.
const (
	dottedPair = uint64(KindPair)
	listPair   = uint64(KindPair) | 1<<8
)

// Cons makes a pair.
func Cons(car, cdr Value) Value { return (&Pair{car, cdr}).Value() }

// Value wraps p, whose Cdr must be set.
func (p *Pair) Value() Value { return Value{unsafe.Pointer(p), pairKind(p.Cdr)} }

// pairKind is the N of the pairs in front of tail.
func pairKind(tail Value) uint64 {
	if tail.IsList() {
		return listPair
	}
	return dottedPair
}

// Pair unwraps a pair.
func (v Value) Pair() *Pair { return (*Pair)(v.P) }

// IsPair reports whether v is a pair.
func (v Value) IsPair() bool { return v.Is(KindPair) }

// List makes a proper list.
func List(items ...Value) Value { return ListWithTail(items, Null) }

// ListWithTail puts items in front of tail.
func ListWithTail(items []Value, tail Value) Value {
	kind := pairKind(tail)
	for len(items) > 0 {
		batch := make([]Pair, min(len(items), maxBatch))
		start := len(items) - len(batch)
		for i := len(batch) - 1; i >= 0; i-- {
			batch[i].Car, batch[i].Cdr = items[start+i], tail
			tail = Value{unsafe.Pointer(&batch[i]), kind}
		}
		items = items[:start]
	}
	return tail
}

// Pairs of one list are allocated together, which is faster. A live tail then keeps alive at most
// this many of the pairs before it.
const maxBatch = 64

// CopyShort puts a copy of list in front of tail. It declines anything but a list of at most maxBatch elements.
func CopyShort(list, tail Value) (copied Value, ok bool) {
	length, rest := 0, list
	for ; rest.IsPair() && length < maxBatch; rest = rest.Pair().Cdr {
		length++
	}
	if rest != Null || length == 0 {
		return tail, rest == Null
	}
	batch, kind := make([]Pair, length), pairKind(tail)
	for i := range batch {
		batch[i].Car, list = list.Pair().Car, list.Pair().Cdr
		if i > 0 {
			batch[i-1].Cdr = Value{unsafe.Pointer(&batch[i]), kind}
		}
	}
	batch[length-1].Cdr = tail
	return Value{unsafe.Pointer(&batch[0]), kind}, true
}

// A ListBuilder makes a list from front to back. Its zero value is ready.
type ListBuilder struct {
	Expected   int // the final length, if known
	head, last *Pair
	spare      []Pair
	length     int
}

// Add appends v.
func (b *ListBuilder) Add(v Value) {
	if len(b.spare) == 0 {
		batch := b.Expected - b.length
		if batch <= 0 {
			batch = b.length/2 + 1
		}
		b.spare = make([]Pair, min(batch, maxBatch))
	}
	p := &b.spare[0]
	b.spare = b.spare[1:]
	p.Car = v
	if b.last == nil {
		b.head = p
	} else {
		b.last.Cdr = Value{unsafe.Pointer(p), listPair} // Finish corrects this if the list gets a dot.
	}
	b.last = p
	b.length++
}

// Len counts what was added.
func (b *ListBuilder) Len() int { return b.length }

// Finish ends the list with tail, which is Null for a proper list, and returns it.
func (b *ListBuilder) Finish(tail Value) Value {
	if b.last == nil {
		return tail
	}
	b.last.Cdr = tail
	if !tail.IsList() {
		for p := b.head; p != b.last; p = p.Cdr.Pair() {
			p.Cdr.N = dottedPair
		}
	}
	return b.head.Value()
}

// Reverse puts the elements of list, of which there are length, in front of tail in reverse order.
func Reverse(list Value, length int, tail Value) Value {
	for length > 0 {
		batch := make([]Pair, min(length, maxBatch))
		for i := len(batch) - 1; i >= 0; i-- {
			batch[i] = Pair{list.Pair().Car, tail}
			list, tail = list.Pair().Cdr, batch[i].Value()
		}
		length -= len(batch)
	}
	return tail
}

// ListLength counts the pairs of v, and reports whether they end in the empty list.
func ListLength(v Value) (n int, proper bool) {
	for ; v.IsPair(); v = v.Pair().Cdr {
		n++
	}
	return n, v == Null
}

// IsList reports whether v is a proper list.
func (v Value) IsList() bool { return v.N == listPair && v.hasKindByte() || v == Null }

// Elements ranges over the cars of the list v: for x := range v.Elements.
func (v Value) Elements(yield func(Value) bool) {
	for ; v.IsPair() && yield(v.Pair().Car); v = v.Pair().Cdr {
	}
}

// Slice copies the elements of the list v.
func (v Value) Slice() []Value {
	n, _ := ListLength(v)
	items := make([]Value, 0, n)
	for item := range v.Elements {
		items = append(items, item)
	}
	return items
}

// A Vector is a Lisp vector.
type Vector struct {
	Items     []Value
	Immutable bool
}

// NewVector makes a mutable vector that shares items.
func NewVector(items []Value) Value { return (&Vector{Items: items}).Value() }

// Value wraps x.
func (x *Vector) Value() Value { return Tagged(KindVector, unsafe.Pointer(x)) }

// Vector unwraps a vector.
func (v Value) Vector() *Vector { return (*Vector)(v.P) }

// A FlVector is a vector of floats.
type FlVector struct{ Items []float64 }

// NewFlVector makes an flvector that shares items.
func NewFlVector(items []float64) Value {
	return Tagged(KindFlVector, unsafe.Pointer(&FlVector{items}))
}

// FlVector unwraps an flvector.
func (v Value) FlVector() *FlVector { return (*FlVector)(v.P) }

// Bytes is a byte string.
type Bytes struct {
	Data      []byte
	Immutable bool
}

// NewBytes makes a mutable byte string that shares data.
func NewBytes(data []byte) Value { return (&Bytes{Data: data}).Value() }

// Value wraps b.
func (b *Bytes) Value() Value { return Tagged(KindBytes, unsafe.Pointer(b)) }

// Bytes unwraps a byte string.
func (v Value) Bytes() *Bytes { return (*Bytes)(v.P) }

// A Box holds one value. The VM also keeps assigned variables that closures share in boxes.
type Box struct {
	Content   Value
	Immutable bool
}

// NewBox makes a mutable box.
func NewBox(content Value) Value { return (&Box{Content: content}).Value() }

// Value wraps b.
func (b *Box) Value() Value { return Tagged(KindBox, unsafe.Pointer(b)) }

// Box unwraps a box.
func (v Value) Box() *Box { return (*Box)(v.P) }

// Values packs the results of a procedure, which it copies. One result stays itself.
func Values(results ...Value) Value {
	if len(results) == 1 {
		return results[0]
	}
	packed := append([]Value(nil), results...)
	return Tagged(KindValues, unsafe.Pointer(&packed))
}

// Results unpacks what Values packed.
func (v Value) Results() []Value {
	if v.Is(KindValues) {
		return *(*[]Value)(v.P)
	}
	return []Value{v}
}
