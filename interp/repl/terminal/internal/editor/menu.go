package editor

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/console"
)

// A menu is the completions on show.
type menu struct {
	start      int // of the text that they replace
	candidates []string
	chosen     int // -1 before the first choice
}

// complete extends the word at the cursor as far as is certain, and shows the choices that remain.
// It reports whether there were any.
func (e *Editor) complete() bool {
	start, candidates := e.language.Complete(e.before())
	if len(candidates) == 0 {
		return false
	}
	shared := candidates[0]
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	if len(candidates) == 1 || strings.Contains(strings.ToLower(shared), strings.ToLower(e.text[start:e.cursor])) {
		e.replace(start, e.cursor, shared)
	}
	if len(candidates) > 1 {
		e.menu = &menu{start, candidates, -1}
	}
	return true
}

// choose steps through the menu.
func (e *Editor) choose(step int) {
	m := e.menu
	if m.chosen += step; m.chosen < 0 {
		m.chosen = len(m.candidates) - 1
	}
	m.chosen %= len(m.candidates)
	e.replace(m.start, e.cursor, m.candidates[m.chosen])
}

// table lays out the page of candidates that has the chosen one.
func (m *menu) table(width int) (string, []Span) {
	const mostRows, gap = 8, 2
	cell := 0
	for _, candidate := range m.candidates {
		cell = max(cell, console.TextWidth(candidate)+gap)
	}
	columns := max((width+gap-1)/cell, 1)
	first := max(m.chosen, 0) / (columns * mostRows) * columns * mostRows
	page := m.candidates[first:min(first+columns*mostRows, len(m.candidates))]
	var text strings.Builder
	var spans []Span
	for i, candidate := range page {
		if i > 0 && i%columns == 0 {
			text.WriteByte('\n')
		} else if i > 0 {
			text.WriteString(strings.Repeat(" ", cell-console.TextWidth(page[i-1])))
		}
		if first+i == m.chosen {
			spans = append(spans, Span{text.Len(), text.Len() + len(candidate), console.Inverse})
		}
		text.WriteString(candidate)
	}
	if len(page) < len(m.candidates) {
		start := text.Len()
		fmt.Fprintf(&text, "\n%d to %d of %d", first+1, first+len(page), len(m.candidates))
		spans = append(spans, Span{start, text.Len(), console.Faint})
	}
	return text.String(), spans
}
