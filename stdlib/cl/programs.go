package cl

import (
	"context"
	"errors"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// texts reads a sequence of bytes or strings, or one alone.
func (c *call) texts(i int) [][]byte {
	if kind := c.args[i].Kind(); kind == interp.KindString || kind == interp.KindBytes {
		return [][]byte{c.bytesIn(i, c.args[i])}
	}
	return each(c.items(i), func(v value) []byte { return c.bytesIn(i, v) })
}

func (c *call) fromSource(ctx *opencl.Context, i int) *opencl.Program {
	return must(c.NewProgram(ctx, "<source>", c.texts(i)...))
}

// buildOptions reads the devices at i and the options after them.
func (c *call) buildOptions(i int) opencl.BuildOptions {
	options := must(clbridge.BuildOptions(c.args[i+1]))
	options.Devices = devices.list(c, i)
	return options
}

func buildProgram(c *call) value {
	p, options, notify := programs.at(c, 0), c.buildOptions(1), c.callback(3)
	if notify == nil {
		return done(c.Build(p, options))
	}
	// The build may outlast the form that started it, and the context of that.
	in, bridge, given := c.in, c.Bridge, c.args[0]
	p.StartBuild(context.WithoutCancel(in.Context()), options, func(err error) {
		if _, failed := errors.AsType[*opencl.BuildError](err); err != nil && !failed {
			in.Post(func() error { return err })
			return
		} else if err == nil {
			_ = bridge.Built(p, nil) // it fails only if the script has released the program meanwhile
		}
		notify(given)
	})
	return interp.Void
}

func compileProgram(c *call) value {
	p, sources, names, notify := programs.at(c, 0), programs.list(c, 3), c.texts(4), c.callback(5)
	if len(sources) != len(names) {
		check(failure(opencl.INVALID_VALUE, "each header needs one name; there are %d and %d", len(sources), len(names)))
	}
	headers := map[string]*opencl.Program{}
	for i := len(names) - 1; i >= 0; i-- { // the first of a name counts
		headers[string(names[i])] = sources[i]
	}
	check(c.Built(p, p.Compile(c.in.Context(), c.buildOptions(1), headers)))
	c.notifyNow(notify, c.args[0])
	return interp.Void
}

func linkProgram(c *call) value {
	notify := c.callback(4)
	p, err := c.context(0).Link(c.in.Context(), c.buildOptions(1), programs.list(c, 3)...)
	check(c.BuildError(nil, err))
	c.notifyNow(notify, wrap(p))
	return wrap(p)
}

// notifyNow makes a callback, if there is one, before the call returns.
func (c *call) notifyNow(notify func(...value), program value) {
	if notify != nil {
		c.Dispatch(func() { notify(program) })
		c.waited(nil)
	}
}

func (c *call) fromBinaries() (*opencl.Program, []opencl.Status, error) {
	return c.context(0).NewProgramWithBinary(devices.list(c, 1), c.texts(2))
}

func programBuiltins(all []builtin) []builtin {
	const (
		keywords     = " [#:notify notify] [#:user-data data])"
		withProgram  = "(let ([p " + sampleUnbuilt + "]) "
		thenNames    = ` 'CL_PROGRAM_KERNEL_NAMES)) => #"put"`
		linkExample  = withProgram + "(clCompileProgram p) (clGetProgramInfo (clLinkProgram (current-context) #f #f (vector p))" + thenNames
		sampleBinary = " (current-context) (vector (current-device)) "
	)
	return append(all,
		procedure("(clCreateProgramWithSource context sources) -> program",
			"Makes a program from texts in OpenCL C. Where one is a string literal or the content of a file, the compiler's messages point there.",
			sampleUnbuilt+" => #<cl-program 1 line>",
			func(c *call) value { return wrap(c.fromSource(c.context(0), 1)) }),
		procedure("(clCreateProgramWithBinary context devices binaries) -> program", "Makes a program from a binary for each device, as CL_PROGRAM_BINARIES gives them.",
			"(clCreateProgramWithBinary"+sampleBinary+"(clGetProgramInfo "+sampleProgram+" 'CL_PROGRAM_BINARIES)) => #<cl-program>",
			func(c *call) value {
				p, _, err := c.fromBinaries()
				return made(p, err)
			}),
		procedure("(clCreateProgramWithBinary:status context devices binaries) -> (values program list)",
			"Is clCreateProgramWithBinary that also gives a status for each device. Where a binary is refused, the program is #f and nothing is raised.",
			"(clCreateProgramWithBinary:status"+sampleBinary+`(vector #"")) => #f '(CL_INVALID_BINARY)`,
			func(c *call) value {
				p, statuses, err := c.fromBinaries()
				if !errors.Is(err, opencl.INVALID_BINARY) {
					check(err)
				}
				return interp.Values(wrap(p), interp.List(each(statuses, statusSymbol)...))
			}),
		procedure("(clCreateProgramWithIL context il) -> program", "Makes a program from the bytes of an intermediate language, such as SPIR-V.",
			ifSupported+`(clCreateProgramWithIL (current-context) #"not SPIR-V")`+orVoid,
			func(c *call) value { return made(c.context(0).NewProgramWithIL(c.memory(1, reading).Bytes)) }),
		procedure("(clSetProgramSpecializationConstant program id value) -> void", "Sets a constant of a program in an intermediate language to the bytes of some host memory.",
			ifSupported+"(clSetProgramSpecializationConstant "+sampleUnbuilt+" 0 (s32vector 7))"+orVoid,
			func(c *call) value {
				c.expect(scalarOf(dtype.UInt).holds(c.args[1]), 1, scalarOf(dtype.UInt).what(), c.args[1])
				return done(programs.at(c, 0).SetSpecializationConstant(uint32(c.size(1)), c.memory(2, reading).Bytes))
			}),
		procedure("(clCreateProgramWithBuiltInKernels context devices names) -> program", "Makes a program of kernels that the devices come with. names is a list, or text with semicolons.",
			ifSupported+"(clCreateProgramWithBuiltInKernels"+sampleBinary+"(clGetDeviceInfo (current-device) 'CL_DEVICE_BUILT_IN_KERNELS))"+orVoid,
			func(c *call) value {
				names := each(c.texts(2), func(name []byte) string { return strings.TrimSuffix(string(name), "\x00") })
				return made(c.context(0).NewProgramWithBuiltInKernels(devices.list(c, 1), names...))
			}),
		procedure("(clBuildProgram program [devices] [options:build-option]"+keywords+" -> void",
			"Builds a program for devices, or with none for all of its own. options is text, or a list of text, switches such as 'mad-enable, (define NAME value), (include folder) and (std version). "+
				"Warnings go to the error port. With notify it builds in the background, and then calls that with the program and data, also after a failure.",
			withProgram+"(clBuildProgram p (vector) '((define N 4) mad-enable)) (clGetProgramBuildInfo p (current-device) 'CL_PROGRAM_BUILD_OPTIONS)) => #\"-D N=4 -cl-mad-enable\"",
			buildProgram),
		procedure("(clCompileProgram program [devices] [options:build-option] [headers] [header-names]"+keywords+" -> void",
			"Compiles a program for clLinkProgram. headers are programs that #include finds by header-names. After a success, notify is called with the program and data.",
			linkExample, compileProgram),
		procedure("(clLinkProgram context devices options:build-option programs"+keywords+" -> program",
			`Links compiled programs, into a library if the options have "-create-library". After a success, notify is called with the result and data.`, linkExample, linkProgram),
		programs.destructor("clSetProgramReleaseCallback", "program", sampleUnbuilt),
		procedure("(clUnloadPlatformCompiler platform) -> void", "Lets a platform free its compiler until the next build.",
			"(clUnloadPlatformCompiler (clGetDeviceInfo (current-device) 'CL_DEVICE_PLATFORM)) => #<void>",
			func(c *call) value { return done(platforms.at(c, 0).UnloadCompiler()) }),
		procedure("(clUnloadCompiler) -> void", "Lets every platform free its compiler until the next build.", "(clUnloadCompiler) => #<void>",
			func(c *call) value {
				for _, p := range must(c.Runtime().Platforms()) {
					check(p.UnloadCompiler())
				}
				return interp.Void
			}))
}
