package array

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A Kernel is a kernel in OpenCL C, whose arguments are checked and converted. It is built for each device that it
// runs on.
type Kernel struct {
	home      Device
	source    *kernelSource
	name      string
	signature string
}

// Kernel builds source, and gives its kernel of this name. The name may be "" if there is only one. Headers are read
// as they are now, from the current folder and the options' Includes. A mistake in the source is an
// [*opencl.BuildError]. The options' Devices are not used.
func (d Device) Kernel(ctx context.Context, source, name string, options opencl.BuildOptions) (*Kernel, error) {
	k := &Kernel{home: d, source: newKernelSource(source, options)}
	err := d.run(ctx, "Kernel", nil, func(c *call) error {
		program, _, err := k.source.build(c.session)
		if err != nil {
			return err
		}
		built, err := kernelOf(program, name)
		if err == nil {
			k.name, k.signature = built.Name, built.Signature()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

func kernelOf(program *device.Program, name string) (*device.Kernel, error) {
	names := program.Names()
	switch {
	case len(names) == 0:
		return nil, errors.New(`the source has no kernel; one starts with "kernel void"`)
	case name == "" && len(names) > 1:
		return nil, fmt.Errorf("the source has the kernels %s; name one", strings.Join(names, ", "))
	}
	return program.Kernel(cmp.Or(name, names[0]))
}

// String gives the kernel's name and parameters.
func (k *Kernel) String() string {
	if k == nil || k.source == nil {
		return "no kernel"
	}
	return k.signature
}

// Over gives the range with a work-item for each element of a. Its last index is dimension 0, and the third dimension
// runs over all the indices that are left.
func Over(a *Array) opencl.Range {
	return opencl.Range{Global: device.AppendRangeOver(nil, a.mustInner("Over").Shape)}
}

// Launch queues the kernel on the device of its first array, or else on the one that built it. If the range has no
// Global, there is a work-item for each element of the first array, which must have one dimension.
//
// A global or constant pointer takes an *Array of the type that it points to, an [*opencl.Buffer] or nil. The kernel
// sees a view as it prints, from index 0, which may take a copy in and out. A local pointer takes an [opencl.Local],
// and an image or a sampler takes that object. Any other parameter takes a Go value, which is converted to its type.
func (k *Kernel) Launch(ctx context.Context, r opencl.Range, args ...any) error {
	if k == nil || k.source == nil {
		return failure("Launch", errors.New("the kernel is nil, or was not made by a Device"))
	}
	on := k.home
	for _, x := range args {
		if a, _ := x.(*Array); a.inner() != nil {
			on = a.Device()
			break
		}
	}
	return on.run(ctx, "Launch", nil, func(c *call) error {
		program, unit, err := k.source.build(c.session)
		if err != nil {
			return err
		}
		built, err := program.Kernel(k.name)
		if err != nil {
			return err
		}
		bound, err := c.bindAll(built, args)
		if err == nil && len(r.Global) == 0 {
			r.Global = []int{0}
			r.Global[0], err = device.DefaultGlobal(r, bound)
		}
		if err != nil {
			return fmt.Errorf("%w\n  signature: %s", err, built.Signature())
		}
		return placed(built.Launch(r, bound), unit)
	})
}

func (c *call) bindAll(k *device.Kernel, args []any) (bound []device.Arg, err error) {
	if len(args) != len(k.Params) {
		return nil, device.WrongCount(len(k.Params), len(args), func(i int) string { return k.Params[i].Name })
	}
	bound = make([]device.Arg, len(args))
	for i, x := range args {
		bound[i], err = c.bind(k, &k.Params[i], x)
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", k.Params[i].Name, err)
		}
	}
	return bound, nil
}

func (c *call) bind(k *device.Kernel, p *device.Param, x any) (arg device.Arg, err error) {
	a, isArray := x.(*Array)
	bytes, isLocal := x.(opencl.Local)
	object, isObject := x.(opencl.Object)
	switch {
	case p.Kind == device.ValueParam && !isArray && !isLocal:
		arg.Value, err = valueFor(k, p, x)
	case p.Kind == device.ArrayParam && isArray:
		arg.Array, err = c.admit(a)
		if err == nil {
			err = k.CheckPointee(p, arg.Array.Type, func() (string, string) { return describe(a), "" })
		}
	case p.Kind == device.ArrayParam && x == nil:
	case p.Kind == device.LocalParam && isLocal:
		arg.Local = int(bytes)
	case p.Kind != device.LocalParam && isObject && !reflect.ValueOf(object).IsZero():
		arg.Object, err = c.session.Host.Runtime.Share(object) // The binding knows which objects a parameter takes.
	default:
		err = fmt.Errorf("it takes %s, and got %s", whatItTakes(p), describe(x))
	}
	return arg, err
}

func whatItTakes(p *device.Param) string {
	switch p.Kind {
	case device.ValueParam:
		return "one " + p.TypeName()
	case device.ArrayParam:
		return "an array of " + p.TypeName()
	case device.LocalParam:
		return "an opencl.Local"
	}
	return "an object of package opencl"
}

func describe(x any) string {
	if a, _ := x.(*Array); a.inner() != nil {
		return "an array of " + a.inner().Describe()
	}
	return fmt.Sprintf("a %T", x)
}

// valueFor lays out x as the parameter's type. If only the source describes that, the compiler checks x's own type.
func valueFor(k *device.Kernel, p *device.Param, x any) (_ []byte, err error) {
	t, own := p.Type, govalue.TypeOf(reflect.TypeOf(x))
	if t != nil && own != nil && own.Kind == dtype.KindComplex {
		if holder, ok := t.Scalar.Complex(); ok && holder.Storage() == t {
			t = holder
		}
	}
	if t != nil {
		return elementOf(x, t)
	}
	t, err = typeFor(reflect.TypeOf(x))
	if err != nil || t.Kind != dtype.KindStruct {
		return nil, fmt.Errorf("it takes %s as a Go struct, and got %s", whatItTakes(p), describe(x))
	}
	if err := k.Program.Types.CheckElements(p, t); err != nil {
		return nil, fmt.Errorf("it takes %s, and got %s: %w", whatItTakes(p), describe(x), err)
	}
	return elementOf(x, t)
}
