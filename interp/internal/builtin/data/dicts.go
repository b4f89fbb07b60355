package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isDict(v value.Value) bool {
	for item := range v.Elements {
		if !item.IsPair() {
			return false
		}
	}
	return v.IsList() || v.Is(value.KindVector) || isHash(v)
}

func dictDecls() []library.Decl {
	const sample = "'((a . 1))"
	decls := []library.Decl{
		predicate("dict?", "a hash table, a list of pairs or a vector", sample, isDict),
		fn("(dict-ref dict:dict key [default])", "Like hash-ref, for any dict.", "(dict-ref "+sample+" 'a) => 1",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if v, err := dictGet(m, args[0], args[1]); v != value.Absent || err != nil {
					return v, err
				}
				return orDefault(m, args[1], args[2])
			}),
		fn("(dict-has-key? dict:dict key) -> boolean", "Tells whether key has a value.", "(dict-has-key? #(a) 0) => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				v, err := dictGet(m, args[0], args[1])
				return value.Bool(v != value.Absent), err
			}),
		simple("(dict-count dict:dict) -> integer", "Counts the keys.", "(dict-count "+sample+") => 1",
			func(args []value.Value) value.Value { return value.Int(dictCount(args[0])) }),
		simple("(dict-empty? dict:dict) -> boolean", "Tells whether there are no keys.", "(dict-empty? '()) => #t",
			func(args []value.Value) value.Value { return value.Bool(dictCount(args[0]) == 0) }),
		fn("(dict-set dict:dict key v) -> dict", "Like hash-set, for an immutable table or a list of pairs.", "(dict-set "+sample+" 'b 2) => '((a . 1) (b . 2))", dictSet),
		fn("(dict-set! dict:dict key v) -> void", "Like hash-set!, for a mutable table or vector.", "(let ([v (vector 1)]) (dict-set! v 0 2) v) => '#(2)", dictPut),
		fn("(dict-update dict:dict key update:unary [default]) -> dict", "Like hash-update, for what dict-set takes.", "(dict-update "+sample+" 'a add1) => '((a . 2))", dictUpdate(dictSet)),
		fn("(dict-update! dict:dict key update:unary [default]) -> void", "Like hash-update!, for what dict-set! takes.",
			"(let ([v (vector 1)]) (dict-update! v 0 add1) v) => '#(2)", dictUpdate(dictPut)),
		fn("(dict-remove dict:immutable-hash|list key) -> dict", "Like hash-remove, also for a list of pairs.", "(dict-remove "+sample+" 'a) => '()", dictRemove),
		simple("(dict-remove! dict:mutable-hash key) -> void", "The same as hash-remove!.", "(let ([h (make-hash "+sample+")]) (dict-remove! h 'a) h) => '#hash()",
			func(args []value.Value) value.Value { tableOf(args[0]).Delete(args[1]); return value.Void }),
		fn("(dict-map dict:dict proc:binary) -> list", "Lists what (proc key value) gives.", "(dict-map #(a) list) => '((0 a))",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return collect(m, new(value.ListBuilder), mapped(m, args[1], iterateDict(args[0], bothValues)))
			}),
		fn("(dict-for-each dict:dict proc:binary) -> void", "Calls (proc key value) for each key.", "(let ([n 0]) (dict-for-each #(5) (λ (k v) (set! n v))) n) => 5",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, drain(mapped(m, args[1], iterateDict(args[0], bothValues)), func(value.Value) (bool, error) { return true, nil })
			}),
		simple("(in-dict dict:dict) -> sequence", "Each key with its value, as two values.", "(for/list ([(k v) (in-dict "+sample+")]) v) => '(1)", inDict(bothValues)),
	}
	for _, view := range []struct {
		list, sequence, what, result string
		element                      func(key, v value.Value) value.Value
	}{
		{"dict-keys", "in-dict-keys", "the keys", "(a)", theKey},
		{"dict-values", "in-dict-values", "the values", "(1)", theValue},
		{"dict->list", "in-dict-pairs", "a pair of each key and its value", "((a . 1))", value.Cons},
	} {
		decls = append(decls,
			fn("("+view.list+" dict:dict) -> list", "Lists "+view.what+".", "("+view.list+" "+sample+") => '"+view.result,
				func(m *vm.Machine, args []value.Value) (value.Value, error) {
					return collect(m, new(value.ListBuilder), iterateDict(args[0], view.element))
				}),
			simple("("+view.sequence+" dict:dict) -> sequence", "The sequence of what "+view.list+" lists.", listed("("+view.sequence+" "+sample+")", view.result), inDict(view.element)))
	}
	return decls
}

