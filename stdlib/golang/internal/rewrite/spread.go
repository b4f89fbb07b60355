package rewrite

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// nameResults turns must(f()) into a, b := f(); must(a, b), as yaegi cannot infer a generic function's types from
// several results. What Go would evaluate before f is moved out too.
func (f *function) nameResults(list []ast.Stmt) (rewritten []ast.Stmt) {
	for _, s := range list {
		for head := headOf(s); head != nil; {
			call := firstSpread(head)
			if call == nil {
				break
			}
			rewritten = append(rewritten, f.evaluateBefore(call, head)...)
			b, inner := builder(call.Pos()), call.Args[0]
			var names []ast.Expr
			call.Args = nil
			for range genericParameters(call) {
				name := f.temporary()
				names, call.Args = append(names, b.name(name)), append(call.Args, b.name(name))
			}
			rewritten = append(rewritten, b.assign(token.DEFINE, inner, names...))
		}
		rewritten = append(rewritten, s)
	}
	return rewritten
}

// headOf is the part of s that is evaluated first and once, or nil.
func headOf(s ast.Stmt) ast.Node {
	switch s := s.(type) {
	case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.SendStmt, *ast.DeferStmt, *ast.GoStmt:
		return s
	case *ast.DeclStmt:
		if specs := s.Decl.(*ast.GenDecl).Specs; len(specs) > 0 {
			return specs[0]
		}
	case *ast.RangeStmt:
		return s.X
	case *ast.IfStmt:
		if s.Init != nil {
			return s.Init
		}
		return s.Cond
	}
	return nil
}

// genericParameters counts the parameters of what is called, if that is a generic function of the file's.
func genericParameters(call *ast.CallExpr) int {
	if name, ok := call.Fun.(*ast.Ident); ok && name.Obj != nil {
		if decl, ok := name.Obj.Decl.(*ast.FuncDecl); ok && decl.Type.TypeParams != nil && !contains[*ast.Ellipsis](decl.Type.Params) {
			return decl.Type.Params.NumFields()
		}
	}
	return 0
}

func isLogical(n ast.Node) bool {
	e, ok := n.(*ast.BinaryExpr)
	return ok && (e.Op == token.LAND || e.Op == token.LOR)
}

// firstSpread finds the first call like must(f()) that is certain to be made.
func firstSpread(root ast.Node) (found *ast.CallExpr) {
	astutil.Apply(root, func(c *astutil.Cursor) bool {
		return !is[*ast.FuncLit](c.Node()) && (!isLogical(c.Parent()) || c.Name() == "X")
	}, func(c *astutil.Cursor) bool {
		if call, ok := c.Node().(*ast.CallExpr); ok && len(call.Args) == 1 && is[*ast.CallExpr](call.Args[0]) && genericParameters(call) > 1 {
			found = call
		}
		return found == nil
	})
	return found
}

// evaluateBefore moves out of root the calls and receives that come before call.
func (f *function) evaluateBefore(call, root ast.Node) (statements []ast.Stmt) {
	reached := false
	astutil.Apply(root, func(c *astutil.Cursor) bool {
		e, _ := c.Node().(ast.Expr)
		if reached = reached || c.Node() == call; reached || is[*ast.FuncLit](e) {
			return false
		}
		unary, _ := e.(*ast.UnaryExpr)
		acts := is[*ast.CallExpr](e) || isLogical(e) || unary != nil && unary.Op == token.ARROW
		if !acts || slices.Contains(slices.Collect(ast.Preorder(e)), call) {
			return true
		}
		statements = append(statements, f.hoist(&e))
		c.Replace(e)
		return false
	}, nil)
	return statements
}
