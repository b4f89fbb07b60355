;; Samples are any sequence, and their weights another of the same length, or #f. Exact samples give exact results.

;; weighted gives the samples and their weights as two lists.
(define (weighted who samples weights)
  (define xs (sequence->list samples))
  (define ws (if weights (sequence->list weights) (map (λ (x) 1) xs)))
  (unless (= (length xs) (length ws))
    (raise-arguments-error who "the samples and the weights differ in length" "samples" samples "weights" weights))
  (unless (andmap (λ (w) (and (real? w) (>= w 0))) ws)
    (raise-argument-error who "(sequence/c (>=/c 0))" weights))
  (values xs ws))

;; Moments

(define (average xs ws)
  (define total (sum ws))
  (if (zero? total) +nan.0 (/ (sum (map * xs ws)) total)))

(define (moment power centre xs ws) (average (map (λ (x) (expt (- x centre) power)) xs) ws))

;; correct gives the estimate for a population, from the figure for a sample of more than `fewest`.
;; A bias of #t takes the total weight as the sample's size, and a number is that size.
(define (correct figure bias ws fewest estimate)
  (define n (if (real? bias) bias (sum ws)))
  (cond [(not bias) figure]
        [(<= n fewest) +nan.0]
        [else (estimate figure n)]))

(define (correct-variance figure bias ws) (correct figure bias ws 1 (λ (v n) (* v (/ n (- n 1))))))

(define (correct-skewness figure bias ws)
  (correct figure bias ws 2 (λ (g n) (exact->inexact (* g (/ (sqrt (* n (- n 1))) (- n 2)))))))

;; This is Racket's correction, although it is the one for excess kurtosis, and Racket's kurtosis is not that.
(define (correct-kurtosis figure bias ws)
  (correct figure bias ws 3 (λ (g n) (* (+ (* (+ n 1) g) 6) (/ (- n 1) (* (- n 2) (- n 3)))))))

(define (skewness-of second third) (if (zero? second) +nan.0 (exact->inexact (/ third (expt second 3/2)))))
(define (kurtosis-of second fourth) (if (zero? second) +nan.0 (/ fourth (sqr second))))

