package kernelc

import (
	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
)

// An operation is one of + - * /, on real and complex numbers.
type operation struct {
	onReals   func(u *unit, a, b *number) *number
	onComplex func(u *unit, a, b value) value
	// alone is what it does with one argument, or nil if it gives that.
	alone func(u *unit, x value) value
}

func operationFor(name string) operation {
	switch name {
	case "+":
		return operation{(*unit).add, (*unit).addComplex, nil}
	case "-":
		return operation{(*unit).subtract, (*unit).subtractComplex, (*unit).negateAny}
	case "*":
		return operation{(*unit).multiply, (*unit).multiplyComplex, nil}
	}
	return operation{(*unit).divide, (*unit).divideComplex, func(u *unit, x value) value {
		return u.operate("/", u.integer(1), x)
	}}
}

// operate applies + - * or / to one or more numbers.
func (u *unit) operate(name string, args ...value) value {
	op, result := operationFor(name), u.numeric(args[0])
	if len(args) == 1 && op.alone != nil {
		return op.alone(u, result)
	}
	for _, arg := range args[1:] {
		arg = u.numeric(arg)
		a, aIsReal := result.(*number)
		b, bIsReal := arg.(*number)
		if aIsReal && bIsReal {
			result = op.onReals(u, a, b)
		} else {
			result = op.onComplex(u, result, arg)
		}
	}
	return result
}

func (t builtins) addArithmetic() {
	for name, least := range map[string]int{"+": 0, "*": 0, "-": 1, "/": 1} {
		t[name] = pure(least, variadic, func(u *unit, args []value) value { return u.operate(name, args...) })
	}
	t["add1"] = pure(1, 1, func(u *unit, args []value) value { return u.operate("+", args[0], u.integer(1)) })
	t["sub1"] = pure(1, 1, func(u *unit, args []value) value { return u.operate("-", args[0], u.integer(1)) })
	t["sqr"] = pure(1, 1, func(u *unit, args []value) value { return u.operate("*", args[0], args[0]) })
	t["quotient"] = dyadic((*unit).quotient)
	t["remainder"] = dyadic((*unit).remainder)
	t["modulo"] = dyadic((*unit).modulo)
	t["quotient/remainder"] = impure(2, 2, func(u *unit, args []value) value {
		a, b := u.number(args[0]), u.number(args[1])
		return &tuple{kind: severalKind, items: []value{u.quotient(a, b), u.remainder(a, b)}}
	})
	t["min"] = folding(1, (*unit).min)
	t["max"] = folding(1, (*unit).max)
	t["clamp"] = pure(3, 3, func(u *unit, args []value) value {
		return u.min(u.max(u.number(args[0]), u.number(args[1])), u.number(args[2]))
	})
	t["abs"] = unary((*unit).abs)
	t["sgn"] = unary((*unit).sign)
	t["gcd"] = absoluteIfAlone(folding(0, (*unit).gcd))
	t["lcm"] = absoluteIfAlone(folding(0, func(u *unit, a, b *number) *number {
		return u.abs(u.multiply(u.quotient(a, u.max(u.gcd(a, b), u.integer(1))), b))
	}))
}

func absoluteIfAlone(b builtin) builtin {
	return pure(b.least, b.most, func(u *unit, args []value) value {
		if len(args) == 1 {
			return u.abs(u.number(args[0]))
		}
		return b.write(u, invocation{args: args})
	})
}

// stepped is the type for a sum or a difference in s.
func (u *unit) stepped(s dtype.Scalar, a, b *number) numberType {
	t := u.growing(s, a.numberType, b.numberType)
	if t.growth == grown && min(a.growth, b.growth) == unitStep && max(a.growth, b.growth) <= counting {
		t.growth = counting
	}
	return t
}

func (u *unit) add(a, b *number) *number {
	t := u.stepped(u.commonOf(a, b), a, b)
	t.isNatural = a.isNatural && b.isNatural
	return u.binary(ir.OpAdd, t, a, b)
}

// signed is s, or a type that also holds its negatives if there is one.
func signed(s dtype.Scalar) dtype.Scalar {
	if s == dtype.UInt {
		return dtype.Long
	}
	return s
}

func (u *unit) subtract(a, b *number) *number {
	return u.binary(ir.OpSub, u.stepped(signed(u.commonOf(a, b)), a, b), a, b)
}

func (u *unit) multiply(a, b *number) *number {
	s := u.commonOf(a, b)
	if a.scalar == dtype.UShort && b.scalar == dtype.UShort {
		s = dtype.UInt // an int would overflow
	}
	t := u.growing(s, a.numberType, b.numberType)
	t.isNatural = a.isNatural && b.isNatural
	return u.binary(ir.OpMul, t, a, b)
}

