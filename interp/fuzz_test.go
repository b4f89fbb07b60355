package interp_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/interp"
)

// Whatever the text, reading, expanding, compiling and running it gives a result or an ordinary error.
func FuzzEval(f *testing.F) {
	for _, seed := range []string{
		"(define (f x [y 1] #:k [k 2] . r) (list x y k r)) (f 1 #:k 3)",
		"(define-syntax m (syntax-rules (to) [(_ (a b ...) ... to c) '((b ... a) ... . c)])) (m (1 2) (3) to 4)",
		"(struct p (x [y #:mutable]) #:transparent) (match (p 1 2) [(p a (? even? b)) `(,a ,@(list b))])",
		"(for*/fold ([s 0] #:result s) ([i 3] #:when i [(k v) (hash 1 2)]) (+ s i))",
		"(module m racket (provide (contract-out [f (-> any/c any)])) (define (f x) x)) (require (only-in 'm [f g])) (g 1)",
		"(let loop ([i 0]) (let-values ([(a b) (values i 1)]) (cond [(> a 2) => list] [else (set! i a) (loop (+ i b))])))",
		"(let/ec k (with-handlers ([void k]) (parameterize () (case 1 [(1) (letrec ([a b] [b 1]) a)]))))",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		in, err := interp.New(interp.Config{MaxSteps: 20_000, MaxDepth: 1000, MaxMemory: 8 << 20})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := in.Eval(ctx, "fuzz", script); err != nil {
			if report := err.(*interp.Error).Report(); strings.Contains(report, "\ngoroutine ") { //nolint:errorlint // Eval promises this type
				t.Fatal(report)
			}
		}
		if err := in.Close(); err != nil {
			t.Fatal(err)
		}
	})
}
