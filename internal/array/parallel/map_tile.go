package parallel

import "github.com/clrepl/clrepl/internal/ints"

// A mapTile is how one work-group of map.cl covers its part of the rows. Its work-items form a matrix of that width.
type mapTile struct {
	shape
	width    int
	lanesAre laneOrder
}

// A laneOrder says which elements a work-item has.
type laneOrder uint8

const (
	neighbours  laneOrder = iota // a pack
	alongRow                     // the width of the group apart
	alongColumn                  // the height of the group apart
)

// crossingColumns is the width of a tile that some operand runs across, as a transpose does. The tile is then about
// square, so that it uses whole lines of the cache both ways.
const crossingColumns = 32

// tileFor chooses the tile for a walk over the elements.
func tileFor(s shape, w *walk, in Elements, onCPU bool) mapTile {
	t := mapTile{shape: s, width: s.group, lanesAre: alongRow}
	hasGaps, crosses := w.access(in)
	if w.dims[0].steps[0] == 1 && w.isAligned(s.lanes) && (crosses || !hasGaps) {
		t.lanesAre = neighbours
	}
	if len(w.dims) == 1 {
		return t
	}
	columns := w.dims[0].length
	if crosses {
		columns = min(columns, crossingColumns)
		if t.lanesAre != neighbours && !onCPU { // rows that are not aligned waste less of a wider tile
			columns = min(w.dims[0].length, 2*crossingColumns)
		}
	}
	// Rows that share a work-item let a stencil find its neighbours in the cache.
	if t.lanesAre == alongRow && !crosses && size(w.dims[1:]) >= 2*s.lanes {
		t.lanesAre = alongColumn
	} else {
		columns = ints.CeilDiv(columns, s.lanes)
	}
	ratio := 2
	if onCPU { // its driver compiles a kernel again for each width, so there are only a few
		ratio = 8
	}
	for t.width/ratio >= columns {
		t.width /= ratio
	}
	return t
}

// access reports whether some array has gaps along the innermost dimension, and whether one of those lies closer
// together along the next.
func (w *walk) access(in Elements) (hasGaps, crosses bool) {
	track := 0
	for _, o := range in.Operands {
		if o.hasTrack() {
			track++
		}
		step := ints.Abs(w.dims[0].steps[track])
		if o.Array == nil || step <= 1 {
			continue
		}
		hasGaps = true
		if len(w.dims) > 1 {
			next := ints.Abs(w.dims[1].steps[track])
			crosses = crosses || next != 0 && next < step
		}
	}
	return hasGaps, crosses
}

func (t mapTile) height() int { return t.group / t.width }

// turn is how far each element of a work-item is from its last.
func (t mapTile) turn() (x, y int) {
	switch t.lanesAre {
	case alongRow:
		return t.width, 0
	case alongColumn:
		return 0, t.height()
	}
	return 1, 0
}

// columns and rows are the size of the tile in elements.
func (t mapTile) columns() int {
	if t.lanesAre == alongColumn {
		return t.width
	}
	return t.width * t.lanes
}

func (t mapTile) rows() int { return t.group * t.lanes / t.columns() }
