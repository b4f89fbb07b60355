#lang racket
;; What the random programs share: a generator of numbers that is the same everywhere, and the running of programs.
(provide below chance? one-of choose several run-programs)

(define state 1)

(define (below n)
  (set! state (modulo (* state 48271) 2147483647))
  (modulo (quotient state 16) n))

(define (chance? percent) (< (below 100) percent))
(define (one-of choices) (list-ref choices (below (length choices))))

;; Evaluates one of the expressions.
(define-syntax-rule (choose expr ...) ((one-of (list (λ () expr) ...))))

;; Lists from least to most results of make.
(define (several least most make)
  (for/list ([i (+ least (below (+ (- most least) 1)))]) (make)))

;; Prints what each of count programs gives. For a longer sweep, the command line gives a seed and a count,
;; and then the programs are printed too.
(define (run-programs namespace count make-program)
  (define arguments (map string->number (vector->list (current-command-line-arguments))))
  (when (pair? arguments)
    (set! state (first arguments)))
  (for ([i (if (pair? arguments) (second arguments) count)])
    (define program (make-program))
    (when (pair? arguments)
      (printf "~s => " program))
    (with-handlers ([exn:fail:syntax? (λ (e) (displayln 'syntax-error))]
                    [exn:fail? (λ (e) (displayln 'error))])
      (writeln (call-with-values (λ () (eval program namespace)) list)))))
