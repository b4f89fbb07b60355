package lab_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

func TestEveryTypeGoesThereAndBack(t *testing.T) {
	p := newPrompt(t)
	for _, typ := range dtype.Builtins() {
		p.gives(fmt.Sprintf(`(let* ([a (array-range '%s 7)] [data (array->list a)])
		    (list (array-type a) (equal? (map inexact->exact (flatten data)) (range %d))
		          (equal? (array->list (array '%[1]s data)) data) (andmap zero? (flatten (array->list (array-zeros '%[1]s 7))))))`,
			typ, 7*typ.Len), fmt.Sprintf("'(%s #t #t #t)", typ))
	}
	p.gives(`(array->list (array 'ulong '(0 18446744073709551615)))`, "'(0 18446744073709551615)")
	p.gives(`(array->list (array 'long '(-9223372036854775808)))`, "'(-9223372036854775808)")
}

func TestMakingArrays(t *testing.T) {
	p := newPrompt(t)
	for code, want := range map[string]string{
		`(array 'int (vector '(1 2) (vector 3 4)))`:                                             "[[1 2]\n [3 4]]",
		`(array 'uchar #"abcd" #:shape '(2 2))`:                                                 "[[ 97  98]\n [ 99 100]]",
		`(array 'ushort (bytes 1 0 0 1))`:                                                       "[  1 256]",
		`(array 'float (f64vector 1.5 2.5))`:                                                    "[1.5 2.5]",
		`(array 'float (flvector 1.5))`:                                                         "[1.5]",
		`(array-shape (array 'float2 (f32vector 1.0 2.0)))`:                                     "'(1)",
		`(array->list (array 'int 5))`:                                                          "5",
		`(array->list (array 'uchar3 (bytes 1 2 3 4 5 6)))`:                                     "'((1 2 3) (4 5 6))",
		`(array-ref (array 'uchar3 (apply bytes (range 12)) #:shape 4) 1)`:                      "'(3 4 5)",
		`(array-ref (array 'uchar3 (apply bytes (range 12)) #:shape 3) 1)`:                      "'(4 5 6)",
		`(array 'float '())`:                                                                    "[]",
		`(array->list (array-copy (array-zeros 'int '(2 0))))`:                                  "'(() ())",
		`(array-shape (array-transpose (array-random 'int '(0 3))))`:                            "'(3 0)",
		`(array-buffer (array-range 'int 0))`:                                                   "#f",
		`(array-range 'int 2000)`:                                                               "[   0    1    2 ... 1997 1998 1999]",
		`(array-shape (array-view (array-zeros 'uchar '(2 3 4)) 'uchar4))`:                      "'(2 3)",
		`(let ([a (array-zeros 'int '(2 2))]) (array-set! a 1 7) a)`:                            "[[0 0]\n [7 7]]",
		`(let ([a (array-zeros 'int '(2 2))]) (array-set! a 0 '(1 2)) a)`:                       "[[1 2]\n [0 0]]",
		`(let ([a (array-range 'int 4)]) (array-set! (array-slice a 1) (array-slice a 0 3)) a)`: "[0 0 1 2]",
	} {
		p.gives(code, want)
	}
	for code, want := range map[string]string{
		`(array 'int '((1 2) (3)))`:                                 "the rows differ in length: the first has 2 items, and at (1) is '(3)",
		`(array 'int '((1 2) (3 x)))`:                               "at (1 1): 'x is not a number",
		`(array 'uchar '(256))`:                                     "at (0): 256 is outside the range of uchar",
		`(array 'float3 '((1 2)))`:                                  "float3 is a list of 3 numbers",
		`(array 'int #"abcde")`:                                     "5 bytes are no whole number of int",
		`(array 'float32 '(1))`:                                     "did you mean 'float?",
		`(array 'int '(1 2 3) #:shape '(2 2))`:                      "3 elements, and the shape (2 2) has 4",
		`(array 'uchar3 (make-bytes 12))`:                           "may be 4 packed triples, or 3 of uchar3 with their padding",
		`(let ([v (vector 1)]) (vector-set! v 0 v) (array 'int v))`: "at most 32 dimensions",
		`(array-zeros 'int -1)`:                                     "natural",
		`(array-zeros 'int (list (expt 2 40) (expt 2 40)))`:         "limit of 1 PiB",
		`(array-zeros 'int (expt 2 40))`:                            "the device's limit for one object",
		`(array-range 'uchar 257)`:                                  "256 is outside the range of uchar",
		`(array-ref (array-range 'int '(2 3)) 1 3)`:                 "the index (1 3) is out of range for the shape (2 3)",
		`(array-ref (array-range 'int 3) -1)`:                       "out of range",
		`(array-ref (array-range 'int 3) 0 0)`:                      "more parts than the shape",
		`(array-set! (array-range 'int 3) 0 0.5)`:                   "not a whole number",
		`(array-set! (array-range 'int '(2 3)) 0 '(1 2))`:           "the value has the shape (2), and its place has (3)",
		`(array-slice (array-range 'int 3) 2 4)`:                    "the slice from 2 to 4 is out of range",
		`(array-reshape (array-range 'int 3) '(2 2))`:               "has 4 elements",
		`(array-transpose (array-range 'int '(2 2)) '(0 0))`:        "each dimension",
		`(array-view (array-range 'int 3) 'int2)`:                   "no whole number of int2",
		`(let* ([a (array-range 'int 3)] [v (array-slice a 1)]) (array-free! a) (array-free! a) (array->list v))`: "the array was freed",
	} {
		p.fails(code, want)
	}
}

