#lang racket
;; Random uses of the for family. Variables come from a few names, so that they often hide one another and the
;; accumulators. Calls of note print, which shows what is evaluated and in which order.
(require "support/random.rkt")
(define-namespace-anchor here)

(define names '(a b c))
(define-values (a b c) (values 1 2 3))
(define (note v) (printf "~a " v) v)

(define (number)
  (choose (below 4) (one-of names) (one-of names) `(+ ,(one-of names) ,(below 3)) `(note ,(one-of names))))

(define (test)
  (choose `(odd? ,(number)) `(= ,(number) ,(below 3)) `(> ,(number) ,(number)) (chance? 50)))

(define (small) (choose (below 4) `(modulo ,(number) 4)))

(define (sequence)
  (choose (small)
          `(in-range ,(small))
          `(in-range ,(small) 5 2)
          `(in-range 3 ,(small) -1)
          `(in-inclusive-range 1 ,(small))
          `(list ,@(several 0 3 number))
          ;; Racket 8.7 lets the variable of (in-list (list x)) leak into the accumulators' first values.
          `(in-list (list ,@(several 2 3 number)))
          `(in-vector (vector ,@(several 1 3 number)))
          `(in-vector (vector 4 5 6 7) ,(below 3))
          `(in-bytes (bytes 1 2))
          `(in-value ,(number))
          `(stream 2 0 1)))

(define (guard) (list (one-of '(#:when #:unless #:break #:final)) (test)))

;; Sequences that run side by side need different variables.
(define (clauses)
  (append* (for/list ([group (+ 1 (below 3))])
             (define start (below 3))
             (define (name i) (list-ref names (modulo (+ start i) 3)))
             (append (choose `([,(name 0) ,(sequence)])
                             `([,(name 0) ,(sequence)] [,(name 1) ,(sequence)])
                             `([(,(name 0) ,(name 1)) (in-indexed ,(sequence))]))
                     (choose (guard)
                             (append (guard) (guard))
                             '(#:when #t)
                             `(#:do [(define ,(name 2) (+ ,(name 0) 1))]))))))

(define (body result)
  (append (if (chance? 25) `(,(number) ,(one-of '(#:break #:final)) ,(test)) '()) (list result)))

(define (loop suffix options result)
  (define name (string->symbol (string-append (one-of '("for" "for*")) suffix)))
  (define parts (choose (clauses) (drop-right (clauses) 2) (append (guard) (clauses))))
  `(,name ,@options ,(if (and (pair? parts) (keyword? (last parts))) (drop-right parts 1) parts) ,@(body result)))

(define (program)
  (define (accumulator) (one-of '(a b total)))
  (choose (loop "" '() `(note ,(number)))
          (loop (one-of '("/list" "/vector" "/sum" "/product" "/last" "/first")) '() (number))
          (loop (one-of '("/list" "/first")) '() '(list a b c))
          (loop (one-of '("/and" "/or")) '() `(and ,(test) ,(number)))
          (loop "/vector" `(#:length ,(small) #:fill 9) (number))
          `(sort (hash->list ,(loop "/hash" '() `(values ,(number) ,(number)))) < #:key car)
          `(stream->list ,(loop "/stream" '() '(list a b c)))
          (let ([id (accumulator)]) (loop "/fold" `(([,id ,(number)])) `(+ ,id ,(number))))
          (loop "/foldr" `(([total ,(number)])) `(- total ,(number)))
          (let ([id (accumulator)])
            (loop "/fold" `(([,id 0] [c ,(number)] #:result (list ,id c))) `(values (+ c 1) ,(number))))
          (loop "/lists" '((xs ys)) `(values ,(number) (length xs)))))

(run-programs (namespace-anchor->namespace here) 400 program)
