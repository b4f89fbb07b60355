#lang racket/base
;; Symbolic differentiation: many small lists, made and taken apart.
(define (deriv e)
  (cond [(not (pair? e)) (if (eq? e 'x) 1 0)]
        [(eq? (car e) '+) (cons '+ (map deriv (cdr e)))]
        [(eq? (car e) '-) (cons '- (map deriv (cdr e)))]
        [else (list '* e (cons '+ (map (λ (factor) (list '/ (deriv factor) factor)) (cdr e))))]))
(define (leaves e) (if (pair? e) (for/sum ([part (in-list (cdr e))]) (leaves part)) 1))
(define polynomial '(+ (* 3 x x) (* a x x) (- (* b x) 5)))
(displayln (leaves (for/last ([i (in-range 300000)]) (deriv polynomial))))
