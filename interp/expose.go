package interp

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Expose lets scripts work on the struct behind any *T that they are given from now on. They read and set its fields
// with (get-field balance a) and (set-field! balance a 10), and call its methods with (send a deposit 5).
//
// members are the Go names of the fields and methods to expose. With none, those are the fields that a conversion
// would copy and the exported methods, apart from locks and the methods of embedded fields that are hidden.
func Expose[T any](in *Interp, members ...string) error {
	t := reflect.TypeFor[*T]()
	if t.Elem().Kind() != reflect.Struct {
		return fmt.Errorf("interp: Expose takes a struct type, and %s is none", t.Elem())
	}
	e := &exposure{
		fields: map[string][]int{}, methods: map[string]value.Value{},
		direct: func(h hostFunction) vm.Func { return directAfter(h, value.As[*T]) },
	}
	unknown := slices.Clone(members)
	isWanted := func(name string, byDefault bool) bool {
		unknown = slices.DeleteFunc(unknown, func(member string) bool { return member == name })
		return slices.Contains(members, name) || len(members) == 0 && byDefault
	}
	for _, f := range fieldsOf(t.Elem()) {
		if declared := t.Elem().FieldByIndex(f.index); isWanted(declared.Name, !isLock(declared.Type)) {
			e.fields[f.name] = f.index
		}
	}
	for method := range t.Methods() {
		if name := hyphenated(method.Name); isWanted(method.Name, !isHiddenMethod(t.Elem(), method.Name)) {
			e.methods[name] = in.procedureWith(name, contextFirst(method.Func), e.direct)
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("interp: %s has no method %s, and no such field that scripts may see", t, unknown[0])
	}
	if in.exposed == nil {
		in.exposed = map[reflect.Type]*exposure{}
	}
	in.exposed[t] = e
	return nil
}

// An exposure is what scripts can reach of one type, by the names that it has in Lisp.
type exposure struct {
	fields  map[string][]int
	methods map[string]value.Value
	// direct is hostFunction.direct for a function whose first parameter is the type.
	direct func(hostFunction) vm.Func
}

// contextFirst moves a method's context before its receiver, where the interpreter supplies it.
func contextFirst(method reflect.Value) reflect.Value {
	t := method.Type()
	if t.NumIn() < 2 || t.In(1) != contextType {
		return method
	}
	params := slices.Collect(t.Ins())
	params[0], params[1] = params[1], params[0]
	swapped := reflect.FuncOf(params, slices.Collect(t.Outs()), t.IsVariadic())
	return reflect.MakeFunc(swapped, func(args []reflect.Value) []reflect.Value {
		args[0], args[1] = args[1], args[0]
		if t.IsVariadic() {
			return method.CallSlice(args)
		}
		return method.Call(args)
	})
}

// isLock reports whether t is of package sync, whose misuse can end the process.
func isLock(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.PkgPath() == "sync"
}

// isHiddenMethod reports whether a method of the struct t may be that of an embedded field which scripts do not see.
// Reflection cannot tell a promoted method from one that replaces it.
func isHiddenMethod(t reflect.Type, name string) bool {
	for embedded := range t.Fields() {
		_, ofValue := embedded.Type.MethodByName(name)
		_, ofPointer := reflect.PointerTo(embedded.Type).MethodByName(name)
		if !embedded.Anonymous || !ofValue && !ofPointer {
			continue
		}
		inner := embedded.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		isSeen := slices.ContainsFunc(fieldsOf(t), func(f field) bool { return f.index[0] == embedded.Index[0] })
		if !isSeen || isLock(inner) || inner.Kind() == reflect.Struct && isHiddenMethod(inner, name) {
			return true
		}
	}
	return false
}

var exposureLibraries = []*library.Library{{
	Name: "clrepl/host", Doc: "The fields and methods of Go values that a host has exposed.",
	Source: `
(define-syntax-rule (get-field name object) (%get-field object 'name))
(define-syntax-rule (set-field! name object v) (%set-field! object 'name v))
(define-syntax-rule (send object name argument ...)
  (let ([receiver object]) ((%method receiver 'name) receiver argument ...)))`,
	Decls: func() []library.Decl {
		const refused = `(with-handlers ([exn:fail:contract? (λ (e) 'not-exposed)]) %s) => 'not-exposed`
		return []library.Decl{
			{
				Sig:     "(get-field name object)",
				Doc:     "The present value of a field of a Go struct that the host has exposed.",
				Example: fmt.Sprintf(refused, "(get-field width (hash))"),
			},
			{
				Sig: "(set-field! name object v)", Doc: "Sets a field of a Go struct that the host has exposed.",
				Example: fmt.Sprintf(refused, "(set-field! width (hash) 3)"),
			},
			{
				Sig: "(send object name argument ...)", Doc: "Calls a method of a Go struct that the host has exposed.",
				Example: fmt.Sprintf(refused, "(send (hash) resize 3 4)"),
			},
			{Sig: "(%get-field object name)", Fn: getField},
			{Sig: "(%set-field! object name v)", Fn: setField},
			{Sig: "(%method object name)", Fn: findMethod},
		}
	},
}}

// member finds the field or the method that args name, for the form who. table picks which of the two.
func member[T any](
	m *vm.Machine,
	who, kind string,
	args []value.Value,
	table func(*exposure) map[string]T,
) (found T, err error) {
	t, name := reflect.TypeOf(args[0].Object()), Value{args[1]}.Text()
	e := owner(m).exposed[t]
	if e == nil {
		return found, exn.New(exn.Contract,
			"expected a Go value that the host has exposed; clrepl has no classes\n  given: %s",
			Value{args[0]}).From(who)
	}
	found, ok := table(e)[name]
	if ok {
		return found, nil
	}
	hint := ""
	if near := exn.Nearest(name, maps.Keys(table(e))); near != "" {
		hint = "; did you mean " + near + "?"
	}
	return found, exn.New(exn.Contract, "a %s has no %s %s that scripts may use%s", t, kind, name, hint).From(who)
}

func findMethod(m *vm.Machine, args []value.Value) (value.Value, error) {
	return member(m, "send", "method", args, func(e *exposure) map[string]value.Value { return e.methods })
}

func findLiveField(m *vm.Machine, who string, args []value.Value) (reflect.Value, error) {
	index, err := member(m, who, "field", args, func(e *exposure) map[string][]int { return e.fields })
	if err != nil {
		return reflect.Value{}, err
	}
	return reflect.ValueOf(args[0].Object()).Elem().FieldByIndex(index), nil
}

func getField(m *vm.Machine, args []value.Value) (value.Value, error) {
	field, err := findLiveField(m, "get-field", args)
	if err != nil {
		return value.Void, err
	}
	e := encoder{in: owner(m)}
	if e.in.exposed[reflect.PointerTo(field.Type())] != nil {
		field = field.Addr() // so that a struct within a struct is live too
	}
	v, err := e.encode(field)
	if err != nil {
		return value.Void, exn.Wrap(located(err, "field %s", Value{args[1]}.Text())).From("get-field")
	}
	return v, nil
}

// setField leaves the field as it is if the value does not suit it.
func setField(m *vm.Machine, args []value.Value) (value.Value, error) {
	field, err := findLiveField(m, "set-field!", args)
	if err != nil {
		return value.Void, err
	}
	changed := reflect.New(field.Type()).Elem()
	changed.Set(field) // a struct keeps the fields that the value does not mention
	d := decoder{in: owner(m)}
	if err := d.decode(args[2], changed); err != nil {
		return value.Void, exn.Wrap(located(err, "field %s", Value{args[1]}.Text())).From("set-field!")
	}
	field.Set(changed)
	return value.Void, nil
}
