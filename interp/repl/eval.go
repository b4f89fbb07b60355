package repl

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

// promptSource is what errors call the entries that have no Source.
const promptSource = "repl"

// An Entry is text for a session to run.
type Entry struct {
	Text string
	// Source is what errors call the text, and Line is the line of it at which the text starts, by default 1. An
	// entry without a Source counts as typed at the prompt: those are called "repl", and their lines are counted on
	// from one to the next.
	Source string
	Line   int
}

// Eval runs the forms and commands of an entry in order, and shows each [Result]. It stops at the first error, which
// is as for [Session.Do]. If the text ends within a form, that error is [interp.ErrIncomplete].
func (s *Session) Eval(ctx context.Context, entry Entry) error {
	return s.Do(ctx, func(ctx context.Context) error {
		if entry.Source == "" {
			return s.evalTyped(ctx, entry.Text)
		}
		return s.evalEntry(ctx, entry)
	})
}

func (s *Session) evalTyped(ctx context.Context, text string) error {
	text = strings.TrimRight(text, "\n")
	if s.config.OnEntry != nil {
		s.config.OnEntry(text)
	}
	if s.hasEditor() && s.isFirstAttempt(strings.TrimSpace(text)) {
		console.Note(s.stdout, "type ,help for help, and ,quit or Ctrl-D to leave")
		return nil
	}
	if !lisptext.IsCommand(text) {
		s.lastEntry = text
	}
	entry := Entry{Text: text, Source: promptSource, Line: s.lines + 1}
	s.lines += strings.Count(text, "\n") + 1
	return s.evalEntry(ctx, entry)
}

// hasEditor reports whether the entries come from a line editor. Otherwise a program may be reading the results.
func (s *Session) hasEditor() bool {
	input, isConsole := s.config.Stdin.(*console.Input)
	return isConsole && input.Console().CanEdit()
}

// isFirstAttempt recognises the words that people try first at a strange prompt, unless they have defined them.
func (s *Session) isFirstAttempt(text string) bool {
	word := strings.TrimSuffix(text, "()")
	if word != "exit" && word != "quit" && word != "help" {
		return false
	}
	_, isBound := s.in.Lookup(word)
	help, _ := s.in.Help(word)
	return !isBound || word == "exit" && help.Module != ""
}

func (s *Session) evalEntry(ctx context.Context, entry Entry) error {
	s.source = entry.Source
	s.journal.expect(s.in, entry.Text)
	parts := s.newSplitter(func(p part) error {
		piece := Entry{Text: p.text, Source: entry.Source, Line: max(entry.Line, 1) + p.linesBefore}
		switch p.kind {
		case commandPart:
			return s.runCommand(ctx, piece)
		case goPart:
			return s.evalGo(ctx, piece)
		}
		return s.evalForms(ctx, piece)
	})
	if err := parts.add(entry.Text); err != nil {
		return err
	}
	return parts.flush()
}

func (s *Session) evalForms(ctx context.Context, code Entry) error {
	return s.in.EvalEach(ctx, code.Source, code.Line, code.Text, s.accept)
}

// accept records a form that succeeded, and shows its results.
func (s *Session) accept(form string, result interp.Value) error {
	s.journal.record(s.in, form, result.Results())
	last := lastShownOf(s.in)
	shown := last.value
	last.value = interp.Void
	for _, v := range result.Results() {
		if v == interp.Void || v == shown && !s.printsWhole {
			continue
		}
		if err := s.showValue(v); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) showValue(v interp.Value) error {
	_, isDisplay := s.stdout.(Display)
	if s.printsWhole && !isDisplay {
		// The whole of a value may be long, so it is not gathered first.
		if err := s.in.Print(s.stdout, v, 0); err != nil {
			return err
		}
		_, err := io.WriteString(s.stdout, "\n")
		return err
	}
	width := 0
	if !s.printsWhole {
		if err := s.awaitValue(v); err != nil {
			return err
		}
		console.EndLine(s.stdout)
		width = console.ScreenOf(s.stdout).Columns
	}
	var text strings.Builder
	if err := s.in.Print(&text, v, width); err != nil {
		return err
	}
	return Show(s.stdout, Result{Value: v, Text: text.String()})
}

// awaitValue lets the output of the kernels that made v come before it.
func (s *Session) awaitValue(v interp.Value) error {
	if s.device.Device == nil || s.device.IsEvent(v) {
		return nil
	}
	return s.device.await(s.in.Context(), s.journal.lastEffect())
}

// noteCall records that a command did what the procedure of this name does with a string.
func (s *Session) noteCall(name, text string) error {
	var literal strings.Builder
	if err := s.in.Print(&literal, interp.String(text), 0); err != nil {
		return err
	}
	s.journal.note(fmt.Sprintf("(%s %s)", name, &literal))
	return nil
}
