package interp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/clrepl/clrepl/interp"
)

type (
	wallet struct {
		sync.Mutex
		ledger
		Balance  float64
		OwnerID  string `lisp:"owner"`
		Password string `lisp:"-"`
		Limits   spending
		pin      int
	}
	ledger   struct{ entries int }
	spending struct {
		Daily  uint8
		secret int
	}
)

func (l *ledger) Erase() { l.entries = 0 }

func (w *wallet) Deposit(amount float64) float64 { w.Balance += amount; return w.Balance }

func (w *wallet) Split(ctx context.Context, shares ...int) (*wallet, error) {
	return &wallet{Balance: w.Balance / float64(len(shares))}, ctx.Err()
}

func TestExposedStructsAreLive(t *testing.T) {
	in, w := start(t, interp.Config{}), &wallet{Balance: 10, pin: 1, Limits: spending{secret: 7}}
	must(t, errors.Join(interp.Expose[wallet](in), in.Define("w", w), in.Define("deposit!", (*wallet).Deposit)))
	w.OwnerID = "ann"
	expect(t, in, `(list (get-field owner w) (send w deposit 5) (deposit! w 1) (get-field balance w))`, `'("ann" 15.0 16.0 16.0)`)
	expect(t, in, `(set-field! balance w 8) (get-field balance (send w split 1 1))`, "4.0")
	expect(t, in, `(set-field! limits w (hash 'daily 3)) (get-field limits w)`, "'#hash((daily . 3))")
	must(t, interp.Expose[spending](in))
	eval(t, in, `(set-field! daily (get-field limits w) 4)`)
	refuse(t, in, `(set-field! daily (get-field limits w) 300)`, "set-field!: field daily: 300 does not fit in uint8")
	if w.Balance != 8 || w.Limits != (spending{4, 7}) {
		t.Errorf("the host sees %v and %v", w.Balance, w.Limits)
	}
	refuse(t, in, `(send w deposit "a")`, "deposit: argument 2")
	refuse(t, in, `(get-field balancer w)`, "test:1:1: get-field: a *interp_test.wallet has no field balancer that scripts may use; did you mean balance?")
	for _, hidden := range []string{
		`(get-field password w)`, `(get-field pin w)`, `(get-field entries w)`, `(set-field! mutex w #f)`, `(send w unlock)`, `(send w erase)`,
	} {
		refuse(t, in, hidden, "that scripts may use")
	}
}

func TestOnlyWhatIsNamedIsExposed(t *testing.T) {
	in := start(t, interp.Config{})
	must(t, in.Define("w", &wallet{}))
	refuse(t, in, `(get-field balance w)`, "expected a Go value that the host has exposed")
	must(t, interp.Expose[wallet](in, "OwnerID", "Deposit", "Erase"))
	expect(t, in, `(send w erase) (list (get-field owner w) (send w deposit 1))`, `'("" 1.0)`)
	refuse(t, in, `(get-field balance w)`, "has no field balance")
	refuse(t, in, `(send w split 1)`, "has no method split")
	for _, name := range []string{"Password", "pin", "Nothing"} {
		mentions(t, interp.Expose[wallet](in, name), "has no method "+name)
	}
	mentions(t, interp.Expose[*wallet](in), "takes a struct type")
	expect(t, in, `(define (send x) x) (send 1)`, "1")
}

func TestAHostsPointerOrMapComesBackAsItself(t *testing.T) {
	type plain struct{ N int }
	in, p, m := start(t, interp.Config{}), &plain{}, map[string]int{"n": 0}
	must(t, errors.Join(in.Define("both", []any{p, m}),
		in.Define("bump!", func(p *plain, m map[string]int) { p.N++; m["n"]++ }),
		in.Define("bump-copy!", func(p plain, m map[string]int8) { p.N++; m["n"]++ })))
	expect(t, in, `(apply bump! both) (apply bump-copy! both) (hash-ref (first both) 'n)`, "0")
	eval(t, in, `(bump! (hash-set (first both) 'n 5) (hash-remove (second both) "n"))`)
	if p.N != 1 || m["n"] != 1 {
		t.Errorf("the host sees %v and %v", p, m)
	}
}

func TestJSONPassesThroughWhole(t *testing.T) {
	in := start(t, interp.Config{})
	var data, back any
	must(t, json.Unmarshal([]byte(`[null, false, "null", 1, 2.5, {"a": null, "b": []}]`), &data))
	must(t, in.Define("doc", interp.JSON{Data: data}))
	expect(t, in, `(equal? doc '(null #f "null" 1 2.5 #hasheq((a . null) (b . ()))))`, "#t")
	must(t, eval(t, in, `doc`).Decode(&back))
	if text, _ := json.Marshal(back); string(text) != `[null,false,"null",1,2.5,{"a":null,"b":[]}]` {
		t.Errorf("it came back as %s", text)
	}
	must(t, in.Define("doc", interp.JSON{Data: []any{json.Number("12345678901234567890"), []int{1}}}))
	expect(t, in, `doc`, "'(12345678901234567890 (1))")
	must(t, in.Define("doc", interp.JSON{Data: json.Number("-1e999")}))
	expect(t, in, `doc`, "-inf.0")
	mentions(t, in.Define("doc", interp.JSON{Data: map[int]int{1: 1}}), "only strings for keys")
}

