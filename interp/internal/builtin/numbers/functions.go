package numbers

import (
	"math"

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
		decl("(exp z:number)", "Raises e to the power z.", "(exp 1) => 2.718281828459045", floatFunction(elementary.Exp, zero, one)),
		decl("(log z:number [base:number])", "The logarithm of z, natural unless base is given.", "(log 8 2) => 3.0", logarithm()),
		decl("(sin z:number)", "The sine of z radians.", "(sin 1) => 0.8414709848078965", floatFunction(elementary.Sin, zero, zero)),
		decl("(cos z:number)", "The cosine of z radians.", "(cos 1) => 0.5403023058681398", floatFunction(elementary.Cos, zero, one)),
		decl("(tan z:number)", "The tangent of z radians.", "(tan 1) => 1.5574077246549023", floatFunction(elementary.Tan, zero, zero)),
		decl("(asin z:number)", "The angle whose sine is z.", "(asin 1) => 1.5707963267948966", withinUnit(floatFunction(elementary.Asin, zero, zero))),
		decl("(acos z:number)", "The angle whose cosine is z.", "(acos -1) => 3.141592653589793", withinUnit(floatFunction(elementary.Acos, one, zero))),
		decl("(atan y:number [x:real=1])", "The angle whose tangent is y/x, in the quadrant of the point (x, y).", "(atan 1 1) => 0.7853981633974483", atan),
		decl("(real-part z:number)", "Gives z, as every number here is real.", "(real-part 2.5) => 2.5", total(identity)),
		decl("(imag-part z:number)", "Gives 0, as every number here is real.", "(imag-part 2.5) => 0", always(zero)),
		decl("(magnitude z:number)", "The absolute value of z.", "(magnitude -2) => 2", total(number.Abs)),
		decl("(angle z:number)", "Gives 0 for a positive z, and pi for a negative one.", "(angle -1) => 3.141592653589793", unary(angle)),
		decl("(make-rectangular x:real y:real)", "Gives x if y is an exact 0. There are no complex numbers.", "(make-rectangular 2 0) => 2", binary(onRealAxis)),
		decl("(make-polar magnitude:real angle:real)", "Gives magnitude if angle is an exact 0. There are no complex numbers.", "(make-polar 2 0) => 2", binary(onRealAxis)),
	}
}

func identity(v value.Value) value.Value { return v }

// floatFunction is f on any number. Its one exact result is exactResult, for exactArgument.
func floatFunction(f func(float64) float64, exactArgument, exactResult value.Value) vm.Func {
	return func(_ *vm.Machine, args []value.Value) (value.Value, error) {
		if args[0] == exactArgument {
			return exactResult, nil
		}
		return value.Float(f(number.ToFloat(args[0]))), nil
	}
}

func withinUnit(fn vm.Func) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		if math.Abs(number.ToFloat(args[0])) > 1 {
			return zero, raise(number.ErrComplex)
		}
		return fn(m, args)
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
	if base == zero && number.Sign(power) < 0 {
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
	case y == zero && x == zero:
		return zero, exn.New(exn.DivideByZero, "undefined for values 0 and 0").From("atan2")
	case y == zero:
		return angle(x)
	}
	return value.Float(elementary.Atan2(number.ToFloat(y), number.ToFloat(x))), nil
}

func angle(z value.Value) (value.Value, error) {
	switch {
	case z == zero:
		return zero, number.ErrZeroDivisor
	case isNaN(z):
		return z, nil
	case math.Signbit(number.ToFloat(z)):
		return value.Float(math.Pi), nil
	}
	return zero, nil
}

func onRealAxis(x, offAxis value.Value) (value.Value, error) {
	if offAxis != zero {
		return zero, number.ErrComplex
	}
	return x, nil
}
