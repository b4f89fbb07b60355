package device

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// commonWord is the size of the widest word that the elements of both arrays consist of, wherever they lie.
func commonWord(a, b *Array) int {
	const widest = 16
	all := widest | a.Type.Size | b.Type.Size | a.offset | b.offset
	for _, stride := range slices.Concat(a.strides, b.strides) {
		all |= stride
	}
	return all & -all
}

// Words views two arrays of one type as unsigned words, with a last dimension for those of an element. A kernel can
// index such views in place, and needs to know nothing of the type to move the elements.
//
// The arrays have the same lengths in their last inner dimensions. Those of them that lie in order in both count as
// part of the element, which may allow a wider word.
func Words(a, b *Array, inner int) (aWords, bWords *Array) {
	for ; inner > 0 && a.endsInRuns() && b.endsInRuns(); inner-- {
		a, b = a.runs(), b.runs()
	}
	word, _ := dtype.Lookup(wordTypes[commonWord(a, b)])
	inWords := func(a *Array) *Array {
		v := a.derive()
		v.Type, v.Shape, v.strides = word, append(v.Shape, a.Type.Size/word.Size), append(v.strides, word.Size)
		return v.settle()
	}
	return inWords(a), inWords(b)
}

// endsInRuns reports whether the last dimension has elements, and no gaps between them.
func (a *Array) endsInRuns() bool {
	last := len(a.Shape) - 1
	return a.Shape[last] == 1 || a.Shape[last] > 1 && a.steps()[last] == a.Type.Size
}

// runs is the view whose elements are the runs along the last dimension. Their type has nothing but a size.
func (a *Array) runs() *Array {
	v, last := a.derive(), len(a.Shape)-1
	v.Type, v.Shape, v.strides = &dtype.Type{Size: a.Shape[last] * a.Type.Size}, v.Shape[:last], v.strides[:last]
	return v
}
