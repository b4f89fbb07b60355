package cltemplate

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// IsComplex reports whether t is complex64 or complex128.
func IsComplex(t *dtype.Type) bool { return t.Kind == dtype.KindComplex }

// CheckNumbers returns an error unless a holds real or complex numbers.
func CheckNumbers(a *device.Array) error {
	if a.Type.Kind != dtype.KindScalar && !IsComplex(a.Type) {
		return device.Misusef("it takes arrays of numbers, and got an array of %s; use %s",
			a.Describe(), advice.FieldOrView)
	}
	return nil
}

// CheckPrecision returns an error if s cannot compute a result of the type t.
func CheckPrecision(s *device.Session, t *dtype.Type) error {
	if t.Scalar == dtype.Double && !s.HasDouble {
		return device.Misusef("the result would be of %s, and %s has no double precision; convert to float first",
			t, s.Name)
	}
	return nil
}

// DefineLoad declares NAME_type for the elements of an array of stored, and load_NAME(p), which reads one and
// converts it to the type as. Only a complex type can be read from a complex one.
func (s *Source) DefineLoad(name string, stored, as *dtype.Type) {
	value := "*(p)"
	switch stored.Scalar {
	case dtype.Half:
		value = "vload_half(0, (global const half *)(p))"
	case dtype.Bool:
		value = "(*(p) != 0)"
	}
	switch {
	case IsComplex(stored):
		value = fmt.Sprintf("convert_%s(%s)", as.Storage(), value)
	case IsComplex(as):
		value = fmt.Sprintf("(%s)((%s)%s, 0)", as.Storage(), as.Scalar, value)
	default:
		value = fmt.Sprintf("(%s)%s", as.Storage(), value)
	}
	s.defineElement(name, stored)
	s.Define("load_"+name+"(p)", "("+value+")")
}

// DefineStore declares NAME_type for the elements of an array of stored, and store_NAME(p, x), which writes one.
func (s *Source) DefineStore(name string, stored *dtype.Type) {
	s.defineElement(name, stored)
	store := "(*(p) = (x))"
	switch stored.Scalar {
	case dtype.Half:
		store = "vstore_half(x, 0, (global half *)(p))"
	case dtype.Bool:
		store = "(*(p) = (x) != 0)"
	}
	s.Define("store_"+name+"(p, x)", store)
}

// defineElement has halves lie in memory as ushorts, since few devices can compute with them.
func (s *Source) defineElement(name string, stored *dtype.Type) {
	if stored.Scalar == dtype.Half {
		stored = dtype.UShort.Type()
	}
	fmt.Fprintf(s, "typedef %s %s_type;\n", stored.Storage(), name)
}

// Bits puts x in one of a launch's numbers, as a float or a double. See [Source.DefineReal].
func Bits(real dtype.Scalar, x float64) int {
	if real == dtype.Float {
		return int(math.Float32bits(float32(x)))
	}
	return int(math.Float64bits(x))
}

// DefineReal declares the type NAME as float or double, and as_NAME(bits), which undoes [Bits].
func (s *Source) DefineReal(name string, real dtype.Scalar) {
	fmt.Fprintf(s, "typedef %s %s;\n", real, name)
	if real == dtype.Float {
		s.Define("as_"+name+"(bits)", "as_float((uint)(bits))")
	} else {
		s.Define("as_"+name+"(bits)", "as_double(bits)")
	}
}

// Flag is a boolean as one of a launch's numbers.
func Flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
