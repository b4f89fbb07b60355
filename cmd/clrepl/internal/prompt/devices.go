package prompt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/hardware"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func (s *Session) runtime() *opencl.Runtime { return cl.Runtime(s.Interp) }

func (s *Session) devices(context.Context, argument) error {
	devices, err := hardware.List(s.runtime(), "")
	if err == nil {
		hardware.WriteTable(s.Console.Out, devices)
	}
	return err
}

func (s *Session) objects(ctx context.Context, _ argument) error {
	release, err := s.builtin(ctx, "live-objects") // which first releases what is out of use
	if err == nil {
		_, err = s.Interp.Call(ctx, release)
	}
	if err != nil {
		return err
	}
	out, total, events := s.Console.Out, 0, 0
	live := s.runtime().Live()
	for _, l := range live {
		size := ""
		if total += l.Size; l.Size > 0 {
			size = wording.Bytes(l.Size)
		}
		if l.Object.Kind() == opencl.KindEvent {
			events++
		} else {
			fmt.Fprintln(out, console.Clip(fmt.Sprintf("%10s  %s", size, l.Object), out.Width()))
		}
	}
	if events > 0 {
		fmt.Fprintf(out, "%10s  %s\n", "", wording.Count(events, "event"))
	}
	s.say("%s, with %s of device memory", wording.Count(len(live), "object"), wording.Bytes(uint64(total)))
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

// awaitDevice gives queued work a moment to end, so that its printf output, its callbacks and its
// crash come with the entry that queued it. Longer work goes on behind the prompt.
func (s *Session) awaitDevice(ctx context.Context) error {
	const patience = time.Second
	if s.deviceWait != nil && len(s.deviceWait) == 0 {
		return nil
	} else if err := s.lateCrash(); err != nil {
		return err
	}
	// A cancelled wait would stop the kernel, so this one is left to end by itself.
	wait, rt := make(chan error, 1), s.runtime()
	s.deviceWait, s.queuedBy = wait, s.journal.lastEffect(s.formsBefore)
	go func() { wait <- rt.Finish(context.Background()) }()
	select {
	case err := <-wait:
		return s.endWait(err)
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		s.Console.Out.EndLine()
		s.say("the device is still busy")
		return nil
	}
}

// lateCrash is that of work which outlasted awaitDevice.
func (s *Session) lateCrash() error {
	select {
	case err := <-s.deviceWait:
		return s.endWait(err)
	default:
		return nil
	}
}

// endWait takes the outcome of the awaited work, and gives its crash. A form that succeeded in
// queueing work which then failed so must not run in a saved script.
func (s *Session) endWait(outcome error) error {
	if s.queuedBy != nil {
		s.queuedBy.fatal = errors.Is(outcome, opencl.ErrCrashed) && s.runtime().Isolated()
	}
	s.deviceWait, s.queuedBy = nil, nil
	return crashOf(outcome)
}

// abandonWait is for after a crash or Ctrl-C, which ends the kernels of an isolated driver.
func (s *Session) abandonWait() {
	_ = s.lateCrash() // it would only say the same
	_ = s.endWait(opencl.ErrCrashed)
}

// crashOf is err if that is the driver's crash. Other failures are for whoever asks the event.
func crashOf(err error) error {
	if e, ok := errors.AsType[*opencl.Error](err); ok && errors.Is(err, opencl.ErrCrashed) {
		return &interp.Error{Message: e.Message(), Err: err}
	}
	return nil
}

// stopKernels answers Ctrl-C where nothing was waiting for the kernels that run.
func (s *Session) stopKernels() {
	if s.runtime().Interrupt() {
		s.abandonWait()
		s.say("stopped the kernels that were running; buffers have lost their contents")
	}
}
