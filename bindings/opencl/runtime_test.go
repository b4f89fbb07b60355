package opencl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestRelease(t *testing.T) {
	r := newRig(t, Options{})
	b := get(r.cl.NewBuffer(MEM_READ_ONLY, 4<<20, nil))
	r.equal(b.String(), "#<cl-buffer 4 MiB read-only>")
	r.ok(b.Retain())
	r.equal(get(b.Info(MEM_REFERENCE_COUNT)).Int(), 2)
	r.ok(b.Release())
	r.ok(b.ReleaseAt(Position{"job.clscript", 4, 2}))
	r.equal(b.String(), "#<cl-buffer 4 MiB read-only released>")
	r.fails(b.Release(), ErrReleased, "released at job.clscript:4:2")
	r.fails(errOf(r.q.EnqueueRead(b, 0, make([]byte, 1))), INVALID_MEM_OBJECT, "released at job.clscript:4:2")

	e, k := get(r.q.EnqueueMarker()), r.kernel("ids")
	r.ok(errors.Join(e.Release(), r.program.Release()))
	r.fails(e.Wait(t.Context()), ErrReleased, "runtime_test.go")
	out := r.ints(9, 9)
	r.ok(r.cl.Release())
	r.ok(r.launch(k, 2, out))
	r.equal(r.read(out), []int32{0, 1})
	r.equal(get(k.Info(KERNEL_PROGRAM)).Value() == r.program, true)
	r.ok(r.rt.Close())
	r.fails(r.launch(k, 2), ErrReleased, "closed")
	r.equal(len(r.rt.Live()), 0)
}

func TestUnreachableObjectsAreReleased(t *testing.T) {
	r := newRig(t, Options{})
	destroyed, most := make(chan bool, 1), 0
	r.ok(r.ints(1).OnDestroy(func() { destroyed <- true }))
	// One collection may not do: if the sweep after the last one is still looking at the buffer, that keeps it alive.
	eventually(t, "a collection released the buffer", func() bool {
		runtime.GC()
		return len(destroyed) == 1
	})
	for range 100 {
		get(r.q.EnqueueFill(get(r.cl.NewBuffer(0, 16<<20, nil)), make([]byte, 128), 0, 16<<20))
		r.rt.mu.Lock()
		most = max(most, len(r.rt.records)+len(r.rt.dying))
		r.rt.mu.Unlock()
	}
	r.equal(most < 48, true)
	kept := r.ints(1, 2)
	r.rt.Collect()
	r.equal(r.rt.Live(), []Live{{Object: r.cl}, {Object: r.q}, {Object: kept, Size: 8}})
}

func TestEventsAndCallbacks(t *testing.T) {
	r := newRig(t, Options{})
	due := make(chan func(), 10)
	r.rt.SetDispatcher(func(callback func()) { due <- callback })
	gate, host, free := get(r.cl.NewUserEvent()), []int32{0}, make(chan bool, 1)
	e, seen := get(r.q.EnqueueRead(r.ints(7), 0, Bytes(host), gate)), QUEUED
	e.AfterUse(func() { free <- true })
	r.ok(e.OnStatus(COMPLETE, func(status ExecStatus) { seen = status }))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	r.fails(r.q.Finish(ctx), context.DeadlineExceeded, "user event")
	r.equal(len(due)+len(free), 0)
	r.ok(gate.SetStatus(COMPLETE))
	r.ok(r.q.Finish(t.Context()))
	r.equal(len(due), 1)
	(<-due)()
	r.equal([]any{seen, host[0], receive(t, free)}, []any{COMPLETE, int32(7), true})
	r.fails(gate.SetStatus(COMPLETE), INVALID_OPERATION, "once")
	r.fails(e.SetStatus(COMPLETE), INVALID_EVENT)

	gate = get(r.cl.NewUserEvent())
	e = get(r.q.EnqueueBarrier(gate))
	r.ok(e.OnStatus(COMPLETE, func(status ExecStatus) { seen = status }))
	seen = QUEUED
	r.ok(gate.Release())
	receive(t, due)()
	// The driver decides whether a command fails with an event that it waits for. Intel's runs it.
	r.equal(seen <= COMPLETE, true)
}

