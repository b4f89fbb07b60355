package numbers

import (
	"math/cmplx"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
)

func complexOf(part func() value.Value) func() value.Value {
	return func() value.Value { return number.Rectangular(part(), part()) }
}

func TestComplexArithmeticAgreesWithRacket(t *testing.T) {
	s := newSource()
	exact, small := complexOf(s.exact), complexOf(s.small)
	anyNumber := func() value.Value {
		return []func() value.Value{exact, small, complexOf(s.float), s.real}[s.IntN(4)]()
	}
	square := func() value.Value {
		z := exact()
		result, _ := number.Multiply(z, z)
		return result
	}
	var calls []call
	add := func(names string, operands ...func() value.Value) {
		calls = append(calls, callsOf(200, names, operands...)...)
	}
	add("+ - * = < max", anyNumber, anyNumber)
	add("= /", small, small)
	add("/", exact, exact)
	add("make-rectangular", s.real, s.real)
	add("- add1 sqr conjugate real-part imag-part exact->inexact inexact->exact number->string abs floor", anyNumber)
	add("zero? real? rational? integer? number? exact? inexact? positive?", anyNumber)
	add("sqrt magnitude", square)
	add("expt", small, s.small)
	add("number->string", exact, choice(value.Int(2), value.Int(16)))
	for text := range strings.FieldsSeq("1@0 1@0.0 0@1 #e1@1 #i1@0 -2@1/2 1@+inf.0 1/2@1/0 1@ @1 1@2i 1@2@3") {
		calls = append(calls, call{"string->number", []value.Value{value.NewString(text)}})
	}
	mustAgree(t, calls)
}

func TestComplexFunctionsAgreeWithRacket(t *testing.T) {
	s := newSource()
	moderate := func() value.Value { return value.Float(3 * s.NormFloat64()) }
	operand := func() value.Value {
		return []func() value.Value{complexOf(moderate), complexOf(s.small), moderate, s.small}[s.IntN(4)]()
	}
	calls := callsOf(300, "sqrt exp log sin cos tan asin acos atan sinh cosh tanh magnitude angle /", operand)
	calls = append(calls, callsOf(600, "/ expt log make-polar", operand, operand)...)
	compare(t, calls, func(c call, ours, theirs string) {
		if c.name == "sqrt" && theirs == "divide-by-zero" {
			return // a fault of Racket 8.7, for some exact numbers such as -7+3i
		}
		const tolerance = 1e-13 // a power magnifies the error of its logarithm
		a, aErr := number.Read(strings.Trim(ours, "()"), 10)
		b, bErr := number.Read(strings.Trim(theirs, "()"), 10)
		if aErr != nil || bErr != nil || a.Kind() != b.Kind() || number.IsInexact(a) != number.IsInexact(b) ||
			!(cmplx.Abs(number.ToComplex(a)-number.ToComplex(b)) <= tolerance*cmplx.Abs(number.ToComplex(b))) {
			t.Errorf("%s gives %s, and in Racket %s", c, ours, theirs)
		}
	})
}
