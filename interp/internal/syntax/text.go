package syntax

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/value"
)

func (r *Reader) stringLiteral(start int) (*Node, error) {
	text, err := r.quotedText(start, false)
	if err != nil {
		return nil, err
	}
	return r.atom(value.ImmutableString(text), start), nil
}

func (r *Reader) bytesLiteral(start int) (*Node, error) {
	text, err := r.quotedText(start, true)
	if err != nil {
		return nil, err
	}
	return r.atom((&value.Bytes{Data: []byte(text), Immutable: true}).Value(), start), nil
}

// quotedText reads what follows an opening double quote.
func (r *Reader) quotedText(start int, isBytes bool) (string, error) {
	first := r.offset
	var text []byte
	for {
		at := r.offset
		c := r.next()
		switch c {
		case endOfText:
			return "", r.unclosedString(start)
		case '"':
			made := string(text)
			if r.OnText != nil && r.keepsLines(made, first) {
				r.OnText(made, r.pos(first))
			}
			return made, nil
		case '\\':
			if r.accept('\r') {
				r.accept('\n')
				continue
			} else if r.accept('\n') {
				continue
			} else if r.peek() == endOfText {
				continue
			}
			var err error
			if c, err = r.escape(at, isBytes); err != nil {
				return "", err
			}
		}
		switch {
		case !isBytes:
			text = utf8.AppendRune(text, c)
		case c > unicode.MaxLatin1:
			return "", r.errorf(at, "character `%c` is out of range in byte string", c)
		default:
			text = append(text, byte(c))
		}
	}
}

// keepsLines reports whether text, just read from first on, breaks its lines where its source does.
func (r *Reader) keepsLines(text string, first int) bool {
	written := r.since(first)
	return strings.Count(text, "\n") == strings.Count(written, "\n") &&
		!strings.Contains(strings.ReplaceAll(written, `\\`, ""), "\\\n")
}

func (r *Reader) unclosedString(start int) error {
	if i := strings.IndexAny(r.since(start), "“”"); i >= 0 && r.stream == nil {
		return r.unfinishedf(start, "expected a closing `\"`\n  possible cause: the curly quote on line %d does not close a string", r.line(start+i))
	}
	return r.unfinishedf(start, "expected a closing `\"`")
}

// escape reads what follows a backslash.
func (r *Reader) escape(start int, isBytes bool) (rune, error) {
	if code, count := r.digits(8, 3); count > 0 {
		if code > unicode.MaxLatin1 {
			return 0, r.errorf(start, "escape sequence `%s` is out of range in string", r.since(start))
		}
		return rune(code), nil
	}
	c := r.next()
	if i := strings.IndexRune(`abtnvfre"'\`, c); i >= 0 {
		return rune("\a\b\t\n\v\f\r\x1b\"'\\"[i]), nil
	}
	if c != 'x' && (isBytes || c != 'u' && c != 'U') {
		return 0, r.errorf(start, "unknown escape sequence `\\%c` in string\n  hint: write a backslash as `\\\\`", c)
	}
	code, count := r.digits(16, hexWidth(c))
	if count == 0 {
		return 0, r.errorf(start, "no hex digit following `\\%c`", c)
	}
	if c == 'u' && utf16.IsSurrogate(rune(code)) && r.accept('\\') && r.accept('u') {
		low, _ := r.digits(16, 4)
		if pair := utf16.DecodeRune(rune(code), rune(low)); pair != unicode.ReplacementChar {
			return pair, nil
		}
	}
	if !isScalar(code) {
		return 0, r.errorf(start, "escape sequence `%s` is out of range in string", r.since(start))
	}
	return rune(code), nil
}

func isScalar(code int64) bool { return code <= unicode.MaxRune && utf8.ValidRune(rune(code)) }

// hexWidth is how many digits may follow \x, \u or \U.
func hexWidth(letter rune) int { return 2 << strings.IndexRune("xuU", letter) }

func (r *Reader) digits(radix, most int) (code int64, count int) {
	for ; count < most; count++ {
		digit := strings.IndexRune("0123456789abcdef"[:radix], unicode.ToLower(r.peek()))
		if digit < 0 {
			break
		}
		r.next()
		code = code*int64(radix) + int64(digit)
	}
	return code, count
}

// hereString reads what follows #<<.
func (r *Reader) hereString(start int) (*Node, error) {
	terminator := r.restOfLine()
	if !r.accept('\n') {
		return nil, r.unfinishedf(start, "found end-of-file after `#<<` and before a newline")
	}
	first, hint := r.offset, ""
	for {
		lineStart := r.offset
		line := r.restOfLine()
		more := r.accept('\n')
		if line == terminator {
			text := strings.ToValidUTF8(r.file.Text[first:max(first, lineStart-1)], "\uFFFD")
			if r.OnText != nil {
				r.OnText(text, r.pos(first))
			}
			return r.atom(value.ImmutableString(text), start), nil
		}
		if name := strings.TrimSpace(terminator); name != "" && strings.Trim(line, " \t)]") == name {
			hint = "\n  possible cause: the terminator must stand alone on its line, with no space before or after it in either place"
		}
		if !more {
			return nil, r.unfinishedf(start, "found end-of-file before terminating `%s`%s", excerpt(terminator), hint)
		}
	}
}

// character reads what follows #\.
func (r *Reader) character(start int) (*Node, error) {
	first := r.offset
	code, octalDigits := r.digits(8, 3)
	switch {
	case octalDigits == 1:
		return r.atom(value.Char(rune('0'+code)), start), nil
	case octalDigits == 3 && code <= unicode.MaxLatin1:
		return r.atom(value.Char(rune(code)), start), nil
	case octalDigits > 0:
		return nil, r.badCharacter(start)
	}
	c := r.next()
	if c == endOfText {
		return nil, r.unfinishedf(start, "expected a character after `#\\`")
	}
	if c == 'u' || c == 'U' {
		if code, count := r.digits(16, hexWidth(c)); !isScalar(code) {
			return nil, r.badCharacter(start)
		} else if count > 0 {
			return r.atom(value.Char(rune(code)), start), nil
		}
	}
	if unicode.IsLetter(c) && r.take(unicode.IsLetter) != "" {
		if c = namedCharacter(strings.ToLower(r.since(first))); c < 0 {
			return nil, r.badCharacter(start)
		}
	}
	return r.atom(value.Char(c), start), nil
}

func (r *Reader) badCharacter(start int) error {
	return r.errorf(start, "bad character constant `%s`", excerpt(r.since(start)))
}

func namedCharacter(name string) rune {
	switch name {
	case "nul", "null":
		return 0
	case "backspace":
		return '\b'
	case "tab":
		return '\t'
	case "newline", "linefeed":
		return '\n'
	case "vtab":
		return '\v'
	case "page":
		return '\f'
	case "return":
		return '\r'
	case "space":
		return ' '
	case "rubout":
		return 0x7f
	}
	return -1
}
