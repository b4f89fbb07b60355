package lab

import (
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/fft"
	"github.com/clrepl/clrepl/internal/array/histogram"
	"github.com/clrepl/clrepl/internal/array/matmul"
	"github.com/clrepl/clrepl/internal/array/sorting"
	"github.com/clrepl/clrepl/interp"
)

// sortBuiltins is apart from algorithmBuiltins, since array-sort belongs to a module that is no fallback.
func sortBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(array-sort a:array [#:descending? descending] [#:axis axis]) -> array",
			Doc:     "Gives the elements in order along an axis, or else all of them in one dimension. NaNs come last.",
			Example: "(define x (array 'int '(3 1 2))) (array-sort x) => [1 2 3]", Fn: sorter(sorting.Sort)},
	}
}

// algorithmBuiltins are the operations on arrays that take no procedure, and so need no compiler.
func algorithmBuiltins() []interp.Builtin {
	const x = "(define x (array 'int '(3 1 2))) "
	return []interp.Builtin{
		{Sig: "(array-matmul a:array b:array [#:devices devices:list]) -> array",
			Doc: "Gives the matrix product. A vector is a row on the left and a column on the right, and dimensions " +
				"before the last two are a batch. #:devices shares the work among a list of devices.",
			Example: "(array-matmul (array 'int '((1 2) (3 4))) (array 'int '(1 10))) => [21 43]", Fn: arrayMatmul},
		{Sig: "(array-fft a:array [#:axis axis]) -> array",
			Doc:     "Gives the discrete Fourier transform along an axis or a list of them, or else along the last.",
			Example: "(array-ref (array-fft (array 'float '(1 2 3 4))) 1) => -2.0+2.0i", Fn: transformer(false)},
		{Sig: "(array-inverse-fft a:array [#:axis axis]) -> array",
			Doc:     "Undoes array-fft. The result is complex.",
			Example: "(array-ref (array-inverse-fft (array 'float '(1 2 3 4))) 1) => -0.5-0.5i", Fn: transformer(true)},
		{Sig: "(array-argsort a:array [#:descending? descending] [#:axis axis]) -> array",
			Doc: "Gives the indices, as longs, that put the elements in order as array-sort does. " +
				"Equal ones keep their order.",
			Example: x + "(array-argsort x) => [1 2 0]", Fn: sorter(sorting.Argsort)},
		{Sig: "(array-histogram a:array bins:index [#:range range:list]) -> array",
			Doc: "Counts the elements in bins of equal width, as longs. range is '(low high), and by default " +
				"from the least element to the greatest. The last bin includes high, and other elements are left out.",
			Example: x + "(array-histogram x 2 #:range '(0 4)) => [1 2]", Fn: arrayHistogram},
	}
}

func engineOf(in *interp.Interp) *cltemplate.Engine {
	return device.Local[cltemplate.Engine](labOf(in).host)
}

func arrayMatmul(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	var devices []*device.Session
	if args[2] != interp.Absent {
		var err error
		devices, err = labOf(in).sessionsFor(args[2])
		if err != nil {
			return interp.Void, err
		}
	}
	return arrayResult(matmul.Product(engineOf(in), arrayOf(args[0]), arrayOf(args[1]), devices))
}

func transformer(inverse bool) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		a := arrayOf(args[0])
		axes, err := axesOf(args[1].Or(interp.Int(-1)), a.Shape)
		if err != nil {
			return interp.Void, err
		}
		return arrayResult(fft.Transform(engineOf(in), a, axes, inverse))
	}
}

func sorter(sort func(*cltemplate.Engine, *device.Array, int, bool) (*device.Array, error)) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		a, descending, axis := arrayOf(args[0]), args[1].Or(interp.False).Truthy(), sorting.Whole
		if args[2] != interp.Absent {
			var err error
			axis, err = axisOf(args[2], a.Shape)
			if err != nil {
				return interp.Void, err
			}
		}
		return arrayResult(sort(engineOf(in), a, axis, descending))
	}
}

func arrayHistogram(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	a := arrayOf(args[0])
	if args[2] == interp.Absent {
		return arrayResult(histogram.CountAll(engineOf(in), a, args[1].Int()))
	}
	ends, _ := args[2].Items()
	if len(ends) != 2 || !isReal(ends[0]) || !isReal(ends[1]) {
		return interp.Void, interp.ArgumentError("(list/c real? real?)", args[2])
	}
	return arrayResult(histogram.Count(engineOf(in), a, args[1].Int(), ends[0].Float(), ends[1].Float()))
}
