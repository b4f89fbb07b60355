package editor

import (
	"os"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

func makeRaw(fd int) (undo func() error, err error) {
	saved, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	var mode uint32
	if windows.GetConsoleMode(windows.Stdout, &mode) == nil {
		// Old consoles lack this mode.
		_ = windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
	return func() error { return term.Restore(fd, saved) }, nil
}

// notifyResize does nothing, as Windows has no such signal. The next key redraws.
func notifyResize(chan<- os.Signal) {}

// stopJob does nothing, as Windows has no job control.
func stopJob() {}
