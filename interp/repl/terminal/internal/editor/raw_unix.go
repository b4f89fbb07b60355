//go:build unix

package editor

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/chzyer/readline"
)

// Unlike term.MakeRaw this leaves output as it is, for kernels that print in the background.
func makeRaw(fd int) (undo func() error, err error) {
	saved, err := readline.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	return func() error { return readline.Restore(fd, saved) }, nil
}

// notifyResize has resized told when the window's size changes.
func notifyResize(resized chan<- os.Signal) { signal.Notify(resized, syscall.SIGWINCH) }

// stopJob returns when the shell resumes the job.
func stopJob() {
	// With no shell to resume the job, the system ignores the request.
	const patience = 500 * time.Millisecond
	if signal.Ignored(syscall.SIGTSTP) {
		return
	}
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if syscall.Kill(0, syscall.SIGTSTP) != nil {
		return
	}
	select {
	case <-resumed:
	case <-time.After(patience):
	}
}
