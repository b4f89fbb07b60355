#lang racket/base
;; Code for macros in a module of its own. Its templates use what it requires for-template.
(require (for-template racket/base "macro-runtime.rkt") syntax/parse)
(provide next-number! doubled binding)

(define count 0)
(define (next-number!) (set! count (+ count 1)) count)
(define (doubled expr) #`(let ([v #,expr]) (add v v)))
(define-syntax-class binding
  #:description "a binding"
  (pattern [name:id value:expr])
  (pattern name:id #:with value #'0))
