package philox

import "math"

// OpenCL lets log, sqrt, sin and division be some units off in the last place, and each driver differently. Only
// products and fused multiply-adds are the same everywhere, so the normal distribution is computed from those alone.
// philox.cl has the same steps in the same order.

// Normal is a number from the standard normal distribution, by the Box-Muller transform. It lies within ±6.7.
func (b Block) Normal() float32 {
	uniform := float32(b[0]|1) * 0x1p-32                // above 0, up to 1
	quarterTurns := float32(int32(b[1])>>7|1) * 0x1p-24 // between -1 and 1
	radius := squareRoot(minusTwiceLog(uniform))
	return radius * (quarterTurns * polynomial(sineTerms[:], quarterTurns*quarterTurns))
}

// These polynomials interpolate their functions at Chebyshev points, and start with the highest power.
var (
	// logTerms give -2 log(1+x) / x for 1+x from √½ to √2.
	logTerms = [...]float32{
		-0.17066626, 0.28538516, -0.29954803, 0.33155987, -0.39911866, 0.50002706, -0.66668385, 0.99999994, -2,
	}
	// sineTerms give sin(πx/2) / x, in powers of x², for x from -1 to 1.
	sineTerms = [...]float32{0.0001516717, -0.0046741436, 0.07968992, -0.6459638, 1.5707964}
)

func polynomial(terms []float32, x float32) float32 {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = fma(sum, x, term)
	}
	return sum
}

// minusTwiceLog splits x into a power of two and a factor near 1.
func minusTwiceLog(x float32) float32 {
	const (
		rootOfHalf    = 0x3f3504f3 // the bits of √½
		fractionBits  = 23
		minusTwiceLn2 = -1.3862944
	)
	bits := int32(math.Float32bits(x))
	exponent := (bits - rootOfHalf) >> fractionBits
	fromOne := math.Float32frombits(uint32(bits-exponent<<fractionBits)) - 1
	return fma(float32(exponent), minusTwiceLn2, fromOne*polynomial(logTerms[:], fromOne))
}

// squareRoot refines a guess at 1/√x by Newton's method, which needs no division. The sign of x is ignored.
func squareRoot(x float32) float32 {
	const (
		guessBias = 0x5f3759df // less half the bits of x, it is within 4% of 1/√x
		steps     = 3          // each squares the error
	)
	x = float32(math.Abs(float64(x)))
	inverse := math.Float32frombits(guessBias - math.Float32bits(x)>>1)
	for range steps {
		inverse *= fma(-0.5*x*inverse, inverse, 1.5)
	}
	return x * inverse
}

// fma is a*b + c with one rounding. The product is exact as a float64. If the sum is not, it is moved to its odd
// neighbour, which keeps the rounding to float32 from taking it for a tie.
func fma(a, b, c float32) float32 {
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	fromAddend := sum - product
	lost := (product - (sum - fromAddend)) + (addend - fromAddend)
	if lost != 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}
