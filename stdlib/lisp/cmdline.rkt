;; A section is a keyword's name with its flags or its lines of help.
(struct section (kind items))
(struct flag (names parameters help handler))

(define-syntax command-line
  (syntax-rules ()
    [(_ #:program program #:argv argv clause ...) (sections (program argv) () clause ...)]
    [(_ #:program program clause ...) (command-line #:program program #:argv (current-command-line-arguments) clause ...)]
    [(_ #:argv argv clause ...) (command-line #:program (file-name-from-path (find-system-path 'run-file)) #:argv argv clause ...)]
    [(_ clause ...) (command-line #:argv (current-command-line-arguments) clause ...)]))

;; The sections so far are in reverse, each as (kind item ...).
(define-syntax sections
  (syntax-rules ()
    [(_ context done) (sections context done #:args () (void))]
    [(_ (program argv) ((kind item ...) ...) #:args formals body0 body ...)
     (parse program argv (reverse (list (section 'kind (list item ...)) ...)) 'formals (λ formals body0 body ...))]
    [(_ context done #:once-each more ...) (sections context ((once-each) . done) more ...)]
    [(_ context done #:once-any more ...) (sections context ((once-any) . done) more ...)]
    [(_ context done #:multi more ...) (sections context ((multi) . done) more ...)]
    [(_ context done #:final more ...) (sections context ((final) . done) more ...)]
    [(_ context done #:usage-help more ...) (sections context ((usage-help) . done) more ...)]
    [(_ context done #:help-labels more ...) (sections context ((help-labels) . done) more ...)]
    [(_ context done #:ps more ...) (sections context ((ps) . done) more ...)]
    [(_ context ((kind item ...) . done) (names . spec) more ...)
     (sections context ((kind item ... (parse-flag names () . spec)) . done) more ...)]
    [(_ context ((kind item ...) . done) line more ...) (sections context ((kind item ... 'line) . done) more ...)]
    [(_ context () other more ...) (misplaced 'other)]))

(define (misplaced form)
  (error 'command-line "expected a flag after #:once-each, #:once-any, #:multi or #:final, a line of help, or #:args and a body\n  at: ~s" form))

;; Identifiers name the flag's arguments, up to its help.
(define-syntax parse-flag
  (syntax-rules (=>)
    [(_ names () => handler help)
     (let ([text help]) (make-flag 'names (cdr text) (car text) handler))]
    [(_ names (id ...) (line ...) body0 body ...)
     (make-flag 'names '(id ...) (list line ...) (λ (name id ...) body0 body ...))]
    [(_ names (id ...) next body0 body ...)
     (if-identifier next (parse-flag names (id ... next) body0 body ...) (parse-flag names (id ...) (next) body0 body ...))]
    [(_ names (id ...) other ...) (error 'command-line "a flag needs a line of help and a body\n  flag: ~s" 'names)]))

;; As a pattern, an identifier matches anything and a string only itself.
(define-syntax-rule (if-identifier x then otherwise)
  (let-syntax ([choose (syntax-rules () [(_ x yes no) yes] [(_ other yes no) no])])
    (choose anything then otherwise)))

(define (listed v) (if (list? v) v (list v)))

(define (make-flag names parameters help handler)
  (for ([name (in-list (listed names))])
    (unless (and (string? name) (switch? name) (or (long? name) (= (string-length name) 2)) (not (member name '("--" "++" "-h" "--help"))))
      (error 'command-line "a flag is one character after - or +, or a word after -- or ++, and not -h or --help\n  flag: ~s" name)))
  (flag (listed names) parameters (listed help) handler))

(define (switch? word)
  (and (> (string-length word) 1)
       (memv (string-ref word 0) '(#\- #\+))
       (not (for/and ([c (in-string word 1)]) (or (char<=? #\0 c #\9) (char=? c #\.))))))

(define (long? word) (char=? (string-ref word 0) (string-ref word 1)))

(define (flags? s) (memq (section-kind s) '(once-each once-any multi final)))

(define (plural n) (if (= n 1) "" "s"))

(define (parse program argv all formals finish)
  (define (refuse pattern . vs) (raise-user-error (format "~a: ~a" program (apply format pattern vs))))
  (define owners (make-hash))
  (for* ([s (in-list all)] [f (in-list (section-items s))])
    (unless (if (flags? s) (flag? f) (string? f)) (misplaced f))
    (for ([name (in-list (if (flag? f) (flag-names f) '()))])
      (when (hash-ref owners name #f) (error 'command-line "flag declared twice: ~a" name))
      (hash-set! owners name (cons s f))))
  (define used (make-hasheq))
  (define (use-once! owner names)
    (when (hash-ref used owner #f)
      (if (null? (cdr names))
          (refuse "the ~a option can only be specified once" (car names))
          (refuse "only one instance of one option from ~a is allowed" names)))
    (hash-set! used owner #t))
  (define ended? #f)
  ;; Runs one flag, and gives the words that it leaves.
  (define (run name words)
    (define owner (hash-ref owners name #f))
    (cond
      [(equal? name "--") (set! ended? #t) words]
      [(member name '("-h" "--help")) (show-help program all formals) (exit 0)]
      [(not owner) (refuse "unknown switch: ~a" name)]
      [else
       (define-values (s f) (values (car owner) (cdr owner)))
       (case (section-kind s)
         [(once-each) (use-once! f (flag-names f))]
         [(once-any) (use-once! s (apply append (map flag-names (section-items s))))]
         [(final) (set! ended? #t)])
       (define-values (wanted given) (values (length (flag-parameters f)) (length words)))
       (when (< given wanted)
         (refuse "the ~s option needs ~a argument~a, but ~a~a provided" name wanted (plural wanted) (if (zero? given) "" "only ") given))
       (apply (flag-handler f) name (for/list ([word (in-list words)] [i (in-range wanted)]) word))
       (list-tail words wanted)]))
  (define words (if (vector? argv) (vector->list argv) argv))
  (unless (and (list? words) (andmap string? words))
    (raise-argument-error 'command-line "(or/c (vectorof string?) (listof string?))" argv))
  (define operands
    (let loop ([words words])
      (cond
        [(or ended? (null? words) (not (switch? (car words)))) words]
        [(long? (car words)) (loop (run (car words) (cdr words)))]
        [else (loop (for/fold ([left (cdr words)]) ([letter (in-string (car words) 1)])
                      (run (string (string-ref (car words) 0) letter) left)))])))
  (define given (length operands))
  (unless (procedure-arity-includes? finish given)
    (refuse "expects~a on the command line, given ~a argument~a~a"
            (cond
              [(null? formals) " no arguments"]
              [(and (pair? formals) (symbol? (car formals)) (null? (cdr formals))) (string-append " 1" (synopsis formals))]
              [else (synopsis formals)])
            given (plural given) (if (null? operands) "" (string-join operands #:before-first ": " #:after-last " "))))
  (apply finish operands))

(define (synopsis formals)
  (cond
    [(null? formals) ""]
    [(symbol? formals) (format " [<~a>] ..." formals)]
    [(pair? (car formals)) (format " [<~a>]~a" (caar formals) (synopsis (cdr formals)))]
    [else (format " <~a>~a" (car formals) (synopsis (cdr formals)))]))

(define (show-help program all formals)
  (define (items-of kind) (apply append (for/list ([s (in-list all)] #:when (eq? (section-kind s) kind)) (section-items s))))
  (define (exclusive? s) (and (eq? (section-kind s) 'once-any) (> (length (section-items s)) 1)))
  (define (repeatable? s) (memq (section-kind s) '(multi final)))
  (define (show margin lines) (for ([line (in-list lines)]) (printf "~a~a\n" margin line)))
  (define (flag-lines f)
    (define arguments (apply string-append (for/list ([id (in-list (flag-parameters f))]) (format " <~a>" id))))
    (cons (string-join (for/list ([name (in-list (flag-names f))]) (string-append name arguments)) ", ")
          (for/list ([line (in-list (flag-help f))]) (format "   ~a" line))))
  (printf "usage: ~a [ <option> ... ]~a\n" program (synopsis formals))
  (show "  " (items-of 'usage-help))
  (printf "\n<option> is one of\n\n")
  (for ([s (in-list all)])
    (cond
      [(exclusive? s)
       (define lines (apply append (map flag-lines (section-items s))))
       (for ([line (in-list lines)] [n (in-naturals 1)])
         (printf "~a ~a\n" (cond [(= n 1) "/"] [(= n (length lines)) "\\"] [else "|"]) line))]
      [(flags? s)
       (for ([lines (in-list (map flag-lines (section-items s)))])
         (show (if (repeatable? s) "* " "  ") (list (car lines)))
         (show "  " (cdr lines)))]
      [(eq? (section-kind s) 'help-labels) (show " " (section-items s))]))
  (show "  " '("--help, -h" "   Show this help" "--" "   Do not treat any remaining argument as a switch (at this level)"))
  (define legend
    (append (if (ormap repeatable? all) '("*   Asterisks indicate options allowed multiple times.") '())
            (if (ormap exclusive? all) '("/|\\ Brackets indicate mutually exclusive options.") '())))
  (unless (null? legend) (newline) (show " " legend))
  (newline)
  (show " " '("Multiple single-letter switches can be combined after" "one `-`. For example, `-h-` is the same as `-h --`."))
  (show " " (items-of 'ps)))
