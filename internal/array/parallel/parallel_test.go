package parallel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

// smallGroups is the shape for a GPU, cut down so that a few thousand elements are several levels of tiles.
func smallGroups(j *job) shape {
	s := j.gpuShape()
	s.group, s.rounds = 8, min(s.rounds, 2)
	return s
}

// sweep checks each task with the type that it is given, or with all of them.
func (r *rig) sweep(types map[task]dtype.Scalar, lengths ...int) {
	parent := r.T
	for task := mapping; task <= filtering; task++ {
		for t := dtype.Char; t <= dtype.Double; t++ {
			if chosen, ok := types[task]; !*exhaustive && (!ok || t != chosen) {
				continue
			}
			parent.Run(fmt.Sprint(tasks[task].name, "/", t), func(sub *testing.T) {
				r.T = sub
				f := functionsFor(t)
				f.mix.Slow, f.compose.Slow, f.keep.Slow = r.slow, r.slow, r.slow
				for _, n := range lengths {
					checks[task](r, f, t, n, 0)
					checks[task](r, f, t, n, 3)
				}
			})
		}
	}
	r.T = parent
}

var lengths = []int{0, 1, 2, 3, 17, 64, 65, 257, 2048, 3840, 4099, 8192, 8193, 32771, 100003}

func TestOwnShapes(t *testing.T) {
	r := newRig(t, opencl.Options{})
	r.sweep(map[task]dtype.Scalar{mapping: dtype.Half, reducing: dtype.Char, scanning: dtype.ULong, filtering: dtype.Short}, lengths...)
}

// A CPU's compiler takes long over the full shapes, which a GPU gets from TestOwnShapes.
func TestGPUShapes(t *testing.T) {
	r := newRig(t, opencl.Options{})
	if r.shapeFor = smallGroups; *exhaustive {
		r.shapeFor = (*job).gpuShape
	}
	r.sweep(map[task]dtype.Scalar{mapping: dtype.UChar, reducing: dtype.Float}, lengths...)
}

func TestShapesForSlowFunctions(t *testing.T) {
	r := newRig(t, opencl.Options{})
	r.slow = true
	r.sweep(map[task]dtype.Scalar{reducing: dtype.UInt}, lengths...)
}

func simulated(t *testing.T) *rig {
	r := newRig(t, opencl.Options{Check: true})
	r.shapeFor, r.untrusted = smallGroups, true
	return r
}

func TestCleanUnderOclgrind(t *testing.T) {
	simulated(t).sweep(map[task]dtype.Scalar{
		mapping: dtype.Double, reducing: dtype.Long, scanning: dtype.Half, filtering: dtype.UChar}, 139)
}

func TestOclgrindSeesARaceInTheseKernels(t *testing.T) {
	r := simulated(t)
	a := r.view(dtype.Int, encode(dtype.Int, r.elements(64)...), 0)
	in := Of(a)
	in.Map = Closure{Args: []device.Arg{{Array: r.view(dtype.Int, encode(dtype.Int, 0), 0)}}, Function: &Function{
		Name: "racy", Result: dtype.Int.Type(), Source: "int racy(int a, global int *seen) { return *seen += a; }\n",
		Params: []Param{{CName: "seen", Param: device.Param{Name: "seen", Declaration: "global int *seen", Kind: device.ArrayParam}}}}}
	if err := r.Map(a, in, nil); !errors.As(err, new(*opencl.Finding)) {
		t.Errorf("got %v, want a finding", err)
	}
}

func (r *rig) filled(t dtype.Scalar, n int, element []byte) *device.Array {
	a, err := r.session.Make(t.Type(), dtype.Shape{n}, func(a *device.Array) error { return a.Fill(element) })
	r.ok(err)
	return a
}

func (r *rig) at(a *device.Array, i int) float64 {
	element := make([]byte, a.Type.Size)
	r.ok(a.Read(i, element))
	return a.Type.Scalar.Float(element)
}

// Equal elements are the hard case: every addition rounds the same way.
func TestFloatSumsAreAccurate(t *testing.T) {
	const n = 1 << 27
	r, element := newRig(t, opencl.Options{}), make([]byte, 4)
	for _, x := range []float64{0.1, 0.7, 1.0 / 3} {
		r.ok(dtype.Float.PutFloat(element, x))
		a, want := r.filled(dtype.Float, n-1, element), dtype.Float.Float(element)*(n-1)
		total, err := r.Reduce(Sum(dtype.Float.Type()), dtype.Float.Type(), Of(a), nil)
		if r.ok(err); math.Abs(dtype.Float.Float(total)/want-1) > 1e-6 {
			t.Errorf("the sum is %v, want %v", dtype.Float.Float(total), want)
		}
		if *exhaustive {
			sums, err := r.Scan(Sum(dtype.Float.Type()), dtype.Float.Type(), Of(a))
			if r.ok(err); math.Abs(r.at(sums, n-2)/want-1) > 2e-6 {
				t.Errorf("the scan ends at %v, want %v", r.at(sums, n-2), want)
			}
			sums.Free()
		}
		a.Free()
	}
}

// The elements are ones, but for a few on either side of 2^31, or of 2^32 where there is room.
func TestPast31Bits(t *testing.T) {
	if !*exhaustive {
		t.Skip("needs -exhaustive")
	}
	r := newRig(t, opencl.Options{})
	edge := 1 << 31
	if !r.session.IsCPU && r.session.MaxAlloc > 5<<30 {
		edge = 1 << 32
	}
	n, f := edge+100003, functionsFor(dtype.Char)
	a := r.filled(dtype.Char, n, []byte{1})
	for at, v := range map[int]int{edge - 1: 30, edge + 7: -6, n - 1: 9} {
		r.ok(a.Write(at, []byte{byte(v)}))
	}
	expect := func(what string, out *device.Array, err error, at []int, want ...float64) {
		r.ok(err)
		var got []float64
		for _, i := range at {
			got = append(got, r.at(out, i))
		}
		if out.Free(); !slices.Equal(got, want) {
			t.Errorf("%s has %v at %v, want %v", what, got, at, want)
		}
	}
	total, err := r.Reduce(Sum(dtype.Long.Type()), dtype.Long.Type(), Of(a), nil)
	if r.ok(err); int(dtype.Long.Int(total)) != n+30 {
		t.Errorf("the sum is %d, want %d", dtype.Long.Int(total), n+30)
	}
	operand := Of(a).Operands[0]
	out, err := r.session.Make(a.Type, a.Shape, func(out *device.Array) error {
		return r.Map(out, Elements{Shape: dtype.Shape{n}, Map: f.mix, Operands: []Operand{operand, {Type: dtype.Int.Type(), Value: encode(dtype.Int, 2)}, operand}}, nil)
	})
	expect("the map", out, err, []int{0, edge - 1, edge, edge + 7, n - 1}, 3, 90, 3, -18, 27)
	out, err = r.Scan(Least(dtype.Char.Type()), dtype.Char.Type(), Of(a))
	expect("the scan", out, err, []int{0, edge + 6, edge + 7, n - 1}, 1, 1, -6, -6)
	out, err = r.Filter(f.keep, a)
	r.expect("the sparse filter", out, err, []byte{30, 250, 9})
	positive := &Function{Name: "positive", Result: dtype.UChar.Type(), Source: "bool positive(char a) { return a > 0; }\n"}
	out, err = r.Filter(Closure{Function: positive}, a)
	expect("the dense filter", out, err, []int{edge - 1, edge + 7, n - 3, n - 2}, 30, 1, 1, 9)
}
