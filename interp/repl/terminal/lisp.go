package terminal

import (
	"regexp"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal/internal/editor"
)

// lisp is the editor.Language of Lisp and the commands.
type lisp struct{ *Terminal }

func (l lisp) Finished(text string) bool { return l.session.Check(text) != repl.Incomplete }

func (l lisp) Complete(before string) (int, []string) { return l.session.Complete(before) }

func (lisp) Indent(above, _ string) (string, bool) {
	if tokens := lisptext.Scan(above); len(tokens) > 0 && tokens[len(tokens)-1].Awaits != "" {
		return "", false
	}
	return strings.Repeat(" ", lisptext.Indent(above)), true
}

func (lisp) Paint(text string, cursor int) (spans []editor.Span) {
	styles := map[lisptext.Kind]console.Style{lisptext.Literal: console.Cyan, lisptext.Keyword: console.Yellow,
		lisptext.String: console.Green, lisptext.HereString: console.Green, lisptext.Comment: console.Faint}
	tokens := lisptext.Scan(text)
	partner := -1
	for i, t := range tokens {
		style := styles[t.Kind]
		if t.Kind == lisptext.Name && i > 0 && tokens[i-1].End == t.Start {
			switch previous := text[t.Start-1]; {
			case previous == '\'':
				style, t.Start = console.Cyan, t.Start-1
			case previous == '(' && lisptext.IsForm(text[t.Start:t.End]), previous == ',' && i == 1:
				style = console.Magenta
			}
		}
		if style != "" {
			spans = append(spans, editor.Span{Start: t.Start, End: t.End, Style: style})
		}
		if t.Kind == lisptext.Close && t.End == cursor || partner < 0 && t.Start == cursor {
			partner = lisptext.Partner(tokens, t.Start)
		}
	}
	if partner >= 0 {
		spans = append(spans, editor.Span{Start: partner, End: partner + 1, Style: console.Inverse})
	}
	return spans
}

// Hint is the signature of the call being typed, with the current parameter marked.
func (l lisp) Hint(before string) (string, []editor.Span) {
	hint, ok := l.session.Hint(before)
	if !ok {
		return "", nil
	}
	width := l.console.Out.Width() - 1
	if console.TextWidth(hint.Signature) > width {
		hint = withoutTypes(hint)
	}
	text := console.Wrap(hint.Signature, 0, width) // This keeps the offsets, as single spaces become newlines.
	return text, []editor.Span{
		{End: len(text), Style: console.Faint},
		{Start: hint.Start, End: hint.End, Style: console.Bold},
	}
}

// withoutTypes shortens a hint by the types of its parameters.
func withoutTypes(hint repl.Hint) repl.Hint {
	types := regexp.MustCompile(`([^\s#\[(]):[^\s\])=]+`)
	sig := hint.Signature
	nameEnd := strings.IndexByte(sig+" ", ' ') // A colon in the procedure's name is no type's.
	shorten := func(end int) string {
		head := min(nameEnd, end)
		return sig[:head] + types.ReplaceAllString(sig[head:end], "$1")
	}
	return repl.Hint{Signature: shorten(len(sig)), Start: len(shorten(hint.Start)), End: len(shorten(hint.End))}
}
