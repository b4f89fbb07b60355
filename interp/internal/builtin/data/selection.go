package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// selectionDecls are the part of racket/list that searches, filters and groups.
func selectionDecls() []library.Decl {
	byValue := func(args []value.Value) matcher {
		t := matcherOf(args[1], args[2])
		t.elementFirst = true
		return t
	}
	byPredicate := func(args []value.Value) matcher { return satisfying(args[1]) }
	extremeOf := func(order int) vm.Func {
		return func(m *vm.Machine, args []value.Value) (value.Value, error) {
			return extreme(m, args[0], args[1].Slice(), order)
		}
	}
	return []library.Decl{
		fn("(index-of lst:list v [same?:binary=equal?]) -> integer or #f", "The index of the first v in a list, or #f.", "(index-of '(a b) 'b) => 1", firstIndex(byValue)),
		fn("(index-where lst:list pred:unary) -> integer or #f", "The index of the first element that pred holds of, or #f.", "(index-where '(1 2) even?) => 1", firstIndex(byPredicate)),
		fn("(indexes-of lst:list v [same?:binary=equal?]) -> list", "Lists the index of every v.", "(indexes-of '(a b a) 'a) => '(0 2)", allIndexes(byValue)),
		fn("(indexes-where lst:list pred:unary) -> list", "Lists the index of every element that pred holds of.", "(indexes-where '(1 2 3) odd?) => '(0 2)", allIndexes(byPredicate)),
		fn("(filter-not pred:unary lst:list) -> list", "Lists the elements that pred does not hold of.", "(filter-not odd? '(1 2 3)) => '(2)", filterList(false)),
		fn("(remf* pred:unary lst:list) -> list", "The same as filter-not.", "(remf* odd? '(1 2 3)) => '(2)", filterList(false)),
		fn("(remf pred:unary lst:list) -> list", "The list without the first element that pred holds of.", "(remf odd? '(1 2 3)) => '(2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return removeFirst(m, args[1], satisfying(args[0]))
			}),
		fn("(filter-map proc:procedure lst more ...) -> list", "Like map, but leaves out the results that are #f.", `(filter-map string->number '("1" "x")) => '(1)`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				var b value.ListBuilder
				if err := eachTruth(m, args, b.Add); err != nil {
					return value.Void, err
				}
				return b.Finish(value.Null), m.Reserve(b.Len(), pairSize)
			}),
		fn("(count pred:procedure lst more ...) -> integer", "Counts the elements that pred holds of.", "(count odd? '(1 2 3)) => 2",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				n := 0
				err := eachTruth(m, args, func(value.Value) { n++ })
				return value.Int(n), err
			}),
		fn("(partition pred:unary lst:list) -> list list", "What filter and filter-not give, as two values.",
			"(call-with-values (λ () (partition odd? '(1 2 3))) list) => '((1 3) (2))", partition),
		fn("(argmin proc:unary lst:non-empty-list)", "The first element for which proc gives the least number.", "(argmin abs '(-3 1 2)) => 1", extremeOf(-1)),
		fn("(argmax proc:unary lst:non-empty-list)", "The first element for which proc gives the greatest number.", "(argmax abs '(-3 1 2)) => -3", extremeOf(1)),
		fn("(remove-duplicates lst:list [same?:binary=equal?] [#:key key:unary|false]) -> list", "The list with only the first of elements that are the same.",
			"(remove-duplicates '(a b a)) => '(a b)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				c := newClassifier(args[2], args[1])
				return keep(m, args[0], func(item value.Value) (bool, error) {
					_, isNew, err := c.classify(m, item)
					return isNew, err
				})
			}),
		fn("(check-duplicates lst:list [same?:binary=equal?] [#:key key:unary|false] [#:default default=#f])",
			"The first element that is the same as an earlier one. If there is none, default is as for hash-ref.", "(check-duplicates '(a b a)) => 'a",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				c := newClassifier(args[2], args[1])
				for item := range args[0].Elements {
					if _, isNew, err := c.classify(m, item); !isNew || err != nil {
						return item, err
					}
				}
				return orDefault(m, value.Void, args[3].Or(value.False))
			}),
		fn("(group-by key:unary lst:list [same?:binary=equal?]) -> list", "Lists the groups of elements for which key gives the same.",
			"(group-by odd? '(1 2 3)) => '((1 3) (2))", groupBy),
	}
}

