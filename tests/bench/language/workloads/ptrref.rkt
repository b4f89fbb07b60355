#lang racket/base
(require ffi/unsafe)
(define (run n passes)
  (define block (malloc _float n 'raw))
  (for ([i (in-range n)])
    (ptr-set! block _float i (* (exact->inexact (remainder i 512)) 0.25)))
  (begin0
    (for*/fold ([s 0.0]) ([pass (in-range passes)] [i (in-range n)])
      (+ s (ptr-ref block _float i)))
    (free block)))
(displayln (inexact->exact (floor (run 1000000 5))))
