package expand

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// An importSet is what a require brings: whole libraries, which are not listed until that is needed, or names.
type importSet struct {
	path      string // of the module that they come from, as written
	phase     int    // for which the module was required
	libraries []*library.Library
	names     nameTable
	// like has the context of the imported names.
	like *syntax.Node
	// own has the identifiers that only-in and rename-in wrote out, which keep their own contexts.
	own map[string]*syntax.Node
}

// A nameTable is the imports or exports of a module.
type nameTable = map[phasedName]*binding

// list is a table of the set's names that the caller may change.
func (w *World) list(set importSet) nameTable {
	names := nameTable{}
	maps.Copy(names, set.names)
	for l, decl := range publicDecls(set.libraries) {
		if name := (phasedName{decl.Name(), set.phase}); names[name] == nil {
			names[name] = w.declared(l, decl)
		}
	}
	return names
}

// identifier is the identifier that the set binds for a name.
func (set importSet) identifier(name string) *syntax.Node {
	if id := set.own[name]; id != nil {
		return id
	}
	return set.like.Derive(name)
}

func sortedNames(names nameTable) []phasedName {
	return slices.SortedFunc(maps.Keys(names), func(a, b phasedName) int {
		return cmp.Or(strings.Compare(a.text, b.text), a.phase-b.phase)
	})
}

func (x *expander) require(form, spec *syntax.Node, here *Scope) {
	m, t := x.module, topOf(x.module.scope)
	// Names that a macro's own require brings are for that macro alone, as its definitions are.
	isForAll := func(id *syntax.Node) bool {
		return id.Context.Binder(value.False, x.phase, here).Set.Equal(m.scope.Set())
	}
	for _, set := range x.importSets(form, spec, x.phase) {
		put(&m.required, set.path, append(m.required[set.path], set))
		names := set.names
		if isForAll(set.like) {
			t.at(set.phase).add(set.libraries)
		} else {
			names = x.list(set)
		}
		for _, name := range sortedNames(names) {
			id, b := set.identifier(name.text), names[name]
			if !isForAll(id) {
				id.Context.Binder(id.Datum, name.phase, here).Bind(b)
				continue
			}
			if old := t.at(name.phase).names[id.Datum]; old != nil && old != b && old.decl == nil && !t.open {
				fail(form, spec, "identifier imported twice with different bindings: %s", name.text)
			}
			importName(m.scope, id.Datum, name.phase, b)
		}
	}
}

func (visible *imports) add(libraries []*library.Library) {
	for _, l := range libraries {
		if !slices.Contains(visible.libraries, l) {
			visible.libraries, visible.found = append(slices.Clip(visible.libraries), l), nil
		}
	}
}

// requireLocally binds what spec imports among the definitions of the body in which form stands.
func (x *expander) requireLocally(form, spec *syntax.Node, here *Scope) {
	for _, set := range x.importSets(form, spec, x.phase) {
		for name, imported := range x.list(set) {
			id := set.identifier(name.text)
			id.Context.Binder(id.Datum, name.phase, here).Bind(imported)
		}
	}
}

// phaseShift reads a for-syntax, for-template or for-meta form of require or provide. It gives the phases to add,
// and the specs within. ok is false for any other form.
func phaseShift(spec *syntax.Node) (shift int, inner []*syntax.Node, ok bool) {
	const farthest = 100 // Each phase compiles the module again, and no real program goes beyond a few.
	switch kind, args := spec.Items[0].Datum.Name(), spec.Items[1:]; {
	case kind == "for-syntax":
		return 1, args, true
	case kind == "for-template":
		return -1, args, true
	case kind == "for-label", kind == "for-meta" && len(args) > 0 && args[0].Datum == value.False:
		return 0, nil, true // Labels are for documentation only.
	case kind != "for-meta":
		return 0, nil, false
	}
	args := spec.Items[1:]
	if len(args) == 0 || args[0].Shape != syntax.Atom || !args[0].Datum.IsFixnum() ||
		args[0].Datum.Int64() < -farthest || args[0].Datum.Int64() > farthest {
		fail(spec, spec, "expected a phase level from %d to %d", -farthest, farthest)
	}
	return args[0].Datum.Int(), args[1:], true
}

func (x *expander) importSets(form, spec *syntax.Node, phase int) []importSet {
	x.spend(1, form)
	x.descend(1, form)
	defer func() { x.depth-- }()
	if !spec.IsList() || len(spec.Items) == 0 || !spec.Items[0].IsIdentifier() {
		return x.modulePath(form, spec, phase)
	}
	if shift, specs, ok := phaseShift(spec); ok {
		return x.importSetsOfAll(form, specs, phase+shift)
	}
	if sets, ok := x.libraryImports(form, spec, phase); ok {
		return sets
	}
	switch kind, args := spec.Items[0].Datum.Name(), spec.Items[1:]; {
	case kind == "combine-in":
		return x.importSetsOfAll(form, args, phase)
	case kind == "prefix-in" && len(args) == 2:
		prefix := identifier(spec, args[0])
		sets := x.importSets(form, args[1], phase)
		for i, set := range sets {
			sets[i] = importSet{path: set.path, phase: set.phase, like: prefix, names: prefixed(prefix, x.list(set))}
		}
		return sets
	case (kind == "only-in" || kind == "except-in" || kind == "rename-in") && len(args) > 0:
		return x.selectImports(spec, x.importSets(form, args[0], phase), phase)
	}
	return x.modulePath(form, spec, phase)
}

func (x *expander) importSetsOfAll(form *syntax.Node, specs []*syntax.Node, phase int) []importSet {
	var sets []importSet
	for _, spec := range specs {
		sets = append(sets, x.importSets(form, spec, phase)...)
	}
	return sets
}

func prefixed(prefix *syntax.Node, names nameTable) nameTable {
	renamed := nameTable{}
	for name, b := range names {
		renamed[phasedName{prefix.Datum.Name() + name.text, name.phase}] = b
	}
	return renamed
}

// selectImports does only-in, except-in and rename-in. They apply to a name in each phase that has it.
func (x *expander) selectImports(spec *syntax.Node, sets []importSet, phase int) []importSet {
	if len(sets) == 0 {
		return nil
	}
	result, all, phases := importSet{phase: phase}, nameTable{}, map[int]bool{}
	for _, set := range sets {
		result.path, result.like = set.path, set.like
		maps.Copy(all, x.list(set))
	}
	for name := range all {
		phases[name.phase] = true
	}
	chosen, rest := nameTable{}, maps.Clone(all)
	for _, clause := range spec.Items[2:] {
		from, to := renaming(spec, clause)
		found := false
		for phase := range phases {
			if name := (phasedName{from.Datum.Name(), phase}); all[name] != nil {
				delete(rest, name)
				chosen[phasedName{to.Datum.Name(), phase}], found = all[name], true
			}
		}
		if !found {
			failNotIncluded(spec, from, all)
		}
		put(&result.own, to.Datum.Name(), to)
	}
	result.names = rest
	switch spec.Items[0].Datum.Name() {
	case "only-in":
		result.names = chosen
	case "rename-in":
		maps.Copy(rest, chosen)
	}
	return []importSet{result}
}

func failNotIncluded(spec, id *syntax.Node, names nameTable) {
	var known []string
	for name := range names {
		known = append(known, name.text)
	}
	name := id.Datum.Name()
	fail(spec, id, "identifier `%s' not included in nested require spec%s", name, suggestion(name, known))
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
