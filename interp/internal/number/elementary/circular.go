package elementary

import (
	"math"
	"sync"
)

const (
	// An angle is reduced by a multiple of a turn / divisions.
	divisions = 512
	quarter   = divisions / 4
	// Package math takes over for angles beyond this, and where the result is the argument.
	largestAngle  = 1 << 40
	smallestAngle = 0x1p-30
)

var (
	angleStep = wide{math.Pi * 2 / divisions, 1.2246467991473532e-16 * 2 / divisions}
	// sines are those of the multiples of angleStep.
	sines = sync.OnceValue(func() *[divisions]wide {
		var table [divisions]wide
		for i := 1; i <= quarter; i++ {
			angle := angleStep.times(wide{hi: float64(i)})
			sine := taylor(angle, angle.times(angle).negated(), 1, 2)
			table[i], table[2*quarter-i] = sine, sine
			table[2*quarter+i], table[divisions-i] = sine.negated(), sine.negated()
		}
		return &table
	})
)

// angleStepRest is what angleStep lacks.
const angleStepRest = -2.9947698097183397e-33 * 2 / divisions

// sine is that of x plus so many quarter turns.
func sine(x float64, quarters int64) wide {
	k := math.RoundToEven(x * (divisions / (2 * math.Pi)))
	high, low := exactProduct(k, angleStep.hi), exactProduct(k, angleStep.lo)
	r := exactSum(x-high.hi, -high.lo).plus(wide{-low.hi, -low.lo - k*angleStepRest})
	table, i := sines(), int64(k)+quarters*quarter
	sin, cos := table[i&(divisions-1)], table[(i+quarter)&(divisions-1)]
	square := r.hi * r.hi
	r.lo += r.hi * square * (-1./6 + square*(1./120+square*(-1./5040)))
	sin.lo += sin.hi * square * (-1./2 + square*(1./24+square*(-1./720)))
	return sin.plus(cos.times(r))
}

func isOrdinary(x float64) bool { return smallestAngle < math.Abs(x) && math.Abs(x) < largestAngle }

// Sin is the sine of x.
func Sin(x float64) float64 {
	if !isOrdinary(x) {
		return math.Sin(x)
	}
	return sine(x, 0).hi
}

// Cos is the cosine of x.
func Cos(x float64) float64 {
	if !isOrdinary(x) {
		return math.Cos(x)
	}
	return sine(x, 1).hi
}

// Tan is the tangent of x.
func Tan(x float64) float64 {
	if !isOrdinary(x) {
		return math.Tan(x)
	}
	return sine(x, 0).over(sine(x, 1)).hi
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	const farthest = 0x1p900
	if size := math.Abs(x) + math.Abs(y); !(1/farthest < size && size < farthest) {
		return math.Atan2(y, x)
	}
	return angleOf(wide{hi: y}, wide{hi: x})
}

// angleOf improves the angle that package math gives by a step of Newton's method.
func angleOf(y, x wide) float64 {
	angle := math.Copysign(math.Atan2(y.hi, x.hi), y.hi)
	if !isOrdinary(angle) {
		return angle
	}
	sin, cos := sine(angle, 0), sine(angle, 1)
	return angle + y.times(cos).plus(x.times(sin).negated()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

// Atan is the angle whose tangent is x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Asin is the angle whose sine is x.
func Asin(x float64) float64 { return angleOf(wide{hi: x}, otherSide(x)) }

// Acos is the angle whose cosine is x.
func Acos(x float64) float64 { return angleOf(otherSide(x), wide{hi: x}) }

// otherSide is the square root of 1 - x*x.
func otherSide(x float64) wide {
	square := exactSum(1, -x).times(exactSum(1, x))
	root := math.Sqrt(square.hi)
	if root == 0 {
		return wide{}
	}
	return wide{root, square.plus(exactProduct(-root, root)).hi / (2 * root)}
}