func TestAUserEventCanFailAsSoonAsACommandWaitsForIt(t *testing.T) {
	r := newRig(t, Options{})
	for range 200 {
		q, gate := get(r.cl.NewQueue(r.device, 0)), get(r.cl.NewUserEvent())
		ended := make(chan ExecStatus, 1)
		r.ok(get(q.EnqueueBarrier(gate)).OnStatus(COMPLETE, func(status ExecStatus) { ended <- status }))
		r.ok(gate.SetStatus(-1))
		r.equal(receive(t, ended) <= COMPLETE, true)
		r.ok(q.Release())
	}
}

func TestContexts(t *testing.T) {
	r := newRig(t, Options{})
	messages, destroyed := make(chan string, 4), make(chan bool, 1)
	cl := get(r.rt.NewContextFromType(DEVICE_TYPE_GPU, ContextOptions{Platform: r.device.Platform(), OnError: func(m string) { messages <- m }}))
	r.equal(get(cl.Info(CONTEXT_DEVICES)).Objects[0] == r.device, true)
	r.equal(get(cl.Info(CONTEXT_PROPERTIES)).Ints()[0], CONTEXT_PLATFORM)
	r.equal(errOf(cl.NewBuffer(0, 0, nil)).Error(), receive(t, messages))
	r.ok(errors.Join(cl.OnDestroy(func() { destroyed <- true }), cl.Release()))
	receive(t, destroyed)

	q := get(r.cl.NewQueueWithProperties(r.device, Property{uint64(QUEUE_PROPERTIES), uint64(QUEUE_PROFILING_ENABLE)}))
	r.equal(get(q.SetFlags(t.Context(), QUEUE_PROFILING_ENABLE, false)), QUEUE_PROFILING_ENABLE)
	e := get(q.EnqueueFill(r.ints(1), []byte{0}, 0, 4))
	r.ok(errors.Join(q.Flush(), e.Wait(t.Context())))
	r.fails(errOf(e.Duration()), PROFILING_INFO_NOT_AVAILABLE)
	s := get(r.cl.NewSamplerWithProperties(Property{uint64(SAMPLER_FILTER_MODE), uint64(FILTER_LINEAR)}))
	r.equal(get(s.Info(SAMPLER_FILTER_MODE)).Value(), "CL_FILTER_LINEAR")
}

func TestChoiceOfDevice(t *testing.T) {
	kind := testDevice()
	t.Setenv("CLREPL_DEVICE", "")
	r := rig{TB: t, rt: Open(Options{})}
	defer r.rt.Close()
	cpu := get(r.rt.Device(strings.ToUpper(kind)))
	r.equal(get(r.rt.Device(cpu.Name()[1:])) == cpu, true)
	r.equal(get(r.rt.Device(strconv.Itoa(slices.Index(get(r.rt.Devices()), cpu)))) == cpu, true)
	r.fails(errOf(cpu.Platform().Devices(DEVICE_TYPE_ACCELERATOR)), DEVICE_NOT_FOUND, cpu.Name(), "Options.Device")
	absent := Open(Options{Device: "abacus"})
	defer absent.Close()
	for range 2 {
		r.fails(errOf(absent.Platforms()), DEVICE_NOT_FOUND, "abacus", cpu.Name())
	}

	parts, err := cpu.Partition(DEVICE_PARTITION_EQUALLY, 1)
	if !slices.Contains(get(cpu.Info(DEVICE_PARTITION_PROPERTIES)).Ints(), DEVICE_PARTITION_EQUALLY) {
		r.equal(err != nil, true)
		return
	}
	r.ok(err)
	part := parts[0]
	r.equal(get(part.Info(DEVICE_MAX_COMPUTE_UNITS)).Int(), 1)
	r.equal(get(part.Info(DEVICE_PARENT_DEVICE)).Value() == cpu, true)
	r.fails(errOf(cpu.Partition(DEVICE_PARTITION_EQUALLY, 0)), INVALID_VALUE)
	r.ok(errors.Join(part.Release(), cpu.Release(), cpu.Release()))
	r.equal([]bool{part.Released(), cpu.Released()}, []bool{true, false})
}

