package regex

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// A set is the characters or bytes that one step of a match accepts.
type set struct {
	ranges     []runeRange
	tables     []*unicode.RangeTable
	others     []*set
	negated    bool
	ignoreCase bool // of ranges
	bytes      bool // a step takes one byte, not one character of UTF-8

	ascii [utf8.RuneSelf / 64]uint64
}

type runeRange struct{ first, last rune }

// setOf takes ranges as pairs of characters.
func setOf(pairs string) *set {
	s := &set{}
	for i := 0; i < len(pairs); i += 2 {
		s.ranges = append(s.ranges, runeRange{rune(pairs[i]), rune(pairs[i+1])})
	}
	return s
}

const digits, wordCharacters, spaces = "09", "09AZaz__", "\t\n\f\r  "

var posixClasses = map[string]string{
	"alpha": "azAZ", "upper": "AZ", "lower": "az", "digit": digits, "xdigit": "09afAF", "alnum": "09azAZ", "word": wordCharacters,
	"blank": "  \t\t", "space": spaces, "graph": "!~", "print": " ~\t\t", "cntrl": "\x00\x1f", "ascii": "\x00\x7f",
}

// escapeClass is what \d and its kin stand for, or nil.
func escapeClass(letter rune) *set {
	pairs, ok := map[rune]string{'d': digits, 'w': wordCharacters, 's': spaces}[letter|0x20]
	if !ok {
		return nil
	}
	s := setOf(pairs)
	s.negated = unicode.IsUpper(letter)
	return s
}

// propertyClass is what \p{name} stands for, or nil.
func propertyClass(name string) *set {
	switch table := unicode.Categories[name]; {
	case name == ".":
		return &set{negated: true}
	case name == "L&":
		return &set{tables: []*unicode.RangeTable{unicode.Ll, unicode.Lu, unicode.Lt, unicode.Lm}}
	case table != nil:
		return &set{tables: []*unicode.RangeTable{table}}
	}
	return nil
}

// finish makes the table that answers for ASCII.
func (s *set) finish() *set {
	for r := range rune(utf8.RuneSelf) {
		if s.contains(r) {
			s.ascii[r/64] |= 1 << (r % 64)
		}
	}
	return s
}

// hasByte is false beyond ASCII.
func (s *set) hasByte(b byte) bool { return b < utf8.RuneSelf && s.ascii[b/64]&(1<<(b%64)) != 0 }

func (s *set) contains(r rune) bool {
	found := s.inRanges(r) || unicode.In(r, s.tables...) || slices.ContainsFunc(s.others, func(o *set) bool { return o.contains(r) })
	if !found && s.ignoreCase && (r < utf8.RuneSelf || !s.bytes) {
		found = s.hasCaseOf(r)
	}
	return found != s.negated
}

// hasCaseOf reports whether r is the upper, lower or folded case of a character in the ranges. That is Racket's
// rule, and it is not symmetric: ς matches Σ, its upper case, but Σ does not match ς.
func (s *set) hasCaseOf(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		upper := unicode.ToUpper(other)
		if s.inRanges(other) && (other < utf8.RuneSelf || !s.bytes) &&
			(r == upper || r == unicode.ToLower(other) || r == unicode.ToLower(upper)) {
			return true
		}
	}
	// The Turkish letters have cases, but Unicode's folding leaves them out.
	return !s.bytes && (r == 'I' && s.inRanges('ı') || r == 'i' && s.inRanges('İ'))
}

func (s *set) inRanges(r rune) bool {
	return slices.ContainsFunc(s.ranges, func(span runeRange) bool { return span.first <= r && r <= span.last })
}
