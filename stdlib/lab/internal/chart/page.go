package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats are the kinds of file that a chart can be, by their extensions.
var Formats = []string{"png", "svg", "pdf"}

// Size is that of a picture, in the pixels of a web page, of which an inch has 96.
type Size struct{ Width, Height int }

// Density is how many pixels a PNG has for each one of its Size, so that it stays sharp on a fine screen.
const Density = 2

const pixel = vg.Inch / 96

// printable replaces what would be an instruction to a terminal, or make an SVG file invalid.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsGraphic(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

// writePage has paint draw on a page of this format.
func writePage(w io.Writer, format string, size Size, paint func(draw.Canvas)) error {
	const (
		border            = 8 * pixel
		smallest, largest = 160, 4000 // The first leaves room for the axes, and the second is 256 MB of pixels.
	)
	width := vg.Length(min(max(size.Width, smallest), largest)) * pixel
	height := vg.Length(min(max(size.Height, smallest), largest)) * pixel
	var page vg.CanvasWriterTo
	switch format {
	case "svg":
		page = svgPage{vgsvg.New(width, height)}
	case "pdf":
		page = &pdfPage{Canvas: vgpdf.New(width, height)}
	default:
		page = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(96*Density))}
	}
	canvas := draw.New(page)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	paint(draw.Crop(canvas, border, -2*border, border, -border))
	_, err := page.WriteTo(w)
	return err
}

// An svgPage mends two things in gonum's SVG: it names no font for where ours is missing, and calls a PNG a JPEG.
type svgPage struct{ *vgsvg.Canvas }

func (p svgPage) WriteTo(w io.Writer) (int64, error) {
	var svg bytes.Buffer
	if _, err := p.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	// The user's text has its quotation marks escaped, so it matches neither.
	n, err := strings.NewReplacer(
		`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,sans-serif;`,
		`"data:image/jpg;`, `"data:image/png;`,
	).WriteString(w, svg.String())
	return int64(n), err
}

// A pdfPage mends two things in gonum's PDF: it shows UTF-8 as other characters, and draws images upside down.
type pdfPage struct {
	*vgpdf.Canvas
	err error
}

func (p *pdfPage) FillString(face font.Face, at vg.Point, text string) {
	encoded, err := charmap.Windows1252.NewEncoder().String(text)
	if err != nil {
		p.err = fmt.Errorf("a PDF can have only Western European letters, and %q has others; SVG takes any", text)
	}
	p.Canvas.FillString(face, at, encoded)
}

func (p *pdfPage) DrawImage(place vg.Rectangle, picture image.Image) {
	p.Push()
	defer p.Pop()
	p.Translate(vg.Point{Y: place.Min.Y + place.Max.Y})
	p.Scale(1, -1)
	p.Canvas.DrawImage(place, picture)
}

func (p *pdfPage) WriteTo(w io.Writer) (int64, error) {
	if p.err != nil {
		return 0, p.err
	}
	return p.Canvas.WriteTo(w)
}

func sans(points vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: points}
}

// newFigure makes a plot whose axes go from 0 to 1. note tells of what is left out, under the horizontal axis.
func newFigure(options Options, note string) *plot.Plot {
	figure := plot.New()
	figure.BackgroundColor = nil
	figure.Title.Text, figure.Title.TextStyle.Font, figure.Title.Padding = printable(options.Title), sans(12), 6
	figure.X.Label.Text = strings.TrimSpace(printable(options.XLabel) + "\n" + note)
	figure.Y.Label.Text = printable(options.YLabel)
	figure.Legend.TextStyle.Font = sans(9)
	for _, a := range []*plot.Axis{&figure.X, &figure.Y} {
		a.Min, a.Max, a.Padding = 0, 1, 0
		a.Label.TextStyle.Font, a.Label.Padding = sans(10), 4
		a.Tick.Label.Font, a.Tick.Length = sans(9), 4
	}
	return figure
}

// A painter draws the data of a figure.
type painter func(canvas draw.Canvas, locate func(Point) vg.Point)

func (paint painter) Plot(canvas draw.Canvas, figure *plot.Plot) {
	x, y := figure.Transforms(&canvas)
	paint(canvas, func(place Point) vg.Point { return vg.Point{X: x(place.X), Y: y(place.Y)} })
}
