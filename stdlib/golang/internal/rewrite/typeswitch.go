package rewrite

import (
	"go/ast"
	"go/token"
	"slices"
)

// typeSwitch makes assertions of a switch that may name a compiled interface, such as error, which yaegi's own would
// silently never match. It gives the statements that come first, and the new switch.
func (f *function) typeSwitch(s *ast.TypeSwitchStmt) (before []ast.Stmt, _ ast.Stmt) {
	if !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool {
		return slices.ContainsFunc(clause.(*ast.CaseClause).List, func(t ast.Expr) bool { return is[*ast.SelectorExpr](t) || IsPredeclared(t, "error") })
	}) {
		return nil, s
	}
	var variable, subject ast.Expr
	switch guard := s.Assign.(type) {
	case *ast.AssignStmt:
		variable, subject = guard.Lhs[0], guard.Rhs[0].(*ast.TypeAssertExpr).X
	case *ast.ExprStmt:
		subject = guard.X.(*ast.TypeAssertExpr).X
	}
	if s.Init != nil {
		before = append(before, s.Init)
	}
	before = append(before, f.hoist(&subject))
	b := builder(s.Pos())
	for _, statement := range s.Body.List {
		clause, value := statement.(*ast.CaseClause), subject
		var matches ast.Expr
		for _, t := range clause.List {
			test := b.binary(subject, token.EQL, t)
			if !IsPredeclared(t, "nil") {
				asserted := b.name(f.temporary())
				if test = b.name(f.temporary()); len(clause.List) == 1 {
					value = asserted
				}
				// An assertion would panic on nil.
				assert := b.assign(token.ASSIGN, &ast.TypeAssertExpr{X: subject, Lparen: t.Pos(), Type: t}, asserted, test)
				before = append(before, b.variable(asserted, t), b.assign(token.DEFINE, b.name("false"), test),
					&ast.IfStmt{If: t.Pos(), Cond: b.binary(subject, token.NEQ, b.name("nil")), Body: b.block(assert)})
			}
			if matches != nil {
				test = b.binary(matches, token.LOR, test)
			}
			matches = test
		}
		if matches != nil {
			clause.List = []ast.Expr{matches}
		}
		if variable != nil {
			clause.Body = slices.Insert(clause.Body, 0, b.assign(token.DEFINE, value, variable))
		}
	}
	return before, &ast.SwitchStmt{Switch: s.Pos(), Body: s.Body}
}
