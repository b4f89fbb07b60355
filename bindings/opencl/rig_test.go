package opencl

import (
	"cmp"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

// One source serves most tests, so that PoCL compiles it once.
const kernels = `kernel void saxpy(float a, global const float *x, global float *y) { size_t i = get_global_id(0); y[i] += a * x[i]; }
kernel void ids(global int *out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }
kernel void scratch(global int *out, local int *tile) { tile[get_local_id(0)] = 7; barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = tile[0]; }
kernel void poke(global int *out, long at) { out[at] = 1; }
kernel void divide(global int *x) { x[0] = x[0] / x[1]; }
kernel void spin(volatile global int *stop) { while (!stop[0]) {} }
kernel void greet(int n) { printf("hello %d\n", n); }
kernel void sample(read_only image2d_t picture, sampler_t how, global uint4 *out) { *out = read_imageui(picture, how, (int2)(9, 0)); }
`

// rig is a runtime with a context and a queue on the tests' device.
type rig struct {
	testing.TB
	rt      *Runtime
	device  *Device
	cl      *Context
	q       *Queue
	program *Program
}

func testDevice() string { return cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu") }

func newRig(t testing.TB, options Options) *rig {
	t.Helper()
	options.Device = testDevice()
	return rigOn(t, Open(options))
}

// inProcess opens a runtime that is not isolated, whatever the environment says.
func inProcess(options Options) *Runtime {
	rt := Open(options)
	rt.options.Isolate, rt.connect = false, rt.connectNative
	return rt
}

func rigOn(t testing.TB, rt *Runtime) *rig {
	t.Helper()
	r := &rig{TB: t, rt: rt}
	t.Cleanup(func() { r.ok(rt.Close()) })
	r.device = get(rt.Device(""))
	r.cl = get(rt.NewContext(r.device))
	r.q = get(r.cl.NewQueue(r.device, QUEUE_PROFILING_ENABLE))
	return r
}

// get panics, because a function of two results cannot be given the test as well.
func get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("got %v, want %v", got, want)
	}
}

// fails checks an error's cause and words.
func (r *rig) fails(err, cause error, words ...string) {
	r.Helper()
	if !errors.Is(err, cause) {
		r.Errorf("got the error %v, want %v", err, cause)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			r.Errorf("%q lacks %q", err, word)
		}
	}
}

func (r *rig) build(source string, options BuildOptions) *Program {
	r.Helper()
	p := get(r.cl.NewProgram(source))
	r.ok(p.Build(r.Context(), options))
	return p
}

func (r *rig) kernel(name string) *Kernel {
	if r.program == nil {
		r.program = r.build(kernels, BuildOptions{})
	}
	return get(r.program.NewKernel(name))
}

func (r *rig) ints(values ...int32) *Buffer     { return get(NewBufferFrom(r.cl, 0, values)) }
func (r *rig) floats(values ...float32) *Buffer { return get(NewBufferFrom(r.cl, 0, values)) }
func (r *rig) read(b *Buffer) []int32           { return get(ReadAll[int32](r.Context(), r.q, b)) }

func (r *rig) done(e *Event, err error) {
	r.Helper()
	r.ok(err)
	r.ok(e.Wait(r.Context()))
}

func (r *rig) launch(k *Kernel, n int, args ...any) error {
	return r.q.Launch(r.Context(), k, Range{Global: []int{n}}, args...)
}

// works checks that a launch gives the right result.
func (r *rig) works() {
	r.Helper()
	y := r.floats(10, 20)
	r.ok(r.launch(r.kernel("saxpy"), 2, float32(2), r.floats(1, 2), y))
	r.equal(get(ReadAll[float32](r.Context(), r.q, y)), []float32{12, 24})
}

func receive[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(30 * time.Second):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatal("it never happened that " + what)
		}
	}
}
