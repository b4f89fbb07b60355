package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/compile"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A Module is a compiled module, or a run of forms in a namespace.
//
// A module that is required for two phases is compiled twice, and is two Modules. Each has its own variables, as in
// Racket, and no syntax object ever has to be shifted from one phase to another.
type Module struct {
	Name string
	// Phase is when its ordinary code runs: 0 is run time, and 1 is while the code of phase 0 is expanded.
	Phase    int
	Requires []*Module
	Forms    []Form
	// Prints is whether the results of its expressions are printed, as a Racket module's are.
	Prints bool
	// Compiled is set once it can be required, which a cycle finds out too early.
	Compiled bool
	// Started is for the Loader, which runs each module once.
	Started bool

	scope  *Scope
	parent *Module
	// In a complete module an unbound name is an error before anything runs.
	complete bool
	promises []promise

	required map[string][]importSet // by the module path as written, for all-from-out
	exports  map[phasedName]*binding
	replaced []replacement

	// A submodule keeps its text, from which it is compiled for other phases.
	text    *submodule
	shifted map[int]*Module
}

// A Form is one compiled form of a module.
type Form struct {
	Thunk        value.Value
	IsDefinition bool
}

// A replacement is a definition in a namespace, with the binding that it displaced or nil.
type replacement struct {
	key scope.Key
	old *binding
}

// declarations are what a module's body says besides definitions and expressions.
type declarations struct {
	provides []provision
	// late submodules come after the body, which they can see or require. The parts of a module+ are joined.
	late []*submodule
}

type provision struct {
	form  *syntax.Node
	phase int
}

type submodule struct {
	form, name, language *syntax.Node
	forms                []*syntax.Node
	phase                int
}

// CompileModule compiles m, which has its Name and Phase, from the forms of a file.
// With a nil language it sees every library.
func (w *World) CompileModule(m *Module, language *syntax.Node, forms []*syntax.Node) error {
	m.scope = w.newTop(nil, top{phase: m.Phase, withLibraries: language == nil})
	m.complete, m.Prints = true, language != nil
	return w.expand(m, func(x *expander) {
		if language != nil {
			x.require(x.coreName("module", language), language, m.scope)
		}
		x.compileBody(forms)
	})
}

// CompileLibrary compiles the Lisp of a library into m.
func (w *World) CompileLibrary(m *Module, forms []*syntax.Node) error {
	m.scope = w.newTop(nil, top{withLibraries: true, trusted: true})
	return w.expand(m, func(x *expander) { x.compileBody(forms) })
}

// CompileForms compiles forms from the file of this name, to run in a namespace.
// If complete, an unbound name is an error now, and not when it is reached.
func (w *World) CompileForms(name string, namespace *Scope, forms []*syntax.Node, complete bool) (*Module, error) {
	m := &Module{Name: name, scope: namespace, complete: complete}
	err := w.expand(m, func(x *expander) { x.compileBody(forms) })
	if err != nil {
		m.TakeBack()
	}
	return m, err
}

// moduleBody makes the body into which the module's forms are scanned.
func (x *expander) moduleBody(d *declarations) *body {
	return &body{scope: x.module.scope, declarations: d}
}

func (x *expander) compileBody(forms []*syntax.Node) {
	m := x.module
	var d declarations
	b := x.moduleBody(&d)
	for i := range forms {
		x.work, x.lastMacro = 0, nil
		x.scan(b, forms[i:i+1], m.scope)
	}
	for _, p := range m.promises {
		if find(p.id, p.phase, p.here).binding == nil {
			x.failUnbound(p.id, p.phase, p.here)
		}
	}
	for _, p := range d.provides {
		x.phase = p.phase
		x.provide(b, p.form)
	}
	x.phase = m.Phase
	for _, s := range b.statements {
		x.work, x.lastMacro = 0, nil
		m.Forms = append(m.Forms, Form{compile.Thunk(x.machine, x.topStatement(s)), s.isDefinition})
	}
	m.Compiled = true
	for _, sub := range d.late {
		x.declareSubmodule(sub)
	}
}

// declare deals with form if it is one of those that can stand only in a module or at the prompt.
func (x *expander) declare(d *declarations, name string, form *syntax.Node, here *Scope) bool {
	switch name {
	case "require":
		for _, spec := range x.operands(form, here, 0, -1) {
			x.require(form, spec, here)
		}
	case "provide":
		d.provides = append(d.provides, provision{form, x.phase})
	case "begin-for-syntax":
		x.beginForSyntax(d, form, here)
	case "module", "module*":
		args := x.operands(form, here, 2, -1)
		sub := &submodule{form, identifier(form, args[0]), args[1], args[2:], x.phase}
		if name == "module" {
			x.declareSubmodule(sub)
			break
		} else if sub.language.Datum == value.False {
			sub.language = nil
		}
		d.late = append(d.late, sub)
	case "module+":
		args := x.operands(form, here, 1, -1)
		i := slices.IndexFunc(d.late, func(sub *submodule) bool { return sub.name.Datum == args[0].Datum })
		if i < 0 {
			i = len(d.late)
			d.late = append(d.late, &submodule{form: form, name: identifier(form, args[0]), phase: x.phase})
		}
		d.late[i].forms = append(d.late[i].forms, args[1:]...)
	default:
		return false
	}
	return true
}

