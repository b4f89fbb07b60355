package terminal

import (
	"go/token"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp/repl/internal/gotext"
	"github.com/clrepl/clrepl/interp/repl/terminal/internal/editor"
)

// goLanguage is the editor.Language of Go and the commands. What the session answers is the same as for Lisp.
type goLanguage struct{ lisp }

func (goLanguage) Indent(above, line string) (string, bool) { return gotext.Indent(above, line) }

func (g goLanguage) Paint(text string, cursor int) (spans []editor.Span) {
	if lisptext.IsCommand(text) {
		return g.lisp.Paint(text, cursor)
	}
	tokens, _ := gotext.Scan(text)
	for _, t := range tokens {
		span := editor.Span{Start: t.Start, End: t.End}
		switch {
		case t.IsKeyword():
			span.Style = console.Magenta
		case t.Token == token.STRING:
			span.Style = console.Green
		case t.Token == token.COMMENT:
			span.Style = console.Faint
		case t.IsLiteral() && t.Token != token.IDENT:
			span.Style = console.Cyan
		}
		spans = append(spans, span)
	}
	return spans
}
