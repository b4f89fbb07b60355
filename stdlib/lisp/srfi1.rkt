;; SRFI 1, as far as racket/base and racket/list do not have it already. Pairs are immutable, so each name that ends
;; in ! is its pure namesake. A procedure of several lists stops at the end of the shortest.

(define (null-list? l)
  (cond [(pair? l) #f]
        [(null? l) #t]
        [else (raise-argument-error 'null-list? "list?" l)]))

(define (any-ended? lists) (for/or ([l (in-list lists)]) (null-list? l)))
(define (cars lists) (for/list ([l (in-list lists)]) (car l)))
(define (cdrs lists) (for/list ([l (in-list lists)]) (cdr l)))

;; rows lists the first elements of all lists, then the second ones, and so on.
(define (rows lists)
  (if (any-ended? lists) '() (cons (cars lists) (rows (cdrs lists)))))

;; define-traversal extends a procedure of f and one list to several lists.
(define-syntax-rule (define-traversal (name f l) body ...)
  (define (name given first-list . others)
    (define-values (f l)
      (if (null? others)
          (values given first-list)
          (values (λ (row) (apply given row)) (rows (cons first-list others)))))
    body ...))

;; Making lists

(define (xcons rest first) (cons first rest))
(define cons* list*)
(define list-tabulate build-list)
(define (list-copy l) (if (pair? l) (cons (car l) (list-copy (cdr l))) l))
(define (iota n [start 0] [step 1]) (build-list n (λ (i) (+ start (* i step)))))

(define (unfold stop? element next seed [tail (λ (seed) '())])
  (if (stop? seed)
      (tail seed)
      (cons (element seed) (unfold stop? element next (next seed) tail))))

(define (unfold-right stop? element next seed [tail '()])
  (if (stop? seed)
      tail
      (unfold-right stop? element next (next seed) (cons (element seed) tail))))

;; Kinds and parts

(define proper-list? list?)
(define (dotted-list? v) (not (list? v)))
(define (circular-list? v) #f)
(define (not-pair? v) (not (pair? v)))
(define length+ length)
(define (car+cdr p) (values (car p) (cdr p)))

(define (neighbours-all? related? items)
  (or (null? items)
      (for/and ([a (in-list items)] [b (in-list (cdr items))]) (related? a b))))

(define (list= same? . lists)
  (neighbours-all? (λ (a b) (and (= (length a) (length b)) (andmap same? a b) #t)) lists))

(define (concatenate lists) (apply append lists))
(define (append-reverse head tail) (foldl cons tail head))
(define (zip l . others) (rows (cons l others)))

(define (columns n l)
  (apply values (for/list ([i n]) (for/list ([row (in-list l)]) (list-ref row i)))))
(define (unzip1 l) (columns 1 l))
(define (unzip2 l) (columns 2 l))
(define (unzip3 l) (columns 3 l))
(define (unzip4 l) (columns 4 l))
(define (unzip5 l) (columns 5 l))

;; Folding and mapping

(define (fold f init l . others)
  (if (null? others)
      (foldl f init l)
      (for/fold ([total init]) ([row (in-list (rows (cons l others)))])
        (apply f (append row (list total))))))

(define (fold-right f init l . others)
  (if (null? others)
      (foldr f init l)
      (foldr (λ (row total) (apply f (append row (list total)))) init (rows (cons l others)))))

(define (tails l) (if (null-list? l) '() (cons l (tails (cdr l)))))
(define (all-tails lists) (for/list ([l (in-list lists)]) (tails l)))
(define (pair-fold f init l . others) (apply fold f init (all-tails (cons l others))))
(define (pair-fold-right f init l . others) (apply fold-right f init (all-tails (cons l others))))
(define (pair-for-each f l . others) (apply for-each f (all-tails (cons l others))))
(define (reduce f none l) (if (null-list? l) none (foldl f (car l) (cdr l))))
(define (reduce-right f none l) (reduce f none (reverse l)))

(define-traversal (map f l) (for/list ([v (in-list l)]) (f v)))
(define-traversal (for-each f l) (for ([v (in-list l)]) (f v)))
(define-traversal (append-map f l) (concatenate (map f l)))
(define-traversal (filter-map f l) (filter values (map f l)))
(define-traversal (count f l) (for/sum ([v (in-list l)]) (if (f v) 1 0)))
(define-traversal (any f l) (ormap f l))
(define-traversal (every f l) (andmap f l))
(define-traversal (list-index f l) (index-where l f))
(define map-in-order map)

;; Searching and deleting

(define (remove unwanted? l) (filter-not unwanted? l))
(define find findf)
(define find-tail memf)
(define (take-while keep? l) (takef l keep?))
(define (drop-while drop? l) (dropf l drop?))
(define (span keep? l) (splitf-at l keep?))
(define (break stop? l) (splitf-at l (λ (v) (not (stop? v)))))
(define (delete x l [same? equal?]) (remove (λ (v) (same? x v)) l))

(define (delete-duplicates l [same? equal?])
  (if (memq same? (list equal? eqv? eq?))
      (remove-duplicates l same?)
      (reverse (for/fold ([kept '()]) ([v (in-list l)])
                 (if (ormap (λ (earlier) (same? earlier v)) kept) kept (cons v kept))))))

(define (alist-cons key v alist) (cons (cons key v) alist))
(define (alist-copy alist) (map (λ (entry) (if (pair? entry) (cons (car entry) (cdr entry)) entry)) alist))
(define (alist-delete key alist [same? equal?]) (remove (λ (entry) (same? key (car entry))) alist))

;; Lists as sets. The comparison always gets the element of the earlier list first.

(define (in? same? v l) (and (ormap (λ (other) (same? v other)) l) #t))
(define (holds? same? l v) (and (ormap (λ (other) (same? other v)) l) #t))
(define (subset-of? same? a b) (andmap (λ (v) (in? same? v b)) a))
(define (in-any? same? v lists) (ormap (λ (l) (in? same? v l)) lists))

(define (lset<= same? . lists) (neighbours-all? (λ (a b) (subset-of? same? a b)) lists))
(define (lset= same? . lists)
  (neighbours-all? (λ (a b) (and (subset-of? same? a b) (andmap (λ (v) (holds? same? a v)) b))) lists))

(define (lset-adjoin same? l . elements)
  (for/fold ([l l]) ([v (in-list elements)])
    (if (holds? same? l v) l (cons v l))))

(define (lset-union same? . lists)
  (for/fold ([union '()]) ([l (in-list lists)])
    (if (null? union) l (apply lset-adjoin same? union l))))

(define (lset-intersection same? l . others)
  (filter (λ (v) (andmap (λ (other) (in? same? v other)) others)) l))
(define (lset-difference same? l . others) (remove (λ (v) (in-any? same? v others)) l))
(define (lset-diff+intersection same? l . others) (partition (λ (v) (not (in-any? same? v others))) l))

(define (lset-xor same? . lists)
  (reduce (λ (b a)
            (define-values (only-a both) (lset-diff+intersection same? a b))
            (cond [(null? only-a) (lset-difference same? b a)]
                  [(null? both) (append b a)]
                  [else (append-reverse (lset-difference same? b both) only-a)]))
          '()
          lists))
