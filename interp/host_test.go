package interp_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

func TestFieldNamesKeepInitialismsWhole(t *testing.T) {
	in := start(t, interp.Config{})
	must(t, in.Define("record", struct{ UserIDs, URLsSeen, IPv4, HTTPServer, IDOf int }{}))
	expect(t, in, `(sort (hash-keys record) symbol<?)`, "'(http-server id-of ipv4 urls-seen user-ids)")
}

func TestErrorsOfConcreteTypes(t *testing.T) {
	in, missing := start(t, interp.Config{}), &fs.PathError{Op: "find", Path: "x", Err: fs.ErrNotExist}
	must(t, in.Define("find", func(fails bool) (int, *fs.PathError) { return 1, map[bool]*fs.PathError{true: missing}[fails] }))
	expect(t, in, `(find #f)`, "1")
	refuse(t, in, `(find #t)`, "find x", fs.ErrNotExist)
	var find func(bool) (int, *fs.PathError)
	must(t, eval(t, in, `(λ (fails) (find fails))`).Decode(&find))
	if _, err := find(true); err != missing {
		t.Errorf("got %v", err)
	}
	must(t, in.Define("slip", func() error { return (*fs.PathError)(nil) }))
	refuse(t, in, `(slip)`, "slip: the Go function gave a nil *fs.PathError as its error")
}

func TestArgumentsAreNotKeptBetweenCalls(t *testing.T) {
	type options struct{ A, B int }
	in := start(t, interp.Config{})
	must(t, in.Define("f", func(o options, inner func(), more ...int8) (int, int, int) { inner(); return o.A, o.B, len(more) }))
	expect(t, in, `(f (hash 'a 1) (λ () (f (hash 'a 7 'b 7) (λ () 0))) 1 2)`, "(values 1 0 2)")
	expect(t, in, `(f (hash 'b 2) (λ () 0))`, "(values 0 2 0)")
}

// A hook is a stream, which is host code that is no host function.
type hook func()

func (h hook) Write(data []byte) (int, error) { h(); return len(data), nil }

func TestMisuseWhileAScriptRuns(t *testing.T) {
	var in *interp.Interp
	var own, intruder error
	evalElsewhere := func() error {
		done := make(chan error)
		go func() { _, err := in.Eval(context.Background(), "other", "1"); done <- err }()
		return <-done
	}
	in = start(t, interp.Config{Stdout: hook(func() { own, intruder = in.Define("x", 1), evalElsewhere() })})
	eval(t, in, `(display "a") (flush-output)`)
	must(t, own)
	mentions(t, intruder, "another goroutine is using the interpreter")
	must(t, errors.Join(in.Define("hand-over", evalElsewhere), in.Define("close", in.Close)))
	refuse(t, in, `(hand-over) (close)`, "Close while a script is running")
	expect(t, in, `x`, "1")

	_, err := start(t, interp.Config{}).Call(t.Context(), eval(t, in, `(λ () x)`))
	mentions(t, err, "belongs to another interpreter")
}

func TestFallbackModulesGiveWay(t *testing.T) {
	module := func(name string, fallback bool) *interp.Module {
		return &interp.Module{Name: name, Fallback: fallback, Builtins: func() []interp.Builtin {
			return []interp.Builtin{{Sig: "(mean)", Go: func() string { return name }}}
		}}
	}
	in := start(t, interp.Config{Modules: []*interp.Module{module("library", true), module("host", false)}})
	expect(t, in, "(mean)", `"host"`)
	expect(t, in, "(require (only-in library mean)) (mean)", `"library"`)
}
