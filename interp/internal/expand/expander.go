package expand

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const (
	// maxDepth bounds nesting after expansion, and the macro steps in a row, which protects Go's stack.
	maxDepth = 50_000
	// maxWork bounds the nodes that one top-level form may expand to.
	maxWork = 5_000_000
)

// An expander works on one module, or one run of top-level forms.
type expander struct {
	*World
	module      *Module
	depth, work int
	lastMacro   *syntax.Node // the latest use of a macro of the script's, which a limit blames
}

// A special form is one that the expander itself turns into code.
type special func(x *expander, form *syntax.Node, scope *Scope) ir.Expr

// A bailout carries an error up to the start of expansion, as in go/parser: every step here can
// fail, and none can do anything about it.
type bailout struct{ err error }

func recoverBailout(err *error) {
	switch caught := recover().(type) {
	case nil:
	case bailout:
		*err = caught.err
	default:
		panic(caught)
	}
}

func check(err error, n *syntax.Node) {
	if err != nil {
		panic(bailout{exn.Wrap(err).At(n.Pos)})
	}
}

// syntaxError is an error at n, in the name of form.
func syntaxError(form, n *syntax.Node, format string, args ...any) *exn.Error {
	who := "?"
	if form.Shape == syntax.List && len(form.Items) > 0 {
		form = form.Items[0]
	}
	if form.IsIdentifier() {
		who = form.Datum.Name()
	}
	return exn.New(exn.Syntax, format, args...).From(who).At(n.Pos)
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
	if x.work += n; x.work > maxWork {
		x.overLimit(form, "to more than %d nodes", maxWork)
	}
	check(x.machine.Spend(n), form)
}

// descend counts levels of nesting. The caller puts x.depth back.
func (x *expander) descend(levels int, form *syntax.Node) {
	if x.depth += levels; x.depth > maxDepth {
		x.overLimit(form, "more than %d levels deep", maxDepth)
	}
}

func (x *expander) overLimit(form *syntax.Node, format string, limit int) {
	if x.lastMacro != nil {
		form, format = x.lastMacro, format+"; does the macro ever end?"
	}
	fail(form, form, "expands "+format, limit)
}

// resolve is what n means in scope, or nil if it is unbound or no identifier.
func (x *expander) resolve(n *syntax.Node, scope *Scope) *binding {
	if !n.IsIdentifier() {
		return nil
	}
	b, _ := x.lookup(n, scope)
	check(x.prepare(b), n)
	return b
}

func (x *expander) is(n *syntax.Node, builtin string, scope *Scope) bool {
	if !n.IsIdentifier() {
		return false
	}
	b, _ := x.lookup(n, scope)
	return b.builtinName() == builtin
}

// coreName is an identifier for the builtin of this name, whatever the script has bound.
func (x *expander) coreName(name string, near *syntax.Node) *syntax.Node {
	plain := syntax.NewAtom(value.Symbol(name), near.Pos)
	return &syntax.Node{Datum: plain.Datum, Pos: near.Pos, Alias: &syntax.Alias{Original: plain, Scope: x.core}}
}

func (x *expander) callBuiltin(name string, form *syntax.Node, args ...ir.Expr) ir.Expr {
	return &ir.Call{At: at(form), Fn: x.expand(x.coreName(name, form), x.core), Args: args}
}

// expandHead applies macros until form is no use of one. It gives the binding of its first item too.
func (x *expander) expandHead(form *syntax.Node, scope *Scope) (*syntax.Node, *binding) {
	for ; form.Shape == syntax.List && len(form.Items) > 0; x.descend(1, form) {
		switch b := x.resolve(form.Items[0], scope); {
		case b != nil && b.rules != nil:
			x.lastMacro = form
			form = b.rules.apply(x, form, scope)
		case b != nil && b.macro != nil:
			if !form.IsList() {
				x.badSyntax(form, scope)
			}
			result, err := b.macro(&expansion{x: x, form: form, scope: scope}, form)
			check(err, form)
			form = result
		default:
			return form, b
		}
	}
	return form, nil
}

