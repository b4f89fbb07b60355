package expand

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// NewNamespace makes a namespace with every library and no definitions.
func (w *World) NewNamespace() *Scope { return w.newTop(nil, top{withLibraries: true, open: true}) }

// An Anchor stands for the scope of a module.
type Anchor struct{ scope *Scope }

func (*Anchor) String() string { return "#<namespace-anchor>" }

// Namespace is a namespace that sees the names of the anchor's module.
func (a *Anchor) Namespace() *Scope {
	if t := topOf(a.scope); !t.open {
		a.scope = t.world.newTop(a.scope, top{open: true})
	}
	return a.scope
}

func expandAnchor(_ *expander, form *syntax.Node, here *Scope) ir.Expr {
	return &ir.Const{At: at(form), Value: value.Object(&Anchor{here.Top()})}
}

// importName imports a name into the top s. At the prompt the latest wins, so it replaces a definition.
func importName(s *Scope, symbol value.Value, phase int, b *binding) {
	put(&topOf(s).at(phase).names, symbol, b)
	if key := keyOf(symbol, phase, s); topOf(s).open && key.Binding() != nil {
		key.Bind(nil)
	}
}

// CopyNames gives namespace the names that m has imported, and those that it has got as far as defining.
func (m *Module) CopyNames(namespace *Scope) {
	for _, visible := range topOf(m.scope).imports {
		for symbol, b := range visible.names {
			importName(namespace, symbol, visible.phase, b)
		}
	}
	for key, b := range m.scope.Set().Bindings() {
		if g := asBinding(b).global; g == nil || g.cell.Value != value.Absent {
			keyOf(key.Symbol, key.Phase, namespace).Bind(b)
		}
	}
}

// Define binds name in the top namespace.
func (w *World) Define(name string, v value.Value) {
	defineGlobal(keyOf(value.Symbol(name), 0, w.Top), w.Top).global.cell.Value = v
}

func (w *World) atPrompt(name string) *binding {
	return find(syntax.NewAtom(value.Symbol(name), source.Pos{}), 0, w.Top).binding
}

// Lookup is the value of name in the top namespace. Forms and undefined names have none.
func (w *World) Lookup(name string) (value.Value, bool) {
	for b := w.atPrompt(name); b != nil && w.prepare(b) == nil; {
		switch {
		case b.constant != nil:
			return *b.constant, true
		case b.global != nil:
			return b.global.cell.Value, b.global.cell.Value != value.Absent
		case b.static == nil || b.static.expression == nil || !b.static.expression.IsIdentifier():
			return value.Void, false
		}
		b = find(b.static.expression, 0, b.static.scope).binding
	}
	return value.Void, false
}

// Declaration is the declaration that name refers to in the top namespace, with its library.
func (w *World) Declaration(name string) (*library.Library, *library.Decl) {
	if b := w.atPrompt(name); b != nil {
		return b.library, b.decl
	}
	return nil, nil
}

// Names lists what can be written in the top namespace, in order.
func (w *World) Names() []string { return slices.Compact(slices.Sorted(visibleNames(w.Top.Set(), 0))) }

// Unbound lists, in order, the names that code in the top namespace has mentioned and nothing has defined.
func (w *World) Unbound() []string {
	var names []string
	for name := range topOf(w.Top).undefined {
		if name.phase == 0 && w.atPrompt(name.text) == nil {
			names = append(names, name.text)
		}
	}
	slices.Sort(names)
	return names
}

// Expansion is what the forms of file would expand to in the top namespace, to which it adds no names.
func (w *World) Expansion(file *source.File) (exprs []ir.Expr, err error) {
	forms, err := syntax.NewReader(file).All()
	if err != nil {
		return nil, err
	}
	scratch := &top{world: w, withLibraries: true, open: true}
	for _, visible := range topOf(w.Top).imports {
		scratch.imports = append(scratch.imports,
			&imports{phase: visible.phase, names: maps.Clone(visible.names), libraries: visible.libraries})
	}
	m := &Module{Name: file.Name, scope: w.Top.Copy()}
	m.scope.Imports = scratch
	err = w.expand(m, func(x *expander) {
		b := x.moduleBody(&declarations{})
		x.scan(b, forms, m.scope)
		for _, s := range b.statements {
			exprs = append(exprs, x.topStatement(s))
		}
	})
	return exprs, err
}
