package repl

import "github.com/clrepl/clrepl/internal/console"

// A Picture is a plot or an image.
type Picture struct {
	// PNG is the picture itself. It may be nil.
	PNG []byte
	// Columns is how wide to show it, in characters of about 8 pixels.
	Columns int
	// Text is the picture drawn in characters, for where no better can be shown. It ends with a newline.
	Text string
}

func (p Picture) draw(screen console.Screen) string {
	if p.PNG == nil || screen.Graphics == console.NoGraphics {
		return p.Text
	}
	return screen.Graphics.Encode(p.PNG, min(p.Columns, screen.Columns)) + "\n"
}
