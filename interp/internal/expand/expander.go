package expand

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// An expander works on one module, or one run of top-level forms.
type expander struct {
	*World
	module *Module
	phase  int
	// boundary is the scope of the top-level form, or of the macro definition whose code is being expanded.
	boundary  *Scope
	work      int          // the nodes that the present top-level form has expanded to
	lastMacro *syntax.Node // the latest use of a macro in Lisp, which a limit blames
}

// A special form is one that the expander itself turns into code.
type special func(x *expander, form *syntax.Node, scope *Scope) ir.Expr

// A bailout carries an error up to the start of expansion, as in go/parser: every step here can
// fail, and none can do anything about it.
type bailout struct{ err error }

// expand has an expander do work on m.
func (w *World) expand(m *Module, work func(*expander)) (err error) {
	defer w.machine.ForbidYield()()
	depth := w.depth
	defer func() {
		w.depth = depth
		switch caught := recover().(type) {
		case nil:
		case bailout:
			err = caught.err
		default:
			panic(caught)
		}
	}()
	work(&expander{World: w, module: m, phase: m.Phase, boundary: m.scope})
	return nil
}

func check(err error, n *syntax.Node) {
	if err != nil {
		panic(bailout{exn.Wrap(err).At(n.Pos)})
	}
}

// syntaxError is an error at n, in the name of form.
func syntaxError(form, n *syntax.Node, format string, args ...any) *exn.Error {
	return exn.New(exn.Syntax, format, args...).From(form.FormName()).At(n.Pos)
}

func fail(form, n *syntax.Node, format string, args ...any) {
	panic(bailout{syntaxError(form, n, format, args...)})
}

// operands are the items of form after its name, of which it must have least to most; a negative
// most is no limit.
func (x *expander) operands(form *syntax.Node, scope *Scope, least, most int) []*syntax.Node {
	if n := len(form.Items) - 1; !form.IsList() || n < least || most >= 0 && n > most {
		x.badSyntax(form, scope)
	}
	return form.Items[1:]
}

func (x *expander) badSyntax(form *syntax.Node, scope *Scope) {
	name := form
	if form.Shape == syntax.List {
		name = form.Items[0]
	}
	if b := x.resolve(name, scope); b != nil && b.decl != nil {
		fail(form, form, "bad syntax\n  usage: %s", b.decl.Sig)
	}
	fail(form, form, "bad syntax")
}

func identifier(form, n *syntax.Node) *syntax.Node {
	if !n.IsIdentifier() {
		fail(form, n, "not an identifier")
	}
	return n
}

func items(form, n *syntax.Node, what string) []*syntax.Node {
	if !n.IsList() {
		fail(form, n, "bad syntax (not %s)", what)
	}
	return n.Items
}

func at(n *syntax.Node) ir.At { return ir.At{Pos: n.Pos} }

// spend counts n nodes of work on form.
func (x *expander) spend(n int, form *syntax.Node) {
	if x.work += n; x.work > syntax.MaxNodes {
		x.overLimit(form, "to more than %d nodes", syntax.MaxNodes)
	}
	check(x.machine.Spend(n), form)
}

// spender is spend for other packages. It gives no error, as it bails out by itself.
func (x *expander) spender(form *syntax.Node) func(int) error {
	return func(n int) error {
		x.spend(n, form)
		return nil
	}
}

// descend counts levels of nesting. The caller puts x.depth back.
func (x *expander) descend(levels int, form *syntax.Node) {
	if x.depth += levels; x.depth > syntax.MaxDepth {
		x.overLimit(form, "more than %d levels deep", syntax.MaxDepth)
	}
}

func (x *expander) overLimit(form *syntax.Node, format string, limit int) {
	if x.lastMacro != nil {
		form, format = x.lastMacro, format+"; does the macro ever end?"
	}
	fail(form, form, "expands "+format, limit)
}

// lookup is the binding of n, which may not be ready. It is nil if n is unbound or no identifier.
func (x *expander) lookup(n *syntax.Node, here *Scope) *binding {
	if !n.IsIdentifier() {
		return nil
	}
	return find(n, x.phase, here).binding
}

