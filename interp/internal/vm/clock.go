package vm

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/interp/internal/exn"
)

// ErrStepLimit is the cause of the error that ends a run which used up Host.MaxSteps.
var ErrStepLimit = errors.New("the script took more steps than its limit allows")

const (
	// A run this short never pays for watching its context.
	firstPollSteps = 16
	pollSteps      = 1 << 16
	// After a run is told to stop, dynamic-wind's clean-ups get this many steps between them.
	graceSteps = 10_000
)

// clock counts steps: calls, turns of loops, and work that builtins report. When steps reaches
// alarm the machine polls. Other goroutines get its attention by zeroing alarm.
type clock struct {
	steps int64
	alarm atomic.Int64

	ctx       context.Context
	unwatch   func() bool
	lastStep  int64
	graceEnd  int64 // 0 until the run is told to stop
	inPosted  bool
	hasPosted atomic.Bool
	postMutex sync.Mutex
	posted    []func() error
}

// A Session is what Begin replaced, for End to put back.
type Session struct {
	ctx       context.Context
	unwatch   func() bool
	graceEnd  int64
	execution execution
}

// Begin starts a run under ctx. Runs nest, and then share the outermost one's steps.
func (m *Machine) Begin(ctx context.Context) Session {
	outer := Session{m.ctx, m.unwatch, m.graceEnd, m.execution}
	outer.execution.stack = nil // It may move.
	m.canYield = false
	if m.ctx == nil {
		m.lastStep, m.guard.baseline = math.MaxInt64, 0
		if m.MaxSteps > 0 && m.MaxSteps < math.MaxInt64-m.steps {
			m.lastStep = m.steps + m.MaxSteps
		}
	}
	m.ctx, m.unwatch, m.graceEnd = ctx, nil, 0
	m.setAlarm(firstPollSteps)
	return outer
}

// End finishes a run, also one that a panic cut short.
func (m *Machine) End(outer Session) {
	if m.unwatch != nil {
		m.unwatch()
	}
	m.ctx, m.unwatch, m.graceEnd = outer.ctx, outer.unwatch, outer.graceEnd
	m.rebind(outer.execution.bindings)
	outer.execution.stack = m.stack
	m.execution = outer.execution
	if m.ctx != nil {
		m.alarm.Store(0) // the outer context may have ended meanwhile
		return
	}
	m.workers.dismissIdle()
	if len(m.stack) > keptStack {
		m.resetStack()
	}
}

// Context is the context of the current run.
func (m *Machine) Context() context.Context {
	if m.ctx == nil {
		return context.Background()
	}
	return m.ctx
}

// Spend counts n steps of a builtin's work, and fails if the run must stop. A builtin that may
// loop for long calls it as it goes. Calling back into Lisp spends by itself.
func (m *Machine) Spend(n int) error {
	if m.steps += int64(n); m.steps < m.alarm.Load() {
		return nil
	}
	return m.poll()
}

// Post has f run on the machine's goroutine at the next safe point. Its error is raised there.
func (m *Machine) Post(f func() error) {
	m.postMutex.Lock()
	m.posted = append(m.posted, f)
	m.hasPosted.Store(true)
	m.postMutex.Unlock()
	m.alarm.Store(0)
}

// RunPosted runs what was posted, in order, unless it is itself called from such a function.
func (m *Machine) RunPosted() error {
	if m.inPosted || !m.hasPosted.Load() {
		return nil
	}
	m.inPosted = true
	defer func() { m.inPosted = false }()
	defer m.ForbidYield()()
	for m.hasPosted.Load() {
		m.postMutex.Lock()
		f := m.posted[0]
		m.posted[0] = nil
		m.posted = m.posted[1:]
		m.hasPosted.Store(len(m.posted) > 0)
		m.postMutex.Unlock()
		if err := f(); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) setAlarm(after int64) {
	m.alarm.Store(min(m.steps+after, m.lastStep))
	if m.hasPosted.Load() && !m.inPosted {
		m.alarm.Store(0)
	}
}

func (m *Machine) poll() error {
	if m.ctx == nil {
		return nil
	}
	if m.steps < m.graceEnd {
		m.alarm.Store(m.graceEnd)
		return nil
	}
	// The alarm is set before the context is read, so that no cancellation falls between them.
	m.alarm.Store(min(m.steps+m.pollInterval(), m.lastStep))
	if err := m.Stopped(); err != nil {
		return err
	}
	if m.unwatch == nil && m.ctx.Done() != nil {
		m.unwatch = context.AfterFunc(m.ctx, func() { m.alarm.Store(0) })
	}
	if err := m.CheckMemory(); err != nil {
		return err
	}
	return m.RunPosted()
}

// Stopped is the fatal error of a run that was cancelled or is out of steps, and otherwise nil.
func (m *Machine) Stopped() error {
	var e *exn.Error
	switch {
	case m.ctx == nil:
		return nil
	case m.ctx.Err() != nil:
		e = exn.Plain(exn.Break, "%s", stopReason(m.ctx))
		e.Cause = errors.Join(m.ctx.Err(), context.Cause(m.ctx))
	case m.steps >= m.lastStep:
		e = exn.Plain(exn.Break, "%w (%d)", ErrStepLimit, m.MaxSteps)
	default:
		return nil
	}
	if m.graceEnd == 0 {
		m.graceEnd = m.steps + graceSteps
	}
	m.alarm.Store(0)
	e.Fatal = true
	return e
}

func stopReason(ctx context.Context) string {
	// Any other cause, even one that wraps these, has words of its own.
	switch cause := context.Cause(ctx); cause {
	case context.Canceled: //nolint:errorlint // see above
		return "interrupted"
	case context.DeadlineExceeded:
		return "timed out"
	default:
		return cause.Error()
	}
}
