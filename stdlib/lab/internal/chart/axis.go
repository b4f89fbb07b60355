package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// An axis places values between 0 at its low end and 1 at its high end.
type axis struct {
	low, high float64
	log       bool
	whole     bool // It is true for indices, which get no ticks between whole numbers.
}

// place is outside 0 to 1 for a value beyond the ends, and is a half if the ends are equal.
func (a axis) place(v float64) float64 {
	low, high := a.low, a.high
	if a.log {
		v, low, high = math.Log(v), math.Log(low), math.Log(high)
	}
	if low == high {
		return 0.5
	}
	if math.IsInf(high-low, 0) { // Halving keeps the widest range from overflowing.
		v, low, high = v/2, low/2, high/2
	}
	const farOutside = 1e6 // A line to there leaves at the true angle, and its ends still fit a canvas's numbers.
	return min(max((v-low)/(high-low), -farOutside), farOutside)
}

// clamp is place for a value that must be shown, at the nearest end if need be.
func (a axis) clamp(v float64) float64 { return min(max(a.place(v), 0), 1) }

// mostTicks is the number of labels that fit side by side on a chart of the usual width.
const mostTicks = 7

// ticks are round values, at their places.
func (a axis) ticks() plot.ConstantTicks {
	if a.log && a.high/a.low >= 10 {
		return a.decadeTicks()
	}
	ends := plot.ConstantTicks{a.tick(a.low, -1), a.tick(a.high, -1)}
	if a.low == a.high {
		return ends[:1]
	}
	step := roundUp(a.high/mostTicks - a.low/mostTicks)
	if a.whole {
		step = max(step, 1)
	}
	// The labels need the digits from the largest value's first to the step's.
	const mostDigits = 15
	digits := 1 + exponent(max(math.Abs(a.low), math.Abs(a.high))) - exponent(step)
	if !(digits <= mostDigits) || !isFinite(step) {
		return ends
	}
	var ticks plot.ConstantTicks
	const slack = 1e-9 // An end that is a tick must not be lost to rounding.
	for n := math.Ceil(a.low/step - slack); n <= a.high/step+slack; n++ {
		ticks = append(ticks, a.tick(n*step+0, max(int(digits), 1))) // Adding 0 removes the sign of -0.
	}
	return ticks
}

// decadeTicks are at powers of ten. Where there are few of those, their multiples get ticks without labels.
func (a axis) decadeTicks() plot.ConstantTicks {
	first, last := int(exponent(a.low)), int(exponent(a.high))
	stride := (last-first)/(mostTicks+1) + 1
	var ticks plot.ConstantTicks
	for power := first; power <= last+1; power++ {
		for multiple := 1; multiple < 10; multiple++ {
			v := float64(multiple) * math.Pow10(power)
			if v < a.low || v > a.high || multiple > 1 && stride > 1 {
				continue
			}
			tick := a.tick(v, 1)
			isLabelled := multiple == 1 && power%stride == 0 || last-first <= 2 && (multiple == 2 || multiple == 5)
			if !isLabelled {
				tick.Label = ""
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// tick labels v with so many digits, or with -1 all that it has. Everyday sizes get no exponent.
func (a axis) tick(v float64, digits int) plot.Tick {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // An overflow gives an infinity.
	format := byte('g')
	if size := math.Abs(rounded); size >= 1e-3 && size < 1e6 {
		format = 'f'
	}
	return plot.Tick{Value: a.clamp(v), Label: strconv.FormatFloat(rounded, format, -1, 64)}
}

// exponent is the power of ten of a positive number's first digit.
func exponent(v float64) float64 { return math.Floor(math.Log10(v) + 1e-12) }

// roundUp is the least of 1, 2 and 5 times a power of ten that is no less than v.
func roundUp(v float64) float64 {
	unit := math.Pow(10, exponent(v))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*unit >= v {
			return multiple * unit
		}
	}
	return 10 * unit
}
