package display

import (
	"encoding/json"
	"os/exec"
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
