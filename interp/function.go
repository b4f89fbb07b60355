package interp

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	interpType  = reflect.TypeFor[*Interp]()
	funcType    = reflect.TypeFor[Func]()
)

// A shape is a function type as scripts see it.
type shape struct {
	reflect.Type
	supplied int  // leading parameters that the interpreter fills: a context, an *Interp
	fails    bool // the last result is an error
}

func shapeOf(t reflect.Type) shape {
	s := shape{Type: t}
	if t.NumOut() > 0 {
		last := t.Out(t.NumOut() - 1)
		s.fails = isNilable(last.Kind()) && last.Implements(errorType)
	}
	for s.supplied < t.NumIn() && (t.In(s.supplied) == contextType || t.In(s.supplied) == interpType) {
		s.supplied++
	}
	return s
}

// arity gives -1 for most where there is no limit.
func (s shape) arity() (least, most int) {
	n := s.NumIn() - s.supplied
	if s.IsVariadic() {
		return n - 1, -1
	}
	return n, n
}

func (s shape) results() int {
	if s.fails {
		return s.NumOut() - 1
	}
	return s.NumOut()
}

// procedure makes the Go function f a procedure of in.
func (in *Interp) procedure(name string, f reflect.Value) value.Value {
	if s := shapeOf(f.Type()); s.supplied < s.NumIn() && in.exposed[s.In(s.supplied)] != nil {
		return in.procedureWith(name, f, in.exposed[s.In(s.supplied)].direct)
	}
	return in.procedureWith(name, f, hostFunction.direct)
}

// procedureWith is procedure, with direct to find a way of calling f without reflection.
func (in *Interp) procedureWith(name string, f reflect.Value, direct func(hostFunction) vm.Func) value.Value {
	fn, least, most := adapt(f, direct)
	n := vm.NewNative(name, least, most, fn)
	n.Data = f.Interface()
	in.machine.Adopt(n.Value())
	return n.Value()
}

func adapt(f reflect.Value, direct func(hostFunction) vm.Func) (fn vm.Func, least, most int) {
	if f.CanConvert(funcType) {
		return f.Convert(funcType).Interface().(Func).native(), 0, -1
	}
	s := shapeOf(f.Type())
	least, most = s.arity()
	return direct(hostFunction{s, f, newReflected(s, f).call}), least, most
}

// A reflected calls any Go function. Interpreters may share one.
type reflected struct {
	shape
	f     reflect.Value
	fixed int // parameters but a variadic one
	// spare has *arguments, which are used again because reflect copies them.
	spare sync.Pool
}

// arguments has a variable for each fixed parameter.
type arguments struct {
	variables []reflect.Value
	decoder
}

func newReflected(s shape, f reflect.Value) *reflected {
	least, _ := s.arity()
	r := &reflected{shape: s, f: f, fixed: s.supplied + least}
	r.spare.New = func() any {
		a := &arguments{variables: make([]reflect.Value, r.fixed)}
		for i := range a.variables {
			a.variables[i] = reflect.New(s.In(i)).Elem()
		}
		return a
	}
	return r
}

func (r *reflected) putBack(a *arguments) {
	a.release()
	a.decoder = decoder{}
	for _, variable := range a.variables {
		variable.SetZero()
	}
	r.spare.Put(a)
}

func (r *reflected) call(m *vm.Machine, args []value.Value) (_ value.Value, err error) {
	in, a := owner(m), r.spare.Get().(*arguments)
	defer r.putBack(a)
	in.hosting++
	defer in.leaveHost(&err)
	a.in, a.lends = in, true
	for _, variable := range a.variables[:r.supplied] {
		if variable.Kind() == reflect.Pointer {
			variable.Set(reflect.ValueOf(in))
		} else {
			*(*context.Context)(variable.Addr().UnsafePointer()) = in.Context() // Set would check its methods
		}
	}
	goArgs := a.variables
	for i, arg := range args {
		at := r.supplied + i
		if at >= r.fixed {
			goArgs = append(goArgs, reflect.New(r.In(r.fixed).Elem()).Elem())
		}
		if arg == value.Absent {
			continue
		} else if err := a.decode(arg, goArgs[at]); err != nil {
			return value.Void, located(err, "argument %d", i+1)
		}
	}
	return r.encodeResults(in, r.f.Call(goArgs))
}

func (s shape) encodeResults(in *Interp, out []reflect.Value) (value.Value, error) {
	if last := len(out) - 1; s.fails && !out[last].IsNil() {
		return value.Void, internalError(out[last].Interface().(error))
	} else if s.fails {
		out = out[:last]
	}
	if len(out) == 0 {
		return value.Void, nil
	}
	e := encoder{in: in}
	if len(out) == 1 {
		v, err := e.encode(out[0])
		return v, located(err, "result 1")
	}
	results := make([]value.Value, len(out))
	for i, x := range out {
		var err error
		if results[i], err = e.encode(x); err != nil {
			return value.Void, located(err, "result %d", i+1)
		}
	}
	return value.Values(results...), nil
}

// function makes the Go function to call the procedure v.
func (d *decoder) function(v value.Value, to reflect.Value) error {
	if !v.IsProcedure() {
		return mismatch(v, "a procedure")
	}
	s, in := shapeOf(to.Type()), d.in
	if least, most := s.arity(); least == most && !vm.Accepts(v, least) {
		return faultf("%s does not take the %d arguments of a %s", Value{v}, least, s.Type)
	}
	if in == nil {
		m := vm.MachineOf(v)
		if m == nil {
			return faultf("%s belongs to no one interpreter; use Call", Value{v})
		}
		in = owner(m)
	}
	to.Set(reflect.MakeFunc(s.Type, func(args []reflect.Value) []reflect.Value {
		out, err := s.callLisp(in, v, args)
		if err == nil {
			return out
		}
		if out = s.zeros(); s.fails && s.Out(len(out)-1) == errorType {
			out[len(out)-1].Set(reflect.ValueOf(err))
		} else if !s.fails || !errors.As(err, out[len(out)-1].Addr().Interface()) {
			panic(err)
		}
		return out
	}))
	return nil
}

func (s shape) zeros() []reflect.Value {
	out := make([]reflect.Value, s.NumOut())
	for i := range out {
		out[i] = reflect.New(s.Out(i)).Elem()
	}
	return out
}

func (s shape) callLisp(in *Interp, f value.Value, goArgs []reflect.Value) ([]reflect.Value, error) {
	ctx, args := in.Context(), make([]any, 0, len(goArgs))
	for i, arg := range goArgs {
		if i < s.supplied {
			if given, ok := reflect.TypeAssert[context.Context](arg); ok {
				ctx = given
			}
		} else if i == len(goArgs)-1 && s.IsVariadic() {
			for _, item := range arg.Seq2() {
				args = append(args, item.Interface())
			}
		} else {
			args = append(args, arg.Interface())
		}
	}
	result, err := in.Call(ctx, Value{f}, args...)
	out := s.zeros()
	if err != nil || s.results() == 0 {
		return out, err
	}
	results := result.v.Results()
	if len(results) != s.results() {
		return nil, publicError(vm.WrongResults(s.results(), len(results)))
	}
	d := decoder{in: in}
	for i, v := range results {
		if err := d.decode(v, out[i]); err != nil {
			return nil, publicError(exn.Wrap(located(err, "result %d", i+1)).From(cmp.Or(vm.NameOf(f), "lambda")))
		}
	}
	return out, nil
}
