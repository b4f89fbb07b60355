package matmul

import (
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

var (
	char, uchar, long   = dtype.Char.Type(), dtype.UChar.Type(), dtype.Long.Type()
	half, float, double = dtype.Half.Type(), dtype.Float.Type(), dtype.Double.Type()
)

// Integers must be exact. Floats may be off by a few roundings of the terms' sizes, and by one of the result.
// Sums that were kept with fewer bits than a float has would fail.
const agrees = `
kind = np.result_type(a.dtype, b.dtype)
assert c.dtype == kind, (c.dtype, kind)
if kind.kind in "biu":
    same(c, np.asarray(a @ b))
else:
    x, y = (v.astype(np.result_type(v.dtype, "f8")) for v in (a, b))
    rounding = np.finfo(np.result_type(kind, "f4")).eps
    within(c, x @ y, 8 * rounding * (abs(x) @ abs(y)) + np.finfo(kind).eps * (abs(x @ y) + np.finfo(kind).tiny))`

func check(r *arraytest.Rig, a, b *device.Array, devices ...*device.Session) {
	r.Helper()
	c, err := Product(r.Engine, a, b, devices)
	r.OK(err)
	r.NumPy(agrees, arraytest.Arrays{"a": a, "b": b, "c": c})
	c.Free()
}

// randomShapes gives shapes that fit, with vectors, batches that broadcast, and sides from among those given.
func randomShapes(r *arraytest.Rig, maxBatchRank int, sides ...int) (a, b []int) {
	for range r.IntN(maxBatchRank + 1) {
		length := 1 + r.IntN(3)
		if len(a) > 0 || r.IntN(3) > 0 {
			a = append(a, arraytest.Pick(r, length, length, 1))
		}
		if len(b) > 0 || r.IntN(3) > 0 {
			b = append(b, arraytest.Pick(r, length, length, 1))
		}
	}
	m, k, n := arraytest.Pick(r, sides...), arraytest.Pick(r, sides...), arraytest.Pick(r, sides...)
	a, b = append(a, m, k), append(b, k, n)
	if r.IntN(8) == 0 {
		a = []int{k}
	}
	if r.IntN(8) == 0 {
		b = []int{k}
	}
	return a, b
}

func sweep(r *arraytest.Rig, aType, bType *dtype.Type, turns, maxBatchRank int) {
	r.Helper()
	if dtype.Promote(aType, bType).Scalar == dtype.Double && !r.Session.HasDouble {
		return
	}
	for range turns {
		a, b := randomShapes(r, maxBatchRank, 0, 1, 2, 3, 7, 8, 16, 33, 40, 64, 65, 128, 136, 271)
		check(r, r.View(aType, a...), r.View(bType, b...))
	}
}

func TestRandomProductsAgreeWithNumPy(t *testing.T) {
	r := arraytest.New(t)
	sweep(r, float, float, 40, 2)
	sweep(r, dtype.Complex64, half, 12, 1)
	sweep(r, char, uchar, 12, 1)
}

func TestEveryType(t *testing.T) {
	arraytest.EveryType(t, func(r *arraytest.Rig, kind *dtype.Type) {
		sweep(r, kind, kind, 6, 1)
		sweep(r, kind, arraytest.Pick(r, r.Types()...), 2, 1)
		check(r, r.View(kind, 700, 130), r.View(kind, 130, 1400))
	})
}

func TestLargeAndLongProducts(t *testing.T) {
	r := arraytest.New(t)
	types := []*dtype.Type{float}
	if *arraytest.Exhaustive || !r.Session.IsCPU {
		types = []*dtype.Type{float, half, dtype.Complex64}
		if r.Session.HasDouble {
			types = append(types, double)
		}
	}
	for _, kind := range types {
		for _, size := range [][3]int{{300, 260, 530}, {1, 200_003, 1}, {3, 70_001, 2}, {40, 5000, 72}, {2500, 3, 3}} {
			m, k, n := size[0], size[1], size[2]
			check(r, r.Dense(kind, m, k), r.Dense(kind, k, n))
			check(r, r.View(kind, m, k), r.View(kind, k, n))
		}
	}
}

// Only a GPU has these kernels, and only large results get them. NumPy judges the rows and columns at the edges, and
// some between.
func TestResultsThatFillAGPU(t *testing.T) {
	r := arraytest.New(t)
	if r.Session.IsCPU {
		t.Skip("needs a GPU")
	}
	const sampleAgrees = `
rows, columns = (np.unique(np.r_[:20, n - 20:n, :n:37]) for n in c.shape)
a, b, c = a[rows], b[:, columns], c[rows][:, columns]` + agrees
	sample := func(a, b *device.Array) {
		c, err := Product(r.Engine, a, b, nil)
		r.OK(err)
		r.NumPy(sampleAgrees, arraytest.Arrays{"a": a, "b": b, "c": c})
	}
	sample(r.Dense(float, 2048+3, 40), r.Dense(float, 40, 4096+9)) // with fringes
	sample(r.Dense(half, 2048+3, 333), r.Dense(half, 333, 4096+9))
	for _, side := range []int{1752, 200} {
		a, b := r.Dense(half, side, 392), r.Dense(half, 392, side)
		sample(a, b)
		sample(transposed(r, b), transposed(r, a))
	}
	if target, _ := r.Engine.Target(r.Session); target.PTX == cltemplate.Hopper && !target.HopperOnly {
		t.Error("the driver did not load the kernel for Hopper")
	}
	r.Engine = &cltemplate.Engine{Retarget: func(target *cltemplate.Target) { // as an older card
		target.PTX, target.LocalMemory, target.HopperOnly = min(target.PTX, ptxForHalves), 32<<10, false
	}}
	sample(r.Dense(half, 300, 392), r.Dense(half, 392, 200))
}

func transposed(r *arraytest.Rig, a *device.Array) *device.Array {
	a, err := a.Transpose(nil)
	r.OK(err)
	return a
}

func TestGPUKernelsAreCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, false)
	check(r, r.Dense(long, 8*64+1, 2), r.Dense(long, 2, 64))               // in packs, with a fringe, which is thin
	check(r, transposed(r, r.Dense(half, 260, 9)), r.View(half, 260, 10))  // converted, and k is cut
	check(r, r.Dense(dtype.Complex64, 2, 5, 70), r.Dense(float, 2, 70, 2)) // thin, with shared rows
}

