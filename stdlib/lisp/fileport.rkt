(define (with-input-from-file path thunk #:mode [mode 'binary])
  (call-with-input-file* path (λ (in) (parameterize ([current-input-port in]) (thunk))) #:mode mode))

(define (with-output-to-file path thunk #:mode [mode 'binary] #:exists [exists 'error] #:permissions [permissions #o666])
  ;; Opening may empty the file, so a mistake must be found first.
  (unless (and (procedure? thunk) (procedure-arity-includes? thunk 0))
    (raise-argument-error 'with-output-to-file "(procedure-arity-includes/c 0)" thunk))
  (call-with-output-file* path (λ (out) (parameterize ([current-output-port out]) (thunk)))
                          #:mode mode #:exists exists #:permissions permissions))

(define (in-directory [folder #f] [enter? (λ (path) #t)])
  (define (walk paths found)
    (for/fold ([found found]) ([path (in-list paths)])
      (if (and (directory-exists? path) (enter? (path->complete-path path)))
          (walk (directory-list path #:build? #t) (cons path found))
          (cons path found))))
  (in-list (reverse (walk (if folder (directory-list folder #:build? #t) (directory-list)) '()))))
