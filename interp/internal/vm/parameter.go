package vm

import "github.com/clrepl/clrepl/interp/internal/value"

// A Parameter is a dynamically scoped variable. A machine does one thing at a time, so
// Parameterize swaps Current and puts it back.
type Parameter struct {
	Current value.Value
	// Guard, if set, checks or converts each new value.
	Guard func(m *Machine, v value.Value) (value.Value, error)
}

// Procedure makes the procedure through which scripts read and set p.
func (p *Parameter) Procedure(name string) value.Value {
	n := NewNative(name, 0, 1, func(m *Machine, args []value.Value) (value.Value, error) {
		if args[0] == value.Absent {
			return p.Current, nil
		}
		v, err := p.Admit(m, args[0])
		if err == nil {
			p.Current = v
		}
		return value.Void, err
	})
	n.Data = p
	return n.Value()
}

// Admit passes v through the guard.
func (p *Parameter) Admit(m *Machine, v value.Value) (value.Value, error) {
	if p.Guard == nil {
		return v, nil
	}
	return p.Guard(m, v)
}

// AsParameter unwraps a parameter procedure, and is nil for any other value.
func AsParameter(v value.Value) *Parameter {
	if n := AsNative(v); n != nil {
		p, _ := n.Data.(*Parameter)
		return p
	}
	return nil
}
