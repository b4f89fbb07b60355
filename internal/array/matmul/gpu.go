package matmul

import (
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

const (
	// thinGroupsPerUnit is how many work-groups of the thin product keep a compute unit's loads busy.
	thinGroupsPerUnit = 8
	// thinTerms is the fewest terms that are worth a work-item of the thin product.
	thinTerms = 8
	// warp is as many work-items as read memory together.
	warp = 32
)

func (j *job) thin() error {
	rows, wanted := j.count()*j.m, thinGroupsPerUnit*j.target.Units
	groups := func() int { return ints.CeilDiv(rows*j.lanes, cltemplate.GroupSize) }
	// Neighbouring work-items must read neighbouring elements. Beyond that, rows are shared only to fill the device.
	least, most := warp, cltemplate.GroupSize
	if !j.a.alongK() {
		least, most = 1, cltemplate.GroupSize/min(rows, warp)
	}
	j.lanes = 1
	for 2*j.lanes <= min(most, j.k/thinTerms) && (j.lanes < least || groups() < wanted) {
		j.lanes *= 2
	}
	j.split(wanted/groups(), 4*thinTerms*j.lanes)
	return j.run(cltemplate.Launch{
		Program: thinProgram{j.operands(), j.n, j.a.alongK()}, Kernel: "matmul_thin",
		Groups: groups() * j.splits(), GroupSize: cltemplate.GroupSize,
	})
}

// tilings lists the choices for each size of sum, the best for a large product first.
var tilings = map[int][]tiling{
	4: {
		{tile: 128, depth: 16, rows: 8, columns: 16, singleLoads: true},
		{tile: 128, depth: 8, rows: 16, columns: 8},
		{tile: 64, depth: 16, rows: 8, columns: 4},
		{tile: 32, depth: 16, rows: 4, columns: 4},
	},
	8:  {{tile: 64, depth: 8, rows: 8, columns: 4}, {tile: 32, depth: 16, rows: 4, columns: 4}},
	16: {{tile: 64, depth: 4, rows: 4, columns: 4}, {tile: 32, depth: 8, rows: 4, columns: 4}},
}

// tensorTilings are those for doubles on tensor cores.
var tensorTilings = []tiling{
	{tile: 64, depth: 8, rows: 8, columns: 8, tensor: true},
	{tile: 32, depth: 16, rows: 2, columns: 8, tensor: true},
}

const (
	// sidesPerUnit is what the sides of the tiles that a compute unit works on at once add up to, roughly.
	sidesPerUnit = 256
	// leastTiledSpan is the fewest terms that make up for writing a tile of sums and reading it again.
	leastTiledSpan = 256
)

func (j *job) tilesAtOnce(tile int) int { return j.target.Units * sidesPerUnit / tile }

// chooseTiling takes the largest tile that is not mostly empty, and of which there are enough to fill the device.
func (j *job) chooseTiling(choices []tiling) tiling {
	inPacks := j.loadingOf(j.a, j.m).width > 1 && j.loadingOf(j.b, j.n).width > 1
	for _, t := range choices {
		if t.singleLoads && inPacks || t.localBytes(j.sum) > j.target.LocalMemory {
			continue
		}
		halfTile := t.tile / 2
		wasteful := 3*j.tiles(halfTile, halfTile) <= 2*4*j.tiles(t.tile, t.tile) // a third of it is padding
		mostGroups := j.tiles(t.tile, t.tile) * ints.CeilDiv(j.k, 2*leastTiledSpan)
		if !wasteful && mostGroups >= j.target.Units/2 {
			return t
		}
	}
	return choices[len(choices)-1]
}

func (j *job) tiled() error {
	choices := tilings[j.sum.Size]
	if j.sum == dtype.Double.Type() && j.target.PTX == cltemplate.Hopper {
		choices = tensorTilings
	}
	t := j.chooseTiling(choices)
	if err := j.trimFringes(t.tile); err != nil {
		return err
	}
	tiles := j.tiles(t.tile, t.tile)
	j.split(j.tilesAtOnce(t.tile)/tiles, leastTiledSpan)
	return j.run(cltemplate.Launch{
		Program: tiledProgram{j.operands(), t, j.loadingOf(j.a, j.m), j.loadingOf(j.b, j.n)}, Kernel: "matmul_tiled",
		Groups: tiles * j.splits(), GroupSize: t.group(),
	})
}

// trimFringes takes the last few rows and columns of a large matrix out of the problem, and computes them as thin
// products. A tile takes as long for one row as for all, and the tiles of a fringe may cost the device one more round.
func (j *job) trimFringes(tile int) error {
	trimmed := func(length int) int {
		if fringe := length % tile; fringe <= tile/maxFringeShare {
			return length - fringe
		}
		return length
	}
	a, b, m, n := j.a.array, j.b.array, trimmed(j.m), trimmed(j.n)
	tiles, atOnce := ints.CeilDiv(m, tile)*ints.CeilDiv(n, tile), j.tilesAtOnce(tile)
	savesRound := ints.CeilDiv(tiles, atOnce) < ints.CeilDiv(j.tiles(tile, tile), atOnce)
	if len(a.Shape) != 2 || len(b.Shape) != 2 || tiles < atOnce || !savesRound || j.k > maxSpan {
		return nil
	}
	below, beside := cut{a: 0, b: -1, c: 0}, cut{a: -1, b: 1, c: 1}
	if err := j.computeFringe(below, m, j.m); err != nil {
		return err
	}
	if err := j.computeFringe(beside, n, j.n); err != nil {
		return err
	}
	j.m, j.n = m, n
	return nil
}

// maxFringeShare makes a fringe at most an eighth of a tile.
const maxFringeShare = 8

func (j *job) computeFringe(along cut, start, end int) error {
	if start == end {
		return nil
	}
	p, err := along.fetch(&j.scratch, j.c.Session(), part{a: j.a.array, b: j.b.array, c: j.c}, start, end)
	if err != nil {
		return err
	}
	if err := multiply(j.engine, p.c, p.a, p.b); err != nil {
		return err
	}
	return p.place.CopyFrom(p.c)
}

// loadingOf uses packs if the elements need no conversion, and if no pack would reach past an edge.
func (j *job) loadingOf(f factor, lines int) loading {
	width, run := packBytes/j.sum.Size, lines
	if f.alongK() {
		run = j.k
	}
	if !sameBits(f.array.Type, j.sum) || !f.inPacks(width) || run%width != 0 {
		width = 1
	}
	return loading{f.alongK(), width}
}
