package golang_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang"
)

// A prompt takes Lisp, which starts with a parenthesis, and Go.
type prompt struct {
	*testing.T
	in  *interp.Interp
	out *strings.Builder
}

func start(t *testing.T, namesAndTexts ...string) prompt {
	files := fstest.MapFS{}
	for rest := namesAndTexts; len(rest) > 0; rest = rest[2:] {
		files[rest[0]] = &fstest.MapFile{Data: []byte(rest[1])}
	}
	return startWith(t, interp.Config{FS: files})
}

func startWith(t *testing.T, config interp.Config) prompt {
	out := new(strings.Builder)
	config.Stdout, config.Stderr, config.Modules = out, out, golang.Modules()
	in, err := interp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return prompt{t, in, out}
}

func (p prompt) enter(ctx context.Context, code string) (string, error) {
	if code[0] == '(' {
		v, err := p.in.Eval(ctx, "lisp", code)
		return v.String(), err
	}
	results, err := golang.Eval(ctx, p.in, "go", 1, code)
	return strings.TrimSpace(fmt.Sprintln(results...)), err
}

// gives takes entries and their results in turn.
func (p prompt) gives(entriesAndResults ...string) {
	p.Helper()
	for rest := entriesAndResults; len(rest) > 0; rest = rest[2:] {
		if got, err := p.enter(p.Context(), rest[0]); err != nil || got != rest[1] {
			p.Errorf("%s\n got %s, %v\nwant %s", rest[0], got, err, rest[1])
		}
	}
}

func (p prompt) fails(code, want string, causes ...error) {
	p.Helper()
	_, err := p.enter(p.Context(), code)
	p.reports(err, want)
	for _, cause := range causes {
		if !errors.Is(err, cause) {
			p.Errorf("%s: %v is not caused by %v", code, err, cause)
		}
	}
}

func (p prompt) reports(err error, want string) {
	p.Helper()
	if e, ok := errors.AsType[*interp.Error](err); !ok {
		p.Errorf("got %v, want an error with %q", err, want)
	} else if !strings.Contains(e.Report(), want) {
		p.Errorf("got\n%swant %q", e.Report(), want)
	}
}

func TestInterpretedAndCompiledAgree(t *testing.T) {
	for _, program := range []string{"testdata/traps.go", "testdata/types.go", "testdata/control.go", "testdata/frames.go", "testdata/library.go"} {
		want, err := exec.Command("go", "run", program, "-n", "3", "rest").CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, want)
		}
		p := startWith(t, interp.Config{System: true})
		if err := golang.RunFile(t.Context(), p.in, program, "-n", "3", "rest"); err != nil {
			p.reports(err, "exited with status 0")
		}
		if got := p.out.String(); got != string(want) {
			t.Errorf("%s, interpreted:\n%s\ncompiled:\n%s", program, got, want)
		}
	}
}

func TestPrompt(t *testing.T) {
	p := start(t)
	p.gives(
		`x := 5; var y = x * 2; x + y`, "15",
		`x := "again"; x`, "again",
		`func f(a int) int { return a + y }; f(1)`, "11",
		`const k = 3; type T struct{ A float64 }; func (t T) Twice() float64 { return 2 * t.A }; T{k}.Twice()`, "6",
		`import "fmt"`, "", `import ("fmt"; m "math")`, "", `m.Abs(-1)`, "1",
		`strings.Cut("a=b", "=")`, "a b true",
		`i := 7; for i := 0; i < 2; i++ {}; if i := 1; i > 0 {}; i`, "7",
		`var e any = io.EOF; switch e := e.(type) { case error: i = len(e.Error()) }; i`, "3",
		`rand.IntN(1)`, "0",
		`path := "mine"; path`, "mine",
		`func main() { fmt.Print("main") }`, "", `1`, "1", `main()`, "",
		`(go "func(a int) int { return a }(4)")`, "4",
		`func max(a, b int) int { return 42 }`, "", `max(1, 2)`, "42",
	)
	if p.out.String() != "main" {
		t.Errorf("printed %q", p.out)
	}
}

