package value

import (
	"strings"
	"unicode/utf8"
	"unsafe"
)

// A String is a sequence of characters. It stays in UTF-8 until a script changes it or indexes
// text that is not ASCII, so that passing text around copies nothing and indexing takes constant time.
type String struct {
	text      string
	runes     []rune // when not nil, the characters
	length    int    // in characters; -1 until counted
	stale     bool   // runes changed after text was made
	Immutable bool
}

// NewString makes a mutable string of text, which must be valid UTF-8.
func NewString(text string) Value { return (&String{text: text, length: -1}).Value() }

// ImmutableString is NewString for a string that scripts cannot change.
func ImmutableString(text string) Value {
	return (&String{text: text, length: utf8.RuneCountInString(text), Immutable: true}).Value()
}

// StringOfRunes makes a mutable string that owns runes.
func StringOfRunes(runes []rune) Value {
	return (&String{runes: runes, length: len(runes), stale: true}).Value()
}

// Value wraps s.
func (s *String) Value() Value { return Tagged(KindString, unsafe.Pointer(s)) }

// Str unwraps a string.
func (v Value) Str() *String { return (*String)(v.P) }

// Text is the content of a string value.
func (v Value) Text() string { return v.Str().Text() }

// Text is the content of s in UTF-8.
func (s *String) Text() string {
	if s.stale {
		s.text, s.stale = string(s.runes), false
	}
	return s.text
}

// Len counts characters.
func (s *String) Len() int {
	if s.length < 0 {
		s.length = utf8.RuneCountInString(s.text)
	}
	return s.length
}

// At is character i, which must be in range.
func (s *String) At(i int) rune {
	if s.isASCIIText() {
		return rune(s.text[i])
	}
	return s.decoded()[i]
}

// Set replaces character i, which must be in range.
func (s *String) Set(i int, r rune) {
	s.decoded()[i] = r
	s.stale = true
}

// Sub is the text of the characters from start up to end, which must be in range.
func (s *String) Sub(start, end int) string {
	if !s.isASCIIText() {
		return string(s.decoded()[start:end])
	} else if end-start < len(s.text)/2 {
		return strings.Clone(s.text[start:end]) // a small part must not keep the whole alive
	}
	return s.text[start:end]
}

func (s *String) isASCIIText() bool { return s.runes == nil && s.Len() == len(s.text) }

func (s *String) decoded() []rune {
	if s.runes == nil {
		s.runes = []rune(s.text)
	}
	return s.runes
}
