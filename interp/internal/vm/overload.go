package vm

import "github.com/clrepl/clrepl/interp/internal/value"

// An Overload gives the values of a library's type a part in procedures that know nothing of them. It is consulted
// only where a call would otherwise fail, so other calls pay nothing for it.
type Overload struct {
	Test func(value.Value) bool
	// Apply takes a call whose signature refuses such a value. It gives Absent to let the refusal stand. It may be nil.
	Apply func(m *Machine, f value.Value, args []value.Value) (value.Value, error)
	// Iterate starts a pass over such a value, as in [value.Iterable]. It may be nil.
	Iterate func(m *Machine, v value.Value) (next func() (value.Value, error))
}

// SequenceType is the name in signatures of what a for clause can run over.
const SequenceType = "sequence"

func (m *Machine) overloadOf(v value.Value) Overload {
	for _, o := range m.Overloads {
		if o.Test(v) {
			return o
		}
	}
	return Overload{}
}

// AsSequence is v as a [value.Iterable] if an Overload makes it a sequence, and otherwise v itself.
func (m *Machine) AsSequence(v value.Value) value.Value {
	if !v.Is(value.KindObject) {
		return v
	}
	if iterate := m.overloadOf(v).Iterate; iterate != nil {
		return value.Object(&overloadedSequence{func() func() (value.Value, error) { return iterate(m, v) }})
	}
	return v
}

type overloadedSequence struct {
	start func() (next func() (value.Value, error))
}

func (s *overloadedSequence) Iterate() func() (value.Value, error) { return s.start() }

// invokeRefused finishes a call whose argument i is not of the type that n declares.
func (n *Native) invokeRefused(m *Machine, args []value.Value, i int) (value.Value, error) {
	given, wanted := args[i], n.typeAt(i)
	if sequence := m.AsSequence(given); wanted.Name == SequenceType && sequence != given {
		args[i] = sequence
		return n.invoke(m, args)
	}
	if apply := m.overloadOf(given).Apply; apply != nil {
		result, err := apply(m, n.Value(), args)
		if err != nil || result != value.Absent {
			return result, err
		}
	}
	return value.Void, WrongType(wanted.Contract, given)
}
