package console

import (
	"io"
	"sync"
	"time"
)

// A pump is the source for a reader that cannot be asked whether a read would wait. It reads ahead on a goroutine.
type pump struct {
	reader   io.Reader
	chunks   chan []byte // It is closed, with err set, when the reader has ended.
	err      error
	current  []byte
	stopped  chan struct{}
	stopOnce sync.Once
}

// newPump starts to read. sift, if it is not nil, sees each read's outcome at once, and gives the bytes to keep.
func newPump(r io.Reader, sift func(data []byte, err error) []byte) *pump {
	const chunksAhead = 64 // This bounds the memory that a fast sender can take.
	p := &pump{reader: r, chunks: make(chan []byte, chunksAhead), stopped: make(chan struct{})}
	go p.run(sift)
	return p
}

func (p *pump) run(sift func([]byte, error) []byte) {
	const chunkSize = 4 << 10
	defer close(p.chunks)
	for p.err == nil {
		data := make([]byte, chunkSize)
		var n int
		n, p.err = p.reader.Read(data)
		data = data[:n]
		if sift != nil {
			data = sift(data, p.err)
		}
		select {
		case p.chunks <- data:
		case <-p.stopped:
			p.err = io.EOF
		}
		select {
		case <-p.stopped:
			p.err = io.EOF
		default:
		}
	}
}

func (p *pump) ready(patience time.Duration) bool {
	timeout := time.After(patience)
	for len(p.current) == 0 {
		open := true
		select {
		case p.current, open = <-p.chunks:
		default: // What has arrived counts, even if the time is up too.
			select {
			case p.current, open = <-p.chunks:
			case <-timeout:
				return false
			}
		}
		if !open {
			break
		}
	}
	return true
}

func (p *pump) Read(data []byte) (int, error) {
	for len(p.current) == 0 {
		chunk, open := <-p.chunks
		if !open {
			return 0, p.err
		}
		p.current = chunk
	}
	n := copy(data, p.current)
	p.current = p.current[n:]
	return n, nil
}

// stop ends the goroutine at once if the reader has deadlines, and otherwise when its current read returns.
func (p *pump) stop() {
	p.stopOnce.Do(func() {
		close(p.stopped)
		timed, ok := p.reader.(interface{ SetReadDeadline(time.Time) error })
		if !ok || timed.SetReadDeadline(time.Now()) != nil {
			return
		}
		for range p.chunks { // The channel closes when the goroutine has ended.
		}
		_ = timed.SetReadDeadline(time.Time{}) // It has just worked.
	})
}
