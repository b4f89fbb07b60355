package control_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/clrepl/clrepl/interp"
)

// What generators mean is tested against Racket, in tests/conformance.

func start(t *testing.T, config interp.Config) *interp.Interp {
	t.Helper()
	in, err := interp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return in
}

func evaluate(t *testing.T, in *interp.Interp, source string) string {
	t.Helper()
	v, err := in.Eval(t.Context(), "test", source)
	if err != nil {
		t.Fatal(err)
	}
	return v.String()
}

// collectUntil collects garbage, and lets the interpreter act on that, until isFreed.
func collectUntil(t *testing.T, in *interp.Interp, what string, isFreed func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !isFreed(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s was never freed", what)
		}
		runtime.GC()
		evaluate(t, in, "(apply + (range 200))") // This also overwrites what earlier calls left in registers.
	}
}

type payload struct{ _ [64]byte }

func TestAnAbandonedGeneratorIsFreed(t *testing.T) {
	for _, body := range []string{
		"(yield 1) g",
		"(parameterize ([p g]) (with-handlers ([void void]) (let/ec k (dynamic-wind void (λ () (yield 1) g) void))))",
		"(for-each yield '(1 2))",
		"(with-output-to-string (λ () (dynamic-wind void yield (λ () (set! left (+ left 1))))))",
	} {
		in, goroutines := start(t, interp.Config{}), runtime.NumGoroutine()
		var held weak.Pointer[payload]
		err := in.Define("new-payload", func() interp.Value {
			made := new(payload)
			held = weak.Make(made)
			return interp.Object(made)
		})
		if err != nil {
			t.Fatal(err)
		}
		evaluate(t, in, `(define p (make-parameter 0)) (define left 0)
			(for ([i 50]) (define data (new-payload)) (define g (generator () `+body+` data)) (g))`)
		before := evaluate(t, in, "(list (p) left)")
		collectUntil(t, in, body, func() bool { return held.Value() == nil && runtime.NumGoroutine() <= goroutines })
		if after := evaluate(t, in, "(list (p) left)"); after != before {
			t.Errorf("freeing %s changed %s to %s", body, before, after)
		}
	}
}

func TestCloseEndsPausedGenerators(t *testing.T) {
	in, goroutines := start(t, interp.Config{}), runtime.NumGoroutine()
	evaluate(t, in, "(define all (for/list ([i 20]) (generator () (for-each yield all)))) (for ([g all]) (g))")
	if err := in.Close(); err != nil {
		t.Fatal(err)
	}
	collectUntil(t, start(t, interp.Config{}), "a goroutine",
		func() bool { return runtime.NumGoroutine() <= goroutines })
}

func TestLimitsHoldInGenerators(t *testing.T) {
	const endless = "(define g (generator () (yield 1) (with-handlers ([void void]) (let loop () (loop))))) (g) (g)"
	const hoard = `(define all '())
		(let loop () (define g (generator () (define v (make-vector 1000)) (yield 1) v))
			(g) (set! all (cons g all)) (loop))`
	const together = `(let ([outside (make-bytes 3000000)])
		((generator () (define inside (make-bytes 3000000)) (for ([i 100000]) (cons i i)) inside))
		outside)`
	for _, c := range []struct {
		config interp.Config
		source string
		want   error
	}{
		{interp.Config{MaxSteps: 100_000}, endless, interp.ErrStepLimit},
		{interp.Config{MaxSteps: 100_000},
			"(for ([x (in-generator (let loop () (yield 1) (loop)))]) x)", interp.ErrStepLimit},
		{interp.Config{MaxDepth: 100}, "((generator () (let loop () (+ 1 (loop)))))", interp.ErrDepthLimit},
		{interp.Config{}, "(define (f) ((generator () (+ 1 (f))))) (f)", interp.ErrDepthLimit},
		{interp.Config{MaxMemory: 4 << 20}, hoard, interp.ErrMemoryLimit},
		{interp.Config{MaxMemory: 4 << 20}, together, interp.ErrMemoryLimit},
	} {
		in := start(t, c.config)
		if _, err := in.Eval(t.Context(), "test", c.source); !errors.Is(err, c.want) {
			t.Errorf("%s\n got %v\nwant %v", c.source, err, c.want)
		}
	}
	in := start(t, interp.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := in.Eval(ctx, "test", endless); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a generator that never yields gave %v", err)
	}
}

func TestAGeneratorLastsFromOneRunToTheNext(t *testing.T) {
	in := start(t, interp.Config{MaxMemory: 64 << 20})
	evaluate(t, in, `(define (down n)
			(if (= n 0) (begin (yield 0) (for-each yield '(1)) (yield 2) 3) (+ 1 (down (- n 1)))))
		(define g (generator () (- (down 100000) 100000)))`)
	for want := range 4 {
		ctx, cancel := context.WithCancel(t.Context())
		v, err := in.Eval(ctx, "test", "(g)")
		cancel()
		if err != nil || v.String() != fmt.Sprint(want) {
			t.Fatalf("got %v, %v, want %d", v, err, want)
		}
	}
}

func TestYieldIsRefusedWhereItCannotPause(t *testing.T) {
	in := start(t, interp.Config{})
	err := in.Define("through-go", func(ctx context.Context, f interp.Value) (interp.Value, error) {
		return in.Call(ctx, f)
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, body := range []string{
		"(through-go yield)", "(eval '(let-syntax ([m (yield 1)]) 0))", "(dynamic-wind void yield yield)",
	} {
		_, err := in.Eval(t.Context(), "test", "((generator () "+body+"))")
		if err == nil || !strings.Contains(err.Error(), "cannot pause a generator") {
			t.Errorf("%s gave %v", body, err)
		}
	}
}
