package printer

import (
	"bytes"
	"unicode/utf8"
)

// A mark is a place in the one-line text that layOut needs to know.
type mark struct {
	kind   markKind
	offset int
	// For a groupStart: the index of its groupEnd. For all: the characters before offset.
	end, column int
}

type markKind uint8

const (
	groupStart markKind = iota // after an opening bracket; broken lines are indented to here
	gap                        // a space that may become a line break
	groupEnd                   // after a closing bracket
)

// Data nested deeper than this many columns stays on one line, or its text would grow as the square.
const maxIndent = 400

func (p *printer) mark(kind markKind) {
	if p.Width > 0 {
		p.marks = append(p.marks, mark{kind: kind, offset: len(p.text) - p.start})
	}
}

// layOut breaks every gap of each group that does not fit. With fill, neighbours that are atoms
// share a line while there is room.
func layOut(flat []byte, marks []mark, width int, fill bool) []byte {
	marks = measure(flat, marks)
	var out []byte
	var indents []int     // of the groups that are being broken
	copied, shift := 0, 0 // a mark stands at its column plus shift
	for i := 0; i < len(marks)-1; i++ {
		switch m := marks[i]; m.kind {
		case groupStart:
			if indent := m.column + shift; indent > maxIndent || reach(marks, m.end)+shift <= width {
				i = m.end
			} else {
				indents = append(indents, indent)
			}
		case groupEnd:
			indents = indents[:len(indents)-1]
		case gap:
			if fill && sharesLine(flat, marks, i) && reach(marks, pieceEnd(marks, i))+shift <= width {
				continue
			}
			indent := indents[len(indents)-1]
			out = append(append(out, flat[copied:m.offset]...), '\n')
			out = append(out, bytes.Repeat([]byte{' '}, indent)...)
			copied, shift = m.offset+1, indent-m.column-1
		}
	}
	return append(out, flat[copied:]...)
}

// measure fills in the marks, and adds a gap at the end of the text.
func measure(flat []byte, marks []mark) []mark {
	marks = append(marks, mark{kind: gap, offset: len(flat)})
	var open []int
	offset, column := 0, 0
	for i := range marks {
		m := &marks[i]
		column += utf8.RuneCount(flat[offset:m.offset])
		offset, m.column = m.offset, column
		switch m.kind {
		case groupStart:
			m.end, open = len(marks)-1, append(open, i)
		case groupEnd:
			marks[open[len(open)-1]].end, open = i, open[:len(open)-1]
		}
	}
	return marks
}

// reach is the column of the first gap from marks[i] on: closing brackets need room too.
func reach(marks []mark, i int) int {
	for last := i + maxIndent; marks[i].kind != gap && i < last; {
		i++
	}
	return marks[i].column
}

// pieceEnd is the mark that ends the element after the gap i.
func pieceEnd(marks []mark, i int) int {
	if marks[i+1].kind == groupStart {
		return marks[i+1].end
	}
	return i + 1
}

// sharesLine reports whether the gap i is between atoms, or beside the dot of a pair.
func sharesLine(flat []byte, marks []mark, i int) bool {
	before, after := flat[:marks[i].offset], flat[marks[i].offset:]
	return marks[i-1].kind != groupEnd && marks[i+1].kind != groupStart ||
		bytes.HasSuffix(before, []byte(" .")) || bytes.HasPrefix(after, []byte(" . "))
}
