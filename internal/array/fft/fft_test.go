package fft

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A good transform is off by a few roundings, relative to the norm, and hardly more as the length grows. Single
// elements can be off by more than their share: a large mean leaves its rounding in a few of them.
const agrees = `
assert got.dtype == ("c8" if a.dtype.char in "efF" else "c16"), got.dtype
want = a.astype("c16")
for axis in [%s]:
    want = np.fft.%s(want, axis=axis)
assert got.shape == want.shape, got.shape
error, norm = (np.linalg.norm(v.ravel()) for v in (got - want, want))
assert error <= 8 * np.finfo(got.dtype).eps * norm, error / norm`

func check(r *arraytest.Rig, a *device.Array, axes ...int) {
	r.Helper()
	function := arraytest.Pick(r, "fft", "ifft")
	got, err := Transform(r.Engine, a, axes, function == "ifft")
	r.OK(err)
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(axes), "[]"), " ", ",")
	r.NumPy(fmt.Sprintf(agrees, list, function), arraytest.Arrays{"a": a, "got": got})
	got.Free()
}

// sweep tries random shapes of up to three dimensions, along random axes.
func sweep(r *arraytest.Rig, t *dtype.Type, turns int) {
	r.Helper()
	const mostElements = 40_000
	for range turns {
		var shape, axes []int
		room := mostElements
		for range 1 + r.IntN(3) {
			length := 1 + r.IntN(min(room, arraytest.Pick(r, 4, 20, 130, 5000)))
			shape, room = append(shape, length), room/length
		}
		r.Shuffle(len(shape), func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
		axes = r.Perm(len(shape))[:1+r.IntN(len(shape))]
		check(r, r.View(t, shape...), axes...)
	}
}

func TestRandomTransformsAgreeWithNumPy(t *testing.T) {
	r := arraytest.New(t)
	sweep(r, dtype.Complex64, 20)
	if r.Session.HasDouble {
		sweep(r, dtype.UShort.Type(), 6)
	}
}

func TestEveryType(t *testing.T) {
	arraytest.EveryType(t, func(r *arraytest.Rig, kind *dtype.Type) {
		if r.Session.HasDouble || resultType(kind) == dtype.Complex64 {
			sweep(r, kind, 2)
		}
	})
}

func TestLongAxes(t *testing.T) {
	r := arraytest.New(t)
	for _, n := range []int{4096, 8192, 2 * 3 * 5 * 7 * 11 * 13, 65537} {
		check(r, r.View(dtype.Complex64, n), 0)
		check(r, r.View(dtype.Complex64, n, 3), 0)
	}
	check(r, r.Dense(dtype.Complex64, 2, 2500), 0, 1) // the data moves after the first step
	if *arraytest.Exhaustive {
		check(r, r.Dense(dtype.Complex64, 1<<23), 0)      // three passes
		check(r, r.Dense(dtype.Complex64, 8000, 1031), 1) // convolved in pieces
	}
}

func TestEmptyAndTrivialAxes(t *testing.T) {
	r := arraytest.New(t)
	check(r, r.Dense(dtype.Complex64, 0, 4), 1)
	check(r, r.View(dtype.Complex64, 3, 1), 1)
	check(r, r.View(dtype.Complex64, 3, 2))
	check(r, r.Dense(dtype.Complex64))
	_, err := Transform(r.Engine, r.Dense(dtype.Complex64, 4, 0), []int{1}, false)
	r.Refused(err, "axis 1", "(4 0)")
}

func TestGPUKernelsAreCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, false)
	check(r, r.Dense(dtype.Half.Type(), 3*11*13), 0) // three stages
	check(r, r.Dense(dtype.Complex64, 18*16, 2), 0)  // two passes, the second in place
	check(r, r.Dense(dtype.Complex64, 2, 17), 1)     // a convolution
}

func TestCPUKernelsAreCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, true)
	check(r, r.View(dtype.Complex64, 6, 20), 0, 1)
}

func TestPast2To31Elements(t *testing.T) {
	r := arraytest.New(t)
	const rows, length = 1<<25 + 3, 64
	if !*arraytest.Exhaustive || r.Session.MaxAlloc < rows*length*dtype.Complex64.Size {
		t.Skip("needs -exhaustive, and a device that can hold an array of 16 GiB")
	}
	tail := func(a *device.Array) *device.Array {
		tail, err := a.Slice(0, rows-5, rows)
		r.OK(err)
		return tail
	}
	a, err := r.Session.Zeros(dtype.Half.Type(), dtype.Shape{rows, length})
	r.OK(err)
	r.OK(tail(a).CopyFrom(r.Dense(a.Type, 5, length)))
	got, err := Transform(r.Engine, a, []int{1}, false)
	r.OK(err)
	r.NumPy(fmt.Sprintf(agrees, "1", "fft"), arraytest.Arrays{"a": tail(a), "got": tail(got)})
}
