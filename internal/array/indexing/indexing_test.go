package indexing

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

var uints, longs = dtype.UInt.Type(), dtype.Long.Type()

// compose chains the affine maps x*scale + shift of 16 bits, each packed in a uint. That is associative and does not
// commute, so it shows any value that is combined out of turn. Its scales are made odd, so that none is forgotten.
var compose = parallel.Closure{Function: &parallel.Function{Name: "compose", Result: uints, Source: `
uint compose(uint f, uint g)
{
	uint scale = g >> 16 | 1;
	return (f >> 16 | 1) * scale << 16 | ((f & 0xffff) * scale + g & 0xffff);
}
`}}

// prelude has NumPy's ways to do a put. They take the array with the axis that the indices count along.
const prelude = `
def along(a, axis): return (a.reshape(-1), ()) if axis == -1 else (a, (slice(None),) * axis)
def compose(f, g):
    f, g = f.astype('u8'), g.astype('u8')
    scale = g >> np.uint64(16) | np.uint64(1)
    shift = (f * scale + g) & np.uint64(0xffff)
    return ((f >> np.uint64(16) | np.uint64(1)) * scale << np.uint64(16) | shift).astype('u4')
def put(a, indices, values, axis, f):
    want = a.copy()
    to, before = along(want, axis)
    values = np.broadcast_to(values, to[before + (indices,)].shape)
    for i in np.ndindex(indices.shape):
        place = before + (indices[i], ...)
        to[place] = f(to[place], values[before + i + (...,)])
    return want
`

func randomShape(r *arraytest.Rig, rank, longest int) dtype.Shape {
	shape := make(dtype.Shape, rank)
	for axis := range shape {
		shape[axis] = 1 + r.IntN(longest)
	}
	return shape
}

// fillIndices sets indices to random ones for so many places, negative too if their type allows.
func fillIndices(r *arraytest.Rig, indices *device.Array, places int) *device.Array {
	t, data := indices.Type.Scalar, make([]byte, indices.Size())
	least, greatest := t.Range()
	low, high := max(least, int64(-places)), int64(min(greatest, uint64(places-1)))
	for index := range slices.Chunk(data, t.Size()) {
		r.OK(t.PutInt(index, low+r.Int64N(high-low+1)))
	}
	r.OK(indices.Write(0, data))
	return indices
}

func placesOf(a *device.Array, axis int) int {
	if axis == Whole {
		return a.Len()
	}
	return a.Shape[axis]
}

func checkTake(r *arraytest.Rig, a, indices *device.Array, axis int) {
	r.Helper()
	got, err := Take(r.Engine, a, fillIndices(r, indices, placesOf(a, axis)), axis)
	r.OK(err)
	r.NumPy(fmt.Sprintf("same(got, np.take(a, i.astype('i8'), None if %d == -1 else %[1]d))", axis),
		arraytest.Arrays{"a": a, "i": indices, "got": got})
}

// checkPut puts random values, of which some dimensions are broadcast. python is what combine does.
func checkPut(r *arraytest.Rig, a, indices *device.Array, axis int, combine parallel.Closure, python string) {
	r.Helper()
	s, err := newSelection(r.Engine, a, fillIndices(r, indices, placesOf(a, axis)), axis)
	r.OK(err)
	shape := slices.Clone(s.shape)
	if len(shape) > 0 && r.IntN(3) == 0 {
		shape[r.IntN(len(shape))] = 1
		shape = shape[r.IntN(2):]
	}
	values := r.View(a.Type, shape...)
	before, err := a.CopyTo(r.Session)
	r.OK(err)
	r.OK(Put(r.Engine, a, indices, values, axis, combine))
	r.NumPy(prelude+fmt.Sprintf("same(a, put(before, i, v, %d, %s))", axis, python),
		arraytest.Arrays{"a": a, "before": before, "i": indices, "v": values})
}

const lastWins = "lambda old, new: new"

func TestTake(t *testing.T) {
	r := arraytest.New(t)
	for range 30 { // Each layout is a build, so these keep to a few.
		checkTake(r, r.View(uints, 2+r.IntN(9), 2+r.IntN(9)), r.Dense(longs, 1+r.IntN(9), 2+r.IntN(40)), Whole)
	}
	checkTake(r, r.View(uints, 3, 9, 4), r.View(longs, 5, 2), 1)
	checkTake(r, r.Dense(uints, 9, 2, 6), r.Dense(longs, leastMerged/12+1), 0)
}

