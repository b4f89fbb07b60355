package device

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// derive is a view of the same memory, which the caller goes on to change.
func (a *Array) derive() *Array {
	return &Array{Type: a.Type, Shape: slices.Clone(a.Shape), memory: a.memory, offset: a.offset, strides: slices.Clone(a.steps())}
}

// settle drops the strides of a view whose elements lie in order.
func (a *Array) settle() *Array {
	dense := denseStrides(a.Type, a.Shape)
	for i, n := range a.Shape {
		if n > 1 && a.strides[i] != dense[i] && a.Len() > 0 {
			return a
		}
	}
	a.strides = nil
	return a
}

func denseStrides(t *dtype.Type, shape dtype.Shape) []int {
	strides, step := make([]int, len(shape)), t.Size
	for i, n := range slices.Backward(shape) {
		strides[i], step = step, step*n
	}
	return strides
}

// steps are the bytes from one index to the next, in each dimension.
func (a *Array) steps() []int {
	if a.strides == nil {
		return denseStrides(a.Type, a.Shape)
	}
	return a.strides
}

// At is the view at these first indices. With all of them it has no dimensions, and one element.
func (a *Array) At(index []int) (*Array, error) {
	if len(index) > len(a.Shape) {
		return nil, misuse("the index %v has more parts than the shape %v", dtype.Shape(index), a.Shape)
	}
	v := a.derive()
	for axis, i := range index {
		if i < 0 || i >= a.Shape[axis] {
			return nil, misuse("the index %v is out of range for the shape %v", dtype.Shape(index), a.Shape)
		}
		v.offset += i * v.strides[axis]
	}
	v.Shape, v.strides = v.Shape[len(index):], v.strides[len(index):]
	return v.settle(), nil
}

// Slice is the view from start up to end along one dimension.
func (a *Array) Slice(axis, start, end int) (*Array, error) {
	if axis >= len(a.Shape) {
		return nil, misuse("the shape %v has no dimension %d", a.Shape, axis)
	} else if start < 0 || start > end || end > a.Shape[axis] {
		return nil, misuse("the slice from %d to %d is out of range: dimension %d of the shape %v goes from 0 to %d",
			start, end, axis, a.Shape, a.Shape[axis])
	}
	v := a.derive()
	v.Shape[axis], v.offset = end-start, v.offset+start*v.strides[axis]
	return v.settle(), nil
}

// Transpose is the view with its dimensions in the order of axes, or reversed if that is nil.
func (a *Array) Transpose(axes []int) (*Array, error) {
	v, steps := a.derive(), a.steps()
	if axes == nil {
		slices.Reverse(v.Shape)
		slices.Reverse(v.strides)
		return v.settle(), nil
	}
	order, err := a.Shape.Axes(axes)
	if err != nil || len(order) != len(a.Shape) {
		return nil, misuse("the axes %v must name each dimension of the shape %v once", dtype.Shape(axes), a.Shape)
	}
	for i, axis := range order {
		v.Shape[i], v.strides[i] = a.Shape[axis], steps[axis]
	}
	return v.settle(), nil
}

// Field is the view of field i of each struct, or lane i of each vector. A fixed array adds its dimensions.
func (a *Array) Field(i int) (*Array, error) {
	v := a.derive()
	switch t := a.Type; {
	case (t.Kind == dtype.KindVector || t.Kind == dtype.KindComplex) && i < t.Len:
		v.Type, v.offset = t.Elem, v.offset+i*t.Elem.Size
	case i < len(t.Fields):
		v.Type, v.offset = t.Fields[i].Type, v.offset+t.Fields[i].Offset
	default:
		return nil, misuse("%s has no field or lane %d", t, i)
	}
	for ; v.Type.Kind == dtype.KindArray; v.Type = v.Type.Elem {
		v.Shape, v.strides = append(v.Shape, v.Type.Len), append(v.strides, v.Type.Elem.Size)
	}
	return v.settle(), nil
}

// FieldNamed is [Array.Field] by the name of a field, of one of the first four lanes, or of a complex number's part.
func (a *Array) FieldNamed(name string) (*Array, error) {
	at := slices.IndexFunc(a.Type.Fields, func(f dtype.Field) bool { return f.Name == name })
	switch a.Type.Kind {
	case dtype.KindVector:
		at = slices.Index([]string{"x", "y", "z", "w"}, name)
	case dtype.KindComplex:
		at = slices.Index([]string{"real", "imag"}, name)
	}
	if at < 0 {
		return nil, misuse("%s has no field %s", a.Type, name)
	}
	return a.Field(at)
}
