package array

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/bindings/array/internal/expression"
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A call is one use of a public function, during which it has the turn of its runtime.
type call struct {
	options
	session   *device.Session        // of the receiver, or of the first array
	functions []*expression.Function // that the user's texts became
}

var (
	errNoArray  = errors.New("the array is nil, or was not made by a Device")
	errNoDevice = errors.New("the Device did not come from Open")
)

// run does the work of the public function with this name on a device, after it has checked the options.
func (d Device) run(ctx context.Context, name string, given []Option, work func(*call) error) error {
	var c call
	if d.host == nil {
		return failure(name, errNoDevice)
	}
	if err := c.readOptions(name, given); err != nil {
		return failure(name, err)
	}
	return failure(name, d.host.Do(ctx, func() (err error) {
		c.session, err = d.host.Session(d.device)
		if err != nil {
			return err
		}
		return c.blame(work(&c))
	}))
}

// make is run for work that gives an array.
func (d Device) make(
	ctx context.Context, name string, given []Option, work func(*call) (*device.Array, error),
) (result *Array, err error) {
	err = d.run(ctx, name, given, func(c *call) error {
		made, err := work(c)
		if err == nil {
			result = public(made)
		}
		return err
	})
	return result, err
}

// run is Device.run for work on a.
func (a *Array) run(ctx context.Context, name string, given []Option, work func(*call, *device.Array) error) error {
	if a.inner() == nil {
		return failure(name, errNoArray)
	}
	return a.Device().run(ctx, name, given, func(c *call) error { return work(c, a.inner()) })
}

// make is Device.make for work on a.
func (a *Array) make(
	ctx context.Context, name string, given []Option, work func(*call, *device.Array) (*device.Array, error),
) (*Array, error) {
	if a.inner() == nil {
		return nil, failure(name, errNoArray)
	}
	return a.Device().make(ctx, name, given, func(c *call) (*device.Array, error) { return work(c, a.inner()) })
}

// failure is err as the public function with this name returns it.
func failure(name string, err error) error {
	if err == nil {
		return nil
	}
	// Which of OpenCL's functions first met a closed runtime or a released object is of no use to the caller.
	if cause, ok := errors.AsType[*opencl.Error](err); ok && errors.Is(cause, opencl.ErrReleased) {
		err = reworded(err, strings.Replace(err.Error(), cause.Error(), cause.Detail, 1))
	}
	return fmt.Errorf("array: %s: %w", name, err)
}

// reworded wraps err in another text. The precision of 0 leaves out its own.
func reworded(err error, text string) error { return fmt.Errorf("%s%.0w", text, err) }

// blame puts a failed build down to one of the user's texts, if it can.
func (c *call) blame(err error) error {
	if !errors.As(err, new(*opencl.BuildError)) {
		return err
	}
	for _, f := range c.functions {
		if mistake := f.Blame(c.session); mistake != nil {
			return mistake
		}
	}
	return err
}

func (c *call) parallel() *parallel.Engine { return device.Local[parallel.Engine](c.session.Host) }

func (c *call) templates() *cltemplate.Engine { return device.Local[cltemplate.Engine](c.session.Host) }

// admit checks an array other than the receiver. The call has the turn of one runtime only.
func (c *call) admit(other *Array) (*device.Array, error) {
	a := other.inner()
	if a == nil {
		return nil, errNoArray
	}
	if a.Session().Host != c.session.Host {
		return nil, errors.New("the arrays belong to different runtimes; move one with CopyTo or Adopt")
	}
	return a, nil
}

// arrayOf admits an *Array, and uploads any other value as elements of t.
func (c *call) arrayOf(x any, t *dtype.Type) (*device.Array, error) {
	if a, isArray := x.(*Array); isArray {
		return c.admit(a)
	}
	elements, err := govalue.Encode(x, t)
	if err != nil {
		return nil, err
	}
	return c.session.Upload(elements.Type, elements.Shape, elements.Data)
}

// elementOf lays out a Go value as one t.
func elementOf(x any, t *dtype.Type) ([]byte, error) {
	elements, err := govalue.Encode(x, t)
	if err == nil && len(elements.Shape) > 0 {
		return nil, fmt.Errorf("it takes one %s, and got the shape %v", t, elements.Shape)
	}
	return elements.Data, err
}

// sessions opens the devices that share the work. It gives nil if there are none.
func (c *call) sessions() ([]*device.Session, error) {
	var all []*device.Session
	for _, d := range c.devices {
		if d.host != c.session.Host {
			return nil, errors.New("On takes devices of the arrays' own runtime")
		}
		s, err := d.host.Session(d.device)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}
