package interp_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/clrepl/clrepl/interp"
)

const memoryLimit = 4 << 20

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each script makes (more) and keeps it in its own way. Go's collector says how much it got.
func TestMaxMemoryBoundsEveryWayToHold(t *testing.T) {
	for name, code := range map[string]string{
		"list":           `(let loop ([l '()]) (loop (cons (more) l)))`,
		"global":         `(define l '()) (let loop () (set! l (cons (more) l)) (loop))`,
		"recursion":      `(let deeper () (let ([v (more)]) (deeper) v))`,
		"closures":       `(let loop ([f void]) (let ([v (more)]) (loop (λ () (list f v)))))`,
		"structs":        `(struct link (v next)) (let loop ([l #f]) (loop (link (more) l)))`,
		"boxes":          `(let loop ([b #f]) (loop (box (mcons (more) b))))`,
		"mutable hash":   `(define h (make-hash)) (for ([i (in-naturals)]) (hash-set! h i (more)))`,
		"immutable hash": `(for/hash ([i (in-naturals)]) (values i (more)))`,
		"strings":        `(for/list ([i (in-naturals)]) (more) (make-string 500))`,
		"substrings":     `(for/list ([i (in-naturals)]) (look) (let ([s (substring (bytes->string/utf-8 (make-bytes 9000 97)) 0 1)]) (cons s (more))))`,
		"symbols":        `(for/list ([i (in-naturals)]) (more) (string->symbol (format "~a~a" i (make-string 900 #\a))))`,
		"big integers":   `(for/list ([i (in-naturals)]) (more) (+ i (expt 2 8000)))`,
		"ports":          `(for/list ([i (in-naturals)]) (more) (let ([o (open-output-string)]) (write-bytes (make-bytes 1000) o) o))`,
		"host memory":    `(for/list ([i (in-naturals)]) (more) (malloc 1000))`,
		"map":            `(map (λ (i) (more)) (range 50000))`,
		"build-vector":   `(build-vector 50000 (λ (i) (more)))`,
		"compose":        `(let loop ([f void]) (let ([v (more)]) (loop (compose f (λ () v)))))`,
		"promises":       `(let loop ([p #f]) (let ([v (more)]) (loop (delay (list p v)))))`,
		"streams":        `(define (from) (stream-cons (more) (from))) (define s (from)) (stream-ref s 10000000)`,
		"curry":          `(let loop ([f void]) (loop ((curry (λ (a b c) a)) f (more))))`,
		"parameters":     `(for/list ([i (in-naturals)]) (make-parameter (more)))`,
		"definitions":    `(for ([i (in-naturals)]) (eval (list 'define (gensym) '(more))))`,
		"catch and keep": `(define l '()) (let loop () (with-handlers ([void void]) (let more! () (look) (set! l (cons 1 l)) (more!))) (loop))`,
	} {
		t.Run(name, func(t *testing.T) {
			in := start(t, interp.Config{MaxMemory: memoryLimit})
			eval(t, in, `(compose values)`) // loads the libraries, which all interpreters share
			before, calls, next := liveHeap(), 0, 2000
			must(t, in.Define("look", func() {
				if calls++; calls >= next {
					next += next / 2
					if held := liveHeap() - before; held > 3*memoryLimit {
						panic(interp.Exit(1))
					}
				}
			}))
			eval(t, in, `(define (more) (look) (make-vector 60 0))`)
			if _, err := in.Eval(t.Context(), "test", code); !errors.Is(err, interp.ErrMemoryLimit) {
				t.Errorf("got %v after %d calls, want the memory limit", err, calls)
			}
		})
	}
}

func TestMaxMemoryCountsOnlyWhatIsHeld(t *testing.T) {
	in := start(t, interp.Config{MaxMemory: memoryLimit})
	other := start(t, interp.Config{})
	eval(t, other, `(define big (make-vector 2000000))`)
	expect(t, in, `(define kept (range 50000)) (for/sum ([i 300]) (length (map list (range 2000))))`, "600000")
	expect(t, in, `(length (make-list 1000 kept))`, "1000")
	expect(t, in, `(for/sum ([i 50]) (f32vector-length (make-f32vector 100000)))`, "5000000")
}

