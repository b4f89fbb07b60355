package jupyter

import (
	"bufio"
	"encoding/binary"
	"errors"
	"net"
)

// The limits on a message that comes in. The largest is a cell's code, and Jupyter's have a handful of frames.
const (
	mostMessageBytes  = 64 << 20
	mostMessageFrames = 1024
)

var errTooLarge = errors.New("the message is too large")

// A boundedConn fails before its reader sees the header of a frame that would make a message too large, since zmq4
// allocates whatever a header claims.
//
// In ZeroMQ's wire protocol a greeting is followed by frames. Each starts with a byte of flags, and its size in one
// byte or in eight.
type boundedConn struct {
	net.Conn
	reader *bufio.Reader
	passed int // It counts the bytes that may be read before the next header.
	// These count what the current message has so far.
	bytes, frames int
}

func newBoundedConn(conn net.Conn) *boundedConn {
	const greetingSize = 64
	return &boundedConn{Conn: conn, reader: bufio.NewReader(conn), passed: greetingSize}
}

func (c *boundedConn) Read(p []byte) (int, error) {
	if c.passed == 0 {
		if err := c.admitFrame(); err != nil {
			return 0, err
		}
	}
	n, err := c.reader.Read(p[:min(len(p), c.passed)])
	c.passed -= n
	return n, err
}

func (c *boundedConn) admitFrame() error {
	const (
		hasMore, isLong         = 1, 2
		shortHeader, longHeader = 2, 9
	)
	header, err := c.reader.Peek(shortHeader)
	if err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&isLong != 0 {
		header, err = c.reader.Peek(longHeader)
		if err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > uint64(mostMessageBytes-c.bytes) || c.frames == mostMessageFrames {
		return errTooLarge
	}
	c.passed = len(header) + int(size)
	c.bytes += int(size)
	c.frames++
	if header[0]&hasMore == 0 {
		c.bytes, c.frames = 0, 0
	}
	return nil
}
