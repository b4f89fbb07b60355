package console

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// stopPatience is how long something that was told to stop gets to do so.
const stopPatience = 500 * time.Millisecond

// ErrInterrupted is the cause of a context that Ctrl-C cancelled.
var ErrInterrupted = errors.New("interrupted")

// WithCause is err, or if that says only that ctx ended, why it did.
func WithCause(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) && !errors.Is(err, context.Cause(ctx)) {
		return context.Cause(ctx)
	}
	return err
}

type signals struct {
	watch     sync.Once
	mutex     sync.Mutex
	interrupt context.CancelCauseFunc
}

// Interruptible gives a context that Ctrl-C cancels, until done is called. From its first use on,
// Ctrl-C does nothing else, and signals that end the process leave the console in order.
func (c *Console) Interruptible(parent context.Context) (ctx context.Context, done func()) {
	c.signals.watch.Do(func() {
		received := make(chan os.Signal, 4)
		for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(received, s)
			}
		}
		go c.answer(received)
	})
	ctx, cancel := context.WithCancelCause(parent)
	outer := c.signals.swap(cancel)
	return ctx, func() {
		c.signals.swap(outer)
		cancel(nil)
	}
}

func (s *signals) swap(interrupt context.CancelCauseFunc) (old context.CancelCauseFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	old, s.interrupt = s.interrupt, interrupt
	return old
}

func (c *Console) answer(received <-chan os.Signal) {
	for s := range received {
		if s != syscall.SIGINT {
			c.die(s.(syscall.Signal))
		}
		c.interruptEchoed.Store(true)
		c.signals.mutex.Lock()
		if c.signals.interrupt != nil {
			c.signals.interrupt(ErrInterrupted)
		}
		c.signals.mutex.Unlock()
	}
}

// die ends the process as s would have.
func (c *Console) die(s syscall.Signal) {
	const signalled = 128 // what shells add to a signal's number
	c.tidy()
	if s != syscall.SIGQUIT { // for which Go would print every goroutine
		signal.Reset(s)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
			time.Sleep(stopPatience)
		}
	}
	os.Exit(signalled + int(s))
}

// Abort ends the process while other work may be stuck, even in a write.
func (c *Console) Abort(status int, err error) {
	c.tidy(func() { c.Report(err) })
	os.Exit(status)
}

func (c *Console) tidy(more ...func()) {
	done := make(chan struct{})
	go func() {
		_, _ = c.Restore(), c.Out.Flush()
		for _, step := range more {
			step()
		}
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(stopPatience):
	}
}
