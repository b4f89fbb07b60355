package jupyter

import (
	"errors"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	// handshakePatience is how long a new connection may stay silent.
	handshakePatience = 10 * time.Second
	// mostQueued is how many messages may wait for one client. In pieces of mostText that is 16 MiB of text.
	mostQueued = 256
	// stallPatience is how long a cell waits for a client whose queue is full, before that client is dropped.
	stallPatience = 10 * time.Second
	// closePatience is how long the last messages get to leave.
	closePatience = 500 * time.Millisecond
)

// A socket is one of ZeroMQ's, on the side that listens.
//
// zmq4 speaks the wire protocol on each connection, but its own sockets are not used. They shake hands with one
// client at a time, so that a silent one locks out the rest, and they either queue without bound or drop messages
// without a word.
type socket struct {
	listener net.Listener
	kind     zmq4.SocketType
	receive  func(from *peer, frames [][]byte)

	mutex sync.Mutex
	peers map[*peer]bool // It is nil once the socket is closed.
}

// A peer is one client of a socket.
type peer struct {
	conn     *zmq4.Conn
	identity string
	queue    chan [][]byte // A nil in it asks for the connection to be closed.
	closed   chan struct{}
	close    func()
}

// listen opens a socket. receive is called for each message, on a goroutine of the peer that sent it.
func listen(c Connection, port int, kind zmq4.SocketType, receive func(*peer, [][]byte)) (*socket, error) {
	network, address := c.address(port)
	if info, err := os.Lstat(address); network == "unix" && err == nil && info.Mode().Type() == os.ModeSocket {
		_ = os.Remove(address) // A kernel that was killed has left it. If it stays, listening says so.
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	s := &socket{listener: listener, kind: kind, receive: receive, peers: map[*peer]bool{}}
	go s.accept()
	return s, nil
}

func (s *socket) accept() {
	const pause = 100 * time.Millisecond // A failure here is a passing lack of descriptors.
	for {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(pause)
		default:
			go s.serve(conn)
		}
	}
}

// serve reads a client's messages until it leaves or breaks the protocol.
func (s *socket) serve(raw net.Conn) {
	defer raw.Close()
	conn, err := shakeHands(raw, s.kind)
	if err != nil {
		return
	}
	p := &peer{conn: conn, identity: conn.Peer.Meta["Identity"], queue: make(chan [][]byte, mostQueued)}
	p.closed = make(chan struct{})
	p.close = sync.OnceFunc(func() {
		close(p.closed)
		raw.Close()
	})
	defer p.close()
	if !s.add(p) {
		return
	}
	defer s.remove(p)
	go p.write()
	for {
		m, err := conn.RecvMsg()
		if err != nil {
			return
		}
		if m.Type != zmq4.CmdMsg {
			s.receive(p, m.Frames)
		}
	}
}

func shakeHands(raw net.Conn, kind zmq4.SocketType) (conn *zmq4.Conn, err error) {
	defer func() {
		if recover() != nil { // zmq4 indexes past the end of a handshake that is cut short.
			err = errors.New("the handshake is malformed")
		}
	}()
	if err := raw.SetDeadline(time.Now().Add(handshakePatience)); err != nil {
		return nil, err
	}
	conn, err = zmq4.Open(newBoundedConn(raw), null.Security(), kind, nil, true, nil)
	if err != nil {
		return nil, err
	}
	return conn, raw.SetDeadline(time.Time{})
}

func (s *socket) add(p *peer) (isOpen bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.peers != nil {
		s.peers[p] = true
	}
	return s.peers != nil
}

func (s *socket) remove(p *peer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.peers, p)
}

func (s *socket) connected() []*peer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Keys(s.peers))
}

func (s *socket) broadcast(frames [][]byte) {
	for _, p := range s.connected() {
		p.send(frames)
	}
}

// sendTo sends to the clients that have this identity, and reports whether there are any.
func (s *socket) sendTo(identity string, frames [][]byte) (sent bool) {
	for _, p := range s.connected() {
		if p.identity == identity {
			p.send(frames)
			sent = true
		}
	}
	return sent
}

func (s *socket) close() {
	s.listener.Close()
	s.mutex.Lock()
	peers := s.peers
	s.peers = nil
	s.mutex.Unlock()
	for p := range peers {
		timer := time.AfterFunc(closePatience, p.close)
		p.send(nil)
		<-p.closed
		timer.Stop()
	}
}

// send queues a message. While the queue is full it waits, which slows a cell down to the pace of its reader.
func (p *peer) send(frames [][]byte) {
	select {
	case p.queue <- frames:
	case <-p.closed:
	case <-time.After(stallPatience):
		p.close()
	}
}

// echo answers a heartbeat. It uses no queue, where the messages of a client that does not read would pile up, each as
// large as that client likes.
func (p *peer) echo(frames [][]byte) {
	if p.conn.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
		p.close()
	}
}

func (p *peer) write() {
	defer p.close()
	for {
		select {
		case frames := <-p.queue:
			if frames == nil || p.conn.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
				return
			}
		case <-p.closed:
			return
		}
	}
}
