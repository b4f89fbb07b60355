package console

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"
)

// An Input is standard input, which the prompt and scripts take turns at. It reads only while
// someone waits for it, so it steals nothing from a child process.
type Input struct {
	IsTerminal bool

	console *Console
	source  source
	unread  []byte
	lines   int    // taken so far
	cooked  []byte // It is the rest of a line that was typed at a remote terminal.
	// lifetime ends the waits that have no context of their own.
	lifetime context.Context
}

// A source is a reader that can tell whether a read would wait.
type source interface {
	io.Reader
	ready(patience time.Duration) bool
}

type fileSource struct {
	*os.File
	fd int
}

func (f fileSource) ready(patience time.Duration) bool { return readable(f.fd, patience) }

func newInput(c *Console, from source) *Input {
	return &Input{console: c, source: from, lifetime: context.Background()}
}

// Console is the console that in belongs to.
func (in *Input) Console() *Console { return in.console }

// File is the file itself, for a reader that has it to itself. It is nil if the stream is no file.
func (in *Input) File() *os.File {
	file, _ := in.source.(fileSource)
	return file.File
}

// Fd lets libraries see whether they read from a terminal.
func (in *Input) Fd() uintptr { return uintptr(descriptor(in.File())) }

// Lines counts the lines that have been read.
func (in *Input) Lines() int { return in.lines }

// Ready reports whether there is something to read, or comes to be within patience.
func (in *Input) Ready(patience time.Duration) bool {
	return len(in.unread) > 0 || in.source.ready(patience)
}

// Peek waits for input, and gives all that has arrived and is unread.
func (in *Input) Peek(ctx context.Context) ([]byte, error) {
	if len(in.unread) > 0 {
		return in.unread, nil
	}
	const (
		chunkSize = 32 << 10
		patience  = 50 * time.Millisecond
	)
	if ctx.Done() == nil {
		ctx = in.lifetime
	}
	for ctx.Done() != nil && !in.Ready(patience) && ctx.Err() == nil {
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	in.unread = slices.Grow(in.unread, chunkSize)
	n, err := in.source.Read(in.unread[:cap(in.unread)])
	in.unread = in.unread[:n]
	return in.unread, err
}

// Skip consumes n of the bytes that Peek gave.
func (in *Input) Skip(n int) { in.unread = in.unread[n:] }

// ReadContext reads up to the end of a line and no further, since the next may be the prompt's.
func (in *Input) ReadContext(ctx context.Context, p []byte) (int, error) {
	if in.console.remote != nil {
		return in.readCooked(ctx, p)
	}
	data, err := in.Peek(ctx)
	if err != nil {
		return 0, err
	}
	ends := "\n"
	if in.IsTerminal {
		ends = "\n\r" // what was typed ahead in raw mode
	}
	data = data[:min(len(data), len(p))]
	end := bytes.IndexAny(data, ends)
	if end < 0 {
		in.Skip(copy(p, data))
		return len(data), nil
	}
	in.Skip(copy(p, data[:end+1]))
	in.lines++
	if in.IsTerminal && p[end] == '\n' {
		in.console.lineEnded()
	}
	p[end] = '\n'
	return end + 1, nil
}

func (in *Input) Read(p []byte) (int, error) { return in.ReadContext(context.Background(), p) }

// MaxText is the most bytes of one line, or one form.
const MaxText = 256 << 20

// ErrTooLong is the error for more than MaxText.
var ErrTooLong = errors.New("the input has a line or form of more than 256 MiB")

// ReadLine gives the next line with its newline, which the last may lack.
func (in *Input) ReadLine(ctx context.Context) (string, error) {
	var line []byte
	for !bytes.HasSuffix(line, []byte("\n")) {
		line = slices.Grow(line, 128)
		n, err := in.ReadContext(ctx, line[len(line):cap(line)])
		switch line = line[:len(line)+n]; {
		case errors.Is(err, io.EOF) && len(line) > 0:
			return string(line), nil
		case err != nil:
			return "", err
		case len(line) > MaxText:
			return "", ErrTooLong
		}
	}
	return string(line), nil
}
