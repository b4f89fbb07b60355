package console

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/chzyer/readline"
)

const (
	markPastes   = "\x1b[?2004h"
	unmarkPastes = "\x1b[?2004l"
)

type terminal struct {
	mutex sync.Mutex
	saved *readline.State // nil unless in raw mode
}

// EnterRaw has keys arrive one by one with no echo, and pastes arrive between marks.
func (c *Console) EnterRaw() (err error) {
	c.terminal.mutex.Lock()
	defer c.terminal.mutex.Unlock()
	if c.terminal.saved != nil {
		return nil
	}
	// Unlike term.MakeRaw this leaves output as it is, for kernels that print in the background.
	if c.terminal.saved, err = readline.MakeRaw(c.In.fd); err != nil {
		return err
	}
	if c.In.Ready(0) {
		// Linux turns a Ctrl-D that was typed before the switch into a zero byte.
		ahead, _ := c.In.Peek(context.Background())
		copy(ahead, bytes.ReplaceAll(ahead, []byte{0}, []byte{4}))
	}
	return c.Out.Prompt(markPastes)
}

// Restore undoes EnterRaw, if need be.
func (c *Console) Restore() error {
	c.terminal.mutex.Lock()
	defer c.terminal.mutex.Unlock()
	saved := c.terminal.saved
	if c.terminal.saved = nil; saved == nil {
		return nil
	}
	return errors.Join(readline.Restore(c.In.fd, saved), c.Out.Prompt(unmarkPastes))
}

// Suspend does in raw mode what Ctrl-Z does outside it, and returns when the shell resumes the job.
func (c *Console) Suspend() error {
	if signal.Ignored(syscall.SIGTSTP) {
		return nil
	}
	if err := c.Restore(); err != nil {
		return err
	}
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	// With no shell to resume the job, the system ignores the request.
	ctx, cancel := context.WithTimeout(context.Background(), stopPatience)
	defer cancel()
	select {
	case <-resumed:
	case <-ctx.Done():
	}
	return c.EnterRaw()
}
