package cl

import (
	"fmt"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// refuseArg ends a call that was to set an argument of a kernel, and names the kernel's parameter.
func (c *call) refuseArg(expected string) {
	k, index := c.kernel(0), c.size(1)
	name := fmt.Sprintf("%d of %s", index, k.Name())
	if params := k.Params(); index < len(params) {
		name += fmt.Sprintf(" (%v)", params[index])
	}
	check(refuse(name, expected, c.args[2]))
}

func (s scalar) setArg(c *call) value {
	k, index := c.kernel(0), c.size(1)
	var data [8]byte
	if !s.put(data[:], c.args[2]) {
		c.refuseArg(s.what())
	}
	if s == half {
		return done(k.SetArgValue(index, "", data[:s.size()])) // its bits also suit a ushort
	}
	return done(k.SetArgValue(index, s.name, data[:s.size()]))
}

func (t vectorType) setArg(c *call) value {
	k, index := c.kernel(0), c.size(1)
	if t.IsInstance(c.args[2]) {
		return done(k.SetArgValue(index, t.lane.name, c.memory(2, reading).Bytes))
	}
	if _, err := c.in.Elements(c.args[2]); err != nil {
		c.refuseArg("a " + t.name + ", or a list of its lanes")
	}
	return done(k.SetArgValue(index, t.lane.name, c.lanes(2, t.lane, len(t.fields), make([]byte, t.Size()))))
}

func (h *handle[T]) setArg(c *call) value {
	k, index := c.kernel(0), c.size(1)
	if c.args[2] == interp.False {
		return done(k.SetArgObject(index, nil))
	} else if !h.test(c.args[2]) {
		c.refuseArg(h.what)
	}
	return done(k.SetArgObject(index, h.at(c, 2)))
}

// setMemArg spares a buffer, which most arguments are, the cost of Go's interfaces.
func setMemArg(c *call) value {
	if b, ok := c.args[2].Object().(*opencl.Buffer); ok && b.Runtime() == c.Runtime() {
		return done(c.kernel(0).SetArgObject(c.size(1), b))
	}
	return mems.setArg(c)
}

var objects = newHandle[opencl.Object]("_void*", "an OpenCL object")

// setAnyArg is clSetKernelArg, with or without the size that C has before the value.
func setAnyArg(c *call) value {
	k, index, size := c.kernel(0), c.size(1), -1
	if c.args[3] != interp.Absent {
		size, c.args[2] = c.size(2), c.args[3]
	}
	v, params := c.args[2], k.Params()
	switch n, isInteger := v.Int64(); {
	case v == interp.False && size >= 0 && (index >= len(params) || params[index].Space == "local"):
		return done(k.SetArgLocal(index, size))
	case v == interp.False, objects.test(v):
		return objects.setArg(c)
	case v.IsMemory() && size >= 0:
		return done(k.SetArgValue(index, "", c.span(3, 0, size, reading).Bytes))
	case v.IsMemory():
		return done(k.SetArgValue(index, "", c.memory(2, reading).Bytes))
	case isInteger:
		return done(k.SetArg(index, int(n)))
	case isReal(v):
		return done(k.SetArg(index, v.Float()))
	}
	c.refuseArg("an OpenCL object, #f, a number or host memory")
	return interp.Void
}

func setExecInfo(c *call) value {
	k := c.kernel(0)
	switch key := c.enum(1, "cl_kernel_exec_info"); key {
	case opencl.KERNEL_EXEC_INFO_SVM_PTRS:
		return done(k.SetSVMPointers(blocks.list(c, 2)...))
	case opencl.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
		return done(k.SetSystemSVM(c.boolean(2)))
	default:
		return done(failure(opencl.INVALID_VALUE, "%d is not a cl_kernel_exec_info", key))
	}
}

// extent reads the sizes of a launch. As in C, those past its dimensions are not looked at.
func (c *call) extent(i, dimensions int, into []int) []int {
	sizes := c.sizes(i, into)
	if len(sizes) > 0 && len(sizes) < dimensions {
		check(failure(opencl.INVALID_WORK_DIMENSION, "there are %d dimensions, and %s is %v", dimensions, c.name(i), c.args[i]))
	}
	return sizes[:min(len(sizes), dimensions)]
}

// dimensions reads how many dimensions a launch has.
func (c *call) dimensions(i int) int {
	dimensions := c.size(i)
	if dimensions < 1 || dimensions > 3 {
		check(failure(opencl.INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not %d", dimensions))
	}
	return dimensions
}

func launch(c *call) value {
	q, k, dimensions := c.queue(0), c.kernel(1), c.dimensions(2)
	var global, local, offset [3]int
	r := opencl.Range{Global: c.extent(3, dimensions, global[:0]), Local: c.extent(4, dimensions, local[:0]), Offset: c.extent(6, dimensions, offset[:0])}
	return enqueueKernel(c, q, k, r, c.waits(5))
}

func enqueueKernel(c *call, q *opencl.Queue, k *opencl.Kernel, r opencl.Range, waits []*opencl.Event) value {
	event := made(q.EnqueueKernel(c.in.Context(), k, r, waits...))
	c.ShowWarnings(nil)
	return event
}

// These go round an example's commands, which find q, a kernel k that stores its argument 1, and a buffer b as its argument 0.
const (
	withKernel = "(let ([q (current-queue)] [k " + sampleKernel + "] [b " + sampleBuffer + "] [out (s32vector 0)]) (clSetKernelArg:_cl_mem k 0 b) "
	thenResult = " (clEnqueueReadBuffer q b #t 0 4 out) (s32vector-ref out 0)) => 7"
	runExample = withKernel + "(clSetKernelArg:_cl_int k 1 7) (clEnqueueNDRangeKernel q k 1 (vector 1) (vector))" + thenResult
)

func argumentBuiltins(all []builtin) []builtin {
	const otherKernel = `(clCreateKernel (build-program (current-context) "kernel void k(float4 v, local int *room, sampler_t s) {}") "k")`
	setter := func(suffix, what, example string, body func(*call) value) {
		all = append(all, procedure("(clSetKernelArg:"+suffix+" kernel index value) -> void", "Sets an argument of a kernel to "+what+".", example, body))
	}
	for _, s := range append(scalars, half) {
		setter("_cl_"+s.name, s.what(), runExample, s.setArg)
	}
	for _, t := range vectorTypes() {
		setter("_"+t.name, t.what+": the struct, or a list of its lanes", "(clSetKernelArg:_cl_float4 "+otherKernel+" 0 '(1 2 3 4)) => #<void>", t.setArg)
	}
	setter("_cl_mem", mems.what+", which the kernel keeps reachable, or to #f for NULL", runExample, setMemArg)
	setter("_cl_sampler", samplers.what, "(clSetKernelArg:_cl_sampler "+otherKernel+" 2 "+sampleSampler+") => #<void>", samplers.setArg)
	setter("_cl_command_queue", "an on-device queue", ifSupported+"(clSetKernelArg:_cl_command_queue "+sampleKernel+" 0 (current-queue))"+orVoid, queues.setArg)
	return append(all,
		procedure("(clSetKernelArg:local kernel index byte-count) -> void", "Gives a kernel's local pointer this much memory in each work-group.",
			"(clSetKernelArg:local "+otherKernel+" 1 256) => #<void>",
			func(c *call) value { return done(c.kernel(0).SetArgLocal(c.size(1), c.size(2))) }),
		procedure("(clSetKernelArg kernel index value-or-size [value]) -> void",
			"Sets an argument of a kernel to an object, to a number, which takes the parameter's scalar type, or to the bytes of host memory such as a struct. A size may come before the value, as in C.",
			withKernel+"(clSetKernelArg k 1 7) (clEnqueueTask q k)"+thenResult, setAnyArg),
		procedure("(clSetKernelArgSVMPointer kernel index block [offset]) -> void",
			"Sets an argument of a kernel to a pointer into shared virtual memory, or to #f for NULL. "+
				"On a device with fine-grained system SVM, block can be any host memory.",
			"(clSetKernelArgSVMPointer "+sampleKernel+" 0 (clSVMAlloc (current-context) '() 4)) => #<void>",
			setSVMArg),
		procedure("(clSetKernelExecInfo kernel key:cl_kernel_exec_info value) -> void",
			"Names the blocks of shared virtual memory that a kernel reaches through pointers, or says with a boolean whether it uses ordinary host memory.",
			ifSupported+"(clSetKernelExecInfo "+sampleKernel+" 'CL_KERNEL_EXEC_INFO_SVM_PTRS (vector (clSVMAlloc (current-context) '() 4)))"+orVoid, setExecInfo))
}

func kernelBuiltins(all []builtin) []builtin {
	all = listing{"clCreateKernelsInProgram", " program", "a new kernel for each in a program", " " + sampleProgram, kernels.CType,
		func(c *call) []value { return each(must(programs.at(c, 0).NewKernels()), wrap) }}.declare(all)
	return append(argumentBuiltins(all),
		procedure("(clCreateKernel program name) -> kernel", "Makes the kernel of a name in a program that is built.", sampleKernel+" => #<cl-kernel put>",
			func(c *call) value { return made(programs.at(c, 0).NewKernel(c.text(1))) }),
		procedure("(clCloneKernel kernel) -> kernel", "Makes a kernel with the same arguments.", "(clCloneKernel "+sampleKernel+") => #<cl-kernel put>",
			func(c *call) value { return made(c.kernel(0).Clone()) }),
		procedure("(clEnqueueNDRangeKernel queue kernel dimensions global [local] [waits] [#:offset offset]) -> event",
			"Launches a kernel. global, local and offset have a size for each dimension. An empty local leaves the choice to the driver.", runExample, launch),
		procedure("(clGetKernelSuggestedLocalWorkSize queue kernel dimensions global [#:offset offset]) -> vector",
			"Gives the local size that the driver would choose for a launch. The kernel's arguments must be set.",
			withKernel+"(clSetKernelArg k 1 7) "+ifSupported+"(clGetKernelSuggestedLocalWorkSize q k 1 '(64)))"+orVoid,
			suggestedLocalSize),
		procedure("(clEnqueueTask queue kernel [waits]) -> event", "Launches one work-item of a kernel.",
			withKernel+"(clSetKernelArg k 1 7) (clEnqueueTask q k)"+thenResult,
			func(c *call) value {
				one := []int{1}
				return enqueueKernel(c, c.queue(0), c.kernel(1), opencl.Range{Global: one, Local: one}, c.waits(2))
			}))
}
