package histogram

import (
	"fmt"
	"math"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

func check(r *arraytest.Rig, a *device.Array, bins int, low, high float64) {
	r.Helper()
	got, err := Count(r.Engine, a, bins, low, high)
	r.OK(err)
	r.NumPy(fmt.Sprintf("same(got, np.histogram(a, %d, (float(%v), float(%v)))[0])", bins, low, high),
		arraytest.Arrays{"a": a, "got": got})
}

// onEdges is the floats that lie nearest to the tenths from -1 to 1, with their neighbours and those that no bin has.
func onEdges(r *arraytest.Rig) *device.Array {
	values := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}
	for tenth := -10; tenth <= 10; tenth++ {
		x := float32(tenth) / 10
		if tenth != 0 { // a device may take the neighbours of zero for zero
			values = append(values, float64(math.Nextafter32(x, -2)), float64(math.Nextafter32(x, 2)))
		}
		values = append(values, float64(x))
	}
	data := make([]byte, 4*len(values))
	for i, x := range values {
		r.OK(dtype.Float.PutFloat(data[4*i:], x))
	}
	a, err := r.Session.Upload(dtype.Float.Type(), dtype.Shape{len(values)}, data)
	r.OK(err)
	return a
}

func TestCountsAgreeWithNumPy(t *testing.T) {
	r := arraytest.New(t)
	check(r, onEdges(r), 20, -1, 1)
	check(r, onEdges(r), 7, -0.3, 0.4)
	check(r, onEdges(r), 3, 0.5, 0.5)
	for range 12 {
		shape := []int{arraytest.Pick(r, 0, 1, 7, 300), 1 + r.IntN(300)}
		bins := arraytest.Pick(r, 1, 10, 2048, 5000)
		check(r, r.View(dtype.Float.Type(), shape...), bins, -r.Float64(), 1.5*r.Float64())
		if r.Session.HasDouble {
			check(r, r.View(dtype.Char.Type(), shape...), 1+r.IntN(300), float64(-r.IntN(140)), float64(r.IntN(140)))
		}
	}
}

func TestCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, false)
	check(r, r.Dense(dtype.Float.Type(), 2100), 9, -1, 0.5)
}

func TestBinsThatMakeNoSense(t *testing.T) {
	r := arraytest.New(t)
	a := r.Dense(dtype.Float.Type(), 3)
	for _, c := range []struct {
		bins      int
		low, high float64
		want      string
	}{
		{0, 0, 1, "not 0"}, {1 << 25, 0, 1, "not 33554432"}, {2, 1, 0, "from 1 to 0"}, {2, 0, math.NaN(), "finite"},
		{2, -3e38, 3e38, "finite"}, {100, 1e9, 1e9 + 64, "too narrow"},
	} {
		_, err := Count(r.Engine, a, c.bins, c.low, c.high)
		r.Refused(err, c.want)
	}
	_, err := Count(r.Engine, r.Dense(dtype.Complex64, 3), 2, 0, 1)
	r.Refused(err, "complex64 (3)")
}
