package jupyter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/clrepl/clrepl/interp/repl"
)

// A recording is a connection that reads as some bytes, and takes whatever is written.
type recording struct {
	net.Conn
	io.Reader
}

func (r recording) Read(p []byte) (int, error) { return r.Reader.Read(p) }
func (recording) Write(p []byte) (int, error)  { return len(p), nil }
func (recording) SetDeadline(time.Time) error  { return nil }
func (recording) Close() error                 { return nil }

func handshake() []byte {
	greeting := make([]byte, 64)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	const ready = "\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER"
	return append(append(greeting, 4, byte(len(ready))), ready...)
}

func longFrame(flags byte, size uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{flags | 2}, size)
}

func TestMessagesAreBounded(t *testing.T) {
	small := []byte{1, 1, 'a'}
	for name, c := range map[string]struct {
		sent []byte
		want error
	}{
		"many messages":   {bytes.Repeat([]byte{1, 1, 'a', 0, 0}, 2*mostMessageFrames), io.EOF},
		"many frames":     {bytes.Repeat(small, mostMessageFrames+1), errTooLarge},
		"a large frame":   {longFrame(0, 1<<63), errTooLarge},
		"a large message": {append(small, longFrame(0, mostMessageBytes)...), errTooLarge},
	} {
		conn, err := shakeHands(recording{Reader: bytes.NewReader(append(handshake(), c.sent...))}, zmq4.Router)
		for err == nil {
			_, err = conn.RecvMsg()
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// No bytes from a client cause a panic, or pass for a signed message.
func FuzzConnection(f *testing.F) {
	f.Add(append(handshake(), "\x01\x09<IDS|MSG>\x01\x00\x01\x02{}\x01\x00\x01\x00\x00\x00"...))
	f.Add(append(handshake(), 4, 1, 200, 4, 0))
	f.Add(append(handshake()[:64], "\x04\x08\x05READY\x01a"...))
	codec := newCodec("key")
	f.Fuzz(func(t *testing.T, sent []byte) {
		s := &socket{kind: zmq4.Router, peers: map[*peer]bool{}, receive: func(_ *peer, frames [][]byte) {
			if _, err := codec.decode(frames); err == nil {
				t.Errorf("%q passed", frames)
			}
		}}
		s.serve(recording{Reader: bytes.NewReader(sent)})
	})
}

func TestAClientThatDoesNotReadIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		s := &socket{kind: zmq4.Router, peers: map[*peer]bool{}}
		go s.serve(near)
		go func() { _, _ = far.Write(handshake()) }()
		go func() { _, _ = io.Copy(io.Discard, io.LimitReader(far, 200)) }()
		synctest.Wait()
		if len(s.connected()) != 1 {
			t.Fatal("the client is not connected")
		}
		start := time.Now()
		for range 10 * mostQueued {
			s.broadcast([][]byte{make([]byte, 1000)})
		}
		synctest.Wait()
		if len(s.connected()) != 0 || time.Since(start) != stallPatience {
			t.Errorf("%d clients are left after %v", len(s.connected()), time.Since(start))
		}
	})
}

func TestHeartbeatsDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		s := &socket{kind: zmq4.Rep, peers: map[*peer]bool{}, receive: (*peer).echo}
		go s.serve(near)
		go func() { _, _ = io.Copy(io.Discard, io.LimitReader(far, 200)) }()
		var taken atomic.Int32
		go func() {
			_, err := far.Write(handshake())
			for err == nil {
				_, err = far.Write(append(longFrame(0, 1000), make([]byte, 1000)...))
				taken.Add(1)
			}
		}()
		synctest.Wait()
		if n := taken.Load(); n != 1 {
			t.Errorf("%d heartbeats were taken from a client that reads no answer", n)
		}
	})
}

func TestListensOnlyWhereItIsTold(t *testing.T) {
	for ip, want := range map[string][2]string{
		"127.0.0.1": {"tcp4", "127.0.0.1:5"}, "::1": {"tcp", "[::1]:5"}, "*": {"tcp4", "0.0.0.0:5"},
	} {
		if network, address := (Connection{Transport: "tcp", IP: ip}).address(5); [2]string{network, address} != want {
			t.Errorf("%s is %s %s", ip, network, address)
		}
	}
}

func TestTextStaysTextInHTML(t *testing.T) {
	const text = `<img src="x">`
	table := repl.Table{Title: text, Columns: []repl.Column{{Name: text}}, Rows: [][]string{{text}}, Notes: []string{text}}
	pages := tableHTML(table) + progressDisplay(repl.Progress{Label: text}).Data[htmlText]
	if strings.Contains(pages, "<img") || strings.Count(pages, "&lt;img src=&#34;x&#34;&gt;") != 5 {
		t.Errorf("got %s", pages)
	}
}

func TestACharacterIsNotSplitBetweenMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var texts []string
		o := newOutput(func(_ *message, _ string, content any) { texts = append(texts, content.(streamText).Text) })
		o.write("stdout", []byte("a語")[:2])
		time.Sleep(2 * flushDelay)
		o.write("stdout", []byte("a語")[2:])
		o.end()
		if !slices.Equal(texts, []string{"a", "語"}) {
			t.Errorf("got %q", texts)
		}
	})
}
