#lang racket
;; Regular expressions, and the string procedures that take them.
(require "support/table.rkt")

(table
 (list #rx"a\\.b" #px"\\d" #rx#"\377" #px#"a") (format "~a ~s" #rx"a\n" #px"\"")
 (list (regexp? #px"a") (regexp? #rx#"a") (pregexp? #rx"a") (byte-regexp? #px#"a") (byte-pregexp? #rx#"a") (regexp? "a"))
 (list (equal? #rx"a" (regexp "a")) (equal? #rx"a" #px"a") (hash-ref (hash #rx"a" 1) (regexp "a")) (object-name #px"a+"))
 (regexp-match #rx"x(a)?(b)" "zxb") (regexp-match "b." "abc") (regexp-match #"b." "abc") (regexp-match #rx"b." #"abc")
 (regexp-match #rx#"." "é") (regexp-match #rx"." #"\377a") (regexp-match #rx"é+" "aéé") (regexp-match #rx"[α-ω]+" "aβγ")
 (regexp-match-positions #rx"b" "ééb") (regexp-match-positions #rx#"b" "ééb") (regexp-match-positions #rx"b" "ébéb" 2)
 (let ([s "ébébé"]) (for/list ([i '(0 3 5 1 2)]) (regexp-match-positions #rx"." s i)))
 (regexp-match #rx"^b" "ab" 1) (regexp-match #rx"a$" "ab" 0 1) (regexp-match #rx"(?<=a)b" "ab" 1) (regexp-match #rx"c" (build-path "a" "c"))
 (regexp-match #rx"a{2}" "aa{2}") (regexp-match #px"a{2}" "aaa") (regexp-match #px"a{2,}" "aaa") (regexp-match #px"a{,2}" "aaa")
 (regexp-match #rx"\\d" "1d") (regexp-match #rx"[\\d]+" "1\\d") (regexp-match #px"[\\d.]+" "a1.5") (regexp-match #px"[^\\s\\d]+" " 1ab")
 (regexp-match #rx"[]a]+" "a]") (regexp-match #rx"[^]a]" "a]b") (regexp-match #rx"[a-]+" "-a") (regexp-match #rx"[-a]+" "-a") (regexp-match #px"[\\]]" "]")
 (regexp-match #px"[[:alpha:][:digit:]]+" "-a1-") (regexp-match #px"[[:upper:]]+" "aBC") (regexp-match #px"[[:space:]]+" "a \t\nb")
 (regexp-match #px"\\p{Lu}\\P{Lu}\\p{^Ll}" "aÉb1") (regexp-match #px"\\p{L}+" "1éa") (regexp-match #px"\\w+" "éab_1")
 (regexp-match #rx"(?i:straße É)" "STRAßE é") (regexp-match #rx"(?i:[a-c]+(?-i:d))" "ABDAd") (regexp-match #px"(?i:(a)\\1)" "aA")
 (regexp-match #rx"a.b" "a\nb") (regexp-match #rx"(?m:a.b)" "a\nb") (regexp-match* #rx"(?m:^.)" "ab\ncd") (regexp-match* #rx"(?m:.$)" "ab\ncd")
 (regexp-match #px"(\\w+) \\1" "a the the") (regexp-match #rx"(a)|b" "b") (regexp-match #rx"(?:(a)|b)*" "ab") (regexp-match #rx"<.*?>" "<a><b>")
 (regexp-match #rx"(?>a*)a" "aaa") (regexp-match #rx"a(?=b)" "acab") (regexp-match-positions #rx"(?<!a)b" "abb") (regexp-match #rx"(<)?a(?(1)>|!)" "<a! <a>")
 (regexp-match* #rx"x*" "12x4") (regexp-match* #rx"|a" "aa") (regexp-match* #rx"(a)(.)" "abac" #:match-select cdr) (regexp-match* #rx"a" "banana" 2 5)
 (regexp-match* #rx"," "a,b" #:gap-select? #t) (regexp-match* #rx"," "a,b" #:match-select #f #:gap-select? #t) (regexp-match* #rx"^a" "aa")
 (regexp-match-positions* #rx"é" "éaé") (regexp-match-positions* #rx"(a)b" "abab" #:match-select cadr)
 (regexp-match? #rx"" "") (regexp-match-exact? #rx"a|ab" "ab") (regexp-match-exact? #px"\\d+" "12")
 (regexp-split #rx"" "abc") (regexp-split #rx" +" " a  b ") (regexp-split #rx"," "") (regexp-split #rx#"," "a,b") (regexp-split #rx"," "a,b,c" 2)
 (regexp-replace #rx"a" "banana" "[&|\\0|\\&|\\\\]") (regexp-replace #rx"(a)(x)?" "ba" "\\1\\$1\\2\\3") (regexp-replace #rx"x" "abc" "y") (regexp-replace "a" "bab" "\\x")
 (regexp-replace* #rx"x*" "12x4" "-") (regexp-replace* #rx"^a" "aaa" "b") (regexp-replace* #rx"(.)(.)" "abcd" (λ (all a b) (string-append b a)))
 (regexp-replace* #rx#"a" "ba" "é") (regexp-replace* #rx"a" #"ba" #"c") (regexp-replaces "ab" '([#rx"a" "b"] ["b" "c"]))
 (regexp-quote "a.b*[c]{d}(e)^$|?+\\-") (regexp-quote #"a.") (regexp-quote "a" #f) (regexp-replace-quote "&\\1")
 (let* ([in (open-input-string "ab12cd")] [m (regexp-match #px"\\d+" in)]) (list m (port->string in)))
 (let* ([in (open-input-string "ab")] [m (regexp-match #rx"x" in)]) (list m (port->string in)))
 (let* ([in (open-input-string "ab")] [m (regexp-try-match #rx"^b" in)]) (list m (port->string in)))
 (let* ([in (open-input-string "ab")] [m (regexp-match-peek #rx"b" in)]) (list m (port->string in)))
 (call-with-output-string (λ (out) (regexp-match #rx"c" (open-input-string "abcd") 0 #f out)))
 (regexp-match* #rx"." (open-input-string "ab")) (regexp-split #rx"," (open-input-string "a,b"))
 (regexp "(" (λ (problem) problem))
 (match "k=12" [(regexp #px"(\\w)=(\\d+)" (list _ k v)) (list k v)]) (match "a1" [(pregexp "^\\d") 1] [(regexp "a") 2]) (match 5 [(regexp "a") 1] [_ 2])

 (string-split "  a b\n\tc ") (string-split "") (string-split "   ") (string-split " a b " #:trim? #f) (string-split "a\u00A0b\u2003c")
 (string-split ",a,,b," ",") (string-split ",,a,,b,," ",") (string-split ",,a,,b,," "," #:repeat? #t) (string-split ",a," "," #:trim? #f)
 (string-split "abc" "") (string-split "a.b" ".") (string-split "a1b22c" #px"\\d+") (string-split "," ",") (string-split "" "," #:trim? #f)
 (string-trim "\f\u00A0a\v \n") (string-trim " a " #:left? #f) (string-trim "xxaxx" "x") (string-trim "xxaxx" "x" #:repeat? #t) (string-trim "aaa" "aa")
 (string-trim "aa" "a") (string-trim "12a3" #px"\\d+") (string-trim "abab" "ab" #:right? #f) (string-trim "a" "") (string-trim "ababa" "aba" #:repeat? #t)
 (string-replace "aaa" "aa" "b") (string-replace "ab" "" "-") (string-replace "a.a" "a" "&\\1") (string-replace "aba" "a" "c" #:all? #f) (string-replace "a12" #px"\\d" "n")
 (string-normalize-spaces " a \n b ") (string-normalize-spaces ",a,,b" "," "-" #:repeat? #t) (string-normalize-spaces " a  b " #:trim? #f)

 (regexp "(") (regexp "a)") (regexp "[a") (regexp "*") (regexp "[b-a]") (regexp "(?x)") (regexp "(?<=a*)") (regexp "[a-c-e]")
 (pregexp "\\2(a)") (pregexp "\\q") (pregexp "]"))

(fails (regexp "a**") (pregexp "a{1") (pregexp "\\p{Nope}")
       (regexp-match 1 "a") (regexp-match #rx"a" 'a) (regexp-match #rx"a" "a" 2) (regexp-replace #rx"a" "a" #"b") (regexp-replace #rx"a" "a" (λ (s) 1))
       (string-split "a" #\,) (string-trim 1))

;; Patterns and texts drawn at random, the same on every run.
(random-seed 7)
(define (pick . choices) (list-ref choices (random (length choices))))
(define (pattern depth)
  (define (inner) (pattern (sub1 depth)))
  (case (random (if (zero? depth) 3 12))
    [(0 1) (pick "a" "b" "." "[a-c]" "[^b]" "\\W" "A" "\\p{Ll}")]
    [(2) (pick "^" "$" "\\b" "\\B" "" "a*" "b+?" ".*" ".{1,2}")]
    [(3 4 5) (string-append (inner) (inner))]
    [(6) (format "(~a|~a)" (inner) (inner))]
    [(7 8) (format "(~a~a)~a" (pick "a" "." "[ab]") (inner) (pick "*" "+" "?" "*?" "+?" "??" "{2}" "{1,2}"))]
    [(9) (format "(?~a~a)" (pick "=" "!" ">" "i:" "m:") (inner))]
    [(10) (format "(?~a~a)." (pick "<=" "<!") (pick "a" "b|c" "[^a]"))]
    [else (format "(.)~a~a" (inner) (pick "\\1" "(?(1)a|b)"))]))
(for ([i 300])
  (define rx (pregexp (pattern (add1 (random 3)))))
  (define text (build-string (random 8) (λ (i) (pick #\a #\a #\b #\b #\c #\A #\space #\newline))))
  (writeln (list rx text (regexp-match-positions rx text) (regexp-split rx text) (regexp-replace* rx text "<&>"))))
