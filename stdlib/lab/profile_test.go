package lab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProfile(t *testing.T) {
	p := newPrompt(t)
	p.run(defineSpin + `(define product (c-kernel "kernel void product(int n, global const float *a, global float *c) {
	    int x = get_global_id(0), y = get_global_id(1);
	    if (x >= n) return;
	    float sum = 0;
	    for (int k = 0; k < n; k++) sum += a[y * n + k] * a[x * n + k];
	    c[y * n + x] = sum; }"))
	  (define a (array-zeros 'float 4096)) (define c (array-zeros 'float 4096)) (define buffer (array-buffer c))
	  (define (row name) (findf (λ (r) (equal? (hash-ref r 'name) name)) rows))
	  (define (fields name . keys) (for/list ([key keys]) (hash-ref (row name) key)))
	  (define raw (clCreateKernel (info spin 'program) "spin"))
	  (clSetKernelArg:_cl_mem raw 0 (array-buffer state)) (clSetKernelArg:_cl_int raw 1 10)
	  (define (launch-raw queue) (clEnqueueNDRangeKernel queue raw 1 (vector 1) (vector) (vector)))`)
	p.prints(`(define rows (profile (for ([i 3]) (product 64 a c #:global '(64 64) #:local '(16 1)))
	    (launch-raw (current-queue))
	    (clEnqueueReadBuffer (current-queue) buffer 'CL_TRUE 0 100 (make-bytes 100) (vector))))`,
		"profile: wall ", "of the peak", `neighbouring work-items read "a" at places 256 bytes apart`, "counted by following", "Verdict: ")
	// Each of 3 * 4096 work-items reads 128 floats, writes one, and does 64 multiply-adds.
	p.gives(`(fields "product" 'calls 'bytes 'flops)`, "'(3 6340608 1572864)")
	p.gives(`(list (fields "spin" 'calls) (fields "ReadBuffer" 'calls 'bytes))`, "'((1) (1 100))")
	p.gives(`(for/and ([r rows]) (positive? (hash-ref r 'device-ms)))`, "#t")
	p.has("the peaks", p.read(filepath.Join(os.Getenv("XDG_STATE_HOME"), "clrepl", "peaks.json")), `"version": 1`, `"flops"`)

	p.prints(`(define-kernel (symmetrize [from (array float 2)] [to (array float 2)])
	    (define along (array-ref from (global-id 1) (global-id 0)))
	    (define across (array-ref from (global-id 0) (global-id 1)))
	    (array-set! to (global-id 1) (global-id 0) (+ along across)))
	  (profile (symmetrize (array-reshape a '(64 64)) (array-reshape c '(64 64)) #:global '(64 64)))`,
		"symmetrize: ", `at test.clscript:3:`, `read "from" at places 256 bytes apart`)

	p.prints(`(profile (+ 1 2))`, "cannot tell, as nothing was queued")
	p.prints(`(set! rows (profile (launch-raw (clCreateCommandQueue (current-context) (current-device) '()))))`, "no profiling")
	p.gives(`(fields "spin" 'device-ms 'bound)`, "'(#f unknown)")
	p.fails(`(profile (spin state))`, "turns is missing")

	// Rusticl's binary holds SPIR-V, which none of the tools reads.
	if p.run(`(info (info (current-device) 'platform) 'name)`) == `"rusticl"` {
		p.fails(`(kernel-assembly product)`, "cannot be shown")
	} else if text := p.run(`(kernel-assembly product)`); !strings.Contains(text, "product") || strings.Contains(text, "int x =") {
		t.Errorf("the assembly is %.200s", text)
	}
	p.gives(`(for/and ([fact '(registers spill-bytes)]) (natural? (or (info product fact) 0)))`, "#t")

	t.Setenv("PATH", "")
	if p.run(`(info product 'registers)`) == "#f" { // NVIDIA's driver needs no Clang.
		p.prints(`(profile (product 64 a c #:global '(64 64) #:local '(16 1)))`,
			"the sizes of its buffers", "clang is not installed")
	}
}
