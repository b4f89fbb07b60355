// Package golang makes Go a second scripting language, through the interpreter yaegi: the module clrepl/go has
// (go "...") and (go-load path), and [RunFile] and [Eval] run Go for a command.
//
// Interpreted Go can do whatever the process can, and no limit of [interp.Config] applies to it. Granting this
// module means trusting the script.
package golang

import (
	"context"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
)

var module = &interp.Module{Name: "clrepl/go", Doc: "Go as a second language.", Builtins: func() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(go source:string) -> any",
			Doc: "Runs Go declarations and statements, and gives the value of the last if it is an expression. " +
				"Packages need no import, and the variables of the prompt are visible.",
			Example: `((go "func(a, b float64) float64 { return math.Hypot(a, b) }") 3 4) => 5.0`,
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return sessionOf(in).evalForLisp(args[0].Text())
			}},
		{Sig: "(go-load path) -> void",
			Doc:     "Loads a Go file. go then reaches its names as package.Name, or plainly if it is package main. Its main is not run.",
			Example: `(display-to-file "package shapes; const Sides = 4" "shapes.go") (go-load "shapes.go") (go "shapes.Sides") => 4`,
			Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				path, ok := args[0].Path()
				if !ok {
					return interp.Void, interp.ArgumentError("path-string?", args[0])
				}
				return interp.Void, sessionOf(in).load(path, false)
			}},
	}
}}

// Modules returns the library for [interp.Config]. yaegi starts when a script first uses it.
func Modules() []*interp.Module { return []*interp.Module{module} }

// RunFile runs the Go program in a file, with args after its path in os.Args. Its first opencl.Open gives the
// interpreter's runtime. A failure is an [*interp.Error], and os.Exit is one with an ExitStatus.
func RunFile(ctx context.Context, in *interp.Interp, path string, args ...string) error {
	return within(ctx, in, func() error {
		s := newSession(in, append([]string{path}, args...), true)
		defer s.close() // when a program ends, so do its goroutines
		return s.load(path, true)
	})
}

// Load is (go-load path).
func Load(ctx context.Context, in *interp.Interp, path string) error {
	return within(ctx, in, func() error { return sessionOf(in).load(path, false) })
}

// Eval is (go src) for a prompt. It gives the Go values of the last statement, if that is an expression, with any
// error among them. src starts at this line, counted from 1, of the stream called name.
func Eval(ctx context.Context, in *interp.Interp, name string, line int, src string) (results []any, err error) {
	err = within(ctx, in, func() error {
		text, start, err := in.Origin(name, []byte(strings.Repeat("\n", max(line-1, 0))+src))
		if err == nil {
			results, _, err = sessionOf(in).eval(text, start)
		}
		return err
	})
	return results, err
}

// Finished reports whether src needs no further line before it is given to [Eval].
func Finished(src string) bool { return rewrite.Finished(src) }

// within does work as a builtin would, so that it has ctx and its errors are a script's.
func within(ctx context.Context, in *interp.Interp, work func() error) error {
	f, err := interp.Procedure("(go)", nil, func(*interp.Interp, []interp.Value) (interp.Value, error) { return interp.Void, work() })
	if err != nil {
		return fmt.Errorf("golang: %w", err)
	}
	_, err = in.Call(ctx, f)
	return err
}
