package text

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func separatorDecls() []library.Decl {
	const separator, options = " [separator:string|regexp]", " [#:trim? trim?=#t] [#:repeat? repeat?=#f]"
	return []library.Decl{
		fn("(string-trim s:string"+separator+" [#:left? left?=#t] [#:right? right?=#t] [#:repeat? repeat?=#f]) -> string",
			"Removes whitespace, or the separator, from the ends of s.", `(string-trim "  a b ") => "a b"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				text, err := separatorOf(m, args[1], args[4]).trim(args[0].Text(), args[2].Truthy(), args[3].Truthy())
				return value.NewString(text), err
			}),
		fn("(string-split s:string"+separator+options+") -> list", "The parts of s between whitespace, or between separators.", `(string-split "a,b,,c" ",") => '("a" "b" "" "c")`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return separatorOf(m, args[1], args[3]).split(args[0].Text(), args[2].Truthy())
			}),
		fn("(string-normalize-spaces s:string"+separator+" [space:string]"+options+") -> string", "Trims s, and puts one space for each run of whitespace or each separator.",
			`(string-normalize-spaces " a \n b ") => "a b"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				parts, err := separatorOf(m, args[1], args[4]).split(args[0].Text(), args[3].Truthy())
				if err != nil {
					return value.Void, err
				}
				return appendStrings(m, interleave(parts, args[2].Or(value.NewString(" "))))
			}),
		fn("(string-replace s:string from:string|regexp to:string [#:all? all?=#t]) -> string", "Puts to in place of every from, or of the first.",
			`(string-replace "a.b.c" "." "::") => "a::b::c"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				s, err := separatorOf(m, args[1], value.False).search("", args[0].Text(), "")
				if err != nil {
					return value.Void, err
				}
				to := args[2].Text()
				text, err := s.replace(args[3].Truthy(), func(out []byte, _ []int) ([]byte, error) { return s.grow(out, to) })
				return value.NewString(text), err
			}),
	}
}

// A separator is whitespace, or what a string or a regexp matches.
type separator struct {
	m            *vm.Machine
	pattern      regex.Pattern
	isWhitespace bool
	literal      string // where it is a string
	repeats      bool
}

func separatorOf(m *vm.Machine, v, repeat value.Value) separator {
	s := separator{m: m, repeats: repeat.IsSet()}
	if re, ok := value.As[*regex.Regexp](v); ok {
		s.pattern = re.Pattern
	} else if s.isWhitespace = v == value.Absent; s.isWhitespace {
		s.pattern = regex.Pattern{Source: `\s+`, Perl: true}
	} else {
		s.literal, s.pattern.Source = v.Text(), regex.Quote(v.Text())
	}
	if s.repeats && !s.isWhitespace {
		s.pattern.Source = "(?:" + s.pattern.Source + ")+"
	}
	return s
}

// search looks in text for the separator, with more of a pattern before and after it.
func (sep separator) search(before, text, after string) (*textSearch, error) {
	if before != "" {
		sep.pattern.Source = before + sep.pattern.Source + after
	}
	re, err := compilePattern(sep.m, sep.pattern)
	if err != nil {
		return nil, err
	}
	return &textSearch{Matcher: re.Matcher(text, sep.m), m: sep.m}, nil
}

// edge is the start or end (side 0 or 1) of the first match, and fallback if there is none.
func (sep separator) edge(before, text, after string, side, fallback int) (int, error) {
	s, err := sep.search(before, text, after)
	if err != nil {
		return fallback, err
	}
	match, err := s.Find(0)
	if match == nil {
		return fallback, err
	}
	return match[side], nil
}

// measure counts the bytes that cut takes of text for a separator that is a string.
func (sep separator) measure(text string, cut func(text, part string) (string, bool)) int {
	rest, found := cut(text, sep.literal)
	for found && sep.repeats {
		rest, found = cut(rest, sep.literal)
	}
	return len(text) - len(rest)
}

func (sep separator) trim(text string, left, right bool) (_ string, err error) {
	if sep.isWhitespace {
		const whitespace = " \t\n\f\r"
		if left {
			text = strings.TrimLeft(text, whitespace)
		}
		if right {
			text = strings.TrimRight(text, whitespace)
		}
		return text, nil
	}
	start, end := 0, len(text)
	if left && sep.literal != "" {
		start = sep.measure(text, strings.CutPrefix)
	} else if left {
		start, err = sep.edge("^(?:", text, ")", 1, start)
	}
	if right && sep.literal != "" {
		end -= sep.measure(text, strings.CutSuffix)
	} else if right && start < end && err == nil {
		end, err = sep.edge("(?:", text, ")$", 0, end)
	}
	return text[start:max(start, end)], err
}

func (sep separator) split(text string, trim bool) (value.Value, error) {
	text, err := sep.trim(text, trim, trim)
	if err != nil {
		return value.Void, err
	}
	if sep.isWhitespace && trim {
		return words(sep.m, text)
	}
	s, err := sep.search("", text, "")
	if err != nil {
		return value.Void, err
	}
	parts, err := s.split(nil)
	if text == "" && err == nil && parts.Pair().Cdr == value.Null {
		return value.Null, nil
	}
	return parts, err
}

// words is the usual split, at runs of \s, without a regexp.
func words(m *vm.Machine, text string) (value.Value, error) {
	const wordSize = 64 // a pair and a string
	var list value.ListBuilder
	var batch value.StringBatch
	isSpace := func(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' && c != '\v' }
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && !isSpace(text[end]) {
			end++
		}
		if end == start {
			continue
		}
		if err := m.Reserve(1, wordSize+end-start); err != nil {
			return value.Void, err
		}
		list.Add(batch.New(text[start:end]))
		start = end
	}
	return list.Finish(value.Null), nil
}
