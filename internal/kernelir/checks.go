package kernelir

import "github.com/clrepl/clrepl/internal/dtype"

// A checker is an operation on certain types, for which a program has one checking function.
type checker struct {
	op       Op
	from, to *dtype.Type
}

var checkerNames = map[Op]string{
	OpAdd: "add", OpSub: "subtract", OpMul: "multiply", OpDiv: "quotient", OpRem: "remainder", OpMod: "modulo",
	OpShiftLeft: "shift-left", OpShift: "shift", OpPow: "expt", OpNeg: "negate", OpAbs: "abs", OpConvert: "convert",
}

// addChecks replaces each operation that may go wrong by a call of a function that reports if it does.
func (p *Program) addChecks(body []*Stmt) {
	var check func(e *Expr) *Expr
	check = func(e *Expr) *Expr {
		e = e.mapArgs(check)
		if e.Place == 0 || !mayDivideByZero(e) && !mayOverflow(e) && !mayLoseDigits(e) {
			return e
		}
		site := Site{Kind: Overflow, Place: e.Place, Type: e.Type}
		if mayLoseDigits(e) {
			site.Kind = LostDigits
		}
		args := append([]*Expr{p.newSite(site)}, e.Args...)
		if isDivision(e) {
			args = append(args, p.newSite(Site{Kind: DivisionByZero, Place: e.Place}))
		}
		return Call(p.checkerFor(e), args...)
	}
	walk(body, func(s *Stmt) { s.rewrite(check) })
}

// CheckDigits warns if result, which is the float sum, difference or product of x and y, stands for an exact number
// and has been rounded to another integer.
func (b *Builder) CheckDigits(op Op, result, x, y *Expr) {
	s := result.Scalar()
	var wasRounded *Expr
	if op == OpMul {
		wasRounded = Compare(OpNotEqual, Apply(Builtin("fma"), result.Type, x, y, Unary(OpNeg, result)), Float(s, 0))
	} else {
		if op == OpSub {
			y = Unary(OpNeg, y)
		}
		// Taking the larger term from the sum is exact, and leaves the smaller only if the sum was.
		wasRounded = Either(Compare(OpNotEqual, Binary(OpSub, result, x), y),
			Compare(OpNotEqual, Binary(OpSub, result, y), x))
	}
	isLarge := Compare(OpGreaterEqual, Unary(OpAbs, result), Float(s, float64(wholeNumbersOf(s).high)))
	b.If(Both(isLarge, wasRounded), func() {
		b.warn(b.newSite(Site{Kind: LostDigits, Place: b.Place, Type: result.Type}))
	}, nil)
}

func isDivision(e *Expr) bool { return isInteger(e.Type) && OpDiv <= e.Op && e.Op <= OpMod }

func mayDivideByZero(e *Expr) bool {
	return isDivision(e) && (e.Args[1].Op != OpConst || e.Args[1].isInt(0))
}

func mayOverflow(e *Expr) bool {
	return !e.Safe && isSigned(e.Type) && checkerNames[e.Op] != "" && e.Op != OpRem && e.Op != OpMod &&
		e.Args[0].Scalar() != dtype.Bool
}

func mayLoseDigits(e *Expr) bool {
	return !e.Safe && e.Op == OpConvert && isFloat(e.Type) && isInteger(e.Args[0].Type)
}

// checkerFor gives the function that does the operation of e. It takes a site for its warning, the operands, and for
// a division a site for its fault.
func (p *Program) checkerFor(e *Expr) *Func {
	key := checker{e.Op, e.Args[0].Type, e.Type}
	if f := p.checkers[key]; f != nil {
		return f
	}
	params := []*Var{{Name: "site", Type: dtype.Int.Type()}}
	var operands []*Expr
	for i, arg := range e.Args {
		v := &Var{Name: string(rune('a' + i)), Type: arg.Type}
		params, operands = append(params, v), append(operands, Ref(v))
	}
	b := p.NewBuilder()
	if isDivision(e) {
		site := &Var{Name: "zero-site", Type: dtype.Int.Type()}
		params = append(params, site)
		b.If(Compare(OpEqual, operands[1], Int(e.Scalar(), 0)), func() {
			b.record(claimFault, Ref(site), nil)
			b.Return()
		}, nil)
	}
	result := b.Named("result", node(e.Op, e.Type, 0, operands...))
	b.If(wentWrong(e.Op, result, operands), func() { b.warn(Ref(params[0])) }, nil)
	b.Return(result)

	f := b.Finish("checked-"+checkerNames[e.Op]+"-"+key.from.Name, params, []*dtype.Type{e.Type})
	if p.checkers == nil {
		p.checkers = map[checker]*Func{}
	}
	p.checkers[key] = f
	return f
}

// wentWrong is the test that result is not the true result of op.
func wentWrong(op Op, result *Expr, operands []*Expr) *Expr {
	if op == OpConvert {
		return conversionChanged(result, operands[0])
	}
	if !isSigned(result.Type) {
		return Bool(false)
	}
	s, a, b := result.Scalar(), operands[0], operands[len(operands)-1]
	isNegative := func(e *Expr) *Expr { return Compare(OpLess, e, Int(s, 0)) }
	isLeast := Compare(OpEqual, a, Int(s, rangeOf(result.Type).low))
	switch op {
	case OpAdd:
		return isNegative(Binary(OpAnd, Binary(OpXor, a, result), Binary(OpXor, b, result)))
	case OpSub:
		return isNegative(Binary(OpAnd, Binary(OpXor, a, b), Binary(OpXor, a, result)))
	case OpMul:
		sign := Binary(OpShiftRight, result, Int(dtype.Int, int64(8*s.Size()-1)))
		return Compare(OpNotEqual, Apply(Builtin("mul_hi"), a.Type, a, b), sign)
	case OpDiv:
		return Both(isLeast, Compare(OpEqual, b, Int(s, -1)))
	case OpNeg, OpAbs:
		return isLeast
	case OpShiftLeft:
		return Compare(OpNotEqual, Binary(OpShiftRight, result, b), a)
	case OpShift:
		shiftedBack := Binary(OpShift, result, Unary(OpNeg, b))
		return Both(Compare(OpGreater, b, Int(dtype.Long, 0)), Compare(OpNotEqual, shiftedBack, a))
	case OpPow:
		return Apply(powerOverflows, dtype.Bool.Type(), a, b)
	}
	return Bool(false)
}

func conversionChanged(result, x *Expr) *Expr {
	from := x.Scalar()
	if from.IsFloat() {
		limit := -float64(rangeOf(result.Type).low)
		return Either(Compare(OpGreaterEqual, x, Float(from, limit)), Compare(OpLess, x, Float(from, -limit)))
	}
	changed := Compare(OpNotEqual, Convert(from, result), x)
	if isFloat(result.Type) {
		// The greatest integer may be rounded up and saturate back to itself.
		_, greatest := from.Range()
		return Either(changed, Compare(OpGreaterEqual, result, Float(result.Scalar(), float64(greatest)+1)))
	}
	if from.IsUnsigned() {
		return Either(changed, Compare(OpLess, result, Int(result.Scalar(), 0)))
	}
	return changed
}
