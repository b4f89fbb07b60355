package lab

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/lab/internal/chart"
)

func showBuiltins() []interp.Builtin {
	return []interp.Builtin{{
		Sig: "(show series [#:x xs] [#:labels names] [#:log axes] [#:range low-high] [#:title title:string] " +
			"[#:x-label x-name:string] [#:y-label y-name:string] [#:file path:path] " +
			"[#:width columns:index] [#:height rows:index] more ...) -> void",
		Doc: "Draws 1-D arrays, lists or vectors as the lines of a plot, and a 2-D one as a heat map " +
			"or a picture with up to 4 channels. axes is 'x, 'y or both in a list. " +
			"It fits the terminal, or writes a .png, .svg or .pdf file.",
		Example: "(show '(1 4 9) '(1 8 27) #:x '(1 2 3) #:labels '(square cube)) => #<void>",
		Fn:      show,
	}}
}

// showArgs are the arguments of show.
type showArgs struct {
	series                 []interp.Value
	x, labels, log, limits interp.Value
	title, xLabel, yLabel  string
	file, width, height    interp.Value
}

func show(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	given := showArgs{
		series: append([]interp.Value{args[0]}, args[11:]...),
		x:      args[1], labels: args[2], log: args[3], limits: args[4],
		title: args[5].Text(), xLabel: args[6].Text(), yLabel: args[7].Text(),
		file: args[8], width: args[9], height: args[10],
	}
	drawn, err := given.chart(in)
	if err != nil {
		return interp.Void, scriptError(err)
	}
	if name, toFile := given.file.Path(); toFile {
		return interp.Void, saveChart(in, drawn, name, given.size(console.Page()))
	}
	return interp.Void, scriptError(given.display(in.Stdout(), drawn))
}

// room is the characters that a drawing may take on a screen.
func (a showArgs) room(screen console.Screen) chart.Screen {
	const captionAndPrompt = 4 // One row is for a colour bar.
	if !screen.Redraws {
		screen = console.Page()
	} else if screen.Measured {
		screen.Rows -= captionAndPrompt
	}
	width, height := a.width.Or(interp.Int(screen.Columns)), a.height.Or(interp.Int(screen.Rows))
	return chart.Screen{Width: width.Int(), Height: height.Int(), Color: bool(screen.Colours)}
}

// size is that of a real picture. By default it is a traditional screen, or as much of one as fits.
func (a showArgs) size(screen console.Screen) chart.Size {
	const mostCharacters = 500 // This bounds the picture's memory.
	page := console.Page()
	screen.Columns, screen.Rows = min(screen.Columns, page.Columns), page.Rows
	screen.Measured = false
	room := a.room(screen)
	return chart.Size{
		Width:  min(max(room.Width, 20), mostCharacters) * console.CellWidth,
		Height: min(room.Height, mostCharacters) * console.CellHeight,
	}
}

// display gives the chart to a port, with a real picture if anything there can show one.
func (a showArgs) display(port io.Writer, drawn chart.Chart) error {
	screen := console.ScreenOf(port)
	text, err := drawn.Text(a.room(screen))
	if err != nil {
		return err
	}
	picture := repl.Picture{Text: text}
	_, isDisplay := console.Beneath(port).(repl.Display)
	if (isDisplay || screen.Graphics != console.NoGraphics) && !drawn.IsEmpty() {
		var png bytes.Buffer
		size := a.size(screen)
		if err := drawn.Write(&png, "png", size); err != nil {
			return err
		}
		picture.PNG, picture.Columns = png.Bytes(), size.Width/console.CellWidth
	}
	return repl.Show(port, picture)
}

