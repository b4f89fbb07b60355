package kernelir

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A fragment is the text of an expression, with how tightly it holds together.
type fragment struct {
	text string
	prec precedence
}

type precedence uint8

const (
	precPostfix precedence = iota // also a name or a literal
	precUnary
	precProduct
	precSum
	precShift
	precCompare
	precBits
	precAnd
	precOr
	precChoice
)

type operator struct {
	symbol string
	prec   precedence
}

var operators = map[Op]operator{
	OpMul: {"*", precProduct}, OpDiv: {"/", precProduct}, OpRem: {"%", precProduct}, OpMod: {"%", precProduct},
	OpAdd: {"+", precSum}, OpSub: {"-", precSum}, OpShiftLeft: {"<<", precShift}, OpShiftRight: {">>", precShift},
	OpLess: {"<", precCompare}, OpLessEqual: {"<=", precCompare}, OpGreater: {">", precCompare},
	OpGreaterEqual: {">=", precCompare}, OpEqual: {"==", precCompare}, OpNotEqual: {"!=", precCompare},
	OpAnd: {"&", precBits}, OpOr: {"|", precBits}, OpXor: {"^", precBits},
}

// within is f where nothing looser than limit can stand bare.
func (f fragment) within(limit precedence) string {
	if f.prec > limit {
		return "(" + f.text + ")"
	}
	return f.text
}

// infix also brackets what C would read rightly but people might not.
func infix(a fragment, op operator, b fragment) fragment {
	left, right := op.prec, op.prec-1
	switch op.prec {
	case precShift, precBits:
		left, right = precUnary, precUnary
	case precCompare:
		left, right = precSum, precSum
	case precAnd, precOr:
		left, right = precCompare, precCompare
		if a.prec == op.prec {
			left = op.prec
		}
		if b.prec == op.prec {
			right = op.prec
		}
	}
	return fragment{a.within(left) + " " + op.symbol + " " + b.within(right), op.prec}
}

func prefix(symbol string, f fragment) fragment {
	return fragment{symbol + f.within(precPostfix), precUnary}
}

func cast(s dtype.Scalar, f fragment) fragment {
	return fragment{"(" + s.String() + ")" + f.within(precUnary), precUnary}
}

func call(name string, args ...string) fragment {
	return fragment{name + "(" + strings.Join(args, ", ") + ")", precPostfix}
}

var integerSuffixes = map[dtype.Scalar]string{dtype.UInt: "u", dtype.Long: "L", dtype.ULong: "UL"}

func literal(e *Expr) fragment {
	var text string
	switch s, n := e.Scalar(), int64(e.bits); {
	case s == dtype.Bool:
		text = strconv.FormatBool(n != 0)
	case s.IsFloat():
		return floatLiteral(math.Float64frombits(e.bits), s)
	case s < dtype.Int:
		return cast(s, literal(Int(dtype.Int, n)))
	case s.IsUnsigned():
		text = strconv.FormatUint(e.bits, 10) + integerSuffixes[s]
	case n == rangeOf(e.Type).low: // its digits alone would not fit the type
		text = strings.ToUpper(s.String()) + "_MIN"
	case n < 0:
		return prefix("-", literal(Int(s, -n)))
	default:
		text = strconv.FormatInt(n, 10) + integerSuffixes[s]
	}
	return fragment{text, precPostfix}
}

func floatLiteral(x float64, s dtype.Scalar) fragment {
	special := fragment{"INFINITY", precPostfix}
	switch {
	case math.IsNaN(x):
		special.text = "NAN"
	case math.Signbit(x):
		return prefix("-", floatLiteral(-x, s))
	case !math.IsInf(x, 0):
		text := strconv.FormatFloat(x, 'g', -1, 8*s.Size())
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if s == dtype.Float {
			text += "f"
		}
		return fragment{text, precPostfix}
	}
	if s == dtype.Double {
		return cast(s, special)
	}
	return special
}

func (p *bodyPrinter) arguments(args []*Expr) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = p.expr(arg).text
	}
	return texts
}

func (p *bodyPrinter) apply(r *Routine, args ...*Expr) fragment {
	texts := p.arguments(args)
	name := p.routine(r, args)
	if r.spell != nil {
		return fragment{r.spell(texts), precPostfix}
	}
	return call(name, texts...)
}

