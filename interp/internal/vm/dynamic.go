package vm

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// This file keeps what parameterize and dynamic-wind have set up, so that a coroutine can leave it and come back.

// A binding is one value that parameterize has given a parameter. The bindings form a tree, in which those from the
// root to the machine's are in force.
type binding struct {
	parameter *Parameter
	// other is the value that the binding hides while it is in force, and otherwise its own.
	other value.Value
	outer *binding
	depth int
	// inherited is set once a coroutine has started under the binding, and so may outlive its parameterize.
	// Any other binding can be used again.
	inherited bool
}

// inherit marks the bindings from the root to b.
func (b *binding) inherit() {
	for ; b != nil && !b.inherited; b = b.outer {
		b.inherited = true
	}
}

func depthOf(b *binding) int {
	if b == nil {
		return 0
	}
	return b.depth
}

func (b *binding) toggle() { b.parameter.Current, b.other = b.other, b.parameter.Current }

// rebind puts just the bindings from the root to target in force.
func (m *Machine) rebind(target *binding) {
	var entering []*binding
	for from, to := m.bindings, target; from != to; {
		if depthOf(from) >= depthOf(to) {
			from.toggle()
			from = from.outer
		} else {
			entering = append(entering, to)
			to = to.outer
		}
	}
	for _, b := range slices.Backward(entering) {
		b.toggle()
	}
	m.bindings = target
}

// A Setting is a value for a parameter, which has passed its guard.
type Setting struct {
	Parameter *Parameter
	Value     value.Value
}

// Parameterize calls thunk with new values for parameters. As with ApplyThen, a builtin must return just its result.
func (m *Machine) Parameterize(thunk value.Value, settings ...Setting) (value.Value, error) {
	outer := m.bindings
	for _, s := range settings {
		b := m.spareBinding
		if b == nil {
			b = new(binding)
		}
		m.spareBinding = nil
		b.parameter, b.other, b.outer, b.depth = s.Parameter, s.Value, m.bindings, depthOf(m.bindings)+1
		b.toggle()
		m.bindings = b
	}
	return ApplyThen(m, thunk, nil, outer, restoreBindings)
}

func restoreBindings(m *Machine, outer *binding, result value.Value, err error) (value.Value, error) {
	innermost := m.bindings
	m.rebind(outer)
	if innermost != nil && innermost.outer == outer && !innermost.inherited {
		*innermost = binding{}
		m.spareBinding = innermost
	}
	return result, err
}

// A Winder is a dynamic-wind whose body is running.
type Winder struct {
	before, after value.Value
	bindings      *binding
	outer         *Winder
}

// Wind notes that the body of a dynamic-wind starts, so that a pause within it calls after, and going on calls before.
// Outside a coroutine nothing can pause, and it gives nil.
func (m *Machine) Wind(before, after value.Value) *Winder {
	if m.routine == nil {
		return nil
	}
	m.winder = &Winder{before, after, m.bindings, m.winder}
	return m.winder
}

// Unwind notes that the body of w has ended. It reports whether its after thunk is still to be called: it is not if
// the body failed while it was pausing or going on.
func (m *Machine) Unwind(w *Winder) bool {
	if w == nil {
		return true
	}
	if m.winder != w {
		return false
	}
	m.winder = w.outer
	return true
}

// unwindAll leaves the dynamic-winds of the running coroutine, and lists them from the innermost out.
func (m *Machine) unwindAll() (left []*Winder, err error) {
	for m.winder != nil && err == nil {
		w := m.winder
		left, m.winder = append(left, w), w.outer
		err = m.applyAt(w, w.after)
	}
	return left, err
}

// rewind enters again what unwindAll left.
func (m *Machine) rewind(left []*Winder) error {
	for _, w := range slices.Backward(left) {
		if err := m.applyAt(w, w.before); err != nil {
			return err
		}
		m.winder = w
	}
	return nil
}

// applyAt calls a thunk of w, with the parameters that its dynamic-wind had.
func (m *Machine) applyAt(w *Winder, thunk value.Value) error {
	inner, allowYield := m.bindings, m.ForbidYield()
	m.rebind(w.bindings)
	_, err := m.ApplyAny(thunk)
	m.rebind(inner)
	allowYield()
	return err
}
