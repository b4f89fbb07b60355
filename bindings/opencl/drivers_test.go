package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/quirks"
)

// altered is the real driver, except for the calls that change answers.
type altered struct {
	driver.Driver
	change func(real driver.Driver, fn driver.Func, args []driver.Arg) (driver.Result, bool)
	// refuseLaunches, unless it is SUCCESS, is the status of every launch.
	refuseLaunches Status
}

func (a *altered) Call(fn driver.Func, args []driver.Arg) (driver.Result, error) {
	if a.change != nil {
		if result, changed := a.change(a.Driver, fn, args); changed {
			return result, nil
		}
	}
	return a.Driver.Call(fn, args)
}

func (a *altered) Launch(l *driver.Launch) (driver.Result, error) {
	if l.Queue != 0 && a.refuseLaunches != SUCCESS {
		return driver.Result{Status: int32(a.refuseLaunches)}, nil
	}
	return a.Driver.Launch(l)
}

func (a *altered) open(options Options) *Runtime {
	rt := inProcess(options)
	rt.connect = func() (_ driver.Driver, err error) {
		a.Driver, err = rt.connectNative()
		return a, err
	}
	return rt
}

// answer answers an info query with value. Its last arguments are the key, the room, the memory and the size.
func answer(args []driver.Arg, value []byte) (driver.Result, bool) {
	copy(args[len(args)-2].Data, value)
	copy(args[len(args)-1].Data, driver.Bytes([]int{len(value)}))
	return driver.Result{}, true
}

func asks(args []driver.Arg, key InfoKey) bool {
	return len(args) >= 5 && args[len(args)-4].Kind == driver.KindWord && InfoKey(args[len(args)-4].Word) == key
}

// lazyRig has a driver of no known name, which runs no fill until its queue is flushed.
func lazyRig(t *testing.T) *rig {
	var mu sync.Mutex
	var held []driver.Handle
	var r *rig
	lazy := &altered{change: func(real driver.Driver, fn driver.Func, args []driver.Arg) (driver.Result, bool) {
		mu.Lock()
		defer mu.Unlock()
		switch fn {
		case driver.GetPlatformInfo:
			if InfoKey(args[1].Word) == PLATFORM_NAME {
				return answer(args, []byte("Lazy\x00"))
			}
		case driver.EnqueueFillBuffer:
			held = append(held, driver.Handle(get(real.Call(driver.CreateUserEvent, []driver.Arg{r.cl.arg()})).Value))
			args[6], args[7] = driver.Word(1), driver.Objects(held[len(held)-1:])
		case driver.Flush, driver.Finish, driver.WaitForEvents:
			for _, event := range held {
				get(real.Call(driver.SetUserEventStatus, []driver.Arg{driver.Object(event), driver.Word(COMPLETE)}))
				get(real.Call(driver.ReleaseEvent, []driver.Arg{driver.Object(event)}))
			}
			held = nil
		}
		return driver.Result{}, false
	}}
	r = rigOn(t, lazy.open(Options{Device: testDevice()}))
	return r
}

func TestWorkStartsWithoutAFlush(t *testing.T) {
	for _, r := range []*rig{newRig(t, Options{}), lazyRig(t)} {
		for range 2 {
			ended := make(chan ExecStatus, 1)
			e := get(r.q.EnqueueFill(r.ints(1), []byte{0}, 0, 4))
			r.ok(e.OnStatus(COMPLETE, func(status ExecStatus) { ended <- status }))
			r.equal(receive(t, ended), COMPLETE)
		}
	}
	r := newRig(t, Options{})
	k := r.kernel("ids")
	r.ok(k.SetArgs(r.ints(1)))
	e := get(r.q.EnqueueKernel(t.Context(), k, Range{Global: []int{1}}))
	eventually(t, "the launch ends", func() bool { return get(e.Status()) == COMPLETE })
}

func TestDroppedBuffersAreFreedWithoutAFlush(t *testing.T) {
	const size = 32 << 20
	r, most := lazyRig(t), 0
	r.rt.flushIsDue = true // The timer never starts, so an allocation has to flush by itself.
	for range 24 {
		r.ok(get(r.q.EnqueueFill(get(r.cl.NewBuffer(0, size, nil)), []byte{0}, 0, 4)).Release())
		r.rt.mu.Lock()
		most = max(most, len(r.rt.dying))
		r.rt.mu.Unlock()
	}
	if most*size > minHeadroom/2 {
		t.Errorf("%d dropped buffers were waiting for their commands", most)
	}
}

