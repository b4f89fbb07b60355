// Package prompt evaluates what a user enters, at a terminal or through a pipe: forms, and
// commands that start with a comma.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

// Config is what a Session works with.
type Config struct {
	Interp  *interp.Interp
	Modules []*interp.Module // of Interp
	Console *console.Console
	// Timeout, if not zero, bounds each entry of Interact.
	Timeout time.Duration
}

// A Session is what the prompt remembers from one entry to the next.
type Session struct {
	Config
	interactive bool
	source      string // what errors call the input

	pending     *lisptext.Gatherer // lines that are not yet whole forms
	pendingLine int
	pendingGo   string
	inGo        bool
	inEntry     bool // whether the lines are those of a text that is all there
	inModule    bool // whether they began with #lang, and so need all the rest

	deviceWait  chan error   // gets the outcome of work that is still on a device
	queuedBy    *journalForm // of that work, if it is known
	formsBefore int          // in the journal, when the entry began

	journal   journal
	lastError *interp.Error
	lastEntry string
	lastSaved string
	lines     int                // entered so far
	remember  func(entry string) // in the history
}

// New makes a session.
func New(config Config) *Session {
	return &Session{Config: config, pending: new(lisptext.Gatherer), remember: func(string) {}}
}

// Eval runs text, which errors call name, and prints its values. It stops at the first error.
func (s *Session) Eval(ctx context.Context, name, text string) error {
	s.source = name
	return s.enter(ctx, 1, text)
}

// Pipe is Eval for standard input. Each form runs when it has arrived, and can read the lines after it.
func (s *Session) Pipe(ctx context.Context) error {
	s.source = "stdin"
	in := s.Console.In
	if start, err := in.Peek(ctx); err == nil && strings.Contains(string(start[:min(len(start), 4)]), "\x00") {
		// Text in UTF-16 or UTF-32 cannot be split at newline bytes, so it is decoded whole.
		text, err := io.ReadAll(io.LimitReader(in, console.MaxText))
		if err != nil {
			return err
		}
		s.journal.expect(s.Interp, string(text))
		return s.evalForms(ctx, 1, string(text))
	}
	for {
		number := in.Lines() + 1
		line, err := in.ReadLine(ctx)
		if errors.Is(err, io.EOF) {
			return s.flush(ctx)
		} else if err == nil {
			err = s.feed(ctx, number, line)
		}
		if err != nil {
			return err
		}
	}
}

// enter runs text that starts at this line.
func (s *Session) enter(ctx context.Context, number int, text string) error {
	defer func(was bool) { s.inEntry = was }(s.inEntry)
	s.inEntry = true
	for line := range strings.Lines(text) {
		if err := s.feed(ctx, number, line); err != nil {
			return err
		}
		number++
	}
	return s.flush(ctx)
}

// feed takes the line of this number, and runs what that completes.
func (s *Session) feed(ctx context.Context, number int, line string) error {
	s.journal.expect(s.Interp, line)
	if s.inGo && s.pending.Blank() {
		if isGo, err := s.feedGo(ctx, number, line); isGo || err != nil {
			return err
		}
	}
	if s.pending.Blank() {
		s.inModule = lisptext.IsModule(line)
		if name, _, ok := splitCommand(line); ok {
			s.discard()
			if !takesCode(name) {
				return s.command(ctx, number, line)
			}
		}
	}
	if s.pending.String() == "" {
		s.pendingLine = number
	}
	s.pending.Add(line)
	text := s.pending.String()
	switch {
	case len(text) > console.MaxText:
		s.discard()
		return console.ErrTooLong
	case s.inModule || s.pending.Blank() || !s.pending.Finished():
		return nil
	}
	// The reader has the last word on whether more is needed.
	waiting := s.pending
	err := s.flush(ctx)
	if errors.Is(err, interp.ErrIncomplete) {
		s.pending = waiting
		return nil
	}
	return err
}

func (s *Session) discard() { s.pending, s.pendingGo, s.inModule = new(lisptext.Gatherer), "", false }

// idle reports whether nothing waits for more lines.
func (s *Session) idle() bool { return s.pending.Blank() && s.pendingGo == "" }

// flush runs the pending lines as they are.
func (s *Session) flush(ctx context.Context) error {
	text, goText := s.pending.String(), s.pendingGo
	s.discard()
	if goText != "" {
		return s.evalGo(ctx, s.pendingLine, goText)
	} else if isCommand(text) {
		return s.command(ctx, s.pendingLine, text)
	} else if text == "" {
		return nil
	}
	return s.evalForms(ctx, s.pendingLine, text)
}

func (s *Session) evalForms(ctx context.Context, line int, text string) error {
	return s.Interp.EvalEach(ctx, s.source, line, text, s.accept)
}

// accept prints and records the result of a form.
func (s *Session) accept(form string, result interp.Value) error {
	s.journal.record(s.Interp, form, result.Results())
	for _, v := range result.Results() {
		if v == interp.Void {
			continue
		}
		if err := s.print(v); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) print(v interp.Value) error {
	out, width := s.Console.Out, 0
	if s.interactive {
		if _, isEvent := v.Object().(*opencl.Event); !isEvent {
			if err := s.awaitDevice(s.Interp.Context()); err != nil {
				return err
			}
		}
		out.EndLine()
		width = out.Width()
	}
	if err := s.Interp.Print(out, v, width); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out)
	return err
}

// ErrQuit is the error with which ,quit ends a session.
var ErrQuit = errors.New("quit")

// Exited reports whether err is a request to leave, and with what status.
func Exited(err error) (status int, exited bool) {
	if e, ok := errors.AsType[*interp.Error](err); ok {
		return e.ExitStatus()
	}
	return 0, errors.Is(err, ErrQuit)
}

// WithTimeout is context.WithTimeout with a cause for people. Zero is no limit.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s", limit))
}
