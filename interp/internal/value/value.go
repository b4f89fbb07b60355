// Package value defines how Lisp values are stored.
package value

import (
	"math"
	"math/big"
	"unsafe"
)

// A Value is two words, so that numbers need no allocation. Go's == on Values is Lisp's eq?.
//
// A fixnum has a nil P, which makes the zero Value the integer 0. A flonum has P == FlonumTag().
// In every other value the low byte of N is the Kind. Only this package and the VM touch the fields.
type Value struct {
	P unsafe.Pointer
	N uint64
}

// A Kind is a representation. Types that the VM need not know are all KindObject.
type Kind uint8

// The kinds.
const (
	KindFixnum Kind = iota
	KindFlonum
	KindBignum
	KindRatnum
	KindComplex
	KindBool
	KindChar
	KindNull
	KindVoid
	KindEOF
	KindSymbol
	KindKeyword
	KindPair
	KindString
	KindBytes
	KindVector
	KindFlVector
	KindBox
	KindStruct
	KindClosure
	KindNative
	KindObject
	KindValues // several results on their way to a receiver; never stored
	KindMarker // Absent and the VM's own markers; never seen by a script
)

// Two kinds of value have a fixed P, so that one comparison with a constant finds them. These are the lowest
// addresses that Go lets a pointer hold. No object lies there, and the collector ignores them.
const (
	flonumTag = 4096
	falseTag  = flonumTag + 1
)

// The address of immediateTag is the P of the other values that point to nothing.
var immediateTag byte

// FlonumTag is the P of every flonum.
func FlonumTag() unsafe.Pointer { return unsafe.Add(nil, flonumTag) }

// The values of which there is one each.
var (
	False = Value{unsafe.Add(nil, falseTag), uint64(KindBool)}
	True  = Value{unsafe.Pointer(&immediateTag), uint64(KindBool)}
	Null  = Value{unsafe.Pointer(&immediateTag), uint64(KindNull)}
	Void  = Value{unsafe.Pointer(&immediateTag), uint64(KindVoid)}
	EOF   = Value{unsafe.Pointer(&immediateTag), uint64(KindEOF)}
	// Absent fills an optional argument that was left out, and a variable before its definition.
	Absent = Value{unsafe.Pointer(&immediateTag), uint64(KindMarker)}
)

// Tagged makes a value of kind k that points to p, which must not be nil.
func Tagged(k Kind, p unsafe.Pointer) Value { return Value{p, uint64(k)} }

// Kind tells how v is stored.
func (v Value) Kind() Kind {
	switch {
	case v.hasKindByte():
		return Kind(v.N)
	case v.IsFixnum():
		return KindFixnum
	}
	return KindFlonum
}

// hasKindByte reports whether v is neither a fixnum nor a flonum, whose N is all number.
func (v Value) hasKindByte() bool { return uintptr(v.P) > flonumTag }

// Is reports whether v has kind k, which must be neither KindFixnum nor KindFlonum.
func (v Value) Is(k Kind) bool { return Kind(v.N) == k && v.hasKindByte() }

// Truthy is true of everything but #f.
func (v Value) Truthy() bool { return uintptr(v.P) != falseTag }

// IsSet reports whether an optional argument was given, and is true.
func (v Value) IsSet() bool { return v != Absent && v.Truthy() }

// Or is v, or fallback where v is Absent.
func (v Value) Or(fallback Value) Value {
	if v == Absent {
		return fallback
	}
	return v
}

// Bool makes #t or #f.
func Bool(b bool) Value {
	if b {
		return True
	}
	return False
}

// Int makes a fixnum. Every int64 is one.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](n T) Value {
	return Value{nil, uint64(n)}
}

// Uint makes an exact integer.
func Uint(n uint64) Value {
	if n <= math.MaxInt64 {
		return Value{nil, n}
	}
	return BigInt(new(big.Int).SetUint64(n))
}

// Float makes a flonum.
func Float(f float64) Value { return Value{FlonumTag(), math.Float64bits(f)} }

// BigInt makes an exact integer, a fixnum where it fits. n must not change afterwards.
func BigInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return Tagged(KindBignum, unsafe.Pointer(n))
}

// Char makes a character.
func Char(r rune) Value {
	return Value{unsafe.Pointer(&immediateTag), uint64(r)<<8 | uint64(KindChar)}
}

// Symbol interns name. The table is weak, so unused symbols are collected.
func Symbol(name string) Value { return Tagged(KindSymbol, intern(name)) }

// Uninterned makes a symbol that is eq? to no other.
func Uninterned(name string) Value { return Tagged(KindSymbol, unsafe.Pointer(&name)) }

// Keyword interns name, which is written without the "#:".
func Keyword(name string) Value { return Tagged(KindKeyword, intern(name)) }

// IsFixnum reports whether v is an integer that fits an int64.
func (v Value) IsFixnum() bool { return v.P == nil }

// IsFlonum reports whether v is a float.
func (v Value) IsFlonum() bool { return uintptr(v.P) == flonumTag }

// IsNumber reports whether v is a number, which may be complex.
func (v Value) IsNumber() bool { return v.Kind() <= KindComplex }

// IsReal reports whether v is a real number.
func (v Value) IsReal() bool { return v.Kind() <= KindRatnum }

// IsProcedure reports whether v can be called.
func (v Value) IsProcedure() bool {
	switch v.Kind() {
	case KindClosure, KindNative:
		return true
	case KindStruct:
		return v.Struct().Type.Procedure != nil
	}
	return false
}

// The accessors below, and those in the other files, assume that the kind was checked.

// Int64 is the value of a fixnum.
func (v Value) Int64() int64 { return int64(v.N) }

// Int is the value of a fixnum.
func (v Value) Int() int { return int(v.N) }

// Float is the value of a flonum.
func (v Value) Float() float64 { return math.Float64frombits(v.N) }

// BigInt is the value of a bignum. Do not change it.
func (v Value) BigInt() *big.Int { return (*big.Int)(v.P) }

// Char is the value of a character.
func (v Value) Char() rune { return rune(v.N >> 8) }

// Name is the text of a symbol or keyword.
func (v Value) Name() string { return *(*string)(v.P) }
