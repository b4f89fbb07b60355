package dtype

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// Scalar is one of OpenCL C's number types, or Bool.
type Scalar uint8

// The scalars.
const (
	Char Scalar = iota
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	// Bool is one byte, which holds 0 or 1. To the methods here it is an unsigned integer of that range.
	Bool
)

var scalarInfo = [...]struct {
	name string
	size int
}{
	{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"int", 4}, {"uint", 4}, {"long", 8}, {"ulong", 8},
	{"half", 2}, {"float", 4}, {"double", 8}, {"bool", 1},
}

func (s Scalar) String() string { return scalarInfo[s].name }

// Size is the number of bytes in one s.
func (s Scalar) Size() int { return scalarInfo[s].size }

// IsFloat reports whether s is half, float or double.
func (s Scalar) IsFloat() bool { return Half <= s && s <= Double }

// IsUnsigned reports whether s is an integer type without a sign.
func (s Scalar) IsUnsigned() bool { return s < Half && s&1 == 1 || s == Bool }

// Held is the type of a variable for s: few devices can compute with half.
func (s Scalar) Held() Scalar {
	if s == Half {
		return Float
	}
	return s
}

// Range gives the least and the greatest value of an integer type.
func (s Scalar) Range() (least int64, greatest uint64) {
	if s == Bool {
		return 0, 1
	}
	unused := 64 - 8*s.Size()
	if s.IsUnsigned() {
		return 0, math.MaxUint64 >> unused
	}
	return math.MinInt64 >> unused, math.MaxInt64 >> unused
}

// Uint reads the bits of an s, which for an unsigned type are its value.
func (s Scalar) Uint(b []byte) uint64 {
	switch s.Size() {
	case 1:
		if s == Bool {
			return uint64(min(b[0], 1)) // a kernel in C may have stored any byte
		}
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// Int reads a value of a signed integer type.
func (s Scalar) Int(b []byte) int64 {
	unused := 64 - 8*s.Size()
	return int64(s.Uint(b)<<unused) >> unused
}

// Float reads a value of any scalar type as the nearest float64.
func (s Scalar) Float(b []byte) float64 {
	switch {
	case s == Float:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	case s == Double:
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	case s == Half:
		return halfValue(binary.LittleEndian.Uint16(b))
	case s.IsUnsigned():
		return float64(s.Uint(b))
	}
	return float64(s.Int(b))
}

func (s Scalar) putBits(b []byte, bits uint64) {
	switch s.Size() {
	case 1:
		b[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(b, bits)
	}
}

// PutInt stores v, or fails if s cannot hold it. A float type rounds it.
func (s Scalar) PutInt(b []byte, v int64) error {
	if s.IsFloat() {
		return s.PutFloat(b, float64(v))
	}
	if least, greatest := s.Range(); v < least || v > 0 && uint64(v) > greatest {
		return s.RangeError(strconv.FormatInt(v, 10))
	}
	s.putBits(b, uint64(v))
	return nil
}

// PutUint stores v, or fails if s cannot hold it. A float type rounds it.
func (s Scalar) PutUint(b []byte, v uint64) error {
	if s.IsFloat() {
		return s.PutFloat(b, float64(v))
	}
	if _, greatest := s.Range(); v > greatest {
		return s.RangeError(strconv.FormatUint(v, 10))
	}
	s.putBits(b, v)
	return nil
}

// PutFloat stores v. A float type rounds it, and fails if a finite v would become infinite.
// An integer type takes whole numbers in its range.
func (s Scalar) PutFloat(b []byte, v float64) error {
	switch {
	case s == Double:
		s.putBits(b, math.Float64bits(v))
	case s == Float:
		s.putBits(b, uint64(math.Float32bits(float32(v))))
	case s == Half:
		s.putBits(b, uint64(halfBits(v)))
	case v != math.Trunc(v):
		return fmt.Errorf("%v is not a whole number, which %s needs", v, s)
	case v < -0x1p63 || v >= 0x1p64:
		return s.RangeError(fmt.Sprint(v))
	case v < 0:
		return s.PutInt(b, int64(v))
	default:
		return s.PutUint(b, uint64(v))
	}
	if math.Abs(v) > maxHalf && !math.IsInf(v, 0) && math.IsInf(s.Float(b), 0) {
		return s.RangeError(fmt.Sprint(v))
	}
	return nil
}

// Convert stores in dst the value that src holds as a from, under the rules of PutInt and PutFloat.
func (s Scalar) Convert(dst []byte, from Scalar, src []byte) error {
	switch {
	case s == from:
		copy(dst, src[:s.Size()])
		return nil
	case from.IsFloat():
		return s.PutFloat(dst, from.Float(src))
	case from.IsUnsigned():
		return s.PutUint(dst, from.Uint(src))
	}
	return s.PutInt(dst, from.Int(src))
}

// RangeError says that s cannot hold the number written as value.
func (s Scalar) RangeError(value string) error {
	if s.IsFloat() {
		return fmt.Errorf("%s is too large for %s", value, s)
	}
	least, greatest := s.Range()
	return fmt.Errorf("%s is outside the range of %s, %d to %d", value, s, least, greatest)
}

// Text writes the value in b with the fewest digits that read back as the same value.
func (s Scalar) Text(b []byte) string {
	switch {
	case s.IsFloat():
		return strconv.FormatFloat(s.Shortest(s.Float(b)), 'g', -1, 64)
	case s.IsUnsigned():
		return strconv.FormatUint(s.Uint(b), 10)
	}
	return strconv.FormatInt(s.Int(b), 10)
}

// Shortest gives the number with the fewest decimal digits that the float type s stores as v: 0.1 for the float
// 0.10000000149.
func (s Scalar) Shortest(v float64) float64 {
	switch s {
	case Float:
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', -1, 32), 64)
		return short
	case Half:
		for digits := range 5 {
			if short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64); halfBits(short) == halfBits(v) {
				return short
			}
		}
	}
	return v
}

const maxHalf = 65504

func halfValue(h uint16) float64 {
	exponent, fraction := int(h>>10&0x1f), float64(h&0x3ff)
	var v float64
	switch {
	case exponent == 0:
		v = fraction * 0x1p-24
	case exponent < 0x1f:
		v = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		v = math.Inf(1)
	default:
		return math.NaN()
	}
	if h&0x8000 != 0 {
		return -v
	}
	return v
}

// halfBits rounds to the nearest half, ties to even, in one step: going through float would round twice.
func halfBits(v float64) uint16 {
	sign := uint16(math.Float64bits(v) >> 48 & 0x8000)
	v = math.Abs(v)
	switch {
	case math.IsNaN(v):
		return 0x7e00
	case v >= 65520:
		return sign | 0x7c00
	case v < 0x1p-14:
		return sign | uint16(math.RoundToEven(v*0x1p24))
	}
	fraction, exponent := math.Frexp(v)
	// A fraction that rounds up to 2048 carries into the exponent.
	return sign | uint16((exponent+13)<<10+int(math.RoundToEven(fraction*2048)))
}