func TestRandomArrays(t *testing.T) {
	p := newPrompt(t)
	for _, typ := range []string{"half", "float", "double"} {
		p.gives(`(let ([all (array->list (array-random '`+typ+` 20000 #:seed 3))])
		  (list (andmap (λ (x) (and (<= 0 x) (< x 1))) all) (< 0.49 (/ (apply + all) 20000) 0.51)))`, "'(#t #t)")
	}
	p.gives(`(length (remove-duplicates (array->list (array-random 'uchar 9000 #:seed 1))))`, "256")
	// SplitMix64 from the state 0, as in its reference implementation.
	p.gives(`(number->string (array-ref (array-random 'ulong 1 #:seed 0) 0) 16)`, `"e220a8397b1dcdaf"`)
	p.gives(`(array-close? (array-random 'int 9 #:seed 1) (array-random 'int 9 #:seed 2))`, "#f")
	p.gives(`(array-close? (array-slice (array-random 'int3 300000 #:seed 1) 0 200000) (array-random 'int3 200000 #:seed 1))`, "#t")
	p.gives(`(array-close? (array-random 'int 9) (array-random 'int 9))`, "#f")
}

// A model lists the places in its first array of a view's elements.
type model struct {
	shape  dtype.Shape
	places []int
}

func (m model) remap(shape dtype.Shape, from func(index dtype.Shape) dtype.Shape) model {
	next := model{shape: shape}
	for i := range shape.Len() {
		flat := 0
		for axis, at := range from(shape.Index(i)) {
			flat = flat*m.shape[axis] + at
		}
		next.places = append(next.places, m.places[flat])
	}
	return next
}

