package repl

import (
	"context"
	"io"

	"github.com/clrepl/clrepl/interp"
)

// A portSwap puts one of a session's ports in the place of the interpreter's while an entry runs.
type portSwap struct {
	name      string       // It names the parameter that holds the current port.
	parameter interp.Value // It is looked up for the first entry.
	// spare is the port that is not current: the session's between entries, and the interpreter's during one.
	spare interp.Value
}

func portSwaps(config Config) []portSwap {
	var swaps []portSwap
	add := func(name string, port interp.Value) {
		swaps = append(swaps, portSwap{name: name, parameter: interp.False, spare: port})
	}
	if config.Stdin != nil {
		add("current-input-port", interp.InputPort("stdin", readerKeptOpen(config.Stdin)))
	}
	if config.Stdout != nil {
		add("current-output-port", interp.OutputPort("stdout", writerKeptOpen(config.Stdout)))
	}
	if config.Stderr == nil {
		config.Stderr = config.Stdout
	}
	if config.Stderr != nil {
		add("current-error-port", interp.OutputPort("stderr", writerKeptOpen(config.Stderr)))
	}
	return swaps
}

// readerKeptOpen hides the Close method of r, so that a script which closes its port leaves the stream open.
func readerKeptOpen(r io.Reader) io.Reader {
	if _, closes := r.(io.Closer); closes {
		return struct{ io.Reader }{r}
	}
	return r
}

func writerKeptOpen(w io.Writer) io.Writer {
	if _, closes := w.(io.Closer); closes {
		return openWriter{w}
	}
	return w
}

type openWriter struct{ io.Writer }

// Stream lets Show see what the writer leads to.
func (w openWriter) Stream() io.Writer { return w.Writer }

// installPorts makes the session's ports the current ones. If an entry sets another, the next entry has that one.
func (s *Session) installPorts() (restore func(), err error) {
	installed := 0
	restore = func() {
		for i := range installed {
			_ = s.ports[i].swap(s.in) // It has worked once.
		}
	}
	for i := range s.ports {
		if err := s.ports[i].swap(s.in); err != nil {
			restore()
			return nil, err
		}
		installed++
	}
	return restore, nil
}

// swap takes no context, since the ports must be put back after an entry has been cancelled too.
func (p *portSwap) swap(in *interp.Interp) error {
	ctx := context.Background()
	if p.parameter == interp.False {
		// A fresh namespace has the builtin, even if the user has a variable of the same name.
		parameter, err := in.Eval(ctx, promptSource, "(eval '"+p.name+" (make-base-namespace))")
		if err != nil {
			return err
		}
		p.parameter = parameter
	}
	current, err := in.Call(ctx, p.parameter)
	if err != nil {
		return err
	}
	if _, err := in.Call(ctx, p.parameter, p.spare); err != nil {
		return err
	}
	p.spare = current
	return nil
}
