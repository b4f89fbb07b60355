package cl

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// aliases has each name of opencl/racket with the one of opencl/c that it stands for.
var aliases = [][2]string{
	{"command-queue-finish!", "clFinish"},
	{"command-queue-flush!", "clFlush"},
	{"command-queue-info", "clGetCommandQueueInfo:generic"},
	{"command-queue-release!", "clReleaseCommandQueue"},
	{"command-queue-retain!", "clRetainCommandQueue"},
	{"context-info", "clGetContextInfo:generic"},
	{"context-release!", "clReleaseContext"},
	{"context-retain!", "clRetainContext"},
	{"context-supported-image-formats", "clGetSupportedImageFormats:vector"},
	{"device-info", "clGetDeviceInfo:generic"},
	{"device-type->context", "clCreateContextFromType"},
	{"devices->context", "clCreateContext"},
	{"enqueue-barrier!", "clEnqueueBarrier"},
	{"enqueue-copy-buffer!", "clEnqueueCopyBuffer"},
	{"enqueue-copy-buffer-to-image!", "clEnqueueCopyBufferToImage"},
	{"enqueue-copy-image!", "clEnqueueCopyImage"},
	{"enqueue-copy-image-to-buffer!", "clEnqueueCopyImageToBuffer"},
	{"enqueue-events-wait!", "clEnqueueWaitForEvents"},
	{"enqueue-kernel!", "clEnqueueTask"},
	{"enqueue-map-buffer!", "clEnqueueMapBuffer"},
	{"enqueue-map-image!", "clEnqueueMapImage"},
	{"enqueue-marker!", "clEnqueueMarker"},
	{"enqueue-nd-range-kernel!", "clEnqueueNDRangeKernel"},
	{"enqueue-read-buffer!", "clEnqueueReadBuffer"},
	{"enqueue-read-image!", "clEnqueueReadImage"},
	{"enqueue-unmap-buffer!", "clEnqueueUnmapMemObject"},
	{"enqueue-unmap-image!", "clEnqueueUnmapMemObject"},
	{"enqueue-write-buffer!", "clEnqueueWriteBuffer"},
	{"enqueue-write-image!", "clEnqueueWriteImage"},
	{"event-info", "clGetEventInfo:generic"},
	{"event-profiling-info", "clGetEventProfilingInfo:generic"},
	{"event-release!", "clReleaseEvent"},
	{"event-retain!", "clRetainEvent"},
	{"events-wait!", "clWaitForEvents"},
	{"image-info", "clGetImageInfo:generic"},
	{"kernel-info", "clGetKernelInfo:generic"},
	{"kernel-release!", "clReleaseKernel"},
	{"kernel-retain!", "clRetainKernel"},
	{"kernel-work-group-info", "clGetKernelWorkGroupInfo:generic"},
	{"make-2d-image", "clCreateImage2D"},
	{"make-3d-image", "clCreateImage3D"},
	{"make-buffer", "clCreateBuffer"},
	{"make-command-queue", "clCreateCommandQueue"},
	{"make-image-format", "make-cl_image_format"},
	{"make-program/binary", "clCreateProgramWithBinary"},
	{"make-program/source", "clCreateProgramWithSource"},
	{"make-sampler", "clCreateSampler"},
	{"memobj-info", "clGetMemObjectInfo:generic"},
	{"memobj-release!", "clReleaseMemObject"},
	{"memobj-retain!", "clRetainMemObject"},
	{"platform-devices", "clGetDeviceIDs:vector"},
	{"platform-info", "clGetPlatformInfo:generic"},
	{"program-build!", "clBuildProgram"},
	{"program-build-info", "clGetProgramBuildInfo:generic"},
	{"program-info", "clGetProgramInfo:generic"},
	{"program-kernel", "clCreateKernel"},
	{"program-kernels", "clCreateKernelsInProgram:vector"},
	{"program-kernels-count", "clCreateKernelsInProgram:count"},
	{"program-release!", "clReleaseProgram"},
	{"program-retain!", "clRetainProgram"},
	{"sampler-info", "clGetSamplerInfo:generic"},
	{"sampler-release!", "clReleaseSampler"},
	{"sampler-retain!", "clRetainSampler"},
	{"set-command-queue-property!", "clSetCommandQueueProperty"},
	{"set-kernel-arg:_cl_int!", "clSetKernelArg:_cl_int"},
	{"set-kernel-arg:_cl_mem!", "clSetKernelArg:_cl_mem"},
	{"set-kernel-arg:_cl_uint!", "clSetKernelArg:_cl_uint"},
	{"set-kernel-arg:local!", "clSetKernelArg:local"},
	{"system-platforms", "clGetPlatformIDs:vector"},
	{"unload-compiler-hint!", "clUnloadCompiler"},
	{"valid-addressing-modes", "_cl_addressing_mode-values"},
	{"valid-bools", "_cl_bool-values"},
	{"valid-build-statuses", "_cl_build_status-values"},
	{"valid-channel-orders", "_cl_channel_order-values"},
	{"valid-command-execution-statuses", "_command_execution_status-values"},
	{"valid-command-queue-infos", "_cl_command_queue_info-values"},
	{"valid-command-queue-properties", "_cl_command_queue_properties-values"},
	{"valid-command-types", "_cl_command_type-values"},
	{"valid-context-infos", "_cl_context_info-values"},
	{"valid-device-exec-capabilities", "_cl_device_exec_capabilities-values"},
	{"valid-device-fp-config", "_cl_device_fp_config-values"},
	{"valid-device-infos", "_cl_device_info-values"},
	{"valid-device-local-mem-types", "_cl_device_local_mem_type-values"},
	{"valid-device-mem-cache-types", "_cl_device_mem_cache_type-values"},
	{"valid-device-types", "_cl_device_type-values"},
	{"valid-event-infos", "_cl_event_info-values"},
	{"valid-filter-modes", "_cl_filter_mode-values"},
	{"valid-image-infos", "_cl_image_info-values"},
	{"valid-kernel-infos", "_cl_kernel_info-values"},
	{"valid-kernel-work-group-infos", "_cl_kernel_work_group_info-values"},
	{"valid-mem-flags", "_cl_mem_flags-values"},
	{"valid-mem-infos", "_cl_mem_info-values"},
	{"valid-mem-object-types", "_cl_mem_object_type-values"},
	{"valid-memobj-infos", "_cl_mem_info-values"},
	{"valid-platform-infos", "_cl_platform_info-values"},
	{"valid-profiling-infos", "_cl_profiling_info-values"},
	{"valid-program-build-infos", "_cl_program_build_info-values"},
	{"valid-program-infos", "_cl_program_info-values"},
	{"valid-sampler-infos", "_cl_sampler_info-values"},
}

