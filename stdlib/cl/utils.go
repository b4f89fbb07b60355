package cl

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// setUp is the init-cl procedures. With tolerant, a failed build is shown and not raised.
func setUp(withPlatform, tolerant bool) func(*call) value {
	return func(c *call) value {
		path, ok := c.args[0].Path()
		c.expect(ok, 0, "a path", c.args[0])
		source, flags, options := must(c.in.ReadText(path)), c.queueFlags(2), must(clbridge.BuildOptions(c.args[3]))
		var found []*opencl.Device
		if c.args[1] == interp.Absent {
			best := must(c.Runtime().Device(""))
			found = must(best.Platform().Devices(best.Type() &^ opencl.DEVICE_TYPE_DEFAULT))
		} else {
			found = must(firstDevices(must(c.Runtime().Platforms()), c.deviceType(1)))
		}
		var contextOptions opencl.ContextOptions
		if withPlatform {
			contextOptions.Platform = found[0].Platform()
		}
		ctx := must(c.Runtime().NewContextWith(contextOptions, found...))
		q, p := must(ctx.NewQueue(found[0], flags)), must(c.NewProgram(ctx, path, []byte(source)))
		if err := c.Build(p, options); tolerant && errors.Is(err, opencl.BUILD_PROGRAM_FAILURE) {
			fmt.Fprintln(c.in.Stderr(), err)
		} else {
			check(err)
		}
		return interp.Values(devices.cvector(c, found), wrap(ctx), wrap(q), wrap(p))
	}
}

func utilsBuiltins() []builtin {
	initializer := func(name, doc string, body func(*call) value) builtin {
		return procedure("("+name+" path [#:deviceType type:cl_device_type] [#:queueProperties properties:cl_command_queue_properties] [#:buildOptions options:build-option]) -> (values devices context queue program)",
			doc, `(begin (display-to-file `+sampleSource+` "put.cl" #:exists 'replace) (let-values ([(devices context queue program) (`+name+` "put.cl")]) program)) => #<cl-program 1 line>`, body)
	}
	return append(dataHelpers(),
		initializer("init-cl", "Makes a context and a queue, and builds the file at path. It takes the devices of a type from the first platform that has any; by default, the best type that there is.", setUp(false, false)),
		initializer("init-cl-cps", "Is init-cl with CL_CONTEXT_PLATFORM among the context's properties.", setUp(true, false)),
		initializer("init-cl-build", "Is init-cl that shows a failed build on the error port and goes on.", setUp(false, true)),
		procedure("(build-program context sources [options:build-option]) -> program", "Is clCreateProgramWithSource and then clBuildProgram.",
			"(clGetProgramInfo "+sampleProgram+" 'CL_PROGRAM_NUM_KERNELS) => 1",
			func(c *call) value {
				p := c.fromSource(c.context(0), 1)
				return made(p, c.Build(p, must(clbridge.BuildOptions(c.args[2]))))
			}),
		procedure("(optimum-threads kernel device desired) -> integer", "Gives desired, or the kernel's largest work-group on the device if that is less.",
			"(optimum-threads "+sampleKernel+" (current-device) 1) => 1",
			func(c *call) value {
				limit := must(c.kernel(0).WorkGroupInfo(devices.orNull(c, 1), opencl.KERNEL_WORK_GROUP_SIZE))
				return interp.Int(min(c.size(2), limit.Int()))
			}))
}
