package editor

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/console"
)

const tabStop = 8

// A view is what is to be shown.
type view struct {
	prompt string
	draft
	spans       []Span
	footer      string
	footerSpans []Span
}

// A screen draws views, each over the last. It does not know where on the terminal they are, only
// how far down the last one the cursor is.
type screen struct {
	out *console.Output
	// What was drawn before the cursor: the rows above it, and the columns to its left.
	above  []row
	column int
	width  int
}

// A row is what goes on one row of the terminal.
type row struct {
	text    string
	columns int
	wraps   bool // into the next
}

// startLine moves to a new line unless the cursor is at the start of one. Drivers and child
// processes write too, so only the terminal knows: a row of spaces wraps unless it starts there.
func (s *screen) startLine() {
	s.out.EndLine()
	if size := s.out.Screen(); size.Measured {
		s.write(strings.Repeat(" ", size.Columns) + "\r\x1b[K")
	}
}

func (s *screen) write(text string) { _ = s.out.Prompt(text) } // if the terminal is gone, reading says so

func (s *screen) clear() {
	s.write("\x1b[H\x1b[2J")
	s.above, s.column = nil, 0
}

// draw shows v. Of more rows than the terminal has, it shows those around the cursor.
func (s *screen) draw(v view) {
	size := s.out.Screen()
	width, height := size.Columns, size.Rows
	rows, cursorRow, cursorColumn := v.layOut(width, s.out.Colours)
	var footer []row
	if v.footer != "" {
		footer, _, _ = view{draft: draft{text: v.footer}, spans: v.footerSpans}.layOut(width, s.out.Colours)
		footer = footer[:min(len(footer), height/2)]
	}
	if room := height - len(footer); len(rows) > room {
		first := min(max(cursorRow-room/2, 0), len(rows)-room)
		rows, cursorRow = rows[first:first+room], cursorRow-first
		rows[room-1].wraps = false
	}
	rows = append(rows, footer...)
	text := s.rewind(width) + join(rows)
	if last := len(rows) - 1; cursorRow < last || cursorColumn != rows[last].columns {
		text += "\r" + move(last-cursorRow, 'A') + move(cursorColumn, 'C')
	}
	s.write(text)
	s.above, s.column, s.width = rows[:cursorRow], cursorColumn, width
}

// finish shows all of v, and leaves it behind.
func (s *screen) finish(v view) {
	width := s.out.Width()
	rows, _, _ := v.layOut(width, s.out.Colours)
	if last := len(rows) - 1; last > 0 && rows[last].columns == 0 {
		rows = rows[:last]
	}
	s.write(s.rewind(width) + join(rows) + "\n")
	s.above, s.column = nil, 0
}

// rewind erases the last view. If the width has changed, the terminal has wrapped its lines anew.
func (s *screen) rewind(width int) string {
	up := len(s.above)
	if width != s.width {
		up = 0
		columns := 0
		for _, r := range s.above {
			if columns += r.columns; !r.wraps {
				up, columns = up+max(columns-1, 0)/width+1, 0
			}
		}
		up += (columns + s.column) / width
	}
	// Erasing from the first column of the top row would push the view into tmux's scrollback.
	return "\r" + move(up, 'A') + " \x1b[J\r"
}

func move(distance int, direction byte) string {
	if distance == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", distance, direction)
}

func join(rows []row) string {
	var text strings.Builder
	for i, r := range rows {
		if i > 0 && (!rows[i-1].wraps || r.columns == 0) {
			text.WriteString("\n")
		}
		text.WriteString(r.text)
	}
	return text.String()
}

// layOut breaks the prompt and text of v into rows, and finds the cursor among them.
func (v view) layOut(width int, colours console.Colours) (rows []row, cursorRow, cursorColumn int) {
	styles := make([]console.Style, len(v.text))
	for _, span := range v.spans {
		for i := span.Start; i < min(span.End, len(styles)); i++ {
			styles[i] = span.Style
		}
	}
	p := &page{width: width, colours: colours}
	p.put(v.prompt, console.Bold)
	margin, lineColumns := strings.Repeat(" ", console.TextWidth(v.prompt)), 0
	for i, c := range v.text + "\n" {
		shown := string(c)
		switch {
		case c == '\n':
			shown = ""
		case c == '\t':
			shown = strings.Repeat(" ", tabStop-lineColumns%tabStop)
		case unicode.IsControl(c):
			shown = string(unicode.ReplacementChar)
		}
		if i == v.cursor {
			p.makeRoom(max(console.RuneWidth(c), 1))
			cursorRow, cursorColumn = len(p.rows), p.columns
		}
		if lineColumns += console.TextWidth(shown); c != '\n' {
			p.put(shown, styles[i])
		} else if p.endRow(false); i < len(v.text) {
			p.put(margin, "")
			lineColumns = 0
		}
	}
	return p.rows, cursorRow, cursorColumn
}

// A page is rows being filled.
type page struct {
	width   int
	colours console.Colours
	rows    []row

	painted string          // the start of the current row
	run     strings.Builder // its end, all in one style
	style   console.Style
	columns int
}

func (p *page) put(text string, style console.Style) {
	for _, c := range text {
		p.makeRoom(console.RuneWidth(c))
		if style != p.style {
			p.endRun()
		}
		p.run.WriteRune(c)
		p.style, p.columns = style, p.columns+console.RuneWidth(c)
	}
}

func (p *page) makeRoom(columns int) {
	if p.columns+columns > p.width && p.columns > 0 {
		p.endRun()
		p.painted, p.columns = p.painted+strings.Repeat(" ", max(p.width-p.columns, 0)), p.width
		p.endRow(true)
	}
}

func (p *page) endRun() {
	p.painted += p.colours.Paint(p.style, p.run.String())
	p.run.Reset()
}

func (p *page) endRow(wraps bool) {
	p.endRun()
	p.rows, p.painted, p.columns = append(p.rows, row{p.painted, p.columns, wraps}), "", 0
}
