package golang

import (
	"io"
	"slices"
	"sync"

	"github.com/clrepl/clrepl/interp"
)

// output takes what any goroutine prints to the script's ports. They may write there while the Lisp interpreter is
// parked, waiting for Go. At other times what they print waits for it.
type output struct {
	in      *interp.Interp
	mutex   sync.Mutex
	parked  bool
	waiting []func() (int, error)
}

func (o *output) park() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.parked = true
	o.drain()
}

func (o *output) resume() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.parked = false
}

func (o *output) isParked() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.parked
}

func (o *output) drain() {
	for _, write := range o.waiting {
		_, _ = write() // whoever printed it has gone on
	}
	o.waiting = nil
}

func (o *output) write(port func() io.Writer, p []byte) (int, error) {
	write := func() (int, error) {
		w := port()
		n, err := w.Write(p)
		// Go has no buffer, and a script may also write to os.Stdout.
		if buffered, ok := w.(interface{ Flush() error }); ok && err == nil {
			err = buffered.Flush()
		}
		return n, err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.parked {
		return write()
	}
	if o.waiting == nil {
		o.in.Post(func() error {
			o.park()
			o.resume()
			return nil
		})
	}
	p = slices.Clone(p)
	o.waiting = append(o.waiting, write)
	return len(p), nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// stream is a writer to one of the script's ports. Code that is being stopped prints nothing more.
func (s *session) stream(port func() io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		if s.stopping.Load() {
			return 0, errStopped
		}
		return s.output.write(port, p)
	})
}
