package syntax

import (
	"strings"

	"github.com/clrepl/clrepl/internal/text"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/source"
)

// Decode makes source of a file as editors save it. It refuses a file that is not text.
func Decode(name string, data []byte) (*source.File, error) {
	content := text.Decode(data)
	if strings.Contains(content, "\x00") {
		return nil, exn.Plain(exn.Read, "%s is not a text file: it holds NUL bytes, as compressed and binary files do", name)
	}
	return &source.File{Name: name, Text: content}, nil
}
