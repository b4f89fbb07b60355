package opencl

import (
	"context"
	"fmt"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/cabi"
)

func init() {
	cabi.DriverProcess = func(runtime any) cabi.Process { return runtime.(*Runtime).currentProcess() }
}

// currentProcess is the process that the driver is in now, in which clrepl's own libraries call C functions that take
// OpenCL objects. A Go program calls those through cgo instead, with each object's Raw handle.
func (rt *Runtime) currentProcess() cabi.Process {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return driverProcess{rt, rt.generation}
}

type driverProcess struct {
	rt         *Runtime
	generation uint32
}

func (p driverProcess) Remote() bool { return p.rt.options.Isolate }

// begin starts an operation, unless the process has ended. No OpenCL function names it, so its errors lose that name.
func (p driverProcess) begin() *call {
	c := p.rt.begin(driver.GetPlatformIDs)
	if p.generation != p.rt.generation {
		c.failWith(SUCCESS, ErrLost, "one of its pointers was lost when the driver's process ended")
	}
	return c
}

func (p driverProcess) Call(ctx context.Context, request *cabi.Call, objects []any) (cabi.Reply, error) {
	c := p.begin()
	defer c.end()
	for i, given := range objects {
		object, ok := given.(Object)
		if !ok {
			return cabi.Reply{}, fmt.Errorf("%v has no handle that C could use", given)
		}
		handle := c.use("an argument", object)
		c.expose(object.base())
		if m, ok := object.(Mem); ok {
			c.intact("an argument", m.mem(), 0, m.Size())
		}
		defer request.Fill(request.Handles[i], handle.Word)()
	}
	if c.err != nil {
		return cabi.Reply{}, c.err
	}
	// The function may build or wait, so the runtime stays usable meanwhile, and a cancelled one can be stopped.
	held, over := c.holdUsed(), p.rt.stopOn(ctx)
	p.rt.mu.Unlock()
	reply, err := c.driver.CallC(request)
	p.rt.mu.Lock()
	p.rt.letGo(held...)
	c.accept(driver.Result{}, err)
	over(c.err)
	return reply, c.err
}

var handleKinds = map[string]Kind{
	"cl_platform_id": KindPlatform, "cl_device_id": KindDevice, "cl_context": KindContext,
	"cl_command_queue": KindQueue, "cl_mem": KindBuffer, "cl_sampler": KindSampler,
	"cl_program": KindProgram, "cl_kernel": KindKernel, "cl_event": KindEvent,
}

func (p driverProcess) Adopt(typeName string, handle uint64) (any, error) {
	kind, ok := handleKinds[typeName]
	if !ok {
		return nil, fmt.Errorf("a _%s cannot come from C; read it as a _pointer or an integer", typeName)
	}
	c := p.begin()
	defer c.end()
	object := c.handOut(kind, driver.Handle(handle))
	if c.err != nil {
		return nil, c.err
	}
	return object, nil
}