func TestPut(t *testing.T) {
	r := arraytest.New(t)
	for range 15 {
		shape := randomShape(r, 1+r.IntN(2), 9)
		axis := r.IntN(len(shape)+1) - 1
		indices := r.Dense(longs, 2+r.IntN(arraytest.Pick(r, 9, 400)))
		checkPut(r, r.View(uints, shape...), indices, axis, parallel.Closure{}, lastWins)
		checkPut(r, r.View(uints, shape...), indices, axis, compose, "compose")
	}
}

func TestManyIndicesOnFewPlaces(t *testing.T) {
	r := arraytest.New(t)
	const places = 64
	n := 2048 // This takes three rounds, and more would need another sort to be built.
	if *arraytest.Exhaustive {
		n = 1 << 20
	}
	indices, values := fillIndices(r, r.Dense(longs, n), places), r.Dense(uints, n, 1)
	a, err := r.Session.Full(uints, dtype.Shape{places, 2}, opencl.Bytes([]uint32{1 << 16}))
	r.OK(err)
	r.OK(Put(r.Engine, a, indices, values, 0, compose))
	r.NumPy(`
scale, shift = [1] * 64, [0] * 64
for k, g in zip(i.tolist(), v[:, 0].tolist()):
    scale[k], shift[k] = scale[k] * (g >> 16 | 1) % 65536, (shift[k] * (g >> 16 | 1) + g) % 65536
same(a.T, np.array([np.array(scale) << 16 | shift] * 2, 'u4'))`,
		arraytest.Arrays{"a": a, "i": indices, "v": values})
}

func TestIndicesOutOfRangeAreNamedAndChangeNothing(t *testing.T) {
	r := arraytest.New(t)
	a := r.Dense(uints, 5, 3)
	before, err := a.CopyTo(r.Session)
	r.OK(err)
	for _, n := range []int{9, 5 * mostCheckedOnHost} {
		for _, stray := range []int64{5, -6, math.MinInt64, 1 << 32} {
			indices := fillIndices(r, r.Dense(longs, n), 5)
			r.OK(indices.Write(n/2, opencl.Bytes([]int64{stray})))
			r.OK(indices.Write(n-1, opencl.Bytes([]int64{77})))
			message := fmt.Sprintf("the index %d is out of range for axis 0 of the shape (5 3)", stray)
			_, err := Take(r.Engine, a, indices, 0)
			r.Refused(err, message)
			r.Refused(Put(r.Engine, a, indices, r.Dense(uints), 0, compose), message)
		}
	}
	huge, err := r.Session.Upload(dtype.ULong.Type(), nil, opencl.Bytes([]int64{-1}))
	r.OK(err)
	_, err = Take(r.Engine, a, huge, Whole)
	r.Refused(err, "index 18446744073709551615", "15 elements")
	r.NumPy("same(a, before)", arraytest.Arrays{"a": a, "before": before})
}

func TestEmptyArraysAndRefusals(t *testing.T) {
	r := arraytest.New(t)
	none, one := r.Dense(longs, 0, 2), fillIndices(r, r.Dense(longs, 1), 1)
	for _, c := range []struct {
		a, indices *device.Array
		want       string
	}{
		{r.Dense(uints, 3, 4), none, "uint (3 0 2)"},
		{r.Dense(uints, 3, 0), none, "uint (3 0 2)"},
		{r.Dense(uints, 0, 4), one, "uint (0 1)"},
	} {
		got, err := Take(r.Engine, c.a, c.indices, 1)
		r.OK(err)
		if got.Describe() != c.want {
			t.Errorf("got %s, want %s", got.Describe(), c.want)
		}
		r.OK(Put(r.Engine, c.a, c.indices, r.Dense(uints), 1, compose))
	}
	a := r.Dense(uints, 3, 4)
	_, err := Take(r.Engine, r.Dense(uints, 0), one, 0)
	r.Refused(err, "out of range")
	_, err = Take(r.Engine, a, r.Dense(dtype.Float.Type(), 2), 0)
	r.Refused(err, "must be integers", "float (2)")
	r.Refused(Put(r.Engine, a, one, r.Dense(uints, 3), 0, compose), "(3)", "(1 4)")
	r.Refused(Put(r.Engine, a, one, r.Dense(dtype.Float.Type()), 0, compose), "float", "uint")
}

