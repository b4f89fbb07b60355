//go:build unix

package worker

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Driver makes its calls in a child process.
type Driver struct {
	cmd      *exec.Cmd
	socket   *os.File
	lifeline *os.File // the worker ends when this closes, however that happens
	arena    *arena
	loans    []*loan
	windows  []*window // that have not been left
	words    lastLine
	posted   chan struct{}
	gone     chan struct{} // closed when the process has been reaped and err is final

	writing sync.Mutex
	sending message

	mu      sync.Mutex
	outbox  message
	nextID  uint64
	waiting map[uint64]chan *reader
	err     error
	reaped  bool
	proven  map[driver.Shape]struct{} // launches that the driver has accepted
}

const (
	// provisional marks an event that the parent has numbered, because it did not wait for the launch.
	provisional = 1 << 63
	maxOutbox   = 64 << 10
	maxProven   = 4096
)

// Start starts a worker and loads OpenCL in it.
func Start(config Config) (*Driver, error) {
	d := &Driver{posted: make(chan struct{}, 1), gone: make(chan struct{}), waiting: map[uint64]chan *reader{}, proven: map[driver.Shape]struct{}{}}
	if err := d.spawn(config); err != nil {
		return nil, fmt.Errorf("the driver's process cannot be started: %w", err)
	}
	go d.receive()
	go d.sendPosted()
	reply, err := d.request(message{}.word(opHello))
	if err == nil {
		d.arena.remote = reply.word()
		if problem := reply.bytes(); len(problem) > 0 {
			err = errors.New(string(problem))
		}
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Driver) spawn(config Config) (err error) {
	path := "/proc/self/exe" // which still works after the file has been replaced
	if runtime.GOOS != "linux" {
		if path, err = os.Executable(); err != nil {
			return err
		}
	}
	if d.arena, err = newArena(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			d.closeFiles()
		}
	}()
	syscall.ForkLock.RLock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	d.socket = pollable(fds[0])
	socket := os.NewFile(uintptr(fds[1]), "socket")
	defer socket.Close()
	lifeline, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	d.lifeline = ours
	d.cmd = &exec.Cmd{
		Path: path, Args: []string{processName, config.Library, strconv.FormatBool(config.OneThread)}, Env: config.Env,
		ExtraFiles: []*os.File{socket, lifeline, d.arena.file}, Stderr: config.Output,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // out of reach of the terminal's Ctrl-C
	}
	if config.Output == nil {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		defer w.Close()
		d.cmd.Stdout, d.cmd.Stderr, d.words.ended = os.Stdout, w, make(chan struct{})
		go func(stderr io.Writer) {
			buildlog.DropTallies(io.MultiWriter(&d.words, stderr), r)
			r.Close()
			close(d.words.ended)
		}(os.Stderr)
	}
	return d.cmd.Start()
}

func pollable(fd int) *os.File {
	_ = unix.SetNonblock(fd, true) // it works either way, at the cost of a thread
	return os.NewFile(uintptr(fd), "socket")
}

// lastLine keeps what a driver printed last, which is often why it aborted.
type lastLine struct {
	ended chan struct{}
	text  string
	at    time.Time
}

func (l *lastLine) Write(data []byte) (int, error) {
	if text := strings.TrimSpace(string(data)); text != "" {
		l.text, l.at = text[strings.LastIndexByte(text, '\n')+1:], time.Now()
	}
	return len(data), nil
}

func (l *lastLine) recent() string {
	if l.ended == nil {
		return ""
	}
	select {
	case <-l.ended:
		if time.Since(l.at) < time.Second {
			return fmt.Sprintf(", saying %.200q", l.text)
		}
	case <-time.After(100 * time.Millisecond): // something else holds the pipe
	}
	return ""
}

// receive hands out replies until the worker ends, and then finds out how it did.
func (d *Driver) receive() {
	for in := bufio.NewReaderSize(d.socket, maxOutbox); ; {
		id, body, err := readFrame(in)
		if errors.Is(err, errGarbled) {
			d.Kill(errCorrupt)
		}
		if err != nil {
			break
		}
		d.mu.Lock()
		if reply := d.waiting[id]; reply != nil {
			delete(d.waiting, id)
			reply <- body
		}
		d.mu.Unlock()
	}
	d.mu.Lock()
	d.killGroup()
	d.reaped = true
	d.mu.Unlock()
	_ = d.cmd.Wait() // the state says more
	death := fmt.Errorf("the driver's process %s%s", fate(d.cmd.ProcessState), d.words.recent())
	d.mu.Lock()
	if d.err == nil {
		d.err = death
	}
	d.mu.Unlock()
	close(d.gone)
}

var errCorrupt = errors.New("the driver's process was ended because its memory is corrupt")

