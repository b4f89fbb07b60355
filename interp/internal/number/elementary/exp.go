package elementary

import (
	"math"
	"sync"
)

// An argument is reduced by a multiple of ln 2 / steps.
const steps = 128

var (
	logStep = wide{math.Ln2 / steps, 2.3190468138462996e-17 / steps}
	// powers are 2^(i/steps).
	powers = sync.OnceValue(func() *[steps + 1]wide {
		var table [steps + 1]wide
		for i := range table {
			table[i] = taylor(wide{hi: 1}, logStep.times(wide{hi: float64(i)}), 0, 1)
		}
		table[steps] = wide{hi: 2}
		return &table
	})
)

// Exp is e to the power x.
func Exp(x float64) float64 { return exp(wide{hi: x}) }

func exp(x wide) float64 {
	const beyondRange = 750
	if !(math.Abs(x.hi) < beyondRange) {
		return math.Exp(x.hi)
	}
	k := math.RoundToEven(x.hi * (steps / math.Ln2))
	r := x.plus(logStep.times(wide{hi: -k}))
	h := r.hi
	r.lo += h * h * (1./2 + h*(1./6+h*(1./24+h*(1./120+h*(1./720)))))
	power := powers()[int(k)&(steps-1)]
	return math.Ldexp(power.plus(power.times(r)).hi, int(k)>>7)
}

// Log is the natural logarithm of x.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).hi
}

func isPositiveFinite(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

func log(x float64) wide {
	fraction, exponent := math.Frexp(x)
	// A cubic is near enough to log2 to choose the power that takes the fraction close to 1.
	t := 2*fraction - 1
	i := int((1-t*(1.42286+t*(-0.58208+t*0.15922)))*steps + 0.5)
	r := powers()[i].times(wide{hi: fraction})
	r = exactSum(r.hi-1, r.lo)
	h := r.hi
	series := r.times(wide{-h / 2, -r.lo / 2})
	series.lo += h * h * h * (1./3 + h*(-1./4+h*(1./5+h*(-1./6+h*(1./7+h*(-1./8+h*(1./9)))))))
	return logStep.times(wide{hi: float64(exponent*steps - i)}).plus(r.plus(series))
}

// Pow is x to the power y, with the special cases of C's pow.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	result := exp(log(math.Abs(x)).times(wide{hi: y}))
	if x < 0 && math.Mod(y, 2) != 0 {
		return -result
	}
	return result
}
