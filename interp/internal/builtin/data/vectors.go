package data

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func vectorDecls() []library.Decl {
	length := simple("(vector-length vec:vector) -> integer", "Counts the elements of vec.", "(vector-length #(a b)) => 2",
		func(args []value.Value) value.Value { return value.Int(len(itemsOf(args[0]))) })
	ref := fn("(vector-ref vec:vector i:natural)", "Element i of vec, counting from 0.", "(vector-ref #(a b) 1) => 'b",
		func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			if err := checkIndex(args[0], args[1]); err != nil {
				return value.Void, err
			}
			return itemsOf(args[0])[args[1].Int()], nil
		})
	set := fn("(vector-set! vec:mutable-vector i:natural v) -> void", "Replaces element i of vec.", "(let ([v (vector 1 2)]) (vector-set! v 0 3) v) => '#(3 2)",
		func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			err := checkIndex(args[0], args[1])
			if err == nil {
				itemsOf(args[0])[args[1].Int()] = args[2]
			}
			return value.Void, err
		})
	return []library.Decl{
		length, ref, set, alias("vector*-length", length), alias("vector*-ref", ref), alias("vector*-set!", set),
		predicate("vector?", "a vector", "#(1)", func(v value.Value) bool { return v.Is(value.KindVector) }),
		direct("(vector v ...) -> vector", "Makes a mutable vector of the arguments.", "(vector 1 2) => '#(1 2)",
			func(args []value.Value) value.Value {
				if len(args) == 0 {
					return emptyVector.Value()
				}
				return copiedVector(args).Value()
			}),
		simple("(vector-immutable v ...) -> vector", "Makes an immutable vector of the arguments.", "(immutable? (vector-immutable 1)) => #t", immutableVector),
		fn("(make-vector n:natural [fill=0]) -> vector", "Makes a mutable vector of n elements, each fill.", "(make-vector 2 'a) => '#(a a)", makeVector),
		fn("(build-vector n:index proc:unary) -> vector", "Makes the vector of (proc 0) up to (proc (- n 1)).", "(build-vector 3 add1) => '#(1 2 3)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				vec, err := newVector(m, args[0].Int())
				for i := 0; err == nil && i < len(vec.Items); i++ {
					vec.Items[i], err = m.Apply(args[1], value.Int(i))
				}
				return vec.Value(), err
			}),
		fn("(vector->list vec:vector) -> list", "Lists the elements of vec.", "(vector->list #(1 2)) => '(1 2)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) { return listOf(m, itemsOf(args[0])) }),
		fn("(list->vector lst) -> vector", "Makes a mutable vector of the elements of a list.", "(list->vector '(1 2)) => '#(1 2)", listToVector),
		fn("(vector->immutable-vector vec:vector) -> vector", "An immutable vector with the elements of vec.", "(immutable? (vector->immutable-vector (vector 1))) => #t",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if args[0].Vector().Immutable {
					return args[0], nil
				}
				return immutableVector(itemsOf(args[0])), m.Reserve(len(itemsOf(args[0])), valueSize)
			}),
		fn("(vector-fill! vec:mutable-vector v) -> void", "Replaces every element of vec with v.", "(let ([v (vector 1 2)]) (vector-fill! v 0) v) => '#(0 0)",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, fill(m, itemsOf(args[0]), args[1])
			}),
		fn("(vector-copy! dest:mutable-vector at:index source:vector [start:index=0] [end:index]) -> void",
			"Copies elements of source into dest, from index at. The two may overlap.", "(let ([v (vector 1 2 3)]) (vector-copy! v 1 #(a b)) v) => '#(1 a b)", copyInto),
		fn("(vector->values vec:vector [start:index=0] [end:index])", "Gives the elements of vec as several values.", "(call-with-values (λ () (vector->values #(1 2))) +) => 3",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				items, err := span(m, args[0], args[1], args[2])
				return value.Values(items...), err
			}),
	}
}

