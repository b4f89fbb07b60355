package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
)

// A statement is a form of a body, expanded just far enough to tell what it defines.
type statement struct {
	form         *syntax.Node // the expression, or the definition's value
	scope        *Scope       // the body's, or a use-site scope within that
	isDefinition bool
	ids          []*syntax.Node
	bindings     []*binding
}

// A body collects the statements of a lambda, let or module. All its definitions are known before
// any expression is expanded.
type body struct {
	scope      *Scope
	statements []statement
	// declarations is set in the body of a module, and at the prompt.
	declarations *declarations
}

// scan adds forms, which stand in the scope around, to b.
func (x *expander) scan(b *body, forms []*syntax.Node, around *Scope) {
	depth := x.depth
	for _, form := range forms {
		x.spend(1, form)
		x.descend(1, form)
		form, here, head := x.expandHead(form, around)
		isSpecial := head != nil && head.special != nil && form.Shape == syntax.List
		if !isSpecial || !x.scanSpecial(b, head.builtinName(), form, here) {
			b.statements = append(b.statements, statement{form: form, scope: here})
		}
		x.depth = depth
	}
}

// scanSpecial deals with the special form of this name, and reports false if that is an expression.
func (x *expander) scanSpecial(b *body, name string, form *syntax.Node, here *Scope) bool {
	switch name {
	case "begin":
		x.scan(b, x.operands(form, here, 0, -1), here)
	case "define":
		id, init := x.uncurry(form, here)
		x.addDefinition(b, form, []*syntax.Node{id}, init, here)
	case "define-values":
		args := x.operands(form, here, 2, 2)
		x.addDefinition(b, form, items(form, args[0], "a list of identifiers"), args[1], here)
	case "define-syntax":
		id, init := x.uncurry(form, here)
		x.defineSyntaxes(b, form, []*syntax.Node{id}, init, here)
	case "define-syntaxes":
		args := x.operands(form, here, 2, 2)
		x.defineSyntaxes(b, form, items(form, args[0], "a list of identifiers"), args[1], here)
	case "define-syntax-rule":
		id, macro := x.singleRule(form, here)
		x.bindSyntax(b, form, id, macro, here)
	case "local-require":
		for _, spec := range x.operands(form, here, 0, -1) {
			x.requireLocally(form, spec, here)
		}
	case "%define-static":
		args := x.operands(form, here, 2, 3)
		s := &static{object: args[1].Datum.Object(), scope: here}
		if len(args) == 3 {
			s.expression = args[2]
		}
		x.bindSyntax(b, form, args[0], &binding{meaning: meaning{static: s}}, here)
	default:
		return b.declarations != nil && x.declare(b.declarations, name, form, here)
	}
	return true
}

// binder is the key under which form, standing in here, binds id.
func (x *expander) binder(form, id *syntax.Node, here *Scope) scope.Key {
	phase := x.phase
	if owner := here.Owner(); owner.Imports != nil && topOf(owner).trusted {
		phase = scope.AnyPhase
	}
	return id.Context.Binder(identifier(form, id).Datum, phase, here)
}

func (x *expander) addDefinition(b *body, form *syntax.Node, ids []*syntax.Node, init *syntax.Node, here *Scope) {
	s := statement{form: init, scope: here, isDefinition: true, ids: ids}
	for _, id := range ids {
		if b.declarations == nil {
			s.bindings = append(s.bindings, x.bindOnce(form, id, newLocal(identifier(form, id)), here))
			continue
		}
		key := x.binder(form, id, here)
		x.module.displace(key, id)
		s.bindings = append(s.bindings, defineGlobal(key, b.scope))
	}
	b.statements = append(b.statements, s)
}

func (x *expander) defineSyntaxes(b *body, form *syntax.Node, ids []*syntax.Node, init *syntax.Node, here *Scope) {
	for i, meaning := range x.syntaxBindings(form, init, ids, here) {
		x.bindSyntax(b, form, ids[i], meaning, here)
	}
}

// bindSyntax defines id in b as anything but a variable.
func (x *expander) bindSyntax(b *body, form, id *syntax.Node, meaning *binding, here *Scope) {
	if b.declarations == nil {
		x.bindOnce(form, id, meaning, here)
		return
	}
	key := x.binder(form, id, here)
	x.module.displace(key, id)
	meaning.home = b.scope
	key.Bind(meaning)
}