func (p *bodyPrinter) expr(e *Expr) fragment {
	if e.Type == dtype.Double.Type() {
		p.require("cl_khr_fp64")
	}
	switch e.Op {
	case OpConst:
		return literal(e)
	case OpRef, OpWritable:
		return fragment{p.name(e.Var), precPostfix}
	case OpNot:
		return prefix("!", p.expr(e.Args[0]))
	case OpSelect:
		return p.choice(e)
	case OpConvert:
		return p.conversion(e)
	case OpReinterpret:
		return call("as_"+e.Type.Name, p.expr(e.Args[0]).text)
	case OpMember:
		return p.member(e)
	case OpCompose:
		return p.composition(e)
	case OpLoad, OpStore, OpAtomic:
		return p.access(e)
	case OpWorkItem:
		return cast(e.Scalar(), call(Query(e.Index).String(), p.expr(e.Args[0]).text))
	case OpApply:
		return p.apply(e.Routine, e.Args...)
	case OpCall:
		args := p.arguments(e.Args)
		return call(p.function(e.Func), args...)
	}
	return p.arithmetic(e)
}

// wraps reports whether e is a signed operation that must be spelled without a sign.
func wraps(e *Expr) bool { return OpAdd <= e.Op && e.Op <= OpMul && isSigned(e.Type) && !e.Safe }

func (p *bodyPrinter) arithmetic(e *Expr) fragment {
	if r := routineFor(e); r != nil {
		return p.apply(r, e.Args...)
	}
	switch {
	case wraps(e):
		return cast(e.Scalar(), p.withoutSign(e))
	case e.Op == OpNeg:
		return prefix("-", p.expr(e.Args[0]))
	case e.Op == OpComplement:
		return prefix("~", p.operand(e.Args[0]))
	case e.Op == OpAbs:
		return cast(e.Scalar(), call("abs", p.expr(e.Args[0]).text))
	}
	return infix(p.operand(e.Args[0]), operators[e.Op], p.operand(e.Args[1]))
}

var (
	floatRoutines = map[Op]*Routine{OpMin: floatMin, OpMax: floatMax, OpMod: floatModulo, OpAbs: Builtin("fabs")}
	// integerRoutines serve every integer type, and signedRoutines those operations that are not Safe.
	integerRoutines = map[Op]*Routine{
		OpMin: Builtin("min"), OpMax: Builtin("max"), OpShift: anyShift, OpPow: integerPower, OpNeg: negateInteger,
	}
	signedRoutines = map[Op]*Routine{OpDiv: wrappingQuotient, OpRem: wrappingRemainder}
)

// routineFor gives the routine that does the arithmetic of e, or nil if an operator does.
func routineFor(e *Expr) *Routine {
	switch {
	case isFloat(e.Type):
		return floatRoutines[e.Op]
	case isSigned(e.Type) && e.Op == OpMod:
		return integerModulo
	case isSigned(e.Type) && !e.Safe && signedRoutines[e.Op] != nil:
		return signedRoutines[e.Op]
	}
	return integerRoutines[e.Op]
}

// operand leaves out a widening to int, which C does itself beside an operator.
func (p *bodyPrinter) operand(e *Expr) fragment {
	if e.Op == OpConvert && e.Scalar() == dtype.Int && e.Args[0].Scalar() < dtype.Int {
		return p.expr(e.Args[0])
	}
	return p.expr(e)
}

// withoutSign gives the bits of the signed e as an unsigned integer.
func (p *bodyPrinter) withoutSign(e *Expr) fragment {
	s := Unsigned(e.Scalar())
	switch {
	case wraps(e):
		return infix(p.withoutSign(e.Args[0]), operators[e.Op], p.withoutSign(e.Args[1]))
	case e.Op == OpConst && int64(e.bits) >= 0:
		return literal(Convert(s, e))
	case e.Op == OpConvert && isInteger(e.Args[0].Type):
		return p.expr(Convert(s, e.Args[0]))
	}
	return cast(s, p.expr(e))
}

func (p *bodyPrinter) conversion(e *Expr) fragment {
	x, s := e.Args[0], e.Scalar()
	switch {
	case isFloat(x.Type) && !s.IsFloat():
		return call("convert_"+s.String()+"_sat", p.expr(x).text)
	case wraps(x) && s == Unsigned(x.Scalar()):
		return p.withoutSign(x)
	case wraps(x) && isInteger(e.Type) && s.Size() < x.Type.Size:
		return cast(s, p.withoutSign(x))
	}
	return cast(s, p.expr(x))
}

