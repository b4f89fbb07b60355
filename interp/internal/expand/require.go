package expand

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An importSet is what a require brings: whole libraries, which are not listed until that is
// needed, or names.
type importSet struct {
	path      string // of the module that they come from, as written
	libraries []*library.Library
	names     map[string]*binding
}

// list is a map of the set's names that the caller may change.
func (w *World) list(set importSet) map[string]*binding {
	names := map[string]*binding{}
	maps.Copy(names, set.names)
	for l, decl := range publicDecls(set.libraries) {
		if names[decl.Name()] == nil {
			names[decl.Name()] = w.declared(l, decl)
		}
	}
	return names
}

func (x *expander) require(form, spec *syntax.Node) {
	m := x.module
	for _, set := range x.importSets(form, spec) {
		put(&m.required, set.path, append(m.required[set.path], set))
		t := m.scope.top
		for _, l := range set.libraries {
			if !slices.Contains(t.libraries, l) {
				t.libraries, t.found = append(slices.Clip(t.libraries), l), nil
			}
		}
		for _, name := range slices.Sorted(maps.Keys(set.names)) {
			symbol, b := value.Symbol(name), set.names[name]
			if old := t.imports[symbol]; old != nil && old != b && old.decl == nil && !t.open {
				fail(form, spec, "identifier imported twice with different bindings: %s", name)
			}
			m.scope.importName(symbol, b)
		}
	}
}

// requireLocally binds what spec imports among the definitions of b.
func (x *expander) requireLocally(b *body, form, spec *syntax.Node) {
	for _, set := range x.importSets(form, spec) {
		for name, imported := range x.list(set) {
			b.scope.bind(form.Items[0].Derive(name).Name(), imported)
		}
	}
}

func (s *Scope) importName(symbol value.Value, b *binding) {
	put(&s.top.imports, symbol, b)
	if name := (syntax.Name{Symbol: symbol}); s.top.open && s.own(name) != nil {
		s.bind(name, nil) // at the prompt the latest wins
	}
}

func (x *expander) importSets(form, spec *syntax.Node) []importSet {
	x.spend(1, form)
	x.descend(1, form)
	defer func() { x.depth-- }()
	if !spec.IsList() || len(spec.Items) == 0 || !spec.Items[0].IsIdentifier() {
		return []importSet{x.modulePath(form, spec)}
	}
	switch kind, args := spec.Items[0].Datum.Name(), spec.Items[1:]; {
	case kind == "for-syntax", kind == "for-label":
		return nil // no code runs at expansion, so nothing could use them
	case kind == "combine-in":
		var sets []importSet
		for _, arg := range args {
			sets = append(sets, x.importSets(form, arg)...)
		}
		return sets
	case kind == "prefix-in" && len(args) == 2:
		sets := x.importSets(form, args[1])
		for i, set := range sets {
			sets[i] = importSet{path: set.path, names: prefixed(identifier(spec, args[0]), x.list(set))}
		}
		return sets
	case (kind == "only-in" || kind == "except-in" || kind == "rename-in") && len(args) > 0:
		return []importSet{x.selectImports(spec, x.importSets(form, args[0]))}
	}
	return []importSet{x.modulePath(form, spec)}
}

func prefixed(prefix *syntax.Node, names map[string]*binding) map[string]*binding {
	renamed := map[string]*binding{}
	for name, b := range names {
		renamed[prefix.Datum.Name()+name] = b
	}
	return renamed
}

// selectImports does only-in, except-in and rename-in.
func (x *expander) selectImports(spec *syntax.Node, sets []importSet) importSet {
	result, all := importSet{}, map[string]*binding{}
	for _, set := range sets {
		result.path = set.path
		maps.Copy(all, x.list(set))
	}
	chosen, rest := map[string]*binding{}, maps.Clone(all)
	for _, clause := range spec.Items[2:] {
		from, to := renaming(spec, clause)
		b := all[from.Datum.Name()]
		if b == nil {
			fail(spec, from, "identifier `%s' not included in nested require spec%s", from.Datum.Name(), suggestion(from.Datum.Name(), slices.Collect(maps.Keys(all))))
		}
		delete(rest, from.Datum.Name())
		chosen[to.Datum.Name()] = b
	}
	switch result.names = rest; spec.Items[0].Datum.Name() {
	case "only-in":
		result.names = chosen
	case "rename-in":
		maps.Copy(rest, chosen)
	}
	return result
}

