package text

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const (
	runeSize = int(unsafe.Sizeof(rune(0)))
	pairSize = int(unsafe.Sizeof(value.Pair{}))
)

func stringDecls() []library.Decl {
	decls := []library.Decl{
		kindPredicate("string?", "a string", `"a"`, value.KindString),
		fn("(string c:char ...) -> string", "Makes a string of the characters.", `(string #\h #\i) => "hi"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if len(args) == 1 {
					return value.NewString(charText(args[0].Char())), nil
				}
				var text strings.Builder
				for _, c := range args {
					text.WriteRune(c.Char())
				}
				return value.NewString(text.String()), nil
			}),
		fn(`(make-string length:index [fill:char=#\nul]) -> string`, "Makes a string of one character, repeated.", `(make-string 3 #\-) => "---"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if err := m.Reserve(args[0].Int(), runeSize); err != nil {
					return value.Void, err
				}
				return value.NewString(strings.Repeat(charText(args[1].Or(value.Char(0)).Char()), args[0].Int())), nil
			}),
		fn("(build-string length:index proc:procedure) -> string", "Makes a string whose character i is (proc i).",
			`(build-string 3 (lambda (i) (integer->char (+ i 97)))) => "abc"`, buildString),
		fn("(string-length s:string) -> integer", "Counts the characters of s.", `(string-length "año") => 3`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Int(args[0].Str().Len()), nil
			}),
		{Sig: "(string-ref s:string i:index) -> char", Doc: "Gives character i of s, counting from 0.", Example: `(string-ref "abc" 1) => #\b`,
			Fetching: vm.Fetch(stringRef).Only, Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if c, ok := stringRef(args[0], args[1]); ok {
					return c, nil
				}
				return value.Void, badIndex(args[0], args[1])
			}},
		fn("(string-set! s:mutable-string i:index c:char) -> void", "Replaces character i of s.",
			`(let ([s (make-string 2 #\a)]) (string-set! s 1 #\b) s) => "ab"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if args[1].Int() >= args[0].Str().Len() {
					return value.Void, badIndex(args[0], args[1])
				}
				args[0].Str().Set(args[1].Int(), args[2].Char())
				return value.Void, nil
			}),
		fn("(substring s:string start:index [end:index]) -> string", "Gives the characters of s from start up to end.", `(substring "hello" 1 3) => "el"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				text, err := textSpan(args[0], args[1], args[2])
				return value.NewString(text), err
			}),
		{Sig: "(string-append s:string ...) -> string", Doc: "Joins the strings into a new one.",
			Example: `(string-append "ab" "c") => "abc"`, Fn: appendStrings, Quick: appendShort},
		fn("(string-append-immutable s:string ...) -> string", "Is string-append, for a string that cannot be changed.", `(string-append-immutable "ab" "c") => "abc"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				s, err := appendStrings(m, args)
				if err == nil {
					s.Str().Immutable = true
				}
				return s, err
			}),
		unary("(string-copy s:string) -> string", "Makes a mutable copy of s.", `(string-copy "abc") => "abc"`,
			func(s value.Value) value.Value { return value.NewString(s.Text()) }),
		unary("(string->immutable-string s:string) -> string", "Gives s, or a copy of it, that cannot be changed.", `(immutable? (string->immutable-string (string #\a))) => #t`,
			func(s value.Value) value.Value {
				if s.Str().Immutable {
					return s
				}
				return value.ImmutableString(s.Text())
			}),
		fn("(string-copy! target:mutable-string at:index source:string [start:index] [end:index]) -> void", "Copies characters of source into target.",
			`(let ([s (make-string 3 #\-)]) (string-copy! s 1 "ab") s) => "-ab"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				start, end, err := copySpan(m, args)
				if err == nil {
					setChars(args[0].Str(), args[1].Int(), args[2].Str().Sub(start, end))
				}
				return value.Void, err
			}),
		fn("(string-fill! s:mutable-string c:char) -> void", "Replaces every character of s.", `(let ([s (make-string 2)]) (string-fill! s #\x) s) => "xx"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				s := args[0].Str()
				for i := range s.Len() {
					s.Set(i, args[1].Char())
				}
				return value.Void, spendOn(m, s.Len())
			}),
		fn("(string->list s:string) -> list", "Lists the characters of s.", `(string->list "ab") => '(#\a #\b)`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if err := m.Reserve(args[0].Str().Len(), pairSize); err != nil {
					return value.Void, err
				}
				var chars value.ListBuilder
				for _, r := range args[0].Text() {
					chars.Add(value.Char(r))
				}
				return chars.Finish(value.Null), nil
			}),
		fn("(list->string chars) -> string", "Makes a string of a list of characters.", `(list->string '(#\a #\b)) => "ab"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if !isListOf(value.KindChar)(args[0]) {
					return value.Void, vm.WrongType("(listof char?)", args[0])
				}
				var text strings.Builder
				for c := range args[0].Elements {
					text.WriteRune(c.Char())
				}
				return value.NewString(text.String()), spendOn(m, text.Len())
			}),
	}
	for _, r := range relations {
		// UTF-8 sorts as its code points do.
		decls = append(decls, r.declare("string", "string", "", `"ab" "b"`, func(a, b value.Value) int { return strings.Compare(a.Text(), b.Text()) }))
	}
	return decls
}

func buildString(m *vm.Machine, args []value.Value) (value.Value, error) {
	length, proc := args[0].Int(), args[1]
	if err := m.Reserve(length, runeSize); err != nil {
		return value.Void, err
	}
	var text strings.Builder
	for i := range length {
		c, err := m.Apply(proc, value.Int(i))
		if err != nil {
			return value.Void, err
		}
		if !c.Is(value.KindChar) {
			return value.Void, vm.WrongType("char?", c)
		}
		text.WriteRune(c.Char())
	}
	return value.NewString(text.String()), nil
}

func appendStrings(m *vm.Machine, parts []value.Value) (value.Value, error) {
	size := 0
	for _, part := range parts {
		size += len(part.Text())
	}
	if size > value.ShortString {
		if err := m.Reserve(size, 1); err != nil {
			return value.Void, err
		}
	}
	return concatenate(parts, size), nil
}

// appendShort joins strings whose result is so short that it need not be counted.
func appendShort(parts []value.Value) (value.Value, bool) {
	size := 0
	for _, part := range parts {
		if !part.Is(value.KindString) {
			return value.Void, false
		}
		size += len(part.Text())
	}
	if size > value.ShortString {
		return value.Void, false
	}
	return concatenate(parts, size), true
}

// concatenate makes a string of parts, which have size bytes in all.
func concatenate(parts []value.Value, size int) value.Value {
	s, room := value.BlankString(size)
	for _, part := range parts {
		room = room[copy(room, part.Text()):]
	}
	return s
}

func setChars(s *value.String, at int, text string) {
	for _, r := range text {
		s.Set(at, r)
		at++
	}
}

// copySpan checks the arguments of string-copy! or bytes-copy!, and gives the range in the source.
func copySpan(m *vm.Machine, args []value.Value) (start, end int, err error) {
	target, at, source := args[0], args[1], args[2]
	if _, _, err = span(target, at, value.Absent); err != nil {
		return 0, 0, err
	}
	if start, end, err = span(source, args[3], args[4]); err != nil {
		return 0, 0, err
	}
	if what := nounFor(target); end-start > lengthOf(target)-at.Int() {
		return 0, 0, exn.New(exn.Contract, "not enough room in target %s\n  target %s: %s\n  target starting index: %d\n  source %s: %s",
			what, what, vm.Describe(target), at.Int(), what, vm.Describe(source))
	}
	return start, end, spendOn(m, end-start)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func stringRef(s, i value.Value) (value.Value, bool) {
	if s.Is(value.KindString) && i.IsFixnum() && uint(i.Int()) < uint(s.Str().Len()) {
		return value.Char(s.Str().At(i.Int())), true
	}
	return value.Value{}, false
}
