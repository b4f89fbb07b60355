// Package rewrite prepares Go source for yaegi. It adds the calls through which interpreted code can be stopped and
// its panics placed, which yaegi cannot do safely itself, and avoids what yaegi gets wrong.
package rewrite

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
)

// The names that rewritten code uses, and the host must provide.
const (
	// Enter is a func(function int) (epoch int, at *int), called first in each function. The function then
	// keeps the token.Pos of its current statement in *at.
	Enter = "_clEnter"
	// Epoch is an int variable. A loop calls Stop, a func(), when it has changed since Enter.
	Epoch = "_clEpoch"
	Stop  = "_clStop"
	// Spawn is a func(func()) that does a go statement.
	Spawn = "_clSpawn"
	// Recovered is a func(any) any, through which the result of recover passes.
	Recovered = "_clRecovered"

	since, at = "_clSince", "_clAt"
)

// A Function is a body that calls Enter.
type Function struct {
	Name string
	Pos  token.Pos // of that call, which is where yaegi says that the function panics
}

// A Guard rewrites the code of one interpreter.
type Guard struct {
	// Register gives the number with which f is to call Enter.
	Register func(f Function) int
	// IsConstant reports whether a name that the code does not declare is a constant.
	IsConstant func(name string) bool
	// IsDeclared reports whether earlier code has declared a name.
	IsDeclared func(name string) bool
	// UsesBuiltins is set once the code needs the package Builtins.
	UsesBuiltins bool
}

// File rewrites every function in file.
func (g *Guard) File(file *ast.File) {
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); !ok {
			(&function{Guard: g, name: "init"}).walk(decl)
		} else if f.Body != nil {
			g.Body(f.Body, f.Name.Name)
		}
	}
}

// Body rewrites the statements of a function.
func (g *Guard) Body(body *ast.BlockStmt, name string) {
	f := &function{Guard: g, name: name, defers: defers(body)}
	f.block(body)
	b := builder(body.Lbrace)
	enter := b.assign(token.DEFINE, b.call(b.name(Enter), b.number(g.Register(Function{name, body.Lbrace}))), b.name(since), b.name(at))
	body.List = slices.Insert(body.List, 0, enter)
}

func defers(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		found = found || is[*ast.DeferStmt](n)
		return !found && !is[*ast.FuncLit](n)
	})
	return found
}

type function struct {
	*Guard
	name        string
	defers      bool
	loops       int // around the statement at hand
	temporaries int
}

func (f *function) block(block *ast.BlockStmt) { block.List = f.statements(block.List) }

func (f *function) statements(list []ast.Stmt) (rewritten []ast.Stmt) {
	for _, s := range list {
		b := builder(s.Pos())
		if jump, ok := s.(*ast.BranchStmt); ok && jump.Tok == token.GOTO {
			rewritten = append(rewritten, b.check())
		} else if mayPanic(s) {
			rewritten = append(rewritten, b.assign(token.ASSIGN, b.number(int(s.Pos())), &ast.StarExpr{Star: s.Pos(), X: b.name(at)}))
		}
		rewritten = append(rewritten, f.statement(s))
	}
	return rewritten
}

func (f *function) statement(s ast.Stmt) ast.Stmt {
	if labeled, ok := s.(*ast.LabeledStmt); ok {
		labeled.Stmt = f.statement(labeled.Stmt)
		return s
	}
	b := builder(s.Pos())
	switch s := s.(type) {
	case *ast.ForStmt:
		f.loop(s, s.Body)
	case *ast.RangeStmt:
		f.loop(s, s.Body)
	case *ast.GoStmt:
		f.walk(s)
		evaluate := f.evaluateNow(s.Call)
		run := &ast.FuncLit{Type: b.funcType(), Body: b.block(&ast.ExprStmt{X: s.Call})}
		return b.block(append(evaluate, &ast.ExprStmt{X: b.call(b.name(Spawn), run)})...)
	case *ast.DeferStmt:
		// yaegi would pass the arguments as they are when the function returns. What a call gave, which may be
		// several values, changes only if it is made again.
		if f.walk(s); f.loops > 0 || len(s.Call.Args) != 1 || !is[*ast.CallExpr](s.Call.Args[0]) {
			return b.block(append(f.evaluateArguments(s.Call), s)...)
		}
	default:
		f.walk(s)
	}
	return s
}

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

func (f *function) loop(s ast.Stmt, body *ast.BlockStmt) {
	f.loops++
	f.walk(s)
	f.loops--
	body.List = slices.Insert(body.List, 0, builder(s.Pos()).check())
}

