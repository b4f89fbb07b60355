// Package loader reads the files of programs, keeps the modules that they make, and runs those.
//
// Package expand turns forms into a compiled module, and calls back here when it meets a require. A file is compiled
// once for each phase that it is required for. A module runs once, after those that it requires: at once if it is for
// the code of macros, and otherwise when the program does.
package loader

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Scope is a namespace.
type Scope = expand.Scope

// Files is how a Loader reaches the files that scripts require and load.
type Files interface {
	// Locate gives the file that path names from within the file from, as it is shown in messages,
	// and a key that is the same for every way of naming it.
	Locate(path, from string) (name, key string)
	Read(name string) (*source.File, error)
	// NoteText is told of string literals, as syntax.Reader.OnText is.
	NoteText(text string, pos source.Pos)
}

// A Loader has the modules of one interpreter.
type Loader struct {
	*expand.World
	machine *vm.Machine
	files   Files

	modules   map[instance]*expand.Module
	compiling map[string]bool // by the file's key
	libraries map[*library.Library]*expand.Module
}

// An instance is a file, as it is compiled for one phase.
type instance struct {
	key   string
	phase int
}

// New makes the Loader of m, with the language's own libraries and then the host's.
func New(m *vm.Machine, files Files, builtin, host []*library.Library) *Loader {
	l := &Loader{
		machine: m, files: files,
		modules:   map[instance]*expand.Module{},
		compiling: map[string]bool{},
		libraries: map[*library.Library]*expand.Module{},
	}
	l.World = expand.NewWorld(m, l, builtin, host)
	return vm.Local(m, func(*vm.Machine) *Loader { return l })
}

func loaderOf(m *vm.Machine) *Loader { return vm.Local[Loader](m, nil) }

// Library is part of expand.Loader.
func (l *Loader) Library(lib *library.Library) (*expand.Module, error) {
	if m := l.libraries[lib]; m != nil {
		return m, nil
	}
	m := &expand.Module{Name: lib.Name}
	l.libraries[lib] = m
	forms, err := syntax.NewReader(&source.File{Name: lib.Name, Text: lib.Source, Library: true}).All()
	if err == nil {
		err = l.CompileLibrary(m, forms)
	}
	if err == nil {
		_, err = l.Run(m)
	}
	if err != nil {
		delete(l.libraries, lib)
	}
	return m, err
}

// Eval runs forms, which are from the file of this name, in the namespace. It gives the results of the last.
func (l *Loader) Eval(name string, namespace *Scope, forms ...*syntax.Node) (value.Value, error) {
	m, err := l.CompileForms(name, namespace, forms, false)
	if err != nil {
		return value.Void, err
	}
	return l.Run(m)
}

// Run runs m, after the modules that it requires, unless it has run before. It gives the results of the last form.
func (l *Loader) Run(m *expand.Module) (value.Value, error) {
	if m.Started {
		return value.Void, nil
	}
	m.Started = true
	result, err := l.runForms(m)
	if err != nil {
		m.Started = false
		m.TakeBack()
		return value.Void, err
	}
	m.Forms = nil
	return result, nil
}

func (l *Loader) runForms(m *expand.Module) (result value.Value, err error) {
	if err := l.runRequired(m, m.Phase, map[*expand.Module]bool{}); err != nil {
		return value.Void, err
	}
	result = value.Void
	for _, form := range m.Forms {
		result, err = l.machine.ApplyAny(form.Thunk)
		if err == nil && m.Prints && !form.IsDefinition {
			err = l.show(result)
		}
		if err != nil {
			return value.Void, err
		}
	}
	return result, nil
}

// runRequired runs the modules of this phase that m requires. That may be through a module of another phase, as when
// a macro's helper requires for-template what its output uses. passed has those that were looked into.
func (l *Loader) runRequired(m *expand.Module, phase int, passed map[*expand.Module]bool) (err error) {
	for _, required := range m.Requires {
		if required.Phase == phase {
			_, err = l.Run(required)
		} else if !passed[required] {
			passed[required] = true
			err = l.runRequired(required, phase, passed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) show(results value.Value) error {
	out := port.CurrentOutput(l.machine)
	for _, v := range results.Results() {
		if v == value.Void {
			continue
		}
		if err := port.Print(l.machine, out, v, printer.Print); err != nil {
			return err
		}
		if _, err := out.Write([]byte("\n")); err != nil {
			return exn.Wrap(err)
		}
	}
	return nil
}
