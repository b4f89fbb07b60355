package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/editor"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/history"
	"github.com/clrepl/clrepl/internal/userdir"
	"github.com/clrepl/clrepl/interp"
)

// Greet says how to begin.
func (s *Session) Greet(version string) {
	out := s.promptOutput()
	fmt.Fprintf(out, "%s %s. Type ,help for help and ,devices for your devices. Ctrl-D leaves.\n", out.Paint(console.Bold, "clrepl"), version)
	fmt.Fprintln(out, "Try (array-range 'float 5) for an array on a device. Tab completes names.")
}

// promptOutput keeps prompts out of output that is being collected.
func (s *Session) promptOutput() *console.Output {
	if s.Console.Out.IsTerminal {
		return s.Console.Out
	}
	return s.Console.Err
}

// StartUp runs the user's start-up file, if there is one. Its error is a request to leave.
func (s *Session) StartUp(ctx context.Context) error {
	path, err := userdir.Config("init.clscript")
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil
	}
	return s.Attempt(ctx, func(ctx context.Context) error { return s.Load(ctx, path) })
}

// Attempt does work that Ctrl-C or the timeout can stop, and shows how it failed. Its own error is
// a request to leave.
func (s *Session) Attempt(ctx context.Context, work func(context.Context) error) error {
	ctx, done := s.Console.Interruptible(ctx)
	defer done()
	ctx, cancel := WithTimeout(ctx, s.Timeout)
	defer cancel()
	s.report(s.lateCrash())
	s.formsBefore = len(s.journal.forms)
	err := work(ctx)
	if err == nil && ctx.Err() == nil { // time in an editor can outlast ctx, and that is no failure
		if err = s.awaitDevice(ctx); err == nil {
			_, err = s.Interp.Eval(ctx, s.source, "") // for the callbacks that are due
		}
	}
	if _, exited := Exited(err); exited {
		return err
	}
	if errors.As(context.Cause(ctx), new(console.Terminated)) {
		return context.Cause(ctx)
	}
	s.report(console.WithCause(ctx, err))
	if err != nil && ctx.Err() != nil {
		s.stopKernels()
	}
	if errors.Is(err, opencl.ErrCrashed) || ctx.Err() != nil {
		s.abandonWait()
	}
	return nil
}

// report shows err, if there is one, and keeps it for ,trace unless it is only a slip in a command.
func (s *Session) report(err error) {
	if e, ok := errors.AsType[*interp.Error](err); ok {
		if err = s.abridge(e); e.Pos.IsValid() || len(e.Trace) > 0 {
			s.lastError = e
		}
	}
	if err != nil {
		s.Console.Report(err)
	}
}

// abridge leaves to ,trace the last frame where that is only the entry itself.
func (s *Session) abridge(e *interp.Error) *interp.Error {
	short := *e
	if last := len(e.Trace) - 1; last >= 0 && e.Omitted == 0 && e.Trace[last].Pos.File() == s.source && e.Trace[last].Name == "top level" {
		short.Trace = slices.Clone(e.Trace[:last])
	}
	return &short
}

// Interact runs entries until the input ends, or one asks to leave. An error does not end it.
func (s *Session) Interact(ctx context.Context) error {
	s.interactive, s.source = true, "repl"
	defer s.runtime().Interrupt() // no one is left to want what is still running
	if s.Console.CanEdit() {
		return s.interactWithEditor(ctx)
	}
	return s.interactPlainly(ctx)
}

func (s *Session) interactWithEditor(ctx context.Context) error {
	path, historyErr := userdir.State("history")
	var entries []string
	if historyErr == nil {
		entries, historyErr = history.File(path).Load()
	}
	if errors.Is(historyErr, history.ErrSetAside) {
		s.Console.Report(historyErr)
		historyErr = nil
	}
	warn := func() {
		if historyErr != nil {
			s.Console.Report(fmt.Errorf("history will not be saved: %w", historyErr))
		}
	}
	warn()
	e, err := editor.New(s.Console, entries)
	if err != nil {
		return err
	}
	s.remember = func(entry string) {
		if e.Remember(entry) && historyErr == nil {
			historyErr = history.File(path).Add(entry)
			warn()
		}
	}
	for {
		entry, err := e.Read(s.prompt(), s.language())
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, editor.ErrCleared):
			if entry == "" {
				s.stopKernels()
			}
		case err != nil:
			return err
		case strings.TrimSpace(entry) != "":
			if err := s.Attempt(ctx, func(ctx context.Context) error { return s.runEntry(ctx, entry) }); err != nil {
				return err
			}
		}
	}
}

func (s *Session) prompt() string {
	if s.inGo {
		return "go> "
	}
	return "> "
}

func (s *Session) language() editor.Language {
	if s.inGo {
		return goLanguage{lisp{s}}
	}
	return lisp{s}
}

// runEntry runs what the user wrote at the prompt, or in an editor.
func (s *Session) runEntry(ctx context.Context, entry string) error {
	entry = strings.TrimRight(entry, "\n")
	s.remember(entry)
	if advice := s.adviceOn(strings.TrimSpace(entry)); advice != "" {
		s.say("%s", advice)
		return nil
	} else if !isCommand(entry) {
		s.lastEntry = entry
	}
	first := s.lines + 1
	s.lines += strings.Count(entry, "\n") + 1
	return s.enter(ctx, first, entry)
}

// adviceOn answers the words that people try first at a strange prompt, unless they have defined them.
func (s *Session) adviceOn(entry string) string {
	word := strings.TrimSuffix(entry, "()")
	if word != "exit" && word != "quit" && word != "help" {
		return ""
	} else if v, isBound := s.Interp.Lookup(word); isBound && v.String() != "#<procedure:exit>" {
		return ""
	}
	return "type ,help for help, and ,quit or Ctrl-D to leave"
}

// interactPlainly writes nothing but prompts and results, so that another program can drive it.
func (s *Session) interactPlainly(ctx context.Context) error {
	out := s.promptOutput()
	for {
		if s.idle() {
			if out.IsTerminal {
				out.EndLine()
			}
			if err := out.Prompt(s.prompt()); err != nil {
				return err
			}
		}
		reading, done := s.Console.Interruptible(ctx)
		line, err := s.Console.In.ReadLine(reading)
		done()
		switch {
		case errors.Is(err, io.EOF):
			fmt.Fprintln(out)
			return s.Attempt(ctx, s.flush)
		case errors.Is(err, console.ErrInterrupted):
			if s.idle() {
				s.stopKernels()
			}
			s.discard()
			continue
		case err != nil:
			return err
		}
		s.lines++
		if err := s.Attempt(ctx, func(ctx context.Context) error {
			if err := s.feed(ctx, s.lines, line); err != nil || !s.inModule {
				return err
			}
			return s.flush(ctx) // there is no end of the module to wait for
		}); err != nil {
			return err
		}
	}
}
