package stdlib_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
)

func start(t testing.TB, config interp.Config) *interp.Interp {
	t.Helper()
	config.Modules = stdlib.Modules()
	in, err := interp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return in
}

func expect(t *testing.T, in *interp.Interp, code, want string) {
	t.Helper()
	if got, err := in.Eval(t.Context(), "test", code); err != nil || got.String() != want {
		t.Errorf("%s gives %v, %v; want %s", code, got, err, want)
	}
}

func expectError(t *testing.T, in *interp.Interp, code, part string) {
	t.Helper()
	if _, err := in.Eval(t.Context(), "test", code); err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("%s fails with %v; want %q in it", code, err, part)
	}
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

var (
	reads = []string{
		`(file->string "a")`, `(file->bytes "a")`, `(file->lines "a")`, `(open-input-file "a")`, `(with-input-from-file "a" read)`, `(file-exists? "a")`,
		`(file-size "a")`, `(directory-list)`, `(in-directory)`, `(find-files values)`, `(file-or-directory-modify-seconds "a")`, `(file-or-directory-permissions "a")`,
	}
	needSystem = []string{
		`(open-output-file "b")`, `(display-to-file 1 "a" #:exists 'replace)`, `(call-with-atomic-output-file "a" void)`, `(delete-file "a")`, `(delete-directory ".")`,
		`(delete-directory/files "a")`, `(make-directory "d")`, `(make-directory* "d")`, `(make-parent-directory* "d/e")`, `(copy-file "a" "b")`, `(copy-directory/files "a" "b")`,
		`(rename-file-or-directory "a" "b")`, `(make-file-or-directory-link "a" "b")`, `(resolve-path "a")`, `(normalize-path "a")`, `(make-temporary-file #:base-dir ".")`,
		`(make-temporary-directory #:base-dir ".")`, `(file-or-directory-modify-seconds "a" 1)`, `(file-or-directory-permissions "a" 0)`, `(getenv "PATH")`, `(putenv "A" "b")`,
		`(system "rm a")`, `(system* "/bin/rm" "a")`, `(find-executable-path "sh")`, `(find-system-path 'home-dir)`, `(expand-user-path "~")`,
	}
)

func TestConfigBoundsWhatScriptsReach(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	write(t, "a", "real")
	closed := start(t, interp.Config{})
	reading := start(t, interp.Config{FS: fstest.MapFS{"a": {Data: []byte("given")}, "d/b": {Data: []byte("inner")}}})
	denied := func(in *interp.Interp, codes ...string) {
		for _, code := range codes {
			if _, err := in.Eval(t.Context(), "test", code); !errors.Is(err, fs.ErrPermission) {
				t.Errorf("%s: got %v, want a refusal", code, err)
			}
		}
	}
	denied(closed, reads...)
	denied(closed, needSystem...)
	denied(reading, needSystem...)
	denied(reading, `(file->string "../a")`, `(file->string "`+dir+`/a")`, `(current-directory "..")`, `(current-directory "/")`)
	for _, code := range reads {
		if _, err := reading.Eval(t.Context(), "test", code); err != nil {
			t.Errorf("%s: %v", code, err)
		}
	}
	expect(t, reading, `(file->string (path->complete-path "a"))`, `"given"`)
	expect(t, reading, `(parameterize ([current-directory "d"]) (list (file->string "b") (directory-list)))`, `'("inner" (#<path:b>))`)
	expect(t, closed, `(define-runtime-path p "a") (list p (current-directory) (simple-form-path "a"))`, `'(#<path:./a> #<path:./> #<path:a>)`)
	if entries, _ := os.ReadDir("."); len(entries) != 1 || entries[0].Name() != "a" {
		t.Errorf("the folder now holds %v", entries)
	}
}

func TestEachInterpreterHasItsOwnDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a", "outer")
	write(t, "é d/a", "inner")
	moved, other := start(t, interp.Config{System: true}), start(t, interp.Config{System: true})
	expect(t, moved, `(current-directory "é d") (file->string "a")`, `"inner"`)
	expect(t, other, `(file->string "a")`, `"outer"`)
}

func TestKernelTextIsTracedToItsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "lib/add.cl", "\ufeffkernel void add() {}\r\n")
	write(t, "lib/main.rkt", `(define-runtime-path path "add.cl") (current-directory "/") (define text (file->bytes path))`)
	in := start(t, interp.Config{System: true})
	if err := in.RunFile(t.Context(), "lib/main.rkt"); err != nil {
		t.Fatal(err)
	}
	text, _ := in.Lookup("text")
	if _, origin, err := in.Origin("unknown", text.Bytes()); err != nil || !strings.HasSuffix(origin.File(), "/lib/add.cl") {
		t.Errorf("the text comes from %v, %v", origin, err)
	}
}

