package interp

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/clrepl/clrepl/interp/internal/builtin/control"
	"github.com/clrepl/clrepl/interp/internal/builtin/data"
	"github.com/clrepl/clrepl/interp/internal/builtin/hostmem"
	"github.com/clrepl/clrepl/interp/internal/builtin/numbers"
	"github.com/clrepl/clrepl/interp/internal/builtin/text"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/forms"
	"github.com/clrepl/clrepl/interp/internal/loader"
	"github.com/clrepl/clrepl/interp/internal/macros"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Config says what scripts can reach and use. Its zero value gives the core language, with no
// access to the outside.
type Config struct {
	// A nil stream is empty, or discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Args is what current-command-line-arguments gives.
	Args []string
	// Modules are the libraries beside the core language.
	Modules []*Module

	// FS, if set, holds the only files that scripts can read.
	FS fs.FS
	// System lets scripts do what the process can: read and write files, see the environment and
	// start programs. It cannot be combined with FS.
	System bool

	// MaxSteps bounds the calls and turns of loops in one Eval, RunFile or Call. Zero is no limit.
	MaxSteps int64
	// MaxDepth bounds the calls that wait for a result. Zero means four million.
	MaxDepth int64
	// MaxMemory bounds, roughly, the bytes of host memory that scripts hold, with the slices that they were
	// given. With zero, a script fails only when the process is about to run out.
	MaxMemory int64
}

// An Interp is one interpreter. Interpreters share nothing. One goroutine uses it at a time.
type Interp struct {
	machine *vm.Machine
	world   *loader.Loader
	files   files
	exposed map[reflect.Type]*exposure // by the pointer type
	closed  bool
	runs    atomic.Int32 // that wait for one another
	hosting int          // host functions that are running

	adopters []Type
}

var coreLibraries = slices.Concat(expand.Libraries, loader.Libraries, numbers.Libraries, data.Libraries,
	control.Libraries, forms.Libraries, text.Libraries, hostmem.Libraries, directoryLibraries, exposureLibraries,
	macros.Libraries)

// New makes an interpreter. Libraries load when a script first uses them.
func New(config Config) (*Interp, error) {
	if config.FS != nil && config.System {
		return nil, errors.New("interp: a Config sets FS or System, not both")
	}
	if config.MaxSteps < 0 || config.MaxDepth < 0 || config.MaxMemory < 0 {
		return nil, errors.New("interp: a limit of the Config is negative")
	}
	for _, module := range config.Modules {
		if module == nil || module.Name == "" {
			return nil, errors.New("interp: a module of the Config has no name")
		}
	}
	in := &Interp{files: files{fs: config.FS, system: config.System}, adopters: adoptersOf(config.Modules)}
	in.machine = vm.New(vm.Host{Stdin: config.Stdin, Stdout: config.Stdout, Stderr: config.Stderr, Args: config.Args,
		MaxSteps: config.MaxSteps, MaxDepth: config.MaxDepth, MaxMemory: config.MaxMemory,
		Overloads: overloadsOf(config.Modules)})
	in.machine.Owner = in
	in.world = loader.New(in.machine, moduleFiles{&in.files}, coreLibraries, librariesOf(config.Modules))
	return in, nil
}

// Close releases what scripts made: host memory, open files and OpenCL objects. It fails while a script is
// running: cancel that script's context, and wait for it.
func (in *Interp) Close() error {
	if in.runs.Load() > 0 {
		return errors.New("interp: Close while a script is running; cancel its context, and wait for it")
	}
	in.closed = true
	return in.machine.Close()
}

// maxRuns keeps a script that recurses through the host, whose frames may be large, within Go's stack.
const maxRuns = 2000

// refusal is why a run cannot begin that would be the last of so many. A host function may have another goroutine
// call back while it waits, so an intruder is noticed only while none is running.
func (in *Interp) refusal(runs int32) error {
	switch {
	case in.closed:
		return &Error{Message: "the interpreter is closed"}
	case runs > 1 && in.hosting == 0 && !isWithinRun():
		return &Error{Message: "another goroutine is using the interpreter; guard it with a mutex, or give each goroutine its own"}
	case runs > maxRuns:
		return publicError(exn.Plain(exn.OutOfMemory, "%w: more than %d nested calls through Go", ErrDepthLimit, maxRuns))
	}
	return nil
}

// isWithinRun reports whether this goroutine is in an earlier run than the one that asks.
func isWithinRun() bool {
	// A prompt asks for each result that it prints. Its run is close by, and each frame that is read takes time.
	const near, far = 8, 256
	if found, _ := findRun(near); found {
		return true
	}
	found, isDeeper := findRun(far)
	return found || isDeeper
}

