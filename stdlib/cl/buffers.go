package cl

import (
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

var bufferRegions = sync.OnceValue(func() *structType {
	size := scalarOf(dtype.ULong).cType("")
	return newStruct("cl_buffer_region", "the place of a sub-buffer", 0, []structField{{"origin", size}, {"size", size}}, "0 4", "0")
})

// newBuffer reads the flags at i, and the size and the host memory after them.
func (c *call) newBuffer(i int, properties []opencl.Property) value {
	ctx, flags, size := c.context(0), c.memFlags(i), c.size(i+1)
	return overHost(c, flags, i+2, func(host []byte) (*opencl.Buffer, error) { return ctx.NewBuffer(flags, size, host, properties...) })
}

func newSubBuffer(c *call) value {
	if kind := c.enum(2, "cl_buffer_create_type"); kind != opencl.BUFFER_CREATE_TYPE_REGION {
		check(failure(opencl.INVALID_VALUE, "%d is not a cl_buffer_create_type", kind))
	}
	var region []int
	if bufferRegions().IsInstance(c.args[3]) {
		region = each(c.fields(3, bufferRegions()), func(v value) int { return c.sizeIn(3, v) })
	} else {
		region = c.sizes(3, nil)
	}
	c.expect(len(region) == 2, 3, "an origin and a size", c.args[3])
	return made(c.buffer(0).Sub(c.memFlags(1), region[0], region[1]))
}

// rects reads the two origins at i, and the two pairs of pitches after the region that follows them.
func (c *call) rects(i int) (first, second opencl.Rect, region [3]int) {
	return opencl.Rect{Origin: c.origin(i), RowPitch: c.size(i + 3), SlicePitch: c.size(i + 4)},
		opencl.Rect{Origin: c.origin(i + 1), RowPitch: c.size(i + 5), SlicePitch: c.size(i + 6)}, c.region(i + 2)
}

func transferBuffer(use access) func(*call) value {
	return func(c *call) value {
		q, b, blocking, offset := c.queue(0), c.buffer(1), c.boolean(2), c.size(3)
		memory, waits := c.span(5, 0, c.size(4), use), c.waits(6)
		return c.transfer(q, blocking, memory, func(host []byte) (*opencl.Event, error) {
			switch {
			case blocking && use == writing:
				return q.Read(c.in.Context(), b, offset, host, waits...)
			case blocking:
				return q.Write(c.in.Context(), b, offset, host, waits...)
			case use == writing:
				return q.EnqueueRead(b, offset, host, waits...)
			}
			return q.EnqueueWrite(b, offset, host, waits...)
		})
	}
}

func transferRect(use access) func(*call) value {
	return func(c *call) value {
		q, enqueue := c.queue(0), (*opencl.Queue).EnqueueWriteRect
		if use == writing {
			enqueue = (*opencl.Queue).EnqueueReadRect
		}
		inBuffer, inHost, region := c.rects(3)
		return c.transfer(q, c.boolean(2), c.memory(10, use), func(host []byte) (*opencl.Event, error) {
			return enqueue(q, c.buffer(1), inBuffer, inHost, region, host, c.waits(11)...)
		})
	}
}

// These go round an example's commands, which find q, a buffer b of "abcd" and the bytes out.
const (
	withBuffer = "(let ([q (current-queue)] [b " + sampleBuffer + "] [out (make-bytes 4 46)]) "
	thenRead   = " (clEnqueueReadBuffer q b #t 0 4 out) out) => "
)

func bufferBuiltins(all []builtin) []builtin {
	const (
		transferParameters = " queue buffer blocking:cl_bool offset byte-count host [waits]) -> event"
		rectParameters     = " queue buffer blocking:cl_bool buffer-origin host-origin region buffer-row-pitch buffer-slice-pitch host-row-pitch host-slice-pitch host [waits]) -> event"
		rectDoc            = " Origins and the region are in bytes, rows and slices. A pitch of 0 means no gaps."
		mapExample         = withBuffer + "(define-values (e p) (clEnqueueMapBuffer q b #t 'CL_MAP_WRITE 0 4)) (memset p 120 2) (clEnqueueUnmapMemObject q b p)" + thenRead + `#"xxcd"`
	)
	return append(bufferRegions().declare(all),
		procedure("(clCreateBuffer context flags:cl_mem_flags byte-count [host]) -> buffer",
			"Makes a buffer. host is #f unless flags has CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR.",
			"(clCreateBuffer (current-context) 'CL_MEM_READ_ONLY 4096 #f) => #<cl-buffer 4 KiB read-only>",
			func(c *call) value { return c.newBuffer(1, nil) }),
		procedure("(clCreateBufferWithProperties context properties flags:cl_mem_flags byte-count [host]) -> buffer", "Is clCreateBuffer with an extension's keys and values.",
			"(clCreateBufferWithProperties (current-context) #f '() 16 #f) => #<cl-buffer 16 bytes read-write>",
			func(c *call) value { return c.newBuffer(2, c.properties(1)) }),
		procedure("(clCreateSubBuffer buffer flags:cl_mem_flags type:cl_buffer_create_type region) -> buffer",
			"Makes a buffer of part of another. region is (vector origin size) in bytes, or a cl_buffer_region.",
			"(clCreateSubBuffer "+sampleBuffer+" '() 'CL_BUFFER_CREATE_TYPE_REGION '(0 2)) => #<cl-buffer 2 bytes read-write>", newSubBuffer),
		procedure("(clCreatePipe context flags:cl_mem_flags packet-size max-packets [properties]) -> pipe", "Makes a pipe. OpenCL has no properties for one.",
			ifSupported+"(clCreatePipe (current-context) '() 4 16)"+orVoid,
			func(c *call) value {
				if c.properties(4) != nil {
					check(failure(opencl.INVALID_VALUE, "a pipe takes no properties"))
				}
				return made(c.context(0).NewPipe(c.memFlags(1), c.size(2), c.size(3)))
			}),
		mems.destructor("clSetMemObjectDestructorCallback", "memory", sampleBuffer),
		procedure("(clEnqueueReadBuffer"+transferParameters, "Copies bytes from a buffer to host memory.",
			withBuffer+`(clEnqueueReadBuffer q b 'CL_TRUE 1 2 out) out) => #"bc.."`, transferBuffer(writing)),
		procedure("(clEnqueueWriteBuffer"+transferParameters, "Copies bytes from host memory to a buffer.",
			withBuffer+`(clEnqueueWriteBuffer q b 'CL_FALSE 1 2 #"xy")`+thenRead+`#"axyd"`, transferBuffer(reading)),
		procedure("(clEnqueueReadBufferRect"+rectParameters, "Copies a box from a buffer to host memory."+rectDoc,
			withBuffer+`(clEnqueueReadBufferRect q b #t '(1 0 0) '(0 0 0) '(1 2 1) 2 0 0 0 out) out) => #"bd.."`, transferRect(writing)),
		procedure("(clEnqueueWriteBufferRect"+rectParameters, "Copies a box from host memory to a buffer."+rectDoc,
			withBuffer+`(clEnqueueWriteBufferRect q b #t '(0 0 0) '(0 0 0) '(1 2 1) 2 0 0 0 #"xy")`+thenRead+`#"xbyd"`, transferRect(reading)),
		procedure("(clEnqueueCopyBuffer queue source destination source-offset destination-offset byte-count [waits]) -> event", "Copies bytes between buffers.",
			withBuffer+"(clEnqueueCopyBuffer q b b 0 2 2)"+thenRead+`#"abab"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueCopy(c.buffer(1), c.buffer(2), c.size(3), c.size(4), c.size(5), c.waits(6)...))
			}),
		procedure("(clEnqueueCopyBufferRect queue source destination source-origin destination-origin region source-row-pitch source-slice-pitch destination-row-pitch destination-slice-pitch [waits]) -> event",
			"Copies a box between buffers."+rectDoc,
			withBuffer+"(clEnqueueCopyBufferRect q "+sampleBuffer+" b '(0 0 0) '(1 0 0) '(1 2 1) 2 0 2 0)"+thenRead+`#"aacc"`,
			func(c *call) value {
				inSource, inDestination, region := c.rects(3)
				return made(c.queue(0).EnqueueCopyRect(c.buffer(1), c.buffer(2), inSource, inDestination, region, c.waits(10)...))
			}),
		procedure("(clEnqueueFillBuffer queue buffer pattern offset byte-count [waits]) -> event",
			"Repeats a pattern over part of a buffer. The pattern is all of some host memory, such as (f32vector 1.0).",
			withBuffer+`(clEnqueueFillBuffer q b #"xy" 0 4)`+thenRead+`#"xyxy"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueFill(c.buffer(1), c.memory(2, reading).Bytes, c.size(3), c.size(4), c.waits(5)...))
			}),
		procedure("(clEnqueueMapBuffer queue buffer blocking:cl_bool flags:cl_map_flags offset byte-count [waits]) -> (values event pointer)",
			"Maps part of a buffer into host memory. The pointer has the data once the event is complete.", mapExample,
			func(c *call) value {
				blocking := c.boolean(2)
				m, e, err := c.queue(0).EnqueueMap(c.buffer(1), c.mapFlags(3), c.size(4), c.size(5), c.waits(6)...)
				return interp.Values(c.mapped(blocking, m, e, err))
			}),
		procedure("(clEnqueueUnmapMemObject queue memory pointer [waits]) -> event",
			"Ends a mapping of a buffer or an image. Using the pointer afterwards is an error.", mapExample,
			func(c *call) value { return c.unmap(c.queue(0), mems.at(c, 1), 2, c.waits(3)) }),
		procedure("(clEnqueueMigrateMemObjects queue objects flags:cl_mem_migration_flags [waits]) -> event", "Moves memory objects to the queue's device, or to the host.",
			withBuffer+"(clEnqueueMigrateMemObjects q (vector b) '())"+thenRead+`#"abcd"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueMigrate(mems.list(c, 1), c.migrateFlags(2), c.waits(3)...))
			}))
}

func (c *call) migrateFlags(i int) opencl.MigrateFlags {
	return opencl.MigrateFlags(c.enum(i, "cl_mem_migration_flags"))
}
