package interp_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/clrepl/clrepl/interp"
)

// runFiles runs the file "main.rkt" of files, and gives what it printed and the report of its error.
func runFiles(t *testing.T, files map[string]string) (output, report string) {
	t.Helper()
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var out strings.Builder
	in, err := interp.New(interp.Config{Stdout: &out, FS: folder})
	if err != nil {
		t.Fatal(err)
	}
	if e, failed := errors.AsType[*interp.Error](in.RunFile(t.Context(), "main.rkt", "main")); failed {
		report = e.Report()
	}
	return out.String(), report
}

func TestErrorReport(t *testing.T) {
	_, report := runFiles(t, map[string]string{"main.rkt": "(define (inner x)\n\t(+ 1 (car x)))\n(define (outer) (list (inner 5)))\n(outer)\n"})
	const want = "main.rkt:2:7: car: contract violation\n  expected: pair?\n  given: 5\n" +
		"    2 | \t(+ 1 (car x)))\n      | \t     ^\n" +
		"  in inner at main.rkt:2:7\n  in outer at main.rkt:3:23\n  in top level at main.rkt:4:1\n"
	if report != want {
		t.Errorf("got\n%swant\n%s", report, want)
	}
}

func TestALongLinesExcerptFitsATerminal(t *testing.T) {
	for before := range 60 {
		for _, after := range []int{0, 5, 11, 60} {
			_, report := runFiles(t, map[string]string{"main.rkt": "(list " + strings.Repeat("1 ", before) + "X" + strings.Repeat(" 2", after) + ")"})
			lines := strings.Split(strings.TrimSpace(report), "\n")
			shown, caret := lines[len(lines)-2], lines[len(lines)-1]
			if len(shown) >= 80 || strings.Index(shown, "X") != strings.Index(caret, "^") || before+after < 32 && strings.Contains(shown, "...") {
				t.Fatalf("got\n%s", report)
			}
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{"(display 1)\n(dispaly 2)", "main.rkt:2:2: dispaly: unbound identifier\n  did you mean display?"},
		{"(display 1) (define (f) (lengt '()))", "did you mean length?"},
		{"#lang racket/base\n(first '(1))", "add (require racket/list)"},
		{"(define (f x)\n  (let ([y x)\n y)", "main.rkt:2:9: read-syntax: expected a `]` to close `[`, found instead `)` at line 2, column 13"},
		{"(display 1)\n(define (f x)\n  (+ x 1)\n", "main.rkt:2:1: read-syntax: expected a `)` to close `(`"},
		{"(display “hi”)", "curly quote"},
		{"(class object%)", "clrepl has no classes"},
		{"(require racket/unit)", "clrepl has no units"},
		{"(thread void)", "clrepl has no threads"},
		{"(define-syntax (m s) (local-expand s 'expression '()))", "cannot expand other code"},
		{"(define k (call/cc (λ (k) k))) (k 1)", "can only escape"},
		{"#lang typed/racket\n1", "not typed/racket"},
		{"(define (f #:size s) s) (f #:sise 1)", "did you mean #:size?"},
		{"(if 1 2)", "use when"},
		{"(make-plumber)", "Racket has this name, but clrepl lacks it"},
		{"(print-graph #t)", "always prints and reads as Racket does"},
		{"(define (f) (return 1))", "use let/ec"},
		{"(list 1, 2)", "a comma means unquote"},
		{`(printf "%d" 1)`, "a value goes where ~a stands"},
		{"(match 1 [(lst a) a])", "did you mean list?"},
		{"(match 1 [(cons a) a])", "wrong number of parts for cons"},
		{"(define-syntax-rule (swap! a b) 1) (swap! 1)", "usage: (swap! a b)"},
		{"(module m racket (define x 1)) (require 'm) x", "add (provide x) there"},
		{"(struct p (x) #:prefab #:mutable)", "no parent, mutable field or other option"},
		{"(struct p () #:methods gen:equal+hash [(define (equal-proc a b r) (r a b)) (define (hash-proc a r) 1)]) (equal? (p) (p))", "recursion is too deep"},
		{"(define-syntax-rule (again x) (+ 1 (again x))) (again 1)", "again: expands more than 50000 levels deep; does the macro ever end?"},
		{`(require "main.rkt")`, "cycle in loading"},
		{`(require "../outside.rkt")`, "outside the files"},
		{"(define (a n) (+ 1 (b n))) (define (b n) (+ 1 (a n))) (a 0)", " more ...\n  in "},
	} {
		output, report := runFiles(t, map[string]string{"main.rkt": c.script})
		if output != "" || !strings.Contains(report, c.want) {
			t.Errorf("%s\nprinted %q and reported\n%swant nothing printed, and %q", c.script, output, report, c.want)
		}
	}
}

func TestModulesInFiles(t *testing.T) {
	output, report := runFiles(t, map[string]string{
		"main.rkt": `#lang racket
(require (prefix-in s: "lib/shapes.rkt") (rename-in "lib/count.rkt" [next! tick]) (except-in "lib/count.rkt" next!))
(s:square-side (s:square 3))
(list (s:twice (tick)) (s:next!) start)
(module+ main 'main)
(module+ test 'test)`,
		"lib/shapes.rkt": `#lang racket
(require "count.rkt")
(provide (struct-out square) (rename-out [both twice]) (all-from-out "count.rkt"))
(struct square (side))
(define (hidden a b) (list a b))
(define-syntax-rule (both e) (hidden e e))`,
		"lib/count.rkt": `#lang racket/base
(provide (all-defined-out))
(displayln "loaded once")
(define start 0)
(define next! (let ([n start]) (λ () (set! n (+ n 1)) n)))`,
	})
	if want := "loaded once\n3\n'((1 2) 3 0)\n'main\n"; output != want || report != "" {
		t.Errorf("got %q %s, want %q", output, report, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "#lang racket/base\n; café\n(write #<<END\none\n\ttwo\nEND\n  )\n(write \"é\nx\")\n"
	wide := func(mark string, high int) string {
		text := []byte(mark)
		for _, unit := range utf16.Encode([]rune(clean)) {
			var pair [2]byte
			pair[high], pair[1-high] = byte(unit>>8), byte(unit)
			text = append(text, pair[:]...)
		}
		return string(text)
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16LE":         wide("\xFF\xFE", 1),
		"UTF-16BE":         wide("\xFE\xFF", 0),
		"UTF-16, no mark":  wide("", 1),
		"shebang":          "#!/usr/bin/env clrepl\n" + clean,
		"no final newline": strings.TrimSpace(clean),
		"Latin-1":          strings.ReplaceAll(clean, "é", "\xE9"),
	} {
		if output, report := runFiles(t, map[string]string{"main.rkt": text}); output != `"one\n\ttwo""é\nx"` || report != "" {
			t.Errorf("%s: got %s %s", name, output, report)
		}
	}
}

func TestNoScriptKillsTheProcess(t *testing.T) {
	const nested = "(define (nested) (for/fold ([x 1]) ([i 1000000]) (list x)))"
	for _, c := range []struct{ script, want string }{
		{"(define (f n) (if (= n 0) 0 (+ 1 (f (- n 1))))) (f 1000000)", "1000000"},
		{"(define (f n) (if (= n 0) 0 (+ 1 (car (build-list 1 (λ (i) (f (- n 1)))))))) (f 10000)", "10000"},
		{"(define (f n) (unless (= n 0) (sort '(1 2) (λ (a b) (f (- n 1)) #f))) n) (f 10000)", "10000"},
		{"(define (f) (+ 1 (f))) (f)", "caught"},
		{"(define (f x) (for-each f (list x))) (f 1)", "caught"},
		{"(eval '(define (f) (eval '(f)) 1)) (eval '(f))", "caught"},
		{"(eval '(begin (define-syntax-rule (m x) (m (x))) (m 1)))", "caught"},
		{nested + "(equal? (nested) (nested))", "#t"},
		{nested + `(string-length (format "~a" (nested)))`, "2000001"},
		{nested + "(eval (nested))", "caught"},
		{"(read (open-input-string (make-string 1000000 #\\()))", "caught"},
		{"(define (ring) (define v (vector 0)) (vector-set! v 0 v) v) (list (equal? (ring) (ring)) (ring))", "(#t #0=#(#0#))"},
		{"(make-vector (expt 10 12))", "caught"},
		{"(expt 2 (expt 2 40))", "caught"},
		{"(procedure-arity (for/fold ([f car]) ([i 100000]) (procedure-rename f 'g)))", "1"},
	} {
		output, report := runFiles(t, map[string]string{"main.rkt": "(display (with-handlers ([exn:fail? (λ (e) 'caught)]) " + c.script + "))"})
		if output != c.want || report != "" {
			t.Errorf("%s\ngot %.100s %.500s, want %s", c.script, output, report, c.want)
		}
	}
}

// A cancelWriter ends a context when the script says that its loop is about to begin.
type cancelWriter context.CancelFunc

func (cancel cancelWriter) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestAnyLoopCanBeStopped(t *testing.T) {
	for _, loop := range []string{
		"(let loop () (loop))",
		"(for ([i (in-naturals)]) i)",
		"(let loop () (with-handlers ([void void]) (let inner () (inner))) (loop))",
		"(let loop () (dynamic-wind void loop loop))",
		"(let loop () (let/ec k (dynamic-wind void (λ () (let inner () (inner))) k)) (loop))",
		"(sleep 1e9)",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		in, err := interp.New(interp.Config{Stdout: cancelWriter(cancel)})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := in.Eval(ctx, "loop", "(define kept 7) (begin (display 0) "+loop+")"); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", loop, err)
		}
		if v, err := in.Eval(t.Context(), "next", "kept"); err != nil || v != interp.Int(7) {
			t.Errorf("after %s: got %v, %v", loop, v, err)
		}
	}
}

func TestTablesSurviveKeysThatChangeThem(t *testing.T) {
	in := start(t, interp.Config{})
	eval(t, in, `(define h #f) (define in-equal void) (define in-hash void)
		(struct key (n) #:methods gen:equal+hash
		  [(define (equal-proc a b same?) (in-equal) (= (key-n a) (key-n b)))
		   (define (hash-proc a hash) (in-hash) 1)])
		(define (table) (make-hash (for/list ([n 4]) (cons (key n) n))))
		(define (once f) (λ () (set! in-equal void) (set! in-hash void) (f)))`)
	for _, hook := range []string{"in-equal", "in-hash"} {
		for _, change := range []string{`(hash-clear! h)`, `(for ([n 4]) (hash-remove! h (key n)))`, `(for ([n 99]) (hash-set! h n n))`,
			`(for ([n 99]) (hash-set! h n n) (hash-remove! h n))`} {
			for _, use := range []string{`(hash-ref h (key 3) 0)`, `(hash-set! h (key 9) 9)`, `(hash-remove! h (key 3))`,
				`(hash-update! h (key 3) add1 0)`, `(hash-ref! h (key 9) 9)`, `(equal? other h)`, `(equal? h other)`} {
				expect(t, in, `(set! h (table)) (define other (table)) (set! `+hook+` (once (λ () `+change+`))) `+use+`
					(= (hash-count h) (length (hash-keys h)) (count (λ (k) (hash-has-key? h k)) (hash-keys h)))`, "#t")
			}
		}
	}
}
