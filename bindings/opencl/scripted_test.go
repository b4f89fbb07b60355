package opencl

import (
	"bytes"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// scripted is the real driver, except that it claims a version and can run out of memory.
type scripted struct {
	driver.Driver
	t       *testing.T
	version Version
	room    int // buffers that can still be made
	calls   atomic.Int64
	// argInfoLog, if set, is the log with which a build that asks for argument info fails.
	argInfoLog string
}

func scriptedRig(t *testing.T, version Version, room int) (*rig, *scripted) {
	rt, s := inProcess(Options{Device: testDevice()}), &scripted{t: t, version: version, room: room}
	rt.connect = func() (_ driver.Driver, err error) {
		s.Driver, err = rt.connectNative()
		return s, err
	}
	return rigOn(t, rt), s
}

func (s *scripted) Call(fn driver.Func, args []driver.Arg) (driver.Result, error) {
	if fn != driver.Flush { // which comes by the clock
		s.calls.Add(1)
	}
	if Version(fn.Since()) > s.version {
		s.t.Errorf("%v was called in OpenCL %v", fn, s.version)
	}
	switch {
	case fn == driver.GetPlatformInfo && InfoKey(args[1].Word) == PLATFORM_VERSION:
		copy(args[3].Data, "OpenCL "+s.version.String()+" scripted")
		driver.Values[int](args[4].Data)[0] = 32
		return driver.Result{}, nil
	case fn == driver.GetDeviceInfo && InfoKey(args[1].Word).Constant().Since > s.version:
		return driver.Result{Status: int32(INVALID_VALUE)}, nil
	case s.argInfoLog != "" && fn == driver.BuildProgram && bytes.Contains(args[3].Data, []byte("-cl-kernel-arg-info")):
		return driver.Result{Status: int32(BUILD_PROGRAM_FAILURE)}, nil
	case s.argInfoLog != "" && fn == driver.GetProgramBuildInfo && InfoKey(args[2].Word) == PROGRAM_BUILD_LOG:
		copy(args[4].Data, s.argInfoLog)
		driver.Values[int](args[5].Data)[0] = len(s.argInfoLog)
		return driver.Result{}, nil
	case fn == driver.CreateBuffer && s.room == 0:
		return driver.Result{Status: int32(MEM_OBJECT_ALLOCATION_FAILURE)}, nil
	case fn == driver.CreateBuffer:
		s.room--
	case fn == driver.ReleaseMemObject:
		s.room++
	case fn == driver.EnqueueWaitForEvents: // PoCL's ends the process
		return s.Driver.Call(driver.EnqueueBarrierWithWaitList, append(args, driver.Arg{}))
	}
	return s.Driver.Call(fn, args)
}

func (s *scripted) Launch(l *driver.Launch) (driver.Result, error) {
	s.calls.Add(1)
	return s.Driver.Launch(l)
}

func TestOpenCL11(t *testing.T) {
	r, _ := scriptedRig(t, 11, 100)
	r.works()
	r.done(r.q.EnqueueBarrier(get(r.q.EnqueueMarker())))
	img := get(r.cl.NewImage(0, ImageFormat{RGBA, FLOAT}, ImageDesc{Type: MEM_OBJECT_IMAGE2D, Width: 3, Height: 2}, nil))
	r.equal(get(img.Info(IMAGE_WIDTH)).Int(), 3)
	r.fails(errOf(r.cl.NewSVM(0, 4, 0)), errors.ErrUnsupported, "clSVMAlloc", "needs OpenCL 2.0", "has 1.1")
	r.fails(errOf(r.q.EnqueueFill(r.ints(1), []byte{0}, 0, 4)), errors.ErrUnsupported, "1.2", "1.1")
	r.fails(errOf(r.device.Info(DEVICE_SVM_CAPABILITIES)), errors.ErrUnsupported, "CL_DEVICE_SVM_CAPABILITIES needs OpenCL 2.0")
	r.fails(r.launch(r.kernel("ids"), 1), INVALID_KERNEL_ARGS, "argument 0 of ids is not set")
}

func TestBuildWithoutArgumentInfo(t *testing.T) {
	r, s := scriptedRig(t, 30, 0)
	p := get(r.cl.NewProgram("kernel void nothing(void) {}"))
	s.argInfoLog = "another failure"
	r.fails(p.Build(t.Context(), BuildOptions{}), BUILD_PROGRAM_FAILURE)
	s.argInfoLog = "ptxas application ptx input, line 27; fatal   : Parsing error near '}': syntax error" // NVIDIA's
	r.ok(p.Build(t.Context(), BuildOptions{}))
	r.equal(get(p.NewKernel("nothing")).NumArgs(), 0)
}

func TestOutOfMemory(t *testing.T) {
	r, _ := scriptedRig(t, 30, 2)
	for i := range int32(10) {
		r.equal(get(r.ints(i).Info(MEM_SIZE)).Int(), 4)
	}
	a, b := r.ints(1), r.ints(2)
	r.fails(errOf(r.cl.NewBuffer(0, 4, nil)), MEM_OBJECT_ALLOCATION_FAILURE, "out of memory")
	r.equal(append(r.read(a), r.read(b)...), []int32{1, 2})
}

func TestLaunchIsOneCallAndAllocatesNothing(t *testing.T) {
	r, s := scriptedRig(t, 30, 100)
	launch := r.launcher(true)
	launch()
	r.rt.Collect()
	s.calls.Store(0)
	r.equal(testing.AllocsPerRun(99, launch), 0.0)
	r.equal(s.calls.Load() <= 102, true) // a collection may release events in a call of its own
}

func TestFillThatNVIDIAGetsWrongIsRefused(t *testing.T) {
	r := newRig(t, Options{})
	b := r.ints(1, 2)
	r.q.platform.name = "NVIDIA CUDA"
	r.fails(errOf(r.q.EnqueueFill(b, []byte{0}, 1<<31-4, 8)), errors.ErrUnsupported, "from 2 GiB")
	r.done(r.q.EnqueueFill(b, []byte{0}, 4, 4))
	r.equal(r.read(b), []int32{1, 0})
}
