package interp

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/compile"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Code is an expression with its macros expanded, for libraries that translate procedures to another
// language. It is shared, and must not be changed. A loop is a Lambda that calls itself in tail position.
type Code struct {
	Op Op
	// Pos is where the user wrote the expression, or else the nearest one around it. It is unknown
	// throughout a procedure that a Module's Source defines.
	Pos   Position
	Value Value
	Vars  []Variable
	Parts []*Code

	// Name, Params: of a Lambda. Params has one entry for each of Vars.
	Name   string
	Params []Param
	// Keywords belong to the last Parts of a Call, in order.
	Keywords []string
}

// An Op says what a Code does.
type Op uint8

// The operations.
const (
	OpConst  Op = iota // gives Value: a literal or a builtin
	OpRef              // gives the value of Vars[0]
	OpSet              // assigns Parts[0] to Vars[0]
	OpIf               // Parts are the test and the two branches
	OpBegin            // evaluates Parts in order, for the results of the last
	OpLet              // binds Vars to the results of Parts[0], for Parts[1]; begin0 keeps several in one
	OpLetrec           // binds Vars to the first Parts, which are Lambdas that see them, for the last
	OpLambda           // makes a procedure of Vars, whose body is Parts[0]
	OpCall             // applies Parts[0] to the other Parts
)

// A Param says how a variable of a Lambda gets its argument.
type Param struct {
	Keyword  string // "" for a positional one
	Optional bool   // it is [Absent] if left out, and the body supplies the default
	Rest     bool
}

// A Variable is one binding. Variables are equal only if they are the same, whatever their names.
type Variable struct {
	local  *ir.Var
	global *vm.Cell
}

// Name is the variable's name in the script.
func (x Variable) Name() string {
	if x.IsGlobal() {
		return x.global.Name
	}
	return x.local.Name
}

// IsGlobal reports whether x belongs to a module or the prompt, and so is the same for all procedures.
func (x Variable) IsGlobal() bool { return x.global != nil }

// Code is the Lambda that made the procedure v, or nil if none did. All closures of one lambda
// give the same pointer.
func (v Value) Code() *Code {
	closure := vm.AsClosure(v.v)
	if closure == nil {
		return nil
	}
	source := closure.Proto.Source.(*compile.Source)
	if source.Public == nil {
		source.Public = loopNames{}.code(source.Lambda, Position{})
	}
	return source.Public.(*Code)
}

// Free is the present value of a variable that the Code of v uses and does not bind: one that v
// captured, or a global. It is [Absent] if the variable is not defined yet.
func (v Value) Free(x Variable) Value {
	if x.IsGlobal() {
		return Value{x.global.Value}
	}
	if closure := vm.AsClosure(v.v); closure != nil {
		for i, c := range closure.Proto.Source.(*compile.Source).Captured {
			if c.Var == x.local && c.Boxed {
				return Value{closure.Free[i].Box().Content}
			} else if c.Var == x.local {
				return Value{closure.Free[i]}
			}
		}
	}
	return Absent
}

// Builtin tells which module declares the procedure v, and by what name. Both are empty unless v is
// a declared procedure that is written in Go.
func (v Value) Builtin() (module, name string) {
	if n := vm.AsNative(v.v); n != nil && n.Library != "" {
		return n.Library, n.Name
	}
	return "", ""
}

// loopNames gives each loop back the variable that named it.
type loopNames map[*ir.Loop]Variable

func (names loopNames) code(e ir.Expr, pos Position) *Code {
	if e.Position().InScript() {
		pos = Position{e.Position()}
	}
	node := func(op Op, vars []Variable, parts ...ir.Expr) *Code {
		c := &Code{Op: op, Pos: pos, Vars: vars}
		for _, part := range parts {
			c.Parts = append(c.Parts, names.code(part, pos))
		}
		return c
	}
	enter := func(loop *ir.Loop, args []ir.Expr) *Code {
		call := node(OpCall, nil, args...)
		call.Parts = slices.Insert(call.Parts, 0, node(OpRef, []Variable{names[loop]}))
		return call
	}
	switch e := e.(type) {
	case *ir.Const:
		return &Code{Op: OpConst, Pos: pos, Value: Value{e.Value}}
	case *ir.Local:
		return node(OpRef, locals(e.Var))
	case *ir.Global:
		return node(OpRef, []Variable{{global: e.Cell}})
	case *ir.SetLocal:
		return node(OpSet, locals(e.Var), e.Value)
	case *ir.SetGlobal:
		return node(OpSet, []Variable{{global: e.Cell}}, e.Value)
	case *ir.If:
		if e.Chosen != nil {
			return names.code(e.Chosen(), pos)
		}
		return node(OpIf, nil, e.Test, e.Then, e.Else)
	case *ir.Block:
		rest := names.code(e.Body, pos)
		for _, step := range slices.Backward(e.Steps) {
			rest = prepend(step.Kind, node(OpLet, locals(step.Vars...), step.Exprs...), rest)
		}
		return rest
	case *ir.Loop:
		names[e] = Variable{local: &ir.Var{Name: e.Name}}
		c := node(OpLetrec, []Variable{names[e]},
			&ir.Lambda{Name: e.Name, Params: vm.Params{Required: len(e.Vars)}, Vars: e.Vars, Body: e.Body})
		c.Parts = append(c.Parts, enter(e, e.Inits))
		return c
	case *ir.Continue:
		return enter(e.Loop, e.Args)
	case *ir.Call:
		c := node(OpCall, nil, append([]ir.Expr{e.Fn}, e.Args...)...)
		for _, keyword := range e.Keywords {
			c.Keywords = append(c.Keywords, keyword.Name())
		}
		return c
	default:
		lambda := e.(*ir.Lambda)
		c := node(OpLambda, locals(lambda.Vars...), lambda.Body)
		c.Name, c.Params = lambda.Name, params(lambda.Params)
		return c
	}
}

// prepend puts a step of a block, which comes as a Let with no body, before the rest of that block.
func prepend(kind ir.StepKind, step, rest *Code) *Code {
	switch kind {
	case ir.Do:
		step.Op = OpBegin
	case ir.Fix:
		step.Op = OpLetrec
	case ir.Declare:
		for _, x := range step.Vars {
			undefined := &Code{Op: OpConst, Pos: step.Pos, Value: Value{value.Absent}}
			rest = &Code{Op: OpLet, Pos: step.Pos, Vars: []Variable{x}, Parts: []*Code{undefined, rest}}
		}
		return rest
	}
	step.Parts = append(step.Parts, rest)
	return step
}

func locals(vars ...*ir.Var) []Variable {
	all := make([]Variable, len(vars))
	for i, v := range vars {
		all[i].local = v
	}
	return all
}

func params(p vm.Params) []Param {
	all := append(make([]Param, p.Required), slices.Repeat([]Param{{Optional: true}}, p.Optional)...)
	for _, k := range p.Keywords {
		all = append(all, Param{Keyword: k.Keyword.Name(), Optional: !k.Required})
	}
	if p.Rest {
		all = append(all, Param{Rest: true})
	}
	return all
}
