package number

import (
	"math"
	"math/big"
	"math/cmplx"

	"github.com/clrepl/clrepl/interp/internal/number/elementary"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Complex arithmetic is done on the parts with the operations for real numbers. So exact numbers stay exact, and the
// exact 0 that is a real number's imaginary part leaves infinities and signed zeros alone, as in Racket.

// Rectangular is the number with the real parts x and y. It is x if y is an exact 0, and inexact if either part is.
func Rectangular(x, y value.Value) value.Value {
	if y == zero {
		return x
	}
	if x.IsFlonum() != y.IsFlonum() {
		x, y = Inexact(x), Inexact(y)
	}
	return (&value.Complex{Real: x, Imag: y}).Value()
}

// Polar is the number with the given real magnitude and angle.
func Polar(magnitude, angle value.Value) value.Value {
	if angle == zero || magnitude == zero {
		return magnitude
	}
	size, radians := ToFloat(magnitude), ToFloat(angle)
	return FromComplex(complex(size*elementary.Cos(radians), size*elementary.Sin(radians)))
}

// FromComplex is z as an inexact complex number.
func FromComplex(z complex128) value.Value {
	return Rectangular(value.Float(real(z)), value.Float(imag(z)))
}

// ToComplex is the complex128 nearest to any number.
func ToComplex(v value.Value) complex128 {
	x, y := Coordinates(v)
	return complex(ToFloat(x), ToFloat(y))
}

// scaled gives the complex number v as z times 2 to an even power. That power is 0 unless v is exact, and too large or
// too small for a complex128.
func scaled(v value.Value) (z complex128, power int) {
	z = ToComplex(v)
	if IsInexact(v) || z != 0 && !cmplx.IsInf(z) {
		return z, 0
	}
	x, y := new(big.Float).SetRat(ToRat(v.Complex().Real)), new(big.Float).SetRat(ToRat(v.Complex().Imag))
	power = y.MantExp(nil)
	if x.Sign() != 0 {
		power = max(power, x.MantExp(nil))
	}
	power -= power % 2
	re, _ := x.SetMantExp(x, -power).Float64()
	im, _ := y.SetMantExp(y, -power).Float64()
	return complex(re, im), power
}

// Angle is the direction of the complex number v from 0.
func Angle(v value.Value) float64 {
	z, _ := scaled(v)
	return elementary.Atan2(imag(z), real(z))
}

// Coordinates are the real and imaginary parts of any number.
func Coordinates(v value.Value) (x, y value.Value) {
	if v.IsComplex() {
		return v.Complex().Real, v.Complex().Imag
	}
	return v, zero
}

// IsInexact reports whether the number v is made of floats.
func IsInexact(v value.Value) bool {
	x, _ := Coordinates(v)
	return x.IsFlonum()
}

// Equal is = on any two numbers.
func Equal(a, b value.Value) bool {
	if a.IsComplex() || b.IsComplex() {
		ax, ay := Coordinates(a)
		bx, by := Coordinates(b)
		return Equal(ax, bx) && Equal(ay, by)
	}
	order, ordered := Compare(a, b)
	return ordered && order == 0
}

// Conjugate reflects any number in the real axis.
func Conjugate(v value.Value) value.Value {
	x, y := Coordinates(v)
	return Rectangular(x, Negate(y))
}

// Magnitude is the distance of any number from 0. It is exact where it can be.
func Magnitude(v value.Value) (value.Value, error) {
	if !v.IsComplex() {
		return Abs(v), nil
	}
	if IsInexact(v) {
		return value.Float(cmplx.Abs(ToComplex(v))), nil
	}
	square, err := complexProduct(v, Conjugate(v))
	if err != nil {
		return zero, err
	}
	return Sqrt(square)
}

// mapParts applies f to both parts of the complex number v.
func mapParts(f func(value.Value) value.Value, v value.Value) value.Value {
	return Rectangular(f(v.Complex().Real), f(v.Complex().Imag))
}

type operation func(a, b value.Value) (value.Value, error)

// A calculation strings operations together, and keeps the first error.
type calculation struct{ err error }

func (c *calculation) do(op operation, a, b value.Value) value.Value {
	if c.err != nil {
		return zero
	}
	result, err := op(a, b)
	c.err = err
	return result
}

// partByPart adds or subtracts two numbers, of which one is complex.
func partByPart(op operation, a, b value.Value) (value.Value, error) {
	var c calculation
	ax, ay := Coordinates(a)
	bx, by := Coordinates(b)
	result := Rectangular(c.do(op, ax, bx), c.do(op, ay, by))
	return result, c.err
}

func complexProduct(a, b value.Value) (value.Value, error) {
	var c calculation
	ax, ay := Coordinates(a)
	bx, by := Coordinates(b)
	x := c.do(Subtract, c.do(Multiply, ax, bx), c.do(Multiply, ay, by))
	y := c.do(Add, c.do(Multiply, ax, by), c.do(Multiply, ay, bx))
	return Rectangular(x, y), c.err
}

func complexQuotient(a, b value.Value) (value.Value, error) {
	var c calculation
	if b.IsComplex() && (IsInexact(a) || IsInexact(b)) {
		return FromComplex(floatQuotient(ToComplex(a), ToComplex(b))), nil
	}
	if b.IsComplex() {
		conjugate := Conjugate(b)
		a, b = c.do(Multiply, a, conjugate), c.do(Multiply, b, conjugate)
	}
	x, y := Coordinates(a)
	result := Rectangular(c.do(Divide, x, b), c.do(Divide, y, b))
	return result, c.err
}

// floatQuotient is Go's division, except that dividing by zero has no direction, where Go gives an infinity.
func floatQuotient(a, b complex128) complex128 {
	if b == 0 {
		return cmplx.NaN()
	}
	return a / b
}

// complexSqrt is the root with a positive real part. It is exact where v is the square of an exact number.
func complexSqrt(v value.Value) (value.Value, error) {
	if IsInexact(v) {
		return FromComplex(cmplx.Sqrt(ToComplex(v))), nil
	}
	magnitude, err := Magnitude(v)
	if err != nil {
		return zero, err
	}
	if !magnitude.IsFlonum() {
		var c calculation
		x, y := Coordinates(v)
		two := value.Int(2)
		rootX, err := Sqrt(c.do(Divide, c.do(Add, magnitude, x), two))
		if err != nil {
			return zero, err
		}
		if !rootX.IsFlonum() {
			rootY := c.do(Divide, y, c.do(Multiply, rootX, two))
			return Rectangular(rootX, rootY), c.err
		}
	}
	z, power := scaled(v)
	root := cmplx.Sqrt(z)
	return FromComplex(complex(math.Ldexp(real(root), power/2), math.Ldexp(imag(root), power/2))), nil
}

// complexLog is the logarithm of a complex or a negative number.
func complexLog(v value.Value) (value.Value, error) {
	if v.IsComplex() {
		z, power := scaled(v)
		logarithm := elementary.ComplexLog(z)
		return FromComplex(complex(real(logarithm)+float64(power)*math.Ln2, imag(logarithm))), nil
	}
	x, err := Log(Negate(v))
	return Rectangular(x, value.Float(math.Pi)), err
}

// complexPower is Power where an argument or the result is complex.
func complexPower(base, exponent value.Value) (value.Value, error) {
	growth, _ := Coordinates(exponent)
	switch {
	case base == zero && Sign(growth) > 0:
		return zero, nil
	case base == zero:
		return zero, ErrZeroDivisor
	case base.IsFlonum() && base.Float() == 0 && Sign(growth) >= 0:
		return value.Float(0), nil
	case IsExactInteger(exponent) && !IsInexact(base):
		return exactComplexPower(base, exponent)
	case isHalf(exponent):
		return Sqrt(base)
	}
	logarithm, err := Log(base)
	if err != nil {
		return zero, err
	}
	product, err := Multiply(exponent, logarithm)
	return FromComplex(elementary.ComplexExp(ToComplex(product))), err
}

func isHalf(v value.Value) bool { return v.Is(value.KindRatnum) && v.Rat().Cmp(big.NewRat(1, 2)) == 0 }

// exactComplexPower squares and multiplies.
func exactComplexPower(base, exponent value.Value) (value.Value, error) {
	var c calculation
	times, result := ToBig(Abs(exponent)), one
	for bit := times.BitLen() - 1; bit >= 0 && c.err == nil; bit-- {
		result = c.do(Multiply, result, result)
		if times.Bit(bit) == 1 {
			result = c.do(Multiply, result, base)
		}
	}
	if Sign(exponent) < 0 {
		result = c.do(Divide, one, result)
	}
	return result, c.err
}
