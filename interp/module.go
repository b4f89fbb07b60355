package interp

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/clrepl/clrepl/internal/hidden"
	"github.com/clrepl/clrepl/internal/typehook"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Module is a library that scripts can require. Modules of one name add up. It holds no state:
// builtins keep that with [Local], so that many interpreters can use one Module at once.
type Module struct {
	Name     string   // as in (require name)
	Doc      string   // one line
	Includes []string // modules whose names this one provides too
	// File, if set, is the module's file in the Racket package that it mirrors, as in "c.rkt". A
	// program from within that package may require "../../c.rkt" and get the module, if no such file exists.
	File string
	// Fallback marks a module whose names give way, for a script that requires nothing, to those of every module
	// without the mark. Of two with the mark, the later one wins. So adding such a module changes no script's meaning.
	Fallback bool
	// Shadows makes a require of this module hide the same names in every other module and in the language.
	Shadows bool
	// Builtins is called once, when a script first looks for a name.
	Builtins func() []Builtin
	// Types can be named in the signatures of Builtins, beside the standard ones.
	Types []Type
	// Source is Lisp that defines the Builtins with no Fn, Make or Go, macros included. It sees
	// every library and their private names, and is compiled when one of those is first used.
	Source string

	once      sync.Once
	converted *library.Library
}

// A Builtin declares one name of a Module. A name that starts with % is private.
type Builtin struct {
	// Sig is the bare name of a constant, or a call pattern such as
	//
	//	(name a b:string [c:index=0] #:key k:symbol [#:other o] rest:number ...) -> result
	//
	// Brackets mark what is optional. A type after a colon is checked before Fn runs; with a bar,
	// as in string|false, either will do. The standard types are number, real, integer,
	// exact-integer, natural, index (a natural that fits an int), byte, fixnum, flonum, boolean,
	// false, char, symbol, keyword, pair, list, string, bytes, vector, box, procedure, path-string,
	// input-port and output-port.
	// A default and the result are for the reader alone.
	Sig string
	Doc string
	// Example is Lisp, then " => " and its last value as print shows it.
	Example string

	Fn Func
	// Make gives the value of a constant or parameter, once for each interpreter.
	Make func(*Interp) Value
	// Go, in place of Fn, is a plain Go function with a parameter for each of Sig's, whose arguments and
	// results are converted as for [Interp.Define]. An optional argument that was left out is Go's zero value.
	Go any
}

// A Func is the Go side of a procedure. Its arguments come in this order: required, optional,
// keywords as declared, then the rest. What was left out is [Absent]. args is only lent.
// An error or a panic is raised in the script, under the procedure's name.
type Func func(in *Interp, args []Value) (Value, error)

// A Type is something that a signature can ask of an argument.
type Type struct {
	Name string
	// Contract is what an error says was expected. It defaults to Name with a question mark.
	Contract string
	Test     func(Value) bool
	// Symbols, if set, lists the symbols that such an argument can be, for completion.
	Symbols func() []string

	slot //nolint:unused // Package hidden reaches the hooks in it through a promoted method.
}

type slot = hidden.Slot //nolint:unused // Type embeds it.

// hooks are those that one of clrepl's own libraries has attached to t.
func (t Type) hooks() typehook.Hooks[*Interp, Value] {
	hooks, _ := hidden.Get(&t).(typehook.Hooks[*Interp, Value])
	return hooks
}

// overloadsOf lists the types of modules that have a part in the procedures of others.
func overloadsOf(modules []*Module) (all []vm.Overload) {
	for _, m := range modules {
		for _, t := range m.Types {
			if hooks := t.hooks(); hooks.Overload != nil || hooks.Iterate != nil {
				all = append(all, t.overload())
			}
		}
	}
	return all
}

func (t Type) overload() vm.Overload {
	hooks := t.hooks()
	o := vm.Overload{Test: func(v value.Value) bool { return t.Test(Value{v}) }}
	if hooks.Overload != nil {
		o.Apply = func(m *vm.Machine, f value.Value, args []value.Value) (value.Value, error) {
			apply := func(in *Interp, args []Value) (Value, error) { return hooks.Overload(in, Value{f}, args) }
			return Func(apply).native()(m, args)
		}
	}
	if hooks.Iterate != nil {
		o.Iterate = func(m *vm.Machine, v value.Value) func() (value.Value, error) {
			next := hooks.Iterate(owner(m), Value{v})
			step := Func(func(*Interp, []Value) (Value, error) { return next() }).native()
			return func() (value.Value, error) { return step(m, nil) }
		}
	}
	return o
}

// adoptersOf lists the types of modules that have Adopt. The parts of a module may each name the same one.
func adoptersOf(modules []*Module) (all []Type) {
	for _, m := range modules {
		for _, t := range m.Types {
			isListed := slices.ContainsFunc(all, func(listed Type) bool { return listed.Name == t.Name })
			if t.hooks().Adopt != nil && !isListed {
				all = append(all, t)
			}
		}
	}
	return all
}

