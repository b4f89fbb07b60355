#lang racket/base
(require ffi/unsafe ffi/unsafe/define ffi/unsafe/define/conventions ffi/vector ffi/cvector)
(define-syntax-rule (refused? e ...) (list (with-handlers ([exn:fail? (λ (x) 'refused)]) e) ...))
(define-ffi-definer define-c (ffi-lib #f) #:make-c-id convention:hyphen->underscore)
(define-ffi-definer define-m (ffi-lib "libm" '("99" "6")) #:default-make-fail make-not-available)

(define-m powf (_fun _float _float -> _float))
(define-m frexp (_fun _double [exponent : (_ptr o _int)] -> [fraction : _double] -> (list fraction exponent)))
(define-m cube (_fun _double [_double = 3.0] -> _double) #:c-id pow #:wrap (λ (f) (λ (x) (list (f x)))))
(define-m absent (_fun -> _int))
(define-c toupper (_fun _int -> _uint8))
(define-c llabs (_fun _int64 -> _int64))
(list (powf 2.0 0.5) (frexp 48.0) (cube 2.0) (toupper 97) (llabs (- 1 (expt 2 63))))

(define-c strtol (_fun _string [_pointer = #f] [_int = 10] -> [n : _long] -> (list n)))
(define-c strchr (_fun _pointer _int -> _string))
(define-c strerror (_fun _int -> _string))
(define-c getenv (_fun _symbol -> _bytes))
(define-c strcpy (_fun _bytes _string -> _string))
(define text (malloc 4 'raw))
(memcpy text #"abc\0" 4)
(list (strtol "42 km") (strchr text 98) (strchr text 122) (strerror 2) (strcpy (make-bytes 4) "abc") (getenv 'no-such-variable))

(define-c snprintf (_fun #:varargs-after 3 [out : (_bytes o 32)] [_size = 32] _string _double _int _string
                         -> [n : _int] -> (subbytes out 0 n)))
(define-c close (_fun #:save-errno 'posix _int -> _int))
(list (snprintf "%.2f %d %s" 2.5 -7 "é") (close -1) (saved-errno))

(define-c copy-ints (_fun [to : (_vector o _int n)] [from : (_list i _int)] [n : _? = (length from)] [_size = (* 4 n)]
                          -> _pointer -> to) #:c-id memcpy)
(define-c fill (_fun (v byte) :: [v : (_vector io _uint16 3)] [byte : _int] [_size = 3] -> _void -> v) #:c-id memset)
(define-c fill-box (_fun (_box _int16) _int [_size = 2] -> _void) #:c-id memset)
(define-c copy-floats (_fun _f32vector _cvector _size -> _void) #:c-id memcpy)
(list (copy-ints '(1 2 3)) (fill (vector 0 0 7) 1) (let ([b (box 0)]) (fill-box b 255) b)
      (let ([v (make-f32vector 2)]) (copy-floats v (cvector _float 1.5 2.5) 8) (f32vector->list v)))

(define-cstruct _division ([quotient _long] [remainder _long]))
(define-cstruct _address ([bits _uint32]))
(define-cstruct _tm ([second _int] [minute _int] [hour _int] [day _int] [month _int] [year _int] [weekday _int]
                     [yearday _int] [summer _int] [offset _long] [zone _string]))
(define-c ldiv (_fun _long _long -> _division))
(define-c inet-ntoa (_fun _address -> _string))
(define-c gmtime (_fun (_ptr i _long) -> _tm-pointer))
(define-c gmtime-r (_fun (_ptr i _long) [out : (_ptr o _tm)] -> _pointer -> out))
(list (division->list (ldiv 17 5)) (inet-ntoa (make-address #x04030201)) (tm->list (gmtime 86400)) (tm-zone (gmtime-r 0)))

(define-c allocate (_fun _size -> (_cpointer 'block)) #:c-id malloc)
(define-c release (_fun (_cpointer 'block) -> _void) #:c-id free)
(let ([block (allocate 8)]) (ptr-set! block _int 1 5) (begin0 (ptr-ref (ptr-add block 4) _int) (release block)))
((cast (ffi-obj-ref "abs" #f) _pointer (_fun _int -> _int)) -4)

(refused? (absent) (ffi-lib "libabsent") (get-ffi-obj "absent" #f _int) (powf "2" 1.0) (powf 1.0) (strtol 5) (release #f)
          (copy-ints '(1.5)) (get-ffi-obj "absent" #f _int (λ () 'fallback)))
