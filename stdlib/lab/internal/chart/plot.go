package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
)

// A Plot is lines on one pair of axes.
type Plot struct {
	Options
	Series     []Series
	LogX, LogY bool
	// OverIndices says that the x values are the indices of the elements.
	OverIndices bool
}

func (p Point) isGap() bool { return math.IsNaN(p.X) || math.IsNaN(p.Y) }

// IsEmpty reports whether all the series are.
func (p *Plot) IsEmpty() bool {
	return !slices.ContainsFunc(p.Series, func(s Series) bool { return len(s.Points) > 0 })
}

// axes span all the series. hasData is false if there is nothing to span.
func (p *Plot) axes() (x, y axis, hasData bool) {
	var xs, ys extent
	for _, series := range p.Series {
		for _, point := range series.Points {
			xs.add(point.X)
			if !point.isGap() {
				ys.add(point.Y)
			}
		}
	}
	x = axis{low: xs.low, high: xs.high, log: p.LogX && xs.finite > 0, whole: p.OverIndices}
	y = axis{low: ys.low, high: ys.high, log: p.LogY && ys.finite > 0}
	if p.Range != nil {
		y = axis{low: p.Range[0], high: p.Range[1], log: p.LogY}
	}
	return x, y, ys.finite > 0
}

// flaws says what kind of values a plot leaves out.
func (p *Plot) flaws() string {
	if p.LogX || p.LogY {
		return "NaN, infinite or not positive"
	}
	return "NaN or infinite"
}

// A pen tells one series from the others on a terminal.
type pen struct {
	mark  rune
	style console.Style
}

var pens = []pen{{'*', "36"}, {'o', "33"}, {'x', "35"}, {'#', "32"}, {'%', "31"}, {'@', "34"}}

// leastMargin is the columns to the left of the vertical axis, unless its labels need more.
const leastMargin = 12

// A textCanvas is a grid of dots. With colour a Braille character holds eight of them, and otherwise a character one.
type textCanvas struct {
	width, height      int // These count characters.
	dotsWide, dotsHigh int // These count the dots of one character.
	dots               []rune
	pens               []pen
	flawed             []bool // It has an element for each column of characters.
}

func newTextCanvas(screen Screen, margin int) *textCanvas {
	const mostRows = 16 // A higher plot would push its entry off the screen.
	width := max(screen.Width-margin-1, 1)
	c := &textCanvas{width: width, height: min(screen.Height, mostRows), dotsWide: 1, dotsHigh: 1}
	if screen.Color {
		c.dotsWide, c.dotsHigh = 2, 4
	}
	c.dots, c.pens, c.flawed = make([]rune, c.width*c.height), make([]pen, c.width*c.height), make([]bool, c.width)
	return c
}

// brailleDots are the bits of a Braille character, by column and row.
var brailleDots = [2][4]rune{{1, 2, 4, 0x40}, {8, 0x10, 0x20, 0x80}}

func (c *textCanvas) column(place float64) int {
	return int(math.Round(place * float64(c.width*c.dotsWide-1)))
}

// line joins two places, whose coordinates go from 0 to 1.
func (c *textCanvas) line(from, to Point, p pen) {
	wide, high := float64(c.width*c.dotsWide-1), float64(c.height*c.dotsHigh-1)
	steps := math.Ceil(max(math.Abs(to.X-from.X)*wide, math.Abs(to.Y-from.Y)*high, 1))
	for step := range int(steps) + 1 {
		along := float64(step) / steps
		x := c.column(from.X + along*(to.X-from.X))
		y := int(math.Round((1 - from.Y - along*(to.Y-from.Y)) * high))
		cell := y/c.dotsHigh*c.width + x/c.dotsWide
		c.dots[cell] |= brailleDots[x%c.dotsWide][y%c.dotsHigh]
		c.pens[cell] = p
	}
}

