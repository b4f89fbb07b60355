package interp

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Value is a Lisp value. Go's == is Lisp's eq?, and the zero Value is the integer 0.
// An accessor gives Go's zero value where the Value is of another kind.
type Value struct{ v value.Value }

func wrapAll(values []value.Value) []Value {
	return unsafe.Slice((*Value)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

func unwrapAll(values []Value) []value.Value {
	return unsafe.Slice((*value.Value)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// The values of which there is one each.
var (
	True  = Value{value.True}
	False = Value{value.False}
	Null  = Value{value.Null} // the empty list
	Void  = Value{value.Void}
	EOF   = Value{value.EOF}
	// Absent is what a builtin gets for an optional argument that was left out. It must not give it to a script.
	Absent = Value{value.Absent}
)

// A Kind is a sort of Value.
type Kind uint8

// The kinds.
const (
	KindOther   Kind = iota
	KindInteger      // exact, of any size
	KindRational
	KindFloat
	KindBool
	KindChar
	KindNull
	KindSymbol
	KindKeyword
	KindPair
	KindString
	KindBytes
	KindVector
	KindHash
	KindProcedure
	KindObject  // a Go value
	KindComplex // a number that is not real
)

var kinds = [...]Kind{
	value.KindFixnum: KindInteger, value.KindBignum: KindInteger, value.KindRatnum: KindRational, value.KindFlonum: KindFloat,
	value.KindBool: KindBool, value.KindChar: KindChar, value.KindNull: KindNull, value.KindSymbol: KindSymbol,
	value.KindKeyword: KindKeyword, value.KindPair: KindPair, value.KindString: KindString, value.KindBytes: KindBytes,
	value.KindVector: KindVector, value.KindClosure: KindProcedure, value.KindNative: KindProcedure,
	value.KindObject: KindObject, value.KindComplex: KindComplex, value.KindMarker: KindOther,
}

// Kind tells what sort of value v is.
func (v Value) Kind() Kind {
	switch kind := v.v.Kind(); {
	case kind == value.KindObject && value.Holds[*table.Table](v.v):
		return KindHash
	case kind == value.KindStruct && v.v.IsProcedure():
		return KindProcedure
	default:
		return kinds[kind]
	}
}

// Int makes an exact integer.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](n T) Value {
	if n < 0 {
		return Value{value.Int(int64(n))}
	}
	return Value{value.Uint(uint64(n))}
}

// Float makes a floating-point number.
func Float(f float64) Value { return Value{value.Float(f)} }

// Complex makes an inexact complex number.
func Complex(z complex128) Value { return Value{number.FromComplex(z)} }

// Bool makes #t or #f.
func Bool(b bool) Value { return Value{value.Bool(b)} }

// String makes a string. Bytes that are not UTF-8 become U+FFFD.
func String(s string) Value { return Value{value.NewString(port.ValidText(s))} }

// Bytes makes a byte string that shares data.
func Bytes(data []byte) Value { return Value{value.NewBytes(data)} }

// Symbol makes a symbol.
func Symbol(name string) Value { return Value{value.Symbol(port.ValidText(name))} }

// Cons makes a pair.
func Cons(car, cdr Value) Value { return Value{value.Cons(car.v, cdr.v)} }

// List makes a list.
func List(items ...Value) Value { return Value{value.List(unwrapAll(items)...)} }

// Vector makes a vector that shares items.
func Vector(items ...Value) Value { return Value{value.NewVector(unwrapAll(items))} }

// Hash makes an immutable hash table of keys and values, which alternate.
func Hash(keysAndValues ...Value) Value {
	t := table.NewPersistent(table.ByEqual)
	for rest := keysAndValues; len(rest) > 1; rest = rest[2:] {
		t.Put(rest[0].v, rest[1].v)
	}
	return Value{t.Value()}
}

// Values packs several results, for a builtin to return.
func Values(results ...Value) Value { return Value{value.Values(unwrapAll(results)...)} }

// Object makes a Go value opaque to scripts. The same pointer always gives an eq? value, and a nil
// one gives #f. It prints through its String method.
func Object(x any) Value { return Value{value.Object(x)} }

// Or is v, or fallback where v is Absent.
func (v Value) Or(fallback Value) Value { return Value{v.v.Or(fallback.v)} }

// Truthy is true of everything but #f.
func (v Value) Truthy() bool { return v.v.Truthy() }

// Int64 is the value of an exact integer, if v is one that fits.
func (v Value) Int64() (n int64, ok bool) {
	if !v.v.IsFixnum() {
		return 0, false
	}
	return v.v.Int64(), true
}

// Uint64 is the value of an exact integer, if v is one that fits.
func (v Value) Uint64() (n uint64, ok bool) {
	if v.v.IsFixnum() && v.v.Int64() >= 0 {
		return uint64(v.v.Int64()), true
	} else if v.v.Is(value.KindBignum) && v.v.BigInt().IsUint64() {
		return v.v.BigInt().Uint64(), true
	}
	return 0, false
}

// Int is Int64 for an argument that a signature has checked.
func (v Value) Int() int {
	n, _ := v.Int64()
	return int(n)
}

// Float is the float nearest to any real number. For a complex number it is NaN.
func (v Value) Float() float64 {
	switch {
	case v.v.IsReal():
		return number.ToFloat(v.v)
	case v.v.IsComplex():
		return math.NaN()
	}
	return 0
}

// Complex is the complex128 nearest to any number.
func (v Value) Complex() complex128 {
	if !v.v.IsNumber() {
		return 0
	}
	return number.ToComplex(v.v)
}

// Text is the content of a string or byte string, or the name of a symbol or keyword.
func (v Value) Text() string {
	switch v.v.Kind() {
	case value.KindString:
		return v.v.Text()
	case value.KindBytes:
		return string(v.Bytes())
	case value.KindSymbol, value.KindKeyword:
		return v.v.Name()
	}
	return ""
}

// Path is the file name in a string or a path: an object with a method DisplayString() string.
func (v Value) Path() (name string, ok bool) {
	if path, ok := value.As[interface{ DisplayString() string }](v.v); ok {
		return path.DisplayString(), true
	}
	if !v.v.Is(value.KindString) {
		return "", false
	}
	return v.v.Text(), true
}

// Bytes is the memory of a byte string.
func (v Value) Bytes() []byte {
	if !v.v.Is(value.KindBytes) {
		return nil
	}
	return v.v.Bytes().Data
}

// Pair takes a pair apart.
func (v Value) Pair() (car, cdr Value, ok bool) {
	if !v.v.IsPair() {
		return Void, Void, false
	}
	return Value{v.v.Pair().Car}, Value{v.v.Pair().Cdr}, true
}

// Items are the elements of a list, copied, or of a vector, shared.
func (v Value) Items() (items []Value, ok bool) {
	if v.v.Is(value.KindVector) {
		return wrapAll(v.v.Vector().Items), true
	} else if !v.v.IsList() {
		return nil, false
	}
	return wrapAll(v.v.Slice()), true
}

// Entries ranges over a hash table: for key, value := range v.Entries.
func (v Value) Entries(yield func(key, value Value) bool) {
	if t, ok := value.As[*table.Table](v.v); ok {
		t.All(func(key, held value.Value) bool { return yield(Value{key}, Value{held}) })
	}
}

// Results unpacks the result of a script that gave several values, or none.
func (v Value) Results() []Value { return wrapAll(v.v.Results()) }

// Object is what was given to [Object], or as the data of a [Procedure].
func (v Value) Object() any {
	if n := vm.AsNative(v.v); n != nil {
		return n.Data
	}
	return v.v.Object()
}

// String prints v as an error message would: cut short if it is long.
func (v Value) String() string {
	if v.v.Is(value.KindValues) {
		text := "(values"
		for _, result := range v.Results() {
			text += " " + result.String()
		}
		return text + ")"
	}
	return vm.Describe(v.v)
}
