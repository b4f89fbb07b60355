(define json-null (make-parameter 'null))

(define (parse who in null)
  (define-values (v problem) (%read-json in null make-immutable-hasheq string->number))
  (if problem (raise (exn:fail:read (format "~a: ~a" who problem) (current-continuation-marks) '())) v))

(define (read-json [in (current-input-port)] #:null [null (json-null)])
  (unless (input-port? in) (raise-argument-error 'read-json "input-port?" in))
  (parse 'read-json in null))

(define (string->jsexpr s #:null [null (json-null)])
  (unless (string? s) (raise-argument-error 'string->jsexpr "string?" s))
  (parse 'string->jsexpr (open-input-string s) null))

(define (bytes->jsexpr b #:null [null (json-null)])
  (unless (bytes? b) (raise-argument-error 'bytes->jsexpr "bytes?" b))
  (parse 'bytes->jsexpr (open-input-bytes b) null))

(define (jsexpr? v #:null [null (json-null)])
  (bytes? (%json-bytes v null #f #f)))

(define (indentation who indent)
  (cond [(not indent) #f]
        [(eqv? indent #\tab) "\t"]
        [(byte? indent) (make-string indent #\space)]
        [else (raise-argument-error who "(or/c #f #\\tab (integer-in 0 255))" indent)]))

(define (render who v null encode indent)
  (unless (memq encode '(control all)) (raise-argument-error who "(or/c 'control 'all)" encode))
  (define text (%json-bytes v null (eq? encode 'all) (indentation who indent)))
  (if (bytes? text)
      text
      (raise (exn:fail:contract (format "~a: expected argument of type <~a>; given: ~e" who (car text) (cdr text))
                                (current-continuation-marks)))))

(define (write-json v [out (current-output-port)] #:null [null (json-null)] #:encode [encode 'control]
                    #:indent [indent #f])
  (unless (output-port? out) (raise-argument-error 'write-json "output-port?" out))
  (void (write-bytes (render 'write-json v null encode indent) out)))

(define (jsexpr->bytes v #:null [null (json-null)] #:encode [encode 'control] #:indent [indent #f])
  (render 'jsexpr->bytes v null encode indent))

(define (jsexpr->string v #:null [null (json-null)] #:encode [encode 'control] #:indent [indent #f])
  (bytes->string/utf-8 (render 'jsexpr->string v null encode indent)))
