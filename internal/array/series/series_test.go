package series

import (
	"bytes"
	"io"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/dtype"
)

func sameAsOnHost(r *arraytest.Rig, series string, t *dtype.Type, n int) {
	r.Helper()
	const seed = 1<<63 + 5
	shape := dtype.Shape{n}
	stream := randomStream(t, shape, seed)
	if series == "range" {
		var err error
		if stream, err = rangeStream(t, shape); err != nil {
			return // the type is too narrow
		}
	}
	want, err := io.ReadAll(stream.Data)
	r.OK(err)
	a, err := onDevice(r.Engine, r.Session, t, shape, series, seed)
	r.OK(err)
	got := make([]byte, a.Size())
	r.OK(a.Read(0, got))
	if !bytes.Equal(got, want) {
		r.Errorf("the %s series of %d %s differs from the host's", series, n, t)
	}
}

func TestTheDeviceMakesTheHostsNumbers(t *testing.T) {
	r := arraytest.New(t)
	short4, _ := dtype.Short.Vector(4)
	types := []*dtype.Type{dtype.Complex64, short4}
	if *arraytest.Exhaustive || !r.Session.IsCPU {
		types = append(r.Types(), short4)
		sameAsOnHost(r, "range", dtype.Float.Type(), 1<<24+9) // where floats round
	}
	for _, kind := range types {
		for _, n := range []int{1, 100, 70_001} {
			sameAsOnHost(r, "uniform", kind, n)
			sameAsOnHost(r, "range", kind, n)
		}
	}
}

func TestCleanUnderOclgrind(t *testing.T) {
	sameAsOnHost(arraytest.Simulated(t, false), "uniform", dtype.Half.Type(), 2100)
}

func TestNormalNumbers(t *testing.T) {
	r := arraytest.New(t)
	a, err := Normal(r.Engine, r.Session, dtype.Float.Type(), dtype.Shape{200_000}, 1)
	r.OK(err)
	// Kolmogorov and Smirnov's distance exceeds this bound for one seed in a thousand.
	r.NumPy(`
import math
ideal = np.array([0.5 + math.erf(x / 2 ** 0.5) / 2 for x in np.sort(a)])
assert abs(ideal - np.arange(len(a)) / len(a)).max() < 1.95 / len(a) ** 0.5
assert abs(np.corrcoef(a[1:], a[:-1])[0, 1]) < 0.01 and 4 < abs(a).max() < 6`, arraytest.Arrays{"a": a})
	_, err = Normal(r.Engine, r.Session, dtype.Int.Type(), dtype.Shape{3}, 1)
	r.Refused(err, "floats, not int")
}
