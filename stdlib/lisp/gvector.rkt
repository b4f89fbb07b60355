;; A gvector's elements are the first `count` of the vector `room`, which doubles when it is full.
(define-values (growable gvector? growable-room growable-count set-growable-room! set-growable-count!)
  (let () ; The struct is local, since its name is also that of a procedure.
    (struct gvector (room count)
      #:mutable
      #:property prop:sequence (λ (g) (in-gvector g))
      #:property prop:equal+hash
      (list (λ (a b equal?) (equal? (gvector->vector a) (gvector->vector b)))
            (λ (g hash) (hash (gvector->vector g)))
            (λ (g hash) (growable-count g))))
    (values gvector gvector? gvector-room gvector-count set-gvector-room! set-gvector-count!)))

(define (checked who g) (unless (gvector? g) (raise-argument-error who "gvector?" g)) g)
(define (gvector-count g) (growable-count (checked 'gvector-count g)))

(define (check-index who g index limit)
  (unless (exact-nonnegative-integer? index) (raise-argument-error who "exact-nonnegative-integer?" index))
  (unless (< index limit) (raise-range-error who "gvector" "" index g 0 (sub1 limit))))

(define (make-gvector #:capacity [capacity 10]) (growable (make-vector capacity #f) 0))
(define (vector->gvector v) (growable (vector-copy v) (vector-length v)))
(define (list->gvector l) (vector->gvector (list->vector l)))
(define (gvector . elements) (list->gvector elements))
(define (gvector->vector g) (vector-copy (growable-room (checked 'gvector->vector g)) 0 (growable-count g)))
(define (gvector->list g) (vector->list (gvector->vector (checked 'gvector->list g))))

(define no-default (gensym))

(define (gvector-ref g index [default no-default])
  (define count (growable-count (checked 'gvector-ref g)))
  (cond [(and (not (eq? default no-default)) (exact-integer? index) (>= index count))
         (if (procedure? default) (default) default)]
        [else (check-index 'gvector-ref g index count)
              (vector-ref (growable-room g) index)]))

(define (gvector-insert! g index v)
  (define count (growable-count (checked 'gvector-insert! g)))
  (check-index 'gvector-insert! g index (add1 count))
  (when (= count (vector-length (growable-room g)))
    (define larger (make-vector (max 4 (* 2 count)) #f))
    (vector-copy! larger 0 (growable-room g))
    (set-growable-room! g larger))
  (define room (growable-room g))
  (when (< index count) (vector-copy! room (add1 index) room index count))
  (vector-set! room index v)
  (set-growable-count! g (add1 count)))

(define (gvector-add! g . elements)
  (checked 'gvector-add! g)
  (for ([v (in-list elements)]) (gvector-insert! g (growable-count g) v)))

(define (gvector-set! g index v)
  (define count (growable-count (checked 'gvector-set! g)))
  (check-index 'gvector-set! g index (add1 count))
  (if (= index count) (gvector-add! g v) (vector-set! (growable-room g) index v)))

(define (gvector-remove! g index)
  (define count (growable-count (checked 'gvector-remove! g)))
  (check-index 'gvector-remove! g index count)
  (define room (growable-room g))
  (vector-copy! room index room (add1 index) count)
  (vector-set! room (sub1 count) #f)
  (set-growable-count! g (sub1 count)))

(define (gvector-remove-last! g)
  (define last (sub1 (growable-count (checked 'gvector-remove-last! g))))
  (when (< last 0) (error 'gvector-remove-last! "empty"))
  (begin0 (gvector-ref g last) (gvector-remove! g last)))

;; A loop sees the elements that are added while it runs.
(define (in-gvector g)
  (checked 'in-gvector g)
  (sequence-map (λ (i) (vector-ref (growable-room g) i))
                (stop-before (in-naturals) (λ (i) (>= i (growable-count g))))))

(define-syntax-rule (collect loop clauses body ... result)
  (let ([g (make-gvector)])
    (loop clauses body ... (call-with-values (λ () result) (λ elements (apply gvector-add! g elements))))
    g))
(define-syntax-rule (for/gvector clauses body ... result) (collect for clauses body ... result))
(define-syntax-rule (for*/gvector clauses body ... result) (collect for* clauses body ... result))