func TestTransfersOfNothing(t *testing.T) {
	r := newRig(t, Options{})
	a, b, gate := r.ints(1), r.ints(2), get(r.cl.NewUserEvent())
	read := get(r.q.EnqueueRead(a, 4, nil, gate))
	r.equal(get(read.Info(EVENT_COMMAND_TYPE)).Value(), "CL_COMMAND_READ_BUFFER")
	r.equal(get(read.Status()) > COMPLETE, true)
	r.ok(gate.SetStatus(COMPLETE))
	r.done(r.q.Write(t.Context(), a, 0, nil, read))
	r.done(r.q.EnqueueCopy(a, b, 0, 0, 0))
	r.done(r.q.EnqueueFill(b, []byte{9}, 0, 0))
	r.equal(append(r.read(a), r.read(b)...), []int32{1, 2})
	r.fails(errOf(r.q.EnqueueRead(a, 5, nil)), INVALID_VALUE, "do not fit")
	_, _, err := r.q.EnqueueMap(a, MAP_READ, 0, 0)
	r.fails(err, INVALID_VALUE, "at least 1 byte")
}

func TestHostMemoryAsAnArgument(t *testing.T) {
	r := rigOn(t, inProcess(Options{Device: testDevice()}))
	host := []int32{9, 9, 9}
	block, err := r.cl.WrapSVM(Bytes(host))
	capabilities, _ := r.device.Info(DEVICE_SVM_CAPABILITIES)
	if capabilities.Uint()&DEVICE_SVM_FINE_GRAIN_SYSTEM == 0 {
		r.fails(err, errors.ErrUnsupported)
		return
	}
	r.ok(err)
	k, free := r.kernel("ids"), make(chan bool, 1)
	block.AfterUse(func() { free <- true })
	r.ok(k.SetArgSVM(0, block, 4))
	r.ok(r.launch(k, 2))
	r.ok(block.Release())
	receive(t, free)
	r.equal(host, []int32{9, 0, 1})
}

func TestLocalMemoryOfNoSize(t *testing.T) {
	r := newRig(t, Options{})
	k := get(r.build("kernel void f(global int *out, local int *unused) { *out = 7; }", BuildOptions{}).NewKernel("f"))
	out := r.ints(0)
	err := r.launch(k, 1, out, Local(0))
	if r.device.platform.version < 31 {
		r.fails(err, INVALID_ARG_SIZE, "at least 1 byte")
		return
	}
	r.ok(err)
	r.equal(r.read(out), []int32{7})
}

// NVIDIA's driver reports 48 KiB of local memory, and runs this.
func TestLocalArrayOf100KB(t *testing.T) {
	r := newRig(t, Options{})
	p := get(r.cl.NewProgram(`kernel void f(global int *out) {
	  local int tile[25000];
	  for (int i = get_local_id(0); i < 25000; i += get_local_size(0)) tile[i] = i;
	  barrier(CLK_LOCAL_MEM_FENCE);
	  out[get_local_id(0)] = tile[24999 - out[get_local_id(0)]];
	}`))
	out := r.ints(0, 1)
	err := p.Build(t.Context(), BuildOptions{})
	if err == nil {
		err = r.q.Launch(t.Context(), get(p.NewKernel("f")), Range{Global: []int{2}, Local: []int{2}}, out)
	}
	if r.device.localMemory < 100000 && r.device.platform.name != quirks.NVIDIA {
		r.equal(errors.Is(err, OUT_OF_RESOURCES) || errors.Is(err, BUILD_PROGRAM_FAILURE), true)
		return
	}
	r.ok(err)
	r.equal(r.read(out), []int32{24999, 24998})
}

func TestOnlyLocalArraysMayPassNVIDIAsLimit(t *testing.T) {
	r := newRig(t, Options{})
	k := get(r.build(`kernel void f(global int *out, local int *more) {
	  local int tile[1000];
	  tile[out[0]] = more[0] = 7;
	  barrier(CLK_LOCAL_MEM_FENCE);
	  out[0] = tile[out[1]];
	}`, BuildOptions{}).NewKernel("f"))
	out := r.ints(3, 3)
	r.ok(k.SetArgs(out, Local(64)))
	r.device.localMemory, r.device.platform.name = 1000, "Another"
	r.fails(r.launch(k, 1), OUT_OF_RESOURCES, "local memory")
	r.device.platform.name = quirks.NVIDIA
	r.ok(r.launch(k, 1))
	r.equal(r.read(out), []int32{7, 3})
	r.device.localMemory = 63
	r.fails(r.launch(k, 1), OUT_OF_RESOURCES, "64 bytes of local memory")
}

