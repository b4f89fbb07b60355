package interp

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/clrepl/clrepl/interp/internal/source"
)

// A Position is a place in a script or in a file that it read. The zero Position is unknown.
type Position struct{ pos source.Pos }

// IsValid reports whether p is known.
func (p Position) IsValid() bool { return p.pos.File != nil }

// File is the name of the file, as it was given.
func (p Position) File() string {
	if !p.IsValid() {
		return ""
	}
	return p.pos.File.Name
}

// LineColumn counts both from 1, the column in characters.
func (p Position) LineColumn() (line, column int) { return p.pos.LineColumn() }

// String gives "file:line:column".
func (p Position) String() string { return p.pos.String() }

// Within is the place at this line and byte column, both from 1, of the text that starts at p.
// A place beyond the end of its line or of the file is moved back to that end.
func (p Position) Within(line, column int) Position {
	if !p.IsValid() {
		return p
	}
	rest := p.pos.File.Text[p.pos.Offset:]
	for ; line > 1 && strings.Contains(rest, "\n"); line-- {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	text, _, _ := strings.Cut(rest, "\n")
	p.pos.Offset = len(p.pos.File.Text) - len(rest) + min(max(column-1, 0), len(text))
	return p
}

// Excerpt is two lines: the source line at p, and a caret under its place. It is empty if p is unknown.
func (p Position) Excerpt() string {
	if !p.IsValid() {
		return ""
	}
	// With its margin the excerpt fits 80 columns, or a terminal would wrap it and the caret would mislead.
	const room, leastAfter, dots = 71, 24, "..."
	line, column := p.LineColumn()
	text := []rune(p.pos.LineText())
	before, after := text[:column-1], text[column-1:]
	if most := room - min(len(after), leastAfter); len(before) > most {
		before = append([]rune(dots), before[len(before)-most+len(dots):]...)
	}
	if most := room - len(before); len(after) > most {
		after = append(slices.Clip(after[:most-len(dots)]), []rune(dots)...)
	}
	var indent strings.Builder
	for _, r := range before {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			indent.WriteByte('\t')
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			indent.WriteString("  ")
		case !unicode.Is(unicode.Mn, r):
			indent.WriteByte(' ')
		}
	}
	shown := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, string(before)+string(after))
	return fmt.Sprintf("%5d | %s\n%5s | %s^\n", line, shown, "", &indent)
}