func fate(state *os.ProcessState) string {
	if state == nil {
		return "ended"
	}
	status := state.Sys().(syscall.WaitStatus)
	switch signal := status.Signal(); {
	case !status.Signaled():
		return fmt.Sprintf("exited with status %d", status.ExitStatus())
	case signal == syscall.SIGKILL || signal == syscall.SIGTERM:
		return fmt.Sprintf("was killed (%s)", unix.SignalName(signal))
	default:
		return fmt.Sprintf("crashed (%s, %v)", unix.SignalName(signal), signal)
	}
}

// killGroup also ends the linkers that the driver has started.
func (d *Driver) killGroup() {
	if !d.reaped {
		_ = syscall.Kill(-d.cmd.Process.Pid, syscall.SIGKILL) // it may be dead already
	}
}

// Kill ends the worker without waiting. Calls in progress, and later ones, fail with why.
func (d *Driver) Kill(why error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil && !d.reaped {
		d.err = why
	}
	d.killGroup()
}

// Gone is closed once the worker has ended.
func (d *Driver) Gone() <-chan struct{} { return d.gone }

// Close implements driver.Driver.
func (d *Driver) Close() {
	d.Kill(errors.New("the driver's process was ended"))
	<-d.gone
	d.closeFiles()
}

func (d *Driver) closeFiles() {
	d.socket.Close()
	d.lifeline.Close()
	d.arena.close()
}

func (d *Driver) flush() {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.mu.Lock()
	d.sending, d.outbox = d.outbox, d.sending[:0]
	d.mu.Unlock()
	if len(d.sending) > 0 {
		_, _ = d.socket.Write(d.sending) // receive learns why the worker has gone
	}
}

// sendPosted sends the launches that nobody waits for, as many in one write as have gathered.
func (d *Driver) sendPosted() {
	for {
		select {
		case <-d.posted:
			d.flush()
		case <-d.gone:
			return
		}
	}
}

func (d *Driver) request(body message) (*reader, error) {
	reply := make(chan *reader, 1)
	d.mu.Lock()
	d.nextID++
	d.waiting[d.nextID], d.outbox = reply, d.outbox.frame(d.nextID, body)
	d.mu.Unlock()
	d.flush()
	select {
	case r := <-reply:
		return r, nil
	case <-d.gone:
		return nil, d.err
	}
}

func (d *Driver) result(body message, args []driver.Arg) (driver.Result, error) {
	reply, err := d.request(body)
	if err != nil {
		return driver.Result{}, err
	}
	result := reply.result(args)
	if reply.garbled {
		d.Kill(errCorrupt)
		return driver.Result{}, errCorrupt
	}
	return result, nil
}

// Call implements driver.Driver.
func (d *Driver) Call(fn driver.Func, args []driver.Arg) (driver.Result, error) {
	result, err := d.result(make(message, 0, 512).word(opCall, uint64(fn)).args(args), args)
	// A handle can come back as another object's, and a failed wait may be a launch's late refusal.
	if fn == driver.ReleaseKernel || fn == driver.ReleaseCommandQueue || result.Status != 0 {
		d.mu.Lock()
		clear(d.proven)
		d.mu.Unlock()
	}
	return result, err
}

// Launch implements driver.Driver. It does not wait for a launch like one that the driver has accepted before.
// Should the driver refuse that after all, the next wait fails with its status.
func (d *Driver) Launch(l *driver.Launch) (driver.Result, error) {
	header := driver.Bytes(unsafe.Slice(&l.Header, 1))
	d.mu.Lock()
	if _, proven := d.proven[l.Shape]; d.err != nil || !proven && l.Kernel != 0 {
		d.mu.Unlock()
		result, err := d.result(append(message{}.word(opLaunch, 0), header...).word(l.Tail...), nil)
		d.mu.Lock()
		defer d.mu.Unlock()
		if len(d.proven) >= maxProven {
			clear(d.proven)
		}
		if err == nil && result.Status == 0 && l.Queue != 0 {
			d.proven[l.Shape] = struct{}{}
		}
		return result, err
	}
	var event uint64
	if l.WantEvent != 0 {
		d.nextID++
		event = provisional | d.nextID
	}
	d.outbox = append(d.outbox.word(uint64(16+len(header)+8*len(l.Tail)), 0, opLaunch, event), header...).word(l.Tail...)
	full := len(d.outbox) > maxOutbox
	d.mu.Unlock()
	if full {
		d.flush()
	} else {
		select {
		case d.posted <- struct{}{}:
		default:
		}
	}
	return driver.Result{Value: event}, nil
}

// Notices implements driver.Driver.
func (d *Driver) Notices() []driver.Notice {
	reply, err := d.request(message{}.word(opNotices))
	if err != nil {
		return nil // the next call fails too
	}
	return reply.notices()
}

// Trim implements driver.Driver.
func (d *Driver) Trim() { _, _ = d.request(message{}.word(opTrim)) } // the next call fails too
