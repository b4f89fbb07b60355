package lab_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
)

func TestArrayClose(t *testing.T) {
	p := newPrompt(t)
	for code, want := range map[string]string{
		`(array 'float '(0.1 2)) '(0.1 2) #:rtol 0 #:atol 0`:               "#t",
		`(array 'float '(1 2)) (array 'double '(1 2.00001))`:               "#t",
		`(array 'float '(1 2)) '(1 2.001)`:                                 "#f",
		`(array 'float '(1 2)) '(1 2.001) #:atol 0.01`:                     "#t",
		`(array 'int '(10000000)) '(10000001)`:                             "#f",
		`(array 'int '(1 2)) '(1 2.5)`:                                     "#f",
		`'((0 1) (2 3)) (array-range 'float '(2 2))`:                       "#t",
		`(array-range 'float '(2 2)) (f32vector 0.0 1.0 2.0 3.0)`:          "#t",
		`(array-range 'float 4) (array-range 'float '(2 2))`:               "#f",
		`(array-range 'float 2) (f32vector 0.0 1.0 2.0)`:                   "#f",
		`(array 'float '(+nan.0)) '(+nan.0)`:                               "#f",
		`(array 'float '(+nan.0)) 0 #:atol 1e300`:                          "#f",
		`(array 'float '(0)) '(+inf.0) #:rtol 1`:                           "#f",
		`(array 'float '(+nan.0 +inf.0)) '(+nan.0 +inf.0) #:equal-nan? #t`: "#t",
	} {
		p.gives("(array-close? "+code+")", want)
	}
	p.fails(`(array-close? '(1) '(1) #:rtol +nan.0)`, "tolerance")
	p.prints("(check-array-close (array-range 'int 2) '(0 1))\n(check-array-close (array 'float '((1 2) (3 9))) '((1 2.5) (3 4)) \"why\")",
		"FAILURE", "check-array-close", "test.clscript:2:1", `"why"`, "2 of 4 elements differ",
		"first at (0 1): 2, expected 2.5", "worst at (1 1): 9, expected 4")
	p.prints(`(test-case "sizes" (check-array-close (array-range 'int 2) '(0 1 2)))`, "sizes", "the shapes differ: int (2), expected int (3)")
	if passed, failed := stdlib.TestCounts(p.in); passed != 1 || failed != 2 {
		t.Errorf("%d tests passed and %d failed", passed, failed)
	}
	p.prints(`(show (array-range 'float '(2 20)) #:width 40)`, "float (2 20), from 0 to 39")
}

func TestBenchWaitsForTheDevice(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSpin + `(define k (clCreateKernel (info spin 'program) "spin"))
	  (clSetKernelArg:_cl_mem k 0 (array-buffer state)) (clSetKernelArg:_cl_int k 1 1000000)
	  (define event #f)
	  (define (launch queue) (set! event (clEnqueueNDRangeKernel queue k 1 (vector 1) (vector) (vector))))`)
	p.prints(`(define result (bench (spin state 1000000) #:bytes 2e6 #:flops 4e6 #:runs 3))`, "device ", " ± ", "wall ", "GB/s", "GFLOP/s, 3 runs")
	// No device takes a million dependent turns in a tenth of a millisecond.
	p.gives(`(let ([get (λ (key) (hash-ref result key))])
	  (list (< 0.1 (get 'device-ms) (get 'wall-ms)) (array-close? (* (get 'gb/s) (get 'device-ms)) 2) (array-close? (get 'gflop/s) (* 2 (get 'gb/s)))))`,
		"'(#t #t #t)")
	p.gives(`(array-close? (hash-ref (bench (launch (current-queue)) #:runs 1) 'device-ms)
	  (/ (- (info event 'command-end) (info event 'command-start)) 1e6))`, "#t")
	p.gives(`(let* ([plain (clCreateCommandQueue (current-context) (current-device) '())] [result (bench (launch plain) #:runs 1)])
	  (list (hash-ref result 'device-ms) (info event 'command-execution-status)))`, `'(#f "CL_COMPLETE")`)
	p.gives(`(let ([runs 0]) (bench (set! runs (+ runs 1)) #:runs 4) runs)`, "5")
	p.fails(`(bench 1 #:bytes -1)`, "bench: contract violation")
	p.fails(`(bench (spin state))`, "turns is missing")
}

