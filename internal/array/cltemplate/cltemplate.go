// Package cltemplate builds and launches the kernels of fixed algorithms, such as the matrix product, the Fourier
// transform and the sort. It knows no Lisp.
//
// An algorithm keeps its kernels as templates, which are files of OpenCL C that leave some macros undefined. For each
// call it looks at the [Target] and at its operands, and fills in a small struct of choices, such as the types and the
// size of a tile. That struct is a [Program]: it can write the macros, and it is the key under which an [Engine] keeps
// the build. Whatever is not in it, such as lengths and strides, is an argument.
//
// All kernels take their parameters in one order: a struct of longs, the arrays that they write, and the arrays that
// they only read. An array is passed as its whole buffer, so the struct holds the offsets.
package cltemplate

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/internal/array/device"
)

// A Program is a comparable value with all that some source depends on.
type Program interface {
	WriteSource(*Source)
}

// An Engine keeps the kernels that it has built. Its zero value is ready, for one goroutine at a time.
type Engine struct {
	// Retarget lets a test run the kernels that are meant for another kind of device.
	Retarget func(*Target)
	// Checked has checked mode simulate these kernels too, which otherwise it trusts.
	Checked bool

	kernels map[kernelKey]*device.Kernel
	targets map[*device.Session]Target
}

type kernelKey struct {
	session *device.Session
	program Program
	name    string
}

// maxKernels bounds what a script can make an Engine hold, such as by transforms of ever new lengths.
const maxKernels = 1024

// A Launch is one run of a kernel, in one dimension.
type Launch struct {
	Program           Program
	Kernel            string
	Groups, GroupSize int
	Numbers           []int           // the fields of the first parameter
	Outputs, Inputs   []*device.Array // nil is a null pointer
}

// Run queues a launch, and builds its program if this is the first use.
func (e *Engine) Run(s *device.Session, l Launch) error {
	kernel, err := e.kernel(s, l)
	if err != nil {
		return err
	}
	args := []device.Arg{device.Longs(l.Numbers...)}
	for _, a := range l.Outputs {
		args = append(args, device.Arg{Array: a, Whole: true})
	}
	for _, a := range l.Inputs {
		args = append(args, device.Arg{Array: a, Whole: true})
	}
	return kernel.Launch(device.Range{Global: []int{l.Groups * l.GroupSize}, Local: []int{l.GroupSize}}, args)
}

func (e *Engine) kernel(s *device.Session, l Launch) (*device.Kernel, error) {
	key := kernelKey{s, l.Program, l.Kernel}
	if kernel := e.kernels[key]; kernel != nil {
		return kernel, nil
	}
	source := newSource(s)
	l.Program.WriteSource(source)
	program, err := s.Build(device.Source{
		Name: source.Name, Text: source.String(), Options: source.options,
		Trusted: !e.Checked, ForHopper: source.forHopper,
	})
	if errors.Is(err, device.ErrNoHopper) {
		target := e.targets[s]
		target.HopperOnly = false
		e.targets[s] = target
	}
	if err != nil {
		return nil, err
	}
	kernel, err := program.KernelWith(l.Kernel, l.params())
	if err != nil {
		return nil, err
	}
	if e.kernels == nil || len(e.kernels) >= maxKernels {
		e.kernels = map[kernelKey]*device.Kernel{}
	}
	e.kernels[key] = kernel
	return kernel, nil
}

// params describes the kernel's parameters, which saves asking the driver.
func (l Launch) params() []device.Param {
	params := []device.Param{{Name: "the layout"}}
	for range l.Outputs {
		params = append(params, device.Param{Name: "the result", Kind: device.ArrayParam})
	}
	for i := range l.Inputs {
		name := fmt.Sprint("operand ", i+1)
		params = append(params, device.Param{Name: name, Kind: device.ArrayParam, ReadOnly: true})
	}
	return params
}
