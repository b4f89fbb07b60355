package numbers

import (
	"math"
	"math/big"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func rationalize(m *vm.Machine, args []value.Value) (value.Value, error) {
	x, tolerance := args[0], number.Abs(args[1])
	switch {
	case isNaN(x) || isNaN(tolerance) || !number.IsFinite(x) && !number.IsFinite(tolerance):
		return value.Float(math.NaN()), nil
	case !number.IsFinite(x):
		return x, nil
	case !number.IsFinite(tolerance):
		return value.Float(0), nil
	}
	low, err := compute(m, number.Subtract, number.Exact(number.Abs(x)), number.Exact(tolerance))
	if err != nil {
		return zero, err
	}
	high, err := compute(m, number.Add, number.Exact(number.Abs(x)), number.Exact(tolerance))
	result := zero
	if err == nil && number.Sign(low) > 0 {
		result, err = simplestBetween(m, low, high)
	}
	if number.Sign(x) < 0 {
		result = number.Negate(result)
	}
	if x.IsFlonum() || tolerance.IsFlonum() {
		result = number.Inexact(result)
	}
	return result, err
}

// simplestBetween follows the continued fractions of two positive numbers until they part.
func simplestBetween(m *vm.Machine, low, high value.Value) (value.Value, error) {
	lowNum, lowDen := number.Parts(low)
	highNum, highDen := number.Parts(high)
	num, den, lastNum, lastDen := big.NewInt(1), big.NewInt(0), big.NewInt(0), big.NewInt(1)
	for {
		if err := m.Spend(len(lowNum.Bits()) + len(num.Bits())); err != nil {
			return zero, err
		}
		term, lowRest := new(big.Int).QuoRem(lowNum, lowDen, new(big.Int))
		highTerm, highRest := new(big.Int).QuoRem(highNum, highDen, new(big.Int))
		last := lowRest.Sign() == 0 || term.Cmp(highTerm) < 0
		if last && lowRest.Sign() != 0 {
			term.Add(term, big.NewInt(1))
		}
		num, lastNum = lastNum.Add(lastNum, new(big.Int).Mul(term, num)), num
		den, lastDen = lastDen.Add(lastDen, new(big.Int).Mul(term, den)), den
		if last {
			return compute(m, number.Divide, value.BigInt(num), value.BigInt(den))
		}
		lowNum, lowDen, highNum, highDen = highDen, highRest, lowDen, lowRest
	}
}