func TestRandomViewsMatchAModel(t *testing.T) {
	p, random := newPrompt(t), rand.New(rand.NewPCG(7, 7))
	list := func(numbers []int) string { return "'" + dtype.Shape(numbers).String() }
	for range 150 {
		m := model{shape: dtype.Shape{1 + random.IntN(5), 1 + random.IntN(5), 1 + random.IntN(5)}}
		for i := range m.shape.Len() {
			m.places = append(m.places, i)
		}
		whole, view := slices.Clone(m.places), "a"
		start := fmt.Sprintf("(define a (array-range 'int %s))", list(m.shape))
		for range 3 {
			shape, axis, axes := slices.Clone(m.shape), random.IntN(3), random.Perm(3)
			if random.IntN(2) == 0 {
				from := random.IntN(shape[axis])
				shape[axis] = 1 + random.IntN(shape[axis]-from)
				view = fmt.Sprintf("(array-slice %s %d %d #:axis %d)", view, from, from+shape[axis], axis)
				m = m.remap(shape, func(index dtype.Shape) dtype.Shape { index[axis] += from; return index })
				continue
			}
			view = fmt.Sprintf("(array-transpose %s %s)", view, list(axes))
			m = m.remap(dtype.Shape{shape[axes[0]], shape[axes[1]], shape[axes[2]]}, func(index dtype.Shape) dtype.Shape {
				return dtype.Shape{index[slices.Index(axes, 0)], index[slices.Index(axes, 1)], index[slices.Index(axes, 2)]}
			})
		}
		last := len(m.places) - 1
		p.gives(start+"(flatten (array->list "+view+"))", list(m.places))
		p.gives("(apply array-ref "+view+" "+list(m.shape.Index(last))+")", fmt.Sprint(m.places[last]))
		for i, place := range m.places {
			whole[place] = 1000 + i
		}
		p.gives(fmt.Sprintf("(array-upload! %s (list->s32vector (range 1000 %d))) (flatten (array->list a))", view, 1001+last), list(whole))
	}
}

func TestHostMemory(t *testing.T) {
	p := newPrompt(t)
	// Large enough to be staged on a GPU, and no multiple of any piece.
	p.run(`(define n 9000001) (define a (array-range 'int n)) (define b (array-zeros 'int n))`)
	for _, memory := range []string{"(pinned-memory 'int n)", "(make-s32vector n)"} {
		p.gives(`(let ([host `+memory+`]) (array-set! b 0) (array-download! a host) (array-upload! b host)
		  (list (s32vector-ref host 0) (s32vector-ref host 4500000) (s32vector-ref host (- n 1)) (array-close? a b)))`, "'(0 4500000 9000000 #t)")
	}
	p.gives(`(f32vector->list (pinned-memory 'float2 1))`, "'(0.0 0.0)")
	p.fails(`(array-upload! a (make-s32vector 4))`, "the memory has 16 bytes, and the array of int (9000001) has 36000004")
	p.fails(`(array-upload! (array-zeros 'int 1) (f32vector 1.0))`, "the memory holds float, and the array int")
	p.fails(`(array-download! (array-zeros 'int 1) #"abcd")`, "read-only")
	p.fails(`(let ([block (malloc 4 'raw)]) (free block) (array-download! (array-zeros 'int 1) block))`, "freed")
}

func TestPinnedMemoryIsSafeAfterClose(t *testing.T) {
	p := newPrompt(t)
	v, err := p.in.Eval(t.Context(), "pinned", `(pinned-memory 'uchar 100000)`)
	if err = errors.Join(err, p.in.Close()); err != nil {
		t.Fatal(err)
	}
	// On a CPU it is ordinary memory, which stays.
	if memory, err := v.Memory(); err == nil && memory.Bytes[99999] != 0 || err != nil && !strings.Contains(err.Error(), "closed") {
		t.Errorf("the error is %v", err)
	}
}

func TestAnArrayPast2GiB(t *testing.T) {
	p := newPrompt(t)
	if p.run(`(define n (+ (expt 2 29) 1001)) (< (info (current-device) 'max-mem-alloc-size) (* 4 n))`) == "#t" {
		p.fails(`(array-zeros 'float n)`, "the device's limit for one object")
		return
	}
	p.run(`(define a (array-zeros 'float n)) (array-set! a (- n 1) 5)` + defineSaxpy)
	p.gives(`(saxpy 2 (array-range 'float 4) (array-slice a (- n 5) (- n 1))) a`, "[0. 0. 0. ... 4. 6. 5.]")
	p.gives(`(saxpy 1 a a #:global 4 #:offset (- n 4)) (array->list (array-slice a (- n 4)))`, "'(4.0 8.0 12.0 10.0)")
	p.gives(`(array->list (array-ref (array-transpose (array-reshape (array-slice a 1) '(2 268435956))) 268435955))`, "'(0.0 10.0)")
}