// renaming reads id or [from to].
func renaming(form, clause *syntax.Node) (from, to *syntax.Node) {
	if clause.IsList() && len(clause.Items) == 2 {
		return identifier(form, clause.Items[0]), identifier(form, clause.Items[1])
	}
	return identifier(form, clause), clause
}

func suggestion(name string, candidates []string) string {
	if near := exn.Nearest(name, slices.Values(candidates)); near != "" {
		return "\n  did you mean " + near + "?"
	}
	return ""
}

func (x *expander) pathKey(form, path *syntax.Node) string {
	x.measure(form, path)
	return vm.Describe(path.Value())
}

func (x *expander) modulePath(form, path *syntax.Node) importSet {
	set := importSet{path: x.pathKey(form, path)}
	if set.libraries = x.mirrored(path); set.libraries != nil {
		return set
	}
	if !path.IsIdentifier() {
		m := x.findModule(form, path)
		if !m.compiled {
			fail(form, path, "cycle in loading: the module is still being compiled; a submodule that requires it must be a module* or module+")
		}
		x.module.requires, set.names = append(x.module.requires, m), m.exports
		return set
	}
	name := path.Datum.Name()
	if set.libraries = x.named(name); set.libraries == nil {
		if reason := unsupported(name); reason != "" {
			fail(form, path, "%s: %s", name, reason)
		}
		var known []string
		for _, l := range x.libraries {
			known = append(known, l.Name)
		}
		fail(form, path, "this interpreter has no library named %s%s", name, suggestion(name, known))
	}
	return set
}

// mirrored lists the libraries that stand for a missing file of a Racket package, such as "../../c.rkt".
func (x *expander) mirrored(path *syntax.Node) []*library.Library {
	if !path.IsString() {
		return nil
	}
	text := path.Datum.Text()
	for _, l := range x.libraries {
		if above, ok := strings.CutSuffix(text, "../"+l.File); ok && l.File != "" && strings.ReplaceAll(above, "../", "") == "" {
			name, _ := x.files.Locate(text, x.module.name)
			if _, err := x.files.Read(name); errors.Is(err, fs.ErrNotExist) {
				return x.named(l.Name)
			}
		}
	}
	return nil
}

// findModule compiles or finds the module of a file or submodule path.
func (x *expander) findModule(form, path *syntax.Node) *Module {
	is := func(kind string) bool { return path.IsList() && len(path.Items) >= 2 && path.Items[0].Spelled(kind) }
	switch {
	case path.IsString():
		m, err := x.fileModule(path.Datum.Text(), x.module.name)
		check(err, path)
		return m
	case is("file") && len(path.Items) == 2 && path.Items[1].IsString():
		return x.findModule(form, path.Items[1])
	case is("quote") && len(path.Items) == 2:
		name := identifier(form, path.Items[1]).Datum.Name()
		for m := x.module; m != nil; m = m.parent {
			if sub := m.Submodule(name); sub != nil {
				return sub
			}
		}
		fail(form, path, "unknown module: %s", name)
	case is("submod"):
		return x.findSubmodule(form, path.Items[1:])
	}
	fail(form, path, "bad module path\n  expected: a library such as racket/list, a file such as \"utils.rkt\", or a submod form")
	return nil
}

func (x *expander) findSubmodule(form *syntax.Node, steps []*syntax.Node) *Module {
	isText := func(n *syntax.Node, text string) bool { return n.IsString() && n.Datum.Text() == text }
	m := x.module
	if isText(steps[0], ".") {
		steps = steps[1:]
	} else if !isText(steps[0], "..") {
		m, steps = x.findModule(form, steps[0]), steps[1:]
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
