package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/stdlib/cl"
)

// A gauge is something that must stay flat.
type gauge struct {
	name     string
	value    int
	slack    int // the growth that is noise
	ofWorker bool
}

type sample []gauge

func (s sample) String() string {
	var parts []string
	for _, g := range s {
		parts = append(parts, fmt.Sprint(g.name, " ", g.value))
	}
	return strings.Join(parts, ", ")
}

// measure takes a sample once the device is idle and garbage is gone.
func (s *soak) measure() (sample, error) {
	if err := s.take(step{name: "settle"}); err != nil {
		return nil, err
	}
	rt := cl.Runtime(s.in)
	if err := rt.Finish(context.Background()); err != nil {
		return nil, err
	}
	for range 3 { // what one collection releases may have held more
		rt.Collect()
		time.Sleep(100 * time.Millisecond)
	}
	debug.FreeOSMemory()
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	self, workers := usageOf("self"), children()
	if self.residentMiB == 0 {
		return nil, errors.New("/proc says nothing of this process")
	}
	live, others := map[opencl.Kind]int{}, 0
	for _, each := range rt.Live() {
		kind := each.Object.Kind()
		if live[kind]++; kind != opencl.KindProgram && kind != opencl.KindKernel {
			others++
		}
	}
	const programsKept = 512 // by opencl/lab, with their kernels
	now := sample{
		{"heap KiB", int(heap.HeapAlloc >> 10), 2048, false},
		{"resident MiB", self.residentMiB, 64, false},
		{"files", self.files, 2, false},
		{"goroutines", runtime.NumGoroutine(), 2, false},
		{"threads", self.threads, 8, false},
		{"programs", live[opencl.KindProgram], programsKept, false},
		{"other objects", others, 40, false}, // events are collected 32 at a time
		{"children", len(workers), 0, false},
	}
	if s.isolate && len(workers) > 0 {
		worker := usageOf(workers[0])
		now = append(now, gauge{"worker MiB", worker.residentMiB, 64, true}, gauge{"worker files", worker.files, 2, true})
	}
	return now, nil
}

// growth compares the last sample with the one after warming up, or for the worker with the first of its last life.
func growth(warm, calm, last sample) (err error) {
	for i, g := range last {
		before := warm[i].value
		if g.ofWorker {
			before = calm[i].value
		}
		if g.value > before+g.slack {
			err = errors.Join(err, fmt.Errorf("%s grew from %d to %d", g.name, before, g.value))
		}
	}
	return err
}

type usage struct{ residentMiB, threads, files int }

func usageOf(process string) usage {
	status, _ := os.ReadFile("/proc/" + process + "/status")
	field := func(name string) int {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		number, _ := strconv.Atoi(strings.Fields(rest + " 0")[0])
		return number
	}
	files, _ := os.ReadDir("/proc/" + process + "/fd")
	return usage{field("VmRSS") >> 10, field("Threads"), len(files)}
}

func children() (pids []string) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list) // the thread may have ended
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}
