;; Bit i is in byte i/8. The bits past the end are always 0, so whole bytes can be compared and counted.
(define-values (bits bit-vector? bits-bytes bits-length)
  (let () ; The struct is local, since its name is also that of a procedure.
    (struct bit-vector (bytes length)
      #:property prop:sequence (λ (b) (in-bit-vector b))
      #:property prop:equal+hash
      (list (λ (a b equal?) (and (= (bits-length a) (bits-length b)) (equal? (bits-bytes a) (bits-bytes b))))
            (λ (b hash) (hash (bits-bytes b)))
            (λ (b hash) (bits-length b))))
    (values bit-vector bit-vector? bit-vector-bytes bit-vector-length)))

(define (checked who b) (unless (bit-vector? b) (raise-argument-error who "bit-vector?" b)) b)
(define (bit-vector-length b) (bits-length (checked 'bit-vector-length b)))

(define (make-bit-vector size [fill #f])
  (unless (exact-nonnegative-integer? size) (raise-argument-error 'make-bit-vector "exact-nonnegative-integer?" size))
  (define data (make-bytes (quotient (+ size 7) 8) (if fill 255 0)))
  (when (and fill (positive? (remainder size 8)))
    (bytes-set! data (quotient size 8) (sub1 (arithmetic-shift 1 (remainder size 8)))))
  (bits data size))

(define (check-index who b index)
  (unless (exact-nonnegative-integer? index) (raise-argument-error who "exact-nonnegative-integer?" index))
  (unless (< index (bits-length b)) (raise-range-error who "bit-vector" "" index b 0 (sub1 (bits-length b)))))

(define no-default (gensym))

(define (bit-vector-ref b index [default no-default])
  (define size (bits-length (checked 'bit-vector-ref b)))
  (cond [(and (not (eq? default no-default)) (exact-integer? index) (>= index size))
         (if (procedure? default) (default) default)]
        [else (check-index 'bit-vector-ref b index)
              (bitwise-bit-set? (bytes-ref (bits-bytes b) (quotient index 8)) (remainder index 8))]))

(define (bit-vector-set! b index on?)
  (check-index 'bit-vector-set! (checked 'bit-vector-set! b) index)
  (unless (boolean? on?) (raise-argument-error 'bit-vector-set! "boolean?" on?))
  (define place (quotient index 8))
  (define mask (arithmetic-shift 1 (remainder index 8)))
  (define old (bytes-ref (bits-bytes b) place))
  (bytes-set! (bits-bytes b) place (if on? (bitwise-ior old mask) (bitwise-and old (bitwise-not mask)))))

(define ones-in-byte
  (for/vector ([byte 256]) (for/sum ([i 8]) (if (bitwise-bit-set? byte i) 1 0))))

(define (bit-vector-popcount b)
  (for/sum ([byte (in-bytes (bits-bytes (checked 'bit-vector-popcount b)))]) (vector-ref ones-in-byte byte)))

(define (in-bit-vector b)
  (sequence-map (λ (i) (bit-vector-ref b i)) (in-range (bits-length (checked 'in-bit-vector b)))))

(define (list->bit-vector l)
  (define b (make-bit-vector (length l)))
  (for ([on? (in-list l)] [i (in-naturals)]) (bit-vector-set! b i on?))
  b)

(define (bit-vector . elements) (list->bit-vector elements))
(define (bit-vector->list b) (sequence->list (checked 'bit-vector->list b)))
(define (bit-vector->string b) (list->string (for/list ([on? (checked 'bit-vector->string b)]) (if on? #\1 #\0))))

(define (string->bit-vector s)
  (unless (and (string? s) (for/and ([c (in-string s)]) (memv c '(#\0 #\1))))
    (raise-argument-error 'string->bit-vector "a string of 0s and 1s" s))
  (list->bit-vector (for/list ([c (in-string s)]) (char=? c #\1))))

(define (bit-vector-copy b [start 0] [end (bit-vector-length b)])
  (unless (and (exact-integer? start) (exact-integer? end) (<= 0 start end (bit-vector-length b)))
    (raise-arguments-error 'bit-vector-copy "the start and end are not a range in the bit vector"
                           "start" start "end" end "length" (bit-vector-length b)))
  (define copy (make-bit-vector (- end start)))
  (for ([i (in-range start end)]) (bit-vector-set! copy (- i start) (bit-vector-ref b i)))
  copy)

;; With a length, loop is for/fold or for*/fold, and stops when the vector is full.
(define-syntax collect
  (syntax-rules ()
    [(_ loop #:length size #:fill fill clauses body ... result)
     (let ([b (make-bit-vector size fill)])
       (unless (zero? (bit-vector-length b))
         (loop ([i 0]) clauses
           body ...
           (bit-vector-set! b i result)
           #:break (= (add1 i) (bit-vector-length b))
           (add1 i)))
       b)]
    [(_ loop #:length size clauses body ...) (collect loop #:length size #:fill #f clauses body ...)]
    [(_ loop clauses body ... result)
     (list->bit-vector (reverse (loop ([made '()]) clauses body ... (cons result made))))]))
(define-syntax-rule (for/bit-vector part ...) (collect for/fold part ...))
(define-syntax-rule (for*/bit-vector part ...) (collect for*/fold part ...))
