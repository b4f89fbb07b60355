package numbers

import (
	"math"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func predicateDecls() []library.Decl {
	return []library.Decl{
		decl("(number? v)", "Whether v is a number.", "(number? 1/2) => #t", library.Predicate(value.Value.IsNumber)),
		decl("(complex? v)", "Whether v is a number.", "(complex? 1) => #t", library.Predicate(value.Value.IsNumber)),
		decl("(real? v)", "Whether v is a number with no imaginary part.", "(real? 1+2i) => #f", library.Predicate(value.Value.IsReal)),
		decl("(rational? v)", "Whether v is a real number that is neither infinite nor NaN.", "(rational? +inf.0) => #f", library.Predicate(isRational)),
		decl("(integer? v)", "Whether v is a whole number, exact or not.", "(integer? 2.0) => #t", library.Predicate(isInteger)),
		decl("(exact-integer? v)", "Whether v is an exact integer.", "(exact-integer? 2.0) => #f", library.Predicate(number.IsExactInteger)),
		decl("(exact-nonnegative-integer? v)", "Whether v is an exact integer from 0 up.", "(exact-nonnegative-integer? 0) => #t", signed(number.IsExactInteger, 0, 1)),
		decl("(exact-positive-integer? v)", "Whether v is an exact integer from 1 up.", "(exact-positive-integer? 0) => #f", signed(number.IsExactInteger, 1, 1)),
		decl("(fixnum? v)", "Whether v is an exact integer that fits 64 signed bits.", "(fixnum? (expt 2 70)) => #f", library.Predicate(value.Value.IsFixnum)),
		decl("(flonum? v)", "Whether v is a float.", "(flonum? 1.0) => #t", library.Predicate(value.Value.IsFlonum)),
		decl("(double-flonum? v)", "Whether v is a float.", "(double-flonum? 1.0) => #t", library.Predicate(value.Value.IsFlonum)),
		decl("(inexact-real? v)", "Whether v is a float.", "(inexact-real? 1) => #f", library.Predicate(value.Value.IsFlonum)),
		decl("(single-flonum? v)", "Always #f: every float has double precision.", "(single-flonum? 1f0) => #f", library.Predicate(func(value.Value) bool { return false })),
		decl("(single-flonum-available?)", "Always #f: every float has double precision.", "(single-flonum-available?) => #f", always(value.False)),
		decl("(exact? z:number)", "Whether z is made of exact integers or fractions.", "(exact? 1/2) => #t", library.Predicate(func(z value.Value) bool { return !number.IsInexact(z) })),
		decl("(inexact? z:number)", "Whether z is made of floats.", "(inexact? 0.5) => #t", library.Predicate(number.IsInexact)),
		decl("(zero? z:number)", "Whether z is zero.", "(zero? 0.0) => #t", library.Predicate(isZero)),
		decl("(positive? x:real)", "Whether x is above zero.", "(positive? 0) => #f", library.Predicate(func(x value.Value) bool { return number.Sign(x) > 0 })),
		decl("(negative? x:real)", "Whether x is below zero.", "(negative? -1) => #t", library.Predicate(func(x value.Value) bool { return number.Sign(x) < 0 })),
		decl("(odd? n:integer)", "Whether n is odd.", "(odd? 3) => #t", library.Predicate(number.IsOdd)),
		decl("(even? n:integer)", "Whether n is even.", "(even? 3) => #f", library.Predicate(func(n value.Value) bool { return !number.IsOdd(n) })),
	}
}

func isRational(v value.Value) bool { return v.IsReal() && number.IsFinite(v) }

func isInteger(v value.Value) bool { return number.IsInteger(v) }

func isZero(v value.Value) bool { return number.Equal(v, zero) }

func isNaN(v value.Value) bool { return v.IsFlonum() && math.IsNaN(v.Float()) }

// signed tests for a kind of number whose sign is from low to high.
func signed(isKind func(value.Value) bool, low, high int) vm.Func {
	return library.Predicate(func(v value.Value) bool { return isKind(v) && low <= number.Sign(v) && number.Sign(v) <= high })
}

func always(v value.Value) vm.Func {
	return func(*vm.Machine, []value.Value) (value.Value, error) { return v, nil }
}
