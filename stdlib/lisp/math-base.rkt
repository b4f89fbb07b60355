(define phi.0 1.618033988749895)
(define euler.0 2.718281828459045)
(define gamma.0 0.5772156649015329)
(define catalan.0 0.915965594177219)

(define (float-complex? v) (and (number? v) (not (real? v)) (inexact? v)))
(define (number->float-complex z)
  (make-rectangular (exact->inexact (real-part z)) (exact->inexact (imag-part z))))

(define (asinh z)
  (cond [(eqv? z 0) 0]
        [(real? z) (%asinh z)]
        [else (* -i (asin (* +i z)))]))

(define (acosh z)
  (cond [(eqv? z 1) 0]
        [(or (flonum? z) (and (real? z) (>= z 1))) (%acosh z)]
        [else (log (+ z (* (sqrt (+ z 1)) (sqrt (- z 1)))))]))

(define (atanh z)
  (cond [(eqv? z 0) 0]
        [(real? z) (%atanh z)]
        [else (* 1/2 (- (log (+ 1 z)) (log (- 1 z))))]))

(define (power-of-two? x)
  (define (whole-power? n) (zero? (bitwise-and n (sub1 n))))
  (and (positive? x)
       (rational? x)
       (let ([q (inexact->exact x)]) (whole-power? (* (numerator q) (denominator q))))))

;; The total is rounded once if there is a float among the numbers, and is otherwise exact.
(define (sum xs)
  (define-values (floats exact) (partition flonum? xs))
  (define exact-total (apply + exact))
  (if (null? floats) exact-total (%float-sum (append (split-into-floats exact-total) floats))))

;; split-into-floats lists floats that add up to the exact number q, as nearly as any can.
(define (split-into-floats q)
  (define x (real->double-flonum q))
  (if (or (zero? x) (infinite? x))
      (list x)
      (cons x (split-into-floats (- q (inexact->exact x))))))

(define (random-bits n)
  (unless (exact-nonnegative-integer? n) (raise-argument-error 'random-bits "exact-nonnegative-integer?" n))
  (define most-at-once 30)
  (if (<= n most-at-once)
      (random (expt 2 n))
      (let ([low (quotient n 2)]) (+ (arithmetic-shift (random-bits (- n low)) low) (random-bits low)))))

(define (random-natural limit)
  (unless (exact-positive-integer? limit) (raise-argument-error 'random-natural "exact-positive-integer?" limit))
  (define candidate (random-bits (integer-length (sub1 limit))))
  (if (< candidate limit) candidate (random-natural limit)))

(define (random-integer a b) (+ (min a b) (random-natural (abs (- b a)))))

;; An error is computed exactly, and is a float if either number is one.
(define (error-between who x reference measure)
  (for ([v (list x reference)]) (unless (real? v) (raise-argument-error who "real?" v)))
  (define exact-error
    (cond [(eqv? x reference) 0]
          [(and (rational? x) (rational? reference)) (measure (inexact->exact x) (inexact->exact reference))]
          [else +inf.0]))
  (if (or (inexact? x) (inexact? reference)) (exact->inexact exact-error) exact-error))

(define (absolute-error x reference) (error-between 'absolute-error x reference (λ (x r) (abs (- x r)))))

(define (relative-error x reference)
  (error-between 'relative-error x reference
                 (λ (x r) (cond [(= x r) 0] [(zero? r) +inf.0] [else (abs (/ (- x r) r))]))))
