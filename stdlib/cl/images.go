package cl

import (
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

var imageFormats = sync.OnceValue(func() *structType {
	return newStruct("cl_image_format", "an image format", 0, []structField{
		{"image_channel_order", enumOf("cl_channel_order").cType}, {"image_channel_data_type", enumOf("cl_channel_type").cType},
	}, "'CL_RGBA 'CL_FLOAT", "'CL_RGBA")
})

var imageDescs = sync.OnceValue(func() *structType {
	size, count := scalarOf(dtype.ULong).cType(""), scalarOf(dtype.UInt).cType("")
	return newStruct("cl_image_desc", "the description of an image", 0, []structField{
		{"image_type", enumOf("cl_mem_object_type").cType}, {"image_width", size}, {"image_height", size}, {"image_depth", size},
		{"image_array_size", size}, {"image_row_pitch", size}, {"image_slice_pitch", size}, {"num_mip_levels", count}, {"num_samples", count},
		{"buffer", mems.orFalse()},
	}, sampleDescFields, "'CL_MEM_OBJECT_IMAGE1D")
})

const sampleDescFields = "'CL_MEM_OBJECT_IMAGE1D 8 0 0 0 0 0 0 0 #f"

func (c *call) newImageFormat(f opencl.ImageFormat) value {
	return must(imageFormats().New(c.in, interp.Int(f.Order), interp.Int(f.Type)))
}

func (c *call) imageFormat(i int) opencl.ImageFormat {
	fields := c.fields(i, imageFormats())
	return opencl.ImageFormat{
		Order: opencl.ChannelOrder(must(enumOf("cl_channel_order").parse(fields[0]))),
		Type:  opencl.ChannelType(must(enumOf("cl_channel_type").parse(fields[1]))),
	}
}

func (c *call) imageDesc(i int) opencl.ImageDesc {
	fields := c.fields(i, imageDescs())
	size := func(field int) int { return c.sizeIn(i, fields[field]) }
	if size(7) != 0 || size(8) != 0 {
		check(failure(opencl.INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0"))
	}
	desc := opencl.ImageDesc{Type: opencl.MemType(must(enumOf("cl_mem_object_type").parse(fields[0]))),
		Width: size(1), Height: size(2), Depth: size(3), ArraySize: size(4), RowPitch: size(5), SlicePitch: size(6)}
	if fields[9] != interp.False {
		desc.Buffer = mems.from(c, i, fields[9])
	}
	return desc
}

// newImage reads the flags at i, the format after them and the host memory, which is last.
func (c *call) newImage(i int, desc opencl.ImageDesc, properties []opencl.Property) value {
	ctx, flags, format := c.context(0), c.memFlags(i), c.imageFormat(i+1)
	return overHost(c, flags, len(c.args)-1, func(host []byte) (*opencl.Image, error) {
		return ctx.NewImage(flags, format, desc, host, properties...)
	})
}

// color reads host memory, or four numbers that become the type in which the image's pixels are filled.
func (c *call) color(i int, img *opencl.Image) []byte {
	if c.args[i].IsMemory() {
		return c.memory(i, reading).Bytes
	}
	lane := dtype.Float
	switch channel := enumOf("cl_channel_type").show(int64(img.Format().Type)).Text(); {
	case strings.HasPrefix(channel, "CL_SIGNED"):
		lane = dtype.Int
	case strings.HasPrefix(channel, "CL_UNSIGNED"):
		lane = dtype.UInt
	}
	return c.lanes(i, scalarOf(lane), 4, make([]byte, 16))
}

// lanes writes the count numbers of argument i to data.
func (c *call) lanes(i int, lane scalar, count int, data []byte) []byte {
	items := c.items(i)
	if len(items) != count {
		c.refuse(i, interp.Int(count).String()+" numbers", c.args[i])
	}
	for n, item := range items {
		if !lane.put(data[n*lane.size():], item) {
			c.refuse(i, lane.what(), item)
		}
	}
	return data
}

func transferImage(use access) func(*call) value {
	return func(c *call) value {
		q, enqueue := c.queue(0), (*opencl.Queue).EnqueueWriteImage
		if use == writing {
			enqueue = (*opencl.Queue).EnqueueReadImage
		}
		return c.transfer(q, c.boolean(2), c.memory(7, use), func(host []byte) (*opencl.Event, error) {
			return enqueue(q, c.image(1), c.origin(3), c.region(4), c.size(5), c.size(6), host, c.waits(8)...)
		})
	}
}

func imageBuiltins(all []builtin) []builtin {
	const (
		start              = " context flags:cl_mem_flags format "
		sampleArgs         = " '() (make-cl_image_format 'CL_RGBA 'CL_FLOAT) "
		sampleDesc         = "(make-cl_image_desc " + sampleDescFields + ")) => #<cl-image 8 CL_RGBA CL_FLOAT>"
		transferParameters = " queue image blocking:cl_bool origin region row-pitch slice-pitch host [waits]) -> event"
		transferDoc        = " The origin and region are in pixels. The pitches are the host memory's, in bytes; 0 means no gaps."
		withImage          = "(let ([q (current-queue)] [image " + sampleImage + "] [out (make-bytes 4)]) "
		pixel              = " '(0 0 0) '(1 1 1)"
		thenReadImage      = " (clEnqueueReadImage q image #t" + pixel + " 0 0 out) out) => "
	)
	all = imageDescs().declare(imageFormats().declare(all))
	all = listing{"clGetSupportedImageFormats", " context flags:cl_mem_flags type:cl_mem_object_type", "the formats that a context supports for a type of image",
		" (current-context) '() 'CL_MEM_OBJECT_IMAGE2D", imageFormats().CType,
		func(c *call) []value {
			return each(must(c.context(0).ImageFormats(c.memFlags(1), opencl.MemType(c.enum(2, "cl_mem_object_type")))), c.newImageFormat)
		}}.declare(all)
	return append(all,
		procedure("(clCreateImage"+start+"desc [host]) -> image", "Makes an image of any type, as a cl_image_desc says.",
			"(clCreateImage (current-context)"+sampleArgs+sampleDesc,
			func(c *call) value { return c.newImage(1, c.imageDesc(3), nil) }),
		procedure("(clCreateImageWithProperties context properties flags:cl_mem_flags format desc [host]) -> image", "Is clCreateImage with an extension's keys and values.",
			"(clCreateImageWithProperties (current-context) #f"+sampleArgs+sampleDesc,
			func(c *call) value { return c.newImage(2, c.imageDesc(4), c.properties(1)) }),
		procedure("(clCreateImage2D"+start+"width height [row-pitch] [host]) -> image", "Makes an image of two dimensions.",
			"(clCreateImage2D (current-context)"+sampleArgs+"4 3 0 #f) => #<cl-image 4x3 CL_RGBA CL_FLOAT>",
			func(c *call) value {
				return c.newImage(1, opencl.ImageDesc{Type: opencl.MEM_OBJECT_IMAGE2D, Width: c.size(3), Height: c.size(4), RowPitch: c.size(5)}, nil)
			}),
		procedure("(clCreateImage3D"+start+"width height depth [row-pitch] [slice-pitch] [host]) -> image", "Makes an image of three dimensions.",
			"(clCreateImage3D (current-context)"+sampleArgs+"4 3 2 0 0 #f) => #<cl-image 4x3x2 CL_RGBA CL_FLOAT>",
			func(c *call) value {
				return c.newImage(1, opencl.ImageDesc{Type: opencl.MEM_OBJECT_IMAGE3D, Width: c.size(3), Height: c.size(4), Depth: c.size(5),
					RowPitch: c.size(6), SlicePitch: c.size(7)}, nil)
			}),
		procedure("(clEnqueueReadImage"+transferParameters, "Copies pixels to host memory."+transferDoc, withImage+thenReadImage[1:]+`#"rgba"`, transferImage(writing)),
		procedure("(clEnqueueWriteImage"+transferParameters, "Copies pixels from host memory."+transferDoc,
			withImage+"(clEnqueueWriteImage q image #t"+pixel+` 0 0 #"wxyz")`+thenReadImage+`#"wxyz"`, transferImage(reading)),
		procedure("(clEnqueueFillImage queue image color origin region [waits]) -> event", "Fills a region with a colour: four numbers, or 16 bytes of host memory.",
			withImage+"(clEnqueueFillImage q image '(97 98 99 100)"+pixel+")"+thenReadImage+`#"abcd"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueFillImage(c.image(1), c.color(2, c.image(1)), c.origin(3), c.region(4), c.waits(5)...))
			}),
		procedure("(clEnqueueCopyImage queue source destination source-origin destination-origin region [waits]) -> event", "Copies pixels between images of one format.",
			withImage+"(clEnqueueCopyImage q "+sampleImage+" image '(0 0 0)"+pixel+")"+thenReadImage+`#"rgba"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueCopyImage(c.image(1), c.image(2), c.origin(3), c.origin(4), c.region(5), c.waits(6)...))
			}),
		procedure("(clEnqueueCopyImageToBuffer queue image buffer origin region buffer-offset [waits]) -> event", "Copies pixels into a buffer, without gaps.",
			withBuffer+"(clEnqueueCopyImageToBuffer q "+sampleImage+" b"+pixel+" 0)"+thenRead+`#"rgba"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueCopyImageToBuffer(c.image(1), c.buffer(2), c.origin(3), c.region(4), c.size(5), c.waits(6)...))
			}),
		procedure("(clEnqueueCopyBufferToImage queue buffer image buffer-offset origin region [waits]) -> event", "Copies pixels without gaps from a buffer.",
			withImage+"(clEnqueueCopyBufferToImage q "+sampleBuffer+" image 0"+pixel+")"+thenReadImage+`#"abcd"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueCopyBufferToImage(c.buffer(1), c.image(2), c.size(3), c.origin(4), c.region(5), c.waits(6)...))
			}),
		procedure("(clEnqueueMapImage queue image blocking:cl_bool flags:cl_map_flags origin region [waits]) -> (values row-pitch slice-pitch event pointer)",
			"Maps a region of an image into host memory. The pointer has the data once the event is complete.",
			withImage+"(define-values (row slice e p) (clEnqueueMapImage q image #t 'CL_MAP_READ"+pixel+`)) (memcpy out p 4) out) => #"rgba"`,
			func(c *call) value {
				blocking := c.boolean(2)
				m, e, err := c.queue(0).EnqueueMapImage(c.image(1), c.mapFlags(3), c.origin(4), c.region(5), c.waits(6)...)
				event, pointer := c.mapped(blocking, m, e, err)
				row, slice := m.Pitches()
				return interp.Values(interp.Int(row), interp.Int(slice), event, pointer)
			}))
}
