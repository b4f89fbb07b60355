#lang racket
(require "support/table.rkt")

(struct point (x y) #:transparent)
(struct point3 point (z) #:transparent)
(struct secret (key))
(struct labelled secret (label) #:transparent)
(struct counter ([n #:mutable] name) #:transparent)
(struct cell (v) #:mutable)
(define-struct pixel (r g) #:transparent)
(define-struct (tinted pixel) (alpha))
(struct even-box (n) #:transparent #:guard (λ (n name) (if (even? n) (/ n 2) (error name "odd: ~a" n))))
(struct even-pair even-box (m) #:transparent #:guard (λ (n m name) (values (* n 4) (list m name))))
(struct adder (n) #:property prop:procedure (λ (self x #:times [k 1]) (* k (+ x (adder-n self)))))
(struct wrapped (name run) #:property prop:procedure (struct-field-index run))
(struct shown (v) #:methods gen:custom-write [(define (write-proc s out mode) (fprintf out "<~a ~a>" (shown-v s) mode))])
(struct named (v) #:extra-constructor-name new-named #:transparent)

(table
 (point 1 "a") (list (point 'a '(1)) 'b) (format "~a ~s" (point 1 "a") (point 1 "a")) (secret 1) (labelled 1 2) (make-tinted 1 2 3)
 (point-x (point3 1 2 3)) (point3-z (point 1 2)) (point? (point3 1 2 3)) (point3? (point 1 2)) (point 1) (point-x 5)
 point point? point-x struct:point set-cell-v! (map point '(1) '(2)) (pixel 1 2) (new-named 1)
 (equal? (point 1 2) (point 1 2)) (equal? (secret 1) (secret 1)) (equal? (labelled 1 2) (labelled 1 2)) (equal? (point 1 2) (point3 1 2 3))
 (hash-ref (hash (point 1 2) 'found) (point 1 2)) (let ([c (counter 0 'c)]) (set-counter-n! c c) c) (set-cell-v! 1 2)
 (struct-copy point (point 1 2) [y 5]) (struct-copy point (point3 1 2 3)) (struct-copy point3 (point3 1 2 3) [x #:parent point 0] [z 9])
 (struct-copy point 5 [x 1]) (even-box 4) (even-box 3) (even-pair 1 2) ((adder 1) 2) ((adder 1) 2 #:times 10) (map (adder 1) '(1))
 (procedure? (adder 1)) (procedure-arity (adder 1)) ((wrapped 'sum +) 1 2) (format "~a ~s ~v" (shown 1) (shown 2) (shown 3))
 (struct->vector (point3 1 2 3)) (struct->vector (labelled 1 2)) (struct->vector (secret 1)) (map struct? (list (point 1 2) (secret 1) 1))
 (let ([make (λ () (struct local ()) (cons (local) local?))]) ((cdr (make)) (car (make))))
 (let () (define (early) (late 1)) (struct late (v) #:transparent) (early)))

(struct exn:fail:device exn:fail (code) #:transparent)
(define (kinds thunk)
  (with-handlers ([values (λ (e) (for/list ([is? (list exn? exn:fail? exn:fail:contract? exn:fail:contract:arity? exn:fail:contract:divide-by-zero?
                                                        exn:fail:contract:variable? exn:fail:user? exn:fail:read? exn:fail:device? exn:misc:match?)]
                                             #:when (is? e))
                                   (object-name is?)))])
    (thunk)))
(table
 (kinds (λ () (/ 1 0))) (kinds (λ () (car 1))) (kinds (λ () (error "x"))) (kinds (λ () (raise-user-error "x"))) (kinds (λ () (raise 1)))
 (kinds (λ () (apply cons '(1)))) (kinds (λ () (letrec ([a (λ () b)] [b (a)]) b))) (kinds (λ () (read (open-input-string ")"))))
 (kinds (λ () (match 1 [2 2]))) (kinds (λ () (raise (exn:fail:device "lost" (current-continuation-marks) -5))))
 (raise (make-exn:fail "made" (current-continuation-marks))) (exn:fail 'no (current-continuation-marks)) (exn-message 1)
 (with-handlers ([exn:fail:device? exn:fail:device-code]) (raise (exn:fail:device "lost" (current-continuation-marks) -5)))
 (with-handlers ([values (match-lambda [(exn:fail message _) message])]) (error 'who "said ~a" 1))
 (with-handlers ([values (λ (e) (exn-message (struct-copy exn e [message "new"])))]) (error "old")))

(module shapes racket/base
  (provide (struct-out circle) (struct-out ring))
  (struct circle ([r #:mutable]) #:transparent)
  (struct ring circle (hole) #:transparent))
(require (prefix-in s: 'shapes))
(struct disc s:circle (colour) #:transparent)
(table (match (s:ring 2 1) [(s:circle r) r]) (let ([d (disc 1 'red)]) (s:set-circle-r! d 2) d) (struct-copy s:ring (s:ring 2 1) [hole 0]))