func TestEachSideUsesTheOthersDefinitions(t *testing.T) {
	p := start(t)
	p.gives(
		`(define tile-size 16) (define v (f32vector 1 2)) (define (square x) (* x x)) 1`, "1",
		`v[0] = float32(tileSize); square(3).(int) + 1`, "10",
		`(f32vector-ref v 0)`, "16.0",
		`twice, sum := tileSize*2, 0; for i := range twice { sum += i }; for range tileSize { sum++ }; sum`, "512",
		`(set! tile-size 8) (go "tileSize")`, "8",
		`lisp.Define("cube", func(x int) int { return x * x * x }); lisp.Call("cube", 2)`, "8",
		`lisp.Get("tile-size").(int) + lisp.Eval("(cube 3)").(int)`, "35",
		`type counter struct{ n int }; func bump(c *counter) int { c.n++; return c.n }`, "",
		`(let ([c (go "&counter{}")] [bump (go "bump")]) (bump c) (bump c))`, "2",
		`(go "strconv.Atoi(\"12\")")`, "12",
		`(((go "func(a int) func(int) int { return func(b int) int { return a + b } }") 1) 2)`, "3",
		`(let/ec k ((go "func(f func()) { f() }") (λ () (k 'jumped))))`, "'jumped",
		`(with-handlers ([symbol? values]) ((go "func(f func()) { f() }") (λ () (raise 'raised))))`, "'raised",
		`(let ([o (open-output-string)]) (parameterize ([current-output-port o]) (go "fmt.Print(1)")) (get-output-string o))`, `"1"`,
		`(define calls 0)
		 ((go "func(f func()) { var g sync.WaitGroup; for range 8 { g.Go(func() { for range 50 { f() } }) }; g.Wait() }") (λ () (set! calls (+ calls 1))))
		 calls`, "400",
	)
	p.fails(`(go "strconv.Atoi(\"x\")")`, "lisp:1:1: go: strconv.Atoi: parsing", strconv.ErrSyntax)
	p.fails(`tileSize = 1`, "go:1:")
	p.fails(`square("a")`, "*: contract violation")
	p.fails(`lisp.Get("nothing")`, "nothing is not defined in Lisp")
}

func TestGoroutinesOutliveTheirCall(t *testing.T) {
	p := start(t)
	p.gives(`(define heard #f) (define (hear x) (set! heard x))
		(go "wake := make(chan bool); go func(wake chan bool) { <-wake; fmt.Print(`+"`late`"+`); hear(7) }(wake)")
		(go "close(wake)")
		(let wait () (or heard (begin (sleep 0.001) (wait))))`, "7")
	if p.out.String() != "late" {
		t.Errorf("printed %q", p.out)
	}
	p.fails(`(go "go func() { time.Sleep(time.Millisecond); panic(1) }()") (sleep 60)`, "panic: 1")
}

func TestLoad(t *testing.T) {
	const helpers = "\uFEFFpackage helpers\r\nimport \"strings\"\r\nvar Calls int\r\nfunc Shout(s string) string { Calls++; return strings.ToUpper(s) }\r\n"
	p := start(t, "helpers.go", helpers, "tool.go", "package main\nvar Size = 3\nfunc main() { panic(1) }",
		"bad.go", "package bad\n\nfunc F() int { return \"\" }")
	p.gives(
		`before := "mine"`, "",
		`(go-load "helpers.go") ((go "helpers.Shout") "a")`, `"A"`,
		`after := "mine too"; fmt.Sprintln(before, helpers.Calls, after)`, "mine 1 mine too",
		`(go-load "helpers.go") (go-load "tool.go") (go "Size + helpers.Calls")`, "3",
	)
	p.fails(`(go-load "bad.go")`, "bad.go:3:23: go-load: cannot use")
	p.fails(`(go-load "none.go")`, "none.go")
	p.reports(golang.RunFile(t.Context(), p.in, "helpers.go"), "helpers.go:1:9: go: this is no program")
}

