package cltemplate

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/array/device"
)

//go:embed prelude.cl
var prelude string

// Source is the text of a program while it is put together. It starts with prelude.cl.
type Source struct {
	strings.Builder
	Name      string // for the trace and for findings
	options   string
	forHopper bool
}

func newSource(s *device.Session) *Source {
	source := &Source{options: "-w"}
	if s.HasDouble {
		source.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	source.WriteString(prelude)
	return source
}

// Define gives a macro a new value. A bool becomes 0 or 1.
func (s *Source) Define(name string, value any) {
	switch value {
	case true:
		value = 1
	case false:
		value = 0
	}
	bare, _, _ := strings.Cut(name, "(")
	fmt.Fprintf(s, "#undef %s\n#define %s %v\n", bare, name, value)
}

// LimitRegisters bounds the registers of a work-item on a device that takes PTX, so that more work-groups run at once.
// It must come before the kernels. They then state no size of group, as the driver would ignore the limit.
func (s *Source) LimitRegisters(count int) {
	s.options += fmt.Sprint(" -cl-nv-maxrregcount=", count)
	s.Define("KERNEL", "kernel void")
}

// AllowHopper defines HOPPER_ONLY, a string that goes before each instruction that only [Hopper] has. If the driver
// will not have those, the launch fails with [device.ErrNoHopper], and the target then says so.
func (s *Source) AllowHopper() {
	s.forHopper = true
	s.Define("HOPPER_ONLY", strconv.Quote(device.HopperOnly))
}
