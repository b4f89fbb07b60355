package opencl

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/clrepl/clrepl/internal/wording"
)

func TestLaunch(t *testing.T) {
	r := newRig(t, Options{})
	out, k := r.ints(0, 0), r.kernel("ids")
	r.ok(k.SetArgs(out))
	r.done(r.q.EnqueueKernel(t.Context(), get(k.Clone()), Range{Global: []int{2}, Offset: []int{5}}))
	r.equal(r.read(out), []int32{5, 6})
	r.ok(r.launch(r.kernel("scratch"), 2, out, Local(8)))
	r.equal(r.read(out), []int32{7, 7})

	saxpy, y := r.kernel("saxpy"), r.floats(0, 0)
	r.ok(saxpy.SetArgs(0, r.floats(1, 2), y))
	var last []*Event
	for i := range 1000 {
		r.ok(saxpy.SetArgValue(0, "float", Bytes([]float32{float32(i)})))
		last = []*Event{get(r.q.EnqueueKernel(t.Context(), saxpy, Range{Global: []int{2}}, last...))}
	}
	r.equal(get(ReadAll[float32](t.Context(), r.q, y)), []float32{499500, 999000})
	r.equal(get(last[0].Status()), COMPLETE)
	r.equal(saxpy.Params()[1].String(), "global const float *x")
	r.equal(get(saxpy.ArgInfo(2, KERNEL_ARG_NAME)).Text(), "y")
	r.equal(get(saxpy.WorkGroupInfo(nil, KERNEL_WORK_GROUP_SIZE)).Int() > 0, true)
}

func TestWrongArguments(t *testing.T) {
	r := newRig(t, Options{})
	k, b := r.kernel("saxpy"), r.floats(1)
	r.fails(r.launch(k, 1), INVALID_KERNEL_ARGS, "argument 0 of saxpy (float a) is not set")
	r.fails(k.SetArg(1, r.q), INVALID_MEM_OBJECT, "global const float *x", "takes a buffer", "#<cl-queue")
	r.fails(k.SetArg(1, 22), INVALID_MEM_OBJECT, "takes a buffer", "the number 22")
	r.fails(k.SetArg(1, int64(22)), INVALID_MEM_OBJECT, "takes a buffer", "long")
	r.fails(k.SetArg(1, Local(4)), INVALID_MEM_OBJECT, "local memory")
	r.fails(k.SetArg(0, b), INVALID_ARG_VALUE, "takes a value", "#<cl-buffer")
	r.fails(k.SetArg(0, int32(1)), INVALID_ARG_VALUE, "float", "int")
	r.fails(k.SetArg(0, []byte{1}), INVALID_ARG_SIZE, "4 bytes", "got 1")
	r.fails(k.SetArg(0, "one"), INVALID_ARG_VALUE, "string")
	r.fails(k.SetArg(1, []float32{1}), INVALID_MEM_OBJECT, "takes a buffer", "a Go []float32")
	r.fails(r.kernel("greet").SetArgs(1.5), INVALID_ARG_VALUE, "takes an integer", "1.5")
	r.fails(k.SetArg(3, b), INVALID_ARG_INDEX, "3 parameters")
	r.fails(k.SetArgs(1, b), INVALID_KERNEL_ARGS, "3 arguments", "got 2")
	r.fails(r.kernel("greet").SetArgs(1<<40), INVALID_ARG_VALUE, "cannot hold")
	r.fails(r.kernel("sample").SetArg(0, b), INVALID_MEM_OBJECT, "takes an image")
	r.fails(r.kernel("sample").SetArg(1, b), INVALID_SAMPLER, "takes a sampler")
	other := get(get(r.rt.NewContext(r.device)).NewBuffer(0, 4, nil))
	r.fails(k.SetArg(1, other), INVALID_CONTEXT, "*x", "another context")
	r.fails(k.SetArg(1, newRig(t, Options{}).floats(1)), INVALID_MEM_OBJECT, "another runtime")
	r.fails(errOf(r.program.NewKernel("saxpi")), INVALID_KERNEL_NAME, "saxpi", "saxpy")
	r.works()
}