// ObjectType is the Type of the Go objects that are, or implement, T.
func ObjectType[T any](name string) Type {
	return Type{Name: name, Test: func(v Value) bool {
		_, ok := v.Object().(T)
		return ok
	}}
}

// librariesOf lists the modules' libraries in the order in which a name is looked for.
func librariesOf(modules []*Module) []*library.Library {
	var ordinary, yielding []*library.Library
	for _, m := range modules {
		if m.Fallback {
			yielding = slices.Insert(yielding, 0, m.library())
		} else {
			ordinary = append(ordinary, m.library())
		}
	}
	return append(ordinary, yielding...)
}

func (m *Module) library() *library.Library {
	m.once.Do(func() {
		m.converted = &library.Library{Name: m.Name, Doc: m.Doc, Includes: m.Includes, File: m.File, Source: m.Source, Decls: m.decls}
		m.converted.Fallback, m.converted.Shadows = m.Fallback, m.Shadows
		for _, t := range m.Types {
			if t.Contract == "" {
				t.Contract = t.Name + "?"
			}
			m.converted.Types = append(m.converted.Types, vm.Type{Name: t.Name, Contract: t.Contract, Symbols: t.Symbols,
				Test: func(v value.Value) bool { return t.Test(Value{v}) }})
		}
		m.converted.Types = slices.Concat(m.converted.Types, port.Types, []vm.Type{pathString})
	})
	return m.converted
}

func (m *Module) decls() []library.Decl {
	if m.Builtins == nil {
		return nil
	}
	builtins := m.Builtins()
	decls := make([]library.Decl, len(builtins))
	for i, b := range builtins {
		decls[i] = library.Decl{Sig: b.Sig, Doc: b.Doc, Example: b.Example}
		if b.Fn != nil {
			decls[i].Fn = b.Fn.native()
		} else if b.Go != nil {
			decls[i].Fn = m.plainFunction(b)
		} else if create := b.Make; create != nil {
			decls[i].Make = func(m *vm.Machine) value.Value { return create(owner(m)).v }
		}
	}
	return decls
}

// plainFunction adapts b.Go. If that does not suit b.Sig, each call says so.
func (m *Module) plainFunction(b Builtin) vm.Func {
	s, err := vm.ParseSignature(b.Sig, m.converted.Types)
	if f := reflect.ValueOf(b.Go); err == nil && f.Kind() == reflect.Func {
		if fn, least, most := adapt(f, hostFunction.direct); s.Rest == (most < 0) && least == s.Required+s.Optional+len(s.Keywords) {
			return fn
		}
	}
	return func(*vm.Machine, []value.Value) (value.Value, error) {
		return value.Void, fmt.Errorf("module %s declares %s with a %T, which has other parameters", m.Name, b.Sig, b.Go)
	}
}

func owner(m *vm.Machine) *Interp { return m.Owner.(*Interp) }

func (f Func) native() vm.Func {
	return func(m *vm.Machine, args []value.Value) (_ value.Value, err error) {
		in := owner(m)
		in.hosting++
		defer in.leaveHost(&err)
		result, err := f(in, wrapAll(args))
		if err != nil {
			return value.Void, internalError(err)
		}
		return result.v, nil
	}
}

// leaveHost is deferred by what counts itself in hosting. It makes a panic the error.
func (in *Interp) leaveHost(err *error) {
	in.hosting--
	switch caught := recover().(type) {
	case nil:
	case *Error, *exn.Error, *vm.Escape: // from a function that has no other way to pass on a script's error
		*err = internalError(caught.(error))
	case error:
		*err = exn.New(exn.Fail, "panic: %w", caught)
	default:
		*err = exn.New(exn.Fail, "panic: %v", caught)
	}
}

// Procedure makes a procedure with a signature as in [Builtin]. data, which may be nil, is what its
// Object method gives; if data has a String method, the procedure prints so.
func Procedure(sig string, data any, f Func) (Value, error) {
	signature, err := vm.ParseSignature(sig, nil)
	if err != nil {
		return Void, fmt.Errorf("interp: %w", err)
	}
	return Value{(&vm.Native{Signature: *signature, Fn: f.native(), Data: data}).Value()}, nil
}

// Parameter makes a dynamically scoped variable, as make-parameter does; Apply reads it. guard, if
// not nil, is given each later value, to check or convert.
func Parameter(name string, initial Value, guard Func) Value {
	p := &vm.Parameter{Current: initial.v}
	if guard != nil {
		admit := guard.native()
		p.Guard = func(m *vm.Machine, v value.Value) (value.Value, error) { return admit(m, []value.Value{v}) }
	}
	return Value{p.Procedure(name)}
}
