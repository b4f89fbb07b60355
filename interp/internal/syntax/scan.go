package syntax

import (
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/source"
)

const endOfText = -1

// A scanner steps through a file, or through a stream whose text it adds to the file as it looks at it.
type scanner struct {
	file   *source.File
	offset int

	stream    io.RuneScanner
	streamed  strings.Builder
	streamErr error
}

func (s *scanner) peek() rune {
	if s.offset == len(s.file.Text) && !s.fill() {
		return endOfText
	}
	if c := s.file.Text[s.offset]; c < utf8.RuneSelf {
		return rune(c)
	}
	c, _ := utf8.DecodeRuneInString(s.file.Text[s.offset:])
	return c
}

func (s *scanner) fill() bool {
	if s.stream == nil || s.streamErr != nil {
		return false
	}
	var c rune
	if c, _, s.streamErr = s.stream.ReadRune(); s.streamErr != nil {
		return false
	}
	s.streamed.WriteRune(c)
	s.file.Text = s.streamed.String()
	return true
}

// release gives the stream back the character that was only looked at, and reports how it failed.
func (s *scanner) release() error {
	switch {
	case errors.Is(s.streamErr, io.EOF):
		return nil
	case s.streamErr == nil && s.offset < len(s.file.Text):
		return s.stream.UnreadRune()
	}
	return s.streamErr
}

func (s *scanner) next() rune {
	c := s.peek()
	if c >= utf8.RuneSelf {
		_, size := utf8.DecodeRuneInString(s.file.Text[s.offset:])
		s.offset += size
	} else if c != endOfText {
		s.offset++
	}
	return c
}

// accept steps over c if it comes next.
func (s *scanner) accept(c rune) bool {
	if s.peek() != c {
		return false
	}
	s.next()
	return true
}

// take steps over the characters that pass test, and returns them.
func (s *scanner) take(test func(rune) bool) string {
	start := s.offset
	for c := s.peek(); c != endOfText && test(c); c = s.peek() {
		s.next()
	}
	return s.since(start)
}

func (s *scanner) restOfLine() string { return s.take(func(c rune) bool { return c != '\n' }) }

func (s *scanner) restOfWord() string { return s.take(func(c rune) bool { return !isDelimiter(c) }) }

func (s *scanner) since(start int) string { return s.file.Text[start:s.offset] }

func (s *scanner) pos(offset int) source.Pos { return source.Pos{File: s.file, Offset: offset} }

func (s *scanner) line(offset int) int {
	line, _ := s.pos(offset).LineColumn()
	return line
}

func (s *scanner) errorf(offset int, format string, args ...any) *exn.Error {
	if s.stream != nil {
		return exn.New(exn.Read, format, args...).From("read")
	}
	return exn.New(exn.Read, format, args...).From("read-syntax").At(s.pos(offset))
}

// unfinishedf is errorf for a form that more text could complete.
func (s *scanner) unfinishedf(offset int, format string, args ...any) *exn.Error {
	e := s.errorf(offset, format, args...)
	e.Type = exn.ReadEOF
	return e
}

func isSpace(c rune) bool { return unicode.IsSpace(c) || c == '\uFEFF' }

func isDelimiter(c rune) bool {
	switch c {
	case '(', ')', '[', ']', '{', '}', '"', ',', '\'', '`', ';', endOfText:
		return true
	}
	return isSpace(c)
}

// excerpt shortens text for a message.
func excerpt(text string) string {
	const longest = 60
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}
