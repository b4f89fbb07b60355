package syntax

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// symbolOrNumber reads the word whose first character was just read.
func (r *Reader) symbolOrNumber(start int, first rune) (*Node, error) {
	name, escaped, err := r.word(start, first)
	if err != nil {
		return nil, err
	}
	if escaped {
		return r.atom(value.Symbol(name), start), nil
	}
	return r.plainWord(name, start)
}

// plainWord makes the number or symbol for a word that has no quoting.
func (r *Reader) plainWord(name string, start int) (*Node, error) {
	if n, err := number.Read(name, 10); err == nil {
		return r.atom(n, start), nil
	} else if !errors.Is(err, number.ErrSyntax) {
		return nil, r.errorf(start, "%v in `%s`", err, excerpt(name))
	}
	if err := r.checkTypography(name, start); err != nil {
		return nil, err
	}
	return r.atom(value.Symbol(name), start), nil
}

// word reads up to a delimiter, with the quoting of | and \. It has read the character at start.
func (r *Reader) word(start int, c rune) (name string, escaped bool, err error) {
	for ; c != '|' && c != '\\'; c = r.next() {
		if isDelimiter(r.peek()) {
			return r.since(start), false, nil
		}
	}
	var text strings.Builder
	text.WriteString(r.file.Text[start : r.offset-1])
	for ; ; c = r.next() {
		switch c {
		case '|':
			text.WriteString(r.take(func(c rune) bool { return c != '|' }))
			if !r.accept('|') {
				return "", true, r.unfinishedf(start, "end-of-file following `|` in symbol")
			}
		case '\\':
			if c = r.next(); c == endOfText {
				return "", true, r.unfinishedf(start, "end-of-file following `\\` in symbol")
			}
			fallthrough
		default:
			text.WriteRune(c)
		}
		if isDelimiter(r.peek()) {
			return text.String(), true, nil
		}
	}
}

// checkTypography refuses what word processors and web pages put in place of ASCII. Racket would
// read it as part of a name, and then call that name unbound.
func (r *Reader) checkTypography(name string, start int) error {
	if r.stream != nil {
		return nil
	}
	for i, c := range name {
		if c < utf8.RuneSelf {
			continue
		}
		switch {
		case c == '“', c == '”', c == '„':
			return r.errorf(start+i, "%c is a curly quote; write a straight \" in its place", c)
		case (c == '‘' || c == '’') && i == 0:
			return r.errorf(start, "%c is a curly quote; write a straight ' in its place", c)
		case (c == '−' || c == '–') && i == 0 && strings.Trim(name[utf8.RuneLen(c):], "0123456789.") == "":
			return r.errorf(start, "%c is a typographic dash (%U); write - in its place", c, c)
		case c == '\u200B', c == '\u2060', c == '\u00AD', c == '\u200E', c == '\u200F':
			return r.errorf(start+i, "there is an invisible character (%U) here; delete it", c)
		}
	}
	return nil
}
