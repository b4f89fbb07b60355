package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// clauses reads ([id init] ...), or with multiple, ([(id ...) init] ...).
func clauses(form, list *syntax.Node, multiple bool) []statement {
	var all []statement
	for _, clause := range items(form, list, "a sequence of bindings") {
		if !clause.IsList() || len(clause.Items) != 2 {
			fail(form, clause, "bad syntax (not an identifier and expression for a binding)")
		}
		ids := clause.Items[:1]
		if multiple {
			ids = items(form, ids[0], "a list of identifiers")
		}
		for _, id := range ids {
			identifier(form, id)
		}
		all = append(all, statement{form: clause.Items[1], isDefinition: true, ids: ids})
	}
	return all
}

func letForm(multiple, sequential bool) special {
	return func(x *expander, form *syntax.Node, outer *Scope) ir.Expr {
		args := x.operands(form, outer, 2, -1)
		if args[0].IsIdentifier() && !multiple && !sequential {
			return x.namedLet(form, outer)
		}
		// One scope serves all of let*, as each init is expanded before the next name is bound.
		scope, initScope := newScope(outer), outer
		if sequential {
			initScope = scope
		}
		block := &ir.Block{At: at(form)}
		for _, clause := range clauses(form, args[0], multiple) {
			step := ir.Step{Kind: ir.Bind, Exprs: []ir.Expr{named(x.expand(clause.form, initScope), clause.ids)}}
			for _, id := range clause.ids {
				if sequential {
					x.unbind(form, id, scope)
				}
				step.Vars = append(step.Vars, x.bindLocal(form, id, scope))
			}
			block.Steps = append(block.Steps, step)
		}
		block.Body = x.body(form, args[1:], scope)
		return block
	}
}

// unbind removes any binding of id that form has made in here.
func (x *expander) unbind(form, id *syntax.Node, here *Scope) {
	if key := x.binder(form, id, here); key.Binding() != nil {
		key.Bind(nil)
	}
}

func (x *expander) namedLet(form *syntax.Node, outer *Scope) ir.Expr {
	args := x.operands(form, outer, 3, -1)
	all := clauses(form, args[1], false)
	entry := &ir.Call{At: at(form)}
	for _, clause := range all {
		entry.Args = append(entry.Args, x.expand(clause.form, outer))
	}
	nameScope := newScope(outer)
	name, scope := x.bindLocal(form, args[0], nameScope), newScope(nameScope)
	lambda := &ir.Lambda{At: at(form), Name: name.Name, Params: vm.Params{Required: len(all)}}
	for _, clause := range all {
		lambda.Vars = append(lambda.Vars, x.bindLocal(form, clause.ids[0], scope))
	}
	d := ir.Definition{Vars: []*ir.Var{name}, Init: lambda, Start: x.mentions + 1}
	lambda.Body = x.body(form, args[2:], scope)
	d.End = x.mentions + 1
	entry.Fn = &ir.Local{At: at(form), Var: x.mention(name)}
	return ir.Letrec(at(form), []ir.Definition{d}, entry)
}

func letrecForm(multiple bool) special {
	return func(x *expander, form *syntax.Node, outer *Scope) ir.Expr {
		args := x.operands(form, outer, 2, -1)
		b := localBody(outer)
		for _, clause := range clauses(form, args[0], multiple) {
			x.addDefinition(b, form, clause.ids, clause.form, b.scope)
		}
		definitions := x.definitions(b.statements)
		return ir.Letrec(at(form), definitions, x.body(form, args[1:], b.scope))
	}
}

func letSyntaxForm(multiple, recursive bool) special {
	return func(x *expander, form *syntax.Node, outer *Scope) ir.Expr {
		args := x.operands(form, outer, 2, -1)
		scope, home := newScope(outer), outer
		if recursive {
			home = scope
		}
		for _, clause := range clauses(form, args[0], multiple) {
			for i, b := range x.syntaxBindings(form, clause.form, clause.ids, home) {
				x.bindOnce(form, clause.ids[i], b, scope)
			}
		}
		return x.body(form, args[1:], scope)
	}
}

func expandLambda(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	args := x.operands(form, scope, 2, -1)
	return x.lambda(form, args[0], args[1:], scope)
}

