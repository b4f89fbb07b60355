package fft

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/ints"
)

// A dimension is one of those that number a kernel's lines, with its steps as in common.cl.
type dimension struct{ length, in, out, phase int }

// A layout mirrors the struct in common.cl.
type layout struct {
	length          int
	inAt, inStep    int
	outAt, outStep  int
	period          int // 0 if there are no factors
	swapIn, swapOut bool
	scale           float64
	apart           int
	inEnd, outEnd   int
	dimensions      []dimension
}

// dimensionsOf lists those of out and in but for one axis.
func dimensionsOf(out, in cltemplate.View, axis int) []dimension {
	var dimensions []dimension
	for other, length := range out.Shape {
		if other != axis {
			dimensions = append(dimensions, dimension{length: length, in: in.Strides[other], out: out.Strides[other]})
		}
	}
	return dimensions
}

func inStride(d dimension) int  { return ints.Abs(d.in) }
func outStride(d dimension) int { return ints.Abs(d.out) }

// arrange puts the dimensions in the order of their strides, and merges those that then follow on from each other.
// It leaves at least one.
func arrange(dimensions []dimension, stride func(dimension) int) []dimension {
	dimensions = slices.DeleteFunc(slices.Clone(dimensions), func(d dimension) bool { return d.length == 1 })
	if len(dimensions) == 0 {
		return []dimension{{length: 1}}
	}
	slices.SortStableFunc(dimensions, func(a, b dimension) int { return cmp.Compare(stride(a), stride(b)) })
	merged := dimensions[:1]
	for _, d := range dimensions[1:] {
		inner := &merged[len(merged)-1]
		if d == (dimension{d.length, inner.length * inner.in, inner.length * inner.out, inner.length * inner.phase}) {
			inner.length *= d.length
		} else {
			merged = append(merged, d)
		}
	}
	return merged
}

func (l layout) lines() int {
	lines := 1
	for _, d := range l.dimensions {
		lines *= d.length
	}
	return lines
}

// numbers lists the fields of the struct for a program.
func (l layout) numbers(p precision) []int {
	bits := func(x float64) int { return cltemplate.Bits(p.complex.Scalar, x) }
	period := float64(max(l.period, 1))
	numbers := []int{
		l.lines(), l.length, l.inAt, l.inStep, l.outAt, l.outStep,
		l.period, bits(4 / period), bits(math.Pi / 2 / period),
		cltemplate.Flag(l.swapIn), cltemplate.Flag(l.swapOut), bits(l.scale),
		l.apart, l.inEnd, l.outEnd,
	}
	for _, d := range l.dimensions {
		numbers = append(numbers, d.length, d.in, d.out, d.phase)
	}
	for range p.rank - len(l.dimensions) {
		numbers = append(numbers, 1, 0, 0, 0)
	}
	return numbers
}