func (c *textCanvas) trace(series Series, x, y axis, p pen) {
	for i, point := range series.Points {
		if point.isGap() {
			if !math.IsNaN(point.X) {
				c.flawed[c.column(x.clamp(point.X))/c.dotsWide] = true
			}
			continue
		}
		from := point
		if i > 0 && !series.Points[i-1].isGap() {
			from = series.Points[i-1]
		}
		c.line(Point{x.clamp(from.X), y.clamp(from.Y)}, Point{x.clamp(point.X), y.clamp(point.Y)}, p)
	}
}

func (c *textCanvas) row(y int, colour bool) string {
	const blankBraille = 0x2800
	var text strings.Builder
	var style console.Style
	for cell := y * c.width; cell < (y+1)*c.width; cell++ {
		switch p := c.pens[cell]; {
		case c.dots[cell] == 0:
			text.WriteByte(' ')
		case !colour:
			text.WriteRune(p.mark)
		default:
			if p.style != style {
				style = p.style
				fmt.Fprintf(&text, "\x1b[%sm", style)
			}
			text.WriteRune(blankBraille + c.dots[cell])
		}
	}
	if style == "" {
		return strings.TrimRight(text.String(), " ")
	}
	return strings.TrimRight(text.String(), " ") + reset
}

// Text draws the plot in characters.
func (p *Plot) Text(screen Screen) (string, error) {
	screen = screen.bounded()
	x, y, hasData := p.axes()
	var bottom, top string
	if hasData {
		bottom, top = endLabels(y.low, y.high)
	}
	margin := max(leastMargin, len(bottom)+1, len(top)+1)
	c := newTextCanvas(screen, margin)
	caption := ""
	for i, series := range p.Series {
		c.trace(series, x, y, pens[i%len(pens)])
		caption += p.legendLine(i, console.Colours(screen.Color))
	}
	if p.IsEmpty() {
		return caption, nil
	}
	var out strings.Builder
	if p.Title != "" {
		fmt.Fprintf(&out, "%*s%s\n", margin+1, "", printable(p.Title))
	}
	if name := axisName(p.YLabel, p.LogY); name != "" {
		fmt.Fprintf(&out, "%*s\n", margin-1, name)
	}
	marks := map[int]string{0: top, c.height - 1: bottom}
	for row := range c.height {
		fmt.Fprintf(&out, "%*s |%s\n", margin-1, marks[row], c.row(row, screen.Color))
	}
	fmt.Fprintf(&out, "%*s+", margin, "")
	for _, isFlawed := range c.flawed {
		if isFlawed {
			out.WriteByte('!')
		} else {
			out.WriteByte('-')
		}
	}
	first, last := endLabels(x.low, x.high)
	fmt.Fprintf(&out, "\n%*s%s\n", margin+1, "", spread(first, axisName(p.XLabel, p.LogX), last, c.width))
	return out.String() + caption, nil
}

func axisName(name string, log bool) string {
	if log {
		name += " (log)"
	}
	return strings.TrimSpace(printable(name))
}

// spread sets three texts at the left, in the middle and at the right of a line.
func spread(left, middle, right string, width int) string {
	space := max(width-console.TextWidth(left+middle+right), 1)
	return left + strings.Repeat(" ", space/2) + middle + strings.Repeat(" ", space-space/2) + right
}

func (p *Plot) legendLine(i int, colours console.Colours) string {
	series, pen := p.Series[i], pens[i%len(pens)]
	name := series.Source
	if series.Label != "" {
		name = printable(series.Label) + ": " + name
	}
	if len(p.Series) > 1 && colours {
		name = colours.Paint(pen.style, "━━") + " " + name
	} else if len(p.Series) > 1 {
		name = string(pen.mark) + " " + name
	}
	if len(series.Points) == 0 {
		return name + " is empty\n"
	}
	var values extent
	for _, point := range series.Points {
		values.add(point.Y)
	}
	line := values.describe(name)
	if series.Flaws > 0 {
		line += fmt.Sprintf("; %d %s, marked !", series.Flaws, p.flaws())
	}
	return line + "\n"
}
