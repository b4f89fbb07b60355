// Package chart draws plots and pictures, in characters for any terminal, and as PNG, SVG or PDF.
//
// A [Plot] is lines through points. [Thin] first brings each long series down to a few thousand points that include
// its peaks, on the device if that is where the series is. A [Raster] is a heat map or a photograph, which is averaged
// down to the size of the drawing. Both place their values on an axis of our own, between 0 and 1, so that the
// characters and the files agree, and gonum's plot package sees no range that could overflow.
package chart

import (
	"fmt"
	"io"
	"math"
	"strconv"
)

// A Chart is a *Plot or a *Raster.
type Chart interface {
	// IsEmpty reports whether there are no elements to draw.
	IsEmpty() bool
	// Text draws the chart in characters. Its last lines say what was drawn.
	Text(screen Screen) (string, error)
	// Write draws the chart in one of the Formats.
	Write(w io.Writer, format string, size Size) error
}

// Screen is the room for a drawing, in characters.
type Screen struct {
	Width, Height int
	Color         bool // whether to use 24-bit colour and block characters, or else plain ASCII
}

// bounded gives a screen on which a drawing has room for its margins, and takes little memory.
func (s Screen) bounded() Screen {
	s.Width, s.Height = min(max(s.Width, 20), 1000), min(max(s.Height, 4), 1000)
	return s
}

// Options are what any chart can have.
type Options struct {
	Title, XLabel, YLabel string
	// Range is the values at the ends of the vertical axis or of the colour bar. If it is nil, the data decide.
	Range *[2]float64
}

const reset = "\x1b[0m"

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// extent is the range of the finite numbers seen, and a count of the others.
type extent struct {
	low, high     float64
	finite, other int
}

func (e *extent) add(v float64) {
	switch {
	case !isFinite(v):
		e.other++
		return
	case e.finite == 0:
		e.low, e.high = v, v
	case v < e.low:
		e.low = v
	case v > e.high:
		e.high = v
	}
	e.finite++
}

// describe follows a name with the range, if there is one.
func (e extent) describe(name string) string {
	if e.finite == 0 {
		return name
	}
	low, high := endLabels(e.low, e.high)
	return fmt.Sprintf("%s, from %s to %s", name, low, high)
}

// endLabels spells the ends of a range, with enough digits to tell them apart.
func endLabels(low, high float64) (lowLabel, highLabel string) {
	digits := 4
	for low < high && label(low, digits) == label(high, digits) {
		digits++
	}
	return label(low, digits), label(high, digits)
}

func label(v float64, digits int) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e10 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}
