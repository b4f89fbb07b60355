package repl

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl/internal/gotext"
)

// Go is how a session runs Go. The functions of package stdlib/golang with the same names fit, and all are required.
type Go struct {
	Eval     func(ctx context.Context, in *interp.Interp, name string, line int, src string) ([]any, error)
	Load     func(ctx context.Context, in *interp.Interp, path string) error
	Finished func(src string) bool
}

// The names of the languages, and of the commands that switch to them.
const (
	lispName = "lisp"
	goName   = "go"
)

// Language is "lisp", or "go" after the command ,go.
func (s *Session) Language() string {
	if s.inGo {
		return goName
	}
	return lispName
}

func (s *Session) useGo(ctx context.Context, arg Entry, _ io.Writer) error {
	if word(arg) != "" {
		return s.evalGo(ctx, arg)
	}
	s.inGo = true
	return nil
}

func (s *Session) useLisp(ctx context.Context, arg Entry, _ io.Writer) error {
	if word(arg) != "" {
		return s.evalForms(ctx, arg)
	}
	s.inGo = false
	return nil
}

func (s *Session) evalGo(ctx context.Context, code Entry) error {
	if word(code) == "" {
		return nil
	}
	results, err := s.config.Go.Eval(ctx, s.in, code.Source, code.Line, code.Text)
	if err != nil {
		return err
	}
	// An error among the results is shown here, but would stop a saved script.
	if !slices.ContainsFunc(results, isError) {
		err = s.noteCall("go", word(code))
	}
	if err != nil || len(results) == 0 {
		return err
	}
	return s.showGoResults(results)
}

func isError(result any) bool {
	_, ok := result.(error)
	return ok
}

func (s *Session) showGoResults(results []any) error {
	const mostColumns = 2000 // That is about a screenful.
	shown := make([]string, len(results))
	for i, result := range results {
		shown[i] = fmt.Sprint(result)
		if !s.printsWhole {
			shown[i] = console.Clip(shown[i], mostColumns)
		}
	}
	if !s.printsWhole {
		console.EndLine(s.stdout)
	}
	return Show(s.stdout, Result{Value: interp.Void, Go: results, Text: strings.Join(shown, ", ")})
}

// completeGo offers paths in a string, and otherwise the words of the entries so far.
func (s *Session) completeGo(before string) (start int, candidates []string) {
	if quote, ok := gotext.LastString(before); ok {
		return s.completePath(before, quote+1)
	}
	inWord := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' || c == '.' }
	wordsOf := func(text string) []string { return strings.FieldsFunc(text, func(c rune) bool { return !inWord(c) }) }
	start = len(strings.TrimRightFunc(before, inWord))
	if start == len(before) {
		return start, nil
	}
	words := wordsOf(before[:start])
	for _, form := range s.journal.forms {
		words = append(words, wordsOf(strings.ReplaceAll(form.text, `\n`, " "))...)
	}
	return start, matching(before[start:], words)
}
