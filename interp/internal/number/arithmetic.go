package number

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/clrepl/clrepl/interp/internal/value"
)

var zero, one = value.Int(0), value.Int(1)

// Add is a + b. Like the other operations it fails only beyond the limits, or where Racket has no
// result.
func Add(a, b value.Value) (value.Value, error) {
	switch {
	case a.IsFixnum() && b.IsFixnum():
		if sum := a.Int64() + b.Int64(); sum > a.Int64() == (b.Int64() > 0) {
			return value.Int(sum), nil
		}
	case a == zero:
		return b, nil
	case b == zero:
		return a, nil
	case a.IsComplex() || b.IsComplex():
		return partByPart(Add, a, b)
	case a.IsFlonum() || b.IsFlonum():
		return mixed(a, b, func(x, y float64) float64 { return x + y }, Add)
	}
	if x, y, ok := bothSmall(a, b); ok {
		return lowestTerms(x.num*y.den+y.num*x.den, x.den*y.den), nil
	}
	return exactSum((*big.Int).Add, a, b)
}

// Subtract is a - b.
func Subtract(a, b value.Value) (value.Value, error) {
	switch {
	case a.IsFixnum() && b.IsFixnum():
		if difference := a.Int64() - b.Int64(); difference < a.Int64() == (b.Int64() > 0) {
			return value.Int(difference), nil
		}
	case a == zero:
		return Negate(b), nil
	case a.IsComplex() || b.IsComplex():
		return partByPart(Subtract, a, b)
	case a.IsFlonum() || b.IsFlonum():
		return mixed(a, b, func(x, y float64) float64 { return x - y }, Subtract)
	}
	if x, y, ok := bothSmall(a, b); ok {
		return lowestTerms(x.num*y.den-y.num*x.den, x.den*y.den), nil
	}
	return exactSum((*big.Int).Sub, a, b)
}

func exactSum(op func(z, x, y *big.Int) *big.Int, a, b value.Value) (value.Value, error) {
	if IsExactInteger(a) && IsExactInteger(b) {
		return integer(op(new(big.Int), ToBig(a), ToBig(b)))
	}
	an, ad := Parts(a)
	bn, bd := Parts(b)
	if tooLarge(an, bd) || tooLarge(bn, ad) || tooLarge(ad, bd) {
		return zero, ErrTooLarge
	}
	left := product(an, bd)
	return reduce(op(left, left, product(bn, ad)), product(ad, bd))
}

// Multiply is a * b.
func Multiply(a, b value.Value) (value.Value, error) {
	switch {
	case a == zero || b == zero:
		return zero, nil
	case a.IsFixnum() && b.IsFixnum():
		x, y := a.Int64(), b.Int64()
		high, low := bits.Mul64(uint64(x), uint64(y))
		if int64(high)-(x>>63&y)-(y>>63&x) == int64(low)>>63 {
			return value.Int(int64(low)), nil
		}
	case a.IsComplex() || b.IsComplex():
		return complexProduct(a, b)
	case a.IsFlonum() || b.IsFlonum():
		return mixed(a, b, func(x, y float64) float64 { return x * y }, Multiply)
	}
	if x, y, ok := bothSmall(a, b); ok {
		return lowestTerms(x.num*y.num, x.den*y.den), nil
	}
	if IsExactInteger(a) && IsExactInteger(b) {
		x, y := ToBig(a), ToBig(b)
		if tooLarge(x, y) {
			return zero, ErrTooLarge
		}
		return integer(product(x, y))
	}
	an, ad := Parts(a)
	bn, bd := Parts(b)
	return fractionProduct(an, ad, bn, bd)
}

// Divide is a / b.
func Divide(a, b value.Value) (value.Value, error) {
	switch {
	case b == zero:
		return zero, ErrZeroDivisor
	case a == zero:
		return zero, nil
	case a.IsComplex() || b.IsComplex():
		return complexQuotient(a, b)
	case a.IsFlonum() || b.IsFlonum():
		return mixed(a, b, func(x, y float64) float64 { return x / y }, Divide)
	case a.IsFixnum() && b.IsFixnum() && b.Int64() != -1 && a.Int64()%b.Int64() == 0:
		return value.Int(a.Int64() / b.Int64()), nil
	}
	if x, y, ok := bothSmall(a, b); ok {
		return lowestTerms(x.num*y.den, x.den*y.num), nil
	}
	an, ad := Parts(a)
	bn, bd := Parts(b)
	return fractionProduct(an, ad, bd, bn)
}