func TestErrorsHavePositions(t *testing.T) {
	p := start(t, "job.go", `package main

func pick(xs []int, i int) int {
	i++
	return xs[i]
}

func main() {
	pick([]int{1, 2}, 0)
	pick(nil, 0)
}`)
	p.reports(golang.RunFile(t.Context(), p.in, "job.go"), `job.go:5:2: go: panic: runtime error: index out of range [1] with length 0
    5 | 	return xs[i]
      | 	^
  in pick at job.go:5:2
  in main at job.go:10:2
`)
	p.fails("(list\n  (go \"f(1,\n      2 3)\"))", "lisp:3:9: go: missing ','")
	p.fails("1\nfunc f() {}\n  nothing + 1", "go:3:3: go: undefined: nothing")
	p.fails(`import "strngs"`, `go:1:8: go: cannot import "strngs"; did you mean "strings"?`)
	p.fails(`var p *struct{ A int }; p.A`, "go:1:25: go: panic: runtime error: invalid memory address or nil pointer")
	p.fails(`zero := 0; go func() { _ = 1 / zero }(); select {}`, "go:1:24: go: panic: runtime error: integer divide by zero")
	p.fails("\n var d time.Duration = runtime.NumCPU()", "go:2:24: go: cannot use runtime.NumCPU() (value of type int)")
	p.fails(`slices.Max([]error{})`, "go:1:1: go: error does not satisfy cmp.Ordered")
	p.fails(`slices.Max([]int{})`, "go:1:1: go: panic: slices.Max: empty list")
	p.fails(`} func g() {`, "go:1:")
	p.fails(`func g() int { return "" }`, "cannot use")
	p.fails(`g()`, "g cannot be used, as its last definition failed")
	p.gives(`func g() int { return 1 }; g()`, "1")
	p.fails(`panic(io.EOF)`, "go:1:1: go: panic: EOF", io.EOF)
	if _, err := golang.Eval(t.Context(), p.in, "stdin", 7, "\nnothing"); err == nil || !strings.HasPrefix(err.Error(), "stdin:8:1:") {
		t.Errorf("got %v", err)
	}
}

func TestNothingEndsTheProcess(t *testing.T) {
	p := start(t)
	for _, code := range []string{`func f(n int) int { return f(n+1) + 1 }; f(0)`, `var g func(); g = func() { g() }; g()`} {
		p.fails(code, "too deep", interp.ErrDepthLimit)
	}
	p.fails(`(define (again) (back again)) (define back (go "func(f func()) { f() }")) (again)`, "too deep")
	p.fails(`func() { defer func() { recover() }(); os.Exit(4) }()`, "status 4")
	p.fails(`log.Fatal("goodbye")`, "status 1")
	p.fails(`func() { time.AfterFunc(0, func() { panic("late") }); select {} }()`, "panic: late")
	p.fails(`go os.Exit(5); select {}`, "status 5")
	p.gives(`1 + 2`, "3")
}

// A slowStop is compiled code that goes on for a while after the cancellation.
type slowStop struct {
	cancel context.CancelFunc
	ended  atomic.Bool
}

func (s *slowStop) Run() {
	s.cancel()
	time.Sleep(100 * time.Millisecond)
	s.ended.Store(true)
}

func (s *slowStop) Ended() bool { return s.ended.Load() }

func TestStoppedCodeEndsBeforeTheNextText(t *testing.T) {
	p := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := p.in.Define("slow", &slowStop{cancel: cancel}); err != nil {
		t.Fatal(err)
	}
	_, err := p.enter(ctx, `slow.Run(); for {}`)
	p.reports(err, "interrupted")
	p.gives(`slow.Ended()`, "true")
}

// After yaegi's own cancellation, each of these functions would give zero.
func TestCancellationLeavesFunctionsWorking(t *testing.T) {
	p := start(t)
	p.gives(`(define closure (go "func() int { n := 0; for range 3 { n++ }; return n }"))
		(define declared (go "func four() int { return 4 }; four"))
		(define spin (go "func() { for {} }"))
		(define spins (go "map[int]func(){0: func() { for {} }}"))
		(go "func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }; gate := make(chan bool); passed := make(chan bool, 1)")
		(define blocked (curry (go "func(gate, passed chan bool) { defer close(passed); <-gate; for {} }") (go "gate")))
		(define passed (go "passed"))`, "#<void>")
	for _, code := range []string{`for {}`, `(spin)`, `((hash-ref spins 0))`, `fib(100)`, `time.Sleep(time.Hour)`, `again: goto again`,
		`for { func() { defer func() { recover() }(); for {} }() }`, `lisp.Eval("(let loop () (loop))")`,
		`(blocked passed)`} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if _, err := p.enter(ctx, code); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", code, err)
		}
		cancel()
		p.gives(`(list (closure) (declared) (go "fib(10)"))`, "'(3 4 55)")
	}
	// A loop is stopped, and not merely left behind.
	for _, loop := range []string{`for {}`, `again: goto again`, `for range int(math.MaxInt) {}`} {
		p.gives(`stopped := make(chan bool); began := make(chan bool)
			go func(stopped, began chan bool) { defer close(stopped); close(began); `+loop+` }(stopped, began); <-began`, "false")
		p.fails(`os.Exit(1)`, "status 1")
		p.gives(`<-stopped`, "false")
	}
	// The call that was blocked, and left behind, stops when it goes on.
	p.gives(`close(gate); <-passed`, "false")
}
