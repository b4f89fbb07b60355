package chart

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// inks are in the order of a terminal's pens.
var inks = []color.NRGBA{
	{20, 115, 180, 255}, {225, 135, 10, 255}, {175, 80, 170, 255},
	{30, 150, 90, 255}, {205, 55, 45, 255}, {70, 70, 90, 255},
}

// A stroke is how a series is drawn, in the plot and in its legend.
type stroke struct{ draw.LineStyle }

func strokeOf(i int) stroke {
	style := draw.LineStyle{Color: inks[i%len(inks)], Width: 1.5 * pixel}
	if round := vg.Length(i / len(inks)); round > 0 { // The colours have run out.
		style.Dashes = []vg.Length{8 * pixel / round, 3 * pixel}
	}
	return stroke{style}
}

func (s stroke) Thumbnail(c *draw.Canvas) {
	s.Width *= 2
	c.StrokeLine2(s.LineStyle, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}

// trace draws each stretch between gaps. A point gets a dot if there are few, or if it would not be seen otherwise.
func (s stroke) trace(canvas draw.Canvas, points []Point, locate func(Point) vg.Point) {
	const mostDots = 40
	dot := draw.GlyphStyle{Color: s.Color, Radius: 2.5 * pixel, Shape: draw.CircleGlyph{}}
	var stretch []vg.Point
	for i, point := range points {
		if point.isGap() {
			continue
		}
		stretch = append(stretch, locate(point))
		if i+1 < len(points) && !points[i+1].isGap() {
			continue
		}
		s.line(canvas, stretch)
		if len(points) <= mostDots || len(stretch) == 1 {
			for _, at := range stretch {
				canvas.DrawGlyph(dot, at)
			}
		}
		stretch = nil
	}
}

// line draws a few segments at a time. The rasteriser's work grows with the square of a path's crossings of a row, so
// noisy data would take minutes as one path.
func (s stroke) line(canvas draw.Canvas, points []vg.Point) {
	const segments = 16
	for start := 0; start+1 < len(points); start += segments {
		piece := points[start:min(start+segments+1, len(points))]
		canvas.StrokeLines(s.LineStyle, canvas.ClipLinesXY(piece)...)
	}
}

// Write draws the plot as a file.
func (p *Plot) Write(w io.Writer, format string, size Size) error {
	const headroom = 0.03 // It keeps a line at the extreme off the axis.
	x, y, hasData := p.axes()
	figure := newFigure(p.Options, p.flawNote())
	figure.X.Min, figure.X.Max = -headroom/2, 1+headroom/2
	if p.Range == nil {
		figure.Y.Min, figure.Y.Max = -headroom, 1+headroom
	}
	figure.X.Tick.Marker, figure.Y.Tick.Marker = x.ticks(), y.ticks()
	if !hasData {
		figure.Y.Tick.Marker = plot.ConstantTicks{}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	figure.Add(grid, painter(func(canvas draw.Canvas, locate func(Point) vg.Point) {
		for i, series := range p.Series {
			strokeOf(i).trace(canvas, series.Points, func(at Point) vg.Point {
				return locate(Point{x.place(at.X), y.place(at.Y)})
			})
		}
	}))
	legend := figure.Legend
	legend.Top, legend.Left, legend.Padding = true, true, 3
	for i, series := range p.Series {
		if series.Label != "" {
			legend.Add(printable(series.Label), strokeOf(i))
		}
	}
	return writePage(w, format, size, func(page draw.Canvas) {
		page = withRoomForFirstLabel(figure, page)
		// The legend stands beside the plot, where it hides nothing.
		const gap = 10 * pixel
		width := legend.Rectangle(page).Size().X
		if width > 0 {
			page = draw.Crop(page, 0, -min(width+gap, page.Size().X/2), 0, 0)
			beside := figure.DataCanvas(page)
			beside.Min.X, beside.Max.X = page.Max.X+gap, page.Max.X+gap+width
			legend.Draw(beside)
		}
		figure.Draw(page)
	})
}

// withRoomForFirstLabel keeps a long label at the left of the horizontal axis on the page. gonum does that only at the
// right, and a number without its first digit is another number.
func withRoomForFirstLabel(figure *plot.Plot, page draw.Canvas) draw.Canvas {
	ticks := figure.X.Tick.Marker.Ticks(0, 1)
	if len(ticks) == 0 {
		return page
	}
	room := figure.DataCanvas(page).Min.X - page.Min.X
	overhang := figure.X.Tick.Label.Width(ticks[0].Label)/2 - room
	return draw.Crop(page, max(overhang, 0), 0, 0, 0)
}

func (p *Plot) flawNote() string {
	flaws := 0
	for _, series := range p.Series {
		flaws += series.Flaws
	}
	if flaws == 0 {
		return ""
	}
	return fmt.Sprintf("(left out: %d %s)", flaws, p.flaws())
}

// Write draws the picture as a file, with axes that count rows and columns. A heat map gets a colour bar.
func (r *Raster) Write(w io.Writer, format string, size Size) error {
	if r.IsEmpty() {
		return errors.New(r.name() + " is empty")
	}
	const mostTiles = 1024 // That is about the pixels across a picture of the usual size.
	rows, columns := min(r.Shape[0], mostTiles), min(r.Shape[1], mostTiles)
	tiles, all, err := shrink(r.Open(), Channels(r.Type, r.Shape), rows, columns)
	if err != nil {
		return err
	}
	colours, note := r.palette(all), ""
	if all.other > 0 {
		note = fmt.Sprintf("(in red: %d NaN or infinite)", all.other)
	}
	figure := newFigure(r.Options, note)
	figure.X.Tick.Marker, figure.Y.Tick.Marker = cellTicks(r.Shape[1], false), cellTicks(r.Shape[0], true)
	figure.Add(painter(func(canvas draw.Canvas, _ func(Point) vg.Point) {
		width, height := pixelsOf(canvas)
		fill(canvas, func(x, y int) color.NRGBA {
			return colours.colour(meanOf(tiles, columns, spanUnder(x, width, columns), spanUnder(y, height, rows)))
		})
	}))
	return writePage(w, format, size, func(page draw.Canvas) {
		hasBar := !r.isInColour() && all.finite > 0
		if hasBar {
			page = draw.Crop(page, 0, -barRoom, 0, 0)
		}
		page = r.withSquareCells(figure, page)
		figure.Draw(page)
		if hasBar {
			drawBar(figure.DataCanvas(page), colours, figure.Y.Tick.Label)
		}
	})
}

// A span is the rows or the columns from first up to end.
type span struct{ first, end int }

// spanUnder gives those of so many tiles that one of so many pixels shows. Each tile is under some pixel.
func spanUnder(pixel, pixels, tiles int) span {
	if tiles <= pixels {
		middle := (2*pixel + 1) * tiles / (2 * pixels)
		return span{middle, middle + 1}
	}
	return span{pixel * tiles / pixels, (pixel + 1) * tiles / pixels}
}

// meanOf joins a block of a grid of tiles, which has so many columns, into one.
func meanOf(tiles []tile, columns int, across, down span) tile {
	var joined tile
	count := float64((across.end - across.first) * (down.end - down.first))
	for row := down.first; row < down.end; row++ {
		for _, t := range tiles[row*columns:][across.first:across.end] {
			joined.flawed = joined.flawed || t.flawed
			for channel, mean := range t.mean {
				joined.mean[channel] += mean / count
			}
		}
	}
	return joined
}

// cellTicks marks the middles of some of n cells.
func cellTicks(n int, downward bool) plot.ConstantTicks {
	ticks := axis{low: -0.5, high: float64(n) - 0.5, whole: true}.ticks()
	for i := range ticks {
		if downward {
			ticks[i].Value = 1 - ticks[i].Value
		}
	}
	return ticks
}

// withSquareCells crops the page to the shape of the array, unless that would leave only a sliver.
func (r *Raster) withSquareCells(figure *plot.Plot, page draw.Canvas) draw.Canvas {
	const longest = 4
	aspect := min(max(vg.Length(r.Shape[1])/vg.Length(r.Shape[0]), 1.0/longest), longest)
	room := figure.DataCanvas(page).Size()
	spareX, spareY := max(room.X-room.Y*aspect, 0), max(room.Y-room.X/aspect, 0)
	return draw.Crop(page, spareX/2, -spareX/2, spareY/2, -spareY/2)
}

// pixelsOf counts the pixels of the page that a canvas covers.
func pixelsOf(canvas draw.Canvas) (width, height int) {
	size := canvas.Size().Scale(Density / pixel)
	return max(int(size.X), 1), max(int(size.Y), 1)
}

// fill covers a canvas with an image that has a pixel for each of the page's, since viewers blur a coarser one. at
// gives their colours, and counts them from the top left.
func fill(canvas draw.Canvas, at func(x, y int) color.NRGBA) {
	width, height := pixelsOf(canvas)
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixels.SetNRGBA(x, y, at(x, y))
		}
	}
	canvas.DrawImage(canvas.Rectangle, pixels)
}

// barRoom is the width of a colour bar with its labels.
const barRoom = 80 * pixel

// drawBar draws the colour bar to the right of a heat map.
func drawBar(heatMap draw.Canvas, colours palette, labels draw.TextStyle) {
	const gap, width, tickLength = 16 * pixel, 14 * pixel, 4 * pixel
	bar := heatMap
	bar.Min.X, bar.Max.X = heatMap.Max.X+gap, heatMap.Max.X+gap+width
	_, height := pixelsOf(bar)
	fill(bar, func(_, y int) color.NRGBA { return colours.at(1 - (float64(y)+0.5)/float64(height)) })
	labels.XAlign = draw.XLeft
	line := draw.LineStyle{Color: color.Black, Width: pixel / 2}
	for _, tick := range colours.levels.ticks() {
		y := bar.Y(tick.Value)
		bar.StrokeLine2(line, bar.Max.X, y, bar.Max.X+tickLength, y)
		bar.FillText(labels, vg.Point{X: bar.Max.X + 2*tickLength, Y: y + labels.FontExtents().Descent}, tick.Label)
	}
}
