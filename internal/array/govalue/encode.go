package govalue

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Elements are a Go value as a device lays it out.
type Elements struct {
	Type  *dtype.Type
	Shape dtype.Shape
	Data  []byte // which may be the value's own memory

	isFlat bool // whether the value had a single level
}

// ShapeFor gives the shape wanted if the value was one slice of as many elements, and else its own.
func (e Elements) ShapeFor(wanted dtype.Shape) dtype.Shape {
	if e.isFlat && e.Shape.Len() == wanted.Len() {
		return wanted
	}
	return e.Shape
}

// ItemOf gives the type within the slices and fixed arrays of x, or nil if x is.
func ItemOf(x any) reflect.Type {
	if x == nil {
		return nil
	}
	item, _ := itemOf(reflect.TypeOf(x))
	return item
}

// Encode lays out x as elements of t. A float type rounds, and an integer type takes only what it can hold.
// A vector takes up the last level, or in a flat slice as many items as it has lanes.
func Encode(x any, t *dtype.Type) (Elements, error) {
	if x == nil {
		return Elements{}, errors.New("the Go value is nil")
	}
	v := reflect.New(reflect.TypeOf(x)).Elem()
	v.Set(reflect.ValueOf(x))
	item, levels := itemOf(v.Type())
	p, err := pair(item, t)
	if err != nil {
		return Elements{}, err
	}
	units := shapeOf(v, levels)
	shape, err := p.elements(units)
	if err != nil {
		return Elements{}, err
	}
	encoded := Elements{Type: t, Shape: shape, isFlat: levels == 1}
	if levels <= 1 && p.isBitwise() {
		encoded.Data = memoryOf(v)
		return encoded, nil
	}
	// Rows may differ in length, so the first ones' shape is no reason yet to allocate.
	if err := eachRow(v, units, false, func([]byte) error { return nil }); err != nil {
		return Elements{}, fmt.Errorf("the rows differ in length: %w", err)
	}
	encoded.Data, err = p.encode(v, units, shape.Len())
	return encoded, err
}

// shapeOf follows the first items of v.
func shapeOf(v reflect.Value, levels int) dtype.Shape {
	shape := make(dtype.Shape, levels)
	for axis := range shape {
		shape[axis] = v.Len()
		if v.Len() > 0 {
			v = v.Index(0)
		} else {
			v = reflect.Zero(v.Type().Elem())
		}
	}
	return shape
}

// elements is the reverse of units.
func (p pairing) elements(units dtype.Shape) (dtype.Shape, error) {
	shape := units
	switch last := len(units) - 1; {
	case p.lanes == 1:
	case last >= 0 && units[last] == p.lanes:
		shape = units[:last]
	case last == 0 && units[0]%p.lanes == 0:
		shape = dtype.Shape{units[0] / p.lanes}
	default:
		return nil, fmt.Errorf("%s needs a last dimension of %d, and the Go value has the shape %v",
			p.element, p.lanes, units)
	}
	return shape, shape.Check(p.element.Size)
}

func (p pairing) encode(v reflect.Value, units dtype.Shape, elements int) ([]byte, error) {
	data := make([]byte, elements*p.element.Size)
	if p.isBitwise() {
		rest := data
		return data, eachRow(v, units, false, func(row []byte) error {
			rest = rest[copy(rest, row):]
			return nil
		})
	}
	leaves := p.unit.Leaves()
	return data, p.eachItem(v, units, false, func(item []byte, i int) error {
		unit := p.unitAt(data, i)
		for n, from := range p.itemLeaves {
			if err := leaves[n].Scalar.Convert(unit[leaves[n].Offset:], from.Scalar, item[from.Offset:]); err != nil {
				return err
			}
		}
		return nil
	})
}
