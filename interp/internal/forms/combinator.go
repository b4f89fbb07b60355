package forms

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A combination is a contract that is made of others.
type combination struct {
	*contract
	parts []*contract
}

// combinator declares a procedure from contracts to a contract. One that is flatOnly would have to
// wrap a mutable value in order to wrap the procedures in it.
func combinator(sig, doc, example string, flatOnly bool, apply combining) library.Decl {
	d := library.Decl{Sig: sig + " -> contract", Doc: doc, Example: example}
	head := []string{d.Name()}
	d.Fn = func(m *vm.Machine, args []value.Value) (value.Value, error) {
		return combine(m, head, args, flatOnly, apply)
	}
	return d
}

// A combining is the projection of a combination.
type combining func(combination, *vm.Machine, value.Value, *blame) (value.Value, error)

// combine makes the contract whose name is head and then args.
func combine(m *vm.Machine, head []string, args []value.Value, flatOnly bool, apply combining) (value.Value, error) {
	parts, err := asContracts(args)
	if err != nil {
		return value.Void, err
	}
	c := combination{&contract{}, parts}
	if err := c.include(parts); err != nil {
		return value.Void, err
	}
	if flatOnly && c.higherOrder {
		return value.Void, exn.New(exn.Unsupported, "only flat contracts are supported here\n  given: %s", strings.Join(namesOf(parts), " "))
	}
	c.name = parenthesized(slices.Concat(head, namesOf(parts))...)
	c.apply = func(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
		if err := m.Spend(1); err != nil {
			return v, err
		}
		return apply(c, m, v, b)
	}
	return c.value(), m.Reserve(len(c.name), 1)
}

func combinatorDecls() []library.Decl {
	const once = " The content is checked when the contract is applied, and not when it changes."
	return []library.Decl{
		combinator("(or/c contract ...)", "Accepts what any of the contracts does.", "((or/c #f string?) #f) => #t", false, combination.either),
		combinator("(first-or/c contract ...)", "Accepts what any of the contracts does.", "((first-or/c 1 2) 3) => #f", false, combination.either),
		combinator("(and/c contract ...)", "Accepts what all of the contracts do, checked in order.", "((and/c integer? even?) 'a) => #f", false, combination.every),
		combinator("(not/c contract)", "Accepts what a flat contract refuses.", "((not/c zero?) 1) => #t", true, combination.opposite),
		combinator("(one-of/c v ...)", "Accepts any of these symbols, numbers, characters or other literals.", "((one-of/c 'cpu 'gpu) 'gpu) => #t", true, combination.either),
		combinator("(symbols symbol:symbol ...)", "Accepts any of these symbols.", "((symbols 'cpu 'gpu) 'dsp) => #f", true, combination.either),
		combinator("(listof contract)", "Accepts a list whose elements satisfy contract.", "((listof integer?) '(1 2)) => #t", false, combination.listOf),
		combinator("(non-empty-listof contract)", "Like listof, but refuses the empty list.", "((non-empty-listof any/c) '()) => #f", false, combination.nonEmptyListOf),
		combinator("(list/c contract ...)", "Accepts a list with one element for each contract.", "((list/c symbol? real?) '(a 1)) => #t", false, combination.list),
		combinator("(cons/c car cdr)", "Accepts a pair whose parts satisfy these contracts.", "((cons/c symbol? real?) '(a . b)) => #f", false, combination.pair),
		combinator("(vectorof contract)", "Accepts a vector whose elements satisfy a flat contract."+once, "((vectorof real?) #(1 2)) => #t", true, combination.vectorOf),
		combinator("(vector/c contract ...)", "Accepts a vector with one element for each flat contract."+once, "((vector/c real? real?) #(1)) => #f", true, combination.vector),
		combinator("(box/c contract)", "Accepts a box whose content satisfies a flat contract."+once, "((box/c real?) (box 1)) => #t", true, combination.box),
		combinator("(set/c contract)", "Accepts an immutable set whose members satisfy a flat contract.", "((set/c real?) (set 1)) => #t", true, combination.set),
		combinator("(hash/c key value)", "Accepts a hash table whose keys and values satisfy these flat contracts."+once, "((hash/c symbol? real?) (hash 'a 1)) => #t", true, combination.hash),
	}
}

func (c combination) either(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	for _, higherOrder := range []bool{false, true} {
		for _, part := range c.parts {
			if part.higherOrder != higherOrder {
				continue
			}
			switch ok, err := part.admits(m, v); {
			case ok && higherOrder && b != nil:
				return part.apply(m, v, b.within("a part of the or/c of"))
			case ok || err != nil:
				return v, err
			}
		}
	}
	return v, b.reject(m, c.name, v)
}

