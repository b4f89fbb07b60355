package syntax

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Reader reads the forms of one file in turn.
type Reader struct {
	// OnText, if set, is told of each string, byte string and here string whose lines are those of
	// the source, with the position of its first character.
	OnText func(text string, pos source.Pos)

	scanner
	lang    string
	langPos source.Pos
	atExp   bool // whether the language is wrapped in at-exp
	depth   int
	repeats int     // items that vector literals have left out
	items   []*Node // of all the lists that are open
	nodes   []Node  // spare, allocated together
	// The first line of this form that is indented as if a list had ended, and that list's bracket.
	outdented, outdentedFrom int
}

// NewReader starts to read file, after its #lang line if it has one.
func NewReader(file *source.File) *Reader {
	r := &Reader{scanner: scanner{file: file}}
	r.readLang()
	return r
}

// Lang is the language that the file's #lang line names, after any at-exp, or "".
func (r *Reader) Lang() (name string, pos source.Pos) { return r.lang, r.langPos }

// Next reads a form. Its error is io.EOF after the last, and of type exn.ReadEOF where the text
// ends within a form.
func (r *Reader) Next() (*Node, error) {
	r.depth, r.items, r.outdented = 0, r.items[:0], 0
	t, err := r.token()
	switch {
	case err != nil:
		return nil, err
	case t.mark == endOfText:
		return nil, io.EOF
	case t.node == nil:
		return nil, r.misplaced(t)
	}
	return t.node, nil
}

// All reads the forms that are left.
func (r *Reader) All() ([]*Node, error) {
	var forms []*Node
	for {
		form, err := r.Next()
		if errors.Is(err, io.EOF) {
			return forms, nil
		} else if err != nil {
			return nil, err
		}
		forms = append(forms, form)
	}
}

// ReadDatum takes one datum from in and nothing after it, as read does. At the end it gives value.EOF.
func ReadDatum(in io.RuneScanner) (value.Value, error) {
	r := &Reader{scanner: scanner{file: &source.File{}, stream: in}}
	n, err := r.Next()
	switch streamErr := r.release(); {
	case streamErr != nil:
		return value.Void, streamErr
	case errors.Is(err, io.EOF):
		return value.EOF, nil
	case err != nil:
		return value.Void, err
	}
	return n.Value(), nil
}

// Offset is where in the file the last form ended.
func (r *Reader) Offset() int { return r.offset }

func (r *Reader) readLang() {
	for {
		r.skipSpace()
		start := r.offset
		if !r.accept('#') {
			return
		}
		if skipped, err := r.skipHashComment(start); skipped && err == nil {
			continue
		}
		r.offset = start
		if word := r.restOfWord(); word == "#lang" {
			r.readLangName()
			if r.lang == "at-exp" {
				r.atExp = true
				r.readLangName()
			}
		} else if name, short := strings.CutPrefix(word, "#!"); short {
			r.lang, r.langPos = name, r.pos(start+len("#!"))
		}
		if r.lang == "" {
			r.offset, r.langPos = start, source.Pos{}
		}
		return
	}
}

func (r *Reader) readLangName() {
	r.take(func(c rune) bool { return c != '\n' && isSpace(c) })
	r.langPos = r.pos(r.offset)
	r.lang = r.restOfWord()
}

// A token is a whole form, or else a mark: a closing bracket, a dot or endOfText.
type token struct {
	node  *Node
	mark  rune
	start int
}

func (r *Reader) token() (token, error) {
	for {
		r.skipSpace()
		t := token{start: r.offset}
		var err error
		switch c := r.next(); c {
		case endOfText, ')', ']', '}':
			t.mark = c
		case '(', '[', '{':
			t.node, err = r.list(t.start, c, true)
		case '\'', '`', ',':
			t.node, err = r.quoted(t.start, c, "quote")
		case '"':
			t.node, err = r.stringLiteral(t.start)
		case '#':
			if skipped, err := r.skipHashComment(t.start); err != nil {
				return t, err
			} else if skipped {
				continue
			}
			t.node, err = r.hashForm(t.start)
		default:
			if c == '@' && r.atExp {
				t.node, err = r.atForm(t.start)
				if t.node == nil && err == nil {
					continue // It was a comment.
				}
			} else if c == '.' && isDelimiter(r.peek()) {
				t.mark = c
			} else {
				t.node, err = r.symbolOrNumber(t.start, c)
			}
		}
		return t, err
	}
}

func (r *Reader) misplaced(t token) error {
	if t.mark == '.' {
		return r.errorf(t.start, "illegal use of `.`")
	}
	return r.errorf(t.start, "unexpected `%c`", t.mark)
}

func (r *Reader) skipSpace() {
	for r.take(isSpace); r.peek() == ';'; r.take(isSpace) {
		r.restOfLine()
	}
}

