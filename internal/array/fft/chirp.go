package fft

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

const (
	// maxChirpLength lets make_chirp square an index in 64 bits.
	maxChirpLength = 1 << 32
	// maxPaddedBytes bounds the padded lines that are convolved at once, unless a single one is longer.
	maxPaddedBytes = 128 << 20
)

// A convolution transforms lines of any length n, after Bluestein. Since 2jk = j² + k² - (k-j)², the transform is a
// multiplication by the chirp exp(-πi j²/n), a convolution with that chirp's conjugate, and the multiplication again.
// The convolution is done by transforms of a padded length that passes can do. Its first and last passes do the
// multiplications, and the padding, as they read and write.
type convolution struct {
	*job
	step            step
	padded          int
	chirp, spectrum *device.Array // the second is the inverse transform of the first
}

// convolve does a step whose length has a large prime factor.
func (j *job) convolve(s step, out, in cltemplate.View) error {
	if s.length > maxChirpLength {
		return device.Misusef("a length with a prime factor above %d can be at most 2^32, not %d", maxPrime, s.length)
	}
	var tables cltemplate.Scratch
	defer tables.Free()
	c := convolution{job: j, step: s, padded: paddedLength(2*s.length - 1)}
	if err := c.makeTables(&tables); err != nil {
		return err
	}
	return c.inPieces(out.Array, in.Array)
}

func (c *convolution) makeTables(tables *cltemplate.Scratch) error {
	var err error
	c.chirp, err = tables.Array(c.session, c.complex, c.step.length)
	if err != nil {
		return err
	}
	steps := c.stepsFor(0, c.padded, true, true)
	wrapped, spare, err := c.buffersFor(tables, dtype.Shape{c.padded}, steps)
	if err != nil {
		return err
	}
	l := layout{length: c.step.length, period: 2 * c.step.length, dimensions: []dimension{{length: c.padded}}}
	p := chirpProgram{c.precisionFor(l, c.complex), min(cltemplate.GroupSize, c.session.MaxGroupSize)}
	err = c.engine.Run(c.session, cltemplate.Launch{
		Program: p, Kernel: "make_chirp", Groups: ints.CeilDiv(c.padded, p.group), GroupSize: p.group,
		Numbers: l.numbers(p.precision), Outputs: []*device.Array{c.chirp, wrapped.Array},
	})
	if err != nil {
		return err
	}
	err = c.runSteps(steps, &wrapped, &spare)
	c.spectrum = wrapped.Array
	return err
}

// buffersFor makes an array for steps to work in, and a spare one if they move their data.
func (c *convolution) buffersFor(
	scratch *cltemplate.Scratch, shape dtype.Shape, steps []step,
) (current, spare cltemplate.View, err error) {
	current, err = c.newView(scratch, shape)
	if err == nil && countMoves(steps) > 0 {
		spare, err = c.newView(scratch, shape)
	}
	return current, spare, err
}

// inPieces cuts the outermost dimension that it can, until the padded lines are few enough.
func (c *convolution) inPieces(out, in *device.Array) error {
	bytes := out.Size() / c.step.length * c.padded
	outer := 0
	for outer < len(out.Shape) && (outer == c.step.axis || out.Shape[outer] == 1) {
		outer++
	}
	if bytes <= maxPaddedBytes || outer == len(out.Shape) {
		return c.piece(cltemplate.ViewOf(out), cltemplate.ViewOf(in))
	}
	length := out.Shape[outer]
	each := max(maxPaddedBytes/(bytes/length), 1)
	for start := 0; start < length; start += each {
		end := min(start+each, length)
		outPart, err := out.Slice(outer, start, end)
		if err != nil {
			return err
		}
		inPart, err := in.Slice(outer, start, end)
		if err != nil {
			return err
		}
		if err := c.inPieces(outPart, inPart); err != nil {
			return err
		}
	}
	return nil
}

func (c *convolution) piece(out, in cltemplate.View) error {
	var scratch cltemplate.Scratch
	defer scratch.Free()
	shape := slices.Clone(out.Shape)
	shape[c.step.axis] = c.padded
	steps := c.steps(shape[c.step.axis+1:].Len() == 1)
	between, last := steps[1:len(steps)-1], steps[len(steps)-1]
	lines, spare, err := c.buffersFor(&scratch, shape, between)
	if err != nil {
		return err
	}
	if err := c.pass(steps[0], lines, in); err != nil {
		return err
	}
	if err := c.runSteps(between, &lines, &spare); err != nil {
		return err
	}
	return c.pass(last, out, lines)
}

// steps lists the passes of a forward transform and then of an inverse one. The second works on numbers whose parts
// are swapped, where a factor has the effect of its conjugate. So the spectrum is that of the chirp's conjugate there,
// and the conjugates that the last pass multiplies by are the chirp.
func (c *convolution) steps(along bool) []step {
	forward := c.stepsFor(c.step.axis, c.padded, along, false)
	back := c.stepsFor(c.step.axis, c.padded, along, true)
	forward[0].swapIn, forward[0].inFactors = c.step.swapIn, c.chirp
	back[0].inFactors = c.spectrum
	last := &back[len(back)-1]
	last.swapOut, last.outFactors, last.scale = !c.step.swapOut, c.chirp, c.step.scale // the spectrum is scaled
	return slices.Concat(forward, back)
}
