package device

import (
	"cmp"
	_ "embed"
	"fmt"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/internal/ints"
)

//go:embed tiles.cl
var tilesSource string

const (
	// leastTiled is the fewest elements for which copying by tiles is worth another build.
	leastTiled = 1 << 16
	// tileGroup is the work-items that share a tile on a GPU, and so the fewest elements that are worth one.
	tileGroup = 256
	// A tile is a square of this side, or as large and longer. Elements of over 4 bytes get half the side.
	tileSide = 64
)

// A copyAxis is one dimension of a copy, with its step in each view in elements.
type copyAxis struct{ length, to, from int }

// follows reports whether a step along a is one past the end of inner, in both views.
func (a copyAxis) follows(inner copyAxis) bool {
	return a.to == inner.length*inner.to && a.from == inner.length*inner.from
}

// A tiledCopy is a copy as tiles.cl does it.
type tiledCopy struct {
	tiler
	to, from int        // the first elements
	axes     []copyAxis // x, y and the others
}

// A tiler is what the source of tiles.cl depends on.
type tiler struct {
	word, rank           int
	width, height, group int
	transposed           bool
}

// planTiles describes the copy between two views of one shape and device, unless tiles would not help.
func planTiles(dst, src *Array, serial bool) (c tiledCopy, ok bool) {
	to, toStrides, toWhole := dst.Layout()
	from, fromStrides, fromWhole := src.Layout()
	if !toWhole || !fromWhole || wordTypes[dst.Type.Size] == "" {
		return c, false
	}
	axes := mergeAxes(dst.Shape, toStrides, fromStrides)
	if len(axes) < 2 {
		return c, false
	}
	y := 0 // the dimension along which the source has its neighbours; a broadcast one has none
	for i, axis := range axes {
		if axis.from != 0 && compareSteps(axis.from, axes[y].from) < 0 {
			y = i
		}
	}
	if y > 1 {
		axes[1], axes[y] = axes[y], axes[1]
	}
	if axes[0].length*axes[1].length < tileGroup {
		return c, false
	}
	if len(axes) == 2 {
		axes = append(axes, copyAxis{length: 1})
	}
	t := tiler{word: dst.Type.Size, rank: len(axes) - 2, width: tileSide, height: tileSide, group: 1, transposed: y > 0}
	if t.word > 4 {
		t.width, t.height = tileSide/2, tileSide/2
	}
	if !serial {
		t.group = tileGroup
		t.stretch(axes[0].length, axes[1].length)
	}
	return tiledCopy{t, to, from, axes}, true
}

func compareSteps(a, b int) int { return cmp.Compare(ints.Abs(a), ints.Abs(b)) }

// mergeAxes orders dimensions by their steps in the destination, and merges those that follow on in both views.
func mergeAxes(shape, to, from []int) []copyAxis {
	var axes, merged []copyAxis
	for axis, length := range shape {
		if length > 1 {
			axes = append(axes, copyAxis{length, to[axis], from[axis]})
		}
	}
	slices.SortFunc(axes, func(a, b copyAxis) int { return compareSteps(a.to, b.to) })
	for _, axis := range axes {
		last := len(merged) - 1
		if last >= 0 && axis.follows(merged[last]) {
			merged[last].length *= axis.length
		} else {
			merged = append(merged, axis)
		}
	}
	return merged
}

// stretch reshapes the tile for a matrix that is narrower than it one way, so that its work-items stay busy.
func (t *tiler) stretch(width, height int) {
	area := t.width * t.height
	covering := func(length int) int { return 1 << bits.Len(uint(length-1)) }
	if covering(width) < t.width {
		t.width = covering(width)
	} else if covering(height) < t.height {
		t.width = area / covering(height)
	}
	t.height = area / t.width
}

func (t tiler) source() string {
	transposed := 0
	if t.transposed {
		transposed = 1
	}
	return fmt.Sprintf("typedef %s word;\n#define RANK %d\n#define WIDTH %d\n#define HEIGHT %d\n#define GROUP %d\n"+
		"#define TRANSPOSED %d\n%s", wordTypes[t.word], t.rank, t.width, t.height, t.group, transposed, tilesSource)
}

// run queues the copy. trusted is false only in a test, which has the simulator check the kernel.
func (c tiledCopy) run(dst, src *Array, trusted bool) error {
	program, err := dst.Session().Build(Source{Name: "copy_tiles", Text: c.source(), Options: "-w", Trusted: trusted})
	if err != nil {
		return err
	}
	k, err := program.KernelWith("copy_tiles", []Param{
		{Name: "p"}, {Name: "dst", Kind: ArrayParam}, {Name: "src", Kind: ArrayParam, ReadOnly: true},
	})
	if err != nil {
		return err
	}
	numbers, tiles := []int{c.to, c.from}, 1
	for i, axis := range c.axes {
		numbers = append(numbers, axis.length, axis.to, axis.from)
		side := 1
		if i < 2 {
			side = []int{c.width, c.height}[i]
		}
		tiles *= ints.CeilDiv(axis.length, side)
	}
	args := []Arg{Longs(numbers...), {Array: dst, Whole: true}, {Array: src, Whole: true}}
	return k.launch(Range{Global: []int{tiles * c.group}, Local: []int{c.group}}, args)
}

// copyView copies between views of one shape and device that do not overlap.
func copyView(dst, src *Array) error {
	if s := dst.Session(); dst.Len() >= leastTiled {
		if c, ok := planTiles(dst, src, s.IsCPU || s.MaxGroupSize < tileGroup); ok {
			return c.run(dst, src, true)
		}
	}
	return move(dst, src, 0, dst.Len())
}
