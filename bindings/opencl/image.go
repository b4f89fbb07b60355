package opencl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/wording"
)

// ImageFormat is a cl_image_format.
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

func (f ImageFormat) String() string {
	return nameOf("cl_channel_order", int64(f.Order)) + " " + nameOf("cl_channel_type", int64(f.Type))
}

// PixelSize returns the bytes in a pixel, or 0 if the format is unknown.
func (f ImageFormat) PixelSize() int {
	channels := 0
	switch f.Order {
	case R, A, INTENSITY, LUMINANCE, DEPTH, DEPTH_STENCIL:
		channels = 1
	case RG, RA, RX:
		channels = 2
	case RGB, RGX, SRGB:
		channels = 3
	case RGBA, BGRA, ARGB, ABGR, RGBX, SRGBA, SBGRA, SRGBX:
		channels = 4
	}
	switch f.Type {
	case UNORM_SHORT_565, UNORM_SHORT_555:
		return 2
	case UNORM_INT_101010, UNORM_INT_101010_2, UNORM_INT24:
		return 4
	case SNORM_INT8, UNORM_INT8, SIGNED_INT8, UNSIGNED_INT8:
		return channels
	case SNORM_INT16, UNORM_INT16, SIGNED_INT16, UNSIGNED_INT16, HALF_FLOAT:
		return 2 * channels
	case SIGNED_INT32, UNSIGNED_INT32, FLOAT:
		return 4 * channels
	}
	return 0
}

// ImageDesc is a cl_image_desc. Sizes that the Type lacks are ignored. The pitches are those of the host memory.
type ImageDesc struct {
	Type                            MemType
	Width, Height, Depth, ArraySize int
	RowPitch, SlicePitch            int
	Buffer                          Mem // whose memory the image uses
}

// extent returns the image's size in the three coordinates that commands use.
func (d ImageDesc) extent() [3]int {
	switch d.Type {
	case MEM_OBJECT_IMAGE1D_ARRAY:
		return [3]int{d.Width, d.ArraySize, 1}
	case MEM_OBJECT_IMAGE2D:
		return [3]int{d.Width, d.Height, 1}
	case MEM_OBJECT_IMAGE2D_ARRAY:
		return [3]int{d.Width, d.Height, d.ArraySize}
	case MEM_OBJECT_IMAGE3D:
		return [3]int{d.Width, d.Height, d.Depth}
	}
	return [3]int{d.Width, 1, 1}
}

// Image is a cl_mem that holds pixels.
type Image struct {
	memory
	format ImageFormat
	desc   ImageDesc
}

// Format returns the image's format.
func (img *Image) Format() ImageFormat { return img.format }

func (img *Image) details() string {
	size := img.desc.extent()
	dims := 3
	for dims > 1 && size[dims-1] == 1 {
		dims--
	}
	return fmt.Sprintf("%s %v", sizeText(size[:dims]), img.format)
}

// NewImage makes an image of any type. Host and properties are as for [Context.NewBuffer].
func (ctx *Context) NewImage(flags MemFlags, format ImageFormat, desc ImageDesc, host []byte, properties ...Property) (*Image, error) {
	img := &Image{memory{flags: flags, properties: slices.Clone(properties)}, format, desc}
	c := ctx.begin(img.function(ctx.platform.version))
	defer c.end()
	size := desc.extent()
	switch {
	case format.PixelSize() == 0:
		c.fail(INVALID_IMAGE_FORMAT_DESCRIPTOR, "%v is not an image format", format)
	case desc.Type < MEM_OBJECT_IMAGE2D || desc.Type > MEM_OBJECT_IMAGE1D_BUFFER:
		c.fail(INVALID_IMAGE_DESCRIPTOR, "%s is not a type of image", nameOf("cl_mem_object_type", int64(desc.Type)))
	case slices.Min(size[:]) <= 0:
		c.fail(INVALID_IMAGE_SIZE, "an image cannot be %s pixels", sizeText(size[:]))
	case desc.Type == MEM_OBJECT_IMAGE1D_BUFFER && isNil(desc.Buffer):
		c.fail(INVALID_IMAGE_DESCRIPTOR, "this type of image needs a buffer")
	}
	inHost := img.hostBox(c, size, desc.RowPitch, desc.SlicePitch)
	img.bytes = img.hostBox(c, size, 0, 0).size
	if !isNil(desc.Buffer) {
		if c.target("the image's buffer", desc.Buffer, 0, inHost.size); c.err == nil {
			img.whole = desc.Buffer.mem()
		}
	}
	if c.err == nil && img.bytes > slices.MaxFunc(ctx.devices, func(a, b *Device) int { return a.maxAlloc - b.maxAlloc }).maxAlloc {
		c.fail(INVALID_IMAGE_SIZE, "an image of %s pixels takes %s, which is more than the device allows", sizeText(size[:]), wording.Bytes(img.bytes))
	}
	// Drivers copy whole rows and slices, with the gap after the last.
	hostSize := mulAdd(inHost.SlicePitch, size[2], 0)
	c.allocate(img, KindImage, host, hostSize, img.creator(c))
	return made(c, img)
}

