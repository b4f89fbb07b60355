package terminal

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal/internal/editor"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/golang"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func newTerminal(t testing.TB) *Terminal {
	modules := slices.Concat(stdlib.Modules(), cl.Modules(), lab.Modules())
	in, err := interp.New(interp.Config{Modules: modules, System: true})
	if err != nil {
		t.Fatal(err)
	}
	return Open(repl.Config{Interp: in, Modules: modules, Stdin: strings.NewReader(""), Stdout: io.Discard,
		Go: &repl.Go{Eval: golang.Eval, Load: golang.Load, Finished: golang.Finished}}, Options{})
}

func TestHintMarksTheArgument(t *testing.T) {
	l := lisp{newTerminal(t)}
	for before, want := range map[string]string{
		"(array-slice ":                    "a",
		"(array-slice a":                   "a",
		"(array-slice (f (g)) ":            "start",
		"(array-slice a #:axis ":           "[#:axis axis=0]",
		"(array-slice a #:axis 1 '(1 2) (": "[end]",
		"(array-ref a 1 2 ":                "i:exact-integer",
		"(string-join l #:after-last ":     "[#:after-last after]",
	} {
		hint, spans := l.Hint(before)
		if got := strings.Join(strings.Fields(hint[spans[1].Start:spans[1].End]), " "); got != want {
			t.Errorf("%s marks %q in %s", before, got, hint)
		}
	}
}

func TestEveryBuiltinHasAHint(t *testing.T) {
	l := lisp{newTerminal(t)}
	in, _ := interp.New(interp.Config{Modules: slices.Concat(stdlib.Modules(), cl.Modules(), lab.Modules())})
	for _, name := range in.Names() {
		if hint, _ := l.Hint("(" + name + " x "); hint == "" && !strings.ContainsAny(name[:1], "#0123456789") {
			t.Errorf("%s has none", name)
		}
	}
}

func FuzzLanguages(f *testing.F) {
	for _, seed := range []string{"(clCreateBuffer c '(CL_ ", ",load \"./", "(sort l #:k", "func f() {\n\t`a\n", ",check o", ",go\nx := \"./", "x := \"."} {
		f.Add(seed)
	}
	s := newTerminal(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, language := range []editor.Language{lisp{s}, goLanguage{lisp{s}}} {
			language.Finished(text)
			s.session.Inspect(text, len(text)/2)
			language.Indent(text, "}")
			_, hintSpans := language.Hint(text)
			if start, _ := language.Complete(text); start < 0 || start > len(text) {
				t.Errorf("a completion starts at %d", start)
			}
			for _, span := range append(language.Paint(text, len(text)), hintSpans...) {
				if span.Start < 0 {
					t.Errorf("a span starts at %d", span.Start)
				}
			}
		}
	})
}
