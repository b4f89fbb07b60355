package text

import (
	"math"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

type path interface{ DisplayString() string }

// A textSearch matches a regexp against part of a string, byte string, path or port.
type textSearch struct {
	*regex.Matcher
	m             *vm.Machine
	before, after string // what is outside that part
	start         int    // the position of its start, as scripts count
	givesBytes    bool
	chars         charCounter

	port *port.Input
	end  int // in the port
}

func newSearch(m *vm.Machine, pattern, input, startArg, endArg value.Value) (*textSearch, error) {
	re, err := regexpOf(m, pattern)
	if err != nil {
		return nil, err
	}
	if in, ok := value.As[*port.Input](input); ok {
		s := &textSearch{Matcher: re.Matcher("", m), m: m, givesBytes: true, port: in, start: intOr(startArg, 0), end: intOr(endArg, math.MaxInt)}
		if s.end < s.start {
			return nil, exn.New(exn.Contract, "ending index is smaller than starting index\n  starting index: %d\n  ending index: %d", s.start, s.end)
		}
		return s, nil
	}
	if p, ok := value.As[path](input); ok && re.Bytes {
		input = value.NewBytes([]byte(p.DisplayString()))
	} else if ok {
		input = value.NewString(port.ValidText(p.DisplayString()))
	}
	text := textOr(input, "")
	if input.Is(value.KindBytes) {
		text = borrowed(input.Bytes().Data)
	}
	s := &textSearch{m: m, givesBytes: re.Bytes || input.Is(value.KindBytes)}
	if startArg.IsFixnum() || endArg.IsFixnum() {
		start, end, err := span(input, startArg, endArg)
		if err != nil {
			return nil, err
		}
		if s.start = start; input.Is(value.KindString) {
			last := vm.Local(m, func(*vm.Machine) *lastIndexed { return &lastIndexed{} })
			start, end = last.byteOffset(input.Str(), start), last.byteOffset(input.Str(), end)
		}
		s.before, text, s.after = text[:start], text[start:end], text[end:]
	}
	s.Matcher = re.Matcher(text, m)
	return s, nil
}

// borrowed is data as a string, without a copy. What scripts get of it is copied.
func borrowed(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// lastIndexed lets a loop that matches from index to index cross a string once.
type lastIndexed struct {
	text string
	charCounter
}

func (l *lastIndexed) byteOffset(s *value.String, index int) int {
	text := s.Text()
	if index == s.Len() {
		return len(text)
	} else if len(text) == s.Len() {
		return index
	}
	if l.text != text || index < l.index {
		*l = lastIndexed{text: text}
	}
	for ; l.index < index; l.index++ {
		_, size := utf8.DecodeRuneInString(text[l.offset:])
		l.offset += size
	}
	return l.offset
}

// peek has the text be what the port holds once that is n bytes. It is valid until the next peek.
func (s *textSearch) peek(n int) (ended bool, err error) {
	n = s.start + min(n, s.end-s.start)
	data, err := s.port.Peek(s.m, n)
	s.Text, s.SawEnd = borrowed(window(data, s.start, s.end-s.start)), false
	return len(data) < n || len(data) >= s.end, err
}

// first reads no more of a port than it takes to settle the match.
func (s *textSearch) first() ([]int, error) {
	if s.port == nil {
		return s.Find(0)
	}
	if held, err := s.port.Peek(s.m, s.start); err != nil || len(held) < s.start {
		return nil, err // Not even an empty match lies beyond the end of the input.
	}
	const eagerFrom = 64 << 10 // below this it waits for a byte at a time, as someone may be typing
	for wanted := 0; ; {
		ended, err := s.peek(wanted)
		if err != nil {
			return nil, err
		}
		if match, err := s.Find(0); ended || !s.SawEnd || err != nil {
			return match, err
		}
		if wanted = len(s.Text) + 1; wanted > eagerFrom {
			wanted *= 2
		}
	}
}

// consume takes from a port what the search has passed, and gives the part before the match.
func (s *textSearch) consume(match []int) (skipped string) {
	if match == nil {
		match = []int{len(s.Text), len(s.Text)}
	}
	if s.port != nil {
		held, _ := s.port.Peek(s.m, 0)
		s.port.Take(min(s.start+match[1], len(held)))
	}
	return s.Text[:match[0]]
}

// each visits the matches in order, while visit asks for more. After an empty match Racket tries
// for a longer one at the same place, but not when it replaces.
func (s *textSearch) each(replacing bool, visit func(match []int) (more bool, err error)) error {
	if s.port != nil {
		if _, err := s.peek(math.MaxInt); err != nil {
			return err
		}
		s.Text = strings.Clone(s.Text) // visit may run Lisp that reads the port
		s.consume(nil)
	}
	for from := 0; from <= len(s.Text); {
		match, err := s.Find(from)
		if match == nil {
			return err
		}
		if from = match[1]; match[0] == from && replacing {
			from = s.After(from)
		} else if match[0] == from {
			s.EndAfter = from
		}
		if more, err := visit(match); !more || err != nil {
			return err
		}
	}
	return nil
}

// A reporter makes the value that stands for a part of the text.
type reporter func(s *textSearch, start, end int) value.Value

func (s *textSearch) piece(start, end int) value.Value {
	return textValue(s.Text[start:end], s.givesBytes)
}

func (s *textSearch) positions(start, end int) value.Value {
	if !s.givesBytes {
		start, end = s.chars.indexAt(s.Text, start), s.chars.indexAt(s.Text, end)
	}
	return value.Cons(value.Int(s.start+start), value.Int(s.start+end))
}

// groups lists the whole match and each group. No match is #f.
func (s *textSearch) groups(match []int, report reporter) value.Value {
	if match == nil {
		return value.False
	}
	var list value.ListBuilder
	for ; len(match) > 0; match = match[2:] {
		if match[0] < 0 {
			list.Add(value.False)
		} else {
			list.Add(report(s, match[0], match[1]))
		}
	}
	return list.Finish(value.Null)
}

const searchParameters = " pattern:pattern input:input [start:index=0] [end:index|false]"

func searching(f func(s *textSearch, more []value.Value) (value.Value, error)) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		s, err := newSearch(m, args[0], args[1], args[2], args[3])
		if err != nil {
			return value.Void, err
		}
		return f(s, args[4:])
	}
}

