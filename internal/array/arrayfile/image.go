package arrayfile

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

const (
	pngMagic  = "\x89PNG\r\n\x1a\n"
	jpegMagic = "\xff\xd8\xff"

	maxImageFile = 2 << 30
	maxPixels    = 1 << 29
	// Deflate packs at most 1,032 bytes into one, of at most 8 pixels each. JPEG packs fewer.
	maxPixelsPerByte = 1032 * 8
)

// readImage gives (height width) for grey and (height width channels) for the rest. A vector type chooses the
// channels. A float type runs from 0 to 1, and uchar and ushort over their whole range.
func readImage(in *bufio.Reader, size int64, want *dtype.Type) (*dtype.Stream, error) {
	file, err := readAtMost(in, size, maxImageFile)
	if err != nil {
		return nil, err
	}
	picture, err := decodeImage(file)
	if err != nil {
		return nil, err
	}
	channels, depth := imageLayout(picture, file)
	width, height, source := orient(exifOrientation(file), picture.Bounds())
	shape := dtype.Shape{height, width}
	if want == nil {
		want = depth.Type()
	}
	switch {
	case !want.Builtin() || want.Len > 4 || want.Kind == dtype.KindComplex:
		return nil, fmt.Errorf("a picture loads as scalars or as vectors of 2 to 4 lanes, not as %s", want)
	case want.Len == 2 && channels > 2:
		return nil, fmt.Errorf("%s holds grey and alpha, and this picture is in colour", want)
	case want.Len > 1:
		channels = want.Len
	case channels > 1:
		shape = append(shape, channels)
	}
	if want.Scalar == dtype.UChar || want.Scalar == dtype.UShort {
		depth = want.Scalar
	}
	scalar, picks := want.Scalar, channelPicks[channels]
	pixelSize := max(want.Size, channels*scalar.Size())
	data := newRecoder(bytes.NewReader(nil), width*height, 0, pixelSize, func(dst, _ []byte, i int) error {
		rgba := straightColor(picture, source(i%width, i/width))
		for lane, pick := range picks {
			if err := putLevel(dst[lane*scalar.Size():], scalar, depth, rgba[pick]); err != nil {
				return fmt.Errorf("pixel (%d %d): %w", i/width, i%width, err)
			}
		}
		return nil
	})
	return &dtype.Stream{Type: want, Shape: shape, Data: data}, nil
}

// channelPicks says which of red, green, blue and alpha a pixel of so many channels holds.
var channelPicks = [...][]int{1: {0}, 2: {0, 3}, 3: {0, 1, 2}, 4: {0, 1, 2, 3}}

func putLevel(dst []byte, scalar, depth dtype.Scalar, level uint16) error {
	switch {
	case scalar.IsFloat():
		return scalar.PutFloat(dst, float64(level)/math.MaxUint16)
	case scalar == dtype.Bool && level != 0 && level != math.MaxUint16:
		return errors.New("it is neither black nor white, which bool needs; load the picture as uchar")
	case scalar == dtype.Bool:
		return scalar.PutUint(dst, uint64(level/math.MaxUint16))
	case depth == dtype.UChar:
		return scalar.PutUint(dst, (uint64(level)+128)/257)
	}
	return scalar.PutUint(dst, uint64(level))
}

func readAtMost(in io.Reader, size, limit int64) ([]byte, error) {
	var file bytes.Buffer
	if size <= limit {
		file.Grow(int(max(size, 0)) + bytes.MinRead)
		if n, err := file.ReadFrom(io.LimitReader(in, limit+1)); err != nil || n <= limit {
			return file.Bytes(), err
		}
	}
	return nil, fmt.Errorf("the file is larger than the limit of %d GiB for its format; .npy has none", limit>>30)
}

func decodeImage(file []byte) (image.Image, error) {
	decodeConfig, decode := jpeg.DecodeConfig, jpeg.Decode
	if bytes.HasPrefix(file, []byte(pngMagic)) {
		decodeConfig, decode = png.DecodeConfig, png.Decode
	}
	var picture image.Image
	config, err := decodeConfig(bytes.NewReader(file))
	if err == nil {
		if pixels := config.Width * config.Height; pixels/maxPixelsPerByte > len(file) {
			return nil, fmt.Errorf("the file is cut off, or its header is wrong: %d bytes cannot hold %d by %d pixels", len(file), config.Width, config.Height)
		} else if pixels > maxPixels {
			return nil, fmt.Errorf("the picture has %d by %d pixels; the limit is %d in all", config.Width, config.Height, maxPixels)
		}
		picture, err = decode(bytes.NewReader(file))
	}
	if unsupported := jpeg.UnsupportedError(""); errors.As(err, &unsupported) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("the picture is cut off or damaged (%w)", err)
	}
	return picture, nil
}

