package main

import (
	"cmp"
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
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/userdir"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal"
	"github.com/clrepl/clrepl/stdlib"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/foreign"
	"github.com/clrepl/clrepl/stdlib/golang"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func modules() []*interp.Module {
	return slices.Concat(
		stdlib.Modules(),
		cl.Modules(),
		lab.Modules(),
		golang.Modules(),
		foreign.Modules(),
	)
}

// A setting is what differs between the interpreters that the command makes.
type setting struct {
	stdin   io.Reader
	stdout  io.Writer // If it is nil, it is the console's.
	args    []string
	isolate bool // unless a flag says otherwise
}

const canIsolate = runtime.GOOS != "windows"

// A session comes with its interpreter.
type session struct {
	*repl.Session
	Interp *interp.Interp
}

// withSession does work in a new session that nobody watches, and closes its interpreter.
func (a *app) withSession(ctx context.Context, setting setting, work func(session) error) error {
	return a.withInterp(ctx, setting, func(config repl.Config) error {
		config.Batch = true
		s := repl.New(config)
		s.Register(prompt.Commands(config.Interp)...)
		return work(session{s, config.Interp})
	})
}

// withInterp does work in a new interpreter, and closes that. work is given what a session of it needs.
func (a *app) withInterp(ctx context.Context, setting setting, work func(repl.Config) error) (err error) {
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
	libraries, stdout := modules(), cmp.Or[io.Writer](setting.stdout, a.console.Out)
	in, err := interp.New(interp.Config{Stdin: setting.stdin, Stdout: stdout, Stderr: a.console.Err,
		Args: setting.args, Modules: libraries, System: true})
	if err != nil {
		return err
	}
	defer func() { err = firstFailure(err, in.Close()) }()
	if err := cl.Configure(in, options); err != nil {
		return err
	}
	rt := cl.Runtime(in) // which, once made, completes the trace even if no device is used
	if err = work(prompt.Config(in, libraries)); ctx.Err() != nil {
		rt.Interrupt()
	}
	return err
}

func createTrace(path string) (*os.File, error) {
	if err := refuseToOverwriteSource("--trace", path); err != nil {
		return nil, err
	}
	return os.Create(path)
}

// refuseToOverwriteSource catches a flag that has taken a script for its file, as in `clrepl --trace job.clscript`.
func refuseToOverwriteSource(flag, path string) error {
	if _, err := os.Stat(path); err == nil && isSource(path) {
		return usageErrorf("%s would write over %s; name a file for its output first", flag, path)
	}
	return nil
}

// firstFailure is err, unless that is no failure and later is one.
func firstFailure(err, later error) error {
	if status, exited := console.ExitStatus(err); later != nil && (err == nil || exited && status == 0) {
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
func (a *app) start(ctx context.Context, s session, path string) error {
	for _, text := range a.expressions {
		if err := s.Eval(ctx, repl.Entry{Text: text, Source: "-e"}); err != nil {
			return err
		}
	}
	if path == "" {
		return nil
	} else if isGo(path) {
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
	return a.withSession(ctx, setting{stdin: stdin, args: args}, func(s session) error {
		if piped {
			return settle(ctx, s, prompt.Pipe(ctx, s.Session, a.console.In))
		}
		return settle(ctx, s, a.start(ctx, s, path))
	})
}

var errFindings = errors.New("checked mode found")

// settle adds to the outcome of a script the crash of a kernel that it did not wait for, and the
// faults that checked mode found, even if it caught them.
func settle(ctx context.Context, s session, outcome error) error {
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
		launches := wording.Count(n, "launch")
		outcome = firstFailure(outcome, fmt.Errorf("%w %s that it could not check", errFindings, launches))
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
	setting := setting{stdin: a.console.In, args: args, isolate: a.console.In.IsTerminal}
	return a.withInterp(ctx, setting, func(config repl.Config) error {
		defer cl.Runtime(config.Interp).Interrupt() // No one is left to want what is still running.
		if path == "" && a.expressions == nil {
			a.greet()
		}
		t := a.openTerminal(config)
		defer func() { _ = t.Close() }() // The last flush reports a failure to write.
		s := session{t.Session(), config.Interp}
		if err := onlyExit(loadStartUpFile(ctx, s)); err != nil {
			return err
		}
		start := func(ctx context.Context) error { return a.start(ctx, s, path) }
		if err := onlyExit(s.Do(console.WithWholeResults(ctx), start)); err != nil {
			return err
		}
		return t.Run(ctx)
	})
}

func (a *app) greet() {
	out := a.console.ForPrompts()
	fmt.Fprintf(out, "%s %s. ", out.Paint(console.Bold, "clrepl"), version())
	fmt.Fprintln(out, "Type ,help for help and ,devices for your devices. Ctrl-D leaves.")
	fmt.Fprintln(out, "Try (array-range 'float 5) for an array on a device. Tab completes names.")
}

func (a *app) openTerminal(config repl.Config) *terminal.Terminal {
	history, err := userdir.State("history")
	if err != nil && a.console.CanEdit() {
		a.report(fmt.Errorf("history will not be saved: %w", err))
	}
	config.Stdin, config.Timeout = a.console.In, a.timeout
	t := terminal.Open(config, terminal.Options{History: history})
	t.Session().Register(prompt.Commands(config.Interp)...)
	return t
}

// loadStartUpFile runs the user's start-up file, if there is one.
func loadStartUpFile(ctx context.Context, s session) error {
	path, err := userdir.Config("init.clscript")
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil
	}
	return s.Load(ctx, path)
}

// onlyExit drops an error that the session has shown. What is left is a request to leave.
func onlyExit(err error) error {
	if _, exited := console.ExitStatus(err); exited {
		return err
	}
	return nil
}

func isGo(path string) bool { return filepath.Ext(path) == ".go" }

func isSource(path string) bool {
	return lisptext.IsScript(path) || isGo(path) || filepath.Ext(path) == ".cl"
}
