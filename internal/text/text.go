// Package text reads text files as people save them. Scripts, kernels and tables all pass through it.
package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	byteOrderMark = "\uFEFF"
	dosEndOfFile  = "\x1a"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode gives a file in UTF-8, UTF-16 or UTF-32 as UTF-8, with \n line ends and no byte-order mark. A byte that is
// not UTF-8 is read as Windows-1252, which includes Latin-1. The caller refuses a binary file by its NUL characters.
func Decode(file []byte) string {
	if wide := wideEncoding(file); wide != nil {
		// These decoders replace what is malformed, so they never fail.
		file, _ = wide.NewDecoder().Bytes(file)
	}
	text := strings.TrimLeft(toUTF8(file), byteOrderMark)
	text = strings.TrimRight(text, dosEndOfFile)
	if strings.Contains(text, "\r") {
		return lineEnds.Replace(text)
	}
	return text
}

// wideEncoding goes by the byte-order mark, or else by the zero byte in the first character. It is nil for UTF-8.
func wideEncoding(file []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(file, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), len(file) > 1 && file[0] != 0 && file[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), len(file) > 1 && file[0] == 0 && file[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

func toUTF8(file []byte) string {
	if utf8.Valid(file) {
		return string(file)
	}
	var text strings.Builder
	for len(file) > 0 {
		c, size := utf8.DecodeRune(file)
		if c == utf8.RuneError && size == 1 {
			c = charmap.Windows1252.DecodeByte(file[0])
		}
		text.WriteRune(c)
		file = file[size:]
	}
	return text.String()
}
