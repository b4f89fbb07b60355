package expand_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/interp"
)

// What correct macros mean is tested against Racket, in tests/conformance. These are the mistakes and the limits.

func TestErrorsInMacrosPointAtTheMistake(t *testing.T) {
	const tile = "(define-syntax-parse-rule (tile n:nat body:expr) body) "
	for _, c := range []struct{ source, message, at string }{
		{`(define-syntax (m s) (raise-syntax-error #f "too big" s (cadr (syntax-e s)))) (list (m 99))`, "m: too big", "99"},
		{"(define-syntax (m s) (syntax-case s () [(_ a) #'a])) (list (m))", "m: bad syntax", "(m))"},
		{"(define-syntax (m s) (syntax-case s () [(_ a) #'(list a)])) (m (car 1))", "car: contract violation", "(car"},
		{"(define-syntax (m s) (syntax/loc s (car 1))) (list (m))", "car: contract violation", "(m))"},
		{"(define-syntax (m s) (datum->syntax s '(car 1))) (list (m))", "car: contract violation", "(m))"},
		{"(define-syntax (m s) (vector-ref s 0)) (m)", "vector-ref: contract violation", "(vector-ref"},
		{"(define-syntax (m s) 5) (list (m))", "was not syntax", "(m))"},
		{"(define-syntax m 5) (list (m))", "illegal use of syntax", "(m))"},
		{"(define-syntax (m s) (syntax-case s () [(_ a) (list a)]))", "outside of a template", "a)]"},
		{"(define-syntax (m s) (syntax-case s () [(_ a ...) #'(list a)]))", "missing ellipsis", "a)]"},
		{"(define-syntax (m s) (datum->syntax #f '(list 1))) (m)", "a macro made it with no context", "(m)"},
		{"(define (helper) 1) (define-syntax (m s) (helper)) (m)", "use define-for-syntax", "helper))"},
		{"(define-syntax (m s) (let ([n 1]) #'n)) (module a racket (define-syntax (k s) (let ([n 1]) #'n)) (k))",
			"n: unbound identifier", "n)) (k"},
		{"(module a racket/base (define-syntax (m s) (syntax-case s () [_ 1])))",
			"add (require (for-syntax racket/base))", "syntax-case"},
		{"(module a racket (define-syntax (m s) (first s)))", "add (require (for-syntax racket/list))", "first"},
		{"(module a racket (define-syntax (m s) (hleper)))", "hleper: unbound identifier", "hleper"},
		{"(module h racket/base (provide f) (define (f) #'(+ 1 2))) (require (for-syntax 'h)) " +
			"(define-syntax (m s) (f)) (m)",
			"add (require (for-template racket/base))", "+ 1"},
		{"(define-for-syntax kept #f) (define-syntax (keep s) (set! kept (cadr (syntax-e s))) #'0)" +
			"(define-syntax (use s) kept) (let ([x 1]) (keep x)) (list (use))", "identifier used out of context",
			"x)) ("},
		{"(define-syntax a (make-rename-transformer #'a)) (list a)", "form a cycle", "a)"},
		{"(syntax-parameterize ([car 1]) 2)", "not bound as a syntax parameter", "car"},
		{tile + "(tile 1.5 0)", "tile: expected exact-nonnegative-integer", "1.5"},
		{tile + "(tile 1 0 extra)", "tile: unexpected term", "extra"},
		{"(define-syntax-parse-rule (m x:nta) x)", "not defined as syntax class: nta", "x:nta"},
		{"(define-syntax-parse-rule (m (~peek x)) x)", "lacks ~peek", "~peek"},
		{"(define-syntax-rule (m #&x) 1)", "cannot take a box or a prefab struct apart", "#&x"},
		{"(syntax-parse #'a #:literals (car) #:literals (cdr) [_ 1])", "duplicate keyword option", "#:literals (cdr)"},
	} {
		expectErrorAt(t, c.source, c.message, c.at)
	}
}

