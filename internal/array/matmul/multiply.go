package matmul

import (
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// A job is one product on one device, while its kernel is chosen and queued.
type job struct {
	problem
	engine  *cltemplate.Engine
	target  cltemplate.Target
	scratch cltemplate.Scratch
	c       *device.Array
	sum     *dtype.Type
}

// multiply sets c, which is new and not empty, to the product of a and b.
func multiply(e *cltemplate.Engine, c, a, b *device.Array) error {
	s := c.Session()
	if err := cltemplate.CheckPrecision(s, c.Type); err != nil {
		return err
	}
	target, err := e.Target(s)
	if err != nil {
		return err
	}
	j := job{engine: e, target: target, c: c, sum: sumType(c.Type)}
	defer j.scratch.Free()
	aView, err := j.scratch.View(s, a)
	if err != nil {
		return err
	}
	bView, err := j.scratch.View(s, b)
	if err != nil {
		return err
	}
	j.problem = newProblem(aView, bView)
	if target.Serial {
		j.padBatch(leastSerialRank)
	}
	if j.isThin() && j.n > j.m {
		j.transpose()
	}
	switch {
	case j.isThin() && target.Serial:
		return j.thinSerial()
	case j.isThin():
		return j.thin()
	case target.Serial:
		return j.blocked()
	case j.suitsTensorCores():
		return j.halves()
	}
	return j.tiled()
}

const (
	// A product is thin if one side of its result is this short.
	thinColumns = 4
	// Up to twice that, a GPU's tiles do better unless they would be mostly empty in another direction too.
	maxThinColumns, shortSide = 8, 16
)

func (j *job) isThin() bool {
	narrow, wide := min(j.m, j.n), max(j.m, j.n)
	return narrow <= thinColumns || !j.target.Serial && narrow <= maxThinColumns && min(wide, j.k) <= shortSide
}

// operands describes the types for the product's kernel, which writes sums rather than the result if k is cut.
func (j *job) operands() operands {
	o := operands{a: j.a.array.Type, b: j.b.array.Type, c: j.c.Type, sum: j.sum, rank: len(j.batch)}
	if j.splits() > 1 {
		o.c = j.sum
	}
	return o
}

// run completes l with the problem and its arrays and queues it. Any outputs that l has come after the result.
func (j *job) run(l cltemplate.Launch) error {
	s, out := j.c.Session(), j.c
	if j.splits() > 1 {
		var err error
		out, err = j.scratch.Array(s, j.sum, j.splits(), j.c.Len())
		if err != nil {
			return err
		}
	}
	l.Numbers = j.numbers()
	l.Outputs = append([]*device.Array{out}, l.Outputs...)
	l.Inputs = []*device.Array{j.a.array, j.b.array}
	if err := j.engine.Run(s, l); err != nil || out == j.c {
		return err
	}
	group := min(cltemplate.GroupSize, s.MaxGroupSize)
	return j.engine.Run(s, cltemplate.Launch{
		Program: splitsProgram{j.c.Type, j.sum, group}, Kernel: "add_splits",
		Groups: ints.CeilDiv(j.c.Len(), group), GroupSize: group,
		Numbers: []int{j.c.Len(), j.splits()}, Outputs: []*device.Array{j.c}, Inputs: []*device.Array{out},
	})
}