func TestPutReadsValuesAndIndicesBeforeItStores(t *testing.T) {
	r := arraytest.New(t)
	a := r.Dense(uints, 200)
	before, err := a.CopyTo(r.Session)
	r.OK(err)
	indices := fillIndices(r, r.Dense(longs, 200), 200)
	r.OK(Put(r.Engine, a, indices, a, 0, parallel.Closure{}))
	r.NumPy("want = before.copy(); want[i] = before; same(a, want)",
		arraytest.Arrays{"a": a, "before": before, "i": indices})
}

func TestTakeAndPutAreCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, false)
	checkTake(r, r.View(uints, 7, 3), r.Dense(longs, 21), 0)
	checkPut(r, r.View(uints, 5, 2), r.Dense(longs, 70), 0, compose, "compose")
}

func TestEveryTypeAndLayout(t *testing.T) {
	arraytest.EveryType(t, func(r *arraytest.Rig, kind *dtype.Type) {
		for range 4 {
			shape := randomShape(r, r.IntN(4), 12)
			axis := r.IntN(len(shape)+1) - 1
			indexType := dtype.Scalar(r.IntN(int(dtype.ULong) + 1)).Type()
			indices := r.View(indexType, randomShape(r, r.IntN(3), 90)...)
			checkTake(r, r.View(kind, shape...), indices, axis)
			checkPut(r, r.View(kind, shape...), indices, axis, parallel.Closure{}, lastWins)
			if kind.Kind == dtype.KindScalar {
				checkPut(r, r.View(kind, shape...), indices, axis, parallel.Greatest(kind), "np.maximum")
			}
		}
		many := r.Dense(longs, leastMerged/12+1)
		checkTake(r, r.View(kind, 9, 3, 4), many, 0)
		checkPut(r, r.Dense(kind, 9, 3, 4), many, 0, parallel.Closure{}, lastWins)
		checkAppend(r, kind, arraytest.Pick(r, r.Types()...), kind)
	})
}

func TestPastTwoToThe31(t *testing.T) {
	if !*arraytest.Exhaustive {
		t.Skip("needs -exhaustive")
	}
	r := arraytest.New(t)
	const n = 1<<31 + 100
	a, err := r.Session.Zeros(dtype.UChar.Type(), dtype.Shape{n})
	r.OK(err)
	indices, err := r.Session.Upload(longs, dtype.Shape{3}, opencl.Bytes([]int64{n - 2, 5, -1}))
	r.OK(err)
	values := r.Dense(a.Type, 3)
	r.OK(Put(r.Engine, a, indices, values, 0, parallel.Closure{}))
	got, err := Take(r.Engine, a, indices, 0)
	r.OK(err)
	end, err := a.Section(device.Span(-3, device.Open, 1))
	r.OK(err)
	r.NumPy("same(got, v); assert list(end) == [0, v[0], v[2]]", arraytest.Arrays{"got": got, "v": values, "end": end})
}

// checkAppend joins three random views.
func checkAppend(r *arraytest.Rig, types ...*dtype.Type) {
	r.Helper()
	shape := randomShape(r, 1+r.IntN(2), 6)
	axis := r.IntN(len(shape))
	var arrays []*device.Array
	for _, t := range types {
		shape = slices.Clone(shape)
		shape[axis] = r.IntN(5)
		arrays = append(arrays, r.View(t, shape...))
	}
	got, err := Append(arrays, axis-r.IntN(2)*len(shape))
	r.OK(err)
	r.NumPy(fmt.Sprintf("same(got, np.concatenate([a, b, c], %d))", axis),
		arraytest.Arrays{"a": arrays[0], "b": arrays[1], "c": arrays[2], "got": got})
}

func TestAppend(t *testing.T) {
	r := arraytest.New(t)
	for range 30 {
		checkAppend(r, uints, uints, uints)
	}
	mixed := arraytest.Arrays{"a": r.Dense(dtype.Short.Type(), 3), "b": r.Dense(dtype.Complex64, 2)}
	var err error
	mixed["got"], err = Append([]*device.Array{mixed["a"], mixed["b"]}, 0)
	r.OK(err)
	r.NumPy("same(got, np.concatenate([a, b]))", mixed)
	_, err = Append([]*device.Array{r.Dense(uints, 2, 3), r.Dense(uints, 3, 3)}, 1)
	r.Refused(err, "(2 3) and (3 3)", "axis 1")
	_, err = Append([]*device.Array{r.Dense(uints)}, 0)
	r.Refused(err, "() has no axis 0")
	pairs, _ := dtype.UInt.Vector(2)
	_, err = Append([]*device.Array{r.Dense(uints, 2), r.Dense(pairs, 2)}, 0)
	r.Refused(err, "uint and of uint2")
}
