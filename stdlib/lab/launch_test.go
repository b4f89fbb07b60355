package lab_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func TestScalarArgumentsAreConvertedOrRefused(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define put (c-kernel "kernel void put(global float *f, global long *n, float a, int b, unsigned int c, char d, ulong e)
	         { f[0] = a; n[0] = b; n[1] = c; n[2] = d; n[3] = e >> 1; }"))
	       (define f (array-zeros 'float 1)) (define n (array-zeros 'long 4))
	       (define (seen . args) (apply put f n args) (append (array->list f) (array->list n)))`)
	p.gives(`(seen 1 -2147483648 4294967295 -128 18446744073709551615)`, "'(1.0 -2147483648 4294967295 -128 9223372036854775807)")
	p.gives(`(seen 1/4 2.0 0 0 0)`, "'(0.25 2 0 0 0)")
	const signature = "signature: put(global float *f, global long *n, float a, int b, uint c, char d, ulong e)"
	p.fails(`(seen 0 1.5 0 0 0)`, "put: parameter b: 1.5 is not a whole number", signature)
	p.fails(`(seen 0 (expt 2 40) 0 0 0)`, "put: parameter b: 1099511627776 is outside the range of int")
	p.fails(`(seen 0 0 -1 0 0)`, "put: parameter c: -1 is outside the range of uint")
	p.fails(`(seen 0 0 0 128 0)`, "parameter d: 128 is outside")
	p.fails(`(seen 0 0 0 0 (expt 2 64))`, "parameter e: 18446744073709551616 is outside")
	p.fails(`(seen 0 1/2 0 0 0)`, "parameter b: 1/2 is not a whole number")
	p.fails(`(seen 0 +nan.0 0 0 0)`, "parameter b: NaN is not a whole number")
	p.fails(`(seen 1e39 0 0 0 0)`, "parameter a: 1e+39 is too large for float")
	p.fails(`(seen "1" 0 0 0 0)`, `parameter a: it takes one float, and got "1"`)
	p.fails(`(seen f 0 0 0 0)`, "parameter a: it takes one float, and got an array of float (1)")
	p.gives(`(with-handlers ([exn:fail:contract? (λ (e) (seen 3 0 0 0 0))]) (seen 0 0.5 0 0 0))`, "'(3.0 0 0 0 0)")
}

func TestPointerArgumentsAndRanges(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSaxpy + `(define x (array-range 'float 4)) (define y (array-zeros 'float 4))`)
	const signature = "signature: saxpy(float a, global const float *x, global float *y)"
	p.fails(`(saxpy 2 (array-zeros 'double 4) y)`, "parameter x: it points to float, and got an array of double (4)", signature)
	p.fails(`(saxpy 2 x (array-zeros 'int 4))`, "parameter y: it points to float", signature)
	p.fails(`(saxpy 2 (array-zeros 'float4 1) y)`, "(array-view a 'float)")
	p.fails(`(saxpy 2 '(1 2 3 4) y)`, "parameter x: it takes an array of float, and got '(1 2 3 4)", signature)
	p.fails(`(saxpy 2 22 y)`, "parameter x: it takes an array of float, and got 22")
	p.fails(`(saxpy 2 x (current-queue))`, "global float *y) takes a buffer")
	p.fails(`(saxpy 2 x)`, "it takes 3 arguments and got 2, so y is missing", signature)
	p.fails(`(saxpy 2 x y y)`, "it takes 3 arguments and got 4", signature)
	p.fails(`(saxpy 2 (array-reshape x '(2 2)) y)`, "give #:global, since the first array has the shape (2 2)")
	p.fails(`(saxpy 2 (array-buffer x) y)`, "give #:global")
	p.fails(`(saxpy 2 x y #:offset 1)`, "give #:global with #:offset")
	for _, size := range []string{"-1", "2.5", "'()", "'(1 1 1 1)", "'(1 . 2)", "'x"} {
		p.fails(`(saxpy 2 x y #:global `+size+`)`, "#:global takes a whole number, or a list of one to three")
	}
	p.fails(`(saxpy 2 x y #:local 3)`, "4 is no multiple of 3")
	p.gives(`(saxpy 2 x y #:global 0) (saxpy 2 (array-zeros 'float 0) y) y`, "[0. 0. 0. 0.]")
	p.gives(`(saxpy 2 x y) y`, "[0. 2. 4. 6.]")
	p.gives(`(saxpy 1 x y #:global #(2) #:local '(2) #:offset 2) y`, "[0. 2. 6. 9.]")
	p.fails(`(array-free! x) (saxpy 2 x y)`, "the array for x was freed")
}

func TestTypedefsVectorsAndLocalMemory(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define k (c-kernel "
	  #if 1
	  typedef float real;
	  #else
	  typedef double real;
	  #endif
	  typedef real amount;
	  typedef uchar3 pixel;
	  typedef half small;
	  kernel __attribute__((reqd_work_group_size(4, 1, 1)))
	  void k(global const pixel *pixels, global real *out, amount a, float3 v, local real *shared, constant small *h, global void *any) {
	    size_t i = get_global_id(0);
	    shared[i] = pixels[i].x * 100 + pixels[i].y * 10 + pixels[i].z;
	    barrier(CLK_LOCAL_MEM_FENCE);
	    out[i] = shared[3 - i];
	    out[4] = a; out[5] = v.x + v.z; out[6] = vload_half(1, h); out[7] = any != 0;
	  }"))
	  (define pixels (array 'uchar3 (make-list 4 '(1 2 3))))
	  (define out (array-zeros 'float 8))
	  (define (call #:out [to out] #:a [a 1.5] #:v [v '(1 2 4)] #:shared [shared (local-memory 'float 4)] #:any [any #f])
	    (k pixels to a v shared (array 'half '(0 0.25)) any)
	    (array->list out))`)
	p.gives(`(call)`, "'(123.0 123.0 123.0 123.0 1.5 5.0 0.25 0.0)")
	p.gives(`(drop (call #:a 1 #:v (f32vector 2.0 0.0 5.0) #:any pixels) 4)`, "'(1.0 7.0 0.25 1.0)")
	p.gives(`(info (array-buffer pixels) 'size)`, "16")
	p.fails(`(call #:out (array-zeros 'double 8))`, "parameter out: it points to float", "global real *out")
	p.fails(`(call #:v '(1 2 3 4))`, "parameter v: float3 is a list of 3 numbers")
	p.fails(`(call #:shared 16)`, "parameter shared: it takes (local-memory type n) of float")
	p.fails(`(call #:shared (local-memory 'int 4))`, "parameter shared: it points to float")
	p.fails(`(call #:shared (local-memory 'float (expt 2 28)))`, "1 GiB of local memory")
}

func TestStructs(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define-device-struct rec ([x uint 2] [y float] [z (uint 3)]))
	  (define k (c-kernel "typedef struct { uint x[2]; float y; uint z[3]; } rec_t;
	    kernel void k(global rec_t *all, rec_t add) {
	      global rec_t *r = all + get_global_id(0);
	      r->x[1] += add.x[0]; r->y += add.y; r->z[2] += add.z[2];
	    }"))
	  (define a (array rec '(((1 2) 3.5 (4 5 6)) ((7 8) 9.5 (10 11 12)))))`)
	p.gives(`(list (info rec 'size) (info 'rec 'offsets) (array-shape a) (eq? (array-type a) rec))`, "'(24 (0 8 12) (2) #t)")
	p.gives(`(k a (rec '(100 0) 1 '(0 0 200))) (array->list a)`, "'(((1 102) 4.5 (4 5 206)) ((7 108) 10.5 (10 11 212)))")
	p.gives(`(array-set! a 0 (hash 'y 1 'x '(2 3) 'z '(4 5 6))) (array-ref a 0)`, "'((2 3) 1.0 (4 5 6))")
	p.gives(`(array-field a 'z)`, "[[  4   5   6]\n [ 10  11 212]]")
	p.fails(`(rec '(1 2) 3)`, "rec: rec is a list of 3 fields")
	p.fails(`(k a '((1 2) 3 (4 5 -6)))`, "parameter add: field z: -6 is outside")
	p.fails(`(k a (make-bytes 20))`, "rec_t has 24 bytes, and the memory has 20")
	p.fails(`(k (array-zeros 'uint 6) (make-bytes 24))`, "it points to rec_t", "define-device-struct")
	for fields, want := range map[string]string{
		"[x uint 2] [y float]":            "rec_t has 24 bytes in the source, and other has 12",
		"[y float] [x uint 2] [z uint 3]": "the field y is at byte 8 of the source's rec_t, and at byte 0 of other",
		"[x uint 2] [y int] [z uint 3]":   "the field y is float in the source's rec_t, and int in other",
		"[p long] [q long] [r long]":      "rec_t is aligned to 4 bytes in the source, and other to 8",
	} {
		p.fails(`(define-device-struct other (`+fields+`)) (k (array-zeros other 1) (make-bytes 24))`, "parameter all: "+want)
	}
	p.gives(`(define-device-struct outer ([tag char] [my-rec rec] [v 'float3]))
	  (define b (array-zeros outer 1))
	  ((c-kernel "kernel void k(global outer *o) { o->my_rec.z[1] = sizeof(outer); o->v.z = 2; }" #:structs outer) b)
	  (list (info outer 'size) (array-ref b 0))`, "'(48 (0 ((0 0) 0.0 (0 48 0)) (0.0 0.0 2.0)))")
	p.fails(`(define-device-struct bad ([x flaot]))`, "define-device-struct: there is no type 'flaot; did you mean 'float?")
	p.fails(`(define-device-struct bad ([x int] [x int]))`, "the fields x and x")
}

func TestViewsAsArguments(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSaxpy + `(define grid (array-range 'float '(2 3))) (define out (array-zeros 'float 6))`)
	p.gives(`(saxpy 1 (array-transpose grid) out #:global 6) out`, "[0. 3. 1. 4. 2. 5.]")
	p.gives(`(saxpy 10 out (array-transpose grid) #:global 6) (array->list grid)`, "'((0.0 11.0 22.0) (33.0 44.0 55.0))")
	// Offsets at which a sub-buffer can start, and at which none can.
	for _, start := range []int{0, 1, 3, 1024} {
		p.gives(fmt.Sprintf(`(let* ([whole (array-range 'float 2000)] [part (array-slice whole %d (+ %[1]d 6))])
		  (saxpy 1 part part)
		  (array-close? whole (for/list ([i 2000]) (if (<= %[1]d i (+ %[1]d 5)) (* 2 i) i))))`, start), "#t")
	}
	p.run(`(define swap (c-kernel "kernel void swap(global int *a, global int *b) { size_t i = get_global_id(0); int t = a[i]; a[i] = b[i]; b[i] = t; }"))
	  (define pairs (array-range 'int '(3 2))) (define flat (array-reshape pairs 6))`)
	p.gives(`(swap (array-slice pairs 0 1 #:axis 1) (array-slice pairs 1 #:axis 1) #:global 3) flat`, "[1 0 3 2 5 4]")
	p.fails(`(swap (array-slice flat 1 4) (array-slice flat 2 5))`, "the arrays for a and b overlap")
}

func TestTheRawAPIMixesIn(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSaxpy + `(define x (array-range 'float 4))
	  (define raw (clCreateBuffer (current-context) 'CL_MEM_COPY_HOST_PTR 16 (f32vector 1.0 1.0 1.0 1.0)))`)
	p.gives(`(saxpy 2 x raw) (buffer->array raw 'float '(2 2))`, "[[1. 3.]\n [5. 7.]]")
	p.gives(`(clEnqueueCopyBuffer (current-queue) raw (array-buffer x) 8 0 8 (vector)) x`, "[5. 7. 2. 3.]")
	p.gives(`(define k (clCreateKernel (info saxpy 'program) "saxpy"))
	  (clSetKernelArg:_cl_float k 0 1.0) (clSetKernelArg:_cl_mem k 1 raw) (clSetKernelArg:_cl_mem k 2 (array-buffer x))
	  (clEnqueueNDRangeKernel (current-queue) k 1 (vector 4) (vector) (vector))
	  x`, "[ 6. 10.  7. 10.]")
	// A buffer that the raw API holds is never given to another array.
	p.gives(`(define kept (let* ([a (array 'float '(9 9 9 9))] [b (array-buffer a)]) (array-free! a) b))
	  (array-zeros 'float 4) (buffer->array kept 'float)`, "[9. 9. 9. 9.]")
	p.fails(`(buffer->array raw 'float 5)`, "needs 20 bytes, and the buffer has 16")
	p.fails(`(array-buffer (array-slice x 1))`, "use array-copy first")
	p.run(`(define foreign (clCreateBuffer (clCreateContext #f (vector (current-device))) 'CL_MEM_READ_WRITE 16 #f))`)
	p.fails(`(saxpy 1 x foreign)`, "another context")
	p.fails(`(buffer->array foreign 'float)`, "another context")
	p.fails(`(clReleaseMemObject raw) (saxpy 2 x raw)`, "released")
	p.gives(`(clFinish (current-queue)) (clReleaseCommandQueue (current-queue)) (array-range 'int 2)`, "[0 1]")
}

func TestImagesAndSamplers(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define k (c-kernel "kernel void k(global float *out, read_only image2d_t image, sampler_t sampler)
	    { int i = get_global_id(0); out[i] = read_imagef(image, sampler, (int2)(i, 0)).y; }"))
	  (define image (clCreateImage2D (current-context) 'CL_MEM_COPY_HOST_PTR (make-cl_image_format 'CL_RGBA 'CL_FLOAT) 2 1 0
	                                 (f32vector 0.0 1.0 0.0 0.0 0.0 2.0 0.0 0.0)))
	  (define sampler (clCreateSampler (current-context) 'CL_FALSE 'CL_ADDRESS_CLAMP_TO_EDGE 'CL_FILTER_NEAREST))
	  (define out (array-zeros 'float 3))`)
	p.gives(`(k out image sampler) out`, "[1. 2. 2.]")
	p.fails(`(k out out sampler)`, "parameter image: it takes an object of the raw API", "signature")
	p.fails(`(k out image 1)`, "parameter sampler")
	p.fails(`(k out sampler image)`, "image) takes an image")
	p.fails(`(k image image sampler #:global 1)`, "out) takes a buffer")
}

func TestSourcesAndTheirMistakes(t *testing.T) {
	p := newPrompt(t)
	p.gives(`(define out (array-zeros 'float 3))
	  ((c-kernel "kernel void a(int n) {} kernel void b(global T *o) { o[0] = 1-N; o[1] = F(2); o[2] = sizeof(S); }" 'b
	     #:define '((T . float) (N . -2) ("F(x)" . "((x) * 0.5f)") (S "\"a b\"")) #:options '("-cl-mad-enable")) out)
	  out`, "[3. 1. 4.]")
	p.fails(`(c-kernel "kernel void a(int n) {} kernel void b(int n) {}")`, "the source has the kernels a, b; name one")
	p.fails(`(c-kernel "kernel void a(int n) {} kernel void b(int n) {}" "c")`, "no kernel c; it has a, b")
	p.gives(`(c-kernel "kernel void step(int length, int dot, int mix) {}" 'step)`, "#<kernel step(int length, int dot, int mix)>")
	p.fails(`(c-kernel "blur.cl")`, "use load-kernel")
	p.fails(`(c-kernel "" #:define '((X . "1\n#error")))`, "must end on its own line")
	p.fails(`(load-kernel "absent.cl")`, "absent.cl", "no such file")
	p.fails("\n(c-kernel \"kernel void k(global int *x) {\n  x[0] = nowhere; }\" #:define '((A . 1)))", "test.clscript:3:10: c-kernel:", "nowhere")
	p.write("k.cl", "#include \"sub/bad.h\"\nkernel void k(void) {}\n")
	p.write("empty.cl", "")
	p.fails(`(load-kernel "empty.cl")`, "empty.cl has no kernel")
	p.write("sub/bad.h", "// fine\nint f(void) { return missing; }\n")
	_, err := p.eval(t.Context(), `(load-kernel "k.cl")`)
	if failure, ok := errors.AsType[*interp.Error](err); !ok {
		t.Fatalf("the error is %v", err)
	} else {
		p.has("k.cl", failure.Report(), "sub/bad.h:2:22: load-kernel:", "return missing;")
	}
}

func TestLoadKernelFollowsEdits(t *testing.T) {
	p := newPrompt(t)
	const kernel = "\ufeff#include \"value.h\"\r\n#include <scale.h>\r\nkernel void k(global int *x) { x[0] = VALUE * SCALE%s; }"
	p.write("my dossié/k.cl", fmt.Sprintf(kernel, ""))
	p.write("my dossié/value.h", "#pragma once\n#define VALUE 1")
	p.write("my dossié/inc lude/scale.h", "#include \"../value.h\"\n#define SCALE 10 // caf\xe9\n")
	p.write("my dossié/script.clscript", `(define (load) (load-kernel "k.cl" #:include "inc lude")) (provide load)`)
	p.run(`(require "my dossié/script.clscript") (define k (load)) (define x (array-zeros 'int 1))`)
	p.gives(`(k x) x`, "[10]")
	p.write("my dossié/value.h", "#pragma once\n#define VALUE 2")
	p.gives(`(k x) x`, "[20]")
	p.write("my dossié/k.cl", fmt.Sprintf(kernel, " +"))
	p.fails(`(k x)`, "my dossié/k.cl:3:")
	p.fails(`(k x)`, "my dossié/k.cl:3:")
	p.write("my dossié/k.cl", fmt.Sprintf(kernel, " + 1"))
	p.gives(`((load) x) x`, "[21]")
	p.gives(`(array-set! x 0 0) (k x) x`, "[21]")
}

func TestALaunchAllocatesNothing(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSaxpy + `(define x (array-zeros 'float 4)) (define (launch n) (for ([i n]) (saxpy i x x #:global '(4))) (finish))`)
	count := func(code string) float64 { return testing.AllocsPerRun(2, func() { p.run(code) }) }
	if extra := count("(launch 1001)") - count("(launch 1)"); extra > 100 && !cl.Runtime(p.in).Isolated() {
		t.Errorf("1,000 launches made %v allocations", extra)
	}
}

func BenchmarkLaunch(b *testing.B) {
	p := newPrompt(b)
	p.run(defineSaxpy + `(define x (array-zeros 'float 64)) (define y (array-zeros 'float 64))
	  (define (launch n) (for ([i (in-range 0 n 100)]) (for ([j (in-range 50)]) (saxpy 0.5 x y) (saxpy -0.5 y x)) (finish)))
	  (launch 1)`)
	b.ResetTimer()
	p.run(fmt.Sprintf("(launch %d)", b.N))
}

func TestAStructMayHaveTheNameOfAFunction(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define-device-struct step ([length float] [step int]))
		(define walk (c-kernel "kernel void walk(global step *all, step one) { all[0].length = all[0].step + one.length; }"
		                       #:structs (list step)))
		(define all (array step '((1.0 2))))`)
	p.gives(`(walk all (step 0.5 0)) (array->list all)`, "'((2.5 2))")
}
