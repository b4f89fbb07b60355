package numbers

import (
	"math"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func complexDecls() []library.Decl {
	return []library.Decl{
		decl("(make-rectangular x:real y:real)", "The number x+yi, which is x if y is an exact 0.",
			"(make-rectangular 2 -3) => 2-3i", construct(number.Rectangular)),
		decl("(make-polar magnitude:real angle:real)", "The number at a distance from 0, and an angle in radians.",
			"(make-polar 2 0.0) => 2.0+0.0i", construct(number.Polar)),
		decl("(real-part z:number)", "The real part of z.", "(real-part 2.5+1.0i) => 2.5", total(realPart)),
		decl("(imag-part z:number)", "The imaginary part of z, which is an exact 0 for a real number.",
			"(imag-part 2-3i) => -3", total(imagPart)),
		decl("(magnitude z:number)", "The distance of z from 0.", "(magnitude 3+4i) => 5", unary(number.Magnitude)),
		decl("(angle z:number)", "The direction of z from 0, in radians from -pi to pi.",
			"(angle -1) => 3.141592653589793", unary(angle)),
	}
}

func construct(build func(a, b value.Value) value.Value) vm.Func {
	return binary(func(a, b value.Value) (value.Value, error) { return build(a, b), nil })
}

func realPart(z value.Value) value.Value {
	x, _ := number.Coordinates(z)
	return x
}

func imagPart(z value.Value) value.Value {
	_, y := number.Coordinates(z)
	return y
}

func angle(z value.Value) (value.Value, error) {
	switch {
	case z == zero:
		return zero, number.ErrZeroDivisor
	case z.IsComplex():
		return value.Float(number.Angle(z)), nil
	case isNaN(z):
		return z, nil
	case math.Signbit(number.ToFloat(z)):
		return value.Float(math.Pi), nil
	}
	return zero, nil
}

// A function is an elementary function of any number.
type function struct {
	onReal    func(float64) float64
	onComplex func(complex128) complex128
	// exactResult is the function's one exact result, which it gives for exactArgument. Both are 0 unless set.
	exactArgument, exactResult value.Value
	// realWithinUnit marks asin and acos, whose result is complex for a real argument beyond 1 or -1.
	realWithinUnit bool
}

func (f function) call(_ *vm.Machine, args []value.Value) (value.Value, error) {
	z := args[0]
	if z == f.exactArgument {
		return f.exactResult, nil
	}
	if z.IsComplex() {
		return number.FromComplex(f.onComplex(number.ToComplex(z))), nil
	}
	x := number.ToFloat(z)
	if f.realWithinUnit && math.Abs(x) > 1 {
		// Racket takes the branch cut's lower side on the right, and its upper side on the left.
		return number.FromComplex(f.onComplex(complex(x, math.Copysign(0, -x)))), nil
	}
	return value.Float(f.onReal(x)), nil
}
