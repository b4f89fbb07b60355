package numbers

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func fixnumDecls() []library.Decl {
	return slices.Concat(fixnumOperations(), fxvectors().decls(), []library.Decl{
		decl("(in-fxvector v:fxvector)", "The sequence of the elements of v.", "(for/sum ([n (in-fxvector (fxvector 1 2))]) n) => 3",
			func(_ *vm.Machine, args []value.Value) (value.Value, error) { return args[0], nil }),
		decl("(most-positive-fixnum)", "The largest fixnum.", "(most-positive-fixnum) => 9223372036854775807", always(value.Int(int64(math.MaxInt64)))),
		decl("(most-negative-fixnum)", "The smallest fixnum.", "(most-negative-fixnum) => -9223372036854775808", always(value.Int(int64(math.MinInt64)))),
		decl("(fixnum-for-every-system? v)", "Whether v is an integer of 30 signed bits, which every Racket holds as a fixnum.", "(fixnum-for-every-system? 1000) => #t",
			library.Predicate(func(v value.Value) bool { return v.IsFixnum() && integerLength(v).Int() < 30 })),
	})
}

// fixnumOperations are those that have an unsafe- twin.
func fixnumOperations() []library.Decl {
	decls := []library.Decl{
		decl("(fx+ a:fixnum ...)", "Adds fixnums. Overflow is an error.", "(fx+ 1 2) => 3", fold(zero, narrow(number.Add))),
		decl("(fx- a:fixnum b:fixnum ...)", "Subtracts each b from a, or negates a alone. Overflow is an error.", "(fx- 1 2) => -1", fold(zero, narrow(number.Subtract))),
		decl("(fx* a:fixnum ...)", "Multiplies fixnums. Overflow is an error.", "(fx* 2 3) => 6", fold(one, narrow(number.Multiply))),
		decl("(fxquotient a:fixnum b:fixnum)", "Divides a by b, rounding toward zero.", "(fxquotient 7 2) => 3", binary(narrow(number.Quotient))),
		decl("(fxremainder a:fixnum b:fixnum)", "The remainder of a by b, with the sign of a.", "(fxremainder -7 2) => -1", binary(narrow(number.Remainder))),
		decl("(fxmodulo a:fixnum b:fixnum)", "The remainder of a by b, with the sign of b.", "(fxmodulo -7 2) => 1", binary(narrow(number.Modulo))),
		decl("(fxabs a:fixnum)", "The magnitude of a.", "(fxabs -2) => 2", unary(func(a value.Value) (value.Value, error) {
			if a.Int64() == math.MinInt64 {
				return zero, exn.New(exn.NonFixnum, "fixnum overflow with argument %d", a.Int64())
			}
			return number.Abs(a), nil
		})),
		decl("(fxmin a:fixnum b:fixnum ...)", "The smallest of some fixnums.", "(fxmin 1 2) => 1", fold(value.Absent, extreme(-1))),
		decl("(fxmax a:fixnum b:fixnum ...)", "The largest of some fixnums.", "(fxmax 1 2) => 2", fold(value.Absent, extreme(1))),
		decl("(fxand a:fixnum ...)", "The bits that are set in every a.", "(fxand 12 10) => 8", fold(value.Int(-1), bitAnd)),
		decl("(fxior a:fixnum ...)", "The bits that are set in any a.", "(fxior 12 10) => 14", fold(zero, bitOr)),
		decl("(fxxor a:fixnum ...)", "The bits that are set in an odd number of the a.", "(fxxor 12 10) => 6", fold(zero, bitXor)),
		decl("(fxnot a:fixnum)", "Flips every bit of a.", "(fxnot 5) => -6", total(bitNot)),
		decl("(fxlshift a:fixnum count:fixnum)", "Shifts a left. Overflow is an error.", "(fxlshift 1 4) => 16", shifting(narrow(number.Shift))),
		decl("(fxrshift a:fixnum count:fixnum)", "Shifts a right, keeping its sign.", "(fxrshift -16 2) => -4", shifting(wrapping(func(a, b int64) int64 { return a >> b }))),
		decl("(fx+/wraparound a:fixnum b:fixnum)", "Adds, keeping the low 64 bits.", "(fx+/wraparound 1 2) => 3", binary(wrapping(func(a, b int64) int64 { return a + b }))),
		decl("(fx-/wraparound a:fixnum b:fixnum)", "Subtracts, keeping the low 64 bits.", "(fx-/wraparound 1 2) => -1", binary(wrapping(func(a, b int64) int64 { return a - b }))),
		decl("(fx*/wraparound a:fixnum b:fixnum)", "Multiplies, keeping the low 64 bits.", "(fx*/wraparound 2 3) => 6", binary(wrapping(func(a, b int64) int64 { return a * b }))),
		decl("(fxlshift/wraparound a:fixnum count:fixnum)", "Shifts a left, keeping the low 64 bits.", "(fxlshift/wraparound 1 4) => 16", shifting(wrapping(func(a, b int64) int64 { return a << b }))),
		decl("(fx->fl a:fixnum)", "The float nearest to a.", "(fx->fl 2) => 2.0", total(number.Inexact)),
		decl("(fl->fx x:flonum)", "Rounds x toward zero, to a fixnum.", "(fl->fx 2.5) => 2", unary(func(x value.Value) (value.Value, error) {
			if f := x.Float(); -1<<63 <= f && f < 1<<63 {
				return value.Int(int64(f)), nil
			}
			return zero, exn.New(exn.Contract, "result for %s would be outside of fixnum range", vm.Describe(x))
		})),
	}
	for _, p := range []struct {
		suffix string
		width  int
	}{{"", 63}, {"16", 16}, {"32", 32}} {
		name := "fxpopcount" + p.suffix
		decls = append(decls, decl("("+name+" a:fixnum)", fmt.Sprintf("Counts the bits that are set in a, a natural number of at most %d bits.", p.width), "("+name+" 7) => 3",
			unary(func(a value.Value) (value.Value, error) {
				if a.Int64()>>p.width != 0 {
					return zero, vm.WrongType(fmt.Sprintf("(integer-in 0 %d)", uint64(1)<<p.width-1), a)
				}
				return value.Int(bits.OnesCount64(uint64(a.Int64()))), nil
			})))
	}
	return append(decls, comparisonDecls("fx", "fixnum")...)
}

// narrow refuses a result of op that is no fixnum.
func narrow(op binaryOp) binaryOp {
	return func(a, b value.Value) (value.Value, error) {
		switch result, err := op(a, b); {
		case err != nil:
			return zero, exn.New(exn.DivideByZero, "attempt to divide by zero") // nothing else fails on fixnums
		case !result.IsFixnum():
			return zero, exn.New(exn.NonFixnum, "fixnum overflow with arguments %d and %d", a.Int64(), b.Int64())
		default:
			return result, nil
		}
	}
}

func wrapping(op func(a, b int64) int64) binaryOp {
	return func(a, b value.Value) (value.Value, error) { return value.Int(op(a.Int64(), b.Int64())), nil }
}

func shifting(op binaryOp) vm.Func {
	return binary(func(a, count value.Value) (value.Value, error) {
		if count.Int64() < 0 || count.Int64() > 63 {
			return zero, exn.New(exn.Contract, "invalid shift count %d", count.Int64())
		}
		return op(a, count)
	})
}
