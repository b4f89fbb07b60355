package matmul

import (
	_ "embed"
	"fmt"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/dtype"
)

var (
	//go:embed cl/common.cl
	commonSource string
	//go:embed cl/thin.cl
	thinSource string
	//go:embed cl/thin_serial.cl
	thinSerialSource string
	//go:embed cl/tiled.cl
	tiledSource string
	//go:embed cl/blocked_serial.cl
	blockedSerialSource string
	//go:embed cl/splits.cl
	splitsSource string
)

const programName = "array-matmul"

// operands is what every program for a product depends on.
type operands struct {
	a, b, c, sum *dtype.Type
	rank         int
}

func (o operands) write(s *cltemplate.Source, group int) {
	s.Name = programName
	fmt.Fprintf(s, "typedef %s number;\n", o.sum.Storage())
	s.DefineLoad("a", o.a, o.sum)
	s.DefineLoad("b", o.b, o.sum)
	s.DefineStore("c", o.c)
	s.Define("C_IS_NUMBER", sameBits(o.c, o.sum))
	s.Define("COMPLEX", cltemplate.IsComplex(o.sum))
	s.Define("RANK", o.rank)
	s.Define("GROUP", group)
	s.WriteString(commonSource)
}

// sameBits reports whether a value of stored needs no conversion to be one of sum.
func sameBits(stored, sum *dtype.Type) bool {
	return stored == sum || !sum.Scalar.IsFloat() && stored.Size == sum.Size
}

type thinProgram struct {
	operands
	columns int
	alongK  bool
}

func (p thinProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, cltemplate.GroupSize)
	s.Define("COLUMNS", p.columns)
	s.Define("A_ALONG_K", p.alongK)
	s.WriteString(thinSource)
}

type thinSerialProgram struct{ operands }

func (p thinSerialProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, 1)
	s.Define("HEIGHT", thinSerialHeight)
	s.Define("MAX_COLUMNS", maxThinColumns)
	s.WriteString(thinSerialSource)
}

// A tiling is how a GPU's work-group covers a square of the result.
type tiling struct {
	tile, depth   int
	rows, columns int  // of a work-item
	tensor        bool // whether tensor cores multiply
	singleLoads   bool // whether it is only the best choice for an operand that cannot be loaded in packs
}

func (t tiling) group() int { return t.tile * t.tile / (t.rows * t.columns) }

// localBytes is the most that tiled.cl needs for its two pairs of padded slices.
func (t tiling) localBytes(sum *dtype.Type) int { return 4 * t.depth * (t.tile + 4) * sum.Size }

// A loading is how a kernel reads one operand.
type loading struct {
	alongK bool
	width  int // the elements in one load
}

type tiledProgram struct {
	operands
	tiling
	aLoading, bLoading loading
}

// packBytes is the widest load of a GPU's work-item.
const packBytes = 16

func (p tiledProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, p.group())
	fmt.Fprintf(s, "typedef %s%d vector;\n", p.sum.Scalar, packBytes/p.sum.Scalar.Size())
	s.Define("LANES", packBytes/p.sum.Size)
	s.Define("TILE", p.tile)
	s.Define("DEPTH", p.depth)
	s.Define("ROWS", p.rows)
	s.Define("COLUMNS", p.columns)
	s.Define("TENSOR", p.tensor)
	s.Define("A_ALONG_K", p.aLoading.alongK)
	s.Define("A_WIDTH", p.aLoading.width)
	s.Define("B_ALONG_K", p.bLoading.alongK)
	s.Define("B_WIDTH", p.bLoading.width)
	s.WriteString(tiledSource)
}

// A blocking is how a CPU's work-item covers a block of the result. All its lengths count elements.
type blocking struct {
	height, width, depth int
	rows, vectors, lanes int // of the sums in registers
}

type blockedProgram struct {
	operands
	blocking
}

func (p blockedProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, 1)
	s.Define("REAL", p.sum.Scalar)
	s.Define("HEIGHT", p.height)
	s.Define("WIDTH", p.width)
	s.Define("DEPTH", p.depth)
	s.Define("ROWS", p.rows)
	s.Define("VECTORS", p.vectors)
	s.Define("LANES", p.lanes)
	s.WriteString(blockedSerialSource)
}

// workspaceBytes is the size of the struct in blocked_serial.cl.
func (p blockedProgram) workspaceBytes() int {
	parts := p.sum.Size / p.sum.Scalar.Size()
	padding := p.height * p.lanes * p.sum.Scalar.Size()
	return (p.height*p.depth+parts*p.depth*p.width+p.height*p.width)*p.sum.Size + padding
}

type splitsProgram struct {
	c, sum *dtype.Type
	group  int
}

func (p splitsProgram) WriteSource(s *cltemplate.Source) {
	s.Name = programName
	fmt.Fprintf(s, "typedef %s number;\n", p.sum.Storage())
	s.DefineStore("c", p.c)
	s.Define("GROUP", p.group)
	s.WriteString(splitsSource)
}
