#lang racket
(require "support/table.rkt" racket/generator)

(define p (make-parameter 0))
(define q (make-parameter 0))
(define (results g count) (for/list ([i count]) (g)))
(define (say . words) (λ () (printf " ~a" words)))

;; Each case runs twice: with yield itself, and with a yield from inside a builtin.
(define (cases yield)
  (define values-and-states (generator (x) (yield (call-with-values (λ () (yield x)) list)) (yield) (values 1 2)))
  (define parameters
    (parameterize ([p 1])
      (generator () (yield (p)) (parameterize ([q 5]) (yield (list (p) (q))) (yield (list (p) (q)))) (list (p) (q)))))
  (define winding
    (generator ()
      (dynamic-wind (say 'in) (λ () (parameterize ([p 1]) (dynamic-wind (λ () ((say (p)))) (λ () (yield 1) (yield 2)) (say 'inner))))
                    (λ () ((say 'out (p)))))
      3))
  (define failing (generator () (yield 1) (error 'failing "boom")))
  (define (leaves tree) (in-generator (let walk ([t tree]) (if (list? t) (for-each walk t) (yield t)))))
  (table
   (generator-state values-and-states) (values-and-states 1) (generator-state values-and-states) (values-and-states 2 3)
   (values-and-states) (values-and-states) (values-and-states) (generator-state values-and-states) (values-and-states 1)
   (parameterize ([p 2]) (parameters)) (parameterize ([p 3]) (list (parameters) (p) (q))) (parameterize ([q 9]) (parameters))
   (parameters) (list (p) (q))
   (let ([g (generator () (p 8) (yield (p)) (p))]) (list (parameterize ([p 1]) (list (g) (p))) (g) (p)))
   (let ([g (generator () (yield (p)) (p))]) (list (g) (begin (p 4) (begin0 (g) (p 0)))))
   (winding) (winding) (winding)
   (let ([g (generator () (dynamic-wind (say 'in) (λ () (yield 1)) (λ () ((say 'out)) (error "after"))))]) (g))
   (let ([g (generator () (with-handlers ([symbol? (λ (e) (yield e) 'handled)]) (yield 1) (raise 'inner)))]) (results g 3))
   (let ([g (generator () (with-handlers ([void (λ (e) 'wrong)]) (yield 1) 2))]) (g) (error 'outside "raised"))
   (let ([g (generator () (+ 1 (let/ec k (yield 1) (k 5))))]) (results g 2))
   (let/ec out ((generator () (dynamic-wind void (λ () (out 5)) (say 'left)))))
   (((generator () (let/ec k (yield k)))) 3)
   (failing) (failing) (generator-state failing) (failing) (yield 1)
   (letrec ([g (generator () (yield (generator-state g)) (g))]) (results g 2))
   (let ([g (generator () (yield (with-output-to-string (λ () (display "a") (yield 1) (display "b")))))])
     (list (g) (display " outside") (g)))
   (let* ([inner (generator () (yield 1) (yield 2))] [outer (generator () (yield (inner)) (yield (* 10 (inner))))]) (results outer 2))
   (for/list ([a (leaves '((1 2) (3 (4))))] [b (leaves '(5 (6 7)))]) (+ a b))
   (for/list ([(a b) (in-generator #:arity 2 (yield 1 2))]) (list a b))
   (let ([s (in-generator (yield 1))]) (list (sequence->list s) (sequence->list s)))
   (results (infinite-generator (yield 1) (yield 2)) 3)
   (results (generator () (sort '(2 1) (λ (a b) (yield 'compared) (< a b)))) 1)))

(cases yield)
(cases (λ vs (apply values (car (map (λ (_) (call-with-values (λ () (apply yield vs)) list)) '(1))))))

(table
 (results (sequence->generator '(1)) 3) (results (sequence->repeated-generator '(1 2)) 3) (generator? car) (generator () 1)
 ((generator (x) x)) ((generator (x . z) (list x z)) 1 2)
 (for/sum ([x (in-generator (for ([i 1000]) (parameterize ([p i]) (yield (p)))))]) x))
