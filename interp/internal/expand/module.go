package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/compile"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Module is a compiled module, or a run of forms in a namespace.
type Module struct {
	name   string
	scope  *Scope
	parent *Module
	// In a complete module an unbound name is an error before anything runs.
	complete bool
	// prints is whether the results of its expressions are printed, as a Racket module's are.
	prints bool

	requires []*Module
	required map[string][]importSet // by the module path as written, for all-from-out
	exports  map[string]*binding
	forms    []compiledForm
	replaced []entry // what its definitions displaced in a namespace
	// A module is compiled once it can be required, which a cycle finds out too early.
	compiled, started bool
}

type compiledForm struct {
	thunk        value.Value
	isDefinition bool
}

// A declarations is what a module's body says besides definitions and expressions.
type declarations struct {
	provides []*syntax.Node
	// late submodules come after the body, which they can see or require. The parts of a module+ are joined.
	late []submodule
}

type submodule struct {
	form, name, language *syntax.Node
	forms                []*syntax.Node
}

func (w *World) compile(m *Module, forms []*syntax.Node) (err error) {
	defer func() {
		if err != nil {
			m.restoreUndefined()
		}
	}()
	defer recoverBailout(&err)
	(&expander{World: w, module: m}).compileModule(forms)
	return nil
}

func (x *expander) compileModule(forms []*syntax.Node) {
	m := x.module
	var d declarations
	b := &body{scope: m.scope, define: m.define, bindSyntax: m.bindSyntax}
	b.declare = func(name string, form *syntax.Node) bool { return x.declare(&d, name, form) }
	for i := range forms {
		x.work, x.lastMacro = 0, nil
		x.scan(b, forms[i:i+1])
	}
	for _, form := range d.provides {
		x.provide(b, form)
	}
	for _, s := range b.statements {
		x.work, x.lastMacro = 0, nil
		m.forms = append(m.forms, compiledForm{compile.Thunk(x.machine, x.topStatement(s)), s.isDefinition})
	}
	m.compiled = true
	for _, sub := range d.late {
		x.submodule(sub)
	}
}

func (x *expander) declare(d *declarations, name string, form *syntax.Node) bool {
	scope := x.module.scope
	switch name {
	case "require":
		for _, spec := range x.operands(form, scope, 0, -1) {
			x.require(form, spec)
		}
	case "provide":
		d.provides = append(d.provides, form)
	case "module", "module*":
		args := x.operands(form, scope, 2, -1)
		sub := submodule{form, identifier(form, args[0]), args[1], args[2:]}
		if name == "module" {
			x.submodule(sub)
			break
		} else if sub.language.Datum == value.False {
			sub.language = nil
		}
		d.late = append(d.late, sub)
	case "module+":
		args := x.operands(form, scope, 1, -1)
		i := slices.IndexFunc(d.late, func(sub submodule) bool { return sub.name.Datum == args[0].Datum })
		if i < 0 {
			i, d.late = len(d.late), append(d.late, submodule{form: form, name: identifier(form, args[0])})
		}
		d.late[i].forms = append(d.late[i].forms, args[1:]...)
	default:
		return false
	}
	return true
}

// submodule compiles sub. With no language of its own it sees all of the module around it.
func (x *expander) submodule(sub submodule) {
	outer, name := x.module, sub.name.Datum.Name()
	if outer.scope.top.submodules[name] != nil && !outer.scope.top.open {
		fail(sub.form, sub.name, "submodule already declared with the same name")
	}
	m := &Module{name: outer.name, parent: outer, scope: &Scope{top: &top{}}, complete: true, prints: true}
	inner := &expander{World: x.World, module: m, depth: x.depth}
	inner.descend(1, sub.form)
	if sub.language == nil {
		m.scope.parent, m.requires, m.prints = outer.scope, []*Module{outer}, outer.prints
	} else {
		inner.require(sub.form, sub.language)
	}
	inner.compileModule(sub.forms)
	put(&outer.scope.top.submodules, name, m)
}

// Submodule is the submodule of this name, or nil.
func (m *Module) Submodule(name string) *Module { return m.scope.top.submodules[name] }