func TestWritesAreNotLostSilently(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "kept", "old")
	in := start(t, interp.Config{System: true})
	expectError(t, in, `(display-to-file "x" "/dev/full" #:exists 'append)`, "no space left")
	expectError(t, in, `(copy-file "kept" "./kept" #t)`, "onto itself")
	expectError(t, in, `(with-output-to-file "kept" 'oops #:exists 'replace)`, "contract violation")
	expectError(t, in, `(call-with-atomic-output-file "kept" (λ (out path) (display "new" out) (error "oops")))`, "oops")
	expectError(t, in, `(copy-directory/files "." "inside")`, "into itself")
	expect(t, in, `(list (file->string "kept") (directory-list))`, `'("old" (#<path:kept>))`)
	expect(t, in, `(display "unflushed" (open-output-file "open"))`, "#<void>")
	if err := in.Close(); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile("open"); string(data) != "unflushed" {
		t.Errorf("after Close the file holds %q", data)
	}
}

func TestEndlessWorkCanBeStopped(t *testing.T) {
	in := start(t, interp.Config{System: true})
	for _, code := range []string{
		`(system* (find-executable-path "sleep") "1000")`, `(with-output-to-string (λ () (system "exec sleep 1000")))`, `(system "exec yes")`,
		`(sha1-bytes (open-input-file "/dev/zero"))`, `(jsexpr? (for/fold ([v '()]) ([i 100]) (list v v)))`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if _, err := in.Eval(ctx, "test", "(with-handlers ([void void]) "+code+")"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s ends with %v", code, err)
		}
		cancel()
	}
	expectError(t, start(t, interp.Config{System: true, MaxMemory: 8 << 20}), `(file->bytes "/dev/zero")`, "memory")
}

// cancelOnWrite stops a script when it prints.
type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestStoppingKillsTheProgramsOfAShell(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only /proc tells of them")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := start(t, interp.Config{System: true, Stdout: cancelOnWrite(cancel), Stderr: w})
	if _, err := in.Eval(ctx, "test", `(system "sleep 60 & sleep 60 & echo started; wait")`); !errors.Is(err, context.Canceled) {
		t.Errorf("the script ends with %v", err)
	}
	_, _ = w.Close(), r.SetReadDeadline(time.Now().Add(30*time.Second))
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a program still holds the error stream: %v", err)
	}
}

func TestJSONAsPeopleSaveIt(t *testing.T) {
	in := start(t, interp.Config{})
	expect(t, in, `(bytes->jsexpr #"\357\273\277[1,\r\n2]\r\n")`, "'(1 2)")
	expectError(t, in, `(bytes->jsexpr #"\377\376[\0]\0")`, "UTF-16")
	expectError(t, in, `(string->jsexpr "[1, 2,]")`, "at byte 7")
	expectError(t, in, `(string->jsexpr "[\"a")`, "unexpected end")
	expectError(t, in, `(string->jsexpr (make-string 1000000 #\[))`, "depth")
	expectError(t, in, `(define h (make-hasheq)) (hash-set! h 'self h) (jsexpr->string h)`, "at most 10000 levels")
}

// What is read and written again must mean the same.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.5e3,null,"\u00e9\n"],"":{}}`, `123456789012345678901234567890 `, `"\ud83d`, "\ufefftrue"} {
		f.Add([]byte(seed))
	}
	in := start(f, interp.Config{})
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := in.Define("text", interp.Bytes(text)); err != nil {
			t.Fatal(err)
		}
		again, err := in.Eval(t.Context(), "test", `(jsexpr->bytes (bytes->jsexpr text) #:encode 'all)`)
		var before, after any
		if err != nil && strings.Contains(err.Error(), "panic") {
			t.Fatal(err)
		} else if json.Unmarshal(text, &before) == nil && (json.Unmarshal(again.Bytes(), &after) != nil || !reflect.DeepEqual(before, after)) {
			t.Errorf("%q became %q, %v", text, again.Bytes(), err)
		}
	})
}