func TestDeviceInfoAgreesWithClinfo(t *testing.T) {
	r := newRig(t, Options{})
	rt := Open(Options{})
	defer rt.Close()
	rt.options.Device = ""
	index := slices.IndexFunc(get(rt.Platforms()), func(p *Platform) bool { return p.name == r.device.platform.name })
	theirs := map[string]string{}
	line := regexp.MustCompile(`(?m)^\S*\s+(CL_DEVICE_\w+|CL_DRIVER_VERSION) +(.*)$`)
	for _, m := range line.FindAllStringSubmatch(string(get(exec.Command("clinfo", "--raw", "-d", fmt.Sprint(index, ":0")).Output())), -1) {
		theirs[m[1]] = strings.Join(strings.Fields(m[2]), " ")
	}
	compared := 0
	for _, key := range KindDevice.InfoKeys() {
		want, listed := theirs[key.String()]
		// PoCL derives its memory sizes from what is free at the moment.
		if answer := key.Constant().Answer; !listed || answer == "cl_device_partition_property[]" || key == DEVICE_GLOBAL_MEM_SIZE || key == DEVICE_MAX_MEM_ALLOC_SIZE {
			continue
		}
		info := get(r.device.Info(key))
		var got string
		switch value := info.Value().(type) {
		case bool:
			got = map[bool]string{true: "CL_TRUE", false: "CL_FALSE"}[value]
		case []string:
			words := strings.Split(want, " | ")
			if key == DEVICE_DOUBLE_FP_CONFIG { // clinfo does not print this bit for doubles
				value = slices.DeleteFunc(value, func(name string) bool { return name == "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT" })
			}
			got, want = strings.Join(slices.Sorted(slices.Values(value)), " "), strings.Join(slices.Sorted(slices.Values(words)), " ")
		case []NameVersion:
			for _, v := range value {
				got += fmt.Sprintf("%s:%#x ", v.Name, v.Major<<22|v.Minor<<12|v.Patch)
			}
		default:
			if got = strings.Trim(info.String(), "[]"); strings.HasPrefix(want, "0x") {
				got = fmt.Sprintf("%#x", info.Uint())
			}
		}
		if compared++; strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%v is %q, and clinfo has %q", key, got, want)
		}
	}
	r.equal(compared > 80, true)
}

func TestAnswersHaveTheSizesOfTheirTypes(t *testing.T) {
	r := newRig(t, Options{})
	sizes := map[string]int{"cl_uint": 4, "cl_bool": 4, "cl_version": 4, "cl_ulong": 8, "size_t": 8}
	e := get(r.q.Write(t.Context(), r.ints(1), 0, []byte{1}))
	img := get(r.cl.NewImage(0, ImageFormat{RGBA, FLOAT}, ImageDesc{Type: MEM_OBJECT_IMAGE2D, Width: 1, Height: 1}, nil))
	for _, object := range []Object{r.device.platform, r.device, r.cl, r.q, e, img, r.kernel("ids"), r.program, get(r.cl.NewSampler(false, ADDRESS_NONE, FILTER_NEAREST))} {
		answered, keys := 0, slices.DeleteFunc(object.Kind().InfoKeys(), func(key InfoKey) bool { return key == PROGRAM_BINARIES || key == PROGRAM_BINARY_SIZES })
		for _, key := range keys {
			if info, err := object.Info(key); err == nil {
				if want := sizes[key.Constant().Answer]; want != 0 && len(info.Bytes) != want || info.String() == "" && len(info.Bytes) > 8 {
					t.Errorf("%v has %d bytes, and is a %s", key, len(info.Bytes), key.Constant().Answer)
				}
				answered++
			}
		}
		r.equal(2*answered > len(keys), true)
	}
	r.fails(errOf(r.device.Info(MEM_SIZE)), INVALID_VALUE, "cl_mem_info", "cl_device_info")
}

