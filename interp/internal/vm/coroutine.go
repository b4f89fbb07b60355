package vm

import (
	"runtime"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A coroutine is a call that can pause and go on later. It has a stack of registers of its own, and runs on a
// goroutine of its own while its caller waits, so the machine is still used by one goroutine at a time.
//
// It pauses in one of two ways.
//
// Usually it is in Lisp frames alone, or also in builtins that have said through ApplyThen what is left for them to
// do. It then unwinds Go's stack with the error errPaused, and gives up its goroutine. What remains is plain data,
// which the collector frees like any other, even if it refers to itself.
//
// Within any other builtin, such as for-each, Go's stack must be kept, and the goroutine is parked. Such a goroutine
// is ended when its Coroutine is collected, or else when the machine is closed.

// A Coroutine is the handle of a coroutine. Its goroutine does not refer to it, so that it can be collected.
type Coroutine struct{ *routine }

type routine struct {
	machine *Machine
	// other is the coroutine's part of the machine while it is paused, and its caller's while it runs.
	other   execution
	running bool
	// base is the machine's reentries when the coroutine was resumed. Of those since, so many are resumable.
	base, resumable int

	paused  []pausedCall // the innermost first; empty if the goroutine is parked
	yielded value.Value
	sent    value.Value

	worker *worker // set while it runs or is parked
}

// A pausedCall is a builtin that Lisp called, and that is waiting in a paused coroutine.
type pausedCall struct {
	frame, top int
	// then is what is left of it. It is given the outcome of the call that it waits for.
	then func(result value.Value, err error) (value.Value, error)
}

// errPaused unwinds a coroutine that pauses. As an Escape it passes through frames without gathering a trace.
var errPaused error = &Escape{}

func isPause(err error) bool { return err == errPaused } //nolint:errorlint // It is never wrapped.

// coroutineCost is how many nested calls through builtins a running coroutine counts as, for its goroutine.
const coroutineCost = 10

// NewCoroutine makes a coroutine that has not started.
func (m *Machine) NewCoroutine() *Coroutine { return &Coroutine{&routine{machine: m}} }

// Start calls f in the coroutine. It gives what f yields, or if done what it returns.
// As in Racket, the coroutine keeps the parameter bindings that are in force now.
func (c *Coroutine) Start(f value.Value, args []value.Value) (result value.Value, done bool, err error) {
	m := c.machine
	stack := make([]value.Value, firstStack)
	stack[0].N = m.stack[m.frame-FrameHeader].N // The depth goes on from the caller's.
	m.bindings.inherit()
	c.other = execution{
		stack: stack, frame: FrameHeader, top: FrameHeader, bindings: m.bindings, routine: c.routine, canYield: true,
	}
	r := c.routine
	return c.proceed(func() (value.Value, error) {
		return r.within(func() (value.Value, error) { return m.ApplyAny(f, args...) })
	})
}

// Resume goes on with a paused coroutine, whose Yield gives sent. Its results are like Start's.
func (c *Coroutine) Resume(sent value.Value) (result value.Value, done bool, err error) {
	r, calls := c.routine, c.paused
	r.sent, r.paused = sent, nil
	if len(calls) == 0 {
		return c.proceed(nil)
	}
	return c.proceed(func() (value.Value, error) { return r.reenter(calls) })
}

// proceed runs work on a worker, or with nil wakes the parked one, and waits until that stops.
func (c *Coroutine) proceed(work func() (value.Value, error)) (result value.Value, done bool, err error) {
	m, r := c.machine, c.routine
	if m.reentries+r.other.reentries+coroutineCost >= MaxReentries {
		return value.Void, true, tooDeep(MaxReentries/coroutineCost, "nested generators")
	}
	wasParked := work == nil
	r.enter()
	if wasParked {
		r.worker.wake <- true
	} else {
		r.worker = m.workers.take()
		r.worker.jobs <- work
	}
	end := <-r.worker.stopped
	r.leave()

	switch {
	case end.parked && !wasParked:
		m.workers.park(c)
	case !end.parked:
		m.workers.unpark(r)
		m.workers.release(r.worker, end)
		r.worker = nil
	}
	runtime.KeepAlive(c)
	switch {
	case end.panic != "":
		panic(end.panic)
	case end.parked || isPause(end.err):
		result, r.yielded = r.yielded, value.Void
		return result, false, nil
	}
	r.other = execution{}
	return end.result, true, end.err
}

// enter gives the machine to r.
func (r *routine) enter() {
	r.base = r.machine.reentries + coroutineCost
	r.other.reentries += r.base
	r.running = true
	r.swap()
}

// leave gives the machine back to r's caller.
func (r *routine) leave() {
	r.swap()
	r.running = false
	r.other.reentries -= r.base
}

func (r *routine) swap() {
	m := r.machine
	current := m.execution
	m.rebind(r.other.bindings)
	m.execution, r.other = r.other, current
}

// within calls f, which calls Lisp once, as a reentry that r can pause in.
func (r *routine) within(f func() (value.Value, error)) (value.Value, error) {
	r.resumable++
	result, err := f()
	r.resumable--
	return result, err
}

// canUnwind reports whether the running builtin is in a coroutine that could pause without keeping Go's stack.
func (m *Machine) canUnwind() bool {
	if !m.canYield || m.reentries-m.routine.base != m.routine.resumable {
		return false
	}
	caller, _ := m.caller(m.frame)
	return caller != nil
}

// ApplyThen calls f, and gives what then makes of state and the outcome. A builtin that returns just that result
// can be paused in at no cost. then is a plain function, so that nothing is allocated unless there is a pause.
func ApplyThen[State any](
	m *Machine, f value.Value, args []value.Value,
	state State, then func(*Machine, State, value.Value, error) (value.Value, error),
) (result value.Value, err error) {
	if !m.canUnwind() {
		result, err = m.ApplyAny(f, args...)
		return then(m, state, result, err)
	}
	r := m.routine
	result, err = r.within(func() (value.Value, error) { return m.ApplyAny(f, args...) })
	if !isPause(err) {
		return then(m, state, result, err)
	}
	kept := state
	r.paused = append(r.paused, pausedCall{m.frame, m.top, func(result value.Value, err error) (value.Value, error) {
		return then(m, kept, result, err)
	}})
	return value.Void, err
}

// Yield pauses the running coroutine, whose Start or Resume gives v. A builtin must return just its result.
func (m *Machine) Yield(v value.Value) (value.Value, error) {
	r := m.routine
	if r == nil {
		return value.Void, exn.New(exn.Fail, "must be called in the context of a generator")
	} else if !m.canYield {
		return value.Void, exn.New(exn.Fail,
			"cannot pause a generator from a macro, a callback, a dynamic-wind thunk or a call from Go")
	}
	left, err := m.unwindAll()
	if err != nil {
		return value.Void, err
	}
	resumed := func(value.Value, error) (value.Value, error) {
		sent := r.sent
		r.sent = value.Void
		return sent, m.rewind(left)
	}
	r.yielded = v
	if m.canUnwind() {
		r.paused = append(r.paused, pausedCall{m.frame, m.top, resumed})
		return value.Void, errPaused
	}
	r.worker.pause()
	return resumed(value.Void, nil)
}

// reenter rebuilds Go's stack for the paused calls, and goes on until the Lisp around the outermost returns.
func (r *routine) reenter(calls []pausedCall) (value.Value, error) {
	m, inner, call := r.machine, calls[:len(calls)-1], calls[len(calls)-1]
	m.reentries++
	defer func() { m.reentries-- }()
	return r.within(func() (result value.Value, err error) {
		if len(inner) > 0 {
			result, err = r.reenter(inner)
		}
		if isPause(err) {
			r.paused = append(r.paused, call)
			return value.Void, err
		}
		m.frame, m.top = call.frame, call.top
		result, err = call.then(result, err)
		return m.runOn(call.frame, result, err)
	})
}

// runOn gives the outcome of the builtin with this frame to the Lisp that called it, and runs that on.
func (m *Machine) runOn(frame int, result value.Value, err error) (value.Value, error) {
	pc, base := m.caller(frame)
	var registers unsafe.Pointer
	switch {
	case err != nil:
		pc, registers, err = m.fail(m.Blame("", err), pc, base)
	case result == tailCallMarker:
		pc, registers, err = m.callPending(pc, base, frame)
	default:
		pc, registers, err = m.deliver(result, pc, base)
	}
	if err != nil {
		return value.Void, err
	}
	return m.run(pc, registers)
}

// ForbidYield keeps the running coroutine from pausing until allow is called.
// Code that keeps state outside the machine while it calls Lisp uses it.
func (m *Machine) ForbidYield() (allow func()) {
	could := m.canYield
	m.canYield = false
	return func() { m.canYield = could }
}

// An Extent is the coroutine, if any, in which some call was made.
type Extent struct{ routine *routine }

// Extent is where the running builtin was called.
func (m *Machine) Extent() Extent { return Extent{m.routine} }

// IsPaused reports whether a jump to the call would have to enter a paused coroutine.
func (e Extent) IsPaused() bool { return e.routine != nil && !e.routine.running }
