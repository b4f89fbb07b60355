package port

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An Input is an input port. It asks its stream for more only when what it holds is not enough.
type Input struct {
	Name   string
	stream io.Reader // nil in a string port
	closer io.Closer
	closed bool

	buffer   []byte
	next     int   // the first unread byte of buffer
	position int64 // how many bytes were consumed
	// ended is what the stream gave after the buffered bytes. It is reported once, since a terminal
	// has more to give after an end of file.
	ended error

	Lines *Lines // nil unless lines are counted

	neverBlocks bool
	inFlight    chan chunk // a Read that outlived the run which started it
}

// A chunk is the result of one Read.
type chunk struct {
	data []byte
	err  error
}

// A contextReader is a stream whose reads can be cancelled.
type contextReader interface {
	ReadContext(ctx context.Context, p []byte) (int, error)
}

// NewInput makes a port that reads r, and that closes r if it is an io.Closer.
func NewInput(name string, r io.Reader) *Input {
	closer, _ := r.(io.Closer)
	return &Input{Name: name, stream: r, closer: closer, neverBlocks: neverBlocks(r)}
}

// NewBytesInput makes a string port that owns data.
func NewBytesInput(name string, data []byte) *Input {
	return &Input{Name: name, buffer: data, neverBlocks: true}
}

func neverBlocks(r io.Reader) bool {
	switch r := r.(type) {
	case *strings.Reader, *bytes.Reader, *bytes.Buffer:
		return true
	case fs.File:
		info, err := r.Stat()
		return err == nil && info.Mode().IsRegular()
	}
	return false
}

func (in *Input) String() string { return "#<input-port:" + in.Name + ">" }

// Stream is what NewInput was given, and nil for a string port.
func (in *Input) Stream() io.Reader { return in.stream }

// Position counts the bytes consumed.
func (in *Input) Position() int64 { return in.position }

// IsClosed reports whether Close was called.
func (in *Input) IsClosed() bool { return in.closed }

// IsReady reports whether a byte, or the end, can be read without waiting.
func (in *Input) IsReady() bool {
	if p, ok := in.stream.(*pipe); ok && !p.closed {
		return in.next < len(in.buffer) || p.unread.Len() > 0
	}
	return in.neverBlocks || in.next < len(in.buffer) || in.ended != nil || len(in.inFlight) > 0
}

// Close closes the stream. Closing again does nothing.
func (in *Input) Close() error {
	wasOpen := !in.closed
	in.closed, in.buffer, in.next = true, nil, 0
	if wasOpen && in.closer != nil {
		return in.closer.Close()
	}
	return nil
}

// MoveTo sets the position of a string port, or of a port whose stream is an io.Seeker.
func (in *Input) MoveTo(position int64) error {
	switch {
	case in.closed:
		return in.closedError()
	case in.stream == nil:
		if position == End {
			position = int64(len(in.buffer))
		}
		in.next = int(min(position, int64(len(in.buffer))))
	default:
		var err error
		if position, err = seek(in.stream, position, in); err != nil {
			return err
		}
		in.buffer, in.next = in.buffer[:0], 0
	}
	in.position, in.ended = position, nil
	return nil
}

// Read makes an Input an io.Reader. It cannot be cancelled: Reader's can.
func (in *Input) Read(p []byte) (int, error) { return Reader{in, nil}.Read(p) }

// Reader reads from in on behalf of m, whose cancellation ends a wait.
func (in *Input) Reader(m *vm.Machine) Reader { return Reader{in, m} }

// A Reader is an Input as Go reads it.
type Reader struct {
	in *Input
	m  *vm.Machine
}

// Peek gives the next n bytes, or fewer at the end of the input, and leaves them unread.
func (r Reader) Peek(n int) ([]byte, error) {
	data, err := r.in.Peek(r.m, n)
	return data[:min(n, len(data))], err
}

func (r Reader) Read(p []byte) (int, error) {
	data, err := r.in.Peek(r.m, min(len(p), 1))
	if err != nil || len(p) == 0 {
		return 0, err
	}
	if len(data) == 0 {
		r.in.PassEnd()
		return 0, io.EOF
	}
	return len(r.in.Take(copy(p, data))), nil
}

