package expand

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// Expansion is what the forms of file would expand to in the top namespace, which it leaves as it is.
func (w *World) Expansion(file *source.File) (exprs []ir.Expr, err error) {
	forms, err := readAll(syntax.NewReader(file))
	if err != nil {
		return nil, err
	}
	// A copy, not a child, as only a variable's own scope may set! it.
	scope := &Scope{entries: slices.Clone(w.Top.entries), index: maps.Clone(w.Top.index),
		top: &top{imports: maps.Clone(w.Top.top.imports), libraries: slices.Clone(w.Top.top.libraries), open: true}}
	m := &Module{name: file.Name, scope: scope}
	x := &expander{World: w, module: m}
	defer recoverBailout(&err)
	b := &body{scope: scope, define: m.define, bindSyntax: m.bindSyntax}
	b.declare = func(name string, form *syntax.Node) bool { return x.declare(&declarations{}, name, form) }
	x.scan(b, forms)
	for _, s := range b.statements {
		exprs = append(exprs, x.topStatement(s))
	}
	return exprs, nil
}

// Unbound lists, in order, the names that code in the top namespace has mentioned and nothing has defined.
func (w *World) Unbound() []string {
	var names []string
	for symbol := range w.Top.top.undefined {
		if b, _ := w.lookup(syntax.NewAtom(symbol, source.Pos{}), w.Top); b == nil {
			names = append(names, symbol.Name())
		}
	}
	slices.Sort(names)
	return names
}
