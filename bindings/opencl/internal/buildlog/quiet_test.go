//go:build unix

package buildlog

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestDropTallies(t *testing.T) {
	var out strings.Builder
	DropTallies(&out, iotest.OneByteReader(strings.NewReader("1 error generated.\n3 apples\n2 warnings and 1 error generated.\nno newline")))
	if want := "3 apples\nno newline"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
