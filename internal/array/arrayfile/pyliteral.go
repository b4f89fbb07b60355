package arrayfile

import (
	"fmt"
	"strconv"
	"strings"
)

// literal is a value in the Python syntax of a .npy header.
type literal struct {
	kind  literalKind
	text  string    // of a string, or of a word such as True or 12
	items []literal // of a list or tuple; of a dict, keys and values in turn
}

type literalKind uint8

const (
	missingLiteral literalKind = iota
	wordLiteral
	stringLiteral
	sequenceLiteral
	dictLiteral
)

const maxLiteralDepth = 64

func (l literal) get(key string) literal {
	for i := 0; l.kind == dictLiteral && i+1 < len(l.items); i += 2 {
		if l.items[i].text == key {
			return l.items[i+1]
		}
	}
	return literal{}
}

// parseLiteral reads one value from the start of s, and returns what follows it.
func parseLiteral(s string, depth int) (l literal, rest string, err error) {
	const space = " \t\r\n"
	s = strings.TrimLeft(s, space)
	switch {
	case s == "":
		return l, "", fmt.Errorf("it ends too soon")
	case depth > maxLiteralDepth:
		return l, "", fmt.Errorf("it is nested more than %d deep", maxLiteralDepth)
	case s[0] == '\'', s[0] == '"':
		return parseString(s)
	case strings.HasPrefix(s, "u'"): // from Python 2
		return parseString(s[1:])
	}
	bracket := strings.IndexByte("([{", s[0])
	if bracket < 0 {
		end := strings.IndexAny(s, space+",:)]}")
		if end <= 0 {
			return l, "", fmt.Errorf("unexpected %.20q", s)
		}
		return literal{kind: wordLiteral, text: s[:end]}, s[end:], nil
	}
	l.kind = sequenceLiteral
	if s[0] == '{' {
		l.kind = dictLiteral
	}
	for s = s[1:]; ; {
		s = strings.TrimLeft(s, space+",:")
		if rest, closed := strings.CutPrefix(s, ")]}"[bracket:][:1]); closed {
			return l, rest, nil
		}
		var item literal
		if item, s, err = parseLiteral(s, depth+1); err != nil {
			return l, "", err
		}
		l.items = append(l.items, item)
	}
}

func parseString(s string) (literal, string, error) {
	quote := s[0]
	var text strings.Builder
	for s = s[1:]; s == "" || s[0] != quote; {
		r, _, rest, err := strconv.UnquoteChar(s, quote)
		if err != nil {
			return literal{}, "", fmt.Errorf("a string is malformed at %.20q", s)
		}
		text.WriteRune(r)
		s = rest
	}
	return literal{kind: stringLiteral, text: text.String()}, s[1:], nil
}
