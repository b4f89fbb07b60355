package kernelc

import (
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

func (t table) addMath() {
	for name := range strings.FieldsSeq("sqrt exp sin cos tan asin acos sinh cosh tanh") {
		t[name] = unary(func(u *unit, x val) val { return u.realFunction(name, x) })
	}
	t["degrees->radians"] = unary(func(u *unit, x val) val { return u.realFunction("radians", x) })
	t["radians->degrees"] = unary(func(u *unit, x val) val { return u.realFunction("degrees", x) })
	t["atan"] = pure(1, 2, func(u *unit, args []val) val {
		if len(args) == 2 {
			return u.realFunction("atan2", args...)
		}
		return u.realFunction("atan", args...)
	})
	t["log"] = pure(1, 2, func(u *unit, args []val) val {
		if len(args) == 2 {
			return u.divide(u.realFunction("log", args[0]), u.realFunction("log", args[1]))
		}
		return u.realFunction("log", args...)
	})
	t["expt"] = dyadic((*unit).power)
	t["integer-sqrt"] = unary(func(u *unit, n val) val {
		s := u.promoted(u.exactInteger(n).scalar)
		return integerOf(s, true, u.helper("integer-sqrt", s, `$T $F($U n)
{
	$U root = 0;
	for ($U bit = ($U)1 << ($B / 2 - 1); bit != 0; bit >>= 1)
		if ((root | bit) * (root | bit) <= n)
			root |= bit;
	return root;
}`, n.expr))
	})
	for name, function := range map[string]string{"floor": "floor", "ceiling": "ceil", "round": "rint", "truncate": "trunc"} {
		t[name] = unary(func(u *unit, x val) val { return u.round(function, x) })
		t["exact-"+name] = unary(func(u *unit, x val) val { return u.exact(u.round(function, x)) })
	}
	t["inexact->exact"] = unary((*unit).exact)
	t["fl->exact-integer"], t["fl->fx"] = t["exact-truncate"], t["exact-truncate"]
	for name := range strings.FieldsSeq("exact->inexact real->double-flonum ->fl fx->fl") {
		t[name] = unary(func(u *unit, x val) val {
			return val{typ: typ{kind: number, scalar: u.real, whole: x.isWhole()}, expr: u.convert(x, u.real)}
		})
	}
	t["flsingle"] = unary(func(u *unit, x val) val { return u.asType(dtype.Float, x) })
	t["as-type"] = impure(2, 2, func(u *unit, args []val) val { return u.asType(u.scalarType(args[0]), u.number(args[1])) })
}

func (u *unit) realFunction(name string, args ...val) val {
	exprs := make([]expr, len(args))
	for i, arg := range args {
		exprs[i] = u.convert(u.number(arg), u.real)
	}
	return val{typ: numeric(u.real), expr: call(name, exprs...)}
}

func (u *unit) power(base, exponent val) val {
	if base.isInteger() && exponent.isInteger() && !exponent.natural {
		u.specialise(exponent, bySign)
	}
	switch {
	case exponent.is(2):
		return u.square(base)
	case base.isInteger() && exponent.isInteger() && exponent.natural:
		s := u.promoted(base.scalar)
		return integerOf(s, base.natural && !u.wraps, u.helper("expt", s, `$T $F($U base, ulong exponent)
{
	$U result = 1;
	for (; exponent != 0; exponent >>= 1, base *= base)
		if (exponent & 1)
			result *= base;
	return result;
}`, base.expr, exponent.expr))
	case exponent.isInteger() && exponent.scalar <= dtype.Int:
		if base.isInteger() { // pown is not exact where it could be
			return val{typ: numeric(u.real), expr: u.helper("expt", u.real, `$T $F($T base, int exponent)
{
	$T result = 1;
	for (uint n = abs(exponent); n != 0; n >>= 1, base *= base)
		if (n & 1)
			result *= base;
	return exponent < 0 ? 1 / result : result;
}`, base.expr, exponent.expr)}
		}
		if exponent.is(3) {
			base = u.settle(base, "base")
			return u.multiply(u.square(base), base)
		}
		return val{typ: numeric(u.real), expr: call("pown", u.convert(base, u.real), u.convert(exponent, dtype.Int))}
	}
	return u.realFunction("pow", base, exponent)
}

// roundedUp is what each way to round adds to the floor q of a quotient. The
// remainder r has the sign of the divisor b.
var roundedUp = map[string]string{
	"ceil": " + (r != 0)",
	"rint": " + (abs(r) > abs(b - r) || (r == b - r && (q & 1)))",
}

func (u *unit) round(function string, x val) val {
	switch {
	case x.isWhole():
		return x
	case x.items == nil:
		return wholeFloat(u.real, u.realFunction(function, x).expr)
	}
	a, b := x.items[0], x.items[1]
	s, isNatural := u.commonOf(a, b), a.natural && b.natural
	if function == "trunc" || function == "floor" && isNatural {
		return u.quotient(a, b)
	}
	return integerOf(s, isNatural, u.helper(function+"-ratio", s, `$T $F($T a, $T b)
{
	$T q = a / b, r = a % b;
	if (r != 0 && (r < 0) != (b < 0)) {
		q--;
		r += b;
	}
	return q`+roundedUp[function]+`;
}`, a.expr, b.expr))
}

// exact is inexact->exact. A fraction has no other form on a device than a float.
func (u *unit) exact(x val) val {
	if !x.whole {
		return x
	}
	return u.asType(indexType(u.real == dtype.Double), x)
}

func (u *unit) scalarType(name val) dtype.Scalar {
	t, ok := dtype.Lookup(name.constant.Text())
	if !ok || name.constant.Kind() != interp.KindSymbol || t.Kind != dtype.KindScalar {
		u.mismatch(name, "the name of a scalar type, such as 'float")
	}
	u.admit(t.Scalar)
	return t.Scalar
}

func (u *unit) asType(s dtype.Scalar, x val) val {
	if !s.IsFloat() && s.Size() <= x.scalar.Size() && x.mayOverflow() {
		u.needWrapping()
	}
	v := val{typ: numeric(s), expr: u.convert(x, s)}
	v.whole = s.IsFloat() && x.isWhole()
	v.natural = v.natural || x.natural && !s.IsFloat() && (s > x.scalar || x.fits(s))
	if s == dtype.Half {
		v.expr = u.helper("to-half", u.real, `float $F($T x)
{
	ushort bits;
	vstore_half(x, 0, (half *)&bits);
	return vload_half(0, (half *)&bits);
}`, u.convert(x, u.real))
	}
	return v
}