func TestARaisedValueReachesGo(t *testing.T) {
	in := start(t, interp.Config{})
	raised := func(code string) (interp.Value, bool) {
		_, err := in.Eval(t.Context(), "test", code)
		e, _ := errors.AsType[*interp.Error](err)
		return e.Raised()
	}
	must(t, in.Define("through-go", func(f func() error) error { return f() }))
	var got struct{ Status int }
	v, _ := raised(`(struct refusal (status)) (through-go (λ () (raise (refusal 404))))`)
	if err := v.Decode(&got); err != nil || got.Status != 404 {
		t.Errorf("got %v, %v", got, err)
	}
	if v, ok := raised(`(car 1)`); !ok || !strings.Contains(v.String(), "exn:fail:contract") {
		t.Errorf("got %v", v)
	}
	if v, ok := raised(`(exit 1)`); ok {
		t.Errorf("exit raised %v", v)
	}
}

func TestCallTakesKeywords(t *testing.T) {
	in := start(t, interp.Config{})
	f := eval(t, in, `(define (f x #:scale scale #:offset [offset 0]) (+ (* x scale) offset)) f`)
	v, err := in.Call(t.Context(), f, 2, interp.Keywords{"scale": 10, "offset": 1})
	if err != nil || v.Int() != 21 {
		t.Errorf("got %v, %v", v, err)
	}
	_, err = in.Call(t.Context(), f, 2, interp.Keywords{})
	mentions(t, err, "#:scale")
	_, err = in.Call(t.Context(), f, 2, interp.Keywords{"scale": "\xff"})
	mentions(t, err, "f: argument #:scale")
}

func TestRunFileTakesInEditedLibraries(t *testing.T) {
	files := fstest.MapFS{}
	write := func(name, text string) { files[name] = &fstest.MapFile{Data: []byte(text)} }
	write("main.rkt", `(require "a.rkt") (define seen (list (answer) (count!)))`)
	write("a.rkt", `#lang racket (require "b.rkt") (provide answer count!) (define n 0) (define (count!) (set! n (+ n 1)) n)`)
	write("b.rkt", `#lang racket (provide answer) (define (answer) 'old)`)
	in := start(t, interp.Config{FS: files})
	runs := func(edited bool, want string) {
		t.Helper()
		if in.Edited() != edited {
			t.Errorf("Edited is not %v", edited)
		}
		must(t, in.RunFile(t.Context(), "main.rkt"))
		expect(t, in, `seen`, want)
	}
	runs(false, "'(old 1)")
	write("main.rkt", string(files["main.rkt"].Data)+" ")
	runs(true, "'(old 2)")
	write("b.rkt", `#lang racket (provide answer) (define (answer) 'new)`)
	runs(true, "'(new 1)")
	runs(false, "'(new 2)")
}

func TestACancelledReadTakesNothing(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	in := start(t, interp.Config{Stdin: near})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := in.Eval(ctx, "test", `(read-line)`); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	go fmt.Fprint(far, "for the host\n")
	if line, err := bufio.NewReader(near).ReadString('\n'); line != "for the host\n" {
		t.Errorf("got %q, %v", line, err)
	}
	go fmt.Fprint(far, "for the script\n")
	expect(t, in, `(read-line)`, `"for the script"`)
}

func TestPrintShowsSeveralValues(t *testing.T) {
	in := start(t, interp.Config{})
	var text strings.Builder
	must(t, in.Print(&text, eval(t, in, `(values 1 'a)`), 0))
	if text.String() != "1\n'a" {
		t.Errorf("got %q", &text)
	}
}

type picture struct{ pixels []byte }

func (p *picture) MemorySize() int { return len(p.pixels) }

func TestObjectsReportTheirSize(t *testing.T) {
	in := start(t, interp.Config{MaxMemory: 4 << 20})
	must(t, in.Define("new-picture", func() *picture { return &picture{make([]byte, 1<<20)} }))
	expect(t, in, `(define p (new-picture)) (for ([i 50]) (new-picture)) (length (make-list 50 p))`, "50")
	refuse(t, in, `(for/list ([i 50]) (new-picture))`, "out of memory", interp.ErrMemoryLimit)
}

func TestSymbolsStayTheSameAcrossCollections(t *testing.T) {
	kept := interp.Symbol("kept")
	var group sync.WaitGroup
	made := make([][]interp.Value, 4)
	for i := range made {
		group.Go(func() {
			for n := range 2000 {
				interp.Symbol(fmt.Sprint("dropped", n%7))
				made[i] = append(made[i], interp.Symbol(fmt.Sprint("symbol", n)))
				if n%500 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
	if kept != interp.Symbol("kept") || !slices.Equal(made[0], made[3]) {
		t.Error("equal names gave different symbols")
	}
}
