package display

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

func fetchFrom(data []byte, t *dtype.Type) Fetch {
	return func(start, count int) ([]byte, error) { return data[start*t.Size:][:count*t.Size], nil }
}

func TestPrintAgreesWithNumPy(t *testing.T) {
	out, err := exec.Command("/usr/bin/python3", "testdata/numpy_prints.py").Output()
	var cases []struct {
		Type, Text string
		Shape      dtype.Shape
		Data       []byte
	}
	if err != nil || json.Unmarshal(out, &cases) != nil || len(cases) == 0 {
		t.Fatalf("no cases from NumPy: %v", err)
	}
	for _, c := range cases {
		typ, _ := dtype.Lookup(c.Type)
		if got, _ := Print(typ, c.Shape, fetchFrom(c.Data, typ)); got != c.Text {
			t.Errorf("%s %v: got\n%s\nwant\n%s", c.Type, c.Shape, got, c.Text)
		}
	}
}

func TestPrintFetchesOnlyWhatItShows(t *testing.T) {
	fetched := 0
	_, err := Print(dtype.UChar.Type(), dtype.Shape{1 << 20, 1 << 20}, func(_, count int) ([]byte, error) {
		fetched += count
		return make([]byte, count), nil
	})
	if err != nil || fetched != 36 {
		t.Errorf("fetched %d elements, %v", fetched, err)
	}
}

func TestBriefFitsAScreen(t *testing.T) {
	zeros := func(_, count int) ([]byte, error) { return make([]byte, 4*count), nil }
	for _, c := range []struct {
		shape dtype.Shape
		want  string // or else all of it
	}{
		{shape: dtype.Shape{256}}, {shape: dtype.Shape{16, 16}}, {shape: dtype.Shape{6, 6, 6}}, {shape: dtype.Shape{0, 9}},
		{dtype.Shape{1000}, "#<array int (1000)>\n[0 0 0 ... 0 0 0]"},
		{dtype.Shape{1 << 30}, "#<array int (1073741824)>\n[0 0 0 ... 0 0 0]"},
		{dtype.Shape{21, 1}, "#<array int (21 1)>\n[[0]\n [0]\n [0]\n ...\n [0]\n [0]\n [0]]"},
	} {
		if c.want == "" {
			c.want, _ = Print(dtype.Int.Type(), c.shape, zeros)
		}
		if got, _ := Brief(dtype.Int.Type(), c.shape, zeros); got != c.want {
			t.Errorf("%v: got\n%s", c.shape, got)
		}
	}
}

func TestPrintTuples(t *testing.T) {
	triple, _ := dtype.Lookup("uchar3")
	if got, _ := Print(triple, dtype.Shape{2}, fetchFrom([]byte{1, 2, 3, 0, 40, 5, 6, 0}, triple)); got != "[( 1, 2, 3) (40, 5, 6)]" {
		t.Errorf("got %s", got)
	}
}

func doubles(shape dtype.Shape, at func(i int) float64) *dtype.Stream {
	data := make([]byte, 8*shape.Len())
	for i := range shape.Len() {
		_ = dtype.Double.PutFloat(data[8*i:], at(i))
	}
	return &dtype.Stream{Type: dtype.Double.Type(), Shape: shape, Data: bytes.NewReader(data)}
}

func TestPlotKeepsASpikeAndMarksNaN(t *testing.T) {
	spike := doubles(dtype.Shape{100000}, func(i int) float64 { return map[int]float64{50000: 9, 99999: math.NaN()}[i] })
	want := `
          9 |   *
            |   *
            |   *
          0 |*******
            +------!
             0 99999
double (100000), from 0 to 9; 1 NaN or infinite, marked !
`
	if got, _ := Show(spike, Screen{Width: 20, Height: 4}); got != want[1:] {
		t.Errorf("got\n%s", got)
	}
}

func TestPicture(t *testing.T) {
	values := func(i int) float64 { return []float64{0, 9, math.Inf(1), 4}[i] }
	want := "    @@@@\n    @@@@\n!!!!====\n!!!!====\ndouble (2 2), from 0 to 9; 1 NaN or infinite, marked !\n"
	if got, _ := Show(doubles(dtype.Shape{2, 2}, values), Screen{Width: 20, Height: 4}); got != want {
		t.Errorf("got\n%s", got)
	}
	redOverBlue := &dtype.Stream{Type: dtype.UChar.Type(), Shape: dtype.Shape{2, 20, 3},
		Data: strings.NewReader(strings.Repeat("\xc8\x00\x00", 20) + strings.Repeat("\x00\x00\x64", 20))}
	if got, _ := Show(redOverBlue, Screen{Width: 20, Height: 4, Color: true}); !strings.HasPrefix(got, strings.Repeat("\x1b[38;2;200;0;0;48;2;0;0;100m▀", 20)+reset+"\n") {
		t.Errorf("got %q", got)
	}
}
