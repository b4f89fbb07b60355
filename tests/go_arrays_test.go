package tests

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func decodes[T any](t *testing.T, in *interp.Interp, code string, want T) {
	t.Helper()
	var got T
	err := sure(in.Eval(t.Context(), "test", code)).Decode(&got)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got %v, %v\nwant %v", code, got, err, want)
	}
}

func TestGoArraysCrossWithoutACopy(t *testing.T) {
	ctx, in := t.Context(), newInterp(t, io.Discard)
	device := sure(array.Open(ctx, cl.Runtime(in), ""))
	x := sure(device.From(ctx, [][]float32{{1, 2}, {3, 4}}))
	err := errors.Join(
		in.Define("x", x),
		in.Define("last-row", func(a *array.Array) (*array.Array, error) { return a.Section(array.At(-1)) }),
		in.Define("total", func(xs []float64) float64 { return xs[0] + xs[1] }),
	)
	if err != nil {
		t.Fatal(err)
	}
	evaluates(t, in, "(array-set! (last-row x) 0 (total (array 'int '(4 5)))) x", "[[1. 2.]\n [9. 4.]]")
	if got := sure(array.Fetch[[]float32](ctx, x)); got[2] != 9 {
		t.Errorf("the host sees %v", got)
	}
	var back *array.Array
	if err := sure(in.Call(ctx, sure(in.Eval(ctx, "test", "values")), x)).Decode(&back); err != nil || back != x {
		t.Errorf("another array came back: %v", err)
	}
	decodes(t, in, "x", [][]float64{{1, 2}, {9, 4}})
	decodes(t, in, `(hash 'xs (array 'float2 '((1 2))))`, struct{ Xs [][2]float32 }{[][2]float32{{1, 2}}})
	decodes(t, in, "(define-device-struct pair ([a char] [b float])) (array pair '((1 2.5)))",
		[]struct{ A, B float64 }{{1, 2.5}})
	for code, want := range map[string]string{
		"(total (array 'complex64 '(1 2)))": "total: argument 1: a Go float64 cannot hold a complex64",
		"(car x)":                           "given: #<array float (2 2)>",
	} {
		if _, err := in.Eval(ctx, "test", code); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", code, err)
		}
	}
	if err := in.Close(); err != nil || x.Read(ctx, new([]float32)) == nil {
		t.Errorf("the array outlived its interpreter: %v", err)
	}
}

func TestGoArraysOfTheHostsRuntimeMeetAScripts(t *testing.T) {
	ctx, rt := t.Context(), opencl.Open(opencl.Options{Device: testDevice()})
	defer rt.Close()
	x := sure(sure(array.Open(ctx, rt, "")).From(ctx, []int32{1, 2}))
	first, second, late := newInterp(t, io.Discard), newInterp(t, io.Discard), newInterp(t, io.Discard)
	err := errors.Join(first.Define("x", x), second.Define("x", x))
	if os.Getenv("CLREPL_ISOLATE") == "1" {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	evaluates(t, first, "(array-set! x (array 'int '(7 8))) (eq? (info x 'device) (current-device))", "#t")
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	var made *array.Array
	if err := sure(second.Eval(ctx, "test", "(array-set! x 0 9) (array-copy x)")).Decode(&made); err != nil {
		t.Fatal(err)
	}
	if diff := sure(x.Diff(ctx, sure(array.Adopt(ctx, rt, made)))) + sure(x.Diff(ctx, []int{9, 8})); diff != "" {
		t.Error(diff)
	}
	evaluates(t, late, "(array-zeros 'int 1)", "[0]")
	if err := late.Define("x", x); err == nil || !strings.Contains(err.Error(), "before the device's first use") {
		t.Errorf("got %v", err)
	}
	if err := rt.Close(); err != nil {
		t.Fatal(err)
	}
	evaluates(t, second, "x", "[9 8]")
}

func TestGoArraysAreSharedWithGoScripts(t *testing.T) {
	evaluates(t, newInterp(t, io.Discard), `
		(define x (array 'int '(1 2)))
		(go "ctx := context.Background(); device, _ := array.Open(ctx, lisp.Runtime(), \"\")")
		(go "type Celsius float32; type reading struct { At int16; Heat Celsius }")
		(go "x.Write(ctx, []int{3, 4})")
		(define readings (go "device.From(ctx, []reading{{1, 2.5}})"))
		(array-set! readings 0 '(5 6))
		(list (array->list x) (go "array.Fetch[[]reading](ctx, readings)") (go "x.Device() == device"))`,
		"'((3 4) (#hash((at . 5) (heat . 6.0))) #t)")
}

func TestGoArraysExampleRunsAsAScript(t *testing.T) {
	got := clrepl(t, t.TempDir(), "", filepath.Join(root, "examples/go-arrays/main.go"))
	if got.status != 0 || got.stderr != "" || strings.Count(got.stdout, "a cluster near") != 3 {
		t.Errorf("%+v", got)
	}
}
