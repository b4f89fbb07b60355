package chart

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A Raster is a two-dimensional array as a picture, with its first row at the top. One channel makes a heat map, three
// make a picture in colour, and one more than either is alpha, which is left out.
type Raster struct {
	Options
	Type  *dtype.Type
	Shape dtype.Shape
	// Open reads the elements from the start.
	Open func() *dtype.Stream
}

// Channels counts those of a picture, which are lanes or a third dimension. It is 0 for an array that is no picture.
func Channels(t *dtype.Type, shape dtype.Shape) int {
	const mostChannels = 4
	switch {
	case len(shape) == 2 && (t.Kind == dtype.KindScalar || t.Kind == dtype.KindVector) && t.Len <= mostChannels:
		return t.Len
	case len(shape) == 3 && t.Kind == dtype.KindScalar && shape[2] <= mostChannels:
		return shape[2]
	}
	return 0
}

// IsEmpty reports whether the array is.
func (r *Raster) IsEmpty() bool { return r.Shape.Len() == 0 }

func (r *Raster) isInColour() bool { return Channels(r.Type, r.Shape) >= 3 }

func (r *Raster) name() string { return fmt.Sprintf("%s %v", r.Type, r.Shape) }

// tile is the mean of the pixels that fall on one spot of the screen.
type tile struct {
	mean   [3]float64
	flawed bool // whether one of them is not finite
}

// shrink averages the picture over a grid. It leaves alpha out.
func shrink(a *dtype.Stream, channels, rows, columns int) ([]tile, extent, error) {
	height, width, scalar := a.Shape[0], a.Shape[1], a.Type.Scalar
	colors := channels
	if channels%2 == 0 {
		colors-- // The last is alpha.
	}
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
				all.add(v)
				if isFinite(v) {
					t.mean[channel] += v/counts[at] - t.mean[channel]/counts[at]
				} else {
					t.flawed = true
				}
			}
			channel++
		}
		if channel == channels {
			channel, x = 0, x+1
		}
		if x == width {
			x, y = 0, y+1
		}
		return nil
	})
	return tiles, all, err
}

// spots is the size of the drawing, where a character is a spot wide and two high. A small array grows by a whole
// factor, to 48 columns or so.
func (r *Raster) spots(screen Screen) (high, wide int) {
	height, width := float64(r.Shape[0]), float64(r.Shape[1])
	scale := min(float64(screen.Width)/width, float64(2*screen.Height)/height)
	if scale >= 2 {
		scale = max(2, 2*math.Floor(min(scale, 8, 48/width)/2))
	} else {
		scale = min(scale, 1)
	}
	return max(1, int(height*scale)), max(1, int(width*scale))
}

// Text draws the picture in characters. Every element counts toward it.
func (r *Raster) Text(screen Screen) (string, error) {
	if r.IsEmpty() {
		return r.name() + " is empty\n", nil
	}
	spotsHigh, spotsWide := r.spots(screen.bounded())
	if !screen.Color {
		spotsHigh = (spotsHigh + 1) / 2
	}
	rows, columns := min(spotsHigh, r.Shape[0]), min(spotsWide, r.Shape[1])
	tiles, all, err := shrink(r.Open(), Channels(r.Type, r.Shape), rows, columns)
	if err != nil {
		return "", err
	}
	at := func(x, y int) tile { return tiles[y*rows/spotsHigh*columns+x*columns/spotsWide] }
	colours := r.palette(all)
	var out strings.Builder
	if r.Title != "" {
		out.WriteString(printable(r.Title) + "\n")
	}
	for y := 0; y < spotsHigh; y++ {
		for x := range spotsWide {
			switch top := at(x, y); {
			case !screen.Color:
				out.WriteByte(colours.shade(top))
			case y+1 < spotsHigh:
				out.WriteString(colours.halfBlocks(top, new(at(x, y+1))))
			default:
				out.WriteString(colours.halfBlocks(top, nil))
			}
		}
		if screen.Color {
			out.WriteString(reset)
			y++
		}
		out.WriteByte('\n')
	}
	// In plain characters the caption tells the range, unless another was asked for.
	if !r.isInColour() && all.finite > 0 && (screen.Color || r.Range != nil) {
		out.WriteString(colours.bar(screen.Color))
	}
	caption := all.describe(r.name())
	if all.other > 0 {
		caption += fmt.Sprintf("; %d NaN or infinite, marked !", all.other)
	}
	return out.String() + caption + "\n", nil
}

