package fft

import (
	_ "embed"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

var (
	//go:embed cl/common.cl
	commonSource string
	//go:embed cl/pass.cl
	passSource string
	//go:embed cl/stage.cl
	stageSource string
	//go:embed cl/pass_serial.cl
	passSerialSource string
	//go:embed cl/chirp.cl
	chirpSource string
)

// A precision is what common.cl depends on.
type precision struct {
	in, complex *dtype.Type
	rank        int
	wide        bool // whether phases need 64 bits
}

// The greatest powers in the series that are good to the last bit, up to an eighth of a turn.
const floatDegree, doubleDegree = 10, 17

func (p precision) write(s *cltemplate.Source, group, lanes int) {
	real := p.complex.Scalar
	vector, _ := real.Vector(lanes) // a power of two up to 16
	s.Name = "array-fft"
	s.DefineReal("real", real)
	fmt.Fprintf(s, "typedef %s2 pair;\ntypedef %s lanes;\n", real, vector)
	if p.wide {
		s.WriteString("typedef ulong count;\ntypedef long difference;\n")
	} else {
		s.WriteString("typedef uint count;\ntypedef int difference;\n")
	}
	degree := floatDegree
	if real == dtype.Double {
		degree = doubleDegree
	}
	s.Define("SINE", series(real, 1, degree, 1))
	s.Define("COSINE", series(real, 0, degree, 1))
	s.DefineLoad("in", p.in, p.complex)
	s.Define("RANK", p.rank)
	s.Define("GROUP", group)
	s.WriteString(commonSource)
}

// series writes Taylor's series of a sine or a cosine by Horner's rule, from the term of this power and coefficient.
func series(real dtype.Scalar, power, degree int, coefficient float64) string {
	if power+2 > degree {
		return literal(real, coefficient)
	}
	rest := series(real, power+2, degree, -coefficient/float64((power+1)*(power+2)))
	return fmt.Sprintf("%s + square * (%s)", literal(real, coefficient), rest)
}

// A passProgram is a pass on a GPU, for one length.
type passProgram struct {
	precision
	length, lines, group      int
	maxRadix                  int
	readsAcross, writesAcross bool
	twiddled                  bool
	inFactors, outFactors     bool
}

// bankPairs is how many elements local memory serves at once, if they lie in different banks.
const bankPairs = 16

// pitch is the distance between lines in local memory. It puts the lines that are touched together in different banks.
func (p passProgram) pitch() int {
	pitch := p.length + (p.length-1)/bankPairs
	if !p.readsAcross && !p.writesAcross {
		return pitch | 1
	}
	apart := max(bankPairs/p.lines, 1)
	return ints.RoundUp(pitch, apart) | apart
}

func (p passProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, p.group, 1)
	real, radices := p.complex.Scalar, split(p.length, p.maxRadix)
	for _, radix := range slices.Compact(slices.Clone(radices)) {
		writeButterfly(s, real, radix)
	}
	s.Define("LENGTH", p.length)
	s.Define("LINES", p.lines)
	s.Define("PITCH", p.pitch())
	s.Define("STAGES", len(radices))
	s.Define("TWIDDLED", p.twiddled)
	s.Define("IN_FACTORS", p.inFactors)
	s.Define("OUT_FACTORS", p.outFactors)
	s.WriteString(passSource)
	done, across := 1, p.readsAcross
	for _, radix := range radices {
		s.Define("RADIX", radix)
		s.Define("DONE", done)
		s.Define("ACROSS", across)
		done, across = done*radix, p.writesAcross
		s.Define("QUARTERS", literal(real, 4/float64(done)))
		s.Define("ANGLE", literal(real, math.Pi/2/float64(done)))
		s.WriteString(stageSource)
	}
	s.WriteString("}\n")
}

// A serialProgram is a pass on a CPU, for any length.
type serialProgram struct {
	precision
	lanes int
}

// serialRadices are a CPU's, in the order that it prefers. A radix of 16 would not fit its registers.
var serialRadices = []int{8, 4, 2, 3, 5, 7, 11, 13}

// workspace is the length of one work-item's, in complex vectors: two halves with a gap between, and the roots.
func (p serialProgram) workspace() int { return 2*longestSerialLine + 1 + longestSerialLine/p.lanes }

func (p serialProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, 1, p.lanes)
	list := ""
	for _, radix := range serialRadices {
		writeButterfly(s, p.complex.Scalar, radix)
		list += fmt.Sprintf(" apply(%d)", radix)
	}
	s.Define("FOR_RADICES(apply)", list)
	s.Define("LANES", p.lanes)
	s.Define("MAX_LENGTH", longestSerialLine)
	s.Define("WORKSPACE", p.workspace())
	s.Define("HALF_PI", literal(p.complex.Scalar, math.Pi/2))
	s.WriteString(passSerialSource)
}

type chirpProgram struct {
	precision
	group int
}

func (p chirpProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, p.group, 1)
	s.WriteString(chirpSource)
}
