package port

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// ValidText replaces each byte of s that is not part of a UTF-8 character with U+FFFD, as ports do.
func ValidText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.Map(func(r rune) rune { return r }, s)
}

// PeekRune decodes the character that starts skip bytes ahead. Its size is 0 at the end.
func (in *Input) PeekRune(m *vm.Machine, skip int) (r rune, size int, err error) {
	for n := min(skip, math.MaxInt-utf8.UTFMax) + 1; ; n++ {
		data, err := in.Peek(m, n)
		if err != nil || len(data) <= skip {
			return 0, 0, err
		}
		if len(data) < n || utf8.FullRune(data[skip:]) {
			r, size = utf8.DecodeRune(data[skip:])
			return r, size, nil
		}
	}
}

// A LineMode is the set of sequences that end a line.
type LineMode uint8

// The ends of lines.
const (
	Linefeed LineMode = 1 << iota
	Return
	ReturnLinefeed
)

// ReadLine consumes a line and gives it without its end, valid until the next read. At the end of
// the input, ok is false.
func (in *Input) ReadLine(m *vm.Machine, mode LineMode) (line []byte, ok bool, err error) {
	for searched := 0; ; {
		data, err := in.Peek(m, searched+1)
		if err != nil {
			return nil, false, err
		}
		if len(data) == 0 {
			in.PassEnd()
		}
		if len(data) == searched {
			return in.Take(searched), searched > 0, nil
		}
		at := mode.index(data[searched:])
		if at < 0 {
			searched = len(data)
			continue
		}
		at += searched
		if data[at] == '\r' && mode&ReturnLinefeed != 0 {
			if data, err = in.Peek(m, at+2); err != nil {
				return nil, false, err
			}
			if len(data) > at+1 && data[at+1] == '\n' {
				return in.Take(at + 2)[:at], true, nil
			}
			if mode&Return == 0 {
				searched = at + 1
				continue
			}
		}
		return in.Take(at + 1)[:at], true, nil
	}
}

// index finds the first byte that may start the end of a line.
func (mode LineMode) index(data []byte) int {
	switch {
	case mode == Linefeed:
		return bytes.IndexByte(data, '\n')
	case mode&Linefeed == 0:
		return bytes.IndexByte(data, '\r')
	}
	return bytes.IndexAny(data, "\r\n")
}

// Iterate makes a port a sequence of its bytes.
func (in *Input) Iterate() func() (value.Value, error) {
	return func() (value.Value, error) {
		data, err := in.Peek(nil, 1)
		if len(data) == 0 {
			return value.Absent, err
		}
		return value.Int(in.Take(1)[0]), nil
	}
}
