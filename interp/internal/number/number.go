// Package number is the numeric tower: fixnums, bignums, exact fractions, floats and complex numbers.
// Its functions assume that their arguments are numbers. Those that order, round or convert to one of Go's real types,
// such as Compare, Sign, Abs and ToFloat, assume real ones.
package number

import (
	"cmp"
	"math"
	"math/big"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// IsExactInteger reports whether v, which may be any value, is a fixnum or a bignum.
func IsExactInteger(v value.Value) bool { return v.IsFixnum() || v.Is(value.KindBignum) }

// IsInteger reports whether v, which may be any value, is a whole number, exact or not.
func IsInteger(v value.Value) bool {
	return IsExactInteger(v) || v.IsFlonum() && v.Float()-math.Trunc(v.Float()) == 0
}

// IsFinite reports whether v is neither infinite nor NaN.
func IsFinite(v value.Value) bool {
	if v.IsComplex() {
		return IsFinite(v.Complex().Real) && IsFinite(v.Complex().Imag)
	}
	return !v.IsFlonum() || v.Float()-v.Float() == 0
}

// ToFloat is the float nearest to v.
func ToFloat(v value.Value) float64 {
	switch v.Kind() {
	case value.KindFixnum:
		return float64(v.Int64())
	case value.KindBignum:
		f, _ := v.BigInt().Float64()
		return f
	case value.KindRatnum:
		if num, den, small := v.SmallParts(); small {
			return float64(num) / float64(den) // Both are exact, so this rounds once.
		}
		f, _ := v.Rat().Float64()
		return f
	}
	return v.Float()
}

// ToBig is the exact integer v. Do not change it.
func ToBig(v value.Value) *big.Int {
	if v.IsFixnum() {
		return big.NewInt(v.Int64())
	}
	return v.BigInt()
}

// ToRat is the finite number v. Do not change it.
func ToRat(v value.Value) *big.Rat {
	switch v.Kind() {
	case value.KindRatnum:
		return v.Rat()
	case value.KindFlonum:
		return new(big.Rat).SetFloat64(v.Float())
	}
	return new(big.Rat).SetInt(ToBig(v))
}

// Exact is the exact number that equals the finite number v.
func Exact(v value.Value) value.Value {
	if v.IsComplex() {
		return mapParts(Exact, v)
	}
	if !v.IsFlonum() {
		return v
	}
	if f := v.Float(); f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return value.Int(int64(f))
	}
	return value.Rat(ToRat(v))
}

// Sign is -1, 0 or 1. It is 0 for NaN.
func Sign(v value.Value) int {
	switch v.Kind() {
	case value.KindFixnum:
		return cmp.Compare(v.Int64(), 0)
	case value.KindBignum:
		return v.BigInt().Sign()
	case value.KindRatnum:
		if num, _, small := v.SmallParts(); small {
			return cmp.Compare(num, 0)
		}
		return v.Rat().Sign()
	}
	order, _ := compareFloats(v.Float(), 0)
	return order
}

// Compare gives -1, 0 or 1 as a is below, at or above b, exactly. With a NaN, ordered is false.
func Compare(a, b value.Value) (order int, ordered bool) {
	switch {
	case a.IsFixnum() && b.IsFixnum():
		return cmp.Compare(a.Int64(), b.Int64()), true
	case fitsFloat(a) && fitsFloat(b):
		return compareFloats(ToFloat(a), ToFloat(b))
	case !IsFinite(a):
		return compareFloats(a.Float(), 0)
	case !IsFinite(b):
		return compareFloats(0, b.Float())
	case IsExactInteger(a) && IsExactInteger(b):
		return ToBig(a).Cmp(ToBig(b)), true
	}
	if x, y, ok := bothSmall(a, b); ok {
		return cmp.Compare(x.num*y.den, y.num*x.den), true
	}
	return ToRat(a).Cmp(ToRat(b)), true
}

func fitsFloat(v value.Value) bool {
	return v.IsFlonum() || v.IsFixnum() && -1<<53 <= v.Int64() && v.Int64() <= 1<<53
}

func compareFloats(a, b float64) (order int, ordered bool) {
	switch {
	case a < b:
		return -1, true
	case a > b:
		return 1, true
	}
	return 0, a == b
}
