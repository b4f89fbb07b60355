package kernelc

import (
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/philox"
)

func (t builtins) addMath() {
	for name := range strings.FieldsSeq("sqrt exp sin cos tan asin acos sinh cosh tanh") {
		t[name] = pure(1, 1, func(u *unit, args []value) value { return u.elementary(name, args[0]) })
	}
	for name := range strings.FieldsSeq("erf erfc rsqrt cbrt log1p expm1") {
		t[name] = floatFunction(name, 1)
	}
	t["hypot"], t["fma"] = floatFunction("hypot", 2), floatFunction("fma", 3)
	t["degrees->radians"] = unary(func(u *unit, x *number) *number { return u.call("radians", x) })
	t["radians->degrees"] = unary(func(u *unit, x *number) *number { return u.call("degrees", x) })
	t["atan"] = pure(1, 2, func(u *unit, args []value) value {
		if len(args) == 2 {
			return u.call("atan2", u.number(args[0]), u.number(args[1]))
		}
		return u.call("atan", u.number(args[0]))
	})
	t["log"] = pure(1, 2, func(u *unit, args []value) value {
		if len(args) == 2 {
			return u.operate("/", u.elementary("log", args[0]), u.elementary("log", args[1]))
		}
		return u.elementary("log", args[0])
	})
	t["expt"] = pure(2, 2, func(u *unit, args []value) value {
		base, exponent := u.numeric(args[0]), u.numeric(args[1])
		x, baseIsReal := base.(*number)
		y, exponentIsReal := exponent.(*number)
		if baseIsReal && exponentIsReal {
			return u.power(x, y)
		}
		return u.complexPower(base, exponent)
	})
	t["integer-sqrt"] = unary(func(u *unit, n *number) *number {
		t := u.divisionType(u.exactInteger(n), n)
		t.isNatural = true
		return u.newNumber(t, ir.Apply(ir.IntegerSqrt, t.held().Type(), u.convert(n, t.held())))
	})
	t.addConversions()
	for name, function := range map[string]philox.Function{
		"random-bits": philox.Bits, "random-uniform": philox.Uniform, "random-normal": philox.Normal,
	} {
		t[name] = randomFunction(function)
	}
}

func (t builtins) addConversions() {
	roundings := map[string]string{"floor": "floor", "ceiling": "ceil", "round": "rint", "truncate": "trunc"}
	for name, function := range roundings {
		t[name] = unary(func(u *unit, x *number) *number { return u.round(function, x) })
		t["exact-"+name] = unary(func(u *unit, x *number) *number { return u.toExact(u.round(function, x)) })
	}
	t["inexact->exact"] = unary((*unit).toExact)
	t.add("fl->exact-integer fl->fx", t["exact-truncate"])
	t.add("exact->inexact real->double-flonum ->fl fx->fl", pure(1, 1, func(u *unit, args []value) value {
		if z, ok := args[0].(*complexNumber); ok {
			return z
		}
		return u.toFloat(u.number(args[0]))
	}))
	t["flsingle"] = unary(func(u *unit, x *number) *number { return u.asScalar(dtype.Float, x) })
	t["as-type"] = impure(2, 2, func(u *unit, args []value) value {
		return withSources(u.asType(u.deviceType(args[0]), args[1]), sourcesOf(args[1]))
	})
}

// floatFunction is a function of OpenCL C, which gives a float on the host too.
func floatFunction(name string, arity int) builtin {
	return pure(arity, arity, func(u *unit, args []value) value {
		numbers := make([]*number, arity)
		for i, arg := range args {
			numbers[i] = u.toFloat(u.number(arg))
		}
		return u.call(name, numbers...)
	})
}

func randomFunction(f philox.Function) builtin {
	routine, result := ir.Random(f), dtype.Float
	if f == philox.Bits {
		result = dtype.UInt
	}
	// It is not pure, since the host's constant would have another type.
	return impure(1, variadic, func(u *unit, args []value) value {
		words := make([]*ir.Expr, len(args))
		for i, arg := range args {
			words[i] = u.convert(u.exactInteger(arg), dtype.ULong)
		}
		return u.newNumber(numeric(result), ir.Apply(routine, result.Type(), words...))
	})
}

// call applies a function of OpenCL C to floats. Of exact numbers the host may give an exact one, as in (sqrt 4).
func (u *unit) call(name string, args ...*number) *number {
	t := numberType{scalar: u.real, exactness: eitherExactness}
	exprs := make([]*ir.Expr, len(args))
	for i, arg := range args {
		exprs[i] = u.convert(arg, u.real)
		t.exactness = contagion(t, arg.numberType)
	}
	return u.newNumber(t, ir.Apply(ir.Builtin(name), u.real.Type(), exprs...))
}