// When a match consumes the input of a port.
type consumption uint8

const (
	always consumption = iota
	onSuccess
	never
)

func matchOnce(consumes consumption, report reporter) vm.Func {
	return searching(func(s *textSearch, more []value.Value) (value.Value, error) {
		match, err := s.first()
		if err != nil {
			return value.Void, err
		}
		result := value.Bool(match != nil)
		if report != nil {
			result = s.groups(match, report)
		}
		if consumes == always || consumes == onSuccess && match != nil {
			if skipped := s.consume(match); len(more) > 0 && more[0].IsSet() {
				_, err = outputOf(s.m, more[0]).WriteString(skipped)
			}
		}
		return result, err
	})
}

func matchAll(report reporter) vm.Func {
	return searching(func(s *textSearch, more []value.Value) (value.Value, error) {
		return s.all(report, more[0], len(more) > 1 && more[1].IsSet())
	})
}

// all lists what choose makes of each match: the whole if it is absent, and nothing if it is #f.
func (s *textSearch) all(report reporter, choose value.Value, gaps bool) (value.Value, error) {
	if choose == value.False && !gaps {
		return value.Void, exn.New(exn.Contract, "one of #:match-select and #:gap-select? must be true")
	}
	var list value.ListBuilder
	passed := 0
	err := s.each(false, func(match []int) (bool, error) {
		if gaps {
			list.Add(report(s, passed, match[0]))
		}
		switch passed = match[1]; choose {
		case value.False:
		case value.Absent:
			list.Add(report(s, match[0], match[1]))
		default:
			chosen, err := s.m.Apply(choose, s.groups(match, report))
			list.Add(chosen)
			return true, err
		}
		return true, nil
	})
	if gaps && err == nil {
		list.Add(report(s, passed, len(s.Text)))
	}
	return list.Finish(value.Null), err
}

func (s *textSearch) split([]value.Value) (value.Value, error) {
	return s.all((*textSearch).piece, value.False, true)
}

func matchDecls() []library.Decl {
	const once, portSample = searchParameters + " [skipped:output-port|false]", `#rx"b" (open-input-string "abc")) => `
	piece, positions := (*textSearch).piece, (*textSearch).positions
	return []library.Decl{
		fn("(regexp-match"+once+") -> list or #f", "The first match and its groups. They are byte strings unless the pattern and the input are of characters.",
			`(regexp-match #px"(\\d+)x(\\d+)" "size 64x32") => '("64x32" "64" "32")`, matchOnce(always, piece)),
		fn("(regexp-match-positions"+once+") -> list or #f", "Is regexp-match, with a pair of start and end for each part.",
			`(regexp-match-positions #rx"b+" "abbc") => '((1 . 3))`, matchOnce(always, positions)),
		fn("(regexp-match?"+once+") -> boolean", "Tells whether the pattern matches somewhere in the input.", `(regexp-match? #rx"^a" "abc") => #t`, matchOnce(always, nil)),
		fn("(regexp-try-match"+once+") -> list or #f", "Is regexp-match, but leaves a port unread if nothing matches.", "(regexp-try-match "+portSample+`'(#"b")`, matchOnce(onSuccess, piece)),
		fn("(regexp-match-peek"+searchParameters+") -> list or #f", "Is regexp-match, but leaves a port unread.", "(regexp-match-peek "+portSample+`'(#"b")`, matchOnce(never, piece)),
		fn("(regexp-match-peek-positions"+searchParameters+") -> list or #f", "Is regexp-match-positions, but leaves a port unread.",
			"(regexp-match-peek-positions "+portSample+`'((1 . 2))`, matchOnce(never, positions)),
		fn("(regexp-match*"+searchParameters+" [#:match-select choose:procedure|false=car] [#:gap-select? gaps?=#f]) -> list",
			"All the matches. choose is given each with its groups; gaps? adds the text around them.", `(regexp-match* #px"\\d+" "1, 22") => '("1" "22")`, matchAll(piece)),
		fn("(regexp-match-positions*"+searchParameters+" [#:match-select choose:procedure=car]) -> list", "The start and end of all the matches.",
			`(regexp-match-positions* #rx"a" "aba") => '((0 . 1) (2 . 3))`, matchAll(positions)),
		fn("(regexp-split"+searchParameters+") -> list", "The text around the matches.", `(regexp-split #rx", *" "a, b,,c") => '("a" "b" "" "c")`, searching((*textSearch).split)),
		fn("(regexp-match-exact? pattern:pattern input:input) -> boolean", "Tells whether the first match is the whole input.", `(regexp-match-exact? #rx"a+" "aab") => #f`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				s, err := newSearch(m, args[0], args[1], value.Absent, value.Absent)
				if err != nil {
					return value.Void, err
				} else if s.port != nil {
					return value.Void, vm.WrongType("(or/c string? bytes? path?)", args[1])
				}
				match, err := s.first()
				return value.Bool(match != nil && match[0] == 0 && match[1] == len(s.Text)), err
			}),
	}
}
