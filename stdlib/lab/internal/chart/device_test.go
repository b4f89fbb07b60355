package chart

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

var exhaustive = flag.Bool("exhaustive", false, "thin every type, and 10^8 elements on a CPU too")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func openSession(t testing.TB) *device.Session {
	rt := opencl.Open(opencl.Options{Device: cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")})
	t.Cleanup(func() { rt.Close() })
	return must(device.NewHost(rt, t.Context).Session(must(rt.Device(""))))
}

// Random bits give floats every NaN, infinity and sign, and give small types many ties.
func TestTheDeviceThinsAsTheHostDoes(t *testing.T) {
	const n = 300_001
	s := openSession(t)
	scalars := []dtype.Scalar{dtype.Char, dtype.Half}
	if *exhaustive || !s.IsCPU {
		scalars = append(scalars, dtype.UChar, dtype.Short, dtype.UShort, dtype.Int, dtype.UInt, dtype.Long, dtype.ULong, dtype.Float, dtype.Double)
	}
	for _, scalar := range scalars {
		data := make([]byte, (n+1)*scalar.Size())
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		whole := must(s.Upload(scalar.Type(), dtype.Shape{n + 1}, data))
		view, host := must(whole.Slice(0, 1, n+1)), OnHost(scalar, data[scalar.Size():])
		for lanes, log := range map[int]bool{1: false, 32: true} {
			want, got := must(Thin(nil, host, log, log)), must(Thin(nil, deviceValues{view, lanes}, log, log))
			same := func(a, b Point) bool { return cmp.Compare(a.X, b.X) == 0 && cmp.Compare(a.Y, b.Y) == 0 }
			if got.Flaws != want.Flaws || !slices.EqualFunc(got.Points, want.Points, same) {
				t.Errorf("%v on %d lanes: %d points and %d flaws, and on the host %d and %d",
					scalar, lanes, len(got.Points), got.Flaws, len(want.Points), want.Flaws)
			}
		}
	}
}

func spiked(s *device.Session, n int, spikes map[int]float64) *device.Array {
	a := must(s.Zeros(dtype.Float.Type(), dtype.Shape{n}))
	for index, v := range spikes {
		element := make([]byte, dtype.Float.Size())
		must(0, dtype.Float.PutFloat(element, v))
		must(0, a.Write(index, element))
	}
	return a
}

func TestALongSeriesKeepsItsPeaks(t *testing.T) {
	s, n := openSession(t), 100_000_000
	if s.IsCPU && !*exhaustive {
		n = 3_000_000
	}
	peaks := map[int]float64{1: 3, n / 3: 7, n/3 + 1: -2, n - 2: -5}
	values := must(OnDevice(spiked(s, n, peaks)))
	if _, stays := values.(deviceValues); !stays {
		t.Fatal("the array was read back")
	}
	series := must(Thin(nil, values, false, false))
	for index, v := range peaks {
		if !slices.Contains(series.Points, Point{float64(index), v}) {
			t.Errorf("%v at %d is lost", v, index)
		}
	}
	if len(series.Points) > 4*runs {
		t.Errorf("%d points are left", len(series.Points))
	}

	// A peak of x counts too, and the y that goes with it is the true one.
	x := must(OnDevice(spiked(s, n, map[int]float64{n/3 + 1: 9, n / 2: 11, n - 7: math.Inf(1)})))
	series = must(Thin(x, values, false, false))
	if !slices.Contains(series.Points, Point{9, -2}) || !slices.Contains(series.Points, Point{11, 0}) || series.Flaws != 1 {
		t.Errorf("the peaks of x are lost, or %d flaws are not 1", series.Flaws)
	}
}

func BenchmarkThinning(b *testing.B) {
	values := must(OnDevice(spiked(openSession(b), 100_000_000, nil)))
	must(Thin(nil, values, false, false))
	for b.Loop() {
		must(Thin(nil, values, false, false))
	}
}
