package elementary

import (
	"math"
	"math/cmplx"
)

// The functions of a complex argument. On a branch cut, the sign of the zero part chooses the side. The formulas for
// the inverse functions and the tangent are those of W. Kahan's "Branch Cuts for Complex Elementary Functions", which
// neither overflow nor cancel where the textbook's do.

// ComplexExp is e to the power z.
func ComplexExp(z complex128) complex128 {
	if cmplx.IsInf(z) || cmplx.IsNaN(z) {
		return cmplx.Exp(z)
	}
	size := Exp(real(z))
	if math.IsInf(size, 0) && imag(z) != 0 { // A part may still be finite, so the size is applied in two steps.
		root := Exp(real(z) / 2)
		return complex(root*Cos(imag(z))*root, root*Sin(imag(z))*root)
	}
	return complex(size*Cos(imag(z)), scaleNonzero(Sin(imag(z)), size))
}

// ComplexLog is the natural logarithm of z, whose imaginary part is from -pi to pi.
func ComplexLog(z complex128) complex128 {
	angle := Atan2(imag(z), real(z))
	size := cmplx.Abs(z)
	if math.IsInf(size, 0) && !cmplx.IsInf(z) {
		return complex(Log(math.Hypot(real(z)/2, imag(z)/2))+math.Ln2, angle)
	}
	return complex(Log(size), angle)
}

// ComplexSinh is the hyperbolic sine of z.
func ComplexSinh(z complex128) complex128 {
	x, y := real(z), imag(z)
	return complex(math.Sinh(x)*Cos(y), scaleNonzero(Sin(y), math.Cosh(x)))
}

// ComplexCosh is the hyperbolic cosine of z.
func ComplexCosh(z complex128) complex128 {
	x, y := real(z), imag(z)
	return complex(math.Cosh(x)*Cos(y), scaleNonzero(Sin(y), math.Sinh(x)))
}

// ComplexTanh is the hyperbolic tangent of z.
func ComplexTanh(z complex128) complex128 {
	// Beyond this the real part rounds to 1, and squaring the hyperbolic sine would soon overflow.
	const saturated = 40
	x, y := real(z), imag(z)
	if math.Abs(x) > saturated {
		return complex(math.Copysign(1, x), 4*Sin(y)*Cos(y)*Exp(-2*math.Abs(x)))
	}
	tangent, sinh := Tan(y), math.Sinh(x)
	secantSquared := 1 + tangent*tangent
	divisor := 1 + secantSquared*sinh*sinh
	return complex(secantSquared*math.Sqrt(1+sinh*sinh)*sinh/divisor, tangent/divisor)
}

// ComplexSin is the sine of z.
func ComplexSin(z complex128) complex128 { return overI(ComplexSinh(timesI(z))) }

// ComplexCos is the cosine of z.
func ComplexCos(z complex128) complex128 { return ComplexCosh(timesI(z)) }

// ComplexTan is the tangent of z.
func ComplexTan(z complex128) complex128 { return overI(ComplexTanh(timesI(z))) }

// ComplexAsin is the inverse sine of z.
func ComplexAsin(z complex128) complex128 {
	if cmplx.IsInf(z) {
		return complex(Atan2(real(z), math.Abs(imag(z))), math.Copysign(math.Inf(1), imag(z)))
	}
	below, above := rootsBesideOne(z)
	return complex(Atan2(real(z), real(below*above)), math.Asinh(imag(cmplx.Conj(below)*above)))
}

// ComplexAcos is the inverse cosine of z.
func ComplexAcos(z complex128) complex128 {
	if cmplx.IsInf(z) {
		return complex(Atan2(math.Abs(imag(z)), real(z)), math.Copysign(math.Inf(1), -imag(z)))
	}
	below, above := rootsBesideOne(z)
	return complex(2*Atan2(real(below), real(above)), math.Asinh(imag(cmplx.Conj(above)*below)))
}

// ComplexAtan is the inverse tangent of z.
func ComplexAtan(z complex128) complex128 {
	x, height := real(z), math.Abs(imag(z))
	if cmplx.IsInf(z) {
		return complex(math.Copysign(math.Pi/2, x), math.Copysign(0, imag(z)))
	}
	fromPole := math.Hypot(x, 1-height)
	realPart := Atan2(2*x, (1-height)*(1+height)-x*x) / 2
	imagPart := math.Log1p(4*(height/fromPole)/fromPole) / 4
	return complex(realPart, math.Copysign(imagPart, imag(z)))
}

// rootsBesideOne gives the square roots of 1-z and 1+z, keeping the sign of a zero imaginary part.
func rootsBesideOne(z complex128) (below, above complex128) {
	return cmplx.Sqrt(complex(1-real(z), -imag(z))), cmplx.Sqrt(complex(1+real(z), imag(z)))
}

func timesI(z complex128) complex128 { return complex(-imag(z), real(z)) }

func overI(z complex128) complex128 { return complex(imag(z), -real(z)) }

// scaleNonzero is x times factor, but stays zero where the factor has overflowed.
func scaleNonzero(x, factor float64) float64 {
	if x == 0 && math.IsInf(factor, 0) {
		return x * math.Copysign(1, factor)
	}
	return x * factor
}