func (x *expander) lambda(form, formals *syntax.Node, forms []*syntax.Node, outer *Scope) ir.Expr {
	lambda, scope := &ir.Lambda{At: at(form)}, newScope(outer)
	list, rest := formals.Items, formals.Tail
	if formals.Shape != syntax.List {
		list, rest = nil, formals
	}
	var keyed []*ir.Var
	var defaults []ir.Step
	for params := &lambda.Params; len(list) > 0; list = list[1:] {
		keyword := list[0]
		if keyword.IsKeyword() {
			if list = list[1:]; len(list) == 0 {
				fail(form, keyword, "missing argument identifier after keyword")
			}
		}
		param := list[0]
		optional := param.IsList() && len(param.Items) == 2
		var v *ir.Var
		if optional {
			v = &ir.Var{Name: "given"}
			defaults = append(defaults, x.defaultStep(form, param, v, scope))
		} else {
			v = x.bindLocal(form, param, scope)
		}
		switch {
		case keyword.IsKeyword():
			x.spend(len(keyed), form)
			if slices.ContainsFunc(params.Keywords, func(k vm.KeywordParam) bool { return k.Keyword == keyword.Datum }) {
				fail(form, keyword, "duplicate keyword for argument")
			}
			params.Keywords = append(params.Keywords, vm.KeywordParam{Keyword: keyword.Datum, Required: !optional})
			keyed = append(keyed, v)
			continue
		case optional:
			params.Optional++
		case params.Optional > 0:
			fail(form, param, "default-value expression missing")
		default:
			params.Required++
		}
		lambda.Vars = append(lambda.Vars, v)
	}
	lambda.Vars = append(lambda.Vars, keyed...)
	if lambda.Params.Rest = rest != nil; rest != nil {
		lambda.Vars = append(lambda.Vars, x.bindLocal(form, rest, scope))
	}
	if lambda.Body = x.body(form, forms, scope); defaults != nil {
		lambda.Body = &ir.Block{At: lambda.At, Steps: defaults, Body: lambda.Body}
	}
	return lambda
}

// defaultStep binds the parameter [id default] to the argument given, or failing that the default.
func (x *expander) defaultStep(form, param *syntax.Node, given *ir.Var, scope *Scope) ir.Step {
	argument := &ir.Local{At: at(param), Var: x.mention(given)}
	choice := &ir.If{
		At:   at(param),
		Test: x.callBuiltin("eq?", param, argument, &ir.Const{At: at(param), Value: value.Absent}),
		Then: x.expand(param.Items[1], scope),
		Else: argument,
	}
	return ir.Step{Kind: ir.Bind, Vars: []*ir.Var{x.bindLocal(form, param.Items[0], scope)}, Exprs: []ir.Expr{choice}}
}

func expandCaseLambda(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	var lambdas []ir.Expr
	for _, clause := range x.operands(form, scope, 0, -1) {
		if !clause.IsList() || len(clause.Items) < 2 {
			fail(form, clause, "bad syntax (not a list of arguments and a body)")
		}
		for _, param := range clause.Items[0].Items {
			identifier(form, param)
		}
		lambdas = append(lambdas, x.lambda(form, clause.Items[0], clause.Items[1:], scope))
	}
	return x.callBuiltin("%case-lambda", form, lambdas...)
}

func expandSet(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	args := x.operands(form, scope, 2, 2)
	b := x.resolve(args[0], scope)
	if b != nil && b.compileTime != nil && value.Holds[*SetTransformer](b.transformer()) {
		x.lastMacro = form
		return x.expand(x.transform(b, form, args[0], scope))
	}
	return x.assignment(form, args[0], named(x.expand(args[1], scope), []*syntax.Node{identifier(form, args[0])}), scope)
}

func expandSetValues(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	args := x.operands(form, scope, 2, 2)
	ids := items(form, args[0], "a list of identifiers")
	return ir.Spread(x.expand(args[1], scope), len(ids), func(i int, result ir.Expr) ir.Expr {
		return x.assignment(form, identifier(form, ids[i]), result, scope)
	})
}

func (x *expander) assignment(form, id *syntax.Node, to ir.Expr, scope *Scope) ir.Expr {
	var cell *vm.Cell
	target := x.referentOf(id, scope)
	switch b := target.binding; {
	case b == nil:
		cell = x.undefinedCell(target.id, scope)
	case b.local != nil:
		b.local.Assigned = true
		return &ir.SetLocal{At: at(form), Var: x.mention(b.local), Value: to}
	case b.global != nil && b.decl == nil && !target.Imported:
		cell = b.global.cell
	case b.global != nil || b.decl != nil:
		fail(form, id, "cannot mutate module-required identifier: %s", id.Datum.Name())
	default:
		fail(form, id, "cannot mutate syntax identifier: %s", id.Datum.Name())
	}
	cell.Assigned = true
	return &ir.SetGlobal{At: at(form), Cell: cell, Value: to}
}
