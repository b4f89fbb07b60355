package opencl

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"testing"
)

// launcher returns a function that sets three arguments and launches.
func (r *rig) launcher(withEvent bool) func() {
	k, ctx, a := r.kernel("saxpy"), r.Context(), []float32{0}
	x, y := r.floats(make([]float32, 64)...), r.floats(make([]float32, 64)...)
	check := func(err error) { get(0, err) }
	return func() {
		a[0], x, y = a[0]+1, y, x
		check(k.SetArgValue(0, "float", Bytes(a)))
		check(k.SetArgObject(1, x))
		check(k.SetArgObject(2, y))
		if withEvent {
			check(get(r.q.EnqueueKernel(ctx, k, Range{Global: []int{64}})).ReleaseAt(Position{}))
		} else {
			check(r.q.Launch(ctx, k, Range{Global: []int{64}}))
		}
	}
}

func inBothModes(b *testing.B, run func(*testing.B, *rig)) {
	options := Options{Device: testDevice()}
	plain := func(r *rig) *rig {
		r.q = get(r.cl.NewQueue(r.device, 0))
		return r
	}
	b.Run("in-process", func(b *testing.B) { run(b, plain(rigOn(b, inProcess(options)))) })
	b.Run("isolated", func(b *testing.B) { run(b, plain(newRig(b, Options{Isolate: true}))) })
}

func benchmarkLaunch(b *testing.B, withEvent bool) {
	inBothModes(b, func(b *testing.B, r *rig) {
		launch := r.launcher(withEvent)
		launch()
		r.ok(r.q.Finish(b.Context()))
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			if launch(); i%100 == 99 {
				r.ok(r.q.Finish(b.Context()))
			}
		}
	})
}

func BenchmarkLaunch(b *testing.B)          { benchmarkLaunch(b, false) }
func BenchmarkLaunchWithEvent(b *testing.B) { benchmarkLaunch(b, true) }

func benchmarkTransfer(b *testing.B, write bool) {
	inBothModes(b, func(b *testing.B, r *rig) {
		host := make([]byte, 64<<20)
		for i := range host {
			host[i] = byte(i)
		}
		buffer, transfer := get(NewBufferFrom(r.cl, 0, host)), r.q.Read
		if write {
			transfer = r.q.Write
		}
		get(transfer(b.Context(), buffer, 0, host))
		b.SetBytes(int64(len(host)))
		for b.Loop() {
			get(transfer(b.Context(), buffer, 0, host))
		}
	})
}

func BenchmarkWrite64MiB(b *testing.B) { benchmarkTransfer(b, true) }
func BenchmarkRead64MiB(b *testing.B)  { benchmarkTransfer(b, false) }

func BenchmarkLongKernel(b *testing.B) {
	inBothModes(b, func(b *testing.B, r *rig) {
		k := get(r.build("kernel void f(global float *x) { float v = *x; for (int i = 0; i < 20000000; i++) v = v * 0.5f + 1; *x = v; }",
			BuildOptions{}).NewKernel("f"))
		r.ok(errors.Join(r.launch(k, 1, r.floats(1)), r.q.Finish(b.Context())))
		for b.Loop() {
			r.ok(errors.Join(r.launch(k, 1), r.q.Finish(b.Context())))
		}
	})
}

func reportPeakMemory(b *testing.B) {
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		b.ReportMetric(get(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64))/1024, "peak-MiB")
	}
}

// Run with -benchtime 10000x.
func BenchmarkDroppedBuffers(b *testing.B) {
	r := newRig(b, Options{})
	for b.Loop() {
		get(r.q.EnqueueFill(get(r.cl.NewBuffer(0, 16<<20, nil)), make([]byte, 128), 0, 16<<20))
	}
	r.ok(r.q.Finish(b.Context()))
	reportPeakMemory(b)
}

// Run with -benchtime 1000000x.
func BenchmarkDroppedEvents(b *testing.B) {
	r := newRig(b, Options{})
	for b.Loop() {
		get(r.q.EnqueueMarker())
	}
	reportPeakMemory(b)
}
