// Package rewrite prepares Go source for yaegi. It adds the calls through which interpreted code can be stopped and
// its panics placed, which yaegi cannot do safely itself, and avoids what yaegi gets wrong.
package rewrite

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// The names that rewritten code uses, and the host must provide.
const (
	// Enter is a func(function int) (epoch int, at *int), called first in each function. The function then
	// keeps the token.Pos of its current statement in *at.
	Enter = "_clEnter"
	// Epoch is an *int. A loop calls Stop, a func(), when what it points to has changed since Enter.
	Epoch = "_clEpoch"
	Stop  = "_clStop"
	// Spawn is a func(epoch int, call func()) that does a go statement.
	Spawn = "_clSpawn"
	// IsPointer is a func(any) bool.
	IsPointer = "_clIsPointer"
	// NotNil is a func(any) any that gives its argument, or for nil a value with no methods.
	NotNil = "_clNotNil"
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
	// IsPackage reports whether a name that the code does not declare is a package.
	IsPackage func(name string) bool
	// UsesBuiltins is set once the code needs the package Builtins.
	UsesBuiltins bool
}

// File rewrites every function in file.
func (g *Guard) File(file *ast.File) {
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); !ok {
			(&function{Guard: g, name: "init"}).walk(decl)
		} else if f.Body != nil {
			g.body(f.Type, f.Body, f.Name.Name)
		}
	}
}

func (g *Guard) body(signature *ast.FuncType, body *ast.BlockStmt, name string) {
	f := &function{Guard: g, name: name}
	f.namesResults = signature.Results.NumFields() > 0 && signature.Results.List[0].Names != nil
	f.nameParameters(signature)
	f.block(body)
	b := builder(body.Lbrace)
	enter := b.assign(token.DEFINE, b.call(b.name(Enter), b.number(g.Register(Function{name, body.Lbrace}))), b.name(since), b.name(at))
	body.List = slices.Insert(body.List, 0, enter)
}

// TopLevel rewrites statements at a prompt. Those with a scope get a function, as yaegi would make all their
// variables global.
func (g *Guard) TopLevel(body *ast.BlockStmt, name string) {
	g.body(builder(body.Pos()).funcType(), body, name)
	for i, s := range body.List {
		switch s.(type) {
		case *ast.BlockStmt, *ast.ForStmt, *ast.RangeStmt, *ast.IfStmt, *ast.SwitchStmt, *ast.SelectStmt:
			if b := builder(s.Pos()); !contains[*ast.LabeledStmt](body) {
				body.List[i] = &ast.ExprStmt{X: b.call(&ast.FuncLit{Type: b.funcType(), Body: b.block(s)})}
			}
		}
	}
}

type function struct {
	*Guard
	name         string
	namesResults bool
	loops        int // around the statement at hand
	temporaries  int
}

// nameParameters keeps yaegi from putting an argument that has no name in the place of a variable.
func (f *function) nameParameters(signature *ast.FuncType) {
	for _, field := range signature.Params.List {
		if field.Names == nil {
			field.Names = []*ast.Ident{builder(field.Pos()).name(f.temporary())}
		}
	}
}

func (f *function) block(block *ast.BlockStmt) { block.List = f.statements(block.List) }

func (f *function) statements(list []ast.Stmt) (rewritten []ast.Stmt) {
	for _, s := range f.nameResults(list) {
		b := builder(s.Pos())
		if mayPanic(s) {
			rewritten = append(rewritten, b.assign(token.ASSIGN, b.number(int(s.Pos())), &ast.StarExpr{Star: s.Pos(), X: b.name(at)}))
		}
		s = f.statement(s)
		rewritten = append(append(rewritten, f.evaluateOneByOne(s)...), s)
	}
	return rewritten
}

// evaluateOneByOne gives the statements that compute the values of a, b := x, y, or of a return to named results.
// yaegi silently loses a composite literal there, and may assign a before it reads y.
func (f *function) evaluateOneByOne(s ast.Stmt) (evaluate []ast.Stmt) {
	var values []ast.Expr
	overwrites := false
	if assign, ok := s.(*ast.AssignStmt); ok {
		values, overwrites = assign.Rhs, assign.Tok == token.DEFINE
	} else if results, ok := s.(*ast.ReturnStmt); ok && f.namesResults {
		values, overwrites = results.Results, true
	} else if decl, ok := s.(*ast.DeclStmt); ok && len(decl.Decl.(*ast.GenDecl).Specs) == 1 {
		if spec, ok := decl.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec); ok {
			values = spec.Values
		}
	}
	for i, e := range values {
		if len(values) > 1 && (overwrites && !f.isConstant(e) || contains[*ast.CompositeLit](e)) {
			evaluate = append(evaluate, f.hoist(&values[i]))
		}
	}
	return evaluate
}

func (f *function) statement(s ast.Stmt) ast.Stmt {
	switch s := s.(type) {
	case *ast.LabeledStmt:
		if _, ok := s.Stmt.(*ast.TypeSwitchStmt); ok {
			f.walk(s) // it must stay a statement that break can name
		} else {
			s.Stmt = f.statement(s.Stmt)
		}
	case *ast.BranchStmt:
		if b := builder(s.Pos()); s.Tok == token.GOTO {
			return b.block(b.check(), s)
		}
	case *ast.ForStmt:
		f.loop(s, s.Body)
	case *ast.RangeStmt:
		f.loop(s, s.Body)
	case *ast.TypeSwitchStmt:
		f.walk(s)
		before, after := f.typeSwitch(s)
		return builder(s.Pos()).block(append(before, after)...)
	case *ast.GoStmt:
		f.walk(s)
		return f.goStatement(s)
	case *ast.DeferStmt:
		recovers := slices.ContainsFunc(slices.Collect(ast.Preorder(s)), func(n ast.Node) bool { return IsPredeclared(n, "recover") })
		f.walk(s)
		return f.deferStatement(s, recovers)
	default:
		f.walk(s)
	}
	return s
}

func contains[T ast.Node](n ast.Node) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(n)), is[T])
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
			f.body(n.Type, n.Body, f.name+".func")
			if c.Name() != "Fun" {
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
		switch n := c.Node().(type) {
		case *ast.CallExpr:
			f.builtin(n)
		case *ast.AssignStmt:
			// As in err, ok := recover().(error), where yaegi would panic on nil.
			if assert, ok := n.Rhs[0].(*ast.TypeAssertExpr); ok && len(n.Lhs) > len(n.Rhs) && IsPredeclared(assert.Type, "error") {
				b := builder(assert.Pos())
				assert.X = b.call(b.name(NotNil), assert.X)
			}
		}
		return true
	})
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

// IsPredeclared reports whether e is this name, and the file does not declare it.
func IsPredeclared(e ast.Node, name string) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == name && id.Obj == nil
}
