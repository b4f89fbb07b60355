package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Screen is the room for a drawing, in characters.
type Screen struct {
	Width, Height int
	Color         bool // whether to use 24-bit colour and block characters, or else plain ASCII
}

// Show draws an array of one dimension as a plot, and one of two as a picture. A picture may have 1 to 4 channels,
// as lanes or as a third dimension. Every element counts toward the drawing.
func Show(a *dtype.Stream, screen Screen) (string, error) {
	screen.Width, screen.Height = min(max(screen.Width, 20), 1000), min(max(screen.Height, 4), 1000)
	switch rank := len(a.Shape); {
	case a.Shape.Len() == 0:
		return fmt.Sprintf("%s %v is empty\n", a.Type, a.Shape), nil
	case a.Type.Kind == dtype.KindComplex:
		return "", fmt.Errorf("cannot draw %s; draw (array-map magnitude a), or one part with array-field", a.Type)
	case rank == 1 && a.Type.Kind == dtype.KindScalar:
		return plot(a, screen)
	case rank == 2 && a.Type.Builtin() && a.Type.Len <= 4:
		return picture(a, a.Type.Len, screen)
	case rank == 3 && a.Type.Kind == dtype.KindScalar && a.Shape[2] <= 4:
		return picture(a, a.Shape[2], screen)
	}
	return "", fmt.Errorf("cannot draw %s %v: a plot needs one dimension of scalars, and a picture two dimensions with 1 to 4 channels", a.Type, a.Shape)
}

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

// share places v between 0 at the low end and 1 at the high end.
func (e extent) share(v float64) float64 {
	// Halved, so that the widest range does not overflow.
	if span := e.high/2 - e.low/2; span > 0 {
		return min(max((v/2-e.low/2)/span, 0), 1)
	}
	return 0.5
}

func (e extent) caption(a *dtype.Stream) string {
	text := fmt.Sprintf("%s %v", a.Type, a.Shape)
	if e.finite > 0 {
		text += fmt.Sprintf(", from %s to %s", label(e.low), label(e.high))
	}
	if e.other > 0 {
		text += fmt.Sprintf("; %d NaN or infinite, marked !", e.other)
	}
	return text + "\n"
}

