package expand_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clrepl/clrepl/interp"
)

func start(t *testing.T, config interp.Config) *interp.Interp {
	t.Helper()
	in, err := interp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return in
}

// result evaluates the entries in turn at one prompt, and prints the value or the error of the last.
func result(t *testing.T, config interp.Config, entries ...string) string {
	t.Helper()
	in := start(t, config)
	var printed string
	for _, entry := range entries {
		v, err := in.Eval(t.Context(), "test", entry)
		printed = v.String()
		if err != nil {
			printed = err.Error()
		}
	}
	return printed
}

// files is a Config that can read the given pairs of name and text.
func files(namesAndTexts ...string) interp.Config {
	folder := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		folder[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return interp.Config{FS: folder}
}

func TestDerivedFormsBecomeCoreForms(t *testing.T) {
	in := start(t, interp.Config{})
	for source, want := range map[string]string{
		"(when a b)":            "(if a b (void))",
		"(and a b)":             "(if a b #f)",
		"(cond [a b] [else c])": "(if a b c)",
		"(define ((f x) y) x)":  "(define f (lambda (x) (lambda (y) x)))",
		"(define-syntax-rule (twice e) (+ e e)) (twice a)": "(+ a a)",
	} {
		got, err := in.Expand(t.Context(), "test", source, 100)
		if err != nil || strings.TrimSpace(got) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", source, got, err, want)
		}
	}
	if _, defined := in.Lookup("f"); defined {
		t.Error("Expand defined f")
	}
}

func TestHygiene(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a macro's variable hides nothing",
			"(define-syntax-rule (m e) (let ([x 1]) e)) (let ([x 2]) (m x))", "2"},
		{"the user's variable hides nothing",
			"(define x 1) (define-syntax-rule (m) x) (let ([x 2]) (m))", "1"},
		{"nor does one that the user passes in",
			"(define-syntax-rule (m id) (λ (x) (let ([id 'other]) x))) ((m x) 1)", "1"},
		{"nor does that in a body",
			"(let () (define-syntax-rule (m id) (λ (x) (let ([id 'other]) x))) ((m x) 1))", "1"},
		{"a macro's definition is its own",
			"(define x 1) (define-syntax-rule (m) (define x 2)) (m) x", "1"},
		{"each use has its own definitions",
			"(define-syntax-rule (m f v) (begin (define x v) (define (f) x))) (m a 1) (m b 2) (list (a) (b))",
			"'(1 2)"},
		{"a name that is passed in is defined for all",
			"(let () (define-syntax-rule (m id) (define id 5)) (define (f) x) (m x) (f))", "5"},
		{"a macro that a macro defines",
			"(define-syntax-rule (m k v) (define-syntax-rule (k e) (let ([x v]) (list x e)))) (m n 1) " +
				"(let ([x 2]) (n x))",
			"'(1 2)"},
		{"recursion makes different variables",
			"(define-syntax m (syntax-rules () [(_ () v ...) (list v ...)] [(_ (e r ...) v ...) (let ([x " +
				"e]) (m (r ...) v ... x))]))" +
				"(m (1 2 3))", "'(1 2 3)"},
		{"a literal is matched by its binding",
			"(define-syntax m (syntax-rules (else) [(_ else) 1] [(_ x) 2])) (list (m else) (let ([else 0]) (m else)))",
			"'(1 2)"},
		{"let-syntax does not see itself",
			"(define (f) 1) (let-syntax ([f (syntax-rules () [(_) (+ 1 (f))])]) (f))", "2"},
		{"core forms can be rebound",
			"(let ([if list] [lambda 1] [let 2]) (define (f) (when #t (if lambda let))) (f))", "'(1 2)"},
	} {
		if got := result(t, interp.Config{}, c.source); got != c.want {
			t.Errorf("%s: %s\n got %s\nwant %s", c.name, c.source, got, c.want)
		}
	}
}

func TestThePromptTakesDefinitionsOneByOne(t *testing.T) {
	for _, c := range []struct {
		entries []string
		want    string
	}{
		{[]string{"(define (f) (g))", "(define (g) 1)", "(f)"}, "1"},
		{[]string{"(define x 1) (define (f) x)", "(define x 2)", "(f)"}, "2"},
		{[]string{"(define max (max 1 2))", "max"}, "2"},
		{[]string{"(define first (car 1))", "(first '(7))"}, "7"},
		{[]string{"(define x 1)", "(define-syntax-rule (x) 2) (if)", "x"}, "1"},
		{[]string{"(define-syntax-rule (m) (g))", "(define (g) 3)", "(m)"}, "3"},
		{[]string{"(define x 1) (module m racket (provide x) (define x 2))", "(require 'm)", "x"}, "2"},
	} {
		if got := result(t, interp.Config{}, c.entries...); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.entries, got, c.want)
		}
	}
}

