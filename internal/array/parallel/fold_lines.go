package parallel

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/internal/ints"
)

// A fold sees its elements as lines, each of which gives one total or is scanned by itself.
type lines struct {
	in     Elements // only its operands and its map count
	starts []int
	// folded are the dimensions along a line, with the innermost first, and there is at least one.
	folded []dimension
	// kept lead from line to line, in any order.
	kept []dimension
}

// linesOf divides the dimensions of a walk, which has one for each axis of in.
func linesOf(w *walk, in Elements, isFolded func(axis int, d dimension) bool) lines {
	l := lines{in: in, starts: w.starts}
	for i, d := range w.dims {
		switch {
		case d.length == 1:
		case isFolded(len(w.dims)-1-i, d):
			l.folded = append(l.folded, d)
		default:
			l.kept = append(l.kept, d)
		}
	}
	if l.folded == nil {
		l.folded = []dimension{l.once()}
	}
	l.folded = merged(l.folded)
	return l
}

// once is a dimension of one turn.
func (l lines) once() dimension { return dimension{length: 1, steps: make([]int, len(l.starts))} }

// arrayTracks lists the tracks of the operands that lie in memory.
func (l lines) arrayTracks() (tracks []int) {
	track := 0
	for _, o := range l.in.Operands {
		if o.hasTrack() {
			track++
		}
		if o.Array != nil {
			tracks = append(tracks, track)
		}
	}
	return tracks
}

// farStep is the step from which neighbours no longer share a line of the cache, for the usual elements.
const farStep = 32

// traffic estimates what it costs to read or write these tracks, if neighbouring work-items are neighbours along d.
// Each track weighs as much as the memory that it covers, so a small operand that is repeated has little say.
func (l lines) traffic(d dimension, tracks []int) (cost float64) {
	for _, track := range tracks {
		covered := 1.0
		for _, dims := range [][]dimension{l.folded, l.kept} {
			for _, other := range dims {
				if other.steps[track] != 0 {
					covered *= float64(other.length)
				}
			}
		}
		cost += covered * float64(min(ints.Abs(d.steps[track]), farStep))
	}
	return cost
}

// keptOrder lists the indices of the kept dimensions, starting with those along which lines lie closest together.
func (l lines) keptOrder() []int {
	order := make([]int, len(l.kept))
	for i := range order {
		order[i] = i
	}
	if len(order) < 2 {
		return order
	}
	operands := l.arrayTracks()
	all := append([]int{0}, operands...)
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := l.kept[i], l.kept[j]
		// Among those that are far apart, this order lets the most dimensions merge.
		return cmp.Or(cmp.Compare(l.traffic(a, all), l.traffic(b, all)), byFirstStep(a, b))
	})
	return order
}

// ofTotals is the lines of the totals of a pass, whose elements are those of its parts. Track 0 stays as it was.
func (p *pass) ofTotals() lines {
	next := lines{in: Of(p.totals), starts: []int{p.lines.starts[0], 0}, kept: make([]dimension, len(p.order))}
	partStep, step := 1, p.parts
	if p.across {
		partStep, step = p.count, 1
	}
	for _, i := range p.order {
		d := p.lines.kept[i]
		next.kept[i] = dimension{length: d.length, steps: []int{d.steps[0], step}}
		step *= d.length
	}
	next.folded = []dimension{{length: p.parts, steps: []int{0, partStep}}}
	return next
}
