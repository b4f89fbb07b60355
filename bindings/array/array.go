package array

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/govalue"
)

// An Array is elements on a device, or a view of those of another Array. Its type and shape never change.
// Scripts hold their arrays as this same type.
//
// A nil or a zero Array is no array. Whatever can return an error reports it, and so does String. The other methods
// panic, as does [Over].
type Array device.Handle

func public(a *device.Array) *Array { return (*Array)(a.Handle()) }

// inner is nil for a nil or a zero Array.
func (a *Array) inner() *device.Array { return (*device.Handle)(a).Array() }

// mustInner is inner for the public function with this name, which has no error to return.
func (a *Array) mustInner(name string) *device.Array {
	if a.inner() == nil {
		panic(failure(name, errNoArray))
	}
	return a.inner()
}

// Type gives the type of the elements.
func (a *Array) Type() Type { return nameOf(a.mustInner("Type").Type) }

// Shape gives the length of each dimension, in a new slice.
func (a *Array) Shape() []int { return append([]int{}, a.mustInner("Shape").Shape...) }

// Len counts the elements.
func (a *Array) Len() int { return a.mustInner("Len").Len() }

// Contiguous reports whether the elements lie in row-major order with no gaps.
func (a *Array) Contiguous() bool { return a.mustInner("Contiguous").Contiguous() }

// Device gives the device that holds the elements.
func (a *Array) Device() Device {
	s := a.mustInner("Device").Session()
	return Device{s.Host, s.Device}
}

// goBooleans respells the booleans in printed elements, which are otherwise only numbers and brackets.
var goBooleans = strings.NewReplacer("#t", "true", "#f", "false")

// String prints the elements as NumPy does. It waits for the device, and fetches only those that it shows.
func (a *Array) String() (text string) {
	err := a.run(context.Background(), "String", nil, func(_ *call, a *device.Array) error {
		text = goBooleans.Replace(a.String())
		return nil
	})
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// Read waits for the elements and stores them in a Go value. A slice is filled in place, and must have the right
// lengths. What a pointer points to gets new slices, or is a single element. A float may be rounded to a smaller one,
// and any other number must keep its value.
//
// If ctx ends the wait, the driver may write to a slice that was given until [Device.Finish] has returned.
func (a *Array) Read(ctx context.Context, target any) error { return a.read(ctx, "Read", target) }

func (a *Array) read(ctx context.Context, name string, target any) error {
	if a.inner() == nil {
		return failure(name, errNoArray)
	}
	return failure(name, a.inner().Decode(ctx, target))
}

// Fetch is [Array.Read] into a new T, such as float64 or [][]int32.
func Fetch[T any](ctx context.Context, a *Array) (T, error) {
	var elements T
	if err := a.read(ctx, "Fetch", &elements); err != nil {
		return *new(T), err
	}
	return elements, nil
}

// Write sets the elements from a Go value of the same shape, from one element, or from an *Array of the same type that
// broadcasts to a. That may overlap a, or be on another device of its runtime.
//
// If ctx ends the wait, the driver may read a slice that was given until [Device.Finish] has returned.
func (a *Array) Write(ctx context.Context, source any) error {
	return a.run(ctx, "Write", nil, func(c *call, a *device.Array) error {
		if other, isArray := source.(*Array); isArray {
			from, err := c.admit(other)
			if err != nil {
				return err
			}
			return a.Assign(from)
		}
		elements, err := govalue.Encode(source, a.Type)
		switch {
		case err != nil:
			return err
		case slices.Equal(elements.ShapeFor(a.Shape), a.Shape):
			return a.Write(0, elements.Data)
		case len(elements.Shape) == 0:
			return a.Fill(elements.Data)
		}
		return fmt.Errorf("the value has the shape %v, and its place has %v", elements.Shape, a.Shape)
	})
}

// Copy makes a contiguous array with the same elements, which shares nothing with a.
func (a *Array) Copy(ctx context.Context) (*Array, error) {
	return a.make(ctx, "Copy", nil, func(c *call, a *device.Array) (*device.Array, error) {
		return a.CopyTo(c.session)
	})
}

// CopyTo is Copy to any device. On the way to another runtime, the host holds all the elements at once.
func (a *Array) CopyTo(ctx context.Context, to Device) (*Array, error) {
	from := a.inner()
	if from != nil && from.Session().Host == to.host {
		return to.make(ctx, "CopyTo", nil, func(c *call) (*device.Array, error) { return from.CopyTo(c.session) })
	}
	var data []byte
	err := a.run(ctx, "CopyTo", nil, func(*call, *device.Array) error {
		data = make([]byte, from.Size())
		return from.Read(0, data)
	})
	if err != nil {
		return nil, err
	}
	return to.make(ctx, "CopyTo", nil, func(c *call) (*device.Array, error) {
		return c.session.Upload(from.Type, from.Shape, data)
	})
}

// Buffer waits for the device, and gives the buffer that holds just the elements of a, for use with package opencl.
// It is nil if a is empty. A view has one only if it is contiguous, and starts where the device lets a buffer start.
func (a *Array) Buffer(ctx context.Context) (buffer *opencl.Buffer, err error) {
	err = a.run(ctx, "Buffer", nil, func(_ *call, a *device.Array) (err error) {
		buffer, err = a.Share()
		return err
	})
	return buffer, err
}

// Free gives back the memory of a and all its views now, where the garbage collector would do so later. Work that is
// queued is not disturbed, and any later use of them is an error.
func (a *Array) Free(ctx context.Context) error {
	return a.run(ctx, "Free", nil, func(_ *call, a *device.Array) error {
		a.Free()
		return nil
	})
}
