package opencl

import "testing"

func TestCheckUsesTheGroupsThatTheDriverChooses(t *testing.T) {
	r := newRig(t, Options{Check: true})
	size := Range{Global: []int{256}}
	items := int(get(driversGroups(t.Context(), r.q, size))[0])
	out := get(r.cl.NewBuffer(0, 4*256, nil))
	r.program = r.build("kernel void f(global int *out, local int *room) { room[get_local_id(0)] = out[get_global_id(0)] = 1; }",
		BuildOptions{})
	r.ok(r.q.Launch(t.Context(), r.kernel("f"), size, out, Local(4*items)))
	err := r.q.Launch(t.Context(), r.kernel("f"), size, out, Local(4*items-1))
	r.equal(err != nil && r.rt.Findings() == 1, true)
}
