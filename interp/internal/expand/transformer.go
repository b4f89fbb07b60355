package expand

import (
	"errors"

	"github.com/clrepl/clrepl/interp/internal/compile"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// This file runs code at expansion time: the right-hand sides of define-syntax, and the transformers that they give.
// That code runs on the interpreter's one machine, so it has the limits and the grants of any other.

// A Rename is what make-rename-transformer gives. A name that is bound to one stands for Target.
type Rename struct{ Target *syntax.Node }

func (*Rename) String() string { return "#<rename-transformer>" }

// at is the target, in the place of id.
func (r *Rename) at(id *syntax.Node) *syntax.Node {
	return &syntax.Node{Datum: r.Target.Datum, Pos: id.Pos, Context: r.Target.Lexical()}
}

// A SetTransformer is what make-set!-transformer gives: a macro that is also given (set! name expr).
type SetTransformer struct{ Procedure value.Value }

func (*SetTransformer) String() string { return "#<set!-transformer>" }

// A Parameter is the value of a name that define-syntax-parameter defines.
// The name acts as if it were bound to Current.
type Parameter struct{ Current value.Value }

func (*Parameter) String() string { return "#<syntax-parameter>" }

// transformer is the value that says how to expand a use of b, which has a compileTime.
func (b *binding) transformer() value.Value {
	if parameter, ok := value.As[*Parameter](*b.compileTime); ok {
		return parameter.Current
	}
	return *b.compileTime
}

// inNextPhase calls expand to deal with code that stands in here and runs at expansion time.
func (x *expander) inNextPhase(here *Scope, expand func()) {
	boundary := x.boundary
	x.phase, x.boundary = x.phase+1, here
	expand()
	x.phase, x.boundary = x.phase-1, boundary
}

// run evaluates e, which form has asked for, at once.
func (x *expander) run(e ir.Expr, form *syntax.Node, here *Scope) value.Value {
	thunk := compile.Thunk(x.machine, e)
	// What it makes may call syntax-local-value, as it may in Racket.
	result, err := x.call(&Transformation{Use: scope.NewUse(here, nil), Phase: x.phase - 1}, thunk)
	check(err, form)
	return result
}

func (x *expander) call(t *Transformation, f value.Value, args ...value.Value) (value.Value, error) {
	outer := x.transformation
	t.world, x.transformation = x.World, t
	defer func() { x.transformation = outer }()
	return x.machine.ApplyAny(f, args...)
}

// compileTimeValues evaluates the right-hand side of a definition of ids as syntax.
func (x *expander) compileTimeValues(form, expr *syntax.Node, ids []*syntax.Node, here *Scope) []value.Value {
	var results []value.Value
	x.inNextPhase(here, func() { results = x.run(named(x.expand(expr, here), ids), form, here).Results() })
	if len(results) != len(ids) {
		check(vm.WrongResults(len(ids), len(results)), expr)
	}
	return results
}

// syntaxBindings gives the meanings of ids, which form binds as syntax with the right-hand side expr.
func (x *expander) syntaxBindings(form, expr *syntax.Node, ids []*syntax.Node, here *Scope) []*binding {
	for _, id := range ids {
		identifier(form, id)
	}
	if len(ids) == 1 {
		if macro := x.immediateRules(expr, here); macro != nil {
			return []*binding{{meaning: meaning{rules: macro}}}
		}
	}
	var bindings []*binding
	for _, v := range x.compileTimeValues(form, expr, ids, here) {
		bindings = append(bindings, &binding{meaning: meaning{compileTime: &v}})
	}
	return bindings
}

// transform calls the transformer of b on form, in which name is the macro's name.
// It gives the output, and the scope in which to expand that.
func (x *expander) transform(b *binding, form, name *syntax.Node, here *Scope) (*syntax.Node, *Scope) {
	f := b.transformer()
	if setter, ok := value.As[*SetTransformer](f); ok {
		f = setter.Procedure
	}
	if value.Holds[*Rename](f) {
		fail(name, form, "its rename transformers form a cycle")
	} else if !vm.Accepts(f, 1) {
		fail(name, form, "illegal use of syntax\n  value at phase %d: %s", x.phase+1, vm.Describe(f))
	}
	use := scope.NewUse(here, b.home)
	input := *form
	input.Use = use
	result, err := x.call(&Transformation{Use: use, Phase: x.phase}, f, value.Object(&input))
	check(blameUse(err, form, name), form)
	output := syntax.Object(result)
	if output == nil {
		fail(name, form, "received value from syntax expander was not syntax\n  received: %s", vm.Describe(result))
	}
	output, err = output.Map(x.spender(form), func(n *syntax.Node) bool {
		isInput := n.Use == use
		if !isInput {
			n.Context = use.Leave(n.Lexical())
		}
		if !n.Pos.InScript() {
			n.Pos = form.Pos
		}
		n.Use = nil
		return !isInput
	})
	check(err, form)
	return output, use.Here
}

// blameUse adds the use of a macro to the trace of an error in its transformer.
// A syntax error is about that use already, and needs no trace of the macro's own code.
func blameUse(err error, form, name *syntax.Node) error {
	e, ok := errors.AsType[*exn.Error](err)
	switch {
	case !ok:
	case e.Type == exn.Syntax:
		e.Trace = exn.Trace{}
	case form.Pos.InScript():
		e.Trace.Add(exn.Frame{Name: "this use of " + name.Datum.Name(), Pos: form.Pos})
	}
	return err
}

// A Transformation is a call of a transformer that is in progress.
type Transformation struct {
	Use *scope.Use
	// Phase is that of the code which is being expanded.
	Phase int
	world *World
}

// Current is the innermost Transformation on m, or nil at run time.
func Current(m *vm.Machine) *Transformation { return WorldOf(m).transformation }

// findObject looks up an identifier that is a syntax object.
func findObject(id *syntax.Node, phase int) referent {
	return find(&syntax.Node{Datum: id.Datum, Context: id.Lexical()}, phase, nil)
}

// SameBinding is free-identifier=? for two syntax objects.
func SameBinding(a, b *syntax.Node, phase int) bool {
	return sameReferent(findObject(a, phase), findObject(b, phase))
}

// Value is what define-syntax gave the identifier id, which is a syntax object.
func (t *Transformation) Value(id *syntax.Node) (v value.Value, ok bool, err error) {
	b := findObject(id, t.Phase).binding
	switch err := t.world.prepare(b); {
	case err != nil || b == nil:
		return value.Void, false, err
	case b.rules != nil:
		return b.rules.procedure(id.Datum.Name()), true, nil
	case b.compileTime != nil:
		return *b.compileTime, true, nil
	}
	return value.Void, false, nil
}

// closer closes the contexts of syntax that is quoted. As in Racket, that leaves out the scopes of the binding forms
// in a macro's own code, so that an identifier is the same in all its templates.
func (x *expander) closer() func(*scope.Context) *scope.Context {
	boundary := x.boundary
	return func(c *scope.Context) *scope.Context { return c.Close(boundary) }
}

func expandQuoteSyntax(x *expander, form *syntax.Node, here *Scope) ir.Expr {
	closed := x.closer()
	quoted, err := x.operands(form, here, 1, 1)[0].Map(x.spender(form), func(n *syntax.Node) bool {
		n.Context = closed(n.Context)
		return true
	})
	check(err, form)
	return &ir.Const{At: at(form), Value: value.Object(quoted)}
}

func expandSyntaxParameterize(x *expander, form *syntax.Node, here *Scope) ir.Expr {
	args := x.operands(form, here, 2, -1)
	settings := map[*Parameter]value.Value{}
	for _, clause := range clauses(form, args[0], false) {
		var parameter *Parameter
		if b := x.lookup(clause.ids[0], here); b != nil {
			check(x.prepare(b), form)
			if b.compileTime != nil {
				parameter, _ = value.As[*Parameter](*b.compileTime)
			}
		}
		if parameter == nil {
			fail(form, clause.ids[0], "not bound as a syntax parameter")
		} else if _, twice := settings[parameter]; twice {
			fail(form, clause.ids[0], "duplicate binding")
		}
		if macro := x.immediateRules(clause.form, here); macro != nil {
			settings[parameter] = macro.procedure(clause.ids[0].Datum.Name())
		} else {
			settings[parameter] = x.compileTimeValues(form, clause.form, clause.ids, here)[0]
		}
	}
	// The body is expanded in full before this returns, so the new values need only be swapped in and out.
	swap := func() {
		for parameter, v := range settings {
			parameter.Current, settings[parameter] = v, parameter.Current
		}
	}
	swap()
	defer swap()
	return x.body(form, args[1:], here)
}

// CurrentPhase is the phase of the code that a transformer on m is expanding, and 0 at run time.
func CurrentPhase(m *vm.Machine) int {
	if t := Current(m); t != nil {
		return t.Phase
	}
	return 0
}
