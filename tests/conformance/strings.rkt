#lang racket
;; Strings, characters, symbols and byte strings.
(require "support/table.rkt")

(table
 (string #\a #\λ) (make-string 2 #\é) (build-string 3 (λ (i) (integer->char (+ 97 i)))) (string-length "aé😀") (string-ref "aé😀" 2) (substring "aé😀b" 1 3) (substring "abc" 3)
 (let ([s (string-copy "abc")]) (string-set! s 1 #\😀) (list s (string-length s) (string->bytes/utf-8 s)))
 (let ([s (make-string 5 #\-)]) (string-copy! s 1 "aéc" 1) s) (let ([s (string-copy "abcde")]) (string-copy! s 1 s 0 4) s) (let ([s (string #\a #\b)]) (string-fill! s #\é) s)
 (let* ([a (string #\a)] [b (string-append a)]) (string-set! a 0 #\z) b) (string-append) (string-append* "a" '("b" "c")) (string->list "aé") (list->string '(#\a #\é))
 (map immutable? (list "a" (string #\a) (string->immutable-string (string #\a)) (symbol->string 'a) #"a" (bytes 1) (number->string 1) (format "a")))
 (list (string<? "a" "b" "c") (string<? "Z" "a") (string<? "a" "ab") (string>=? "é" "z") (string=? "a" "a" "b") (string-ci=? "Straße" "STRASSE") (string-ci<? "a" "B") (string<? "\uFFFF" "😀"))
 (string-upcase "straße ǆ") (string-downcase "ΟΔΟΣ Σ İ") (string-titlecase "hello wORLD o'neil a-b 1st x_y a1b a..b a2.b CL_DEVICE_NAME") (string-foldcase "Straße Σς")
 (map string-length (list (string-normalize-nfd "é") (string-normalize-nfc "e\u301") (string-normalize-nfkc "ﬁ")))
 (string-join '()) (string-join '("a" "b")) (string-join '("a" "b" "c") ", " #:before-first "[" #:before-last " and " #:after-last "]") (string-join '() #:before-first "[" #:after-last "]")
 (list (string-contains? "abc" "") (string-prefix? "abc" "ab") (string-suffix? "abc" "b") (non-empty-string? 'a))
 (for/list ([c (in-string "aéc" 1)]) c) (for/list ([c "ab"] [b #"cd"]) (cons c b))

 (list #\a #\space #\newline #\tab #\nul #\rubout #\backspace #\return #\u1 #\u00A0 #\é #\😀 #\u200B #\( #\vtab #\page #\U10FFFF)
 (list (char->integer #\λ) (integer->char 955) (char-upcase #\ß) (char-downcase #\Σ) (char-titlecase #\ǆ) (char-foldcase #\ς) (char-utf-8-length #\😀))
 (for/list ([test (list char-alphabetic? char-numeric? char-whitespace? char-blank? char-upper-case? char-lower-case? char-punctuation? char-symbolic? char-graphic? char-iso-control?)])
   (list->string (filter test (string->list "aA1 \t\n_+$é½٣\u00A0Ⅷª中\u301\u85"))))
 (map char-general-category (string->list "aA1 _+中\u301\uE000\u378")) (list (char<? #\a #\b #\c) (char-ci=? #\a #\A) (char>? #\a #\B))

 (map string->symbol '("a b" "" "1" "1+" "+1" "." "..." "a.b" "#a" "a#" "#%a" "A" "a|b" "a;b" "(" "1/2" "-" "+inf.0" "é" "a\\b" "'a" "1e3" "+i"))
 (list (symbol<? 'a 'b) (symbol-interned? (gensym)) (eq? (string->uninterned-symbol "a") 'a) (string->keyword "a b") (keyword->string '#:a) (keyword<? '#:a '#:b))
 "\a\b\t\n\v\f\r\e\"\\'\u0\u7F\u80\u00A0é\u200B😀\uFEFF" #"\a\0001\1a\177\200\377\"\\\e"

 (bytes 1 2) (make-bytes 2 65) (subbytes #"abc" 1) (bytes-append #"a" #"b") (bytes->list #"ab") (list->bytes '(255)) (bytes-join '(#"a" #"b") #",") (bytes-append* '(#"a" #"b"))
 (let ([b (bytes-copy #"abcd")]) (bytes-copy! b 1 b 0 3) (bytes-set! b 0 0) b) (list (bytes<? #"a" #"b") (bytes=? #"a" #"a") (bytes>? #"\377" #"a") (byte? 256))
 (bytes->string/utf-8 #"a\303\251") (bytes->string/utf-8 #"a\377\303" #\?) (bytes->string/utf-8 #"abc" #f 1 2) (bytes->string/latin-1 #"\351") (string->bytes/latin-1 "é😀" 63)
 (string->bytes/utf-8 "aéb" #f 1 2) (bytes-utf-8-length #"a\303\251") (bytes-utf-8-length #"\377") (string-utf-8-length "é😀")
 (sha1-bytes #"abc") (sha256-bytes (open-input-string "abc")) (sha224-bytes #"abc")

 (string-ref "abc" 3) (string-ref "" 0) (substring "abc" 2 1) (substring "abc" 4) (bytes-ref #"a" 1) (string-append "a" 1) (string-set! "abc" 0 #\a) (string-length 'a))
(fails (integer->char #xD800) (integer->char #x110000) (bytes 256) (list->string '(1)) (bytes->string/utf-8 #"\377") (string->bytes/latin-1 "😀") (make-string -1)
       (string-copy! (make-string 1) 0 "ab") (bytes-set! #"a" 0 1) (string-join '(a)) (symbol->string "a") (char-upcase "a") (string<? "a" 1) (subbytes #"a" 0 2))
