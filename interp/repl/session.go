package repl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
)

// ErrInterrupted is the cause of an entry's failure after [Session.Interrupt].
var ErrInterrupted = console.ErrInterrupted

// Config is what a [Session] works with. Only Interp is required.
type Config struct {
	Interp *interp.Interp
	// Modules are those of Interp. Their types tell which symbols complete an argument.
	Modules []*interp.Module
	// Lock is held whenever the session uses Interp, so that other sessions and the program can share that.
	Lock sync.Locker

	// These are the current ports while an entry runs, and a nil one leaves the interpreter's own. Results go to
	// Stdout, and failures to Stderr, which by default is Stdout if that is set.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Timeout bounds each entry, unless it is zero.
	Timeout time.Duration
	// Batch is for a pipe or a script, where nobody watches. Results print whole, a failure is returned but not
	// shown, and entries do not wait for the Device.
	Batch bool
	// OnEntry is told of each entry that has no Source before it runs, also of one that comes from ,edit.
	OnEntry func(text string)

	// Go adds Go as a second language, with the commands ,go and ,lisp.
	Go *Go
	// Device is where entries start work that goes on after them.
	Device *Device
}

// A Session is what a prompt remembers from one entry to the next. One goroutine uses it at a time, except that any
// may call Interrupt.
type Session struct {
	config         Config
	in             *interp.Interp
	stdout, stderr io.Writer
	ports          []portSwap
	commands       []Command

	inGo      bool
	source    string // It is the Source of the latest entry.
	lines     int    // It counts the lines of the entries without a Source.
	checked   checkedText
	journal   journal
	lastError *interp.Error
	lastEntry string
	lastSaved string

	running bool
	// printsWhole is whether the results of the running entry are for a program, and so are not fitted to a window.
	printsWhole bool
	// afterwards is what ,edit has left to run once its own entry is over.
	afterwards func(context.Context) error

	mutex  sync.Mutex              // It guards cancel, and device while no entry runs.
	cancel context.CancelCauseFunc // It is nil while no entry runs.
	device deviceWatch
}

// New makes a session. It holds nothing that must be closed.
func New(config Config) *Session {
	s := &Session{config: config, in: config.Interp, ports: portSwaps(config)}
	defer s.lock()()
	s.stdout = cmp.Or(config.Stdout, console.Beneath(s.in.Stdout()), io.Discard)
	s.stderr = cmp.Or(config.Stderr, config.Stdout, console.Beneath(s.in.Stderr()), io.Discard)
	s.commands = s.ownCommands()
	s.device = deviceWatch{Device: config.Device, out: s.stdout}
	return s
}

// lock takes the interpreter, unless an entry of this session has it already.
func (s *Session) lock() (unlock func()) {
	if s.config.Lock == nil || s.running {
		return func() {}
	}
	s.config.Lock.Lock()
	return s.config.Lock.Unlock
}

// Do runs work as an entry: with the session's lock, ports and timeout, and until Interrupt. Within a command it only
// calls work.
//
// The error has been shown as a [Failure], unless the session is a Batch or the error is a request to leave. That is
// an [*interp.Error] with an ExitStatus, and comes from exit and from ,quit.
func (s *Session) Do(ctx context.Context, work func(context.Context) error) error {
	if s.running {
		return work(ctx)
	}
	var err error
	for work != nil {
		err = s.attempt(ctx, work)
		work, s.afterwards = s.afterwards, nil
	}
	return err
}

func (s *Session) attempt(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.setCancel(cancel)
	defer s.setCancel(nil)
	defer s.lock()()
	s.running = true
	defer func() { s.running = false }()
	s.printsWhole = s.config.Batch || console.WantsWholeResults(ctx)

	ctx, stopTimer := console.WithTimeout(ctx, s.config.Timeout)
	defer stopTimer()
	restorePorts, err := s.installPorts()
	if err != nil {
		s.report(err)
		return err
	}
	defer restorePorts()
	s.journal.begin(s.in)
	if s.config.Batch {
		return console.WithCause(ctx, work(ctx))
	}
	return s.supervise(ctx, work)
}

// supervise does work for someone who watches. It shows a failure, and leaves the device in a known state.
func (s *Session) supervise(ctx context.Context, work func(context.Context) error) error {
	s.report(s.device.lateCrash())
	err := work(ctx)
	if err == nil && ctx.Err() == nil { // Time in an editor can outlast ctx, and that is no failure.
		err = s.settle(ctx)
	}
	if _, exited := console.ExitStatus(err); exited {
		return err
	}
	err = console.WithCause(ctx, err)
	s.report(err)
	if err != nil {
		s.device.afterFailure(err, ctx.Err() != nil)
	}
	return err
}

// settle waits for the device, and then runs the callbacks that have become due.
func (s *Session) settle(ctx context.Context) error {
	if err := s.device.await(ctx, s.journal.lastEffect()); err != nil {
		return err
	}
	_, err := s.in.Eval(ctx, s.source, "")
	return err
}

func (s *Session) setCancel(cancel context.CancelCauseFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cancel = cancel
}

// Interrupt stops the entry that is running, and keeps the definitions. If none is, it stops what earlier entries
// have left running on the Device.
func (s *Session) Interrupt() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.cancel != nil {
		s.cancel(ErrInterrupted)
	} else {
		s.device.stop()
	}
}

// report shows err, if there is one, and keeps it for ,trace unless it is only a slip in a command.
func (s *Session) report(err error) {
	if err == nil || s.config.Batch {
		return
	}
	if e, ok := errors.AsType[*interp.Error](err); ok {
		err = s.abridge(e)
		if e.Pos.IsValid() || len(e.Trace) > 0 {
			s.lastError = e
		}
	}
	_ = Show(s.stderr, Failure{err}) // There is nowhere else to tell of it.
}

// abridge leaves the last frame to ,trace, where that frame is only the entry itself.
func (s *Session) abridge(e *interp.Error) *interp.Error {
	if len(e.Trace) == 0 || e.Omitted > 0 {
		return e
	}
	last := len(e.Trace) - 1
	if frame := e.Trace[last]; frame.Pos.File() != s.source || frame.Name != "top level" {
		return e
	}
	short := *e
	short.Trace = slices.Clone(e.Trace[:last])
	return &short
}
