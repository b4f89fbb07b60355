package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func vectorLibraryDecls() []library.Decl {
	const sortParams = "less?:binary [start:index=0] [end:index] " + sortOptions
	search := func(name, same string, by table.Comparison) library.Decl {
		return fn("("+name+" v vec:vector) -> integer or #f", "The index of the first element that is "+same+" to v, or #f.", "("+name+" 'b #(a b)) => 1",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return vectorIndex(m, itemsOf(args[1]), sameAs(args[0], by))
			})
	}
	decls := []library.Decl{
		simple("(vector-empty? vec:vector) -> boolean", "Tells whether vec has no elements.", "(vector-empty? #()) => #t",
			func(args []value.Value) value.Value { return value.Bool(len(itemsOf(args[0])) == 0) }),
		fn("(vector-copy vec:vector [start:index=0] [end:index]) -> vector", "A new mutable vector of the elements from start up to end.", "(vector-copy #(a b c) 1) => '#(b c)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return subvector(m, args[0], args[1], args[2])
			}),
		fn("(vector-append vec:vector ...) -> vector", "Joins vectors into a new one.", "(vector-append #(1) #(2 3)) => '#(1 2 3)", appendVectors),
		fn("(vector-set*! vec:mutable-vector index-and-value ...) -> void", "Replaces several elements.", "(let ([v (vector 1 2)]) (vector-set*! v 0 'a 1 'b) v) => '#(a b)", setSeveral),
		fn("(vector-map proc:procedure vec:vector more:vector ...) -> vector", "Like map, for vectors.", "(vector-map + #(1 2) #(10 20)) => '#(11 22)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				vec, err := newVector(m, len(itemsOf(args[1])))
				if err != nil {
					return value.Void, err
				}
				return vec.Value(), mapVectors(m, args, func(i int, v value.Value) { vec.Items[i] = v })
			}),
		fn("(vector-map! proc:procedure vec:mutable-vector more:vector ...) -> vector", "Like vector-map, but puts the results in vec.", "(vector-map! add1 (vector 1 2)) => '#(2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return args[1], mapVectors(m, args, func(i int, v value.Value) { itemsOf(args[1])[i] = v })
			}),
		fn("(vector-count pred:procedure vec:vector more:vector ...) -> integer", "Counts the elements that pred holds of.", "(vector-count odd? #(1 2 3)) => 2",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				n := 0
				err := mapVectors(m, args, func(_ int, v value.Value) {
					if v.Truthy() {
						n++
					}
				})
				return value.Int(n), err
			}),
		fn("(vector-filter pred:unary vec:vector) -> vector", "A vector of the elements that pred holds of.", "(vector-filter odd? #(1 2 3)) => '#(1 3)", filterVector(true)),
		fn("(vector-filter-not pred:unary vec:vector) -> vector", "A vector of the elements that pred does not hold of.", "(vector-filter-not odd? #(1 2 3)) => '#(2)", filterVector(false)),
		fn("(vector-argmin proc:unary vec:vector)", "Like argmin, for a vector.", "(vector-argmin abs #(-3 1)) => 1", vectorExtreme(-1)),
		fn("(vector-argmax proc:unary vec:vector)", "Like argmax, for a vector.", "(vector-argmax abs #(-3 1)) => -3", vectorExtreme(1)),
		search("vector-member", "equal?", table.ByEqual), search("vector-memv", "eqv?", table.ByEqv), search("vector-memq", "eq?", table.ByEq),
		fn("(vector-sort vec:vector "+sortParams+") -> vector", "Like sort, for the elements of vec from start up to end.", "(vector-sort #(2 3 1) <) => '#(1 2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				sorted, err := sortSpan(m, args)
				return value.NewVector(sorted), err
			}),
		fn("(vector-sort! vec:mutable-vector "+sortParams+") -> void", "Like vector-sort, in place.", "(let ([v (vector 2 3 1)]) (vector-sort! v <) v) => '#(1 2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				sorted, err := sortSpan(m, args)
				if err == nil {
					copy(itemsOf(args[0])[intOr(args[2], 0):], sorted)
				}
				return value.Void, err
			}),
	}
	for _, s := range []splitter{
		{"vector-take", "vector-drop", "vector-split-at", "vec:vector n:index", "n elements from the start of a vector", "1", cutVector(false)},
		{"vector-drop-right", "vector-take-right", "vector-split-at-right", "vec:vector n:index", "n elements from the end of a vector", "2", cutVector(true)},
	} {
		decls = append(decls, s.declare("'#",
			func(m *vm.Machine, vec value.Value, at int) (value.Value, error) {
				return subvector(m, vec, value.Absent, value.Int(at))
			},
			func(m *vm.Machine, vec value.Value, at int) (value.Value, error) {
				return subvector(m, vec, value.Int(at), value.Absent)
			})...)
	}
	return decls
}

