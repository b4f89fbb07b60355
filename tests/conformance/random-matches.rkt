#lang racket
;; Random patterns, each tried on values that were made to fit it and on others.
(require "support/random.rkt")
(define-namespace-anchor here)

(struct point (x y) #:transparent)

;; A sample is a pattern, a procedure that makes the expression of a value which probably fits, and the variables.
(struct sample (pattern make variables))

(define variable-count 0)
(define (new-variable)
  (set! variable-count (+ variable-count 1))
  (string->symbol (format "v~a" variable-count)))

(define (atom) (one-of '(0 1 2 'a "s" #\c #t '())))
(define (any-value) (choose (atom) (atom) `(list ,@(several 0 3 atom)) `(cons ,(atom) ,(atom)) `(vector ,(atom))))
(define (value-of s) (if (chance? 7) (any-value) ((sample-make s))))
(define (variables-of samples) (append-map sample-variables samples))

(define (leaf)
  (define v (new-variable))
  (define literal (atom))
  (choose (sample v any-value (list v))
          (sample v any-value (list v))
          (sample '_ any-value '())
          (sample literal (λ () literal) '())
          (sample `(== ,literal) (λ () literal) '())
          (sample `(? number? ,v) (λ () (below 3)) (list v))
          (sample `(not ,literal) atom '())
          (sample `(or (? symbol? ,v) (list ,v)) (λ () (choose ''a '(list 1))) (list v))
          (sample `(app list (list ,v)) any-value (list v))))

(define (compound head parts)
  (sample `(,head ,@(map sample-pattern parts)) (λ () `(,head ,@(map value-of parts))) (variables-of parts)))

;; Some of the parts are followed by an ellipsis.
(define (repeating head parts tail)
  (define marks (for/list ([part parts]) (one-of '(() () (...) (...) (..1) (..2)))))
  (define (values-for part mark) (if (null? mark) (list (value-of part)) (several 0 3 (λ () (value-of part)))))
  (sample `(,head ,@(append-map (λ (part mark) (cons (sample-pattern part) mark)) parts marks)
                  ,@(map sample-pattern tail))
          (λ () `(,head ,@(append-map values-for parts marks) ,@(map value-of tail)))
          (variables-of (append parts tail))))

(define (pattern depth)
  (define (part) (pattern (- depth 1)))
  (if (or (zero? depth) (chance? 15))
      (leaf)
      (choose (compound (one-of '(cons point)) (several 2 2 part))
              (compound (one-of '(list vector)) (several 0 3 part))
              (compound 'box (list (part)))
              (repeating (one-of '(list list vector)) (several 1 3 part) '())
              (repeating 'list* (several 1 2 part) (list (part)))
              (let ([inner (part)] [v (new-variable)])
                (sample `(and ,v ,(sample-pattern inner)) (sample-make inner) (cons v (sample-variables inner))))
              (let ([v (new-variable)])
                (sample `(list ,v ,v) (λ () `(list ,(below 2) ,(below 2))) (list v)))
              (let ([parts (several 2 3 leaf)])
                (sample `(list-no-order ,@(map sample-pattern parts))
                        (λ () `(list ,@(reverse (map value-of parts))))
                        (variables-of parts)))
              (let ([inner (part)] [v (new-variable)])
                (sample (list 'quasiquote (list 'k (list 'unquote (sample-pattern inner)) (list 'unquote-splicing v)))
                        (λ () `(list 'k ,(value-of inner) ,@(several 0 2 atom)))
                        (cons v (sample-variables inner))))
              (let ([inner (part)])
                (sample `(hash-table ('k ,(sample-pattern inner)))
                        (λ () `(hash 'k ,(value-of inner)))
                        (sample-variables inner))))))

(define (clause s index)
  (define variables (sample-variables s))
  (define result `(list ,index ,@variables))
  (define doubt (if (null? variables) (chance? 50) `(pair? ,(one-of variables))))
  (choose `[,(sample-pattern s) ,result]
          `[,(sample-pattern s) ,result]
          `[,(sample-pattern s) #:when (not ,doubt) ,result]
          `[,(sample-pattern s) (=> next) (if ,doubt (next) ,result)]))

(define (program)
  (set! variable-count 0)
  (define samples (several 1 3 (λ () (pattern 2))))
  `(map (match-lambda ,@(for/list ([s samples] [i 3]) (clause s i)) [_ 'none])
        (list ,@(several 3 3 (λ () (value-of (one-of samples)))))))

(run-programs (namespace-anchor->namespace here) 200 program)