// referentOf is what a use of the identifier id refers to, ready for use.
func (x *expander) referentOf(id *syntax.Node, here *Scope) referent {
	for renames := 0; ; renames++ {
		r := find(id, x.phase, here)
		b := r.binding
		if b == nil {
			return r
		}
		check(x.prepare(b), id)
		if b.home != nil && b.home.Imports == nil && !r.Enclosing && !b.home.Encloses(here) {
			fail(id, id, "identifier used out of context")
		}
		if b.compileTime == nil || renames == maxRenames {
			return r
		}
		rename, renamed := value.As[*Rename](b.transformer()) // as a syntax parameter may be
		if !renamed {
			return r
		}
		id = rename.at(id)
	}
}

// resolve is what n means in here, or nil if it is unbound or no identifier.
func (x *expander) resolve(n *syntax.Node, here *Scope) *binding {
	if !n.IsIdentifier() {
		return nil
	}
	return x.referentOf(n, here).binding
}

func (x *expander) is(n *syntax.Node, builtin string, here *Scope) bool {
	return x.lookup(n, here).builtinName() == builtin
}

// means reports whether n is spelled name, and the script has not given it a meaning of its own.
func (x *expander) means(n *syntax.Node, name string, here *Scope) bool {
	if !n.Spelled(name) {
		return false
	}
	b := x.lookup(n, here)
	return b == nil || b.builtinName() == name
}

// coreName is an identifier for the builtin of this name, whatever the script has bound.
func (x *expander) coreName(name string, near *syntax.Node) *syntax.Node {
	return &syntax.Node{Datum: value.Symbol(name), Pos: near.Pos, Context: scope.Closed(x.core)}
}

func (x *expander) callBuiltin(name string, form *syntax.Node, args ...ir.Expr) ir.Expr {
	return &ir.Call{At: at(form), Fn: x.expand(x.coreName(name, form), x.core), Args: args}
}

// expandHead applies macros until form is no use of one. It gives the scope in which the result stands, and the
// binding of its first item, or of the result itself if that is an identifier.
func (x *expander) expandHead(form *syntax.Node, here *Scope) (*syntax.Node, *Scope, *binding) {
	for ; ; x.descend(1, form) {
		name, isCall := form, form.Shape == syntax.List && len(form.Items) > 0
		if isCall {
			name = form.Items[0]
		}
		switch b := x.resolve(name, here); {
		case b == nil:
			return form, here, nil
		case b.compileTime != nil:
			x.lastMacro = form
			form, here = x.transform(b, form, name, here)
		case b.rules != nil && isCall && x.mayBeCall(name, b, here):
			return form, here, &binding{meaning: meaning{special: macroOrCall}}
		case b.rules != nil && isCall:
			x.lastMacro = form
			form, here = x.applyRules(b, form, here)
		case b.macro != nil && isCall:
			form = x.applyGoMacro(b.macro, form, here)
		default:
			return form, here, b
		}
	}
}

func (x *expander) expand(form *syntax.Node, here *Scope) ir.Expr {
	depth := x.depth
	x.spend(1, form)
	x.descend(1, form)
	form, here, head := x.expandHead(form, here)
	var e ir.Expr
	switch {
	case form.IsIdentifier():
		e = x.reference(form, head, here)
	case form.IsKeyword():
		fail(syntax.NewAtom(value.Symbol("#%datum"), form.Pos), form, "keyword misused as an expression")
	case form.Shape != syntax.List:
		e = x.literal(form)
	case head != nil && head.special != nil:
		e = head.special(x, form, here)
	default:
		e = x.application(form, head, here)
	}
	x.depth = depth
	return e
}

func (x *expander) expandAll(forms []*syntax.Node, scope *Scope) []ir.Expr {
	exprs := make([]ir.Expr, len(forms))
	for i, form := range forms {
		exprs[i] = x.expand(form, scope)
	}
	return exprs
}

func (x *expander) literal(form *syntax.Node) ir.Expr {
	x.measure(form, form)
	return &ir.Const{At: at(form), Value: form.ValueWith(x.literals.Intern)}
}

