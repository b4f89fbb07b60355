// Package histogram counts the elements of an array in bins of equal width, as NumPy's histogram does.
// It knows no Lisp.
//
// Each work-group counts its stretch of the elements in local memory, and adds its counts to the result at the end.
// Where the bins are too many for that, each element is added to the result by itself.
package histogram

import (
	_ "embed"
	"math"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

//go:embed histogram.cl
var kernelSource string

const (
	// maxBins lets the kernel number the bins with an int, and a float still tell them apart.
	maxBins = 1 << 24
	// localBins fit any GPU's local memory, with their edges.
	localBins = 2048
)

// CountAll is [Count] from the least element to the greatest. For booleans, or no elements, it goes from 0 to 1.
func CountAll(e *cltemplate.Engine, a *device.Array, bins int) (*device.Array, error) {
	if a.Len() == 0 || a.Type.Kind != dtype.KindScalar || a.Type.Scalar == dtype.Bool {
		return Count(e, a, bins, 0, 1)
	}
	reducer := device.Local[parallel.Engine](a.Session().Host)
	var ends [2]float64
	for i, extreme := range []parallel.Closure{parallel.Least(a.Type), parallel.Greatest(a.Type)} {
		end, err := reducer.Reduce(extreme, extreme.Result, parallel.Of(a), nil)
		if err != nil {
			return nil, err
		}
		ends[i] = extreme.Result.Scalar.Float(end)
	}
	return Count(e, a, bins, ends[0], ends[1])
}

// Count gives the number of elements in each of so many bins from low to high, as longs. A bin includes its start,
// and the last one its end as well. Other elements are left out. If low is high, the bins reach 0.5 each way.
func Count(e *cltemplate.Engine, a *device.Array, bins int, low, high float64) (*device.Array, error) {
	if a.Type.Kind != dtype.KindScalar {
		return nil, device.Misusef("it takes an array of real numbers, and got one of %s", a.Describe())
	}
	if low == high {
		low, high = low-0.5, high+0.5
	}
	s := a.Session()
	p := programFor(s, a.Type, bins)
	if err := cltemplate.CheckPrecision(s, p.real.Type()); err != nil {
		return nil, err
	}
	if err := checkBins(p.real, bins, low, high); err != nil {
		return nil, err
	}
	target, err := e.Target(s)
	if err != nil {
		return nil, err
	}
	var scratch cltemplate.Scratch
	defer scratch.Free()
	in, offset, err := scratch.Dense(a)
	if err != nil {
		return nil, err
	}
	groups, size := target.Sweep(a.Len())
	p.group = size
	width := (high - low) / float64(bins)
	numbers := []int{a.Len(), offset, bins}
	for _, x := range []float64{low, high, width} {
		numbers = append(numbers, cltemplate.Bits(p.precise, x))
	}
	numbers = append(numbers, cltemplate.Bits(p.real, 1/width))
	inputs := []*device.Array{in}
	if !s.HasDouble {
		edges, err := uploadEdges(s, bins, low, width)
		if err != nil {
			return nil, err
		}
		defer edges.Free()
		inputs = append(inputs, edges)
	}
	return s.Make(dtype.Long.Type(), dtype.Shape{bins}, func(counts *device.Array) error {
		if err := counts.Fill(make([]byte, counts.Type.Size)); err != nil {
			return err
		}
		return e.Run(s, cltemplate.Launch{
			Program: p, Kernel: "count_bins", Groups: groups, GroupSize: size,
			Numbers: numbers, Outputs: []*device.Array{counts}, Inputs: inputs,
		})
	})
}

// uploadEdges gives the start of each bin as a float. Computing those in floats would round some of them the other way.
func uploadEdges(s *device.Session, bins int, low, width float64) (*device.Array, error) {
	edges := make([]float32, bins)
	for bin := range edges {
		// The inner conversion keeps Go from fusing the two operations.
		edges[bin] = float32(float64(float64(bin)*width) + low)
	}
	return s.Upload(dtype.Float.Type(), dtype.Shape{bins}, opencl.Bytes(edges))
}

// checkBins refuses bins that numbers of the type real cannot span, or cannot tell apart.
func checkBins(real dtype.Scalar, bins int, low, high float64) error {
	round := func(x float64) float64 {
		if real == dtype.Float {
			return float64(float32(x))
		}
		return x
	}
	if bins < 1 || bins > maxBins {
		return device.Misusef("there can be from 1 to %d bins, not %d", maxBins, bins)
	}
	if span := round(round(high) - round(low)); math.IsNaN(span) || math.IsInf(span, 0) || high < low {
		return device.Misusef("the range must be finite as a %s and go upwards, and it is from %v to %v",
			real, low, high)
	}
	width := (high - low) / float64(bins)
	if round(low+width) == round(low) || round(high-width) == round(high) || math.IsInf(round(1/width), 0) {
		return device.Misusef("%d bins from %v to %v are too narrow for a %s to tell apart", bins, low, high, real)
	}
	return nil
}

type program struct {
	in            *dtype.Type
	real, precise dtype.Scalar
	localBins     int
	group         int
}

// programFor compares integers as doubles, as NumPy does. Small ones make do with floats where there are no doubles.
func programFor(s *device.Session, in *dtype.Type, bins int) program {
	p := program{in: in, real: dtype.Double, precise: dtype.Double}
	if in.Scalar.Held() == dtype.Float || !s.HasDouble && in.Size < dtype.Float.Size() {
		p.real = dtype.Float
	}
	if !s.HasDouble {
		p.precise = dtype.Float
	}
	if bins <= localBins {
		p.localBins = localBins
	}
	return p
}

func (p program) WriteSource(s *cltemplate.Source) {
	s.Name = "array-histogram"
	s.IncludeSweep(p.group)
	s.DefineReal("real", p.real)
	s.DefineReal("precise", p.precise)
	s.DefineLoad("in", p.in, p.real.Type())
	s.Define("LOCAL_BINS", p.localBins)
	s.Define("HOST_EDGES", p.precise != dtype.Double)
	s.WriteString(kernelSource)
}
