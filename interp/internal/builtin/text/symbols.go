package text

import (
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func symbolDecls() []library.Decl {
	nameOf := func(v value.Value) value.Value { return value.NewString(v.Name()) }
	byName := func(a, b value.Value) int { return strings.Compare(a.Name(), b.Name()) }
	rising := relations[1]
	return []library.Decl{
		kindPredicate("symbol?", "a symbol", "'a", value.KindSymbol),
		kindPredicate("keyword?", "a keyword", "'#:a", value.KindKeyword),
		unary("(symbol->string s:symbol) -> string", "Gives the name of a symbol.", `(symbol->string 'abc) => "abc"`, nameOf),
		unary("(keyword->string k:keyword) -> string", "Gives the name of a keyword, without the #:.", `(keyword->string '#:abc) => "abc"`, nameOf),
		fn("(string->symbol name:string) -> symbol", "Gives the symbol with this name.", `(string->symbol "abc") => 'abc`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) { return value.Symbol(args[0].Text()), nil }),
		unary("(string->keyword name:string) -> keyword", "Gives the keyword with this name.", `(string->keyword "abc") => '#:abc`,
			func(name value.Value) value.Value { return value.Keyword(name.Text()) }),
		unary("(string->uninterned-symbol name:string) -> symbol", "Makes a symbol that is eq? to no other.", `(eq? 'a (string->uninterned-symbol "a")) => #f`,
			func(name value.Value) value.Value { return value.Uninterned(name.Text()) }),
		unary("(symbol-interned? s:symbol) -> boolean", "Tells whether s is the symbol that its name reads as.", `(symbol-interned? (gensym)) => #f`,
			func(s value.Value) value.Value { return value.Bool(s == value.Symbol(s.Name())) }),
		fn("(gensym [prefix:string|symbol=g]) -> symbol", "Makes a symbol that is eq? to no other, named with a number.", "(eq? (gensym) (gensym)) => #f", gensym),
		rising.declare("symbol", "symbol", " by name", "'a 'b", byName),
		rising.declare("keyword", "keyword", " by name", "'#:a '#:b", byName),
	}
}

type gensymCount int

func gensym(m *vm.Machine, args []value.Value) (value.Value, error) {
	prefix := textOr(args[0], "g")
	if args[0].Is(value.KindSymbol) {
		prefix = args[0].Name()
	}
	count := vm.Local(m, func(*vm.Machine) *gensymCount { return new(gensymCount) })
	*count++
	return value.Uninterned(prefix + strconv.Itoa(int(*count))), nil
}

func immutableNameDecls(kind, sample string) func() []library.Decl {
	return func() []library.Decl {
		name := kind + "->immutable-string"
		return []library.Decl{unary("("+name+" v:"+kind+") -> string", "Gives the name of a "+kind+", as a string that cannot be changed.",
			"("+name+" "+sample+`) => "a"`, func(v value.Value) value.Value { return value.ImmutableString(v.Name()) })}
	}
}
