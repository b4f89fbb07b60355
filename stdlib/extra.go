package stdlib

import "github.com/clrepl/clrepl/interp"

// The small libraries that are all Lisp.

const baseExtraSource = `
(define (show-log text . values) (eprintf "~a\n" (if (null? values) text (apply format text values))))
(define-syntax-rule (log-fatal text v ...) (show-log text v ...))
(define-syntax-rule (log-error text v ...) (show-log text v ...))
(define-syntax-rule (log-warning text v ...) (when #f (show-log text v ...)))
(define-syntax-rule (log-info text v ...) (log-warning text v ...))
(define-syntax-rule (log-debug text v ...) (log-warning text v ...))
(struct weak-box (content))
(define (make-weak-box v) (weak-box v))
(define (weak-box-value b [gone #f]) (weak-box-content b))`

func baseExtraBuiltins() []interp.Builtin {
	builtins := []interp.Builtin{
		lisp("(make-weak-box v) -> weak-box", "Makes a box that cannot change. Unlike Racket's, it keeps v alive.", "(make-weak-box 1) => #<weak-box>"),
		lisp("(weak-box-value b [gone])", "What the weak box holds.", "(weak-box-value (make-weak-box 1)) => 1"),
		lisp("(weak-box? v) -> boolean", "Tells whether v is a weak box.", "(weak-box? (box 1)) => #f"),
	}
	logged := func(name, doc, printed string) {
		builtins = append(builtins, lisp("("+name+" text v ...)", doc,
			"(with-output-to-string (λ () (parameterize ([current-error-port (current-output-port)]) ("+name+` "n is ~a" 1)))) => `+printed))
	}
	for _, name := range []string{"log-fatal", "log-error"} {
		logged(name, "Prints a line on the error port, formatted if there are values.", `"n is 1\n"`)
	}
	for _, name := range []string{"log-warning", "log-info", "log-debug"} {
		logged(name, "Evaluates and prints nothing, as at Racket's default level of logging.", `""`)
	}
	return builtins
}

const dictSource = `
(define (dict-ref! dict key default)
  (unless (dict-has-key? dict key) (dict-set! dict key (if (procedure? default) (default) default)))
  (dict-ref dict key))
(define (in-twos who items)
  (when (odd? (length items)) (raise-arguments-error who "key does not have a value" "key" (last items)))
  (in-slice 2 items))
(define (dict-set* dict . items) (for/fold ([dict dict]) ([entry (in-twos 'dict-set* items)]) (apply dict-set dict entry)))
(define (dict-set*! dict . items) (for ([entry (in-twos 'dict-set*! items)]) (apply dict-set! dict entry)))`

func dictBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(dict-ref! dict key default)", "Like hash-ref!, for what dict-set! takes.", "(dict-ref! (make-hash) 'a 1) => 1"),
		lisp("(dict-set* dict key-and-value ...) -> dict", "Like dict-set, for each key and the value after it.", "(dict-set* '() 'a 1 'b 2) => '((a . 1) (b . 2))"),
		lisp("(dict-set*! dict key-and-value ...) -> void", "Like dict-set!, for each key and the value after it.", "(let ([v (vector 0 0)]) (dict-set*! v 0 'a 1 'b) v) => '#(a b)"),
	}
}

const contractSource = `
(define predicate/c (-> any/c boolean?))
(define (char-in low high) (flat-named-contract (list 'char-in low high) (λ (v) (and (char? v) (char<=? low v high)))))
(define-syntax-rule (recursive-contract expr option ...)
  (let ([whole (delay (flat-named-contract 'expr expr))])
    (flat-named-contract '(recursive-contract expr option ...) (λ (v) ((force whole) v)))))`

func contractBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("predicate/c", "Short for (-> any/c boolean?).", "(define/contract none? predicate/c not) (none? 1) => #f"),
		lisp("(char-in low high) -> contract", "Accepts characters from low to high, both included.", `((char-in #\a #\f) #\g) => #f`),
		lisp("(recursive-contract expr option ...)", "The flat contract that expr gives when it is first needed, so that it can mention itself.",
			"(define chain/c (or/c #f (box/c (recursive-contract chain/c #:flat)))) (chain/c (box (box 1))) => #f"),
	}
}

