package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Evaluate returns the values of integer expressions of OpenCL C, such as "sizeof(real)" or "TILE", as they are at
// the end of the program's source with the options of its build. Each is converted to OpenCL C's int, so only its
// low 32 bits are kept. New expressions take one more build, and a launch in a queue of its own. The error has
// [errors.ErrUnsupported] if the compiler refuses an expression, or if the program was not made by [Program.Build]
// from source.
func (p *Program) Evaluate(ctx context.Context, expressions ...string) ([]int, error) {
	c := p.rt.begin(driver.BuildProgram)
	defer c.end()
	c.platform = p.platform
	if p.refs == 0 && p.holds == 0 { // While it has kernels, the program lives on after its release.
		c.check("", &p.handle)
	}
	unknown := slices.DeleteFunc(slices.Clone(expressions), func(expression string) bool {
		_, known := p.values[expression]
		return known
	})
	if len(unknown) > 0 {
		c.evaluate(ctx, p, unknown)
	}
	if c.err != nil {
		return nil, c.err
	}
	values := make([]int, len(expressions))
	for i, expression := range expressions {
		values[i] = p.values[expression]
	}
	return values, nil
}

// evaluate adds the values of expressions to p's.
func (c *call) evaluate(ctx context.Context, p *Program, expressions []string) {
	r := c.recipeOf(p)
	if p.source == "" || r == nil || r.fn != driver.BuildProgram {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "only a program that was built from source can be asked")
	}
	if c.err != nil {
		return
	}
	device := slices.Concat(r.options.Devices, p.devices)[0]
	probe := &probe{
		driver: c.driver, context: c.current(&p.context.handle), device: c.current(&device.handle),
		source: p.prelude + p.source + probeKernel(expressions), options: r.options,
		values: make([]int32, len(expressions)),
	}
	if c.err != nil {
		return
	}
	c.used = append(c.used, &p.handle)
	built := p.built
	endQuiet := c.quietCompiler()
	abandoned := c.meanwhile(ctx, probe.run)
	endQuiet()
	switch {
	case abandoned != nil:
		return
	case Status(probe.status) == BUILD_PROGRAM_FAILURE:
		c.failWith(BUILD_PROGRAM_FAILURE, errors.ErrUnsupported, "the compiler refuses one of the expressions")
	case p.built != built:
		c.fail(INVALID_OPERATION, "the program was built again meanwhile")
	}
	c.accept(driver.Result{Status: probe.status}, probe.err)
	if c.err != nil {
		return
	}
	if p.values == nil {
		p.values = map[string]int{}
	}
	for i, expression := range expressions {
		p.values[expression] = int(probe.values[i])
	}
}

// probeKernel is source for a kernel that stores the values of expressions.
func probeKernel(expressions []string) string {
	var text strings.Builder
	// A warning here must not fail a build with -Werror. NVIDIA's driver would keep -w for all later builds.
	text.WriteString("\n\n#pragma clang diagnostic ignored \"-Weverything\"\n")
	for _, extension := range []string{"cl_khr_fp64", "cl_khr_fp16"} {
		fmt.Fprintf(&text, "#ifdef %s\n#pragma OPENCL EXTENSION %[1]s : enable\n#endif\n", extension)
	}
	text.WriteString("__kernel void clrepl_probe(__global int *clrepl_values) {\n")
	for i, expression := range expressions {
		fmt.Fprintf(&text, "  clrepl_values[%d] = (%s);\n", i, expression)
	}
	return text.String() + "}\n"
}

// A probe builds and runs a [probeKernel]. It calls the driver directly, so that it needs no lock, shows in no log or
// trace, and can clean up after a caller who has stopped waiting.
type probe struct {
	driver          driver.Driver
	context, device driver.Arg
	source          string
	options         BuildOptions

	values []int32
	status int32 // of the first call that failed
	err    error
}

func (p *probe) run() {
	var none driver.Arg
	line := p.options.commandLine()
	defer line.removeLinks()

	text := driver.Arg{Kind: driver.KindInList, Parts: [][]byte{[]byte(p.source + "\x00")}}
	program := p.call(driver.CreateProgramWithSource, p.context, driver.Word(1), text, none)
	defer p.release(driver.ReleaseProgram, program)
	devices := driver.Objects([]driver.Handle{driver.Handle(p.device.Word)})
	p.call(driver.BuildProgram, program, driver.Word(1), devices, driver.Text(line.text), none, none)
	kernel := p.call(driver.CreateKernel, program, driver.Text("clrepl_probe"))
	defer p.release(driver.ReleaseKernel, kernel)

	size := driver.Word(len(Bytes(p.values)))
	buffer := p.call(driver.CreateBuffer, p.context, driver.Word(MEM_READ_WRITE), size, none)
	defer p.release(driver.ReleaseMemObject, buffer)
	queue := p.call(driver.CreateCommandQueue, p.context, p.device, none)
	defer p.release(driver.ReleaseCommandQueue, queue)

	handle := driver.In([]uint64{buffer.Word})
	p.call(driver.SetKernelArg, kernel, driver.Word(0), driver.Word(len(handle.Data)), handle)
	one := driver.In([]int{1})
	p.call(driver.EnqueueNDRangeKernel, queue, kernel, driver.Word(1), none, one, one, none, none, none)
	blocking := driver.Bool(true)
	p.call(driver.EnqueueReadBuffer, queue, buffer, blocking, none, size, driver.Out(p.values), none, none, none)
}

// call makes a call unless an earlier one has failed, and returns the object that it has made, if any.
func (p *probe) call(fn driver.Func, args ...driver.Arg) driver.Arg {
	if p.status != 0 || p.err != nil {
		return driver.Arg{}
	}
	result, err := p.driver.Call(fn, args)
	p.status, p.err = result.Status, err
	return driver.Object(driver.Handle(result.Value))
}

func (p *probe) release(fn driver.Func, object driver.Arg) {
	if object.Word != 0 {
		_, _ = p.driver.Call(fn, []driver.Arg{object}) // If the driver has ended, the next call says so.
	}
}
