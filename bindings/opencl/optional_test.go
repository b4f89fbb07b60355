package opencl

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/extinfo"
)

// These tests cover the parts of OpenCL that a driver may lack. Where it does, they check the refusal instead.

// lacks reports whether the device is without a feature. That is a failure if CLREPL_FEATURES lists the feature, as
// scripts/test-drivers does for each driver, so that no feature goes untested unnoticed.
func (r *rig) lacks(feature string, present bool) bool {
	r.Helper()
	if !present && slices.Contains(strings.Fields(os.Getenv("CLREPL_FEATURES")), feature) {
		r.Fatalf("%s should have %s", r.device.Name(), feature)
	}
	return !present
}

// answer is the device's answer to a query, or an empty one if the device is too old for it.
func (r *rig) answer(key InfoKey) Info {
	info, _ := r.device.Info(key)
	return info
}

func (r *rig) hasExtension(name string) bool {
	return slices.Contains(strings.Fields(r.answer(DEVICE_EXTENSIONS).Text()), name)
}

// newestC asks for the newest version of OpenCL C, which the optional features need.
func (r *rig) newestC() BuildOptions {
	if r.device.platform.version < 30 {
		return BuildOptions{Standard: "CL2.0"}
	}
	return BuildOptions{Standard: "CL3.0"}
}

func TestTimers(t *testing.T) {
	r := newRig(t, Options{})
	resolution, _ := r.device.platform.Info(PLATFORM_HOST_TIMER_RESOLUTION)
	before, err := r.device.HostTimer()
	if r.lacks("timers", resolution.Uint() != 0) {
		r.fails(err, INVALID_OPERATION)
		return
	}
	r.ok(err)
	deviceBefore, host, err := r.device.Timers()
	r.ok(err)
	r.works()
	deviceAfter, _, err := r.device.Timers()
	r.ok(err)
	after := get(r.device.HostTimer())
	if before > host || host >= after || deviceBefore >= deviceAfter {
		t.Errorf("the host's times are %d, %d and %d, and the device's %d and %d", before, host, after, deviceBefore, deviceAfter)
	}
}

func TestPipe(t *testing.T) {
	r := newRig(t, Options{})
	pipe, err := r.cl.NewPipe(MEM_READ_WRITE, 4, 100)
	if r.lacks("pipes", r.answer(DEVICE_PIPE_MAX_PACKET_SIZE).Int() > 0) {
		r.fails(err, INVALID_OPERATION, "pipes")
		return
	}
	r.ok(err)
	r.equal([]int{get(pipe.Info(PIPE_PACKET_SIZE)).Int(), get(pipe.Info(PIPE_MAX_PACKETS)).Int()}, []int{4, 100})
	r.fails(r.kernel("ids").SetArg(0, pipe), INVALID_MEM_OBJECT, "pipe")

	r.program = r.build(`
kernel void produce(write_only pipe int p) { int square = get_global_id(0) * get_global_id(0); write_pipe(p, &square); }
kernel void consume(read_only pipe int p, global int *out) { int v = -1; read_pipe(p, &v); out[get_global_id(0)] = v; }`,
		r.newestC())
	out := r.ints(0, 0, 0, 0)
	r.fails(r.kernel("produce").SetArg(0, out), INVALID_MEM_OBJECT, "takes a pipe")
	r.ok(r.launch(r.kernel("produce"), 4, pipe))
	r.ok(r.launch(r.kernel("consume"), 4, pipe, out))
	r.equal(slices.Sorted(slices.Values(r.read(out))), []int32{0, 1, 4, 9})
	r.ok(pipe.Release())
	r.fails(errOf(pipe.Info(PIPE_PACKET_SIZE)), ErrReleased)
}

