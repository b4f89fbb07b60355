package interp_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

func start(t testing.TB, config interp.Config) *interp.Interp {
	t.Helper()
	in, err := interp.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, in.Close()) })
	return in
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eval(t testing.TB, in *interp.Interp, code string) interp.Value {
	t.Helper()
	v, err := in.Eval(t.Context(), "test", code)
	must(t, err)
	return v
}

// expect checks how the value of code prints.
func expect(t testing.TB, in *interp.Interp, code, want string) {
	t.Helper()
	if got := eval(t, in, code).String(); got != want {
		t.Errorf("%s\n got %s\nwant %s", code, got, want)
	}
}

// refuse checks that code fails with a message that contains want.
func refuse(t testing.TB, in *interp.Interp, code, want string, causes ...error) {
	t.Helper()
	_, err := in.Eval(t.Context(), "test", code)
	mentions(t, err, want)
	for _, cause := range causes {
		if !errors.Is(err, cause) {
			t.Errorf("%s: %v is not caused by %v", code, err, cause)
		}
	}
}

func mentions(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
