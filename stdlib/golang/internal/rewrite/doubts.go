package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
)

// doubts are what a [flow] does not follow, since a script that sorts its values by type, or replaces them, may well
// keep the troublesome ones from compiled code.
type doubts struct {
	// unsure has the variables that are asked for their type or that of a part, and the interfaces that are pointed to.
	unsure map[types.Object]bool
	// replaced has the targets of assignments that a later statement of the same block assigns again.
	replaced map[ast.Expr]bool
}

func doubtsOf(info *types.Info, file *ast.File) doubts {
	d := doubts{map[types.Object]bool{}, map[ast.Expr]bool{}}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.BlockStmt:
			d.noteReplacements(info, node.List)
		case *ast.CaseClause:
			d.noteReplacements(info, node.Body)
		case *ast.TypeAssertExpr:
			d.unsure[info.Uses[rootOf(node.X)]] = true
		case *ast.UnaryExpr:
			if t := info.TypeOf(node.X); node.Op == token.AND && t != nil && types.IsInterface(t) {
				d.unsure[info.Uses[rootOf(node.X)]] = true
			}
		}
	}
	return d
}

// rootOf gives the name that e is, or is a part of, or else nil.
func rootOf(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return rootOf(e.X)
	case *ast.IndexExpr:
		return rootOf(e.X)
	case *ast.StarExpr:
		return rootOf(e.X)
	}
	return nil
}

func (d doubts) noteReplacements(info *types.Info, block []ast.Stmt) {
	latest := map[string]ast.Expr{} // by the text of the target
	for _, statement := range block {
		for _, target := range overwrittenBy(info, statement) {
			text := types.ExprString(target)
			if earlier := latest[text]; earlier != nil {
				d.replaced[earlier] = true
			}
			latest[text] = target
		}
	}
}

// overwrittenBy gives the targets that a statement declares or assigns, unless it only appends to them.
func overwrittenBy(info *types.Info, statement ast.Stmt) []ast.Expr {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		if !isAppend(info, statement.Rhs[0]) {
			return statement.Lhs
		}
	case *ast.DeclStmt:
		var names []ast.Expr
		for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				for _, name := range spec.Names {
					names = append(names, name)
				}
			}
		}
		return names
	}
	return nil
}

func isAppend(info *types.Info, e ast.Expr) bool {
	call, isCall := e.(*ast.CallExpr)
	return isCall && info.Types[call.Fun].IsBuiltin() && types.ExprString(call.Fun) == "append"
}
