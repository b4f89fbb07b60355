package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func equalityDecls() []library.Decl {
	hashCode := func(name string, by table.Comparison) library.Decl {
		return simple("("+name+"-hash-code v) -> integer", "A number that is the same for values that are "+name+"?.",
			"(= ("+name+"-hash-code 'a) ("+name+"-hash-code 'a)) => #t",
			func(args []value.Value) value.Value { return value.Int(table.Hash(by, args[0])) })
	}
	return []library.Decl{
		simple("(eq? a b) -> boolean", "Tells whether a and b are one and the same object.", "(eq? (list 1) (list 1)) => #f",
			func(args []value.Value) value.Value { return value.Bool(args[0] == args[1]) }),
		direct("(eqv? a b) -> boolean", "Like eq?, but numbers of the same exactness are compared by value.", "(eqv? 1/2 1/2) => #t",
			func(args []value.Value) value.Value { return value.Bool(table.Eqv(args[0], args[1])) }),
		fn("(equal? a b) -> boolean", "Tells whether a and b have the same content. They may be cyclic.", "(equal? (list 1) (list 1)) => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				equal, err := table.Equal(args[0], args[1], m.Spend)
				return value.Bool(equal), err
			}),
		hashCode("eq", table.ByEq), hashCode("eqv", table.ByEqv), hashCode("equal", table.ByEqual),
		alias("equal-secondary-hash-code", hashCode("equal", table.ByEqual)),
		predicate("boolean?", "#t or #f", "#f", func(v value.Value) bool { return v.Is(value.KindBool) }),
		predicate("immutable?", "an immutable string, byte string, vector, box or hash table", "#(1)", isImmutable),
	}
}

func isImmutable(v value.Value) bool {
	switch v.Kind() {
	case value.KindString:
		return v.Str().Immutable
	case value.KindBytes:
		return v.Bytes().Immutable
	case value.KindVector:
		return v.Vector().Immutable
	case value.KindBox:
		return v.Box().Immutable
	}
	return isImmutableHash(v)
}
