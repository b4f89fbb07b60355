#lang racket/base
;; A sum of small exact fractions.
(define total
  (for/fold ([sum 0]) ([i (in-range 1000000)])
    (+ sum (* 2/3 (/ (remainder i 7) (+ 1 (remainder i 12)))))))
(printf "~a ~a\n" (numerator total) (denominator total))
