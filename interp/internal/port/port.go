// Package port is Racket's input and output ports, on Go's streams.
package port

import (
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// End is the position after the last byte, for MoveTo.
const End = -1

// Types are what signatures call ports.
var Types = []vm.Type{vm.ObjectType[*Input]("input-port"), vm.ObjectType[*Output]("output-port")}

func seek(stream any, position int64, port fmt.Stringer) (int64, error) {
	seeker, ok := stream.(io.Seeker)
	switch {
	case !ok:
		return 0, exn.New(exn.Contract, "the position of this port cannot be set\n  port: %s", port)
	case position == End:
		return seeker.Seek(0, io.SeekEnd)
	}
	return seeker.Seek(position, io.SeekStart)
}

// Current holds a machine's three port parameters.
type Current struct {
	Input, Output, Error vm.Parameter
}

// Parameters gives the port parameters of m. They start as ports on the host's streams, which
// closing those ports leaves open.
func Parameters(m *vm.Machine) *Current { return vm.Local(m, newCurrent) }

func newCurrent(m *vm.Machine) *Current {
	stdin := m.Stdin
	if stdin == nil {
		stdin = strings.NewReader("")
	}
	in := NewInput("stdin", stdin)
	in.closer = nil
	return &Current{
		Input:  parameter(in, "input-port?"),
		Output: parameter(hostOutput("stdout", m.Stdout), "output-port?"),
		Error:  parameter(hostOutput("stderr", m.Stderr), "output-port?"),
	}
}

func hostOutput(name string, w io.Writer) *Output {
	if w == nil {
		w = io.Discard
	}
	out := NewOutput(name, w)
	out.closer = nil
	return out
}

func parameter[T any](initial *T, contract string) vm.Parameter {
	return vm.Parameter{Current: value.Object(initial), Guard: func(_ *vm.Machine, v value.Value) (value.Value, error) {
		if !value.Holds[*T](v) {
			return v, vm.WrongType(contract, v)
		}
		return v, nil
	}}
}

// CurrentInput is the value of current-input-port.
func CurrentInput(m *vm.Machine) *Input { return Parameters(m).Input.Current.Object().(*Input) }

// CurrentOutput is the value of current-output-port.
func CurrentOutput(m *vm.Machine) *Output { return Parameters(m).Output.Current.Object().(*Output) }

// CurrentError is the value of current-error-port.
func CurrentError(m *vm.Machine) *Output { return Parameters(m).Error.Current.Object().(*Output) }
