package lab

import (
	"io"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/stdlib/lab/internal/display"
)

// screenOf describes the terminal behind a script's port. Where there is none, it gives a page of plain text.
func screenOf(port io.Writer) display.Screen {
	const captionAndPrompt = 3
	screen := console.ScreenOf(port)
	if !screen.Redraws {
		screen = console.Page()
	} else if screen.Measured {
		screen.Rows -= captionAndPrompt
	}
	return display.Screen{Width: screen.Columns, Height: screen.Rows, Color: bool(screen.Colours)}
}
