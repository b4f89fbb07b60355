// Package text reads text files as people save them.
package text

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode gives a file as UTF-8 with \n line ends and no byte-order mark. It takes UTF-8, UTF-16, UTF-32 and,
// for anything else, Windows-1252.
func Decode(file []byte) (string, error) {
	if from := detect(file); from != nil {
		var err error
		if file, err = from.NewDecoder().Bytes(file); err != nil {
			return "", err
		}
	}
	// DOS programs end a file with Ctrl-Z, and some writers pad it with zeros.
	s := strings.TrimRight(strings.TrimLeft(string(file), "\ufeff"), "\x1a\x00")
	if strings.Contains(s, "\x00") {
		return "", errors.New("this is not a text file")
	}
	if strings.Contains(s, "\r") {
		s = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(s)
	}
	return s, nil
}

func detect(file []byte) encoding.Encoding {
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
	case !utf8.Valid(file):
		return charmap.Windows1252
	}
	return nil
}
