// Package rewrite turns type-checked Go into the small part of Go that yaegi runs correctly.
//
// yaegi has a type system of its own, which often disagrees with Go's. So it is left no decision about types.
// These rules apply to all code alike:
//
//  1. Types are compiled. Each type is made with reflect and given to yaegi under a name such as T1. A script's named
//     type becomes its underlying type, and package dynamic keeps its identity within interfaces.
//  2. Constants are computed by go/types, and given to yaegi as values of their exact types.
//  3. There are only plain functions. A method takes its receiver first, a generic function is rewritten once for
//     each list of type arguments, and a closure is made by a function that takes pointers to what it captures.
//  4. Each statement does one thing. Conversions and checks are written out, calls are made in Go's order, and
//     all control flow is goto.
//  5. An operation that yaegi does wrongly, such as select, defer or an assertion, is a call of compiled code.
//
// For example, with xs a []int and total an int, total += xs[i] becomes
//
//	t3 = len(v1)
//	if v2 < K1 { goto L4 }
//	if v2 < t3 { goto L5 }
//	L4: ;
//	*v6 = K2
//	K3(v2, t3)
//	L5: ;
//	t7 = v8 + v1[v2]
//	v8 = t7
//
// where K1 is 0, K2 is the statement's position, and K3 panics as Go would. Package-level variables live outside
// yaegi too, so each text gets a new interpreter, and texts share nothing but this package's [Program].
package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/clrepl/clrepl/stdlib/golang/internal/check"
	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// The rewritten source is the package PackageName, and imports its symbols from SymbolsPath.
const (
	PackageName = "script"
	SymbolsPath = "symbols"
)

// A Function is a function of the script's source. Its rewritten name starts with F and the number from Register.
type Function struct {
	Name string
	Pos  token.Pos
}

// A Host runs rewritten code. Its functions but Register and Compile are called on any goroutine.
type Host struct {
	// Compile has yaegi compile source, and gives its functions by name.
	Compile func(source string, symbols map[string]reflect.Value) (map[string]reflect.Value, error)
	// Register gives the number with which f is to call Enter.
	Register func(f Function) int
	// Enter is called as a function begins. The function then keeps the token.Pos of its statement in *at.
	Enter func(number int) (epoch int, at *int)
	// A loop calls Stop when *Epoch has changed since Enter.
	Epoch *int
	Stop  func()
	// Spawn does a go statement.
	Spawn func(epoch int, call func())
	// Recovered is told that a panic has been recovered.
	Recovered func()
	// Warn is told of something that may not do what it does in compiled Go.
	Warn func(pos token.Pos, message string)
	// Stderr is where print and println write.
	Stderr io.Writer
}

// A Program is the code of one session, to which texts are added.
type Program struct {
	*check.Universe
	host Host

	storedTypes typeutil.Map // reflect.Type, by underlying type
	described   typeutil.Map // *dynamic.Type
	ownTypes    []types.Type // those of described that may have methods
	globals     map[*types.Var]reflect.Value
	routines    map[any][]*routine // by *ast.FuncDecl, or by the name of the method that they adapt
	reflection  reflectionUses
	logsJSON    atomic.Bool // whether the code names slog.NewJSONHandler
}

// NewProgram makes an empty program.
func NewProgram(universe *check.Universe, host Host) *Program {
	return &Program{
		Universe: universe,
		host:     host,
		globals:  map[*types.Var]reflect.Value{},
		routines: map[any][]*routine{},
	}
}

// A unit is what one yaegi interpreter compiles: a text, and what it is the first to need of earlier ones.
type unit struct {
	*Program
	source    strings.Builder
	symbols   map[string]reflect.Value
	typeNames map[reflect.Type]string
	names     int
	// made has the routines that belong to this unit. Those from written on are still to be written.
	made    []*routine
	written int
	// handed has the calls that give values to compiled code which may miss their methods.
	handed []handedArguments
	// entryScope has the variables of a prompt's statements, which outlive them.
	entryScope *types.Scope
	pos        token.Pos // of the statement at hand, for errors
}