func (c combination) every(m *vm.Machine, v value.Value, b *blame) (_ value.Value, err error) {
	inner := b.within("an and/c case of")
	for i := 0; i < len(c.parts) && err == nil; i++ {
		v, err = c.parts[i].apply(m, v, inner)
	}
	return v, err
}

func (c combination) opposite(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	ok, err := c.parts[0].admits(m, v)
	if ok {
		err = b.reject(m, c.name, v)
	}
	return v, err
}

// each applies the one part to all of items, in place.
func (c combination) each(m *vm.Machine, items []value.Value, b *blame) (err error) {
	inner := b.within("an element of")
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = c.parts[0].apply(m, items[i], inner)
	}
	if err != nil {
		return err
	}
	return m.Spend(len(items))
}

// inOrder applies each part to its own one of items, in place.
func (c combination) inOrder(m *vm.Machine, items []value.Value, b *blame) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = c.parts[i].apply(m, items[i], b.within("the "+wording.Ordinal(i+1)+" element of"))
	}
	return err
}

// rebuilt is the list v, or a list of items where some of those may be wrappers.
func (c combination) rebuilt(v value.Value, items []value.Value) value.Value {
	if c.higherOrder {
		return value.List(items...)
	}
	return v
}

func (c combination) listOf(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if !v.IsList() {
		return v, b.reject(m, "list?", v)
	}
	items := v.Slice()
	err := c.each(m, items, b)
	return c.rebuilt(v, items), err
}

func (c combination) nonEmptyListOf(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if !v.IsPair() {
		return v, b.reject(m, "(and/c list? pair?)", v)
	}
	return c.listOf(m, v, b)
}

func (c combination) list(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if length, proper := value.ListLength(v); !proper || length != len(c.parts) {
		return v, b.reject(m, "a list of "+wording.Count(len(c.parts), "element"), v)
	}
	items := v.Slice()
	err := c.inOrder(m, items, b)
	return c.rebuilt(v, items), err
}

func (c combination) pair(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if !v.IsPair() {
		return v, b.reject(m, "pair?", v)
	}
	car, err := c.parts[0].apply(m, v.Pair().Car, b.within("the car of"))
	if err != nil {
		return v, err
	}
	cdr, err := c.parts[1].apply(m, v.Pair().Cdr, b.within("the cdr of"))
	if c.higherOrder {
		v = value.Cons(car, cdr)
	}
	return v, err
}

func (c combination) vectorOf(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if !v.Is(value.KindVector) {
		return v, b.reject(m, "a vector", v)
	}
	return v, c.each(m, slices.Clone(v.Vector().Items), b)
}

func (c combination) vector(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if !v.Is(value.KindVector) || len(v.Vector().Items) != len(c.parts) {
		return v, b.reject(m, "a vector of "+wording.Count(len(c.parts), "element"), v)
	}
	return v, c.inOrder(m, slices.Clone(v.Vector().Items), b)
}

func (c combination) box(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if !v.Is(value.KindBox) {
		return v, b.reject(m, "a box", v)
	}
	_, err := c.parts[0].apply(m, v.Box().Content, b.within("the content of"))
	return v, err
}

func (c combination) hash(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	t, ok := value.As[*table.Table](v)
	if !ok {
		return v, b.reject(m, "a hash", v)
	}
	inKeys, inValues := b.within("the keys of"), b.within("the values of")
	for key, item := range t.All {
		if _, err := c.parts[0].apply(m, key, inKeys); err != nil {
			return v, err
		}
		if _, err := c.parts[1].apply(m, item, inValues); err != nil {
			return v, err
		}
	}
	return v, m.Spend(t.Len())
}

func (c combination) set(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	s, ok := value.As[*table.Set](v)
	if !ok || s.Members.Mutable() {
		return v, b.reject(m, "an immutable set", v)
	}
	return v, c.each(m, slices.Collect(s.Parts), b)
}

// bounded declares a procedure from numbers to a contract that tests against them.
func bounded(sig, doc, example, wording string, test func(v value.Value, bounds []value.Value) bool) library.Decl {
	d := library.Decl{Sig: sig + " -> contract", Doc: doc, Example: example}
	procedure := d.Name()
	d.Fn = pure(func(args []value.Value) value.Value {
		bounds, words := slices.Clone(args), []string{procedure}
		for _, bound := range bounds {
			words = append(words, vm.Describe(bound))
		}
		name := parenthesized(words...)
		expected := name
		if wording != "" {
			expected = wording + words[1]
		}
		return flat(name, expected, func(_ *vm.Machine, v value.Value) (bool, error) { return test(v, bounds), nil }).value()
	})
	return d
}

// isBetween takes #f for no bound.
func isBetween(v value.Value, bounds []value.Value) bool {
	return v.IsReal() && (bounds[0] == value.False || compares(v, bounds[0], 0, 1)) && (bounds[1] == value.False || compares(v, bounds[1], -1, 0))
}