// The values are Racket's.
func TestCornersOfPatterns(t *testing.T) {
	const size = "(define-syntax-class size (pattern (w h))) "
	for _, c := range []struct{ source, want string }{
		{"(define-syntax m (syntax-rules () [(_ (a) ... . r) 1] [(_ . r) 2])) (list (m (x) (y)) (m (x) y))", "'(1 2)"},
		{"(syntax-case #'(1 x 3) () [(1 ... b . c) 'fits] [_ 'other])", "'other"},
		{"(syntax-case #'#&1 () [#&2 'two] [#&1 'one])", "'one"},
		{"(syntax-parse #'(1 x 3) [(1 ... . c) (syntax->datum #'c)])", "'(x 3)"},
		{"(syntax-parse #'(0 1 2) [(~not (a ... 1 b ...)) 'lacks] [_ 'has])", "'has"},
		{`(syntax-parse #'(1 x "s") [((~or (~or n:nat s:str) i:id) ...) (syntax->datum #'(n ... s ...))])`, `'(1 "s")`},
		{"(syntax-parse #'(x) [(:nat) 'number] [_ 'other])", "'other"},
		{size + "(syntax-parse #'((4 3)) [(:size) (syntax->datum #'(h w))])", "'(3 4)"},
		{"(syntax-parse #'(1 2) [((~var _) (~var _)) 'two])", "'two"},
	} {
		if got := result(t, interp.Config{}, c.source); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestMacrosKeepToTheLimits(t *testing.T) {
	const endless = "(define-syntax (m s) (let loop () (loop))) (m)"
	for _, c := range []struct {
		config interp.Config
		source string
		want   error
	}{
		{interp.Config{MaxSteps: 100_000}, endless, interp.ErrStepLimit},
		{interp.Config{MaxSteps: 100_000}, "(begin-for-syntax (let loop () (loop)))", interp.ErrStepLimit},
		{interp.Config{MaxDepth: 100}, "(define-syntax m (let loop () (+ 1 (loop))))", interp.ErrDepthLimit},
		{interp.Config{MaxMemory: 1 << 20},
			"(define-syntax m (let loop ([s #'1]) (loop #`(#,s))))", interp.ErrMemoryLimit},
		{interp.Config{}, `(define-syntax (m s) (load "secret.rkt")) (m)`, fs.ErrPermission},
		{files(), `(require (for-syntax "../secret.rkt"))`, fs.ErrPermission},
	} {
		if _, err := start(t, c.config).Eval(t.Context(), "test", c.source); !errors.Is(err, c.want) {
			t.Errorf("%s\n got %v\nwant %v", c.source, err, c.want)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := start(t, interp.Config{}).Eval(ctx, "test", endless); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a transformer that never ends gave %v", err)
	}
}

func TestHugeSyntaxIsRefused(t *testing.T) {
	const wide = "(for/fold ([s #'1]) ([i 60]) #`(#,s #,s))"
	const deep = "(for/fold ([s #'1]) ([i 60000]) #`(#,s))"
	for source, want := range map[string]string{
		"(syntax->datum " + wide + ")":                       "too large",
		"(syntax->datum " + deep + ")":                       "nested more than",
		"(define-syntax (m s) " + deep + ") (m)":             "nested more than",
		"(define-syntax (m s) s) (m)":                        "does the macro ever end?",
		"(let ([v (vector 0)]) (vector-set! v 0 v) #`#,v)":   "nested more than",
		`(< (string-length (format "~a" ` + wide + ")) 400)": "#t",
	} {
		if got := result(t, interp.Config{}, source); !strings.Contains(got, want) {
			t.Errorf("%s\n got %.200s\nwant %s", source, got, want)
		}
	}
}

func TestAFailedExpansionLeavesNothingBehind(t *testing.T) {
	got := result(t, interp.Config{},
		"(define-syntax-parameter n (λ (s) #'1))",
		"(syntax-parameterize ([n (λ (s) #'2)]) (if))",
		"(define-syntax (m s) (error 'no)) (m)",
		"(list n (syntax-transforming?))")
	if want := "'(1 #f)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAModuleHasOneInstanceForEachPhase(t *testing.T) {
	var printed strings.Builder
	config := files("state.rkt", `#lang racket/base
		(provide next!) (define n 0) (define (next!) (set! n (+ n 1)) n) (display "started ")`)
	config.Stdout = &printed
	got := result(t, config,
		`(require "state.rkt" (for-syntax "state.rkt")) (define-syntax (m s) #`+"`"+`#,(next!))`,
		`(require (for-syntax "state.rkt")) (list (m) (m) (next!))`)
	if got != "'(1 2 1)" || printed.String() != "started started " {
		t.Errorf("got %s, and printed %q", got, &printed)
	}
}

func TestAHostsNameWinsOverTheMacroLibraries(t *testing.T) {
	host := &interp.Module{Name: "host", Builtins: func() []interp.Builtin {
		return []interp.Builtin{
			{Sig: "(attribute name)", Go: func(name string) string { return name + "!" }},
			{Sig: "(syntax name)", Go: func(name string) int { return len(name) }},
		}
	}}
	config := interp.Config{Modules: []*interp.Module{host}}
	for source, want := range map[string]string{
		`(attribute "a")`: `"a!"`,
		`(module m racket (require host) (provide n) (define n (syntax "ab"))) (require 'm) n`: "2",
		`(define-syntax m (let () (syntax-rules () [(_) 1]))) (m)`:                             "1",
	} {
		if got := result(t, config, source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

// FuzzMacros feeds the readers of patterns and templates, and uses what they accept.
func FuzzMacros(f *testing.F) {
	f.Add("(a (b c) ... . d)", "((c ...) b ... a . d)", "(1 (2 3) (4 5))")
	f.Add("((~optional (~seq #:k k:nat) #:defaults ([k #'1])) x:id ...+)", "((~? k) (~@ x x) ...)", "(#:k 1 a b)")
	f.Add("((~alt (~once a:id) (~optional b:str) #(c ...)) ...)", "(a (~? b 0) c ... ... #,@'(1))", "(#(1) a #(2 3))")
	f.Add("((~or* (a ...) #(a ...) (~and b (~not ()))) ...)", "#((~? (a ...) b) ...)", "((1) #(2) 3)")
	f.Fuzz(func(t *testing.T, pattern, template, input string) {
		for _, form := range []string{"syntax-case #'" + input + " ()", "syntax-parse #'" + input} {
			source := "(syntax->datum (" + form + " [" + pattern + " #`" + template + "]))"
			if got := result(t, interp.Config{MaxSteps: 20_000}, source); strings.Contains(got, "internal error") {
				t.Errorf("%s gave %s", source, got)
			}
		}
	})
}