func TestModules(t *testing.T) {
	config := files(
		"counter.rkt", `#lang racket/base
			(provide next! (rename-out [peek look]) (struct-out point))
			(define n 0) (define (bump!) (set! n (+ n 1)) n) (define (peek) n) (struct point (x))
			(define-syntax-rule (next!) (bump!))`,
		"sub/user.rkt", `#lang racket/base (require "../counter.rkt") (provide one) (define one (next!))`,
		"a.rkt", `(require "b.rkt")`, "b.rkt", `(require "a.rkt")`)
	for source, want := range map[string]string{
		`(require "counter.rkt") (define (bump!) 'mine) (next!) (look)`:                    "1",
		`(require "counter.rkt" "sub/user.rkt") (list one (next!))`:                        "'(1 2)",
		`(require (prefix-in c: "counter.rkt")) (c:point-x (c:point 4))`:                   "4",
		`(let () (local-require (only-in "counter.rkt" [look see])) (see))`:                "0",
		`(module m racket/base (require "counter.rkt") (bump!))`:                           "counter.rkt defines it",
		`(module m racket/base (require "counter.rkt") (set! look 1))`:                     "cannot mutate module-required identifier",
		`(module m racket/base (first '(1)))`:                                              "add (require racket/list)",
		`(module m racket/base (define x 1) (define x 2))`:                                 "identifier already defined: x",
		`(define x 1) (module m racket/base x)`:                                            "x: unbound identifier",
		`(require "a.rkt")`:                                                                "cycle in loading",
		`(module m racket (define x 6) (module+ s (provide x))) (require (submod 'm s)) x`: "6",
	} {
		if got := result(t, config, source); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

// expectErrorAt checks the message of source's error, and that its position is where the text at starts.
func expectErrorAt(t *testing.T, source, message, at string) {
	t.Helper()
	_, err := start(t, interp.Config{}).Eval(t.Context(), "test", source)
	failure, ok := errors.AsType[*interp.Error](err)
	if !ok {
		t.Errorf("%s\ngave %v, want an error", source, err)
		return
	}
	_, column := failure.Pos.LineColumn()
	if !strings.Contains(err.Error(), message) || column != strings.LastIndex(source, at)+1 {
		t.Errorf("%s\n got %v\nwant %q at %q", source, err, message, at)
	}
}

func TestErrorsPointAtTheMistake(t *testing.T) {
	for _, c := range []struct{ source, message, at string }{
		{"(let ([x 1] [x 2]) x)", "duplicate binding name", "x 2"},
		{"(let () (define x 1) (define x 2) x)", "duplicate binding name", "x 2"},
		{"(define (f 1) 2)", "define: not an identifier", "1)"},
		{"(list (define x 1))", "not allowed in an expression context", "(define"},
		{"(define-syntax-rule (m a) a) (list (m))", "usage: (m a)", "(m))"},
		{"(define-syntax-rule (m a ...) a)", "missing ellipsis", "a)"},
		{"(define-syntax-rule (m e) (list e)) (m (car 1))", "car: contract violation", "(car"},
		{"(define-syntax-rule (m) 1) (set! m 2)", "cannot mutate syntax identifier", "m 2"},
		{"(for ([i 3]) (car i))", "car: contract violation", "(car"},
	} {
		expectErrorAt(t, c.source, c.message, c.at)
	}
}

func TestExpansionEnds(t *testing.T) {
	for _, source := range []string{
		"(define-syntax-rule (m) (m)) (m)",
		"(define-syntax-rule (m) (list (m))) (m)",
		"(define-syntax-rule (m x ...) (m x ... x ...)) (m 1)",
	} {
		if got := result(t, interp.Config{}, source); !strings.Contains(got, "does the macro ever end?") {
			t.Errorf("%s gave %s", source, got)
		}
	}
}

func TestAMacroCanRecurOverManyOperands(t *testing.T) {
	const count = 2000
	source := "(define-syntax sum (syntax-rules () [(_) 0] [(_ a b ...) (let ([t a]) (+ t (sum b ...)))]))" +
		"(define t 1) (sum" + strings.Repeat(" t", count) + ")"
	if got := result(t, interp.Config{}, source); got != fmt.Sprint(count) {
		t.Errorf("got %s, want %d", got, count)
	}
}
