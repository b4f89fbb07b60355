package govalue

import (
	"fmt"
	"reflect"

	"github.com/clrepl/clrepl/internal/dtype"
)

// maxEmptyRows bounds the slices that an array with no elements, and so no cost, can make a caller allocate.
const maxEmptyRows = 1 << 26

// Decode stores an array, whose bytes read fetches, in target. A slice is filled in place and must have the right
// lengths. What a pointer points to gets new slices. A float may round, and any other number must keep its value.
func Decode(target any, t *dtype.Type, shape dtype.Shape, read func(data []byte) error) error {
	v := reflect.ValueOf(target)
	grow := v.Kind() == reflect.Pointer && !v.IsNil()
	if !grow && v.Kind() != reflect.Slice {
		return fmt.Errorf("elements are read into a slice, or through a pointer that is not nil, and this is a %T",
			target)
	}
	v = reflect.Indirect(v)
	item, levels := itemOf(v.Type())
	p, err := pair(item, t)
	if err != nil {
		return err
	}
	if len(p.itemLeaves) != len(p.unit.Leaves()) {
		return fmt.Errorf("a Go %s cannot hold a %s", item, t)
	}
	units := p.units(shape)
	switch {
	case levels == 1:
		units = dtype.Shape{units.Len()}
	case levels == 0 && units.Len() == 1:
		units = nil
	case levels != len(units):
		return fmt.Errorf("an array of %s %v does not fit a Go %s", t, shape, v.Type())
	case units.Len() == 0 && rowsIn(units) > maxEmptyRows:
		return fmt.Errorf("the shape %v has more than %d empty rows", shape, maxEmptyRows)
	}
	if levels == 1 && p.isBitwise() {
		return eachRow(v, units, grow, read)
	}
	data := make([]byte, shape.Len()*t.Size)
	if err := read(data); err != nil {
		return err
	}
	return p.decode(v, units, grow, data)
}

// rowsIn counts the slices down to the first empty dimension.
func rowsIn(shape dtype.Shape) int {
	rows := 1
	for i := 0; i < len(shape) && shape[i] > 0 && rows <= maxEmptyRows; i++ {
		rows *= min(shape[i], maxEmptyRows+1)
	}
	return rows
}

func (p pairing) decode(v reflect.Value, units dtype.Shape, grow bool, data []byte) error {
	if p.isBitwise() {
		return eachRow(v, units, grow, func(row []byte) error {
			data = data[copy(row, data):]
			return nil
		})
	}
	leaves := p.unit.Leaves()
	return p.eachItem(v, units, grow, func(item []byte, i int) error {
		unit := p.unitAt(data, i)
		for n, to := range p.itemLeaves {
			if err := decodeScalar(item[to.Offset:], to.Scalar, unit[leaves[n].Offset:], leaves[n].Scalar); err != nil {
				return err
			}
		}
		return nil
	})
}

func decodeScalar(dst []byte, to dtype.Scalar, src []byte, from dtype.Scalar) error {
	if from == dtype.Bool { // Convert would copy whatever byte a kernel has stored, and Go's bools must be 0 or 1.
		return to.PutUint(dst, from.Uint(src))
	}
	if err := to.Convert(dst, from, src); err != nil {
		return err
	}
	if to.IsFloat() && !from.IsFloat() {
		var back [8]byte
		if from.Convert(back[:], to, dst) != nil || from.Uint(back[:]) != from.Uint(src) {
			return fmt.Errorf("%s does not fit exactly in a %s", from.Text(src), to)
		}
	}
	return nil
}
