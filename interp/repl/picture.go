package repl

import "github.com/clrepl/clrepl/internal/console"

// A Picture is a plot or an image.
type Picture struct {
	// Text is the picture drawn in characters, for where no better can be shown. It ends with a newline.
	Text string
}

func (p Picture) draw(console.Screen) string { return p.Text }
