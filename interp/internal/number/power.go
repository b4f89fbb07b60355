package number

import (
	"math"
	"math/big"

	"github.com/clrepl/clrepl/interp/internal/number/elementary"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Power is base to the power exponent.
func Power(base, exponent value.Value) (value.Value, error) {
	switch {
	case exponent == zero, base == one:
		return one, nil
	case base.IsComplex() || exponent.IsComplex():
		return complexPower(base, exponent)
	case base == zero && Sign(exponent) < 0:
		return zero, ErrZeroDivisor
	case base == zero && Sign(exponent) > 0:
		return zero, nil
	case IsExactInteger(exponent) && base.IsFlonum():
		return value.Float(floatPower(base.Float(), exponent)), nil
	case IsExactInteger(exponent):
		return exactPower(base, exponent)
	case isHalf(exponent):
		return Sqrt(base)
	}
	x, y := ToFloat(base), ToFloat(exponent)
	switch {
	case Sign(base) < 0 && !math.IsNaN(y) && (y != math.Trunc(y) || !exponent.IsFlonum()):
		return complexPower(base, exponent)
	case outOfRange(base, x) && Sign(base) > 0 && y != 0:
		return value.Float(elementary.Exp(y * logOfMagnitude(base))), nil
	}
	return value.Float(elementary.Pow(x, y)), nil
}

// floatPower is x to the power of an exact integer. Where a float might not hold the exponent, Racket squares
// repeatedly, and its rounding is followed here.
func floatPower(x float64, exponent value.Value) float64 {
	const largestExactFloat = 1 << 53
	if size := Abs(exponent); size.IsFixnum() && size.Int64() <= largestExactFloat {
		return elementary.Pow(x, ToFloat(exponent))
	}
	if Sign(exponent) < 0 {
		x = 1 / x
	}
	times, result := ToBig(Abs(exponent)), 1.0
	for bit := times.BitLen() - 1; bit >= 0; bit-- {
		result *= result
		if times.Bit(bit) == 1 {
			result *= x
		}
	}
	return result
}

// PowerBits is about how many bits Power's result takes.
func PowerBits(base, exponent value.Value) int {
	if IsInexact(base) || !IsExactInteger(exponent) || base == zero || base == one || base == value.Int(-1) {
		return Bits(base)
	}
	return int(min(float64(Bits(base))*math.Abs(ToFloat(exponent)), 2*MaxBits))
}

func exactPower(base, exponent value.Value) (value.Value, error) {
	if base == value.Int(-1) {
		if IsOdd(exponent) {
			return base, nil
		}
		return one, nil
	}
	if base.IsFixnum() && Sign(exponent) > 0 && PowerBits(base, exponent) < 64 {
		result := int64(1)
		for range exponent.Int64() {
			result *= base.Int64()
		}
		return value.Int(result), nil
	}
	num, den := Parts(base)
	times := ToBig(Abs(exponent))
	if max(logOfInteger(num), logOfInteger(den))/math.Ln2*math.Abs(ToFloat(exponent)) >= MaxBits {
		return zero, ErrTooLarge
	}
	num, den = integerPower(num, times), integerPower(den, times)
	if min(num.BitLen(), den.BitLen()) > MaxFractionBits {
		return zero, ErrLongFraction
	}
	result := rawFraction(num, den)
	if Sign(exponent) < 0 {
		result.Inv(result)
	}
	return value.Rat(result), nil
}

// integerPower shifts for the twos in base, which costs next to nothing.
func integerPower(base, times *big.Int) *big.Int {
	twos := base.TrailingZeroBits()
	n := new(big.Int).Rsh(base, twos)
	return n.Lsh(n.Exp(n, times, nil), twos*uint(times.Uint64()))
}

// Sqrt is the square root of v, which is exact where v is the square of an exact number.
func Sqrt(v value.Value) (value.Value, error) {
	if v.IsComplex() {
		return complexSqrt(v)
	}
	f := ToFloat(v)
	switch {
	case Sign(v) < 0:
		root, err := Sqrt(Negate(v))
		return Rectangular(zero, root), err
	case v.IsFlonum():
		return value.Float(math.Sqrt(f)), nil
	case v.IsFixnum():
		if root := int64(math.Round(math.Sqrt(f))); root*root == v.Int64() {
			return value.Int(root), nil
		}
		return value.Float(math.Sqrt(f)), nil
	}
	num, den := Parts(v)
	top, bottom := integerSqrt(num), integerSqrt(den)
	if product(top, top).Cmp(num) == 0 && product(bottom, bottom).Cmp(den) == 0 {
		return value.Rat(rawFraction(top, bottom)), nil
	}
	if outOfRange(v, f) {
		wide := new(big.Float).SetPrec(128).SetRat(ToRat(v))
		f, _ = wide.Sqrt(wide).Float64()
		return value.Float(f), nil
	}
	return value.Float(math.Sqrt(f)), nil
}

// IntegerSqrt is the square root of the integer v, rounded down.
func IntegerSqrt(v value.Value) (value.Value, error) {
	if Sign(v) < 0 {
		root, err := IntegerSqrt(Negate(v))
		return Rectangular(zero, root), err
	}
	root := value.BigInt(integerSqrt(ToBig(Exact(v))))
	if v.IsFlonum() {
		return value.Float(math.Copysign(ToFloat(root), v.Float())), nil
	}
	return root, nil
}

// integerSqrt doubles its precision at each step, where big.Int's divides at full length each time.
func integerSqrt(n *big.Int) *big.Int {
	const short = 256
	if n.BitLen() <= short {
		return new(big.Int).Sqrt(n)
	}
	shift := uint(n.BitLen()/4 - 1)
	root := integerSqrt(new(big.Int).Rsh(n, 2*shift))
	correction := new(big.Int).Rsh(n, shift+1)
	correction.Quo(correction, root)
	root.Add(root.Lsh(root, shift-1), correction)
	for product(root, root).Cmp(n) > 0 {
		root.Sub(root, big.NewInt(1))
	}
	return root
}

// Log is the natural logarithm of v.
func Log(v value.Value) (value.Value, error) {
	if v.IsComplex() || Sign(v) < 0 {
		return complexLog(v)
	}
	switch f := ToFloat(v); {
	case v == zero:
		return zero, ErrZeroDivisor
	case v == one:
		return zero, nil
	case outOfRange(v, f):
		return value.Float(logOfMagnitude(v)), nil
	default:
		return value.Float(elementary.Log(f)), nil
	}
}

func logOfMagnitude(v value.Value) float64 {
	num, den := Parts(v)
	return logOfInteger(num) - logOfInteger(den)
}

func logOfInteger(n *big.Int) float64 {
	dropped := max(n.BitLen()-1000, 0)
	f, _ := new(big.Int).Rsh(n, uint(dropped)).Float64()
	return elementary.Log(math.Abs(f)) + float64(dropped)*math.Ln2
}