func TestCutOffBinaryIsAnError(t *testing.T) {
	r := newRig(t, Options{})
	if r.device.platform.name == quirks.NVIDIA {
		t.Skip("its binaries are text, which is valid when cut between two lines")
	}
	binary := get(r.build("kernel void f(global int *out) { *out = 7; }", BuildOptions{}).Binaries())[0]
	load := func(data []byte) error {
		p, _, err := r.cl.NewProgramWithBinary([]*Device{r.device}, [][]byte{data})
		if err != nil {
			return err
		}
		return p.Build(t.Context(), BuildOptions{})
	}
	r.ok(load(binary))
	for n := 0; n < len(binary); n += 1 + n/8 {
		r.fails(load(binary[:n]), INVALID_BINARY)
		r.fails(load(binary[:len(binary)-1-n]), INVALID_BINARY)
	}
}

func TestUnknownBuiltInKernel(t *testing.T) {
	r := newRig(t, Options{})
	devices := []*Device{r.device}
	r.fails(errOf(r.cl.NewProgramWithBuiltInKernels(devices, "abacus")), INVALID_VALUE, `"abacus" is not in`)
	r.fails(errOf(r.cl.NewProgramWithBuiltInKernels(devices)), INVALID_VALUE, "no built-in kernel")
	r.fails(errOf(r.cl.NewProgramWithBuiltInKernels([]*Device{nil}, "abacus")), INVALID_VALUE, "nil")
}

// fakeDevice is what a device says of itself.
type fakeDevice struct {
	name                                string
	kind                                DeviceType
	version                             string
	unavailable, noCompiler, integrated bool
}

func bestOf(devices []fakeDevice) string {
	truth := func(holds bool) []byte { return Bytes([]uint32{uint32(driver.Bool(holds).Word)}) }
	fakes := &altered{change: func(_ driver.Driver, fn driver.Func, args []driver.Arg) (driver.Result, bool) {
		if fn == driver.GetDeviceIDs {
			copy(args[4].Data, Bytes([]uint32{uint32(len(devices))}))
			for i := range driver.Values[uint64](args[3].Data) {
				driver.Values[uint64](args[3].Data)[i] = uint64(i + 1)
			}
			return driver.Result{}, true
		}
		if fn != driver.GetDeviceInfo {
			return driver.Result{}, false
		}
		d := devices[args[0].Word-1]
		return answer(args, map[InfoKey][]byte{
			DEVICE_NAME: []byte(d.name), DEVICE_TYPE: Bytes([]DeviceType{d.kind}),
			DEVICE_VERSION:   []byte("OpenCL " + d.version),
			DEVICE_AVAILABLE: truth(!d.unavailable), DEVICE_COMPILER_AVAILABLE: truth(!d.noCompiler),
			DEVICE_HOST_UNIFIED_MEMORY: truth(d.integrated),
		}[InfoKey(args[1].Word)])
	}}
	rt := fakes.open(Options{})
	defer rt.Close()
	return get(rt.Device("")).name
}

func TestDefaultDeviceIsTheBestUsable(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", "")
	worstFirst := []fakeDevice{
		{name: "switched off", kind: DEVICE_TYPE_GPU, version: "3.0", unavailable: true},
		{name: "without a compiler", kind: DEVICE_TYPE_GPU, version: "3.0", noCompiler: true},
		{name: "old", kind: DEVICE_TYPE_GPU, version: "1.1"},
		{name: "processor", kind: DEVICE_TYPE_CPU, version: "1.2", integrated: true},
		{name: "integrated", kind: DEVICE_TYPE_GPU, version: "3.0", integrated: true},
		{name: "discrete", kind: DEVICE_TYPE_GPU, version: "1.2"},
	}
	for i, want := range worstFirst {
		twin := want
		twin.name = "its equal"
		if got := bestOf(append(slices.Clone(worstFirst[:i+1]), twin)); got != want.name {
			t.Errorf("%q was chosen over %q", got, want.name)
		}
	}
}