func itemsOf(vec value.Value) []value.Value { return vec.Vector().Items }

func checkIndex(vec, index value.Value) error {
	if length := len(itemsOf(vec)); !index.IsFixnum() || index.Int() >= length {
		return vm.OutOfRange("vector", vec, index, length)
	}
	return nil
}

// emptyVector is what (vector) always gives, as in Racket. OpenCL programs write that for every NULL.
var emptyVector value.Vector

func allocateVector(n int) *value.Vector {
	vec, items := value.WithRoom[value.Vector](n)
	vec.Items = items
	return vec
}

// newVector makes a vector of n zeros, or an empty one and an error.
func newVector(m *vm.Machine, n int) (*value.Vector, error) {
	if err := m.Reserve(n, valueSize); err != nil {
		return allocateVector(0), err
	}
	return allocateVector(n), nil
}

func copiedVector(items []value.Value) *value.Vector {
	vec := allocateVector(len(items))
	copy(vec.Items, items)
	return vec
}

func immutableVector(items []value.Value) value.Value {
	vec := copiedVector(items)
	vec.Immutable = true
	return vec.Value()
}

func makeVector(m *vm.Machine, args []value.Value) (value.Value, error) {
	if !args[0].IsFixnum() {
		return value.Void, exn.New(exn.OutOfMemory, "out of memory making a vector of length %s", vm.Describe(args[0]))
	}
	vec, err := newVector(m, args[0].Int())
	if v := args[1].Or(value.Int(0)); err == nil && v != value.Int(0) {
		err = fill(m, vec.Items, v)
	}
	return vec.Value(), err
}

func fill(m *vm.Machine, items []value.Value, v value.Value) error {
	for part := range slices.Chunk(items, 1<<16) {
		for i := range part {
			part[i] = v
		}
		if err := spendOnPass(m, len(part)); err != nil {
			return err
		}
	}
	return nil
}

func listToVector(m *vm.Machine, args []value.Value) (value.Value, error) {
	n, err := lengthOf(m, args[0])
	if err != nil {
		return value.Void, err
	}
	vec, err := newVector(m, n)
	rest := args[0]
	for i := range vec.Items {
		vec.Items[i], rest = rest.Pair().Car, rest.Pair().Cdr
	}
	return vec.Value(), err
}

// span is the elements of vec between optional indices, not copied. It counts a pass over them.
func span(m *vm.Machine, vec, startArg, endArg value.Value) ([]value.Value, error) {
	items := itemsOf(vec)
	start, end := intOr(startArg, 0), intOr(endArg, len(items))
	const details = "\n  starting index: %d\n  valid range: [0, %d]\n  vector: %s"
	switch {
	case start > len(items):
		return nil, exn.New(exn.Contract, "starting index is out of range"+details, start, len(items), vm.Describe(vec))
	case end > len(items):
		return nil, exn.New(exn.Contract, "ending index is out of range\n  ending index: %d"+details, end, start, len(items), vm.Describe(vec))
	case end < start:
		return nil, exn.New(exn.Contract, "ending index is smaller than starting index\n  ending index: %d"+details, end, start, len(items), vm.Describe(vec))
	}
	return items[start:end], spendOnPass(m, end-start)
}

func copyInto(m *vm.Machine, args []value.Value) (value.Value, error) {
	if _, err := span(m, args[0], args[1], args[1]); err != nil {
		return value.Void, err
	}
	source, err := span(m, args[2], args[3], args[4])
	if err != nil {
		return value.Void, err
	}
	dest := itemsOf(args[0])[args[1].Int():]
	if len(source) > len(dest) {
		return value.Void, mismatch("not enough room in target vector", detail{"target vector", args[0]},
			detail{"target starting index", args[1]}, detail{"elements to copy", value.Int(len(source))})
	}
	copy(dest, source)
	return value.Void, nil
}
