package lab_test

import (
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
)

const defineStep = defineSaxpy + `(define-kernel (shift [a (array float)] [by float])
    (array-set! a (global-id 0) (+ (array-ref a (global-id 0)) by)))
  (define x (array-range 'float 4)) (define y (array-zeros 'float 4))`

func TestReplay(t *testing.T) {
	for _, options := range []opencl.Options{{}, {Isolate: true}} {
		p := newPromptWith(t, options)
		p.gives(defineStep+`(define replay (record-launches (saxpy 3 x y) (saxpy -1 x y) (shift y 1))) y`, "[0. 0. 0. 0.]")
		p.gives(`(replay) (replay 0) (saxpy 1 x y) (replay 2) (array->list y)`, "'(3.0 10.0 17.0 24.0)")
	}
	p := newPrompt(t)
	p.gives(defineStep+`((record-launches (saxpy 3 x y) (saxpy -2 x y)) 1001) (array->list y)`, "'(0.0 1001.0 2002.0 3003.0)")

	// Views that are copied, temporaries, fills and uploads are all repeated. The temporaries stay the recording's own.
	p.run(`(define grid (array-zeros 'float '(4 2))) (define column (array-reshape (array-slice grid 1 2 #:axis 1) '(4 1)))
	  (define replay (record-launches (array-set! y 1) (array-set! y 0 5) (saxpy 1 (array-map + x y) column #:global 4)))
	  (define others (for/list ([i 4]) (array-zeros 'float 4)))`)
	p.gives(`((record-launches (replay 2)) 2) (list (array->list column) (map array-sum others))`,
		"'(((20.0) (8.0) (12.0) (16.0)) (0.0 0.0 0.0 0.0))")

	p.fails(`(record-launches (saxpy 1 x y) (array-ref y 0))`, "array-ref: an array cannot be read while launches are recorded")
	p.fails(`(record-launches (array-sum y))`, "cannot be read while")
	p.fails(`(record-launches (saxpy 1 x))`, "y is missing")
	p.fails(`(let ([b (array-buffer y)] [q (current-queue)])
	  (record-launches (clEnqueueReadBuffer q b 'CL_TRUE 0 4 (make-bytes 4) (vector))))`, "raw API cannot be recorded")
	p.fails(`(replay -1)`, "replay: contract violation")
	p.fails(`(array-free! x) (replay 1)`, "replay: an array that the recorded launches use was freed")
}

func TestReplayAfterTheDriverIsLost(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Isolate: true})
	p.run(defineStep + `(define replay (record-launches (saxpy 1 x y)))
	  (define crash (c-kernel "kernel void k(global float *x) { x[1L << 44] = 1; }"))`)
	p.fails(`(crash x) (finish)`, "k")
	p.fails(`(replay 1)`, "replay: ", "lost")
	p.gives(`(array-set! x 2) (array-set! y 0) (replay 2) y`, "[4. 4. 4. 4.]")
}

func TestAReplayHasFindings(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Check: true})
	p.gives(defineStep+`((record-launches (saxpy 1 x y) (shift y 1)) 2) y`, "[2. 4. 6. 8.]")
	p.fails(`((record-launches (shift y 1 #:global 5)))`, "shift", "by work-item (4)")
}

func TestDescribeLaunch(t *testing.T) {
	p := newPrompt(t)
	p.run(defineStep + `(define (arguments d . keys) (for/list ([a (hash-ref d 'arguments)]) (map (λ (key) (hash-ref a key #f)) keys)))
	  (define d (describe-launch saxpy +inf.0 x y #:local 2))`)
	p.gives(`(list (jsexpr? d) (hash-ref d 'global) (hash-ref d 'local) (hash-ref d 'offset) (array-sum y))`, "'(#t (4) (2) null 0.0)")
	p.gives(`(arguments d 'name 'kind 'value 'shape)`, `'(("a" "value" "+inf.0" #f) ("x" "array" #f (4)) ("y" "array" #f (4)))`)
	// The description of a Lisp kernel is enough to launch it as OpenCL C.
	p.gives(`(define lisp (describe-launch shift y 2))
	  (apply (c-kernel (hash-ref lisp 'source) (hash-ref lisp 'name) #:options (hash-ref lisp 'options))
	         (for/list ([a (arguments lisp 'kind 'value)]) (if (equal? (car a) "array") y (cadr a)))
	         #:global (hash-ref lisp 'global))
	  y`, "[2. 2. 2. 2.]")
	p.fails(`(describe-launch saxpy 1 x)`, "y is missing")
	p.fails(`(describe-launch car 1)`, "describe-launch: contract violation")
}
