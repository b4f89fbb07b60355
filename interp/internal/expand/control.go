package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

func expandQuote(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	return x.literal(x.operands(form, scope, 1, 1)[0])
}

func expandIf(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	if form.IsList() && len(form.Items) == 3 {
		fail(form, form, "missing an \"else\" expression\n  for a test with one branch, use when")
	}
	parts := x.expandAll(x.operands(form, scope, 3, 3), scope)
	return &ir.If{At: at(form), Test: parts[0], Then: parts[1], Else: parts[2]}
}

func expandBegin(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	return ir.Sequence(at(form), x.expandAll(x.operands(form, scope, 1, -1), scope))
}

func expandBegin0(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	exprs, result := x.expandAll(x.operands(form, scope, 1, -1), scope), &ir.Var{Name: "result"}
	exprs = append(exprs, &ir.Local{At: at(form), Var: result})
	keep := ir.Step{Kind: ir.BindAll, Vars: []*ir.Var{result}, Exprs: exprs[:1]}
	return &ir.Block{At: at(form), Steps: []ir.Step{keep}, Body: ir.Sequence(at(form), exprs[1:])}
}

func whenForm(wanted bool) special {
	return func(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
		args := x.operands(form, scope, 2, -1)
		e := &ir.If{At: at(form), Test: x.expand(args[0], scope), Then: x.body(form, args[1:], scope), Else: ir.Void(at(form))}
		if !wanted {
			e.Then, e.Else = e.Else, e.Then
		}
		return e
	}
}

// connective makes and or or: with no operands it is unit, and join puts one before the rest.
func connective(unit value.Value, join func(first, rest ir.Expr) ir.Expr) special {
	return func(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
		args := x.operands(form, scope, 0, -1)
		if len(args) == 0 {
			return &ir.Const{At: at(form), Value: unit}
		}
		x.descend(len(args), form)
		exprs := x.expandAll(args, scope)
		result := exprs[len(exprs)-1]
		for _, e := range slices.Backward(exprs[:len(exprs)-1]) {
			result = join(e, result)
		}
		return result
	}
}

func both(first, rest ir.Expr) ir.Expr {
	here := ir.At{Pos: first.Position()}
	return &ir.If{At: here, Test: first, Then: rest, Else: &ir.Const{At: here, Value: value.False}}
}

func either(first, rest ir.Expr) ir.Expr {
	return ir.With(first, func(result ir.Expr) ir.Expr {
		return &ir.If{At: ir.At{Pos: first.Position()}, Test: result, Then: result, Else: rest}
	})
}

func expandCond(x *expander, form *syntax.Node, scope *Scope) ir.Expr {
	return x.condClauses(form, x.operands(form, scope, 0, -1), scope)
}

func (x *expander) condClauses(form *syntax.Node, all []*syntax.Node, scope *Scope) ir.Expr {
	if len(all) == 0 {
		return ir.Void(at(form))
	}
	x.descend(1, form)
	clause := all[0]
	if !clause.IsList() || len(clause.Items) == 0 {
		fail(form, clause, "bad syntax (clause is not a test-value pair)")
	}
	consequents := clause.Items[1:]
	if x.is(clause.Items[0], "else", scope) {
		if len(all) > 1 {
			fail(form, clause, "bad syntax (`else' clause must be last)")
		}
		return x.body(form, consequents, scope)
	}
	test := x.expand(clause.Items[0], scope)
	switch {
	case len(consequents) == 0:
		return either(test, x.condClauses(form, all[1:], scope))
	case x.is(consequents[0], "=>", scope):
		if len(consequents) != 2 {
			fail(form, clause, "bad syntax (bad clause form with =>)")
		}
		return ir.With(test, func(result ir.Expr) ir.Expr {
			call := &ir.Call{At: at(clause), Fn: x.expand(consequents[1], scope), Args: []ir.Expr{result}}
			return &ir.If{At: at(clause), Test: result, Then: call, Else: x.condClauses(form, all[1:], scope)}
		})
	}
	return &ir.If{At: at(clause), Test: test, Then: x.body(form, consequents, scope), Else: x.condClauses(form, all[1:], scope)}
}