func nameOf(b *builtin) string {
	name := strings.TrimPrefix(b.Sig, "(")
	if end := strings.IndexAny(name, " )"); end >= 0 {
		return name[:end]
	}
	return name
}

func racketBuiltins() []builtin {
	originals, named := cBuiltins(), make(map[string]*builtin, len(aliases))
	for _, alias := range aliases {
		named[alias[1]] = nil
	}
	for i := range originals {
		name := nameOf(&originals[i])
		if _, wanted := named[name]; wanted {
			named[name] = &originals[i]
		}
	}
	var all []builtin
	for _, alias := range aliases {
		b := *named[alias[1]]
		b.Sig, b.Doc = strings.Replace(b.Sig, alias[1], alias[0], 1), "Is "+alias[1]+". "+b.Doc
		all = append(all, b)
	}
	return append(all, procedure("(program-kernels-by-name program) -> hash", "Makes each of a program's kernels, in a hash table whose keys are their names as symbols.",
		"(program-kernels-by-name "+sampleProgram+") => '#hash((put . #<cl-kernel put>))",
		func(c *call) value {
			return interp.Hash(slices.Concat(each(must(programs.at(c, 0).NewKernels()), func(k *opencl.Kernel) []value {
				return []value{interp.Symbol(k.Name()), wrap(k)}
			})...)...)
		}))
}
