package cl

import (
	"math"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// A scalar is one of OpenCL C's types of number, as the host has it.
type scalar struct {
	name   string // as in OpenCL C
	stored dtype.Scalar
}

// half is kept as its 16 bits, as cl_half is in C.
var half = scalar{"half", dtype.UShort}

// scalars are the types that the host has as numbers.
var scalars = func() (all []scalar) {
	for s := dtype.Char; s <= dtype.Double; s++ {
		if s != dtype.Half {
			all = append(all, scalarOf(s))
		}
	}
	return slices.Clip(all)
}()

func scalarOf(s dtype.Scalar) scalar { return scalar{s.String(), s} }

func (s scalar) size() int { return s.stored.Size() }

// host is the type's name in ffi/unsafe.
func (s scalar) host() string {
	switch bits := strconv.Itoa(8 * s.size()); {
	case s.stored.IsFloat():
		return s.name
	case s.stored.IsUnsigned():
		return "uint" + bits
	default:
		return "int" + bits
	}
}

// put writes v at the start of data, if v is in the type's range.
func (s scalar) put(data []byte, v value) bool {
	switch {
	case s.stored.IsFloat():
		_ = s.stored.PutFloat(data, v.Float()) // As in C, a number that is too large becomes an infinity.
		return isReal(v)
	case s.stored.IsUnsigned():
		n, ok := v.Uint64()
		return ok && s.stored.PutUint(data, n) == nil
	}
	n, ok := v.Int64()
	return ok && s.stored.PutInt(data, n) == nil
}

func (s scalar) holds(v value) bool {
	var data [8]byte
	return s.put(data[:], v)
}

func (s scalar) what() string {
	switch bits := strconv.Itoa(8 * s.size()); {
	case s.stored.IsFloat():
		return "a real number, kept as a float of " + bits + " bits"
	case !s.stored.IsUnsigned():
		return "a signed integer of " + bits + " bits"
	default:
		return "an unsigned integer of " + bits + " bits"
	}
}

func (s scalar) cType(name string) cType {
	return cType{interp.Scalar(s.host()), name, s.what(), s.holds}
}

func isReal(v value) bool {
	kind := v.Kind()
	return kind == interp.KindFloat || kind == interp.KindInteger || kind == interp.KindRational
}

func scalarBuiltins(all []builtin) []builtin {
	for _, s := range append(scalars, half) {
		all = s.cType("_cl_" + s.name).declareWithVector(all)
	}
	ulong := scalarOf(dtype.ULong)
	all = ulong.cType("_size_t").declareWithVector(all)
	all = ulong.cType("_cl_bitfield").declareWithVector(all)
	for _, s := range scalars {
		all = append(all, predicate("_"+s.host()+"?", "Tells whether v is "+s.what()+".", "(_"+s.host()+"? 0) => #t", s.holds))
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
