package rewrite

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
)

// goStatement has Spawn make the call.
func (f *function) goStatement(s *ast.GoStmt) ast.Stmt {
	b := builder(s.Pos())
	return f.later(s.Call, func(thunk *ast.FuncLit) []ast.Stmt {
		return []ast.Stmt{&ast.ExprStmt{X: b.call(b.name(Spawn), b.name(since), apart(thunk))}}
	})
}

// deferStatement fixes what the call is made with. yaegi takes variables as they are when the function returns,
// and in a loop those of the last turn.
func (f *function) deferStatement(s *ast.DeferStmt, recovers bool) ast.Stmt {
	b, call := builder(s.Pos()), s.Call
	if f.loops > 0 && (is[*ast.SelectorExpr](call.Fun) || is[*ast.FuncLit](call.Fun) && !recovers) {
		return f.later(call, func(thunk *ast.FuncLit) []ast.Stmt {
			closure := apart(thunk)
			return []ast.Stmt{f.hoist(&closure), &ast.DeferStmt{Defer: s.Pos(), Call: b.call(closure)}}
		})
	} else if f.loops == 0 && len(call.Args) == 1 && is[*ast.CallExpr](call.Args[0]) {
		return s // that may be several values, and nothing will change them
	}
	return b.block(append(f.evaluateArguments(call), s)...)
}

// later evaluates the parts of call, and has use say what becomes of a function that makes it.
func (f *function) later(call *ast.CallExpr, use func(thunk *ast.FuncLit) []ast.Stmt) ast.Stmt {
	b := builder(call.Pos())
	var evaluate []ast.Stmt
	switch callee := call.Fun.(type) {
	case *ast.FuncLit:
	case *ast.Ident:
		if callee.Obj != nil && callee.Obj.Kind == ast.Var {
			evaluate = append(evaluate, f.hoist(&call.Fun))
		}
	case *ast.SelectorExpr:
		if contains[*ast.CallExpr](callee.X) {
			evaluate = append(evaluate, f.hoist(&callee.X))
		} else if id, ok := callee.X.(*ast.Ident); !ok || id.Obj != nil || !f.IsPackage(id.Name) {
			// A pointer is copied, as its variable may change. A struct is not, as the method may take its address.
			onCopy := &ast.SelectorExpr{X: callee.X, Sel: callee.Sel}
			evaluate = append([]ast.Stmt{f.hoist(&onCopy.X)}, f.evaluateArguments(call)...)
			other := *call
			other.Fun = onCopy
			return b.block(append(evaluate, &ast.IfStmt{If: call.Pos(), Cond: b.call(b.name(IsPointer), onCopy.X),
				Body: b.block(use(b.thunk(&other))...), Else: b.block(use(b.thunk(call))...)})...)
		}
	default:
		evaluate = append(evaluate, f.hoist(&call.Fun))
	}
	return b.block(slices.Concat(evaluate, f.evaluateArguments(call), use(b.thunk(call)))...)
}

func (f *function) evaluateArguments(call *ast.CallExpr) (statements []ast.Stmt) {
	for i, arg := range call.Args {
		if !f.isConstant(arg) {
			statements = append(statements, f.hoist(&call.Args[i]))
		}
	}
	return statements
}

// hoist puts a new variable in the place of *e, and gives the statement that sets it.
func (f *function) hoist(e *ast.Expr) ast.Stmt {
	b, name, value := builder((*e).Pos()), f.temporary(), *e
	*e = b.name(name)
	return b.assign(token.DEFINE, value, b.name(name))
}

func (f *function) temporary() string {
	f.temporaries++
	return "_cl" + strconv.Itoa(f.temporaries)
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

// apart makes a closure in a frame of its own. When a closure returns, yaegi locks and changes the frame that made it:
// that hangs within a deferred call, and in a goroutine can put an old closure in the place of a new one.
func apart(closure *ast.FuncLit) ast.Expr {
	b := builder(closure.Pos())
	maker := b.funcType()
	maker.Results = &ast.FieldList{List: []*ast.Field{{Type: closure.Type}}}
	return b.call(&ast.FuncLit{Type: maker, Body: b.block(&ast.ReturnStmt{Return: closure.Pos(), Results: []ast.Expr{closure}})})
}
