package sorting

import (
	"math/bits"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// A job is one sort, while its kernels are chosen and queued.
type job struct {
	engine     *cltemplate.Engine
	scratch    cltemplate.Scratch
	descending bool
	carry      bool // whether the result is indices

	session *device.Session
	target  cltemplate.Target
	program program
	layout  layout
}

// A layout mirrors the struct in keys.cl.
type layout struct {
	rows, n, inAt int
	flip          int
	span, spans   int
	shift, lanes  int
}

// buffers are the arrays of one launch, in the order of the parameters in keys.cl.
type buffers struct {
	keysOut, originsOut, indices, counts *device.Array
	keysIn, originsIn                    *device.Array
}

func (j *job) launch(kernel string, groups int, b buffers) error {
	l := j.layout
	return j.engine.Run(j.session, cltemplate.Launch{
		Program: j.program, Kernel: kernel, Groups: groups, GroupSize: j.program.group(),
		Numbers: []int{l.rows, l.n, l.inAt, l.flip, l.span, l.spans, l.shift, l.lanes},
		Outputs: []*device.Array{b.keysOut, b.originsOut, b.indices, b.counts},
		Inputs:  []*device.Array{b.keysIn, b.originsIn},
	})
}

// sortRows sorts each n elements of in, in row-major order. out is contiguous, and has a buffer of its own.
func (j *job) sortRows(out, in *device.Array, n int) error {
	var err error
	j.session = in.Session()
	j.target, err = j.engine.Target(j.session)
	if err != nil {
		return err
	}
	if j.carry && in.Type == dtype.Bool.Type() {
		in, err = j.zerosAndOnes(in)
		if err != nil {
			return err
		}
	}
	in, inAt, err := j.scratch.Dense(in)
	if err != nil {
		return err
	}
	j.program = programFor(j.target, in.Type.Scalar, n, j.carry)
	j.layout = layout{rows: in.Len() / n, n: n, inAt: inAt, flip: flipFor(in.Type.Scalar, j.descending)}
	result := buffers{keysIn: in, keysOut: out}
	if j.carry {
		result = buffers{keysIn: in, indices: out}
	}
	if n <= shortRow {
		return j.sortShort(result)
	}
	return j.sortByDigits(result)
}

// zerosAndOnes copies booleans so that all true ones tie. A view or a kernel may have left any byte in them.
func (j *job) zerosAndOnes(mask *device.Array) (*device.Array, error) {
	copied, err := j.scratch.Array(j.session, mask.Type, mask.Shape...)
	if err != nil {
		return nil, err
	}
	return copied, device.Local[parallel.Engine](j.session.Host).Map(copied, parallel.Of(mask), nil)
}

// flipFor gives the bits that key_of flips.
func flipFor(t dtype.Scalar, descending bool) int {
	flip := 0
	if !t.IsUnsigned() && !t.IsFloat() {
		flip = 1 << (8*t.Size() - 1)
	}
	if descending {
		return ^flip
	}
	return flip
}

// How many work-groups a compute unit gets. More make more counts to add up. But they even out the load, and a GPU
// then writes neighbouring runs at about the same time, so that they meet in its cache.
const serialGroupsPerUnit, groupsPerUnit = 4, 128

func (j *job) sortShort(b buffers) error {
	l := &j.layout
	if j.target.Serial {
		return j.launch("sort_short", min(l.rows, serialGroupsPerUnit*j.target.Units), b)
	}
	l.span = 1 << bits.Len(uint(l.n-1))
	return j.launch("sort_short", ints.CeilDiv(l.rows, shortRow/l.span), b)
}

const (
	digits = 256 // a pass sorts by one byte
	// In add_counts, a work-item takes at least so many spans, and a work-group at least so many digits.
	leastSpansAdded, leastDigitsAdded = 8, 4
)

// cutSpans cuts each row into whole tiles for the work-groups.
func (j *job) cutSpans() {
	l, groups, tile := &j.layout, groupsPerUnit*j.target.Units, j.program.rounds*cltemplate.GroupSize
	if j.target.Serial {
		groups, tile = serialGroupsPerUnit*j.target.Units, shortRow
	}
	l.span = ints.CeilDiv(l.n, ints.CeilDiv(groups, l.rows)*tile) * tile
	l.spans = ints.CeilDiv(l.n, l.span)
	l.lanes = 1
	for 2*l.lanes <= min(l.spans/leastSpansAdded, digits/leastDigitsAdded) {
		l.lanes *= 2
	}
}

// sortByDigits takes the keys from result.keysIn to the result's array, by way of two sets of buffers in turn.
func (j *job) sortByDigits(result buffers) error {
	j.cutSpans()
	l, passes := &j.layout, j.program.word.Size()
	counts, err := j.scratch.Array(j.session, j.program.position.Type(), l.rows, l.spans, digits)
	if err != nil {
		return err
	}
	between, err := j.buffersBetween(result, passes)
	if err != nil {
		return err
	}
	var previous buffers
	previous.keysOut = result.keysIn
	for pass := range passes {
		b := between[pass%2]
		if pass == passes-1 {
			b = result
		}
		b.keysIn, b.originsIn, b.counts = previous.keysOut, previous.originsOut, counts
		l.shift = 8 * pass
		if err := j.pass(b); err != nil {
			return err
		}
		previous, l.inAt = b, 0
	}
	return nil
}

// buffersBetween gives the outputs of the even passes and of the odd ones, short of the last. Sorted elements can be
// the odd passes' keys, since the last pass is one of those.
func (j *job) buffersBetween(result buffers, passes int) ([2]buffers, error) {
	between := [2]buffers{1: {keysOut: result.keysOut}}
	length := result.keysIn.Len()
	for i := range min(passes-1, len(between)) {
		var err error
		b := &between[i]
		if b.keysOut == nil {
			b.keysOut, err = j.scratch.Array(j.session, j.program.word.Type(), length)
		}
		if err == nil && j.carry {
			b.originsOut, err = j.scratch.Array(j.session, j.program.position.Type(), length)
		}
		if err != nil {
			return between, err
		}
	}
	return between, nil
}

func (j *job) pass(b buffers) error {
	l := j.layout
	counting := buffers{keysIn: b.keysIn, counts: b.counts}
	if err := j.launch("count_digits", l.rows*l.spans, counting); err != nil {
		return err
	}
	if !j.target.Serial && l.spans > 1 {
		if err := j.launch("add_counts", l.rows*l.lanes, buffers{counts: b.counts}); err != nil {
			return err
		}
	}
	return j.launch("place_digits", l.rows*l.spans, b)
}