// walk rewrites the statements and expressions within root.
func (f *function) walk(root ast.Node) {
	astutil.Apply(root, func(c *astutil.Cursor) bool {
		switch n := c.Node().(type) {
		case *ast.FuncLit:
			f.Body(n.Body, f.name+".func")
			if f.defers && c.Name() != "Fun" {
				c.Replace(apart(n))
			}
			return false
		case *ast.BlockStmt:
			if !hasClauses(n) {
				f.block(n)
				return false
			}
		case *ast.CaseClause:
			f.walk(&ast.CompositeLit{Elts: n.List})
			n.Body = f.statements(n.Body)
			return false
		case *ast.CommClause:
			if n.Comm != nil {
				f.walk(n.Comm)
			}
			n.Body = f.statements(n.Body)
			return false
		}
		return true
	}, func(c *astutil.Cursor) bool {
		if call, ok := c.Node().(*ast.CallExpr); ok {
			f.builtin(call)
		}
		return true
	})
}

// apart makes a closure in a frame of its own. yaegi locks a frame while its deferred calls run, and a closure
// locks the frame that made it.
func apart(closure *ast.FuncLit) ast.Expr {
	b := builder(closure.Pos())
	maker := b.funcType()
	maker.Results = &ast.FieldList{List: []*ast.Field{{Type: closure.Type}}}
	return b.call(&ast.FuncLit{Type: maker, Body: b.block(&ast.ReturnStmt{Return: closure.Pos(), Results: []ast.Expr{closure}})})
}

func hasClauses(block *ast.BlockStmt) bool {
	if len(block.List) > 0 {
		switch block.List[0].(type) {
		case *ast.CaseClause, *ast.CommClause:
			return true
		}
	}
	return false
}

// mayPanic looks at s, but not at the statements within it.
func mayPanic(s ast.Stmt) (may bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			return hasClauses(n)
		case *ast.CallExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.StarExpr, *ast.SelectorExpr, *ast.TypeAssertExpr, *ast.SendStmt:
			may = true
		case *ast.BinaryExpr:
			may = may || n.Op == token.QUO || n.Op == token.REM
		case *ast.AssignStmt:
			may = may || n.Tok == token.QUO_ASSIGN || n.Tok == token.REM_ASSIGN
		}
		return !may
	})
	return may
}

// evaluateNow has call use new variables for what it would evaluate, and gives the statements that set them.
func (f *function) evaluateNow(call *ast.CallExpr) (statements []ast.Stmt) {
	switch callee := call.Fun.(type) {
	case *ast.SelectorExpr:
		// A method value is bound to its receiver, as it is now.
		statements = f.hoist(&call.Fun)
	case *ast.Ident:
		if callee.Obj != nil && callee.Obj.Kind == ast.Var {
			statements = f.hoist(&call.Fun)
		}
	case *ast.FuncLit:
	default:
		statements = f.hoist(&call.Fun)
	}
	return append(statements, f.evaluateArguments(call)...)
}

func (f *function) evaluateArguments(call *ast.CallExpr) (statements []ast.Stmt) {
	for i, arg := range call.Args {
		if !f.isConstant(arg) {
			statements = append(statements, f.hoist(&call.Args[i])...)
		}
	}
	return statements
}

func (f *function) hoist(e *ast.Expr) []ast.Stmt {
	f.temporaries++
	b, name, value := builder((*e).Pos()), "_cl"+strconv.Itoa(f.temporaries), *e
	*e = b.name(name)
	return []ast.Stmt{b.assign(token.DEFINE, value, b.name(name))}
}

// isConstant reports whether e must stay in place, to get the type of its parameter.
func (g *Guard) isConstant(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident:
		if e.Obj != nil {
			return e.Obj.Kind == ast.Con
		}
		return slices.Contains([]string{"nil", "true", "false"}, e.Name) || g.IsConstant(e.Name)
	case *ast.SelectorExpr:
		x, ok := e.X.(*ast.Ident)
		return ok && x.Obj == nil && g.IsConstant(x.Name+"."+e.Sel.Name)
	case *ast.ParenExpr:
		return g.isConstant(e.X)
	case *ast.UnaryExpr:
		return g.isConstant(e.X)
	case *ast.BinaryExpr:
		return g.isConstant(e.X) && g.isConstant(e.Y)
	}
	return false
}

// IsPredeclared reports whether e is this name, and the file does not declare it.
func IsPredeclared(e ast.Expr, name string) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == name && id.Obj == nil
}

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

func (b builder) block(statements ...ast.Stmt) *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: token.Pos(b), List: statements, Rbrace: token.Pos(b)}
}

func (b builder) funcType() *ast.FuncType {
	return &ast.FuncType{Func: token.Pos(b), Params: &ast.FieldList{}}
}

func (b builder) check() ast.Stmt {
	changed := &ast.BinaryExpr{X: b.name(since), OpPos: token.Pos(b), Op: token.NEQ, Y: b.name(Epoch)}
	return &ast.IfStmt{If: token.Pos(b), Cond: changed, Body: b.block(&ast.ExprStmt{X: b.call(b.name(Stop))})}
}
