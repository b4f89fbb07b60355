package kernelc

import (
	"slices"

	"github.com/clrepl/clrepl/internal/lispstruct"
	"github.com/clrepl/clrepl/interp"
)

// An Expression is a part of a procedure's code, to be compiled as a function of some of its own parts. The procedure
// gives its other free variables their values. This is what fuse asks for.
type Expression struct {
	Code     *interp.Code
	Operands []Operand
}

// An Operand is a part of an Expression that is not evaluated, since the function's argument Arg stands for it.
type Operand struct {
	Code *interp.Code
	Arg  int
}

// ArgFor is the number of the argument that stands for code, or -1.
func (x *Expression) ArgFor(code *interp.Code) int {
	for _, o := range x.Operands {
		if o.Code == code {
			return o.Arg
		}
	}
	return -1
}

func (x *Expression) equals(y *Expression) bool {
	return x.Code == y.Code && slices.Equal(x.Operands, y.Operands)
}

// HasBuiltin reports whether a device can run the builtin with this name.
func HasBuiltin(name string) bool {
	_, ok := allBuiltins()[name]
	return ok
}

// IsAccessor reports whether f gives a field of a struct.
func IsAccessor(f interp.Value) bool {
	role, _, _ := lispStructs.RoleOf(f)
	return role == lispstruct.Accessor
}

// Advice that ends an error in a fuse.
const (
	NameItFirst     = "\n  compute it before the fuse, and use a variable for it"
	hintToNameArray = "\n  fuse takes elements only from arrays that its own expression names; " +
		"put this one in a variable, and use that there"
	hintToIndexVariable = "\n  fuse has put one element in place of the array; " +
		"index the array's own variable, or let the procedure capture it"
)

// expressionClosure makes the requested Expression the body of a procedure, which sees the variables of the first
// capture.
func (u *unit) expressionClosure() *closure {
	if u.expression == nil { // the same in every pass, since what they learn is kept by its address
		code := u.request.Expression.Code
		u.expression = &interp.Code{Op: interp.OpLambda, Pos: code.Pos, Parts: []*interp.Code{code}}
	}
	return &closure{lambda: u.expression, env: &env{owner: 0}}
}

// operandName is the name in C for argument i of an Expression, or "" if it stands for no variable.
func (x *Expression) operandName(i int) string {
	for _, o := range x.Operands {
		if o.Arg == i && o.Code.Op == interp.OpRef {
			return o.Code.Vars[0].Name()
		}
	}
	return ""
}

// addFuse makes a fuse within device code its own expression, as it is wherever no variable holds an array.
func (t builtins) addFuse() {
	t["fuse"] = builtin{least: 1, most: 1, write: func(u *unit, c invocation) value {
		return u.apply(c.args[0], nil, c.at.nth(0), c.tail)
	}}
}

// checkCount speaks up if a for counts to an element of a fuse's array, as it was likely meant to run over that array.
func (u *unit) checkCount(n *number) {
	if !n.isElement || !slices.Contains(u.operands, value(n)) {
		return
	}
	if !n.isInteger() {
		u.failIn("on a device this needs a count, but gets %s%s", n.describe(), hintToIndexVariable)
	}
	u.warn("this counts up to one element, and does not run over the array; if that is meant, write in-range%s",
		hintToIndexVariable)
}

// inFuse is hint if an Expression is being compiled, and otherwise "".
func (u *unit) inFuse(hint string) string {
	if u.request.Expression.Code == nil {
		return ""
	}
	return hint
}
