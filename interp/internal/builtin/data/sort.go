package data

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const sortOptions = "[#:key key:unary|false] [#:cache-keys? cache?]"

func sortDecls() []library.Decl {
	return []library.Decl{
		fn("(sort lst:list less?:binary "+sortOptions+") -> list",
			"Sorts a list, keeping the order of equal elements. With #:key it compares what key gives, once for each element.",
			"(sort '((b 2) (a 1)) < #:key cadr) => '((a 1) (b 2))",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				sorted, err := sortValues(m, args[0].Slice(), args[1], args[2])
				if err != nil {
					return value.Void, err
				}
				return listOf(m, sorted)
			}),
	}
}

// A ranked is the place of an element before sorting, with a number that orders as its key does.
// It holds no pointer, so the collector ignores its moves.
type ranked struct {
	rank  uint64
	index int
}

// A keyed is the place of an element before sorting, with its key at hand.
type keyed struct {
	key   value.Value
	index int
}

// sortValues gives items in order, in a new slice.
func sortValues(m *vm.Machine, items []value.Value, less, key value.Value) ([]value.Value, error) {
	if err := m.Reserve(len(items), 4*valueSize); err != nil {
		return nil, err
	}
	order := make([]keyed, len(items))
	for i, item := range items {
		k, err := keyOf(m, key, item)
		if err != nil {
			return nil, err
		}
		order[i] = keyed{k, i}
	}
	s := sorter{m: m, less: less, by: orderingOf(less, order)}
	sorted := make([]value.Value, len(items))
	const leastForRadix = 256
	if (s.by == byRisingNumber || s.by == byFallingNumber) && len(order) >= leastForRadix {
		for i, r := range s.radixSort(order) {
			sorted[i] = items[r.index]
		}
		return sorted, s.err
	}
	s.spare = make([]keyed, len(items)/2)
	s.mergeSort(order)
	for i, k := range order {
		sorted[i] = items[k.index]
	}
	return sorted, s.err
}

type ordering uint8

const (
	byProcedure ordering = iota
	byRisingNumber
	byFallingNumber
	byRisingText
)

type sorter struct {
	m     *vm.Machine
	less  value.Value
	by    ordering
	spare []keyed
	err   error // once set, the sort winds up without comparing
}

// orderingOf finds a way to compare without calls, where less is a builtin and the keys are all of one kind.
func orderingOf(less value.Value, order []keyed) ordering {
	name := vm.BuiltinName(less)
	if len(order) == 0 || name == "" {
		return byProcedure
	}
	kind := order[0].key.Kind()
	switch {
	case slices.ContainsFunc(order, func(k keyed) bool { return k.key.Kind() != kind || k.key.IsFlonum() && math.IsNaN(k.key.Float()) }):
	case name == "string<?" && kind == value.KindString:
		return byRisingText
	case name == "<" && kind <= value.KindFlonum:
		return byRisingNumber
	case name == ">" && kind <= value.KindFlonum:
		return byFallingNumber
	}
	return byProcedure
}

// rankOf maps fixnums, or else flonums, to unsigned integers in the same order.
func rankOf(v value.Value) uint64 {
	const sign = 1 << 63
	switch {
	case v.IsFixnum():
		return uint64(v.Int64()) ^ sign
	case v.Float() < 0:
		return ^math.Float64bits(v.Float())
	}
	return math.Float64bits(v.Float()) | sign // which also makes the two zeros one
}

func (s *sorter) before(a, b keyed) bool {
	switch {
	case s.by == byRisingNumber:
		return rankOf(a.key) < rankOf(b.key)
	case s.by == byFallingNumber:
		return rankOf(a.key) > rankOf(b.key)
	case s.by == byRisingText:
		return a.key.Text() < b.key.Text()
	case s.err != nil:
		return false
	}
	result, err := s.m.Apply(s.less, a.key, b.key)
	if err != nil {
		s.err = err
	}
	return result.Truthy()
}

func (s *sorter) mergeSort(order []keyed) {
	if len(order) < 2 || s.err != nil {
		return
	}
	half := len(order) / 2
	s.mergeSort(order[:half])
	s.mergeSort(order[half:])
	const leastToCheck = 8
	if s.err != nil || len(order) >= leastToCheck && !s.before(order[half], order[half-1]) {
		return
	}
	left, right, out := s.spare[:copy(s.spare, order[:half])], order[half:], 0
	for ; len(left) > 0 && len(right) > 0; out++ {
		if s.before(right[0], left[0]) {
			order[out], right = right[0], right[1:]
		} else {
			order[out], left = left[0], left[1:]
		}
	}
	copy(order[out:], left)
	if s.err == nil {
		s.err = spendOnPass(s.m, len(order))
	}
}

// radixSort sorts by each byte of the ranks in which they differ, from the lowest.
func (s *sorter) radixSort(keys []keyed) []ranked {
	order, spare := make([]ranked, len(keys)), make([]ranked, len(keys))
	var differing uint64
	for i, k := range keys {
		if order[i] = (ranked{rankOf(k.key), k.index}); s.by == byFallingNumber {
			order[i].rank = ^order[i].rank
		}
		differing |= order[i].rank ^ order[0].rank
	}
	for shift := 0; shift < 64 && s.err == nil; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var places [256]int
		for _, r := range order {
			places[byte(r.rank>>shift)]++
		}
		start := 0
		for digit, count := range places {
			places[digit], start = start, start+count
		}
		for _, r := range order {
			place := &places[byte(r.rank>>shift)]
			spare[*place] = r
			*place++
		}
		order, spare = spare, order
		s.err = spendOnPass(s.m, len(order))
	}
	return order
}
