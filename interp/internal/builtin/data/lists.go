package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func listDecls() []library.Decl {
	return []library.Decl{
		direct("(list? v) -> boolean", "Tells whether v is a list: the empty list, or a pair whose cdr is a list.", "(list? '(1 . 2)) => #f",
			func(args []value.Value) value.Value { return value.Bool(args[0].IsList()) }),
		hastened(simple("(list v ...) -> list", "Makes a list of the arguments.", "(list 1 2) => '(1 2)",
			func(args []value.Value) value.Value { return value.List(args...) }),
			func(args []value.Value) (value.Value, bool) { return value.List(args...), true }),
		simple("(list* v more ...)", "Like list, but the last argument is the tail.", "(list* 1 2 '(3)) => '(1 2 3)",
			func(args []value.Value) value.Value { return value.ListWithTail(args[:len(args)-1], args[len(args)-1]) }),
		fn("(build-list n:index proc:unary) -> list", "Makes the list of (proc 0) up to (proc (- n 1)).", "(build-list 3 add1) => '(1 2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return buildList(m, args[0].Int(), func(i int) (value.Value, error) { return m.Apply(args[1], value.Int(i)) })
			}),
		fn("(length lst) -> integer", "Counts the elements of a list.", "(length '(a b)) => 2",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				n, err := lengthOf(m, args[0])
				return value.Int(n), err
			}),
		fn("(list-ref lst i:index)", "Element i of a list, counting from 0.", "(list-ref '(a b c) 1) => 'b",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				at, err := pairAt(m, args[0], args[1].Int())
				if err != nil {
					return value.Void, err
				}
				return at.Car, nil
			}),
		fn("(list-tail lst n:index)", "What follows the first n elements of a list.", "(list-tail '(a b c) 1) => '(b c)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return listTail(m, args[0], args[1].Int())
			}),
		hastened(fn("(append lst ...)", "Joins lists. The last is shared, not copied, and may be any value.", "(append '(1) '(2 3)) => '(1 2 3)", appendLists), appendShort),
		fn("(reverse lst) -> list", "The elements of a list, last first.", "(reverse '(1 2 3)) => '(3 2 1)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				n, err := lengthOf(m, args[0])
				if err != nil {
					return value.Void, err
				}
				return value.Reverse(args[0], n, value.Null), m.Reserve(n, pairSize)
			}),
	}
}

// spendOnPass counts a pass over n elements that does little with each.
func spendOnPass(m *vm.Machine, n int) error { return m.Spend(n / 8) }

// lengthOf counts the elements of list, and refuses what is no list.
func lengthOf(m *vm.Machine, list value.Value) (int, error) {
	n, proper := value.ListLength(list)
	if !proper {
		return 0, vm.WrongType("list?", list)
	}
	return n, spendOnPass(m, n)
}

// skip drops up to n pairs, and tells how many of the n it could not.
func skip(list value.Value, n int) (rest value.Value, missing int) {
	for ; n > 0 && list.IsPair(); n-- {
		list = list.Pair().Cdr
	}
	return list, n
}

func listTail(m *vm.Machine, list value.Value, n int) (value.Value, error) {
	rest, missing := skip(list, n)
	if missing > 0 {
		return value.Void, pastEnd(list, rest, n)
	}
	return rest, spendOnPass(m, n)
}

func pairAt(m *vm.Machine, list value.Value, i int) (*value.Pair, error) {
	rest, _ := skip(list, i)
	if !rest.IsPair() {
		return nil, pastEnd(list, rest, i)
	}
	return rest.Pair(), spendOnPass(m, i)
}

func pastEnd(list, end value.Value, index int) error {
	problem := "index too large for list"
	if end != value.Null {
		problem = "index reaches a non-pair"
	}
	return mismatch(problem, detail{"index", value.Int(index)}, detail{"in", list})
}

// prefix copies the first n elements of list, which has as many, in front of tail.
func prefix(m *vm.Machine, list value.Value, n int, tail value.Value) (value.Value, error) {
	b := value.ListBuilder{Expected: n}
	for range n {
		b.Add(list.Pair().Car)
		list = list.Pair().Cdr
	}
	return b.Finish(tail), m.Reserve(n, pairSize)
}

// appendShort joins two lists, if the first is so short that copying it need not be counted.
func appendShort(args []value.Value) (value.Value, bool) {
	if len(args) != 2 {
		return value.Void, false
	}
	return value.CopyShort(args[0], args[1])
}

func appendLists(m *vm.Machine, lists []value.Value) (value.Value, error) {
	if len(lists) == 0 {
		return value.Null, nil
	}
	copied, tail := lists[:len(lists)-1], lists[len(lists)-1]
	var b value.ListBuilder
	for _, list := range copied {
		n, err := lengthOf(m, list)
		if err != nil {
			return value.Void, err
		}
		b.Expected += n
	}
	if err := m.Reserve(b.Expected, pairSize); err != nil {
		return value.Void, err
	}
	for _, list := range copied {
		for item := range list.Elements {
			b.Add(item)
		}
		if err := m.Spend(1); err != nil {
			return value.Void, err
		}
	}
	return b.Finish(tail), nil
}
