#lang racket
(require "support/table.rkt")

(define (scale x #:by [k 2]) (* x k))
(define (triple a b c) (list a b c))
(table
 ((compose) 1 2) ((compose - - add1) 1) ((compose list (λ () (values 1 2)))) ((compose add1 scale) 2 #:by 10)
 (procedure-arity (compose add1 cons)) (compose add1 sub1) ((compose1 values quotient/remainder) 7 2)
 ((curry triple 1) 2 3) (((curry triple 1) 2) 3) ((((curry triple) 1) 2) 3) (curry triple 1 2 3) (curry triple 1)
 (((curry list) 1 2) 3) ((curry list 1 2)) (((curryr triple 1) 2) 3) ((curryr list 1 2) 3 4) (map (curry * 2) '(1 2))
 ((curry scale #:by 5) 2) ((curry sort '(1 3 2) #:key -) <)
 ((const 1)) ((thunk* 1) 2 3) ((negate <) 1 2) (procedure-arity (negate cons)) ((conjoin) 1) ((disjoin) 1)
 ((conjoin values add1) 1) ((disjoin not add1) 1) (identity 'a)
 (xor 1 2) (xor #f 2) (xor #f #f) (nand) (nor) (nand #f (car '())) (implies 1 2) (symbol=? 'a 1) (boolean=? #t #f) (false? '()))
(fails (curry triple 1 2 3 4) (curry 1) (compose 1 add1))
