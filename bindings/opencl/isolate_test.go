package opencl

import (
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"
)

// crash runs a kernel that writes far out of range.
func (r *rig) crash(poke *Kernel) error {
	if err := r.launch(poke, 1, r.ints(0), 1<<45); err != nil {
		return err
	}
	return r.q.Finish(r.Context())
}

func TestCrashAndRecovery(t *testing.T) {
	r := newRig(t, Options{Isolate: true})
	x, y, k, linked := r.floats(1, 2), r.floats(10, 20), r.kernel("saxpy"), r.linked()
	r.ok(r.launch(k, 2, 2, x, y))
	complete := get(r.q.Read(t.Context(), y, 0, make([]byte, 8)))
	mapping, mapped, err := r.q.EnqueueMap(r.ints(7), MAP_READ, 0, 4)
	r.done(mapped, err)
	statuses := make(chan ExecStatus, 1)
	if r.device.Type() == DEVICE_TYPE_CPU {
		r.ok(get(r.cl.NewUserEvent()).OnStatus(COMPLETE, func(s ExecStatus) { statuses <- s }))
	} else {
		statuses <- statusLost
	}

	r.fails(r.crash(r.kernel("poke")), ErrCrashed, "with the kernel poke in flight", "Options.Check")
	r.equal(receive(t, statuses), statusLost)
	r.equal(Values[int32](mapping.Bytes()), []int32{7})
	r.fails(errOf(r.q.EnqueueUnmap(mapping)), ErrLost)
	r.fails(errOf(ReadAll[float32](t.Context(), r.q, y)), ErrLost, "contents")
	r.fails(r.launch(k, 2), ErrLost, "*x")
	r.done(r.q.EnqueueWrite(x, 0, Bytes([]float32{1, 2}), complete))
	r.done(r.q.EnqueueWrite(y, 4, Bytes([]float32{200})))
	r.fails(r.launch(k, 2), ErrLost, "*y")
	r.done(r.q.EnqueueFill(y, Bytes([]float32{100}), 0, 4))
	r.equal(y.Lost(), false)
	r.ok(r.launch(k, 2))
	r.equal(get(ReadAll[float32](t.Context(), r.q, y)), []float32{102, 204})
	out := r.ints(0)
	r.ok(r.launch(linked, 1, out))
	r.equal(r.read(out), []int32{7})
	r.fails(errOf(out.Raw()), errors.ErrUnsupported)
}

func TestCancellationStopsAKernel(t *testing.T) {
	r := newRig(t, Options{Isolate: true})
	spin, kept := r.kernel("spin"), r.ints(5)
	r.equal(r.rt.Interrupt(), false)
	r.equal(r.read(kept), []int32{5})
	r.ok(r.launch(spin, 1, r.ints(0)))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	r.fails(errOf(ReadAll[int32](ctx, r.q, kept)), context.DeadlineExceeded, "stopped with the kernel spin in flight")
	r.equal(kept.Lost(), true)
	r.ok(kept.Discard())
	r.ok(r.launch(r.kernel("ids"), 1, kept))
	r.equal(r.read(kept), []int32{0})

	r.ok(r.launch(spin, 1, r.ints(0)))
	r.equal(r.rt.Interrupt(), true)
	r.works()
}

// TestLongKernelIsStopped suits a shared GPU too, because the kernel would end by itself.
func TestLongKernelIsStopped(t *testing.T) {
	r := newRig(t, Options{Isolate: true})
	k := get(r.build("kernel void slow(global float *x, long n) { float v = *x; while (n--) v = v * 0.5f + 1; *x = v; }", BuildOptions{}).NewKernel("slow"))
	x := r.floats(1)
	r.ok(r.launch(k, 1, x, 8_000_000_000))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	start := time.Now()
	r.fails(errOf(ReadAll[float32](ctx, r.q, x)), context.DeadlineExceeded, "stopped with the kernel slow in flight")
	t.Log("stopped after", time.Since(start))
	r.works()
	t.Log("working again after", time.Since(start))
}

func children() (all []byte) {
	for _, task := range get(os.ReadDir("/proc/self/task")) {
		pids, _ := os.ReadFile("/proc/self/task/" + task.Name() + "/children") // the thread may have ended
		all = append(all, pids...)
	}
	return all
}

func crashLoop(r *rig, more func() bool) {
	poke := r.kernel("poke")
	r.fails(r.crash(poke), ErrCrashed, "SIGSEGV")
	goroutines, files := runtime.NumGoroutine(), len(get(os.ReadDir("/dev/fd")))
	for more() {
		r.fails(r.crash(poke), ErrCrashed, "SIGSEGV")
	}
	eventually(r, "goroutines, files and processes go", func() bool {
		return runtime.NumGoroutine() <= goroutines && len(get(os.ReadDir("/dev/fd"))) <= files && len(children()) == 0
	})
	r.works()
}

func TestCrashesLeakNothing(t *testing.T) {
	n := 0
	crashLoop(newRig(t, Options{Isolate: true}), func() bool { n++; return n <= 5 })
}

// Run with -benchtime 200x.
func BenchmarkCrashAndRestart(b *testing.B) {
	crashLoop(newRig(b, Options{Isolate: true}), b.Loop)
	reportPeakMemory(b)
}

func TestKilledWorker(t *testing.T) {
	r := newRig(t, Options{Isolate: true})
	pids := children()
	r.ok(get(os.FindProcess(get(strconv.Atoi(string(pids[:len(pids)-1]))))).Kill())
	r.fails(r.q.Finish(t.Context()), ErrCrashed, "was killed (SIGKILL)")
	r.works()
}

func TestRemoteErrors(t *testing.T) {
	r := rig{TB: t}
	platforms := func(server string) error {
		rt := Open(Options{Remote: []string{server}})
		defer rt.Close()
		return errOf(rt.Platforms())
	}
	r.fails(platforms("nowhere"), INVALID_VALUE, "HOST:PORT")
	listener := get(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	r.ok(listener.Close())
	r.fails(platforms(address), DEVICE_NOT_AVAILABLE, address, "cannot be reached")
	r.equal(get(remoteEnvironment([]string{"a:1", "b:2/3"})),
		[]string{"POCL_DEVICES=remote remote", "POCL_REMOTE0_PARAMETERS=a:1/0", "POCL_REMOTE1_PARAMETERS=b:2/3"})
}
