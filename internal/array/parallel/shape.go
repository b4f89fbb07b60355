package parallel

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A shape is how work is cut up. A work-group has a tile, of which each work-item takes rounds packs of lanes elements.
type shape struct {
	group, rounds, lanes int
	// rows is how many lines a work-item has in a fold that goes across.
	rows int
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
	// A work-item that goes across has so many elements under way, in packs of at most so many.
	acrossElements, acrossLanes = 16, 4
	// reusedRows is how many lines a work-item has where they share an operand, if their totals are small.
	reusedRows = 8
)

func (j *job) onCPU() bool { return j.session.ActsAsCPU() }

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
	s := shape{group: j.groupOf(min(gpuGroup, j.session.LocalMemory/bytes)), rounds: 1, lanes: 1, rows: 1}
	if s.group == 1 && j.task != mapping {
		return j.cpuShape()
	}
	hasStructs := j.acc.Kind == dtype.KindStruct || j.out.Kind == dtype.KindStruct
	if j.isCostly() || hasStructs && j.session.Quirks.LosesStructStores {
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
	packed := j.types()
	if j.task == reducing {
		packed = packed[2:] // the operands
	}
	if !j.ragged && !slices.ContainsFunc(packed, func(t *dtype.Type) bool { return t.Kind != dtype.KindScalar }) {
		s.lanes = packBytes / widest // only scalars make a pack
	}
	most := powerOfTwo(reduceBytes / max(j.acc.Size, 4))
	switch {
	case j.task == mapping:
	case j.across:
		s.lanes = min(s.lanes, acrossLanes)
		if j.reuses {
			s.rows = min(reusedRows, most)
		}
		s.rounds = max(min(acrossElements, 2*most)/s.lanes/s.rows, 1)
	case j.task == reducing:
		s.rounds = most
	case j.ragged:
		s.rounds = max(most/2, scanRounds) // more would take too many registers
	default:
		s.rounds, s.lanes = scanRounds, min(s.lanes, scanLanes)
	}
	return s
}

// isCostly reports whether a GPU's work-item should compute one element at a time, and none twice.
func (j *job) isCostly() bool { return j.slow() || j.has((*Function).writes) }

func (j *job) slow() bool { return j.has(func(f *Function) bool { return f.Slow }) }

// groupOf is the greatest power of two that is at most size, and that the device allows.
func (j *job) groupOf(size int) int { return powerOfTwo(min(size, j.session.MaxGroupSize)) }

// powerOfTwo is the greatest one that is at most n, or else 1.
func powerOfTwo(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
