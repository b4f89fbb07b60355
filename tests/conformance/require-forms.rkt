#lang racket/base
(require racket/require (for-syntax racket/base))
(module colours racket/base
  (provide red red? green blue)
  (define-values (red red? green blue) (values 1 2 3 4)))
(require (prefix-in m: (matching-identifiers-in #px"^\\w+$" 'colours))
         (prefix-in s: (subtract-in 'colours (only-in 'colours red green)))
         (filtered-in (λ (name) (and (not (equal? name "blue")) (string-upcase name))) 'colours)
         (multi-in racket (list string))
         (prefix-in up: (path-up "support/table.rkt")))
(define-values (m:red? s:red BLUE) (values 'own 'own 'own))
(list m:red m:green m:red? s:red s:red? s:blue RED GREEN BLUE (second (string-split "a b")))
