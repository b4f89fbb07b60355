package kernelc

import (
	"github.com/clrepl/clrepl/internal/dtype"
)

func (t table) addBits() {
	for name, op := range map[string]string{"bitwise-and": "&", "bitwise-ior": "|", "bitwise-xor": "^"} {
		t[name] = folding(0, func(u *unit, a, b val) val { return u.bitwise(a, op, b) })
	}
	t["bitwise-not"] = unary(func(u *unit, n val) val {
		s := signed(u.promoted(u.exactInteger(n).scalar))
		return integerOf(s, false, prefix("~", u.operand(n, s)))
	})
	t["arithmetic-shift"], t["fxlshift"] = dyadic((*unit).shift), dyadic((*unit).shift)
	t["fxrshift"] = dyadic((*unit).shiftRight)
	t["bitwise-bit-set?"] = dyadic(func(u *unit, n, bit val) val {
		return u.compare(u.bitwise(u.shiftRight(n, bit), "&", u.integer(1)), "!=", u.integer(0))
	})
	t["bitwise-bit-field"] = pure(3, 3, func(u *unit, args []val) val {
		n, start := u.exactInteger(args[0]), u.settle(u.exactInteger(args[1]), "start")
		width := u.subtract(u.exactInteger(args[2]), start)
		ones := integerOf(u.promoted(n.scalar), false, cast(u.promoted(n.scalar), atom("-1")))
		above := u.shift(ones, width)
		return u.bitwise(u.shiftRight(n, start), "&", integerOf(above.scalar, false, prefix("~", above.expr)))
	})
	t["integer-length"] = unary(func(u *unit, n val) val {
		s := u.promoted(u.exactInteger(n).scalar)
		return integerOf(dtype.Int, true, u.helper("integer-length", s, "int $F($T n) { return $B - clz(n < 0 ? ~n : n); }", n.expr))
	})
	t["fxpopcount"] = unary(func(u *unit, n val) val {
		return integerOf(dtype.Int, true, cast(dtype.Int, call("popcount", u.exactInteger(n).expr)))
	})
	t["fxpopcount32"], t["fxpopcount16"] = t["fxpopcount"], t["fxpopcount"]
}

func (u *unit) bitwise(a val, op string, b val) val {
	s := u.commonOf(u.exactInteger(a), u.exactInteger(b))
	if a.mayOverflow() || b.mayOverflow() {
		u.needWrapping()
	}
	isNatural := a.natural && b.natural || op == "&" && (a.natural || b.natural)
	return integerOf(s, isNatural, binary(u.operand(a, s), op, u.operand(b, s)))
}

func (u *unit) shiftRight(n, count val) val {
	if count = u.exactInteger(count); count.fits(dtype.Int) {
		return u.shift(n, u.integer(-count.constant.Int()))
	}
	return u.shift(n, u.negate(count))
}

// shift is arithmetic-shift. C's takes the count modulo the width.
func (u *unit) shift(n, count val) val {
	s := u.promoted(u.exactInteger(n).scalar)
	if !u.exactInteger(count).fits(dtype.Int) {
		return integerOf(s, false, u.helper("shift", s, `$T $F($T n, long count)
{
	if (count >= 0)
		return count < $B ? ($U)n << count : 0;
	return count > -$B ? n >> -count : n < 0 ? -1 : 0;
}`, n.expr, count.expr))
	}
	by := count.constant.Int()
	if by >= bitsOf(dtype.Int) {
		s = max(s, dtype.Long)
	}
	switch bits := bitsOf(s); {
	case by >= bits || by <= -bits && n.natural:
		return integerOf(s, true, spell(u.integer(0).constant, s))
	case by >= 0:
		return integerOf(s, false, binary(u.operand(n, s), "<<", u.integer(by).expr))
	default:
		return integerOf(s, n.natural, binary(u.operand(n, s), ">>", u.integer(min(-by, bits-1)).expr))
	}
}
