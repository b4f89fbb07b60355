#lang racket
(require "support/table.rkt" racket/hash)

(define (entries h) (hash->list h #t))
(define (members s) (sort (set->list s) <))

(table
 (hash 1) (hash-ref (hash) 'a) (hash-ref (hash) 'a (λ () (values 1 2))) (hash-ref '() 1) (hash-set! (hash) 1 2) (hash-set (make-hash) 1 2)
 (hash-ref (hash '(1 "a") 'yes) (list 1 (string #\a))) (hash-ref (hasheq (list 1) 'yes) (list 1) 'no) (hash-ref (hasheqv 1.5 'yes) 1.5)
 (make-hash '((a . 1) (a . 2))) (make-hash '(1)) (make-immutable-hasheqv '((1 . 2))) (make-hasheq)
 (let* ([a (hash 1 1)] [b (hash-set a 2 2)] [c (hash-remove b 1)]) (map entries (list a b c)))
 (entries (hash-set* (hash) 1 2 3 4)) (hash-update (hash) 'n add1 0) (hash-update (hash) 'n add1 (λ () 5))
 (let ([h (make-hash)]) (for ([w '(a b a)]) (hash-update! h w add1 0)) (entries h))
 (let ([h (make-hash)]) (list (hash-ref! h 1 (λ () 'a)) (hash-ref! h 1 'b) h))
 (let* ([a (make-hash '((1 . 1)))] [b (hash-copy a)]) (hash-clear! a) (list a b))
 (let ([h (make-hash (map cons (range 50) (range 50)))]) (for ([k (hash-keys h)] #:when (odd? k)) (hash-remove! h k)) (hash-count h))
 (hash-keys (hash "s" 1 'b 1 'a 1 2.5 1 -1 1 #\c 1 #t 1 #f 1 '#:k 1 #"b" 1 '() 1) #t)
 (hash-map (hash 2 'b 1 'a) list #t) (hash-values (hash 2 'b 1 'a) #t) (hash-map/copy (hasheq 1 2) (λ (k v) (values v k)))
 (let* ([a (for/hash ([i 3000]) (values (* i i 4099) i))] [b (hash-set a 1 1)])
   (list (hash-count a) (hash-count b) (equal? a (for/fold ([h (hash)]) ([i 3000]) (hash-set h (* i i 4099) i)))))
 (equal? (hash 1 2 3 4) (hash 3 4 1 2)) (equal? (hash) (hasheq)) (equal? (hash) (make-hash))
 (entries (hash-union (hash 1 1) (hash 2 2) (hash 1 5) #:combine/key list))
 (entries (hash-intersect (hash 1 1 2 2) (hash 1 5) (hash 1 6 2 0) #:combine -)))
(refused (hash-union (hash 1 1) (hash 1 2)))
(fails (hash-update (hash) 'n add1) (hash-set* (hash) 1))

(table
 (set) (seteq 'a) (mutable-seteqv 1) (set? (mutable-set)) (equal? (set 1 2) (set 2 1)) (set-member? (set "a") (string #\a))
 (members (set-union (set 1) (set 2 3) (mutable-set 4))) (members (set-union (set 1 2 3) (set 4)))
 (members (set-intersect (set 1 2 3) (set 2 3) (set 3 4 5))) (members (set-subtract (set 1 2 3) (set 1) (set 2 7 8 9)))
 (members (set-symmetric-difference (set 1 2) (set 2 3) (set 2)))
 (let ([a (set 1)] [b (set 2 3)]) (set-union a b) (set-intersect b a) (map members (list a b)))
 (let ([s (mutable-set 1 2 3)]) (set-intersect! s (set 2 3)) (set-subtract! s s) s)
 (subset? (set) (set)) (proper-subset? (set 1) (set 1)) (set=? (set 1) (set 2)) (set-union (set) (seteq))
 (members (for/set ([i 9]) (modulo i 3))) (for/sum ([x (set 1 2)]) x) (set-first (set))
 (set-member? '(1 2) 2) (set-add '(1) 2) (set-remove '(1 2) 1) (members (set-intersect '(1 2) '(2 3))) (subset? '(1) '(2 1)))
(refused (set-add (mutable-set) 1) (set-add! (set) 1) (set-count 1))

(table
 (dict-ref '((a . 1)) 'b 'none) (dict-ref #(a b) 1) (dict-ref (hash 1 2) 1) (dict? '(1)) (dict-count #(1 2))
 (dict-set '((a . 1) (b . 2)) 'a 3) (dict-remove '((a . 1) (b . 2)) 'a) (dict-update '() 'n add1 0) (dict->list #(a))
 (for/list ([(k v) (in-dict '((a . 1) (b . 2)))]) (list v k)) (dict-map (hash 1 2) +))

;; A table prints with its keys sorted, whatever order it holds them in.
(hash 'pear 1 'apple 2 'fig 3 'date 4)
