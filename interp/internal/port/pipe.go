package port

import (
	"bytes"
	"io"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// NewPipe makes two ports, where in reads what was written to out.
func NewPipe(m *vm.Machine) (in *Input, out *Output) {
	p := &pipe{machine: m}
	return &Input{Name: "pipe", stream: p, neverBlocks: true}, NewOutput("pipe", p)
}

type pipe struct {
	machine *vm.Machine
	unread  bytes.Buffer
	closed  bool
}

func (p *pipe) Write(data []byte) (int, error) {
	if len(data) > p.unread.Available() {
		if err := p.machine.Reserve(p.unread.Len()+len(data), 1); err != nil {
			return 0, err
		}
	}
	return p.unread.Write(data)
}

func (p *pipe) Read(data []byte) (int, error) {
	switch {
	case p.unread.Len() > 0:
		return p.unread.Read(data)
	case p.closed:
		return 0, io.EOF
	}
	return 0, exn.New(exn.Fail, "the pipe is empty, and with no threads nothing could fill it; close its output port first")
}

func (p *pipe) Close() error {
	p.closed = true
	return nil
}
