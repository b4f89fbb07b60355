package array_test

import (
	"cmp"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
)

// must is for steps whose failure needs no explaining.
func must[T any](result T, err error) T {
	check(err)
	return result
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newRuntime(t testing.TB) *opencl.Runtime {
	rt := opencl.Open(opencl.Options{Device: cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")})
	t.Cleanup(func() { check(rt.Close()) })
	return rt
}

func newDevice(t testing.TB) array.Device { return must(array.Open(t.Context(), newRuntime(t), "")) }

// holds fails unless a reads as want, in want's own Go type.
func holds[T any](t *testing.T, a *array.Array, want T) {
	t.Helper()
	got, err := array.Fetch[T](t.Context(), a)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

// fails fails unless err has these words, and none of Lisp's.
func fails(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v\nwant an error with %q", err, words)
		return
	}
	for _, lisp := range []string{"#:", "array-", "(array "} {
		if strings.Contains(err.Error(), lisp) {
			t.Errorf("this speaks of Lisp: %v", err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