func (p *bodyPrinter) choice(e *Expr) fragment {
	test, then, otherwise := e.Args[0], e.Args[1], e.Args[2]
	and, or := operator{"&&", precAnd}, operator{"||", precOr}
	switch {
	case otherwise.isBool(false):
		return infix(p.expr(test), and, p.expr(then))
	case then.isBool(true):
		return infix(p.expr(test), or, p.expr(otherwise))
	case then.isBool(false):
		return infix(p.expr(Not(test)), and, p.expr(otherwise))
	case otherwise.isBool(true):
		return infix(p.expr(Not(test)), or, p.expr(then))
	}
	text := p.expr(test).within(precOr) + " ? " + p.expr(then).within(precOr) + " : " + p.expr(otherwise).text
	if isInteger(e.Type) && e.Scalar() < dtype.Int { // C has widened it, which would pick another overload
		return cast(e.Scalar(), fragment{text, precChoice})
	}
	return fragment{text, precChoice}
}

func (p *bodyPrinter) member(e *Expr) fragment {
	whole := e.Args[0].Type
	text, stored := p.expr(e.Args[0]).within(precPostfix), whole.Elem
	switch {
	case whole.Kind == dtype.KindStruct:
		text, stored = text+"."+fieldNames(whole)[e.Index], whole.Fields[e.Index].Type
	case whole.Kind == dtype.KindArray:
		text += fmt.Sprintf("[%d]", e.Index)
	case whole.Len <= len("xyzw"):
		text += "." + "xyzw"[e.Index:e.Index+1]
	default:
		text += fmt.Sprintf(".s%x", e.Index)
	}
	return p.fromStored(stored, fragment{text, precPostfix})
}

// fromStored is the value of a t whose form in memory is f.
func (p *bodyPrinter) fromStored(t *dtype.Type, f fragment) fragment {
	switch t {
	case dtype.Half.Type():
		return call(p.routine(fromHalf, []*Expr{Int(dtype.UShort, 0)}), f.text)
	case dtype.Bool.Type():
		return infix(f, operators[OpNotEqual], literal(Int(dtype.Int, 0)))
	}
	return f
}

// toStored is the form in memory of e, as a part of the type t.
func (p *bodyPrinter) toStored(t *dtype.Type, e *Expr) string {
	switch {
	case t == dtype.Half.Type():
		return p.apply(toHalf, e).text
	case e.Op == OpCompose && !t.Builtin():
		return "{" + p.parts(e) + "}"
	}
	return p.expr(e).text
}

func (p *bodyPrinter) parts(e *Expr) string {
	texts := make([]string, len(e.Args))
	for i, t := range PartTypes(e.Type) {
		texts[i] = p.toStored(t, e.Args[i])
	}
	return strings.Join(texts, ", ")
}

func (p *bodyPrinter) composition(e *Expr) fragment {
	if e.Type.Builtin() {
		return fragment{"(" + p.storedType(e.Type) + ")(" + p.parts(e) + ")", precUnary}
	}
	return fragment{"(" + p.storedType(e.Type) + "){" + p.parts(e) + "}", precUnary}
}

func (p *bodyPrinter) access(e *Expr) fragment {
	array := e.Args[0].Var
	name, index := p.name(array), p.operand(e.Args[1]).text
	element := fragment{name + "[" + index + "]", precPostfix}
	isHalf := array.Type == dtype.Half.Type()
	if isHalf && array.Space != Global {
		name = "(" + spaceNames[array.Space] + " half *)" + name
	}
	switch {
	case e.Op == OpAtomic:
		operands := p.arguments(e.Args[2:])
		routine := p.routine(atomicRoutine(AtomicOp(e.Index), array), e.Args)
		return call(routine, append([]string{"&" + element.text}, operands...)...)
	case e.Op == OpLoad && isHalf:
		return call("vload_half", index, name)
	case e.Op == OpLoad:
		return p.fromStored(array.Type, element)
	case isHalf:
		return call("vstore_half", p.expr(e.Args[2]).text, index, name)
	}
	return fragment{element.text + " = " + p.expr(e.Args[2]).text, precChoice}
}
