package number

import (
	"errors"
	"math"
	"math/big"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// ErrInexactZeroDivisor is the error of dividing integers by 0.0.
var ErrInexactZeroDivisor = errors.New("undefined for 0.0")

// Quotient divides the integer a by the integer b, and rounds toward zero.
func Quotient(a, b value.Value) (value.Value, error) {
	switch err := checkDivisor(b); {
	case err != nil || a == zero:
		return zero, err
	case a.IsFixnum() && b.IsFixnum() && b.Int64() != -1:
		return value.Int(a.Int64() / b.Int64()), nil
	case a.IsFlonum() || b.IsFlonum():
		q, err := Divide(a, b)
		return value.Float(math.Trunc(q.Float())), err
	}
	return value.BigInt(new(big.Int).Quo(ToBig(a), ToBig(b))), nil
}

// Remainder is what Quotient leaves. It has the sign of a.
func Remainder(a, b value.Value) (value.Value, error) {
	switch err := checkDivisor(b); {
	case err != nil || a == zero || b == one || b == value.Int(-1):
		return zero, err
	case a.IsFixnum() && b.IsFixnum():
		return value.Int(a.Int64() % b.Int64()), nil
	case a.IsFlonum() || b.IsFlonum():
		if x, y := ToFloat(a), ToFloat(b); !math.IsInf(x, 0) && !math.IsInf(y, 0) {
			a, b = value.Float(x), value.Float(y)
		}
		return viaExact(Remainder, a, b)
	}
	return value.BigInt(new(big.Int).Rem(ToBig(a), ToBig(b))), nil
}

// Modulo is the remainder that has the sign of b.
func Modulo(a, b value.Value) (value.Value, error) {
	rest, err := Remainder(a, b)
	if err == nil && Sign(rest) == -Sign(b) {
		return Add(rest, b)
	}
	return rest, err
}

func checkDivisor(b value.Value) error {
	switch {
	case b == zero:
		return ErrZeroDivisor
	case Sign(b) == 0:
		return ErrInexactZeroDivisor
	}
	return nil
}

func viaExact(op func(a, b value.Value) (value.Value, error), a, b value.Value) (value.Value, error) {
	result, err := op(Exact(a), Exact(b))
	return Inexact(result), err
}

// GCD is the greatest common divisor of two finite numbers.
func GCD(a, b value.Value) (value.Value, error) {
	switch {
	case a.IsFixnum() && b.IsFixnum():
		x, y := a.Int64(), b.Int64()
		for y != 0 {
			x, y = y, x%y
		}
		return Abs(value.Int(x)), nil
	case a.IsFlonum() || b.IsFlonum():
		return viaExact(GCD, a, b)
	}
	an, ad := Parts(a)
	bn, bd := Parts(b)
	if min(an.BitLen(), bn.BitLen()) > MaxFractionBits {
		return zero, ErrLongFraction
	}
	den, err := LCM(value.BigInt(ad), value.BigInt(bd))
	if err != nil {
		return zero, err
	}
	return reduce(new(big.Int).GCD(nil, nil, an, bn), ToBig(den))
}

// LCM is the least common multiple of two finite numbers.
func LCM(a, b value.Value) (value.Value, error) {
	switch {
	case a.IsFlonum() || b.IsFlonum():
		return viaExact(LCM, a, b)
	case a == zero || b == zero:
		return zero, nil
	}
	result, err := GCD(a, b)
	if err == nil {
		result, err = Divide(a, result)
	}
	if err == nil {
		result, err = Multiply(result, b)
	}
	return Abs(result), err
}

// A Rounding is a way from a number to an integer.
type Rounding uint8

// The roundings. Nearest takes a half to the even side.
const (
	Floor Rounding = iota
	Ceiling
	Truncate
	Nearest
)

// Float rounds f.
func (r Rounding) Float(f float64) float64 {
	switch r {
	case Floor:
		return math.Floor(f)
	case Ceiling:
		return math.Ceil(f)
	case Truncate:
		return math.Trunc(f)
	}
	return math.RoundToEven(f)
}

// Round rounds v, and keeps its exactness.
func (r Rounding) Round(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindFlonum:
		return value.Float(r.Float(v.Float()))
	case value.KindRatnum:
		return value.BigInt(r.Fraction(Parts(v)))
	}
	return v
}

// Fraction rounds num/den, for a positive den.
func (r Rounding) Fraction(num, den *big.Int) *big.Int {
	below, rest := new(big.Int).DivMod(num, den, new(big.Int))
	up := r == Ceiling || r == Truncate && num.Sign() < 0
	if r == Nearest {
		pastHalf := rest.Lsh(rest, 1).Cmp(den)
		up = pastHalf > 0 || pastHalf == 0 && below.Bit(0) == 1
	}
	if up && rest.Sign() != 0 {
		below.Add(below, big.NewInt(1))
	}
	return below
}

// IsOdd reports whether the integer v is odd.
func IsOdd(v value.Value) bool {
	switch v.Kind() {
	case value.KindFixnum:
		return v.Int64()&1 == 1
	case value.KindBignum:
		return v.BigInt().Bit(0) == 1
	}
	return math.Mod(v.Float(), 2) != 0
}

// Shift is the exact integer n times two to the exact integer count, rounded down.
func Shift(n, count value.Value) (value.Value, error) {
	by := int(min(max(ToFloat(count), -2*MaxBits), 2*MaxBits))
	switch {
	case n == zero:
		return zero, nil
	case n.IsFixnum() && by <= 0:
		return value.Int(n.Int64() >> -by), nil
	case n.IsFixnum() && n.Int64()<<by>>by == n.Int64():
		return value.Int(n.Int64() << by), nil
	case by <= 0:
		return value.BigInt(new(big.Int).Rsh(ToBig(n), uint(-by))), nil
	case Bits(n)+by > MaxBits:
		return zero, ErrTooLarge
	}
	return value.BigInt(new(big.Int).Lsh(ToBig(n), uint(by))), nil
}
