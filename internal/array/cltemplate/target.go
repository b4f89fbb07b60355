package cltemplate

import (
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
)

// What the kernels for GPUs may assume. A device with less gets the serial kernels, which assume nothing.
const (
	GroupSize   = 256
	localMemory = 32 << 10 // the least that OpenCL 1.2 allows
)

// Hopper is the compute capability of the H100.
const Hopper = 90

// hopperLocalMemory is more than the driver reports, and leaves room for two work-groups on a compute unit.
const hopperLocalMemory = 112 << 10

// A Target is what an algorithm knows of a device when it chooses its kernels.
type Target struct {
	// Serial asks for the kernels in which a work-group is one work-item that loops, as suits a CPU.
	Serial bool
	// Units is the number of work-groups that can run at once, at the least.
	Units int
	// VectorBytes is the width of a CPU's vector registers.
	VectorBytes int
	// LocalMemory is the bytes that a work-group may have.
	LocalMemory int
	// PTX is the compute capability, such as 90, of a device whose driver takes inline PTX. It is 0 for the rest.
	PTX int
	// HopperOnly says that [Source.AllowHopper] may be used, and that one work-group may have all of a compute unit's
	// local memory, which is twice LocalMemory.
	HopperOnly bool
}

// Target describes the device of s.
func (e *Engine) Target(s *device.Session) (Target, error) {
	if t, known := e.targets[s]; known {
		return t, nil
	}
	t, err := describe(s)
	if err != nil {
		return t, err
	}
	if e.Retarget != nil {
		e.Retarget(&t)
	}
	if e.targets == nil {
		e.targets = map[*device.Session]Target{}
	}
	e.targets[s] = t
	return t, nil
}

func describe(s *device.Session) (Target, error) {
	floats, err := s.Device.Info(opencl.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)
	if err != nil {
		return Target{}, err
	}
	t := Target{
		Serial:      s.ActsAsCPU() || s.MaxGroupSize < GroupSize || s.LocalMemory < localMemory,
		Units:       s.ComputeUnits,
		VectorBytes: min(max(4*floats.Int(), 16), 64),
		LocalMemory: s.LocalMemory,
	}
	if !s.Quirks.TakesPTX {
		return t, nil
	}
	major, err := s.Device.Info(opencl.DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
	if err != nil {
		return Target{}, err
	}
	minor, err := s.Device.Info(opencl.DEVICE_COMPUTE_CAPABILITY_MINOR_NV)
	if err != nil {
		return Target{}, err
	}
	t.PTX = 10*major.Int() + minor.Int()
	if t.PTX == Hopper && s.Quirks.AllowsLargeLocalArrays {
		t.LocalMemory, t.HopperOnly = hopperLocalMemory, true
	}
	return t, nil
}