func TestTune(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSpin + defineSaxpy + `(define x (array-range 'float 65536)) (define y (array-zeros 'float 65536))`)
	p.prints(`(define best (tune ([turns '(2000000 1000 0)] [unused #(a)]) #:when (> turns 0) (spin state turns)))`,
		"timed 2 of 3 combinations", "turns=1000 unused=a", "best", "skipped turns=0 unused=a: ruled out by #:when")
	p.gives(`(equal? best (hash 'turns 1000 'unused 'a))`, "#t")

	// The right combination comes first, so that a later one that does nothing would pass on its output.
	p.prints(`(set! best (tune ([n '(65536 0)] [group '(64 65536)]) #:check (λ () (array-close? y x)) (saxpy 1 x y #:global n #:local group)))`,
		"timed 1 of 4", "skipped n=65536 group=65536: saxpy: ", "and the limit for saxpy on this device is", "skipped n=0 group=64 and 1 more: wrong result")
	p.gives(`(list (hash-ref best 'n) (hash-ref best 'group) (array-close? y 0) (array-ref state 0))`, "'(65536 64 #t 0)")
	p.gives(`(tune ([n '(1 2)]) #:restore y #:when (λ (n) (= n 2)) #:check (λ (seen) (= seen 1))
	  (begin (array-set! y 0 (+ 1 (array-ref y 0))) (array-ref y 0)))`, "'#hash((n . 2))")

	p.fails(`(tune ([n '(1 2)]) #:check #f (spin state n))`, "tune: no combination ran and was right", "wrong result")
	p.fails(`(tune ([n '(1 2)]) (spin state))`, "turns is missing", "signature")
	p.fails(`(tune ([n '(1)]) #:check (check-true #t) n)`, "#:check must give #t or #f")
	p.fails(`(tune ([n '()]) n)`, "n has no candidates")
	p.fails(`(tune ([a 1000] [b 1000]) a)`, "add #:budget")
	p.prints(`(tune ([a 1000] [b 1000]) #:budget 0.05 (spin state b))`, "of 1000000 combinations; the budget ran out after a sample of")
	p.gives(`(let/ec leave (tune ([n '(1 2)]) (begin (saxpy 1 x y) (leave (array-ref y 1))))) (array-ref y 1)`, "0.0")

	ctx, cancel := context.WithCancel(t.Context())
	stop, _ := interp.Procedure("(stop)", nil, func(*interp.Interp, []interp.Value) (interp.Value, error) {
		cancel()
		return interp.Void, ctx.Err()
	})
	if err := p.in.Define("stop", stop); err != nil {
		t.Fatal(err)
	}
	if _, err := p.eval(ctx, `(tune ([n '(1 2)]) (stop))`); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted search gave %v", err)
	}
}

func TestTuneRemembers(t *testing.T) {
	p := newPrompt(t)
	const form = `(tune ([n '(1 2)]) #:when (= n 1) ((load-kernel "k.cl") x))`
	searches := func(code string, want bool) {
		t.Helper()
		if out := p.prints(code); strings.Contains(out, "tune: timed") != want || strings.Contains(out, "tune: remembered n=1") == want {
			t.Errorf("%s\nshould search: %v\n%s", code, want, out)
		}
	}
	p.write("k.cl", "#include \"k.h\"\nkernel void k(global int *x) { x[0] = V; }")
	p.write("k.h", "#define V 1")
	searches(`(define x (array-zeros 'int 1))`+form, true)
	searches(form, false)
	searches(strings.Replace(form, "#:when", "#:remember? #f #:when", 1), true)
	p.write("k.h", "#define V 2")
	searches(form, true)
	searches(`(set! x (array-zeros 'int '(1))) `+form, false)
	searches(`(set! x (array-zeros 'int 2)) `+form, true)

	store := filepath.Join(os.Getenv("XDG_STATE_HOME"), "clrepl", "tune.json")
	p.write(store, strings.ReplaceAll(p.read(store), `"driver": "`, `"driver": "an older `))
	searches(form, true)
	p.write(store, p.read(store)[:40])
	p.prints(form, "tune: timed", "is damaged, and has been set aside as "+store+".damaged")
	searches(form, false)
	const newer = `{"version": 99}`
	p.write(store, newer)
	if p.prints(form, "tune: timed", "cannot remember the winner", "version 99"); p.read(store) != newer {
		t.Error("the file of a later version was overwritten")
	}
}

func logged(w io.Writer) opencl.Options { return opencl.Options{Log: w} }
func traced(w io.Writer) opencl.Options { return opencl.Options{Trace: w} }

type traceEvent struct {
	Name, Cat string
	Args      struct{ Bytes int }
}

func closeTrace(p *prompt, trace *strings.Builder) []traceEvent {
	p.Helper()
	var file struct{ TraceEvents []traceEvent }
	if err := errors.Join(p.in.Close(), json.Unmarshal([]byte(trace.String()), &file)); err != nil {
		p.Fatal(err)
	}
	return file.TraceEvents
}

func TestTheTraceHasBuildsTransfersAndKernels(t *testing.T) {
	var trace strings.Builder
	p := newPromptWith(t, traced(&trace))
	p.run(defineSaxpy + `(define x (array-range 'float 4)) (saxpy 1 (array-copy x) (array-zeros 'float 4)) (array->list x)`)
	var seen []string
	for _, e := range closeTrace(p, &trace) {
		// On a GPU, reads go through pinned memory, which is mapped.
		if e.Cat != "" && e.Name != "MapBuffer" && e.Name != "UnmapMemObject" {
			seen = append(seen, e.Cat+" "+e.Name)
		}
	}
	want := []string{"build BuildProgram", "transfer WriteBuffer", "transfer CopyBuffer", "transfer FillBuffer", "kernel saxpy", "transfer ReadBuffer"}
	if !slices.Equal(seen, want) {
		t.Errorf("the trace has %q", seen)
	}
}