func (img *Image) function(version Version) driver.Func {
	switch {
	case len(img.properties) > 0:
		return driver.CreateImageWithProperties
	case version < 12 && img.desc.Type == MEM_OBJECT_IMAGE2D:
		return driver.CreateImage2D
	case version < 12 && img.desc.Type == MEM_OBJECT_IMAGE3D:
		return driver.CreateImage3D
	}
	return driver.CreateImage
}

func (img *Image) creator(c *call) func(MemFlags, driver.Arg) driver.Handle {
	return func(flags MemFlags, host driver.Arg) driver.Handle {
		d, ctx, format := img.desc, c.current(&c.context.handle), driver.In([]ImageFormat{img.format})
		var buffer driver.Arg
		if img.whole != nil {
			buffer = c.current(&img.whole.handle)
		} else if img.flags&^flags&MEM_COPY_HOST_PTR != 0 {
			d.RowPitch, d.SlicePitch = 0, 0 // of the host memory that the image was first made from
		}
		// cl_image_desc in words: the type with its padding, six sizes, two zero counts and the buffer.
		desc := driver.In([]int{int(d.Type), d.Width, d.Height, d.Depth, d.ArraySize, d.RowPitch, d.SlicePitch, 0, int(buffer.Word)})
		switch fn := img.function(c.platform.version); fn {
		case driver.CreateImage2D:
			return c.doAs(fn, ctx, driver.Word(flags), format, driver.Word(d.Width), driver.Word(d.Height), driver.Word(d.RowPitch), host)
		case driver.CreateImage3D:
			return c.doAs(fn, ctx, driver.Word(flags), format, driver.Word(d.Width), driver.Word(d.Height), driver.Word(d.Depth),
				driver.Word(d.RowPitch), driver.Word(d.SlicePitch), host)
		case driver.CreateImageWithProperties:
			return c.doAs(fn, ctx, propertyList(img.properties), driver.Word(flags), format, desc, host)
		default:
			return c.doAs(fn, ctx, driver.Word(flags), format, desc, host)
		}
	}
}

func (img *Image) remake(c *call) driver.Handle { return img.reallocate(c, img.creator(c)) }

// ImageFormats returns the formats that the context supports for a type of image.
func (ctx *Context) ImageFormats(flags MemFlags, imageType MemType) ([]ImageFormat, error) {
	c := ctx.begin(driver.GetSupportedImageFormats)
	defer c.end()
	formats := fetchAll[ImageFormat](c, c.fn, ctx.arg(), driver.Word(cmp.Or(flags, MEM_READ_WRITE)), driver.Word(imageType))
	return formats, c.err
}

// hostBox lays out a region of pixels in linear memory.
func (img *Image) hostBox(c *call, region [3]int, rowPitch, slicePitch int) box {
	if c.err != nil {
		return box{}
	}
	switch img.desc.Type {
	case MEM_OBJECT_IMAGE1D_ARRAY: // its layers are rows in coordinates, and slices in memory
		rowPitch, slicePitch = max(rowPitch, slicePitch), 0
	case MEM_OBJECT_IMAGE1D, MEM_OBJECT_IMAGE1D_BUFFER, MEM_OBJECT_IMAGE2D:
		slicePitch = 0
	}
	region[0] = mulAdd(max(region[0], 0), img.format.PixelSize(), 0)
	return c.box(Rect{RowPitch: rowPitch, SlicePitch: slicePitch}, region)
}

// pixels checks a region of an image, and returns where it would lie if the image had no gaps.
func (c *call) pixels(name string, img *Image, origin, region [3]int, read bool) (driver.Arg, box) {
	arg := c.use(name, img)
	if c.err != nil {
		return arg, box{}
	}
	size, pixel := img.desc.extent(), img.format.PixelSize()
	for i := range size {
		if origin[i] < 0 || region[i] <= 0 || origin[i] > size[i] || region[i] > size[i]-origin[i] {
			c.fail(INVALID_VALUE, "%s pixels at %v do not fit in %s, which has %s", sizeText(region[:]), origin, name, sizeText(size[:]))
			return arg, box{}
		}
	}
	origin[0], region[0] = origin[0]*pixel, region[0]*pixel
	b := c.box(Rect{origin, size[0] * pixel, size[0] * size[1] * pixel}, region)
	if read {
		c.intact(name, &img.memory, b.start, b.size)
	}
	return arg, b
}

// EnqueueReadImage copies a region of an image to the host. The pitches are dst's; 0 means no gaps.
func (q *Queue) EnqueueReadImage(img *Image, origin, region [3]int, rowPitch, slicePitch int, dst []byte, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueReadImage)
	defer c.end()
	arg, b := c.pixels("the image", img, origin, region, true)
	return c.submit(q, b.bytes(), wait, arg, nonBlocking, triple(origin), triple(region), driver.Word(rowPitch), driver.Word(slicePitch),
		c.lendBox(dst, img.hostBox(c, region, rowPitch, slicePitch), driver.Destination))
}

