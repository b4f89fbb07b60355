package expand

import (
	"iter"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file finds the modules that module paths name.

func (x *expander) pathKey(form, path *syntax.Node) string {
	x.measure(form, path)
	return vm.Describe(path.Value())
}

// modulePath gives all that the module at path provides, when it is required for a phase.
func (x *expander) modulePath(form, path *syntax.Node, phase int) []importSet {
	set := importSet{path: x.pathKey(form, path), phase: phase, like: path, libraries: x.mirrored(path)}
	switch {
	case set.libraries != nil:
	case !path.IsIdentifier():
		set.names = x.requireModule(form, path, phase).exports
	default:
		set.libraries = x.named(path.Datum.Name())
		if set.libraries == nil && phase == x.module.Phase {
			x.failNoLibrary(form, path)
		} else if set.libraries == nil {
			return nil // Programs often require more for their macros than they use. A name that they use is reported.
		}
	}
	for l, decl := range shadowingDecls(set.libraries) {
		put(&set.names, phasedName{decl.Name(), phase}, x.declared(l, decl)) // A name hides any library's.
	}
	sets := []importSet{set}
	for _, l := range set.libraries {
		for _, name := range l.ForSyntax {
			sets = append(sets, importSet{path: set.path, phase: phase + 1, like: path, libraries: x.named(name)})
		}
	}
	return sets
}

func shadowingDecls(libraries []*library.Library) iter.Seq2[*library.Library, *library.Decl] {
	return publicDecls(slices.DeleteFunc(slices.Clone(libraries), func(l *library.Library) bool { return !l.Shadows }))
}

func (x *expander) failNoLibrary(form, path *syntax.Node) {
	name := path.Datum.Name()
	if reason := unsupported(name); reason != "" {
		fail(form, path, "%s: %s", name, reason)
	}
	if isInRacket(name) {
		fail(form, path, "%s: clrepl lacks this library of Racket's", name)
	}
	var known []string
	for _, l := range x.libraries {
		known = append(known, l.Name)
	}
	fail(form, path, "this interpreter has no library named %s%s", name, suggestion(name, known))
}

// requireModule finds the module of a file or submodule path. If it is for the code of macros, it runs now.
func (x *expander) requireModule(form, path *syntax.Node, phase int) *Module {
	m := x.findModule(form, path, phase)
	if !m.Compiled {
		fail(form, path, "cycle in loading: the module is still being compiled; "+
			"a submodule that requires it must be a module* or module+")
	}
	m = x.inPhase(m, phase, path)
	x.module.Requires = append(x.module.Requires, m)
	if phase > x.module.Phase {
		_, err := x.loader.Run(m)
		check(err, path)
	}
	return m
}

// inPhase gives m as it is compiled for a phase.
func (x *expander) inPhase(m *Module, phase int, path *syntax.Node) *Module {
	switch {
	case m.Phase == phase:
		return m
	case m.text == nil:
		other, err := x.loader.File(m.Name, "", phase)
		check(err, path)
		return other
	case m.text.language == nil:
		return x.inPhase(m.parent, m.parent.Phase+phase-m.Phase, path).Submodule(m.text.name.Datum.Name())
	case m.shifted[phase] == nil:
		put(&m.shifted, phase, x.compileSubmodule(m.text, m.parent, phase))
	}
	return m.shifted[phase]
}

// mirrored lists the libraries that stand for a missing file of a Racket package, such as "../../c.rkt".
func (x *expander) mirrored(path *syntax.Node) []*library.Library {
	if !path.IsString() {
		return nil
	}
	text := path.Datum.Text()
	for _, l := range x.libraries {
		above, ok := strings.CutSuffix(text, "../"+l.File)
		if ok && l.File != "" && strings.ReplaceAll(above, "../", "") == "" {
			if x.loader.IsMissing(text, x.module.Name) {
				return x.named(l.Name)
			}
		}
	}
	return nil
}

// findModule compiles or finds the module of a file or submodule path.
func (x *expander) findModule(form, path *syntax.Node, phase int) *Module {
	is := func(kind string) bool { return path.IsList() && len(path.Items) >= 2 && path.Items[0].Spelled(kind) }
	switch {
	case path.IsString():
		m, err := x.loader.File(path.Datum.Text(), x.module.Name, phase)
		check(err, path)
		return m
	case is("file") && len(path.Items) == 2 && path.Items[1].IsString():
		return x.findModule(form, path.Items[1], phase)
	case is("quote") && len(path.Items) == 2:
		name := identifier(form, path.Items[1]).Datum.Name()
		for m := x.module; m != nil; m = m.parent {
			if sub := m.Submodule(name); sub != nil {
				return sub
			}
		}
		fail(form, path, "unknown module: %s", name)
	case is("submod"):
		return x.findSubmodule(form, path.Items[1:], phase)
	}
	fail(form, path,
		"bad module path\n  expected: a library such as racket/list, a file such as \"utils.rkt\", or a submod form")
	return nil
}

func (x *expander) findSubmodule(form *syntax.Node, steps []*syntax.Node, phase int) *Module {
	isText := func(n *syntax.Node, text string) bool { return n.IsString() && n.Datum.Text() == text }
	m := x.module
	if isText(steps[0], ".") {
		steps = steps[1:]
	} else if !isText(steps[0], "..") {
		m, steps = x.findModule(form, steps[0], phase), steps[1:]
	}
	for _, step := range steps {
		if isText(step, "..") {
			m = m.parent
		} else {
			m = m.Submodule(identifier(form, step).Datum.Name())
		}
		if m == nil {
			fail(form, step, "unknown module")
		}
	}
	return m
}
