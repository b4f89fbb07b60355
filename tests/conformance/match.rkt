#lang racket
(require "support/table.rkt")

(struct point (x y) #:transparent)
(struct point3 point (z) #:transparent)
(define-syntax-rule (matches [v pattern result] ...) (table (match v [pattern result] [_ 'no]) ...))

(matches
 [1 1 'yes] [1.0 1 'yes] ["a" "a" 'yes] [#\a #\a 'yes] ['a 'a 'yes] ['(1 (b)) '(1 (b)) 'yes] ['() '() 'yes] [#f #f 'yes] ['#:k '#:k 'yes]
 ['(1 1) (list a a) a] ['(1 2) (list a a) a] ['(1 2) (list a) a] ['(1 . 2) (list a b) a] ['(1 . 2) (cons a b) (list a b)]
 ['(1 2 3) (list-rest a b) b] ['(1 2 . 3) (list* a b c) c] [5 (var list) list] [(box 1) (box a) a] [(mcons 1 2) (mcons a b) (list a b)]
 [#(1 2) (vector a b) b] [#(1 2) (vector a) a] [#(1 2 3) (vector a b ___) b] ['() (list a ___) a] ['(1) (list a ..2) a]
 ['(1 2 3 4) (list a b ___ c) (list a b c)] ['(1 2 a b) (list (? number? n) ___ s ___) (list n s)] ['(1 2 . 3) (list a ___) a]
 ['((a 1) (b 2)) (list (list k v) ___) (list k v)] ['((1 2) () (3)) (list (list x ___) ___) x] ['(1 2 x 3) (list a ___ 'x b ___) (list a b)]
 ['(1 2 3 . 4) (list-rest a ___ b) (list a b)] ['(3 1 2) (list-no-order 1 2 x) x] ['(3 1 2) (list-no-order 1 x ___) x]
 [3 (? odd?) 'yes] [3 (? number? (? odd?) n) n] [3 (and n (not 4)) n] [3 (not 1 3) 'yes] [3 (or) 'yes] [3 (and) 'yes]
 ['(2) (or (list a _) (list a) a) a] ['(1 2) (or (list a 1) (list 1 a)) a] ['(1 2) (list (or 1 2) ___) 'yes]
 ["12" (app string->number (? even? n)) n] [7 (app (λ (n) (quotient/remainder n 2)) q r) (list q r)] [2.0 (== 2 =) 'yes]
 [(point 1 2) (point a b) (+ a b)] [(point3 1 2 3) (point a _) a] [(point 1 2) (point3 _ _ z) z] [(point3 1 2 3) (struct point3 (a b c)) c]
 [(point 1 2) (struct* point ([y b])) b] [(list (point 1 2) (point 3 4)) (list (point xs _) ___) xs]
 [(hash 'a 1 'b 2) (hash-table ('a v)) v] [(hash 'a 1) (hash-table ('b v)) v] [(hash 'a 1) (hash-table (k v)) (list k v)]
 [(hash 'a 1) (hash-table (k v) ___) (list k v)] [(hash 'a 1) (hash-table) 'empty]
 ["a1" (regexp #rx"[0-9]") 'yes] ["k=v" (regexp #rx"(.)=(.)" (list _ k v)) (list k v)] ["12" (pregexp "^\\d+$") 'yes] [1 (regexp "1") 'yes]
 ['(add 1 2) `(add ,a ,b) (+ a b)] ['(f 1 2) `(f . ,args) args] ['(f 1 2) `(f ,@args) args] ['(f 1 2 z) `(f ,x ___ z) x]
 [#(1 2) `#(1 ,b) b] ['(let ([a 1]) a) `(let ([,names ,values] ___) ,body) (list names values body)])

(define/match (size v [seen 0])
  [('() n) n]
  [((cons _ rest) n) (size rest (+ n 1))])
(define/match (tagged #:tag tag . items) [('first (cons a _)) a] [(_ _) items])
(define (spin n) (match n [0 'done] [(? positive?) #:when #t (spin (- n 1))]))
(match-define (list top-a (point top-b _)) (list 1 (point 2 3)))

(table
 (match '(1 2 3) [(list a b ...) b]) (match 5 [1 'one]) (match '(a) [1 'one]) (match 4 [n #:when (odd? n) 'odd] [n (define m (* n 2)) m])
 (match 1 [n (=> skip) (if (odd? n) (skip) 'even)] [_ 'next]) (match 1 [_ (values 1 2)]) (match 1 [else else])
 (let ([a 'outer]) (match '(1 2) [(list a 3) a] [_ a])) (map (λ (f) (f)) (for/list ([v '((1) (2))]) (match v [(list a) (λ () a)])))
 (match '(1) [(list a) (set! a (+ a 1)) a]) (spin 5000000) (size '(a b c)) (size 1) (tagged 1 2 #:tag 'first) (list top-a top-b)
 (match* (1 '(2)) [(a (list b)) (+ a b)]) (match* (1 2) [(a a) a]) (match/values (values 1 2) [(a b) b])
 ((match-lambda [(list a) a]) '(1)) ((match-lambda* [(list a ...) a]) 1 2) ((match-lambda** [(a b) b]) 1 2)
 (match-let ([(list a b) '(1 2)] [(vector c) #(3)]) (list a b c)) (match-let* ([(list a) '(1)] [a (+ a 1)]) a)
 (match-let ([(list a) 1]) a) (let () (match-define (list a) 1) a) (let () (match-define _ 1) 2)
 (match-let-values ([(a (list b)) (values 1 '(2))]) (+ a b)) (let () (match-define-values (a (box b)) (values 1 (box 2))) b))
