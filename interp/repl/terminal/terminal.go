// Package terminal is clrepl's prompt, for any program: entries of several lines, colour, completion, hints and a
// history. It runs a [repl.Session] on any reader and writer, and a process may have many.
//
// What the user gets depends on the streams. On the files of a terminal, such as os.Stdin and os.Stdout, lines can
// be edited. So they can on a connection to a terminal in raw mode, which [Options.Raw] declares. Anywhere else there
// are only prompts and results, so that another program can drive it.
package terminal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/interp/repl/terminal/internal/editor"
)

// Options say what a terminal needs beside its session's Config.
type Options struct {
	// Raw says that the streams lead to a terminal which is already in raw mode, as that of an SSH client is, or of
	//
	//	socat -,rawer UNIX-CONNECT:path
	//
	// Ctrl-C then arrives as a key, errors go to Stdout, and the end of the input stops the entry that is running.
	Raw bool
	// History is the file that keeps the entries from one run to the next. Prompts may share one. If it is empty,
	// they are kept until the terminal is closed.
	History string
}

// A Terminal is a prompt on a pair of streams.
type Terminal struct {
	session *repl.Session
	console *console.Console
	stdout  io.Writer // It is the writer under the console.
	history entryLog
	editor  *editor.Editor // It is nil unless Run is editing.

	open    context.Context // It ends when the terminal is closed, or the other end hangs up.
	hangUp  context.CancelFunc
	running sync.Mutex // Run holds it, so that Close can wait.
	undo    []func()   // Close calls these, the last first.
}

// Open makes a session on config's Stdin, Stdout and Stderr, which by default are the process's. From now until Close
// nothing else should read that Stdin. If it is os.Stdin, SIGINT interrupts the session and does not end the process.
func Open(config repl.Config, options Options) *Terminal {
	t := &Terminal{stdout: config.Stdout, history: entryLog{path: options.History}}
	t.open, t.hangUp = context.WithCancel(context.Background())
	t.connect(config, options)
	config.Stdin, config.Stdout, config.Stderr = t.console.In, t.console.Out, t.console.Err
	config.Batch = false
	onEntry := config.OnEntry
	config.OnEntry = func(text string) {
		t.remember(text)
		if onEntry != nil {
			onEntry(text)
		}
	}
	t.session = repl.New(config)
	t.undo = append(t.undo, t.console.OnInterrupt(t.session.Interrupt))
	return t
}

// connect finds or makes the console.
func (t *Terminal) connect(config repl.Config, options Options) {
	if shared, ok := config.Stdin.(*console.Input); ok { // The clrepl command has one already.
		t.console = shared.Console()
		return
	}
	stdin := cmp.Or[io.Reader](config.Stdin, os.Stdin)
	stdout := cmp.Or[io.Writer](config.Stdout, os.Stdout)
	if options.Raw {
		t.console = console.NewRemote(stdin, stdout, t.hangUp)
	} else {
		t.console = console.New(stdin, stdout, cmp.Or[io.Writer](config.Stderr, config.Stdout, os.Stderr))
	}
	t.undo = append(t.undo, func() { _ = t.console.Close() }) // Close reports a failure to write.
	if t.console.In.File() == os.Stdin {
		t.undo = append(t.undo, t.console.WatchInterrupts())
	}
}

// Session is the terminal's session. Before Run, a program can register commands with it, and load files.
func (t *Terminal) Session() *repl.Session { return t.session }

// Run reads and runs entries. Their errors are shown, and do not end it. It gives nil when the user leaves, the input
// ends or the terminal is closed, and the cause if ctx ends. After (exit n) with any n but 0, it gives an
// *interp.Error with that ExitStatus. The terminal's modes are then as Run found them.
func (t *Terminal) Run(ctx context.Context) error {
	t.running.Lock()
	defer t.running.Unlock()
	if t.open.Err() != nil {
		return nil
	}
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.open, cancel)()
	defer t.boundWrites(running)()
	defer func() { _ = t.console.Restore() }() // This is for a panic.

	var err error
	if t.console.CanEdit() {
		err = t.runWithEditor(running)
	} else {
		err = t.runPlainly(running)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if status, exited := console.ExitStatus(err); exited && status == 0 || t.open.Err() != nil {
		return nil
	}
	return err
}

// boundWrites keeps a peer that has stopped reading from holding up Run once ctx has ended.
func (t *Terminal) boundWrites(ctx context.Context) (undo func()) {
	const patience = 500 * time.Millisecond // A peer that does read gets the last words.
	timed, ok := t.stdout.(interface{ SetWriteDeadline(time.Time) error })
	if !ok {
		return func() {}
	}
	isSet := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = timed.SetWriteDeadline(time.Now().Add(patience)) // Not every file has deadlines.
		close(isSet)
	})
	return func() {
		_ = t.console.Out.Flush() // Close reports a failure to write.
		if !stop() {
			<-isSet
			_ = timed.SetWriteDeadline(time.Time{})
		}
	}
}

// Close ends Run, with the entry that is running, and waits for that. It leaves the streams and the interpreter open.
// Any goroutine may call it, except from within an entry.
//
// A Stdin that is no file is read ahead. If it has no SetReadDeadline method, the read that is waiting cannot be
// called off, and what that brings is dropped.
func (t *Terminal) Close() error {
	wasOpen := t.open.Err() == nil
	t.hangUp()
	t.running.Lock()
	defer t.running.Unlock()
	err := t.console.Out.Flush()
	for _, undo := range slices.Backward(t.undo) {
		undo()
	}
	t.undo = nil
	if !wasOpen { // Nobody is left to read.
		return nil
	}
	return err
}

// enter runs an entry. Its error is a request to leave, since the session has shown any other.
func (t *Terminal) enter(ctx context.Context, text string) error {
	err := t.session.Eval(ctx, repl.Entry{Text: text})
	if _, exited := console.ExitStatus(err); exited {
		return err
	}
	return ctx.Err()
}

func (t *Terminal) prompt() (string, editor.Language) {
	if t.session.Language() == "go" {
		return "go> ", goLanguage{lisp{t}}
	}
	return "> ", lisp{t}
}

func (t *Terminal) runWithEditor(ctx context.Context) error {
	e := editor.New(ctx, t.console, t.history.load(t.console.Err))
	t.editor = e
	defer func() {
		t.editor = nil
		e.Close()
	}()
	for {
		text, err := e.Read(t.prompt())
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, editor.ErrCleared):
			if text == "" {
				t.session.Interrupt()
			}
		case err != nil:
			return err
		case strings.TrimSpace(text) != "":
			if err := t.enter(ctx, text); err != nil {
				return err
			}
		}
	}
}

func (t *Terminal) remember(text string) {
	if t.editor != nil && t.editor.Remember(text) {
		t.history.add(t.console.Err, text)
	}
}
