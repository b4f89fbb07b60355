package profile

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Peak is the most that a device has been seen to do in a second.
type Peak struct {
	Device      string  `json:"device"`
	Driver      string  `json:"driver"`
	Bytes       float64 `json:"bytes_per_second"`
	LocalBytes  float64 `json:"local_bytes_per_second"` // 0 on a CPU, where local memory is nothing special
	Flops       float64 `json:"flops"`
	DoubleFlops float64 `json:"double_flops"` // 0 without doubles
}

const peaksVersion = 1

type peaksFile struct {
	Version int    `json:"version"`
	Peaks   []Peak `json:"peaks"`
}

// peakOf gives the peak from the file at path. If it is not there, it is measured and added. The file only saves
// time, so a failure to read or write it costs no more than that. An empty path is no file.
func peakOf(s *device.Session, path string) (Peak, error) {
	var file peaksFile
	text, _ := os.ReadFile(path)
	if json.Unmarshal(text, &file) != nil {
		file.Peaks = nil
	}
	isThis := func(p Peak) bool { return p.Device == s.Name && p.Driver == s.Driver && p.Bytes > 0 && p.Flops > 0 }
	if at := slices.IndexFunc(file.Peaks, isThis); at >= 0 && file.Version == peaksVersion {
		return file.Peaks[at], nil
	}
	peak, err := measurePeak(s)
	if err != nil || path == "" || file.Version > peaksVersion {
		return peak, err
	}
	text, err = json.MarshalIndent(peaksFile{peaksVersion, append(file.Peaks, peak)}, "", " ")
	if err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = atomicfile.WriteBytes(path, 0o666, append(text, '\n'))
	}
	return peak, err
}

const (
	chains, turns = 8, 1024

	copySource = `kernel void peak(global const uint4 *from, global uint4 *to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}`
	// The chains do not wait for each other, and each is as wide as the device's vectors.
	arithmeticSource = `#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#define START(c) T x##c = a + (T)(c);
#define STEP(c) x##c = x##c * a + a;
#define ADD(c) + x##c
kernel void peak(global const T *from, global T *to) {
  T a = from[get_global_id(0)];
  EACH(START)
#pragma unroll 16
  for (int i = 0; i < TURNS; i++) { EACH(STEP) }
  to[get_global_id(0)] = a EACH(ADD);
}`
	localSource = `kernel void peak(global const float *from, global float *to) {
  volatile local float tile[GROUP + TURNS];
  int at = get_local_id(0);
  for (int i = at; i < GROUP + TURNS; i += GROUP) tile[i] = from[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
#pragma unroll 32
  for (int i = 0; i < TURNS; i++) sum += tile[at + i];
  to[get_global_id(0)] = sum;
}`
)

func measurePeak(s *device.Session) (peak Peak, err error) {
	const uint4Size, floatSize = 16, 4
	peak.Device, peak.Driver = s.Name, s.Driver
	size, err := s.PastCaches()
	if err != nil {
		return peak, err
	}
	seconds, err := fastest(s, copySource, "", size, device.Range{Global: []int{size / uint4Size}})
	if err != nil {
		return peak, err
	}
	peak.Bytes = 2 * float64(size) / seconds
	if peak.Flops, err = peakFlops(s, dtype.Float, opencl.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT); err != nil {
		return peak, err
	}
	if s.HasDouble {
		if peak.DoubleFlops, err = peakFlops(s, dtype.Double, opencl.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE); err != nil {
			return peak, err
		}
	}
	if s.IsCPU {
		return peak, nil
	}
	group := min(256, s.MaxGroupSize)
	r := device.Range{Global: []int{itemsToFill(s) / group * group}, Local: []int{group}}
	seconds, err = fastest(s, localSource, fmt.Sprintf("-D GROUP=%d", group), floatSize*r.Global[0], r)
	peak.LocalBytes = floatSize * turns * float64(r.Global[0]) / seconds
	return peak, err
}

// itemsToFill is enough work-items to keep every compute unit busy for many rounds.
func itemsToFill(s *device.Session) int {
	if s.IsCPU {
		return 2048 * s.ComputeUnits
	}
	return 32768 * s.ComputeUnits
}

func peakFlops(s *device.Session, scalar dtype.Scalar, width opencl.InfoKey) (float64, error) {
	answer, err := s.Device.Info(width)
	if err != nil {
		return 0, err
	}
	lanes, name := max(answer.Int(), 1), scalar.Type().Name
	if lanes > 1 {
		name = fmt.Sprint(name, lanes)
	}
	items := itemsToFill(s)
	seconds, err := fastest(s, arithmeticSource, "-D T="+name, items*lanes*scalar.Size(),
		device.Range{Global: []int{items}})
	return 2 * chains * turns * float64(lanes) * float64(items) / seconds, err
}

// fastest gives the seconds of the best of several runs of a kernel over two arrays of so many bytes.
func fastest(s *device.Session, source, options string, size int, r device.Range) (float64, error) {
	const runs = 8
	options = fmt.Sprintf("-w -D TURNS=%d %s", turns, options)
	program, err := s.Build(device.Source{Name: "peak", Text: source, Options: options, Trusted: true})
	if err != nil {
		return 0, err
	}
	kernel, err := program.KernelWith("peak", []device.Param{{Kind: device.ArrayParam}, {Kind: device.ArrayParam}})
	if err != nil {
		return 0, err
	}
	args := make([]device.Arg, 2)
	for i := range args {
		if args[i].Array, err = s.Zeros(dtype.UChar.Type(), dtype.Shape{size}); err != nil {
			return 0, err
		}
		defer args[i].Array.Free()
	}
	best := math.Inf(1)
	for range runs {
		timing, err := s.Host.Time(func() error { return kernel.Launch(r, args) })
		if err != nil {
			return 0, err
		}
		best = min(best, max(timing.Best(), 1).Seconds())
	}
	return best, nil
}