func (u *unit) negate(x *number) *number {
	t := u.growing(signed(u.promoted(x.scalar)), x.numberType, x.numberType)
	return u.newNumber(t, ir.Unary(ir.OpNeg, u.convert(x, t.held())))
}

func (u *unit) divide(a, b *number) *number {
	if a.isInteger() && b.isInteger() {
		return u.ratio(a, b)
	}
	return u.binary(ir.OpDiv, numberType{scalar: u.real, exactness: contagion(a.numberType, b.numberType)}, a, b)
}

// ratio divides integers. It keeps them, so that rounding the result is exact, as on the host.
func (u *unit) ratio(a, b *number) *number {
	n := u.newNumber(numberType{scalar: u.real},
		ir.Apply(ir.Ratio, u.real.Type(), u.convert(a, u.real), u.convert(b, u.real)))
	n.fraction = &fraction{a, b}
	return n
}

// divisionType is the type for a whole quotient or a remainder.
func (u *unit) divisionType(a, b *number) numberType {
	t := bounded(u.commonOf(a, b), a.numberType, b.numberType)
	t.isWhole = !t.isInteger()
	return t
}

func (u *unit) quotient(a, b *number) *number {
	t := u.divisionType(a, b)
	if !t.isInteger() {
		multiple := u.subtract(a, u.remainder(a, b))
		return u.newNumber(t, u.call("rint", u.divide(multiple, b)).expr)
	}
	t.isNatural = a.isNatural && b.isNatural
	return u.binary(ir.OpDiv, t, a, b)
}

func (u *unit) remainder(a, b *number) *number {
	t := u.divisionType(a, b)
	if !t.isInteger() {
		return u.newNumber(t, u.call("fmod", a, b).expr)
	}
	t.isNatural = a.isNatural
	return u.below(u.binary(ir.OpRem, t, a, b), b)
}

func (u *unit) modulo(a, b *number) *number {
	t := u.divisionType(a, b)
	t.isNatural = b.isNatural
	return u.below(u.binary(ir.OpMod, t, a, b), b)
}

// below is n, which is no larger than limit, back in its narrow type if limit has not outgrown that.
func (u *unit) below(n, limit *number) *number {
	if n.growth < counting || limit.growth >= counting {
		return n
	}
	t := n.numberType
	t.growth = plain
	return u.newNumber(t, ir.Convert(t.held(), n.expr).AsSafe())
}

func (u *unit) min(a, b *number) *number { return u.extreme(ir.OpMin, ir.OpLess, a, b) }
func (u *unit) max(a, b *number) *number { return u.extreme(ir.OpMax, ir.OpGreater, a, b) }

func (u *unit) extreme(op, order ir.Op, a, b *number) *number {
	s := u.commonOf(a, b)
	if a.scalar == b.scalar && !a.isKnown && !b.isKnown {
		s = a.scalar
	}
	t := bounded(s, a.numberType, b.numberType)
	t.isNatural = a.isNatural && b.isNatural || op == ir.OpMax && (a.isNatural || b.isNatural)
	if s != dtype.ULong || a.isNatural && b.isNatural {
		return u.binary(op, t, a, b)
	}
	if op == ir.OpMin { // no type holds both, but one holds the result
		t.scalar = dtype.Long
	}
	first, second := u.convert(a, t.scalar).AsSafe(), u.convert(b, t.scalar).AsSafe()
	return u.newNumber(t, ir.Select(u.compare(order, a, b).expr, first, second))
}

func (u *unit) abs(x *number) *number {
	if x.scalar.IsUnsigned() {
		return x
	}
	t := bounded(u.promoted(x.scalar), x.numberType, x.numberType)
	t.isNatural = true
	return u.newNumber(t, ir.Unary(ir.OpAbs, u.convert(x, t.held())))
}

func (u *unit) sign(x *number) *number {
	t := bounded(u.promoted(x.scalar), x.numberType, x.numberType)
	t.isNatural, t.isWhole = x.isNatural, !t.isInteger()
	s, zero := t.held(), u.integer(0)
	notPositive := ir.Select(u.compare(ir.OpLess, x, zero).expr, ir.Int(s, -1), u.convert(x, s))
	return u.newNumber(t, ir.Select(u.compare(ir.OpGreater, x, zero).expr, ir.Int(s, 1), notPositive))
}

func (u *unit) gcd(a, b *number) *number {
	t := u.divisionType(u.exactInteger(a), u.exactInteger(b))
	t.isNatural = true
	if t.scalar == dtype.ULong {
		a, b = u.abs(a), u.abs(b)
	}
	return u.newNumber(t, ir.Apply(ir.GCD, t.held().Type(), u.convert(a, t.held()), u.convert(b, t.held())))
}
