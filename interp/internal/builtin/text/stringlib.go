package text

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isNonEmptyString(v value.Value) bool { return v.Is(value.KindString) && v.Str().Len() > 0 }

func stringLibraryDecls() []library.Decl {
	return []library.Decl{
		predicate("non-empty-string?", "Tells whether v is a string of at least one character.", `(non-empty-string? "") => #f`, isNonEmptyString),
		search("string-contains?", "occurs in", `"ell"`, strings.Contains),
		search("string-prefix?", "starts", `"he"`, strings.HasPrefix),
		search("string-suffix?", "ends", `"lo"`, strings.HasSuffix),
		fn("(string-append* s more ...) -> string", "Is string-append, where the last argument is a list of more.", `(string-append* "a" '("b" "c")) => "abc"`,
			spreadLast(value.KindString, "string?", appendStrings)),
		fn("(string-join parts:strings [separator:string] [#:before-first first:string] [#:before-last last:string] [#:after-last after:string]) -> string",
			"Joins the parts, with a space or the separator between them.", `(string-join '("a" "b" "c") ", " #:before-last " and ") => "a, b and c"`, joinStrings),
	}
}

func search(name, how, sample string, test func(s, part string) bool) library.Decl {
	return fn("("+name+" s:string part:string) -> boolean", "Tells whether part "+how+" s.", "("+name+` "hello" `+sample+") => #t",
		func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			return value.Bool(test(args[0].Text(), args[1].Text())), nil
		})
}

// spreadLast calls join with the elements of the last argument in its place.
func spreadLast(kind value.Kind, contract string, join vm.Func) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		last := args[len(args)-1]
		if !last.IsList() {
			return value.Void, vm.WrongType("list?", last)
		}
		parts := slices.Concat(args[:len(args)-1], last.Slice())
		for _, part := range parts {
			if !part.Is(kind) {
				return value.Void, vm.WrongType(contract, part)
			}
		}
		return join(m, parts)
	}
}

// interleave gives the elements of a list with separator between them.
func interleave(list, separator value.Value) []value.Value {
	length, _ := value.ListLength(list)
	parts := make([]value.Value, 0, 2*length+1)
	for part := range list.Elements {
		parts = append(parts, part, separator)
	}
	return parts[:max(len(parts)-1, 0)]
}

func joinStrings(m *vm.Machine, args []value.Value) (value.Value, error) {
	separator, first, last, after := args[1].Or(value.NewString(" ")), args[2], args[3], args[4]
	// The parts are gone over twice, to measure and to copy, which spares a slice of them all.
	pieces := func(visit func(value.Value)) {
		if first != value.Absent {
			visit(first)
		}
		for rest := args[0]; rest.IsPair(); {
			visit(rest.Pair().Car)
			rest = rest.Pair().Cdr
			if rest.IsPair() && rest.Pair().Cdr.IsPair() {
				visit(separator)
			} else if rest.IsPair() {
				visit(last.Or(separator))
			}
		}
		if after != value.Absent {
			visit(after)
		}
	}
	size := 0
	pieces(func(piece value.Value) { size += len(piece.Text()) })
	if err := m.Reserve(size, 1); err != nil {
		return value.Void, err
	}
	joined, room := value.BlankString(size)
	pieces(func(piece value.Value) { room = room[copy(room, piece.Text()):] })
	return joined, nil
}