func TestAHostsMapIsWrittenAsJSON(t *testing.T) {
	const text = `{"a":[null,false,1,2.5],"b":{"c":null},"d":{}}`
	in, doc := start(t, interp.Config{}), map[string]any{}
	if err := errors.Join(json.Unmarshal([]byte(text), &doc), in.Define("doc", doc)); err != nil {
		t.Fatal(err)
	}
	expect(t, in, `(jsexpr->string (list doc (void)) #:null (void))`, strconv.Quote("["+text+",null]"))
	expectError(t, in, `(jsexpr->string (hash "a" 1))`, "legal JSON key")
}

func TestFailuresAreCountedAndLocated(t *testing.T) {
	var report strings.Builder
	in := start(t, interp.Config{Stderr: &report})
	expect(t, in, `(define-check (check-odd n) (check-true (odd? n)))
(define (last-thing) (check-odd 2))
(check-odd 1) (last-thing)
(test-case "two checks" (check-eq? 1 1) (check-eq? 2 2))
(test-case "stops" (check-eq? 1 2) (fail))
(check-equal? 1 (car 0))
(run-tests (test-suite "s" (check-true #t) (fail)) 'quiet)`, "1")
	if passed, failed := stdlib.TestCounts(in); passed != 3 || failed != 4 {
		t.Errorf("%d passed and %d failed, want 3 and 4", passed, failed)
	}
	for _, part := range []string{"check-odd\nlocation:   test:2:22", "stops\nFAILURE\nname:       check-eq?\nlocation:   test:5:20", "test:6:17: car:"} {
		if !strings.Contains(report.String(), part) {
			t.Errorf("%q is not in\n%s", part, &report)
		}
	}
}

func TestCommandLineMistakes(t *testing.T) {
	in := start(t, interp.Config{})
	expect(t, in, `(command-line #:argv '("-v-" "-x") #:once-each ["-v" "Say more" 1] #:args (a) a)`, `"-x"`)
	expectError(t, in, `(command-line #:once-each ["-size" "Help" 1])`, "a flag is one character")
	expectError(t, in, `(command-line #:once-each ["-n" n (display n)])`, "needs a line of help")
	expectError(t, in, `(command-line #:once-each ["-n" "Help" 1] #:multi ["-n" "Help" 1])`, "declared twice")
	expectError(t, in, `(command-line #:once-every ["-n" "Help" 1])`, "#:once-every")
}

func TestJSONIndent(t *testing.T) {
	in := start(t, interp.Config{})
	expect(t, in, `(jsexpr->string (hasheq 'a '(1 ()) 'b (hasheq)) #:indent 2)`,
		`"{\n  \"a\": [\n    1,\n    []\n  ],\n  \"b\": {}\n}"`)
	expect(t, in, `(with-output-to-string (λ () (write-json '(1) #:indent #\tab)))`, `"[\n\t1\n]"`)
	expectError(t, in, `(jsexpr->bytes 1 #:indent -1)`, "jsexpr->bytes: contract violation")
}

func TestMathGivesNoGuesses(t *testing.T) {
	in := start(t, interp.Config{})
	expect(t, in, `(sum (list (expt 10 20) 1 -1e20))`, "1.0")
	expect(t, in, `(sum '(1/3 -0.3333333333333333))`, "1.850371707708594e-17")
	expect(t, in, `(define (once text) (in-port read (open-input-string text)))
	               (list (covariance (once "1 3") (once "2 6")) (correlation (once "1 3") (once "6 2"))
	                     (absdev (once "1 2 6")))`, "'(2 -1 5/3)")
	expectError(t, in, `(absolute-error 1+i 1)`, "real?")
	expectError(t, in, `(median < '(1 2) '(0 0))`, "weights with a positive sum")
	expectError(t, in, `(bit-vector-copy (bit-vector #t) 5 5)`, "not a range")
}

func TestGlobGoesDeepFromWithinAName(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"azb", "ax/yb", "ax/q/b", "b/a"} {
		write(t, filepath.Join(folder, name), "")
	}
	t.Chdir(folder)
	in := start(t, interp.Config{System: true})
	expect(t, in, `(define (found pattern)
	                 (for/list ([path (glob pattern)]) (path->string (find-relative-path (current-directory) path))))
	               (sort (found "a**b") string<?)`, `'("ax/q/b" "ax/yb" "azb")`)
	expect(t, in, `(found "a**/b")`, `'("ax/q/b")`)
	expect(t, in, `(found "*/../azb")`, `'("azb")`)
	expect(t, in, `(list (glob-match? "a**" "ax/yb") (glob-match? "a\\**" "a*x/y"))`, "'(#t #f)")
}