// Peek waits for n unread bytes and gives all that there are, which is fewer only at the end of the
// input. They are valid until the next Peek. Nothing is consumed, so a failure loses nothing.
func (in *Input) Peek(m *vm.Machine, n int) ([]byte, error) {
	if in.closed {
		return nil, in.closedError()
	}
	for len(in.buffer)-in.next < n && in.stream != nil {
		if err := in.ended; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			in.ended = nil
			return nil, err
		}
		if err := in.fill(m); err != nil {
			return nil, err
		}
	}
	return in.buffer[in.next:], nil
}

// Take consumes n of the bytes that Peek gave, and returns them.
func (in *Input) Take(n int) []byte {
	in.next += n
	in.position += int64(n)
	if in.Lines != nil {
		in.Lines.pass(in.buffer[in.next-n : in.next])
	}
	return in.buffer[in.next-n : in.next]
}

// PassEnd consumes the end of file that Peek ran into.
func (in *Input) PassEnd() { in.ended = nil }

// fill reads from the stream once.
func (in *Input) fill(m *vm.Machine) error {
	const chunkSize = 16 << 10
	if in.next > 0 {
		in.buffer, in.next = in.buffer[:copy(in.buffer, in.buffer[in.next:])], 0
	}
	ctx := context.Background()
	if m != nil {
		ctx = m.Context()
		if err := in.prepareToRead(m, chunkSize); err != nil {
			return err
		}
	}
	in.buffer = slices.Grow(in.buffer, chunkSize)
	room := in.buffer[len(in.buffer) : len(in.buffer)+chunkSize]

	var n int
	if stream, ok := in.stream.(contextReader); ok {
		if n, in.ended = stream.ReadContext(ctx, room); in.ended != nil && ctx.Err() != nil {
			in.buffer, in.ended = in.buffer[:len(in.buffer)+n], nil
			return m.Stopped()
		}
	} else if in.inFlight == nil && (in.neverBlocks || ctx.Done() == nil) {
		n, in.ended = in.stream.Read(room)
	} else {
		in.startRead(chunkSize)
		select {
		case c := <-in.inFlight:
			n, in.ended, in.inFlight = copy(room, c.data), c.err, nil
		case <-ctx.Done():
			in.interruptRead()
			return m.Stopped()
		}
	}
	in.buffer = in.buffer[:len(in.buffer)+n]
	return nil
}

func (in *Input) prepareToRead(m *vm.Machine, size int) error {
	if !in.neverBlocks {
		// A prompt should be seen before its answer is awaited. A failure shows at the next write.
		_ = CurrentOutput(m).Flush()
	}
	if needed := len(in.buffer) + size; needed > cap(in.buffer) {
		return m.Reserve(needed, 1)
	}
	return m.Spend(size / 64)
}

// startRead reads on a goroutine, which ends with that one Read. If the run is cancelled first,
// the next read of the port gets what it brings.
func (in *Input) startRead(size int) {
	if in.inFlight != nil {
		return
	}
	result, stream := make(chan chunk, 1), in.stream
	in.inFlight = result
	go func() {
		data := make([]byte, size)
		n, err := stream.Read(data)
		result <- chunk{data[:n], err}
	}()
}

// interruptRead ends the Read that is in flight, if the stream has deadlines, so that it takes nothing that comes later.
func (in *Input) interruptRead() {
	stream, ok := in.stream.(interface{ SetReadDeadline(time.Time) error })
	if !ok || stream.SetReadDeadline(time.Now()) != nil {
		return
	}
	c := <-in.inFlight
	in.buffer, in.inFlight = append(in.buffer, c.data...), nil
	if timeout, ok := errors.AsType[timeoutError](c.err); !ok || !timeout.Timeout() {
		in.ended = c.err
	}
	_ = stream.SetReadDeadline(time.Time{}) // it fails only if the stream is closed, which the next read will say
}

type timeoutError interface {
	error
	Timeout() bool
}

func (in *Input) closedError() error {
	return exn.New(exn.Fail, "input port is closed\n  port: %s", in)
}