func label(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e10 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// plot draws the range of the elements in each column, so that one spike in a million shows.
func plot(a *dtype.Stream, screen Screen) (string, error) {
	const margin = 12 // for the labels of the vertical axis
	dotsWide, dotsHigh := 1, 1
	if screen.Color {
		dotsWide, dotsHigh = 2, 4 // a Braille character
	}
	width, height, n := screen.Width-margin-1, min(screen.Height, 16), a.Shape[0]
	columns := make([]extent, width*dotsWide)
	var all extent
	var previous float64
	i, previousX := 0, 0
	err := a.Each(func(element []byte) error {
		v, x := a.Type.Scalar.Float(element), i*(len(columns)-1)/max(n-1, 1)
		if x == previousX+1 && isFinite(previous) {
			columns[x].add(previous)
		}
		for between := previousX; x > previousX+1 && between <= x && isFinite(v) && isFinite(previous); between++ {
			// Each column takes the part of the line from the last element that passes through it.
			for _, at := range [...]float64{float64(between) - 0.5, float64(between) + 0.5} {
				along := min(max((at-float64(previousX))/float64(x-previousX), 0), 1)
				columns[between].add(previous*(1-along) + v*along)
			}
		}
		all.add(v)
		columns[x].add(v)
		i, previous, previousX = i+1, v, x
		return nil
	})
	if err != nil {
		return "", err
	}
	dots, flawed := make([]rune, width*height), make([]bool, width)
	level := func(v float64) int { return int(math.Round((1 - all.share(v)) * float64(height*dotsHigh-1))) }
	for x, column := range columns {
		flawed[x/dotsWide] = flawed[x/dotsWide] || column.other > 0
		for y := level(column.high); column.finite > 0 && y <= level(column.low); y++ {
			dots[y/dotsHigh*width+x/dotsWide] |= [2][4]rune{{1, 2, 4, 0x40}, {8, 0x10, 0x20, 0x80}}[x%dotsWide][y%dotsHigh]
		}
	}
	var out strings.Builder
	for y := range height {
		mark := ""
		if all.finite > 0 {
			mark = map[int]string{0: label(all.high), height - 1: label(all.low)}[y]
		}
		line := make([]rune, width)
		for x, bits := range dots[y*width:][:width] {
			switch {
			case bits == 0:
				line[x] = ' '
			case screen.Color:
				line[x] = 0x2800 + bits
			default:
				line[x] = '*'
			}
		}
		curve := strings.TrimRight(string(line), " ")
		if screen.Color {
			curve = "\x1b[36m" + curve + reset
		}
		fmt.Fprintf(&out, "%*s |%s\n", margin-1, mark, curve)
	}
	fmt.Fprintf(&out, "%*s+", margin, "")
	for _, bad := range flawed {
		out.WriteByte(map[bool]byte{false: '-', true: '!'}[bad])
	}
	fmt.Fprintf(&out, "\n%*s0%*d\n", margin+1, "", width-1, n-1)
	return out.String() + all.caption(a), nil
}

const reset = "\x1b[0m"

// tile is the mean of the pixels that fall on one spot of the screen.
type tile struct {
	mean   [3]float64
	flawed bool // whether one of them is not finite
}

// shrink averages the picture over a grid. It leaves alpha out.
func shrink(a *dtype.Stream, channels, rows, columns int) ([]tile, extent, error) {
	height, width, scalar := a.Shape[0], a.Shape[1], a.Type.Scalar
	colors := channels - (1 - channels%2)
	tiles, counts := make([]tile, rows*columns), make([]float64, rows*columns)
	var all extent
	x, y, channel := 0, 0, 0
	err := a.Each(func(element []byte) error {
		at := y*rows/height*columns + x*columns/width
		if channel == 0 {
			counts[at]++
		}
		for _, leaf := range a.Type.Leaves() {
			if channel < colors {
				v, t := scalar.Float(element[leaf.Offset:]), &tiles[at]
				if all.add(v); isFinite(v) {
					t.mean[channel] += v/counts[at] - t.mean[channel]/counts[at]
				} else {
					t.flawed = true
				}
			}
			channel++
		}
		if channel == channels {
			if channel, x = 0, x+1; x == width {
				x, y = 0, y+1
			}
		}
		return nil
	})
	return tiles, all, err
}

func picture(a *dtype.Stream, channels int, screen Screen) (string, error) {
	// A character is about twice as high as it is wide. A small array grows by a whole factor, to 48 columns or so.
	height, width := float64(a.Shape[0]), float64(a.Shape[1])
	scale := min(float64(screen.Width)/width, float64(2*screen.Height)/height)
	if scale >= 2 {
		scale = max(2, 2*math.Floor(min(scale, 8, 48/width)/2))
	} else {
		scale = min(scale, 1)
	}
	spotsHigh, spotsWide := max(1, int(height*scale)), max(1, int(width*scale))
	if !screen.Color {
		spotsHigh = (spotsHigh + 1) / 2
	}
	rows, columns := min(spotsHigh, a.Shape[0]), min(spotsWide, a.Shape[1])
	tiles, all, err := shrink(a, channels, rows, columns)
	if err != nil {
		return "", err
	}
	at := func(x, y int) tile { return tiles[y*rows/spotsHigh*columns+x*columns/spotsWide] }
	paint := palette(a.Type.Scalar, channels, all)
	var out strings.Builder
	for y := 0; y < spotsHigh; y++ {
		for x := range spotsWide {
			switch top := at(x, y); {
			case screen.Color && y+1 < spotsHigh:
				out.WriteString(halfBlocks(top, at(x, y+1), "48;2;"+paint(at(x, y+1)), paint))
			case screen.Color:
				out.WriteString(halfBlocks(top, top, "49", paint))
			case top.flawed:
				out.WriteByte('!')
			default:
				out.WriteByte(shade(top, channels, all))
			}
		}
		if screen.Color {
			out.WriteString(reset)
			y++
		}
		out.WriteByte('\n')
	}
	return out.String() + all.caption(a), nil
}

// halfBlocks draws two spots, one above the other, in one character.
func halfBlocks(top, bottom tile, background string, paint func(tile) string) string {
	if top.flawed || bottom.flawed {
		return "\x1b[38;2;255;255;255;48;2;255;0;0m!"
	}
	return "\x1b[38;2;" + paint(top) + ";" + background + "m▀"
}

func shade(t tile, channels int, all extent) byte {
	const ramp = " .:-=+*#%@"
	v := t.mean[0]
	if channels >= 3 {
		v = 0.3*t.mean[0] + 0.59*t.mean[1] + 0.11*t.mean[2]
	}
	return ramp[int(math.Round(all.share(v)*float64(len(ramp)-1)))]
}

// palette gives a tile's colour as "R;G;B". Colour pictures keep their levels where those fit the usual range of
// the type. One channel runs from dark blue through teal to yellow, or through greys for the 8 bits of a photograph.
func palette(s dtype.Scalar, channels int, all extent) func(tile) string {
	usual := extent{high: 255}
	if s.IsFloat() {
		usual.high = 1
	} else if s == dtype.UShort {
		usual.high = math.MaxUint16
	}
	if channels >= 3 && all.low >= 0 && all.high <= usual.high {
		all = usual
	}
	stops := [][3]float64{{20, 10, 60}, {50, 80, 150}, {30, 150, 140}, {110, 200, 90}, {250, 235, 60}}
	if channels >= 3 || s == dtype.UChar {
		stops = [][3]float64{{0, 0, 0}, {255, 255, 255}}
	}
	return func(t tile) string {
		var rgb [3]int
		for c := range rgb {
			v := t.mean[0]
			if channels >= 3 {
				v = t.mean[c]
			}
			place := all.share(v) * float64(len(stops)-1)
			below := min(int(place), len(stops)-2)
			rgb[c] = int(math.Round(stops[below][c] + (place-float64(below))*(stops[below+1][c]-stops[below][c])))
		}
		return fmt.Sprintf("%d;%d;%d", rgb[0], rgb[1], rgb[2])
	}
}
