#lang racket/base
(define state 1)
(define hits 0)
(define modulus 65537)
(for ([i (in-range 4000000)])
  (set! state (remainder (+ (* state 75) 74) modulus))
  (when (< state 30000) (set! hits (+ hits 1))))
(displayln hits)
