#lang racket/base
(define (run n)
  (define xs (for/list ([i (in-range n)]) (remainder (* (+ i 1) (+ i 7919)) 1000003)))
  (define sorted (sort xs (lambda (a b) (> a b))))
  (for/fold ([s 0]) ([x (in-list sorted)]) (remainder (+ (* s 31) x) 1000003)))
(displayln (run 200000))