func TestBuffersArePooled(t *testing.T) {
	var log strings.Builder
	p := newPromptWith(t, logged(&log))
	created := func(code string) int {
		log.Reset()
		p.run(code)
		return strings.Count(log.String(), "clCreateBuffer")
	}
	if n := created(`(for ([i 100]) (array-free! (array-random 'int 1000)))`); n != 1 {
		t.Errorf("100 arrays that were freed made %d buffers", n)
	}
	p.gives(`(array-close? (array-zeros 'float 1000) 0)`, "#t")
	// A GPU may hold a sixteenth of its memory as garbage, so the loop drops several times that.
	p.run(`(define on-gpu? (member "CL_DEVICE_TYPE_GPU" (info (current-device) 'type)))
	       (define turns (+ 60 (if on-gpu? (quotient (info (current-device) 'global-mem-size) (* 4 16000000)) 0)))`)
	n := created(`(define kept (array-range 'int 4000000)) (for ([i turns]) (array-zeros 'int 4000000))`)
	if p.run(fmt.Sprintf("(<= %d (/ turns 3))", n)) != "#t" {
		t.Errorf("%s arrays that were dropped made %d buffers", p.run("turns"), n)
	}
	p.gives(`(array-ref kept 3999999)`, "3999999")
	// The last one may still be in a register of the machine.
	p.gives(`(<= 1 (count (λ (o) (eqv? (hash-ref (info o) 'size #f) 16000000)) (live-objects)) 2)`, "#t")
}

func TestPrintingFetchesOnlyWhatItShows(t *testing.T) {
	var trace strings.Builder
	p := newPromptWith(t, traced(&trace))
	p.run(`(array-transpose (array-zeros 'int '(1000 1000)))`)
	total := 0
	for _, e := range closeTrace(p, &trace) {
		if e.Name == "ReadBuffer" {
			total += e.Args.Bytes
		}
	}
	if total != 36*4 {
		t.Errorf("36 ints are shown, and %d bytes were read", total)
	}
}

func TestDevices(t *testing.T) {
	p := newPrompt(t)
	p.gives(`(let ([all (info (current-device))])
	  (list (equal? (hash-ref all 'name) (info (current-device) 'CL_DEVICE_NAME)) (positive? (hash-ref all 'max-compute-units))
	        (hash-ref all 'available) (length (hash-ref all 'max-work-item-sizes)) (string? (car (hash-ref all 'extensions)))
	        (string-prefix? (info (hash-ref all 'platform) 'version) "OpenCL")))`, "'(#t #t #t 3 #t #t)")
	p.fails(`(info (current-device) 'max-compute-unit)`, "did you mean 'max-compute-units?")
	p.fails(`(use-device! "no such thing")`, "CL_DEVICE_NOT_FOUND", "the devices are")
	p.fails(`(with-device 1.5 1)`, "with-device: contract violation")
	if device := os.Getenv("CLREPL_DEVICE"); device != "" && device != "cpu" {
		return // only a CPU can be split in two
	}
	p.run(defineSaxpy + `(define whole (current-device))
	  (define part (cvector-ref (clCreateSubDevices whole (vector CL_DEVICE_PARTITION_EQUALLY 1 0)) 0))
	  (define here (array-range 'float 4))
	  (define there (with-device part (array-range 'float 4)))`)
	p.gives(`(with-handlers ([void void]) (with-device part (error 'stop))) (eq? (current-device) whole)`, "#t")
	p.gives(`(saxpy 1 there there) (list (eq? (info there 'device) part) (array->list there))`, "'(#t (0.0 2.0 4.0 6.0))")
	p.fails(`(saxpy 1 here there)`, "the array for y is on", "array-copy")
	p.gives(`(saxpy 1 (array-copy there #:device whole) here) here`, "[0. 3. 6. 9.]")
	p.gives(`(use-device! part) (eq? (info (current-queue) 'device) part)`, "#t")
}