func firstIndex(wanted func(args []value.Value) matcher) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		tail, index, err := find(m, args[0], wanted(args))
		if tail.IsPair() {
			return value.Int(index), err
		}
		return value.False, err
	}
}

func allIndexes(wanted func(args []value.Value) matcher) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		var b value.ListBuilder
		for list, start, t := args[0], 0, wanted(args); ; {
			tail, index, err := find(m, list, t)
			if !tail.IsPair() || err != nil {
				return b.Finish(value.Null), err
			}
			b.Add(value.Int(start + index))
			list, start = tail.Pair().Cdr, start+index+1
		}
	}
}

// eachTruth takes the arguments of map, and visits the results that are not #f.
func eachTruth(m *vm.Machine, args []value.Value, visit func(value.Value)) error {
	z, err := zip(m, new(zipRoom), args[0], args[1:], 0)
	for i := 0; err == nil && i < z.length; i++ {
		var result value.Value
		if result, err = m.Apply(args[0], z.next()...); err == nil && result.Truthy() {
			visit(result)
		}
	}
	return err
}

func partition(m *vm.Machine, args []value.Value) (value.Value, error) {
	var others value.ListBuilder
	chosen, err := keep(m, args[1], func(item value.Value) (bool, error) {
		truth, err := holds(m, args[0], item)
		if !truth {
			others.Add(item)
		}
		return truth, err
	})
	return value.Values(chosen, others.Finish(value.Null)), err
}

// extreme is the first of items whose measure no other's passes in the direction of order.
func extreme(m *vm.Machine, proc value.Value, items []value.Value, order int) (value.Value, error) {
	var best, record value.Value
	for i, item := range items {
		measure, err := m.Apply(proc, item)
		if err != nil {
			return value.Void, err
		}
		if !measure.IsReal() {
			return value.Void, vm.WrongType("(any/c . -> . real?)", proc)
		}
		if found, ordered := number.Compare(measure, record); i == 0 || ordered && found == order {
			best, record = item, measure
		}
	}
	return best, nil
}

// A classifier numbers the distinct keys of elements as it meets them.
type classifier struct {
	key, same value.Value
	classes   *table.Table // nil where same must be called
	keys      []value.Value
}

func newClassifier(key, same value.Value) classifier {
	c := classifier{key: key, same: same}
	if by, known := comparisonOf(same); known {
		c.classes = table.NewMutable(by)
	}
	return c
}

func (c *classifier) classify(m *vm.Machine, item value.Value) (class int, isNew bool, err error) {
	key, err := keyOf(m, c.key, item)
	if err != nil {
		return 0, false, err
	}
	if c.classes != nil {
		if known, found := c.classes.Get(key); found {
			return known.Int(), false, m.Spend(1)
		}
		c.classes.Put(key, value.Int(c.classes.Len()))
		return c.classes.Len() - 1, true, m.Spend(1)
	}
	for i, earlier := range c.keys {
		if same, err := holds(m, c.same, key, earlier); same || err != nil {
			return i, false, err
		}
	}
	c.keys = append(c.keys, key)
	return len(c.keys) - 1, true, nil
}

func groupBy(m *vm.Machine, args []value.Value) (value.Value, error) {
	var groups []value.ListBuilder
	c := newClassifier(args[0], args[2])
	for item := range args[1].Elements {
		class, isNew, err := c.classify(m, item)
		if err != nil {
			return value.Void, err
		}
		if isNew {
			groups = append(groups, value.ListBuilder{})
		}
		groups[class].Add(item)
	}
	return buildList(m, len(groups), func(i int) (value.Value, error) { return groups[i].Finish(value.Null), nil })
}