// beginForSyntax expands the forms within form in the next phase, and runs them at once.
func (x *expander) beginForSyntax(d *declarations, form *syntax.Node, here *Scope) {
	forms := x.operands(form, here, 0, -1)
	x.inNextPhase(here, func() {
		b := x.moduleBody(d)
		x.scan(b, forms, here)
		for _, s := range b.statements {
			x.run(x.topStatement(s), s.form, s.scope)
		}
	})
}

func (x *expander) declareSubmodule(sub *submodule) {
	t, name := topOf(x.module.scope), sub.name.Datum.Name()
	if t.submodules[name] != nil && !t.open {
		fail(sub.form, sub.name, "submodule already declared with the same name")
	}
	put(&t.submodules, name, x.compileSubmodule(sub, x.module, sub.phase))
}

// compileSubmodule compiles sub for a phase. With no language of its own it sees all of the module around it.
func (x *expander) compileSubmodule(sub *submodule, outer *Module, phase int) *Module {
	m := &Module{Name: outer.Name, Phase: phase, Prints: true, parent: outer, complete: true, text: sub}
	var around *Scope
	if sub.language == nil {
		around, m.Requires, m.Prints = outer.scope, []*Module{outer}, outer.Prints
	}
	m.scope = x.newTop(around, top{phase: phase})
	check(x.World.expand(m, func(inner *expander) {
		inner.descend(1, sub.form)
		if sub.language != nil {
			// Whatever macro made the module, all of its body is in the language.
			language := *sub.language
			language.Context = nil
			inner.require(sub.form, &language, m.scope)
		}
		inner.compileBody(sub.forms)
	}), sub.form)
	return m
}

// Submodule is the submodule of this name, or nil.
func (m *Module) Submodule(name string) *Module { return topOf(m.scope).submodules[name] }

// displace makes way for a definition of id under key, and gives the binding that was there, or nil.
func (m *Module) displace(key scope.Key, id *syntax.Node) *binding {
	old := asBinding(key.Binding())
	if topOf(m.scope).open {
		m.replaced = append(m.replaced, replacement{key, old})
	} else if old != nil && old.home == m.scope {
		fail(syntax.NewAtom(value.Symbol("module"), id.Pos), id, "identifier already defined: %s", id.Datum.Name())
	}
	return old
}

// defineGlobal binds key to a variable of the top s. Code that was compiled earlier sees a new definition, as
// the cell is the one that it had, or was promised.
func defineGlobal(key scope.Key, s *Scope) *binding {
	if b := asBinding(key.Binding()); b != nil && b.global != nil && topOf(s).open {
		return b
	}
	g, t, name := &global{}, topOf(s), phasedName{key.Symbol.Name(), key.Phase}
	if key.Set.Equal(s.Set()) {
		g.cell = t.undefined[name]
		delete(t.undefined, name)
	}
	if g.cell == nil {
		g.cell = &vm.Cell{Name: name.text, Value: value.Absent}
	}
	g.cell.Hint = nil
	b := &binding{meaning: meaning{global: g, home: s}}
	key.Bind(b)
	return b
}

// TakeBack undoes the definitions that an error kept from happening, so that they hide nothing.
func (m *Module) TakeBack() {
	for _, r := range slices.Backward(m.replaced) {
		b := asBinding(r.key.Binding())
		switch {
		case b == nil || b == r.old:
			continue
		case b.global != nil && b.global.cell.Value == value.Absent:
			if r.key.Set.Equal(m.scope.Set()) {
				put(&topOf(m.scope).undefined, phasedName{r.key.Symbol.Name(), r.key.Phase}, b.global.cell)
			}
		case m.Compiled:
			continue
		}
		if r.old == nil {
			r.key.Bind(nil)
		} else {
			r.key.Bind(r.old)
		}
	}
	m.replaced = nil
}

func (x *expander) topStatement(s statement) ir.Expr {
	x.boundary = s.scope
	init := x.expand(s.form, s.scope)
	if !s.isDefinition {
		return init
	}
	named(init, s.ids)
	_, isLambda := init.(*ir.Lambda)
	return ir.Spread(init, len(s.ids), func(i int, result ir.Expr) ir.Expr {
		g := s.bindings[i].global
		if topOf(x.module.scope).open && !isLambda && g.uses > 0 && g.cell.Value == value.Absent {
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
	hidden := asBinding(x.module.scope.Imports.Find(id.Datum, x.phase))
	check(x.prepare(hidden), id)
	if hidden != nil && hidden.constant != nil {
		cell.Value = *hidden.constant
	}
}
