package editor

import (
	"bytes"
	"errors"
	"os"

	"github.com/clrepl/clrepl/internal/console"
)

const (
	markPastes   = "\x1b[?2004h"
	unmarkPastes = "\x1b[?2004l"
)

// enterRaw has keys arrive one by one with no echo, and pastes arrive between marks, until the console is restored.
func (e *Editor) enterRaw() error {
	c := e.console
	unmark := func() error { return c.Out.Prompt(unmarkPastes) }
	if c.In.File() == nil { // A remote terminal is raw already, and no signal tells of its size.
		c.BeginKeys(unmark)
		return c.Out.Prompt(markPastes + console.SizeQuery)
	}
	leaveRaw, err := makeRaw(int(c.In.Fd()))
	if err != nil {
		return err
	}
	c.BeginKeys(func() error { return errors.Join(leaveRaw(), unmark()) })
	if c.In.Ready(0) {
		// Linux turns a Ctrl-D that was typed before the switch into a zero byte.
		ahead, _ := c.In.Peek(e.keys.ctx)
		copy(ahead, bytes.ReplaceAll(ahead, []byte{0}, []byte{4}))
	}
	return c.Out.Prompt(markPastes)
}

// suspend does in raw mode what Ctrl-Z does outside it. Only the process's own terminal may stop the process.
func (e *Editor) suspend() {
	if e.console.In.File() != os.Stdin {
		return
	}
	e.locked(func() {
		e.leave("^Z")
		// If the terminal is gone, the next read says so.
		_ = e.console.Restore()
		stopJob()
		_ = e.enterRaw()
		e.reading = true
		e.draw()
	})
}