func bothValues(key, v value.Value) value.Value { return value.Values(key, v) }

func inDict(element func(key, v value.Value) value.Value) func([]value.Value) value.Value {
	return func(args []value.Value) value.Value {
		dict := args[0]
		return newSequence(func() iterator { return iterateDict(dict, element) })
	}
}

func iterateDict(dict value.Value, element func(key, v value.Value) value.Value) iterator {
	if t, ok := value.As[*table.Table](dict); ok {
		return t.IterateAs(element)
	}
	next, index := iterate(dict), -1
	return func() (value.Value, error) {
		item, err := next()
		if index++; item == value.Absent {
			return item, err
		}
		if dict.IsPair() {
			return element(item.Pair().Car, item.Pair().Cdr), err
		}
		return element(value.Int(index), item), err
	}
}

func dictCount(dict value.Value) int {
	if t, ok := value.As[*table.Table](dict); ok {
		return t.Len()
	}
	if dict.Is(value.KindVector) {
		return len(itemsOf(dict))
	}
	n, _ := value.ListLength(dict)
	return n
}

// dictGet gives Absent for a key that dict lacks.
func dictGet(m *vm.Machine, dict, key value.Value) (value.Value, error) {
	if t, ok := value.As[*table.Table](dict); ok {
		v, _ := t.Get(key)
		return v, nil
	}
	if dict.Is(value.KindVector) {
		if key.IsFixnum() && uint(key.Int()) < uint(len(itemsOf(dict))) {
			return itemsOf(dict)[key.Int()], nil
		}
		return value.Absent, nil
	}
	entry, err := assoc(m, dict, sameAs(key, table.ByEqual))
	if entry.IsPair() {
		return entry.Pair().Cdr, err
	}
	return value.Absent, err
}

func dictSet(m *vm.Machine, args []value.Value) (value.Value, error) {
	dict, key, v := args[0], args[1], args[2]
	if isImmutableHash(dict) {
		t := tableOf(dict).Copy()
		t.Put(key, v)
		return t.Value(), nil
	}
	if !dict.IsList() {
		return value.Void, vm.WrongType("(or/c (and/c hash? immutable?) (listof pair?))", dict)
	}
	entry, err := assoc(m, dict, sameAs(key, table.ByEqual))
	if err != nil {
		return value.Void, err
	}
	tail, index, err := find(m, dict, sameAs(entry, table.ByEq))
	if err != nil {
		return value.Void, err
	}
	tail, _ = skip(tail, 1)
	return prefix(m, dict, index, value.Cons(value.Cons(key, v), tail))
}

func dictPut(m *vm.Machine, args []value.Value) (value.Value, error) {
	switch dict := args[0]; {
	case isMutableHash(dict):
		tableOf(dict).Put(args[1], args[2])
		return value.Void, nil
	case dict.Is(value.KindVector) && !dict.Vector().Immutable:
		return setSeveral(m, args)
	}
	return value.Void, vm.WrongType("(and/c (or/c hash? vector?) (not/c immutable?))", args[0])
}

func dictUpdate(set vm.Func) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		v, err := dictGet(m, args[0], args[1])
		if err == nil && v == value.Absent {
			v, err = defaultFor(m, args[1], args[3])
		}
		if err == nil {
			v, err = m.Apply(args[2], v)
		}
		if err != nil {
			return value.Void, err
		}
		return set(m, []value.Value{args[0], args[1], v})
	}
}

func dictRemove(m *vm.Machine, args []value.Value) (value.Value, error) {
	if t, ok := value.As[*table.Table](args[0]); ok {
		t = t.Copy()
		t.Delete(args[1])
		return t.Value(), nil
	}
	if !isDict(args[0]) {
		return value.Void, vm.WrongType("dict?", args[0])
	}
	removed := false // Only the first entry for the key goes, which uncovers any later one.
	return keep(m, args[0], func(entry value.Value) (bool, error) {
		if removed {
			return true, nil
		}
		same, err := table.Equal(entry.Pair().Car, args[1], m.Spend)
		removed = same
		return !same, err
	})
}
