//go:build unix

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// withJupyter registers the kernel in a folder of the test's, and runs Debian's Python with that in view.
func withJupyter(t *testing.T, device string, args ...string) string {
	t.Helper()
	prefix := t.TempDir()
	if got := clrepl(t, prefix, "", "--device", device, "jupyter", "install", "--prefix", prefix); got.status != 0 {
		t.Fatalf("install gave %+v", got)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "/usr/bin/python3", args...)
	cmd.Dir, cmd.Stderr = prefix, &stderr
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+filepath.Join(prefix, "share", "jupyter"),
		"JUPYTER_DATA_DIR="+prefix, "JUPYTER_CONFIG_DIR="+prefix, "IPYTHONDIR="+prefix)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, out, &stderr)
	}
	return string(out)
}

func TestJupyter(t *testing.T) {
	withJupyter(t, "cpu", filepath.Join(root, "tests/testdata/jupyter/test_kernel.py"))
}

func TestTourNotebook(t *testing.T) {
	notebook := withJupyter(t, testDevice(), "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout",
		filepath.Join(root, "examples/tour.ipynb"))
	for want, count := range map[string]int{`"image/png": "`: 2, `"output_type": "error"`: 1, "<table": 2, "\n       \"5\"\n": 1} {
		if got := strings.Count(notebook, want); got < count {
			t.Errorf("the notebook has %q %d times", want, got)
		}
	}
}
