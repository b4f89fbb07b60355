package interp

import (
	"context"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A hostFunction is a Go function that scripts are to call.
type hostFunction struct {
	shape
	f       reflect.Value
	general vm.Func // which calls it by reflection
}

// parameter gives the type of the script's ith argument. Where there is none, any everyday type will do.
func (h hostFunction) parameter(i int) reflect.Type {
	if h.supplied+i < h.NumIn() {
		return h.In(h.supplied + i)
	}
	return reflect.TypeFor[float64]()
}

// direct calls h without reflection if it has an everyday signature, for such functions often do less work than
// reflection does. The package comment lists them. Any other, and any argument that takes more than unwrapping,
// go to h.general.
func (h hostFunction) direct() vm.Func {
	switch h.parameter(0) {
	case reflect.TypeFor[float64]():
		return directAfter(h, toFloat)
	case reflect.TypeFor[int]():
		return directAfter(h, toInt[int])
	case reflect.TypeFor[int64]():
		return directAfter(h, toInt[int64])
	case reflect.TypeFor[time.Duration]():
		return directAfter(h, toInt[time.Duration])
	case reflect.TypeFor[string]():
		return directAfter(h, toString)
	}
	return h.general
}

type unwrap[T any] func(value.Value) (T, bool)

func toFloat(v value.Value) (float64, bool) {
	if v.IsFlonum() {
		return v.Float(), true
	}
	return float64(v.Int64()), v.IsFixnum() && v.Int64() == int64(int32(v.Int64()))
}

func toInt[T int | ~int64](v value.Value) (T, bool) {
	return T(v.Int64()), v.IsFixnum() && int64(T(v.Int64())) == v.Int64()
}

func toString(v value.Value) (string, bool) {
	if !v.Is(value.KindString) {
		return "", false
	}
	return v.Text(), true
}

// directAfter is direct, once the first parameter is known to be an A.
func directAfter[A any](h hostFunction, first unwrap[A]) vm.Func {
	if least, most := h.arity(); least != most || most > 3 || h.NumOut() > 2 {
		return h.general
	}
	switch h.parameter(1) {
	case reflect.TypeFor[int]():
		return directWith(h, first, toInt[int])
	case reflect.TypeFor[int64]():
		return directWith(h, first, toInt[int64])
	case reflect.TypeFor[time.Duration]():
		return directWith(h, first, toInt[time.Duration])
	case reflect.TypeFor[string]():
		return directWith(h, first, toString)
	}
	return directWith(h, first, toFloat)
}

// A call ignores the arguments that its function has no parameters for.
type call[A, B any] func(in *Interp, a A, b, c B) (value.Value, error)

func directWith[A, B any](h hostFunction, first unwrap[A], later unwrap[B]) vm.Func {
	unnamed := reflect.FuncOf(slices.Collect(h.Ins()), slices.Collect(h.Outs()), false)
	f, general := h.f.Convert(unnamed).Interface(), h.general
	candidates := []call[A, B]{
		callWithoutResult[A, B](f), callFor[A, B](f, fromFloat), callFor[A, B](f, fromInt[int]),
		callFor[A, B](f, fromInt[int64]), callFor[A, B](f, fromBool), callFor[A, B](f, fromString),
	}
	found := slices.IndexFunc(candidates, func(c call[A, B]) bool { return c != nil })
	if found < 0 {
		return general
	}
	do := candidates[found]
	return func(m *vm.Machine, args []value.Value) (result value.Value, err error) {
		var a A
		var rest [2]B
		for i, arg := range args {
			ok := false
			if i == 0 {
				a, ok = first(arg)
			} else {
				rest[i-1], ok = later(arg)
			}
			if !ok {
				return general(m, args)
			}
		}
		in := owner(m)
		in.hosting++
		defer in.leaveHost(&err)
		if result, err = do(in, a, rest[0], rest[1]); err != nil {
			return value.Void, internalError(err)
		}
		return result, nil
	}
}

func fromFloat(x float64, err error) (value.Value, error)        { return value.Float(x), err }
func fromInt[T int | int64](x T, err error) (value.Value, error) { return value.Int(x), err }
func fromBool(x bool, err error) (value.Value, error)            { return value.Bool(x), err }

func fromString(x string, err error) (value.Value, error) {
	if err == nil && !utf8.ValidString(x) {
		err = located(notText(x), "result 1")
	}
	return value.NewString(x), err
}

func callFor[A, B, R any](f any, wrap func(R, error) (value.Value, error)) call[A, B] {
	switch f := f.(type) {
	case func() R:
		return func(*Interp, A, B, B) (value.Value, error) { return wrap(f(), nil) }
	case func(A) R:
		return func(_ *Interp, a A, _, _ B) (value.Value, error) { return wrap(f(a), nil) }
	case func(A, B) R:
		return func(_ *Interp, a A, b, _ B) (value.Value, error) { return wrap(f(a, b), nil) }
	case func(A, B, B) R:
		return func(_ *Interp, a A, b, c B) (value.Value, error) { return wrap(f(a, b, c), nil) }
	case func() (R, error):
		return func(*Interp, A, B, B) (value.Value, error) { return wrap(f()) }
	case func(A) (R, error):
		return func(_ *Interp, a A, _, _ B) (value.Value, error) { return wrap(f(a)) }
	case func(A, B) (R, error):
		return func(_ *Interp, a A, b, _ B) (value.Value, error) { return wrap(f(a, b)) }
	case func(A, B, B) (R, error):
		return func(_ *Interp, a A, b, c B) (value.Value, error) { return wrap(f(a, b, c)) }
	case func(context.Context) (R, error):
		return func(in *Interp, _ A, _, _ B) (value.Value, error) { return wrap(f(in.Context())) }
	case func(context.Context, A) (R, error):
		return func(in *Interp, a A, _, _ B) (value.Value, error) { return wrap(f(in.Context(), a)) }
	case func(context.Context, A, B) (R, error):
		return func(in *Interp, a A, b, _ B) (value.Value, error) { return wrap(f(in.Context(), a, b)) }
	}
	return nil
}

func callWithoutResult[A, B any](f any) call[A, B] {
	switch f := f.(type) {
	case func():
		return func(*Interp, A, B, B) (value.Value, error) { f(); return value.Void, nil }
	case func(A):
		return func(_ *Interp, a A, _, _ B) (value.Value, error) { f(a); return value.Void, nil }
	case func(A, B):
		return func(_ *Interp, a A, b, _ B) (value.Value, error) { f(a, b); return value.Void, nil }
	case func(A, B, B):
		return func(_ *Interp, a A, b, c B) (value.Value, error) { f(a, b, c); return value.Void, nil }
	case func() error:
		return func(*Interp, A, B, B) (value.Value, error) { return value.Void, f() }
	case func(A) error:
		return func(_ *Interp, a A, _, _ B) (value.Value, error) { return value.Void, f(a) }
	case func(A, B) error:
		return func(_ *Interp, a A, b, _ B) (value.Value, error) { return value.Void, f(a, b) }
	case func(A, B, B) error:
		return func(_ *Interp, a A, b, c B) (value.Value, error) { return value.Void, f(a, b, c) }
	case func(context.Context) error:
		return func(in *Interp, _ A, _, _ B) (value.Value, error) { return value.Void, f(in.Context()) }
	case func(context.Context, A) error:
		return func(in *Interp, a A, _, _ B) (value.Value, error) { return value.Void, f(in.Context(), a) }
	case func(context.Context, A, B) error:
		return func(in *Interp, a A, b, _ B) (value.Value, error) { return value.Void, f(in.Context(), a, b) }
	}
	return nil
}
