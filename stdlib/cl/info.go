package cl

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// A query is one of the clGet*Info functions.
type query struct {
	name, group string
	// subjects are the parameters before the key, and extra the keywords after it.
	subjects, extra string
	// example is arguments, " => " and the answer.
	example string
	ask     func(c *call, key opencl.InfoKey) (opencl.Info, error)
}

func (h *handle[T]) ask(c *call, key opencl.InfoKey) (opencl.Info, error) {
	return h.at(c, 0).Info(key)
}

func queries() []*query {
	return []*query{
		{"Platform", "cl_platform_info", "platform", "", `#f 'CL_PLATFORM_PROFILE => #"FULL_PROFILE"`,
			func(c *call, key opencl.InfoKey) (opencl.Info, error) { return c.platformsAt(0)[0].Info(key) }},
		{"Device", "cl_device_info", "device", "", "(current-device) 'CL_DEVICE_AVAILABLE => 'CL_TRUE", devices.ask},
		{"Context", "cl_context_info", "context", "", "(current-context) 'CL_CONTEXT_NUM_DEVICES => 1", contexts.ask},
		{"CommandQueue", "cl_command_queue_info", "queue", "", "(current-queue) 'CL_QUEUE_PROPERTIES => '(CL_QUEUE_PROFILING_ENABLE)", queues.ask},
		{"MemObject", "cl_mem_info", "memory", "", sampleBuffer + " 'CL_MEM_SIZE => 4", mems.ask},
		{"Image", "cl_image_info", "image", "", sampleImage + " 'CL_IMAGE_ELEMENT_SIZE => 4", images.ask},
		{"Pipe", "cl_pipe_info", "pipe", "", "", pipes.ask},
		{"Sampler", "cl_sampler_info", "sampler", "", sampleSampler + " 'CL_SAMPLER_FILTER_MODE => 'CL_FILTER_NEAREST", samplers.ask},
		{"Program", "cl_program_info", "program", "", sampleProgram + ` 'CL_PROGRAM_KERNEL_NAMES => #"put"`, programs.ask},
		{"ProgramBuild", "cl_program_build_info", "program device", "", sampleProgram + " (current-device) 'CL_PROGRAM_BUILD_STATUS => 'CL_BUILD_SUCCESS",
			func(c *call, key opencl.InfoKey) (opencl.Info, error) {
				return programs.at(c, 0).BuildInfo(devices.at(c, 1), key)
			}},
		{"Kernel", "cl_kernel_info", "kernel", "", sampleKernel + " 'CL_KERNEL_NUM_ARGS => 2", kernels.ask},
		{"KernelArg", "cl_kernel_arg_info", "kernel index", "", sampleKernel + ` 0 'CL_KERNEL_ARG_NAME => #"out"`,
			func(c *call, key opencl.InfoKey) (opencl.Info, error) {
				return c.kernel(0).ArgInfo(c.size(1), key)
			}},
		{"KernelWorkGroup", "cl_kernel_work_group_info", "kernel device", "", sampleKernel + " #f 'CL_KERNEL_COMPILE_WORK_GROUP_SIZE => #<cvector>",
			func(c *call, key opencl.InfoKey) (opencl.Info, error) {
				return c.kernel(0).WorkGroupInfo(devices.orNull(c, 1), key)
			}},
		{"KernelSubGroup", "cl_kernel_sub_group_info", "kernel device", " [#:input input]", "",
			func(c *call, key opencl.InfoKey) (opencl.Info, error) {
				return c.kernel(0).SubGroupInfo(devices.orNull(c, 1), key, c.sizes(len(c.args)-1, nil)...)
			}},
		{"Event", "cl_event_info", "event", "", sampleEvent + " 'CL_EVENT_COMMAND_TYPE => 'CL_COMMAND_USER", events.ask},
		{"EventProfiling", "cl_profiling_info", "event", "", "", events.ask},
	}
}

// otherExamples are for the queries whose answers, or whose support, depend on the device.
var otherExamples = map[string]string{
	"Pipe":           ifSupported + "(clGetPipeInfo (clCreatePipe (current-context) '() 4 16) 'CL_PIPE_PACKET_SIZE)" + orVoid,
	"KernelSubGroup": ifSupported + "(clGetKernelSubGroupInfo " + sampleKernel + " #f 'CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE #:input '(64))" + orVoid,
	"EventProfiling": "(let ([e (clEnqueueReadBuffer (current-queue) " + sampleBuffer + " #t 0 4 (malloc 4))]) (positive? (clGetEventProfilingInfo e 'CL_PROFILING_COMMAND_END))) => #t",
}

// suffixOf spells the C type of an answer as the names of procedures do: _char* for char[].
func suffixOf(answer string) string {
	return "_" + strings.Replace(strings.Replace(answer, "[]", "*", 1), "unsigned ", "u", 1)
}

