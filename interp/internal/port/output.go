package port

import (
	"errors"
	"io"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An Output is an output port. It has no buffer: each write goes to the stream.
type Output struct {
	Name    string
	stream  io.Writer // nil in a string port
	closer  io.Closer
	closed  bool
	written int64

	content []byte      // of a string port; bytes once there never change
	machine *vm.Machine // whose limit on memory a string port keeps to
}

// NewOutput makes a port that writes to w, and that closes w if it is an io.Closer.
func NewOutput(name string, w io.Writer) *Output {
	closer, _ := w.(io.Closer)
	return &Output{Name: name, stream: w, closer: closer}
}

// NewStringOutput makes a port that keeps what is written to it.
func NewStringOutput(m *vm.Machine) *Output { return &Output{Name: "string", machine: m} }

func (o *Output) String() string { return "#<output-port:" + o.Name + ">" }

// Stream is what NewOutput was given, and nil for a string port.
func (o *Output) Stream() io.Writer { return o.stream }

// Position counts the bytes written.
func (o *Output) Position() int64 { return o.written }

// IsClosed reports whether Close was called.
func (o *Output) IsClosed() bool { return o.closed }

// Content is what was written to a string port. It need not be valid UTF-8.
func (o *Output) Content() string { return unsafe.String(unsafe.SliceData(o.content), len(o.content)) }

// Reset empties a string port.
func (o *Output) Reset() { o.content, o.written = nil, 0 }

func (o *Output) Write(p []byte) (n int, err error) {
	switch {
	case o.closed:
		return 0, o.closedError()
	case o.stream != nil:
		n, err = o.stream.Write(p)
	default:
		if size := len(o.content) + len(p); size > cap(o.content) {
			if err := o.machine.Reserve(size, 1); err != nil {
				return 0, err
			}
			o.content = append(make([]byte, 0, max(size, 2*cap(o.content), 32)), o.content...)
		}
		o.content, n = append(o.content, p...), len(p)
	}
	o.written += int64(n)
	return n, err
}

// WriteString is Write without a copy, which io.Writer's promise not to change its argument allows.
func (o *Output) WriteString(s string) (int, error) {
	return o.Write(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// MoveTo sets the position of a port whose stream is an io.Seeker.
func (o *Output) MoveTo(position int64) error {
	err := o.Flush()
	if err == nil {
		position, err = seek(o.stream, position, o)
	}
	if err == nil {
		o.written = position
	}
	return err
}

// Flush flushes the stream, if it has a Flush method.
func (o *Output) Flush() error {
	if o.closed {
		return o.closedError()
	}
	if f, ok := o.stream.(interface{ Flush() error }); ok {
		return f.Flush()
	}
	return nil
}

// Close flushes and closes the stream. Closing again does nothing.
func (o *Output) Close() error {
	if o.closed {
		return nil
	}
	err := o.Flush()
	o.closed = true
	if o.closer != nil {
		err = errors.Join(err, o.closer.Close())
	}
	return err
}

func (o *Output) closedError() error {
	return exn.New(exn.Fail, "output port is closed\n  port: %s", o)
}
