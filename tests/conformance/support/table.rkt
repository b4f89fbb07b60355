#lang racket/base
(provide table fails refused)

;; Prints each expression with its values, or with the first line of its error.
(define-syntax-rule (table expr ...)
  (begin (row 'expr (λ () expr) first-line) ...))

;; Like table, where only the kind of error is meant to be Racket's.
(define-syntax-rule (fails expr ...)
  (begin (row 'expr (λ () expr) kind) ...))

;; Like table, where any error will do.
(define-syntax-rule (refused expr ...)
  (begin (row 'expr (λ () expr) (λ (e) 'error)) ...))

(define (row expr run describe)
  (printf "~s =>" expr)
  (with-handlers ([exn:fail? (λ (e) (printf " ~a" (describe e)))])
    (for ([v (call-with-values run list)])
      (printf " ~v" v)))
  (newline))

(define (first-line e)
  (read-line (open-input-string (exn-message e))))

(define (kind e)
  (if (exn:fail:contract? e) 'exn:fail:contract 'exn:fail))
