package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// DivertStdout sends what the process and its children write to standard output from now on to another file. It gives
// a file for where that output went before.
func DivertStdout(to *os.File) (*os.File, error) {
	before := os.Stdout
	os.Stdout = to
	return before, windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(to.Fd()))
}
