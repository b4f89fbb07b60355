package lab_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func newPool(t testing.TB, config lab.PoolConfig) *lab.Pool {
	t.Helper()
	config.Interp.Modules = slices.Concat(cl.Modules(), lab.Modules())
	config.OpenCL.Device = cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")
	pool, err := lab.NewPool(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
	})
	return pool
}

// gives is work for a pool that fails unless the value of code prints as want.
func gives(ctx context.Context, code, want string) func(*interp.Interp) error {
	return func(in *interp.Interp) error {
		got, err := in.Eval(ctx, "test", code)
		if err == nil && got.String() != want {
			err = fmt.Errorf("%s gave %s, want %s", code, got, want)
		}
		return err
	}
}

// A buildCounter is the log of several runtimes.
type buildCounter struct {
	mutex  sync.Mutex
	builds int
}

func (c *buildCounter) Write(line []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.builds += strings.Count(string(line), "clBuildProgram")
	return len(line), nil
}

const scaling = `(define (scaled k) (array->list (array-map (λ (x) (* k x)) (array 'int '(1 2 3)))))
	(define add (c-kernel "kernel void add(global int *x, int k) { x[get_global_id(0)] += k; }"))
	(define (added k) (let ([a (array 'int '(1))]) (add a k) (array->list a)))`

func defineScaling(ctx context.Context, in *interp.Interp) error {
	_, err := in.Eval(ctx, "setup", scaling)
	return err
}

func TestAPoolSharesBuildsAndNothingElse(t *testing.T) {
	t.Setenv("CLREPL_ISOLATE", "")
	const workers = 4
	ctx, log := t.Context(), new(buildCounter)
	pool := newPool(t, lab.PoolConfig{Size: workers + 1, OpenCL: opencl.Options{Log: log}, Setup: defineScaling})
	err := pool.Do(ctx, func(first *interp.Interp) error {
		if err := gives(ctx, `(list (scaled 2) (added 2))`, "'((2 4 6) (3))")(first); err != nil {
			return err
		}
		// What one script releases stays for the others.
		if _, err := first.Eval(ctx, "test", `(clReleaseContext (current-context))`); err != nil {
			return err
		}
		builds := log.builds
		var group, begun sync.WaitGroup
		begun.Add(workers)
		errs := make([]error, workers)
		for i := range workers {
			group.Go(func() {
				begin := sync.OnceFunc(begun.Done)
				defer begin()
				errs[i] = pool.Do(ctx, func(in *interp.Interp) error {
					begin()
					begun.Wait()
					code := fmt.Sprintf(`(remove-duplicates (for/list ([turn 50]) (append (scaled %d) (added %[1]d))))`, i+3)
					return gives(ctx, code, fmt.Sprintf("'((%d %d %d %d))", i+3, 2*(i+3), 3*(i+3), i+4))(in)
				})
			})
		}
		group.Wait()
		if builds == 0 || log.builds != builds {
			t.Errorf("the first interpreter made %d builds, and the others %d", builds, log.builds-builds)
		}
		return errors.Join(append(errs, gives(ctx, `(scaled 5)`, "'(5 10 15)")(first))...)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAPoolReloadsWhatWasEdited(t *testing.T) {
	ctx := t.Context()
	files := fstest.MapFS{"main.rkt": {Data: []byte(`(require "part.rkt") (define uses 0)`)}}
	pool := newPool(t, lab.PoolConfig{Size: 1, Interp: interp.Config{FS: files}, Setup: func(ctx context.Context, in *interp.Interp) error {
		return in.RunFile(ctx, "main.rkt")
	}})
	const use = `(set! uses (+ uses 1)) (list version uses)`
	for _, step := range []struct{ version, want string }{{"1", "'(1 1)"}, {"1", "'(1 2)"}, {"(car 1)", ""}, {"2", "'(2 1)"}} {
		files["part.rkt"] = &fstest.MapFile{Data: []byte("#lang racket (provide version) (define version " + step.version + ")")}
		if err := pool.Do(ctx, gives(ctx, use, step.want)); (err != nil) != (step.want == "") {
			t.Errorf("with %s: %v", step.version, err)
		}
	}
}

func TestAPoolReplacesAnInterpreterThatWorkClosed(t *testing.T) {
	ctx, pool := t.Context(), newPool(t, lab.PoolConfig{Size: 1})
	for _, work := range []func(*interp.Interp) error{
		gives(ctx, "(define + -) (+ 1 2)", "-1"), (*interp.Interp).Close, gives(ctx, "(+ 1 2)", "3"),
	} {
		if err := pool.Do(ctx, work); err != nil {
			t.Error(err)
		}
	}
}

func TestWaitingForAPoolEnds(t *testing.T) {
	pool := newPool(t, lab.PoolConfig{Size: 1})
	soon, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	nothing := func(*interp.Interp) error { return nil }
	if err := pool.Do(t.Context(), func(*interp.Interp) error { return pool.Do(soon, nothing) }); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if err := pool.Close(); err != nil || pool.Do(t.Context(), nothing) == nil {
		t.Errorf("a closed pool still works, or did not close: %v", err)
	}
	if _, err := lab.NewPool(lab.PoolConfig{}); err == nil {
		t.Error("a pool of no interpreters was made")
	}
}

// BenchmarkFirstMapInAPool times a new interpreter with its first array-map, after another has built the kernel.
func BenchmarkFirstMapInAPool(b *testing.B) {
	ctx, files := b.Context(), fstest.MapFS{"version": {}}
	pool := newPool(b, lab.PoolConfig{Size: 1, Interp: interp.Config{FS: files}, Setup: func(_ context.Context, in *interp.Interp) error {
		_, err := in.ReadText("version")
		return err
	}})
	renew := func() {
		files["version"].Data = fmt.Append(nil, time.Now())
		if err := pool.Do(ctx, gives(ctx, `(array->list (array-map add1 (array 'int '(1 2))))`, "'(2 3)")); err != nil {
			b.Fatal(err)
		}
	}
	renew()
	for b.Loop() {
		renew()
	}
}