func TestAdopt(t *testing.T) {
	host := rigOn(t, inProcess(Options{Device: testDevice()}))
	buffer, k, e := host.ints(9, 9), host.kernel("ids"), get(host.q.EnqueueMarker())
	host.ok(k.SetArgs(buffer))
	guest := inProcess(Options{})
	q := get(guest.Adopt(KindQueue, get(host.q.Raw()))).(*Queue)
	host.equal(get(guest.Share(host.q)) == q, true)
	host.equal(get(guest.Share(host.cl)) == q.Context(), true)
	host.equal(get(guest.Share(e)) == get(guest.Share(e)), true)
	host.equal(get(guest.Share(buffer)).String(), buffer.String())
	host.done(q.EnqueueKernel(t.Context(), get(guest.Share(k)).(*Kernel), Range{Global: []int{2}}))
	host.fails(errOf(guest.Adopt(KindKernel, get(host.q.Raw()))), INVALID_KERNEL, "#<cl-queue")
	host.ok(guest.Close())
	host.equal(host.read(buffer), []int32{0, 1})
	host.works()
}

func TestLogAndTrace(t *testing.T) {
	var log, trace bytes.Buffer
	r := newRig(t, Options{Log: &log, Trace: &trace})
	r.q = get(r.cl.NewQueue(r.device, 0))
	r.equal(get(r.q.Info(QUEUE_PROPERTIES)).Int(), 0)
	r.works()
	r.ok(r.rt.Close())
	for _, want := range []string{"clBuildProgram(", "size=8", "clSetKernelArg(#<cl-kernel saxpy>, 2, #<cl-buffer 8 bytes read-write>) = CL_SUCCESS\n",
		"clEnqueueNDRangeKernel(#<cl-kernel saxpy>, global=2) = CL_SUCCESS\n", "CL_QUEUE_PROPERTIES"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &log)
		}
	}
	var file struct {
		TraceEvents []struct {
			Name, Cat, Ph string
			Dur           float64
		}
	}
	r.ok(json.Unmarshal(trace.Bytes(), &file))
	var spans []string
	for _, e := range file.TraceEvents {
		if e.Ph == "X" && e.Dur > 0 {
			spans = append(spans, e.Cat+" "+e.Name)
		}
	}
	r.equal(spans, []string{"build BuildProgram", "kernel saxpy", "transfer ReadBuffer"})
}

func TestCloseLeavesNothing(t *testing.T) {
	cycle := func() {
		r := rigOn(t, Open(Options{Device: testDevice()}))
		free := make(chan bool, 2)
		b := get(r.cl.NewBuffer(MEM_USE_HOST_PTR, 4, make([]byte, 4)))
		b.AfterUse(func() { free <- true })
		get(r.q.EnqueueRead(b, 0, make([]byte, 4), get(r.cl.NewUserEvent()))).AfterUse(func() { free <- true })
		r.ok(r.rt.Close())
		receive(t, free)
		receive(t, free)
	}
	cycle()
	goroutines, files := runtime.NumGoroutine(), len(get(os.ReadDir("/dev/fd")))
	for range 5 {
		cycle()
	}
	eventually(t, "goroutines and files go", func() bool {
		return runtime.NumGoroutine() <= goroutines && len(get(os.ReadDir("/dev/fd"))) <= files
	})
}
