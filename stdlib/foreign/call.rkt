;; Libraries and their symbols

(struct library (file)) ; The file is "" for the process itself.

(define (ffi-lib? v) (library? v))
(define (ffi-lib-name lib) (and (non-empty-string? (library-file lib)) (string->path (library-file lib))))

(define (text-of who name)
  (define text
    (cond [(string? name) name]
          [(symbol? name) (symbol->string name)]
          [(path? name) (path->string name)]
          [(bytes? name) (bytes->string/utf-8 name)]
          [else #f]))
  (unless (and (non-empty-string? text) (not (string-contains? text "\0")))
    (raise-argument-error who "a name that is not empty and has no NUL" name))
  text)

(define (raise-not-found who message)
  (raise (exn:fail:filesystem (format "~a: ~a" who message) (current-continuation-marks))))

(define (ffi-lib name [versions '("")] #:fail [fail #f] #:global? [global? #f])
  (cond [(not name) (library "")]
        [else
         (define text (text-of 'ffi-lib name))
         ;; The system searches for a bare name. A path is the script's, which has a current directory of its own.
         (define base (if (string-contains? text "/") (path->string (path->complete-path text)) text))
         (define files
           (append (for/list ([version (if (list? versions) versions (list versions))])
                     (%library-file base (or version "")))
                   (list base)))
         (let try ([files files] [problems '()])
           (define outcome (and (pair? files) (%c-symbol %c-grant (car files) "" global?)))
           (cond [(string? outcome) (try (cdr files) (cons outcome problems))]
                 [outcome (library (car files))]
                 [fail (fail)]
                 [else (define lines (cons "could not load foreign library" (reverse problems)))
                       (raise-not-found 'ffi-lib (string-join lines "\n  "))]))]))

;; with-symbol calls found with the address of a symbol, or else fail.
(define (with-symbol who name lib fail found)
  (define file (library-file (if (library? lib) lib (ffi-lib lib))))
  (define outcome (%c-symbol %c-grant file (text-of who name) #f))
  (cond [(not (string? outcome)) (found outcome)]
        [fail (fail)]
        [else (raise-not-found who
                               (format "could not find export from foreign library\n  name: ~a\n  ~a" name outcome))]))

(define (ffi-obj-ref name lib [fail #f]) (with-symbol 'ffi-obj-ref name lib fail values))
(define (function-ptr pointer type) (cast pointer _pointer type))

(define (get-ffi-obj name lib type [fail #f])
  (unless (ctype? type) (raise-argument-error 'get-ffi-obj "ctype?" type))
  (with-symbol 'get-ffi-obj name lib fail
               (λ (at) (if (%function-type? type) (function-ptr at type) (ptr-ref at type)))))

(define (set-ffi-obj! name lib type v) (with-symbol 'set-ffi-obj! name lib #f (λ (at) (ptr-set! at type v))))

;; Functions

(define-syntax-rule (_fun part ...) (%fun part ...))

(define (_cprocedure types result #:save-errno [errno #f] #:varargs-after [fixed #f] #:wrapper [wrap #f])
  (%function-type types result fixed errno (or wrap values)))

(define _fpointer %_fpointer)
(define saved-errno %saved-errno)

;; Strings and pointers

;; text-type makes a type of values that pass ok?, and are a char* to C. #f is NULL.
(define (text-type who expected ok? ->bytes bytes->)
  (make-ctype _pointer
              (λ (v) (cond [(not v) #f] [(ok? v) (->bytes v)] [else (raise-argument-error who expected v)]))
              (λ (pointer) (and pointer (bytes-> (%c-string pointer))))))

;; C would take a NUL for the end of the text, and lose the rest.
(define (whole-string? v) (and (string? v) (not (string-contains? v "\0"))))
(define (decode data) (bytes->string/utf-8 data #\uFFFD))

(define _bytes (text-type '_bytes "(or/c bytes? #f)" bytes? values values))
(define _bytes/nul-terminated _bytes)
(define _string (text-type '_string "a string with no NUL, or #f" whole-string? string->bytes/utf-8 decode))
(define _string/utf-8 _string)
(define _symbol
  (text-type '_symbol "symbol?" symbol? (compose1 string->bytes/utf-8 symbol->string) (compose1 string->symbol decode)))
(define _path
  (text-type '_path "(or/c path-string? #f)" path-string?
             (compose1 string->bytes/utf-8 path->string path->complete-path) (compose1 string->path decode)))

(define (_cpointer/null tag) _pointer)

(define (_cpointer tag)
  (define (not-null pointer) (or pointer (raise-arguments-error '_cpointer "the pointer is NULL" "tag" tag)))
  (make-ctype _pointer not-null not-null))

(define (vector-type expected ok?)
  (make-ctype %_memory
              (λ (v) (if (or (not v) (ok? v)) v (raise-argument-error 'ffi-call (symbol->string expected) v)))
              (λ (pointer) (error 'ffi-call "a pointer from C has no length, so it cannot become a vector"))))

(define _cvector (vector-type 'cvector? cvector?))
