package compile

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A primitive is a builtin that has an instruction. A call is bound to a builtin when it is
// compiled, as in Racket, so no instruction needs to guard against redefinition.
type primitive struct {
	op    vm.Op
	flags vm.Flags
	arity int
	// implied is the second operand of a builtin, such as add1, that takes only the first.
	implied *value.Value
	mirror  vm.Op      // gives the same answer with the operands swapped; 0 if none does
	chains  bool       // (op a b c) is (op (op a b) c)
	kinds   vm.KindSet // for OpIfKind
}

func (p primitive) isTest() bool { return p.op >= vm.OpIfLess }

func binary(op, mirror vm.Op) primitive { return primitive{op: op, mirror: mirror, arity: 2} }

func chain(op, mirror vm.Op) primitive {
	return primitive{op: op, mirror: mirror, arity: 2, chains: true}
}

func unary(op vm.Op) primitive { return primitive{op: op, arity: 1} }

func against(op vm.Op, v value.Value) primitive { return primitive{op: op, arity: 1, implied: &v} }

func kindTest(kinds vm.KindSet) primitive { return primitive{op: vm.OpIfKind, arity: 1, kinds: kinds} }

func findPrimitive(name string) (primitive, bool) {
	name = strings.TrimPrefix(name, "unsafe-")
	if p, ok := numericPrimitive(name); ok {
		return p, true
	}
	if prefix := name[:min(2, len(name))]; prefix == "fl" || prefix == "fx" {
		if p, ok := numericPrimitive(name[2:]); ok {
			if p.flags = vm.FlonumOnly; prefix == "fx" {
				p.flags = vm.FixnumOnly
			}
			return p, true
		}
	}
	return otherPrimitive(name)
}

// numericPrimitive knows the builtins that have fl or fx forms.
func numericPrimitive(name string) (primitive, bool) {
	switch name {
	case "+":
		return chain(vm.OpAdd, vm.OpAdd), true
	case "-":
		return chain(vm.OpSub, 0), true
	case "*":
		return chain(vm.OpMul, vm.OpMul), true
	case "/":
		return chain(vm.OpDiv, 0), true
	case "quotient":
		return binary(vm.OpQuotient, 0), true
	case "remainder":
		return binary(vm.OpRemainder, 0), true
	case "modulo":
		return binary(vm.OpModulo, 0), true
	case "sqrt":
		return unary(vm.OpSqrt), true
	case "abs":
		return unary(vm.OpAbs), true
	case "<":
		return binary(vm.OpIfLess, vm.OpIfGreater), true
	case ">":
		return binary(vm.OpIfGreater, vm.OpIfLess), true
	case "<=":
		return binary(vm.OpIfAtMost, vm.OpIfAtLeast), true
	case ">=":
		return binary(vm.OpIfAtLeast, vm.OpIfAtMost), true
	case "=":
		return binary(vm.OpIfNumEqual, vm.OpIfNumEqual), true
	}
	return primitive{}, false
}

func otherPrimitive(name string) (primitive, bool) {
	var p primitive
	switch name {
	case "add1":
		p = against(vm.OpAdd, value.Int(1))
	case "sub1":
		p = against(vm.OpSub, value.Int(1))
	case "bitwise-and", "fxand":
		p = chain(vm.OpBitAnd, vm.OpBitAnd)
	case "bitwise-ior", "fxior":
		p = chain(vm.OpBitOr, vm.OpBitOr)
	case "bitwise-xor", "fxxor":
		p = chain(vm.OpBitXor, vm.OpBitXor)
	case "arithmetic-shift":
		p = binary(vm.OpShift, 0)
	case "exact->inexact", "->fl", "fx->fl", "real->double-flonum":
		p = unary(vm.OpToFloat)
	case "cons":
		p = binary(vm.OpCons, 0)
	case "car":
		p = unary(vm.OpCar)
	case "cdr":
		p = unary(vm.OpCdr)
	case "vector-ref", "vector*-ref":
		p = binary(vm.OpVectorRef, 0)
	case "flvector-ref":
		p = binary(vm.OpFlVectorRef, 0)
	case "bytes-ref":
		p = binary(vm.OpBytesRef, 0)
	case "vector-length":
		p = unary(vm.OpVectorLength)
	case "vector-set!", "vector*-set!":
		p = primitive{op: vm.OpVectorSet, arity: 3}
	case "flvector-set!":
		p = primitive{op: vm.OpFlVectorSet, arity: 3}
	case "bytes-set!":
		p = primitive{op: vm.OpBytesSet, arity: 3}
	case "zero?":
		p = against(vm.OpIfNumEqual, value.Int(0))
	case "positive?":
		p = against(vm.OpIfGreater, value.Int(0))
	case "negative?":
		p = against(vm.OpIfLess, value.Int(0))
	case "even?":
		p = unary(vm.OpIfEven)
	case "odd?":
		p = unary(vm.OpIfOdd)
	case "eq?":
		p = binary(vm.OpIfEq, vm.OpIfEq)
	case "char=?":
		p = binary(vm.OpIfCharEqual, vm.OpIfCharEqual)
	case "not":
		p = against(vm.OpIfEq, value.False)
	case "null?", "empty?":
		p = against(vm.OpIfEq, value.Null)
	case "%done?":
		p = against(vm.OpIfEq, value.Absent)
	case "pair?", "cons?":
		p = kindTest(1 << value.KindPair)
	case "number?":
		p = kindTest(vm.Numbers)
	case "real?":
		p = kindTest(vm.Reals)
	case "exact-integer?":
		p = kindTest(vm.ExactIntegers)
	case "symbol?":
		p = kindTest(1 << value.KindSymbol)
	case "string?":
		p = kindTest(1 << value.KindString)
	case "vector?":
		p = kindTest(1 << value.KindVector)
	default:
		return p, false
	}
	return p, true
}

