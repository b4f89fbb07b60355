package cl

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// plausible gives Lisp for likely arguments, by a word of a parameter's name or type. The first match holds.
var plausible = [][2]string{
	{"waits", "'() event (list event)"},
	{"cl_bool", "#t #f"},
	{"cl_mem_flags", "'() 'CL_MEM_COPY_HOST_PTR 'CL_MEM_USE_HOST_PTR 'CL_MEM_READ_ONLY 'CL_MEM_HOST_NO_ACCESS 7"},
	{"flags", "1 2 3 4 0"},
	{"cl_mem_object_type", "'CL_MEM_OBJECT_IMAGE2D 'CL_MEM_OBJECT_BUFFER 'CL_MEM_OBJECT_PIPE"},
	{"cl_buffer_create_type", "'CL_BUFFER_CREATE_TYPE_REGION"},
	{"origin", "'(0) '(1) #(0)"},
	{"region", "'(1) '(2) (list 0 4) (list 2 2)"},
	{"pitch", "0 0 8 64 3"},
	{"properties", "#f '(0) 2 '(CL_QUEUE_SIZE 1) '(1 2) '(CL_DEVICE_PARTITION_BY_COUNTS 1) '(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN 1)"},
	{"offset", "0 0 4 128"},
	{"platform", "#f"}, {"device", "device"}, {"context", "context"}, {"queue", "queue"}, {"sampler", "sampler"},
	{"program", "program unbuilt"}, {"kernel", "kernel"}, {"event", "event"}, {"block", "block"}, {"buffer", "buffer"}, {"image", "image"},
	{"memory", "buffer image"}, {"objects", "buffer image"}, {"source", "buffer image block host"}, {"destination", "buffer image block host"},
	{"format", "rgba (make-cl_image_format 'CL_RGB 'CL_FLOAT)"}, {"desc", "desc"},
	{"host", "host #f"}, {"pattern", `#"ab"`}, {"color", "(make-bytes 16)"}, {"pointer", "mapped"}, {"notify", "void"},
	{"", "0 1 1 2 4 16"},
}

const wild = `#f #t -1 0 1 3 100000 (expt 2 31) (expt 2 62) (expt 2 64) 1.5 'x "" #"\0" '() '(1 2 3 4) (list (expt 2 62) (expt 2 62)) (vector #f) void
	device context queue buffer image block sampler program kernel event host mapped rgba desc released`

// The kernel touches no memory, as nothing can make a kernel's own mistakes safe.
const misuseSetUp = setUpQueue + `
	(define program (build-program context "kernel void k(global int *x, int n, local int *room, sampler_t s) {}"))
	(define released (clCreateBuffer context '() 4))
	(clReleaseMemObject released)
	(define (attempt body)
	  (define rgba (make-cl_image_format 'CL_RGBA 'CL_UNSIGNED_INT8))
	  (define desc (make-cl_image_desc 'CL_MEM_OBJECT_IMAGE2D_ARRAY 2 2 0 2 0 0 0 0 #f))
	  (define buffer (clCreateBuffer context '() 256))
	  (define-values (event mapped) (clEnqueueMapBuffer queue buffer #t 'CL_MAP_READ 128 16))
	  (body rgba desc buffer event mapped (clCreateImage2D context '() rgba 4 4) (clSVMAlloc context '() 256) (malloc 256)
	        (clCreateSamplerWithProperties context) (clCreateKernel program "k") (clCreateProgramWithSource context "int x(void);")))`

// Whatever a procedure is given, it answers or raises, and the queue still works.
func TestMisuse(t *testing.T) {
	in := newInterp(t, Modules(), nil)
	eval(t, in, misuseSetUp)
	choices := func(text string) []string {
		return each(must(in.Elements(eval(t, in, "(map ~s '("+text+"))"))), value.Text)
	}
	random, unlikely := rand.New(rand.NewPCG(1, 1)), choices(wild)
	for _, b := range cBuiltins() {
		name := nameOf(&b)
		// These would end the shared objects, or take a build each.
		if !strings.HasPrefix(name, "cl") || strings.ContainsAny(name, "_/") || strings.HasPrefix(name, "clRelease") || strings.HasSuffix(name, "Program") {
			continue
		}
		parameters, _, _ := strings.Cut(b.Sig, ")")
		parameters, _, _ = strings.Cut(parameters, " [#:")
		var likely [][]string
		for _, parameter := range strings.Fields(parameters)[1:] {
			if _, group, ok := strings.Cut(parameter, "key:"); ok {
				likely = append(likely, each(enumOf(group).names(), func(key string) string { return "'" + key }))
				continue
			}
			for _, row := range plausible {
				if strings.Contains(parameter, row[0]) {
					likely = append(likely, choices(row[1]))
					break
				}
			}
		}
		for range 15 {
			code := "(" + name
			for _, from := range likely {
				if random.IntN(len(likely)+1) == 0 {
					from = unlikely
				}
				code += " " + from[random.IntN(len(from))]
			}
			code += ")"
			message := eval(t, in, `(attempt (λ (rgba desc buffer event mapped image block host sampler kernel unbuilt)
				(begin0 (with-handlers ([exn:fail? exn-message]) `+code+` "") (clFinish queue))))`).Text()
			if strings.Contains(message, "panic") || strings.Contains(message, "driver's process") {
				t.Errorf("%s: %s", code, message)
			}
		}
	}
}
