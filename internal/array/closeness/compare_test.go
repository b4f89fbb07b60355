package closeness

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

func stream[T float64 | int64](s dtype.Scalar, values ...T) *dtype.Stream {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return &dtype.Stream{Type: s.Type(), Shape: dtype.Shape{len(values)}, Data: bytes.NewReader(data)}
}

func TestCompare(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	c, err := Compare(stream(dtype.Double, 1.0001, 2.5, 9, inf, nan, 1), stream(dtype.Double, 1, 2, 3, inf, nan, inf), Tolerance{Relative: 1e-3})
	if err != nil || c.Differing != 4 || c.First.String() != "at (1): 2.5, expected 2" || c.Worst.String() != "at (4): NaN, expected NaN" {
		t.Errorf("got %+v, %v", c, err)
	}
	if c, _ := Compare(stream(dtype.Double, nan, nan), stream(dtype.Double, nan, 1), Tolerance{EqualNaN: true, Absolute: inf}); c.Differing != 1 {
		t.Errorf("got %+v", c)
	}
	if c, _ := Compare(stream[int64](dtype.Long, 1<<60, -1), stream[int64](dtype.ULong, 1<<60+1, -1), Tolerance{}); c.Differing != 2 {
		t.Errorf("got %+v", c)
	}
	if _, err := Compare(stream(dtype.Double, 1.0), stream(dtype.Double, 1.0, 1), Tolerance{}); err == nil {
		t.Error("different shapes were compared")
	}
}