func isNaturalNumber(v value.Value) bool {
	return number.IsExactInteger(v) && compares(v, value.Int(0), 0, 1)
}

func flatContractDecls() []library.Decl {
	constant := func(name, doc, example string, test func(value.Value) bool) library.Decl {
		return library.Decl{Sig: name, Doc: doc, Example: example, Make: func(*vm.Machine) value.Value { return simple(name, test).value() }}
	}
	decls := []library.Decl{
		constant("any/c", "Accepts any one value.", "(any/c 1) => #t", func(value.Value) bool { return true }),
		constant("none/c", "Accepts nothing.", "(none/c 1) => #f", func(value.Value) bool { return false }),
		constant("natural-number/c", "Accepts exact integers from 0 up.", "(natural-number/c -1) => #f", isNaturalNumber),
		{Sig: "false/c", Doc: "Is #f, which as a contract accepts only itself.", Example: "((or/c false/c real?) #f) => #t", Make: library.Constant(value.False)},
		bounded("(between/c low:real high:real)", "Accepts numbers from low to high, both included.", "((between/c 0 1) 0.5) => #t", "", isBetween),
		bounded("(real-in low:real high:real)", "Accepts numbers from low to high, both included.", "((real-in 0 1) 2) => #f", "", isBetween),
		bounded("(integer-in low:exact-integer|false high:exact-integer|false)", "Accepts exact integers from low to high, both included; #f is no bound.",
			"((integer-in 1 #f) 2) => #t", "", func(v value.Value, bounds []value.Value) bool {
				return number.IsExactInteger(v) && isBetween(v, bounds)
			}),
		bounded("(procedure-arity-includes/c n:index)", "Accepts procedures that can take n arguments.", "((procedure-arity-includes/c 2) cons) => #t", "",
			func(v value.Value, bounds []value.Value) bool { return vm.Accepts(v, bounds[0].Int()) }),
		bounded("(string-len/c limit:real)", "Accepts strings with fewer than limit characters.", `((string-len/c 3) "abc") => #f`, "",
			func(v value.Value, bounds []value.Value) bool {
				return v.Is(value.KindString) && compares(value.Int(v.Str().Len()), bounds[0], -1, -1)
			}),
		{
			Sig: "(flat-named-contract name contract) -> contract", Doc: "Gives a flat contract the name that errors show.",
			Example: "(flat-named-contract 'small (</c 10)) => #<flat-contract: small>", Fn: nameContract,
		},
		{
			Sig: "(flat-contract predicate:procedure) -> contract", Doc: "The contract of a predicate, which can also stand for it as it is.",
			Example: "(flat-contract even?) => #<flat-contract: even?>", Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return nameContract(m, []value.Value{value.Symbol(cmp.Or(vm.NameOf(args[0]), "???")), args[0]})
			},
		},
		{
			Sig: "(contract? v) -> boolean", Doc: "Tells whether v can serve as a contract: one made by a combinator, a predicate or a literal.",
			Example: "(contract? 'a) => #t", Fn: pure(func(args []value.Value) value.Value { return value.Bool(asContract(args[0]) != nil) }),
		},
		{
			Sig: "(flat-contract? v) -> boolean", Doc: "Tells whether v is a contract that is checked at once, with no procedure to wrap.",
			Example: "(flat-contract? (-> any)) => #f", Fn: pure(func(args []value.Value) value.Value {
				c := asContract(args[0])
				return value.Bool(c != nil && !c.higherOrder)
			}),
		},
	}
	for _, c := range []struct {
		operator, wording string
		least, most       int
	}{
		{"<", "a number strictly less than ", -1, -1}, {">", "a number strictly greater than ", 1, 1},
		{"<=", "", -1, 0}, {">=", "", 0, 1}, {"=", "", 0, 0},
	} {
		decls = append(decls, bounded("("+c.operator+"/c bound:real)", "Accepts a number n if ("+c.operator+" n bound).",
			"(eq? (("+c.operator+"/c 1) 2) ("+c.operator+" 2 1)) => #t", c.wording,
			func(v value.Value, bounds []value.Value) bool {
				return v.IsReal() && compares(v, bounds[0], c.least, c.most)
			}))
	}
	return decls
}

func nameContract(_ *vm.Machine, args []value.Value) (value.Value, error) {
	c := asContract(args[1])
	if c == nil || c.higherOrder {
		return value.Void, vm.WrongType("flat-contract?", args[1])
	}
	name := strings.TrimPrefix(vm.Describe(args[0]), "'")
	named := flat(name, name, c.admits)
	err := named.include([]*contract{c})
	return named.value(), err
}
