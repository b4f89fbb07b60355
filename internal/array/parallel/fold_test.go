package parallel

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A foldRig has NumPy judge reductions and scans along axes.
type foldRig struct {
	*arraytest.Rig
	engine *Engine
}

func ownFolds(t *testing.T) foldRig { return foldRig{arraytest.New(t), new(Engine)} }

// likeGPU has the engine take the device for a tiny GPU, so that a few thousand elements take every path.
func likeGPU(r *arraytest.Rig) foldRig {
	relimit := func(l *foldLimits) {
		*l = foldLimits{shortLine: 5, busyItems: 64, leastStretch: 16, mostStretch: 320, carriedTiles: 8}
	}
	return foldRig{r, &Engine{shapeFor: smallGroups, relimit: relimit, untrusted: r.Engine.Checked}}
}

// Each uint stands for the function mx + c modulo 2^16, with m in its upper half. Composing those is associative and
// does not commute. No element is lost on the way, since each m is odd.
var (
	uints   = dtype.UInt.Type()
	affine  = inC("affine", "uint affine(uint a, uint b) { return (a ^ b) | 0x10000; }")
	chained = inC("chained", `uint chained(uint f, uint g) {
		uint m = g >> 16 | 1;
		return ((f >> 16 | 1) * m) << 16 | (f * m + g) & 0xffff; }`)
)

func inC(name, source string) Closure {
	return Closure{Function: &Function{Name: name, Source: source + "\n", Result: uints}}
}

// chainedInPython defines running(x), the totals along the last axis, by doubling. It makes lines of x's axes.
const chainedInPython = `
def chained(f, g):
    m = g >> 16 | 1
    return ((f >> 16 | 1) * m) << 16 | (f * m + g) & 0xffff
def running(x):
    x, step = x.copy(), 1
    while step < x.shape[-1]:
        x[..., step:], step = chained(x[..., :-step], x[..., step:]), 2 * step
    return x
def lines(x, axes):
    x = np.moveaxis(x, sorted(axes), range(-len(axes), 0))
    return x.reshape(x.shape[:x.ndim - len(axes)] + (-1,))
`

// tuple writes axes for Python.
func tuple(axes []int) string {
	if axes == nil {
		return "None"
	}
	return "tuple(" + strings.ReplaceAll(fmt.Sprint(axes), " ", ",") + ")"
}

// chain reduces one array, or what affine makes of two, from an init that must be used just once.
func (r foldRig) chain(along Along, arrays ...*device.Array) {
	r.Helper()
	in, x, named := Of(arrays[0]), "a", arraytest.Arrays{"a": arrays[0]}
	if len(arrays) == 2 {
		var err error
		in.Shape, err = dtype.Broadcast(in.Shape, arrays[1].Shape)
		r.OK(err)
		in.Operands, in.Map = append(in.Operands, Of(arrays[1]).Operands...), affine
		x, named["b"] = "np.asarray((a ^ b) | np.uint32(0x10000))", arrays[1]
	}
	got, err := r.engine.ReduceAlong(Reduction{Op: chained, Total: uints, Init: []byte{7, 0, 3, 0}}, in, along)
	r.OK(err)
	named["got"] = got
	totals := fmt.Sprintf("running(lines(%s, %s))[..., -1:]", x, tuple(along.Axes))
	r.NumPy(chainedInPython+"same(got, chained(np.uint32([0x30007]), "+totals+")[..., 0])", named)
}

// scan checks the running totals along an axis, or with a negative one those of all the elements.
func (r foldRig) scan(a *device.Array, axis int) {
	r.Helper()
	if axis < 0 {
		got, err := r.engine.Scan(chained, uints, Of(a))
		r.OK(err)
		r.NumPy(chainedInPython+"same(got, running(a.ravel()))", arraytest.Arrays{"a": a, "got": got})
		return
	}
	got, err := r.engine.ScanAlong(chained, uints, Of(a), axis)
	r.OK(err)
	r.NumPy(chainedInPython+fmt.Sprintf("same(got, running(a.swapaxes(%d, -1)).swapaxes(%[1]d, -1))", axis),
		arraytest.Arrays{"a": a, "got": got})
}

// length is at least 2 and at most so much. Small ones are as likely as large ones, and half are whole packs.
func (r foldRig) length(most int) int {
	n := int(2 * math.Pow(float64(most)/2, r.Float64()))
	if n > 4 && r.IntN(2) == 0 {
		n -= n % 4
	}
	return n
}

