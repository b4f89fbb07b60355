package tests

import (
	"path/filepath"
	"strings"
	"testing"
)

// Each example checks its own result, and fails if that is wrong.
func TestExamples(t *testing.T) {
	for _, path := range glob(t, "examples/*.clscript") {
		t.Run(filepath.Base(path), func(t *testing.T) { runExample(t, path) })
	}
}

func runExample(t *testing.T, path string) {
	got := clrepl(t, t.TempDir(), "", path)
	if got.status != 0 || got.stderr != "" || strings.TrimSpace(got.stdout) == "" {
		t.Errorf("status %d\n%s%s", got.status, got.stdout, got.stderr)
	}
}
