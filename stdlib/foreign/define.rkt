(define ((make-not-available name) . arguments)
  (raise (exn:fail:unsupported (format "~a: implementation not found" name) (current-continuation-marks))))

(define (find-definition lib id c-name type #:wrap [wrap values] #:make-fail [make-fail #f] #:fail [fail #f])
  (wrap (get-ffi-obj c-name lib type (or fail (and make-fail (λ () (make-fail id)))))))

(define-syntax-rule (provide-nothing id) (begin))

;; Each of the next two forms takes one option at a time off its end, and puts it in the place of the default.

(define-syntax read-definer
  (syntax-rules ()
    [(_ name lib make-fail convention export)
     (begin
       (define loaded lib)
       (define-syntax-rule (name id type . options)
         (read-definition (loaded id type export) (convention (symbol->string 'id)) values make-fail #f . options)))]
    [(_ name lib _old convention export #:default-make-fail new . more)
     (read-definer name lib new convention export . more)]
    [(_ name lib make-fail _old export #:make-c-id new . more)
     (read-definer name lib make-fail new export . more)]
    [(_ name lib make-fail convention _old #:provide new . more)
     (read-definer name lib make-fail convention new . more)]))

(define-syntax read-definition
  (syntax-rules ()
    [(_ (lib id type export) c-name wrap make-fail fail)
     (begin
       (define id (find-definition lib 'id c-name type #:wrap wrap #:make-fail make-fail #:fail fail))
       (export id))]
    [(_ what _old wrap make-fail fail #:c-id new . more) (read-definition what 'new wrap make-fail fail . more)]
    [(_ what c-name _old make-fail fail #:wrap new . more) (read-definition what c-name new make-fail fail . more)]
    [(_ what c-name wrap _old fail #:make-fail new . more) (read-definition what c-name wrap new fail . more)]
    [(_ what c-name wrap make-fail _old #:fail new . more) (read-definition what c-name wrap make-fail new . more)]))

(define-syntax-rule (define-ffi-definer name lib . options)
  (read-definer name lib #f values provide-nothing . options))