func imageLayout(picture image.Image, file []byte) (channels int, depth dtype.Scalar) {
	const depthAt, colorTypeAt, colorBit = 24, 25, 2 // in a PNG's first chunk
	depth, channels = dtype.UChar, 3
	if _, grey := picture.(*image.Gray); grey {
		channels = 1
	}
	if bytes.HasPrefix(file, []byte(pngMagic)) {
		if file[depthAt] == 16 {
			depth = dtype.UShort
		}
		if file[colorTypeAt]&colorBit == 0 {
			channels = 1
		}
	}
	switch picture := picture.(type) {
	case *image.NRGBA, *image.NRGBA64:
		channels++
	case *image.Paletted:
		if !picture.Opaque() {
			channels++
		}
	}
	return channels, depth
}

// straightColor is not multiplied by alpha, so a transparent pixel keeps its colour.
func straightColor(picture image.Image, p image.Point) [4]uint16 {
	switch c := picture.At(p.X, p.Y).(type) {
	case color.NRGBA:
		return [4]uint16{257 * uint16(c.R), 257 * uint16(c.G), 257 * uint16(c.B), 257 * uint16(c.A)}
	case color.NRGBA64:
		return [4]uint16{c.R, c.G, c.B, c.A}
	default:
		r, g, b, a := c.RGBA()
		return [4]uint16{uint16(r), uint16(g), uint16(b), uint16(a)}
	}
}

// exifOrientation finds how a camera says that a JPEG must be turned: 1 (not at all) to 8.
func exifOrientation(file []byte) int {
	const app1, startOfScan = 0xe1, 0xda
	if !bytes.HasPrefix(file, []byte(jpegMagic)) {
		return 1
	}
	for file = file[2:]; len(file) >= 4 && file[0] == 0xff && file[1] != startOfScan; {
		end := min(len(file), max(4, 2+int(binary.BigEndian.Uint16(file[2:]))))
		if tiff, ok := bytes.CutPrefix(file[4:end], []byte("Exif\x00\x00")); ok && file[1] == app1 && len(tiff) >= 8 {
			return tiffOrientation(tiff)
		}
		file = file[end:]
	}
	return 1
}

func tiffOrientation(tiff []byte) int {
	const orientationTag, entrySize = 0x112, 12
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(len(tiff)-2, int(order.Uint32(tiff[4:]))):]
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		if value := order.Uint16(entries[8:]); order.Uint16(entries) == orientationTag && 1 <= value && value <= 8 {
			return int(value)
		}
		entries = entries[entrySize:]
	}
	return 1
}

// orient gives the size of the upright picture, and where each of its pixels is in the stored one.
func orient(orientation int, stored image.Rectangle) (width, height int, source func(x, y int) image.Point) {
	width, height = stored.Dx(), stored.Dy()
	if orientation >= 5 {
		width, height = height, width
	}
	return width, height, func(x, y int) image.Point {
		if orientation >= 5 {
			x, y = y, x
		}
		if orientation == 2 || orientation == 3 || orientation >= 7 {
			x = stored.Dx() - 1 - x
		}
		if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
			y = stored.Dy() - 1 - y
		}
		return stored.Min.Add(image.Pt(x, y))
	}
}

const mostOvershoot = 8

