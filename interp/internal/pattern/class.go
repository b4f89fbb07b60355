package pattern

import (
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Class is a syntax class: a kind of term that a pattern can ask for.
type Class struct {
	// Description follows "expected" in a message.
	Description string
	Attributes  []Variable
	// test is set in the built-in classes. Any other has a parser in Lisp.
	test func(*node) bool
}

// BuiltinClass is the class of Racket's with this name, or nil.
func BuiltinClass(name string) *Class {
	atom := func(description string, test func(value.Value) bool) *Class {
		fits := func(n *node) bool { return n.Shape == syntax.Atom && test(n.Datum) }
		return &Class{Description: description, test: fits}
	}
	kind := func(description string, k value.Kind) *Class {
		return atom(description, func(v value.Value) bool { return v.Is(k) })
	}
	integerFrom := func(description string, leastSign int) *Class {
		return atom(description, func(v value.Value) bool {
			return number.IsExactInteger(v) && number.Sign(v) >= leastSign
		})
	}
	switch name {
	case "expr":
		return &Class{Description: "expression", test: func(n *node) bool { return !n.IsKeyword() }}
	case "id", "identifier":
		return kind("identifier", value.KindSymbol)
	case "str", "string":
		return kind("string", value.KindString)
	case "char", "character":
		return kind("character", value.KindChar)
	case "bytes":
		return kind("bytes", value.KindBytes)
	case "boolean":
		return kind("boolean", value.KindBool)
	case "keyword":
		return kind("keyword", value.KindKeyword)
	case "number":
		return atom("number", value.Value.IsNumber)
	case "integer":
		return atom("integer", number.IsInteger)
	case "exact-integer":
		return integerFrom("exact-integer", -1)
	case "nat", "exact-nonnegative-integer":
		return integerFrom("exact-nonnegative-integer", 0)
	case "exact-positive-integer":
		return integerFrom("exact-positive-integer", 1)
	}
	return nil
}
