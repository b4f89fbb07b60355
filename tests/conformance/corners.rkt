#lang racket
;; Corners where the obvious answer is not Racket's.
(require "support/table.rkt")

(define (letters-matching pattern)
  (for/list ([c "ςσΣkK\u212AsSſǄǅǆıIiİµΜμßẞ"] #:when (regexp-match? pattern (string c))) c))

(table
 (for/fold ([x 0]) ([x '(1 2 3)]) x)
 (for/fold ([x 0]) ([x '(1 2 3)] #:when #f) 9)
 (for*/list ([i 4] [j 2] #:final (= i 2) #:unless (= j 0)) (list i j))
 (for*/list ([i 4] [j 2] #:final (= i 2) #:when (= j 1)) (list i j))
 (match '(1 2 3) [(list a ... b ...) #:when (= (length b) 2) (list a b)] [_ 'none])
 (match '(1 2) [(list-no-order a b) (=> next) (if (> a b) (list a b) (next))] [_ 'none])

 (for/list ([n (list (expt 2 53) (expt 2 54) (- (expt 2 54)) 12345678901234567 -12345678901234567)])
   (expt 1.000000000000001 n))
 (expt 1.000000000000001 (expt 2.0 54)) (expt -1.0 (+ (expt 2 70) 1)) (expt -0.0 -3) (expt -2.0 3) (expt 0.5 (expt 2 70))

 (hash-ref (hasheq "k" 1) "k" 'none) (hash-ref #hasheq(("k" . 1)) "k" 'none) (memq "b" '("a" "b"))
 (eq? #"a" #"a") (eq? #rx"a" #rx"a") (eq? #rx"a" #px"a") (eq? 1/3 1/3) (eq? "a" (string #\a)) (eq? "a" #"a")
 (eqv? "a" "a") (eq? 100000000000000000000000 100000000000000000000000)

 (dict-remove '((a . 1) (b . 2) (a . 3)) 'a) (dict-set '((a . 1) (a . 3)) 'a 2) (dict-count '((a . 1) (a . 3)))
 (dict-update '((a . 1) (a . 3)) 'a add1) (dict-keys '((a . 1) (a . 3))) (dict-values '((a . 1) (a . 3)))

 (map stream? (list (sequence-map add1 (in-range 3)) (sequence-map add1 #(1)) (sequence-filter odd? '(1))
                    (sequence-append '(1) (in-range 2)) (sequence-append '(1) #(2)) (sequence-append)
                    (sequence-add-between '(1) 2) (sequence-tail (in-range 3) 1)))
 (sequence-tail '(1 2) 1)

 (regexp-match "" (open-input-string "123") 4) (regexp-match "" (open-input-string "123") 3)
 (regexp-match-peek "x*" (open-input-string "123") 4)
 (let ([in (open-input-string "123")]) (list (regexp-match? "" in 4) (read-char in)))

 (map letters-matching '("(?i:ς)" "(?i:Σ)" "(?i:[σ-ω])" "(?i:k)" "(?i:\u212A)" "(?i:ſ)" "(?i:s)" "(?i:[ǅ])"))
 (map letters-matching '("(?i:ı)" "(?i:İ)" "(?i:i)" "(?i:µ)" "(?i:ẞ)" "(?i:ß)"))
 (regexp-match? #px"(?i:(.)\\1)" "aA") (regexp-match? #px"(?i:(.)\\1)" "éÉ"))