// measure pays for n in full. Macros can build a form whose parts are shared, and that is huge as a tree.
func (x *expander) measure(form, n *syntax.Node) {
	if n.Shape != syntax.Atom || n.Content != nil {
		check(n.Measure(x.spender(form)), form)
	}
}

func (x *expander) mention(v *ir.Var) *ir.Var {
	x.mentions++
	if v.Uses++; v.Uses == 1 {
		v.FirstUse = x.mentions
	}
	return v
}

// reference makes the code for the identifier id, whose binding is b.
func (x *expander) reference(id *syntax.Node, b *binding, here *Scope) ir.Expr {
	if cell := x.provisionalCell(id, b, here); cell != nil {
		return &ir.Global{At: at(id), Cell: cell}
	}
	switch {
	case b == nil:
		return &ir.Global{At: at(id), Cell: x.undefinedCell(x.referentOf(id, here).id, here)}
	case b.local != nil:
		return &ir.Local{At: at(id), Var: x.mention(b.local)}
	case b.global != nil:
		b.global.uses++
		return &ir.Global{At: at(id), Cell: b.global.cell}
	case b.constant != nil:
		return &ir.Const{At: at(id), Value: *b.constant}
	case b.static != nil && b.static.expression != nil:
		moved := *b.static.expression
		moved.Pos = id.Pos
		return x.expand(&moved, b.static.scope)
	case b.rules != nil && b.rules.alone != nil:
		return x.expand(b.rules.alone, here)
	}
	x.badSyntax(id, here)
	return nil
}

// application makes the code for a call, whose first item has the binding head.
func (x *expander) application(form *syntax.Node, head *binding, scope *Scope) ir.Expr {
	app := func() *syntax.Node { return syntax.NewAtom(value.Symbol("#%app"), form.Pos) }
	if len(form.Items) == 0 {
		fail(app(), form, "missing procedure expression;\n probably originally (), which is an illegal empty application")
	} else if form.Tail != nil {
		fail(app(), form, "bad syntax (illegal use of `.')")
	}
	call := &ir.Call{At: at(form)}
	if name := form.Items[0]; !name.IsIdentifier() {
		call.Fn = x.expand(name, scope)
	} else if head == nil && unsupported(name.Datum.Name()) != "" {
		x.failUnbound(name, x.phase, scope)
	} else {
		call.Fn = x.reference(name, head, scope)
	}
	var written []*ir.Expr // the arguments, in the order of the source
	var positional, keyed []*ir.Expr
	inOrder := true
	for rest := form.Items[1:]; len(rest) > 0; rest = rest[1:] {
		arg := new(ir.Expr)
		if keyword := rest[0]; keyword.IsKeyword() {
			if rest = rest[1:]; len(rest) == 0 || rest[0].IsKeyword() {
				fail(app(), keyword, "missing argument expression after keyword")
			}
			for _, earlier := range call.Keywords {
				if x.spend(1, form); earlier == keyword.Datum {
					fail(app(), keyword, "duplicate keyword in application")
				}
			}
			call.Keywords, keyed = append(call.Keywords, keyword.Datum), append(keyed, arg)
		} else {
			positional, inOrder = append(positional, arg), inOrder && len(keyed) == 0
		}
		*arg = x.expand(rest[0], scope)
		written = append(written, arg)
	}
	// Keyword arguments are passed last, but evaluated where they stand.
	var steps []ir.Step
	if !inOrder {
		for _, e := range append([]*ir.Expr{&call.Fn}, written...) {
			v := &ir.Var{Name: "argument"}
			steps = append(steps, ir.Step{Kind: ir.Bind, Vars: []*ir.Var{v}, Exprs: []ir.Expr{*e}})
			*e = &ir.Local{At: call.At, Var: v}
		}
	}
	for _, arg := range append(positional, keyed...) {
		call.Args = append(call.Args, *arg)
	}
	if steps != nil {
		return &ir.Block{At: call.At, Steps: steps, Body: call}
	}
	return call
}
