//go:build unix

package buildlog

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var quiet struct {
	sync.Mutex
	users   int
	restore func()
}

// Quiet keeps lines such as "1 error generated.", which compilers write to file descriptor 2
// themselves, off it until the returned function is called. All else passes as it comes.
func Quiet() (end func()) {
	quiet.Lock()
	defer quiet.Unlock()
	if quiet.users++; quiet.users == 1 {
		quiet.restore = divertStderr()
	}
	return func() {
		quiet.Lock()
		defer quiet.Unlock()
		if quiet.users--; quiet.users == 0 {
			quiet.restore()
		}
	}
}

func divertStderr() (restore func()) {
	fd, err := unix.FcntlInt(2, unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return func() {}
	}
	stderr := os.NewFile(uintptr(fd), "stderr")
	r, w, err := os.Pipe()
	if err != nil {
		stderr.Close()
		return func() {}
	}
	_ = unix.Dup2(int(w.Fd()), 2) // if it fails the pipe stays empty
	w.Close()
	drained, restored := make(chan struct{}), make(chan struct{})
	go func() {
		DropTallies(stderr, r)
		r.Close()
		<-restored
		stderr.Close()
		close(drained)
	}()
	return func() {
		_ = unix.Dup2(fd, 2) // fd is open until restored is closed
		close(restored)
		select {
		case <-drained:
		case <-time.After(200 * time.Millisecond): // a child process has inherited the pipe
		}
	}
}

// DropTallies copies src to dst without a compiler's counts of errors and warnings.
func DropTallies(dst io.Writer, src io.Reader) {
	var tally *regexp.Regexp
	var held []byte
	chunk := make([]byte, 4096)
	for {
		n, err := src.Read(chunk)
		if n > 0 && tally == nil {
			tally = regexp.MustCompile(`(?m)^\d+ (warnings?( and \d+ errors?)?|errors?) generated\.\n`)
		}
		if n > 0 {
			held = tally.ReplaceAll(append(held, chunk[:n]...), nil)
		}
		// A tally arrives a word at a time, so a last line that may become one is held back.
		ready := bytes.LastIndexByte(held, '\n') + 1
		if rest := held[ready:]; err != nil || len(rest) > 0 && rest[0] > '9' || len(bytes.TrimLeft(rest, "0123456789 .adeginorstw")) > 0 {
			ready = len(held)
		}
		if ready > 0 {
			_, _ = dst.Write(held[:ready]) // there is nowhere to report a broken stderr
		}
		if held = held[ready:]; err != nil {
			return
		}
	}
}
