package vm

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Func is the Go side of a builtin. args is part of the VM's stack: copy it to keep it.
type Func func(m *Machine, args []value.Value) (value.Value, error)

// A Quick is a short way through a builtin for its common case, which the VM takes without making
// a frame. Its args are counted but their types are not checked. It gives one result and calls no
// Lisp; or it changes nothing and declines, and then the Func runs.
type Quick func(args []value.Value) (result value.Value, ok bool)

// A Native is a procedure written in Go.
type Native struct {
	Signature
	Fn       Func
	Quick    Quick    // may be nil
	Fetching Fetching // may be nil
	// Forward, when set, takes the calls that have keywords, whichever they are. The last
	// len(keywords) of args are their values.
	Forward func(m *Machine, args, keywords []value.Value) (value.Value, error)
	// Data is what else the procedure is, such as a *Parameter. If it has a String method, the
	// procedure prints so.
	Data any
	// Builtin marks a procedure that the language itself declares, which the compiler knows by name.
	Builtin bool
	// Library names the library that declares the procedure, if one does.
	Library string

	machine atomic.Pointer[Machine] // see Adopt
}

// NewNative makes an untyped procedure of least to most arguments; a negative most is no limit.
// Optional arguments that were left out arrive as value.Absent.
func NewNative(name string, least, most int, fn Func) *Native {
	params := Params{Required: least, Optional: max(most-least, 0), Rest: most < 0}
	return &Native{Signature: Signature{Name: name, Params: params}, Fn: fn}
}

// Value wraps n.
func (n *Native) Value() value.Value { return value.Tagged(value.KindNative, unsafe.Pointer(n)) }

// AsNative unwraps v, and is nil if v is no Native.
func AsNative(v value.Value) *Native {
	if v.Is(value.KindNative) {
		return (*Native)(v.P)
	}
	return nil
}

// BuiltinName is the declared name of f if it is one of the language's own procedures, and otherwise "".
func BuiltinName(f value.Value) string {
	if n := AsNative(f); n != nil && n.Builtin {
		return n.Name
	}
	return ""
}

// A Closure is a procedure written in Lisp, with the variables that it captured.
type Closure struct {
	Proto *Proto
	Free  []value.Value
}

// Value wraps c.
func (c *Closure) Value() value.Value { return value.Tagged(value.KindClosure, unsafe.Pointer(c)) }

// AsClosure unwraps v, and is nil if v is no Closure.
func AsClosure(v value.Value) *Closure {
	if v.Is(value.KindClosure) {
		return (*Closure)(v.P)
	}
	return nil
}

// Cases is the Data of a case-lambda: its clauses, in order.
type Cases []value.Value

// CasesOf is the Data for a wrapper that takes the calls which f takes. Wrappers of wrappers share it.
func CasesOf(f value.Value) Cases {
	if n := AsNative(f); n != nil {
		if cases, ok := n.Data.(Cases); ok {
			return cases
		}
	}
	return Cases{f}
}

// ParamsOf lists the shapes of the calls that the procedure f takes: one, or one for each case.
func ParamsOf(f value.Value) []Params {
	switch f.Kind() {
	case value.KindClosure:
		return []Params{AsClosure(f).Proto.Params}
	case value.KindNative:
		cases, ok := AsNative(f).Data.(Cases)
		if !ok {
			return []Params{AsNative(f).Params}
		}
		var all []Params
		for _, clause := range cases {
			all = append(all, ParamsOf(clause)...)
		}
		return all
	case value.KindStruct:
		target, takesSelf := structProcedure(f)
		if target.Is(value.KindStruct) {
			return []Params{{Rest: true}} // it may be f itself
		}
		all := ParamsOf(target)
		for i := range all {
			if p := &all[i]; takesSelf && p.Required > 0 {
				p.Required--
			} else if takesSelf && p.Optional > 0 {
				p.Optional--
			}
		}
		return all
	}
	return nil
}

// Accepts reports whether f is a procedure that takes n positional arguments.
func Accepts(f value.Value, n int) bool {
	if c := AsClosure(f); c != nil {
		return c.Proto.Accepts(n)
	}
	if native := AsNative(f); native != nil && native.Data == nil {
		return native.Accepts(n)
	}
	for _, p := range ParamsOf(f) {
		if p.Accepts(n) {
			return true
		}
	}
	return false
}

// NameOf is the name of the procedure f, or "" if it has none.
func NameOf(f value.Value) string {
	switch f.Kind() {
	case value.KindClosure:
		return AsClosure(f).Proto.Name
	case value.KindNative:
		return AsNative(f).Name
	case value.KindStruct:
		return f.Struct().Type.Name
	}
	return ""
}

// describeProcedure is how a Closure or Native prints.
func describeProcedure(f value.Value) string {
	if n := AsNative(f); n != nil {
		if s, ok := n.Data.(fmt.Stringer); ok {
			return s.String()
		}
	}
	if name := NameOf(f); name != "" {
		return "#<procedure:" + name + ">"
	}
	return "#<procedure>"
}

// structProcedure is what calling the instance v calls.
func structProcedure(v value.Value) (target value.Value, takesSelf bool) {
	s := v.Struct()
	switch p := s.Type.Procedure; {
	case p == nil:
		return value.False, false
	case p.IsFixnum():
		return s.Fields[p.Int()], false
	default:
		return *p, true
	}
}

// Procedure calls the first clause that takes so many arguments.
func (clauses Cases) Procedure() value.Value {
	name := ""
	if len(clauses) > 0 {
		name = NameOf(clauses[0])
	}
	var n *Native
	n = NewNative(name, 0, -1, func(m *Machine, args []value.Value) (value.Value, error) {
		for _, clause := range clauses {
			if Accepts(clause, len(args)) {
				return m.TailCall(clause, args, nil)
			}
		}
		return value.Void, WrongCount(n.Value(), len(args))
	})
	n.Data = clauses
	return n.Value()
}
