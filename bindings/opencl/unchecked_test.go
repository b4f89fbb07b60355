package opencl

import (
	"errors"
	"path/filepath"
	"testing"
)

const pastTheEnd = "kernel void f(global int *out) { if (get_global_id(0) == 2) out[SIZE] = 1; }"

func (r *rig) wantFinding(err error) {
	r.Helper()
	if _, found := errors.AsType[*Finding](err); !found {
		r.Errorf("got %v, and no finding", err)
	}
}

// Each of these would send Oclgrind's reports elsewhere, or keep it from running the work-item at fault.
func TestCheckIsNotSilencedByItsSurroundings(t *testing.T) {
	r := newRig(t, Options{Check: true})
	k := get(r.build(pastTheEnd, BuildOptions{Raw: "-DSIZE=4"}).NewKernel("f"))
	t.Setenv("OCLGRIND_LOG", filepath.Join(t.TempDir(), "log"))
	t.Setenv("OCLGRIND_QUICK", "1")
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	r.wantFinding(r.launch(k, 4, r.ints(0, 0, 0, 0)))
}

func TestCheckBuildsAnAdoptedProgramWithItsOptions(t *testing.T) {
	host := rigOn(t, inProcess(Options{Device: testDevice()}))
	source := "#ifndef SIZE\n#define SIZE 0\n#endif\n" + pastTheEnd
	program := host.build(source, BuildOptions{Raw: "-DSIZE=4"})
	guest := inProcess(Options{Check: true})
	defer guest.Close()
	q := get(guest.Share(host.q)).(*Queue)
	k := get(get(guest.Share(program)).(*Program).NewKernel("f"))
	host.wantFinding(q.Launch(t.Context(), k, Range{Global: []int{4}}, get(guest.Share(host.ints(0, 0, 0, 0)))))
}

func TestCheckThatCannotRunIsCounted(t *testing.T) {
	r := newRig(t, Options{Check: true})
	k, out := r.kernel("ids"), r.ints(9, 9, 9, 9)
	r.fails(r.q.Launch(t.Context(), k, Range{Global: []int{4}, Local: []int{3}}, out), INVALID_WORK_GROUP_SIZE)
	r.equal(r.rt.Unchecked(), 0) // No device would have run that.
	gate := get(r.cl.NewUserEvent())
	r.fails(r.launch(k, 4, out), errors.ErrUnsupported, "cannot be checked")
	r.ok(gate.SetStatus(COMPLETE))
	r.equal([]int{r.rt.Unchecked(), r.rt.Findings()}, []int{1, 0})
	r.equal(r.read(out), []int32{9, 9, 9, 9})
}
