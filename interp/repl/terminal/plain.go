package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp/repl"
)

// runPlainly writes nothing but prompts and results, so that another program can drive it.
func (t *Terminal) runPlainly(ctx context.Context) error {
	var pending strings.Builder
	state := repl.Empty
	for {
		if state == repl.Empty {
			if err := t.showPlainPrompt(); err != nil {
				return err
			}
		}
		reading, done := t.console.Interruptible(ctx)
		line, err := t.console.In.ReadLine(reading)
		done()
		switch {
		case errors.Is(err, io.EOF):
			fmt.Fprintln(t.console.ForPrompts())
			if state == repl.Empty {
				return nil
			}
			return t.enter(ctx, pending.String())
		case errors.Is(err, console.ErrInterrupted):
			if state == repl.Empty {
				t.session.Interrupt()
			}
			pending.Reset()
			state = repl.Empty
			continue
		case err != nil:
			return err
		case pending.Len()+len(line) > console.MaxText:
			return console.ErrTooLong
		}
		pending.WriteString(line)
		state = t.session.Check(pending.String())
		if state == repl.Complete || state == repl.Invalid {
			if err := t.enter(ctx, pending.String()); err != nil {
				return err
			}
			pending.Reset()
			state = repl.Empty
		}
	}
}

func (t *Terminal) showPlainPrompt() error {
	out := t.console.ForPrompts()
	if out.IsTerminal {
		out.EndLine()
	}
	prompt, _ := t.prompt()
	return out.Prompt(prompt)
}