(define (mean samples [weights #f])
  (define-values (xs ws) (weighted 'mean samples weights))
  (average xs ws))

;; define-moment defines a figure around the mean, and the same around a mean that is known.
(define-syntax-rule (define-moment (name name/mean centre xs ws bias) body)
  (begin
    (define (name/mean centre samples [weights #f] #:bias [bias #f])
      (define-values (xs ws) (weighted 'name/mean samples weights))
      body)
    (define (name samples [weights #f] #:bias [bias #f])
      (define-values (xs ws) (weighted 'name samples weights))
      (define centre (average xs ws))
      body)))

(define-moment (variance variance/mean centre xs ws bias) (correct-variance (moment 2 centre xs ws) bias ws))
(define-moment (stddev stddev/mean centre xs ws bias) (sqrt (variance/mean centre xs ws #:bias bias)))
(define-moment (skewness skewness/mean centre xs ws bias)
  (correct-skewness (skewness-of (moment 2 centre xs ws) (moment 3 centre xs ws)) bias ws))
(define-moment (kurtosis kurtosis/mean centre xs ws bias)
  (correct-kurtosis (kurtosis-of (moment 2 centre xs ws) (moment 4 centre xs ws)) bias ws))

(define (covariance/means x-centre y-centre x-samples y-samples [weights #f] #:bias [bias #f])
  (define-values (xs ws) (weighted 'covariance x-samples weights))
  (define ys (sequence->list y-samples))
  (unless (= (length xs) (length ys))
    (raise-arguments-error 'covariance "the sequences differ in length" "first" x-samples "second" y-samples))
  (correct-variance (average (map (λ (x y) (* (- x x-centre) (- y y-centre))) xs ys) ws) bias ws))

;; listed gives each sequence as a list, since some can be gone through only once. It leaves #f as it is.
(define (listed . sequences) (apply values (map (λ (s) (and s (sequence->list s))) sequences)))

(define (covariance x-samples y-samples [given-weights #f] #:bias [bias #f])
  (define-values (xs ys weights) (listed x-samples y-samples given-weights))
  (covariance/means (mean xs weights) (mean ys weights) xs ys weights #:bias bias))

(define (correlation/means x-centre y-centre x-samples y-samples [given-weights #f] #:bias [bias #f])
  (define-values (xs ys weights) (listed x-samples y-samples given-weights))
  (define spread (* (stddev/mean x-centre xs weights #:bias bias) (stddev/mean y-centre ys weights #:bias bias)))
  (define together (covariance/means x-centre y-centre xs ys weights #:bias bias))
  (if (zero? spread) +nan.0 (/ together spread)))

(define (correlation x-samples y-samples [given-weights #f] #:bias [bias #f])
  (define-values (xs ys weights) (listed x-samples y-samples given-weights))
  (correlation/means (mean xs weights) (mean ys weights) xs ys weights #:bias bias))

;; Running statistics are floats. m2, m3 and m4 are the weighted sums of those powers of the distances from the mean.

(struct statistics (min max count centre m2 m3 m4) #:transparent)

(define empty-statistics (statistics +inf.0 -inf.0 0.0 0.0 0.0 0.0 0.0))

;; The update is Pébay's, for joining two sets of samples, of which the second has one element.
(define (update-statistics s sample [weight 1.0])
  (unless (and (real? weight) (>= weight 0)) (raise-argument-error 'update-statistics "(>=/c 0)" weight))
  (match-define (statistics low high before centre m2 m3 m4) s)
  (define x (real->double-flonum sample))
  (define w (real->double-flonum weight))
  (define n (+ before w))
  (define step (/ (- x centre) n))
  (define gain (* (- x centre) step before w))
  (if (zero? w)
      s
      (statistics (min low x) (max high x) n (+ centre (* step w))
                  (+ m2 gain)
                  (+ m3 (* gain step (- before w)) (* -3 step w m2))
                  (+ m4 (* gain step step (+ (sqr before) (* -1 before w) (sqr w))) (* 6 (sqr (* step w)) m2)
                     (* -4 step w m3)))))

(define (update-statistics* s samples [weights #f])
  (define-values (xs ws) (weighted 'update-statistics* samples weights))
  (foldl (λ (x w s) (update-statistics s x w)) s xs ws))

(define (per-sample s total) (/ (total s) (statistics-count s)))
(define (statistics-range s) (if (zero? (statistics-count s)) +nan.0 (- (statistics-max s) (statistics-min s))))
(define (statistics-mean s) (if (zero? (statistics-count s)) +nan.0 (statistics-centre s)))
(define (statistics-variance s #:bias [bias #f])
  (correct-variance (per-sample s statistics-m2) bias (list (statistics-count s))))
(define (statistics-stddev s #:bias [bias #f]) (sqrt (statistics-variance s #:bias bias)))
(define (statistics-skewness s #:bias [bias #f])
  (correct-skewness (skewness-of (per-sample s statistics-m2) (per-sample s statistics-m3))
                    bias (list (statistics-count s))))
(define (statistics-kurtosis s #:bias [bias #f])
  (correct-kurtosis (kurtosis-of (per-sample s statistics-m2) (per-sample s statistics-m4))
                    bias (list (statistics-count s))))

;; Order

(define (sort-samples less? samples [weights 'none])
  (cond [(eq? weights 'none) (sort (sequence->list samples) less?)]
        [else (define-values (xs ws) (weighted 'sort-samples samples weights))
              (define pairs (sort (map cons xs ws) less? #:key car))
              (values (map car pairs) (map cdr pairs))]))

(define (quantile p less? samples [weights #f])
  (unless (and (real? p) (<= 0 p 1)) (raise-argument-error 'quantile "(real-in 0 1)" p))
  (define-values (xs ws) (sort-samples less? samples weights))
  (when (null? xs) (raise-argument-error 'quantile "a sequence that is not empty" samples))
  (define total (sum ws))
  (when (zero? total) (raise-argument-error 'quantile "weights with a positive sum" weights))
  (let loop ([xs xs] [ws ws] [left (* p total)])
    (if (or (<= left (car ws)) (null? (cdr xs)))
        (car xs)
        (loop (cdr xs) (cdr ws) (- left (car ws))))))

(define (median less? samples [weights #f]) (quantile 1/2 less? samples weights))

(define (absdev/median centre samples [weights #f])
  (define-values (xs ws) (weighted 'absdev samples weights))
  (average (map (λ (x) (abs (- x centre))) xs) ws))

(define (absdev samples [weights #f])
  (define-values (xs ws) (weighted 'absdev samples weights))
  (absdev/median (median < xs ws) xs ws))

;; Counting

(define (samples->hash samples [weights #f])
  (define-values (xs ws) (weighted 'samples->hash samples weights))
  (define totals (make-hash))
  (for ([x (in-list xs)] [w (in-list ws)]) (hash-update! totals x (λ (total) (+ total w)) 0))
  totals)

(define (count-samples samples [weights #f])
  (define xs (sequence->list samples))
  (define totals (samples->hash xs weights))
  (define distinct (remove-duplicates xs))
  (values distinct (map (λ (x) (hash-ref totals x)) distinct)))

(struct sample-bin (min max values weights) #:transparent)

(define (sample-bin-total bin)
  (if (sample-bin-weights bin) (sum (sample-bin-weights bin)) (length (sample-bin-values bin))))

;; A bin holds what is above its lower bound, up to its upper one. Samples beyond the bounds get a bin at either end.
(define (bin-samples bounds at-most? samples [weights #f])
  (define (less? a b) (not (at-most? b a)))
  (define-values (xs ws) (sort-samples less? samples weights))
  (define (bin low high pairs) (sample-bin low high (map car pairs) (and weights (map cdr pairs))))
  (let loop ([low (and (pair? xs) (car xs))] [bounds (sort-samples less? bounds)] [pairs (map cons xs ws)] [first? #t])
    (cond [(null? bounds) (if (null? pairs) '() (list (bin low (car (last pairs)) pairs)))]
          [else (define-values (inside above) (splitf-at pairs (λ (pair) (at-most? (car pair) (car bounds)))))
                (define later (loop (car bounds) (cdr bounds) above #f))
                (if (and first? (null? inside)) later (cons (bin low (car bounds) inside) later))])))

;; Monte Carlo estimates

(define (mc-variance samples [weights #f])
  (define-values (xs ws) (weighted 'mc-variance samples weights))
  (define centre (average xs ws))
  (/ (average (map (λ (x w) (* w (sqr (- x centre)))) xs ws) ws) (sum ws)))

(define (mc-stddev samples [weights #f]) (sqrt (mc-variance samples weights)))
(define ((indicator holds?) v) (if (holds? v) 1 0))
(define (mc-probability holds? samples [weights #f]) (mean (sequence-map (indicator holds?) samples) weights))
