package closeness

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

//go:embed close.cl
var closeSource string

// leastOnDevice is the fewest elements that are worth building a kernel for.
const leastOnDevice = 1 << 18

// AllClose reports, without fetching the arrays, whether [Compare] would find no difference. expected has the shape
// of actual, or no dimensions if one element stands for all. decided is false where only Compare can tell: for
// structs and the like, for shapes or devices that differ, and on a device without doubles.
func AllClose(
	e *cltemplate.Engine, actual, expected *device.Array, tolerance Tolerance,
) (allClose, decided bool, err error) {
	s, single := actual.Session(), len(expected.Shape) == 0
	p, ok := closeProgramFor(actual.Type, expected.Type, single)
	if !ok || !s.HasDouble || expected.Session() != s || !single && !slices.Equal(actual.Shape, expected.Shape) {
		return false, false, nil
	}
	target, err := e.Target(s)
	if err != nil {
		return false, false, err
	}
	var scratch cltemplate.Scratch
	defer scratch.Free()
	actual, actualAt, err := scratch.Dense(actual)
	if err != nil {
		return false, false, err
	}
	expected, expectedAt, err := scratch.Dense(expected)
	if err != nil {
		return false, false, err
	}
	found, err := scratch.Array(s, dtype.UInt.Type())
	if err != nil {
		return false, false, err
	}
	answer := make([]byte, found.Size())
	if err := found.Fill(answer); err != nil {
		return false, false, err
	}
	lanes := actual.Type.Size / p.actual.Size
	n := actual.Len() * lanes
	groups, size := target.Sweep(n)
	p.group = size
	err = e.Run(s, cltemplate.Launch{
		Program: p, Kernel: "find_difference", Groups: groups, GroupSize: size,
		Numbers: []int{
			n, actualAt * lanes, expectedAt * lanes, cltemplate.Flag(!single),
			cltemplate.Bits(dtype.Double, tolerance.Relative), cltemplate.Bits(dtype.Double, tolerance.Absolute),
			cltemplate.Flag(tolerance.EqualNaN),
		},
		Outputs: []*device.Array{found}, Inputs: []*device.Array{actual, expected},
	})
	if err != nil {
		return false, false, err
	}
	err = found.Read(0, answer)
	return answer[0] == 0, err == nil, err
}

type closeProgram struct {
	actual, expected, number *dtype.Type
	group                    int
}

// closeProgramFor chooses the type in which numbers are compared, if there is one that is exact for both.
func closeProgramFor(actual, expected *dtype.Type, single bool) (p closeProgram, ok bool) {
	const padded = 3 // a vector of three lanes has a fourth
	bothVectors := actual.Kind == dtype.KindVector && expected.Kind == dtype.KindVector
	if bothVectors && actual.Len == expected.Len && actual.Len != padded && !single {
		actual, expected = actual.Elem, expected.Elem
	}
	p = closeProgram{actual: actual, expected: expected}
	a, b := actual.Scalar, expected.Scalar
	switch {
	case comparesAsComplex(actual, expected):
		p.number = dtype.Complex128
	case actual.Kind != dtype.KindScalar || expected.Kind != dtype.KindScalar:
	case a.IsFloat() || b.IsFloat():
		p.number = dtype.Double.Type()
	case a.IsUnsigned() && b.IsUnsigned():
		p.number = dtype.ULong.Type()
	case a != dtype.ULong && b != dtype.ULong:
		p.number = dtype.Long.Type()
	}
	return p, p.number != nil
}

func (p closeProgram) WriteSource(s *cltemplate.Source) {
	s.Name = "array-close?"
	s.IncludeSweep(p.group)
	fmt.Fprintf(s, "typedef %s number;\n", p.number.Storage())
	s.DefineLoad("actual", p.actual, p.number)
	s.DefineLoad("expected", p.expected, p.number)
	s.Define("INTEGERS", !p.number.Scalar.IsFloat())
	s.Define("COMPLEX", cltemplate.IsComplex(p.number))
	s.WriteString(closeSource)
}
