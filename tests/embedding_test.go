package tests

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
)

// sure is for set-up whose failure needs no explaining.
func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func evaluates(t *testing.T, in *interp.Interp, code, want string) {
	t.Helper()
	if got, err := evalPrinted(t.Context(), in, code); err != nil || got != want {
		t.Errorf("%s\n got %s, %v\nwant %s", code, got, err, want)
	}
}

func goCommand(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil && os.Getenv("CLREPL_BINARY") != "" {
		t.Skip("this machine has no Go")
	}
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), buildEnv, env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// hostModule is the go.mod of a user's module that depends on this checkout. It lists our requirements, as go mod tidy
// would. Otherwise Go would look them up in modules that no build of ours has downloaded.
func hostModule(t *testing.T) string {
	const module = "github.com/clrepl/clrepl"
	ours := readFile(t, filepath.Join(root, "go.mod"))
	host := strings.Replace(ours, "module "+module, "module host", 1)
	return host + fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, root)
}

func TestEmbeddingFromAnotherModule(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.go": readFile(t, filepath.Join(root, "examples/embed/main.go")),
		"go.sum":  readFile(t, filepath.Join(root, "go.sum")),
		"go.mod":  hostModule(t),
	} {
		sure(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	offline := []string{"GOPROXY=off", "GOWORK=off"}
	goCommand(t, dir, offline, "build", "-mod=mod", "-o", "host", ".")
	if out, err := exec.Command(filepath.Join(dir, "host")).CombinedOutput(); err != nil || string(out) != "[2 4 6]\n" {
		t.Errorf("the host printed %q, %v", out, err)
	}
	linked := goCommand(t, dir, offline, "version", "-m", "host")
	if !strings.Contains(linked, "github.com/clrepl/clrepl") || strings.Contains(linked, "yaegi") || strings.Contains(linked, "readline") {
		t.Errorf("the host links:\n%s", linked)
	}
}

func TestTheZeroConfigReachesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	sure(0, os.WriteFile("secret.rkt", []byte("#lang racket\n(provide x) (define x 'real)"), 0o600))
	closed := sure(interp.New(interp.Config{}))
	defer closed.Close()
	given := sure(interp.New(interp.Config{FS: fstest.MapFS{"lib/a.rkt": {Data: []byte("#lang racket\n(provide x) (define x 'given)")}}}))
	defer given.Close()

	absolute := sure(filepath.Abs("secret.rkt"))
	for _, code := range []string{`(load "secret.rkt")`, `(require "secret.rkt")`, `(require (file "` + absolute + `"))`, `(load "` + absolute + `")`,
		`(eval '(require "secret.rkt") (make-base-namespace))`, `(namespace-require "secret.rkt")`, `(eval '(load "lib/../secret.rkt"))`,
		`(module m racket (require "secret.rkt")) (require 'm)`, `(load "../` + filepath.Base(filepath.Dir(absolute)) + `/secret.rkt")`} {
		if _, err := closed.Eval(t.Context(), "test", code); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("with no files, %s gave %v", code, err)
		}
		if _, err := given.Eval(t.Context(), "test", code); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("with an FS, %s gave %v", code, err)
		}
	}
	if err := closed.RunFile(t.Context(), "secret.rkt"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("RunFile gave %v", err)
	}
	evaluates(t, given, `(require "lib/a.rkt") x`, "'given")

	for _, module := range allModules() {
		_, _ = closed.Eval(t.Context(), "test", "(require "+module.Name+")") // the core has some of these names too
	}
	for _, name := range []string{"open-input-file", "delete-file", "getenv", "system", "clGetPlatformIDs", "devices", "go", "ffi-lib", "get-ffi-obj"} {
		if _, err := closed.Eval(t.Context(), "test", "(eval '"+name+" (make-base-namespace))"); err == nil || slices.Contains(closed.Names(), name) {
			t.Errorf("the core language has %s", name)
		}
	}
}

// What no test can try name by name: the core language has no way to the system but through package interp.
func TestTheCoreImportsNoWayOut(t *testing.T) {
	allowed := map[string][]string{
		"os":      {"sysmem"},             // the memory that is left
		"syscall": {"control", "hostmem"}, // processor time, and anonymous pages
	}
	listing := goCommand(t, root, nil, "list", "-f", "{{.Name}} {{join .Imports \" \"}}", "./interp/internal/...")
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		for _, path := range words[1:] {
			top, _, _ := strings.Cut(strings.Replace(path, "golang.org/x/sys", "syscall", 1), "/")
			if slices.Contains([]string{"os", "syscall", "net", "plugin", "C"}, top) && !slices.Contains(allowed[top], words[0]) {
				t.Errorf("package %s imports %s", words[0], path)
			}
		}
	}
}

func TestExitEndsOnlyTheScript(t *testing.T) {
	in := newInterp(t, nil)
	for _, code := range []string{`(with-handlers ([void void]) (exit 3))`, `(go "os.Exit(3)")`} {
		_, err := in.Eval(t.Context(), "test", code)
		if e, ok := errors.AsType[*interp.Error](err); !ok {
			t.Errorf("%s gave %v", code, err)
		} else if status, exited := e.ExitStatus(); status != 3 || !exited {
			t.Errorf("%s gave %v", code, err)
		}
		evaluates(t, in, "(+ 1 2)", "3")
	}
}

