;; What the scripts share. They have one program, since each build takes a good part of a second.
(provide (all-defined-out))

(define platform (cvector-ref (clGetPlatformIDs:vector) 0))
(define device (cvector-ref (clGetDeviceIDs:vector platform 'CL_DEVICE_TYPE_ALL) 0))
(define context (clCreateContext #f (vector device)))
(define queue (clCreateCommandQueue context device 'CL_QUEUE_PROFILING_ENABLE))
(define isolated? (equal? (getenv "CLREPL_ISOLATE") "1"))

(define source #<<END
kernel void put(global int *out, int n) { out[get_global_id(0)] = n + get_global_id(0); }
kernel void reverse(global int *x, local int *room) {
  size_t i = get_local_id(0);
  room[i] = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[i] = room[get_local_size(0) - 1 - i];
}
kernel void sample(read_only image2d_t in, sampler_t s, global uint4 *out) { *out = read_imageui(in, s, (int2)(9, 0)); }
END
  )
(define program (build-program context source))
(define (kernel name) (clCreateKernel program name))

(define (buffer-of data) (clCreateBuffer context 'CL_MEM_COPY_HOST_PTR (bytes-length data) data))
(define (int-buffer . items) (clCreateBuffer context 'CL_MEM_COPY_HOST_PTR (* 4 (length items)) (list->s32vector items)))
(define (contents buffer)
  (define out (make-bytes (clGetMemObjectInfo buffer 'CL_MEM_SIZE)))
  (clEnqueueReadBuffer queue buffer 'CL_TRUE 0 (bytes-length out) out (vector))
  out)
(define (ints buffer) (cblock->list (contents buffer) _int (/ (clGetMemObjectInfo buffer 'CL_MEM_SIZE) 4)))

(define rgba (make-cl_image_format 'CL_RGBA 'CL_UNSIGNED_INT8))
(define (image-of width height data) (clCreateImage2D context 'CL_MEM_COPY_HOST_PTR rgba width height 0 data))

(define (status-of event) (clGetEventInfo event 'CL_EVENT_COMMAND_EXECUTION_STATUS))
(define (device-has? key bit) (memq bit (clGetDeviceInfo device key)))

(define-syntax-rule (check-status status expr)
  (check-equal? (with-handlers ([exn:fail:opencl? exn:fail:opencl-status]) expr 'no-error) 'status (format "~s" 'expr)))

;; The expression must fail with a message that has each of the parts.
(define-syntax-rule (check-says expr part ...)
  (let ([message (with-handlers ([exn:fail? exn-message]) expr "no error")])
    (check-true (and (string-contains? message part) ...) (format "~s: ~a" 'expr message))))

(define (eventually done?)
  (for/or ([_ (in-range 6000)]) (sleep 0.01) (done?)))
