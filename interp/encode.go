package interp

import (
	"context"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// ValueOf converts a Go value for scripts, as the package comment describes.
func (in *Interp) ValueOf(x any) (Value, error) {
	return in.run(in.Context(), func() (value.Value, error) {
		v, err := in.encode(x)
		return v, located(err, "the value")
	})
}

// Define binds name, for the scripts that run from now on, to any Go value or function.
func (in *Interp) Define(name string, x any) error {
	_, err := in.run(in.Context(), func() (value.Value, error) {
		v, err := in.encodeNamed(name, x)
		if err == nil {
			in.machine.Adopt(v)
			in.world.Define(name, v)
		}
		return value.Void, err
	})
	return err
}

// Keywords, as the last argument of [Interp.Call], are keyword arguments. The key of #:scale is "scale".
type Keywords map[string]any

// Call calls the procedure f with args, which are converted as by [Interp.ValueOf]. A host function
// that calls it must return any error that it gets: that may be a jump or a cancellation on its way up.
func (in *Interp) Call(ctx context.Context, f Value, args ...any) (Value, error) {
	return in.run(ctx, func() (value.Value, error) {
		if f.v.Is(value.KindClosure) && vm.MachineOf(f.v) != in.machine {
			return value.Void, exn.Plain(exn.Contract, "%s belongs to another interpreter", f)
		}
		var few [4]value.Value
		values := few[:0]
		for i, arg := range args {
			if keywords, ok := arg.(Keywords); ok && i == len(args)-1 {
				return in.callWithKeywords(f.v, slices.Clone(values), keywords)
			}
			v, err := in.encode(arg)
			if err != nil {
				return v, argumentFault(f.v, i, err)
			}
			values = append(values, v)
		}
		return in.machine.ApplyAny(f.v, values...)
	})
}

func (in *Interp) callWithKeywords(f value.Value, args []value.Value, keywords Keywords) (value.Value, error) {
	var names []value.Value
	for _, name := range slices.Sorted(maps.Keys(keywords)) {
		v, err := in.encode(keywords[name])
		if err != nil {
			return v, exn.Wrap(located(err, "argument #:%s", name)).From(vm.NameOf(f))
		}
		args, names = append(args, v), append(names, value.Keyword(name))
	}
	return in.machine.ApplyKeywords(f, args, names)
}

func (in *Interp) encodeNamed(name string, x any) (value.Value, error) {
	if f := reflect.ValueOf(x); f.Kind() == reflect.Func && !f.IsNil() {
		return in.procedure(name, f), nil
	}
	v, err := in.encode(x)
	return v, located(err, "%s", name)
}

func (in *Interp) encode(x any) (value.Value, error) {
	switch x := x.(type) {
	case int:
		return value.Int(x), nil
	case float64:
		return value.Float(x), nil
	case Value:
		return x.v, nil
	}
	e := encoder{in: in}
	return e.encode(reflect.ValueOf(x))
}

// An encoder makes Lisp values of Go values.
type encoder struct {
	in     *Interp
	asJSON bool // within a JSON
	traversal[reference, value.Value]
}

// A reference identifies a map, a slice or the target of a pointer.
type reference struct {
	to     unsafe.Pointer
	length int
	of     reflect.Type
	asJSON bool
}

func (e *encoder) encode(x reflect.Value) (value.Value, error) {
	if e.asJSON {
		if v, differs := jsonScalar(x); differs {
			return v, nil
		}
	}
	kind := x.Kind()
	switch {
	case kind == reflect.Invalid, isNilable(kind) && x.IsNil():
		return value.False, nil
	case kind == reflect.Interface:
		return e.encode(x.Elem())
	case x.CanInt():
		return value.Int(x.Int()), nil
	case x.CanUint():
		return value.Uint(x.Uint()), nil
	case x.CanFloat():
		return value.Float(x.Float()), nil
	case x.CanComplex():
		return number.FromComplex(x.Complex()), nil
	case kind == reflect.Bool:
		return value.Bool(x.Bool()), nil
	case kind == reflect.String && !utf8.ValidString(x.String()):
		return value.Void, notText(x.String())
	case kind == reflect.String:
		return value.NewString(x.String()), nil
	case kind == reflect.Func:
		return e.in.procedure("go-function", x), nil
	}
	if e.in.exposed[x.Type()] != nil {
		return e.opaque(x.Interface())
	}
	switch x := x.Interface().(type) {
	case Value:
		return x.v, nil
	case JSON:
		return e.encodeJSON(x)
	case *big.Int:
		return value.BigInt(new(big.Int).Set(x)), nil
	case *big.Rat:
		return value.Rat(new(big.Rat).Set(x)), nil
	case error:
		return exn.Wrap(internalError(x)).Value(), nil
	}
	return e.container(x)
}

func notText(s string) error { return faultf("the string %.40q is not UTF-8; pass it as a []byte", s) }

// isNilable leaves out slices and maps, whose nil is an empty one.
func isNilable(kind reflect.Kind) bool {
	return kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Func || kind == reflect.Chan ||
		kind == reflect.UnsafePointer
}

func (e *encoder) container(x reflect.Value) (value.Value, error) {
	switch t := x.Type(); {
	case t.Kind() == reflect.Slice && isNumeric(t.Elem()) && !e.asJSON:
		data := unsafe.Slice((*byte)(x.UnsafePointer()), x.Len()*int(t.Elem().Size()))
		return e.in.share(data, t.Elem()).v, nil
	case t.Kind() == reflect.Slice:
		return e.once(reference{x.UnsafePointer(), x.Len(), t, e.asJSON}, func() (value.Value, error) { return e.list(x) })
	case t.Kind() == reflect.Array:
		return e.deeper(func() (value.Value, error) { return e.list(x) })
	case t.Kind() == reflect.Map:
		return e.once(reference{x.UnsafePointer(), 0, t, e.asJSON}, func() (value.Value, error) { return e.hash(x) })
	case t.Kind() == reflect.Pointer && pointsToData(t):
		return e.once(reference{x.UnsafePointer(), 0, t, e.asJSON}, func() (value.Value, error) { return e.target(x) })
	case t.Kind() == reflect.Struct && len(fieldsOf(t)) > 0:
		return e.deeper(func() (value.Value, error) { return e.record(x) })
	}
	return e.opaque(x.Interface())
}

// opaque tells the memory limit of an object with a size, which a few steps of a script can make many of. It lets a
// library adopt an object of its own type.
func (e *encoder) opaque(x any) (value.Value, error) {
	if sized, ok := x.(Sizer); ok && e.in.machine.MaxMemory > 0 {
		if err := e.in.machine.Anticipate(sized.MemorySize()); err != nil {
			return value.Void, err
		}
	}
	object := Object(x)
	for _, t := range e.in.adopters {
		if t.Test(object) {
			adopted, err := t.hooks().Adopt(e.in, object)
			return adopted.v, err
		}
	}
	return object.v, nil
}

// pointsToData reports whether a copy of what t points to says all about it. A struct with no name may
// be an interpreted one, whose methods reflection does not see.
func pointsToData(t reflect.Type) bool {
	target := t.Elem()
	if t.NumMethod() > 0 || target.Kind() != reflect.Struct {
		return t.NumMethod() == 0
	}
	for field := range target.Fields() {
		if !field.IsExported() {
			return false
		}
	}
	return target.Name() != ""
}

// target converts what a pointer points to. The copy of a struct remembers the pointer, so that it can go back as that.
func (e *encoder) target(pointer reflect.Value) (value.Value, error) {
	t := pointer.Type().Elem()
	v, err := e.encode(pointer.Elem())
	if record, ok := value.As[*table.Table](v); ok && t.Kind() == reflect.Struct && !e.asJSON && t != reflect.TypeFor[JSON]() {
		record.SetOrigin(pointer.Interface())
	}
	return v, err
}

func (e *encoder) list(x reflect.Value) (value.Value, error) {
	if err := e.count(e.in, x.Len()); err != nil {
		return value.Void, err
	}
	b := value.ListBuilder{Expected: x.Len()}
	for i := range x.Len() {
		item, err := e.encode(x.Index(i))
		if err != nil {
			return item, within(err, "item %d", i)
		}
		b.Add(item)
	}
	return b.Finish(value.Null), nil
}

func (e *encoder) hash(x reflect.Value) (value.Value, error) {
	if err := e.count(e.in, x.Len()); err != nil {
		return value.Void, err
	}
	t := e.newTable()
	if !e.asJSON {
		t.SetOrigin(x.Interface())
	}
	for goKey, goValue := range x.Seq2() {
		key, err := e.encodeKey(goKey)
		if err != nil {
			return key, within(err, "a key")
		}
		v, err := e.encode(goValue)
		if err != nil {
			return v, within(err, "key %s", Value{key})
		}
		if _, twice := t.Get(key); twice {
			return v, faultf("two keys become %s", Value{key})
		}
		t.Put(key, v)
	}
	return t.Value(), nil
}

func (e *encoder) record(x reflect.Value) (value.Value, error) {
	t := e.newTable()
	for _, f := range fieldsOf(x.Type()) {
		v, err := e.encode(x.FieldByIndex(f.index))
		if err != nil {
			return v, within(err, "field %s", f.name)
		}
		t.Put(value.Symbol(f.name), v)
	}
	return t.Value(), nil
}
