package lab

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/stdlib/lab/internal/display"
)

// screenOf describes the terminal behind a script's port. Where there is none, it gives a page of plain text.
func screenOf(port io.Writer) (screen display.Screen, isTerminal bool) {
	screen = display.Screen{Width: 80, Height: 24}
	if p, ok := port.(interface{ Stream() io.Writer }); ok {
		port = p.Stream()
	}
	if p, ok := port.(interface{ File() *os.File }); ok {
		port = p.File()
	}
	file, ok := port.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return screen, false
	}
	if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		const captionAndPrompt = 3
		screen.Width, screen.Height = width, height-captionAndPrompt
	}
	screen.Color = os.Getenv("NO_COLOR") == ""
	return screen, true
}

// flush writes text to a port, and has it appear at once.
func flush(port io.Writer, text string) error {
	if _, err := io.WriteString(port, text); err != nil {
		return err
	} else if f, ok := port.(interface{ Flush() error }); ok {
		return f.Flush()
	}
	return nil
}