func TestAScriptCanRecoverFromTheMemoryLimit(t *testing.T) {
	in := start(t, interp.Config{MaxMemory: memoryLimit})
	expect(t, in, `(with-handlers ([exn:fail:out-of-memory? (λ (e) 'caught)]) (let loop ([l '()]) (loop (cons 1 l))))`, "'caught")
	refuse(t, in, `(define l '()) (let loop () (set! l (cons 1 l)) (loop))`, "out of memory")
	expect(t, in, `(set! l #f) (length (range 50000))`, "50000")
	refuse(t, in, `(define a (make-bytes 3000000)) (define b (make-bytes 3000000))`, "out of memory")
}

func TestShortCallsAddUpToTheMemoryLimit(t *testing.T) {
	in := start(t, interp.Config{MaxMemory: memoryLimit})
	keep := eval(t, in, `(define l '()) (λ () (set! l (cons 1 l)))`)
	for range 1_000_000 {
		if _, err := in.Call(t.Context(), keep); err != nil {
			mentions(t, err, "out of memory")
			return
		}
	}
	t.Error("32 MB of pairs were kept")
}

func TestWithNoLimitTheProcessSurvives(t *testing.T) {
	var stats runtime.MemStats
	debug.FreeOSMemory()
	runtime.ReadMemStats(&stats)
	debug.SetMemoryLimit(int64(stats.Sys-stats.HeapReleased) + 96<<20)
	defer debug.SetMemoryLimit(math.MaxInt64)
	in := start(t, interp.Config{})
	expect(t, in, `(with-handlers ([exn:fail:out-of-memory? (λ (e) 'caught)]) (for/list ([i 1000000]) (make-bytes 1000)) 'finished)`, "'caught")
	refuse(t, in, `(make-bytes 1000000000)`, "out of memory")
}

func TestStepsAndDepth(t *testing.T) {
	in := start(t, interp.Config{MaxSteps: 10_000, MaxDepth: 100})
	eval(t, in, `(define (depth n) (if (= n 0) 0 (+ 1 (depth (- n 1)))))`)
	refuse(t, in, `(with-handlers ([void void]) (let loop () (loop)))`, "steps", interp.ErrStepLimit)
	refuse(t, in, `(depth 110)`, "too deep", interp.ErrDepthLimit)
	expect(t, in, `(depth 90)`, "90")
}

var endlessScripts = []string{
	`(let loop () (loop))`,
	`(let retry () (with-handlers ([void (λ (e) (retry))]) (let loop () (loop))))`,
	`(dynamic-wind void (λ () (let loop () (loop))) (λ () (let loop () (loop))))`,
	`(sleep 1000)`,
	`(for ([i (in-naturals)]) (sort (range 100000) >))`,
	`(let loop () (expt 7 5000000) (loop))`,
	`(let loop () (eval '(for/list ([i 3]) i)) (loop))`,
	`(each (λ () (let loop () (loop))))`,
	`(wait)`,
}

func cancellable(t testing.TB) *interp.Interp {
	in := start(t, interp.Config{})
	must(t, in.Define("each", func(f func()) { f() }))
	must(t, in.Define("wait", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }))
	return in
}

func TestCancellation(t *testing.T) {
	in := cancellable(t)
	eval(t, in, `(define kept 42)`)
	for _, code := range endlessScripts {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if _, err := in.Eval(ctx, "test", code); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", code, err)
		}
		cancel()
		expect(t, in, `(for/sum ([i 100]) kept)`, "4200")
	}
}

// BenchmarkCancellation reports the longest that any script ran on after it was cancelled.
func BenchmarkCancellation(b *testing.B) {
	in, longest := cancellable(b), time.Duration(0)
	for b.Loop() {
		for _, code := range endlessScripts {
			ctx, cancel := context.WithTimeout(b.Context(), 20*time.Millisecond)
			_, _ = in.Eval(ctx, "test", code)
			deadline, _ := ctx.Deadline()
			longest = max(longest, time.Since(deadline))
			cancel()
		}
	}
	b.ReportMetric(longest.Seconds()*1000, "ms-late")
}

// Steps count the pairs that a builtin walks, so the limit would stop a loop that took quadratic time.
func TestAskingForAListTakesConstantTime(t *testing.T) {
	in := start(t, interp.Config{MaxSteps: 2_000_000})
	expect(t, in, `(let count ([l (range 50000)] [n 0])
	                 (match l
	                   [(list x more ...) (count more (if (and (list? l) (not (andmap negative? l))) (+ n 1) n))]
	                   ['() n]))`, "50000")
}
