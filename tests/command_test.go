package tests

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

func TestCommand(t *testing.T) {
	folder := t.TempDir()
	if err := os.Symlink(binary(t), filepath.Join(folder, "clrepl")); err != nil {
		t.Fatal(err)
	}
	cache, _ := os.UserCacheDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/command",
		Setup: func(env *testscript.Env) error {
			for _, pair := range os.Environ() {
				if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "CLREPL_") || strings.Contains(name, "OCL_") || name == "LD_LIBRARY_PATH" {
					env.Setenv(name, value)
				}
			}
			env.Setenv("XDG_CACHE_HOME", cache) // for the driver's kernels
			env.Setenv("PATH", folder+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
		// status N ARG... runs clrepl, which must end with that status.
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": func(ts *testscript.TestScript, _ bool, args []string) {
			status := 0
			err := ts.Exec("clrepl", args[1:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				status, err = exit.ExitCode(), nil
			}
			if ts.Check(err); strconv.Itoa(status) != args[0] {
				ts.Fatalf("the status is %d", status)
			}
		}},
	})
}

// A running is clrepl with pipes for its input and output.
type running struct {
	*exec.Cmd
	t      *testing.T
	in     io.WriteCloser
	out    io.ReadCloser
	lines  *bufio.Reader
	stderr bytes.Buffer
}

func startPiped(t *testing.T, args ...string) *running {
	r := &running{Cmd: exec.CommandContext(t.Context(), binary(t), args...), t: t}
	in, inErr := r.StdinPipe()
	out, outErr := r.StdoutPipe()
	r.in, r.out, r.lines, r.Stderr = in, out, bufio.NewReader(out), &r.stderr
	if err := errors.Join(inErr, outErr, r.Start()); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *running) expectLine(want string) {
	r.t.Helper()
	if line, err := r.lines.ReadString('\n'); line != want+"\n" {
		r.t.Fatalf("read %q, %v; want %q", line, err, want)
	}
}

// stop sends a signal, and gives the status.
func (r *running) stop(s os.Signal) int {
	_, _ = r.Process.Signal(s), r.Wait() // the status tells how both went
	return r.ProcessState.ExitCode()
}

func TestCommandAnswersAPipeAsItGoes(t *testing.T) {
	r := startPiped(t)
	for _, n := range []string{"1", "2"} {
		_, _ = io.WriteString(r.in, "(+ 0\n"+n+")\n")
		r.expectLine(n)
	}
	if status := r.stop(os.Interrupt); status != 130 {
		t.Errorf("status %d: %s", status, &r.stderr)
	}
}

func TestCommandIsInterrupted(t *testing.T) {
	r := startPiped(t, "-e", `(dynamic-wind void (λ () (displayln 'started) (let loop () (loop))) (λ () (eprintf "cleaned\n")))`)
	r.expectLine("started")
	if status := r.stop(os.Interrupt); status != 130 || !strings.HasPrefix(r.stderr.String(), "cleaned\n-e:1:") {
		t.Errorf("status %d: %s", status, &r.stderr)
	}

	// Nothing reads this one's output, so it is stuck in a write.
	r = startPiped(t, "-e", `(display (make-string 1000000 #\newline))`)
	r.expectLine("")
	if status := r.stop(os.Interrupt); status != 130 {
		t.Errorf("status %d: %s", status, &r.stderr)
	}
}

func TestCommandCleansUpWhenTerminated(t *testing.T) {
	// The child holds the command's output open, so the wait for the command ends only if the child is killed too.
	const work = `(dynamic-wind void (λ () (system "sleep 600 & echo started; wait")) (λ () (displayln "cleaned" log)))`
	for name, c := range map[string]struct {
		flags  []string
		work   string
		signal syscall.Signal
		want   string
	}{
		"script":  {nil, work, syscall.SIGTERM, "written\ncleaned\n"},
		"hang-up": {nil, work, syscall.SIGHUP, "written\ncleaned\n"},
		"forking": {nil, strings.Replace(work, "sleep 600 & echo started;", "echo started; for i in $(seq 200); do sleep 600 & done;", 1),
			syscall.SIGTERM, "written\ncleaned\n"},
		"busy prompt": {[]string{"-i"}, work, syscall.SIGTERM, "written\ncleaned\n"},
		"idle prompt": {[]string{"-i"}, "(displayln 'started)", syscall.SIGTERM, "written\n"},
	} {
		log := filepath.Join(t.TempDir(), "log")
		open := `(define log (open-output-file "` + log + `")) (displayln "written" log)`
		r := startPiped(t, append(c.flags, "-e", open, "-e", c.work)...)
		r.expectLine("started")
		if status := r.stop(c.signal); status != 128+int(c.signal) || readFile(t, log) != c.want {
			t.Errorf("%s: status %d, log %q: %s", name, status, readFile(t, log), &r.stderr)
		}
	}
}

func TestCommandEndsQuietlyWhenItsOutputCloses(t *testing.T) {
	r := startPiped(t, "-e", "(for ([i (in-naturals)]) (displayln i))")
	r.expectLine("0")
	_, _ = r.out.Close(), r.Wait()
	if status := r.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGPIPE || r.stderr.Len() > 0 {
		t.Errorf("ended with %v: %s", r.ProcessState, &r.stderr)
	}
}

func TestCommandReadsPipedTextAsPeopleSaveIt(t *testing.T) {
	const clean = "; é\n(define s #<<END\na)\nEND\n)\n(string-length s) ; two\n'done"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	for name, text := range map[string]string{
		"clean": clean, "marked": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"Latin-1": strings.Replace(clean, "é", "\xe9", 1), "shebang": "#!/usr/bin/env clrepl\n" + clean, "UTF-16": wide,
		"module": "\uFEFF#lang racket\r\n" + clean,
	} {
		if got := clrepl(t, "", text); got != (outcome{stdout: "2\n'done\n"}) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAFailedWriteLeavesTheOldFileWhole(t *testing.T) {
	dir := t.TempDir()
	old, large := filepath.Join(dir, "old"), filepath.Join(dir, "large")
	if err := errors.Join(os.WriteFile(old, []byte("precious"), 0o666), os.WriteFile(large, make([]byte, 9000), 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, code := range []string{`(copy-file "large" "old" #t)`, `(display-to-file (file->bytes "large") "old" #:exists 'replace)`} {
		// The limit on a file's size stands for a full disk.
		cmd := exec.Command("sh", "-c", `ulimit -f 1; exec "$0" -e "$1"`, binary(t), code)
		cmd.Dir = dir
		if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "too large") || readFile(t, old) != "precious" {
			t.Errorf("%s left %.20q, and said %s", code, readFile(t, old), out)
		}
	}
}
