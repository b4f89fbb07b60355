// Package console owns the three streams through which a user and a program talk, so that a prompt, the scripts that
// it runs and their child processes can share them.
//
// A [Console] stands on files, such as the process's own, or on any reader and writer. Where those lead to a terminal
// in raw mode on another machine or in another process, it does the work of the system's terminal driver itself; see
// [NewRemote]. [ScreenOf] tells any code that has a writer what can be drawn there.
package console

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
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
	restore         atomic.Pointer[func() error] // It is nil unless keys are being read one by one.
	remote          *remote                      // It is nil unless NewRemote made the console.
	signals         signals
}

// An Output is standard output or standard error.
type Output struct {
	console    *Console
	writer     io.Writer
	IsTerminal bool
	Colours
}

// New takes charge of these streams. A reader that is no file is read ahead, until Close.
func New(in io.Reader, out, errs io.Writer) *Console {
	c := newConsole(out, errs)
	if file, ok := in.(*os.File); ok {
		c.In = newInput(c, fileSource{file, descriptor(file)})
		c.In.IsTerminal = isTerminal(file)
	} else {
		c.In = newInput(c, newPump(in, nil))
	}
	return c
}

func newConsole(out, errs io.Writer) *Console {
	const bufferSize = 64 << 10
	c := &Console{buffer: bufio.NewWriterSize(out, bufferSize)}
	c.Out, c.Err = c.newOutput(out), c.newOutput(errs)
	return c
}

func (c *Console) newOutput(w io.Writer) *Output {
	return &Output{console: c, writer: w, IsTerminal: isTerminal(w), Colours: ScreenOf(w).Colours}
}

// Close writes what is in the buffer, and stops reading ahead. It leaves the streams open.
func (c *Console) Close() error {
	err := c.Out.Flush()
	if p, ok := c.In.source.(*pump); ok {
		p.stop()
	}
	return err
}

// BeginKeys notes that keys are now read one by one, until Restore, which calls undo.
func (c *Console) BeginKeys(undo func() error) { c.restore.Store(&undo) }

// Restore puts the terminal back as it was before BeginKeys, if need be.
func (c *Console) Restore() error {
	if undo := c.restore.Swap(nil); undo != nil {
		return (*undo)()
	}
	return nil
}

// ForPrompts is the output that keeps prompts out of what is being collected.
func (c *Console) ForPrompts() *Output {
	if c.Out.IsTerminal {
		return c.Out
	}
	return c.Err
}

func isDumb() bool { return os.Getenv("TERM") == "dumb" }

// CanEdit reports whether there is a terminal on which a line can be edited.
func (c *Console) CanEdit() bool { return c.In.IsTerminal && c.Out.Screen().Redraws }

func (o *Output) Write(p []byte) (int, error) {
	c := o.console
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o.IsTerminal && c.interruptEchoed.Swap(false) {
		_, c.midLine = c.buffer.Flush(), false
		if c.remote != nil { // A local terminal has shown this by itself.
			_, _ = io.WriteString(o.writer, "^C")
		}
		_, _ = io.WriteString(o.writer, "\n")
	}
	if len(p) > 0 && (o == c.Out || o.IsTerminal) {
		c.midLine = p[len(p)-1] != '\n'
	}
	if o == c.Err {
		_ = c.buffer.Flush() // a failure stays, for the next write to Out to report
		return o.writer.Write(p)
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

// File is the file itself, for a child process to write to. It is nil if the stream is no file.
func (o *Output) File() *os.File {
	_ = o.Flush() // as in Write
	file, _ := o.writer.(*os.File)
	return file
}

// Fd lets libraries see whether they write to a terminal.
func (o *Output) Fd() uintptr { return uintptr(descriptor(o.writer)) }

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

// Screen says what can be drawn on o now.
func (o *Output) Screen() Screen {
	if r := o.console.remote; r != nil {
		return r.screen()
	}
	return ScreenOf(o.writer)
}

// Width is the columns of Screen.
func (o *Output) Width() int { return o.Screen().Columns }
