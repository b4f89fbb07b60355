package interp

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/internal/hidden"
	"github.com/clrepl/clrepl/interp/internal/builtin/hostmem"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Decode converts v, as the package comment describes, and stores it where target points. If it fails,
// nothing is stored. Fields of a struct that v does not mention keep their values.
func (v Value) Decode(target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return publicError(exn.Plain(exn.Contract, "Decode needs a pointer that is not nil, and was given a %T", target))
	}
	result := reflect.New(pointer.Type().Elem()).Elem()
	result.Set(pointer.Elem())
	var d decoder
	if err := d.decode(v.v, result); err != nil {
		return publicError(located(err, "decoding a %s", result.Type()))
	}
	pointer.Elem().Set(result)
	return nil
}

// A decoder makes Go values of Lisp values.
type decoder struct {
	in *Interp // nil in Decode
	// If lends, the results are needed only until release, so even a driver's memory can be shared.
	lends bool
	holds []func()
	traversal[decoding, reflect.Value]
}

type decoding struct {
	from value.Value
	to   reflect.Type
}

func (d *decoder) release() {
	for _, release := range d.holds {
		release()
	}
}

var (
	valueType  = reflect.TypeFor[Value]()
	errorType  = reflect.TypeFor[error]()
	bigIntType = reflect.TypeFor[*big.Int]()
	bigRatType = reflect.TypeFor[*big.Rat]()
)

func mismatch(v value.Value, expected string) error {
	if x, prints := hostObject(v).(fmt.Stringer); prints { // perhaps like what was expected, as a device's array does
		return faultf("expected %s, given the %T %s", expected, x, Value{v})
	}
	return faultf("expected %s, given %s", expected, Value{v})
}

func (d *decoder) decode(v value.Value, to reflect.Value) error {
	if decodeScalar(v, to) {
		return nil
	}
	t := to.Type()
	if t == valueType {
		*(*Value)(to.Addr().UnsafePointer()) = Value{v}
		return nil
	}
	if x := hostObject(v); x != nil && reflect.TypeOf(x).AssignableTo(t) {
		to.Set(reflect.ValueOf(x))
		return nil
	}
	if hash, ok := value.As[*table.Table](v); ok && reflect.TypeOf(hash.Origin()) == t {
		to.Set(reflect.ValueOf(hash.Origin()))
		return nil
	}
	switch kind := t.Kind(); {
	case isNumeric(t):
		return decodeNumber(v, to)
	case to.CanComplex():
		return decodeComplex(v, to)
	case kind == reflect.Bool && v.Is(value.KindBool):
		to.SetBool(v.Truthy())
	case kind == reflect.Bool:
		return mismatch(v, "#t or #f")
	case kind == reflect.String:
		text, ok := textOf(v)
		if !ok {
			return mismatch(v, "a string")
		}
		to.SetString(text)
	case kind == reflect.Interface && t.NumMethod() == 0:
		return d.natural(v, to)
	case (v == value.False || v == jsonNull) && (isNilable(kind) || kind == reflect.Slice || kind == reflect.Map):
		to.SetZero()
	case t == errorType && exn.Base.Instance(v) != nil:
		to.Set(reflect.ValueOf(publicError(exn.Raise(v, ""))))
	case t == bigIntType && number.IsExactInteger(v):
		to.Set(reflect.ValueOf(new(big.Int).Set(number.ToBig(v))))
	case t == bigRatType && v.IsReal() && number.IsFinite(v):
		to.Set(reflect.ValueOf(new(big.Rat).Set(number.ToRat(number.Exact(v)))))
	case kind == reflect.Func:
		return d.function(v, to)
	default:
		return d.container(v, to)
	}
	return nil
}