func (q *query) declare(all []builtin) []builtin {
	name, keyAt := "clGet"+q.name+"Info", strings.Count(q.subjects, " ")+1
	parameters := " " + q.subjects + " key:" + q.group
	example := otherExamples[q.name]
	if args, result, ok := strings.Cut(q.example, " => "); ok {
		example = "(" + name + " " + args + ") => " + result
	}
	ask := func(c *call) opencl.Info { return must(q.ask(c, c.infoKey(keyAt, q.group))) }
	generic := func(c *call) value {
		info := ask(c)
		if query, ok := extensionQuery(q.group, c.args[keyAt]); ok {
			return c.extensionAnswer(query, info)
		}
		return c.answer(info, info.Key.Constant().Answer)
	}
	doc := "Answers a " + q.group + " query: text as bytes, an enum as a symbol, a bitfield as a list and an array as a cvector. An extension's key, given as an integer, gets raw bytes."
	var answers []string
	for _, key := range enumOf(q.group).members {
		if !slices.Contains(answers, key.Answer) {
			answers = append(answers, key.Answer)
		}
	}
	all = append(all,
		procedure("("+name+parameters+q.extra+")", doc, example, generic),
		procedure("("+name+":generic"+parameters+q.extra+")", doc, example, generic),
		procedure("("+name+":length"+parameters+q.extra+") -> integer", "Gives the bytes that "+name+"'s answer has in C.", example,
			func(c *call) value { return interp.Int(lengthOf(ask(c))) }),
		predicate(name+"/c", "Tells whether v can be an answer of "+name+". It serves as a contract.", "("+name+"/c car) => #f",
			func(v value) bool {
				return slices.ContainsFunc(answers, func(answer string) bool { return isAnswer(answer, v) })
			}))
	typedDoc := "Is " + name + " for the keys whose answer has this C type, an extension's among them."
	for _, answer := range answers {
		room, isArray := "", strings.HasSuffix(answer, "[]")
		if isArray {
			room = " [byte-count]"
		}
		all = append(all, procedure("("+name+":"+suffixOf(answer)+parameters+room+q.extra+")", typedDoc, example, func(c *call) value {
			info := ask(c)
			if isArray && c.given(keyAt+1) && c.size(keyAt+1) < lengthOf(info) {
				check(failure(opencl.INVALID_VALUE, "the answer has %d bytes, and there is room for %d", lengthOf(info), c.size(keyAt+1)))
			}
			if actual := info.Key.Constant().Answer; !readsAs(actual, answer) {
				check(interp.ContractErrorf("the answer to %v is a %s; use %s, or %[3]s:%s", info.Key, actual, name, suffixOf(actual)))
			}
			return c.answer(info, answer)
		}))
	}
	return all
}

func lengthOf(info opencl.Info) int {
	if info.Key == opencl.PROGRAM_BINARIES {
		return 8 * len(info.Binaries)
	}
	return len(info.Bytes)
}

func isInteger(answer string) bool {
	return answer == "cl_uint" || answer == "cl_ulong" || answer == "size_t" || answer == "cl_version"
}

// readsAs reports whether an answer can be given as the wanted type. An extension's has no known type.
func readsAs(actual, wanted string) bool {
	return actual == wanted || actual == "" || isInteger(wanted) && (isInteger(actual) || enumOf(actual) != nil)
}

var objectAnswers = map[string]cType{
	"cl_platform_id": platforms.cType, "cl_device_id": devices.cType, "cl_context": contexts.cType,
	"cl_command_queue": queues.cType, "cl_mem": mems.cType, "cl_program": programs.cType,
}

// answer converts info as the C type that is called answer.
func (c *call) answer(info opencl.Info, answer string) value {
	if _, isObject := objectAnswers[answer]; isObject {
		if len(info.Objects) == 0 {
			return interp.False
		}
		return wrap(info.Objects[0])
	} else if e := enumOf(answer); e != nil {
		return e.show(int64(info.Int()))
	}
	switch answer {
	case "char[]":
		return interp.Bytes([]byte(info.Text()))
	case "", "unsigned char[]":
		return interp.Bytes(info.Bytes)
	case "unsigned char*[]":
		return interp.Vector(each(info.Binaries, interp.Bytes)...)
	case "cl_device_id[]":
		return cvector(c, devices.CType, info.Objects, wrap)
	case "size_t[]", "cl_properties[]":
		return cvector(c, interp.Scalar("uint64"), opencl.Values[uint64](info.Bytes), interp.Int)
	case "cl_device_partition_property[]":
		return cvector(c, interp.Scalar("int64"), info.Ints(), interp.Int)
	case "cl_context_properties[]":
		words := each(info.Ints(), interp.Int)
		for i := 0; i+1 < len(words) && len(info.Objects) > 0; i += 2 {
			if words[i].Int() == opencl.CONTEXT_PLATFORM {
				words[i+1] = wrap(info.Objects[0])
			}
		}
		return must(c.in.CVector(contextProperties.CType, words...))
	case "cl_name_version[]":
		return interp.List(each(info.Versions(), func(v opencl.NameVersion) value {
			return interp.List(interp.Bytes([]byte(v.Name)), interp.Int(packVersion(v.Major, v.Minor, v.Patch)))
		})...)
	case "cl_image_format":
		return c.newImageFormat(info.ImageFormat())
	case "void*":
		return sharedOf(c.in).hostPointer(uintptr(info.Uint()))
	}
	return interp.Int(info.Uint())
}

func isAnswer(answer string, v value) bool {
	if t, isObject := objectAnswers[answer]; isObject {
		return v == interp.False || t.test(v)
	} else if e := enumOf(answer); e != nil {
		return e.test(v)
	}
	switch answer {
	case "char[]", "unsigned char[]":
		return v.Kind() == interp.KindBytes
	case "unsigned char*[]", "cl_name_version[]":
		_, ok := v.Items()
		return ok
	case "cl_image_format":
		return imageFormats().IsInstance(v)
	case "void*":
		return v == interp.False || v.IsMemory()
	}
	if isInteger(answer) {
		return scalarOf(dtype.ULong).holds(v)
	}
	return v.Kind() == interp.KindObject && v.IsMemory()
}

func infoBuiltins(all []builtin) []builtin {
	for _, q := range queries() {
		all = q.declare(all)
	}
	return all
}
