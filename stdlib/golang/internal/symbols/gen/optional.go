package main

import "slices"

var (
	readShortcuts  = []string{"io.WriterTo"}
	writeShortcuts = []string{"io.ReaderFrom", "io.StringWriter"}
	bothShortcuts  = slices.Concat(readShortcuts, writeShortcuts)
)

// optional has the interfaces that the standard library looks for in a value that it is given as another. Each one
// doubles the number of wrappers, so the rarest are left to a warning: see unwrapped in package rewrite.
var optional = map[string][]string{
	"flag.Value":              {dynamicPath + ".BoolFlag"},
	"image.Image":             {"image.PalettedImage", dynamicPath + ".OpaqueImage"},
	"io.Reader":               {"io.WriterTo", "io.ByteReader", "io.RuneScanner", "io.Closer"},
	"io.ReadCloser":           readShortcuts,
	"io.ReadSeeker":           readShortcuts,
	"io.ReadSeekCloser":       readShortcuts,
	"io.Writer":               writeShortcuts,
	"io.WriteCloser":          writeShortcuts,
	"io.WriteSeeker":          writeShortcuts,
	"io.ReadWriter":           bothShortcuts,
	"io.ReadWriteCloser":      bothShortcuts,
	"io.ReadWriteSeeker":      bothShortcuts,
	"io/fs.File":              {"io/fs.ReadDirFile", "io.Seeker", "io.WriterTo"},
	"io/fs.FS":                {"io/fs.ReadDirFS", "io/fs.ReadFileFS", "io/fs.StatFS"},
	"math/rand.Source":        {"math/rand.Source64"},
	"net.Conn":                bothShortcuts,
	"net/http.ResponseWriter": {"net/http.Flusher", "net/http.Hijacker", dynamicPath + ".WrappedResponse", "io.ReaderFrom"},
}
