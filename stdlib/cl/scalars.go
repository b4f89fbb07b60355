package cl

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/clrepl/clrepl/interp"
)

// A scalar is one of OpenCL C's types of number.
type scalar struct {
	name   string // as in OpenCL C
	host   string // as in ffi/unsafe
	size   int
	signed bool
	float  bool
}

var scalars = [...]scalar{
	{"char", "int8", 1, true, false}, {"uchar", "uint8", 1, false, false},
	{"short", "int16", 2, true, false}, {"ushort", "uint16", 2, false, false},
	{"int", "int32", 4, true, false}, {"uint", "uint32", 4, false, false},
	{"long", "int64", 8, true, false}, {"ulong", "uint64", 8, false, false},
	{"float", "float", 4, true, true}, {"double", "double", 8, true, true},
}

// half is kept as its 16 bits, as cl_half is in C.
var half = scalar{"half", "uint16", 2, false, false}

func scalarNamed(name string) scalar {
	for _, s := range scalars {
		if s.name == name {
			return s
		}
	}
	return half
}

// bits gives v as C has it, if v is in the type's range.
func (s scalar) bits(v value) (word uint64, ok bool) {
	unused := 64 - 8*s.size
	switch {
	case s.float && s.size == 4:
		return uint64(math.Float32bits(float32(v.Float()))), isReal(v)
	case s.float:
		return math.Float64bits(v.Float()), isReal(v)
	case s.signed:
		n, ok := v.Int64()
		return uint64(n), ok && n<<unused>>unused == n
	}
	word, ok = v.Uint64()
	return word, ok && word<<unused>>unused == word
}

// put writes v at the start of data, if v is in the type's range.
func (s scalar) put(data []byte, v value) bool {
	word, ok := s.bits(v)
	switch s.size {
	case 1:
		data[0] = byte(word)
	case 2:
		binary.NativeEndian.PutUint16(data, uint16(word))
	case 4:
		binary.NativeEndian.PutUint32(data, uint32(word))
	default:
		binary.NativeEndian.PutUint64(data, word)
	}
	return ok
}

func (s scalar) holds(v value) bool {
	_, ok := s.bits(v)
	return ok
}

func (s scalar) what() string {
	switch bits := strconv.Itoa(8 * s.size); {
	case s.float:
		return "a real number, kept as a float of " + bits + " bits"
	case s.signed:
		return "a signed integer of " + bits + " bits"
	default:
		return "an unsigned integer of " + bits + " bits"
	}
}

func (s scalar) cType(name string) cType {
	return cType{interp.Scalar(s.host), name, s.what(), s.holds}
}

func isReal(v value) bool {
	kind := v.Kind()
	return kind == interp.KindFloat || kind == interp.KindInteger || kind == interp.KindRational
}

func scalarBuiltins(all []builtin) []builtin {
	for _, s := range append(scalars[:], half) {
		all = s.cType("_cl_" + s.name).declareWithVector(all)
	}
	ulong := scalarNamed("ulong")
	all = ulong.cType("_size_t").declareWithVector(all)
	all = ulong.cType("_cl_bitfield").declareWithVector(all)
	for _, s := range scalars {
		all = append(all, predicate("_"+s.host+"?", "Tells whether v is "+s.what()+".", "(_"+s.host+"? 0) => #t", s.holds))
	}
	pointer := cType{interp.Scalar("pointer"), "_void*", "a pointer, or #f for NULL", func(v value) bool { return v == interp.False || v.IsMemory() }}
	all = pointer.declareWithVector(all)
	pointer.name += "/null"
	return pointer.declareWithVector(all)
}

// limitBuiltins declares the constants of cl_platform.h.
func limitBuiltins(all []builtin) []builtin {
	const doc = "A limit of one of OpenCL C's types of number."
	limit := func(name string, v value) {
		all = append(all, constant("CL_"+name, doc, "CL_"+name+" => "+v.String(), func() value { return v }))
	}
	for _, row := range []struct {
		name string
		n    int64
	}{
		{"CHAR_BIT", 8}, {"CHAR_MAX", math.MaxInt8}, {"CHAR_MIN", math.MinInt8}, {"SCHAR_MAX", math.MaxInt8}, {"SCHAR_MIN", math.MinInt8},
		{"UCHAR_MAX", math.MaxUint8}, {"SHRT_MAX", math.MaxInt16}, {"SHRT_MIN", math.MinInt16}, {"USHRT_MAX", math.MaxUint16},
		{"INT_MAX", math.MaxInt32}, {"INT_MIN", math.MinInt32}, {"UINT_MAX", math.MaxUint32}, {"LONG_MAX", math.MaxInt64}, {"LONG_MIN", math.MinInt64},
	} {
		limit(row.name, interp.Int(row.n))
	}
	limit("ULONG_MAX", interp.Int(uint64(math.MaxUint64)))
	for _, f := range []struct {
		prefix           string
		mantissa, maxExp int
	}{{"HALF_", 11, 16}, {"FLT_", 24, 128}, {"DBL_", 53, 1024}} {
		epsilon, least := math.Ldexp(1, 1-f.mantissa), math.Ldexp(1, 2-f.maxExp)
		most := math.Ldexp(2-epsilon, f.maxExp-1)
		limit(f.prefix+"DIG", interp.Int(int(-math.Log10(epsilon))))
		limit(f.prefix+"MANT_DIG", interp.Int(f.mantissa))
		limit(f.prefix+"MAX_10_EXP", interp.Int(int(math.Log10(most))))
		limit(f.prefix+"MAX_EXP", interp.Int(f.maxExp))
		limit(f.prefix+"MIN_10_EXP", interp.Int(int(math.Log10(least))))
		limit(f.prefix+"MIN_EXP", interp.Int(3-f.maxExp))
		limit(f.prefix+"RADIX", interp.Int(2))
		limit(f.prefix+"MAX", interp.Float(most))
		limit(f.prefix+"MIN", interp.Float(least))
		limit(f.prefix+"EPSILON", interp.Float(epsilon))
	}
	for _, version := range []string{"1_0", "1_1", "1_2", "2_0", "2_1", "2_2", "3_0", "3_1"} {
		name := "CL_VERSION_" + version
		all = append(all, constant(name, "Is 1, as the library has this version's names. A platform may have less.", name+" => 1", func() value { return interp.Int(1) }))
	}
	return all
}