// putConstant assembles "kernel void put(global uint *out) { *out = N; }" as SPIR-V, where N is specialization
// constant 7 and is 5 unless it is set.
func putConstant() []byte {
	const (
		put = iota + 1
		void
		uint32Type
		pointer
		signature
		n
		out
		entry
		bound
	)
	words := []uint32{0x07230203, 0x10000, 0, bound, 0}
	op := func(code uint32, operands ...uint32) {
		words = append(words, uint32(len(operands)+1)<<16|code)
		words = append(words, operands...)
	}
	op(17, 4)                          // OpCapability Addresses
	op(17, 6)                          // OpCapability Kernel
	op(14, 2, 2)                       // OpMemoryModel Physical64 OpenCL
	op(15, 6, put, 'p'|'u'<<8|'t'<<16) // OpEntryPoint Kernel
	op(71, n, 1, 7)                    // OpDecorate SpecId
	op(19, void)                       // OpTypeVoid
	op(21, uint32Type, 32, 0)          // OpTypeInt
	op(32, pointer, 5, uint32Type)     // OpTypePointer CrossWorkgroup
	op(33, signature, void, pointer)   // OpTypeFunction
	op(50, uint32Type, n, 5)           // OpSpecConstant
	op(54, void, put, 0, signature)    // OpFunction
	op(55, pointer, out)               // OpFunctionParameter
	op(248, entry)                     // OpLabel
	op(62, out, n)                     // OpStore
	op(253)                            // OpReturn
	op(56)                             // OpFunctionEnd
	return Bytes(words)
}

func TestSPIRV(t *testing.T) {
	r := newRig(t, Options{})
	if r.lacks("spir-v", strings.Contains(r.answer(DEVICE_IL_VERSION).Text(), "SPIR-V")) {
		r.fails(errOf(r.cl.NewProgramWithIL(putConstant())), errors.ErrUnsupported)
		return
	}
	for _, want := range []int32{5, 42} {
		r.program = get(r.cl.NewProgramWithIL(putConstant()))
		if want != 5 {
			r.ok(r.program.SetSpecializationConstant(7, Bytes([]int32{want})))
		}
		r.ok(r.program.Build(t.Context(), BuildOptions{}))
		out := r.ints(0)
		r.ok(r.launch(r.kernel("put"), 1, out))
		r.equal(r.read(out), []int32{want})
	}
	r.equal(get(r.program.Info(PROGRAM_IL)).Bytes, putConstant())
}

func TestSubGroups(t *testing.T) {
	r := newRig(t, Options{})
	if r.lacks("sub-groups", r.answer(DEVICE_MAX_NUM_SUB_GROUPS).Int() > 0) {
		r.fails(errOf(r.kernel("ids").SubGroupInfo(nil, KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 64)), INVALID_OPERATION)
		return
	}
	r.program = r.build(`kernel void count(global int *out) {
  int members = sub_group_reduce_add(1);
  if (get_local_id(0) == 0) { out[0] = get_num_sub_groups(); out[1] = members; }
}`, r.newestC())
	k, out := r.kernel("count"), r.ints(0, 0)
	r.ok(r.q.Launch(t.Context(), k, Range{Global: []int{64}, Local: []int{64}}, out))
	count := get(k.SubGroupInfo(nil, KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 64)).Int()
	size := get(k.SubGroupInfo(r.device, KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 64)).Int()
	r.equal(r.read(out), []int32{int32(count), int32(size)})
	r.equal(count*size, 64)

	local := get(k.SubGroupInfo(r.device, KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 2)).Ints()
	r.equal(get(k.SubGroupInfo(nil, KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local...)).Int(), 2)
}

func TestQueueOnDevice(t *testing.T) {
	r := newRig(t, Options{})
	const flags = QUEUE_ON_DEVICE | QUEUE_ON_DEVICE_DEFAULT | QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	onDevice, err := r.cl.NewQueueWithProperties(r.device, Property{uint64(QUEUE_PROPERTIES), uint64(flags)})
	if r.lacks("device-queues", r.answer(DEVICE_MAX_ON_DEVICE_QUEUES).Int() > 0) {
		r.fails(err, INVALID_QUEUE_PROPERTIES, "on-device queues")
		return
	}
	r.ok(err)
	r.ok(onDevice.SetDeviceDefault())
	r.fails(r.q.SetDeviceDefault(), INVALID_OPERATION, "without CL_QUEUE_ON_DEVICE")
	r.program = r.build(`kernel void parent(queue_t queue, global int *out) {
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3), ^{ out[get_global_id(0)] = get_global_id(0) + 1; });
}`, r.newestC())
	out := r.ints(0, 0, 0)
	r.ok(r.launch(r.kernel("parent"), 1, onDevice, out))
	r.equal(r.read(out), []int32{1, 2, 3})
}