func (f *function) primitiveOf(e *ir.Call) (primitive, bool) {
	name := ir.BuiltinName(e.Fn)
	if name == "" || len(e.Keywords) > 0 {
		return primitive{}, false
	}
	if (name == "equal?" || name == "eqv?") && len(e.Args) == 2 && (f.onlyEqualsItself(e.Args[0]) || f.onlyEqualsItself(e.Args[1])) {
		name = "eq?"
	}
	p, ok := findPrimitive(name)
	return p, ok && (len(e.Args) == p.arity || p.chains && len(e.Args) > p.arity)
}

func (f *function) onlyEqualsItself(e ir.Expr) bool {
	const kinds = 1<<value.KindFixnum | 1<<value.KindSymbol | 1<<value.KindChar | 1<<value.KindBool | 1<<value.KindNull | 1<<value.KindKeyword
	c, ok := f.constant(e)
	return ok && kinds&(vm.KindSet(1)<<c.Kind()) != 0
}

// inline compiles a call of a builtin without a call, where it can.
func (f *function) inline(e *ir.Call, t target) bool {
	if f.inlineResults(e, t) {
		return true
	}
	p, ok := f.primitiveOf(e)
	switch {
	case !ok:
		return false
	case p.isTest():
		f.conditional(&ir.If{At: e.At, Test: e, Then: &ir.Const{At: e.At, Value: value.True}, Else: &ir.Const{At: e.At, Value: value.False}}, t)
	case p.arity == 3:
		instr := vm.Instr{Op: p.op, B: f.operand(e.Args[0], e.Args[1:]...), C: f.operand(e.Args[1], e.Args[2]), A: f.operand(e.Args[2])}
		f.emitPrimitive(instr, e, p)
		f.give(value.Void, t, e.Pos)
	default:
		f.compute(e, p, t)
	}
	return true
}

// inlineResults handles values and void, which need not be called when their receiver is in sight.
func (f *function) inlineResults(e *ir.Call, t target) bool {
	name := ir.BuiltinName(e.Fn)
	switch {
	case len(e.Keywords) > 0:
		return false
	case name == "void" && len(e.Args) == 0:
		f.give(value.Void, t, e.Pos)
	case name != "values":
		return false
	case len(e.Args) == 1 && t.use == single:
		f.compile(e.Args[0], t)
	case len(e.Args) == 1 || t.use == dropped:
		for _, arg := range e.Args {
			f.finish(f.operand(arg), t, e.Pos)
		}
	case t.use == several && t.count == len(e.Args):
		for i, arg := range e.Args {
			f.compile(arg, into(t.register+register(i)*vm.RegisterSize))
		}
	default:
		return false
	}
	return true
}

func (f *function) compute(e *ir.Call, p primitive, t target) {
	to := f.resultRegister(t)
	instr := f.operands(p, e.Args[:p.arity])
	if rest := e.Args[p.arity:]; len(rest) > 0 {
		sofar := f.allocate(1)
		for _, arg := range rest {
			instr.A = sofar
			f.emitPrimitive(instr, e, p)
			f.top = sofar + vm.RegisterSize
			instr = vm.Instr{Op: p.op, B: sofar}
			f.secondOperand(&instr, arg)
		}
	}
	instr.A = to
	f.emitPrimitive(instr, e, p)
	f.finish(to, t, e.Pos)
}

// isInlineTest reports whether e is a call of a predicate that has an instruction.
func (f *function) isInlineTest(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok {
		return false
	}
	p, ok := f.primitiveOf(call)
	return ok && p.isTest()
}

func (f *function) inlineTest(e *ir.Call, when bool, l *label) bool {
	p, ok := f.primitiveOf(e)
	if !ok || !p.isTest() {
		return false
	}
	if ir.BuiltinName(e.Fn) == "not" {
		f.branch(e.Args[0], !when, l)
		return true
	}
	instr := f.operands(p, e.Args)
	instr.When = when
	*l = append(*l, f.emitPrimitive(instr, e, p))
	return true
}

// operands evaluates the one or two args of p, and gives its instruction but for A.
func (f *function) operands(p primitive, args []ir.Expr) vm.Instr {
	instr := vm.Instr{Op: p.op, C: int32(p.kinds)}
	if p.implied != nil {
		args = []ir.Expr{args[0], &ir.Const{Value: *p.implied}}
	}
	if _, first := f.constant(args[0]); first && p.mirror != 0 {
		args = []ir.Expr{args[1], args[0]}
		instr.Op, instr.Flags = p.mirror, vm.Swapped
	}
	instr.B = f.operand(args[0], args[1:]...)
	if len(args) == 2 {
		f.secondOperand(&instr, args[1])
	}
	return instr
}

func (f *function) secondOperand(instr *vm.Instr, e ir.Expr) {
	if c, ok := f.constant(e); ok {
		instr.Op++
		instr.K = c
		instr.Flags |= vm.ConstOperand
	} else {
		instr.C = f.operand(e)
	}
}

func (f *function) emitPrimitive(instr vm.Instr, e *ir.Call, p primitive) int {
	instr.Flags |= p.flags
	return f.emitNoted(instr, vm.Note{Pos: e.Pos, Builtin: vm.AsNative(e.Fn.(*ir.Const).Value), Operands: p.arity})
}
