package golang

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// evalForLisp is (go text). As for a function, an error that a call gives last is raised, and a nil one dropped.
func (s *session) evalForLisp(source string) (interp.Value, error) {
	text, start, err := s.in.Origin("<go>", []byte(source))
	if err != nil {
		return interp.Void, err
	}
	results, isCall, err := s.eval(text, start)
	if err != nil {
		return interp.Void, err
	}
	if last := len(results) - 1; isCall && last >= 0 {
		if err, failed := results[last].(error); failed {
			return interp.Void, err
		} else if results[last] == nil {
			results = results[:last]
		}
	}
	if len(results) == 0 {
		return interp.Void, nil
	}
	values := make([]interp.Value, len(results))
	for i, x := range results {
		if values[i], err = s.in.ValueOf(s.toLisp(x)); err != nil {
			return interp.Void, err
		}
	}
	return interp.Values(values...), nil
}

func (s *session) toLisp(x any) any {
	if x == nil {
		return nil
	}
	return wrapFunctions(reflect.ValueOf(x), s.supervised).Interface()
}

// withSignature gives the Go function that the procedure v was made of, if there is one, for any goroutine to call.
func (s *session) withSignature(v interp.Value) (reflect.Value, bool) {
	var x any
	if v.Kind() != interp.KindProcedure || v.Decode(&x) != nil {
		return reflect.Value{}, false
	}
	f := reflect.ValueOf(x)
	if f.Kind() != reflect.Func || slices.Contains(slices.Collect(f.Type().Ins()), reflect.TypeFor[*interp.Interp]()) {
		return reflect.Value{}, false
	}
	return s.forwarded(f), true
}

// fromLisp gives the Go value nearest to v. A procedure is a func(...any) any.
func (s *session) fromLisp(v interp.Value) (x any, err error) {
	if v.Kind() == interp.KindProcedure {
		return func(args ...any) any { return s.callLisp(func() interp.Value { return v }, args) }, nil
	}
	err = v.Decode(&x)
	return x, err
}

// supervised is the Go function f, for Lisp's goroutine to call.
func (s *session) supervised(f reflect.Value) reflect.Value {
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
		args, results := wrapEach(args, s.forwarded), new([]reflect.Value)
		if err := s.call(func() error {
			*results = dynamic.Call(f, args)
			return nil
		}); err != nil {
			panic(err)
		}
		return wrapEach(*results, s.supervised)
	})
}

// forwarded is the function f, which runs Lisp, for any of Go's goroutines to call.
func (s *session) forwarded(f reflect.Value) reflect.Value {
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) (results []reflect.Value) {
		s.onLisp(func() { results = dynamic.Call(f, wrapEach(args, s.supervised)) })
		return wrapEach(results, s.forwarded)
	})
}

type wrapper func(f reflect.Value) reflect.Value

// wrapEach prepares the arguments or the results of a call between Go and Lisp.
func wrapEach(values []reflect.Value, wrap wrapper) []reflect.Value {
	wrapped := make([]reflect.Value, len(values))
	for i, v := range values {
		if revealed := dynamic.ForHost(v); revealed != nil {
			v = reflect.ValueOf(revealed).Convert(v.Type())
		}
		wrapped[i] = wrapFunctions(v, wrap)
	}
	return wrapped
}

// wrapFunctions copies v with each function wrapped, as far as its type shows where they are.
func wrapFunctions(v reflect.Value, wrap wrapper) reflect.Value {
	if v.Kind() == reflect.Interface && v.Elem().Kind() == reflect.Func {
		v = v.Elem()
	}
	if !holdsFunctions(v.Type(), nil) || v.IsZero() {
		return v
	}
	wrapped := reflect.New(v.Type()).Elem()
	switch wrapped.Set(v); v.Kind() {
	case reflect.Func:
		return wrap(v)
	case reflect.Slice:
		wrapped.SetZero()
		for _, item := range v.Seq2() {
			wrapped = reflect.Append(wrapped, wrapFunctions(item, wrap))
		}
	case reflect.Map:
		wrapped = reflect.MakeMap(v.Type())
		for key, item := range v.Seq2() {
			wrapped.SetMapIndex(key, wrapFunctions(item, wrap))
		}
	case reflect.Struct:
		for field, item := range wrapped.Fields() {
			if field.IsExported() && holdsFunctions(field.Type, []reflect.Type{v.Type()}) {
				item.Set(wrapFunctions(reflect.ValueOf(item.Interface()), wrap))
			}
		}
	}
	return wrapped
}

// holdsFunctions does not look again into the types that t is within, so that no cycle is followed.
func holdsFunctions(t reflect.Type, within []reflect.Type) bool {
	if slices.Contains(within, t) {
		return false
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return holdsFunctions(t.Elem(), append(within, t))
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() && holdsFunctions(field.Type, append(within, t)) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Func
}

// lispPackage is what Go code reaches as lisp.Name. Its functions panic with Lisp's errors.
func (s *session) lispPackage() map[string]reflect.Value {
	return reflected(map[string]any{
		"Get": func(name string) (x any) {
			s.onLisp(func() { x = s.must(s.lookup(name), nil) })
			return x
		},
		"Call": func(name string, args ...any) any {
			return s.callLisp(func() interp.Value { return s.lookup(name) }, args)
		},
		"Eval": func(code string) (x any) {
			s.onLisp(func() { x = s.must(s.in.Eval(s.in.Context(), "lisp.Eval", code)) })
			return x
		},
		"Define": func(name string, x any) {
			s.onLisp(func() { s.must(interp.Void, s.in.Define(name, s.toLisp(x))) })
		},
		"Runtime": func() (rt *opencl.Runtime) {
			s.onLisp(func() { rt = clbridge.Of(s.in).Runtime() })
			return rt
		},
	})
}

func (s *session) lookup(name string) interp.Value {
	v, ok := s.in.Lookup(name)
	if !ok {
		panic(fmt.Errorf("%s is not defined in Lisp", name))
	}
	return v
}

func (s *session) callLisp(procedure func() interp.Value, args []any) (x any) {
	s.onLisp(func() {
		converted := make([]any, len(args))
		for i, arg := range args {
			converted[i] = s.toLisp(dynamic.Reveal(arg))
		}
		x = s.must(s.in.Call(s.in.Context(), procedure(), converted...))
	})
	return x
}

func (s *session) must(v interp.Value, err error) (x any) {
	if err == nil {
		x, err = s.fromLisp(v)
	}
	if err != nil {
		panic(err)
	}
	return x
}