// A palette gives tiles their colours.
type palette struct {
	levels   axis
	stops    [][3]float64
	inColour bool // It is true if each of red, green and blue has a channel.
}

var (
	greys = [][3]float64{{0, 0, 0}, {255, 255, 255}}
	heat  = [][3]float64{{20, 10, 60}, {50, 80, 150}, {30, 150, 140}, {110, 200, 90}, {250, 235, 60}}
	// flawColour is in neither of those.
	flawColour = color.NRGBA{R: 255, A: 255}
)

// palette keeps the levels of a picture in colour where those fit the usual range of the type. One channel runs from
// dark blue through teal to yellow, or through greys for the 8 bits of a photograph.
func (r *Raster) palette(all extent) palette {
	scalar, usualHigh := r.Type.Scalar, float64(math.MaxUint8)
	if scalar.IsFloat() || scalar == dtype.Bool {
		usualHigh = 1
	} else if scalar == dtype.UShort {
		usualHigh = math.MaxUint16
	}
	p := palette{levels: axis{low: all.low, high: all.high}, stops: heat, inColour: r.isInColour()}
	if r.Range != nil {
		p.levels = axis{low: r.Range[0], high: r.Range[1]}
	} else if p.inColour && all.low >= 0 && all.high <= usualHigh {
		p.levels = axis{high: usualHigh}
	}
	if p.inColour || scalar == dtype.UChar {
		p.stops = greys
	}
	return p
}

// blend is the colour at a place from 0 to 1 for each of red, green and blue.
func (p palette) blend(places [3]float64) color.NRGBA {
	var rgb [3]uint8
	for c, place := range places {
		place *= float64(len(p.stops) - 1)
		below := min(int(place), len(p.stops)-2)
		low, high := p.stops[below][c], p.stops[below+1][c]
		rgb[c] = uint8(math.Round(low + (place-float64(below))*(high-low)))
	}
	return color.NRGBA{rgb[0], rgb[1], rgb[2], 255}
}

func (p palette) at(place float64) color.NRGBA { return p.blend([3]float64{place, place, place}) }

func (p palette) colour(t tile) color.NRGBA {
	if t.flawed {
		return flawColour
	}
	if !p.inColour {
		return p.at(p.levels.clamp(t.mean[0]))
	}
	return p.blend([3]float64{p.levels.clamp(t.mean[0]), p.levels.clamp(t.mean[1]), p.levels.clamp(t.mean[2])})
}

func rgbCode(c color.NRGBA) string { return fmt.Sprintf("2;%d;%d;%d", c.R, c.G, c.B) }

// halfBlocks draws two spots, one above the other, in one character. The last row may have no bottom.
func (p palette) halfBlocks(top tile, bottom *tile) string {
	if top.flawed || bottom != nil && bottom.flawed {
		return "\x1b[38;2;255;255;255;48;" + rgbCode(flawColour) + "m!"
	}
	background := "49"
	if bottom != nil {
		background = "48;" + rgbCode(p.colour(*bottom))
	}
	return "\x1b[38;" + rgbCode(p.colour(top)) + ";" + background + "m▀"
}

// shades are characters from the darkest to the lightest.
const shades = " .:-=+*#%@"

func (p palette) shade(t tile) byte {
	if t.flawed {
		return '!'
	}
	v := t.mean[0]
	if p.inColour {
		v = 0.3*t.mean[0] + 0.59*t.mean[1] + 0.11*t.mean[2] // These are the eye's weights.
	}
	return shades[int(math.Round(p.levels.clamp(v)*float64(len(shades)-1)))]
}

// bar is the colour bar as a line of text.
func (p palette) bar(inColour bool) string {
	const width = 24
	ramp := "[" + shades + "]"
	if inColour {
		ramp = ""
		for i := range width {
			ramp += "\x1b[48;" + rgbCode(p.at(float64(i)/(width-1))) + "m "
		}
		ramp += reset
	}
	low, high := endLabels(p.levels.low, p.levels.high)
	return fmt.Sprintf("%s %s %s\n", low, ramp, high)
}
