// Package measure takes and summarises timings.
package measure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Table is a report for people.
type Table struct {
	Title string
	// Header may be empty. Where it is not, every column but the first holds figures.
	Header []string
	Rows   [][]string
	Notes  []string
}

// Summary describes repeated timings, in seconds.
type Summary struct {
	Min, Low, Median, High float64 // Low and High are the quartiles
}

// Summarize needs at least one timing.
func Summarize(seconds []float64) Summary {
	sorted := slices.Sorted(slices.Values(seconds))
	quantile := func(q float64) float64 {
		below, part := math.Modf(q * float64(len(sorted)-1))
		a, b := sorted[int(below)], sorted[min(int(below)+1, len(sorted)-1)]
		return a + part*(b-a)
	}
	return Summary{Min: sorted[0], Low: quantile(0.25), Median: quantile(0.5), High: quantile(0.75)}
}

// Spread is half the distance between the quartiles. A few slow runs do not move it.
func (s Summary) Spread() float64 { return (s.High - s.Low) / 2 }

// Ties reports whether the timings cannot tell s from t: their middle halves overlap, or their medians are within 2%.
func (s Summary) Ties(t Summary) bool {
	return s.Low <= t.High && t.Low <= s.High || math.Abs(s.Median-t.Median) <= 0.02*min(s.Median, t.Median)
}

// String gives the median and the spread in one unit: "1.52 ms ± 0.03".
func (s Summary) String() string {
	scale, unit := 1.0, "s"
	if s.Median < 1e-3 {
		scale, unit = 1e6, "µs"
	} else if s.Median < 1 {
		scale, unit = 1e3, "ms"
	}
	digits := decimals(s.Median * scale)
	return fmt.Sprintf("%.*f %s ± %.*f", digits, s.Median*scale, unit, digits, s.Spread()*scale)
}

// Figure writes v with three significant digits or more, and no exponent.
func Figure(v float64) string { return strconv.FormatFloat(v, 'f', decimals(v), 64) }

func decimals(v float64) int {
	if v <= 0 {
		return 0
	}
	return int(max(0, 2-math.Floor(math.Log10(v))))
}
