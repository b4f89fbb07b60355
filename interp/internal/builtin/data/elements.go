package data

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/builtin/numbers"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// elementDecls are the part of racket/list that makes lists, and reads or replaces single elements.
func elementDecls() []library.Decl {
	decls := []library.Decl{
		constant("empty", "The empty list.", "empty => '()", value.Null),
		predicate("empty?", "the empty list", "'()", isNull),
		predicate("cons?", "a pair", "'(1)", value.Value.IsPair),
		checked("(rest lst) -> list", "A list without its first element.", "(rest '(1 2)) => '(2)",
			func(args []value.Value) (value.Value, bool) {
				if !isNonEmptyList(args[0]) {
					return value.Void, false
				}
				return args[0].Pair().Cdr, true
			}, notNonEmptyList),
		simple("(last lst:non-empty-list)", "The last element of a list.", "(last '(1 2)) => 2",
			func(args []value.Value) value.Value { return lastPair(args).Pair().Car }),
		simple("(last-pair p:pair) -> pair", "The last pair of a chain of them.", "(last-pair '(1 2)) => '(2)", lastPair),
		fn("(make-list n:index v) -> list", "Makes a list of n elements, each v.", "(make-list 2 'a) => '(a a)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return buildList(m, args[0].Int(), func(int) (value.Value, error) { return args[1], nil })
			}),
		fn("(range start-or-end:real [end:real] [step:real=1]) -> list", "Lists the numbers from start, or 0, up to but without end.", "(range 3) => '(0 1 2)", listRange(false)),
		fn("(inclusive-range start:real end:real [step:real=1]) -> list", "Like range, with end if a step lands on it.", "(inclusive-range 1 3) => '(1 2 3)", listRange(true)),
		fn("(list-set lst:list i:index v) -> list", "A list with v in place of element i.", "(list-set '(a b) 0 'c) => '(c b)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return replaceAt(m, args[0], args[1].Int(), func(value.Value) (value.Value, error) { return args[2], nil })
			}),
		fn("(list-update lst:list i:index update:unary) -> list", "A list with what update makes of element i in its place.", "(list-update '(1 2) 0 -) => '(-1 2)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return replaceAt(m, args[0], args[1].Int(), func(v value.Value) (value.Value, error) { return m.Apply(args[2], v) })
			}),
		fn("(append* lists more ...)", "Like append, where the last argument is a list of more lists.", "(append* '((1) (2 3))) => '(1 2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				lists, err := spread(m, args)
				if err != nil {
					return value.Void, err
				}
				return appendLists(m, lists)
			}),
		fn("(append-map proc:procedure lst more ...) -> list", "Like map, but joins the lists that proc gives.", "(append-map range '(1 2)) => '(0 0 1)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				lists, err := mapLists(m, args)
				if err != nil {
					return value.Void, err
				}
				return appendLists(m, lists.Slice())
			}),
		fn("(flatten tree) -> list", "Lists the leaves of a tree of pairs, from left to right.", "(flatten '(1 (2 (3)) . 4)) => '(1 2 3 4)", flatten),
		fn("(add-between lst:list v [#:before-first first:list] [#:before-last last] [#:after-last after:list] [#:splice? splice?]) -> list",
			"Puts v between the elements. With #:splice?, v and the options are lists whose elements go there.", "(add-between '(1 2 3) 'and) => '(1 and 2 and 3)", addBetween),
		fn("(shuffle lst:list) -> list", "The elements of a list in random order.", "(sort (shuffle '(1 2 3)) <) => '(1 2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				items := args[0].Slice()
				for i := range items {
					j := numbers.RandomBelow(m, i+1)
					items[i], items[j] = items[j], items[i]
				}
				return listOf(m, items)
			}),
	}
	for i, name := range strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth") {
		decls = append(decls, nth(name, i))
	}
	return decls
}

func isNonEmptyList(v value.Value) bool { return v.IsPair() && v.IsList() }

