// Package govalue converts between Go's numbers, slices and structs and the elements of arrays on devices.
//
// A Go value is levels of slices or fixed arrays around items, each of which is a number or a struct. An array is
// dimensions around units, each of which is a scalar, a complex number or a struct: the lanes of a vector count as one
// more dimension. Levels pair with dimensions, or a single level stands for all of them in row-major order. An item
// pairs with a unit scalar by scalar, so neither side's padding matters.
package govalue

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/internal/dtype"
)

var unitOfKind = map[reflect.Kind]*dtype.Type{
	reflect.Bool: dtype.Bool.Type(),
	reflect.Int8: dtype.Char.Type(), reflect.Uint8: dtype.UChar.Type(),
	reflect.Int16: dtype.Short.Type(), reflect.Uint16: dtype.UShort.Type(),
	reflect.Int32: dtype.Int.Type(), reflect.Uint32: dtype.UInt.Type(),
	reflect.Int64: dtype.Long.Type(), reflect.Uint64: dtype.ULong.Type(),
	reflect.Int: dtype.Long.Type(), reflect.Uint: dtype.ULong.Type(), // Go has 64 bits wherever the binding works.
	reflect.Float32: dtype.Float.Type(), reflect.Float64: dtype.Double.Type(),
	reflect.Complex64: dtype.Complex64, reflect.Complex128: dtype.Complex128,
}

// TypeOf gives the device's type for a Go number or boolean, and nil for anything else.
func TypeOf(t reflect.Type) *dtype.Type {
	if t == nil {
		return nil
	}
	return unitOfKind[t.Kind()]
}

func isLevel(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Array }

// itemOf looks through the levels of t. A type that contains itself ends as an item that pairs with nothing.
func itemOf(t reflect.Type) (item reflect.Type, levels int) {
	for ; isLevel(t) && levels <= dtype.MaxRank; t = t.Elem() {
		levels++
	}
	return t, levels
}

// leavesOf appends the scalars of a Go type that lies at offset. ok is false if it holds anything else.
func leavesOf(leaves []dtype.Leaf, t reflect.Type, offset int) (_ []dtype.Leaf, ok bool) {
	ok = t.Size() <= dtype.MaxSize
	switch unit := TypeOf(t); {
	case unit != nil:
		for _, leaf := range unit.Leaves() {
			leaves = append(leaves, dtype.Leaf{Scalar: leaf.Scalar, Offset: offset + leaf.Offset})
		}
	case t.Kind() == reflect.Array:
		for i := 0; ok && i < t.Len(); i++ {
			leaves, ok = leavesOf(leaves, t.Elem(), offset+i*int(t.Elem().Size()))
		}
	case t.Kind() == reflect.Struct:
		for i := 0; ok && i < t.NumField(); i++ {
			field := t.Field(i)
			leaves, ok = leavesOf(leaves, field.Type, offset+int(field.Offset))
			ok = ok && field.IsExported()
		}
	default:
		ok = false
	}
	return leaves, ok
}

// A pairing matches the items of a Go type with the units of a device's type.
type pairing struct {
	element, unit *dtype.Type
	lanes         int // the units in an element
	item          reflect.Type
	itemLeaves    []dtype.Leaf
}

func pair(item reflect.Type, element *dtype.Type) (pairing, error) {
	p := pairing{element: element, unit: element, lanes: 1, item: item}
	if element.Kind == dtype.KindVector && item.Kind() != reflect.Struct {
		p.unit, p.lanes = element.Elem, element.Len
	}
	var ok bool
	p.itemLeaves, ok = leavesOf(nil, item, 0)
	if !ok {
		return p, fmt.Errorf("a Go %s is no number, and no struct of exported numbers", item)
	}
	isComplex := TypeOf(item) != nil && TypeOf(item).Kind == dtype.KindComplex
	switch {
	case p.unit.Kind == dtype.KindComplex && len(p.itemLeaves) == 1: // The imaginary part is zero.
	case len(p.itemLeaves) != len(p.unit.Leaves()), isComplex && p.unit.Kind != dtype.KindComplex:
		return p, fmt.Errorf("a Go %s does not match %s", item, element)
	}
	if name := misplacedField(item, p.unit); name != "" {
		return p, fmt.Errorf("fields pair in their order, and %s is not in the same place in a Go %s as in %s",
			name, item, element)
	}
	return p, nil
}

// isBitwise reports whether items in a slice lie just as elements do in an array. A device's bools are checked.
func (p pairing) isBitwise() bool {
	return int(p.item.Size())*p.lanes == p.element.Size && slices.Equal(p.itemLeaves, p.unit.Leaves()) &&
		!p.unit.Uses(dtype.Bool) && p.unit.Builtin()
}

// unitAt is the bytes from unit i on.
func (p pairing) unitAt(data []byte, i int) []byte {
	return data[i/p.lanes*p.element.Size+i%p.lanes*p.unit.Size:]
}

// units is the shape of the units in an array of this shape.
func (p pairing) units(shape dtype.Shape) dtype.Shape {
	if p.lanes == 1 {
		return shape
	}
	return append(slices.Clone(shape), p.lanes)
}

// memoryOf is the bytes of a slice's items, or of any value that is addressable.
func memoryOf(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// eachRow passes the memory of the items in v to visit, a row at a time. It fails unless v has this shape.
// If grow is set, it first gives each slice new memory of the right length.
func eachRow(v reflect.Value, shape dtype.Shape, grow bool, visit func(row []byte) error) error {
	if len(shape) == 0 {
		return visit(memoryOf(v))
	}
	if grow && v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), shape[0], shape[0]))
	}
	if v.Len() != shape[0] {
		return fmt.Errorf("a Go %s has the length %d, where %d is needed", v.Type(), v.Len(), shape[0])
	}
	if len(shape) == 1 {
		return visit(memoryOf(v))
	}
	for i := range shape[0] {
		if err := eachRow(v.Index(i), shape[1:], grow, visit); err != nil {
			return err
		}
	}
	return nil
}

// eachItem is eachRow for single items, which it numbers. An error says where it happened.
func (p pairing) eachItem(v reflect.Value, shape dtype.Shape, grow bool, visit func(item []byte, i int) error) error {
	i := 0
	return eachRow(v, shape, grow, func(row []byte) error {
		for item := range slices.Chunk(row, int(p.item.Size())) {
			err := visit(item, i)
			if err != nil && len(shape) > 0 {
				return fmt.Errorf("at %v: %w", shape.Index(i), err)
			}
			if err != nil {
				return err
			}
			i++
		}
		return nil
	})
}
