package prompt

import (
	"io"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

func BenchmarkPipeOfShortForms(b *testing.B) {
	in, err := interp.New(interp.Config{Stdout: io.Discard})
	if err != nil {
		b.Fatal(err)
	}
	defer in.Close()
	c := console.New(strings.NewReader(strings.Repeat("12345\n", b.N)), io.Discard, io.Discard)
	defer c.Close()
	b.ReportAllocs()
	b.ResetTimer()
	if err := Pipe(b.Context(), repl.New(repl.Config{Interp: in, Batch: true}), c.In); err != nil {
		b.Fatal(err)
	}
}
