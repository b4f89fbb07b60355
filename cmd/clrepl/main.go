// Clrepl is a prompt and a script runner for OpenCL devices.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/prompt"
)

// The exit statuses.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// errFailed gives statusFailed for a failure that has been shown already.
var errFailed = errors.New("failed")

// An app is one run of the command.
type app struct {
	*options
	console *console.Console
}

func main() {
	paceCollector()
	os.Exit(run(os.Args[1:], console.New(os.Stdin, os.Stdout, os.Stderr)))
}

func run(args []string, c *console.Console) int {
	defer func() { _ = c.Restore() }() // even in a panic
	o, err := parseOptions(args)
	a := &app{o, c}
	if err == nil {
		err = a.dispatch(context.Background())
	}
	status := a.conclude(err)
	if flushErr := c.Out.Flush(); flushErr != nil && status == 0 {
		return a.conclude(flushErr)
	}
	return status
}

func (a *app) dispatch(ctx context.Context) error {
	switch {
	case a.help:
		writeHelp(a.console.Out)
	case a.version:
		fmt.Fprintln(a.console.Out, "clrepl", version())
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
	if status, exited := prompt.Exited(err); exited || err == nil {
		return status
	} else if errors.Is(err, errFailed) {
		return statusFailed
	}
	a.console.Report(err)
	if errors.As(err, new(usageError)) {
		fmt.Fprintln(a.console.Err, "Try clrepl --help.")
	}
	return failureStatus(err)
}

func failureStatus(err error) int {
	switch {
	case errors.As(err, new(usageError)):
		return statusUsage
	case errors.Is(err, console.ErrInterrupted):
		return statusInterrupted
	}
	return statusFailed
}

// bounded does work until Ctrl-C or the timeout. Work that then does not stop, in a driver or a
// write, ends with the process.
func (a *app) bounded(ctx context.Context, work func(context.Context) error) error {
	const grace = 900 * time.Millisecond
	ctx, done := a.console.Interruptible(ctx)
	defer done()
	ctx, cancel := prompt.WithTimeout(ctx, a.timeout)
	defer cancel()
	ended := make(chan struct{})
	defer close(ended)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-ended:
		case <-time.After(grace):
			a.console.Abort(failureStatus(context.Cause(ctx)), context.Cause(ctx))
		}
	})()
	return console.WithCause(ctx, work(ctx))
}
