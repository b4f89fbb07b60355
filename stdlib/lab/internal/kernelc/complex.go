package kernelc

import (
	"math"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
)

func (t builtins) addComplex() {
	t["make-rectangular"] = dyadic(func(u *unit, re, im *number) value {
		if im.is(0) {
			return re
		}
		return u.rectangular(re, im)
	})
	t["make-polar"] = dyadic((*unit).polar)
	part := func(name string, ofReal func(u *unit, x *number) value, ofComplex func(u *unit, z *complexNumber) value) {
		t[name] = pure(1, 1, func(u *unit, args []value) value {
			v := u.numeric(args[0])
			if z, ok := v.(*complexNumber); ok {
				return ofComplex(u, z)
			}
			return ofReal(u, v.(*number))
		})
	}
	unchanged := func(_ *unit, x *number) value { return x }
	part("real-part", unchanged, func(_ *unit, z *complexNumber) value { return z.re })
	part("imag-part", func(u *unit, _ *number) value { return u.integer(0) },
		func(_ *unit, z *complexNumber) value { return z.im })
	part("magnitude", func(u *unit, x *number) value { return u.abs(x) },
		func(u *unit, z *complexNumber) value { return u.call("hypot", z.re, z.im) })
	part("angle", func(u *unit, x *number) value { return u.call("atan2", u.integer(0), x) },
		func(u *unit, z *complexNumber) value { return u.call("atan2", z.im, z.re) })
	part("conjugate", unchanged, func(u *unit, z *complexNumber) value { return u.rectangular(z.re, u.negate(z.im)) })
}

func (u *unit) rectangular(re, im *number) *complexNumber {
	return &complexNumber{u.toFloat(re), u.toFloat(im)}
}

func (u *unit) polar(magnitude, angle *number) *complexNumber {
	return u.rectangular(u.multiply(magnitude, u.call("cos", angle)), u.multiply(magnitude, u.call("sin", angle)))
}

// asComplex is the real or complex number v.
func (u *unit) asComplex(v value) *complexNumber {
	if x, ok := v.(*number); ok {
		return u.rectangular(x, u.integer(0))
	}
	return v.(*complexNumber)
}

// In the four operations, at least one operand is complex. A real one has an exact 0 for its imaginary part, as on
// the host, so that part takes no arithmetic.

func (u *unit) addComplex(a, b value) value {
	if _, ok := a.(*number); ok {
		a, b = b, a
	}
	z := a.(*complexNumber)
	if x, ok := b.(*number); ok {
		return u.rectangular(u.add(z.re, x), z.im)
	}
	w := b.(*complexNumber)
	return u.rectangular(u.add(z.re, w.re), u.add(z.im, w.im))
}

func (u *unit) subtractComplex(a, b value) value {
	if x, ok := b.(*number); ok {
		z := a.(*complexNumber)
		return u.rectangular(u.subtract(z.re, x), z.im)
	}
	w := b.(*complexNumber)
	if x, ok := a.(*number); ok {
		return u.rectangular(u.subtract(x, w.re), u.negate(w.im))
	}
	z := a.(*complexNumber)
	return u.rectangular(u.subtract(z.re, w.re), u.subtract(z.im, w.im))
}

func (u *unit) negateAny(v value) value {
	if z, ok := v.(*complexNumber); ok {
		return u.rectangular(u.negate(z.re), u.negate(z.im))
	}
	return u.negate(v.(*number))
}

func (u *unit) multiplyComplex(a, b value) value {
	if _, ok := a.(*number); ok {
		a, b = b, a
	}
	z := a.(*complexNumber)
	if x, ok := b.(*number); ok {
		return u.rectangular(u.multiply(z.re, x), u.multiply(z.im, x))
	}
	w := b.(*complexNumber)
	return u.rectangular(
		u.subtract(u.multiply(z.re, w.re), u.multiply(z.im, w.im)),
		u.add(u.multiply(z.re, w.im), u.multiply(z.im, w.re)))
}

