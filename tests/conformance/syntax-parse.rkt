#lang racket
(require "support/table.rkt" syntax/parse syntax/parse/define (for-syntax "support/macro-helpers.rkt"))

(define-syntax-parse-rule (my-let (b:binding ...) body:expr ...+)
  #:fail-when (check-duplicate-identifier (syntax->list #'(b.name ...))) "duplicate name"
  ((λ (b.name ...) body ...) b.value ...))
(define-syntax-parse-rule (grid (~alt (~once (~seq #:width w:expr)) (~optional (~seq #:height h:expr) #:defaults ([h #'1]))
                                      (~seq #:tag tag:id)) ...)
  (list w h 'tag ...))
(define-syntax-parse-rule (steps n:nat (~optional (~seq #:by k:number)))
  #:with (i ...) (for/list ([i (syntax-e #'n)]) #`#,i)
  (list (* i (~? k 1)) ...))
(define-syntax-parser kind
  #:datum-literals (of)
  #:literals (else)
  [(_ else) #''else] [(_ x of y) #''of] [(_ (~or* _:str _:char)) #''text] [(_ x:id) #''name] [(_ . _) #''other])

(table
 (my-let ([a 1] b) (list a b)) (grid #:tag x #:width 2 #:tag y) (grid #:height 3 #:width 2) (steps 3) (steps 2 #:by 1/2)
 (list (kind else) (let ([else 1]) (kind else)) (kind a of b) (kind "s") (kind #\c) (kind 1 2)))

(define-syntax-class tree
  #:attributes (size [leaf 1])
  (pattern n:number #:attr size 1 #:with (leaf ...) #'(n))
  (pattern (t:tree ...) #:attr size (apply + (attribute t.size)) #:with (leaf ...) #'(t.leaf ... ...)))
(define-syntax-class even (pattern n:integer #:when (even? (syntax-e #'n))))

;; The input has no position, so that Racket's messages start with none.
(define-syntax-rule (parse input clause ...)
  (let ([result (syntax-parse (datum->syntax #f 'input) clause ...)])
    (if (syntax? result) (syntax->datum result) result)))

(table
 (parse (1 (2 3) ()) [t:tree (list (attribute t.size) (syntax->datum #'(t.leaf ...)))])
 (parse (a b 1 2 c) [(x:id ... n:nat ... y ...) #'((x ...) (n ...) (y ...))])
 (parse (1 2 3) [(a ... b c) #'(c b a ...)]) (parse (1 2 3 4) [((~seq a b) ...) #'((b a) ...)])
 (parse (a 1 b) [((~or x:id n:nat) ...) #'((x ...) (n ...))]) (parse (1 (2)) [((~or* (a) a) ...) #'(a ...)])
 (parse (a 1) [((~or* x:id n:nat) ...) #'((~? x none) ...)]) (parse (1) [((~optional k:id) n) (attribute k)])
 (parse (f #:x 1) [(_ (~optional (~and given #:x)) n) #'(n (~? (~@ given #t)))])
 (parse (1 2 3) [((~and (~seq a b) (~seq both ...)) ~rest r) #'((both ...) r)])
 (parse (1 2 end 3) [((~and a (~not (~datum end))) ... _ b) #'(b a ...)]) (parse (2 3) [((~var e even) o) #'e.n])
 (parse (1 . 2) [(a . b:nat) this-syntax]) (parse #(1 x) [#(a:nat b:id) #'b])
 (parse (3) [(n) #:do [(define m (* 2 (syntax-e #'n)))] #:when (> m 9) 'big] [(n) 'small])
 (parse (m 1) [(_ x:id) 0]) (parse (m a) [(_ x:nat) 0]) (parse (m #:k) [(_ x:expr) 0]) (parse (m 1) [(_ x:str) 0])
 (parse (m) [(_ x:id) 0]) (parse (m) [(_ x:expr ...+) 0]) (parse (m a b) [(_ x) 0]) (parse (m a 1) [(_ x:id ...) 0])
 (parse (m 3) [(_ e:even) 0]) (parse (m a 1) [(_ x:nat y) 0] [(_ x y:id) 0]) (parse (m 1) [(_ #:k) 0])
 (parse (m 1) [(_ (a b)) 0]) (parse (m 1) [(_ n) #:fail-unless #f "not so" 0]) (parse (m 1) [(_ n) #:with x:id #'n 0]))

(refused
 (parse (m) [(_ (~optional x)) #'x]) (parse (#:a #:a) [((~once #:a) ...) 0]) (parse () [((~once #:a) ...) 0]))
