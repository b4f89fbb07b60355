#lang racket/base
(require (for-syntax racket/base))
(provide add hidden-twice (for-syntax limit))
(define (add a b) (+ a b))
(define (hidden x) (* 2 x))
(define-for-syntax limit 7)
(define-syntax (hidden-twice stx) (syntax-case stx () [(_ e) #'(hidden (hidden e))]))
