package prompt

import (
	"context"
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/editor"
	"github.com/clrepl/clrepl/stdlib/golang"
)

// IsGo reports whether path is named as a file of Go is.
func IsGo(path string) bool { return filepath.Ext(path) == ".go" }

func (s *Session) useGo(ctx context.Context, arg argument) error {
	if arg.text != "" {
		return s.evalGo(ctx, arg.line, arg.code)
	}
	s.inGo = true
	return nil
}

func (s *Session) useLisp(ctx context.Context, arg argument) error {
	if arg.text != "" {
		return s.evalForms(ctx, arg.line, arg.code)
	}
	s.inGo = false
	return nil
}

// feedGo is feed for Go. It reports whether the line was Go, and not a command.
func (s *Session) feedGo(ctx context.Context, number int, line string) (isGo bool, err error) {
	if isCommand(line) && golang.Finished(s.pendingGo) {
		return false, s.flush(ctx)
	}
	if s.pendingGo == "" {
		s.pendingLine = number
	}
	// An entry runs whole, since it may be a pasted file.
	if s.pendingGo += line; !s.inEntry && golang.Finished(s.pendingGo) {
		return true, s.flush(ctx)
	}
	return true, nil
}

func (s *Session) evalGo(ctx context.Context, line int, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	results, err := golang.Eval(ctx, s.Interp, s.source, line, text)
	if err != nil {
		return err
	}
	// An error among the results is shown here, but would stop a saved script.
	if !slices.ContainsFunc(results, isError) {
		err = s.noteCall("go", strings.TrimSpace(text))
	}
	if err != nil || len(results) == 0 {
		return err
	}
	shown := make([]string, len(results))
	for i, result := range results {
		if shown[i] = fmt.Sprint(result); s.interactive {
			const mostColumns = 2000
			shown[i] = console.Clip(shown[i], mostColumns)
		}
	}
	if s.interactive {
		s.Console.Out.EndLine()
	}
	_, err = fmt.Fprintln(s.Console.Out, strings.Join(shown, ", "))
	return err
}

func isError(result any) bool {
	_, ok := result.(error)
	return ok
}

// goLanguage is the editor.Language of Go and the commands.
type goLanguage struct{ lisp }

func (g goLanguage) Finished(text string) bool {
	if isCommand(text) {
		return g.lisp.Finished(text)
	}
	return golang.Finished(text)
}

// A goToken is a token of Go, and its bytes in the text.
type goToken struct {
	token.Token
	start, end int
}

// scanGo also reports whether text ends within a raw string or a comment.
func scanGo(text string) (tokens []goToken, open bool) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), func(_ token.Position, problem string) {
		open = open || problem == "raw string literal not terminated" || problem == "comment not terminated"
	}, scanner.ScanComments)
	for {
		pos, kind, literal := s.Scan()
		if kind == token.EOF {
			return tokens, open
		}
		tokens = append(tokens, goToken{kind, file.Offset(pos), min(file.Offset(pos)+len(literal), len(text))})
	}
}

func (goLanguage) Indent(above, line string) (string, bool) {
	tokens, open := scanGo(above)
	var openers []int // the line of each open bracket; those that share one share a level
	for _, t := range tokens {
		switch t.Token {
		case token.LBRACE, token.LPAREN, token.LBRACK:
			openers = append(openers, strings.LastIndexByte(above[:t.start], '\n'))
		case token.RBRACE, token.RPAREN, token.RBRACK:
			openers = openers[:max(len(openers)-1, 0)]
		}
	}
	levels := len(slices.Compact(openers))
	if strings.HasPrefix(strings.TrimSpace(line), "}") {
		levels = max(levels-1, 0)
	}
	return strings.Repeat("    ", levels), !open
}

func (g goLanguage) Paint(text string, cursor int) (spans []editor.Span) {
	if isCommand(text) {
		return g.lisp.Paint(text, cursor)
	}
	tokens, _ := scanGo(text)
	for _, t := range tokens {
		span := editor.Span{Start: t.start, End: t.end}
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

// Complete offers paths in a string, and otherwise the words of the entries so far.
func (g goLanguage) Complete(before string) (start int, candidates []string) {
	if isCommand(before) {
		return g.lisp.Complete(before)
	}
	if tokens, _ := scanGo(before); len(tokens) > 1 {
		// The last token is the semicolon that the scanner adds.
		if t := tokens[len(tokens)-2]; t.Token == token.STRING && t.end == len(before) {
			return g.completePath(before, t.start+1)
		}
	}
	isBreak := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '.' }
	start = len(strings.TrimRightFunc(before, func(c rune) bool { return !isBreak(c) }))
	if start == len(before) {
		return 0, nil
	}
	words := strings.FieldsFunc(before[:start], isBreak)
	for _, form := range g.journal.forms {
		words = append(words, strings.FieldsFunc(strings.ReplaceAll(form.text, `\n`, " "), isBreak)...)
	}
	return start, matching(before[start:], words)
}

func (goLanguage) Hint(string) (string, []editor.Span) { return "", nil }