// EnqueueWriteImage copies src to a region of an image.
func (q *Queue) EnqueueWriteImage(img *Image, origin, region [3]int, rowPitch, slicePitch int, src []byte, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueWriteImage)
	defer c.end()
	arg, b := c.pixels("the image", img, origin, region, false)
	return c.overwriteBox(q, img, b, wait, arg, nonBlocking, triple(origin), triple(region), driver.Word(rowPitch), driver.Word(slicePitch),
		c.lendBox(src, img.hostBox(c, region, rowPitch, slicePitch), driver.Source))
}

// EnqueueFillImage fills a region with a colour: the bytes of four float32, int32 or uint32, as the format demands.
func (q *Queue) EnqueueFillImage(img *Image, color []byte, origin, region [3]int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueFillImage)
	defer c.end()
	arg, b := c.pixels("the image", img, origin, region, false)
	var padded [16]byte
	if copy(padded[:], color); c.err == nil && len(color) != 16 && (len(color) != 4 || img.format.Order != DEPTH) {
		c.fail(INVALID_VALUE, "a colour has 16 bytes, not %d", len(color))
	}
	if c.err == nil && img.desc.Type == MEM_OBJECT_IMAGE1D_BUFFER && c.platform.quirks().CrashesFillingBufferImages {
		return c.fillThroughBuffer(q, img, padded[:], b, wait)
	}
	return c.overwriteBox(q, img, b, wait, arg, driver.In(padded[:]), triple(origin), triple(region))
}

// fillThroughBuffer fills an image that lies in a buffer, for a driver whose clEnqueueFillImage crashes on one.
// The driver packs the colour in an image of one pixel, and copies spread that over the region.
func (c *call) fillThroughBuffer(q *Queue, img *Image, color []byte, b box, wait []*Event) (*Event, error) {
	pixel := &Image{format: img.format, desc: ImageDesc{Type: MEM_OBJECT_IMAGE1D, Width: 1}}
	if c.allocate(pixel, KindImage, nil, 0, pixel.creator(c)); c.err != nil {
		return nil, c.err
	}
	defer c.rt.forget(pixel.record, Position{})
	c.used = append(c.used, &pixel.handle)
	origin, one, buffer := triple([3]int{}), triple([3]int{1, 1, 1}), img.whole.arg()
	e, _ := c.submit(q, 0, wait, pixel.arg(), driver.In(color), origin, one)
	c.fn = driver.EnqueueCopyImageToBuffer
	e, _ = c.overwriteBox(q, img, b, []*Event{e}, pixel.arg(), buffer, origin, one, driver.Word(b.start))
	c.fn = driver.EnqueueCopyBuffer
	for done := img.format.PixelSize(); done < b.size; done *= 2 {
		e, _ = c.submit(q, 0, []*Event{e}, buffer, buffer, driver.Word(b.start), driver.Word(b.start+done), driver.Word(min(done, b.size-done)))
	}
	return e, c.err
}

// EnqueueCopyImage copies a region between images of one format.
func (q *Queue) EnqueueCopyImage(src, dst *Image, srcOrigin, dstOrigin, region [3]int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueCopyImage)
	defer c.end()
	from, _ := c.pixels("the source", src, srcOrigin, region, true)
	to, b := c.pixels("the destination", dst, dstOrigin, region, false)
	if c.err == nil && src.format != dst.format {
		c.fail(IMAGE_FORMAT_MISMATCH, "the source is %v and the destination %v", src.format, dst.format)
	}
	return c.overwriteBox(q, dst, b, wait, from, to, triple(srcOrigin), triple(dstOrigin), triple(region))
}

// EnqueueCopyImageToBuffer copies a region of an image into a buffer, without gaps.
func (q *Queue) EnqueueCopyImageToBuffer(src *Image, dst *Buffer, origin, region [3]int, dstOffset int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueCopyImageToBuffer)
	defer c.end()
	from, b := c.pixels("the image", src, origin, region, true)
	return c.overwrite(q, dst, dstOffset, b.bytes(), wait, from, c.target("the buffer", dst, dstOffset, b.bytes()),
		triple(origin), triple(region), driver.Word(dstOffset))
}

// EnqueueCopyBufferToImage copies pixels without gaps from a buffer to a region of an image.
func (q *Queue) EnqueueCopyBufferToImage(src *Buffer, dst *Image, srcOffset int, origin, region [3]int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueCopyBufferToImage)
	defer c.end()
	to, b := c.pixels("the image", dst, origin, region, false)
	return c.overwriteBox(q, dst, b, wait, c.source("the buffer", src, srcOffset, b.bytes()), to,
		driver.Word(srcOffset), triple(origin), triple(region))
}
