#lang racket
;; Printing, format, racket/format and ports.
(require "support/table.rkt")

(struct point (x y) #:transparent)
(struct hidden (x))
(define (ways v) (format "~a | ~s | ~v" v v v))
(define (reading text f) (f (open-input-string text)))

(for ([v (list '(1 "a" #\b c) '(1 . 2) '(quote a) '(quasiquote (a (unquote b) (unquote-splicing c))) '(quote a b) ''() '#(1 (a)) (box "a") '#:k (void) eof '|a b|
               (list (void) eof) (point 1 "a") (list 1 (point 'a '(b))) (cons (point 1 2) 3) (list* 1 2 (point 1 2)) (vector (point 1 2)) (box (point 1 2)) (hidden 1) (list (hidden 1))
               (hash 'a "b") (hasheq 1 (point 1 2)) (make-hash '((1 . 2))) (hasheqv) (set 'a) (list (set)) (mcons 1 "a") (list car) (let ([f (λ () 1)]) f) #"b" (list #"b" 1.0 1/2)
               (current-output-port) (open-input-string "") (let ([v (vector 1 2)]) (vector-set! v 0 v) v) (let ([shared (list 1)]) (list shared shared)))])
  (displayln (ways v)))

(table
 (format "~a~n~%~~ ~c ~b ~o ~x" 1 #\a 5 8 255) (format "a~  \n  b") (format "~A ~S ~V" "a" "a" 'a) (format "~x" -1/16) (format "~e" '(a)) (string-length (format "~.a" (make-string 300 #\a)))
 (~a) (~a "a" 1 'b #:separator ", ") (~s "a" #\b) (~v '(a) "b") (~e 'a) (~a "abc" #:width 5) (~a "abc" #:min-width 6 #:align 'right) (~a "abc" #:min-width 6 #:align 'center #:pad-string "*")
 (~a "abcdef" #:max-width 4) (~a "abcdef" #:max-width 5 #:limit-marker "...") (~a "abcdef" #:max-width 4 #:limit-marker "~" #:limit-prefix? #t) (~s "abcdef" #:max-width 6)
 (~a "é" #:width 6 #:align 'center #:left-pad-string "<-" #:right-pad-string "->") (~a 1 #:min-width 4 #:align 'right #:pad-string "ab") (~.a "a" 1)
 (map ~r (list 0 1 -1 1.0 -0.0 1/3 2.5 1e21 1e-7 123456.789 0.9999999)) (~r pi #:precision 2) (~r 1.5 #:precision '(= 3)) (~r 2.5 #:precision 0) (~r 3.5 #:precision 0) (~r 50 #:precision '(= 0))
 (~r 0.125 #:precision 2) (~r 1.005 #:precision 2) (~r -0.001 #:precision 1) (~r 7 #:min-width 3 #:pad-string "0") (~r -7 #:min-width 4) (~r 255 #:base 16) (~r 255.5 #:base '(up 16)) (~r 5 #:base 2 #:min-width 8 #:pad-string "0")
 (for/list ([sign '(#f + ++ parens ("p" "z" ("<" ">")))]) (for/list ([n '(1 0 -1)]) (~r n #:sign sign)))
 (for/list ([n '(12345 0.00012 0 9.9999999 1/3 1e100)]) (~r n #:notation 'exponential)) (~r 12345 #:notation 'exponential #:precision '(= 2)) (~r 1234 #:notation 'exponential #:format-exponent "E")
 (~r 1e9 #:notation (λ (x) (if (> x 1e6) 'exponential 'positional))) (~r 1234567.891 #:groups '(3) #:group-sep "," #:decimal-sep ";") (~r 1000 #:base 2 #:notation 'exponential)
 (real->decimal-string pi) (real->decimal-string -0.001) (real->decimal-string 5/2 0) (real->decimal-string 1e21 1)
 (pretty-format '(a b)) (with-output-to-string (λ () (pretty-print (list 1 "a")) (pretty-write 'a) (pretty-display "a") (println 'a) (writeln "a") (print 'a (current-output-port) 1)))

 (reading "a\r\nb\n\nc" (λ (in) (port->list read-line in))) (for/list ([mode '(return return-linefeed any any-one)]) (reading "a\r\nb\rc\n" (λ (in) (port->lines in #:line-mode mode))))
 (reading "aé😀" (λ (in) (list (peek-char in) (peek-char in 1) (read-string 2 in) (file-position in) (peek-byte in) (read-char in) (read-char in) (read-string 1 in) (read-string 0 in))))
 (reading "abcde" (λ (in) (list (peek-bytes 2 1 in) (read-bytes 2 in) (peek-string 9 0 in) (let ([b (make-bytes 5 45)]) (list (read-bytes! b in 1) b)) (read-byte in))))
 (port->string (open-input-bytes #"a\377b\303")) (reading "(a . b) #(1) \"s\" #\\a 'q ; c\n #;x 1/2 #hash((a . 1)) #&b #rx\"a\" |a b| #:k #t" port->string)
 (reading "(a . b) #(1) \"s\" #\\a 'q ; c\n #;x 1/2 #hash((a . 1)) #&b #rx\"a\" |a b| #:k #t" (λ (in) (port->list read in))) (reading "a b\nc" (λ (in) (list (read in) (read-line in))))
 (for/list ([text '("(a" ")" "\"a" "#<x>")]) (with-handlers ([exn:fail:read:eof? (λ (e) 'eof)] [exn:fail:read? (λ (e) 'bad)]) (reading text read)))
 (let ([out (open-output-bytes)]) (list (write-string "aé" out) (write-bytes #"abc" out 1) (write-char #\x out) (file-position out) (get-output-bytes out #t) (get-output-string out)))
 (with-output-to-string (λ () (copy-port (open-input-string "ab") (current-output-port)) (display-lines '(1 2) #:separator ";"))) (with-input-from-string "1 2" port->list)
 (for/list ([line (in-lines (open-input-string "a\r\nb"))]) line)
 (let ([in (open-input-string "a")]) (close-input-port in) (read-char in)) (let ([out (open-output-string)]) (close-output-port out) (write-string "a" out)))
(refused (format "~a") (format "a" 1) (format "~q") (format "~") (format "~c" 1) (format "~x" 1.5) (display 1 2) (~r 'a) (~r +inf.0) (~a 1 #:align 'up) (read-line 1) (get-output-string (current-output-port)))
