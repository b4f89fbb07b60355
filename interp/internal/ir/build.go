package ir

import "github.com/clrepl/clrepl/interp/internal/value"

// Void is the expression with nothing to say.
func Void(at At) Expr { return &Const{at, value.Void} }

// Sequence evaluates exprs in order, for the results of the last.
func Sequence(at At, exprs []Expr) Expr {
	switch len(exprs) {
	case 0:
		return Void(at)
	case 1:
		return exprs[0]
	}
	steps := make([]Step, len(exprs)-1)
	for i := range steps {
		steps[i] = Step{Kind: Do, Exprs: exprs[i : i+1]}
	}
	return &Block{at, steps, exprs[len(steps)]}
}

// With binds the value of init to a new variable for the expression that body makes.
func With(init Expr, body func(result Expr) Expr) Expr {
	at, v := At{init.Position()}, &Var{Name: "result"}
	return &Block{at, []Step{{Kind: Bind, Vars: []*Var{v}, Exprs: []Expr{init}}}, body(&Local{at, v})}
}

// Spread hands each of the n results of init to the statement that use makes.
func Spread(init Expr, n int, use func(i int, result Expr) Expr) Expr {
	if n == 1 {
		return use(0, init)
	}
	at, vars := At{init.Position()}, make([]*Var, n)
	steps := []Step{{Kind: Bind, Vars: vars, Exprs: []Expr{init}}}
	for i := range vars {
		vars[i] = &Var{Name: "result"}
		steps = append(steps, Step{Kind: Do, Exprs: []Expr{use(i, &Local{at, vars[i]})}})
	}
	return &Block{at, steps, Void(at)}
}
