package console

import (
	"context"
	"errors"
	"fmt"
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

// ExitStatus reports whether err is a script's request to leave, and with what status.
func ExitStatus(err error) (status int, exited bool) {
	// This is an *interp.Error, which the package does not import.
	type scriptError interface {
		error
		ExitStatus() (int, bool)
	}
	if e, ok := errors.AsType[scriptError](err); ok {
		return e.ExitStatus()
	}
	return 0, false
}

// Terminated is the cause of a context that SIGTERM or SIGHUP cancelled.
type Terminated struct{ Signal syscall.Signal }

func (t Terminated) Error() string { return t.Signal.String() }

// Status is the exit status by which shells report the signal.
func (t Terminated) Status() int {
	const signalled = 128
	return signalled + int(t.Signal)
}

type signals struct {
	mutex     sync.Mutex
	interrupt func()
}

// WithTimeout is context.WithTimeout with a cause for people. Zero is no limit.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s", limit))
}

// WatchInterrupts passes on SIGINT alone, until stop is called. It is for a program whose signals are not ours.
func (c *Console) WatchInterrupts() (stop func()) {
	received := make(chan os.Signal, 1)
	signal.Notify(received, os.Interrupt)
	go c.answer(received, nil)
	return func() {
		signal.Stop(received)
		close(received)
	}
}

// WatchSignals takes charge of the signals that would end the process, and is called once. SIGTERM and SIGHUP cancel
// the context that it gives and end every wait for input, so that the work can clean up. Ctrl-C cancels only
// what is Interruptible. SIGQUIT ends the process at once, with the console in order.
func (c *Console) WatchSignals(parent context.Context) context.Context {
	ctx, terminate := context.WithCancelCause(parent)
	c.In.lifetime = ctx
	received := make(chan os.Signal, 4)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // nohup ignores SIGHUP, and that must hold.
			signal.Notify(received, s)
		}
	}
	go c.answer(received, terminate)
	return ctx
}

// Interruptible gives a context that Ctrl-C cancels, until done is called.
func (c *Console) Interruptible(parent context.Context) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(parent)
	undo := c.OnInterrupt(func() { cancel(ErrInterrupted) })
	return ctx, func() {
		undo()
		cancel(nil)
	}
}

// OnInterrupt has Ctrl-C call answer in place of what it did before, until undo is called.
func (c *Console) OnInterrupt(answer func()) (undo func()) {
	outer := c.signals.swap(answer)
	return func() { c.signals.swap(outer) }
}

func (s *signals) swap(interrupt func()) (old func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	old, s.interrupt = s.interrupt, interrupt
	return old
}

func (c *Console) answer(received <-chan os.Signal, terminate context.CancelCauseFunc) {
	for s := range received {
		switch s {
		case syscall.SIGINT:
			c.interrupt()
		case syscall.SIGQUIT:
			c.tidy()
			os.Exit(Terminated{syscall.SIGQUIT}.Status())
		default:
			terminate(Terminated{s.(syscall.Signal)})
		}
	}
}

func (c *Console) interrupt() {
	c.interruptEchoed.Store(true)
	c.signals.mutex.Lock()
	defer c.signals.mutex.Unlock()
	if c.signals.interrupt != nil {
		c.signals.interrupt()
	}
}

// Abort calls lastWords and ends the process, while other work may be stuck, even in a write.
func (c *Console) Abort(status int, lastWords func()) {
	c.tidy(lastWords)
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