// Intel's driver gives the greatest cl_uint for a count that has no limit.
func TestALargeCountIsNotNegative(t *testing.T) {
	r := rig{TB: t}
	allBits := []byte{255, 255, 255, 255}
	r.equal(Info{Key: DEVICE_MAX_ON_DEVICE_QUEUES, Bytes: allBits}.Int(), 1<<32-1)
	r.equal(Info{Key: EVENT_COMMAND_EXECUTION_STATUS, Bytes: allBits}.Int(), -1)
}

func TestHalf(t *testing.T) {
	r := newRig(t, Options{})
	halves := func(values ...float64) []byte {
		data := make([]byte, 2*len(values))
		for i, v := range values {
			r.ok(dtype.Half.PutFloat(data[2*i:], v))
		}
		return data
	}
	// Every device can keep halves in memory, but only some compute with them.
	source := "kernel void scale(global half *x, float a) { vstore_half(a * vload_half(get_global_id(0), x), get_global_id(0), x); }"
	factor, factorType := Bytes([]float32{1.5}), "float"
	if !r.lacks("half", r.hasExtension("cl_khr_fp16")) {
		source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void scale(global half *x, half a) { x[get_global_id(0)] *= a; }"
		factor, factorType = halves(1.5), "half"
	}
	r.program = r.build(source, BuildOptions{})
	k, x := r.kernel("scale"), get(NewBufferFrom(r.cl, 0, halves(1, -0.25, 1000)))
	r.ok(k.SetArg(0, x))
	r.ok(k.SetArgValue(1, factorType, factor))
	r.ok(r.launch(k, 3))
	r.equal(get(ReadAll[byte](t.Context(), r.q, x)), halves(1.5, -0.375, 1500))
}

func TestSuggestedLocalSize(t *testing.T) {
	r := newRig(t, Options{})
	r.program = r.build("kernel void sizes(global int *out) { out[0] = get_local_size(0); out[1] = get_local_size(1); }",
		BuildOptions{})
	k, out, size := r.kernel("sizes"), r.ints(0, 0), Range{Global: []int{1024, 30}}
	r.ok(k.SetArgs(out))
	local, err := r.q.SuggestedLocalSize(k, size)
	if r.lacks("suggested-size", r.device.platform.version >= 31 || r.hasExtension("cl_khr_suggested_local_work_size")) {
		r.fails(err, errors.ErrUnsupported, "OpenCL 3.1")
		return
	}
	r.ok(err)
	r.ok(r.q.Launch(t.Context(), k, size))
	r.equal(r.read(out), []int32{int32(local[0]), int32(local[1])})
	r.fails(errOf(r.q.SuggestedLocalSize(r.kernel("sizes"), size)), INVALID_KERNEL_ARGS)
}

func TestExtensionQueries(t *testing.T) {
	r := newRig(t, Options{})
	extensions := strings.Fields(r.answer(DEVICE_EXTENSIONS).Text())
	sizes := map[extinfo.Answer]int{extinfo.Uint: 4, extinfo.Bool: 4, extinfo.Ulong: 8}
	for _, q := range extinfo.All() {
		info, err := r.device.Info(InfoKey(q.Key))
		// An extension that is not final gains queries from one revision to the next.
		if q.Group != extinfo.Device || !q.OfferedBy(extensions, int(r.device.platform.version)) || err != nil {
			continue
		}
		if want := sizes[q.Answer]; want != 0 && len(info.Bytes) != want {
			t.Errorf("%s has %d bytes, and is a %s", q.Name, len(info.Bytes), q.Answer)
		}
		r.equal(info.Value(), info.Bytes)
	}
	r.equal(DEVICE_WARP_SIZE_NV.String(), "CL_DEVICE_WARP_SIZE_NV")
	if !r.lacks("warps", r.hasExtension("cl_nv_device_attribute_query")) {
		r.equal(r.answer(DEVICE_WARP_SIZE_NV).Int(), 32)
	}
	if !r.lacks("spir-v-queries", r.hasExtension("cl_khr_spirv_queries")) {
		r.equal(string(r.answer(DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS).Binaries[0]), "OpenCL.std")
	}
}
