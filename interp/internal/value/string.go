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
	wide      *wideText // nil while the text is ASCII, or has not been looked at
	isASCII   bool      // and unchanged
	Immutable bool
	room      [6]byte // what would be padding, in which BlankString keeps a text that fits
}

type wideText struct {
	length int    // in characters
	runes  []rune // when not nil, the characters
	stale  bool   // runes changed after text was made
}

// NewString makes a mutable string of text, which must be valid UTF-8.
func NewString(text string) Value { return (&String{text: text}).Value() }

// ShortString is the most bytes that share one allocation with their String.
const ShortString = 16

// BlankString makes a mutable string of size bytes, for the caller to fill with valid UTF-8 at once.
func BlankString(size int) (Value, []byte) {
	if size > ShortString {
		room := make([]byte, size)
		return NewString(unsafe.String(&room[0], size)), room
	}
	if size <= len(String{}.room) {
		s := new(String)
		s.text = unsafe.String(&s.room[0], size)
		return s.Value(), s.room[:size]
	}
	both := new(struct {
		header String
		room   [ShortString]byte
	})
	both.header.text = unsafe.String(&both.room[0], size)
	return both.header.Value(), both.room[:size]
}

// ImmutableString is NewString for a string that scripts cannot change.
func ImmutableString(text string) Value {
	s := &String{text: text, Immutable: true}
	s.measure()
	return s.Value()
}

// A StringBatch makes many strings with few allocations. Its zero value is ready.
type StringBatch struct {
	spare []String
	count int
}

// New is NewString.
func (b *StringBatch) New(text string) Value {
	if len(b.spare) == 0 {
		b.spare = make([]String, min(b.count+2, maxBatch))
	}
	s := &b.spare[0]
	b.spare, b.count, s.text = b.spare[1:], b.count+1, text
	return s.Value()
}

// Value wraps s.
func (s *String) Value() Value { return Tagged(KindString, unsafe.Pointer(s)) }

// Str unwraps a string.
func (v Value) Str() *String { return (*String)(v.P) }

// Text is the content of a string value.
func (v Value) Text() string { return v.Str().Text() }

// Text is the content of s in UTF-8.
func (s *String) Text() string {
	if w := s.wide; w != nil && w.stale {
		s.text, w.stale = string(w.runes), false
	}
	return s.text
}

// measure sets either isASCII or wide.
func (s *String) measure() {
	if s.isASCII || s.wide != nil {
		return
	}
	if length := utf8.RuneCountInString(s.text); length == len(s.text) {
		s.isASCII = true
	} else {
		s.wide = &wideText{length: length}
	}
}

// Len counts characters.
func (s *String) Len() int {
	if s.isASCII {
		return len(s.text)
	}
	return s.slowLen()
}

func (s *String) slowLen() int {
	if s.measure(); s.isASCII {
		return len(s.text)
	}
	return s.wide.length
}

// At is character i, which must be in range.
func (s *String) At(i int) rune {
	if s.isASCII {
		return rune(s.text[i])
	}
	return s.slowAt(i)
}

// ASCII is the text of s if that is known to be ASCII, and otherwise "".
func (s *String) ASCII() string {
	if s.isASCII {
		return s.text
	}
	return ""
}

func (s *String) slowAt(i int) rune {
	if s.measure(); s.isASCII {
		return rune(s.text[i])
	}
	return s.decoded()[i]
}

// Set replaces character i, which must be in range.
func (s *String) Set(i int, r rune) {
	if s.wide == nil {
		s.wide, s.isASCII = &wideText{length: s.Len()}, false
	}
	s.decoded()[i] = r
	s.wide.stale = true
}

// Sub is the text of the characters from start up to end, which must be in range.
func (s *String) Sub(start, end int) string {
	if s.measure(); !s.isASCII {
		return string(s.decoded()[start:end])
	} else if end-start < len(s.text)/2 {
		return strings.Clone(s.text[start:end]) // a small part must not keep the whole alive
	}
	return s.text[start:end]
}

func (s *String) decoded() []rune {
	if s.wide.runes == nil {
		s.wide.runes = []rune(s.text)
	}
	return s.wide.runes
}
