package repl

import (
	"bytes"
	"image/png"
	"math"

	"github.com/clrepl/clrepl/internal/console"
)

// A Picture is a plot or an image.
type Picture struct {
	// PNG is the picture itself. It may be nil.
	PNG []byte
	// Columns is how wide to show it, in characters of about 8 pixels. With 0 it has its own size.
	Columns int
	// Text is the picture drawn in characters, for where no better can be shown. It ends with a newline.
	Text string
}

func (p Picture) draw(screen console.Screen) string {
	size, err := png.DecodeConfig(bytes.NewReader(p.PNG))
	if err != nil || screen.Graphics == console.NoGraphics {
		return p.Text
	}
	columns := float64(p.Columns)
	if columns <= 0 {
		columns = float64(size.Width) / console.CellWidth
	}
	rows := columns * console.CellWidth / float64(size.Width) * float64(size.Height) / console.CellHeight
	const entryAndPrompt = 2
	scale := min(1, float64(screen.Columns)/columns, float64(screen.Rows-entryAndPrompt)/rows)
	fit := func(characters float64) int { return max(int(math.Round(characters*scale)), 1) }
	return screen.Graphics.Encode(p.PNG, fit(columns), fit(rows)) + "\n"
}
