#lang racket
;; What the comparisons of Lisp kernels with OpenCL C share.
(require opencl/lab)
(provide on-gpu? report milliseconds compare-kernels check-agreement)

(define (on-gpu?) (member "CL_DEVICE_TYPE_GPU" (info (current-device) 'type)))

; The two take turns, and each keeps its best, so that other load on the machine favours neither.
(define (report what unit per-ms lisp c target)
  (define-values (lisp-best c-best)
    (for/fold ([lisp-best +inf.0] [c-best +inf.0]) ([_ 15])
      (values (min lisp-best (lisp)) (min c-best (c)))))
  (define (number x) (real->decimal-string x 3))
  (printf "~a: Lisp ~a ~a, C ~a ~a, ratio ~a~a\n" what (number (* per-ms lisp-best)) unit (number (* per-ms c-best)) unit
          (real->decimal-string (/ lisp-best c-best) 2) target))

(define-syntax-rule (milliseconds clock expr) (λ () (hash-ref (bench expr #:runs 3 #:quiet? #t) clock)))

(define-syntax-rule (compare-kernels what lisp c)
  (report what "ms" 1 (milliseconds 'device-ms lisp) (milliseconds 'device-ms c) " (target 1.05)"))

; Single elements may differ, as where a ray grazes a sphere, so this compares the sums of all.
(define (check-agreement from-lisp from-c)
  (define (total f) (array-reduce + 0.0 from-lisp from-c #:map (λ (a b) (let ([v (f a b)]) (if (list? v) (vec-length v) (abs v))))))
  (unless (< (total vec-) (* 0.001 (total (λ (a b) b))))
    (error "the results differ")))
