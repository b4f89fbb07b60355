package tests

import (
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	lispBlock = regexp.MustCompile("(?ms)^```racket\n(.*?)^```$")
	// A result may go on in further comment lines that start with "; ".
	statedResult = regexp.MustCompile(`(?m); => (.*(?:\n *;    .*)*)$`)
	continuation = regexp.MustCompile(`\n *;    `)
)

// The Lisp blocks of each page run in order, and each "; => result" must be true.
func TestDocs(t *testing.T) {
	for _, path := range append(glob(t, "docs/*.md"), filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Chdir(t.TempDir())
			in := newInterp(t, io.Discard)
			for _, block := range lispBlock.FindAllStringSubmatch(readFile(t, path), -1) {
				for rest := block[1]; rest != ""; {
					code, want := rest, ""
					if at := statedResult.FindStringSubmatchIndex(rest); at != nil {
						code, want, rest = rest[:at[0]], continuation.ReplaceAllString(rest[at[2]:at[3]], "\n"), rest[at[1]:]
					} else {
						rest = ""
					}
					if got, err := evalPrinted(t.Context(), in, code); err != nil {
						t.Fatalf("%s\n%v", code, err)
					} else if want != "" && got != strings.TrimSpace(want) {
						t.Errorf("%s\n got %s\nwant %s", code, got, want)
					}
				}
			}
		})
	}
}
