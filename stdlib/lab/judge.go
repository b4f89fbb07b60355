package lab

import (
	"github.com/clrepl/clrepl/internal/array/closeness"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

const (
	tolerances = "[#:rtol r:real=1e-5] [#:atol t:real=1e-8] [#:equal-nan? nan=#f]"
	closeDoc   = "each number of actual is within t + r * |expected| of the expected one. Either may be an array, " +
		"nested lists or host memory, and expected may be one number. Integers must be equal unless a tolerance is given. " +
		"NaN is close to nothing."
)

const judgeSource = `
(define-check (check-no-differences report) (when report (fail-check report)))

(define check-array-close
  (%array-check
   (lambda (place actual expected report message)
     (with-check-info* (append (for/list ([name '(name location actual expected)]
                                          [text (list "check-array-close" place actual expected)])
                                 (make-check-info name (string-info text)))
                               (if message (list (make-check-info 'message message)) '()))
                       (lambda () (check-no-differences report))))))
`

const checkSignature = "(check-array-close actual expected [message] " + tolerances + ") -> void"

func judgeBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(array-close? actual expected " + tolerances + ") -> boolean", Doc: "Tells whether " + closeDoc,
			Example: "(array-close? (array 'float '(1 2)) '(1 2.000001)) => #t",
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				report, err := differences(in, args[0], args[1], args[2:], false)
				return interp.Bool(report == ""), err
			}},
		{Sig: checkSignature,
			Doc:     "Is array-close? as a rackunit check. A failure tells how many elements differ, the first and the worst.",
			Example: "(check-array-close (array-range 'float 3) '(0 1 2)) => #<void>"},
		{Sig: "(%array-check report:procedure)", Fn: arrayCheck},
	}
}

// arrayCheck makes check-array-close, which is Go so that it knows the place of its call.
func arrayCheck(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	report := args[0]
	return interp.Procedure(checkSignature, nil, func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		text, err := differences(in, args[0], args[1], args[3:], true)
		if err != nil {
			return interp.Void, err
		}
		failure := interp.False
		if text != "" {
			failure = interp.String(text)
		}
		return in.Apply(report, interp.String(in.Site().String()), interp.String(describe(args[0])), interp.String(describe(args[1])),
			failure, args[2].Or(interp.False))
	})
}

// differences says how two arrays differ, or gives "". options are the arguments for tolerances. Unless detailed,
// it may only say that they do.
func differences(in *interp.Interp, got, want interp.Value, options []interp.Value, detailed bool) (string, error) {
	like := dtype.Double.Type()
	if a := arrayOf(want); a != nil {
		like = a.Type
	}
	actual, err := sideOf(in, got, like, nil)
	if err != nil {
		return "", err
	}
	expected, err := sideOf(in, want, actual.Type, actual.Shape)
	if err != nil {
		return "", err
	}
	tolerance := closeness.DefaultTolerance(actual.Type, expected.Type)
	tolerance.EqualNaN = options[2].Or(interp.False).Truthy()
	for i, bound := range []*float64{&tolerance.Relative, &tolerance.Absolute} {
		*bound = options[i].Or(interp.Float(*bound)).Float()
		if !closeness.IsBound(*bound) {
			return "", interp.ArgumentError("a tolerance that is finite and not negative", options[i])
		}
	}
	report, err := closeness.Differences(engineOf(in), actual, expected, tolerance, detailed)
	return report, scriptError(err)
}

// sideOf reads an array, or host data that stands for one like the given one. shape is nil if it is not known.
func sideOf(in *interp.Interp, v interp.Value, like *dtype.Type, shape dtype.Shape) (closeness.Side, error) {
	if a := arrayOf(v); a != nil {
		return closeness.OnDevice(a), nil
	}
	if memory, err := v.Memory(); err == nil {
		t := memoryType(memory)
		if t == nil || t == like.Scalar.Type() && like.Builtin() {
			t = like
		}
		if n := len(memory.Bytes) / t.Size; shape == nil || shape.Len() != n {
			shape = dtype.Shape{n}
		}
		return closeness.OnHost(t, shape, memory.Bytes, nil), nil
	}
	return closeness.Encoded(like, func(t *dtype.Type) (closeness.Side, error) {
		data, found, err := encodeNested(in, t, v)
		return closeness.OnHost(t, found, data, shape), err
	})
}
