package value

import (
	"math/big"
	"unsafe"
)

// A ratnum whose two parts are small is always kept as a smallFraction, and any other as a big.Rat. Most arithmetic
// on fractions then needs none of math/big's allocations.
type smallFraction struct{ num, den int64 }

// smallRatnum is the N of a value that points to a smallFraction.
const smallRatnum = uint64(KindRatnum) | 1<<8

// isSmallPart holds of the integers up to 53 bits, all of which a float holds exactly.
func isSmallPart(n int64) bool { return -1<<53 < n && n < 1<<53 }

// Fraction makes the exact number num/den, which must be in lowest terms, with den above 0.
func Fraction(num, den int64) Value {
	switch {
	case den == 1:
		return Int(num)
	case isSmallPart(num) && isSmallPart(den):
		return Value{unsafe.Pointer(&smallFraction{num, den}), smallRatnum}
	}
	return Tagged(KindRatnum, unsafe.Pointer(big.NewRat(num, den)))
}

// Rat makes an exact number, an integer where it is one. r must not change afterwards.
func Rat(r *big.Rat) Value {
	if r.IsInt() {
		return BigInt(r.Num())
	}
	num, den := r.Num(), r.Denom()
	if num.IsInt64() && den.IsInt64() && isSmallPart(num.Int64()) && isSmallPart(den.Int64()) {
		return Fraction(num.Int64(), den.Int64())
	}
	return Tagged(KindRatnum, unsafe.Pointer(r))
}

// IsSmallFraction reports whether v is a ratnum whose parts fit 53 bits.
func (v Value) IsSmallFraction() bool { return v.N == smallRatnum && v.hasKindByte() }

// SmallParts gives the numerator and the denominator of an exact number, if both fit 53 bits.
func (v Value) SmallParts() (num, den int64, ok bool) {
	if v.IsSmallFraction() {
		f := (*smallFraction)(v.P)
		return f.num, f.den, true
	}
	return v.Int64(), 1, v.IsFixnum() && isSmallPart(v.Int64())
}

// Rat is the value of a ratnum. Do not change it.
func (v Value) Rat() *big.Rat {
	if num, den, small := v.SmallParts(); small {
		return big.NewRat(num, den)
	}
	return (*big.Rat)(v.P)
}
