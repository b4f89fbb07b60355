package opencl

import (
	"context"
	"errors"
	"testing"
	"time"
)

const faulty = `kernel void blur(global float *out) {
  out[get_global_id(0)] = 1; }
kernel void before(global const float *in, global float *out) { out[0] = in[(int)get_global_id(0) - 1]; }
kernel void race(global int *out) { out[1] = get_global_id(0); }
kernel void tile(global int *out, local int *t) { int i = get_local_id(0);
  t[i] = i;
  out[i] = t[1 - i]; }
kernel void diverge(global int *out) { if (get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE); }
typedef struct { float x, y, z; } point;
kernel void points(global point *p) { p[get_global_id(0)].y = 1; }
kernel void runaway(global int *out) { for (int i = 0;; i = (i + 1) % 8) out[i] = 1; }
`

func TestFindings(t *testing.T) {
	r := newRig(t, Options{Check: true})
	p := r.build(faulty, BuildOptions{Defines: []Define{{"UNUSED", "1 + 1"}}})
	p.SetOrigin(Position{File: "blur.cl"})
	hundred, two := r.floats(make([]float32, 100)...), r.ints(0, 0)
	cases := []struct {
		kernel        string
		global, local int
		args          []any
		want          string
	}{
		{"blur", 104, 8, []any{hundred}, "blur.cl:2: blur: write to out[100], which has 100 elements, by work-item (100)"},
		{"before", 1, 1, []any{hundred, two}, "blur.cl:3: before: read of in[-1], which has 100 elements, by work-item (0)"},
		{"race", 2, 1, []any{two}, "blur.cl:4: race: write-write race on out[1], between work-items (0) and (1)"},
		{"tile", 2, 2, []any{two, Local(8)}, "blur.cl:7: tile: read-write race on t[0], between work-items (0) and (1); the other access is at blur.cl:6"},
		{"diverge", 2, 2, []any{two}, "blur.cl:8: diverge: divergent barrier: only 1 out of 2 work-items reach it, in work-group (0)"},
		{"points", 34, 1, []any{hundred}, "blur.cl:10: points: write to p[33], which has 33 elements, by work-item (33)"},
		{"runaway", 1, 1, []any{two}, "blur.cl:11: runaway: write to out[2], which has 2 elements, by work-item (0)"},
	}
	for _, c := range cases {
		err := r.q.Launch(t.Context(), get(p.NewKernel(c.kernel)), Range{Global: []int{c.global}, Local: []int{c.local}}, c.args...)
		if _, found := errors.AsType[*Finding](err); !found || err.Error() != "clEnqueueNDRangeKernel: "+c.want {
			t.Errorf("got  %v\nwant %s", err, c.want)
		}
	}
	r.equal(r.rt.Findings(), len(cases))
	r.equal(r.read(two), []int32{0, 0}) // none reached the device
}

func TestCheckPassesCorrectKernels(t *testing.T) {
	r := newRig(t, Options{})
	out := r.ints(1, 2, 3, 4)
	r.rt.SetCheck(true)
	r.works()
	r.ok(r.launch(r.linked(), 1, out))
	r.equal(r.read(out), []int32{7, 2, 3, 4})
	img := get(r.cl.NewImage(MEM_COPY_HOST_PTR, ImageFormat{RGBA, UNSIGNED_INT8}, ImageDesc{Type: MEM_OBJECT_IMAGE2D, Width: 1, Height: 1}, []byte{5, 6, 7, 8}))
	r.ok(r.launch(r.kernel("sample"), 1, img, get(r.cl.NewSampler(false, ADDRESS_CLAMP_TO_EDGE, FILTER_NEAREST)), out))
	r.equal(r.read(out), []int32{5, 6, 7, 8})
	r.fails(r.q.Launch(t.Context(), r.kernel("ids"), Range{Global: []int{4}, Local: []int{3}}, out), INVALID_WORK_GROUP_SIZE, "try 6")

	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	r.fails(r.q.Launch(ctx, r.kernel("spin"), Range{Global: []int{1}}, r.ints(0)), context.DeadlineExceeded)
	r.works()
	r.equal(r.rt.Findings(), 0)
}

func TestCheckWithoutOclgrind(t *testing.T) {
	r := newRig(t, Options{})
	r.works()
	r.rt.SetCheck(true)
	t.Setenv("PATH", t.TempDir())
	r.fails(r.launch(r.kernel("ids"), 1, r.ints(0)), errors.ErrUnsupported, "apt install oclgrind")
	r.program.SkipCheck()
	r.works()
}