func (u *unit) elementary(name string, v value) value {
	if z, ok := u.numeric(v).(*complexNumber); ok {
		return u.complexFunction(name, z)
	}
	return u.call(name, u.number(v))
}

func (u *unit) toFloat(x *number) *number {
	if x.isKnown {
		return u.float(x.constant.Float())
	}
	t := numeric(u.real)
	t.isWhole = x.isIntegral()
	return u.newNumber(t, u.convert(x, u.real))
}

// toExact is inexact->exact. A fraction has no other form on a device than a float.
func (u *unit) toExact(x *number) *number {
	if x.isInteger() || x.fraction != nil {
		return x
	}
	if !x.isWhole {
		return &number{numberType: numberType{scalar: x.scalar}, expr: x.expr}
	}
	t := u.growing(indexType(u.real == dtype.Double), numberType{}, numberType{})
	return u.newNumber(t, u.convert(x, t.held()))
}

func (u *unit) power(base, exponent *number) *number {
	if base.isInteger() && exponent.isInteger() && !exponent.isNatural {
		u.specialise(exponent.sources, byTraits)
	}
	t := numberType{scalar: u.real, exactness: base.exactness}
	switch {
	case exponent.is(2):
		return u.multiply(base, base)
	case base.isInteger() && exponent.isInteger() && exponent.isNatural:
		t = u.growing(u.promoted(base.scalar), base.numberType, base.numberType)
		t.isNatural = base.isNatural
		return u.newNumber(t, ir.Binary(ir.OpPow, u.convert(base, t.held()), u.convert(exponent, dtype.ULong)))
	case !exponent.isInteger() || exponent.scalar > dtype.Int:
		return u.call("pow", base, exponent)
	case exponent.is(3):
		return u.multiply(u.multiply(base, base), base)
	}
	routine := ir.Builtin("pown")
	if base.isInteger() {
		routine = ir.WholePower
	}
	return u.newNumber(t, ir.Apply(routine, u.real.Type(), u.convert(base, u.real), u.convert(exponent, dtype.Int)))
}

func (u *unit) round(function string, x *number) *number {
	if x.isIntegral() {
		return x
	}
	if x.fraction != nil {
		return u.roundFraction(function, x.fraction.numerator, x.fraction.denominator)
	}
	rounded := u.call(function, x)
	rounded.isWhole, rounded.exactness = true, x.exactness
	return rounded
}

// roundFraction rounds a / b with integers alone.
func (u *unit) roundFraction(function string, a, b *number) *number {
	q := u.quotient(a, b)
	if function == "trunc" {
		return q
	}
	s := q.held()
	divisor, zero := u.convert(b, s), ir.Int(s, 0)
	r := u.b.Let(ir.Binary(ir.OpRem, u.convert(a, s), divisor))
	// The fraction lies between q and its neighbour away from zero, unless r is 0.
	isNegative := u.b.Let(ir.Compare(ir.OpNotEqual, ir.Compare(ir.OpLess, r, zero),
		ir.Compare(ir.OpLess, divisor, zero)))
	isInexact := ir.Compare(ir.OpNotEqual, r, zero)
	var movesAway *ir.Expr
	switch function {
	case "floor":
		movesAway = ir.Both(isInexact, isNegative)
	case "ceil":
		movesAway = ir.Both(isInexact, ir.Not(isNegative))
	default:
		size := func(e *ir.Expr) *ir.Expr { return ir.Apply(ir.Builtin("abs"), ir.Unsigned(s).Type(), e) }
		toNear := u.b.Let(size(r))
		toFar := u.b.Let(ir.Binary(ir.OpSub, size(divisor), toNear))
		isOdd := ir.Compare(ir.OpNotEqual, ir.Binary(ir.OpAnd, q.expr, ir.Int(s, 1)), zero)
		movesAway = ir.Either(ir.Compare(ir.OpGreater, toNear, toFar),
			ir.Both(ir.Compare(ir.OpEqual, toNear, toFar), isOdd))
	}
	neighbour := ir.Binary(ir.OpAdd, q.expr, ir.Select(isNegative, ir.Int(s, -1), ir.Int(s, 1))).AsSafe()
	return u.newNumber(q.numberType, ir.Select(movesAway, neighbour, q.expr))
}
