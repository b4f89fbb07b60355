//go:build unix

package console

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/chzyer/readline"
	"golang.org/x/sys/unix"
)

func readable(fd int, patience time.Duration) bool {
	for {
		var files unix.FdSet
		files.Set(fd)
		n, err := unix.Select(fd+1, &files, nil, nil, new(unix.NsecToTimeval(int64(patience))))
		if !errors.Is(err, unix.EINTR) {
			return n != 0 // a failure is for the read to report
		}
	}
}

// Unlike term.MakeRaw this leaves output as it is, for kernels that print in the background.
func makeRaw(fd int) (undo func() error, err error) {
	saved, err := readline.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	return func() error { return readline.Restore(fd, saved) }, nil
}

// NotifyResize has resized told when the window's size changes.
func NotifyResize(resized chan<- os.Signal) { signal.Notify(resized, syscall.SIGWINCH) }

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

// ProcessorTime is what the process has used so far.
func ProcessorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
