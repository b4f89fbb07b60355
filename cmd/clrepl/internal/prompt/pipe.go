package prompt

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/text"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

const pipeSource = "stdin"

// Pipe runs standard input until the first error. Each form runs when it has arrived, and can read the lines after it.
func Pipe(ctx context.Context, s *repl.Session, in *console.Input) error {
	if isWide(ctx, in) {
		data, err := io.ReadAll(io.LimitReader(in, console.MaxText+1))
		if err != nil {
			return err
		}
		if len(data) > console.MaxText {
			return console.ErrTooLong
		}
		return s.Eval(ctx, repl.Entry{Text: text.Decode(data), Source: pipeSource})
	}
	// All the input is one entry to the session, since setting one up costs more than a short form does.
	return s.Do(ctx, func(ctx context.Context) error {
		for {
			isLast, err := runNextEntry(ctx, s, in)
			if isLast || err != nil {
				return err
			}
		}
	})
}

// isWide reports whether the input starts as text in UTF-16 or UTF-32 does, which cannot be split at newline bytes.
func isWide(ctx context.Context, in *console.Input) bool {
	const widestCharacter = 4
	start, err := in.Peek(ctx)
	return err == nil && bytes.IndexByte(start[:min(len(start), widestCharacter)], 0) >= 0
}

// runNextEntry reads lines until they are complete, and runs them. A module takes all the rest of the input.
func runNextEntry(ctx context.Context, s *repl.Session, in *console.Input) (isLast bool, err error) {
	var pending strings.Builder
	firstLine := in.Lines() + 1
	run := func() error {
		return s.Eval(ctx, repl.Entry{Text: pending.String(), Source: pipeSource, Line: firstLine})
	}
	state, inModule := repl.Empty, false
	for {
		line, err := in.ReadLine(ctx)
		switch {
		case errors.Is(err, io.EOF):
			return true, run()
		case err != nil:
			return false, err
		case pending.Len()+len(line) > console.MaxText:
			return false, console.ErrTooLong
		}
		pending.WriteString(line)
		inModule = inModule || state == repl.Empty && s.Language() == "lisp" && lisptext.IsModule(line)
		if inModule {
			continue
		}
		state = s.Check(pending.String())
		if state == repl.Empty || state == repl.Incomplete {
			continue
		}
		// The reader has the last word on whether more is needed.
		if err := run(); !errors.Is(err, interp.ErrIncomplete) {
			return false, err
		}
	}
}
