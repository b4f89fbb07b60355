// Package expand gives forms their meaning. It expands macros hygienically, by renaming, resolves
// names and modules, and hands the result to the compiler.
package expand

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Files is how a World reaches the files that scripts require and load.
type Files interface {
	// Locate gives the file that path names from within the file from, as it is shown in messages,
	// and a key that is the same for every way of naming it.
	Locate(path, from string) (name, key string)
	Read(name string) (*source.File, error)
	// NoteText is told of string literals, as syntax.Reader.OnText is.
	NoteText(text string, pos source.Pos)
}

// A World is the names and modules of one interpreter.
type World struct {
	machine *vm.Machine
	files   Files
	// libraries start with the language's own, of which there are builtin.
	libraries []*library.Library
	builtin   int

	// Top is the namespace of the prompt, where every library is visible.
	Top *Scope
	// core is where the identifiers of templates and libraries are looked up.
	core     *Scope
	bindings map[*library.Decl]*binding
	sources  map[*library.Library]*Module
	modules  map[string]*Module
	literals syntax.Literals
	mentions int // of local variables, so far
}

// NewWorld makes the World of m, with the language's own libraries and then the host's.
func NewWorld(m *vm.Machine, files Files, builtin, host []*library.Library) *World {
	all := slices.Concat(builtin, host)
	w := &World{machine: m, files: files, libraries: all, builtin: len(builtin)}
	w.core = &Scope{top: &top{libraries: all, trusted: true}}
	w.Top = w.newNamespace()
	return vm.Local(m, func(*vm.Machine) *World { return w })
}

func worldOf(m *vm.Machine) *World { return vm.Local[World](m, nil) }

func (w *World) newNamespace() *Scope { return &Scope{top: &top{libraries: w.libraries, open: true}} }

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

func (w *World) search(libraries []*library.Library, name string) *binding {
	for _, l := range libraries {
		if decl := l.Find(name); decl != nil {
			return w.declared(l, decl)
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
		b.constant = new((&vm.Native{Signature: *signature, Fn: d.Fn, Quick: d.Quick, Builtin: isBuiltin, Library: b.library.Name}).Value())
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
	m := w.sources[l]
	if m == nil {
		file := &source.File{Name: l.Name, Text: l.Source, Library: true}
		m = &Module{name: l.Name, scope: &Scope{top: &top{libraries: w.libraries, trusted: true}}}
		put(&w.sources, l, m)
		forms, err := readAll(syntax.NewReader(file))
		if err == nil {
			err = w.compile(m, forms)
		}
		if err == nil {
			_, err = w.Run(m)
		}
		if err != nil {
			delete(w.sources, l)
			return nil, err
		}
	}
	if b := m.scope.own(syntax.Name{Symbol: value.Symbol(name)}); b != nil {
		return b, nil
	}
	return nil, exn.Plain(exn.Fail, "the source of %s does not define %s", l.Name, name)
}

// NewReader reads file, noting where its string literals are.
func (w *World) NewReader(file *source.File) *syntax.Reader {
	r := syntax.NewReader(file)
	r.OnText = w.files.NoteText
	return r
}

func readAll(r *syntax.Reader) ([]*syntax.Node, error) {
	var forms []*syntax.Node
	for {
		form, err := r.Next()
		if errors.Is(err, io.EOF) {
			return forms, nil
		} else if err != nil {
			return nil, err
		}
		forms = append(forms, form)
	}
}

// Define binds name in the top namespace.
func (w *World) Define(name string, v value.Value) {
	w.Top.cellFor(syntax.Name{Symbol: value.Symbol(name)}).cell.Value = v
}

// Lookup is the value of name in the top namespace. Forms and undefined names have none.
func (w *World) Lookup(name string) (value.Value, bool) {
	b, _ := w.lookup(syntax.NewAtom(value.Symbol(name), source.Pos{}), w.Top)
	for b != nil && w.prepare(b) == nil {
		switch {
		case b.constant != nil:
			return *b.constant, true
		case b.global != nil:
			return b.global.cell.Value, b.global.cell.Value != value.Absent
		case b.static == nil || b.static.expression == nil || !b.static.expression.IsIdentifier():
			return value.Void, false
		}
		b, _ = w.lookup(b.static.expression, b.static.scope)
	}
	return value.Void, false
}

// Declaration is the declaration that name refers to in the top namespace, with its library.
func (w *World) Declaration(name string) (*library.Library, *library.Decl) {
	if b, _ := w.lookup(syntax.NewAtom(value.Symbol(name), source.Pos{}), w.Top); b != nil {
		return b.library, b.decl
	}
	return nil, nil
}

// Names lists what can be written in the top namespace, in order.
func (w *World) Names() []string {
	return slices.Compact(slices.Sorted(w.Top.visibleNames))
}
