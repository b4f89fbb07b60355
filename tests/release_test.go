//go:build unix

package tests

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// firstRelease is the commit whose programs and stored files must go on working.
const firstRelease = "de4a01c"

var (
	againstRelease = flag.Bool("release", false, "run what the first release published, and open what its binary stores")
	releasedBinary = flag.String("released-binary", "", "a binary of the first release, which saves building one")
)

// Today's examples, manual and snapshot change with the code, so they cannot show that a user's program still works.
// This test takes the release's own from git. It is slow, and scripts/check-release runs it.
func TestReleaseIsKept(t *testing.T) {
	if !*againstRelease {
		t.Skip("pass -release, as scripts/check-release does")
	}
	t.Setenv("CLREPL_DEVICE", testDevice())
	r := release{t.TempDir()}
	archive := filepath.Join(t.TempDir(), "release.tar")
	succeed(t, exec.Command("git", "-C", root, "archive", "-o", archive, firstRelease))
	succeed(t, exec.Command("tar", "-x", "-f", archive, "-C", r.folder))

	t.Run("names", r.testNames)
	t.Run("examples", r.testExamples)
	t.Run("Go examples", r.testGoExamples)
	t.Run("manual", r.testManual)
	t.Run("reference", r.testReference)
	t.Run("stored files", r.testStoredFiles)
}

// A release is the source of the first release, unpacked.
type release struct{ folder string }

func (r release) files(t *testing.T, pattern string) []string {
	t.Helper()
	return glob(t, sure(filepath.Rel(root, filepath.Join(r.folder, pattern))))
}

func succeed(t *testing.T, cmd *exec.Cmd) (output string) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// TestInterfaceIsKept holds today's snapshot true, so it is enough that scripts/generate has dropped no line from it.
func (r release) testNames(t *testing.T) {
	for _, path := range r.files(t, "tests/testdata/interface/*.txt") {
		today := strings.Split(readFile(t, filepath.Join(root, "tests/testdata/interface", filepath.Base(path))), "\n")
		for line := range strings.SplitSeq(readFile(t, path), "\n") {
			if !slices.Contains(today, line) {
				t.Errorf("removed or changed: %s", line)
			}
		}
	}
}

func (r release) testExamples(t *testing.T) {
	for _, path := range slices.Concat(r.files(t, "examples/*.clscript"), r.files(t, "examples/go-script/*.go")) {
		t.Run(filepath.Base(path), func(t *testing.T) { runExample(t, path) })
	}
}

// The examples in Go become a user's module, which depends on today's clrepl.
func (r release) testGoExamples(t *testing.T) {
	module := filepath.Join(r.folder, "examples")
	writeFile(t, filepath.Join(module, "go.sum"), readFile(t, filepath.Join(root, "go.sum")))
	writeFile(t, filepath.Join(module, "go.mod"), hostModule(t))
	offline := []string{"GOPROXY=off", "GOWORK=off"}
	wantText(t, goCommand(t, module, offline, "run", "-mod=mod", "./embed"), "[2 4 6]\n")
	goCommand(t, module, offline, "run", "-mod=mod", "./go-script")
	goCommand(t, module, offline, "test", "-mod=mod", "./filter-service")
}

func (r release) testManual(t *testing.T) {
	for _, path := range r.files(t, "docs/*.md") {
		t.Run(filepath.Base(path), func(t *testing.T) { runSnippets(t, path) })
	}
	for _, page := range []string{"README.md", "docs/repl.md"} {
		t.Run("transcript of "+filepath.Base(page), func(t *testing.T) {
			typeTranscript(t, newUser(t).prompt(), filepath.Join(r.folder, page), 5)
		})
	}
}

// releasedExample matches an example and its value, each in one backquote or in two and a space.
var releasedExample = regexp.MustCompile("(?m)<br>(?:`` (.*) ``|`([^`]*)`) ⇒ (?:`` (.*) ``|`([^`]*)`)$")

func (r release) testReference(t *testing.T) {
	t.Chdir(t.TempDir())
	var pages string
	for _, path := range r.files(t, "docs/reference/*.md") {
		pages += readFile(t, path)
	}
	examples := releasedExample.FindAllStringSubmatch(pages, -1)
	if stated := strings.Count(pages, " ⇒ "); len(examples) != stated || stated == 0 {
		t.Errorf("read %d of %d examples", len(examples), stated)
	}
	for i, example := range examples {
		code, want := example[1]+example[2], example[3]+example[4]
		t.Run(fmt.Sprint(i), func(t *testing.T) { runBuiltinExample(t, code, want) })
	}
}

// The release's binary stores a history, a tuning result and arrays in a user's folders, and today's opens them.
func (r release) testStoredFiles(t *testing.T) {
	old := *releasedBinary
	if old == "" {
		old = filepath.Join(r.folder, "clrepl")
		goCommand(t, r.folder, nil, "build", "-o", old, "./cmd/clrepl")
	}
	u := newUser(t)
	u.write("tune.clscript", `
		(define x (array-zeros 'int 64))
		(define k (c-kernel "kernel void k(global int *x) { x[get_global_id(0)] = 1; }"))
		(tune ([group '(4 8 16)]) #:check (array-close? x 1) (k x #:local group))`)
	u.write("arrays.clscript", `
		(define-device-struct particle ([position float3] [mass float] [tags uint 2]))
		(define arrays
		  (append (for/list ([type '(char uchar short ushort int uint long ulong half float double float3 int4)])
		            (array-random type '(3 5) #:seed 7))
		          (list (array particle (list (particle '(1 2 3) 0.5 '(7 8))))
		                (array-transpose (array-range 'int '(2 3)))
		                (array-zeros 'float '(0 4)))))
		(define (path i) (format "~a.npy" i))`)
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = u.home, u.env
		return succeed(t, cmd)
	}

	t.Run("arrays", func(t *testing.T) {
		const declare = `(load "arrays.clscript")`
		saved := run(old, "-e", declare, "-e", `(for ([a arrays] [i (in-naturals)])
			(save-array a (path i))
			(writeln (array->list a)))`)
		loaded := run(binary(t), "-e", declare, "-e", `(for ([a arrays] [i (in-naturals)])
			(writeln (array->list (load-array (path i) #:type (array-type a)))))`)
		wantText(t, loaded, saved)

		const untyped = `(for ([i (length arrays)])
			(define a (load-array (path i)))
			(writeln (list (array-shape a) (array->list a))))`
		wantText(t, run(binary(t), "-e", declare, "-e", untyped), run(old, "-e", declare, "-e", untyped))
	})

	t.Run("tuning", func(t *testing.T) {
		run(old, "tune.clscript")
		winner := regexp.MustCompile(`remembered group=\d+`).FindString(run(old, "tune.clscript"))
		if got := run(binary(t), "tune.clscript"); winner == "" || !strings.Contains(got, winner) {
			t.Errorf("the release says %q, and today's binary\n%s", winner, got)
		}
	})

	t.Run("history", func(t *testing.T) {
		before := u.start(old)
		before.awaitPrompt(0)
		before.enter("'(é\n  \"two\")")
		before.enter("42")
		before.press(ctrlD)
		before.awaitExit()

		p := u.prompt()
		p.see(up, "> 42‸")
		p.press(up)
		if got := p.finish("\r"); !shows(got, `'(é "two") '(é "two")`) {
			t.Errorf("the entry of two lines gave\n%s", got)
		}
	})
}
