package lab_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/lab"
)

// A prompt is an interpreter in an empty folder, with all that it has printed.
type prompt struct {
	testing.TB
	in  *interp.Interp
	out strings.Builder
}

func newPrompt(t testing.TB) *prompt { return newPromptWith(t, opencl.Options{}) }

func newPromptWith(t testing.TB, options opencl.Options) *prompt {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	p := &prompt{TB: t}
	var err error
	p.in, err = interp.New(interp.Config{Stdout: &p.out, Stderr: &p.out, System: true,
		Modules: slices.Concat(stdlib.Modules(), cl.Modules(), lab.Modules())})
	if os.Getenv("CLREPL_DEVICE") == "" {
		options.Device = "cpu"
	}
	if err == nil {
		err = cl.Configure(p.in, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.in.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func (p *prompt) eval(ctx context.Context, code string) (string, error) {
	v, err := p.in.Eval(ctx, "test.clscript", code)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = p.in.Print(&text, v, 0)
	return text.String(), err
}

// run gives the printed value of code.
func (p *prompt) run(code string) string {
	p.Helper()
	text, err := p.eval(p.Context(), code)
	if err != nil {
		p.Fatalf("%s\n%v", code, err)
	}
	return text
}

func (p *prompt) gives(code, want string) {
	p.Helper()
	if got, err := p.eval(p.Context(), code); err != nil || got != want {
		p.Errorf("%s\n got %s\nwant %s\nerror: %v", code, got, want, err)
	}
}

// fails checks that code raises an error with all of parts.
func (p *prompt) fails(code string, parts ...string) {
	p.Helper()
	if got, err := p.eval(p.Context(), code); err == nil {
		p.Errorf("%s\ngave %s, not an error", code, got)
	} else {
		p.has(code, err.Error(), parts...)
	}
}

// prints checks that code prints all of parts, and gives what it printed.
func (p *prompt) prints(code string, parts ...string) string {
	p.Helper()
	p.out.Reset()
	p.run(code)
	p.has(code, p.out.String(), parts...)
	return p.out.String()
}

func (p *prompt) has(code, text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%s\n%q is missing from:\n%s", code, part, text)
		}
	}
}

func (p *prompt) write(name, content string) {
	p.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		p.Fatal(err)
	} else if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *prompt) read(name string) string {
	p.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		p.Fatal(err)
	}
	return string(content)
}

const defineSaxpy = `(define saxpy (c-kernel "kernel void saxpy(float a, global const float *x, global float *y)
  { size_t i = get_global_id(0); y[i] += a * x[i]; }"))`

// defineSpin makes a kernel that takes a time in proportion to its argument.
const defineSpin = `(define spin (c-kernel "kernel void spin(global uint *x, int turns)
  { uint v = x[0]; for (int i = 0; i < turns; i++) v = (v ^ v >> 7) * 2654435761u + i; x[0] = v; }"))
  (define state (array-zeros 'uint 1))`
