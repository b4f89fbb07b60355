package console

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strconv"
	"sync"
	"unicode/utf8"
)

// The keys that a terminal driver acts on.
const (
	ctrlC     = 0x03
	ctrlD     = 0x04
	ctrlH     = 0x08
	backspace = 0x7f
)

// SizeQuery asks a terminal for its size. A remote console takes the answer out of the input.
const SizeQuery = "\x1b[18t"

var sizeReport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[8;([1-9]\d{0,3});([1-9]\d{0,3})t`)
})

// A remote is what a console knows of a terminal that it reaches through a connection.
type remote struct {
	console *Console
	hangUp  func()
	resized chan struct{}

	mutex         sync.Mutex
	columns, rows int // They are zero until the terminal has told them.
}

// NewRemote takes charge of a connection to a terminal that is in raw mode. The console then does what the system
// does for a local one: it turns newlines into carriage returns and line feeds, echoes and edits the lines that scripts
// read, and takes Ctrl-C as an interrupt. hangUp is called when the connection ends.
func NewRemote(in io.Reader, out io.Writer, hangUp func()) *Console {
	out = lineFeeder{out}
	c := newConsole(out, out)
	c.remote = &remote{console: c, hangUp: hangUp, resized: make(chan struct{}, 1)}
	for _, o := range []*Output{c.Out, c.Err} {
		o.IsTerminal, o.Colours = true, true
	}
	c.In = newInput(c, newPump(in, c.remote.sift))
	c.In.IsTerminal = true
	return c
}

// Resized tells when a remote terminal has reported a new size. It is nil for any other console.
func (c *Console) Resized() <-chan struct{} {
	if c.remote == nil {
		return nil
	}
	return c.remote.resized
}

func (r *remote) screen() Screen {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	screen := Page()
	screen.IsTerminal, screen.Redraws, screen.Colours = true, true, true
	if r.columns > 0 {
		screen.Columns, screen.Rows, screen.Measured = r.columns, r.rows, true
	}
	return screen
}

// sift acts on the input that cannot wait for a reader, and gives the rest.
func (r *remote) sift(data []byte, err error) []byte {
	if err != nil {
		r.hangUp()
	}
	for _, report := range sizeReport().FindAllSubmatch(data, -1) {
		rows, _ := strconv.Atoi(string(report[1])) // The pattern admits only numbers.
		columns, _ := strconv.Atoi(string(report[2]))
		r.resize(columns, rows)
	}
	data = sizeReport().ReplaceAll(data, nil)
	isEditing := r.console.restore.Load() != nil
	if at := bytes.LastIndexByte(data, ctrlC); at >= 0 && !isEditing {
		r.console.interrupt()
		return data[at+1:]
	}
	return data
}

func (r *remote) resize(columns, rows int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if columns == r.columns && rows == r.rows {
		return
	}
	r.columns, r.rows = columns, rows
	select {
	case r.resized <- struct{}{}:
	default:
	}
}

// A lineFeeder sends a carriage return before each newline, which a terminal in raw mode needs.
type lineFeeder struct{ io.Writer }

func (l lineFeeder) Write(p []byte) (int, error) {
	if _, err := l.Writer.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// readCooked is ReadContext for a remote terminal.
func (in *Input) readCooked(ctx context.Context, p []byte) (int, error) {
	if len(in.cooked) == 0 {
		line, err := in.editLine(ctx)
		if err != nil {
			return 0, err
		}
		in.cooked = line
	}
	n := copy(p, in.cooked)
	in.cooked = in.cooked[n:]
	return n, nil
}

// editLine echoes what is typed, until Enter or Ctrl-D. Its only editing key is Backspace.
func (in *Input) editLine(ctx context.Context) ([]byte, error) {
	var line []byte
	for len(line) <= MaxText {
		data, err := in.Peek(ctx)
		if err != nil {
			return nil, err
		}
		key := data[0]
		in.Skip(1)
		var echo []byte
		switch {
		case key == '\r' || key == '\n':
			in.lines++
			_, err := io.WriteString(in.console.Err, "\n")
			return append(line, '\n'), err
		case key == ctrlD && len(line) == 0:
			return nil, io.EOF
		case key == ctrlD:
			return line, nil
		case (key == backspace || key == ctrlH) && len(line) > 0:
			last, size := utf8.DecodeLastRune(line)
			line = line[:len(line)-size]
			echo = bytes.Repeat([]byte("\b \b"), RuneWidth(last))
		case key >= ' ' && key != backspace || key == '\t':
			line = append(line, key)
			echo = []byte{key}
		}
		if _, err := in.console.Err.Write(echo); err != nil {
			return nil, err
		}
	}
	return nil, ErrTooLong
}
