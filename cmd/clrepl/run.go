package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/prompt"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/golang"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func modules() []*interp.Module {
	return slices.Concat(
		stdlib.Modules(),
		cl.Modules(),
		lab.Modules(),
		golang.Modules(),
	)
}

// A setting is what differs between the interpreters that the command makes.
type setting struct {
	stdin   io.Reader
	args    []string
	isolate bool // unless a flag says otherwise
}

const canIsolate = runtime.GOOS != "windows"

// withSession does work in a new interpreter, and closes that.
func (a *app) withSession(ctx context.Context, setting setting, work func(*prompt.Session) error) (err error) {
	options := opencl.Options{Device: a.device, Isolate: setting.isolate && canIsolate, Check: a.check, Remote: a.remote, CrashHint: true,
		QuietCompiler: true, Names: opencl.OptionNames{Device: "--device", Isolate: "--isolate", Check: "--check"},
		BeforeLaunch: func() { _ = a.console.Out.Flush() }} // a failure stays, for the next write to report
	if a.isolate != nil {
		options.Isolate = *a.isolate
	}
	if a.log {
		options.Log = a.console.Err
	}
	if a.trace != "" {
		file, createErr := createTrace(a.trace)
		if createErr != nil {
			return createErr
		}
		defer func() { err = firstFailure(err, file.Close()) }()
		options.Trace = file
	}
	config := prompt.Config{Modules: modules(), Console: a.console, Timeout: a.timeout}
	in, err := interp.New(interp.Config{Stdin: setting.stdin, Stdout: a.console.Out, Stderr: a.console.Err,
		Args: setting.args, Modules: config.Modules, System: true})
	if err != nil {
		return err
	}
	defer func() { err = firstFailure(err, in.Close()) }()
	if err := cl.Configure(in, options); err != nil {
		return err
	}
	config.Interp = in
	rt := cl.Runtime(in) // which, once made, completes the trace even if no device is used
	if err = work(prompt.New(config)); ctx.Err() != nil {
		rt.Interrupt()
	}
	return err
}

// createTrace refuses to write over a script, as `clrepl --trace job.clscript` would.
func createTrace(path string) (*os.File, error) {
	if _, err := os.Stat(path); err == nil && isSource(path) {
		return nil, usageErrorf("--trace would write over %s; name a file for the trace first", path)
	}
	return os.Create(path)
}

// firstFailure is err, unless that is no failure and later is one.
func firstFailure(err, later error) error {
	if status, exited := prompt.Exited(err); later != nil && (err == nil || exited && status == 0) {
		return later
	}
	return err
}

// script is the file to run, or "" for standard input or -e, and its arguments.
func (a *app) script() (path string, args []string, err error) {
	if a.expressions != nil || len(a.args) == 0 {
		return "", a.args, nil
	}
	path, args = a.args[0], a.args[1:]
	switch info, err := os.Stat(path); {
	case path == "-":
		return "", args, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("%s: no such file%s", path, didYouMean(path, subcommandNames(), func(name string) string { return "clrepl " + name }))
	case err == nil && info.IsDir():
		return "", nil, fmt.Errorf("%s is a folder; name a file in it, or run its tests with clrepl test", path)
	}
	return path, args, nil
}

// start runs the expressions or the script, if there are any.
func (a *app) start(ctx context.Context, s *prompt.Session, path string) error {
	for _, text := range a.expressions {
		if err := s.Eval(ctx, "-e", text); err != nil {
			return err
		}
	}
	if path == "" {
		return nil
	} else if prompt.IsGo(path) {
		return golang.RunFile(ctx, s.Interp, path, a.args[1:]...)
	}
	return s.Load(ctx, path, "main")
}

// batch runs expressions, a script or piped input, and stops at the first error.
func (a *app) batch(ctx context.Context) error {
	path, args, err := a.script()
	if err != nil {
		return err
	}
	piped := path == "" && a.expressions == nil
	var stdin io.Reader = a.console.In.File()
	if piped {
		stdin = a.console.In
	}
	return a.withSession(ctx, setting{stdin: stdin, args: args}, func(s *prompt.Session) error {
		if piped {
			return settle(ctx, s, s.Pipe(ctx))
		}
		return settle(ctx, s, a.start(ctx, s, path))
	})
}

var errFindings = errors.New("checked mode found")

// settle adds to the outcome of a script the crash of a kernel that it did not wait for, and the
// faults that checked mode found, even if it caught them.
func settle(ctx context.Context, s *prompt.Session, outcome error) error {
	const patience = 2 * time.Second // the kernel may wait for an event that never comes
	rt := cl.Runtime(s.Interp)
	if rt.Isolated() && ctx.Err() == nil {
		brief, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := rt.Finish(brief); errors.Is(err, opencl.ErrCrashed) || ctx.Err() != nil {
			outcome = firstFailure(outcome, err)
		}
	}
	if n := rt.Unchecked(); n > 0 && rt.Findings() == 0 {
		outcome = firstFailure(outcome, fmt.Errorf("%w %s that it could not check", errFindings, wording.Count(n, "launch")))
	}
	if n := rt.Findings(); n > 0 {
		outcome = firstFailure(outcome, fmt.Errorf("%w %s", errFindings, wording.Count(n, "fault")))
	}
	return outcome
}

// interact gives the prompt, after the start-up file and any expressions or script, even if those fail.
func (a *app) interact(ctx context.Context) error {
	path, args, err := a.script()
	if err != nil {
		return err
	}
	return a.withSession(ctx, setting{a.console.In, args, a.console.In.IsTerminal}, func(s *prompt.Session) error {
		if path == "" && a.expressions == nil {
			s.Greet(version())
		}
		if err := s.StartUp(ctx); err != nil {
			return err
		}
		if err := s.Attempt(ctx, func(ctx context.Context) error { return a.start(ctx, s, path) }); err != nil {
			return err
		}
		return s.Interact(ctx)
	})
}

func isSource(path string) bool {
	return prompt.IsScript(path) || prompt.IsGo(path) || filepath.Ext(path) == ".cl"
}
