package prompt

import (
	"regexp"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/editor"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/signature"
)

// lisp is the editor.Language of Lisp and the commands.
type lisp struct{ *Session }

func (lisp) Finished(text string) bool {
	var g lisptext.Gatherer
	for line := range strings.Lines(text) {
		if name, _, ok := splitCommand(line); !ok || !g.Finished() || takesCode(name) {
			g.Add(line)
		}
	}
	return g.Finished()
}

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
	c, ok := l.callAt(before, false)
	if !ok {
		return "", nil
	}
	if declaration, isKernel := strings.CutPrefix(c.help.Doc, "#<kernel "); isKernel && c.current.Keyword == "" {
		return kernelHint(console.Wrap(strings.TrimSuffix(declaration, ">"), 0, l.Console.Out.Width()-1), c.position)
	}
	sig, width := c.help.Sig, l.Console.Out.Width()-1
	shorten := func(text string) string { return text }
	if console.TextWidth(sig) > width {
		types := regexp.MustCompile(`([^\s#\[(]):[^\s\])=]+`)
		head := strings.IndexByte(sig+" ", ' ') // a colon in the procedure's name is no type's
		shorten = func(text string) string {
			return text[:min(head, len(text))] + types.ReplaceAllString(text[min(head, len(text)):], "$1")
		}
	}
	hint := console.Wrap(shorten(sig), 0, width) // which keeps offsets, as single spaces become newlines
	return hint, []editor.Span{{End: len(hint), Style: console.Faint},
		{Start: len(shorten(sig[:c.current.Start])), End: len(shorten(sig[:c.current.End])), Style: console.Bold}}
}

// kernelHint marks the parameter at this position in a declaration, in Lisp or in C.
func kernelHint(declaration string, position int) (string, []editor.Span) {
	spans := []editor.Span{{End: len(declaration), Style: console.Faint}}
	if strings.HasPrefix(declaration, "(") {
		if params := signature.Parse(declaration).Params; position < len(params) {
			spans = append(spans, editor.Span{Start: params[position].Start, End: params[position].End, Style: console.Bold})
		}
		return declaration, spans
	}
	start := strings.IndexByte(declaration, '(') + 1
	for i, param := range strings.Split(strings.TrimSuffix(declaration[start:], ")"), ",") {
		if i == position {
			spans = append(spans, editor.Span{Start: start, End: start + len(param), Style: console.Bold})
		}
		start += len(param) + 1
	}
	return declaration, spans
}
