package interp

import (
	"reflect"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// direct calls f without reflection if it has a few parameters and a result that are each a float64, an int or
// a string, for such functions often do less work than reflection does. Any other f, and any argument that
// takes more than unwrapping, go to general.
func direct(f any, general vm.Func) vm.Func {
	switch kindOfParameter(f, 0) {
	case reflect.Int:
		return directAfter(f, general, toInt)
	case reflect.String:
		return directAfter(f, general, toString)
	}
	return directAfter(f, general, toFloat)
}

func kindOfParameter(f any, i int) reflect.Kind {
	if t := reflect.TypeOf(f); i < t.NumIn() {
		return t.In(i).Kind()
	}
	return reflect.Invalid
}

type unwrap[T any] func(value.Value) (T, bool)

func toFloat(v value.Value) (float64, bool) {
	if v.IsFlonum() {
		return v.Float(), true
	}
	return float64(v.Int64()), v.IsFixnum() && v.Int64() == int64(int32(v.Int64()))
}

func toInt(v value.Value) (int, bool) { return v.Int(), v.IsFixnum() && int64(v.Int()) == v.Int64() }

func toString(v value.Value) (string, bool) {
	if !v.Is(value.KindString) {
		return "", false
	}
	return v.Text(), true
}

func directAfter[A any](f any, general vm.Func, first unwrap[A]) vm.Func {
	switch kindOfParameter(f, 1) {
	case reflect.Int:
		return directWith(f, general, first, toInt)
	case reflect.String:
		return directWith(f, general, first, toString)
	}
	return directWith(f, general, first, toFloat)
}

// A call ignores the arguments that its function has no parameters for.
type call[A, B any] func(a A, b, c B) (value.Value, error)

func directWith[A, B any](f any, general vm.Func, first unwrap[A], later unwrap[B]) vm.Func {
	var do call[A, B]
	for _, found := range []call[A, B]{callWithoutResult[A, B](f), callFor[A, B](f, fromFloat), callFor[A, B](f, fromInt),
		callFor[A, B](f, fromBool), callFor[A, B](f, fromString)} {
		if found != nil {
			do = found
		}
	}
	if do == nil {
		return general
	}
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
		defer recoverHost(&err)
		if result, err = do(a, rest[0], rest[1]); err != nil {
			return value.Void, internalError(err)
		}
		return result, nil
	}
}

func fromFloat(x float64, err error) (value.Value, error) { return value.Float(x), err }
func fromInt(x int, err error) (value.Value, error)       { return value.Int(x), err }
func fromBool(x bool, err error) (value.Value, error)     { return value.Bool(x), err }

func fromString(x string, err error) (value.Value, error) {
	if err == nil && !utf8.ValidString(x) {
		err = located(notText(x), "result 1")
	}
	return value.NewString(x), err
}

func callFor[A, B, R any](f any, wrap func(R, error) (value.Value, error)) call[A, B] {
	switch f := f.(type) {
	case func() R:
		return func(A, B, B) (value.Value, error) { return wrap(f(), nil) }
	case func(A) R:
		return func(a A, _, _ B) (value.Value, error) { return wrap(f(a), nil) }
	case func(A) (R, error):
		return func(a A, _, _ B) (value.Value, error) { return wrap(f(a)) }
	case func(A, B) R:
		return func(a A, b, _ B) (value.Value, error) { return wrap(f(a, b), nil) }
	case func(A, B) (R, error):
		return func(a A, b, _ B) (value.Value, error) { return wrap(f(a, b)) }
	case func(A, B, B) R:
		return func(a A, b, c B) (value.Value, error) { return wrap(f(a, b, c), nil) }
	}
	return nil
}

func callWithoutResult[A, B any](f any) call[A, B] {
	switch f := f.(type) {
	case func():
		return func(A, B, B) (value.Value, error) { f(); return value.Void, nil }
	case func(A):
		return func(a A, _, _ B) (value.Value, error) { f(a); return value.Void, nil }
	case func(A) error:
		return func(a A, _, _ B) (value.Value, error) { return value.Void, f(a) }
	case func(A, B):
		return func(a A, b, _ B) (value.Value, error) { f(a, b); return value.Void, nil }
	case func(A, B) error:
		return func(a A, b, _ B) (value.Value, error) { return value.Void, f(a, b) }
	}
	return nil
}
