package lab

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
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
	actual, err := streamOf(in, got, like, nil)
	if err != nil {
		return "", err
	}
	expected, err := streamOf(in, want, actual.Type, actual.Shape)
	if err != nil {
		return "", err
	}
	tolerance := measure.Tolerance{EqualNaN: options[2].Or(interp.False).Truthy()}
	switch both := [2]*dtype.Type{actual.Type, expected.Type}; {
	case both[0].Uses(dtype.Half):
		tolerance.Relative, tolerance.Absolute = 1e-3, 1e-7
	case holdsFloats(both[0]) || holdsFloats(both[1]):
		tolerance.Relative, tolerance.Absolute = 1e-5, 1e-8
	}
	for i, bound := range []*float64{&tolerance.Relative, &tolerance.Absolute} {
		if *bound = options[i].Or(interp.Float(*bound)).Float(); !(*bound >= 0) || math.IsInf(*bound, 0) {
			return "", interp.ArgumentError("a tolerance that is finite and not negative", options[i])
		}
	}
	allClose, decided, err := closeOnDevice(in, arrayOf(got), arrayOf(want), expected, tolerance)
	switch {
	case err != nil || allClose:
		return "", scriptError(err)
	case decided && !detailed:
		return "some elements differ", nil
	}
	c, err := measure.Compare(actual, expected, tolerance)
	if mismatch, ok := errors.AsType[*measure.ShapeError](err); ok {
		return mismatch.Error(), nil
	} else if err != nil || c.Differing == 0 {
		return "", scriptError(err)
	}
	return fmt.Sprintf("%d of %d elements differ (rtol %g, atol %g)\n  first %v\n  worst %v",
		c.Differing, c.Total, tolerance.Relative, tolerance.Absolute, c.First, c.Worst), nil
}

// closeOnDevice compares a large array where it lies, with another array or with the one number that stream repeats.
func closeOnDevice(
	in *interp.Interp, actual, expected *device.Array, stream *dtype.Stream, tolerance measure.Tolerance,
) (allClose, decided bool, err error) {
	if actual == nil || !measure.WorthDevice(actual) {
		return false, false, nil
	}
	if one, repeats := stream.Data.(*repeater); repeats {
		expected, err = actual.Session().Upload(stream.Type, nil, one.pattern)
		if err != nil {
			return false, false, err
		}
		defer expected.Free()
	} else if expected == nil || len(expected.Shape) == 0 {
		return false, false, nil
	}
	return measure.AllClose(engineOf(in), actual, expected, tolerance)
}

func holdsFloats(t *dtype.Type) bool {
	return t.Uses(dtype.Half) || t.Uses(dtype.Float) || t.Uses(dtype.Double)
}

// streamOf reads an array, or host data that stands for one like the given one. shape is nil if it is not known.
func streamOf(in *interp.Interp, v interp.Value, like *dtype.Type, shape dtype.Shape) (*dtype.Stream, error) {
	if a := arrayOf(v); a != nil {
		return a.Stream(), nil
	}
	if memory, err := v.Memory(); err == nil {
		t := memoryType(memory)
		if t == nil || t == like.Scalar.Type() && like.Builtin() {
			t = like
		}
		if n := len(memory.Bytes) / t.Size; shape == nil || shape.Len() != n {
			shape = dtype.Shape{n}
		}
		return &dtype.Stream{Type: t, Shape: shape, Data: bytes.NewReader(memory.Bytes)}, nil
	}
	data, found, err := encodeNested(in, like, v)
	for _, wider := range widerTypes(like) {
		if err == nil {
			break
		}
		if widerData, widerShape, widerErr := encodeNested(in, wider, v); widerErr == nil {
			like, data, found, err = wider, widerData, widerShape, nil
		}
	}
	if err != nil {
		return nil, err
	} else if len(found) == 0 && shape != nil {
		return &dtype.Stream{Type: like, Shape: shape, Data: &repeater{pattern: data}}, nil
	}
	return &dtype.Stream{Type: like, Shape: found, Data: bytes.NewReader(data)}, nil
}

// widerTypes are what host data may be read as, if t cannot hold it.
func widerTypes(t *dtype.Type) []*dtype.Type {
	switch t.Kind {
	case dtype.KindScalar, dtype.KindComplex:
		return []*dtype.Type{dtype.Double.Type(), dtype.Complex128, dtype.Bool.Type()}
	case dtype.KindVector:
		doubles, _ := dtype.Double.Vector(t.Len)
		return []*dtype.Type{doubles}
	}
	return nil
}

// A repeater reads as its pattern, for ever.
type repeater struct {
	pattern []byte
	at      int
}

func (r *repeater) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = r.pattern[r.at]
		if r.at++; r.at == len(r.pattern) {
			r.at = 0
		}
	}
	return len(p), nil
}
