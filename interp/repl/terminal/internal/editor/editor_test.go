package editor

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/clrepl/clrepl/internal/console"
)

// words is a Language whose entries end with a full stop.
type words struct{}

func (words) Finished(text string) bool         { return strings.HasSuffix(text, ".") }
func (words) Indent(_, _ string) (string, bool) { return "  ", true }
func (words) Paint(string, int) []Span          { return nil }
func (words) Hint(string) (string, []Span)      { return "", nil }
func (words) Complete(before string) (int, []string) {
	return strings.LastIndexAny(before, " \n") + 1, []string{"été", "étui"}
}

// Whatever bytes arrive, readline and the editor keep in step and the cursor stays on a character.
func FuzzKeys(f *testing.F) {
	f.Add("é\t\t\x1b[Z\r日本\x1b[A\x17\x19\x14\x1f\x1b[B\x1b[3~.\r")
	f.Add("\x1b[200~a\r\tb\xff\x1b[201~\x12ld\x12\x7f\x1b[1;5D\x1bd\x00\x1b[5~\x0b\x04")
	f.Add("\uE000\x1b\x00\x1bO\xe6\r\x03")
	f.Fuzz(func(t *testing.T, keys string) {
		path := filepath.Join(t.TempDir(), "keys")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(keys, "\x1a", "")), 0o600); err != nil {
			t.Fatal(err)
		}
		in, inErr := os.Open(path)
		out, outErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err := errors.Join(inErr, outErr); err != nil {
			t.Fatal(err)
		}
		defer func() { _, _ = in.Close(), out.Close() }()
		var err error
		e := New(t.Context(), console.New(in, out, out), []string{"old\nlines."})
		for err == nil || errors.Is(err, readline.ErrInterrupt) {
			_, err = e.edit("> ", words{})
			e.locked(func() {
				if !utf8.ValidString(e.before()) || !utf8.ValidString(e.text) {
					t.Errorf("the cursor is at %d in %q", e.cursor, e.text)
				}
			})
		}
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		e.Close()
	})
}
