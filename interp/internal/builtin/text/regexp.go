package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isRegexpOf(bytes bool) func(value.Value) bool {
	return func(v value.Value) bool {
		re, ok := value.As[*regex.Regexp](v)
		return ok && re.Bytes == bytes
	}
}

// content is the UTF-8 of a string, or a copy of a byte string.
func content(v value.Value) string {
	if v.Is(value.KindBytes) {
		return string(v.Bytes().Data)
	}
	return v.Text()
}

func textValue(text string, isBytes bool) value.Value {
	if isBytes {
		return value.NewBytes([]byte(text))
	}
	return value.NewString(text)
}

// compiledPatterns spares a loop that matches with a string from compiling it each time.
type compiledPatterns map[regex.Pattern]*regex.Regexp

func compilePattern(m *vm.Machine, p regex.Pattern) (*regex.Regexp, error) {
	const mostKept, longestKept, stepsPerByte = 64, 1 << 10, 8
	kept := *vm.Local(m, func(*vm.Machine) *compiledPatterns { return &compiledPatterns{} })
	if re := kept[p]; re != nil {
		return re, nil
	}
	re, err := regex.Compile(p)
	if err != nil {
		return nil, exn.New(exn.Contract, "%w\n  pattern: %s", err, vm.Describe(textValue(p.Source, p.Bytes)))
	}
	if len(kept) == mostKept {
		clear(kept)
	}
	if len(p.Source) <= longestKept {
		kept[p] = re
	}
	return re, m.Spend(len(p.Source) * stepsPerByte)
}

// regexpOf is the regexp that an argument is, or that it spells as #rx would.
func regexpOf(m *vm.Machine, v value.Value) (*regex.Regexp, error) {
	if re, ok := value.As[*regex.Regexp](v); ok {
		return re, nil
	}
	return compilePattern(m, regex.Pattern{Source: content(v), Bytes: v.Is(value.KindBytes)})
}

