package hostmem

import (
	"encoding/binary"
	"math"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A kind is how a C type is kept in memory.
type kind uint8

const (
	kindInt8 kind = iota
	kindUint8
	kindInt16
	kindUint16
	kindInt32
	kindUint32
	kindInt64
	kindUint64
	kindFloat
	kindDouble
	kindVoid
	kindObject
	kindStruct
	kindDerived
)

// A Conversion turns a value into that of another C type.
type Conversion func(m *vm.Machine, v value.Value) (value.Value, error)

// A CType says how values are laid out in memory. It never changes, so interpreters can share it.
type CType struct {
	kind        kind
	name        string
	size, align int
	least, most int64 // of an integer. As in Racket, a signed type also takes the unsigned range.

	accepts func(value.Value) bool // kindObject: what may be stored, #f included

	base       *CType // kindDerived
	toC, fromC Conversion

	fields      []field // kindStruct
	showsFields bool

	depth int // of types within types
}

// maxTypeDepth bounds the recursion over types that scripts build.
const maxTypeDepth = 100

var scalars = [...]CType{
	numberType(kindInt8, "int8", dtype.Char),
	numberType(kindUint8, "uint8", dtype.UChar),
	numberType(kindInt16, "int16", dtype.Short),
	numberType(kindUint16, "uint16", dtype.UShort),
	numberType(kindInt32, "int32", dtype.Int),
	numberType(kindUint32, "uint32", dtype.UInt),
	numberType(kindInt64, "int64", dtype.Long),
	numberType(kindUint64, "uint64", dtype.ULong),
	numberType(kindFloat, "float", dtype.Float),
	numberType(kindDouble, "double", dtype.Double),
	{kind: kindVoid, name: "void", align: 1},
}

// numberType is the C type that Racket calls _name, and that is kept as s.
func numberType(k kind, name string, s dtype.Scalar) CType {
	t := CType{kind: k, name: name, size: s.Size(), align: s.Size()}
	if !s.IsFloat() {
		t.least, _ = s.Range()
		allBits := uint64(math.MaxUint64) >> (64 - 8*s.Size())
		t.most = int64(min(allBits, math.MaxInt64))
	}
	return t
}

var pointerType = CType{kind: kindObject, name: "pointer", size: objectSize, align: objectSize, accepts: isCPointer}

// Scalar is the type that Racket calls _name, for the names int8 to uint64, float, double and
// pointer. It is nil for any other.
func Scalar(name string) *CType {
	if name == pointerType.name {
		return &pointerType
	}
	for i := range scalars[:kindVoid] {
		if scalars[i].name == name {
			return &scalars[i]
		}
	}
	return nil
}

// Object makes a pointer-sized type that holds the values which pass accepts. #f is NULL.
func Object(name string, accepts func(value.Value) bool) *CType {
	return &CType{kind: kindObject, name: name, size: objectSize, align: objectSize, accepts: accepts}
}

// Derive makes a type that is kept as t, through two conversions.
func (t *CType) Derive(name string, toC, fromC Conversion) *CType {
	return &CType{kind: kindDerived, name: name, size: t.size, align: t.align, base: t, toC: toC, fromC: fromC, depth: t.depth + 1}
}

func (t *CType) String() string { return "#<ctype>" }

// Name is the name of t without its underscore.
func (t *CType) Name() string { return t.name }

// StoredAs reports whether t is the same number in memory as the scalar.
func (t *CType) StoredAs(scalar *CType) bool { return t.kind == scalar.kind }

// Size is in bytes.
func (t *CType) Size() int { return t.size }

// objectMark stands in memory for a pointer or handle, which itself is in the block's objects.
const (
	objectMark = 0xC1C1_C1C1_C1C1_C1C1
	objectSize = 8
)

var native = binary.NativeEndian

// load reads a t at offset from p.
func (t *CType) load(m *vm.Machine, p *Pointer, offset int) (value.Value, error) {
	b, err := p.span(offset, t.size)
	if err != nil {
		return value.Void, err
	}
	switch t.kind {
	case kindObject:
		return t.loadObject(p.block, p.offset+offset, native.Uint64(b))
	case kindStruct:
		return value.Object(&Pointer{block: p.block, offset: p.offset + offset, layout: t}), nil
	case kindDerived:
		v, err := t.base.load(m, p, offset)
		if err != nil {
			return value.Void, err
		}
		return t.fromC(m, v)
	}
	return t.decode(b), nil
}

func (t *CType) isNumber() bool { return t.kind < kindVoid }

func (t *CType) decode(b []byte) value.Value {
	switch t.kind {
	case kindInt8:
		return value.Int(int8(b[0]))
	case kindUint8:
		return value.Int(b[0])
	case kindInt16:
		return value.Int(int16(native.Uint16(b)))
	case kindUint16:
		return value.Int(native.Uint16(b))
	case kindInt32:
		return value.Int(int32(native.Uint32(b)))
	case kindUint32:
		return value.Int(native.Uint32(b))
	case kindInt64:
		return value.Int(int64(native.Uint64(b)))
	case kindUint64:
		return value.Uint(native.Uint64(b))
	case kindFloat:
		return value.Float(float64(math.Float32frombits(native.Uint32(b))))
	case kindDouble:
		return value.Float(math.Float64frombits(native.Uint64(b)))
	}
	return value.Void
}

func (t *CType) loadObject(b *block, offset int, word uint64) (value.Value, error) {
	v, stored := b.objects[offset]
	switch {
	case word == 0:
		return value.False, nil
	case word != objectMark && b.lastCall != nil:
		return b.lastCall.valueAt(t, word)
	case word != objectMark || !stored:
		return value.Void, exn.New(exn.Contract, "no _%s was stored at offset %d; numbers cannot be read as addresses", t.name, offset)
	case !t.accepts(v):
		return value.Void, exn.New(exn.Contract, "offset %d holds %s, which is no _%s", offset, vm.Describe(v), t.name)
	}
	return v, nil
}

// store writes v as a t at offset from p.
func (t *CType) store(m *vm.Machine, p *Pointer, offset int, v value.Value) error {
	b, err := p.writableSpan(offset, t.size)
	if err != nil {
		return err
	}
	switch t.kind {
	case kindObject:
		return t.storeObject(p.block, p.offset+offset, b, v)
	case kindStruct:
		source, err := t.instance(v)
		if err != nil {
			return err
		}
		return move(p, offset, source, 0, t.size)
	case kindDerived:
		if v, err = t.toC(m, v); err != nil {
			return err
		}
		return t.base.store(m, p, offset, v)
	}
	return t.encode(b, v)
}

func (t *CType) encode(b []byte, v value.Value) error {
	word := uint64(v.Int64())
	switch {
	case t.kind == kindFloat && v.IsFlonum():
		native.PutUint32(b, math.Float32bits(float32(v.Float())))
		return nil
	case t.kind == kindDouble && v.IsFlonum():
		word = math.Float64bits(v.Float())
	case t.kind > kindUint64:
		if t.kind == kindVoid || !v.IsReal() {
			return t.misfit(v)
		}
		return t.encode(b, value.Float(number.ToFloat(v)))
	case v.IsFixnum() && t.least <= v.Int64() && v.Int64() <= t.most:
	case t.size == 8 && v.Is(value.KindBignum) && v.BigInt().IsUint64():
		word = v.BigInt().Uint64()
	default:
		return t.misfit(v)
	}
	switch t.size {
	case 1:
		b[0] = byte(word)
	case 2:
		native.PutUint16(b, uint16(word))
	case 4:
		native.PutUint32(b, uint32(word))
	default:
		native.PutUint64(b, word)
	}
	return nil
}

func (t *CType) storeObject(b *block, offset int, word []byte, v value.Value) error {
	switch {
	case !t.accepts(v):
		return t.misfit(v)
	case v == value.False:
		clear(word)
		delete(b.objects, offset)
	case b.c != nil:
		return exn.New(exn.Contract, "a _%s cannot be stored in memory that C gave; use malloc", t.name)
	case b.origin == borrowed:
		return exn.New(exn.Contract, "a byte string or flvector cannot hold a _%s; use malloc", t.name)
	default:
		native.PutUint64(word, objectMark)
		b.keep(offset, v)
	}
	return nil
}

func (b *block) keep(offset int, object value.Value) {
	if b.objects == nil {
		b.objects = map[int]value.Value{}
	}
	b.objects[offset] = object
}

func (t *CType) misfit(v value.Value) error {
	return exn.New(exn.Contract, "given value does not fit primitive C type\n  C type: _%s\n  value: %s", t.name, vm.Describe(v))
}

// holdsObjects reports whether a t is kept as a pointer or handle.
func (t *CType) holdsObjects() bool {
	for t.kind == kindDerived {
		t = t.base
	}
	return t.kind == kindObject
}

// move copies size bytes, and the objects stored among them. The two places may overlap.
func move(to *Pointer, toOffset int, from *Pointer, fromOffset, size int) error {
	source, err := from.span(fromOffset, size)
	if err != nil {
		return err
	}
	target, err := to.writableSpan(toOffset, size)
	if err != nil {
		return err
	}
	copy(target, source)
	if len(from.block.objects) == 0 {
		return nil
	}
	start, moved := from.offset+fromOffset, map[int]value.Value{}
	for i := 0; i+objectSize <= size; i++ {
		if native.Uint64(target[i:]) != objectMark {
			continue
		}
		if object, ok := from.block.objects[start+i]; ok {
			moved[to.offset+toOffset+i] = object
		}
	}
	for offset, object := range moved {
		to.block.keep(offset, object)
	}
	return nil
}
