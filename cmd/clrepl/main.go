// Clrepl is a prompt and a script runner for OpenCL devices.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp/repl"
)

// The exit statuses.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// errFailed marks a failure that has been shown already.
var errFailed = errors.New("failed")

// An app is one run of the command.
type app struct {
	*options
	console  *console.Console
	aborting sync.Once
}

func main() {
	paceCollector()
	os.Exit(run(os.Args[1:], console.New(os.Stdin, os.Stdout, os.Stderr)))
}

func run(args []string, c *console.Console) int {
	defer func() { _ = c.Restore() }() // even in a panic
	o, err := parseOptions(args)
	a := &app{options: o, console: c}
	if err == nil {
		err = a.dispatchUntilTerminated()
	}
	status := a.conclude(err)
	if flushErr := c.Out.Flush(); flushErr != nil && status == 0 {
		return a.conclude(flushErr)
	}
	return status
}

// dispatchUntilTerminated lets SIGTERM and SIGHUP stop the work as Ctrl-C does, at the prompt too.
func (a *app) dispatchUntilTerminated() error {
	ctx := a.console.WatchSignals(context.Background())
	defer a.abortIfStuck(ctx)()
	err := a.dispatch(ctx)
	if ctx.Err() != nil && !errors.As(err, new(console.Terminated)) {
		return context.Cause(ctx)
	}
	return err
}

func (a *app) dispatch(ctx context.Context) error {
	switch {
	case a.help:
		writeHelp(a.console.Out)
	case a.version:
		fmt.Fprintln(a.console.Out, "clrepl", version())
	case a.runs("jupyter"): // The timeout and Ctrl-C are for each cell.
		return a.jupyter(ctx)
	case a.subcommand != nil:
		return a.bounded(ctx, func(ctx context.Context) error { return a.subcommand.run(a, ctx) })
	case a.interactive || len(a.args) == 0 && a.expressions == nil && a.console.In.IsTerminal:
		return a.interact(ctx)
	default:
		return a.bounded(ctx, a.batch)
	}
	return nil
}

// conclude shows err if need be, and gives the exit status.
func (a *app) conclude(err error) int {
	if status, exited := console.ExitStatus(err); exited || err == nil {
		return status
	} else if errors.Is(err, errFailed) {
		return failureStatus(err)
	}
	a.report(err)
	if errors.As(err, new(usageError)) {
		fmt.Fprintln(a.console.Err, "Try clrepl --help.")
	}
	return failureStatus(err)
}

// report shows an error: one of a script with its source line and trace, any other in a line.
func (a *app) report(err error) {
	_ = repl.Show(a.console.Err, repl.Failure{Err: err}) // There is nowhere else to tell of it.
}

func failureStatus(err error) int {
	var terminated console.Terminated
	switch {
	case errors.As(err, &terminated):
		return terminated.Status()
	case errors.As(err, new(usageError)):
		return statusUsage
	case errors.Is(err, console.ErrInterrupted):
		return statusInterrupted
	}
	return statusFailed
}

// bounded does work until Ctrl-C or the timeout.
func (a *app) bounded(ctx context.Context, work func(context.Context) error) error {
	ctx, done := a.console.Interruptible(ctx)
	defer done()
	ctx, cancel := console.WithTimeout(ctx, a.timeout)
	defer cancel()
	defer a.abortIfStuck(ctx)()
	return console.WithCause(ctx, work(ctx))
}

// abortGrace is how long work gets to stop. The process is then gone within about a second of Ctrl-C.
const abortGrace = 900 * time.Millisecond

// abortIfStuck ends the process if ctx ends and finished is not called soon after, as when the work is stuck in a
// driver or a write.
func (a *app) abortIfStuck(ctx context.Context) (finished func()) {
	ended := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-ended:
		case <-time.After(abortGrace):
			cause := context.Cause(ctx)
			a.aborting.Do(func() { a.console.Abort(failureStatus(cause), func() { a.report(cause) }) })
		}
	})
	return func() {
		stop()
		close(ended)
	}
}
