package rewrite

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// Builtins is the package in which the host must provide min and max, of two arguments, and clear.
const Builtins = "_clbuiltin"

// builtin rewrites a call of a builtin that yaegi lacks or gets wrong, whose arguments have been rewritten.
func (g *Guard) builtin(call *ast.CallExpr) {
	name, ok := call.Fun.(*ast.Ident)
	if !ok || name.Obj != nil || g.IsDeclared(name.Name) {
		return
	}
	b := builder(call.Pos())
	provided := func() ast.Expr { return &ast.SelectorExpr{X: b.name(Builtins), Sel: b.name(name.Name)} }
	switch args := call.Args; {
	case name.Name == "recover":
		*call = *b.call(b.name(Recovered), b.call(name))
	case name.Name == "clear":
		call.Fun, g.UsesBuiltins = provided(), true
	case (name.Name == "min" || name.Name == "max") && len(args) > 0:
		g.UsesBuiltins = true
		// The first argument gives the type, so it must be the least constant.
		slices.SortStableFunc(args, func(x, y ast.Expr) int { return g.vagueness(x) - g.vagueness(y) })
		if len(args) == 1 {
			args = append(args, args[0])
		}
		*call = *b.call(provided(), args[0], args[1])
		for _, arg := range args[2:] {
			*call = *b.call(provided(), new(*call), arg)
		}
	}
}

func (g *Guard) vagueness(e ast.Expr) int {
	if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.INT {
		return 2
	} else if g.isConstant(e) {
		return 1
	}
	return 0
}

// AsInt converts each use in file of the compiled int called name, as yaegi ranges only over its own.
func AsInt(file *ast.File, name string) {
	astutil.Apply(file, nil, func(c *astutil.Cursor) bool {
		if id, ok := c.Node().(*ast.Ident); ok && id.Name == name && slices.Contains(file.Unresolved, id) {
			b := builder(id.Pos())
			c.Replace(b.call(b.name("int"), id))
		}
		return true
	})
}
