#lang racket
;; Queues, heaps, line counts and the less common contracts, in small programs.
(require data/queue data/heap racket/block file/sha1)

(define roads '((a (b . 7) (c . 9) (f . 14)) (b (c . 10) (d . 15)) (c (d . 11) (f . 2)) (d (e . 6)) (e) (f (e . 9))))
(define (distances start)
  (define known (make-hash))
  (define frontier (make-heap (λ (a b) (<= (cdr a) (cdr b)))))
  (heap-add! frontier (cons start 0))
  (for ([step (in-heap/consume! frontier)] #:unless (hash-has-key? known (car step)))
    (hash-set! known (car step) (cdr step))
    (for ([(town length) (in-dict (dict-ref roads (car step)))]) (heap-add! frontier (cons town (+ (cdr step) length)))))
  known)
(distances 'a)
(define numbers (for/vector ([i 1000]) (modulo (* i 7919) 251)))
(equal? (heap->vector (vector->heap <= numbers)) (vector-sort numbers <))

(define waiting (make-queue))
(enqueue! waiting 'a)
(let visit ([seen '()])
  (cond [(queue-empty? waiting) (reverse seen)]
        [else (define town (dequeue! waiting))
              (unless (memq town seen) (for ([next (dict-keys (dict-ref roads town))]) (enqueue! waiting next)))
              (visit (if (memq town seen) seen (cons town seen)))]))

(define in (open-input-string "a\tb\r\néc\nd"))
(port-count-lines! in)
(for/list ([c (in-input-port-chars in)]) (call-with-values (λ () (port-next-location in)) list))

(block (local-require (only-in racket/list [first head])) (define xs '(1 2)) (head xs))
(sha1 (open-input-string "abc"))

(define-syntax-rule (verdict e) (with-handlers ([exn:fail:contract? (λ (x) (take (string-split (exn-message x) "\n") 4))]) e))
(struct size (width height))
(define/contract area
  (case-> (-> (struct/c size positive? positive?) real?) (-> real? real? real?))
  (case-lambda [(s) (* (size-width s) (size-height s))] [(w h) (* w h)]))
(list (area (size 2 3)) (area 4 5) (procedure-arity area))
(verdict (area (size 2 0)))
(verdict (area 1 'two))
(define/contract (depth name tree)
  (-> #px"^\\w+$" (flat-rec-contract nest symbol? (listof nest)) natural?)
  (if (list? tree) (add1 (apply max 0 (map (curry depth name) tree))) 0))
(depth "t" '(a (b (c))))
(verdict (depth "no spaces" 'a))
(verdict (depth "t" '(a (1))))

(define-values (from to) (make-pipe))
(char-ready? from)
(fprintf to "~s line\n" '(1 2))
(list (char-ready? from) (read from) (read-line from))
(write 'last to)
(close-output-port to)
(port->list read from)

(struct tree (left item right)
  #:property prop:sequence (λ (t) (in-sequences (tree-left t) (list (tree-item t)) (tree-right t))))
(define small (tree (tree '() 1 '()) 2 (tree '() 3 '())))
(list (sequence? small) (for/list ([n small] [c "abcd"]) (cons n c)) (sequence->list (sequence-map - small)))
