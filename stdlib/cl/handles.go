package cl

import (
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// A handle is one of the C types of object, which is T in the binding.
type handle[T opencl.Object] struct{ cType }

func newHandle[T opencl.Object](name, what string) *handle[T] {
	test := func(v value) bool {
		_, ok := v.Object().(T)
		return ok
	}
	return &handle[T]{cType{interp.HandleType(name[1:], test), name, what, test}}
}

var (
	platforms = newHandle[*opencl.Platform]("_cl_platform_id", "a platform")
	devices   = newHandle[*opencl.Device]("_cl_device_id", "a device")
	contexts  = newHandle[*opencl.Context]("_cl_context", "a context")
	queues    = newHandle[*opencl.Queue]("_cl_command_queue", "a command queue")
	mems      = newHandle[opencl.Mem]("_cl_mem", "a buffer, an image or a pipe")
	samplers  = newHandle[*opencl.Sampler]("_cl_sampler", "a sampler")
	programs  = newHandle[*opencl.Program]("_cl_program", "a program")
	kernels   = newHandle[*opencl.Kernel]("_cl_kernel", "a kernel")
	events    = newHandle[*opencl.Event]("_cl_event", "an event")
	// C has no types of their own for these.
	buffers = newHandle[*opencl.Buffer]("_cl_mem", "a buffer")
	images  = newHandle[*opencl.Image]("_cl_mem", "an image")
	pipes   = newHandle[*opencl.Pipe]("_cl_mem", "a pipe")
	blocks  = newHandle[*opencl.SVM]("_void*", "a block from clSVMAlloc")
)

// at reads argument i.
func (h *handle[T]) at(c *call, i int) T { return h.from(c, i, c.args[i]) }

// from reads v, which is argument i or a part of it.
func (h *handle[T]) from(c *call, i int, v value) T {
	object, ok := v.Object().(T)
	c.expect(ok, i, h.what, v)
	if object.Runtime() != c.Runtime() {
		return must(c.Own(object)).(T)
	}
	return object
}

// orNull is at for an argument that may be NULL.
func (h *handle[T]) orNull(c *call, i int) (object T) {
	if c.given(i) {
		object = h.at(c, i)
	}
	return object
}

// list reads a sequence of objects, or one alone.
func (h *handle[T]) list(c *call, i int) (objects []T) {
	if _, alone := c.args[i].Object().(T); alone {
		return []T{h.at(c, i)}
	}
	for _, item := range c.items(i) {
		objects = append(objects, h.from(c, i, item))
	}
	return objects
}

func (h *handle[T]) cvector(c *call, objects []T) value { return cvector(c, h.CType, objects, wrap) }

func wrap[T opencl.Object](object T) value { return interp.Object(object) }

func (c *call) context(i int) *opencl.Context { return contexts.at(c, i) }
func (c *call) buffer(i int) *opencl.Buffer   { return buffers.at(c, i) }
func (c *call) image(i int) *opencl.Image     { return images.at(c, i) }
func (c *call) waits(i int) []*opencl.Event   { return events.list(c, i) }

// A launch reads its queue and kernel, which generic code would make slower.
func (c *call) queue(i int) *opencl.Queue {
	if q, ok := c.args[i].Object().(*opencl.Queue); ok && q.Runtime() == c.Runtime() {
		return q
	}
	return queues.at(c, i)
}

func (c *call) kernel(i int) *opencl.Kernel {
	if k, ok := c.args[i].Object().(*opencl.Kernel); ok && k.Runtime() == c.Runtime() {
		return k
	}
	return kernels.at(c, i)
}

func (h *handle[T]) orFalse() cType {
	return cType{h.CType, h.name + "/null", h.what + ", or #f", func(v value) bool { return v == interp.False || h.test(v) }}
}

func (h *handle[T]) declare(all []builtin) []builtin {
	return h.orFalse().declare(h.declareWithVector(all))
}

// declareCounted adds the functions that count references. They are called clRetain and clRelease, and then suffix.
func (h *handle[T]) declareCounted(all []builtin, suffix, parameter, sample string) []builtin {
	example := "(let ([x " + sample + "]) (clRetain" + suffix + " x) (clRelease" + suffix + " x)) => #<void>"
	return append(h.declare(all),
		procedure("(clRetain"+suffix+" "+parameter+") -> void", "Adds a reference to "+h.what+", which then takes one more release.", example,
			func(c *call) value { return done(h.at(c, 0).Retain()) }),
		procedure("(clRelease"+suffix+" "+parameter+") -> void",
			"Gives up a reference to "+h.what+". After the last, any use is an error that says where that was. Unreachable objects are released by themselves.", example,
			func(c *call) value { return done(h.at(c, 0).ReleaseAt(c.Site())) }))
}

// Lisp for an object of each kind, in examples.
const (
	sampleBuffer  = `(clCreateBuffer (current-context) 'CL_MEM_COPY_HOST_PTR 4 #"abcd")`
	sampleImage   = `(clCreateImage2D (current-context) 'CL_MEM_COPY_HOST_PTR (make-cl_image_format 'CL_RGBA 'CL_UNSIGNED_INT8) 1 1 0 #"rgba")`
	sampleSampler = "(clCreateSampler (current-context) #f 'CL_ADDRESS_CLAMP 'CL_FILTER_NEAREST)"
	sampleSource  = `"kernel void put(global int *out, int n) { *out = n; }"`
	sampleUnbuilt = "(clCreateProgramWithSource (current-context) (vector " + sampleSource + "))"
	sampleProgram = "(build-program (current-context) " + sampleSource + ")"
	sampleKernel  = "(clCreateKernel " + sampleProgram + ` "put")`
	sampleEvent   = "(clCreateUserEvent (current-context))"
)

// These go round an example of what many devices lack.
const (
	ifSupported = "(with-handlers ([exn:fail:opencl? void]) (void "
	orVoid      = ")) => #<void>"
)

func handleBuiltins(all []builtin) []builtin {
	all = platforms.declare(all)
	all = devices.declareCounted(all, "Device", "device", "(current-device)")
	all = contexts.declareCounted(all, "Context", "context", "(current-context)")
	all = queues.declareCounted(all, "CommandQueue", "queue", "(current-queue)")
	all = mems.declareCounted(all, "MemObject", "memory", sampleBuffer)
	all = samplers.declareCounted(all, "Sampler", "sampler", sampleSampler)
	all = programs.declareCounted(all, "Program", "program", sampleUnbuilt)
	all = kernels.declareCounted(all, "Kernel", "kernel", sampleKernel)
	all = events.declareCounted(all, "Event", "event", sampleEvent)
	all = contextProperties.declareWithVector(all)
	intptr := contextProperties
	intptr.name = "_intptr*"
	return intptr.declare(all)
}

func isContextProperty(v value) bool {
	return v.Kind() == interp.KindInteger || platforms.test(v) || v.IsMemory()
}

// Memory that was never written reads as the 0 that ends a list.
var contextProperties = cType{
	interp.HandleType("cl_context_properties", isContextProperty).Derive("cl_context_properties",
		func(v value) (value, error) { return v, nil },
		func(v value) (value, error) {
			if v == interp.False {
				return interp.Int(0), nil
			}
			return v, nil
		}),
	"_cl_context_properties", "an integer, a platform or a pointer", isContextProperty,
}

// A listing is a function that fills an array. It has three procedures, which differ in what they give.
type listing struct {
	name, parameters, what string
	sampleArgs             string
	element                interp.CType
	fetch                  func(c *call) []value
}

func (l listing) declare(all []builtin) []builtin {
	example := "(= (" + l.name + ":count" + l.sampleArgs + ") (cvector-length (" + l.name + ":vector" + l.sampleArgs + "))) => #t"
	return append(all,
		procedure("("+l.name+l.parameters+" capacity) -> (values cvector integer)",
			"Gives a cvector of length capacity, and the number of items, which may be more. The items are "+l.what+".",
			"(let-values ([(some count) ("+l.name+l.sampleArgs+" 1)]) (cvector-length some)) => 1",
			func(c *call) value {
				capacity := c.size(len(c.args) - 1)
				check(c.in.Reserve(capacity, 32))
				found := l.fetch(c)
				some := slices.Repeat([]value{l.blank(c)}, capacity)
				copy(some, found)
				return interp.Values(must(c.in.CVector(l.element, some...)), interp.Int(len(found)))
			}),
		procedure("("+l.name+":count"+l.parameters+") -> integer", "Counts "+l.what+".", example,
			func(c *call) value {
				found := l.fetch(c)
				for _, v := range found {
					// Kernels that were made only to be counted would keep their program from being built again.
					if k, ok := v.Object().(*opencl.Kernel); ok {
						check(k.Release())
					}
				}
				return interp.Int(len(found))
			}),
		procedure("("+l.name+":vector"+l.parameters+") -> cvector", "Gives "+l.what+".", example,
			func(c *call) value { return must(c.in.CVector(l.element, l.fetch(c)...)) }))
}

// blank is an element that is all zeros.
func (l listing) blank(c *call) value {
	if l.element == imageFormats().CType {
		return must(l.element.New(c.in))
	}
	return interp.False
}
