package cl

import (
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// platformsAt reads a platform. NULL stands for all of them.
func (c *call) platformsAt(i int) []*opencl.Platform {
	if c.given(i) {
		return []*opencl.Platform{platforms.at(c, i)}
	}
	return must(c.Runtime().Platforms())
}

func (c *call) deviceType(i int) opencl.DeviceType {
	return opencl.DeviceType(c.enum(i, "cl_device_type"))
}

// firstDevices gives the devices of a type on the first platform that has any.
func firstDevices(among []*opencl.Platform, deviceType opencl.DeviceType) (found []*opencl.Device, err error) {
	for _, p := range among {
		if found, err = p.Devices(deviceType); err == nil {
			break
		}
	}
	return found, err
}

func deviceBuiltins(all []builtin) []builtin {
	all = listing{"clGetPlatformIDs", "", "the platforms", "", platforms.CType,
		func(c *call) []value { return each(must(c.Runtime().Platforms()), wrap) }}.declare(all)
	all = listing{"clGetDeviceIDs", " platform type:cl_device_type",
		"a platform's devices of a type, or with #f those of the first platform that has any. It raises if there are none", " #f 'CL_DEVICE_TYPE_ALL", devices.CType,
		func(c *call) []value { return each(must(firstDevices(c.platformsAt(0), c.deviceType(1))), wrap) }}.declare(all)
	return append(all,
		procedure("(clCreateSubDevices device properties) -> cvector",
			"Divides a device, as in (vector 'CL_DEVICE_PARTITION_EQUALLY 2). The closing zeros may be left out.",
			ifSupported+"(clCreateSubDevices (current-device) '(CL_DEVICE_PARTITION_EQUALLY 1))"+orVoid,
			func(c *call) value {
				words := each(c.items(1), func(v value) int { return int(c.word(1, v)) })
				return devices.cvector(c, must(devices.at(c, 0).Partition(words...)))
			}),
		procedure("(clGetDeviceAndHostTimer device) -> (values integer integer)", "Gives the device's clock and the host's at one moment, in nanoseconds.",
			ifSupported+"(call-with-values (λ () (clGetDeviceAndHostTimer (current-device))) -)"+orVoid,
			func(c *call) value {
				device, host, err := devices.at(c, 0).Timers()
				check(err)
				return interp.Values(interp.Int(device), interp.Int(host))
			}),
		procedure("(clGetHostTimer device) -> integer", "Gives the host's clock as the device sees it, in nanoseconds.",
			ifSupported+"(clGetHostTimer (current-device))"+orVoid,
			func(c *call) value { return interp.Int(must(devices.at(c, 0).HostTimer())) }))
}

// contextOptions reads the arguments of a new context. A lone one is not the properties, and is moved up.
func (c *call) contextOptions() (options opencl.ContextOptions) {
	if notify := c.callback(2); notify != nil {
		options.OnError = func(message string) { notify(interp.Bytes([]byte(message))) }
	}
	if c.args[1] == interp.Absent {
		c.args[1] = c.args[0]
		return options
	}
	c.pairs(0, func(key uint64, v value) {
		if key == opencl.CONTEXT_PLATFORM {
			options.Platform = platforms.from(c, 0, v)
		} else {
			options.Properties = append(options.Properties, opencl.Property{Key: key, Value: c.word(0, v)})
		}
	})
	return options
}

func contextBuiltins(all []builtin) []builtin {
	const keywords = " [#:notify notify] [#:user-data data]) -> context"
	const doc = " Properties are #f or (vector CL_CONTEXT_PLATFORM platform 0), and may be left out. notify is called with the message of each error in the context, and data."
	return append(all,
		procedure("(clCreateContext properties [devices]"+keywords, "Makes a context for devices."+doc,
			"(clGetContextInfo (clCreateContext #f (vector (current-device))) 'CL_CONTEXT_NUM_DEVICES) => 1",
			func(c *call) value {
				return made(c.Runtime().NewContextWith(c.contextOptions(), devices.list(c, 1)...))
			}),
		procedure("(clCreateContextFromType properties [type:cl_device_type]"+keywords, "Makes a context for the devices of a type."+doc,
			"(_cl_context/c (clCreateContextFromType #f 'CL_DEVICE_TYPE_ALL)) => #t",
			func(c *call) value {
				options := c.contextOptions()
				return made(c.Runtime().NewContextFromType(c.deviceType(1), options))
			}),
		contexts.destructor("clSetContextDestructorCallback", "context", "(clCreateContext (vector (current-device)))"),
		procedure("(clCreateSampler context normalized:cl_bool addressing:cl_addressing_mode filter:cl_filter_mode) -> sampler", "Makes a sampler.",
			sampleSampler+" => #<cl-sampler clamp nearest>",
			func(c *call) value {
				return made(c.context(0).NewSampler(c.boolean(1), opencl.AddressingMode(c.enum(2, "cl_addressing_mode")), opencl.FilterMode(c.enum(3, "cl_filter_mode"))))
			}),
		procedure("(clCreateSamplerWithProperties context [properties]) -> sampler", "Makes a sampler from keys and values.",
			"(clCreateSamplerWithProperties (current-context) '(CL_SAMPLER_FILTER_MODE CL_FILTER_LINEAR)) => #<cl-sampler clamp linear normalized>",
			func(c *call) value { return made(c.context(0).NewSamplerWithProperties(c.properties(1)...)) }))
}

func (h *handle[T]) destructor(name, parameter, sample string) builtin {
	return procedure("("+name+" "+parameter+" notify [data]) -> void",
		"Has notify called, with data if that is given, once "+h.what+" has been destroyed. The last one that was set comes first.",
		"("+name+" "+sample+` (λ () (displayln "gone"))) => #<void>`,
		func(c *call) value {
			notify := c.requiredCallback(1)
			return done(h.at(c, 0).OnDestroy(func() { notify() }))
		})
}

func (c *call) queueFlags(i int) opencl.QueueFlags {
	return opencl.QueueFlags(c.enum(i, "cl_command_queue_properties"))
}

func queueBuiltins(all []builtin) []builtin {
	const where = " (current-context) (current-device) "
	return append(all,
		procedure("(clCreateCommandQueue context device [properties:cl_command_queue_properties]) -> queue", "Makes a command queue.",
			"(clGetCommandQueueInfo (clCreateCommandQueue"+where+"'()) 'CL_QUEUE_PROPERTIES) => '()",
			func(c *call) value { return made(c.context(0).NewQueue(devices.at(c, 1), c.queueFlags(2))) }),
		procedure("(clCreateCommandQueueWithProperties context device [properties]) -> queue", "Makes a command queue from keys and values.",
			"(_cl_command_queue/c (clCreateCommandQueueWithProperties"+where+"'(CL_QUEUE_PROPERTIES (CL_QUEUE_PROFILING_ENABLE)))) => #t",
			func(c *call) value {
				return made(c.context(0).NewQueueWithProperties(devices.at(c, 1), c.properties(2)...))
			}),
		procedure("(clSetCommandQueueProperty queue properties:cl_command_queue_properties enable:cl_bool) -> list",
			"Waits for a queue, switches properties on or off, and gives those that it had before.",
			"(clSetCommandQueueProperty (clCreateCommandQueue"+where+"'()) 'CL_QUEUE_PROFILING_ENABLE #t) => '()",
			func(c *call) value {
				return enumOf("cl_command_queue_properties").show(int64(must(c.queue(0).SetFlags(c.in.Context(), c.queueFlags(1), c.boolean(2)))))
			}),
		procedure("(clSetDefaultDeviceCommandQueue context device queue) -> void", "Makes an on-device queue the default one of its device.",
			ifSupported+"(clSetDefaultDeviceCommandQueue"+where+"(clCreateCommandQueueWithProperties"+where+
				"'(CL_QUEUE_PROPERTIES (CL_QUEUE_ON_DEVICE CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))))"+orVoid,
			func(c *call) value {
				if q := c.queue(2); q.Context() != c.context(0) || q.Device() != devices.at(c, 1) {
					check(failure(opencl.INVALID_COMMAND_QUEUE, "the queue belongs to another context or device"))
				}
				return done(c.queue(2).SetDeviceDefault())
			}),
		procedure("(clFlush queue) -> void", "Sends a queue's commands to its device.", "(clFlush (current-queue)) => #<void>",
			func(c *call) value { return done(c.queue(0).Flush()) }),
		procedure("(clFinish queue) -> void", "Waits for a queue's commands.", "(clFinish (current-queue)) => #<void>",
			func(c *call) value { return c.waited(c.queue(0).Finish(c.in.Context())) }))
}
