package numbers

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/number/elementary"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func mathDecls() []library.Decl {
	decls := []library.Decl{
		{Sig: "pi", Doc: "The ratio of a circle's circumference to its diameter.", Example: "pi => 3.141592653589793", Make: library.Constant(value.Float(math.Pi))},
		decl("(sqr z:number)", "Multiplies z by itself.", "(sqr 7) => 49", func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return compute(m, number.Multiply, args[0], args[0])
		}),
		decl("(sgn x:real)", "The sign of x: -1, 0 or 1, as a float if x is one.", "(sgn -2.5) => -1.0", total(sign)),
		decl("(conjugate z:number)", "Negates the imaginary part of z.", "(conjugate 2+3i) => 2-3i", total(number.Conjugate)),
		decl("(sinh z:number)", "The hyperbolic sine of z.", "(sinh 1) => 1.1752011936438014",
			function{onReal: sinh, onComplex: elementary.ComplexSinh}.call),
		decl("(cosh z:number)", "The hyperbolic cosine of z.", "(cosh 1) => 1.5430806348152437",
			function{onReal: cosh, onComplex: elementary.ComplexCosh, exactResult: value.Float(1)}.call),
		decl("(tanh z:number)", "The hyperbolic tangent of z.", "(tanh 1) => 0.7615941559557649",
			function{onReal: math.Tanh, onComplex: elementary.ComplexTanh}.call),
		decl("(degrees->radians x:real)", "Converts an angle to radians.", "(degrees->radians 180) => 3.141592653589793",
			function{onReal: func(x float64) float64 { return x * (math.Pi / 180) }}.call),
		decl("(radians->degrees x:real)", "Converts an angle to degrees.", "(radians->degrees pi) => 180.0",
			function{onReal: func(x float64) float64 { return x * (180 / math.Pi) }}.call),
		decl("(order-of-magnitude x:real)", "The exponent of the largest power of ten that is at most x.", "(order-of-magnitude 999) => 2", orderOfMagnitude),
		decl("(nan? x:real)", "Whether x is +nan.0.", "(nan? (/ 0.0 0.0)) => #t", library.Predicate(isNaN)),
		decl("(infinite? x:real)", "Whether x is +inf.0 or -inf.0.", "(infinite? -inf.0) => #t", library.Predicate(func(x value.Value) bool { return !number.IsFinite(x) && !isNaN(x) })),
		decl("(natural? v)", "Whether v is an exact integer from 0 up.", "(natural? 0) => #t", signed(number.IsExactInteger, 0, 1)),
		decl("(positive-integer? v)", "Whether v is a whole number above 0.", "(positive-integer? 2.0) => #t", signed(isInteger, 1, 1)),
		decl("(negative-integer? v)", "Whether v is a whole number below 0.", "(negative-integer? -2) => #t", signed(isInteger, -1, -1)),
		decl("(nonnegative-integer? v)", "Whether v is a whole number from 0 up.", "(nonnegative-integer? 0) => #t", signed(isInteger, 0, 1)),
		decl("(nonpositive-integer? v)", "Whether v is a whole number from 0 down.", "(nonpositive-integer? 1) => #f", signed(isInteger, -1, 0)),
	}
	for _, r := range roundings {
		decls = append(decls, decl("(exact-"+r.name+" x:rational)", "Rounds x "+r.direction+". The result is exact.",
			fmt.Sprintf("(exact-%s -2.5) => %d", r.name, r.ofExample), total(func(x value.Value) value.Value { return number.Exact(r.Round(x)) })))
	}
	return decls
}

func sign(x value.Value) value.Value {
	switch s := number.Sign(x); {
	case s == 0:
		return x
	case x.IsFlonum():
		return value.Float(float64(s))
	default:
		return value.Int(s)
	}
}

// sinh and cosh go by their definitions, as Racket's do, and so give the same digits.
func sinh(x float64) float64 {
	const cancelsBelow = 0.13
	if math.Abs(x) < cancelsBelow {
		return math.Sinh(x)
	}
	return (elementary.Exp(x) - elementary.Exp(-x)) / 2
}

func cosh(x float64) float64 { return (elementary.Exp(x) + elementary.Exp(-x)) / 2 }

func orderOfMagnitude(m *vm.Machine, args []value.Value) (value.Value, error) {
	x := args[0]
	if number.Sign(x) <= 0 || !number.IsFinite(x) {
		return zero, vm.WrongType("(and/c (>/c 0.0) (not/c +inf.0))", x)
	}
	return await(m, number.Bits(x), func() (value.Value, error) {
		log, _ := number.Log(x) // x is positive
		nearest := int64(math.Round(number.ToFloat(log) / math.Ln10))
		power, err := number.Power(value.Int(10), value.Int(nearest))
		if order, _ := number.Compare(x, power); order < 0 {
			nearest--
		}
		return value.Int(nearest), err
	})
}
