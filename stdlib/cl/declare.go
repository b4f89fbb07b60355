package cl

import (
	"strconv"

	"github.com/clrepl/clrepl/interp"
)

type (
	value   = interp.Value
	builtin = interp.Builtin
)

// constant declares a name whose value is made when it is first used.
func constant(name, doc, example string, create func() value) builtin {
	return builtin{Sig: name, Doc: doc, Example: example, Make: func(*interp.Interp) value { return create() }}
}

func predicate(name, doc, example string, test func(value) bool) builtin {
	return builtin{Sig: "(" + name + " v) -> boolean", Doc: doc, Example: example,
		Fn: func(_ *interp.Interp, args []value) (value, error) { return interp.Bool(test(args[0])), nil }}
}

// A cType is one of the library's C types, with the test of its values.
type cType struct {
	interp.CType
	name string // with its underscore
	what string // a noun phrase, for descriptions
	test func(value) bool
}

// declare adds the type and its contract.
func (t cType) declare(all []builtin) []builtin {
	return append(all,
		t.declareType(),
		predicate(t.name+"/c", "Tells whether v is "+t.what+". It serves as a contract.", "("+t.name+"/c car) => #f", t.test))
}

func (t cType) declareType() builtin {
	return constant(t.name, "The C type of "+t.what+".", "(ctype-sizeof "+t.name+") => "+strconv.Itoa(t.Size()), t.Value)
}

// declareWithVector also adds the contract of its cvectors.
func (t cType) declareWithVector(all []builtin) []builtin {
	name := t.name + "_vector/c"
	return append(t.declare(all), predicate(name, "Tells whether v is a cvector of "+t.name+". It serves as a contract.",
		"("+name+" (make-cvector "+t.name+" 0)) => #t", func(v value) bool {
			if v.Kind() != interp.KindObject {
				return false
			}
			memory, err := v.Memory()
			return err == nil && memory.Element == t.CType && !t.IsInstance(v)
		}))
}
