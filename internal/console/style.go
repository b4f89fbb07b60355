package console

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A Style is the parameters of an SGR escape sequence. The empty one is plain text.
type Style string

// The styles, from the terminal's own palette so that they suit its background.
const (
	Bold    Style = "1"
	Faint   Style = "2"
	Inverse Style = "7"
	Red     Style = "1;31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Colours is whether styles are shown.
type Colours bool

// Paint is text in this style.
func (c Colours) Paint(style Style, text string) string {
	if !c || style == "" || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// RuneWidth is the columns that a printable character takes.
func RuneWidth(c rune) int {
	switch kind := width.LookupRune(c).Kind(); {
	case unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// TextWidth is the columns that printable text takes.
func TextWidth(text string) (columns int) {
	for _, c := range text {
		columns += RuneWidth(c)
	}
	return columns
}

// Clip cuts text to fit these columns.
func Clip(text string, columns int) string {
	const dots = "..."
	if TextWidth(text) <= columns {
		return text
	}
	room := columns - len(dots)
	for i, c := range text {
		if room -= RuneWidth(c); room < 0 {
			return text[:i] + dots
		}
	}
	return text
}

// Wrap fills lines of these columns with the words of text, which starts at the column indent, as
// do the lines after the first.
func Wrap(text string, indent, columns int) string {
	var lines strings.Builder
	column := indent
	for i, word := range strings.Fields(text) {
		if i > 0 && column+1+TextWidth(word) > columns {
			lines.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			lines.WriteByte(' ')
			column++
		}
		lines.WriteString(word)
		column += TextWidth(word)
	}
	return lines.String()
}

// Indent puts margin before each line of text but the first.
func Indent(text, margin string) string { return strings.ReplaceAll(text, "\n", "\n"+margin) }
