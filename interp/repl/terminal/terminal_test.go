//go:build unix

package terminal

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

// A user is at the far end of a terminal that runs.
type user struct {
	t        *testing.T
	terminal *Terminal
	keys     io.Writer
	ended    chan error

	mutex sync.Mutex
	shown string // It is what has not been awaited yet.
}

func plainInterp(t *testing.T) *interp.Interp {
	in, err := interp.New(interp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func attach(t *testing.T, near, far io.ReadWriteCloser, options Options) *user {
	u := &user{t: t, keys: far, ended: make(chan error, 1)}
	u.terminal = Open(repl.Config{Interp: plainInterp(t), Stdin: near, Stdout: near}, options)
	go func() { u.ended <- u.terminal.Run(context.Background()) }()
	go func() { _, _ = io.Copy(u, far) }()
	t.Cleanup(func() { _ = errors.Join(u.terminal.Close(), near.Close(), far.Close()) })
	return u
}

func attachRaw(t *testing.T) *user {
	near, far := net.Pipe()
	u := attach(t, near, far, Options{Raw: true})
	u.await("> ")
	return u
}

func (u *user) Write(p []byte) (int, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.shown += string(p)
	return len(p), nil
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

func (u *user) await(want string) {
	u.t.Helper()
	var seen string
	if !eventually(func() bool {
		u.mutex.Lock()
		defer u.mutex.Unlock()
		seen = u.shown
		_, rest, found := strings.Cut(seen, want)
		if found {
			u.shown = rest
		}
		return found
	}) {
		u.t.Fatalf("no %q in %q", want, seen)
	}
}

func (u *user) press(keys, want string) {
	u.t.Helper()
	if _, err := io.WriteString(u.keys, keys); err != nil {
		u.t.Fatal(err)
	}
	u.await(want)
}

func TestARawConnectionIsAFullPrompt(t *testing.T) {
	u := attachRaw(t)
	u.press("(string-upc\t", "string-upcase")
	u.press(` "a")`+"\r", "\"A\"\r\n")
	u.press("\x1b[8;10;20t(range 30)\r", "'(0 1 2 3 4 5 6 7 8\r\n")

	u.press("(begin (display 'name?) (string-length (read-line)))\r", "\x1b[?2004lname?")
	u.press("Adé\x7fa\r", "Adé\b \ba\r\n3\r\n")

	u.press("(define kept 7) (begin (displayln (* kept 3)) (let loop () (loop)))\r", "21\r\n")
	u.press("\x03", "interrupted")
	u.await("> ")
	u.press("\x1a,save x\r", "is not a command") // Ctrl-Z stops nothing, and this interpreter may not write files.
	u.press("(exit kept)\r", "")
	if status, exited := console.ExitStatus(<-u.ended); !exited || status != 7 {
		t.Errorf("the status is %d", status)
	}
}

func TestAPlainConnectionHasOnlyPromptsAndResults(t *testing.T) {
	var out strings.Builder
	input := strings.NewReader("(+ 1\n 2)\n(read-line)\ndata\n(car 1)\n,quit\n4")
	terminal := Open(repl.Config{Interp: plainInterp(t), Stdin: input, Stdout: &out, Stderr: io.Discard}, Options{})
	if err := errors.Join(terminal.Run(t.Context()), terminal.Close()); err != nil || out.String() != "3\n\"data\"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestClosingLeavesNoGoroutineAndAUsableConnection(t *testing.T) {
	attachRaw(t).press("\x04", "\x1b[?2004l") // The first terminal starts the process's own goroutine for signals.
	before := runtime.NumGoroutine()
	for _, step := range [][2]string{{"", ""}, {"(half", "half"}, {"(a\r", "a"}, {"(begin (displayln (+ 1 1)) (sleep 1000))\r", "2\r\n"}} {
		near, far := net.Pipe()
		u := attach(t, near, far, Options{Raw: true})
		u.await("> ")
		u.press(step[0], step[1])
		if err := errors.Join(u.terminal.Close(), <-u.ended); err != nil {
			t.Fatal(err)
		}
		go func() { _, _ = io.WriteString(far, "!") }()
		if n, err := near.Read(make([]byte, 1)); n != 1 {
			t.Fatalf("the host cannot read on: %v", err)
		}
		far.Close()
	}
	if !eventually(func() bool { return runtime.NumGoroutine() <= before }) {
		stacks := make([]byte, 1<<20)
		t.Errorf("left running:\n%s", stacks[:runtime.Stack(stacks, true)])
	}
}

func TestClosingIsNotHeldUpByAPeerThatDoesNotRead(t *testing.T) {
	near, far := net.Pipe()
	defer far.Close()
	terminal := Open(repl.Config{Interp: plainInterp(t), Stdin: near, Stdout: near}, Options{Raw: true})
	ended := make(chan error)
	go func() { ended <- terminal.Run(t.Context()) }()
	if _, err := far.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := terminal.Close(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("Close gave %v", err)
	}
	<-ended
}

func TestClosingRestoresATerminalsModes(t *testing.T) {
	t.Setenv("TERM", "xterm")
	far, near, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	modes := func() term.State {
		state, err := term.GetState(int(near.Fd()))
		if err != nil {
			t.Fatal(err)
		}
		return *state
	}
	before := modes()
	u := attach(t, near, far, Options{})
	u.await("> ")
	if modes() == before {
		t.Fatal("the prompt is not in raw mode")
	}
	if err := u.terminal.Close(); err != nil || modes() != before {
		t.Errorf("the modes were not restored: %v", err)
	}
	u.await("\x1b[?2004l")
}
