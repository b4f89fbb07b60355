package lab

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// The options that all reductions have.
const (
	alongOptions = "[#:axis axis] [#:keep-axes? keep] [#:devices devices:list]"
	alongDoc     = " With #:axis, a number or a list, it reduces only those axes and gives an array. " +
		"#:keep-axes? leaves them with a length of 1. #:devices shares the work among a list of devices."
)

func reductionBuiltins() []interp.Builtin {
	const (
		m       = "(define m (array 'float '((3 1 2) (0 5 5)))) "
		options = " Its options are those of array-sum."
	)
	return []interp.Builtin{
		{Sig: "(array-mean a:array " + alongOptions + ") -> any",
			Doc:     "Gives the average of the elements, or NaN if there are none." + options,
			Example: m + "(array->list (array-mean m #:axis 0)) => '(1.5 3.0 3.5)",
			Fn:      reducer((*parallel.Engine).Mean)},
		{Sig: "(array-argmin a:array " + alongOptions + ") -> any",
			Doc: "Gives the index of the first least element, or of the first NaN, as a long. " +
				"Over several axes it counts in row-major order." + options,
			Example: m + "(array-argmin m) => 3", Fn: reducer((*parallel.Engine).Argmin)},
		{Sig: "(array-argmax a:array " + alongOptions + ") -> any",
			Doc:     "Is array-argmin for the greatest element.",
			Example: m + "(array-argmax m #:axis 1) => [0 1]", Fn: reducer((*parallel.Engine).Argmax)},
	}
}

// alongOf reads #:axis and #:keep-axes?.
func alongOf(axis, keep interp.Value, shape dtype.Shape) (along parallel.Along, err error) {
	along.Keep = keep.Or(interp.False).Truthy()
	if axis != interp.Absent {
		along.Axes, err = axesOf(axis, shape)
	}
	return along, err
}

// A reduction is one of the engine's that take no procedure.
type reduction func(*parallel.Engine, *device.Array, parallel.Along) (*device.Array, error)

// reducer is the builtin that takes an array and alongOptions.
func reducer(reduce reduction) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		a := arrayOf(args[0])
		along, err := alongOf(args[1], args[2], a.Shape)
		if err != nil {
			return interp.Void, err
		}
		return reduce.apply(in, a, along, args[3])
	}
}

func arrayDot(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	dot := func(e *parallel.Engine, a *device.Array, along parallel.Along) (*device.Array, error) {
		return e.Dot(a, arrayOf(args[1]), along)
	}
	return reduction(dot).apply(in, arrayOf(args[0]), parallel.Along{}, args[2])
}

func (reduce reduction) apply(
	in *interp.Interp, a *device.Array, along parallel.Along, devices interp.Value,
) (interp.Value, error) {
	c, err := beginWhole(in, devices, nil, []interp.Value{arrayValue(a)})
	if err != nil {
		return interp.Void, err
	}
	defer c.recycle()
	along.Devices = c.devices
	result, err := reduce(c.engine, a, along)
	if errors.Is(err, parallel.ErrNotScalars) {
		err = fmt.Errorf("%w; use array-field, array-view or array-reduce", err)
	}
	return reducedResult(result, err)
}

// reducedResult gives an array, or its only element if it has no dimensions.
func reducedResult(a *device.Array, err error) (interp.Value, error) {
	if err != nil || len(a.Shape) > 0 {
		return arrayResult(a, err)
	}
	defer a.Free()
	element := make([]byte, a.Type.Size)
	if err := a.Read(0, element); err != nil {
		return interp.Void, scriptError(err)
	}
	return decode(element, a.Type), nil
}

// reduceAlong is array-reduce where the device applies init, which must then be of the totals' type.
func (c *wholeCall) reduceAlong(f, init, g interp.Value, t *dtype.Type, along parallel.Along) (interp.Value, error) {
	if init.Kind() == interp.KindRational {
		init = interp.Float(init.Float())
	}
	acc, err := c.compileReduction(f, init, g, t)
	if err != nil {
		return interp.Void, err
	}
	r := parallel.Reduction{Total: acc, Init: make([]byte, acc.Size)}
	if isReal(init) {
		init = kernelc.Rounded(init, acc)
	}
	if err := encode(c.lab.in, r.Init, acc, init); err != nil {
		return interp.Void, interp.ContractErrorf("the totals are of %s, which cannot start from %v: %w; give #:type",
			acc, init, err)
	}
	if t == dtype.Half.Type() && acc == dtype.Float.Type() {
		r.Result = t
	}
	var result *device.Array
	err = c.run("array-reduce", func() (err error) {
		r.Op, along.Devices = c.op.Closure, c.devices
		result, err = c.engine.ReduceAlong(r, c.elements, along)
		return err
	})
	return reducedResult(result, err)
}
