(define (file->lines path #:mode [mode 'binary] #:line-mode [line-mode 'any])
  (call-with-input-file* path (λ (in) (port->lines in #:line-mode line-mode)) #:mode mode))

(define (file->bytes-lines path #:mode [mode 'binary] #:line-mode [line-mode 'any])
  (call-with-input-file* path (λ (in) (port->bytes-lines in #:line-mode line-mode)) #:mode mode))

(define (file->value path #:mode [mode 'binary])
  (call-with-input-file* path read #:mode mode))

(define (file->list path [read-one read] #:mode [mode 'binary])
  (call-with-input-file* path (λ (in) (port->list read-one in)) #:mode mode))

;; A file that is to be replaced stays whole until the new one is.
(define (%write-whole-file path writer mode exists)
  (if (and (eq? exists 'replace) (memq mode '(binary text)) (file-exists? path))
      (call-with-atomic-output-file path (λ (out temporary) (writer out)))
      (call-with-output-file* path writer #:mode mode #:exists exists)))

(define (display-to-file v path #:mode [mode 'binary] #:exists [exists 'error])
  (%write-whole-file path (λ (out) (display v out)) mode exists))

(define (write-to-file v path #:mode [mode 'binary] #:exists [exists 'error])
  (%write-whole-file path (λ (out) (write v out)) mode exists))

(define (display-lines-to-file items path #:separator [separator "\n"] #:mode [mode 'binary] #:exists [exists 'error])
  (unless (list? items) (raise-argument-error 'display-lines-to-file "list?" items))
  (%write-whole-file path (λ (out) (display-lines items out #:separator separator)) mode exists))

(define (copy-directory/files from to)
  (cond
    [(directory-exists? from)
     (define names (directory-list from))
     (when (string-prefix? (path->string (simple-form-path to)) (path->string (path->directory-path (simple-form-path from))))
       (error 'copy-directory/files "cannot copy a folder into itself\n  from: ~a\n  to: ~a" from to))
     (make-directory to)
     (for ([name (in-list names)])
       (copy-directory/files (build-path from name) (build-path to name)))]
    [else (copy-file from to)]))

(define (fold-files visit initial [start #f] [follow-links? #t])
  (let walk ([paths (if start (list (build-path start)) (directory-list))] [result initial])
    (for/fold ([result result]) ([path (in-list paths)])
      (define kind
        (cond
          [(and (eq? (file-or-directory-type path #t) 'link) (not follow-links?)) 'link]
          [(directory-exists? path) 'dir]
          [else 'file]))
      (define-values (next enter?) (call-with-values (λ () (visit path kind result)) (λ (next [enter? #t]) (values next enter?))))
      (if (and enter? (eq? kind 'dir)) (walk (directory-list path #:build? #t) next) next))))

(define (find-files wanted? [start #f] #:follow-links? [follow-links? #f])
  (reverse (fold-files (λ (path kind found) (if (wanted? path) (cons path found) found)) '() start follow-links?)))
