package numbers

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/number/elementary"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func functionDecls() []library.Decl {
	return []library.Decl{
		decl("(sqrt z:number)", "The square root of z, exact if z is an exact square.", "(sqrt 9/4) => 3/2", unary(number.Sqrt)),
		decl("(integer-sqrt n:integer)", "The square root of n, rounded down.", "(integer-sqrt 17) => 4", unary(number.IntegerSqrt)),
		decl("(integer-sqrt/remainder n:integer)", "The square root of n rounded down, and what its square lacks of n.",
			"(call-with-values (λ () (integer-sqrt/remainder 17)) list) => '(4 1)", unary(rootAndRemainder)),
		decl("(expt base:number power:number)", "Raises base to power. An exact base and an exact integer power give an exact result.", "(expt 2 70) => 1180591620717411303424", expt),
		decl("(exp z:number)", "Raises e to the power z.", "(exp 1) => 2.718281828459045",
			function{onReal: elementary.Exp, onComplex: elementary.ComplexExp, exactResult: one}.call),
		decl("(log z:number [base:number])", "The logarithm of z, natural unless base is given.", "(log 8 2) => 3.0", logarithm()),
		decl("(sin z:number)", "The sine of z radians.", "(sin 1) => 0.8414709848078965",
			function{onReal: elementary.Sin, onComplex: elementary.ComplexSin}.call),
		decl("(cos z:number)", "The cosine of z radians.", "(cos 1) => 0.5403023058681398",
			function{onReal: elementary.Cos, onComplex: elementary.ComplexCos, exactResult: one}.call),
		decl("(tan z:number)", "The tangent of z radians.", "(tan 1) => 1.5574077246549023",
			function{onReal: elementary.Tan, onComplex: elementary.ComplexTan}.call),
		decl("(asin z:number)", "The angle whose sine is z.", "(asin 1) => 1.5707963267948966",
			function{onReal: elementary.Asin, onComplex: elementary.ComplexAsin, realWithinUnit: true}.call),
		decl("(acos z:number)", "The angle whose cosine is z.", "(acos -1) => 3.141592653589793",
			function{onReal: elementary.Acos, onComplex: elementary.ComplexAcos, realWithinUnit: true, exactArgument: one}.call),
		decl("(atan y:number [x:real=1])", "The angle whose tangent is y/x, in the quadrant of the point (x, y).", "(atan 1 1) => 0.7853981633974483", atan),
	}
}

func rootAndRemainder(n value.Value) (value.Value, error) {
	root, err := number.IntegerSqrt(n)
	if err != nil {
		return zero, err
	}
	square, err := number.Multiply(root, root)
	if err != nil {
		return zero, err
	}
	rest, err := number.Subtract(n, square)
	return value.Values(root, rest), err
}

func expt(m *vm.Machine, args []value.Value) (value.Value, error) {
	base, power := args[0], args[1]
	if base == zero && (power.IsComplex() && number.Sign(realPart(power)) == 0 || number.Sign(realPart(power)) < 0) {
		return zero, exn.New(exn.DivideByZero, "undefined for values 0 and %s", vm.Describe(power))
	}
	if size := number.PowerBits(base, power); size > 64 {
		return await(m, size, func() (value.Value, error) { return number.Power(base, power) })
	}
	return compute(m, number.Power, base, power)
}

func logarithm() vm.Func {
	natural := unary(number.Log)
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		result, err := natural(m, args)
		if err != nil || args[1] == value.Absent {
			return result, err
		}
		scale, err := natural(m, args[1:])
		if err != nil {
			return zero, err
		}
		return compute(m, number.Divide, result, scale)
	}
}

func atan(_ *vm.Machine, args []value.Value) (value.Value, error) {
	y, x := args[0], args[1].Or(one)
	switch {
	case y.IsComplex() && args[1] != value.Absent:
		return zero, vm.WrongType("real?", y)
	case y.IsComplex() && realPart(y) == zero && number.Abs(imagPart(y)) == one:
		return zero, exn.New(exn.DivideByZero, "undefined for %s", vm.Describe(y))
	case y.IsComplex():
		return number.FromComplex(elementary.ComplexAtan(number.ToComplex(y))), nil
	case y == zero && x == zero:
		return zero, exn.New(exn.DivideByZero, "undefined for values 0 and 0").From("atan2")
	case y == zero:
		return angle(x)
	}
	return value.Float(elementary.Atan2(number.ToFloat(y), number.ToFloat(x))), nil
}
