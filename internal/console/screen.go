package console

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// A Screen says what can be drawn on a writer.
type Screen struct {
	// Columns and Rows are the traditional 80 and 24 unless Measured.
	Columns, Rows int
	Measured      bool
	// IsTerminal reports whether a person watches the text arrive, and Redraws whether the cursor can be moved too.
	IsTerminal, Redraws bool
	Colours
	Graphics Graphics
}

// Page is the Screen of a writer that is no terminal.
func Page() Screen { return Screen{Columns: 80, Rows: 24} }

// Beneath is the writer under any ports and other wrappers that have a Stream method. It is nil for a string port.
func Beneath(w io.Writer) io.Writer {
	for {
		wrapper, ok := w.(interface{ Stream() io.Writer })
		if !ok {
			return w
		}
		w = wrapper.Stream()
	}
}

// ScreenOf describes what w leads to. A writer can speak for itself with a Screen method.
func ScreenOf(w io.Writer) Screen {
	w = Beneath(w)
	if described, ok := w.(interface{ Screen() Screen }); ok {
		return described.Screen()
	}
	if shared, ok := w.(interface{ File() *os.File }); ok {
		w = shared.File()
	}
	screen := Page()
	if !isTerminal(w) {
		return screen
	}
	screen.IsTerminal = true
	screen.Redraws = !isDumb()
	screen.Colours = Colours(screen.Redraws && os.Getenv("NO_COLOR") == "")
	if screen.Redraws {
		screen.Graphics = graphicsOfTerminal()
	}
	columns, rows, err := term.GetSize(descriptor(w))
	if err == nil && columns > 0 && rows > 0 {
		screen.Columns, screen.Rows, screen.Measured = columns, rows, true
	}
	return screen
}

// descriptor is that of a stream which is an open file, and otherwise -1. Unlike File.Fd it leaves the file's mode
// as it is, so that deadlines go on working.
func descriptor(stream io.Writer) int {
	fd := -1
	if file, ok := stream.(*os.File); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(open uintptr) { fd = int(open) }) // It fails only for a closed file.
		}
	}
	return fd
}

func isTerminal(w io.Writer) bool {
	fd := descriptor(w)
	return fd >= 0 && term.IsTerminal(fd)
}

// EndLine finishes a line that output has left open, if w keeps track of that.
func EndLine(w io.Writer) {
	if tracked, ok := Beneath(w).(interface{ EndLine() }); ok {
		tracked.EndLine()
	}
}

// Note writes a line that tells what happened, in a style that sets it apart from results.
func Note(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, ScreenOf(w).Paint(Faint, fmt.Sprintf(format, args...)))
}
