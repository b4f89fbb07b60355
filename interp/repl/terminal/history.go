package terminal

import (
	"errors"
	"fmt"
	"io"

	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal/internal/history"
)

// An entryLog is the history file. After its first failure it warns, and leaves the file alone.
type entryLog struct {
	path string // It is empty if there is no file to use.
}

func (l *entryLog) load(warnings io.Writer) []string {
	if l.path == "" {
		return nil
	}
	entries, err := history.File(l.path).Load()
	if errors.Is(err, history.ErrSetAside) {
		_ = repl.Show(warnings, repl.Failure{Err: err}) // If the terminal is gone, reading says so.
	} else if err != nil {
		l.giveUp(warnings, err)
	}
	return entries
}

func (l *entryLog) add(warnings io.Writer, entry string) {
	if l.path == "" {
		return
	}
	if err := history.File(l.path).Add(entry); err != nil {
		l.giveUp(warnings, err)
	}
}

func (l *entryLog) giveUp(warnings io.Writer, cause error) {
	l.path = ""
	_ = repl.Show(warnings, repl.Failure{Err: fmt.Errorf("history will not be saved: %w", cause)}) // As in load.
}
