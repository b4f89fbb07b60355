package parallel

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A shape is how work is cut up. A work-group has a tile, of which each work-item takes rounds packs of lanes elements.
type shape struct {
	group, rounds, lanes int
	// serial picks the kernels in which a work-group is one work-item that loops.
	serial bool
}

func (s shape) tile() int { return s.group * s.rounds * s.lanes }

const (
	packBytes = 16 // the widest load of a GPU's work-item
	gpuGroup  = 256
	// The bytes of local memory that a work-item has for its part of a tile, and in all.
	reduceBytes, mostBytes = 64, 160
	// mostTotals is how many totals a work-item has in local memory, rounded up.
	mostTotals = 7
	// A scan keeps its elements in registers.
	scanRounds, scanLanes = 4, 4
)

// onCPU is false for Oclgrind, which claims to be every type, and is most useful on the kernels that share memory.
func (j *job) onCPU() bool { return j.session.IsCPU && !j.session.Quirks.Simulator }

func (j *job) shape() shape {
	if j.onCPU() {
		return j.cpuShape()
	}
	return j.gpuShape()
}

func (j *job) cpuShape() shape {
	switch {
	case j.task == mapping && j.slow():
		return shape{group: j.groupOf(16), rounds: 1, lanes: 1}
	case j.task == mapping: // the driver vectorizes across the group
		return shape{group: j.groupOf(256), rounds: 1, lanes: 1}
	case j.slow():
		return shape{group: 1, rounds: 16, lanes: 1, serial: true}
	}
	// A tile lies on the stack, so it has fewer of a large type.
	const rounds, leastRounds, usualSize = 2048, 16, 16
	s := shape{group: 1, rounds: rounds, lanes: 1, serial: true}
	for s.rounds > leastRounds && s.rounds*j.acc.Size > rounds*usualSize {
		s.rounds /= 2
	}
	return s
}

func (j *job) gpuShape() shape {
	bytes := mostBytes
	if j.task != mapping {
		bytes = max(bytes, mostTotals*j.acc.Size)
	}
	s := shape{group: j.groupOf(min(gpuGroup, j.session.LocalMemory/bytes)), rounds: 1, lanes: 1}
	if s.group == 1 && j.task != mapping {
		return j.cpuShape()
	}
	hasStructs := j.acc.Kind == dtype.KindStruct || j.out.Kind == dtype.KindStruct
	if j.slow() || j.task == mapping && j.has((*Function).writes) || hasStructs && j.session.Quirks.LosesStructStores {
		return s
	}
	widest := 1
	if j.task != reducing {
		widest = j.out.Size
	}
	for _, o := range j.operands {
		if o.isArray {
			widest = max(widest, o.t.Size)
		}
	}
	if !slices.ContainsFunc(j.types(), func(t *dtype.Type) bool { return t.Kind != dtype.KindScalar }) {
		s.lanes = packBytes / widest // only scalars make a pack
	}
	if j.task == reducing {
		s.rounds = max(reduceBytes/max(j.acc.Size, 4), 1)
	} else if j.task != mapping {
		s.rounds, s.lanes = scanRounds, min(s.lanes, scanLanes)
	}
	return s
}

func (j *job) slow() bool { return j.has(func(f *Function) bool { return f.Slow }) }

// groupOf is the greatest power of two that is at most size, and that the device allows.
func (j *job) groupOf(size int) int {
	return 1 << (bits.Len(uint(max(min(size, j.session.MaxGroupSize), 1))) - 1)
}
