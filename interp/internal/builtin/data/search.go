package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func searchDecls() []library.Decl {
	decls := []library.Decl{
		fn("(member v lst [same?:binary=equal?]) -> list or #f", "The tail of a list that starts with v, or #f.", "(member 2 '(1 2 3)) => '(2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return member(m, args[1], matcherOf(args[0], args[2]))
			}),
		fn("(memf pred:unary lst) -> list or #f", "The tail of a list whose first element pred holds of, or #f.", "(memf even? '(1 2 3)) => '(2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return member(m, args[1], satisfying(args[0]))
			}),
		fn("(findf pred:unary lst)", "The first element that pred holds of, or #f.", "(findf even? '(1 2 3)) => 2",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				tail, err := member(m, args[1], satisfying(args[0]))
				if tail.IsPair() {
					return tail.Pair().Car, err
				}
				return value.False, err
			}),
		fn("(assoc key pairs [same?:binary=equal?]) -> pair or #f", "The first of a list of pairs whose car is key, or #f.", "(assoc 2 '((1 . a) (2 . b))) => '(2 . b)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return assoc(m, args[1], matcherOf(args[0], args[2]))
			}),
		fn("(assf pred:unary pairs) -> pair or #f", "The first of a list of pairs whose car pred holds of, or #f.", "(assf even? '((1 . a) (2 . b))) => '(2 . b)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return assoc(m, args[1], satisfying(args[0]))
			}),
		fn("(remove v lst:list [same?:binary=equal?]) -> list", "The list without its first v.", "(remove 2 '(1 2 2)) => '(1 2)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return removeFirst(m, args[1], matcherOf(args[0], args[2]))
			}),
		fn("(remove* unwanted:list lst:list [same?:binary=equal?]) -> list", "The list without any of the unwanted elements.", "(remove* '(1 2) '(1 2 3 2)) => '(3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return removeAll(m, args[0], args[1], matcherOf(value.Void, args[2]))
			}),
	}
	for _, c := range []struct {
		letter, name string
		by           table.Comparison
	}{{"q", "eq?", table.ByEq}, {"v", "eqv?", table.ByEqv}} {
		like := func(name string) string { return "Like " + name + ", comparing with " + c.name + "." }
		decls = append(decls,
			fn("(mem"+c.letter+" v lst) -> list or #f", like("member"), "(mem"+c.letter+" 'b '(a b)) => '(b)",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return member(m, args[1], sameAs(args[0], c.by))
				}),
			fn("(ass"+c.letter+" key pairs) -> pair or #f", like("assoc"), "(ass"+c.letter+" 'a '((a . 1))) => '(a . 1)",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return assoc(m, args[1], sameAs(args[0], c.by))
				}),
			fn("(rem"+c.letter+" v lst:list) -> list", like("remove"), "(rem"+c.letter+" 'a '(a b a)) => '(b a)",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return removeFirst(m, args[1], sameAs(args[0], c.by))
				}),
			fn("(rem"+c.letter+"* unwanted:list lst:list) -> list", like("remove*"), "(rem"+c.letter+"* '(a) '(a b a)) => '(b)",
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return removeAll(m, args[0], args[1], sameAs(value.Void, c.by))
				}))
	}
	return decls
}

// A matcher is what a search looks for: the same as wanted, or else what proc accepts.
type matcher struct {
	wanted value.Value // Absent where proc takes the element alone
	proc   value.Value // Absent where by decides
	by     table.Comparison
	// elementFirst is the order of proc's arguments, which Racket's procedures do not agree on.
	elementFirst bool
}

func sameAs(wanted value.Value, by table.Comparison) matcher {
	return matcher{wanted: wanted, proc: value.Absent, by: by}
}

func satisfying(pred value.Value) matcher { return matcher{wanted: value.Absent, proc: pred} }

// matcherOf looks for wanted with the optional procedure same.
func matcherOf(wanted, same value.Value) matcher {
	if by, known := comparisonOf(same); known {
		return sameAs(wanted, by)
	}
	return matcher{wanted: wanted, proc: same}
}

// comparisonOf recognises the optional procedure same, if hash tables can compare as it does.
func comparisonOf(same value.Value) (by table.Comparison, known bool) {
	switch name := vm.BuiltinName(same); {
	case same == value.Absent, name == "equal?":
		return table.ByEqual, true
	case name == "eqv?":
		return table.ByEqv, true
	case name == "eq?":
		return table.ByEq, true
	}
	return 0, false
}

func (t *matcher) matches(m *vm.Machine, item value.Value) (bool, error) {
	switch {
	case t.wanted == value.Absent:
		return holds(m, t.proc, item)
	case t.proc != value.Absent && t.elementFirst:
		return holds(m, t.proc, item, t.wanted)
	case t.proc != value.Absent:
		return holds(m, t.proc, t.wanted, item)
	case t.wanted == item:
		return true, nil
	case t.by == table.ByEq || t.wanted.IsFixnum() || t.wanted.Is(value.KindSymbol):
		return false, nil
	case t.by == table.ByEqv:
		return table.Eqv(t.wanted, item), nil
	}
	return table.Equal(t.wanted, item, m.Spend)
}

// find gives the tail of list that starts with the first match, and its index. Without a match the
// tail is the end of the list.
func find(m *vm.Machine, list value.Value, t matcher) (tail value.Value, index int, err error) {
	for ; list.IsPair(); list, index = list.Pair().Cdr, index+1 {
		if found, err := t.matches(m, list.Pair().Car); err != nil {
			return value.Void, 0, err
		} else if found {
			break
		}
	}
	return list, index, spendOnPass(m, index)
}

func notAList(list value.Value) error { return mismatch("not a proper list", detail{"in", list}) }

func member(m *vm.Machine, list value.Value, t matcher) (value.Value, error) {
	switch tail, _, err := find(m, list, t); {
	case err != nil || tail.IsPair():
		return tail, err
	case tail != value.Null:
		return value.Void, notAList(list)
	}
	return value.False, nil
}

func assoc(m *vm.Machine, list value.Value, t matcher) (value.Value, error) {
	rest, passed := list, 0
	for ; rest.IsPair(); rest, passed = rest.Pair().Cdr, passed+1 {
		entry := rest.Pair().Car
		if !entry.IsPair() {
			return value.Void, mismatch("non-pair found in list", detail{"non-pair", entry}, detail{"list", list})
		}
		if found, err := t.matches(m, entry.Pair().Car); err != nil {
			return value.Void, err
		} else if found {
			return entry, spendOnPass(m, passed)
		}
	}
	if rest != value.Null {
		return value.Void, notAList(list)
	}
	return value.False, spendOnPass(m, passed)
}

func removeFirst(m *vm.Machine, list value.Value, t matcher) (value.Value, error) {
	tail, index, err := find(m, list, t)
	if err != nil || !tail.IsPair() {
		return list, err
	}
	return prefix(m, list, index, tail.Pair().Cdr)
}

// removeAll compares as t does, whatever t wants.
func removeAll(m *vm.Machine, unwanted, list value.Value, t matcher) (value.Value, error) {
	return keep(m, list, func(item value.Value) (bool, error) {
		for t.wanted = range unwanted.Elements {
			if found, err := t.matches(m, item); err != nil || found {
				return false, err
			}
			if err := m.Spend(1); err != nil {
				return false, err
			}
		}
		return true, nil
	})
}
