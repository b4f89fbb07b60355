package opencl

import (
	"fmt"
	"strings"
	"testing"
)

const careless = `kernel void add(global const int *in, global int *out) {
  out[0] = in[0] + in[1]; }
kernel void tile(global int *out, local int *t) { int count;
  if (t[0]) out[0] = 1;
  out[0] = out[count & 1]; }
typedef struct { char tag; float3 at; } padded;
kernel void copy(global padded *out) { padded p; p.tag = 1; p.at = (float3)(1, 2, 3); *out = p; }
kernel void turn(global float *out) { float c; out[0] = sincos(1.0f, &c) + c; }
kernel void both(global int *out) { int unset; out[0] = unset; out[2] = 1; }
kernel void spin(global float *out) { float c; out[0] = sincos(2.0f, &c) + c; }
`

func TestWarningsOfUnwrittenMemory(t *testing.T) {
	r := newRig(t, Options{Check: true})
	p := r.build(careless, BuildOptions{})
	p.SetOrigin(Position{File: "k.cl"})
	fresh := func(size int) *Buffer { return get(r.cl.NewBuffer(0, size, nil)) }
	warnings := func(kernel string, args ...any) string {
		t.Helper()
		r.ok(r.launch(get(p.NewKernel(kernel)), 1, args...))
		return fmt.Sprint(r.rt.TakeWarnings())
	}
	const value = "a value from memory that was never written "

	// Writes by the host and by an earlier kernel count, and so does any while checking was off.
	byKernel, byHost, unseen := fresh(8), fresh(8), fresh(8)
	get(r.q.Write(t.Context(), byHost, 0, make([]byte, 8)))
	r.equal(warnings("add", byHost, byKernel), "[]")
	r.equal(warnings("add", byKernel, fresh(4)), "[]")
	r.rt.SetCheck(false)
	r.rt.SetCheck(true)
	r.equal(warnings("add", unseen, fresh(4)), "[]")
	r.equal(warnings("copy", fresh(32)), "[]")

	r.ok(byHost.Discard())
	get(r.q.Write(t.Context(), byHost, 0, make([]byte, 4)))
	r.equal(warnings("add", byHost, fresh(4)), "[k.cl:2: add: "+value+"is stored in out[0], by work-item (0)]")
	r.equal(warnings("add", fresh(8), fresh(4)), "[]") // That line has had its warning.
	r.equal(warnings("tile", r.ints(0, 0), Local(4)),
		"[k.cl:4: tile: "+value+"decides a branch, by work-item (0) k.cl:5: tile: "+value+"is used as an index, by work-item (0)]")

	// Whether Oclgrind can follow this call depends on its version. It must not fail the launch.
	got := warnings("turn", fresh(4))
	if got != "[]" && !strings.Contains(got, "turn: it was not checked for reads") {
		t.Errorf("got %s", got)
	}
	r.equal(warnings("spin", fresh(4)), strings.Replace(got, "turn:", "spin:", 1)) // Each such kernel is named.
	r.equal(r.rt.Findings()+r.rt.Unchecked(), 0)
	if err := r.launch(get(p.NewKernel("both")), 1, r.ints(0, 0)); err == nil || !strings.Contains(err.Error(), "write to out[2]") {
		t.Errorf("a warning hides a fault: %v", err)
	}
}
