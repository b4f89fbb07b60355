// Package jupyter is a Jupyter kernel: a thin layer that puts a [repl.Session] behind version 5.3 of Jupyter's
// messaging protocol.
//
// Jupyter starts the kernel with a connection file, which names five sockets and a key that signs every message.
// Requests on the shell socket, such as to run a cell or to complete a name, are answered one at a time by the
// goroutine that owns the session. Requests on the control socket, to interrupt or to shut down, have a goroutine of
// their own and so overtake those. What a cell prints or shows is published on the iopub socket, and what it reads is
// asked for on the stdin socket. The heartbeat socket only echoes.
package jupyter

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/go-zeromq/zmq4"

	"github.com/clrepl/clrepl/interp/repl"
)

// mostWaiting is how many requests may wait for their turn. That is more cells than a notebook has, and a sender of
// more is made to wait itself.
const mostWaiting = 4096

// A Kernel serves one session to any number of clients.
type Kernel struct {
	version  string
	codec    *codec
	session  *repl.Session
	shutDown context.CancelFunc // It ends Serve.

	shell, control, stdin, iopub, heartbeat *socket
	requests, controls, answers             chan *message

	output  *output
	input   *input
	count   int // It numbers the cells that have run.
	history []historyEntry
}

// Listen opens the sockets, and makes a session with streams of its own from config. version is clrepl's.
func Listen(c Connection, config repl.Config, version string) (*Kernel, error) {
	k := &Kernel{
		version:  version,
		codec:    newCodec(c.Key),
		requests: make(chan *message, mostWaiting),
		controls: make(chan *message),
		answers:  make(chan *message, 1),
	}
	var errs [5]error
	k.shell, errs[0] = listen(c, c.ShellPort, zmq4.Router, k.deliverTo(k.requests))
	k.control, errs[1] = listen(c, c.ControlPort, zmq4.Router, k.deliverTo(k.controls))
	k.stdin, errs[2] = listen(c, c.StdinPort, zmq4.Router, k.deliverTo(k.answers))
	k.iopub, errs[3] = listen(c, c.IOPubPort, zmq4.Pub, func(*peer, [][]byte) {}) // Subscribers filter for themselves.
	k.heartbeat, errs[4] = listen(c, c.HeartbeatPort, zmq4.Rep, (*peer).echo)
	if err := errors.Join(errs[:]...); err != nil {
		k.Close()
		return nil, err
	}
	k.output, k.input = newOutput(k.publish), &input{kernel: k}
	config.Stdin, config.Stdout, config.Stderr = k.input, stream{k.output, "stdout"}, stream{k.output, "stderr"}
	k.session = repl.New(config)
	k.session.Register(repl.Command{Name: "clear", Does: "remove the cell's output so far", Run: k.clear})
	return k, nil
}

// Session is the kernel's session, with which a program can register commands before Serve.
func (k *Kernel) Session() *repl.Session { return k.session }

// deliverTo passes on the messages that are well formed and rightly signed, and ignores all others.
func (k *Kernel) deliverTo(queue chan<- *message) func(*peer, [][]byte) {
	return func(from *peer, frames [][]byte) {
		m, err := k.codec.decode(frames)
		if err != nil {
			return
		}
		m.from = from
		select {
		case queue <- m:
		case <-from.closed:
		}
	}
}

// Serve answers requests until a client asks it to shut down, or ctx ends.
func (k *Kernel) Serve(ctx context.Context) {
	ctx, k.shutDown = context.WithCancel(ctx)
	defer k.shutDown()
	k.publish(nil, "status", status{"starting"})
	var control sync.WaitGroup
	defer control.Wait()
	control.Go(func() { answerEach(ctx, k.controls, k.answerControl) })
	answerEach(ctx, k.requests, func(m *message) {
		if m.kind == "execute_request" {
			k.execute(ctx, m)
		} else {
			k.answerQuery(m)
		}
	})
}

func answerEach(ctx context.Context, queue <-chan *message, answer func(*message)) {
	for ctx.Err() == nil {
		select {
		case m := <-queue:
			answer(m)
		case <-ctx.Done():
		}
	}
}

// Close sends what is still queued, and closes the sockets.
func (k *Kernel) Close() {
	for _, s := range []*socket{k.iopub, k.shell, k.control, k.stdin, k.heartbeat} {
		if s != nil {
			s.close()
		}
	}
}

type status struct {
	State string `json:"execution_state"`
}

// busyWith tells clients that a request is being answered, until idle is called.
func (k *Kernel) busyWith(m *message) (idle func()) {
	k.publish(m, "status", status{"busy"})
	return func() { k.publish(m, "status", status{"idle"}) }
}

// answerQuery answers the requests on the shell socket that run no code.
func (k *Kernel) answerQuery(m *message) {
	switch m.kind {
	case "complete_request":
		answer(k, m, k.complete)
	case "inspect_request":
		answer(k, m, k.inspect)
	case "is_complete_request":
		answer(k, m, k.isComplete)
	case "history_request":
		answer(k, m, k.recall)
	default:
		k.answerControl(m) // Older clients send these on the shell socket.
	}
}

// answerControl answers the requests that need nothing of the session but Interrupt.
func (k *Kernel) answerControl(m *message) {
	switch m.kind {
	case "kernel_info_request":
		answer(k, m, k.info)
	case "comm_info_request":
		answer(k, m, func(struct{}) commInfoReply { return commInfoReply{outcome: ok} })
	case "interrupt_request":
		answer(k, m, func(struct{}) outcome {
			k.session.Interrupt()
			return ok
		})
	case "shutdown_request":
		answer(k, m, func(r shutdownRequest) shutdownReply { return shutdownReply{ok, r} })
		k.shutDown()
	default: // The protocol has an unknown request go without a reply.
		k.busyWith(m)()
	}
}

// answer replies to a request with what respond makes of its content.
func answer[Request, Reply any](k *Kernel, m *message, respond func(Request) Reply) {
	defer k.busyWith(m)()
	var request Request
	if err := m.read(&request); err != nil {
		k.reply(m, failed(err))
		return
	}
	k.reply(m, respond(request))
}

func (k *Kernel) reply(to *message, content any) {
	to.from.send(k.codec.encode(to.route, to, to.replyKind(), content))
}

func (k *Kernel) publish(parent *message, kind string, content any) {
	topic := [][]byte{[]byte(kind)}
	k.iopub.broadcast(k.codec.encode(topic, parent, kind, content))
}

func (k *Kernel) clear(context.Context, repl.Entry, io.Writer) error {
	k.output.clear()
	return nil
}