func TestUnevenGroupsAreBlamedOnlyWhereTheyAreIllegal(t *testing.T) {
	uneven := &altered{change: func(_ driver.Driver, fn driver.Func, args []driver.Arg) (driver.Result, bool) {
		if fn == driver.GetDeviceInfo && asks(args, DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) {
			return answer(args, Bytes([]uint32{1}))
		}
		return driver.Result{}, false
	}, refuseLaunches: OUT_OF_RESOURCES}
	r := rigOn(t, uneven.open(Options{Device: testDevice()}))
	for options, isLegal := range map[string]bool{
		"": false, "-cl-std=CL3.0": true, "-cl-std=CL3.0 -cl-uniform-work-group-size": false,
	} {
		p := get(r.cl.NewProgram("kernel void f(int unused) {}"))
		err := p.Build(t.Context(), BuildOptions{Raw: options})
		if err != nil && strings.Contains(options, "uniform") && r.device.platform.name == quirks.NVIDIA {
			continue // Its compiler does not know the option.
		}
		r.ok(err)
		err = r.q.Launch(t.Context(), get(p.NewKernel("f")), Range{Global: []int{10}, Local: []int{4}}, 0)
		if errors.Is(err, OUT_OF_RESOURCES) != isLegal || strings.Contains(fmt.Sprint(err), "no multiple") == isLegal {
			t.Errorf("with the options %q the error is %v", options, err)
		}
	}
}

func TestDefaultDeviceQueueIsOneObject(t *testing.T) {
	r := newRig(t, Options{})
	flags := QUEUE_ON_DEVICE | QUEUE_ON_DEVICE_DEFAULT | QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	ask := func() (*Queue, error) {
		return r.cl.NewQueueWithProperties(r.device, Property{uint64(QUEUE_PROPERTIES), uint64(flags)})
	}
	first, err := ask()
	if most, _ := r.device.Info(DEVICE_MAX_ON_DEVICE_QUEUES); most.Uint() == 0 {
		r.equal(err != nil, true)
		return
	}
	r.ok(err)
	r.equal(get(ask()) == first, true)
	r.equal(get(r.q.Info(QUEUE_DEVICE_DEFAULT)).Value() == first, true)
	r.ok(first.Release())
	r.equal(first.Released(), false)
	r.ok(first.Release())
	r.equal(first.Released(), true)
}

func TestNoTimesWithoutProfiling(t *testing.T) {
	zeros := &altered{change: func(_ driver.Driver, fn driver.Func, _ []driver.Arg) (driver.Result, bool) {
		return driver.Result{}, fn == driver.GetEventProfilingInfo // as Rusticl answers
	}}
	r := rigOn(t, zeros.open(Options{Device: testDevice()}))
	stop := r.rt.Meter()
	e := get(get(r.cl.NewQueue(r.device, 0)).Write(t.Context(), r.ints(0), 0, []byte{1}))
	_, isTimed := stop()
	r.equal(isTimed, false)
	r.fails(errOf(e.Duration()), PROFILING_INFO_NOT_AVAILABLE)
}

func TestBeforeGate(t *testing.T) {
	r := newRig(t, Options{})
	other, b, gate := get(r.cl.NewQueue(r.device, 0)), r.ints(0), get(r.cl.NewUserEvent())
	early := get(r.q.EnqueueFill(b, []byte{1}, 0, 4))
	get(other.EnqueueMarker(early))
	r.fails(errOf(r.q.EnqueueCopy(b, b, 0, 1, 2, gate)), MEM_COPY_OVERLAP)
	r.equal(r.q.BeforeGate() == nil && other.BeforeGate() == nil, true)

	get(r.q.EnqueueBarrier(gate))
	get(other.EnqueueMarker(early))
	r.equal(other.BeforeGate() == nil, true)
	get(other.EnqueueMarker(get(r.q.EnqueueMarker())))
	r.ok(other.BeforeGate().Wait(t.Context()))
	r.ok(r.q.BeforeGate().Wait(t.Context()))
	r.equal(get(early.Status()), COMPLETE)

	r.ok(gate.SetStatus(COMPLETE))
	r.equal(r.q.BeforeGate() == nil && other.BeforeGate() == nil, true)
}