func notNonEmptyList(v value.Value) error { return vm.WrongType("(and/c list? (not/c empty?))", v) }

func nth(name string, i int) library.Decl {
	return checked("("+name+" lst)", "The "+name+" element of a list.", "("+name+" (range 1 11)) => "+strconv.Itoa(i+1),
		func(args []value.Value) (value.Value, bool) {
			if tail, _ := skip(args[0], i); isNonEmptyList(tail) {
				return tail.Pair().Car, true
			}
			return value.Void, false
		},
		func(v value.Value) error {
			switch {
			case i == 0:
				return notNonEmptyList(v)
			case !v.IsList():
				return vm.WrongType("list?", v)
			}
			return mismatch("list contains too few elements", detail{"list", v})
		})
}

func lastPair(args []value.Value) value.Value {
	last := args[0]
	for last.Pair().Cdr.IsPair() {
		last = last.Pair().Cdr
	}
	return last
}

// spread is args with the elements of the last in its place.
func spread(m *vm.Machine, args []value.Value) ([]value.Value, error) {
	last := len(args) - 1
	_, err := lengthOf(m, args[last])
	return slices.Concat(args[:last], args[last].Slice()), err
}

// estimate is a count for Reserve, from a float that may be absurd.
func estimate(count float64) int {
	if count > 0 {
		return int(min(count, math.MaxInt64/2))
	}
	return 0
}

func listRange(inclusive bool) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		start, end, step := rangeOf(args)
		b := value.ListBuilder{Expected: estimate(math.Ceil((number.ToFloat(end) - number.ToFloat(start)) / number.ToFloat(step)))}
		if err := m.Reserve(b.Expected, pairSize); err != nil {
			return value.Void, err
		}
		return collect(m, &b, countFrom(start, end, step, inclusive))
	}
}

func replaceAt(m *vm.Machine, list value.Value, i int, replacement func(value.Value) (value.Value, error)) (value.Value, error) {
	at, err := pairAt(m, list, i)
	if err != nil {
		return value.Void, err
	}
	v, err := replacement(at.Car)
	if err != nil {
		return value.Void, err
	}
	return prefix(m, list, i, value.Cons(v, at.Cdr))
}

func flatten(m *vm.Machine, args []value.Value) (value.Value, error) {
	var b value.ListBuilder
	for todo := []value.Value{args[0]}; len(todo) > 0; {
		v := todo[len(todo)-1]
		for todo = todo[:len(todo)-1]; v.IsPair(); v = v.Pair().Car {
			todo = append(todo, v.Pair().Cdr)
		}
		err := m.Spend(1)
		if err == nil && v != value.Null {
			err = extend(m, &b, v)
		}
		if err != nil {
			return value.Void, err
		}
	}
	return b.Finish(value.Null), nil
}

func addBetween(m *vm.Machine, args []value.Value) (value.Value, error) {
	list, between, first, last, after := args[0], args[1], args[2], args[3].Or(args[1]), args[4]
	switch {
	case !args[5].IsSet() && (first.IsPair() || after.IsPair()):
		return value.Void, exn.New(exn.Contract, "#:before-first and #:after-last can only be used with #:splice? #t")
	case !args[5].IsSet():
		between, last = value.List(between), value.List(last)
	case !between.IsList():
		return value.Void, vm.WrongType("list?", between)
	case !last.IsList():
		return value.Void, vm.WrongType("list?", last)
	}
	parts := []value.Value{first.Or(value.Null)}
	for ; list.IsPair(); list = list.Pair().Cdr {
		parts = append(parts, value.List(list.Pair().Car))
		if rest := list.Pair().Cdr; rest.IsPair() && rest.Pair().Cdr.IsPair() {
			parts = append(parts, between)
		} else if rest.IsPair() {
			parts = append(parts, last)
		}
	}
	return appendLists(m, append(parts, after.Or(value.Null)))
}
