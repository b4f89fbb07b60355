package matmul

import (
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

const (
	// leastSerialRank is enough dimensions for nearly every batch, so that one build serves a CPU.
	leastSerialRank = 3
	// thinSerialHeight makes a column of a block one page of floats, which a CPU reads ahead well.
	thinSerialHeight = 1024
	// leastSerialSpan is the fewest terms that are worth a core of their own.
	leastSerialSpan = 1024
	// maxThinSerialSpan bounds how many terms one sum takes in a row, and so its rounding.
	maxThinSerialSpan = 1 << 16
)

func (j *job) thinSerial() error {
	blocks := j.tiles(thinSerialHeight, j.n)
	j.split(max(j.target.Units/blocks, j.k/maxThinSerialSpan), leastSerialSpan)
	return j.run(cltemplate.Launch{
		Program: thinSerialProgram{j.operands()}, Kernel: "matmul_thin",
		Groups: min(j.target.Units, blocks*j.splits()), GroupSize: 1,
	})
}

// These sizes fit the sums to a CPU's registers, a strip of b to its first cache, and a block to its second.
const (
	blockHeight, blockRowBytes = 264, 2048
	stripBytes                 = 32 << 10
	registerRows               = 6
)

func blockingFor(sum *dtype.Type, vectorBytes int) blocking {
	b := blocking{height: blockHeight, width: blockRowBytes / sum.Size, rows: registerRows, vectors: 2}
	if vectorBytes == 64 { // AVX-512 has 32 registers, and its forerunners have 16
		b.vectors = 4
	}
	const deepest = 256
	b.lanes = vectorBytes / sum.Scalar.Size()
	b.depth = min(stripBytes/(b.vectors*vectorBytes), deepest) * sum.Scalar.Size() / sum.Size
	return b
}

func (j *job) blocked() error {
	b, units := blockingFor(j.sum, j.target.VectorBytes), j.target.Units
	strip := b.vectors * j.target.VectorBytes / j.sum.Size
	j.height, j.width = evenly(j.m, b.height, b.rows), evenly(j.n, b.width, strip)
	j.split(units/j.tiles(j.height, j.width), leastSerialSpan)
	// Blocks shrink until each core has one, or several if they cannot all have the same number.
	const plenty, leastHeight = 4, 48
	blocks := j.tiles(j.height, j.width) * j.splits()
	for blocks%units != 0 && blocks < plenty*units && j.height > leastHeight {
		j.height = evenly(j.m, j.height-b.rows, b.rows)
		blocks = j.tiles(j.height, j.width) * j.splits()
	}
	program, groups := blockedProgram{j.operands(), b}, min(units, blocks)
	workspaces, err := j.scratch.Array(j.c.Session(), dtype.UChar.Type(), groups, program.workspaceBytes())
	if err != nil {
		return err
	}
	return j.run(cltemplate.Launch{
		Program: program, Kernel: "matmul_blocked", Groups: groups, GroupSize: 1, Outputs: []*device.Array{workspaces},
	})
}

// evenly is the length of the fewest equal pieces of at most limit that cover length. Like limit, it is a multiple
// of unit.
func evenly(length, limit, unit int) int {
	pieces := ints.CeilDiv(length, limit)
	return ints.CeilDiv(length, pieces*unit) * unit
}