// matrix has up to so many elements, in rows that may have a margin.
func (r foldRig) matrix(most int) *device.Array {
	lengths := []int{r.length(most / 2), 0}
	lengths[1] = r.length(max(most/lengths[0], 2))
	r.Shuffle(2, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	margin := arraytest.Pick(r.Rig, 0, 0, 1, 4)
	a, err := r.Dense(uints, lengths[0], margin+lengths[1]).Slice(1, margin, margin+lengths[1])
	r.OK(err)
	return a
}

// transposed has this shape, and lies in the reverse order of its axes.
func (r foldRig) transposed(shape ...int) *device.Array {
	slices.Reverse(shape)
	a, err := r.Dense(uints, shape...).Transpose(nil)
	r.OK(err)
	return a
}

// matrices goes along the rows and down the columns of many matrices, which need few programs.
func (r foldRig) matrices(count, most int) {
	for range count {
		a := r.matrix(most)
		for axis := range 2 {
			r.chain(Along{Axes: []int{axis}}, a)
			r.scan(a, axis)
		}
	}
}

// pairs reduces over the coordinates of all pairs of points, so that each operand is repeated along an axis.
func (r foldRig) pairs(coordinates ...int) {
	for _, d := range coordinates {
		r.chain(Along{Axes: []int{2}}, r.Dense(uints, 8+r.IntN(20), 1, d), r.Dense(uints, 8+r.IntN(9), d))
	}
}

// anyViews takes random axes of random views, most of which need a program of their own.
func (r foldRig) anyViews(count, most int) {
	for range count {
		shape := make(dtype.Shape, r.IntN(5))
		other := slices.Clone(shape)
		room := most
		for _, axis := range r.Perm(len(shape)) {
			shape[axis] = arraytest.Pick(r.Rig, 1, r.length(12), r.length(max(room, 2)), r.length(max(room, 2)))
			other[axis] = arraytest.Pick(r.Rig, 1, shape[axis])
			room /= shape[axis]
		}
		along := Along{Axes: r.Perm(len(shape))[:r.IntN(len(shape)+1)]}
		if r.IntN(4) == 0 {
			along.Devices = slices.Repeat([]*device.Session{r.Session}, 3)
		}
		a := r.View(uints, shape...)
		switch r.IntN(3) {
		case 0:
			r.scan(a, r.IntN(len(shape)+1)-1)
		case 1:
			r.chain(along, a)
		default:
			r.chain(along, r.View(uints, other...), a)
		}
	}
}

func TestFoldsAlongAxes(t *testing.T) {
	r := ownFolds(t)
	r.matrices(25, 60000)
	devices := slices.Repeat([]*device.Session{r.Session}, 3)
	for _, shape := range [][]int{{100, 40}, {40, 100}} {
		for _, axes := range [][]int{{0}, {1}, {0, 1}} {
			r.chain(Along{Axes: axes, Devices: devices}, r.Dense(uints, shape...))
		}
	}
	r.chain(Along{Axes: []int{0, 1}}, r.transposed(70, 90))
	r.chain(Along{Axes: []int{0, 1}}, r.transposed(900, 9)) // Its short rows are strung together.
}

func TestFoldsOfAnyView(t *testing.T) {
	if !*arraytest.Exhaustive {
		t.Skip("needs -exhaustive")
	}
	for _, r := range []foldRig{ownFolds(t), likeGPU(arraytest.New(t))} {
		r.matrices(50, 60000)
		r.pairs(3, 4, 16, 37, 400)
		r.scan(r.transposed(100, 108), 0)
		r.scan(r.transposed(100, 108), 1)
		r.anyViews(60, 20000)
	}
}

// Each launch is slow here, so there is one case for each course that a whole array does not take.
func TestFoldsAreCleanUnderOclgrind(t *testing.T) {
	r := likeGPU(arraytest.Simulated(t, false))
	r.chain(Along{Axes: []int{1}}, r.Dense(uints, 5, 13))
	r.pairs(4)
	r.scan(r.Dense(uints, 5, 12), 1)
	r.scan(r.Dense(uints, 2, 72), 1)
	r.scan(r.Dense(uints, 35, 3), 0)
	if *arraytest.Exhaustive {
		r.scan(r.transposed(36, 40), 0)
		r.scan(r.transposed(36, 40), 1)
		r.matrices(8, 700)
		r.anyViews(12, 700)
	}
}

type namedReduction struct {
	name   string
	reduce func(*Engine, *device.Array, Along) (*device.Array, error)
}

var namedReductions = []namedReduction{
	{"sum", (*Engine).Sum}, {"mean", (*Engine).Mean}, {"min", (*Engine).Min}, {"max", (*Engine).Max},
	{"argmin", (*Engine).Argmin}, {"argmax", (*Engine).Argmax},
}

// like compares a reduction with NumPy's of the same name. Only the sum of halves has another type.
func (r foldRig) like(n namedReduction, a *device.Array, along Along) {
	r.Helper()
	got, err := n.reduce(r.engine, a, along)
	r.OK(err)
	r.NumPy(fmt.Sprintf(`
name, axis, keep, doubles = %q, %s, bool(%d), %d
if name.startswith("arg") and axis:
    axis, = axis
f = lambda x: np.asarray(getattr(np, name)(x, axis=axis, keepdims=keep))
want = f(a.astype("f4") if name == "sum" and a.dtype == "f2" else a)
if want.dtype == "f8" and not doubles:
    want = want.astype("f4")
if name in ("sum", "mean") and want.dtype.kind in "fc":
    assert got.dtype == want.dtype, got.dtype
    exact = a.astype(np.clongdouble)
    within(got, f(exact), 8 * np.finfo(got.dtype).eps * f(abs(exact)))
else:
    same(got, want)`, n.name, tuple(along.Axes), setting(along.Keep), setting(r.Session.HasDouble)),
		arraytest.Arrays{"a": a, "got": got})
}

func TestTypesOfReductions(t *testing.T) {
	r := ownFolds(t)
	for i, of := range []dtype.Scalar{dtype.Bool, dtype.Short} {
		r.like(namedReductions[i], r.Dense(of.Type(), 30, 50), Along{Axes: []int{-1}, Keep: i == 1})
	}
}

func TestReductionsOfEveryType(t *testing.T) {
	arraytest.EveryType(t, func(rig *arraytest.Rig, of *dtype.Type) {
		r := foldRig{rig, new(Engine)}
		if rig.Engine.Retarget != nil {
			r = likeGPU(rig)
		}
		for i, n := range namedReductions {
			if of.Kind == dtype.KindScalar || i < 2 {
				along := Along{Axes: arraytest.Pick(rig, nil, []int{0}, []int{-1}), Keep: rig.IntN(2) == 0}
				r.like(n, r.View(of, r.length(300), r.length(300)), along)
			}
		}
	})
}

func TestFirstExtremeOrNaNIsFound(t *testing.T) {
	r := ownFolds(t)
	const rows, columns = 40, 5000
	data := make([]byte, 4*rows*columns)
	for i := range rows * columns {
		x := arraytest.Pick(r.Rig, -1, 0, math.Copysign(0, -1), 2, math.Inf(1))
		if r.IntN(columns) == 0 {
			x = math.NaN()
		}
		dtype.Float.Cast(data[4*i:], x)
	}
	a, err := r.Session.Upload(dtype.Float.Type(), dtype.Shape{rows, columns}, data)
	r.OK(err)
	r.like(namedReductions[5], a, Along{Axes: []int{1}})
	a, err = a.Slice(1, 0, 2000) // one part, which saves building a second pass
	r.OK(err)
	r.like(namedReductions[4], a, Along{Axes: []int{1}})
}

// Equal elements are the hard case: every addition rounds the same way.
func TestColumnSumsAreAccurate(t *testing.T) {
	r := ownFolds(t)
	a, err := r.Session.Make(dtype.Float.Type(), dtype.Shape{1 << 16, 32}, func(a *device.Array) error {
		tenth := make([]byte, 4)
		dtype.Float.Cast(tenth, 0.1)
		return a.Fill(tenth)
	})
	r.OK(err)
	got, err := r.engine.Sum(a, Along{Axes: []int{0}})
	r.OK(err)
	r.NumPy("within(got, np.full(32, float(np.float32(0.1)) * 2**16), 2e-6 * 6553.6)", arraytest.Arrays{"got": got})
}

// A broadcast has so many elements in next to no memory.
func TestFoldsPast31Bits(t *testing.T) {
	if !*arraytest.Exhaustive {
		t.Skip("needs -exhaustive")
	}
	r := ownFolds(t)
	column, err := r.Session.Upload(dtype.Char.Type(), dtype.Shape{3, 1}, []byte{1, 2, 3})
	r.OK(err)
	a, err := column.Broadcast(dtype.Shape{3, 1<<31 + 5})
	r.OK(err)
	sums, err := r.engine.Sum(a, Along{Axes: []int{1}})
	r.OK(err)
	index, err := r.engine.Argmax(a, Along{})
	r.OK(err)
	r.NumPy("n = 2**31 + 5; same(sums, np.array([n, 2 * n, 3 * n])); same(index, np.array(2 * n))",
		arraytest.Arrays{"sums": sums, "index": index})
}

func TestEmptyAndMistakenAxes(t *testing.T) {
	r := ownFolds(t)
	empty := r.Dense(dtype.Float.Type(), 3, 0)
	r.like(namedReductions[0], empty, Along{Axes: []int{1}})
	r.like(namedReductions[4], empty, Along{Axes: []int{0}, Keep: true})
	for _, n := range namedReductions[2:] {
		_, err := n.reduce(r.engine, empty, Along{Axes: []int{0, -1}})
		r.Refused(err, "axis 1 of the shape (3 0) is empty")
	}
	for _, n := range namedReductions {
		_, err := n.reduce(r.engine, empty, Along{Axes: []int{2}})
		r.Refused(err, "(3 0) has no axis 2")
	}
	_, err := r.engine.ScanAlong(chained, uints, Of(empty), -3)
	r.Refused(err, "(3 0) has no axis -3")
}
