package interp

import (
	"io"

	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// InputPort makes a port that reads r. Closing the port closes r, if that is an io.Closer.
func InputPort(name string, r io.Reader) Value { return Object(port.NewInput(name, r)) }

// OutputPort makes a port that writes to w, and passes on Flush, Seek and Close where w has them.
// The Object of any output port is an io.WriteCloser.
func OutputPort(name string, w io.Writer) Value { return Object(port.NewOutput(name, w)) }

// Stream is the io.Reader or io.Writer under a port. A string port has none.
func (v Value) Stream() any {
	switch p := v.Object().(type) {
	case *port.Input:
		return p.Stream()
	case *port.Output:
		return p.Stream()
	}
	return nil
}

// A PortReader reads an input port for a builtin. Stopping the script ends its waits.
type PortReader interface {
	io.Reader
	// Peek gives the next n bytes, or fewer at the end of the input, and leaves them unread.
	Peek(n int) ([]byte, error)
}

// Reader reads the input port p. For any other value, such as Absent, it reads the current one.
func (in *Interp) Reader(p Value) PortReader {
	input, ok := value.As[*port.Input](p.v)
	if !ok {
		input = port.CurrentInput(in.machine)
	}
	return input.Reader(in.machine)
}
