package arrayfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

// pngFile holds one row of pixels. Extra chunks are a name followed by their data.
func pngFile(width uint32, depth, colorType byte, row string, extra ...string) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte("\x00" + row))
	_ = w.Close()
	header := "IHDR" + string(binary.BigEndian.AppendUint32(nil, width)) + string([]byte{0, 0, 0, 1, depth, colorType, 0, 0, 0})
	file := []byte(pngMagic)
	for _, chunk := range append(append([]string{header}, extra...), "IDAT"+packed.String(), "IEND") {
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(chunk)-4)), chunk...)
		file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE([]byte(chunk)))
	}
	return file
}

// jpegFile is 16 by 8 pixels, black on the left and white on the right.
func jpegFile(orientation byte) []byte {
	picture := image.NewGray(image.Rect(0, 0, 16, 8))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i % 16 / 8 * 255)
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, picture, &jpeg.Options{Quality: 100})
	exif := "\xff\xd8\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string([]byte{orientation, 0, 0})
	return append([]byte(exif), out.Bytes()[2:]...)
}

var pictures = []struct {
	file     []byte
	as, want string
}{
	{pngFile(2, 8, 0, "\x01\xff"), "", "uchar (1 2) 1 255"},
	{pngFile(2, 1, 0, "\x40"), "float", "float (1 2) 0 1"},
	{pngFile(1, 8, 0, "\x07"), "uchar4", "uchar4 (1 1) 7 7 7 255"},
	{pngFile(1, 16, 0, "\x01\x02"), "", "ushort (1 1) 258"},
	{pngFile(1, 16, 0, "\x01\x02"), "int", "int (1 1) 258"},
	{pngFile(1, 16, 0, "\xff\xff"), "uchar", "uchar (1 1) 255"},
	{pngFile(1, 8, 4, "\x09\x00"), "", "uchar (1 1 2) 9 0"},
	{pngFile(1, 8, 2, "\x01\x02\x03"), "", "uchar (1 1 3) 1 2 3"},
	{pngFile(2, 8, 2, "\x01\x02\x03\x04\x05\x06"), "uchar3", "uchar3 (1 2) 1 2 3 4 5 6"},
	{pngFile(1, 8, 6, "\x01\x02\x03\x00"), "", "uchar (1 1 4) 1 2 3 0"},
	{pngFile(1, 16, 6, "\x00\x01\x00\x02\x00\x03\x00\x04"), "", "ushort (1 1 4) 1 2 3 4"},
	{pngFile(1, 8, 3, "\x01", "PLTEabcdef"), "", "uchar (1 1 3) 100 101 102"},
	{pngFile(1, 8, 3, "\x00", "PLTEabcdef", "tRNS\x05"), "", "uchar (1 1 4) 97 98 99 5"},
	{pngFile(1, 8, 2, "\x01\x02\x03"), "uchar2", "error: in colour"},
	{pngFile(2, 8, 0, "\x01\xff")[:45], "", "error: cut off"},
	{pngFile(1<<28, 8, 0, ""), "", "error: cannot hold 268435456 by 1 pixels"},
	{jpegFile(1), "", "uchar (8 16)" + strings.Repeat(strings.Repeat(" 0", 8)+strings.Repeat(" 255", 8), 8)},
	{jpegFile(6), "", "uchar (16 8)" + strings.Repeat(" 0", 64) + strings.Repeat(" 255", 64)},
	{jpegFile(8), "", "uchar (16 8)" + strings.Repeat(" 255", 64) + strings.Repeat(" 0", 64)},
	{jpegFile(1)[:200], "", "error: cut off"},
}

func TestPictures(t *testing.T) {
	for i, c := range pictures {
		if got := load("a.png", c.file, Options{Type: named(c.as)}); !matches(got, c.want) {
			t.Errorf("picture %d:\n got %s\nwant %s", i, got, c.want)
		}
	}
}

func TestWritePNG(t *testing.T) {
	for _, c := range []struct {
		typ        string
		shape      dtype.Shape
		data, want string
	}{
		{"uchar", dtype.Shape{2, 1}, "\x01\x02", "uchar (2 1) 1 2"},
		{"uchar3", dtype.Shape{1, 2}, "\x01\x02\x03-\x04\x05\x06-", "uchar (1 2 3) 1 2 3 4 5 6"},
		{"uchar", dtype.Shape{1, 1, 4}, "\x01\x02\x03\xff", "uchar (1 1 4) 1 2 3 255"},
		{"ushort2", dtype.Shape{1, 1}, "\x02\x01\x03\x00", "ushort (1 1 2) 258 3"},
		{"uchar", dtype.Shape{2, 2, 2}, "\x01\x02\x03\x04\x05\x06\x07\xff", "uchar (2 2 2) 1 2 3 4 5 6 7 255"},
		{"half", dtype.Shape{1, 3}, "\x00\xbc\x00\x38\x00\x40", "uchar (1 3) 0 128 255"},
		{"half", dtype.Shape{1, 1}, "\x00\x7e", "error: element (0 0) is NaN"},
		{"short", dtype.Shape{1, 1}, "\x00\x01", "error: element (0 0) is 256"},
		{"uchar4", dtype.Shape{1}, "1234", "error: needs the shape (height width)"},
	} {
		var out bytes.Buffer
		err := Write("a.PNG", &out, &dtype.Stream{Type: named(c.typ), Shape: c.shape, Data: strings.NewReader(c.data)})
		got := load("a.png", out.Bytes(), Options{})
		if err != nil {
			got = "error: " + err.Error()
		}
		if !matches(got, c.want) {
			t.Errorf("%s %v:\n got %s\nwant %s", c.typ, c.shape, got, c.want)
		}
	}
}

func FuzzPicture(f *testing.F) {
	for _, c := range pictures {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { checkReadsWhole(t, "a.png", file) })
}
