package forms_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clrepl/clrepl/interp"
)

// failure runs script beside the file lib.rkt, and gives the message of its error.
func failure(t *testing.T, script, lib string) string {
	t.Helper()
	in, err := interp.New(interp.Config{FS: fstest.MapFS{"main.rkt": {Data: []byte(script)}, "lib.rkt": {Data: []byte(lib)}}})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if err := in.RunFile(t.Context(), "main.rkt"); err != nil {
		return err.Error()
	}
	return ""
}

func TestMalformedFormsAreExplained(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{"(for (i 10) i)", "expected [id sequence]"},
		{"(for/list ([i 10]))", "missing body"},
		{"(for ([i 10] #:when) i)", "missing expression after #:when"},
		{"(for ([i 1] [i 2]) i)", "duplicate"},
		{"(for/fold (n 0) ([i 1]) n)", "expected [id init]"},
		{"(for/vector #:length 2)", "expected a list of clauses"},
		{"(for ([(a b) '(1)]) a)", "expected: 2"},
		{"(case 1 [1 'one])", "not a datum sequence"},
		{"(do ([i]) (#t))", "expected [id init step]"},
		{"`,@'(1)", "invalid context"},
		{"(struct p (x x))", "duplicate field"},
		{"(struct p (x) #:prefab #:mutable)", "a #:prefab struct can have no parent, mutable field or other option"},
		{"(struct p nothing (x))", "not bound to a structure type"},
		{"(struct p (x)) (struct-copy p (p 1) [y 2])", "its fields are [x]"},
		{"(struct p (x)) (match 1 [(p a b) a])", "expected 1 but got 2"},
		{"(match 1 [(or a b) a])", "not bound in all or patterns"},
		{"(match 1 [(lsit a) a])", "syntax error in pattern"},
		{"(match* (1 2) [(a) a])", "expected 2 and got 1"},
		{"(define/match (f x) [x 1])", "expected a list of patterns"},
		{"(define/contract (f x) (->i ([x real?]) any) x)", "contracts are the flat ones"},
		{"(define/contract x (list 1) 1)", "expected: contract?"},
		{"(stream-cons 1)", "expected the first element and the rest"},
		{"(stream*)", "stream*: bad syntax"},
		{"(delay)", "expected (delay body ...+)"},
	} {
		if got := failure(t, c.script, ""); !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.script, got, c.want)
		}
	}
}

func TestContractsBlameTheRightFile(t *testing.T) {
	const lib = `#lang racket
(provide (contract-out [run (-> (-> positive? symbol?) integer? any)] [struct (child parent) ([a real?] [b symbol?])]))
(define (run f n) (f n))
(struct parent (a))
(define-struct (child parent) (b))`
	for _, c := range []struct{ call, verdict, party string }{
		{"(run (λ (n) 'ok) 'a)", "run: contract violation", "main.rkt"},
		{"(run (λ (n) 1) 1)", "run: contract violation", "main.rkt"},
		{"(run (λ (n) 'ok) 0)", "run: broke its own contract", "lib.rkt"},
		{"(child 'a 'b)", "child: contract violation", "main.rkt"},
		{"(make-child 1 2)", "make-child: contract violation", "main.rkt"},
	} {
		got := failure(t, `(require "lib.rkt") `+c.call, lib)
		if !strings.Contains(got, c.verdict) || !strings.Contains(got, "blaming: "+c.party) {
			t.Errorf("%s\n got %s\nwant %s, blaming %s", c.call, got, c.verdict, c.party)
		}
	}
}
