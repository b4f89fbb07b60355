#lang racket/base
(require math/base math/statistics math/number-theory)
(define-syntax-rule (refused? e ...) (list (with-handlers ([exn:fail? (λ (x) 'refused)]) e) ...))
(define-syntax-rule (all e) (call-with-values (λ () e) list))
(define (near v)
  (cond [(list? v) (map near v)]
        [(not (real? v)) (list (near (real-part v)) (near (imag-part v)))]
        [(and (inexact? v) (rational? v)) (real->decimal-string (+ v 1e-13) 9)]
        [else v]))

(list phi.0 euler.0 gamma.0 catalan.0 (sum '()) (sum '(1 1/2)) (sum '(0.1 0.2 0.3)) (sum '(1 1e-16 1e-16)) (sum '(+inf.0 1.0)))
(near (list (asinh 0) (asinh 2) (asinh 1+i) (acosh 1) (acosh 2) (acosh 0.5) (acosh 1+i) (atanh 1/2) (atanh 2.0) (atanh 1+i)))
(map power-of-two? '(0 1 6 8 1/4 3/4 0.5 -2))
(for/list ([pair '((1 1) (1 0) (0 0) (1.5 1) (10 8) (+nan.0 +nan.0) (+inf.0 1.0) (0.1 1/10))])
  (list (apply absolute-error pair) (apply relative-error pair)))
(for/and ([i 200]) (and (< -1 (random-natural (expt 10 30)) (expt 10 30)) (<= -3 (random-integer -3 2) 1)))

(for* ([xs '((2 7 1 8 2 8) #(0.5 -1.25 3.0 9.5 4.0 0.0))] [ws '(#f (1 2 3 1 0 2))])
  (println (near (list (mean xs ws) (median < xs ws) (absdev xs ws) (mc-variance xs ws) (mc-probability positive? xs ws)
                       (for/list ([p '(0 1/10 1/3 0.75 1)]) (quantile p < xs ws)))))
  (for ([bias '(#f #t 20)])
    (define s (update-statistics* empty-statistics xs ws))
    (println (near (append (for/list ([f (list variance stddev skewness kurtosis)]) (f xs ws #:bias bias))
                           (for/list ([f (list covariance correlation)]) (f xs '(1 2 3 4 5 7) ws #:bias bias))
                           (for/list ([f (list statistics-variance statistics-skewness statistics-kurtosis)]) (f s #:bias bias))
                           (list (statistics-mean s) (statistics-range s) (variance/mean 1 xs ws #:bias bias)))))))
(list (mean '()) (variance '(1.0) #:bias #t) (statistics-mean empty-statistics) (all (count-samples '(b a b) '(1 2 3))))
(list (bin-samples '(1 3 5 9) <= '(0 1 2 3 4 10)) (bin-samples '(0 5) <= '(2 1) '(3 4)) (bin-samples '() <= '(2 1)) (bin-samples '(1 2) <= '()))
(refused? (mean '(1 2) '(1)) (mean '(1) '(-1)) (median < '()) (quantile 2 < '(1)) (covariance '(1) '(1 2)))

(for ([n '(1 2 12 97 360 1024 1000003 600851475143 1000036000099 18446744073709551617)])
  (println (list (prime? n) (factorize n) (totient n) (moebius-mu n) (divisor-sum n) (next-prime n) (prev-prime n) (perfect-power n)
                 (prime-power n) (perfect-square n) (all (integer-root/remainder n 3)) (length (divisors n)))))
(list (divisors -12) (divisors 0) (prime? -7) (prime? 0) (next-primes -4 4) (nth-prime 1000) (divides? 0 0) (integer-root 0 2))
(for/list ([ns '((6 15) (15 6) (-4 6) (4 -6) (6 10 15))]) (apply + (map * ns (apply bezout ns))))
(list (modular-expt 3 1000 101) (modular-expt 3 -1 7) (modular-inverse -3 7) (solve-chinese '(2 3 2) '(3 5 7)) (max-dividing-power 3 54))
(list (factorial 0) (factorial 25) (binomial 50 25) (binomial 2 3) (multinomial 5 '(2 2)) (fibonacci 0) (fibonacci 100))
(refused? (modular-inverse 2 4) (factorial -1) (prime? 1.5) (factorize -2))
