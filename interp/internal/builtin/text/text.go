// Package text declares the builtins for strings, characters, symbols, byte strings, regular
// expressions, ports and printing.
package text

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{
	declare("racket/base", "", outputDecls, inputDecls, portDecls, lineDecls, stringDecls, caseDecls, charDecls, symbolDecls, bytesDecls, encodingDecls,
		regexpDecls, matchDecls, replaceDecls),
	declare("racket/string", "Searching, splitting, joining and trimming strings.", stringLibraryDecls, separatorDecls),
	declare("racket/bytes", "Joining byte strings.", bytesLibraryDecls),
	declare("racket/port", "Reading whole ports, and capturing output.", portLibraryDecls),
	declare("racket/format", "Turning values and numbers into padded text.", formatDecls, realFormatDecls),
	declare("racket/pretty", "Printing within a width.", prettyDecls),
	declare("racket/symbol", "The names of symbols.", immutableNameDecls("symbol", "'a")),
	declare("racket/keyword", "The names of keywords.", immutableNameDecls("keyword", "'#:a")),
	declare("racket/unsafe/ops", "", unsafeDecls),
}

func declare(name, doc string, groups ...func() []library.Decl) *library.Library {
	return &library.Library{Name: name, Doc: doc, Types: types, Decls: library.Groups(groups...)}
}

const textKinds vm.KindSet = 1<<value.KindString | 1<<value.KindBytes

var types = slices.Concat(port.Types, []vm.Type{
	{Name: "port", Contract: "port?", Test: isPort},
	{Name: "regexp", Contract: "regexp?", Test: isRegexpOf(false)},
	{Name: "pattern", Contract: "(or/c regexp? byte-regexp? string? bytes?)", Kinds: textKinds, Test: value.Holds[*regex.Regexp]},
	{Name: "text", Contract: "(or/c string? bytes?)", Kinds: textKinds},
	{Name: "input", Contract: "(or/c string? bytes? path? input-port?)", Kinds: textKinds, Test: func(v value.Value) bool {
		return value.Holds[path](v) || value.Holds[*port.Input](v)
	}},
	{Name: "mutable-string", Contract: "(and/c string? (not/c immutable?))", Test: func(v value.Value) bool {
		return v.Is(value.KindString) && !v.Str().Immutable
	}},
	{Name: "mutable-bytes", Contract: "(and/c bytes? (not/c immutable?))", Test: func(v value.Value) bool {
		return v.Is(value.KindBytes) && !v.Bytes().Immutable
	}},
	{Name: "non-empty-string", Contract: "non-empty-string?", Test: isNonEmptyString},
	{Name: "strings", Contract: "(listof string?)", Test: isListOf(value.KindString)},
	{Name: "byte-strings", Contract: "(listof bytes?)", Test: isListOf(value.KindBytes)},
	{Name: "line-mode", Contract: "(or/c 'linefeed 'return 'return-linefeed 'any 'any-one)", Test: func(v value.Value) bool {
		return lineMode(v, 0) != 0
	}},
	{Name: "alignment", Contract: "(or/c 'left 'right 'center)", Test: func(v value.Value) bool {
		return slices.Contains([]string{"left", "right", "center"}, symbolName(v))
	}},
})

func isListOf(kind value.Kind) func(value.Value) bool {
	return func(v value.Value) bool {
		for v.IsPair() && v.Pair().Car.Is(kind) {
			v = v.Pair().Cdr
		}
		return v == value.Null
	}
}

func fn(sig, doc, example string, f vm.Func) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Fn: f}
}

// unary declares a procedure of one argument that cannot fail and takes little time.
func unary(sig, doc, example string, f func(value.Value) value.Value) library.Decl {
	return fn(sig, doc, example, func(_ *vm.Machine, args []value.Value) (value.Value, error) { return f(args[0]), nil })
}

func predicate(name, doc, example string, test func(value.Value) bool) library.Decl {
	return unary("("+name+" v) -> boolean", doc, example, func(v value.Value) value.Value { return value.Bool(test(v)) })
}

func kindPredicate(name, what, sample string, kind value.Kind) library.Decl {
	return predicate(name, "Tells whether v is "+what+".", "("+name+" "+sample+") => #t", func(v value.Value) bool { return v.Is(kind) })
}

// symbolName is the name of v, or "" if v is no symbol.
func symbolName(v value.Value) string {
	if v.Is(value.KindSymbol) {
		return v.Name()
	}
	return ""
}

func textOr(v value.Value, fallback string) string {
	if v.Is(value.KindString) {
		return v.Text()
	}
	return fallback
}

func intOr(v value.Value, fallback int) int {
	if v.IsFixnum() {
		return v.Int()
	}
	return fallback
}

// spendOn counts a pass over so many bytes.
func spendOn(m *vm.Machine, size int) error { return m.Spend(size / 64) }

// span checks optional start and end indices into a string or byte string.
func span(sequence, startArg, endArg value.Value) (start, end int, err error) {
	length := lengthOf(sequence)
	start, end = intOr(startArg, 0), intOr(endArg, length)
	if start <= end && end <= length {
		return start, end, nil
	}
	what, shown := nounFor(sequence), vm.Describe(sequence)
	switch {
	case start > length && length == 0:
		err = exn.New(exn.Contract, "starting index is out of range for empty %s\n  starting index: %d", what, start)
	case start > length:
		err = exn.New(exn.Contract, "starting index is out of range\n  starting index: %d\n  valid range: [0, %d]\n  %s: %s", start, length, what, shown)
	default:
		problem := "is out of range"
		if end < start {
			problem = "is smaller than starting index"
		}
		err = exn.New(exn.Contract, "ending index %s\n  ending index: %d\n  starting index: %d\n  valid range: [0, %d]\n  %s: %s",
			problem, end, start, length, what, shown)
	}
	return 0, 0, err
}

func lengthOf(sequence value.Value) int {
	if sequence.Is(value.KindString) {
		return sequence.Str().Len()
	}
	return len(sequence.Bytes().Data)
}

func nounFor(sequence value.Value) string {
	if sequence.Is(value.KindString) {
		return "string"
	}
	return "byte string"
}

func badIndex(sequence, index value.Value) error {
	return vm.OutOfRange(nounFor(sequence), sequence, index, lengthOf(sequence))
}

// textSpan is the part of the string s between optional indices.
func textSpan(s, startArg, endArg value.Value) (string, error) {
	if startArg == value.Absent {
		return s.Text(), nil
	}
	start, end, err := span(s, startArg, endArg)
	return s.Str().Sub(start, end), err
}

// bytesSpan is the part of the byte string b between optional indices, not copied.
func bytesSpan(b, startArg, endArg value.Value) ([]byte, error) {
	start, end, err := span(b, startArg, endArg)
	return b.Bytes().Data[start:end], err
}

// unsafeDecls are the safe procedures under other names, since no script may corrupt memory.
func unsafeDecls() []library.Decl {
	names := []string{"string-length", "string-ref", "string-set!", "bytes-length", "bytes-ref", "bytes-set!", "bytes-copy!",
		"char->integer", "char=?", "char<?", "char>?", "char<=?", "char>=?"}
	var decls []library.Decl
	for _, d := range slices.Concat(stringDecls(), bytesDecls(), charDecls()) {
		if name := d.Name(); slices.Contains(names, name) {
			d = d.Renamed("unsafe-" + name)
			d.Doc = "The same as " + name + ", checks included."
			decls = append(decls, d)
		}
	}
	return decls
}
