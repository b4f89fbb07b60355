package chart

import (
	"bytes"
	"encoding/xml"
	"image/color"
	"image/png"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

func doubles(values ...float64) []byte {
	data := make([]byte, 8*len(values))
	for i, v := range values {
		_ = dtype.Double.PutFloat(data[8*i:], v)
	}
	return data
}

func plotOf(t testing.TB, p Plot, all ...[]float64) *Plot {
	for _, values := range all {
		series, err := Thin(nil, OnHost(dtype.Double, doubles(values...)), p.LogX, p.LogY)
		if err != nil {
			t.Fatal(err)
		}
		series.Source = "data"
		p.Series = append(p.Series, series)
	}
	return &p
}

func rasterOf(t *dtype.Type, shape dtype.Shape, data []byte) *Raster {
	return &Raster{Type: t, Shape: shape, Open: func() *dtype.Stream {
		return &dtype.Stream{Type: t, Shape: shape, Data: bytes.NewReader(data)}
	}}
}

func wantText(t *testing.T, c Chart, screen Screen, want string) {
	t.Helper()
	if got, err := c.Text(screen); got != want[1:] {
		t.Errorf("got\n%s%v", got, err)
	}
}

func TestPlotKeepsASpikeAndMarksNaN(t *testing.T) {
	values := make([]float64, 100000)
	values[50000], values[99999] = 9, math.NaN()
	wantText(t, plotOf(t, Plot{}, values), Screen{Width: 20, Height: 4}, `
          9 |   *
            |   *
            |   *
          0 |*******
            +------!
             0 99999
data, from 0 to 9; 1 NaN or infinite, marked !
`)
}

func TestTheEndsOfANarrowRangeDiffer(t *testing.T) {
	wantText(t, plotOf(t, Plot{}, []float64{1700000000001, 1700000000004}), Screen{Width: 20, Height: 4}, `
1700000000004 |    *
              |   *
              | **
1700000000001 |*
              +-----
               0   1
data, from 1700000000001 to 1700000000004
`)
}

func TestSeveralSeriesOnALogAxis(t *testing.T) {
	p := plotOf(t, Plot{Options: Options{Title: "T\x1b"}, LogY: true}, []float64{1, 10, 100, 1000, -1}, []float64{1000, 1000})
	p.Series[0].Label = "up"
	wantText(t, p, Screen{Width: 22, Height: 4}, `
             T`+"\uFFFD"+`
      (log)
       1000 |ooo  **
            |   **
            |  *
          1 |**
            +--------!
             0       4
* up: data, from 1 to 1000; 1 NaN, infinite or not positive, marked !
o data, from 1000 to 1000
`)
}

func TestPicture(t *testing.T) {
	heatMap := rasterOf(dtype.Double.Type(), dtype.Shape{2, 2}, doubles(0, 9, math.Inf(1), 4))
	const caption = "double (2 2), from 0 to 9; 1 NaN or infinite, marked !\n"
	wantText(t, heatMap, Screen{Width: 20, Height: 4}, "\n    @@@@\n    @@@@\n!!!!====\n!!!!====\n"+caption)
	heatMap.Range = &[2]float64{-4, 4}
	wantText(t, heatMap, Screen{Width: 20, Height: 4}, "\n++++@@@@\n++++@@@@\n!!!!@@@@\n!!!!@@@@\n-4 [ .:-=+*#%@] 4\n"+caption)

	redOverBlue := rasterOf(dtype.UChar.Type(), dtype.Shape{2, 20, 3}, []byte(strings.Repeat("\xc8\x00\x00", 20)+strings.Repeat("\x00\x00\x64", 20)))
	got, _ := redOverBlue.Text(Screen{Width: 20, Height: 4, Color: true})
	if !strings.HasPrefix(got, strings.Repeat("\x1b[38;2;200;0;0;48;2;0;0;100m▀", 20)+reset+"\n") {
		t.Errorf("got %q", got)
	}
}

func TestTicks(t *testing.T) {
	for want, a := range map[string]axis{
		"0 0.2 0.4 0.6 0.8 1":          {high: 1},
		"-0.3 -0.2 -0.1 0 0.1 0.2 0.3": {low: -0.3, high: 0.3},
		"0 1 2":                        {low: -0.5, high: 2.5, whole: true},
		"1000 1000.5 1001 1001.5 1002": {low: 1000, high: 1002},
		"1 1.0000000000000002":         {low: 1, high: math.Nextafter(1, 2)},
		"7":                            {low: 7, high: 7},
		"-1e+308 0 1e+308":             {low: -math.MaxFloat64, high: math.MaxFloat64},
		"0.001 0.01 0.1 1":             {low: 0.0007, high: 3, log: true},
		"5 10 20":                      {low: 3, high: 40, log: true},
		"1e-12 1e-10 1e-08 1e-06 0.0001 0.01 1 100": {low: 1e-12, high: 100, log: true},
	} {
		var labels []string
		for _, tick := range a.ticks() {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(strings.Fields(strings.Join(labels, " ")), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// No numbers make a plot panic, hang, or put something that is no number in its file.
func FuzzPlot(f *testing.F) {
	f.Add(0.0, 0.0, false)
	f.Add(-math.MaxFloat64, math.MaxFloat64, false)
	f.Add(5e-324, 1e-323, false)
	f.Add(5e-324, math.MaxFloat64, true)
	f.Add(math.NaN(), -1.0, true)
	f.Add(1e300, math.Nextafter(1e300, 2e300), true)
	f.Fuzz(func(t *testing.T, a, b float64, log bool) {
		for _, c := range []Chart{plotOf(t, Plot{LogY: log}, []float64{a, b}), rasterOf(dtype.Double.Type(), dtype.Shape{1, 2}, doubles(a, b))} {
			var svg strings.Builder
			_, textErr := c.Text(Screen{Color: true})
			if err := c.Write(&svg, "svg", Size{}); err != nil || textErr != nil || strings.Contains(svg.String(), ",NaN") {
				t.Errorf("%v, %v\n%s", textErr, err, &svg)
			}
		}
	})
}

func TestFilesKeepTheUsersText(t *testing.T) {
	const title = `<b> & "data:image/jpg; µs`
	p := plotOf(t, Plot{Options: Options{Title: title, XLabel: "a\x00b"}}, []float64{1, 2})
	p.Series[0].Label = "日本"
	var svg bytes.Buffer
	if err := p.Write(&svg, "svg", Size{640, 400}); err != nil {
		t.Fatal(err)
	}
	var parsed struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(svg.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{title, "a\uFFFDb", "日本"} {
		if !slices.Contains(parsed.Texts, want) {
			t.Errorf("no %q among %q", want, parsed.Texts)
		}
	}
	p.XLabel = ""
	if err := p.Write(io.Discard, "pdf", Size{640, 400}); err == nil || !strings.Contains(err.Error(), "日本") {
		t.Errorf("a PDF with Japanese gave %v", err)
	}
}

func TestHeatMapHasItsFirstRowAtTheTop(t *testing.T) {
	r := rasterOf(dtype.Double.Type(), dtype.Shape{2, 2}, doubles(0, 100, math.NaN(), 5))
	r.Range = &[2]float64{0, 10}
	for _, format := range []string{"png", "pdf"} {
		file := new(bytes.Buffer)
		must(0, r.Write(file, format, Size{400, 300}))
		if format == "pdf" {
			render := exec.Command("pdftoppm", "-png", "-r", "192")
			render.Stdin = file
			file = bytes.NewBuffer(must(render.Output()))
		}
		image := must(png.Decode(file))
		for place, want := range map[[2]int]color.NRGBA{
			{250, 150}: {20, 10, 60, 255}, {450, 150}: {250, 235, 60, 255}, {250, 400}: flawColour, {450, 400}: {30, 150, 140, 255},
		} {
			if got := color.NRGBAModel.Convert(image.At(place[0], place[1])); got != want {
				t.Errorf("at %v the %s is %v, not %v", place, format, got, want)
			}
		}
	}
}

func TestEachRowOfATallHeatMapShows(t *testing.T) {
	const rows = 1000
	for row := 500; row < 504; row++ {
		values := make([]float64, rows)
		values[row] = math.NaN()
		var file bytes.Buffer
		must(0, rasterOf(dtype.Double.Type(), dtype.Shape{rows, 1}, doubles(values...)).Write(&file, "png", Size{}))
		picture := must(png.Decode(&file))
		size, hasRed := picture.Bounds().Size(), false
		for i := range size.X * size.Y {
			red, green, _, _ := picture.At(i%size.X, i/size.X).RGBA()
			hasRed = hasRed || red > green+math.MaxUint16/4
		}
		if !hasRed {
			t.Errorf("the NaN in row %d is not drawn", row)
		}
	}
}

func BenchmarkNoisyPNG(b *testing.B) {
	values := make([]float64, 100_000)
	for i := range values {
		values[i] = math.Sin(float64(i * i))
	}
	p := plotOf(b, Plot{}, values)
	for b.Loop() {
		must(0, p.Write(io.Discard, "png", Size{640, 384}))
	}
}

func TestALongFirstLabelStaysOnThePage(t *testing.T) {
	p := &Plot{Series: []Series{{Points: []Point{{1000000001, 1}, {1000000003, 3}}}}}
	var file bytes.Buffer
	if err := p.Write(&file, "png", Size{640, 384}); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	for x := range 4 * Density {
		for y := range picture.Bounds().Dy() {
			if red, _, _, _ := picture.At(x, y).RGBA(); red != math.MaxUint16 {
				t.Fatalf("there is ink in the margin, at (%d, %d)", x, y)
			}
		}
	}
}