func TestCPUKernelsAreCleanUnderOclgrind(t *testing.T) {
	r := arraytest.Simulated(t, true)
	check(r, r.View(dtype.Complex64, 2, 7, 9), r.View(half, 9, 6))
	check(r, r.Dense(float, 3, 1100), r.Dense(float, 1100))
}

func TestResultTypesAreNumPys(t *testing.T) {
	r := arraytest.New(t)
	for _, aType := range r.Types() {
		for _, bType := range r.Types() {
			check(r, r.Dense(aType, 2, 0), r.Dense(bType, 0, 3))
		}
	}
}

func TestSharesMakeUpTheProduct(t *testing.T) {
	r := arraytest.New(t)
	for range 30 {
		a, b := randomShapes(r, 1, 1, 2, 5, 17)
		check(r, r.View(float, a...), r.View(float, b...), r.Session, r.Session, r.Session)
	}
}

func TestShapesThatDoNotFit(t *testing.T) {
	r := arraytest.New(t)
	for _, shapes := range [][2]dtype.Shape{
		{{2, 3}, {4, 2}}, {{3}, {4}}, {{2, 3}, {2}}, {{}, {3}}, {{2, 2}, {}},
		{{2, 4, 5}, {3, 5, 4}}, {{0, 1, 1}, {2, 1, 1}},
	} {
		_, err := Product(r.Engine, r.Dense(float, shapes[0]...), r.Dense(float, shapes[1]...), nil)
		r.Refused(err, shapes[0].String()+" and "+shapes[1].String())
	}
	float4, _ := dtype.Float.Vector(4)
	_, err := Product(r.Engine, r.Dense(float, 2), r.Dense(float4, 2), nil)
	r.Refused(err, "float4 (2)")
}

func TestAFreedOperandIsAnError(t *testing.T) {
	r := arraytest.New(t)
	a := r.Dense(float, 2, 2)
	a.Free()
	_, err := Product(r.Engine, a, r.Dense(float, 2), nil)
	r.Refused(err, "freed")
}

func TestPast2To31Elements(t *testing.T) {
	if !*arraytest.Exhaustive {
		t.Skip("needs -exhaustive")
	}
	r := arraytest.New(t)
	const rows, terms = 1<<28 + 5, 9
	a, err := r.Session.Zeros(char, dtype.Shape{rows, terms})
	r.OK(err)
	tail, err := a.Slice(0, rows-40, rows)
	r.OK(err)
	r.OK(tail.CopyFrom(r.Dense(char, 40, terms)))
	for _, b := range []*device.Array{r.Dense(char, terms), r.Dense(char, terms, 9)} {
		c, err := Product(r.Engine, a, b, nil)
		r.OK(err)
		end, err := c.Slice(0, rows-40, rows)
		r.OK(err)
		r.NumPy(agrees, arraytest.Arrays{"a": tail, "b": b, "c": end})
		c.Free()
	}
	flat, err := a.Reshape(dtype.Shape{a.Len()})
	r.OK(err)
	dot, err := Product(r.Engine, flat, flat, nil)
	r.OK(err)
	r.NumPy("same(dot, np.asarray(tail.ravel() @ tail.ravel()))", arraytest.Arrays{"tail": tail, "dot": dot})
}
