#lang racket
;; Reading and writing JSON.
(require "support/table.rkt" json)

(table
 (map string->jsexpr '("1" "-0" "1.0" "1e2" "-2.5E-3" "123456789012345678901234567890" "true" " null " "\"a\"" "[]" "{}" "" " "))
 (string->jsexpr "\"\\u00e9\\ud83d\\ude00\\n\\/\\\\\"") (string->jsexpr "{\"a\": [1, {\"b\": null}]}") (string->jsexpr "{\"a\": 1, \"a\": 2}")
 (equal? (string->jsexpr "{\"a\":1,\"b\":[]}") (hasheq 'b '() 'a 1)) (string->jsexpr "[null]" #:null #f) (parameterize ([json-null 0]) (bytes->jsexpr #"null"))
 (port->list read-json (open-input-string "1 [2]{\"a\":3}\"s\"true\n4"))
 (for/list ([text '("[1]x" "12 x" "\"a\"x" "12,")]) (let ([in (open-input-string text)]) (read-json in) (port->string in)))
 (jsexpr->string (hasheq 'b 1 'a '(1.5 #t null "x") '|c d| (make-hash))) (jsexpr->string (list (expt 10 30) 1e21 1e-7 -0.0))
 (jsexpr->string "\"\\/\b\f\n\r\t\u1\u7f<é😀\u2028") (jsexpr->string "é😀" #:encode 'all) (jsexpr->bytes '(nil) #:null 'nil) (jsexpr->string '(#f) #:null #f)
 (with-output-to-string (λ () (write-json '(1 ()))))
 (map jsexpr? (list 1 1.5 1/2 +inf.0 +nan.0 'null 'a "a" #"a" '(1 . 2) (vector) (hash "a" 1) (hash 'a '(1)) (void)))
 (for/list ([text '("[1," "[1,]" "{a:1}" "{\"a\" 1}" "'a'" "[1 2]")])
   (with-handlers ([exn:fail:read? (λ (e) 'unreadable)]) (string->jsexpr text)))
 (jsexpr->string 1/2) (jsexpr->string (hash "a" 1)) (jsexpr->string (list (vector))))
(fails (string->jsexpr 1) (write-json 1 2))
