package parallel

import (
	"math/bits"

	"github.com/clrepl/clrepl/bindings/opencl"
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
	// A scan keeps its elements in registers.
	scanRounds, scanLanes = 4, 4
)

func (j *job) shape() shape {
	// Oclgrind claims to be every type, and is most useful on the kernels that share memory.
	if j.session.IsCPU && j.session.Device.Type()&opencl.DEVICE_TYPE_GPU == 0 {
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
	return shape{group: 1, rounds: 2048, lanes: 1, serial: true}
}

func (j *job) gpuShape() shape {
	s := shape{group: j.groupOf(min(gpuGroup, j.session.LocalMemory/mostBytes)), rounds: 1, lanes: 1}
	if j.slow() {
		return s
	}
	widest := 1
	if j.task != reducing {
		widest = j.out.Size()
	}
	for _, code := range []byte(j.operands) {
		if t, isArray := decodeOperand(code); isArray {
			widest = max(widest, t.Size())
		}
	}
	if s.lanes = packBytes / widest; j.task == reducing {
		s.rounds = reduceBytes / max(j.acc.Size(), 4)
	} else if j.task != mapping {
		s.rounds, s.lanes = scanRounds, min(s.lanes, scanLanes)
	}
	return s
}

func (j *job) slow() bool { return j.mapper != nil && j.mapper.Slow || j.op != nil && j.op.Slow }

// groupOf is the greatest power of two that is at most size, and that the device allows.
func (j *job) groupOf(size int) int {
	return 1 << (bits.Len(uint(max(min(size, j.session.MaxGroupSize), 1))) - 1)
}

// stored is the type of the place of an s in an array.
func stored(s dtype.Scalar) dtype.Scalar {
	if s == dtype.Half {
		return dtype.UShort
	}
	return s
}
