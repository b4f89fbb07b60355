package lab

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/lispstruct"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// lispStructs takes instances of Racket's structs apart.
var lispStructs = lispstruct.For[interp.Value]()

// encode stores v in dst as a t. It leaves padding as it is.
func encode(in *interp.Interp, dst []byte, t *dtype.Type, v interp.Value) error {
	if t.Kind == dtype.KindScalar {
		return encodeScalar(dst, t.Scalar, v)
	}
	if t.Kind == dtype.KindComplex {
		return encodeComplex(dst, t, v)
	}
	parts, err := partsOf(in, t, v)
	if err != nil {
		return err
	}
	for i, part := range parts {
		if t.Kind != dtype.KindStruct {
			err = encode(in, dst[i*t.Elem.Size:], t.Elem, part)
		} else if err = encode(in, dst[t.Fields[i].Offset:], t.Fields[i].Type, part); err != nil {
			err = fmt.Errorf("field %s: %w", t.Fields[i].Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func encodeScalar(dst []byte, s dtype.Scalar, v interp.Value) error {
	if n, ok := v.Int64(); ok {
		return s.PutInt(dst, n)
	}
	kind := v.Kind()
	if kind == interp.KindFloat {
		return s.PutFloat(dst, v.Float())
	} else if n, ok := v.Uint64(); ok {
		return s.PutUint(dst, n)
	}
	switch {
	case s == dtype.Bool && v == interp.True:
		return s.PutInt(dst, 1)
	case s == dtype.Bool && v == interp.False:
		return s.PutInt(dst, 0)
	case s == dtype.Bool:
		return fmt.Errorf("%v is not #t or #f", v)
	case isArray(v):
		return fmt.Errorf("%v is not a number; as-type converts an array, and array-append joins several", v)
	case !isNumber(v):
		return fmt.Errorf("%v is not a number", v)
	case kind == interp.KindComplex:
		return fmt.Errorf("%v is not a real number, which %s needs", v, s)
	case s.IsFloat() && !math.IsInf(v.Float(), 0):
		return s.PutFloat(dst, v.Float())
	case kind == interp.KindRational && !s.IsFloat():
		return fmt.Errorf("%v is not a whole number, which %s needs", v, s)
	}
	return s.RangeError(v.String())
}

func encodeComplex(dst []byte, t *dtype.Type, v interp.Value) error {
	if !isNumber(v) {
		return fmt.Errorf("%v is not a number", v)
	}
	if v.Kind() == interp.KindComplex {
		return t.PutComplex(dst, v.Complex())
	}
	clear(dst[:t.Size])
	return encodeScalar(dst, t.Scalar, v)
}

// isNumber reports whether v is a real or a complex number.
func isNumber(v interp.Value) bool {
	switch v.Kind() {
	case interp.KindInteger, interp.KindFloat, interp.KindRational, interp.KindComplex:
		return true
	}
	return false
}

func isReal(v interp.Value) bool { return isNumber(v) && v.Kind() != interp.KindComplex }

// partsOf takes apart a value that is to be a vector, a fixed array or a struct.
func partsOf(in *interp.Interp, t *dtype.Type, v interp.Value) ([]interp.Value, error) {
	count, what := t.Len, "numbers"
	if t.Kind == dtype.KindStruct {
		if count, what = len(t.Fields), "fields"; v.Kind() == interp.KindHash {
			return fieldsOf(t, v)
		}
	}
	if _, fields, ok := lispStructs.Open(v); ok && len(fields) == count {
		return fields, nil
	}
	if car, cdr, ok := v.Pair(); ok && kernelc.HoldsPair(t) {
		return []interp.Value{car, cdr}, nil
	}
	parts, err := elements(in, v)
	if errors.Is(err, interp.ErrNoElements) || err == nil && len(parts) != count {
		return nil, fmt.Errorf("%s is a list of %d %s, not %v", t, count, what, v)
	}
	return parts, err
}

func fieldsOf(t *dtype.Type, table interp.Value) ([]interp.Value, error) {
	parts := slices.Repeat([]interp.Value{interp.Absent}, len(t.Fields))
	for key, v := range table.Entries {
		at := fieldIndex(t, key.Text())
		if at < 0 {
			return nil, fmt.Errorf("%s has no field %v", t, key)
		}
		parts[at] = v
	}
	if at := slices.Index(parts, interp.Absent); at >= 0 {
		return nil, fmt.Errorf("%s needs the field %s", t, t.Fields[at].Name)
	}
	return parts, nil
}

func isRecord(v interp.Value) bool {
	_, _, ok := lispStructs.Open(v)
	return ok
}

func fieldIndex(t *dtype.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f dtype.Field) bool { return f.Name == name })
}

// elements are the items of a list, or of any kind of vector.
func elements(in *interp.Interp, v interp.Value) ([]interp.Value, error) {
	items, err := in.Elements(v)
	if !errors.Is(err, interp.ErrNoElements) || !v.IsMemory() {
		return items, err
	}
	memory, err := v.Memory()
	if err != nil {
		return nil, err
	}
	t := memoryType(memory)
	if t == nil {
		return nil, interp.ErrNoElements
	}
	if err := in.Reserve(len(memory.Bytes)/t.Size, valueSize); err != nil {
		return nil, err
	}
	for element := range slices.Chunk(memory.Bytes, t.Size) {
		items = append(items, decode(element, t))
	}
	return items, nil
}

// valueSize is the bytes that a value takes in a vector. In a list it takes twice that.
const valueSize = 16

// decode reads a t. Vectors, fixed arrays and structs become lists.
func decode(src []byte, t *dtype.Type) interp.Value {
	switch s := t.Scalar; {
	case t.Kind == dtype.KindStruct:
		parts := make([]interp.Value, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = decode(src[f.Offset:], f.Type)
		}
		return kernelc.StructValue(t, parts)
	case t.Kind == dtype.KindComplex:
		return interp.Complex(t.Complex(src))
	case t.Kind != dtype.KindScalar:
		return decodeNested(src, t.Elem, dtype.Shape{t.Len})
	case s == dtype.Bool:
		return interp.Bool(s.Uint(src) != 0)
	case s.IsFloat():
		return interp.Float(s.Float(src))
	case s.IsUnsigned():
		return interp.Int(s.Uint(src))
	default:
		return interp.Int(s.Int(src))
	}
}

// decodeNested reads an array as lists within lists.
func decodeNested(src []byte, t *dtype.Type, shape dtype.Shape) interp.Value {
	if len(shape) == 0 {
		return decode(src, t)
	}
	list, stride := interp.Null, shape[1:].Len()*t.Size
	for i := shape[0] - 1; i >= 0; i-- {
		list = interp.Cons(decodeNested(src[i*stride:], t, shape[1:]), list)
	}
	return list
}

// nesting is how many lists deep the first number of a t lies.
func nesting(t *dtype.Type) int {
	switch t.Kind {
	case dtype.KindScalar, dtype.KindComplex:
		return 0
	case dtype.KindStruct:
		return 1 + nesting(t.Fields[0].Type)
	}
	return 1 + nesting(t.Elem)
}

// shapeOfNested follows the first items of data down to an element of type t.
func shapeOfNested(in *interp.Interp, t *dtype.Type, data interp.Value) (dtype.Shape, error) {
	var shape dtype.Shape
	for within := nesting(t); ; {
		items, err := elements(in, data)
		switch {
		case errors.Is(err, interp.ErrNoElements) && (data.Kind() == interp.KindHash || isRecord(data) && within > 0):
			return shape, nil
		case errors.Is(err, interp.ErrNoElements) && len(shape) < within:
			return nil, fmt.Errorf("each %s is a list, and %v is not", t, data)
		case errors.Is(err, interp.ErrNoElements):
			return shape[:len(shape)-within], nil
		case err != nil:
			return nil, err
		case len(shape) > dtype.MaxRank+within:
			return nil, fmt.Errorf("an array has at most %d dimensions", dtype.MaxRank)
		}
		if shape = append(shape, len(items)); len(items) == 0 {
			return shape, nil
		}
		data = items[0]
	}
}

// encodeNested lays out lists within lists as an array of t.
func encodeNested(in *interp.Interp, t *dtype.Type, data interp.Value) ([]byte, dtype.Shape, error) {
	shape, err := shapeOfNested(in, t, data)
	if err == nil {
		err = shape.Check(t.Size)
	}
	if err != nil {
		return nil, nil, interp.ContractErrorf("%w", err)
	}
	if err := in.Reserve(shape.Len(), t.Size); err != nil {
		return nil, nil, err
	}
	bytes, index := make([]byte, shape.Len()*t.Size), make(dtype.Shape, len(shape))
	rest := bytes
	var fill func(v interp.Value, axis int) error
	fill = func(v interp.Value, axis int) error {
		if axis == len(shape) {
			if err := encode(in, rest, t, v); err != nil && axis == 0 {
				return interp.ContractErrorf("%w", err)
			} else if err != nil {
				return interp.ContractErrorf("at %v: %w", index, err)
			}
			rest = rest[t.Size:]
			return nil
		}
		items, err := elements(in, v)
		if errors.Is(err, interp.ErrNoElements) || err == nil && len(items) != shape[axis] {
			return interp.ContractErrorf("the rows differ in length: the first has %d items, and at %v is %v", shape[axis], index[:axis], v)
		} else if err == nil {
			err = in.Spend(len(items) + 1)
		}
		for i := 0; i < len(items) && err == nil; i++ {
			index[axis] = i
			err = fill(items[i], axis+1)
		}
		return err
	}
	return bytes, shape, fill(data, 0)
}

// shapeOf reads a length, or a list of lengths.
func shapeOf(v interp.Value) (dtype.Shape, error) {
	items, ok := v.Items()
	if !ok {
		items = []interp.Value{v}
	}
	shape := make(dtype.Shape, len(items))
	for i, item := range items {
		if shape[i], ok = lengthOf(item); !ok {
			return nil, interp.ContractErrorf("contract violation\n  expected: (or/c natural? (listof natural?))\n  given: %v%s", v, quoteHint(v))
		}
	}
	return shape, nil
}

// lengthOf reads a whole number that is not negative. It may be a float, such as 1e6.
func lengthOf(v interp.Value) (int, bool) {
	if n, ok := v.Int64(); ok || v.Kind() != interp.KindFloat {
		return int(n), ok && n >= 0
	}
	f := v.Float()
	return int(f), f >= 0 && f <= 1<<53 && f == math.Trunc(f)
}

// quoteHint explains a list such as '(w h), where the values of the names were meant.
func quoteHint(v interp.Value) string {
	items, _ := v.Items()
	if text, isQuoted := strings.CutPrefix(v.String(), "'("); isQuoted &&
		slices.ContainsFunc(items, func(item interp.Value) bool { return item.Kind() == interp.KindSymbol }) {
		return "; a quote keeps names from being evaluated, so write (list " + text
	}
	return ""
}

func listOf[T any](items []T, convert func(T) interp.Value) interp.Value {
	values := make([]interp.Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return interp.List(values...)
}

// symbolHash makes a hash whose keys are symbols.
func symbolHash(entries map[string]interp.Value) interp.Value {
	var table []interp.Value
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		table = append(table, interp.Symbol(key), entries[key])
	}
	return interp.Hash(table...)
}
