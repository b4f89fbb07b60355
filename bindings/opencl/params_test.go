package opencl

import (
	"errors"
	"testing"
)

func TestTypedefsAreResolved(t *testing.T) {
	r := newRig(t, Options{})
	p := r.build(`typedef float real; typedef COUNT count; typedef struct { float x, y, z; } point;
		kernel void f(real a, count n, point p, global float *out) { *out = a + n + p.z; }`,
		BuildOptions{Defines: []Define{{"COUNT", "unsigned char"}}})
	k, out := get(p.NewKernel("f")), r.floats(0)
	r.ok(p.Release()) // The kernel can still ask.
	r.fails(k.SetArgValue(0, "int", Bytes([]int32{2})), INVALID_ARG_VALUE, "real a", "type float", "type int")
	r.fails(k.SetArg(1, 256), INVALID_ARG_VALUE, "cannot hold 256")
	r.fails(k.SetArg(1, 1.5), INVALID_ARG_VALUE, "takes an integer")
	r.ok(r.launch(k, 1, 2, 30, [3]float32{0, 0, 0.5}, out))
	r.equal(get(ReadAll[float32](t.Context(), r.q, out)), []float32{32.5})
}

func TestTypedefOfASampler(t *testing.T) {
	r := newRig(t, Options{})
	k := get(r.build(`typedef sampler_t how;
		kernel void f(read_only image2d_t picture, how s, global uint4 *out) {
		  *out = read_imageui(picture, s, (int2)(9, 0));
		}`, BuildOptions{}).NewKernel("f"))
	desc := ImageDesc{Type: MEM_OBJECT_IMAGE2D, Width: 1, Height: 1}
	picture := get(r.cl.NewImage(MEM_COPY_HOST_PTR, ImageFormat{RGBA, UNSIGNED_INT8}, desc, []byte{5, 6, 7, 8}))
	out := r.ints(0, 0, 0, 0)
	r.fails(k.SetArg(1, int64(22)), INVALID_SAMPLER, "takes a sampler")
	r.ok(r.launch(k, 1, picture, get(r.cl.NewSampler(false, ADDRESS_CLAMP_TO_EDGE, FILTER_NEAREST)), out))
	r.equal(r.read(out), []int32{5, 6, 7, 8})
	r.ok(r.launch(k, 1, picture, get(r.cl.NewSampler(false, ADDRESS_CLAMP, FILTER_NEAREST)), out))
	r.equal(r.read(out), []int32{0, 0, 0, 0}) // The border's colour.
}

func TestEvaluate(t *testing.T) {
	r := newRig(t, Options{})
	p := r.build("typedef struct { char c; long n; } pair; kernel void f(int unused) {}",
		BuildOptions{Raw: "-DTILE=-7"})
	gate := get(r.cl.NewUserEvent())
	get(r.q.EnqueueBarrier(gate)) // The answer must not wait for the user's queue.
	r.equal(get(p.Evaluate(t.Context(), "sizeof(pair)", "TILE * 2")), []int{16, -14})
	r.ok(gate.SetStatus(COMPLETE))
	r.fails(errOf(p.Evaluate(t.Context(), "sizeof(nothing)")), errors.ErrUnsupported, "refuses")
	r.fails(errOf(get(r.cl.NewProgram(kernels)).Evaluate(t.Context(), "1")), errors.ErrUnsupported, "built from source")
}
