package repl_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

func Example() {
	in, _ := interp.New(interp.Config{})
	defer in.Close()
	s := repl.New(repl.Config{Interp: in, Stdout: os.Stdout})
	fmt.Println(s.Check("(* 6") == repl.Incomplete)
	_ = s.Eval(context.Background(), repl.Entry{Text: "(* 6 7) (list ^ ^)"})
	fmt.Println(s.Complete("(string-upc"))
	// Output:
	// true
	// 42
	// '(42 42)
	// 1 [string-upcase]
}

// A recorder is a Display that keeps what it is given.
type recorder struct {
	strings.Builder
	items []repl.Item
}

func (r *recorder) Display(item repl.Item) error {
	r.items = append(r.items, item)
	return nil
}

func newInterp(t testing.TB, config interp.Config) *interp.Interp {
	in, err := interp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func eval(t *testing.T, s *repl.Session, text string) {
	t.Helper()
	if err := s.Eval(t.Context(), repl.Entry{Text: text}); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
}

// scriptedGo stands for yaegi. Its entries are finished when their braces match, and give their own text.
var scriptedGo = &repl.Go{
	Eval: func(_ context.Context, _ *interp.Interp, _ string, line int, src string) ([]any, error) {
		return []any{line, strings.TrimSpace(src)}, nil
	},
	Finished: func(src string) bool { return strings.Count(src, "{") == strings.Count(src, "}") },
}

func TestResultsAndFailuresAreData(t *testing.T) {
	var out recorder
	s := repl.New(repl.Config{Interp: newInterp(t, interp.Config{}), Stdout: &out, Go: scriptedGo})
	entry := repl.Entry{Text: "(display 'hi) (+ 1 2)\n,go\nf {\n}\n,lisp\n(define (f x) (+ 1 (car x)))\n (f 1)\n4", Source: "cell"}
	err := s.Eval(t.Context(), entry)
	if len(out.items) != 3 || out.String() != "hi" {
		t.Fatalf("got %q and %v", &out, out.items)
	}
	if r := out.items[0].(repl.Result); r.Value.Int() != 3 || r.Text != "3" {
		t.Errorf("got %+v", r)
	}
	if r := out.items[1].(repl.Result); !slices.Equal(r.Go, []any{3, "f {\n}"}) {
		t.Errorf("got %+v", r)
	}
	e, ok := errors.AsType[*interp.Error](out.items[2].(repl.Failure).Err)
	if !ok || e.Pos.String() != "cell:6:20" || e.Trace[0].Name != "f" || err.Error() != e.Error() {
		t.Errorf("showed %v and gave %v", e, err)
	}
}

func TestSessionsOfOneInterpreterKeepApart(t *testing.T) {
	var own, first, second strings.Builder
	in := newInterp(t, interp.Config{Stdout: &own})
	a := repl.New(repl.Config{Interp: in, Stdout: &first, Stdin: strings.NewReader("one\ntwo\n")})
	b := repl.New(repl.Config{Interp: in, Stdout: &second})
	eval(t, a, "(define current-output-port 0) (read-line)")
	eval(t, b, "(+ current-output-port 2)")
	eval(t, a, "(display ^) (display (read-line))")
	eval(t, b, "(display ^)")
	if _, err := in.Eval(t.Context(), "host", "(display 'host)"); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%s|%s|%s", &own, &first, &second); got != "host|\"one\"\nonetwo|2\n2" {
		t.Errorf("got %q", got)
	}
}

func TestCheck(t *testing.T) {
	s := repl.New(repl.Config{Interp: newInterp(t, interp.Config{}), Go: scriptedGo})
	for _, c := range []struct {
		text string
		want repl.State
	}{
		{"", repl.Empty}, {"; (\n", repl.Empty}, {"; (\n(f\n", repl.Incomplete}, {"; (\n(f\n1)", repl.Complete},
		{`"a`, repl.Incomplete}, {"'", repl.Incomplete}, {"(f]", repl.Invalid}, {"1\n)\n2", repl.Invalid},
		{",doc (", repl.Complete}, {",time (", repl.Incomplete}, {"`(a\n,doc", repl.Incomplete},
		{",go\nf {\n", repl.Incomplete}, {",go\nf {\n( }", repl.Complete}, {",go\n(\n,lisp\n(", repl.Incomplete},
		{"#lang racket\n(f", repl.Incomplete}, {"#lang racket\n(f)", repl.Complete},
	} {
		if got := s.Check(c.text); got != c.want {
			t.Errorf("%q is in state %d, not %d", c.text, got, c.want)
		}
	}
}

// Checking a text line by line gives what checking it at once does.
func FuzzCheck(f *testing.F) {
	f.Add("(a\n#|\n|#)\n,go\n{\n,lisp\n}\n,time (\n")
	config := repl.Config{Interp: newInterp(f, interp.Config{}), Go: scriptedGo}
	f.Fuzz(func(t *testing.T, text string) {
		growing, sofar := repl.New(config), ""
		for line := range strings.Lines(text) {
			sofar += line
			growing.Check(sofar)
		}
		if got, want := growing.Check(text), repl.New(config).Check(text); got != want {
			t.Errorf("state %d, and at once %d", got, want)
		}
	})
}

func TestInspectAndHint(t *testing.T) {
	s := repl.New(repl.Config{Interp: newInterp(t, interp.Config{})})
	eval(t, s, "(define size 3)")
	for text, want := range map[string]string{
		"(map c|ar l)": "car", "1\n(map car|": "car", "(map unknown| l)": "map", "size|": "size", ",ti|me 1": ",time", "12|": "",
	} {
		cursor := strings.Index(text, "|")
		if help, _ := s.Inspect(strings.Replace(text, "|", "", 1), cursor); help.Name != want {
			t.Errorf("%s is about %q", text, help.Name)
		}
	}
	if hint, _ := s.Hint("1\n(substring s "); !strings.Contains(hint.Signature[hint.Start:hint.End], "start") {
		t.Errorf("got %+v", hint)
	}
}

type kernel struct{}

func (kernel) Declaration() (string, []string) {
	return "int a(int a, int ab)", []string{"int a", "int ab"}
}

func TestHintMarksAKernelsParameter(t *testing.T) {
	in := newInterp(t, interp.Config{})
	k, _ := interp.Procedure("(a arg ...)", kernel{}, func(*interp.Interp, []interp.Value) (interp.Value, error) { return interp.Void, nil })
	if err := in.Define("k", k); err != nil {
		t.Fatal(err)
	}
	s := repl.New(repl.Config{Interp: in})
	for before, want := range map[string][2]int{"(k ": {6, 11}, "(k 1 ": {13, 19}, "(k 1 2 ": {0, 0}} {
		if hint, _ := s.Hint(before); [2]int{hint.Start, hint.End} != want {
			t.Errorf("%s gave %+v", before, hint)
		}
	}
}

func TestRegisteredCommand(t *testing.T) {
	var out strings.Builder
	s := repl.New(repl.Config{Interp: newInterp(t, interp.Config{}), Stdout: &out})
	s.Register(repl.Command{Name: "mode", Takes: "fast|slow", Does: "choose", Run: func(ctx context.Context, arg repl.Entry, _ io.Writer) error {
		arg.Text = "'" + arg.Text
		return s.Eval(ctx, arg)
	}})
	eval(t, s, ",mo fast")
	if out.String() != "'fast\n" {
		t.Errorf("got %q", &out)
	}
	if start, candidates := s.Complete("1\n,mode s"); start != 8 || !slices.Equal(candidates, []string{"slow"}) {
		t.Errorf("got %d %q", start, candidates)
	}
	if err := s.Eval(t.Context(), repl.Entry{Text: ",mode"}); err == nil || err.Error() != "usage: ,mode fast|slow" {
		t.Errorf("got %v", err)
	}
}

func TestASandboxedSessionReachesNoFiles(t *testing.T) {
	s := repl.New(repl.Config{Interp: newInterp(t, interp.Config{})})
	t.Chdir(t.TempDir())
	if err := os.WriteFile("secret.rkt", []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{",save new.rkt", ",save! secret.rkt", ",edit secret.rkt", ",load secret.rkt"} {
		if s.Eval(t.Context(), repl.Entry{Text: text}) == nil {
			t.Errorf("%s worked", text)
		}
	}
	if _, candidates := s.Complete(`"sec`); candidates != nil {
		t.Errorf("completed %q", candidates)
	}
}

func TestInterruptAndTimeout(t *testing.T) {
	in := newInterp(t, interp.Config{})
	s := repl.New(repl.Config{Interp: in})
	if err := in.Define("interrupt-soon", func() { go s.Interrupt() }); err != nil {
		t.Fatal(err)
	}
	err := s.Eval(t.Context(), repl.Entry{Text: "(define kept 1) (interrupt-soon) (let loop () (loop))"})
	if !errors.Is(err, repl.ErrInterrupted) {
		t.Errorf("got %v", err)
	}
	s.Interrupt() // It has nothing to stop, and does not carry over.
	eval(t, s, "kept")

	s = repl.New(repl.Config{Interp: in, Timeout: time.Millisecond})
	if err := s.Eval(t.Context(), repl.Entry{Text: "(let loop () (loop))"}); !strings.Contains(fmt.Sprint(err), "timed out after 1ms") {
		t.Errorf("got %v", err)
	}
}

func TestAproposRanksWholeWordsFirst(t *testing.T) {
	var out strings.Builder
	s := repl.New(repl.Config{Interp: newInterp(t, interp.Config{}), Stdout: &out})
	eval(t, s, "(define azebra 1) (define zebras-run 2) (define zebra 3) (define myZebra 4)\n"+
		"; Has a zebra.\n(define (zoo) 5)\n; Is zebraic.\n(define (art) 6)\n,apropos zebra")
	var names []string
	for line := range strings.Lines(out.String()) {
		names = append(names, strings.Fields(line)[0])
	}
	if want := []string{"zebra", "myZebra", "zebras-run", "zoo", "azebra", "art"}; !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}
}

func TestTableAsText(t *testing.T) {
	var out strings.Builder
	err := repl.Show(&out, repl.Table{
		Title:   "times",
		Columns: []repl.Column{{Name: "name"}, {Name: "ms", Numeric: true}, {Name: "why"}},
		Rows:    [][]string{{"語", "100.5", strings.Repeat("word ", 15)}, {"longer", "2"}, {"c", "", "two\nlines"}},
		Notes:   []string{"done"},
	})
	want := `times
name       ms  why
語      100.5  word word word word word word word word word word word word word
               word word
longer      2
c
    two
    lines
done
`
	if err != nil || out.String() != want {
		t.Errorf("got\n%s%v", &out, err)
	}
}
