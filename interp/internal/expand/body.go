package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A statement is a form of a body, expanded just far enough to tell what it defines.
type statement struct {
	form         *syntax.Node // the expression, or the definition's value
	isDefinition bool
	ids          []*syntax.Node
	bindings     []*binding
}

// A body collects the statements of a lambda, let or module. All its definitions are known before
// any expression is expanded.
type body struct {
	scope      *Scope
	statements []statement
	// define binds a variable, and bindSyntax anything else.
	define     func(form, id *syntax.Node) *binding
	bindSyntax func(form, id *syntax.Node, b *binding)
	// declare, if set, is offered each other special form, and reports whether it took it.
	declare func(name string, form *syntax.Node) bool
}

func (x *expander) scan(b *body, forms []*syntax.Node) {
	depth := x.depth
	for _, form := range forms {
		x.spend(1, form)
		x.descend(1, form)
		form, head := x.expandHead(form, b.scope)
		name := ""
		if head != nil && head.special != nil {
			name = head.builtinName()
		}
		switch name {
		case "begin":
			x.scan(b, x.operands(form, b.scope, 0, -1))
		case "define":
			id, init := x.uncurry(form, b.scope)
			b.addDefinition(form, []*syntax.Node{id}, init)
		case "define-values":
			args := x.operands(form, b.scope, 2, 2)
			b.addDefinition(form, items(form, args[0], "a list of identifiers"), args[1])
		case "define-syntax":
			args := x.operands(form, b.scope, 2, -1)
			if args[0].Shape == syntax.List || len(args) > 2 {
				fail(form, form, "%s", onlyRules)
			}
			b.bindSyntax(form, identifier(form, args[0]), x.transformer(form, args[1], b.scope))
		case "define-syntax-rule":
			id, macro := x.singleRule(form, b.scope)
			b.bindSyntax(form, id, macro)
		case "local-require":
			for _, spec := range x.operands(form, b.scope, 0, -1) {
				x.requireLocally(b, form, spec)
			}
		case "%define-static":
			args := x.operands(form, b.scope, 2, 3)
			s := &static{object: args[1].Datum.Object(), scope: b.scope}
			if len(args) == 3 {
				s.expression = args[2]
			}
			b.bindSyntax(form, identifier(form, args[0]), &binding{meaning: meaning{static: s}})
		default:
			if b.declare == nil || !b.declare(name, form) {
				b.statements = append(b.statements, statement{form: form})
			}
		}
		x.depth = depth
	}
}

func (b *body) addDefinition(form *syntax.Node, ids []*syntax.Node, init *syntax.Node) {
	s := statement{form: init, isDefinition: true, ids: ids}
	for _, id := range ids {
		s.bindings = append(s.bindings, b.define(form, identifier(form, id)))
	}
	b.statements = append(b.statements, s)
}

// uncurry turns (define ((f a) b) e) into f and (lambda (a) (lambda (b) e)).
func (x *expander) uncurry(form *syntax.Node, scope *Scope) (id, init *syntax.Node) {
	args := x.operands(form, scope, 2, -1)
	id, inner := args[0], args[1:]
	if id.Shape != syntax.List && len(inner) > 1 {
		fail(form, inner[1], "bad syntax (multiple expressions after identifier)\n  a procedure is written (define (name parameter ...) body ...)")
	}
	for ; id.Shape == syntax.List && len(id.Items) > 0; id = id.Items[0] {
		// The lambda goes by the name of the form, so that its errors do.
		lambda := x.coreName("lambda", form)
		lambda.Datum = value.Symbol("define")
		inner = []*syntax.Node{syntax.NewList(slices.Concat([]*syntax.Node{lambda, id.Rest(1)}, inner), nil, form.Pos)}
	}
	return id, inner[0]
}

func newLocal(id *syntax.Node) *binding {
	return &binding{meaning: meaning{local: &ir.Var{Name: id.Datum.Name()}}}
}

// bindOnce binds id, which scope must not bind yet.
func bindOnce(form, id *syntax.Node, b *binding, scope *Scope) *binding {
	if scope.own(identifier(form, id).Name()) != nil {
		fail(form, id, "duplicate binding name: %s", id.Datum.Name())
	}
	scope.bind(id.Name(), b)
	return b
}

func bindLocal(form, id *syntax.Node, scope *Scope) *ir.Var {
	return bindOnce(form, id, newLocal(identifier(form, id)), scope).local
}

func localBody(outer *Scope) *body {
	scope := outer.child()
	return &body{
		scope:      scope,
		define:     func(form, id *syntax.Node) *binding { return bindOnce(form, id, newLocal(id), scope) },
		bindSyntax: func(form, id *syntax.Node, b *binding) { bindOnce(form, id, b, scope) },
	}
}

// body expands forms, among which may be definitions, as the body of form.
func (x *expander) body(form *syntax.Node, forms []*syntax.Node, outer *Scope) ir.Expr {
	b := localBody(outer)
	x.scan(b, forms)
	last := len(b.statements) - 1
	if last < 0 {
		fail(form, form, "no expression in body")
	} else if s := b.statements[last]; s.isDefinition {
		fail(form, s.form, "no expression after a sequence of internal definitions")
	}
	if len(b.scope.entries) == 0 {
		b.scope = outer // one less to search
	}
	definitions := x.definitions(b.statements[:last], b.scope)
	return ir.Letrec(at(form), definitions, x.expand(b.statements[last].form, b.scope))
}

func (x *expander) definitions(statements []statement, scope *Scope) []ir.Definition {
	definitions := make([]ir.Definition, len(statements))
	for i, s := range statements {
		d := ir.Definition{Effect: !s.isDefinition, Start: x.mentions + 1}
		d.Init = named(x.expand(s.form, scope), s.ids)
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
	x.scan(b, items(form, args[0], "a sequence of definitions"))
	definitions := x.definitions(b.statements, b.scope)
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
