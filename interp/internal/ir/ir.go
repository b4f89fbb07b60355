// Package ir is the small language that macros expand to and that compilers read.
package ir

import (
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An Expr is one of the pointer types below.
type Expr interface{ Position() source.Pos }

// At gives an Expr its position.
type At struct{ Pos source.Pos }

// Position is where the expression was written.
func (a At) Position() source.Pos { return a.Pos }

// A Var is a local variable. Each binding has its own, so nothing is ever shadowed.
type Var struct {
	Name     string
	Assigned bool // by set!
	Uses     int
	// FirstUse orders the first mention of the variable among those of all others.
	FirstUse int
}

// Const is a literal, or a builtin.
type Const struct {
	At
	Value value.Value
}

// Local reads a local variable.
type Local struct {
	At
	Var *Var
}

// SetLocal assigns a local variable.
type SetLocal struct {
	At
	Var   *Var
	Value Expr
}

// Global reads a variable of a module or the prompt.
type Global struct {
	At
	Cell *vm.Cell
}

// SetGlobal assigns or defines such a variable.
type SetGlobal struct {
	At
	Cell   *vm.Cell
	Value  Expr
	Define bool
}

// If is a conditional.
type If struct {
	At
	Test, Then, Else Expr
	// Chosen is set where the branches are two readings of one form. It gives the one that Test would pick now.
	Chosen func() Expr
}

// Block takes its steps in order, and then gives the results of Body.
type Block struct {
	At
	Steps []Step
	Body  Expr
}

// A StepKind says what a Step does.
type StepKind uint8

// The kinds of step.
const (
	Do      StepKind = iota // evaluate Exprs[0]
	Bind                    // bind Vars to the results of Exprs[0]
	BindAll                 // bind Vars[0] to however many results there are, for the Body to return
	Fix                     // bind Vars to the lambdas in Exprs, which can see each other
	Declare                 // make Vars, which are an error to read until a SetLocal
)

// A Step is a statement of a Block.
type Step struct {
	Kind  StepKind
	Vars  []*Var
	Exprs []Expr
}

// Loop is a named let that is only ever continued in tail position.
type Loop struct {
	At
	Name  string
	Vars  []*Var
	Inits []Expr
	Body  Expr
}

// Continue starts Loop again.
type Continue struct {
	At
	Loop *Loop
	Args []Expr
}

// Call applies Fn. The last len(Keywords) of Args belong to those keywords.
type Call struct {
	At
	Fn       Expr
	Args     []Expr
	Keywords []value.Value
}

// Lambda makes a procedure. Vars are in the order that vm.Params describes, and Body begins by
// replacing absent arguments with their defaults.
type Lambda struct {
	At
	Name   string
	Params vm.Params
	Vars   []*Var
	Body   Expr
}

// Children calls visit on the expressions directly within e, in the order of their evaluation.
func Children(e Expr, visit func(Expr)) {
	each := func(exprs ...Expr) {
		for _, child := range exprs {
			visit(child)
		}
	}
	switch e := e.(type) {
	case *SetLocal:
		visit(e.Value)
	case *SetGlobal:
		visit(e.Value)
	case *If:
		each(e.Test, e.Then, e.Else)
	case *Block:
		for _, step := range e.Steps {
			each(step.Exprs...)
		}
		visit(e.Body)
	case *Loop:
		each(e.Inits...)
		visit(e.Body)
	case *Continue:
		each(e.Args...)
	case *Call:
		visit(e.Fn)
		each(e.Args...)
	case *Lambda:
		visit(e.Body)
	}
}

// BuiltinName is the name of the language's own builtin that e is, or "".
func BuiltinName(e Expr) string {
	if c, ok := e.(*Const); ok {
		return vm.BuiltinName(c.Value)
	}
	return ""
}