// findRun looks for an earlier run in so many frames of the stack, and reports too whether there may be more frames.
func findRun(depth int) (found, isDeeper bool) {
	const ownFrames = 5 // Callers, findRun, isWithinRun, refusal and run
	calls := make([]uintptr, depth)
	n := runtime.Callers(ownFrames, calls)
	for frames := runtime.CallersFrames(calls[:n]); ; {
		frame, more := frames.Next()
		found = strings.HasSuffix(frame.Function, "/interp.(*Interp).run")
		if found || !more {
			return found, n == depth
		}
	}
}

// run does work as one run of the machine, which ctx can stop.
func (in *Interp) run(ctx context.Context, work func() (value.Value, error)) (result Value, err error) {
	if err := in.refusal(in.runs.Add(1)); err != nil {
		in.runs.Add(-1)
		return Void, err
	}
	outer := in.machine.Begin(ctx)
	defer func() {
		in.machine.End(outer)
		in.runs.Add(-1)
		if caught := recover(); caught != nil {
			result, err = Void, publicError(exn.Plain(exn.Fail, "internal error: %v\n%s", caught, debug.Stack()))
		}
	}()
	v, err := value.Void, in.machine.Stopped()
	if err == nil {
		v, err = work()
	}
	if err == nil {
		err = in.machine.RunPosted()
	}
	if err == nil {
		err = in.machine.CheckMemory() // short runs add up, and never poll
	}
	if err != nil {
		return Void, publicError(err)
	}
	return Value{v}, nil
}

// Eval runs the forms in src and gives the value of the last. Errors call the source name.
// Its definitions stay, for later calls.
func (in *Interp) Eval(ctx context.Context, name, src string) (Value, error) {
	return in.run(ctx, func() (value.Value, error) {
		file, err := syntax.Decode(name, []byte(src))
		if err != nil {
			return value.Void, err
		}
		_, result, err := in.world.RunFile(file, in.world.Top, false)
		return result, err
	})
}

// RunFile runs a script or a Racket module, and then those of the named submodules that it has,
// such as "main". An unbound name is reported before anything runs. If a file that was required earlier has been
// edited, the files that the script requires are loaded anew.
func (in *Interp) RunFile(ctx context.Context, path string, submodules ...string) error {
	_, err := in.run(ctx, func() (value.Value, error) {
		if in.runs.Load() == 1 { // and so no module is being loaded
			in.forgetEditedModules()
		}
		file, err := in.files.Read(path)
		if err != nil {
			return value.Void, err
		}
		return value.Void, in.runFile(file, submodules...)
	})
	return err
}

func (in *Interp) runFile(file *source.File, submodules ...string) error {
	module, _, err := in.world.RunFile(file, in.world.Top, true)
	for _, name := range submodules {
		if err == nil && module.Submodule(name) != nil {
			_, err = in.world.Run(module.Submodule(name))
		}
	}
	return err
}

// EvalEach is Eval for a prompt. It runs the forms of src one by one, and calls done with the text
// and the result of each. src starts at this line, counted from 1, of the stream called name.
// If src ends within a form, nothing runs and the error is [ErrIncomplete]. Text with a #lang line
// runs as a module with its main submodule, and done is not called.
func (in *Interp) EvalEach(ctx context.Context, name string, line int, src string, done func(form string, result Value) error) error {
	_, err := in.run(ctx, func() (value.Value, error) {
		file, err := syntax.Decode(name, []byte(src))
		if err != nil {
			return value.Void, err
		}
		file.LinesBefore = line - 1
		if language, _ := syntax.NewReader(file).Lang(); language != "" {
			return value.Void, in.runFile(file, "main")
		}
		forms, texts, readErr := in.readEach(file)
		if errors.Is(readErr, ErrIncomplete) {
			return value.Void, readErr
		}
		for i, form := range forms {
			result, err := in.world.Eval(name, in.world.Top, form)
			if err == nil {
				err = done(texts[i], Value{result})
			}
			if err != nil {
				return value.Void, internalError(err)
			}
		}
		return value.Void, readErr
	})
	return err
}

// readEach gives the forms of file up to its end or first mistake, and the text of each.
func (in *Interp) readEach(file *source.File) (forms []*syntax.Node, texts []string, err error) {
	for r := in.world.NewReader(file); ; {
		form, err := r.Next()
		if errors.Is(err, io.EOF) {
			return forms, texts, nil
		} else if err != nil {
			if e := exn.Wrap(err); e.Type == exn.ReadEOF {
				e.Cause = ErrIncomplete
			}
			return forms, texts, err
		}
		forms, texts = append(forms, form), append(texts, file.Text[form.Pos.Offset:r.Offset()])
	}
}

// Lookup is the value that name has at the prompt. A form such as if has none.
func (in *Interp) Lookup(name string) (v Value, ok bool) {
	v, _ = in.run(in.Context(), func() (found value.Value, _ error) {
		found, ok = in.world.Lookup(name)
		return found, nil
	})
	return v, ok
}
