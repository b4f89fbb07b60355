package chart

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// runs is how many runs of neighbouring elements a long series is cut into. It is more than a picture has columns.
const runs = 2048

// Values are the numbers of a series.
type Values interface {
	Len() int
	// survey examines each run, which goes from one edge up to the next. With positiveOnly, other numbers are flaws.
	survey(edges []int, positiveOnly bool) ([]findings, error)
	// at reads some of the numbers.
	at(indices []int) ([]float64, error)
}

// findings are about one run. Each index is the first such one, or -1 if there is none.
type findings struct {
	least, greatest int
	flaw            int // It is the index of a number that cannot be drawn.
	flaws           int
}

// A Point is a gap in its line if either coordinate is NaN.
type Point struct{ X, Y float64 }

// A Series is one line of a plot.
type Series struct {
	Label string
	// Source says what the values were, as in "float (100)".
	Source string
	Points []Point
	// Flaws counts the values, of x too, that were left out since they are not finite, or not positive on a log axis.
	Flaws int
}

// Thin gives the points of y over x, which has the same length. If x is nil, it is the indices. Of a long series it
// keeps the ends, and from each run the points with the least and the greatest of either coordinate, and one gap.
func Thin(x, y Values, logX, logY bool) (Series, error) {
	var series Series
	n := y.Len()
	if n == 0 {
		return series, nil
	}
	edges := edgesOf(n, logX)
	kept := []int{0, n - 1}
	keepPeaks := func(values Values, log bool) error {
		surveyed, err := values.survey(edges, log)
		for _, run := range surveyed {
			kept = append(kept, run.least, run.greatest, run.flaw)
			series.Flaws += run.flaws
		}
		return err
	}
	if x == nil {
		x = indices(n)
	}
	if err := keepPeaks(x, logX); err != nil {
		return series, err
	}
	if err := keepPeaks(y, logY); err != nil {
		return series, err
	}
	slices.Sort(kept)
	kept = slices.DeleteFunc(slices.Compact(kept), func(index int) bool { return index < 0 })

	xs, err := x.at(kept)
	if err != nil {
		return series, err
	}
	ys, err := y.at(kept)
	if err != nil {
		return series, err
	}
	for i := range kept {
		series.Points = append(series.Points, Point{drawable(xs[i], logX), drawable(ys[i], logY)})
	}
	return series, nil
}

// drawable is v, or NaN if the axis has no place for it.
func drawable(v float64, log bool) float64 {
	if !isFinite(v) || log && v <= 0 {
		return math.NaN()
	}
	return v
}

// edgesOf cuts n elements into runs. A log axis spreads the first elements out, so they get shorter runs there.
func edgesOf(n int, log bool) []int {
	var edges []int
	for i := range runs + 1 {
		edges = append(edges, i*n/runs)
		if log {
			edges = append(edges, min(int(math.Pow(float64(n), float64(i)/runs)), n))
		}
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// indices are the numbers from 0 up to a length.
type indices int

func (n indices) Len() int { return int(n) }

func (n indices) survey(edges []int, positiveOnly bool) ([]findings, error) {
	var surveyed []findings
	for i, end := range edges[1:] {
		run := findings{least: edges[i], greatest: end - 1, flaw: -1}
		if positiveOnly && run.least == 0 {
			run.flaw, run.flaws = 0, 1
		}
		surveyed = append(surveyed, run)
	}
	return surveyed, nil
}

func (indices) at(wanted []int) ([]float64, error) {
	values := make([]float64, len(wanted))
	for i, index := range wanted {
		values[i] = float64(index)
	}
	return values, nil
}

// OnHost is the scalars in data.
func OnHost(scalar dtype.Scalar, data []byte) Values { return hostValues{scalar, data} }

type hostValues struct {
	scalar dtype.Scalar
	data   []byte
}

func (h hostValues) Len() int { return len(h.data) / h.scalar.Size() }

func (h hostValues) value(index int) float64 { return h.scalar.Float(h.data[index*h.scalar.Size():]) }

func (h hostValues) survey(edges []int, positiveOnly bool) ([]findings, error) {
	surveyed := make([]findings, len(edges)-1)
	for i := range surveyed {
		run := findings{least: -1, greatest: -1, flaw: -1}
		low, high := math.Inf(1), math.Inf(-1)
		for index := edges[i]; index < edges[i+1]; index++ {
			v := drawable(h.value(index), positiveOnly)
			if v < low {
				low, run.least = v, index
			}
			if v > high {
				high, run.greatest = v, index
			}
			if math.IsNaN(v) {
				run.flaws++
				if run.flaw < 0 {
					run.flaw = index
				}
			}
		}
		surveyed[i] = run
	}
	return surveyed, nil
}

func (h hostValues) at(wanted []int) ([]float64, error) {
	values := make([]float64, len(wanted))
	for i, index := range wanted {
		values[i] = h.value(index)
	}
	return values, nil
}
