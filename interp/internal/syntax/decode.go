package syntax

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/source"
)

// Decode makes text of a file as editors save it: in UTF-8, UTF-16 or UTF-32, with or without a
// byte-order mark, and with any line ending. Bytes that are not UTF-8 are read as Windows-1252,
// which includes Latin-1. It refuses a file that is not text.
func Decode(name string, data []byte) (*source.File, error) {
	if wide := wideEncoding(data); wide != nil {
		data, _ = wide.NewDecoder().Bytes(data) // these decoders replace what is malformed, and never fail
	}
	text := strings.TrimPrefix(toUTF8(data), "\uFEFF")
	text = strings.TrimSuffix(text, "\x1a") // DOS's end-of-file mark
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	}
	if strings.Contains(text, "\x00") {
		return nil, exn.Plain(exn.Read, "%s is not a text file: it holds NUL bytes, as compressed and binary files do", name)
	}
	return &source.File{Name: name, Text: text}, nil
}

// wideEncoding goes by the byte-order mark, or else by the zero bytes of two ASCII characters.
func wideEncoding(data []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	asciiAt := func(i int) bool {
		return len(data) >= 4 && data[i] != 0 && data[i+2] != 0 && data[1-i] == 0 && data[3-i] == 0
	}
	switch {
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), asciiAt(0):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), asciiAt(1):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

func toUTF8(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		c, size := utf8.DecodeRune(data)
		if c == utf8.RuneError && size == 1 {
			c = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(c)
		data = data[size:]
	}
	return text.String()
}
