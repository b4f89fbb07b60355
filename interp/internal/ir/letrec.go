package ir

import "slices"

// A Definition is one clause of a letrec, or one form of a body.
type Definition struct {
	Vars []*Var
	Init Expr
	// Effect marks an expression between definitions, whose results are dropped.
	Effect bool
	// Start and End bound the FirstUse of the variables first mentioned in Init.
	Start, End int
}

// Letrec gives definitions the meaning of letrec*. Only a variable that might be read before it
// has a value pays for the check.
func Letrec(at At, definitions []Definition, body Expr) Expr {
	if n := len(definitions) - 1; n >= 0 && definitions[n].isProcedure() {
		if loop := asLoop(definitions[n].Vars[0], definitions[n].Init.(*Lambda), body); loop != nil {
			definitions, body = definitions[:n], loop
		}
	}
	var early []*Var
	var steps []Step
	runStart := 0 // of the unbroken run of procedures that holds d
	for i, d := range definitions {
		safeFrom := d.End
		if d.isProcedure() {
			if i == 0 || !definitions[i-1].isProcedure() {
				runStart = d.Start
				steps = append(steps, Step{Kind: Fix})
			}
			safeFrom = runStart
		}
		isEarly := slices.ContainsFunc(d.Vars, func(v *Var) bool { return v.Uses > 0 && v.FirstUse < safeFrom })
		switch {
		case d.Effect:
			steps = append(steps, Step{Kind: Do, Exprs: []Expr{d.Init}})
		case d.isProcedure():
			steps = addProcedure(steps, d, isEarly)
		case isEarly:
			steps = append(steps, assignment(d))
		default:
			steps = append(steps, Step{Kind: Bind, Vars: d.Vars, Exprs: []Expr{d.Init}})
		}
		if isEarly {
			early = append(early, d.Vars...)
		}
	}
	if len(early) > 0 {
		steps = slices.Insert(steps, 0, Step{Kind: Declare, Vars: early})
	}
	if len(steps) == 0 {
		return body
	}
	return &Block{at, steps, body}
}

func (d Definition) isProcedure() bool {
	_, isLambda := d.Init.(*Lambda)
	return isLambda && len(d.Vars) == 1 && !d.Vars[0].Assigned
}

// addProcedure puts d in the latest Fix. One that was mentioned early is assigned after that, when
// the others that it may capture exist.
func addProcedure(steps []Step, d Definition, isEarly bool) []Step {
	if isEarly {
		return append(steps, assignment(d))
	}
	fix := len(steps) - 1
	for steps[fix].Kind != Fix {
		fix--
	}
	steps[fix].Vars = append(steps[fix].Vars, d.Vars[0])
	steps[fix].Exprs = append(steps[fix].Exprs, d.Init)
	return steps
}

func assignment(d Definition) Step {
	set := Spread(d.Init, len(d.Vars), func(i int, result Expr) Expr {
		return &SetLocal{At{d.Init.Position()}, d.Vars[i], result}
	})
	return Step{Kind: Do, Exprs: []Expr{set}}
}

// asLoop makes a Loop of a procedure that entry calls and that otherwise only calls itself in tail
// position. It gives nil for any other.
func asLoop(name *Var, procedure *Lambda, entry Expr) *Loop {
	n := len(procedure.Vars)
	if !procedure.Params.Exactly(n) || procedure.Params.Rest || procedure.Params.Optional > 0 || !callsExactly(entry, name, n) {
		return nil
	}
	var calls []*Expr
	tails(&procedure.Body, func(e *Expr) {
		if callsExactly(*e, name, n) {
			calls = append(calls, e)
		}
	})
	if len(calls)+1 != name.Uses {
		return nil
	}
	loop := &Loop{At: procedure.At, Name: name.Name, Vars: procedure.Vars, Inits: entry.(*Call).Args}
	for _, e := range calls {
		call := (*e).(*Call)
		*e = &Continue{call.At, loop, call.Args}
	}
	loop.Body = procedure.Body
	return loop
}

func callsExactly(e Expr, name *Var, n int) bool {
	call, ok := e.(*Call)
	if !ok || len(call.Args) != n || len(call.Keywords) > 0 {
		return false
	}
	fn, ok := call.Fn.(*Local)
	return ok && fn.Var == name
}

// tails visits the expressions whose results are those of *e.
func tails(e *Expr, visit func(*Expr)) {
	switch inner := (*e).(type) {
	case *If:
		tails(&inner.Then, visit)
		tails(&inner.Else, visit)
	case *Block:
		tails(&inner.Body, visit)
	case *Loop:
		tails(&inner.Body, visit)
	default:
		visit(e)
	}
}
