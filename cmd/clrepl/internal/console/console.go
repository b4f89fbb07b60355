// Package console owns the process's standard streams, its terminal and its signals.
package console

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// flushDelay is the longest that output waits in the buffer.
const flushDelay = 30 * time.Millisecond

// A Console is the three streams. Out has a buffer, and keeps its order with Err.
type Console struct {
	In       *Input
	Out, Err *Output

	mutex   sync.Mutex // for both outputs, which drivers' threads use too
	buffer  *bufio.Writer
	timer   *time.Timer
	waiting bool // whether the timer is set
	midLine bool // whether the last byte to the screen was no newline
	// interruptEchoed is whether the terminal has shown ^C since the last write. It is not under
	// the mutex, which a write that is stuck may hold.
	interruptEchoed atomic.Bool
	terminal        terminal
	signals         signals
}

// An Output is standard output or standard error.
type Output struct {
	console    *Console
	file       *os.File
	IsTerminal bool
	Colours
}

// New takes charge of these files.
func New(in, out, errs *os.File) *Console {
	const bufferSize = 64 << 10
	c := &Console{buffer: bufio.NewWriterSize(out, bufferSize)}
	c.In, c.Out, c.Err = newInput(in, c.lineEnded), c.newOutput(out), c.newOutput(errs)
	return c
}

func (c *Console) newOutput(file *os.File) *Output {
	isTerminal := term.IsTerminal(int(file.Fd()))
	return &Output{c, file, isTerminal, Colours(isTerminal && !isDumb() && os.Getenv("NO_COLOR") == "")}
}

func isDumb() bool { return os.Getenv("TERM") == "dumb" }

// CanEdit reports whether there is a terminal on which a line can be edited.
func (c *Console) CanEdit() bool { return c.In.IsTerminal && c.Out.IsTerminal && !isDumb() }

func (o *Output) Write(p []byte) (int, error) {
	c := o.console
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o.IsTerminal && c.interruptEchoed.Swap(false) {
		_, c.midLine = c.buffer.Flush(), false
		_, _ = o.file.WriteString("\n")
	}
	if len(p) > 0 && (o == c.Out || o.IsTerminal) {
		c.midLine = p[len(p)-1] != '\n'
	}
	if o == c.Err {
		_ = c.buffer.Flush() // a failure stays, for the next write to Out to report
		return o.file.Write(p)
	}
	n, err := c.buffer.Write(p)
	switch {
	case err != nil:
	case o.IsTerminal && !c.midLine:
		err = c.buffer.Flush()
	case c.timer == nil:
		c.timer, c.waiting = time.AfterFunc(flushDelay, c.flushLate), true
	case !c.waiting:
		c.waiting = true
		c.timer.Reset(flushDelay)
	}
	return n, err
}

func (c *Console) flushLate() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.waiting = false
	_ = c.buffer.Flush() // as in Write
}

// Flush writes what the buffer holds. Whoever lets another write to the file calls it first.
func (o *Output) Flush() error {
	o.console.mutex.Lock()
	defer o.console.mutex.Unlock()
	return o.console.buffer.Flush()
}

// File is the file itself, for a child process to write to.
func (o *Output) File() *os.File {
	_ = o.Flush() // as in Write
	return o.file
}

// Fd lets libraries see whether they write to a terminal.
func (o *Output) Fd() uintptr { return o.file.Fd() }

// EndLine finishes a line that output has left open.
func (o *Output) EndLine() {
	o.console.mutex.Lock()
	midLine := o.console.midLine
	o.console.mutex.Unlock()
	if midLine && !o.console.interruptEchoed.Load() {
		_, _ = io.WriteString(o, "\n")
	}
}

// Prompt writes text that the user's own newline will end.
func (o *Output) Prompt(text string) error {
	_, err := io.WriteString(o, text)
	o.console.lineEnded()
	return errors.Join(err, o.Flush())
}

func (c *Console) lineEnded() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.midLine = false
}

// Size is that of the terminal. Where it is not known, it is the traditional one.
func (o *Output) Size() (columns, rows int, known bool) {
	if columns, rows, err := term.GetSize(int(o.file.Fd())); err == nil && columns > 0 && rows > 0 {
		return columns, rows, true
	}
	return 80, 24, false
}

// Width is the columns of Size.
func (o *Output) Width() int {
	columns, _, _ := o.Size()
	return columns
}