// A ratio is an exact number with small parts.
type ratio struct{ num, den int64 }

// width counts the bits of the larger part.
func (x ratio) width() int { return bits.Len64(uint64(max(x.num, -x.num) | x.den)) }

// bothSmall gives the parts of a and b, if the sum of two products of a part of each fits an int64.
func bothSmall(a, b value.Value) (x, y ratio, ok bool) {
	var aIsSmall, bIsSmall bool
	x.num, x.den, aIsSmall = a.SmallParts()
	y.num, y.den, bIsSmall = b.SmallParts()
	return x, y, aIsSmall && bIsSmall && x.width()+y.width() <= 62
}

// lowestTerms makes num/den, for a den that is not 0.
func lowestTerms(num, den int64) value.Value {
	if den < 0 {
		num, den = -num, -den
	}
	divisor, rest := den, max(num, -num)
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return value.Fraction(num/divisor, den/divisor)
}

func fractionProduct(an, ad, bn, bd *big.Int) (value.Value, error) {
	if tooLarge(an, bn) || tooLarge(ad, bd) {
		return zero, ErrTooLarge
	}
	return reduce(product(an, bn), product(ad, bd))
}

// mixed does an operation on a float and any number. An exact number beyond the range of floats
// still counts for what it is.
func mixed(a, b value.Value, inexact func(x, y float64) float64, exact func(a, b value.Value) (value.Value, error)) (value.Value, error) {
	x, y := ToFloat(a), ToFloat(b)
	switch {
	case !outOfRange(a, x) && !outOfRange(b, y):
		return value.Float(inexact(x, y)), nil
	case a.IsFlonum() && (x == 0 || !IsFinite(a)):
		return value.Float(inexact(x, nearestInRange(b, y))), nil
	case b.IsFlonum() && (y == 0 || !IsFinite(b)):
		return value.Float(inexact(nearestInRange(a, x), y)), nil
	}
	result, err := exact(Exact(a), Exact(b))
	return Inexact(result), err
}

func outOfRange(v value.Value, f float64) bool {
	return !v.IsFlonum() && !v.IsFixnum() && (f == 0 || math.IsInf(f, 0))
}

func nearestInRange(v value.Value, f float64) float64 {
	return float64(Sign(v)) * min(max(math.Abs(f), math.SmallestNonzeroFloat64), math.MaxFloat64)
}

// Inexact is v as a flonum, or as a complex number of two.
func Inexact(v value.Value) value.Value {
	if v.IsComplex() {
		return mapParts(Inexact, v)
	}
	return value.Float(ToFloat(v))
}

// Negate is -v.
func Negate(v value.Value) value.Value {
	switch {
	case v.IsFlonum():
		return value.Float(-v.Float())
	case v.IsFixnum() && v.Int64() != math.MinInt64:
		return value.Int(-v.Int64())
	case v.Is(value.KindRatnum):
		return value.Rat(new(big.Rat).Neg(v.Rat()))
	case v.IsComplex():
		return mapParts(Negate, v)
	}
	return value.BigInt(new(big.Int).Neg(ToBig(v)))
}

// Abs is the magnitude of v.
func Abs(v value.Value) value.Value {
	switch {
	case v.IsFlonum():
		return value.Float(math.Abs(v.Float()))
	case Sign(v) < 0:
		return Negate(v)
	}
	return v
}

// Parts are the numerator and the positive denominator of the finite number v. Do not change them.
func Parts(v value.Value) (num, den *big.Int) {
	if IsExactInteger(v) {
		return ToBig(v), big.NewInt(1)
	}
	r := ToRat(v)
	return r.Num(), r.Denom()
}

func product(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }

func tooLarge(x, y *big.Int) bool { return x.BitLen()+y.BitLen()-1 > MaxBits }

func integer(n *big.Int) (value.Value, error) {
	if n.BitLen() > MaxBits {
		return zero, ErrTooLarge
	}
	return value.BigInt(n), nil
}

// reduce makes num/den, for a den that is not 0.
func reduce(num, den *big.Int) (value.Value, error) {
	if den.BitLen() == 1 && den.Sign() > 0 {
		return integer(num)
	}
	if min(num.BitLen(), den.BitLen()) <= MaxFractionBits {
		return value.Rat(new(big.Rat).SetFrac(num, den)), nil
	}
	if quotient, rest := new(big.Int).QuoRem(num, den, new(big.Int)); rest.Sign() == 0 {
		return integer(quotient)
	}
	return zero, ErrLongFraction
}