func regexpDecls() []library.Decl {
	decls := []library.Decl{
		fn("(regexp-quote s:text [case-sensitive?=#t]) -> string or bytes", "The pattern that matches just s.", `(regexp-quote "a.b") => "a\\.b"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				quoted := regex.Quote(content(args[0]))
				if !args[1].Truthy() {
					quoted = "(?i:" + quoted + ")"
				}
				return textValue(quoted, args[0].Is(value.KindBytes)), nil
			}),
		unary("(regexp-replace-quote s:text) -> string or bytes", "The insert that stands for just s.", `(regexp-replace-quote "a&b") => "a\\&b"`,
			func(s value.Value) value.Value {
				return textValue(strings.NewReplacer(`\`, `\\`, "&", `\&`).Replace(content(s)), s.Is(value.KindBytes))
			}),
	}
	for _, flavour := range []struct {
		name, literal string
		perl, bytes   bool
	}{{"regexp", "#rx", false, false}, {"pregexp", "#px", true, false}, {"byte-regexp", "#rx#", false, true}, {"byte-pregexp", "#px#", true, true}} {
		name, sample, sourceType := flavour.name, flavour.literal+`"a+"`, "string"
		if flavour.bytes {
			sourceType = "bytes"
		}
		decls = append(decls,
			predicate(name+"?", "Tells whether v is a regular expression such as "+sample+".", "("+name+"? "+sample+") => #t", func(v value.Value) bool {
				return isRegexpOf(flavour.bytes)(v) && (!flavour.perl || v.Object().(*regex.Regexp).Perl)
			}),
			fn("("+name+" source:"+sourceType+" [handler:procedure|false]) -> "+name, "Compiles a pattern as "+flavour.literal+" does. A mistake in it is an error, or is told to handler.",
				"("+name+" "+sample[len("#rx"):]+") => "+sample,
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					re, err := compilePattern(m, regex.Pattern{Source: content(args[0]), Perl: flavour.perl, Bytes: flavour.bytes})
					if re == nil && args[1].IsSet() {
						return m.ApplyAny(args[1], value.NewString(exn.Wrap(err).Cause.Error()))
					}
					return value.Object(re), err
				}))
	}
	return decls
}

func replaceDecls() []library.Decl {
	return []library.Decl{
		fn("(regexp-replace pattern:pattern input:text insert:text|procedure) -> string or bytes",
			`Replaces the first match. In insert, & and \0 stand for the match and \1 for its first group; a procedure is given them all.`,
			`(regexp-replace #rx"([a-z]+)_t" "size_t n" "<\\1>") => "<size> n"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return replace(m, args[0], args[1], args[2], value.Absent, value.Absent, false)
			}),
		fn("(regexp-replace* pattern:pattern input:text insert:text|procedure [start:index=0] [end:index|false]) -> string or bytes", "Is regexp-replace for every match.",
			`(regexp-replace* #px"\\b\\w" "a bc" string-upcase) => "A Bc"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return replace(m, args[0], args[1], args[2], args[3], args[4], true)
			}),
		fn("(regexp-replaces input:text replacements:list) -> string or bytes", "Does regexp-replace* with each list of a pattern and an insert, in turn.",
			`(regexp-replaces "ab" '([#rx"a" "b"] [#rx"b+" "c"])) => "c"`, replaceEach),
	}
}

func replaceEach(m *vm.Machine, args []value.Value) (result value.Value, err error) {
	isText := func(v value.Value) bool { return textKinds&(1<<v.Kind()) != 0 }
	result = args[0]
	for _, clause := range args[1].Slice() {
		if n, isList := value.ListLength(clause); !isList || n != 2 {
			return value.Void, vm.WrongType("a list of a pattern and an insert", clause)
		}
		pattern, insert := clause.Slice()[0], clause.Slice()[1]
		if !isText(pattern) && !value.Holds[*regex.Regexp](pattern) || !isText(insert) && !insert.IsProcedure() {
			return value.Void, vm.WrongType("a list of a pattern and an insert", clause)
		}
		if result, err = replace(m, pattern, result, insert, value.Absent, value.Absent, true); err != nil {
			return value.Void, err
		}
	}
	return result, nil
}

func replace(m *vm.Machine, pattern, input, insert, start, end value.Value, all bool) (value.Value, error) {
	s, err := newSearch(m, pattern, input, start, end)
	if err != nil {
		return value.Void, err
	} else if insert.Is(value.KindBytes) && !s.givesBytes {
		return value.Void, exn.New(exn.Contract, "cannot replace a string with a byte string\n  byte string: %s", vm.Describe(insert))
	}
	replaced, err := s.replace(all, func(out []byte, match []int) ([]byte, error) {
		if !insert.IsProcedure() {
			return s.appendTemplate(out, content(insert), match)
		}
		made, err := m.Apply(insert, s.groups(match, (*textSearch).piece).Slice()...)
		switch {
		case err != nil:
			return nil, err
		case s.givesBytes && !made.Is(value.KindBytes):
			return nil, vm.WrongType("bytes? from the procedure", made)
		case !s.givesBytes && !made.Is(value.KindString):
			return nil, vm.WrongType("string? from the procedure", made)
		}
		return s.grow(out, content(made))
	})
	return textValue(s.before+replaced+s.after, s.givesBytes), err
}

// replace gives the text with what insert appends in place of the first match, or of all.
func (s *textSearch) replace(all bool, insert func(out []byte, match []int) ([]byte, error)) (string, error) {
	var out []byte
	copied := 0
	err := s.each(true, func(match []int) (more bool, err error) {
		out, err = insert(append(out, s.Text[copied:match[0]]...), match)
		copied = match[1]
		return all, err
	})
	if err != nil {
		return "", err
	}
	return string(append(out, s.Text[copied:]...)), nil
}

func (s *textSearch) grow(out []byte, text string) ([]byte, error) {
	const mostGrowth = printer.MaxBytes
	if size := len(out) + len(text); size > len(s.Text)+mostGrowth {
		return nil, exn.New(exn.OutOfMemory, "out of memory: the text would grow by more than %d bytes", mostGrowth)
	} else if size > cap(out) {
		if err := s.m.Reserve(size, 1); err != nil {
			return nil, err
		}
		out = slices.Grow(out, size)
	}
	return append(out, text...), nil
}

func (s *textSearch) appendTemplate(out []byte, template string, match []int) (_ []byte, err error) {
	group := func(n int) string {
		if n > s.Groups || match[2*n] < 0 {
			return ""
		}
		return s.Text[match[2*n]:match[2*n+1]]
	}
	for template != "" && err == nil {
		piece, size := "", 2
		switch plain := strings.IndexAny(template, `\&`); {
		case plain < 0:
			piece, size = template, len(template)
		case plain > 0:
			piece, size = template[:plain], plain
		case template[0] == '&':
			piece, size = group(0), 1
		case strings.HasPrefix(template, `\&`), strings.HasPrefix(template, `\\`):
			piece = template[1:2]
		case !strings.HasPrefix(template, `\$`): // which stands for nothing
			n := 0
			for size = 1; size < len(template) && '0' <= template[size] && template[size] <= '9'; size++ {
				n = min(10*n+int(template[size]-'0'), s.Groups+1)
			}
			piece = group(n)
		}
		template = template[size:]
		out, err = s.grow(out, piece)
	}
	return out, err
}

// A charCounter turns offsets in UTF-8 into indices, quickly where each is near the one before.
type charCounter struct{ offset, index int }

func (c *charCounter) indexAt(text string, offset int) int {
	if offset >= c.offset {
		c.index += utf8.RuneCountInString(text[c.offset:offset])
	} else {
		c.index -= utf8.RuneCountInString(text[offset:c.offset])
	}
	c.offset = offset
	return c.index
}
