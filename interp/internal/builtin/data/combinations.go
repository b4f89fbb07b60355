package data

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func combinationDecls() []library.Decl {
	return []library.Decl{
		fn("(permutations lst:list) -> list", "Lists every order of the elements.", "(permutations '(1 2)) => '((1 2) (2 1))",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				items := args[0].Slice()
				return listAll(m, math.Gamma(float64(len(items)+1)), len(items), permutations(items))
			}),
		simple("(in-permutations lst:list) -> sequence", "Every order of the elements, one at a time.", listed("(in-permutations '(1 2))", "((1 2) (2 1))"),
			func(args []value.Value) value.Value {
				items := args[0].Slice()
				return newSequence(func() iterator { return permutations(items) })
			}),
		fn("(combinations lst:list [size:index|false]) -> list", "Lists every choice of elements, or every choice of size of them.",
			"(combinations '(1 2 3) 2) => '((1 2) (1 3) (2 3))",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				items := args[0].Slice()
				if !args[1].IsSet() {
					return listAll(m, math.Exp2(float64(len(items))), len(items)/2, subsets(items))
				}
				return listAll(m, binomial(len(items), args[1].Int()), args[1].Int(), combinations(items, args[1].Int()))
			}),
		simple("(in-combinations lst:list [size:index|false]) -> sequence", "What combinations lists, one at a time.", listed("(in-combinations '(1 2))", "(() (1) (2) (1 2))"),
			func(args []value.Value) value.Value {
				items, size := args[0].Slice(), args[1]
				return newSequence(func() iterator {
					if size.IsSet() {
						return combinations(items, size.Int())
					}
					return subsets(items)
				})
			}),
		fn("(cartesian-product lst:list ...) -> list", "Lists every way to take an element of each list.", "(cartesian-product '(1 2) '(a b)) => '((1 a) (1 b) (2 a) (2 b))", cartesianProduct),
	}
}

// listAll lists about count lists of a length, unless that is plainly too much.
func listAll(m *vm.Machine, count float64, length int, next iterator) (value.Value, error) {
	if err := m.Reserve(estimate(count*(float64(length)+1)), pairSize); err != nil {
		return value.Void, err
	}
	return collect(m, new(value.ListBuilder), next)
}

func binomial(n, k int) float64 {
	if k > n {
		return 0
	}
	ways := 1.0
	for i := range min(k, n-k) {
		ways *= float64(n-i) / float64(i+1)
	}
	return ways
}

// choices lists the items at the indices chosen, and then at each that advance makes of them until it gives false.
func choices(items []value.Value, chosen []int, advance func([]int) ([]int, bool)) iterator {
	more := true
	return func() (value.Value, error) {
		if !more {
			return value.Absent, nil
		}
		b := value.ListBuilder{Expected: len(chosen)}
		for _, i := range chosen {
			b.Add(items[i])
		}
		chosen, more = advance(chosen)
		return b.Finish(value.Null), nil
	}
}

func firstIndices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// permutations changes the front of the list fastest.
func permutations(items []value.Value) iterator {
	return choices(items, firstIndices(len(items)), func(order []int) ([]int, bool) {
		for i := 1; i < len(order); i++ {
			if order[i-1] < order[i] {
				j := slices.IndexFunc(order, func(index int) bool { return index < order[i] })
				order[i], order[j] = order[j], order[i]
				slices.Reverse(order[:i])
				return order, true
			}
		}
		return nil, false
	})
}

// subsets counts in binary, where chosen are the places of the ones.
func subsets(items []value.Value) iterator {
	return choices(items, nil, func(chosen []int) ([]int, bool) {
		carried := 0
		for carried < len(chosen) && chosen[carried] == carried {
			carried++
		}
		return slices.Replace(chosen, 0, carried, carried), carried < len(items)
	})
}

func combinations(items []value.Value, size int) iterator {
	if size > len(items) {
		return iterate(value.Null)
	}
	return choices(items, firstIndices(size), func(chosen []int) ([]int, bool) {
		for i := size - 1; i >= 0; i-- {
			if chosen[i] < len(items)-size+i {
				for chosen[i]++; i+1 < size; i++ {
					chosen[i+1] = chosen[i] + 1
				}
				return chosen, true
			}
		}
		return nil, false
	})
}

func cartesianProduct(m *vm.Machine, lists []value.Value) (value.Value, error) {
	if slices.Contains(lists, value.Null) {
		return value.Null, nil
	}
	var items []value.Value
	starts, count := []int{0}, 1.0
	for _, list := range lists {
		n, _ := value.ListLength(list)
		if count *= float64(n); count > vm.MaxAllocation {
			break // listAll refuses it
		}
		items = slices.AppendSeq(items, list.Elements)
		starts = append(starts, len(items))
	}
	return listAll(m, count, len(lists), choices(items, slices.Clone(starts[:len(starts)-1]), func(chosen []int) ([]int, bool) {
		for i := len(chosen) - 1; i >= 0; i-- {
			if chosen[i]++; chosen[i] < starts[i+1] {
				return chosen, true
			}
			chosen[i] = starts[i]
		}
		return nil, false
	}))
}
