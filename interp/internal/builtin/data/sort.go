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

// sortValues gives items in order, in a new slice.
func sortValues(m *vm.Machine, items []value.Value, less, key value.Value) ([]value.Value, error) {
	if err := m.Reserve(len(items), 4*valueSize); err != nil {
		return nil, err
	}
	keys := slices.Clone(items)
	order := make([]ranked, len(items))
	for i := range keys {
		var err error
		if keys[i], err = keyOf(m, key, keys[i]); err != nil {
			return nil, err
		}
		order[i].index = i
	}
	s := sorter{m: m, keys: keys, less: less, spare: make([]ranked, len(items))}
	s.choose(order)
	const leastForRadix = 256
	if s.by == byRank && len(order) >= leastForRadix {
		order = s.radixSort(order)
	} else {
		s.mergeSort(order)
	}
	for i, r := range order {
		keys[i] = items[r.index]
	}
	return keys, s.err
}

type ordering uint8

const (
	byProcedure ordering = iota
	byRank
	byRisingText
)

type sorter struct {
	m     *vm.Machine
	keys  []value.Value
	less  value.Value
	by    ordering
	spare []ranked
	err   error // once set, the sort winds up without comparing
}

// choose finds a way to compare without calls, where less is a builtin and the keys are all of one kind.
func (s *sorter) choose(order []ranked) {
	name := builtinName(s.less)
	if len(s.keys) == 0 || name == "" {
		return
	}
	kind := s.keys[0].Kind()
	if slices.ContainsFunc(s.keys, func(v value.Value) bool { return v.Kind() != kind || v.IsFlonum() && math.IsNaN(v.Float()) }) {
		return
	}
	switch {
	case name == "string<?" && kind == value.KindString:
		s.by = byRisingText
	case (name == "<" || name == ">") && kind <= value.KindFlonum:
		s.by = byRank
		for i, key := range s.keys {
			if order[i].rank = rankOf(key); name == ">" {
				order[i].rank = ^order[i].rank
			}
		}
	}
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

func (s *sorter) before(a, b ranked) bool {
	switch {
	case s.by == byRank:
		return a.rank < b.rank
	case s.by == byRisingText:
		return s.keys[a.index].Text() < s.keys[b.index].Text()
	case s.err != nil:
		return false
	}
	result, err := s.m.Apply(s.less, s.keys[a.index], s.keys[b.index])
	if err != nil {
		s.err = err
	}
	return result.Truthy()
}

func (s *sorter) mergeSort(order []ranked) {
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
func (s *sorter) radixSort(order []ranked) []ranked {
	var differing uint64
	for _, r := range order {
		differing |= r.rank ^ order[0].rank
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
			s.spare[*place] = r
			*place++
		}
		order, s.spare = s.spare, order
		s.err = spendOnPass(s.m, len(order))
	}
	return order
}
