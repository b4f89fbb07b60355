package foreign_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/foreign"
	"github.com/clrepl/clrepl/stdlib/lab"
)

type script struct {
	*testing.T
	in *interp.Interp
}

func start(t *testing.T, isolate bool, granted ...*interp.Module) script {
	t.Helper()
	in, err := interp.New(interp.Config{System: true, Modules: slices.Concat(stdlib.Modules(), cl.Modules(), lab.Modules(), granted)})
	if err == nil {
		err = cl.Configure(in, opencl.Options{Isolate: isolate})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return script{t, in}
}

func (s script) gives(code, want string) {
	s.Helper()
	if got, err := s.in.Eval(s.Context(), "test", code); err != nil || got.String() != want {
		s.Errorf("%s\n got %v, %v\nwant %s", code, got, err, want)
	}
}

func (s script) fails(code, part string) {
	s.Helper()
	if got, err := s.in.Eval(s.Context(), "test", code); err == nil || !strings.Contains(err.Error(), part) {
		s.Errorf("%s\n got %v, %v\nwant an error with %q", code, got, err, part)
	}
}

func TestNoOtherModuleReachesC(t *testing.T) {
	s := start(t, false)
	for _, code := range []string{`(ffi-lib #f)`, `(get-ffi-obj "abs" #f _int)`, `_fun`, `%c-symbol`, `(require ffi/unsafe/define)`} {
		if _, err := s.in.Eval(t.Context(), "test", code); err == nil {
			t.Errorf("%s works without the grant", code)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	s := start(t, false, foreign.Modules()...)
	for code, part := range map[string]string{
		`(_fun _int)`:                                     "expected (_fun argument ... -> result)",
		`(_fun (_vector o _int) -> _int)`:                 "expected (_vector mode type [length])",
		`(_fun (_ptr sideways _int) -> _int)`:             "the mode is i, o or io",
		`(_fun #:abi 'stdcall -> _int)`:                   "#:abi is not supported",
		`(_fun 5 -> _int)`:                                "ctype?",
		`(_fun _void -> _int)`:                            "cannot have the type _void",
		`(_fun _cl_float4 -> _int)`:                       "only a pointer to it can be passed",
		`(_fun #:varargs-after 1 _string _float -> _int)`: "at least an _int or a _double",
		`(function-ptr (malloc 8) (_fun -> _int))`:        "no pointer that C gave",
		`(ffi-lib "libabsent" "3")`:                       "libabsent.so.3",
	} {
		s.fails(code, part)
	}
	s.fails(`((get-ffi-obj "abs" #f (_fun (_fun -> _void) -> _int)) void)`, "cannot call back")
	s.fails(`((get-ffi-obj "strlen" #f (_fun _string -> _size)) "a\0b")`, "no NUL")
	s.fails(`(let ([p (malloc 8)]) (free p) ((get-ffi-obj "strlen" #f (_fun _pointer -> _size)) p))`, "was freed")
	s.fails(`(ptr-ref ((get-ffi-obj "labs" #f (_fun _long -> _pointer)) 1) _int)`, "a mark in the place of an address")
}

func TestPointersIntoArgumentsStayChecked(t *testing.T) {
	s := start(t, false, foreign.Modules()...)
	s.gives(`(define strtol (get-ffi-obj "strtol" #f (_fun _bytes [end : (_ptr o _pointer)] [_int = 10] -> _long -> end)))
	         (define end (strtol #"42km"))
	         (integer->char (ptr-ref end _byte))`, `#\k`)
	s.fails("(ptr-ref end _byte 2)", "out of bounds")
}

func TestMemoryThatIsPassedTwiceIsOne(t *testing.T) {
	s := start(t, false, foreign.Modules()...)
	s.gives(`(define move (get-ffi-obj "memmove" #f (_fun _pointer _pointer _size -> _void)))
	         (define up (bytes-copy #"abcd"))
	         (define down (bytes-copy #"abcd"))
	         (move (ptr-add up 1) up 3)
	         (move down (ptr-add down 1) 3)
	         (list up down)`, `'(#"aabc" #"bcdd")`)
	s.gives(`(define text (bytes-copy #"abcd"))
	         ((get-ffi-obj "memset" #f (_fun _bytes [_int = 120] [_size = 2] _bytes -> _void)) text text)
	         text`, `#"xxcd"`)
}

func TestALengthCutsWhatIsReadBack(t *testing.T) {
	s := start(t, false, foreign.Modules()...)
	const zero = `((get-ffi-obj "memset" #f (_fun [v : %s] [_int = 0] [_size = 4] -> _pointer -> v)) %s)`
	s.gives(fmt.Sprintf(zero, "(_list io _int 2)", "'(1 2 3)"), "'(0 2)")
	s.gives(fmt.Sprintf(zero, "(_vector io _int 1)", "#(1 2 3)"), "'#(0)")
	s.gives(fmt.Sprintf(zero, "(_list io _int)", "'(1 2 3)"), "'(0 2 3)")
}

// These are OpenCL's own functions, bound as Racket's binding binds them.
const bindings = `
(define-ffi-definer define-opencl (ffi-lib "libOpenCL" '("1")))
(define-opencl create-program
  (_fun [context : _cl_context]
        [count : _cl_uint = (vector-length strings)]
        [strings : (_vector i _bytes)]
        [lengths : (_vector i _size_t) = (vector-map bytes-length strings)]
        [status : (_ptr o _cl_int)]
        -> [program : _cl_program/null] -> (if (zero? status) program status))
  #:c-id clCreateProgramWithSource)
(define-opencl fill
  (_fun _cl_command_queue _cl_mem (_ptr i _int) [_size = 4] [_size = 0] _size
        [_uint = (length waits)] [waits : (_list i _cl_event)] [event : (_ptr o _cl_event)]
        -> [status : _int] -> (if (zero? status) event status))
  #:c-id clEnqueueFillBuffer)
(define-opencl context-of
  (_fun _cl_mem [_uint = CL_MEM_CONTEXT] [_size = 8] [context : (_ptr o _cl_context)] [_pointer = #f] -> _int -> context)
  #:c-id clGetMemObjectInfo)
(define-opencl map-text
  (_fun _cl_command_queue _cl_mem [_uint = 1] [_ulong = CL_MAP_READ] [_size = 0] [_size = 3] [_uint = 0] [_pointer = #f]
        [_pointer = #f] [_pointer = #f] -> _string)
  #:c-id clEnqueueMapBuffer)
(define q (current-queue))
(define platform (info (current-device) 'platform))
(define a (array-zeros 'int 3))
(define list-platforms
  (function-ptr (clGetExtensionFunctionAddressForPlatform platform "clIcdGetPlatformIDsKHR")
                (_fun [_uint = 0] [_pointer = #f] [count : (_ptr o _uint)] -> [status : _int] -> (list status count))))`

func TestCallsWithOpenCLObjects(t *testing.T) {
	for _, isolate := range []bool{false, true} {
		t.Run(fmt.Sprint("isolate=", isolate), func(t *testing.T) {
			s := start(t, isolate, foreign.Modules()...)
			s.gives(bindings+"(list-platforms)", "'(0 1)")
			s.gives(`(define program (create-program (current-context) (vector #"kernel void k() " #"{}")))
			         (info program 'source)`, `"kernel void k() {}"`)
			s.gives(`(define first-event (fill q (array-buffer a) 7 12 '()))
			         (clWaitForEvents (vector (fill q (array-buffer a) 9 4 (list first-event))))
			         (array->list a)`, "'(9 7 7)")
			s.gives("(eq? (context-of (array-buffer a)) (current-context))", "#t")
			s.gives(`(map-text q (array-buffer (array 'uchar #"hi\0")))`, `"hi"`)
			s.fails(`(define b (clCreateBuffer (current-context) '() 4 #f)) (clReleaseMemObject b) (context-of b)`, "released")
		})
	}
}

func TestIsolatedCallsSurviveACrashAndCanBeStopped(t *testing.T) {
	s := start(t, true, foreign.Modules()...)
	// These functions ignore the argument that makes them run where the driver is.
	s.gives(bindings+`(define (remote name . types) (get-ffi-obj name #f (_cprocedure (append types (list _cl_platform_id)) _pointer)))
	                  (define block ((remote "malloc" _size) 8 platform))
	                  (cpointer? block)`, "#t")
	s.fails("(ptr-ref block _int)", "in the isolated driver's process")
	s.fails(`((remote "strlen" _pointer) (ffi-obj-ref "environ" #f) platform)`, "came from a call in this one")
	s.fails(`((remote "abort") platform)`, "the driver's process crashed")
	s.fails("(list-platforms)", "lost when the driver's process ended")
	s.gives("(array->list (array-range 'int 2))", "'(0 1)")

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := s.in.Eval(ctx, "test", `((remote "sleep" _uint) 1000 platform)`); err == nil {
		t.Error("a cancelled call went on")
	}
	s.gives("(array->list (array-range 'int 2))", "'(0 1)")
}