// writePNG writes 16 bits a channel for ushort and 8 for the rest. Floats that overshoot the range 0 to 1,
// as a filter's do, are clamped. Those far beyond it are on another scale, and would give a blank picture.
func writePNG(w io.Writer, a *dtype.Stream) error {
	flat := lanesAsDimension(a)
	shape, scalar, channels := flat.Shape, flat.Type.Scalar, 1
	if len(shape) == 3 {
		shape, channels = shape[:2], shape[2]
	}
	isReal := a.Type.Builtin() && a.Type.Kind != dtype.KindComplex
	if !isReal || len(a.Shape) < 2 || len(shape) != 2 || flat.Shape.Len() == 0 || channels > 4 {
		return fmt.Errorf("a picture needs the shape (height width) with 1 to 4 channels, as vector lanes or as a third dimension; this is %s %v", a.Type, a.Shape)
	}
	if shape.Len() > maxPixels {
		return fmt.Errorf("the picture has %d by %d pixels; the limit is %d in all", shape[1], shape[0], maxPixels)
	}
	picture, samples, sampleSize := newPicture(image.Rect(0, 0, shape[1], shape[0]), channels, scalar == dtype.UShort)
	pixelSize, i := len(samples)/shape.Len(), 0
	err := flat.Each(func(element []byte) error {
		level := scalar.Float(element)
		if scalar.IsFloat() || scalar == dtype.Bool {
			if math.Abs(level) > mostOvershoot {
				return fmt.Errorf("element %v is %s, and a picture's floats run from 0 to 1; scale or clamp them, or convert to uchar",
					flat.Shape.Index(i), scalar.Text(element))
			}
			level = math.Round(255 * min(max(level, 0), 1))
		}
		if !(level >= 0 && (level <= 255 || sampleSize == 2)) {
			return fmt.Errorf("element %v is %s; a picture takes integers from 0 to 255, any ushort, or floats from 0 to 1", flat.Shape.Index(i), scalar.Text(element))
		}
		sample := [2]byte{byte(uint16(level) >> 8), byte(uint16(level))}
		copy(samples[i/channels*pixelSize+i%channels*sampleSize:], sample[2-sampleSize:])
		i++
		return nil
	})
	if err != nil {
		return err
	}
	if channels == 2 {
		return writeGreyAlphaPNG(w, shape[1], shape[0], samples, pixelSize)
	}
	if channels == 4 {
		picture = keepAlpha{picture}
	}
	return png.Encode(w, picture)
}

// writeGreyAlphaPNG writes PNG's colour type 4, for which image/png has no encoder. Each of pixels has pixelSize
// bytes, whose first half is the two samples.
func writeGreyAlphaPNG(w io.Writer, width, height int, pixels []byte, pixelSize int) error {
	const greyWithAlpha, noFilter, chunkSize = 4, 0, 1 << 20
	var packed bytes.Buffer
	compressor := zlib.NewWriter(&packed)
	var line []byte
	for row := range slices.Chunk(pixels, width*pixelSize) {
		line = append(line[:0], noFilter)
		for pixel := range slices.Chunk(row, pixelSize) {
			line = append(line, pixel[:pixelSize/2]...)
		}
		_, _ = compressor.Write(line) // A bytes.Buffer does not fail.
	}
	_ = compressor.Close()

	bitsPerSample := byte(8 * pixelSize / 4)
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	header = append(header, bitsPerSample, greyWithAlpha, 0, 0, 0)
	file := appendChunk([]byte(pngMagic), "IHDR", header)
	for data := range slices.Chunk(packed.Bytes(), chunkSize) {
		file = appendChunk(file, "IDAT", data)
	}
	_, err := w.Write(appendChunk(file, "IEND", nil))
	return err
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// keepAlpha stops the encoder from dropping an alpha channel that is opaque throughout.
type keepAlpha struct{ image.Image }

func (keepAlpha) Opaque() bool { return false }

func newPicture(bounds image.Rectangle, channels int, deep bool) (picture image.Image, samples []byte, sampleSize int) {
	opaque := func(bytesPerPixel int) []byte {
		return bytes.Repeat([]byte{0xff}, bytesPerPixel*bounds.Dx()*bounds.Dy())
	}
	switch {
	case channels == 1 && deep:
		p := image.NewGray16(bounds)
		return p, p.Pix, 2
	case channels == 1:
		p := image.NewGray(bounds)
		return p, p.Pix, 1
	case deep:
		p := &image.NRGBA64{Pix: opaque(8), Stride: 8 * bounds.Dx(), Rect: bounds}
		return p, p.Pix, 2
	}
	p := &image.NRGBA{Pix: opaque(4), Stride: 4 * bounds.Dx(), Rect: bounds}
	return p, p.Pix, 1
}
