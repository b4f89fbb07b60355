#lang racket
(require "support/table.rkt")

(table
 (make-vector 2) (make-vector -1) (build-vector 3 -) (vector-ref #(1) 1) (vector-ref #() 0) (vector-ref #(1) 1.0)
 (vector-set! #(1) 0 2) (vector-set! (vector 1) 1 2) (vector-length '(1)) (list->vector '(1 . 2)) (vector->values #(1 2 3) 1)
 (let ([v (vector 1 2 3 4)]) (vector-copy! v 1 v 0 3) v) (let ([v (vector 1 2 3 4)]) (vector-copy! v 0 v 1) v)
 (vector-copy! (vector 1) 0 #(1 2)) (vector-copy! (vector 1) 2 #()) (vector-fill! #(1) 0)
 (vector-copy #(1 2 3) 1 2) (vector-copy #(1) 2) (vector-copy #(1) 0 2) (immutable? (vector-copy #(1)))
 (vector-append) (vector-map list #(1 2) #(a b)) (vector-map! + (vector 1) #(2)) (vector-count = #(1 2) #(1 3))
 (vector-filter odd? #()) (vector-split-at #(1 2 3) 1) (vector-split-at-right #(1 2 3) 1) (vector-take #(1) 2)
 (vector-member "b" #("a" "b")) (vector-memq 'c #(a)) (vector-argmax car #((1) (2) (2 b)))
 (vector-sort #(3 1 2 0) < 0 3) (vector-sort #((2) (1)) < #:key car) (let ([v (vector 9 3 1 0)]) (vector-sort! v < 1 3) v)
 (map immutable? (list #(1) (vector 1) "a" (string #\a) #"a" (box 1) (hash) (make-hash) '(1)))
 (set-box! (box-immutable 1) 2) (unbox 1) (let ([b (box 1)]) (list (box-cas! b 2 3) (box-cas! b 1 3) b)))
(fails (vector-map + #(1) #(1 2)))

(define (ring) (let ([v (vector 1 #f)]) (vector-set! v 1 v) v))
(table
 (eq? '() '()) (eqv? 2.0 2.0) (eqv? 0.0 -0.0) (eqv? +nan.0 +nan.0) (eqv? (expt 2 100) (expt 2 100)) (equal? 1 1.0)
 (equal? (vector 1 "a") #(1 "a")) (equal? (box '(1)) (box '(1))) (equal? (ring) (ring)) (ring)
 (= (equal-hash-code (list "a" 1)) (equal-hash-code (list (string #\a) 1))))