func (u *unit) divideComplex(a, b value) value {
	if x, ok := b.(*number); ok {
		z := a.(*complexNumber)
		return u.rectangular(u.divide(z.re, x), u.divide(z.im, x))
	}
	// The divisor is scaled to about 1 first, or its square might overflow.
	w := b.(*complexNumber)
	scale := u.call("fmax", u.abs(w.re), u.abs(w.im))
	re, im := u.divide(w.re, scale), u.divide(w.im, scale)
	norm := u.add(u.multiply(re, w.re), u.multiply(im, w.im))
	return u.divideComplex(u.multiplyComplex(a, u.rectangular(re, u.negate(im))), norm)
}

func (u *unit) complexFunction(name string, z *complexNumber) value {
	product := func(ofRe, ofIm string) *number { return u.multiply(u.call(ofRe, z.re), u.call(ofIm, z.im)) }
	switch name {
	case "exp":
		return u.polar(u.call("exp", z.re), z.im)
	case "log":
		return u.rectangular(u.call("log", u.call("hypot", z.re, z.im)), u.call("atan2", z.im, z.re))
	case "sqrt":
		return u.complexRoot(z)
	case "sin":
		return u.rectangular(product("sin", "cosh"), product("cos", "sinh"))
	case "cos":
		return u.rectangular(product("cos", "cosh"), u.negate(product("sin", "sinh")))
	case "sinh":
		return u.rectangular(product("sinh", "cos"), product("cosh", "sin"))
	case "cosh":
		return u.rectangular(product("cosh", "cos"), product("sinh", "sin"))
	case "tanh":
		return u.complexTanh(z)
	case "tan":
		turned := u.complexTanh(u.rectangular(u.negate(z.im), z.re))
		return u.rectangular(turned.im, u.negate(turned.re))
	}
	u.mismatch(z, "a real number")
	return nil
}

// complexTanh uses the sum of tanh x and i tan y, which does not overflow for a large x as sinh and cosh would.
func (u *unit) complexTanh(z *complexNumber) *complexNumber {
	x, y := u.call("tanh", z.re), u.call("tan", z.im)
	return u.divideComplex(u.rectangular(x, y), u.rectangular(u.integer(1), u.multiply(x, y))).(*complexNumber)
}

// complexRoot finds the larger part first, which takes no difference of nearly equal numbers.
func (u *unit) complexRoot(z *complexNumber) value {
	half, zero := u.float(0.5), u.float(0)
	larger := u.call("sqrt", u.add(u.multiply(half, u.abs(z.re)), u.multiply(half, u.call("hypot", z.re, z.im))))
	smaller := u.choose(u.compare(ir.OpEqual, larger, zero), always(zero), func() value {
		return u.divide(u.multiply(half, u.abs(z.im)), larger)
	}).(*number)
	withSign := func(re, im *number) func() value {
		return func() value { return u.rectangular(re, u.call("copysign", im, z.im)) }
	}
	return u.choose(u.compare(ir.OpLess, z.re, zero), withSign(smaller, larger), withSign(larger, smaller))
}

// maxMultiplied is the greatest literal exponent that is done by multiplying, which is faster and more exact.
const maxMultiplied = 1024

func (u *unit) complexPower(base, exponent value) value {
	if n, ok := exponent.(*number); ok && n.fits(dtype.Int) && math.Abs(n.constant.Float()) <= maxMultiplied {
		return u.wholeComplexPower(base, n.constant.Int())
	}
	isZero := func(v value) *boolean { return u.compareAny(ir.OpEqual, v, u.integer(0)) }
	ofZero := func() value { return u.choose(isZero(exponent), always(u.float(1)), always(u.float(0))) }
	return u.choose(isZero(base), ofZero, func() value {
		return u.elementary("exp", u.operate("*", exponent, u.complexFunction("log", u.asComplex(base))))
	})
}

func (u *unit) wholeComplexPower(base value, n int) value {
	switch {
	case n < 0:
		return u.operate("/", u.wholeComplexPower(base, -n))
	case n == 0:
		return u.integer(1)
	case n == 1:
		return base
	case n%2 == 1:
		return u.operate("*", u.wholeComplexPower(base, n-1), base)
	}
	return u.wholeComplexPower(u.operate("*", base, base), n/2)
}
