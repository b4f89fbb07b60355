#lang racket/base
;; The n-queens problem, over lists: the rows still to try, those passed over, and those taken.
(define (safe? row distance placed)
  (or (null? placed)
      (and (not (= (car placed) (+ row distance)))
           (not (= (car placed) (- row distance)))
           (safe? row (+ distance 1) (cdr placed)))))
(define (solutions rows skipped placed)
  (cond [(null? rows) (if (null? skipped) 1 0)]
        [else (+ (if (safe? (car rows) 1 placed)
                     (solutions (append (cdr rows) skipped) '() (cons (car rows) placed))
                     0)
                 (solutions (cdr rows) (cons (car rows) skipped) placed))]))
(displayln (solutions (build-list 12 values) '() '()))
