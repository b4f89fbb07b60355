package tests

import (
	"path/filepath"
	"strings"
	"testing"
)

// Each program's .out file is what Racket printed for it; scripts/conformance checks that again.
func TestConformance(t *testing.T) {
	for _, path := range glob(t, "tests/conformance/*.rkt") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := clrepl(t, filepath.Dir(path), "", filepath.Base(path))
			if got.status != 0 {
				t.Errorf("status %d\n%s", got.status, got.stderr)
			}
			gotLines, wantLines := strings.Split(got.stdout, "\n"), strings.Split(readFile(t, strings.TrimSuffix(path, ".rkt")+".out"), "\n")
			if len(gotLines) != len(wantLines) {
				t.Errorf("got %d lines, want %d", len(gotLines), len(wantLines))
			}
			for i, shown := 0, 0; i < min(len(gotLines), len(wantLines)) && shown < 20; i++ {
				if gotLines[i] != wantLines[i] {
					t.Errorf("line %d\n got %s\nwant %s", i+1, gotLines[i], wantLines[i])
					shown++
				}
			}
		})
	}
}
