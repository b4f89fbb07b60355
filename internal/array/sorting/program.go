package sorting

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

var (
	//go:embed cl/keys.cl
	keysSource string
	//go:embed cl/radix.cl
	radixSource string
	//go:embed cl/short.cl
	shortSource string
	//go:embed cl/serial.cl
	serialSource string
)

// A program has the kernels for one kind of element. One serves for integers with a sign and without.
type program struct {
	word, position dtype.Scalar
	infinite       uint64 // the bits of infinity, if the elements are floats
	carry          bool
	serial         bool
	rounds         int // the keys that a work-item holds in radix.cl; 0 for short rows
	ptx            bool
}

// words has the unsigned type of each size.
var words = map[int]dtype.Scalar{1: dtype.UChar, 2: dtype.UShort, 4: dtype.UInt, 8: dtype.ULong}

const (
	// shortRow is the longest row that is sorted in one go. With its origins it fits any GPU's local memory.
	shortRow = 2048
	// ptxForWarps is the compute capability from which a warp's work-items can wait for each other.
	ptxForWarps = 70
	// The local memory that place_digits needs apart from its tile, with PTX and without.
	tablesWithPTX, tablesWithout = 9 << 10, 17 << 10
)

const (
	// A larger tile writes longer runs. These keep a work-item's keys and ranks in registers all the same.
	maxRounds, maxRegisters = 32, 128
	// Rounds come in steps, so that rows of many lengths share a few builds.
	roundsStep = 4
)

// maxNarrowRow is the longest row whose positions are uints, with room for a tile beyond it. A test lowers it.
var maxNarrowRow = math.MaxInt32

func programFor(target cltemplate.Target, t dtype.Scalar, n int, carry bool) program {
	p := program{word: words[t.Size()], position: dtype.UInt, carry: carry, serial: target.Serial}
	if n > maxNarrowRow {
		p.position = dtype.ULong
	}
	if t.IsFloat() {
		infinite := make([]byte, t.Size())
		_ = t.PutFloat(infinite, math.Inf(1)) // every float type has it
		p.infinite = t.Uint(infinite)
	}
	if p.serial || n <= shortRow {
		return p
	}
	p.ptx = target.PTX >= ptxForWarps
	p.rounds = p.roundsFor(target, n)
	return p
}

// roundsFor gives the largest tile that fits, or a smaller one that covers a row of n as often and wastes less.
func (p program) roundsFor(target cltemplate.Target, n int) int {
	tables, keyBytes, most := tablesWithout, p.word.Size(), maxRounds
	if p.ptx {
		tables = tablesWithPTX
	}
	if p.carry {
		keyBytes += p.position.Size()
	}
	if p.word == dtype.ULong || p.position == dtype.ULong {
		most /= 2
	}
	most = min((target.LocalMemory-tables)/cltemplate.GroupSize/keyBytes, most)
	tiles := ints.CeilDiv(n, most*cltemplate.GroupSize)
	return min(ints.CeilDiv(n, tiles*cltemplate.GroupSize*roundsStep)*roundsStep, most)
}

func (p program) group() int {
	if p.serial {
		return 1
	}
	return cltemplate.GroupSize
}

func (p program) WriteSource(s *cltemplate.Source) {
	s.Name = "array-sort"
	fmt.Fprintf(s, "typedef %s word;\ntypedef %s position;\n", p.word, p.position)
	s.Define("INFINITE", fmt.Sprintf("%#x", p.infinite))
	s.Define("CARRY", p.carry)
	s.Define("GROUP", p.group())
	s.WriteString(keysSource)
	switch {
	case p.serial:
		s.Define("TILE", shortRow)
		s.WriteString(serialSource)
	case p.rounds == 0:
		s.Define("TILE", shortRow)
		s.WriteString(shortSource)
	default:
		s.Define("ROUNDS", p.rounds)
		s.Define("PTX", p.ptx)
		if p.ptx {
			s.LimitRegisters(maxRegisters)
		}
		s.WriteString(radixSource)
	}
}