// Under -race this shows that they share nothing that changes.
func TestManyInterpretersAtOnce(t *testing.T) {
	const script = `
		(struct point (x y) #:transparent)
		(define car cdr)
		(define setting (make-parameter id))
		(define table (for/hash ([i 2000]) (values (string->symbol (~a "k" i)) (point i (scale id)))))
		(define/contract (total) (-> number?) (for/sum ([p (in-hash-values table)]) (match p [(point _ y) y])))
		(random-seed id)
		(define v (make-f32vector 100000 (random)))
		(printf "~a ~a ~a" (setting) (total) (regexp-replace #px"\\d+" (jsexpr->string (list 0)) (number->string id)))
		(when (zero? (modulo id 16)) (go "for range id {}"))`
	var group sync.WaitGroup
	for id := range 64 {
		group.Go(func() {
			var out strings.Builder
			in := sure(interp.New(interp.Config{Stdout: &out, Modules: allModules(), MaxMemory: int64(id%2) << 21}))
			err := errors.Join(in.Define("id", id), in.Define("scale", func(n int16) int16 { return 2 * n }))
			_, evalErr := in.Eval(t.Context(), "test", script)
			if err = errors.Join(err, evalErr, in.Close()); err != nil || out.String() != fmt.Sprintf("%d %d [%d]", id, 4000*id, id) {
				t.Errorf("interpreter %d printed %q, %v", id, &out, err)
			}
		})
	}
	group.Wait()
}

func TestCloseLeavesNothingBehind(t *testing.T) {
	t.Setenv("CLREPL_ISOLATE", "") // a process for each would take minutes
	cycle := func(i int) {
		in := sure(interp.New(interp.Config{Modules: allModules()}))
		sure(0, cl.Configure(in, opencl.Options{Device: testDevice()}))
		code := `(define block (malloc 1000000)) (define x (array 'int '(1 2))) (array->list x)`
		if testDevice() != "cpu" && i%100 != 0 {
			code = `(define block (malloc 1000000))` // a GPU takes a tenth of a second to make a context
		} else if i%100 == 0 {
			code += `(go "go func() { for { time.Sleep(time.Hour) } }(); go func() { for {} }()")`
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		sure(in.Eval(ctx, "test", code))
		block, _ := in.Lookup("block")
		rt := cl.Runtime(in)
		sure(0, in.Close())
		if _, err := block.Memory(); err == nil || len(rt.Live()) > 0 {
			t.Fatalf("cycle %d left its host memory (%v) or %v", i, err == nil, rt.Live())
		}
	}
	measure := func() (goroutines int, heap int64) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return runtime.NumGoroutine(), int64(stats.HeapAlloc)
	}
	cycle(0)
	goroutines, heap := measure()
	for i := range 1000 {
		cycle(i)
	}
	const slack = 1 << 20
	for tries := 0; ; tries++ {
		if now, size := measure(); now <= goroutines && size < heap+slack {
			break
		} else if tries == 100 {
			t.Fatalf("%d goroutines and %d bytes became %d and %d", goroutines, heap, now, size)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestAScriptWorksInTheHostsQueue(t *testing.T) {
	t.Setenv("CLREPL_ISOLATE", "") // two processes share no objects
	host := opencl.Open(opencl.Options{Device: testDevice()})
	defer host.Close()
	device := sure(host.Device(""))
	clContext := sure(host.NewContext(device))
	queue, buffer := sure(clContext.NewQueue(device, 0)), sure(opencl.NewBufferFrom(clContext, 0, []float32{1, 2, 3}))

	in := newInterp(t, nil)
	sure(0, errors.Join(in.Define("queue", queue), in.Define("samples", buffer)))
	var made, kept *opencl.Buffer
	sure(0, sure(in.Eval(t.Context(), "test", `
		(use-device! queue)
		(define x (buffer->array samples 'float))
		(array-map! x sqr x)
		(define y (array-map add1 x))
		(array-buffer y)`)).Decode(&made))
	kept = sure(host.Share(made)).(*opencl.Buffer)
	if _, err := in.Eval(t.Context(), "test", `(use-device! (clCreateCommandQueue (current-context) (current-device) '()))`); err == nil {
		t.Error("the device took a second queue")
	}
	sure(0, in.Close())

	squares, more := sure(opencl.ReadAll[float32](t.Context(), queue, buffer)), sure(opencl.ReadAll[float32](t.Context(), queue, kept))
	if !slices.Equal(squares, []float32{1, 4, 9}) || !slices.Equal(more, []float32{2, 5, 10}) || !made.Released() {
		t.Errorf("the host read %v and %v, and has %v", squares, more, made)
	}
}

// BenchmarkCancelledDeviceWait reports the longest that a wait went on after it was cancelled.
func BenchmarkCancelledDeviceWait(b *testing.B) {
	b.Setenv("CLREPL_DEVICE", testDevice())
	in, longest := newInterp(b, nil), time.Duration(0)
	for b.Loop() {
		sure(in.Eval(b.Context(), "test", `(define gate (clCreateUserEvent (current-context))) (clEnqueueMarkerWithWaitList (current-queue) gate)`))
		ctx, cancel := context.WithTimeout(b.Context(), 20*time.Millisecond)
		if _, err := in.Eval(ctx, "test", `(finish)`); !errors.Is(err, context.DeadlineExceeded) {
			b.Fatal(err)
		}
		deadline, _ := ctx.Deadline()
		longest = max(longest, time.Since(deadline))
		cancel()
		sure(in.Eval(b.Context(), "test", `(clSetUserEventStatus gate 'CL_COMPLETE) (finish)`))
	}
	b.ReportMetric(longest.Seconds()*1000, "ms-late")
}