func saveChart(in *interp.Interp, drawn chart.Chart, name string, size chart.Size) error {
	if err := in.RequireSystem(); err != nil {
		return err
	}
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
	if !slices.Contains(chart.Formats, format) {
		return interp.ContractErrorf("%s: the name of the file must end with .png, .svg or .pdf", name)
	}
	err := atomicfile.Write(in.Resolve(name), 0o666, func(w io.Writer) error { return drawn.Write(w, format, size) })
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (a showArgs) chart(in *interp.Interp) (chart.Chart, error) {
	options := chart.Options{Title: a.title, XLabel: a.xLabel, YLabel: a.yLabel}
	if a.limits != interp.Absent {
		ends, _ := a.limits.Items()
		if len(ends) != 2 || !isFiniteReal(ends[0]) || !isFiniteReal(ends[1]) || ends[0].Float() >= ends[1].Float() {
			return nil, interp.ArgumentError("a list of a low number and a higher one, for #:range", a.limits)
		}
		options.Range = &[2]float64{ends[0].Float(), ends[1].Float()}
	}
	var all []drawable
	for _, v := range a.series {
		d, err := drawableOf(in, v)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	if d := all[0]; len(all) == 1 && (chart.Channels(d.Type, d.Shape) > 0 || d.Shape.Len() == 0 && !d.isSeries()) {
		if a.x != interp.Absent || a.labels != interp.Absent || a.log != interp.Absent {
			return nil, interp.ContractErrorf("#:x, #:labels and #:log are for plots, and %s makes a picture", d)
		}
		return &chart.Raster{Options: options, Type: d.Type, Shape: d.Shape, Open: d.open}, nil
	}
	return a.plot(in, options, all)
}

func isFiniteReal(v interp.Value) bool {
	return isReal(v) && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
}

func (a showArgs) plot(in *interp.Interp, options chart.Options, all []drawable) (*chart.Plot, error) {
	plot := &chart.Plot{Options: options, OverIndices: a.x == interp.Absent}
	for _, axis := range oneOrMany(a.log.Or(interp.Null)) {
		switch axis {
		case interp.Symbol("x"):
			plot.LogX = true
		case interp.Symbol("y"):
			plot.LogY = true
		default:
			return nil, interp.ArgumentError("'x, 'y or '(x y), for #:log", a.log)
		}
	}
	if plot.LogY && options.Range != nil && options.Range[0] <= 0 {
		return nil, interp.ArgumentError("a #:range above zero, for a log axis", a.limits)
	}
	labels := oneOrMany(a.labels.Or(interp.Null))
	if a.labels != interp.Absent && len(labels) != len(all) {
		expected := fmt.Sprintf("one label for each series, of which there are %d", len(all))
		return nil, interp.ArgumentError(expected, a.labels)
	}
	x, err := a.xValues(in)
	if err != nil {
		return nil, err
	}
	for i, d := range all {
		series, err := d.thin(x, plot)
		if err != nil {
			return nil, err
		}
		if len(labels) > 0 {
			series.Label = labelOf(labels[i])
		}
		plot.Series = append(plot.Series, series)
	}
	return plot, nil
}

func labelOf(v interp.Value) string {
	if v.Kind() == interp.KindString || v.Kind() == interp.KindSymbol {
		return v.Text()
	}
	return v.String()
}

// xValues is nil if none were given.
func (a showArgs) xValues(in *interp.Interp) (chart.Values, error) {
	if a.x == interp.Absent {
		return nil, nil
	}
	d, err := drawableOf(in, a.x)
	if err != nil {
		return nil, err
	}
	if !d.isSeries() {
		return nil, interp.ContractErrorf("#:x needs one dimension of scalars, and is %s", d)
	}
	return d.values()
}

// A drawable is an array, or numbers on the host that stand for one.
type drawable struct {
	Type  *dtype.Type
	Shape dtype.Shape
	name  string // It says what kind of value the numbers came from.
	array *device.Array
	data  []byte // It has the elements if there is no array.
}

func drawableOf(in *interp.Interp, v interp.Value) (drawable, error) {
	if a := arrayOf(v); a != nil {
		return drawable{Type: a.Type, Shape: a.Shape, name: a.Type.String(), array: a}, nil
	}
	if memory, err := v.Memory(); err == nil && memoryType(memory) != nil {
		t := memoryType(memory)
		shape := dtype.Shape{len(memory.Bytes) / t.Size}
		return drawable{Type: t, Shape: shape, name: t.String(), data: memory.Bytes}, nil
	}
	if _, err := in.Elements(v); errors.Is(err, interp.ErrNoElements) {
		return drawable{}, interp.ArgumentError("an array, or a list or vector of real numbers", v)
	}
	data, shape, err := encodeNested(in, dtype.Double.Type(), v)
	return drawable{Type: dtype.Double.Type(), Shape: shape, name: "numbers", data: data}, err
}

func (d drawable) String() string { return fmt.Sprintf("%s %v", d.name, d.Shape) }

func (d drawable) isSeries() bool { return len(d.Shape) == 1 && d.Type.Kind == dtype.KindScalar }

func (d drawable) open() *dtype.Stream {
	if d.array != nil {
		return d.array.Stream()
	}
	return &dtype.Stream{Type: d.Type, Shape: d.Shape, Data: bytes.NewReader(d.data)}
}

func (d drawable) values() (chart.Values, error) {
	if d.array != nil {
		return chart.OnDevice(d.array)
	}
	return chart.OnHost(d.Type.Scalar, d.data), nil
}

func (d drawable) thin(x chart.Values, plot *chart.Plot) (chart.Series, error) {
	if !d.isSeries() {
		return chart.Series{}, fmt.Errorf("cannot draw %s: a plot needs one dimension of scalars, "+
			"and a picture is one array of two dimensions with 1 to 4 channels", d)
	}
	if x != nil && x.Len() != d.Shape[0] {
		return chart.Series{}, interp.ContractErrorf("the length of #:x is %d, and the series is %s", x.Len(), d)
	}
	y, err := d.values()
	if err != nil {
		return chart.Series{}, err
	}
	series, err := chart.Thin(x, y, plot.LogX, plot.LogY)
	series.Source = d.String()
	return series, err
}
