//go:build unix

package console

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func readable(fd int, patience time.Duration) bool {
	if fd < 0 {
		return true // The file is closed, and the read will say so.
	}
	for {
		n, err := awaitInput(fd, patience)
		if !errors.Is(err, unix.EINTR) {
			return n != 0 // a failure is for the read to report
		}
	}
}

// awaitInput prefers select, since macOS cannot poll a terminal. But select has no room for high descriptors.
func awaitInput(fd int, patience time.Duration) (int, error) {
	if fd >= unix.FD_SETSIZE {
		return unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(patience.Milliseconds()))
	}
	var files unix.FdSet
	files.Set(fd)
	return unix.Select(fd+1, &files, nil, nil, new(unix.NsecToTimeval(int64(patience))))
}

// ProcessorTime is what the process has used so far.
func ProcessorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
