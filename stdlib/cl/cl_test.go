package cl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
)

var testDevice = cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")

func newInterp(t testing.TB, modules []*interp.Module, stderr io.Writer) *interp.Interp {
	t.Helper()
	in, err := interp.New(interp.Config{Stderr: stderr, System: true, Modules: slices.Concat(stdlib.Modules(), modules)})
	if err != nil {
		t.Fatal(err)
	}
	if err := Configure(in, opencl.Options{Device: testDevice}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := in.Close(); err != nil {
			t.Error(err)
		}
	})
	return in
}

func eval(t testing.TB, in *interp.Interp, code string) value {
	t.Helper()
	v, err := in.Eval(t.Context(), "test.clscript", code)
	if err != nil {
		t.Fatalf("%s\n%v", code, err)
	}
	return v
}

// The scripts check what each procedure does, and together must call every one of OpenCL's.
func TestScripts(t *testing.T) {
	unused := map[string]bool{}
	var counting []*interp.Module
	for _, m := range Modules() {
		all := slices.Clone(m.Builtins())
		for i, b := range all {
			if name := nameOf(&b); b.Fn != nil && !strings.HasPrefix(name, "cl_") && strings.HasPrefix(name, "cl") || m.Name == "opencl/utils" {
				unused[name] = true
				all[i].Fn = func(in *interp.Interp, args []value) (value, error) {
					delete(unused, name)
					return b.Fn(in, args)
				}
			}
		}
		counting = append(counting, &interp.Module{Name: m.Name, File: m.File, Types: m.Types, Builtins: func() []builtin { return all }})
	}
	paths, ran := must(filepath.Glob("testdata/*.clscript")), 0
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			ran++
			var reports bytes.Buffer
			if err := newInterp(t, counting, &reports).RunFile(t.Context(), path); err != nil || reports.Len() > 0 {
				t.Errorf("%v\n%s", err, &reports)
			}
		})
	}
	if ran == len(paths) {
		for name := range unused {
			t.Errorf("no script calls %s", name)
		}
	}
}

const setUpQueue = `
	(define device (cvector-ref (clGetDeviceIDs:vector #f 'CL_DEVICE_TYPE_ALL) 0))
	(define context (clCreateContext (vector device)))
	(define queue (clCreateCommandQueue context device))`

func TestCloseReleasesAll(t *testing.T) {
	in := newInterp(t, Modules(), nil)
	results := eval(t, in, setUpQueue+`
		(define buffer (clCreateBuffer context '() 64))
		(define-values (event pointer) (clEnqueueMapBuffer queue buffer #t 'CL_MAP_READ 0 64))
		(values pointer context queue buffer event)`).Results()
	if err := Configure(in, opencl.Options{}); err == nil {
		t.Error("an open runtime was configured")
	}
	if err := in.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := results[0].Memory(); err == nil {
		t.Error("the mapped memory is still there")
	}
	for _, v := range results[1:] {
		if !v.Object().(opencl.Object).Released() {
			t.Errorf("%v is not released", v)
		}
	}
}

func TestHostObjectsStayTheHosts(t *testing.T) {
	t.Setenv("CLREPL_ISOLATE", "") // two processes share no objects
	host := opencl.Open(opencl.Options{Device: testDevice})
	defer host.Close()
	device := must(host.Device(""))
	ctx := must(host.NewContext(device))
	q, buffer := must(ctx.NewQueue(device, 0)), must(ctx.NewBuffer(0, 4, nil))

	in := newInterp(t, Modules(), nil)
	for name, object := range map[string]opencl.Object{"context": ctx, "queue": q, "buffer": buffer} {
		eval(t, in, "(define "+name+" #f)")
		must(in.Call(t.Context(), eval(t, in, "(λ (v) (set! "+name+" v))"), object))
	}
	own := eval(t, in, `
		(clEnqueueWriteBuffer queue buffer #t 0 4 #"host")
		(clReleaseMemObject buffer)
		(clCreateBuffer context '() 8)`).Object().(*opencl.Buffer)
	if _, err := in.Eval(t.Context(), "again", "(clReleaseMemObject buffer)"); !errors.Is(err, opencl.ErrReleased) {
		t.Errorf("a second release gave %v", err)
	}
	if err := in.Close(); err != nil || !own.Released() {
		t.Errorf("closing gave %v and left %v", err, own)
	}
	if got, err := opencl.ReadAll[byte](t.Context(), q, buffer); string(got) != "host" {
		t.Errorf("the host read %q, %v", got, err)
	}
}

