// Package tests holds the suites that use clrepl from outside: through its binary or its public API.
package tests

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/foreign"
	"github.com/clrepl/clrepl/stdlib/golang"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func allModules() []*interp.Module {
	return slices.Concat(
		stdlib.Modules(),
		cl.Modules(),
		lab.Modules(),
		golang.Modules(),
		foreign.Modules(),
	)
}

func testDevice() string { return cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu") }

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "clrepl-tests"); err != nil {
		panic(err)
	}
	// Nothing may read or write the user's own history, start-up file or tuning results.
	for _, name := range []string{"XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		buildEnv = append(buildEnv, name+"="+os.Getenv(name))
		_ = os.Setenv(name, filepath.Join(scratch, name))
	}
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// buildEnv puts back for the go command what TestMain changed.
var buildEnv []string

// CLREPL_BINARY names a binary to test, on a machine that has no Go.
var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("CLREPL_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	path := filepath.Join(scratch, "clrepl")
	cmd := exec.Command("go", "build", "-o", path, "./cmd/clrepl")
	cmd.Dir, cmd.Env = root, append(os.Environ(), buildEnv...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

var root, _ = filepath.Abs("..")

func binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

type outcome struct {
	stdout, stderr string
	status         int
}

// clrepl runs the binary in dir, with input on a pipe.
func clrepl(t testing.TB, dir, input string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), binary(t), args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// newInterp makes an interpreter with every library and access to the system.
func newInterp(t testing.TB, out io.Writer) *interp.Interp {
	t.Helper()
	in, err := interp.New(interp.Config{Stdout: out, Stderr: out, System: true, Modules: allModules()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := in.Close(); err != nil {
			t.Error(err)
		}
	})
	return in
}

// printed is v as print shows it, several values with spaces between.
func printed(in *interp.Interp, v interp.Value) (string, error) {
	var text strings.Builder
	for i, result := range v.Results() {
		if i > 0 {
			text.WriteByte(' ')
		}
		if err := in.Print(&text, result, 0); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

// evalPrinted runs the forms of code one by one, as the prompt does, and prints the last value.
func evalPrinted(ctx context.Context, in *interp.Interp, code string) (text string, err error) {
	last := interp.Void
	if err := in.EvalEach(ctx, "example", 1, code, func(_ string, v interp.Value) error {
		last = v
		return nil
	}); err != nil {
		return "", err
	}
	return printed(in, last)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
