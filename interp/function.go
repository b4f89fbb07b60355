package interp

import (
	"context"
	"reflect"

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
	s := shape{Type: t, fails: t.NumOut() > 0 && t.Out(t.NumOut()-1) == errorType}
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

func (s shape) parameter(i int) reflect.Type {
	if last := s.NumIn() - 1; s.IsVariadic() && s.supplied+i >= last {
		return s.In(last).Elem()
	}
	return s.In(s.supplied + i)
}

func (s shape) results() int {
	if s.fails {
		return s.NumOut() - 1
	}
	return s.NumOut()
}

// procedure makes the Go function f a procedure of in.
func (in *Interp) procedure(name string, f reflect.Value) value.Value {
	fn, least, most := adapt(f)
	n := vm.NewNative(name, least, most, fn)
	n.Data = f.Interface()
	in.machine.Adopt(n.Value())
	return n.Value()
}

func adapt(f reflect.Value) (fn vm.Func, least, most int) {
	if f.CanConvert(funcType) {
		return f.Convert(funcType).Interface().(Func).native(), 0, -1
	}
	s := shapeOf(f.Type())
	least, most = s.arity()
	general := func(m *vm.Machine, args []value.Value) (value.Value, error) { return s.callGo(owner(m), f, args) }
	return direct(f.Interface(), general), least, most
}

func (s shape) callGo(in *Interp, f reflect.Value, args []value.Value) (_ value.Value, err error) {
	d := decoder{in: in, lends: true}
	defer d.release()
	defer recoverHost(&err)
	var few [6]reflect.Value
	goArgs := few[:0]
	for i := range s.supplied {
		if s.In(i) == interpType {
			goArgs = append(goArgs, reflect.ValueOf(in))
		} else {
			goArgs = append(goArgs, reflect.ValueOf(new(in.Context())).Elem()) // of the exact type, which spares a check of its methods
		}
	}
	for i, arg := range args {
		goArg := reflect.New(s.parameter(i)).Elem()
		if arg != value.Absent {
			if err := d.decode(arg, goArg); err != nil {
				return value.Void, located(err, "argument %d", i+1)
			}
		}
		goArgs = append(goArgs, goArg)
	}
	return s.encodeResults(in, f.Call(goArgs))
}

func (s shape) encodeResults(in *Interp, out []reflect.Value) (value.Value, error) {
	if s.fails && !out[len(out)-1].IsNil() {
		return value.Void, internalError(out[len(out)-1].Interface().(error))
	} else if s.results() == 0 {
		return value.Void, nil
	}
	var few [4]value.Value
	results, e := few[:0], encoder{in: in}
	for i, x := range out[:s.results()] {
		v, err := e.encode(x)
		if err != nil {
			return v, located(err, "result %d", i+1)
		}
		results = append(results, v)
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
		} else if !s.fails {
			panic(err)
		}
		out = s.zeros()
		out[len(out)-1].Set(reflect.ValueOf(err))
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
			return nil, publicError(exn.Wrap(located(err, "result %d", i+1)).From(vm.NameOf(f)))
		}
	}
	return out, nil
}