// decodeScalar is a short cut for what needs only unwrapping. It reports whether it stored v.
func decodeScalar(v value.Value, to reflect.Value) bool {
	switch {
	case v.IsFlonum() && to.Kind() == reflect.Float64:
		to.SetFloat(v.Float())
	case v.IsFixnum() && to.CanInt() && !to.OverflowInt(v.Int64()):
		to.SetInt(v.Int64())
	case v.IsFixnum() && to.CanUint() && v.Int64() >= 0 && !to.OverflowUint(uint64(v.Int64())):
		to.SetUint(uint64(v.Int64()))
	case v.Is(value.KindString) && to.Kind() == reflect.String:
		to.SetString(v.Text())
	default:
		return false
	}
	return true
}

// hostObject is the Go value in v, unless that is one of the interpreter's own.
func hostObject(v value.Value) any {
	x := Value{v}.Object()
	if x == nil || vm.IsInternal(reflect.TypeOf(x)) {
		return nil
	}
	return x
}

func textOf(v value.Value) (text string, ok bool) {
	switch v.Kind() {
	case value.KindSymbol, value.KindKeyword, value.KindBytes:
		return Value{v}.Text(), true
	}
	return Value{v}.Path()
}

func decodeNumber(v value.Value, to reflect.Value) error {
	if v.Is(value.KindChar) && to.Kind() == reflect.Int32 {
		v = value.Int(v.Char())
	}
	if v.IsComplex() {
		return mismatch(v, "a real number")
	}
	if !v.IsNumber() {
		return mismatch(v, "a number")
	}
	if to.CanFloat() {
		return decodeFloat(v, to)
	}
	exact := Value{v}
	if v.IsFlonum() && number.IsFinite(v) {
		exact.v = number.Exact(v)
	}
	if n, ok := exact.Int64(); ok && to.CanInt() && !to.OverflowInt(n) {
		to.SetInt(n)
	} else if n, ok := exact.Uint64(); ok && to.CanUint() && !to.OverflowUint(n) {
		to.SetUint(n)
	} else {
		return misfit(v, to)
	}
	return nil
}

// decodeFloat lets a fraction round, as all arithmetic on floats does, but no integer change.
func decodeFloat(v value.Value, to reflect.Value) error {
	to.SetFloat(number.ToFloat(v))
	stored := to.Float()
	if math.IsInf(stored, 0) && number.IsFinite(v) || stored == 0 && number.Sign(v) != 0 {
		return misfit(v, to)
	}
	if number.IsExactInteger(v) {
		if order, _ := number.Compare(v, value.Float(stored)); order != 0 {
			return misfit(v, to)
		}
	}
	return nil
}

// decodeComplex stores each part of any number under the rules for floats.
func decodeComplex(v value.Value, to reflect.Value) error {
	if !v.IsNumber() {
		return mismatch(v, "a number")
	}
	part := reflect.New(reflect.TypeFor[float64]()).Elem()
	if to.Kind() == reflect.Complex64 {
		part = reflect.New(reflect.TypeFor[float32]()).Elem()
	}
	x, y := number.Coordinates(v)
	if decodeFloat(x, part) != nil || decodeFloat(y, part) != nil {
		return misfit(v, to)
	}
	to.SetComplex(number.ToComplex(v))
	return nil
}

func misfit(v value.Value, to reflect.Value) error {
	return faultf("%s does not fit in %s", Value{v}, to.Kind())
}

// natural fills an interface with the Go type that is nearest to v.
func (d *decoder) natural(v value.Value, to reflect.Value) error {
	if v == value.Void || v == jsonNull {
		to.SetZero()
		return nil
	}
	x := reflect.New(naturalType(v)).Elem()
	err := d.decode(v, x)
	to.Set(x)
	return err
}

var naturalTypes = map[value.Kind]reflect.Type{
	value.KindFixnum: reflect.TypeFor[int](), value.KindBignum: bigIntType, value.KindRatnum: bigRatType,
	value.KindFlonum: reflect.TypeFor[float64](), value.KindBool: reflect.TypeFor[bool](), value.KindChar: reflect.TypeFor[rune](),
	value.KindString: reflect.TypeFor[string](), value.KindSymbol: reflect.TypeFor[string](), value.KindNull: reflect.TypeFor[[]any](),
	value.KindVector: reflect.TypeFor[[]any](), value.KindValues: reflect.TypeFor[[]any](),
	value.KindComplex: reflect.TypeFor[complex128](),
}

