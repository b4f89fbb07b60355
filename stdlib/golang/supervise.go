package golang

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/interp"
)

const (
	// stopGrace is how long a stopped call has to end. One that is blocked for longer is left behind, and ends
	// at its next loop.
	stopGrace = 40 * time.Millisecond
	// settleTime is how long after a stop a new text waits for the stopped code, which on a busy machine may be slow
	// to get its turn.
	settleTime = 500 * time.Millisecond
	// lookInterval is how often a Lisp interpreter that waits for Go runs its callbacks.
	lookInterval = 2 * time.Millisecond
)

// A supervisor runs Go code on goroutines of its own, while the Lisp interpreter's goroutine waits, does what they
// ask of Lisp, and stops them if it must.
//
// yaegi's own cancellation is never used: after it, every function that Lisp holds silently returns zero. Instead
// the code is rewritten to look at epoch, and leaves by runtime.Goexit, which no recover can undo.
type supervisor struct {
	epoch    int
	stopping atomic.Bool
	parked   atomic.Bool                   // whether the Lisp interpreter's goroutine is waiting for Go
	halted   atomic.Pointer[chan struct{}] // closed and replaced by halt
	haltedAt time.Time
	running  atomic.Int32 // goroutines of call and spawn

	requests chan func()
	failures chan error
}

func (s *supervisor) init() {
	s.halted.Store(new(make(chan struct{})))
	s.requests, s.failures = make(chan func()), make(chan error, 1)
}

// nextEpoch races with interpreted loops on purpose: they can only read a plain word, and see either value.
//
//go:norace
//go:noinline
func (s *supervisor) nextEpoch() { s.epoch++ }

// halt stops all Go code that is running. If ended is not nil it waits briefly for that.
func (s *session) halt(ended <-chan struct{}) {
	defer s.stopping.Store(s.stopping.Swap(true))
	s.nextEpoch()
	close(*s.halted.Swap(new(make(chan struct{}))))
	if ended != nil {
		s.parked.Store(true)
		defer s.parked.Store(false)
		select {
		case <-ended:
		case <-time.After(stopGrace):
		}
	}
	s.nextEpoch() // for what began in the meantime
	s.haltedAt = time.Now()
}

// settle waits for stopped code to end, so that it does not change the variables under a new text.
func (s *session) settle() {
	for s.running.Load() > 0 && time.Since(s.haltedAt) < settleTime && s.in.Context().Err() == nil {
		s.parked.Store(true)
		time.Sleep(lookInterval)
		s.parked.Store(false)
	}
	s.haltedAt = time.Time{}
}

// close stops all Go code for good, with the goroutines that have yet to begin.
func (s *session) close() {
	s.stopping.Store(true)
	s.halt(nil)
}

var errStopped = errors.New("the Go code was stopped")

// call runs work, which runs Go code, and waits for it.
func (s *session) call(work func() error) error {
	ended, outcome := make(chan struct{}), errStopped
	s.running.Add(1)
	go func() {
		defer close(ended)
		defer s.running.Add(-1)
		defer func() {
			if caught := recover(); caught != nil {
				outcome = s.panicked(caught)
			}
		}()
		outcome = work()
	}()
	if err := s.await(ended); err != nil || outcome == nil {
		return err
	}
	select {
	case reason := <-s.failures: // for which work was stopped
		s.halt(ended)
		return reason
	default:
		return outcome
	}
}

// await gives nil once ended is closed, or else the reason for which it stopped the Go code.
func (s *session) await(ended <-chan struct{}) (err error) {
	ctx, look := s.in.Context(), time.NewTicker(lookInterval)
	defer look.Stop()
	for err == nil {
		next := func() { err = s.in.Spend(0) }
		s.parked.Store(true)
		select {
		case <-ended:
			s.parked.Store(false)
			return nil
		case next = <-s.requests:
		case <-look.C:
		case <-ctx.Done():
			next = func() { err = ctx.Err() }
		case failure := <-s.failures:
			next = func() { err = failure }
		}
		s.parked.Store(false)
		next()
	}
	s.halt(ended)
	return err
}

// fail ends the calling goroutine, and then all Go code, with err as the error of the script.
func (s *session) fail(err error) {
	s.report(err)
	s.leave(err)
}

func (s *session) report(err error) {
	select {
	case s.failures <- err:
		// If no call is waiting, the script hears of it at its next safe point.
		s.in.Post(func() error {
			select {
			case err := <-s.failures:
				s.halt(nil)
				return err
			default:
				return nil
			}
		})
	default:
	}
}

// leave ends the calling goroutine. If that is Lisp's, as in a driver's callback, it panics with why instead.
func (s *session) leave(why error) {
	if s.isLispGoroutine() {
		panic(why)
	}
	runtime.Goexit()
}

func (s *session) isLispGoroutine() bool {
	if s.parked.Load() {
		return false
	}
	calls := make([]uintptr, 64)
	for runtime.Callers(0, calls) == len(calls) {
		calls = make([]uintptr, 8*len(calls))
	}
	frames := runtime.CallersFrames(calls[:slices.Index(calls, 0)])
	for {
		frame, more := frames.Next()
		if found := strings.Contains(frame.Function, "clrepl/interp."); found || !more {
			return found
		}
	}
}

// spawn does a go statement. A panic there is an error of the script, where Go would end the process.
func (s *session) spawn(epoch int, work func()) {
	s.running.Add(1)
	go func() {
		defer s.running.Add(-1)
		defer func() {
			if caught := recover(); caught != nil {
				s.report(s.panicked(caught))
			}
		}()
		if epoch == s.epoch {
			work()
		}
	}()
}

// exit is os.Exit. A program's deferred calls must not run, so its goroutine stays where it is.
func (s *session) exit(status int) {
	err := interp.Exit(status)
	if s.report(err); s.isProgram && !s.isLispGoroutine() {
		select {}
	}
	s.leave(err)
}

// nextHalt is closed when code that is running now must stop.
func (s *session) nextHalt() <-chan struct{} {
	halted := *s.halted.Load()
	if s.stopping.Load() {
		s.leave(errStopped)
	}
	return halted
}

// sleep is a time.Sleep that can be stopped.
func (s *session) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.nextHalt():
		s.leave(errStopped)
	}
}

// afterFunc is a time.AfterFunc whose call is like a go statement.
func (s *session) afterFunc(d time.Duration, work func()) *time.Timer {
	epoch := s.epoch
	return time.AfterFunc(d, func() { s.spawn(epoch, work) })
}

// onLisp has the Lisp interpreter's goroutine do work, and passes on its panic.
func (s *session) onLisp(work func()) {
	if s.isLispGoroutine() {
		work()
		return
	}
	var claimed atomic.Bool
	halted, done := s.nextHalt(), make(chan any, 1)
	request := func() {
		if claimed.CompareAndSwap(false, true) {
			defer func() { done <- recover() }()
			work()
		}
	}
	for requests, late := s.requests, time.After(lookInterval); ; {
		select {
		case requests <- request:
			requests, late = nil, nil
		case <-late: // it may be that no call is waiting for Go
			s.in.Post(func() error { request(); return nil })
		case caught := <-done:
			if caught != nil {
				panic(caught)
			}
			return
		case <-halted:
			claimed.Store(true)
			s.leave(errStopped)
		}
	}
}
