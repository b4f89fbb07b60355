package jupyter

import (
	"bytes"
	"io"
	"os"

	"github.com/clrepl/clrepl/internal/console"
)

// CaptureOutput sends the process's own output to the cells, since that is where a kernel's printf and a driver's
// warnings go. It is called before Serve, and before the driver starts. restore gives standard error back.
func (k *Kernel) CaptureOutput() (restore func(), err error) {
	for _, name := range []string{"stdout", "stderr"} {
		c, err := newCapture(stream{k.output, name})
		if err != nil {
			return nil, err
		}
		k.output.captured = append(k.output.captured, c)
	}
	if _, err := console.DivertStdout(k.output.captured[0].pipe); err != nil {
		return nil, err
	}
	// The descriptor of standard error stays as it is, so that the last words of this process reach Jupyter's log.
	stderr := os.Stderr
	os.Stderr = k.output.captured[1].pipe
	return func() { os.Stderr = stderr }, nil
}

// A capture is a pipe whose text is passed on as it comes.
type capture struct {
	pipe *os.File // It is the end to write to.
	// markSeen is told when the reader comes to a mark.
	markSeen chan struct{}
}

// mark goes through the pipe to find out when all before it has been read. It is no part of any text.
var mark = []byte{0xff}

func newCapture(to io.Writer) (*capture, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{pipe: w, markSeen: make(chan struct{}, 1)}
	go c.passOn(r, to)
	return c, nil
}

func (c *capture) passOn(from io.Reader, to io.Writer) {
	defer close(c.markSeen)
	buffer := make([]byte, mostText)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if text := bytes.ReplaceAll(buffer[:n], mark, nil); len(text) > 0 {
			_, _ = to.Write(text) // A stream takes everything.
		}
		if bytes.Contains(buffer[:n], mark) {
			select {
			case c.markSeen <- struct{}{}:
			default:
			}
		}
	}
}

// catchUp returns when what has been written so far has been passed on.
func (c *capture) catchUp() {
	for len(c.markSeen) > 0 { // Someone has printed bytes that are no text.
		<-c.markSeen
	}
	if _, err := c.pipe.Write(mark); err == nil {
		<-c.markSeen
	}
}