var sharedTypes = []reflect.Type{
	reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](), reflect.TypeFor[float32](),
	reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](), reflect.TypeFor[float64](),
}

func naturalType(v value.Value) reflect.Type {
	if t := naturalTypes[v.Kind()]; t != nil {
		return t
	} else if v.IsList() {
		return reflect.TypeFor[[]any]()
	} else if exn.Base.Instance(v) != nil {
		return errorType
	} else if value.Holds[*table.Table](v) {
		for key := range (Value{v}).Entries {
			if kind := key.Kind(); kind != KindString && kind != KindSymbol {
				return reflect.TypeFor[map[any]any]()
			}
		}
		return reflect.TypeFor[map[string]any]()
	} else if hostmem.IsMemory(v) {
		view, _ := hostmem.ViewOf(v)
		for _, element := range sharedTypes {
			if view.Element != nil && view.Element.StoredAs(scalarOf(element).t) {
				return reflect.SliceOf(element)
			}
		}
	}
	return valueType
}

// A deviceArray is what the public array.Array hides, which this package cannot import.
type deviceArray interface {
	Size() int
	Decode(ctx context.Context, target any) error
}

// fetch reads the elements of an array from its device.
func (d *decoder) fetch(from deviceArray, to reflect.Value) error {
	ctx := context.Background()
	if d.in != nil {
		ctx = d.in.Context()
		if err := d.in.Reserve(from.Size(), 1); err != nil {
			return err
		}
	}
	err := from.Decode(ctx, to.Addr().Interface())
	if err != nil && ctx.Err() == nil {
		return faultf("%v", err)
	}
	return err
}

func (d *decoder) container(v value.Value, to reflect.Value) error {
	from, isArray := hidden.Get(hostObject(v)).(deviceArray)
	if isArray && (to.Kind() == reflect.Slice || to.Kind() == reflect.Array) {
		return d.fetch(from, to)
	}
	var fill func(value.Value, reflect.Value) error
	switch t := to.Type(); {
	case t.Kind() == reflect.Slice && isNumeric(t.Elem()) && (hostmem.IsMemory(v) || v.Is(value.KindString)):
		fill = d.numbers
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		fill = d.sequence
	case t.Kind() == reflect.Map:
		fill = d.mapping
	case t.Kind() == reflect.Struct && len(fieldsOf(t)) > 0:
		fill = d.record
	case t.Kind() == reflect.Pointer && (t.Elem().Kind() != reflect.Struct || len(fieldsOf(t.Elem())) > 0):
		_, err := d.deeper(func() (reflect.Value, error) { return to, d.pointer(v, to) })
		return err
	default:
		return mismatch(v, "a Go "+t.String())
	}
	result, err := d.once(decoding{v, to.Type()}, func() (reflect.Value, error) { return to, fill(v, to) })
	if err == nil {
		to.Set(result)
	}
	return err
}

func (d *decoder) pointer(v value.Value, to reflect.Value) error {
	target := reflect.New(to.Type().Elem())
	to.Set(target)
	return d.decode(v, target.Elem())
}

// numbers shares the memory of v with the slice to where their layouts agree.
func (d *decoder) numbers(v value.Value, to reflect.Value) error {
	element := to.Type().Elem()
	if v.Is(value.KindString) {
		if element.Kind() != reflect.Uint8 {
			return d.sequence(v, to)
		}
		v = value.NewBytes([]byte(v.Text()))
	}
	view, err := hostmem.ViewOf(v)
	size := int(element.Size())
	if err != nil {
		return faultf("%v", err)
	} else if view.Element != nil && !view.Element.StoredAs(scalarOf(element).t) {
		return d.sequence(v, to)
	} else if len(view.Bytes)%size != 0 {
		return faultf("%d bytes are no whole number of %s", len(view.Bytes), element)
	}
	data, lasting := view.Lasting()
	start, length := unsafe.Pointer(unsafe.SliceData(data)), len(data)/size
	if length == 0 || !view.Writable || uintptr(start)%uintptr(size) != 0 || !lasting && !d.lends {
		to.Set(reflect.MakeSlice(to.Type(), length, length))
		defer view.Hold()()
		copy(unsafe.Slice((*byte)(to.UnsafePointer()), len(data)), data)
		return nil
	}
	if !lasting {
		d.holds = append(d.holds, view.Hold())
	}
	to.Set(reflect.SliceAt(element, start, length))
	return nil
}

