// Package vm runs compiled Lisp on a register machine, and is what builtins are written against.
package vm

import (
	"errors"
	"io"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// Host is what the embedding program gives a machine. Nil streams are empty, or discard.
type Host struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Args           []string
	// Zero is no limit, but for MaxDepth, where it is DefaultMaxDepth.
	MaxSteps, MaxDepth, MaxMemory int64

	Overloads []Overload
}

// A Machine is the state of one interpreter. One goroutine uses it at a time; only Post may be
// called from others.
type Machine struct {
	clock // first, as every call and loop reads it

	execution
	workers workers
	pending pendingCall
	aside   error  // see ApplyAside
	deepest int64  // the N of a link at MaxDepth
	meter   *meter // nil without MaxMemory
	guard   guard
	// spareBinding, if set, saves the next parameterize an allocation.
	spareBinding *binding

	Host
	// Owner is the interpreter that the host's builtins are given.
	Owner any

	locals    map[any]any
	lastLocal any // spares a run of calls into one library the map
	closers   []func() error
}

// An execution is the part of a machine that each coroutine has for itself.
type execution struct {
	stack []value.Value
	// frame and top are the start and end of the arguments of the native that is running.
	frame, top int
	reentries  int

	bindings *binding // the innermost of parameterize's
	winder   *Winder  // the innermost dynamic-wind
	// routine is the coroutine that is running, or nil. It can pause only if canYield.
	routine  *routine
	canYield bool
}

// New makes a machine.
func New(host Host) *Machine {
	if host.MaxDepth <= 0 {
		host.MaxDepth = DefaultMaxDepth
	}
	m := &Machine{Host: host, deepest: firstLink + min(host.MaxDepth, maxStack)}
	if host.MaxMemory > 0 {
		m.meter = new(meter)
	}
	m.resetStack()
	return m
}

// Local is the machine's one T, which create makes on first use. Libraries keep their state so.
func Local[T any](m *Machine, create func(*Machine) *T) *T {
	if state, ok := m.lastLocal.(*T); ok {
		return state
	}
	key := (*T)(nil)
	if state, ok := m.locals[key]; ok {
		m.lastLocal = state
		return state.(*T)
	}
	state := create(m)
	if m.locals == nil {
		m.locals = map[any]any{}
	}
	m.locals[key] = state
	return state
}

// OnClose has Close call f, after those that are registered later.
func (m *Machine) OnClose(f func() error) { m.closers = append(m.closers, f) }

// Close frees what the libraries hold.
func (m *Machine) Close() error {
	m.workers.close()
	var errs []error
	for _, f := range slices.Backward(m.closers) {
		errs = append(errs, f())
	}
	m.closers, m.locals, m.lastLocal = nil, nil, nil
	m.resetStack()
	return errors.Join(errs...)
}
