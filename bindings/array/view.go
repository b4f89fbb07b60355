package array

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/device"
)

// view derives an array that shares the elements of a. That reads only what never changes, so it needs no turn.
func (a *Array) view(name string, derive func(*device.Array) (*device.Array, error)) (*Array, error) {
	if a.inner() == nil {
		return nil, failure(name, errNoArray)
	}
	derived, err := derive(a.inner())
	if err != nil {
		return nil, failure(name, err)
	}
	return public(derived), nil
}

// A Spec says what [Array.Section] does with one dimension. The zero Spec is [All].
type Spec struct{ spec device.Spec }

// Edge is the start or the end of a [Span] that goes as far as the dimension does.
const Edge = -1 << 63

// All keeps a whole dimension, as : does in NumPy.
func All() Spec { return Spec{device.All()} }

// At takes one position and drops the dimension. A negative one counts from the end.
func At(index int) Spec { return Spec{device.Index(index)} }

// Span takes the positions from start up to end, as start:end does in NumPy. A negative one counts from the end of the
// dimension, and one that lies outside it is moved to its edge.
func Span(start, end int) Spec { return Stride(start, end, 1) }

// Stride is [Span] for every step-th position. With a negative step it goes from start down to end.
func Stride(start, end, step int) Spec { return Spec{device.Span(start, end, step)} }

// NewAxis adds a dimension of length 1, and uses up none.
func NewAxis() Spec { return Spec{device.NewAxis()} }

// Section gives a view of a part of a. Dimensions with no spec are kept whole.
func (a *Array) Section(specs ...Spec) (*Array, error) {
	inner := make([]device.Spec, len(specs))
	for i, s := range specs {
		inner[i] = s.spec
	}
	return a.view("Section", func(a *device.Array) (*device.Array, error) { return a.Section(inner...) })
}

// Transpose gives a view with the dimensions in the order of axes, or reversed if there are none.
// A negative axis counts from the end.
func (a *Array) Transpose(axes ...int) (*Array, error) {
	if len(axes) == 0 {
		axes = nil
	}
	return a.view("Transpose", func(a *device.Array) (*device.Array, error) { return a.Transpose(axes) })
}

// Reshape gives the same elements in another shape, of which one length may be -1 and is then worked out. As in NumPy,
// the result is a view if strides can describe it, and else a copy.
func (a *Array) Reshape(ctx context.Context, shape ...int) (*Array, error) {
	return a.make(ctx, "Reshape", nil, func(_ *call, a *device.Array) (*device.Array, error) {
		return a.Reshape(slices.Clone(shape))
	})
}

// Field gives a view of one field of each struct, of the lane "x", "y", "z" or "w" of each vector, or of the "real" or
// "imag" part of each complex number. A field that is a fixed array adds its dimensions. The name may also be spelled
// as in the Go struct.
func (a *Array) Field(name string) (*Array, error) {
	return a.view("Field", func(a *device.Array) (*device.Array, error) {
		if field, err := a.FieldNamed(name); err == nil {
			return field, nil
		}
		return a.FieldNamed(strings.ToLower(name))
	})
}

// Lane is [Array.Field] by number, from 0.
func (a *Array) Lane(i int) (*Array, error) {
	return a.view("Lane", func(a *device.Array) (*device.Array, error) {
		if i < 0 {
			return nil, fmt.Errorf("lanes count from 0, and this is %d", i)
		}
		return a.Field(i)
	})
}

// ViewAs gives a view of the same bytes as another type, such as floats as "float4". The last dimension changes
// to suit.
func (a *Array) ViewAs(t Type) (*Array, error) {
	return a.view("ViewAs", func(a *device.Array) (*device.Array, error) {
		resolved, err := t.resolve()
		if err != nil {
			return nil, err
		}
		return a.View(resolved)
	})
}
