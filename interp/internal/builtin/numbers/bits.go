package numbers

import (
	"math/big"
	"math/bits"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func bitDecls() []library.Decl {
	return []library.Decl{
		decl("(bitwise-and n:exact-integer ...)", "The bits that are set in every n, in two's complement.", "(bitwise-and 12 10) => 8", fold(value.Int(-1), bitAnd)),
		decl("(bitwise-ior n:exact-integer ...)", "The bits that are set in any n.", "(bitwise-ior 12 10) => 14", fold(zero, bitOr)),
		decl("(bitwise-xor n:exact-integer ...)", "The bits that are set in an odd number of the n.", "(bitwise-xor 12 10) => 6", fold(zero, bitXor)),
		decl("(bitwise-not n:exact-integer)", "Flips every bit of n.", "(bitwise-not 5) => -6", total(bitNot)),
		decl("(arithmetic-shift n:exact-integer count:exact-integer)", "Shifts n left by count bits, or right if count is negative.", "(arithmetic-shift 1 10) => 1024", shift),
		decl("(bitwise-bit-set? n:exact-integer bit:natural)", "Whether this bit of n is set, counting from 0.", "(bitwise-bit-set? 5 2) => #t", binary(isBitSet)),
		decl("(bitwise-bit-field n:exact-integer start:natural end:natural)", "The bits of n from start up to end, as a number.", "(bitwise-bit-field #b1101 1 4) => 6", bitField),
		decl("(integer-length n:exact-integer)", "How many bits n takes in two's complement, its sign aside.", "(integer-length 255) => 8", total(integerLength)),
	}
}

func bitAnd(a, b value.Value) (value.Value, error) {
	return bitwise(a, b, a.Int64()&b.Int64(), (*big.Int).And), nil
}

func bitOr(a, b value.Value) (value.Value, error) {
	return bitwise(a, b, a.Int64()|b.Int64(), (*big.Int).Or), nil
}

func bitXor(a, b value.Value) (value.Value, error) {
	return bitwise(a, b, a.Int64()^b.Int64(), (*big.Int).Xor), nil
}

func bitwise(a, b value.Value, ofFixnums int64, op func(z, x, y *big.Int) *big.Int) value.Value {
	if a.IsFixnum() && b.IsFixnum() {
		return value.Int(ofFixnums)
	}
	return value.BigInt(op(new(big.Int), number.ToBig(a), number.ToBig(b)))
}

func bitNot(n value.Value) value.Value {
	return bitwise(n, value.Int(-1), ^n.Int64(), (*big.Int).Xor)
}

func shift(m *vm.Machine, args []value.Value) (value.Value, error) {
	result, err := compute(m, number.Shift, args[0], args[1])
	if err == nil && !result.IsFixnum() {
		err = m.Reserve(number.Bits(result)/8, 1)
	}
	return result, err
}

func isBitSet(n, bit value.Value) (value.Value, error) {
	shifted, err := number.Shift(n, number.Negate(bit))
	return value.Bool(number.IsOdd(shifted)), err
}

func bitField(m *vm.Machine, args []value.Value) (value.Value, error) {
	width, err := compute(m, number.Subtract, args[2], args[1])
	if err != nil {
		return zero, err
	}
	if number.Sign(width) < 0 {
		return zero, exn.New(exn.Contract, "invalid end index %s", vm.Describe(args[2]))
	}
	field, err := compute(m, number.Shift, args[0], number.Negate(args[1]))
	if err != nil || number.Sign(field) >= 0 && number.ToFloat(width) >= float64(number.Bits(field)) {
		return field, err
	}
	above, err := shift(m, []value.Value{value.Int(-1), width})
	if err != nil {
		return zero, err
	}
	return bitAnd(field, bitNot(above))
}

func integerLength(n value.Value) value.Value {
	if number.Sign(n) < 0 {
		n = bitNot(n)
	}
	if n.IsFixnum() {
		return value.Int(bits.Len64(uint64(n.Int64())))
	}
	return value.Int(n.BigInt().BitLen())
}
