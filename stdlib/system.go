package stdlib

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"github.com/clrepl/clrepl/interp"
)

const systemSource = `
(define (system*/exit-code program . arguments)
  (unless (path-string? program) (raise-argument-error 'system* "path-string?" program))
  (flush-output (current-output-port))
  (flush-output (current-error-port))
  (%system* (current-input-port) (current-output-port) (current-error-port) program arguments))
(define (system* program . arguments) (eqv? 0 (apply system*/exit-code program arguments)))
(define (system/exit-code command) (apply system*/exit-code (append %shell (list command))))
(define (system command) (eqv? 0 (system/exit-code command)))`

func systemBuiltins() []interp.Builtin {
	shell := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{os.Getenv("COMSPEC"), "/c"}
	}
	return []interp.Builtin{
		lisp("(system command) -> boolean", "Runs a shell command on the current ports, and tells whether it succeeded.",
			`(with-output-to-string (λ () (system "echo hi"))) => "hi\n"`),
		lisp("(system/exit-code command) -> integer", "Is system, but gives the exit status.", `(system/exit-code "exit 3") => 3`),
		lisp("(system* program argument ...) -> boolean", "Runs the program at a path, with no shell, and tells whether it succeeded.",
			`(system* (find-executable-path "false")) => #f`),
		lisp("(system*/exit-code program argument ...) -> integer", "Is system*, but gives the exit status.", `(system*/exit-code "/bin/sh" "-c" "exit 2") => 2`),
		{Sig: "%shell", Make: func(*interp.Interp) interp.Value { return listOf(shell, interp.String) }},
		{Sig: "(%system* in out err program arguments)", Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
			status, err := runProgram(in, args[:3], nameOf(args[3]), args[4])
			return interp.Int(status), err
		}},
	}
}

func runProgram(in *interp.Interp, ports []interp.Value, program string, arguments interp.Value) (status int, err error) {
	if err := in.RequireSystem(); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancel(in.Context())
	defer stop()
	cmd := exec.CommandContext(ctx, complete(in, program))
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.Dir = in.Resolve(".")
	items, _ := arguments.Items()
	for _, item := range items {
		text, ok := item.Path()
		if item.Kind() == interp.KindBytes {
			text = item.Text()
		} else if !ok {
			return 0, interp.ArgumentError("(or/c path? string? bytes?)", item)
		}
		cmd.Args = append(cmd.Args, text)
	}
	streams := &plumbing{ctx: ctx, chunks: make(chan chunk)}
	defer func() {
		stop()
		streams.close()
	}()
	if err := streams.connect(in, cmd, ports); err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		if stopped := stopped(in); stopped != nil {
			return 0, stopped
		}
		_, err = fmt.Fprintf(in.Stderr(), "exec failed (%s; %v)\n", cmd.Path, errors.Unwrap(err))
		return 1, err
	}
	if err = streams.deliver(); err != nil {
		stop()
	}
	waitErr := cmd.Wait()
	if err = firstError(err, stopped(in)); err != nil || cmd.ProcessState == nil {
		return 0, firstError(err, waitErr)
	}
	const signalled = 128 // as shells report it
	if ending := cmd.ProcessState.Sys().(syscall.WaitStatus); ending.Signaled() {
		return signalled + int(ending.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// stopped is the error that ends a cancelled script, or nil.
func stopped(in *interp.Interp) error {
	if in.Context().Err() == nil {
		return nil
	}
	const untilNextPoll = 1 << 20
	return in.Spend(untilNextPoll)
}

// plumbing joins a program to ports that are no files. Only the interpreter's goroutine touches those.
type plumbing struct {
	ctx          context.Context
	ours, theirs []*os.File
	chunks       chan chunk
	outputs      int
	workers      sync.WaitGroup
}

// A chunk is some output of a program. One without data says that a pipe has ended.
type chunk struct {
	to   io.Writer
	data []byte
}

func (p *plumbing) connect(in *interp.Interp, cmd *exec.Cmd, ports []interp.Value) (err error) {
	if cmd.Stdin, err = p.input(in, ports[0]); err != nil {
		return err
	}
	if cmd.Stdout, err = p.output(ports[1]); err != nil {
		return err
	}
	if cmd.Stderr = cmd.Stdout; ports[2] != ports[1] {
		cmd.Stderr, err = p.output(ports[2])
	}
	return err
}

// input is nil for a stream that is no file and may never end: what a program left of it would be lost.
func (p *plumbing) input(in *interp.Interp, port interp.Value) (io.Reader, error) {
	if file, ok := port.Stream().(*os.File); ok {
		return file, nil
	} else if shared, ok := port.Stream().(sharedFile); ok && shared.File() != nil {
		return shared.File(), nil
	} else if _, ends := port.Stream().(io.Seeker); !ends && port.Stream() != nil {
		return nil, nil
	}
	data, err := readAll(in, in.Reader(port), 0)
	if err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.ours, p.theirs = append(p.ours, w), append(p.theirs, r)
	p.workers.Go(func() {
		_, _ = w.Write(data) // a program need not read its input
		_ = w.Close()
	})
	return r, nil
}

func (p *plumbing) output(port interp.Value) (io.Writer, error) {
	if file := systemFile(port); file != nil {
		return file, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.ours, p.theirs, p.outputs = append(p.ours, r), append(p.theirs, w), p.outputs+1
	p.workers.Go(func() {
		for buffer, n := make([]byte, 32<<10), 1; n > 0; {
			n, _ = r.Read(buffer)
			select {
			case p.chunks <- chunk{port.Object().(io.Writer), bytes.Clone(buffer[:n])}:
			case <-p.ctx.Done():
				return
			}
		}
	})
	return w, nil
}

// deliver passes on the output of the started program, until that ends or the script is stopped.
func (p *plumbing) deliver() error {
	closeAll(p.theirs)
	for p.outputs > 0 {
		select {
		case c := <-p.chunks:
			if len(c.data) == 0 {
				p.outputs--
			} else if _, err := c.to.Write(c.data); err != nil {
				return err
			}
		case <-p.ctx.Done():
			return nil
		}
	}
	return nil
}

func (p *plumbing) close() {
	closeAll(p.theirs)
	closeAll(p.ours)
	p.workers.Wait()
}

func closeAll(pipes []*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close() // some are closed already
	}
}
