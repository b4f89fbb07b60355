package data

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func mapDecls() []library.Decl {
	return []library.Decl{
		fn("(map proc:procedure lst more ...) -> list", "Lists what proc gives for each element. With several lists, proc takes an element of each.",
			"(map + '(1 2) '(10 20)) => '(11 22)", mapLists),
		fn("(for-each proc:procedure lst more ...) -> void", "Like map, but only for what proc does.",
			"(let ([n 0]) (for-each (λ (x) (set! n (+ n x))) '(1 2)) n) => 3", forEach),
		fn("(andmap proc:procedure lst more ...)", "Like map, but stops at the first #f. Gives the last result, or #t for empty lists.",
			"(andmap positive? '(1 2)) => #t", mapUntil(false)),
		fn("(ormap proc:procedure lst more ...)", "Like map, but stops at the first true result and gives it, or else #f.",
			"(ormap even? '(1 2)) => #t", mapUntil(true)),
		fn("(foldl proc:procedure init lst more ...)", "Calls (proc element result) from left to right, where result starts as init.",
			"(foldl cons '() '(1 2 3)) => '(3 2 1)", fold(false)),
		fn("(foldr proc:procedure init lst more ...)", "Like foldl, from right to left.", "(foldr cons '() '(1 2 3)) => '(1 2 3)", fold(true)),
		fn("(filter pred:unary lst:list) -> list", "Lists the elements that pred holds of.", "(filter odd? '(1 2 3)) => '(1 3)", filterList(true)),
	}
}

// A zipper runs over lists of one length side by side.
type zipper struct {
	length int
	rests  []value.Value
	// args are the current elements, then any room that was asked for.
	args []value.Value
}

// zipRoom holds a zipper's slices on the caller's stack, for the usual few lists.
type zipRoom [6]value.Value

// zip starts on lists, for proc to take an element of each and extra more arguments.
func zip(m *vm.Machine, room *zipRoom, proc value.Value, lists []value.Value, extra int) (z zipper, err error) {
	for i, list := range lists {
		n, err := lengthOf(m, list)
		if err != nil {
			return z, err
		}
		if i > 0 && n != z.length {
			return z, mismatch("all lists must have same size",
				detail{"first list length", value.Int(z.length)}, detail{"other list length", value.Int(n)}, detail{"procedure", proc})
		}
		z.length = n
	}
	if err := checkMapper(proc, len(lists)+extra); err != nil {
		return z, err
	}
	all := room[:]
	if size := 2*len(lists) + extra; size > len(all) {
		all = make([]value.Value, size)
	}
	z.rests, z.args = all[:len(lists)], all[len(lists):2*len(lists)+extra]
	copy(z.rests, lists)
	return z, nil
}

func checkMapper(proc value.Value, count int) error {
	if vm.Accepts(proc, count) {
		return nil
	}
	return mismatch("argument mismatch;\n the given procedure does not take so many arguments",
		detail{"given procedure", proc}, detail{"arguments in each call", value.Int(count)})
}

// next moves on, and gives args.
func (z *zipper) next() []value.Value {
	for i, rest := range z.rests {
		z.args[i], z.rests[i] = rest.Pair().Car, rest.Pair().Cdr
	}
	return z.args
}

// mapList is map for one list, which needs no zipper.
func mapList(m *vm.Machine, proc, list value.Value) (value.Value, error) {
	if err := checkMapper(proc, 1); err != nil {
		return value.Void, err
	}
	var b value.ListBuilder
	b.Expected, _ = value.ListLength(list)
	for ; list.IsPair(); list = list.Pair().Cdr {
		result, err := m.Apply(proc, list.Pair().Car)
		if err != nil {
			return value.Void, err
		}
		b.Add(result)
	}
	return b.Finish(value.Null), m.Reserve(b.Expected, pairSize)
}

func mapLists(m *vm.Machine, args []value.Value) (value.Value, error) {
	if len(args) == 2 && args[1].IsList() {
		return mapList(m, args[0], args[1])
	}
	z, err := zip(m, new(zipRoom), args[0], args[1:], 0)
	if err != nil {
		return value.Void, err
	}
	b := value.ListBuilder{Expected: z.length}
	for range z.length {
		result, err := m.Apply(args[0], z.next()...)
		if err != nil {
			return value.Void, err
		}
		b.Add(result)
	}
	return b.Finish(value.Null), m.Reserve(z.length, pairSize)
}

func forEach(m *vm.Machine, args []value.Value) (value.Value, error) {
	z, err := zip(m, new(zipRoom), args[0], args[1:], 0)
	for i := 0; err == nil && i < z.length; i++ {
		_, err = m.ApplyAny(args[0], z.next()...)
	}
	return value.Void, err
}

func mapUntil(truth bool) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		if len(args) == 2 && isNonEmptyList(args[1]) {
			return searchList(m, args[0], args[1], truth)
		}
		z, err := zip(m, new(zipRoom), args[0], args[1:], 0)
		if err != nil || z.length == 0 {
			return value.Bool(!truth), err
		}
		for range z.length - 1 {
			if result, err := m.Apply(args[0], z.next()...); err != nil || result.Truthy() == truth {
				return result, err
			}
		}
		return m.TailCall(args[0], z.next(), nil)
	}
}

// searchList is mapUntil for one list, whose length it need not know. So it takes no longer than the search does.
func searchList(m *vm.Machine, proc, list value.Value, truth bool) (value.Value, error) {
	if err := checkMapper(proc, 1); err != nil {
		return value.Void, err
	}
	for ; list.Pair().Cdr.IsPair(); list = list.Pair().Cdr {
		if result, err := m.Apply(proc, list.Pair().Car); err != nil || result.Truthy() == truth {
			return result, err
		}
	}
	return m.TailCall(proc, []value.Value{list.Pair().Car}, nil)
}

func fold(fromRight bool) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		z, err := zip(m, new(zipRoom), args[0], args[2:], 1)
		if err != nil {
			return value.Void, err
		}
		if fromRight {
			for i, list := range z.rests {
				z.rests[i] = value.Reverse(list, z.length, value.Null)
			}
		}
		result := args[1]
		for i := 0; err == nil && i < z.length; i++ {
			z.args[len(z.rests)] = result
			result, err = m.Apply(args[0], z.next()...)
		}
		return result, err
	}
}

func filterList(wanted bool) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		return keep(m, args[1], func(item value.Value) (bool, error) {
			truth, err := holds(m, args[0], item)
			return truth == wanted, err
		})
	}
}

// A test decides about one element.
type test func(value.Value) (bool, error)

// keep lists the elements of list that pass.
func keep(m *vm.Machine, list value.Value, passes test) (value.Value, error) {
	var b value.ListBuilder
	for ; list.IsPair(); list = list.Pair().Cdr {
		if kept, err := passes(list.Pair().Car); err != nil {
			return value.Void, err
		} else if kept {
			b.Add(list.Pair().Car)
		}
	}
	return b.Finish(value.Null), m.Reserve(b.Len(), pairSize)
}
