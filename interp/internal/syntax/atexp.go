package syntax

import (
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/ints"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// This file reads the @-expressions of #lang at-exp, in which
//
//	@command[datum ...]{text @nested{...} text}
//
// is (command datum ... "text " (nested "...") " text"). Each of the three parts may be left out.

// atForm reads what follows an @ that starts a token in Lisp. It gives nil for a comment.
func (r *Reader) atForm(start int) (*Node, error) {
	forms, _, err := r.atExpression(start)
	switch {
	case err != nil || forms == nil:
		return nil, err
	case len(forms) != 1:
		return nil, r.errorf(start, "a `@|...|` outside text must hold exactly one expression")
	}
	return forms[0], nil
}

// atExpression reads what follows an @. A comment gives nil, and @|a b| gives any number of forms.
// joins reports whether the result is @"a string", which in text becomes one with the text around it.
func (r *Reader) atExpression(start int) (forms []*Node, joins bool, err error) {
	if err := r.descend(start); err != nil {
		return nil, false, err
	}
	defer func() { r.depth-- }()
	switch c := r.peek(); {
	case c == endOfText:
		return nil, false, r.unfinishedf(start, "missing command after `@`")
	case isSpace(c):
		return nil, false, r.errorf(start, "unexpected whitespace after `@`\n  hint: in text, write an @ as @\"@\"")
	case r.accept(';'):
		return nil, false, r.skipAtComment()
	case c == '|' && r.textOpener() == "":
		forms, err = r.barredForms(start)
		return forms, false, err
	}
	if quote := r.quotePrefix(); quote != "" { // @'f{x} is '(f "x").
		inner, err := r.atForm(start)
		if inner == nil && err == nil {
			err = r.errorf(start, "expected an expression after the quote")
		}
		items := []*Node{r.atom(value.Symbol(quote), start), inner}
		return []*Node{r.node(Node{Shape: List, Items: items}, start)}, false, err
	}
	n, isBare, err := r.atCall(start)
	return []*Node{n}, isBare && n.IsString(), err
}

var quotePrefixes = []struct{ written, name string }{
	{"'", "quote"}, {"`", "quasiquote"}, {",@", "unquote-splicing"}, {",", "unquote"},
	{"#'", "syntax"}, {"#`", "quasisyntax"}, {"#,@", "unsyntax-splicing"}, {"#,", "unsyntax"},
}

// quotePrefix steps over a quote or its like, and gives its name.
func (r *Reader) quotePrefix() string {
	for _, prefix := range quotePrefixes {
		if r.acceptText(prefix.written) {
			return prefix.name
		}
	}
	return ""
}

func (r *Reader) acceptText(text string) bool {
	found := strings.HasPrefix(r.file.Text[r.offset:], text)
	if found {
		r.offset += len(text)
	}
	return found
}

// atCall reads a command, its data and its text. isBare reports whether there was only a command.
func (r *Reader) atCall(start int) (n *Node, isBare bool, err error) {
	var items []*Node
	if r.peek() != '[' && r.textOpener() == "" {
		command, err := r.beforeBar(start)
		if err != nil {
			return nil, false, err
		}
		if r.peek() != '[' && r.textOpener() == "" {
			return command, true, nil
		}
		items = append(items, command)
	}
	if bracket := r.offset; r.accept('[') {
		data, err := r.list(bracket, '[', false)
		if err != nil {
			return nil, false, err
		}
		items = append(items, data.Items...)
	}
	if r.textOpener() != "" {
		text, err := r.text()
		if err != nil {
			return nil, false, err
		}
		items = append(items, text...)
	}
	return r.node(Node{Shape: List, Items: items}, start), false, nil
}

// beforeBar reads a form. If that is a symbol or a number, a bar ends it.
func (r *Reader) beforeBar(start int) (*Node, error) {
	first := r.offset
	if c := r.peek(); isDelimiter(c) || c == '#' || c == '@' {
		return r.operand(start, "a command after `@`")
	}
	word := r.take(func(c rune) bool { return !isDelimiter(c) && c != '|' })
	return r.plainWord(word, first)
}

// barredForms reads |form ...|.
func (r *Reader) barredForms(start int) ([]*Node, error) {
	r.next()
	forms := []*Node{}
	for r.skipSpace(); !r.accept('|'); r.skipSpace() {
		n, err := r.beforeBar(start)
		if err != nil {
			return nil, err
		}
		forms = append(forms, n)
	}
	return forms, nil
}

// skipAtComment steps over @;{text}, or over @; with the rest of its line and the next line's indentation.
func (r *Reader) skipAtComment() error {
	if r.textOpener() != "" {
		_, err := r.text()
		return err
	}
	r.restOfLine()
	r.accept('\n')
	r.take(isBlank)
	return nil
}

func isBlank(c rune) bool { return c == ' ' || c == '\t' }

// textOpener is the {, |{ or |punctuation{ that comes next, or "".
func (r *Reader) textOpener() string {
	rest := r.file.Text[r.offset:]
	if strings.HasPrefix(rest, "{") {
		return "{"
	}
	if inside, barred := strings.CutPrefix(rest, "|"); barred {
		after := strings.TrimLeft(inside, "!\"#$%&'()*+,-./:;<=>?[]^_`|}~")
		if strings.HasPrefix(after, "{") {
			return rest[:len(rest)-len(after)+1]
		}
	}
	return ""
}

// mirrored is the closer for the opener of a text: |<{ ends with }>|.
func mirrored(opener string) string {
	const brackets = "()[]{}<>"
	closer := []byte(opener)
	slices.Reverse(closer)
	for i, c := range closer {
		if at := strings.IndexByte(brackets, c); at >= 0 {
			closer[i] = brackets[at^1]
		}
	}
	return string(closer)
}

// A textLine is one line of the text between braces.
type textLine struct {
	start  int // the offset of its first character after the indentation
	indent int
	items  []*Node
	// pending is the text since the last item, and from where it starts.
	pending []byte
	from    int
}

func (r *Reader) endRun(line *textLine) {
	if len(line.pending) > 0 {
		text := strings.ToValidUTF8(string(line.pending), "\uFFFD")
		line.items = append(line.items, r.atom(value.ImmutableString(text), line.from))
	}
	line.pending = line.pending[:0]
}

func (line *textLine) add(text string, offset int) {
	if len(line.pending) == 0 {
		line.from = offset
	}
	line.pending = append(line.pending, text...)
}

// width is the column after text that starts a line. A tab goes on to the next multiple of 8.
func width(text string) int {
	const tabStop = 8
	column := 0
	for _, c := range text {
		column++
		if c == '\t' {
			column = ints.RoundUp(column, tabStop)
		}
	}
	return column
}

// text reads from an opener to its closer. Braces within that must balance.
func (r *Reader) text() ([]*Node, error) {
	start, opener := r.offset, r.textOpener()
	closer, escape := mirrored(opener), strings.TrimSuffix(opener, "{")+"@"
	r.offset += len(opener)
	lines := []*textLine{{start: r.offset}}
	for open := 1; ; {
		line, at := lines[len(lines)-1], r.offset
		switch {
		case r.acceptText(closer):
			open--
			if open == 0 {
				r.endRun(line)
				return r.joinLines(lines), nil
			}
			line.add(closer, at)
		case r.acceptText(opener):
			open++
			line.add(opener, at)
		case r.acceptText(escape):
			if err := r.nestedForm(line, at); err != nil {
				return nil, err
			}
		case r.peek() == endOfText:
			return nil, r.unfinishedf(start, "missing closing `%s`", closer)
		default:
			blanks := r.take(isBlank)
			if r.accept('\n') { // Blanks at the end of a line are dropped.
				r.endRun(line)
				indent := width(r.take(isBlank))
				lines = append(lines, &textLine{start: r.offset, indent: indent})
				continue
			}
			if blanks == "" {
				r.next()
			}
			line.add(r.since(at), at)
		}
	}
}

func (r *Reader) nestedForm(line *textLine, start int) error {
	forms, joins, err := r.atExpression(start)
	switch {
	case err != nil:
		return err
	case joins:
		line.add(forms[0].Datum.Text(), start)
	case forms != nil:
		r.endRun(line)
		line.items = append(line.items, forms...)
	}
	return nil
}

// joinLines lists the items of lines with "\n" between them. An empty first or last line is dropped, and so is the
// indentation that all lines share.
func (r *Reader) joinLines(lines []*textLine) []*Node {
	isEmpty := func(line *textLine) bool { return len(line.items) == 0 }
	first := lines[0]
	if len(lines) == 1 {
		return first.items
	}
	before := r.file.Text[:first.start]
	first.indent = width(before[strings.LastIndexByte(before, '\n')+1:])
	margin := math.MaxInt
	for _, line := range lines {
		if !isEmpty(line) {
			margin = min(margin, line.indent)
		}
	}
	if slices.ContainsFunc(lines, func(line *textLine) bool { return !isEmpty(line) }) {
		if isEmpty(first) {
			lines = lines[1:]
		}
		if last := len(lines) - 1; isEmpty(lines[last]) {
			lines = lines[:last]
		}
	}
	var items []*Node
	for i, line := range lines {
		if i > 0 {
			items = append(items, r.atom(value.ImmutableString("\n"), line.start))
		}
		if line != first && !isEmpty(line) && line.indent > margin {
			items = append(items, r.atom(value.ImmutableString(strings.Repeat(" ", line.indent-margin)), line.start))
		}
		items = append(items, line.items...)
	}
	return items
}
