package console

import (
	"bytes"
	"context"
	"errors"
	"sync"
)

const (
	markPastes   = "\x1b[?2004h"
	unmarkPastes = "\x1b[?2004l"
)

type terminal struct {
	mutex    sync.Mutex
	leaveRaw func() error // nil unless in raw mode
}

// EnterRaw has keys arrive one by one with no echo, and pastes arrive between marks.
func (c *Console) EnterRaw() (err error) {
	c.terminal.mutex.Lock()
	defer c.terminal.mutex.Unlock()
	if c.terminal.leaveRaw != nil {
		return nil
	}
	if c.terminal.leaveRaw, err = makeRaw(c.In.fd); err != nil {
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
	leaveRaw := c.terminal.leaveRaw
	if c.terminal.leaveRaw = nil; leaveRaw == nil {
		return nil
	}
	return errors.Join(leaveRaw(), c.Out.Prompt(unmarkPastes))
}
