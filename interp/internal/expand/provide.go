package expand

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// provide records the exports of form. contract-out adds definitions to the end of b.
func (x *expander) provide(b *body, form *syntax.Node) {
	m := x.module
	names := x.exportsOfAll(b, form, x.operands(form, m.scope, 0, -1))
	for _, name := range sortedNames(names) {
		if old := m.exports[name]; old != nil && old != names[name] {
			fail(form, form, "identifier already provided (as a different binding): %s", name.text)
		}
		put(&m.exports, name, names[name])
	}
}

func (x *expander) exportsOfAll(b *body, form *syntax.Node, specs []*syntax.Node) nameTable {
	x.descend(1, form)
	names := nameTable{}
	for _, spec := range specs {
		x.spend(1, form)
		maps.Copy(names, x.exportsOf(b, form, spec))
	}
	x.depth--
	return names
}

func (x *expander) exportName(id *syntax.Node) phasedName {
	return phasedName{id.Datum.Name(), x.phase}
}

func (x *expander) exported(form, id *syntax.Node, scope *Scope) *binding {
	b := x.lookup(identifier(form, id), scope)
	if b == nil {
		fail(form, id, "provided identifier is not defined or required: %s%s", id.Datum.Name(), x.hint(id, x.phase, scope))
	}
	return b
}

func (x *expander) exportsOf(b *body, form, spec *syntax.Node) nameTable {
	if spec.IsIdentifier() {
		return nameTable{x.exportName(spec): x.exported(form, spec, b.scope)}
	}
	if !spec.IsList() || len(spec.Items) == 0 {
		fail(form, spec, "bad syntax")
	}
	identifier(form, spec.Items[0])
	if shift, specs, ok := phaseShift(spec); ok {
		x.phase += shift
		defer func() { x.phase -= shift }()
		return x.exportsOfAll(b, form, specs)
	}
	names := nameTable{}
	switch kind, args := spec.Items[0].Datum.Name(), spec.Items[1:]; {
	case kind == "combine-out", kind == "protect-out":
		return x.exportsOfAll(b, form, args)
	case kind == "prefix-out" && len(args) == 2:
		return prefixed(identifier(spec, args[0]), x.exportsOfAll(b, form, args[1:]))
	case kind == "except-out" && len(args) > 0:
		names = x.exportsOfAll(b, form, args[:1])
		dropped := slices.Collect(maps.Values(x.exportsOfAll(b, form, args[1:])))
		maps.DeleteFunc(names, func(_ phasedName, b *binding) bool { return slices.Contains(dropped, b) })
	case kind == "rename-out":
		for _, clause := range args {
			from, to := renaming(spec, clause)
			names[x.exportName(to)] = x.exported(spec, from, b.scope)
		}
	case kind == "all-defined-out" && len(args) == 0:
		for key, defined := range x.binder(spec, spec.Items[0], b.scope).Set.Bindings() {
			if key.Phase == x.phase && asBinding(defined).home == b.scope {
				names[phasedName{key.Symbol.Name(), key.Phase}] = asBinding(defined)
			}
		}
	case kind == "all-from-out":
		for _, path := range args {
			x.reexport(names, spec, path)
		}
	case kind == "struct-out" && len(args) == 1:
		return x.structExports(spec, args[0], b.scope)
	case kind == "contract-out":
		for _, clause := range args {
			x.contractExport(names, b, spec, clause)
		}
	default:
		fail(form, spec, "bad syntax")
	}
	return names
}

// reexport adds what was imported from path, and is not shadowed.
func (x *expander) reexport(names nameTable, spec, path *syntax.Node) {
	sets := x.module.required[x.pathKey(spec, path)]
	if sets == nil {
		fail(spec, path, "no corresponding require")
	}
	for _, set := range sets {
		if set.phase >= x.phase {
			maps.Copy(names, x.list(set))
		}
	}
	for key := range x.module.scope.Set().Bindings() {
		delete(names, phasedName{key.Symbol.Name(), key.Phase})
	}
}

func (x *expander) structExports(spec, id *syntax.Node, scope *Scope) nameTable {
	names := nameTable{}
	if s := x.exported(spec, id, scope).static; s != nil {
		if info, ok := s.object.(interface{ Exports() []*syntax.Node }); ok {
			for _, name := range info.Exports() {
				names[x.exportName(name)] = x.exported(spec, name, s.scope)
			}
			return names
		}
	}
	fail(spec, id, "identifier is not bound to struct type information")
	return nil
}

// contractExport exports a hidden variable that holds the value of [id contract] or
// [rename id name contract], wrapped in its contract.
func (x *expander) contractExport(names nameTable, b *body, spec, clause *syntax.Node) {
	parts := items(spec, clause, "a name and a contract")
	var id, name *syntax.Node
	switch {
	case len(parts) == 2:
		id, name = parts[0], parts[0]
	case len(parts) == 4 && parts[0].Spelled("rename"):
		id, name = parts[1], identifier(spec, parts[2])
	case len(parts) == 3 && parts[0].Spelled("struct"):
		x.structContractExport(names, b, spec, clause)
		return
	default:
		fail(spec, clause, "bad syntax (not a name and a contract)")
	}
	x.exported(spec, id, b.scope)
	e := x.newExpansion(clause, b.scope)
	hidden := e.Fresh(name.Datum.Name())
	definition := e.Build("(define $0 (%contract-export '$1 $2 $3))", hidden, name, id, parts[len(parts)-1])
	x.scan(b, []*syntax.Node{definition}, b.scope)
	names[x.exportName(name)] = x.exported(spec, hidden, b.scope)
}

// structContractExport is contractExport for [struct id fields] and [struct (id parent) fields].
func (x *expander) structContractExport(names nameTable, b *body, spec, clause *syntax.Node) {
	id := clause.Items[1]
	if id.IsList() && len(id.Items) == 2 {
		id = id.Items[0]
	}
	maps.Copy(names, x.structExports(spec, id, b.scope))
	info, ok := x.exported(spec, id, b.scope).static.object.(interface {
		CheckedExports(x library.Expansion, id, fields *syntax.Node) ([]*syntax.Node, map[string]*syntax.Node, error)
	})
	if !ok {
		fail(spec, id, "only a struct that struct or define-struct made can have contracts")
	}
	definitions, hidden, err := info.CheckedExports(x.newExpansion(clause, b.scope), id, clause.Items[2])
	check(err, clause)
	x.scan(b, definitions, b.scope)
	for name, variable := range hidden {
		names[phasedName{name, x.phase}] = x.exported(spec, variable, b.scope)
	}
}
