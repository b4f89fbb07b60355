;; SRFI 13, without its character sets and its low-level procedures. A criterion is a character or a predicate.

;; define-ranged defines a procedure whose last parameters are an optional start and end in the string s.
(define-syntax-rule (define-ranged (name parameter ...) (s start end) body ...)
  (define (name parameter ... [start 0] [given-end #f])
    (define end (checked-end 'name s start given-end))
    body ...))

(define (checked-end who s start given-end)
  (unless (string? s) (raise-argument-error who "string?" s))
  (define end (or given-end (string-length s)))
  (unless (and (exact-integer? start) (exact-integer? end) (<= 0 start end (string-length s)))
    (raise-arguments-error who "the start and end are not a range in the string" "start" start "end" end "string" s))
  end)

;; define-paired defines a procedure of two strings, each with an optional range. Its body sees just those parts.
(define-syntax-rule (define-paired (name a b) start body ...)
  (define (name whole-a whole-b [start 0] [end #f] [start-b 0] [end-b #f])
    (define a (substring whole-a start (checked-end 'name whole-a start end)))
    (define b (substring whole-b start-b (checked-end 'name whole-b start-b end-b)))
    body ...))

(define (matcher criterion)
  (cond [(char? criterion) (λ (c) (char=? c criterion))]
        [(procedure? criterion) criterion]
        [else (raise-argument-error 'srfi/13 "(or/c char? procedure?)" criterion)]))

(define (characters s start end) (for/list ([c (in-string s start end)]) c))
(define (map-characters f s) (build-string (string-length s) (λ (i) (f (string-ref s i)))))
(define (fold-case s) (map-characters char-foldcase s))

;; Making strings

(define (string-null? s) (= (string-length s) 0))
(define (string-tabulate f n) (build-string n f))
(define (reverse-list->string l) (list->string (reverse l)))
(define-ranged (string->list s) (s start end) (characters s start end))
(define-ranged (string-copy s) (s start end) (substring s start end))
(define (substring/shared s start [end #f]) (string-copy s start end))
(define-ranged (string-fill! s c) (s start end) (for ([i (in-range start end)]) (string-set! s i c)))
(define-ranged (string-reverse s) (s start end) (reverse-list->string (characters s start end)))
(define-ranged (string-reverse! s) (s start end) (string-copy! s start (string-reverse s start end)))
(define (string-concatenate strings) (string-append* strings))
(define string-concatenate/shared string-concatenate)
(define string-append/shared string-append)

(define (string-concatenate-reverse strings [final ""] [end #f])
  (string-concatenate (reverse (cons (string-copy final 0 end) strings))))

(define (string-join strings [delimiter " "] [grammar 'infix])
  (define (between) (string-concatenate (add-between strings delimiter)))
  (case grammar
    [(infix) (between)]
    [(strict-infix)
     (when (null? strings) (raise-arguments-error 'string-join "'strict-infix cannot join an empty list"))
     (between)]
    [(prefix) (if (null? strings) "" (string-append delimiter (between)))]
    [(suffix) (if (null? strings) "" (string-append (between) delimiter))]
    [else (raise-argument-error 'string-join "(or/c 'infix 'strict-infix 'prefix 'suffix)" grammar)]))

(define (string-unfold stop? character next seed [base ""] [final (λ (seed) "")])
  (let loop ([seed seed] [made '()])
    (if (stop? seed)
        (string-append base (reverse-list->string made) (final seed))
        (let ([c (character seed)]) (loop (next seed) (cons c made))))))

(define (string-unfold-right stop? character next seed [base ""] [final (λ (seed) "")])
  (let loop ([seed seed] [made '()])
    (if (stop? seed)
        (string-append (final seed) (list->string made) base)
        (let ([c (character seed)]) (loop (next seed) (cons c made))))))

(define-ranged (xsubstring s from [to #f]) (s start end)
  (define period (- end start))
  (build-string (if to (- to from) period) (λ (i) (string-ref s (+ start (modulo (+ from i) period))))))

(define-ranged (string-replace s replacement from to) (replacement start end)
  (checked-end 'string-replace s from to)
  (string-append (substring s 0 from) (substring replacement start end) (substring s to)))

;; Parts

(define (string-take s n) (substring s 0 n))
(define (string-drop s n) (substring s n))
(define (string-take-right s n) (substring s (- (string-length s) n)))
(define (string-drop-right s n) (substring s 0 (- (string-length s) n)))

(define-ranged (string-pad s width [c #\space]) (s start end)
  (string-append (make-string (max 0 (- width (- end start))) c) (substring s (max start (- end width)) end)))

(define-ranged (string-pad-right s width [c #\space]) (s start end)
  (string-append (substring s start (min end (+ start width))) (make-string (max 0 (- width (- end start))) c)))

(define-ranged (string-trim s [criterion char-whitespace?]) (s start end)
  (substring s (or (string-skip s criterion start end) end) end))

(define-ranged (string-trim-right s [criterion char-whitespace?]) (s start end)
  (substring s start (add1 (or (string-skip-right s criterion start end) (sub1 start)))))

(define-ranged (string-trim-both s [criterion char-whitespace?]) (s start end)
  (string-trim (string-trim-right s criterion start end) criterion))

(define-ranged (string-filter criterion s) (s start end)
  (list->string (filter (matcher criterion) (characters s start end))))

(define-ranged (string-delete criterion s) (s start end)
  (list->string (filter-not (matcher criterion) (characters s start end))))

(define-ranged (string-tokenize s [criterion char-graphic?]) (s start end)
  (let loop ([after start])
    (define from (string-index s criterion after end))
    (define to (and from (or (string-skip s criterion from end) end)))
    (if from (cons (substring s from to) (loop to)) '())))

;; Searching

(define-ranged (string-index s criterion) (s start end)
  (define matches? (matcher criterion))
  (for/first ([i (in-range start end)] #:when (matches? (string-ref s i))) i))

(define-ranged (string-index-right s criterion) (s start end)
  (define matches? (matcher criterion))
  (for/first ([i (in-range (sub1 end) (sub1 start) -1)] #:when (matches? (string-ref s i))) i))

(define-ranged (string-skip s criterion) (s start end) (string-index s (negate (matcher criterion)) start end))
(define-ranged (string-skip-right s criterion) (s start end)
  (string-index-right s (negate (matcher criterion)) start end))

(define-ranged (string-count s criterion) (s start end) (count (matcher criterion) (characters s start end)))
(define-ranged (string-any criterion s) (s start end) (ormap (matcher criterion) (characters s start end)))
(define-ranged (string-every criterion s) (s start end) (andmap (matcher criterion) (characters s start end)))

(define-paired (string-contains text part) start (offset start (%string-search text part)))
(define-paired (string-contains-ci text part) start (offset start (%string-search (fold-case text) (fold-case part))))
(define (offset start index) (and index (+ start index)))

(define (shared-prefix a b)
  (for/sum ([x (in-string a)] [y (in-string b)] #:break (not (char=? x y))) 1))
(define (shared-suffix a b) (shared-prefix (string-reverse a) (string-reverse b)))

(define-paired (string-prefix-length a b) start (shared-prefix a b))
(define-paired (string-suffix-length a b) start (shared-suffix a b))
(define-paired (string-prefix-length-ci a b) start (shared-prefix (fold-case a) (fold-case b)))
(define-paired (string-suffix-length-ci a b) start (shared-suffix (fold-case a) (fold-case b)))
(define-paired (string-prefix? a b) start (= (shared-prefix a b) (string-length a)))
(define-paired (string-suffix? a b) start (= (shared-suffix a b) (string-length a)))
(define-paired (string-prefix-ci? a b) start (string-prefix? (fold-case a) (fold-case b)))
(define-paired (string-suffix-ci? a b) start (string-suffix? (fold-case a) (fold-case b)))

;; Comparing

(define-syntax-rule (define-comparisons [name name-ci holds?] ...)
  (begin (define-paired (name a b) start (holds? a b)) ...
         (define-paired (name-ci a b) start (holds? (fold-case a) (fold-case b))) ...))

(define-comparisons
  [string= string-ci= string=?] [string<> string-ci<> (negate string=?)]
  [string< string-ci< string<?] [string> string-ci> string>?]
  [string<= string-ci<= string<=?] [string>= string-ci>= string>=?])

(define (string-compare whole-a whole-b less same greater [start 0] [end #f] [start-b 0] [end-b #f])
  (define a (string-copy whole-a start end))
  (define b (string-copy whole-b start-b end-b))
  (define outcome (cond [(string<? a b) less] [(string=? a b) same] [else greater]))
  (outcome (+ start (shared-prefix a b))))

(define (string-compare-ci a b . rest) (apply string-compare (fold-case a) (fold-case b) rest))

(define-ranged (string-hash s [bound (expt 2 22)]) (s start end)
  (modulo (equal-hash-code (substring s start end)) bound))
(define (string-hash-ci s . rest) (apply string-hash (fold-case s) rest))

;; Mapping and folding

(define-ranged (string-map f s) (s start end) (map-characters f (substring s start end)))
(define-ranged (string-map! f s) (s start end) (string-copy! s start (string-map f s start end)))
(define-ranged (string-for-each f s) (s start end) (for ([c (in-string s start end)]) (f c)))
(define-ranged (string-for-each-index f s) (s start end) (for ([i (in-range start end)]) (f i)))
(define-ranged (string-fold f init s) (s start end) (foldl f init (characters s start end)))
(define-ranged (string-fold-right f init s) (s start end) (foldr f init (characters s start end)))
(define-ranged (string-upcase s) (s start end) (string-map char-upcase s start end))
(define-ranged (string-downcase s) (s start end) (string-map char-downcase s start end))
(define-ranged (string-upcase! s) (s start end) (string-map! char-upcase s start end))
(define-ranged (string-downcase! s) (s start end) (string-map! char-downcase s start end))

(define-ranged (string-titlecase s) (s start end)
  (define (cased? c) (or (char-upper-case? c) (char-lower-case? c) (char-title-case? c)))
  (define part (substring s start end))
  (build-string (- end start)
                (λ (i)
                  (define within-word? (and (> i 0) (cased? (string-ref part (sub1 i)))))
                  ((if within-word? char-downcase char-titlecase) (string-ref part i)))))

(define-ranged (string-titlecase! s) (s start end) (string-copy! s start (string-titlecase s start end)))
