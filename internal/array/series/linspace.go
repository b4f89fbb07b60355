package series

import (
	_ "embed"
	"math"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

//go:embed linspace.cl
var linspaceSource string

// Linspace makes n numbers that go from start to end in equal steps, and include both. They are NumPy's: each is
// computed as a double, and then rounded to t, or down if that is of integers. Only a complex type takes complex ends.
func Linspace(
	e *cltemplate.Engine, s *device.Session, t *dtype.Type, start, end complex128, n int,
) (*device.Array, error) {
	shape := dtype.Shape{n}
	if err := shape.Check(t.Size); err != nil {
		return nil, device.Misusef("%w", err)
	}
	parts := [2]line{{real(start), real(end), n}, {imag(start), imag(end), n}}
	if err := checkLines(t, parts); err != nil {
		return nil, err
	}
	// The kernel leaves the rare cases to the host.
	if l := parts[0]; s.HasDouble && suitsDevice(s, t, shape) && !cltemplate.IsComplex(t) && l.step() != 0 {
		return l.onDevice(e, s, t)
	}
	return s.Load(generate(t, shape, func(dst []byte, stride int, s dtype.Scalar, leaf, leaves uint64) {
		l, i := parts[leaf%leaves], int(leaf/leaves)
		for at := 0; at < len(dst); at, i = at+stride, i+1 {
			s.Cast(dst[at:], roundedFor(s, l.at(i)))
		}
	}))
}

func checkLines(t *dtype.Type, parts [2]line) error {
	switch imaginary := parts[1]; {
	case cltemplate.IsComplex(t):
	case t.Kind != dtype.KindScalar || t.Scalar == dtype.Bool:
		return device.Misusef("equal steps need a type of real or complex numbers, not %s", t)
	case imaginary.start != 0 || imaginary.end != 0:
		return device.Misusef("the ends are complex, and %s is not", t)
	}
	for _, l := range parts {
		if span := l.end - l.start; math.IsNaN(span) || math.IsInf(span, 0) {
			return device.Misusef("the distance from %v to %v is not finite", l.start, l.end)
		}
		for _, x := range []float64{l.start, l.end} {
			if err := t.Scalar.PutFloat(make([]byte, t.Size), roundedFor(t.Scalar, x)); err != nil {
				return device.Misusef("%w", err)
			}
		}
	}
	return nil
}

func roundedFor(s dtype.Scalar, x float64) float64 {
	if s.IsFloat() {
		return x
	}
	return math.Floor(x)
}

// A line is n real numbers in equal steps.
type line struct {
	start, end float64
	n          int
}

func (l line) step() float64 { return (l.end - l.start) / float64(max(l.n-1, 1)) }

// at gives number i. The inner conversions keep Go from fusing two operations, which would round differently.
func (l line) at(i int) float64 {
	switch {
	case i > 0 && i == l.n-1:
		return l.end
	case i > 0 && l.step() == 0: // The step may have been too small for a double.
		return float64(float64(i)/float64(l.n-1)*(l.end-l.start)) + l.start
	}
	return float64(float64(i)*l.step()) + l.start
}

func (l line) onDevice(e *cltemplate.Engine, s *device.Session, t *dtype.Type) (*device.Array, error) {
	target, err := e.Target(s)
	if err != nil {
		return nil, err
	}
	numbers := []int{l.n}
	for _, x := range []float64{l.start, l.end, l.step()} {
		numbers = append(numbers, cltemplate.Bits(dtype.Double, x))
	}
	groups, size := target.Sweep(l.n)
	return s.Make(t, dtype.Shape{l.n}, func(out *device.Array) error {
		return e.Run(s, cltemplate.Launch{
			Program: linspaceProgram{t, size}, Kernel: "make_linspace",
			Groups: groups, GroupSize: size, Numbers: numbers, Outputs: []*device.Array{out},
		})
	})
}

type linspaceProgram struct {
	number *dtype.Type
	group  int
}

func (p linspaceProgram) WriteSource(s *cltemplate.Source) {
	s.Name = "array-linspace"
	s.IncludeSweep(p.group)
	s.DefineStore("out", p.number)
	s.Define("ROUNDED", "")
	if !p.number.Scalar.IsFloat() {
		s.Define("ROUNDED", "convert_"+p.number.Name+"_sat_rtn")
	}
	s.WriteString(linspaceSource)
}