func TestSizesOfTypedefsAndStructs(t *testing.T) {
	r := newRig(t, Options{})
	k := get(r.build(`typedef float real; typedef struct { char c; long n; } pair;
		kernel void f(real x, pair p, float3 v, global float *out) { *out = x + p.n + v.z; }`, BuildOptions{}).NewKernel("f"))
	r.fails(k.SetArg(0, make([]byte, 8)), INVALID_ARG_SIZE, "real x", "8")
	r.fails(k.SetArg(1, make([]byte, 9)), INVALID_ARG_SIZE, "pair p", "9")
	r.fails(k.SetArg(2, make([]byte, 12)), INVALID_ARG_SIZE, "16 bytes")
	out := r.floats(0)
	r.ok(r.launch(k, 1, float32(1.5), struct {
		C int8
		N int64
	}{N: 10}, [3]float32{0, 0, 100}, out))
	r.equal(get(ReadAll[float32](t.Context(), r.q, out)), []float32{111.5})
}

func TestWrongShapes(t *testing.T) {
	r := newRig(t, Options{})
	k, out := r.kernel("scratch"), r.ints(0)
	launch := func(global, local []int) error {
		return r.q.Launch(t.Context(), k, Range{Global: global, Local: local}, out, Local(4))
	}
	r.fails(launch([]int{100}, []int{7}), INVALID_WORK_GROUP_SIZE, "100 is no multiple of 7 in dimension 0; try 105")
	r.fails(launch([]int{128, 128}, []int{128, 128}), INVALID_WORK_GROUP_SIZE, "128x128 is 16384", "limit")
	r.fails(launch([]int{1}, []int{0}), INVALID_WORK_GROUP_SIZE)
	r.fails(launch([]int{-1}, nil), INVALID_GLOBAL_WORK_SIZE)
	r.fails(launch(nil, nil), INVALID_WORK_DIMENSION)
	r.fails(launch([]int{1, 1}, []int{1}), INVALID_WORK_DIMENSION)
	r.fails(k.SetArgLocal(1, 1<<30), OUT_OF_RESOURCES, "1 GiB", "limit is "+wording.Bytes(r.device.localMemory))

	two := get(r.build("kernel void two(local int *a, local int *b) { *a = *b; }", BuildOptions{}).NewKernel("two"))
	most := Local(r.device.localMemory * 3 / 4)
	r.fails(r.launch(two, 1, most, most), OUT_OF_RESOURCES, "local memory", "limit")
	r.works()
}

func TestKernelKeepsItsArguments(t *testing.T) {
	r := newRig(t, Options{})
	k, y := r.kernel("saxpy"), r.floats(0, 0)
	r.ok(k.SetArgs(3, r.floats(1, 2), y))
	r.rt.Collect()
	r.ok(r.launch(k, 2))
	r.equal(get(ReadAll[float32](t.Context(), r.q, y)), []float32{3, 6})
	r.ok(y.Release())
	r.fails(r.launch(k, 2), ErrReleased, "*y", "kernel_test.go")
}

func TestGoroutinesShareObjects(t *testing.T) {
	r := newRig(t, Options{})
	k := r.kernel("saxpy")
	var all sync.WaitGroup
	for g := range 8 {
		all.Go(func() {
			for range 20 {
				x, y := r.floats(1, 1), r.floats(0, 0)
				if err := errors.Join(r.launch(k, 2, g, x, y), x.Release()); err != nil {
					t.Error(err)
				}
				r.equal(get(ReadAll[float32](t.Context(), r.q, y)), []float32{float32(g), float32(g)})
			}
			runtime.GC()
		})
	}
	all.Wait()
}
