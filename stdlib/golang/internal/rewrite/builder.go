package rewrite

import (
	"go/ast"
	"go/token"
	"strconv"
)

// A builder makes syntax at its position.
type builder token.Pos

func (b builder) name(name string) *ast.Ident { return &ast.Ident{NamePos: token.Pos(b), Name: name} }

func (b builder) number(n int) ast.Expr {
	return &ast.BasicLit{ValuePos: token.Pos(b), Kind: token.INT, Value: strconv.Itoa(n)}
}

func (b builder) call(f ast.Expr, args ...ast.Expr) *ast.CallExpr {
	return &ast.CallExpr{Fun: f, Lparen: token.Pos(b), Args: args, Rparen: token.Pos(b)}
}

func (b builder) assign(operator token.Token, from ast.Expr, to ...ast.Expr) ast.Stmt {
	return &ast.AssignStmt{Lhs: to, TokPos: token.Pos(b), Tok: operator, Rhs: []ast.Expr{from}}
}

func (b builder) binary(x ast.Expr, operator token.Token, y ast.Expr) ast.Expr {
	return &ast.BinaryExpr{X: x, OpPos: token.Pos(b), Op: operator, Y: y}
}

func (b builder) variable(name *ast.Ident, of ast.Expr) ast.Stmt {
	return &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: token.Pos(b), Tok: token.VAR, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{name}, Type: of}}}}
}

func (b builder) block(statements ...ast.Stmt) *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: token.Pos(b), List: statements, Rbrace: token.Pos(b)}
}

func (b builder) funcType() *ast.FuncType {
	return &ast.FuncType{Func: token.Pos(b), Params: &ast.FieldList{}}
}

func (b builder) thunk(call *ast.CallExpr) *ast.FuncLit {
	return &ast.FuncLit{Type: b.funcType(), Body: b.block(&ast.ExprStmt{X: call})}
}

func (b builder) check() ast.Stmt {
	changed := b.binary(b.name(since), token.NEQ, &ast.StarExpr{Star: token.Pos(b), X: b.name(Epoch)})
	return &ast.IfStmt{If: token.Pos(b), Cond: changed, Body: b.block(&ast.ExprStmt{X: b.call(b.name(Stop))})}
}