// uncurry turns (define ((f a) b) e) into f and (lambda (a) (lambda (b) e)).
func (x *expander) uncurry(form *syntax.Node, scope *Scope) (id, init *syntax.Node) {
	args := x.operands(form, scope, 2, -1)
	id, inner := args[0], args[1:]
	if id.Shape != syntax.List && len(inner) > 1 {
		fail(form, inner[1], "bad syntax (multiple expressions after identifier)\n  a procedure is written (define (name parameter ...) body ...)")
	}
	for ; id.Shape == syntax.List && len(id.Items) > 0; id = id.Items[0] {
		lambda := x.lambdaNamed(form)
		inner = []*syntax.Node{syntax.NewList(slices.Concat([]*syntax.Node{lambda, id.Rest(1)}, inner), nil, form.Pos)}
	}
	return id, inner[0]
}

func newLocal(id *syntax.Node) *binding {
	return &binding{meaning: meaning{local: &ir.Var{Name: id.Datum.Name()}}}
}

// lambdaNamed makes an identifier that means lambda, but is spelled as the definition form is, so that errors are
// in that form's name.
func (x *expander) lambdaNamed(form *syntax.Node) *syntax.Node {
	if x.lambdas == nil {
		x.lambdas = newScope(nil)
	}
	symbol := form.Items[0].Datum
	if key := keyOf(symbol, scope.AnyPhase, x.lambdas); key.Binding() == nil {
		key.Bind(x.lookup(x.coreName("lambda", form), x.core))
	}
	return &syntax.Node{Datum: symbol, Pos: form.Pos, Context: scope.Closed(x.lambdas)}
}

// bindOnce binds id, which the form or body whose scope is here must not bind yet.
func (x *expander) bindOnce(form, id *syntax.Node, b *binding, here *Scope) *binding {
	key := x.binder(form, id, here)
	if key.Binding() != nil {
		fail(form, id, "duplicate binding name: %s", id.Datum.Name())
	}
	b.home = here.Owner()
	key.Bind(b)
	return b
}

func (x *expander) bindLocal(form, id *syntax.Node, here *Scope) *ir.Var {
	return x.bindOnce(form, id, newLocal(identifier(form, id)), here).local
}

func localBody(outer *Scope) *body { return &body{scope: newScope(outer)} }

// body expands forms, among which may be definitions, as the body of form.
func (x *expander) body(form *syntax.Node, forms []*syntax.Node, outer *Scope) ir.Expr {
	b := localBody(outer)
	x.scan(b, forms, b.scope)
	last := len(b.statements) - 1
	if last < 0 {
		fail(form, form, "no expression in body")
	} else if s := b.statements[last]; s.isDefinition {
		fail(form, s.form, "no expression after a sequence of internal definitions")
	}
	definitions := x.definitions(b.statements[:last])
	return ir.Letrec(at(form), definitions, x.expand(b.statements[last].form, b.statements[last].scope))
}

func (x *expander) definitions(statements []statement) []ir.Definition {
	definitions := make([]ir.Definition, len(statements))
	for i, s := range statements {
		d := ir.Definition{Effect: !s.isDefinition, Start: x.mentions + 1}
		d.Init = named(x.expand(s.form, s.scope), s.ids)
		d.End = x.mentions + 1
		for _, b := range s.bindings {
			d.Vars = append(d.Vars, b.local)
		}
		definitions[i] = d
	}
	return definitions
}

// named gives a procedure the name that it is bound to, unless it has one.
func named(e ir.Expr, ids []*syntax.Node) ir.Expr {
	if len(ids) != 1 {
		return e
	}
	switch e := e.(type) {
	case *ir.Lambda:
		if e.Name == "" {
			e.Name = ids[0].Datum.Name()
		}
	case *ir.Block:
		named(e.Body, ids)
	case *ir.Call:
		if ir.BuiltinName(e.Fn) == "%case-lambda" {
			for _, clause := range e.Args {
				named(clause, ids)
			}
		}
	}
	return e
}

func expandLocal(x *expander, form *syntax.Node, outer *Scope) ir.Expr {
	args := x.operands(form, outer, 2, -1)
	b := localBody(outer)
	x.scan(b, items(form, args[0], "a sequence of definitions"), b.scope)
	definitions := x.definitions(b.statements)
	return ir.Letrec(at(form), definitions, x.body(form, args[1:], b.scope))
}

func misplacedDefinition(_ *expander, form *syntax.Node, _ *Scope) ir.Expr {
	fail(form, form, "not allowed in an expression context")
	return nil
}

func misplacedDeclaration(_ *expander, form *syntax.Node, _ *Scope) ir.Expr {
	fail(form, form, "not at module level or top level")
	return nil
}

func misplacedKeyword(_ *expander, form *syntax.Node, _ *Scope) ir.Expr {
	fail(form, form, "not allowed as an expression")
	return nil
}
