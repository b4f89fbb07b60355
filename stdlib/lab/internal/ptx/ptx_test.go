package ptx

import (
	"encoding/binary"
	"math"
	"os"
	"testing"
)

func word(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

func fixture(t testing.TB) string {
	text, err := os.ReadFile("testdata/verdicts.ptx")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCountsOfNVIDIAsCode(t *testing.T) {
	const n = 1024
	module := Parse(fixture(t))
	square, product := []int{n, n}, [][]byte{word(n), nil, nil, nil}
	for _, c := range []struct {
		launch              Launch
		bytes, local, flops float64 // for each work-item
		scatter             Scatter
	}{
		{launch: Launch{Kernel: "copy", Global: []int{n * n}, Values: [][]byte{nil, nil}}, bytes: 8},
		{launch: Launch{Kernel: "transpose", Global: square, Values: product[:3]}, bytes: 8, scatter: Scatter{2, true, 4 * n}},
		{launch: Launch{Kernel: "naive_product", Global: square, Values: product}, bytes: 8*n + 4, flops: 2 * n},
		{
			launch: Launch{Kernel: "tiled_product", Global: square, Local: []int{16, 16}, Values: product},
			bytes:  8*n/16 + 4, local: 8*n + 8*n/16, flops: 2 * n,
		},
	} {
		got, err := module.Count(c.launch)
		differs := func(total, each float64) bool { return math.Abs(total/(n*n)-each) > 1e-6 }
		if err != nil || differs(got.Bytes, c.bytes) || differs(got.LocalBytes, c.local) || differs(got.Flops, c.flops) || got.Guessed {
			t.Errorf("%s gave %+v, %v", c.launch.Kernel, got, err)
		}
		if got.Scatter == nil && c.scatter != (Scatter{}) || got.Scatter != nil && *got.Scatter != c.scatter {
			t.Errorf("%s has the scatter %+v", c.launch.Kernel, got.Scatter)
		}
	}
}

func TestCostlyFunctionsAreCounted(t *testing.T) {
	const calls = `.entry k() {
	call.uni (retval0), _Z4fabsf, (param0);
	call.uni (retval0), _Z3powDv4_fS_, (param0, param1);
	ret;
}`
	got, err := Parse(calls).Count(Launch{Kernel: "k", Global: []int{3}})
	if err != nil || got.Costly != "pow" || got.CostlyCalls != 12 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBuiltinsThatTakeGenericPointersAreCounted(t *testing.T) {
	const calls = `.entry k(.param .u64 k_param_0) {
	ld.param.u64 %rd1, [k_param_0];
	mov.u64 %rd2, __local_depot0;
	st.param.b64 [index+0], 0;
	st.param.b64 [buffer+0], %rd1;
	st.param.b64 [private+0], %rd2;
	call.uni (retval0), _Z6vload4mPKf, (index, buffer);
	call.uni (retval0), _Z6vload4mPKf, (index, private);
	call.uni (retval0), _Z16atomic_fetch_addPVU7_Atomicii, (buffer, index);
	ret;
}`
	got, err := Parse(calls).Count(Launch{Kernel: "k", Global: []int{1}, Values: [][]byte{nil}})
	if err != nil || got.Bytes != 16+4 || got.Partial {
		t.Errorf("got %+v, %v", got, err)
	}
}

const loopOverData = `.entry k(.param .u64 k_param_0) {
	ld.param.u64 %rd1, [k_param_0];
$L1:	ld.global.u32 %r1, [%rd1];
	setp.ne.s32 %p1, %r1, 0;
	@%p1 bra $L1;
	ret;
}`

func TestALoopOverDataIsSaidToBePartial(t *testing.T) {
	got, err := Parse(loopOverData).Count(Launch{Kernel: "k", Global: []int{3}, Values: [][]byte{nil}})
	if err != nil || !got.Partial || got.Bytes != 12 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzCount(f *testing.F) {
	f.Add(loopOverData)
	f.Add(".entry k {\f;\u00a0; ret; }")
	f.Add(`.func (.param .b32 r) f(.param .b32 a) { ld.param.b32 %r1, [a]; st.param.b32 [r+0], %r1; ret; }
	.entry k(.param .u64 p) { st.param.b32 [x+0], 0; call.uni (y), _Z13get_global_idj, (x); call (y), f, (y);
	ld.param.v2.s32 {%r1, %r2}, [y]; bfe.s32 %r3, %r1, 1, 2; selp.b32 %r4, 1, 0f3F800000, !%p1; cvt.rzi.s32.f32 %r5, %r4; }`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text).Count(Launch{Kernel: "k", Global: []int{1}, Values: [][]byte{nil}})
		if err == nil && (got.Bytes < 0 || got.Flops < got.DoubleFlops || math.IsNaN(got.SectorBytes)) {
			t.Errorf("got %+v", got)
		}
	})
}
