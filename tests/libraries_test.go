package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProgramsShareTheStandardStreams(t *testing.T) {
	got := clrepl(t, t.TempDir(), "banana\n", "-e", `(display "first ") (system "tr a o; echo oops >&2") (display "last")`)
	if !strings.HasPrefix(got.stdout, "first bonono\n#t\nlast") || got.stderr != "oops\n" {
		t.Errorf("got %+v", got)
	}
}

func TestScriptTakesFlagsAndFlushesAtExit(t *testing.T) {
	dir := t.TempDir()
	const script = `(command-line #:once-each ["-o" name "Where to write" (display "kept" (open-output-file name)) (exit 3)])`
	if err := os.WriteFile(filepath.Join(dir, "job.clscript"), []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := clrepl(t, dir, "", "job.clscript", "-o", "out"); got.status != 3 || readFile(t, filepath.Join(dir, "out")) != "kept" {
		t.Errorf("got %+v", got)
	}
	if got := clrepl(t, dir, "", "job.clscript", "--help"); got.status != 0 || !strings.HasPrefix(got.stdout, "usage: job.clscript [") {
		t.Errorf("got %+v", got)
	}
	if got := clrepl(t, dir, "", "job.clscript", "-x"); got.status != 1 || got.stderr != "job.clscript: unknown switch: -x\n" {
		t.Errorf("got %+v", got)
	}
}

func TestHugeResultsAreErrorsThatCanBeCaught(t *testing.T) {
	in := newInterp(t, nil)
	for _, code := range []string{
		`(expt 2 (expt 2 40))`, `(expt 1/3 (expt 2 40))`, `(expt 10 (expt 10 30))`, `(arithmetic-shift 1 (expt 2 40))`, `(bitwise-bit-field -1 0 (expt 10 12))`,
		`(string->number "#e1e1000000000")`, `(read (open-input-string "#e1e999999999999"))`, `(real->decimal-string 1/3 (expt 10 10))`, `(~r 1/3 #:precision (expt 10 10))`,
		`(~a 1 #:min-width (expt 10 12))`, `(make-string (expt 10 12))`, `(make-bytes (expt 10 12))`, `(build-string (expt 10 12) values)`, `(make-flvector (expt 10 12))`,
	} {
		got, err := evalPrinted(t.Context(), in, "(with-handlers ([exn:fail? exn-message]) "+code+")")
		if err != nil || !strings.Contains(got, "out of memory") && !strings.Contains(got, "limit") {
			t.Errorf("%s gives %.100s, %v", code, got, err)
		}
	}
}

func TestRacketsOtherLibrariesAreLackingAndSlipsAreNot(t *testing.T) {
	in := newInterp(t, nil)
	const lacking = "clrepl lacks this library of Racket's"
	for library, want := range map[string]string{
		"srfi/14": lacking, "data/union-find": lacking, "racket/trace": lacking, "web-server/servlet": lacking,
		"math/array": lacking, "racket/lsit": "did you mean racket/list?",
	} {
		if _, err := evalPrinted(t.Context(), in, "(require "+library+")"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", library, err)
		}
	}
}
