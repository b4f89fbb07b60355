#lang racket/base
(define (build depth) (if (zero? depth) '() (cons (build (- depth 1)) (build (- depth 1)))))
(define (size tree) (if (null? tree) 1 (+ 1 (size (car tree)) (size (cdr tree)))))
(displayln (for/sum ([i (in-range 40)]) (size (build 15))))
