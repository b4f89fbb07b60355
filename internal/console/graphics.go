package console

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
)

// CellWidth and CellHeight are the pixels of a character in a typical terminal. They relate the size of a picture to
// that of text.
const (
	CellWidth  = 8
	CellHeight = 16
)

// Graphics is the protocol by which a terminal takes real pictures.
type Graphics int

// The protocols.
const (
	NoGraphics Graphics = iota
	Kitty
	ITerm
)

// graphicsOfTerminal goes by the environment, since the answer to a query would land among the keys that a user has
// typed ahead. CLREPL_GRAPHICS has the last word.
func graphicsOfTerminal() Graphics {
	switch os.Getenv("CLREPL_GRAPHICS") {
	case "kitty":
		return Kitty
	case "iterm":
		return ITerm
	case "none":
		return NoGraphics
	}
	term, program := os.Getenv("TERM"), os.Getenv("TERM_PROGRAM")
	switch {
	case os.Getenv("TMUX") != "" || strings.HasPrefix(term, "screen") || strings.HasPrefix(term, "tmux"):
		return NoGraphics // These inherit the variables of the terminal around them, and pass no pictures on.
	case term == "xterm-kitty" || term == "xterm-ghostty":
		return Kitty
	case program == "iTerm.app" || program == "WezTerm" || program == "" && os.Getenv("LC_TERMINAL") == "iTerm2":
		return ITerm
	}
	return NoGraphics
}

// Encode gives the escape sequences that show a PNG at the cursor, over so many characters. Both are stated, since
// older versions of kitty stretch a picture that has only a width.
func (g Graphics) Encode(png []byte, columns, rows int) string {
	data := base64.StdEncoding.EncodeToString(png)
	if g == ITerm {
		return fmt.Sprintf("\x1b]1337;File=inline=1;size=%d;width=%d;height=%d:%s\a", len(png), columns, rows, data)
	}
	const longestChunk = 4096 // Kitty's protocol allows no more.
	var sequences strings.Builder
	// The keys mean: transmit and show, a PNG, send no reply, and the size.
	keys := fmt.Sprintf("a=T,f=100,q=2,c=%d,r=%d,", columns, rows)
	for len(data) > longestChunk {
		fmt.Fprintf(&sequences, "\x1b_G%sm=1;%s\x1b\\", keys, data[:longestChunk])
		keys, data = "", data[longestChunk:]
	}
	fmt.Fprintf(&sequences, "\x1b_G%sm=0;%s\x1b\\", keys, data)
	return sequences.String()
}