func TestErrorsReachGo(t *testing.T) {
	in := newInterp(t, Modules(), nil)
	_, err := in.Eval(t.Context(), "job.clscript", setUpQueue+`
(build-program context #<<END
kernel void k(global int *x) {
  *x = missing;
}
END
)`)
	e, _ := errors.AsType[*interp.Error](err)
	if _, isBuild := errors.AsType[*opencl.BuildError](err); !isBuild || !errors.Is(err, opencl.BUILD_PROGRAM_FAILURE) {
		t.Fatalf("got %v", err)
	}
	for _, want := range []string{"job.clscript:7:8: build-program: CL_BUILD_PROGRAM_FAILURE: ", "    7 |   *x = missing;\n      |        ^\n", "job.clscript:5:1"} {
		if !strings.Contains(e.Report(), want) {
			t.Errorf("the report lacks %q:\n%s", want, e.Report())
		}
	}
}

// This is Ctrl-C in a wait. No handler may catch it, and the interpreter goes on.
func TestCancelledWaits(t *testing.T) {
	in := newInterp(t, Modules(), nil)
	eval(t, in, setUpQueue)
	for _, wait := range []string{"(clWaitForEvents gate)", "(clEnqueueMarkerWithWaitList queue gate) (clFinish queue)",
		"(clEnqueueReadBuffer queue buffer #t 0 4 (malloc 4) gate)", "(clEnqueueMapBuffer queue buffer #t 'CL_MAP_READ 0 4 gate)"} {
		eval(t, in, "(define gate (clCreateUserEvent context)) (define buffer (clCreateBuffer context '() 4))")
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := in.Eval(ctx, "wait", "(with-handlers ([exn:fail? void]) "+wait+")")
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", wait, err)
		}
		// The gate dies with an isolated driver.
		eval(t, in, "(with-handlers ([exn:fail:opencl? void]) (clSetUserEventStatus gate 'CL_COMPLETE)) (clFinish queue)")
	}
}

func TestAbsentDeviceType(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", "")
	in := newInterp(t, Modules(), nil)
	if err := Configure(in, opencl.Options{}); err != nil {
		t.Fatal(err)
	}
	_, err := in.Eval(t.Context(), "job", "(clGetDeviceIDs:vector #f 'CL_DEVICE_TYPE_CUSTOM)")
	first := must(Runtime(in).Devices())[0].Name()
	if !errors.Is(err, opencl.DEVICE_NOT_FOUND) || !strings.Contains(err.Error(), first) || !strings.Contains(err.Error(), "Options.Device") {
		t.Errorf("got %v", err)
	}
}

// The samples of Racket's package reach it by a relative path.
func TestRequireByFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "samples")
	check(os.Mkdir(dir, 0o755))
	check(os.WriteFile(filepath.Join(dir, "job.rkt"), []byte("#lang racket\n(require \"../c.rkt\")\n(define answer CL_TRUE)"), 0o644))
	for _, want := range []int{opencl.TRUE, 42} {
		in := newInterp(t, Modules(), nil)
		if err := in.RunFile(t.Context(), filepath.Join(dir, "job.rkt")); err != nil || eval(t, in, "answer").Int() != want {
			t.Errorf("want %d: %v", want, err)
		}
		check(os.WriteFile(filepath.Join(dir, "../c.rkt"), []byte("#lang racket\n(provide CL_TRUE)\n(define CL_TRUE 42)"), 0o644))
	}
}

// BenchmarkLaunch is for profiles. The comparison with C is in tests/bench/cl.
func BenchmarkLaunch(b *testing.B) {
	in := newInterp(b, Modules(), nil)
	launch := eval(b, in, setUpQueue+`
		(define k (clCreateKernel (build-program context "kernel void k(float a, global float *x, global float *y) {}") "k"))
		(define x (clCreateBuffer context '() 256))
		(define y (clCreateBuffer context '() 256))
		(λ (count)
		  (for ([i (in-range count)])
		    (clSetKernelArg:_cl_float k 0 2.0)
		    (clSetKernelArg:_cl_mem k 1 x)
		    (clSetKernelArg:_cl_mem k 2 y)
		    (clReleaseEvent (clEnqueueNDRangeKernel queue k 1 (vector 64) (vector) (vector)))
		    (when (= (remainder i 100) 0) (clFinish queue))))`)
	must(in.Call(b.Context(), launch, 1))
	b.ReportAllocs()
	b.ResetTimer()
	must(in.Call(b.Context(), launch, b.N))
}
