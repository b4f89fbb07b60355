package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/testreport"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/testlog"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

// testFile runs a file, with its test submodule, in an interpreter of its own. It has shown what went wrong, and its
// own error is a mistake in the command line.
func (a *app) testFile(ctx context.Context, path string, out io.Writer) (testreport.File, error) {
	limited, cancel := console.WithTimeout(ctx, a.timeoutEach)
	defer cancel()
	log, start := &testlog.Log{Detailed: a.json || a.junit != ""}, time.Now()
	// Only a driver in a process of its own can be stopped, and an endless kernel would hold up the later files.
	setting := setting{stdout: out, isolate: a.timeoutEach > 0}
	ended := make(chan error, 1)
	go func() {
		ended <- a.withSession(limited, setting, func(s session) error {
			interp.Local(s.Interp, func(*interp.Interp) *testlog.Log { return log })
			return settle(limited, s, s.Load(limited, path, "test"))
		})
	}()
	err := console.WithCause(limited, awaitFile(ctx, limited, ended))
	if errors.As(err, new(usageError)) {
		return testreport.File{}, err
	}

	file := testreport.File{Path: path, Status: testreport.Passed, Tests: log.Tests()}
	file.Seconds = time.Since(start).Seconds()
	file.Passed, file.Failed = log.Counts()
	if file.Failed > 0 {
		file.Status = testreport.Failed
	}
	if status, exited := console.ExitStatus(err); status != 0 {
		err = fmt.Errorf("%s exited with status %d", path, status)
	} else if exited || err == nil {
		return file, nil
	}
	a.report(err)
	if file.Failed > 0 && errors.Is(err, errFindings) { // The failed tests would count twice.
		return file, nil
	}
	file.Status, file.Errors, file.Message = testreport.Error, 1, describeFailure(err)
	if errors.Is(limited.Err(), context.DeadlineExceeded) {
		file.Status = testreport.TimedOut
	}
	return file, nil
}

// awaitFile gives the file's outcome. A file that does not stop when its time is up, as one that is stuck in a system
// call, is left behind.
func awaitFile(whole, limited context.Context, ended <-chan error) error {
	const patience = 3 * time.Second // Closing an interpreter gives its device two.
	select {
	case err := <-ended:
		return err
	case <-limited.Done():
	}
	wait := patience
	if whole.Err() != nil {
		wait = abortGrace / 2 // The other half is for the reports.
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(wait):
		return context.Cause(limited)
	}
}

// describeFailure is err as the command shows it, without colour.
func describeFailure(err error) string {
	var text strings.Builder
	_ = repl.Show(&text, repl.Failure{Err: err}) // Writing to memory cannot fail.
	return strings.TrimSuffix(text.String(), "\n")
}
