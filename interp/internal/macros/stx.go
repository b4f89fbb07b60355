package macros

import "github.com/clrepl/clrepl/interp/internal/library"

const stxSource = `
(define (unwrap v) (if (syntax? v) (syntax-e v) v))
(define (stx-null? v) (null? (unwrap v)))
(define (stx-pair? v) (pair? (unwrap v)))
(define (stx-car v) (car (unwrap v)))
(define (stx-cdr v) (cdr (unwrap v)))
(define (stx->list v)
  (let loop ([rest (unwrap v)] [items '()])
    (cond [(pair? rest) (loop (unwrap (cdr rest)) (cons (car rest) items))]
          [else (and (null? rest) (reverse items))])))
(define (stx-list? v) (and (stx->list v) #t))
(define (stx-map f . lists) (apply map f (map stx->list lists)))`

func stxDecls() []library.Decl {
	decl := func(sig, like, example string) library.Decl {
		return library.Decl{Sig: sig, Doc: "Like " + like + ", but looks inside a syntax object.", Example: example}
	}
	return []library.Decl{
		decl("(stx-null? v) -> boolean", "null?", "(stx-null? #'()) => #t"),
		decl("(stx-pair? v) -> boolean", "pair?", "(stx-pair? #'(a)) => #t"),
		decl("(stx-list? v) -> boolean", "list?", "(stx-list? #'(a . b)) => #f"),
		decl("(stx-car v) -> any", "car", "(syntax-e (stx-car #'(a b))) => 'a"),
		decl("(stx-cdr v) -> any", "cdr", "(map syntax-e (stx-cdr #'(a b))) => '(b)"),
		decl("(stx-map f items ...) -> list", "map", "(stx-map syntax-e #'(1 2)) => '(1 2)"),
		{
			Sig: "(stx->list v) -> list or #f", Doc: "Like syntax->list, but also takes a list.",
			Example: "(length (stx->list (cons #'a #'(b)))) => 2",
		},
	}
}
