package array

import (
	"context"
	"errors"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/array/series"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A Device is where arrays are made. It has a context, a queue that runs in order and the kernels that were built, all
// of which end with its runtime. Two Devices are equal if they are the same device of the same runtime.
type Device struct {
	host   *device.Host
	device *opencl.Device
}

// Open gives the device of a runtime that spec names: "gpu", "cpu", an index into [opencl.Runtime.Devices] or part of
// a name. With "" it is the best, which is a GPU before a CPU. On an interpreter's runtime it is the same that the
// scripts use.
func Open(ctx context.Context, rt *opencl.Runtime, spec string) (Device, error) {
	if rt == nil {
		return Device{}, failure("Open", errors.New("the runtime is nil"))
	}
	found, err := rt.Device(spec)
	if err != nil {
		return Device{}, failure("Open", err)
	}
	d := Device{device.HostOf(rt), found}
	return d, d.run(ctx, "Open", nil, func(*call) error { return nil })
}

// OpenQueue gives the device of a queue that runs in order, and has its arrays work in that queue and its context.
// It fails if the runtime already uses that device for arrays, in another queue.
func OpenQueue(ctx context.Context, queue *opencl.Queue) (Device, error) {
	if queue == nil {
		return Device{}, failure("OpenQueue", errors.New("the queue is nil"))
	}
	d := Device{device.HostOf(queue.Runtime()), queue.Device()}
	return d, failure("OpenQueue", d.host.Do(ctx, func() error { return d.host.Use(queue) }))
}

// OpenCL gives the device as package opencl has it.
func (d Device) OpenCL() *opencl.Device { return d.device }

// String gives the device's name.
func (d Device) String() string {
	if d.device == nil {
		return "no device"
	}
	return d.device.Name()
}

// Queue gives the queue in which the device's arrays work, for use with package opencl. Unless it came from
// [OpenQueue], it has profiling on.
func (d Device) Queue(ctx context.Context) (queue *opencl.Queue, err error) {
	err = d.run(ctx, "Queue", nil, func(c *call) error {
		if err := d.host.Profile(); err != nil {
			return err
		}
		queue = c.session.Queue
		return nil
	})
	return queue, err
}

// Finish waits for the work that is queued on the device.
func (d Device) Finish(ctx context.Context) error {
	return d.run(ctx, "Finish", nil, func(c *call) error { return c.session.Finish() })
}

// From makes an array with the shape and the elements of a Go value, such as a [][]float32. Its type is what [TypeOf]
// gives for one of them, unless there is the option [As].
func (d Device) From(ctx context.Context, elements any, options ...Option) (*Array, error) {
	return d.make(ctx, "From", options, func(c *call) (_ *device.Array, err error) {
		if _, isArray := elements.(*Array); isArray {
			return nil, errors.New("it takes a Go value; use CopyTo or Convert for an array")
		}
		if c.as == nil {
			c.as, err = typeFor(govalue.ItemOf(elements))
		}
		if err != nil {
			return nil, err
		}
		return c.arrayOf(elements, c.as)
	})
}

type maker func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error)

// makeShaped checks the type and the shape of a new array.
func (d Device) makeShaped(
	ctx context.Context, name string, t Type, shape dtype.Shape, given []Option, create maker,
) (*Array, error) {
	return d.make(ctx, name, given, func(c *call) (*device.Array, error) {
		resolved, err := t.resolve()
		if err != nil {
			return nil, err
		}
		if err := shape.Check(resolved.Size); err != nil {
			return nil, err
		}
		return create(c, resolved, slices.Clone(shape))
	})
}

// Zeros makes an array of zeros. A shape is the length of each dimension, in row-major order.
func (d Device) Zeros(ctx context.Context, t Type, shape ...int) (*Array, error) {
	create := func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		return c.session.Zeros(t, shape)
	}
	return d.makeShaped(ctx, "Zeros", t, shape, nil, create)
}

// Full makes an array whose elements are all the one given.
func (d Device) Full(ctx context.Context, t Type, shape []int, element any) (*Array, error) {
	create := func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		data, err := elementOf(element, t)
		if err != nil {
			return nil, err
		}
		return c.session.Full(t, shape, data)
	}
	return d.makeShaped(ctx, "Full", t, shape, nil, create)
}

// Range makes an array of 0, 1, 2 and so on.
func (d Device) Range(ctx context.Context, t Type, shape ...int) (*Array, error) {
	create := func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		return series.Range(c.templates(), c.session, t, shape)
	}
	return d.makeShaped(ctx, "Range", t, shape, nil, create)
}

// Linspace makes n numbers that go from start to end in equal steps, and include both.
func (d Device) Linspace(ctx context.Context, t Type, start, end float64, n int) (*Array, error) {
	create := func(c *call, t *dtype.Type, _ dtype.Shape) (*device.Array, error) {
		return series.Linspace(c.templates(), c.session, t, complex(start, 0), complex(end, 0), n)
	}
	return d.makeShaped(ctx, "Linspace", t, dtype.Shape{n}, nil, create)
}

// Random makes floats from 0 up to 1, or integers from the whole range of their type. A seed gives the same numbers on
// every device.
func (d Device) Random(ctx context.Context, t Type, shape []int, seed uint64) (*Array, error) {
	create := func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		return series.Random(c.templates(), c.session, t, shape, seed)
	}
	return d.makeShaped(ctx, "Random", t, shape, nil, create)
}

// Normal makes floats with the mean 0 and the standard deviation 1. A seed gives the same numbers on every device, but
// for rounding.
func (d Device) Normal(ctx context.Context, t Type, shape []int, seed uint64) (*Array, error) {
	create := func(c *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		return series.Normal(c.templates(), c.session, t, shape, seed)
	}
	return d.makeShaped(ctx, "Normal", t, shape, nil, create)
}

// Wrap makes an array over the start of a buffer, which must be in the context of [Device.Queue]. The buffer stays the
// caller's.
func (d Device) Wrap(ctx context.Context, buffer *opencl.Buffer, t Type, shape ...int) (*Array, error) {
	create := func(_ *call, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
		if buffer == nil {
			return nil, errors.New("the buffer is nil")
		}
		own, err := d.host.Runtime.Share(buffer)
		if err != nil {
			return nil, err
		}
		return d.host.Wrap(own.(*opencl.Buffer), t, shape)
	}
	return d.makeShaped(ctx, "Wrap", t, shape, nil, create)
}

// Adopt gives an array of rt over the same memory as a, which is of another runtime. From then on both runtimes work
// on that device in a's queue, so rt must not have used the device in another. Either runtime may be closed first.
// An isolated runtime shares nothing. An array of rt's own is given back as it is.
func Adopt(ctx context.Context, rt *opencl.Runtime, a *Array) (adopted *Array, err error) {
	if rt == nil || a.inner() == nil {
		return nil, failure("Adopt", errors.New("it needs a runtime and an array"))
	}
	host := device.HostOf(rt)
	if a.Device().host == host {
		return a, nil
	}
	loan, err := a.inner().Lend(ctx)
	if err != nil {
		return nil, failure("Adopt", err)
	}
	err = host.Do(ctx, func() error {
		borrowed, err := host.Borrow(loan)
		if err == nil {
			adopted = public(borrowed)
		}
		return err
	})
	return adopted, failure("Adopt", err)
}