const structSource = `
(define (struct->list v #:on-opaque [on-opaque 'error])
  (define hidden (gensym))
  (define fields (if (struct? v) (cdr (vector->list (struct->vector v hidden))) (list hidden)))
  (cond [(or (eq? on-opaque 'skip) (not (memq hidden fields))) (remq* (list hidden) fields)]
        [(eq? on-opaque 'return-false) #f]
        [else (raise-type-error 'struct->list "non-opaque struct" v)]))
(define ((make-constructor-style-printer name-of fields-of) v out mode)
  (fprintf out (if (eqv? mode 0) "(~a" "#<~a:") (name-of v))
  (for ([field (fields-of v)])
    (write-string " " out)
    (case mode [(#t) (write field out)] [(#f) (display field out)] [else (print field out mode)]))
  (write-string (if (eqv? mode 0) ")" ">") out)
  (void))`

func structBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(struct->list v [#:on-opaque what]) -> list", "Lists the fields of a transparent struct. For another, what is 'error, 'return-false or 'skip.",
			"(struct point (x y) #:transparent) (struct->list (point 1 2)) => '(1 2)"),
		lisp("(make-constructor-style-printer name-of fields-of) -> procedure", "Makes a write-proc that prints an instance as a call of its constructor.",
			`(struct tag (text) #:property prop:custom-write (make-constructor-style-printer (λ (t) 'tag) (λ (t) (list (tag-text t))))) (~v (tag 'a)) => "(tag 'a)"`),
	}
}

const exnSource = `(define (exn->string e) (if (exn? e) (format "~a\n" (exn-message e)) (format "~s\n" e)))`

func exnBuiltins() []interp.Builtin {
	return []interp.Builtin{lisp("(exn->string e) -> string", "The message of an exception, as a line.", `(with-handlers ([void exn->string]) (error "no")) => "no\n"`)}
}

const blockSource = `
(define-syntax block
  (syntax-rules (define define-values)
    [(_) (void)]
    [(_ form ... (define . rest)) (let () form ... (define . rest) (void))]
    [(_ form ... (define-values . rest)) (let () form ... (define-values . rest) (void))]
    [(_ form ...) (let () form ...)]))`

func blockBuiltins() []interp.Builtin {
	return []interp.Builtin{lisp("(block form ...)", "Evaluates definitions and expressions in a scope of their own.", "(block (define x 2) (* x x)) => 4")}
}

const randomSource = `
(define (elements-of who sequence least)
  (define elements (for/vector ([element sequence]) element))
  (when (< (vector-length elements) least) (raise-argument-error who (format "a sequence of at least ~a" least) sequence))
  elements)
(define (random-ref sequence [generator (current-pseudo-random-generator)])
  (define elements (if (and (vector? sequence) (positive? (vector-length sequence))) sequence (elements-of 'random-ref sequence 1)))
  (vector-ref elements (random (vector-length elements) generator)))
(define (random-sample sequence n [generator (current-pseudo-random-generator)] #:replacement? [again? #t])
  (define elements (elements-of 'random-sample sequence (if again? (min n 1) n)))
  (for/list ([i (in-range n)])
    (cond [again? (random-ref elements generator)]
          [else (define j (random i (vector-length elements) generator))
                (begin0 (vector-ref elements j) (vector-set! elements j (vector-ref elements i)))])))`

func randomBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(random-ref sequence [generator])", "One element, at random.", "(random-ref '(a a)) => 'a"),
		lisp("(random-sample sequence n [generator] [#:replacement? again?]) -> list", "n elements at random. Unless again? is #f, one may be drawn twice.",
			"(sort (random-sample '(1 2 3) 3 #:replacement? #f) <) => '(1 2 3)"),
	}
}
