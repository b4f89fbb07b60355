package interp

import (
	"context"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// direct calls f without reflection if it has an everyday signature, for such functions often do less work than
// reflection does. The package comment lists them. Any other f, and any argument that takes more than unwrapping,
// go to general.
func direct(s shape, f reflect.Value, general vm.Func) vm.Func {
	if least, most := s.arity(); least != most || most > 3 || s.NumOut() > 2 {
		return general
	}
	plain := withPlainTypes(f)
	parameter := func(i int) reflect.Type {
		if s.supplied+i < s.NumIn() {
			return s.In(s.supplied + i)
		}
		return reflect.TypeFor[float64]()
	}
	switch first, later := parameter(0), plainType(parameter(1)).Kind(); plainType(first).Kind() {
	case reflect.Int:
		return directAfter(plain, general, toInt, later)
	case reflect.String:
		return directAfter(plain, general, toString, later)
	case reflect.UnsafePointer:
		return directAfter(plain, general, toPointer(first), later)
	default:
		return directAfter(plain, general, toFloat, later)
	}
}

var plainTypes = map[reflect.Kind]reflect.Type{
	reflect.Int: reflect.TypeFor[int](), reflect.Int64: reflect.TypeFor[int](), reflect.Float64: reflect.TypeFor[float64](),
	reflect.String: reflect.TypeFor[string](), reflect.Bool: reflect.TypeFor[bool](), reflect.Pointer: reflect.TypeFor[unsafe.Pointer](),
}

// plainType is a predeclared type that is laid out and passed as t is, or else t.
func plainType(t reflect.Type) reflect.Type {
	if plain := plainTypes[t.Kind()]; plain != nil && plain.Size() == t.Size() {
		return plain
	}
	return t
}

// withPlainTypes is f seen as a function of plain types, so that one case serves int, int64 and time.Duration, and
// one serves every pointer. Go's generics share code between such types in the same way.
func withPlainTypes(f reflect.Value) any {
	var parameters, results []reflect.Type
	for t := range f.Type().Ins() {
		if t != interpType { // which is no argument of the script's
			t = plainType(t)
		}
		parameters = append(parameters, t)
	}
	for t := range f.Type().Outs() {
		results = append(results, plainType(t))
	}
	variable := reflect.New(f.Type())
	variable.Elem().Set(f)
	return reflect.NewAt(reflect.FuncOf(parameters, results, false), variable.UnsafePointer()).Elem().Interface()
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

func toPointer(t reflect.Type) unwrap[unsafe.Pointer] {
	return func(v value.Value) (unsafe.Pointer, bool) {
		if x := v.Object(); reflect.TypeOf(x) == t {
			return reflect.ValueOf(x).UnsafePointer(), true
		}
		return nil, false
	}
}

func directAfter[A any](f any, general vm.Func, first unwrap[A], later reflect.Kind) vm.Func {
	switch later {
	case reflect.Int:
		return directWith(f, general, first, toInt)
	case reflect.String:
		return directWith(f, general, first, toString)
	}
	return directWith(f, general, first, toFloat)
}

// A call ignores the arguments that its function has no parameters for.
type call[A, B any] func(in *Interp, a A, b, c B) (value.Value, error)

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
		in := owner(m)
		in.hosting++
		defer in.leaveHost(&err)
		if result, err = do(in, a, rest[0], rest[1]); err != nil {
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
