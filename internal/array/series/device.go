package series

import (
	_ "embed"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

//go:embed series.cl
var kernelSource string

// leastOnDevice is the fewest elements that are worth building a kernel for.
const leastOnDevice = 1 << 20

// Range makes an array that counts from 0, through the lanes of vectors too. Floats round; an integer type must hold
// the last number.
func Range(e *cltemplate.Engine, s *device.Session, t *dtype.Type, shape dtype.Shape) (*device.Array, error) {
	stream, err := rangeStream(t, shape)
	if err != nil {
		return nil, device.Misusef("%w", err)
	}
	if !suitsDevice(s, t, shape) {
		return s.Load(stream)
	}
	return onDevice(e, s, t, shape, "range", 0)
}

// Random makes an array of floats from 0 up to 1, or of integers of every value.
func Random(
	e *cltemplate.Engine, s *device.Session, t *dtype.Type, shape dtype.Shape, seed uint64,
) (*device.Array, error) {
	if !suitsDevice(s, t, shape) {
		return s.Load(randomStream(t, shape, seed))
	}
	return onDevice(e, s, t, shape, "uniform", seed)
}

// Normal makes an array of floats with the mean 0 and the standard deviation 1. Devices differ in their last bits.
func Normal(
	e *cltemplate.Engine, s *device.Session, t *dtype.Type, shape dtype.Shape, seed uint64,
) (*device.Array, error) {
	if !t.Builtin() || !t.Scalar.IsFloat() {
		return nil, device.Misusef("normal numbers need a type of floats, not %s", t)
	}
	if err := cltemplate.CheckPrecision(s, t); err != nil {
		return nil, err
	}
	return onDevice(e, s, t, shape, "normal", seed)
}

// suitsDevice reports whether an array is large, and is numbers of one type without padding that s can compute.
func suitsDevice(s *device.Session, t *dtype.Type, shape dtype.Shape) bool {
	return shape.Len() >= leastOnDevice && t.Builtin() && t.Size == t.Len*t.Scalar.Size() &&
		cltemplate.CheckPrecision(s, t) == nil
}

func onDevice(
	e *cltemplate.Engine, s *device.Session, t *dtype.Type, shape dtype.Shape, series string, seed uint64,
) (*device.Array, error) {
	target, err := e.Target(s)
	if err != nil {
		return nil, err
	}
	return s.Make(t, shape, func(out *device.Array) error {
		n := out.Size() / t.Scalar.Size()
		groups, size := target.Sweep(n)
		return e.Run(s, cltemplate.Launch{
			Program: program{series, t.Scalar, cltemplate.IsComplex(t), size}, Kernel: "make_series",
			Groups: groups, GroupSize: size, Numbers: []int{n, int(mix(seed))}, Outputs: []*device.Array{out},
		})
	})
}

type program struct {
	series  string
	number  dtype.Scalar
	complex bool
	group   int
}

// significands has the bits that each type of float keeps.
var significands = map[dtype.Scalar]int{dtype.Half: 11, dtype.Float: 24, dtype.Double: 53}

func (p program) WriteSource(s *cltemplate.Source) {
	s.Name = "series"
	s.IncludeSweep(p.group)
	s.DefineStore("out", p.number.Type())
	if p.number.IsFloat() {
		s.DefineReal("real", p.number.Held())
	}
	s.Define("SERIES", p.series)
	s.Define("DIGITS", significands[p.number])
	s.Define("IS_BOOL", p.number == dtype.Bool)
	s.Define("IS_COMPLEX", p.complex)
	s.WriteString(kernelSource)
}
