package repl

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
)

// A Table is rows of text. As text, its last column wraps to fit the window.
type Table struct {
	Title string
	// Columns may be left out, and so may their names.
	Columns []Column
	Rows    [][]string
	// Notes are lines that follow the table.
	Notes []string
}

// A Column describes the cells at one place in the rows of a [Table].
type Column struct {
	Name string
	// Numeric aligns the cells to the right.
	Numeric bool
}

const (
	columnGap = "  "
	// cellMargin is the margin of a last cell that goes beneath its row.
	cellMargin = "    "
)

func (t Table) draw(screen console.Screen) string {
	var text strings.Builder
	if t.Title != "" {
		text.WriteString(screen.Paint(console.Bold, t.Title) + "\n")
	}
	var names []string
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	widths := columnWidths(append([][]string{names}, t.Rows...))
	if strings.Join(names, "") != "" {
		text.WriteString(screen.Paint(console.Faint, t.drawRow(names, widths, screen.Columns)) + "\n")
	}
	for _, row := range t.Rows {
		text.WriteString(t.drawRow(row, widths, screen.Columns) + "\n")
	}
	for _, note := range t.Notes {
		text.WriteString(note + "\n")
	}
	return text.String()
}

// columnWidths measures the columns. In a table of names and values, a long name pushes its own row aside, so that
// the values keep half of a traditional screen.
func columnWidths(rows [][]string) []int {
	const widestName = 39
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], console.TextWidth(cell))
		}
	}
	if len(widths) == 2 {
		widths[0] = min(widths[0], widestName)
	}
	return widths
}

func (t Table) drawRow(row []string, widths []int, room int) string {
	line := ""
	for i, cell := range row {
		padding := strings.Repeat(" ", max(widths[i]-console.TextWidth(cell), 0))
		switch {
		case i < len(t.Columns) && t.Columns[i].Numeric:
			line += padding + cell + columnGap
		case i < len(row)-1:
			line += cell + padding + columnGap
		default:
			line = addLastCell(line, cell, room)
		}
	}
	return strings.TrimRight(line, " ")
}

// addLastCell wraps a cell in the room to the right of line, or puts it beneath if its lines or words would not fit.
func addLastCell(line, cell string, room int) string {
	start := console.TextWidth(line)
	isTooLong := func(word string) bool { return start+console.TextWidth(word) > room }
	switch {
	case strings.Contains(cell, "\n"):
		return strings.TrimRight(line, " ") + console.Indent("\n"+cell, cellMargin)
	case !isTooLong(cell) || start >= room: // A row that is too wide already gains nothing from a break.
		return line + cell
	case slices.ContainsFunc(strings.Fields(cell), isTooLong):
		return strings.TrimRight(line, " ") + "\n" + cellMargin + console.Wrap(cell, len(cellMargin), room)
	}
	return line + console.Wrap(cell, start, room)
}
