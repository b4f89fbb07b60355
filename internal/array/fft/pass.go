package fft

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

const (
	// tileBytes is the data that a GPU's work-group takes, unless one line is longer.
	tileBytes = 32 << 10
	// leastRunBytes is the shortest run of neighbouring elements that a GPU still reads and writes at speed.
	leastRunBytes = 64
	// A GPU's work-item holds at least so many elements, and up to so many bytes of them, which bounds the radix.
	pointsPerItem, maxItemBytes = 16, 256
	// longestSerialLine keeps a CPU's workspace within its second cache.
	longestSerialLine = 2048
	// leastItemsAlong is the fewest work-items that share a line whose elements are neighbours.
	leastItemsAlong = 4
	warp            = 32
)

// mostPoints is how many elements fit in local memory, with the gaps between them.
func (j *job) mostPoints() int { return j.target.LocalMemory / j.complex.Size * 7 / 8 }

// tilePoints is how many elements a work-group takes, when it has a choice.
func (j *job) tilePoints() int { return floorPowerOfTwo(min(j.mostPoints(), tileBytes/j.complex.Size)) }

func (j *job) maxRadix() int { return maxItemBytes / j.complex.Size }

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// longestLine is the most elements that a pass can transform together. Unless they are neighbours in memory, a
// work-group must hold enough lines to make runs of neighbours.
func (j *job) longestLine(along bool) int {
	switch {
	case j.target.Serial:
		return longestSerialLine
	case along:
		return min(j.mostPoints(), j.maxRadix()*cltemplate.GroupSize)
	}
	return j.tilePoints() * j.complex.Size / leastRunBytes
}

// layoutOf describes the lines of a step. With the index along the axis written in digits, it reads the element
// (r, high, low) and writes (high, r, low), where r runs along a line and low is what earlier steps have done.
func layoutOf(s step, out, in cltemplate.View) layout {
	l := layout{
		length: s.length, apart: s.n / s.length, inAt: in.Offset, outAt: out.Offset,
		swapIn: s.swapIn, swapOut: s.swapOut, scale: s.scale,
	}
	dimensions := dimensionsOf(out, in, s.axis)
	if s.axis != noAxis {
		from, to := in.Strides[s.axis], out.Strides[s.axis]
		l.inStep, l.outStep = l.apart*from, s.done*to
		low := dimension{length: s.done, in: from, out: to, phase: 1}
		high := dimension{length: l.apart / s.done, in: s.done * from, out: s.done * s.length * to}
		if s.inFactors != nil {
			l.inEnd, high.phase = s.inFactors.Len(), 1
		}
		dimensions = append(dimensions, low, high)
	}
	if s.outFactors != nil {
		l.outEnd = s.outFactors.Len()
	}
	if s.done > 1 {
		l.period = s.done * s.length
	}
	l.dimensions = arrange(dimensions, inStride)
	if !l.readsAcross() {
		l.dimensions = arrange(dimensions, outStride)
	}
	return l
}

// readsAcross reports whether neighbouring lines lie closer together in the input than a line's own elements do.
func (l layout) readsAcross() bool {
	return l.lines() > 1 && inStride(l.dimensions[0]) < ints.Abs(l.inStep)
}

func (l layout) writesAcross() bool {
	return l.lines() > 1 && outStride(l.dimensions[0]) < ints.Abs(l.outStep)
}

func (j *job) pass(s step, out, in cltemplate.View) error {
	l := layoutOf(s, out, in)
	inputs := []*device.Array{in.Array, s.inFactors, s.outFactors}
	if j.target.Serial {
		return j.serialPass(l, out.Array, inputs)
	}
	p := j.programFor(l, in.Type)
	return j.engine.Run(j.session, cltemplate.Launch{
		Program: p, Kernel: "fft_pass", Groups: ints.CeilDiv(l.lines(), p.lines), GroupSize: p.group,
		Numbers: l.numbers(p.precision), Outputs: []*device.Array{out.Array}, Inputs: inputs,
	})
}

// programFor chooses the radices of a GPU's pass, and the lines and work-items of a work-group.
func (j *job) programFor(l layout, in *dtype.Type) passProgram {
	p := passProgram{
		precision: j.precisionFor(l, in), length: l.length, lines: max(j.tilePoints()/l.length, 1),
		maxRadix: j.maxRadix(), readsAcross: l.readsAcross(), writesAcross: l.writesAcross(),
		twiddled: l.period > 0, inFactors: l.inEnd > 0, outFactors: l.outEnd > 0,
	}
	if p.readsAcross || p.writesAcross {
		p.lines = floorPowerOfTwo(p.lines)
	} else if l.length >= 2*leastItemsAlong {
		greatestPrime := slices.Max(primeFactors(l.length))
		p.maxRadix = min(p.maxRadix, max(l.length/leastItemsAlong, greatestPrime))
	}
	for p.lines > 1 && p.lines*p.pitch()*j.complex.Size > j.target.LocalMemory {
		p.lines /= 2
	}
	each := max(pointsPerItem, split(l.length, p.maxRadix)[0])
	p.group = min(ints.CeilDiv(p.lines*l.length, each*warp)*warp, cltemplate.GroupSize)
	return p
}

func (j *job) serialPass(l layout, out *device.Array, inputs []*device.Array) error {
	p := serialProgram{j.precisionFor(l, inputs[0].Type), j.target.VectorBytes / j.complex.Scalar.Size()}
	if j.workspaces == nil {
		var err error
		j.workspaces, err = j.scratch.Array(j.session, j.complex, j.target.Units, p.workspace(), p.lanes)
		if err != nil {
			return err
		}
	}
	return j.engine.Run(j.session, cltemplate.Launch{
		Program: p, Kernel: "fft_pass",
		Groups: min(j.target.Units, ints.CeilDiv(l.lines(), p.lanes)), GroupSize: 1,
		Numbers: l.numbers(p.precision), Outputs: []*device.Array{out, j.workspaces}, Inputs: inputs,
	})
}

const (
	// leastSerialRank is enough dimensions for nearly every call, so that one build serves a CPU.
	leastSerialRank = 4
	// maxNarrowPeriod is the greatest for which root can count quarter turns in a uint.
	maxNarrowPeriod = 1 << 29
)

func (j *job) precisionFor(l layout, in *dtype.Type) precision {
	p := precision{in: in, complex: j.complex, rank: len(l.dimensions), wide: max(l.period, l.apart) > maxNarrowPeriod}
	if j.target.Serial {
		p.rank = max(p.rank, leastSerialRank)
	}
	return p
}