// skipHashComment steps over the comment, if it is one, that starts with the # just read.
func (r *Reader) skipHashComment(start int) (skipped bool, err error) {
	switch {
	case r.accept(';'):
		_, err = r.operand(start, "a commented-out element for `#;`")
		return true, err
	case r.accept('|'):
		for open := 1; open > 0; {
			switch c := r.next(); {
			case c == endOfText:
				return true, r.unfinishedf(start, "end of file in `#|` comment")
			case c == '|' && r.accept('#'):
				open--
			case c == '#' && r.accept('|'):
				open++
			}
		}
		return true, nil
	case r.accept('!'):
		if c := r.peek(); c != '/' && c != ' ' {
			return false, r.misplacedLang(start)
		}
		for strings.HasSuffix(r.restOfLine(), `\`) {
			r.next()
		}
		return true, nil
	}
	return false, nil
}

func (r *Reader) misplacedLang(start int) error {
	return r.errorf(start, "`#lang` not enabled\n  possible reason: it must come first in a file, once, and be followed by a language's name")
}

func (r *Reader) descend(start int) error {
	if r.depth++; r.depth > MaxNesting {
		return r.errorf(start, "forms are nested more than %d deep", MaxNesting)
	}
	return nil
}

// operand reads the form that must follow the prefix at start.
func (r *Reader) operand(start int, expected string) (*Node, error) {
	if err := r.descend(start); err != nil {
		return nil, err
	}
	t, err := r.token()
	r.depth--
	switch {
	case err != nil:
		return nil, err
	case t.mark == endOfText:
		return nil, r.unfinishedf(start, "expected %s, found end-of-file", expected)
	case t.node == nil:
		return nil, r.misplaced(t)
	}
	return t.node, nil
}

// quoted reads 'x, `x, ,x and ,@x. With family "syntax" it reads those that start with #.
func (r *Reader) quoted(start int, mark rune, family string) (*Node, error) {
	name := family
	switch {
	case mark == '`':
		name = "quasi" + family
	case mark == ',' && r.accept('@'):
		name = "un" + family + "-splicing"
	case mark == ',':
		name = "un" + family
	}
	n, err := r.operand(start, "an element for quoting \""+r.since(start)+"\"")
	if err != nil {
		return nil, err
	}
	return r.node(Node{Shape: List, Items: []*Node{r.atom(value.Symbol(name), start), n}}, start), nil
}

func (r *Reader) node(n Node, start int) *Node {
	if len(r.nodes) == 0 {
		const largestBatch = 32
		r.nodes = make([]Node, min(r.offset/8+1, largestBatch))
	}
	made := &r.nodes[0]
	r.nodes = r.nodes[1:]
	*made = n
	made.Pos = r.pos(start)
	return made
}

func (r *Reader) atom(datum value.Value, start int) *Node { return r.node(Node{Datum: datum}, start) }

func closerOf(opener rune) rune {
	if opener == '(' {
		return ')'
	}
	return opener + 2
}

// list reads what follows an opening bracket.
func (r *Reader) list(start int, opener rune, dotsAllowed bool) (*Node, error) {
	if err := r.descend(start); err != nil {
		return nil, err
	}
	base := len(r.items)
	var dots []token
	var dotPlaces []int // how many items came before each
	for {
		t, err := r.token()
		switch {
		case err != nil:
			return nil, err
		case t.node != nil:
			r.noteIndentation(start, t.start)
			r.items = append(r.items, t.node)
		case t.mark == '.':
			place := len(r.items) - base
			if !dotsAllowed || place == 0 || len(dots) == 2 || len(dots) == 1 && place != dotPlaces[0]+1 {
				return nil, r.misplaced(t)
			}
			dots, dotPlaces = append(dots, t), append(dotPlaces, place)
		case t.mark != closerOf(opener):
			return nil, r.unclosed(start, opener, t)
		default:
			items := slices.Clone(r.items[base:])
			r.items = r.items[:base]
			r.depth--
			switch {
			case len(dots) == 0:
				return r.node(Node{Shape: List, Items: items}, start), nil
			case len(dots) == 1 && len(items) == dotPlaces[0]+1:
				return NewList(items[:dotPlaces[0]], items[dotPlaces[0]], r.pos(start)), nil
			case len(dots) == 2 && len(items) > dotPlaces[1]:
				operator := items[dotPlaces[0]]
				copy(items[1:], items[:dotPlaces[0]])
				items[0] = operator
				return NewList(items, nil, r.pos(start)), nil
			}
			return nil, r.misplaced(dots[len(dots)-1])
		}
	}
}

// noteIndentation remembers an item that starts a line no further right than its list's bracket.
func (r *Reader) noteIndentation(bracket, item int) {
	if r.outdented > 0 {
		return
	}
	text := r.file.Text
	before := strings.TrimRight(text[:item], " \t")
	indent := item - len(before)
	if strings.HasSuffix(before, "\n") && indent <= bracket && !strings.Contains(text[bracket-indent:bracket], "\n") {
		r.outdented, r.outdentedFrom = item, bracket
	}
}

func (r *Reader) unclosed(start int, opener rune, found token) error {
	expected := fmt.Sprintf("expected a `%c` to close `%c`", closerOf(opener), opener)
	var hint string
	if r.outdented > start && r.stream == nil {
		text := r.file.Text[r.outdentedFrom:]
		suspect := rune(text[strings.IndexAny(text, "([{")])
		hint = fmt.Sprintf("\n  possible cause: indentation suggests a missing `%c` before line %d, for the `%c` on line %d",
			closerOf(suspect), r.line(r.outdented), suspect, r.line(r.outdentedFrom))
	}
	if found.mark == endOfText {
		return r.unfinishedf(start, "%s%s", expected, hint)
	}
	line, column := r.pos(found.start).LineColumn()
	return r.errorf(start, "%s, found instead `%c` at line %d, column %d%s", expected, found.mark, line, column, hint)
}
