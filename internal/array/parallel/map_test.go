package parallel

import (
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/internal/array/arraytest"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// A mapRig has NumPy judge maps over views.
type mapRig struct {
	*arraytest.Rig
	engine  *Engine
	devices []*device.Session
	slow    bool
}

var blend = &Function{
	Name: "blend", Result: dtype.Int.Type(),
	Source: "int blend(int a, short b, int position) { return (a >> 2) - 3 * b + position; }\n",
}

// check maps into out from an int, a short and a counter.
func (r mapRig) check(out, a, b *device.Array) {
	r.Helper()
	counter := &Counter{Start: 5, Steps: make([]int, len(out.Shape))}
	for axis := range counter.Steps {
		counter.Steps[axis] = 2 * out.Shape[axis+1:].Len()
	}
	before, err := a.CopyTo(r.Session)
	r.OK(err)
	in := Elements{Shape: out.Shape, Map: Closure{Function: blend}, Operands: []Operand{
		{Type: a.Type, Array: a}, {Type: b.Type, Array: b}, {Type: dtype.Int.Type(), Counter: counter},
	}}
	if r.slow {
		slowBlend := *blend
		slowBlend.Slow = true
		in.Map.Function = &slowBlend
	}
	r.OK(r.engine.Map(out, in, r.devices))
	r.NumPy("same(out, np.asarray((a >> 2) - 3 * b.astype('i4') + 5 + 2 * np.arange(out.size).reshape(out.shape), 'i4'))",
		arraytest.Arrays{"out": out, "a": before, "b": b})
}

func (r mapRig) ints(shape ...int) *device.Array   { return r.Dense(dtype.Int.Type(), shape...) }
func (r mapRig) shorts(shape ...int) *device.Array { return r.Dense(dtype.Short.Type(), shape...) }

func (r mapRig) transposed(a *device.Array) *device.Array {
	turned, err := a.Transpose(nil)
	r.OK(err)
	return turned
}

// inner leaves out a margin on every side.
func (r mapRig) inner(a *device.Array, margin int) *device.Array {
	for axis, length := range a.Shape {
		var err error
		a, err = a.Slice(axis, margin, length-margin)
		r.OK(err)
	}
	return a
}

// checkMatrices reaches each kind of tile with two kernels, as only the kinds of step are in the source.
func (r mapRig) checkMatrices(sides ...int) {
	for _, rows := range sides {
		for _, columns := range sides {
			margin := arraytest.Pick(r.Rig, 1, 4)
			whole := r.ints(rows+2*margin, columns+2*margin)
			r.check(r.inner(whole, margin), r.inner(whole, margin), r.shorts(rows, 1))
			r.check(r.ints(rows, columns), r.transposed(r.ints(columns, rows)), r.shorts(columns))
		}
	}
}

// checkRandom takes a build for most trials.
func (r mapRig) checkRandom(trials int) {
	for range trials {
		shape := make([]int, r.IntN(5))
		for axis := range shape {
			shape[axis] = arraytest.Pick(r.Rig, 1, 2, 3, 4, 7, 8, 12, 33)
		}
		operand := func(t dtype.Scalar) *device.Array {
			own := append([]int{}, shape[r.IntN(2)*r.IntN(len(shape)+1):]...)
			for axis := range own {
				own[axis] = arraytest.Pick(r.Rig, own[axis], own[axis], 1)
			}
			return r.View(t.Type(), own...)
		}
		r.check(r.View(dtype.Int.Type(), shape...), operand(dtype.Int), operand(dtype.Short))
	}
}

func asOnAGPU() *Engine { return &Engine{shapeFor: (*job).gpuShape} }

func TestMapsOfViewsAgreeWithNumPy(t *testing.T) {
	trials := 3
	if *arraytest.Exhaustive {
		trials = 100
	}
	r := mapRig{Rig: arraytest.New(t), engine: new(Engine)}
	r.checkMatrices(3, 20, 260, 1028)
	r.checkRandom(trials)
	r.slow = true
	r.check(r.transposed(r.ints(5, 3, 7)), r.ints(7, 1, 5), r.shorts(3, 1))
	r.slow = false
	r.devices = []*device.Session{r.Session, r.Session, r.Session}
	r.checkMatrices(7, 20)
	if *arraytest.Exhaustive {
		r.checkRandom(trials)
		r.engine, r.devices = asOnAGPU(), nil
		r.checkMatrices(2, 3, 8, 20, 260, 1028)
		r.checkRandom(trials)
	}
}

func TestMapsOfViewsAreCleanUnderOclgrind(t *testing.T) {
	r := mapRig{Rig: arraytest.Simulated(t, false), engine: &Engine{shapeFor: smallGroups, untrusted: true}}
	r.checkMatrices(3, 12)
	r.check(r.ints(3, 2, 5), r.ints(3, 1, 5), r.shorts(2, 1))
}

func TestAMapPast31BitsOfABroadcast(t *testing.T) {
	if !*arraytest.Exhaustive {
		t.Skip("needs -exhaustive")
	}
	const rows, columns = 1<<16 + 3, 1<<15 + 1
	r := arraytest.New(t)
	column, row := r.Dense(dtype.Char.Type(), rows, 1), r.Dense(dtype.Char.Type(), columns)
	out, err := r.Session.Alloc(dtype.Char.Type(), dtype.Shape{rows, columns})
	r.OK(err)
	in := Elements{Shape: out.Shape, Map: Sum(dtype.Long.Type()), Operands: append(Of(column).Operands, Of(row).Operands...)}
	r.OK(new(Engine).Map(out, in, nil))
	for _, i := range []int{0, rows - 4, rows - 1} {
		got, err := out.At([]int{i})
		r.OK(err)
		r.NumPy(fmt.Sprintf("same(got, column[%d] + row)", i), arraytest.Arrays{"got": got, "column": column, "row": row})
	}
}

func TestDimensionsThatLieInOrderAreMerged(t *testing.T) {
	dims := []dimension{{1, []int{0, 0}}, {4, []int{1, 0}}, {3, []int{4, 0}}, {1, []int{0, 9}}, {2, []int{12, 1}}}
	if got := fmt.Sprint(merged(dims)); got != "[{12 [1 0]} {2 [12 1]}]" {
		t.Errorf("got %s", got)
	}
}