func cutVector(fromEnd bool) cut {
	return func(_ *vm.Machine, args []value.Value) (int, error) {
		switch length, n := len(itemsOf(args[0])), args[1].Int(); {
		case n > length:
			return 0, vm.OutOfRange("vector", args[0], args[1], length+1)
		case fromEnd:
			return length - n, nil
		default:
			return n, nil
		}
	}
}

func subvector(m *vm.Machine, vec, start, end value.Value) (value.Value, error) {
	items, err := span(m, vec, start, end)
	if err != nil {
		return value.Void, err
	}
	copied, err := newVector(m, len(items))
	copy(copied.Items, items)
	return copied.Value(), err
}

func appendVectors(m *vm.Machine, args []value.Value) (value.Value, error) {
	total := 0
	for _, vec := range args {
		total += len(itemsOf(vec))
	}
	joined, err := newVector(m, total)
	rest := joined.Items
	for _, vec := range args {
		rest = rest[copy(rest, itemsOf(vec)):]
	}
	return joined.Value(), err
}

func setSeveral(_ *vm.Machine, args []value.Value) (value.Value, error) {
	for rest := args[1:]; len(rest) > 0; rest = rest[2:] {
		if len(rest) == 1 {
			return value.Void, mismatch("index does not have a value", detail{"index", rest[0]})
		}
		if !rest[0].IsFixnum() || rest[0].Int() < 0 {
			return value.Void, vm.WrongType("exact-nonnegative-integer?", rest[0])
		}
		if err := checkIndex(args[0], rest[0]); err != nil {
			return value.Void, err
		}
		itemsOf(args[0])[rest[0].Int()] = rest[1]
	}
	return value.Void, nil
}

// mapVectors takes the arguments of vector-map, and visits each result.
func mapVectors(m *vm.Machine, args []value.Value, visit func(i int, result value.Value)) error {
	proc, vectors := args[0], args[1:]
	length := len(itemsOf(vectors[0]))
	for _, vec := range vectors {
		if len(itemsOf(vec)) != length {
			return mismatch("all vectors must have same size", detail{"first vector length", value.Int(length)}, detail{"other vector length", value.Int(len(itemsOf(vec)))})
		}
	}
	if err := checkMapper(proc, len(vectors)); err != nil {
		return err
	}
	elements := make([]value.Value, len(vectors))
	for i := range length {
		for j, vec := range vectors {
			elements[j] = itemsOf(vec)[i]
		}
		result, err := m.Apply(proc, elements...)
		if err != nil {
			return err
		}
		visit(i, result)
	}
	return nil
}

func filterVector(wanted bool) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		var kept []value.Value
		for _, item := range itemsOf(args[1]) {
			if truth, err := holds(m, args[0], item); err != nil {
				return value.Void, err
			} else if truth == wanted {
				kept = append(kept, item)
			}
		}
		return value.NewVector(kept), m.Reserve(len(kept), valueSize)
	}
}

func vectorExtreme(order int) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		if len(itemsOf(args[1])) == 0 {
			return value.Void, vm.WrongType("(and/c vector? (not/c vector-empty?))", args[1])
		}
		return extreme(m, args[0], itemsOf(args[1]), order)
	}
}

func vectorIndex(m *vm.Machine, items []value.Value, t matcher) (value.Value, error) {
	for i, item := range items {
		if found, err := t.matches(m, item); err != nil {
			return value.Void, err
		} else if found {
			return value.Int(i), spendOnPass(m, i)
		}
	}
	return value.False, spendOnPass(m, len(items))
}

func sortSpan(m *vm.Machine, args []value.Value) ([]value.Value, error) {
	items, err := span(m, args[0], args[2], args[3])
	if err != nil {
		return nil, err
	}
	return sortValues(m, items, args[1], args[4])
}
