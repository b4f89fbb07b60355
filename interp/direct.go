package interp

import (
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// direct calls f without reflection if it takes and gives numbers of one type, for such functions
// do less work than reflection does. Any other f, and arguments of other types, go to general.
func direct(f any, general vm.Func) vm.Func {
	fn := arithmetic(f, general, func(v value.Value) (float64, bool) {
		if v.IsFlonum() {
			return v.Float(), true
		}
		return float64(v.Int64()), v.IsFixnum() && v.Int64() == int64(int32(v.Int64()))
	}, value.Float)
	if fn == nil {
		fn = arithmetic(f, general, fixnum[int], value.Int)
	}
	if fn == nil {
		fn = arithmetic(f, general, fixnum[int64], value.Int)
	}
	if fn == nil {
		return general
	}
	return fn
}

func fixnum[T int | int64](v value.Value) (T, bool) {
	return T(v.Int64()), v.IsFixnum() && int64(T(v.Int64())) == v.Int64()
}

func arithmetic[T any](f any, general vm.Func, unbox func(value.Value) (T, bool), box func(T) value.Value) vm.Func {
	var call func(a, b, c T) value.Value
	switch f := f.(type) {
	case func():
		call = func(_, _, _ T) value.Value { f(); return value.Void }
	case func() T:
		call = func(_, _, _ T) value.Value { return box(f()) }
	case func(T):
		call = func(a, _, _ T) value.Value { f(a); return value.Void }
	case func(T) bool:
		call = func(a, _, _ T) value.Value { return value.Bool(f(a)) }
	case func(T) T:
		call = func(a, _, _ T) value.Value { return box(f(a)) }
	case func(T, T) T:
		call = func(a, b, _ T) value.Value { return box(f(a, b)) }
	case func(T, T, T) T:
		call = func(a, b, c T) value.Value { return box(f(a, b, c)) }
	default:
		return nil
	}
	return func(m *vm.Machine, args []value.Value) (_ value.Value, err error) {
		var x [3]T
		for i, arg := range args {
			var ok bool
			if x[i], ok = unbox(arg); !ok {
				return general(m, args)
			}
		}
		defer recoverHost(&err)
		return call(x[0], x[1], x[2]), nil
	}
}
