package matmul

import (
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/ints"
)

// A factor is one operand. Its lines are the rows of a, or the columns of b, so that both are treated alike.
type factor struct {
	array   *device.Array
	at      int // the first element
	line, k int // the steps to the next line, and along a line
	batch   []int
}

// alongK reports whether neighbours along k lie closer together than neighbouring lines.
func (f factor) alongK() bool {
	return f.line == 0 || f.k != 0 && ints.Abs(f.k) <= ints.Abs(f.line)
}

// inPacks reports whether f is runs of neighbouring elements, each of which starts at a multiple of width.
func (f factor) inPacks(width int) bool {
	within, between := f.line, f.k
	if f.alongK() {
		within, between = f.k, f.line
	}
	misaligned := func(n int) bool { return n%width != 0 }
	return within == 1 && !misaligned(between) && !misaligned(f.at) && !slices.ContainsFunc(f.batch, misaligned)
}

// A problem is a batch of products of an m by k and a k by n matrix. It mirrors the struct in common.cl.
type problem struct {
	m, n, k       int
	a, b          factor
	batch         []int // the lengths, of which there is at least one
	cRow, cColumn int   // the steps in the result
	span          int   // the terms in one part of k
	lanes         int   // how many work-items share a row, in the thin product
	height, width int   // of a block, on a CPU
}

// newProblem describes the product of two views whose shapes fit and are not empty.
func newProblem(a, b cltemplate.View) problem {
	aRank, bRank := len(a.Shape), len(b.Shape)
	p := problem{m: 1, n: 1, k: a.Shape[aRank-1]}
	p.a = factor{array: a.Array, at: a.Offset, k: a.Step(1)}
	p.b = factor{array: b.Array, at: b.Offset, k: b.Step(min(bRank, 2))}
	if aRank > 1 {
		p.m, p.a.line = a.Shape[aRank-2], a.Step(2)
	}
	if bRank > 1 {
		p.n, p.b.line = b.Shape[bRank-1], b.Step(1)
	}
	for fromEnd := max(aRank, bRank); fromEnd > 2; fromEnd-- {
		length := max(a.Shape.LengthFromEnd(fromEnd), b.Shape.LengthFromEnd(fromEnd))
		p.addBatchAxis(length, a.Step(fromEnd), b.Step(fromEnd))
	}
	p.mergeBatchIntoRows()
	p.padBatch(1)
	p.cRow, p.cColumn, p.span = p.n, 1, p.k
	return p
}

// addBatchAxis adds an inner dimension to the batch, or merges it with the last where the two lie in order.
func (p *problem) addBatchAxis(length, aStep, bStep int) {
	last := len(p.batch) - 1
	switch {
	case length == 1:
	case last >= 0 && p.a.batch[last] == length*aStep && p.b.batch[last] == length*bStep:
		p.batch[last] *= length
		p.a.batch[last], p.b.batch[last] = aStep, bStep
	default:
		p.batch = append(p.batch, length)
		p.a.batch = append(p.a.batch, aStep)
		p.b.batch = append(p.b.batch, bStep)
	}
}

// mergeBatchIntoRows makes one tall matrix of a stack whose matrices all meet the same b.
func (p *problem) mergeBatchIntoRows() {
	last := len(p.batch) - 1
	if last < 0 || p.b.batch[last] != 0 || p.m > 1 && p.a.batch[last] != p.m*p.a.line {
		return
	}
	if p.m == 1 {
		p.a.line = p.a.batch[last]
	}
	p.m *= p.batch[last]
	p.batch, p.a.batch, p.b.batch = p.batch[:last], p.a.batch[:last], p.b.batch[:last]
}

// padBatch adds dimensions of length 1, until the batch has so many.
func (p *problem) padBatch(rank int) {
	for len(p.batch) < rank {
		p.batch, p.a.batch, p.b.batch = append(p.batch, 1), append(p.a.batch, 0), append(p.b.batch, 0)
	}
}

// transpose turns a b into bᵀ aᵀ, with the result written so that it comes to the same.
func (p *problem) transpose() {
	p.m, p.n = p.n, p.m
	p.a, p.b = p.b, p.a
	p.cRow, p.cColumn = p.cColumn, p.cRow
}

// count is the number of products in the batch.
func (p *problem) count() int {
	count := 1
	for _, length := range p.batch {
		count *= length
	}
	return count
}

// tiles is the number of rectangles of this size that cover the results.
func (p *problem) tiles(height, width int) int {
	return p.count() * ints.CeilDiv(p.m, height) * ints.CeilDiv(p.n, width)
}

func (p *problem) splits() int { return ints.CeilDiv(p.k, p.span) }

const (
	// spanUnit is a multiple of every kernel's slice of k, and keeps each part as well aligned as the first.
	spanUnit = 64
	// maxSpan lets the kernels count the terms of a part in an int.
	maxSpan = 1 << 30
)

// split cuts k into up to so many parts, of which none is much shorter than leastSpan.
func (p *problem) split(parts, leastSpan int) {
	span := max(ints.CeilDiv(p.k, max(parts, 1)), leastSpan)
	p.span = min(ints.RoundUp(span, spanUnit), maxSpan)
}

// numbers lists the fields of the struct in common.cl.
func (p *problem) numbers() []int {
	numbers := []int{
		p.m, p.n, p.k, p.count(), p.splits(), p.span, p.lanes, p.height, p.width,
		p.a.at, p.a.line, p.a.k, p.b.at, p.b.line, p.b.k, p.cRow, p.cColumn,
	}
	for axis, length := range slices.Backward(p.batch) {
		numbers = append(numbers, length, p.a.batch[axis], p.b.batch[axis])
	}
	return numbers
}
