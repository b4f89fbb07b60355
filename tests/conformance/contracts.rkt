#lang racket
(require "support/table.rkt")

(module bank racket
  (struct account (owner [balance #:mutable]) #:transparent)
  (define (deposit a n) (account (account-owner a) (+ (account-balance a) n)))
  (define (broken n) (- n))
  (define (twice f x) (f (f x)))
  (define (unchecked-inside) (broken 'a))
  (define rate 1/2)
  (provide
   (contract-out
    [struct account ([owner string?] [balance (>=/c 0)])]
    [deposit (-> account? positive? account?)]
    [broken (-> positive? positive?)]
    [rename twice apply-twice (-> (-> integer? integer?) integer? integer?)]
    [rate (between/c 0 1)])
   unchecked-inside))
(require 'bank)

(table
 (deposit (account "a" 1) 2) (deposit (account "a" 1) -2) (deposit 'a 2) (broken 1) (broken -1) (unchecked-inside) rate
 (apply-twice add1 1) (apply-twice (λ (n) 0.5) 1) (apply-twice cons 1) (apply-twice 5 1) (map broken '(-1))
 (account 'a 1) (account "a" -1) (set-account-balance! (account "a" 1) -1) (account-owner (account "a" 1))
 (match (account "a" 1) [(account _ b) b]) (struct-copy account (account "a" 1) [balance 2]))

(define/contract (half n) (-> even? integer?) (/ n 2))
(define/contract (countdown n) (-> positive? symbol?) (if (zero? n) 'done (countdown (- n 1))))
(define/contract (scale x [k 2] #:plus [c 0]) (->* (real?) (integer? #:plus real?) real?) (+ c (* x k)))
(define/contract (total . xs) (->* () #:rest (listof real?) real?) (apply + xs))
(define/contract (join sep . words) (-> string? string? ... string?) (string-join words sep))
(define/contract (both n) (-> any/c (values integer? symbol?)) (if n (values n 'a) 1))
(define/contract ((adder a) b) (-> integer? (-> integer? positive?)) (+ a b))
(define/contract (area #:w w) (-> #:w positive? any) (values w w))
(define/contract infix (real? . -> . real?) abs)

(table
 (half 4) (half 3) (half 2 2) half (procedure-arity half) (countdown 3) (countdown 0)
 (scale 1) (scale 1 3 #:plus 1) (scale 1 0.5) (scale 1 #:plus 'a) (total 1 2) (total 1 'a) (join "," "a" "b") (join "," "a" 1)
 (both 1) (both 'a) (both #f) ((adder 1) 2) ((adder 1) 'a) ((adder 1) -2) (area #:w 1) (area #:w 0) (infix -1)
 (let () (define/contract limit (integer-in 1 9) 10) limit) (let () (define/contract (f a) (-> any/c any/c any) a) f))

(define-syntax-rule (checks [contract v ...] ...)
  (table (for/list ([x (list v ...)])
           (with-handlers ([exn:fail:contract:blame? (λ (e) #f)])
             (define/contract checked contract x)
             #t))
         ...))
(checks
 [(or/c #f 'a 1 "s" string?) #f 'a 1.0 'b] [(and/c real? positive?) 1 -1 'a] [(not/c null?) 1 '()] [(one-of/c 'a 'b) 'a 'c]
 [(listof integer?) '() '(1 a) 1] [(non-empty-listof real?) '() '(1)] [(list/c symbol? real?) '(a 1) '(a) '(1 a)] [(cons/c 1 2) '(1 . 2) '(1)]
 [(vectorof real?) #(1) #(a) 1] [(hash/c symbol? real?) (hash 'a 1) (hash 1 1)] [(</c 1) 0 1 'a] [(real-in 0 1) 1 2] [natural-number/c 0 -1 1.0]
 [(or/c #f (-> any/c any)) #f add1 cons] [(flat-named-contract 'small (</c 5)) 1 9] [(set/c real?) (set 1) (set 'a) 1]
 [(procedure-arity-includes/c 2) cons car])
