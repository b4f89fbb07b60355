package sorting

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// NumPy has no descending order, so that is the ascending order of keys that are turned round.
const agrees = `
axis, descending = %s, %d
keys = a if not descending else -a if a.dtype.kind == "f" else ~a
order = np.argsort(keys, axis=axis, kind="stable")
`

// NumPy's zeros tie, so their signs are checked apart. Every element must keep its bits.
const sortAgrees = agrees + `
same(got, np.take_along_axis(a.ravel() if axis is None else a, order, axis))
bits = f"u{a.itemsize}"
same(np.sort(got.view(bits), axis=axis), np.sort(a.view(bits), axis=axis))
if a.dtype.kind == "f":
    rows = np.moveaxis(got, axis or 0, 0)
    late = np.signbit(rows) == bool(descending)
    assert not ((rows[:-1] == 0) & (rows[1:] == 0) & late[:-1] & ~late[1:]).any(), "zeros out of order"`

// awkward gives a view of random bits. A quarter of them are the extremes of the type, and so tie.
func awkward(r *arraytest.Rig, t dtype.Scalar, shape ...int) *device.Array {
	a := r.View(t.Type(), shape...)
	if t == dtype.Bool {
		return a
	}
	data := make([]byte, a.Size())
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	for at := 0; at < len(data); at += t.Size() {
		element := data[at:][:t.Size()]
		switch {
		case r.IntN(4) > 0:
		case t.IsFloat():
			r.OK(t.PutFloat(element, arraytest.Pick(r, 0, math.Inf(1), math.NaN(), 1)))
			element[t.Size()-1] ^= byte(r.IntN(2) << 7)
		default:
			copy(element, bytes.Repeat([]byte{byte(-r.IntN(2))}, t.Size()))
			element[t.Size()-1] ^= byte(r.IntN(2) << 7)
		}
	}
	r.OK(a.Write(0, data))
	return a
}

func check(r *arraytest.Rig, a *device.Array, axis int, indices bool) {
	r.Helper()
	sort, code := Sort, sortAgrees
	if indices {
		sort, code = Argsort, agrees+"same(got, order)"
	}
	axisText, descending := fmt.Sprint(axis), r.IntN(2)
	if axis == Whole {
		axisText = "None"
	}
	got, err := sort(r.Engine, a, axis, descending == 1)
	r.OK(err)
	r.NumPy(fmt.Sprintf(code, axisText, descending), arraytest.Arrays{"a": a, "got": got})
	got.Free()
}

func sweep(r *arraytest.Rig, t dtype.Scalar, indices bool) {
	r.Helper()
	for _, n := range []int{0, 1, 2, 3, 17, 40, 41, 257, 2048, 2049, 4096, 8193, 100_003} {
		shape := []int{n}
		axis := r.IntN(2)
		if axis > 0 {
			shape = []int{arraytest.Pick(r, 1, 2, 3), n}
		}
		if r.IntN(2) > 0 {
			shape = append(shape, arraytest.Pick(r, 0, 1, 2, 5, 700/(n+1)+1))
		}
		a := awkward(r, t, shape...)
		check(r, a, axis, indices)
		check(r, a, Whole, indices)
	}
}

func TestRandomSortsAgreeWithNumPy(t *testing.T) {
	r := arraytest.New(t)
	sweep(r, dtype.Double, false)
	check(r, awkward(r, dtype.Char, 3, 2500), 1, false)
	sweep(r, dtype.Float, true)
	check(r, awkward(r, dtype.Float), Whole, true)
}

func TestTrueBooleansTieWhateverTheirBytes(t *testing.T) {
	r := arraytest.New(t)
	mask, err := r.Session.Upload(dtype.Bool.Type(), dtype.Shape{5}, []byte{3, 1, 0, 2, 200})
	r.OK(err)
	got, err := Argsort(r.Engine, mask, Whole, false)
	r.OK(err)
	if got.String() != "[2 0 1 3 4]" {
		t.Errorf("got %v", got)
	}
}

func TestEveryType(t *testing.T) {
	arraytest.EveryType(t, func(r *arraytest.Rig, kind *dtype.Type) {
		if kind.Kind == dtype.KindScalar {
			sweep(r, kind.Scalar, false)
			sweep(r, kind.Scalar, true)
		}
	})
}

// Rows past 2^31 elements are too large for every run, but their kernels can sort a shorter one.
func TestWidePositions(t *testing.T) {
	r := arraytest.New(t)
	defer func(limit int) { maxNarrowRow = limit }(maxNarrowRow)
	maxNarrowRow = 0
	check(r, awkward(r, dtype.Short, 2, 70_001), 1, true)
}

func TestGPUSortIsCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, false)
	check(r, awkward(r, dtype.Half, 2100), 0, true)
	check(r, awkward(r, dtype.Float, 9, 7), 1, true)
}

func TestCPUKernelsAreCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, true)
	check(r, awkward(r, dtype.Short, 2100), 0, true)
	check(r, awkward(r, dtype.Short, 3, 50), 1, true)
}

func TestElementsWithoutAnOrder(t *testing.T) {
	r := arraytest.New(t)
	_, err := Sort(r.Engine, r.Dense(dtype.Complex64, 3), Whole, false)
	r.Refused(err, "no order", "complex64 (3)")
}

func TestPast2To31Elements(t *testing.T) {
	if !*arraytest.Exhaustive {
		t.Skip("needs -exhaustive")
	}
	r := arraytest.New(t)
	const n, ends = 1<<31 + 4099, 50
	a, err := r.Session.Zeros(dtype.UChar.Type(), dtype.Shape{n})
	r.OK(err)
	tail := func(a *device.Array) *device.Array {
		tail, err := a.Slice(0, n-ends, n)
		r.OK(err)
		return tail
	}
	r.OK(tail(a).CopyFrom(r.Dense(a.Type, ends)))
	sorted, err := Sort(r.Engine, a, Whole, false)
	r.OK(err)
	r.NumPy("same(got, np.sort(a))", arraytest.Arrays{"a": tail(a), "got": tail(sorted)})
}
