package numbers

import (
	byteorder "encoding/binary"
	"math"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func binaryDecls() []library.Decl {
	return []library.Decl{
		decl("(system-big-endian?)", "Whether this machine stores the most significant byte first.", "(boolean? (system-big-endian?)) => #t", always(nativeOrder())),
		decl("(integer->integer-bytes n:exact-integer size signed? [big-endian?] [dest:bytes] [start:index=0])",
			"Encodes n in 1, 2, 4 or 8 bytes, in dest if that is given.", `(integer->integer-bytes 258 2 #f #t) => #"\1\2"`, integerToBytes),
		decl("(integer-bytes->integer data:bytes signed? [big-endian?] [start:index=0] [end:index])",
			"Decodes an integer of 1, 2, 4 or 8 bytes.", `(integer-bytes->integer #"\377\376" #t #t) => -2`, bytesToInteger),
		decl("(real->floating-point-bytes x:real size [big-endian?] [dest:bytes] [start:index=0])",
			"Encodes x as an IEEE float of 4 or 8 bytes, in dest if that is given.", `(real->floating-point-bytes 2 4 #t) => #"@\0\0\0"`, realToBytes),
		decl("(floating-point-bytes->real data:bytes [big-endian?] [start:index=0] [end:index])",
			"Decodes an IEEE float of 4 or 8 bytes.", `(floating-point-bytes->real #"@\0\0\0" #t) => 2.0`, bytesToReal),
	}
}

func nativeOrder() value.Value { return value.Bool(byteorder.NativeEndian.Uint16([]byte{0, 1}) == 1) }

// significance is the place of byte i of size, counted in bits from the least significant.
func significance(i, size int, bigEndian value.Value) int {
	if bigEndian.Or(nativeOrder()).Truthy() {
		i = size - 1 - i
	}
	return 8 * i
}

func isIntegerSize(size int) bool { return size == 1 || size == 2 || size == 4 || size == 8 }

func encode(word uint64, size int, bigEndian, dest, start value.Value) (value.Value, error) {
	if dest == value.Absent {
		dest = value.NewBytes(make([]byte, size))
	}
	data, offset := dest.Bytes().Data, start.Or(zero).Int()
	switch {
	case dest.Bytes().Immutable:
		return zero, vm.WrongType("(and/c bytes? (not/c immutable?))", dest)
	case offset > len(data)-size:
		return zero, exn.New(exn.Contract, "destination byte string is too small\n  destination byte string length: %d\n  starting position: %d\n  number of bytes to write: %d", len(data), offset, size)
	}
	for i := range size {
		data[offset+i] = byte(word >> significance(i, size, bigEndian))
	}
	return dest, nil
}

func decode(data, bigEndian, start, end value.Value) (word uint64, size int, err error) {
	part, err := slice("byte string", data, data.Bytes().Data, start, end)
	if len(part) <= 8 {
		for i, b := range part {
			word |= uint64(b) << significance(i, len(part), bigEndian)
		}
	}
	return word, len(part), err
}

// slice takes the optional range of the items of sequence, which is a what.
func slice[T any](what string, sequence value.Value, items []T, start, end value.Value) ([]T, error) {
	from, to := start.Or(zero).Int(), end.Or(value.Int(len(items))).Int()
	problem := func(text, which string, index, low int) error {
		return exn.New(exn.Contract, "%s\n  %s index: %d\n  valid range: [%d, %d]\n  %s: %s", text, which, index, low, len(items), what, vm.Describe(sequence))
	}
	switch {
	case from > len(items):
		return nil, problem("starting index is out of range", "starting", from, 0)
	case to > len(items):
		return nil, problem("ending index is out of range", "ending", to, from)
	case to < from:
		return nil, problem("ending index is smaller than starting index", "ending", to, from)
	}
	return items[from:to], nil
}

func integerToBytes(_ *vm.Machine, args []value.Value) (value.Value, error) {
	n, size, signed := args[0], args[1].Int(), args[2].Truthy()
	if !args[1].IsFixnum() || !isIntegerSize(size) {
		return zero, vm.WrongType("(or/c 1 2 4 8)", args[1])
	}
	if length := integerLength(n).Int(); length > 8*size || signed && length == 8*size || !signed && number.Sign(n) < 0 {
		return zero, exn.New(exn.Contract, "number is out of bounds for size in bytes\n  given number: %s\n  size in bytes for %s: %d",
			vm.Describe(n), map[bool]string{true: "signed", false: "unsigned"}[signed], size)
	}
	word := uint64(n.Int64())
	if !n.IsFixnum() {
		word = n.BigInt().Uint64()
	}
	return encode(word, size, args[3], args[4], args[5])
}

func bytesToInteger(_ *vm.Machine, args []value.Value) (value.Value, error) {
	word, size, err := decode(args[0], args[2], args[3], args[4])
	switch unused := 64 - 8*size; {
	case err != nil:
		return zero, err
	case !isIntegerSize(size):
		return zero, exn.New(exn.Contract, "length is not 1, 2, 4, or 8 bytes\n  length: %d", size)
	case args[1].Truthy():
		return value.Int(int64(word) << unused >> unused), nil
	}
	return value.Uint(word), nil
}

func realToBytes(_ *vm.Machine, args []value.Value) (value.Value, error) {
	switch f := number.ToFloat(args[0]); args[1] {
	case value.Int(4):
		return encode(uint64(math.Float32bits(float32(f))), 4, args[2], args[3], args[4])
	case value.Int(8):
		return encode(math.Float64bits(f), 8, args[2], args[3], args[4])
	}
	return zero, vm.WrongType("(or/c 4 8)", args[1])
}

func bytesToReal(_ *vm.Machine, args []value.Value) (value.Value, error) {
	switch word, size, err := decode(args[0], args[1], args[2], args[3]); {
	case err != nil:
		return zero, err
	case size == 4:
		return value.Float(float64(math.Float32frombits(uint32(word)))), nil
	case size == 8:
		return value.Float(math.Float64frombits(word)), nil
	default:
		return zero, exn.New(exn.Contract, "length is not 4 or 8 bytes\n  length: %d", size)
	}
}