func (m *Module) bindSyntax(_, id *syntax.Node, b *binding) {
	m.displace(id)
	m.scope.bind(id.Name(), b)
}

func (m *Module) define(_, id *syntax.Node) *binding {
	m.displace(id)
	m.scope.cellFor(id.Name())
	return m.scope.own(id.Name())
}

func (m *Module) displace(id *syntax.Node) {
	old := m.scope.own(id.Name())
	if m.scope.top.open {
		m.replaced = append(m.replaced, entry{id.Name(), old})
	} else if old != nil {
		fail(syntax.NewAtom(value.Symbol("module"), id.Pos), id, "identifier already defined: %s", id.Datum.Name())
	}
}

// cellFor binds name to a variable of s. Code that was compiled earlier sees a new definition, as
// the cell is the one that it had, or was promised.
func (s *Scope) cellFor(name syntax.Name) *global {
	if b := s.own(name); b != nil && b.global != nil {
		return b.global
	}
	g := &global{home: s}
	if name.Alias == nil {
		g.cell = s.top.undefined[name.Symbol]
		delete(s.top.undefined, name.Symbol)
	}
	if g.cell == nil {
		g.cell = &vm.Cell{Name: name.Symbol.Name(), Value: value.Absent}
	}
	g.cell.Hint = nil
	s.bind(name, &binding{meaning: meaning{global: g}})
	return g
}

// restoreUndefined takes back the definitions that an error kept from happening, so that they hide nothing.
func (m *Module) restoreUndefined() {
	for _, old := range slices.Backward(m.replaced) {
		b := m.scope.own(old.name)
		switch {
		case b == nil || b == old.binding:
		case b.global != nil && b.global.cell.Value == value.Absent:
			if old.name.Alias == nil {
				put(&m.scope.top.undefined, old.name.Symbol, b.global.cell)
			}
			m.scope.bind(old.name, old.binding)
		case !m.compiled:
			m.scope.bind(old.name, old.binding)
		}
	}
	m.replaced = nil
}

func (x *expander) topStatement(s statement) ir.Expr {
	scope := x.module.scope
	if !s.isDefinition {
		return x.expand(s.form, scope)
	}
	init := named(x.expand(s.form, scope), s.ids)
	return ir.Spread(init, len(s.ids), func(i int, result ir.Expr) ir.Expr {
		g := s.bindings[i].global
		if _, isLambda := init.(*ir.Lambda); scope.top.open && !isLambda && g.uses > 0 && g.cell.Value == value.Absent {
			x.inherit(g.cell, s.ids[i])
		}
		return &ir.SetGlobal{At: at(s.form), Cell: g.cell, Value: result, Define: true}
	})
}

// inherit lets (define max (max a b)) at the prompt use the builtin that it hides.
func (x *expander) inherit(cell *vm.Cell, id *syntax.Node) {
	if x.module.complete || len(x.module.replaced) != 1 {
		return
	}
	hidden := x.imported(id.Datum, x.module.scope.top)
	if check(x.prepare(hidden), id); hidden != nil && hidden.constant != nil {
		cell.Value = *hidden.constant
	}
}

// Run runs m, after the modules that it requires, unless it has run before. It gives the results
// of the last form.
func (w *World) Run(m *Module) (result value.Value, err error) {
	if m.started {
		return value.Void, nil
	}
	m.started = true
	defer func() {
		if err != nil {
			m.started = false
			m.restoreUndefined()
		}
	}()
	for _, required := range m.requires {
		if _, err := w.Run(required); err != nil {
			return value.Void, err
		}
	}
	result = value.Void
	for _, form := range m.forms {
		if result, err = w.machine.ApplyAny(form.thunk); err == nil && m.prints && !form.isDefinition {
			err = w.show(result)
		}
		if err != nil {
			return value.Void, err
		}
	}
	m.forms = nil
	return result, nil
}

func (w *World) show(results value.Value) error {
	out := port.CurrentOutput(w.machine)
	for _, v := range results.Results() {
		if v == value.Void {
			continue
		}
		if err := port.Print(w.machine, out, v, printer.Print); err != nil {
			return err
		}
		if _, err := out.Write([]byte("\n")); err != nil {
			return exn.Wrap(err)
		}
	}
	return nil
}
