package table

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Sorted lists the keys with their values. It is in the order of the keys if they all have one, as
// numbers, symbols and strings do.
func (t *Table) Sorted() []value.Pair {
	entries, ordered := make([]value.Pair, 0, t.count), true
	for key, v := range t.All {
		entries, ordered = append(entries, value.Pair{Car: key, Cdr: v}), ordered && keyRank(key) >= 0
	}
	if ordered {
		slices.SortStableFunc(entries, func(a, b value.Pair) int { return compareKeys(a.Car, b.Car) })
	}
	return entries
}

// keyOrder is Racket's order of keys of different kinds, where KindFixnum stands for all real numbers.
var keyOrder = []value.Kind{value.KindBool, value.KindChar, value.KindFixnum, value.KindSymbol, value.KindKeyword,
	value.KindString, value.KindBytes, value.KindNull, value.KindVoid, value.KindEOF}

func compareKeys(a, b value.Value) int {
	switch kind := a.Kind(); {
	case a.IsReal() && b.IsReal():
		order, _ := number.Compare(a, b)
		return order
	case kind != b.Kind():
		return cmp.Compare(keyRank(a), keyRank(b))
	case kind == value.KindBool && a != b && a.Truthy():
		return 1
	case kind == value.KindBool && a != b:
		return -1
	case kind == value.KindChar:
		return cmp.Compare(a.Char(), b.Char())
	case kind == value.KindSymbol, kind == value.KindKeyword:
		return cmp.Compare(a.Name(), b.Name())
	case kind == value.KindString:
		return cmp.Compare(a.Text(), b.Text())
	case kind == value.KindBytes:
		return slices.Compare(a.Bytes().Data, b.Bytes().Data)
	}
	return 0
}

// keyRank is -1 for the kinds that have no order.
func keyRank(v value.Value) int {
	if v.IsReal() {
		v = value.Int(0)
	}
	return slices.Index(keyOrder, v.Kind())
}
