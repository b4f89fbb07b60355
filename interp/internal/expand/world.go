// Package expand gives forms their meaning. It expands macros, resolves names and imports, and hands the result to
// the compiler.
//
// An expander walks a form with the scope in which it stands, and gives an ir.Expr. A body is gone through twice:
// scan expands each form just far enough to find the definitions, and then the expressions are expanded. Package scope
// says which binding an identifier has.
//
// There are three kinds of macro. One in Go builds its output from templates (gomacro.go). One that is defined
// directly by syntax-rules is interpreted (rules.go). Any other is a Lisp procedure (transformer.go), whose code
// belongs to the next phase: it has bindings of its own, and is compiled and run as soon as it is met.
//
// The package reads no files and runs no modules. For both it asks its Loader.
package expand

import (
	"iter"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Loader finds and runs the modules that a World needs.
type Loader interface {
	// File gives the compiled module, for a phase, of the file that path names from within the file from.
	File(path, from string, phase int) (*Module, error)
	// IsMissing reports whether there is no such file.
	IsMissing(path, from string) bool
	// Library gives the module of l's Lisp, which has run unless it is still being compiled.
	Library(l *library.Library) (*Module, error)
	// Run runs m unless it has run before, and gives the results of its last form.
	Run(m *Module) (value.Value, error)
}

// A World is the names of one interpreter.
type World struct {
	machine *vm.Machine
	loader  Loader
	// libraries start with the language's own, of which there are builtin.
	libraries []*library.Library
	builtin   int

	// Top is the namespace of the prompt, where every library is visible.
	Top *Scope
	// core is where the identifiers of templates and libraries are looked up.
	core     *Scope
	bindings map[*library.Decl]*binding
	// lambdas binds define and its kin as other names for lambda.
	lambdas  *Scope
	literals syntax.Literals
	mentions int // of local variables, so far
	// depth is how deeply expansion is nested. It includes the expanders that wait for a required file or for eval.
	depth          int
	transformation *Transformation
}

// NewWorld makes the World of m, with the language's own libraries and then the host's.
func NewWorld(m *vm.Machine, loader Loader, builtin, host []*library.Library) *World {
	w := &World{machine: m, loader: loader, libraries: slices.Concat(builtin, host), builtin: len(builtin)}
	w.core = w.newTop(nil, top{withLibraries: true, trusted: true})
	w.Top = w.NewNamespace()
	return vm.Local(m, func(*vm.Machine) *World { return w })
}

// WorldOf is the World of m.
func WorldOf(m *vm.Machine) *World { return vm.Local[World](m, nil) }

// Libraries lists every library.
func (w *World) Libraries() []*library.Library { return w.libraries }

// named lists the libraries that make up the module of this name, with those that it includes.
func (w *World) named(name string) []*library.Library {
	var found []*library.Library
	for names := []string{name}; len(names) > 0; names = names[1:] {
		for _, l := range w.libraries {
			if l.Name == names[0] && !slices.Contains(found, l) {
				found = append(found, l)
				names = append(names, l.Includes...)
			}
		}
	}
	return found
}

// search finds name in the first of libraries that has it. Unless inOrder, Fallback libraries come last.
func (w *World) search(libraries []*library.Library, name string, inOrder bool) *binding {
	for _, lastResort := range []bool{false, true} {
		for _, l := range libraries {
			if (l.Fallback && !inOrder) != lastResort {
				continue
			}
			if decl := l.Find(name); decl != nil {
				return w.declared(l, decl)
			}
		}
	}
	return nil
}

func (w *World) declared(l *library.Library, decl *library.Decl) *binding {
	b := w.bindings[decl]
	if b == nil {
		b = &binding{library: l, decl: decl}
		put(&w.bindings, decl, b)
	}
	return b
}

func publicDecls(libraries []*library.Library) iter.Seq2[*library.Library, *library.Decl] {
	return func(yield func(*library.Library, *library.Decl) bool) {
		for _, l := range libraries {
			for decls, i := l.All(), 0; i < len(decls); i++ {
				if !library.IsPrivate(decls[i].Name()) && !yield(l, &decls[i]) {
					return
				}
			}
		}
	}
}

// prepare gives a library's binding its meaning.
func (w *World) prepare(b *binding) error {
	if b == nil || b.decl == nil || b.ready {
		return nil
	}
	switch d := b.decl; {
	case d.Fn != nil:
		signature, err := vm.ParseSignature(d.Sig, b.library.Types)
		if err != nil {
			return err
		}
		isBuiltin := slices.Index(w.libraries, b.library) < w.builtin
		if !isBuiltin { // the compilers know the language's own by their full names
			signature.Name = strings.TrimPrefix(signature.Name, "%") // %name does the work of the macro name, and fails as that
		}
		b.constant = new((&vm.Native{
			Signature: *signature, Fn: d.Fn, Quick: d.Quick, Fetching: d.Fetching,
			Builtin: isBuiltin, Library: b.library.Name,
		}).Value())
	case d.Make != nil:
		b.constant = new(d.Make(w.machine))
		if n := vm.AsNative(*b.constant); n != nil && n.Library == "" {
			n.Library = b.library.Name
		}
	case d.Macro != nil:
		b.macro = d.Macro
	case d.Special != nil:
		b.special = d.Special.(special)
	default:
		defined, err := w.fromSource(b.library, d.Name())
		if err != nil {
			return err
		}
		b.meaning = defined.meaning
	}
	if b.constant != nil {
		w.machine.Adopt(*b.constant)
	}
	b.ready = true
	return nil
}

// fromSource finds the definition of name in the Lisp of l, which it loads first.
func (w *World) fromSource(l *library.Library, name string) (*binding, error) {
	m, err := w.loader.Library(l)
	if err != nil {
		return nil, err
	}
	if b := asBinding(keyOf(value.Symbol(name), scope.AnyPhase, m.scope).Binding()); b != nil {
		return b, nil
	}
	return nil, exn.Plain(exn.Fail, "the source of %s does not define %s", l.Name, name)
}
