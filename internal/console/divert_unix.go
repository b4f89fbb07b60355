//go:build unix

package console

import (
	"os"

	"golang.org/x/sys/unix"
)

// DivertStdout sends all that the process, its drivers and its children write to standard output to another file.
// It gives a file for where that output went before.
func DivertStdout(to *os.File) (*os.File, error) {
	before, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Dup2(int(to.Fd()), unix.Stdout); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(before), os.Stdout.Name()), nil
}