func (x *expander) expand(form *syntax.Node, scope *Scope) ir.Expr {
	depth := x.depth
	x.spend(1, form)
	x.descend(1, form)
	form, head := x.expandHead(form, scope)
	var e ir.Expr
	switch {
	case form.IsIdentifier():
		e = x.reference(form, scope)
	case form.IsKeyword():
		fail(syntax.NewAtom(value.Symbol("#%datum"), form.Pos), form, "keyword misused as an expression")
	case form.Shape != syntax.List:
		e = x.literal(form)
	case head != nil && head.special != nil:
		e = head.special(x, form, scope)
	default:
		e = x.application(form, scope)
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
	if n.Shape == syntax.Atom {
		return
	}
	x.descend(1, form)
	x.spend(len(n.Items), form)
	for _, item := range n.Items {
		x.measure(form, item)
	}
	if n.Tail != nil {
		x.measure(form, n.Tail)
	}
	x.depth--
}

func (x *expander) mention(v *ir.Var) *ir.Var {
	x.mentions++
	if v.Uses++; v.Uses == 1 {
		v.FirstUse = x.mentions
	}
	return v
}

func (x *expander) reference(id *syntax.Node, scope *Scope) ir.Expr {
	switch b := x.resolve(id, scope); {
	case b == nil:
		return &ir.Global{At: at(id), Cell: x.undefinedCell(id, scope)}
	case b.local != nil:
		return &ir.Local{At: at(id), Var: x.mention(b.local)}
	case b.global != nil:
		b.global.uses++
		return &ir.Global{At: at(id), Cell: b.global.cell}
	case b.constant != nil:
		return &ir.Const{At: at(id), Value: *b.constant}
	case b.static != nil && b.static.expression != nil:
		here := *b.static.expression
		here.Pos = id.Pos
		return x.expand(&here, b.static.scope)
	case b.rules != nil && b.rules.alone != nil:
		return x.expand(b.rules.alone, b.rules.scope)
	}
	x.badSyntax(id, scope)
	return nil
}

// undefinedCell is the cell that a later definition of the unbound id will fill, where there can be one.
func (x *expander) undefinedCell(id *syntax.Node, scope *Scope) *vm.Cell {
	_, home := x.lookup(id, scope)
	name := id.Datum.Name()
	if x.module.complete || !home.top.open {
		if reason := unsupported(name); reason != "" {
			fail(id, id, "%s", reason)
		}
		fail(id, id, "unbound identifier%s", cmp.Or(x.module.withheld(id.Datum), x.hint(name, scope)))
	}
	cell := home.top.undefined[id.Datum]
	if cell == nil {
		w := x.World
		cell = &vm.Cell{Name: name, Value: value.Absent, Hint: func() string { return w.hint(name, scope) }}
		put(&home.top.undefined, id.Datum, cell)
	}
	return cell
}

// hint is a line on what to do about an unbound name, or "".
func (w *World) hint(name string, scope *Scope) string {
	if reason := unsupported(name); reason != "" {
		return "\n  " + reason
	}
	for l, decl := range publicDecls(w.libraries) {
		if decl.Name() == name {
			return fmt.Sprintf("\n  add (require %s)", l.Name)
		}
	}
	if advice := foreignWords[name]; advice != "" {
		return "\n  " + advice
	}
	for _, l := range w.libraries {
		if slices.ContainsFunc(l.Types, func(t vm.Type) bool { return t.Symbols != nil && slices.Contains(t.Symbols(), name) }) {
			return fmt.Sprintf("\n  did you mean the symbol '%s, with a quote?", name)
		}
	}
	text := ""
	if isAbsent(name) {
		text = "\n  Racket has this name, but clrepl lacks it"
	}
	if near := exn.Nearest(name, scope.visibleNames); near != "" {
		text += fmt.Sprintf("\n  did you mean %s?", near)
	}
	return text
}

// withheld is a line that names a required file which defines symbol and does not provide it, or "".
func (m *Module) withheld(symbol value.Value) string {
	for ; m != nil; m = m.parent {
		for _, required := range m.requires {
			if required.scope.own(syntax.Name{Symbol: symbol}) != nil && required.exports[symbol.Name()] == nil {
				return fmt.Sprintf("\n  %s defines it; add (provide %s) there", required.name, symbol.Name())
			}
		}
	}
	return ""
}

func (x *expander) application(form *syntax.Node, scope *Scope) ir.Expr {
	app := func() *syntax.Node { return syntax.NewAtom(value.Symbol("#%app"), form.Pos) }
	if len(form.Items) == 0 {
		fail(app(), form, "missing procedure expression;\n probably originally (), which is an illegal empty application")
	} else if form.Tail != nil {
		fail(app(), form, "bad syntax (illegal use of `.')")
	}
	if head := form.Items[0]; head.IsIdentifier() && x.resolve(head, scope) == nil {
		if reason := unsupported(head.Datum.Name()); reason != "" {
			fail(head, head, "%s", reason)
		}
	}
	call := &ir.Call{At: at(form), Fn: x.expand(form.Items[0], scope)}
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
