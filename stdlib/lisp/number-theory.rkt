(define (check who ok? expected v) (unless (ok? v) (raise-argument-error who expected v)))
(define (check-integer who n) (check who exact-integer? "exact-integer?" n))
(define (check-natural who n) (check who exact-nonnegative-integer? "exact-nonnegative-integer?" n))
(define (check-positive who n) (check who exact-positive-integer? "exact-positive-integer?" n))

;; Divisibility and congruences

(define (divides? d n) (and (not (zero? d)) (zero? (remainder n d))))
(define (coprime? a . others) (= (apply gcd a others) 1))
(define (pairwise-coprime? a . others)
  (or (null? others) (and (andmap (λ (b) (coprime? a b)) others) (apply pairwise-coprime? others))))

(define (bezout a . others)
  (cond [(null? others) '(1)]
        [else (match-define (list u v) (euclid a (apply gcd others)))
              (define sign (if (and (null? (cdr others)) (negative? (car others))) -1 1))
              (cons u (map (λ (c) (* sign v c)) (apply bezout others)))]))

;; euclid gives u and v for which ua + vb is the greatest common divisor.
(define (euclid a b)
  (let loop ([r a] [next-r b] [u 1] [next-u 0] [v 0] [next-v 1])
    (cond [(zero? next-r) (if (negative? r) (list (- u) (- v)) (list u v))]
          [else (define q (quotient r next-r))
                (loop next-r (- r (* q next-r)) next-u (- u (* q next-u)) next-v (- v (* q next-v)))])))

(define (modular-inverse a modulus)
  (check-positive 'modular-inverse modulus)
  (unless (coprime? a modulus)
    (raise-arguments-error 'modular-inverse "the number and the modulus are not coprime" "number" a "modulus" modulus))
  (modulo (car (euclid a modulus)) modulus))

(define (modular-expt base power modulus)
  (check-integer 'modular-expt power)
  (check-positive 'modular-expt modulus)
  (define factor (if (negative? power) (modular-inverse base modulus) (modulo base modulus)))
  (define times (abs power))
  (for/fold ([result (modulo 1 modulus)]) ([bit (in-range (sub1 (integer-length times)) -1 -1)])
    (modulo (* result result (if (bitwise-bit-set? times bit) factor 1)) modulus)))

(define (solve-chinese remainders moduli)
  (define product (apply * moduli))
  (define (term r m) (* r (quotient product m) (modular-inverse (quotient product m) m)))
  (modulo (apply + (map term remainders moduli)) product))

;; Primes

(define (prime? n) (check-integer 'prime? n) (%prime? (abs n)))
(define (odd-prime? n) (and (prime? n) (odd? n)))

(define (prime-beyond n step) (if (prime? (+ n step)) (+ n step) (prime-beyond (+ n step) step)))
(define (next-prime n) (prime-beyond n 1))
(define (prev-prime n) (prime-beyond n -1))

(define (primes-beyond n count step)
  (check-natural 'next-primes count)
  (for/fold ([primes '()] #:result (reverse primes)) ([_ (in-range count)])
    (cons (prime-beyond (if (null? primes) n (car primes)) step) primes)))
(define (next-primes n count) (primes-beyond n count 1))
(define (prev-primes n count) (primes-beyond n count -1))

(define (nth-prime index)
  (check-natural 'nth-prime index)
  (for/fold ([p 2]) ([_ (in-range index)]) (next-prime p)))

(define (random-prime limit)
  (check 'random-prime (λ (n) (and (exact-integer? n) (> n 2))) "an integer above 2" limit)
  (define candidate (random-natural limit))
  (if (prime? candidate) candidate (random-prime limit)))

;; Factors

;; Trial division finds the factors below this, sooner than Pollard's method would.
(define trial-limit 1000)

(define (prime-factors n)
  (let trial ([n n] [d 2])
    (cond [(= n 1) '()]
          [(> (* d d) n) (list n)]
          [(> d trial-limit) (sort (large-prime-factors n) <)]
          [(divides? d n) (cons d (trial (quotient n d) d))]
          [else (trial n (add1 d))])))

(define (large-prime-factors n)
  (cond [(prime? n) (list n)]
        [else (define d (or (perfect-square n) (pollard-rho n 1)))
              (append (large-prime-factors d) (large-prime-factors (quotient n d)))]))

;; pollard-rho finds a proper divisor of the composite n, from a cycle of x² + c modulo one of its factors.
(define (pollard-rho n c)
  (define (next x) (remainder (+ (* x x) c) n))
  (let walk ([slow (next 2)] [fast (next (next 2))])
    (define d (gcd (- slow fast) n))
    (cond [(= d 1) (walk (next slow) (next (next fast)))]
          [(= d n) (pollard-rho n (add1 c))]
          [else d])))

(define (factorize n)
  (check-natural 'factorize n)
  (for/list ([same (group-by values (prime-factors (max n 1)))]) (list (car same) (length same))))

(define (defactorize factors) (for/product ([factor factors]) (apply expt factor)))
(define (prime-divisors n) (map first (factorize n)))
(define (prime-exponents n) (map second (factorize n)))
(define (prime-omega n) (length (factorize n)))

(define (divisors n)
  (check-integer 'divisors n)
  (for/fold ([found (if (zero? n) '() '(1))] #:result (sort found <)) ([factor (factorize (abs n))])
    (for*/list ([power (add1 (second factor))] [d found]) (* d (expt (first factor) power)))))

(define (divisor-sum n [power 1]) (for/sum ([d (divisors n)]) (expt d power)))
(define (totient n) (for/fold ([count n]) ([p (prime-divisors n)]) (* (quotient count p) (sub1 p))))

(define (moebius-mu n)
  (check-positive 'moebius-mu n)
  (for/product ([power (prime-exponents n)]) (if (= power 1) -1 0)))

;; Roots and powers

;; Newton's method falls toward the root from above, and stops falling when it is there.
(define (integer-root n degree)
  (check-natural 'integer-root n)
  (check-positive 'integer-root degree)
  (let fall ([x (arithmetic-shift 1 (ceiling (/ (integer-length n) degree)))])
    (define lower (and (positive? x) (quotient (+ (* (sub1 degree) x) (quotient n (expt x (sub1 degree)))) degree)))
    (if (and lower (< lower x)) (fall lower) x)))

(define (integer-root/remainder n degree)
  (define root (integer-root n degree))
  (values root (- n (expt root degree))))

(define (perfect-square n)
  (check-natural 'perfect-square n)
  (define root (integer-sqrt n))
  (and (= (* root root) n) root))

(define (perfect-power n)
  (check-natural 'perfect-power n)
  (for/or ([degree (in-range (sub1 (integer-length n)) 1 -1)])
    (define-values (root rest) (integer-root/remainder n degree))
    (and (zero? rest) (list root degree))))

(define (perfect-power? n) (and (perfect-power n) #t))
(define (prime-power n) (match (factorize n) [(list only) only] [_ #f]))
(define (prime-power? n) (and (prime-power n) #t))

(define (max-dividing-power p n)
  (check 'max-dividing-power (λ (p) (> (abs p) 1)) "an integer other than -1, 0 and 1" p)
  (check 'max-dividing-power (negate zero?) "an integer other than 0" n)
  (let loop ([n n] [power 0]) (if (divides? p n) (loop (quotient n p) (add1 power)) power)))

;; Counting

;; product-above multiplies the integers above low, up to high. Halving the range keeps the factors of like size.
(define (product-above low high)
  (define middle (quotient (+ low high) 2))
  (cond [(>= low high) 1]
        [(= middle low) high]
        [else (* (product-above low middle) (product-above middle high))]))

(define (factorial n) (check-natural 'factorial n) (product-above 0 n))

(define (permutations n k)
  (check-natural 'permutations n)
  (check-natural 'permutations k)
  (if (> k n) 0 (product-above (- n k) n)))

(define (binomial n k)
  (check-natural 'binomial n)
  (check-natural 'binomial k)
  (define fewer (min k (- n k)))
  (if (> k n) 0 (quotient (permutations n fewer) (factorial fewer))))

(define (multinomial n ks)
  (if (= n (apply + ks)) (quotient (factorial n) (apply * (map factorial ks))) 0))

(define (fibonacci n)
  (check-natural 'fibonacci n)
  ;; Each step goes from the numbers k and k+1 to those at 2k and 2k+1, or one further.
  (for/fold ([a 0] [b 1] #:result a) ([bit (in-range (sub1 (integer-length n)) -1 -1)])
    (define at-double (* a (- (* 2 b) a)))
    (define after-double (+ (* a a) (* b b)))
    (if (bitwise-bit-set? n bit) (values after-double (+ at-double after-double)) (values at-double after-double))))