func itemsOf(v value.Value) ([]value.Value, error) {
	if items, ok := (Value{v}).Items(); ok {
		return unwrapAll(items), nil
	} else if v.Is(value.KindValues) {
		return v.Results(), nil
	}
	var items []value.Value
	if vector, ok := value.As[*hostmem.Vector](v); ok {
		for next := vector.Iterate(); len(items) < vector.Len(); {
			item, err := next()
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	} else if v.Is(value.KindFlVector) {
		for _, f := range v.FlVector().Items {
			items = append(items, value.Float(f))
		}
	} else if v.Is(value.KindBytes) {
		for _, b := range v.Bytes().Data {
			items = append(items, value.Int(b))
		}
	} else {
		return nil, mismatch(v, "a list or a vector")
	}
	return items, nil
}

func (d *decoder) sequence(v value.Value, to reflect.Value) error {
	items, err := itemsOf(v)
	if err == nil {
		err = d.count(d.in, len(items))
	}
	if err != nil {
		return err
	} else if to.Kind() == reflect.Slice {
		to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	} else if to.Len() != len(items) {
		return faultf("expected %d items, given %d", to.Len(), len(items))
	}
	for i, item := range items {
		if err := d.decode(item, to.Index(i)); err != nil {
			return within(err, "item %d", i)
		}
	}
	return nil
}

func (d *decoder) mapping(v value.Value, to reflect.Value) error {
	hash, ok := value.As[*table.Table](v)
	if !ok {
		return mismatch(v, "a hash table")
	} else if err := d.count(d.in, hash.Len()); err != nil {
		return err
	}
	to.Set(reflect.MakeMapWithSize(to.Type(), hash.Len()))
	for key, held := range hash.All {
		goKey, goValue := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		if err := d.decode(key, goKey); err != nil {
			return within(err, "a key")
		} else if !goKey.Comparable() {
			return faultf("%s cannot be the key of a Go map", Value{key})
		} else if to.MapIndex(goKey).IsValid() {
			return faultf("two keys become %v", goKey)
		} else if err := d.decode(held, goValue); err != nil {
			return within(err, "key %s", Value{key})
		}
		to.SetMapIndex(goKey, goValue)
	}
	return nil
}

// record fills a struct from a hash table or from a script's struct.
func (d *decoder) record(v value.Value, to reflect.Value) error {
	entries := Value{v}.Entries
	if v.Is(value.KindStruct) {
		entries = func(yield func(key, held Value) bool) {
			s := v.Struct()
			for i := 0; i < len(s.Fields) && yield(Symbol(s.Type.Fields[i]), Value{s.Fields[i]}); i++ {
			}
		}
	} else if !value.Holds[*table.Table](v) {
		return mismatch(v, "a hash table or a struct")
	}
	fields, given := fieldsOf(to.Type()), map[*field]bool{}
	for key, held := range entries {
		f := findField(fields, key.Text())
		if f == nil {
			return faultf("there is no field %s; the fields are %s", key, fieldNames(fields))
		} else if given[f] {
			return faultf("the field %s is given twice", f.name)
		} else if err := d.decode(held.v, to.FieldByIndex(f.index)); err != nil {
			return within(err, "field %s", f.name)
		}
		given[f] = true
	}
	return nil
}

func fieldNames(fields []field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}
