package prompt

import (
	"context"
	"fmt"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/hardware"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func (s *Session) runtime() *opencl.Runtime { return cl.Runtime(s.Interp) }

func (s *Session) devices(context.Context, argument) error {
	devices, err := hardware.List(s.runtime())
	if err == nil {
		hardware.WriteTable(s.Console.Out, devices)
	}
	return err
}

func (s *Session) objects(context.Context, argument) error {
	s.runtime().Collect()
	out, total, events := s.Console.Out, 0, 0
	live := s.runtime().Live()
	for _, l := range live {
		switch total += l.Size; {
		case l.Object.Kind() == opencl.KindEvent:
			events++
		case l.Size > 0:
			fmt.Fprintf(out, "%10s  %s\n", hardware.Bytes(uint64(l.Size)), l.Object)
		default:
			fmt.Fprintf(out, "%10s  %s\n", "", l.Object)
		}
	}
	if events > 0 {
		fmt.Fprintf(out, "%10s  %s\n", "", Count(events, "event"))
	}
	s.say("%s, with %s of device memory", Count(len(live), "object"), hardware.Bytes(uint64(total)))
	return nil
}

func (s *Session) check(_ context.Context, arg argument) error {
	switch arg.text {
	case "on", "off":
		s.runtime().SetCheck(arg.text == "on")
	case "":
	default:
		return commandErrorf("usage: ,check [on|off]")
	}
	if s.runtime().Checking() {
		s.say("checked mode is on; kernels run much slower")
	} else {
		s.say("checked mode is off")
	}
	return nil
}

// stopKernels answers Ctrl-C at an empty prompt, behind which a kernel may still be running.
func (s *Session) stopKernels() {
	if s.runtime().Interrupt() {
		s.say("stopped the kernels that were running; buffers have lost their contents")
	}
}