// Add compiles a text. run initialises its variables, runs its statements or, if asked, its main, and gives the
// values of the last statement. An error is a [types.Error].
func (p *Program) Add(text *check.Unit, withMain bool) (run func() []any, err error) {
	u := &unit{
		Program:   p,
		symbols:   map[string]reflect.Value{},
		typeNames: map[reflect.Type]string{},
		pos:       text.File.Package,
	}
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case types.Error:
			err = caught
		default:
			err = u.errorf("clrepl cannot interpret this: %v", caught)
		}
		if err != nil {
			u.discard()
		}
	}()
	fmt.Fprintf(&u.source, "package %s\nimport . %q\n", PackageName, SymbolsPath)
	results := new([]any)
	start := u.start(text, withMain, results)
	methods := u.writeAll()
	u.pos = text.File.Package
	functions, err := p.host.Compile(u.source.String(), u.symbols)
	if err != nil {
		return nil, u.errorf("yaegi cannot compile this: %v", err)
	}
	for _, r := range u.made {
		r.variable.Elem().Set(functions[r.valueName()])
		r.unit, r.write = nil, nil
	}
	for t, set := range methods {
		t.SetMethods(set)
	}
	u.warnOfArguments(text.File)
	return func() []any {
		start.variable.Elem().Call(nil)
		return *results
	}, nil
}

// start gives the routine that runs text. It asks for all of the text's functions, so that their faults are found now.
func (u *unit) start(text *check.Unit, withMain bool, results *[]any) *routine {
	var calls []*routine
	var main *routine
	for _, decl := range text.File.Decls {
		decl, isFunction := decl.(*ast.FuncDecl)
		if !isFunction || decl == text.Entry || decl.Name.Name == "_" {
			continue
		}
		signature := u.Info.Defs[decl.Name].(*types.Func).Signature()
		if signature.TypeParams().Len() > 0 || signature.RecvTypeParams().Len() > 0 {
			continue
		}
		r := u.instance(decl, nil)
		if decl.Recv == nil && decl.Name.Name == "init" {
			calls = append(calls, r)
		} else if decl.Recv == nil && decl.Name.Name == "main" && withMain {
			main = r
		}
	}
	if text.Entry != nil {
		u.entryScope = u.Info.Scopes[text.Entry.Type]
		return u.topLevel(text.Entry.Body, func(f *function) { f.entry(text.Entry.Body.List, results) })
	}
	initialize := u.topLevel(
		&ast.BlockStmt{Lbrace: text.File.Package},
		func(f *function) { f.initialize(text.InitOrder) },
	)
	calls = append([]*routine{initialize}, calls...)
	if main != nil {
		calls = append(calls, main)
	}
	return u.newRoutine(u.newName("A"), signatureOf(nil, nil, false), func(r *routine) {
		f := u.newFunction(nil, nil)
		for _, callee := range calls {
			f.perform(f.direct(callee))
		}
		f.finish(r.name, header{}, nil)
	})
}

// writeAll writes each routine that is needed, and gives the method sets of the script's types. Either can need more
// of the other.
func (u *unit) writeAll() map[*dynamic.Type]map[string]dynamic.Method {
	methods := map[*dynamic.Type]map[string]dynamic.Method{}
	for u.written < len(u.made) || len(methods) < len(u.ownTypes) {
		if u.written < len(u.made) {
			r := u.made[u.written]
			u.written++
			r.write(r)
			continue
		}
		t := u.ownTypes[len(methods)]
		methods[u.describe(t)] = u.methodsOf(check.Fresh(t))
	}
	return methods
}

// discard forgets the routines of a unit that could not be compiled.
func (u *unit) discard() {
	for key, routines := range u.routines {
		for len(routines) > 0 && routines[len(routines)-1].unit == u {
			routines = routines[:len(routines)-1]
		}
		u.routines[key] = routines
	}
}

func (u *unit) errorf(format string, args ...any) error {
	return types.Error{Fset: u.Files, Pos: u.pos, Msg: fmt.Sprintf(format, args...)}
}

// refuse ends the rewriting with an error at the statement at hand.
func (u *unit) refuse(format string, args ...any) { panic(u.errorf(format, args...)) }

func (u *unit) newName(prefix string) string {
	u.names++
	return prefix + strconv.Itoa(u.names)
}

// symbol gives yaegi a compiled value, which must not be a nil pointer, as yaegi would take that for a type.
func (u *unit) symbol(value reflect.Value) string {
	name := u.newName("K")
	u.symbols[name] = value
	return name
}

// spell gives the name by which yaegi knows the stored type of t.
func (u *unit) spell(t types.Type) string {
	stored := u.stored(t)
	if u.typeNames[stored] == "" {
		name := u.newName("T")
		u.typeNames[stored], u.symbols[name] = name, reflect.Zero(reflect.PointerTo(stored))
	}
	return u.typeNames[stored]
}
