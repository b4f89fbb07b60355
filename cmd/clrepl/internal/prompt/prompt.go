// Package prompt is what the clrepl command adds to a session: OpenCL's commands, the watch over its kernels, Go, and
// a way to run what comes through a pipe.
package prompt

import (
	"context"
	"errors"
	"io"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/cl"
	"github.com/clrepl/clrepl/stdlib/golang"
)

// Config is that of a session with Go, and with the OpenCL runtime of in as its device.
func Config(in *interp.Interp, modules []*interp.Module) repl.Config {
	return repl.Config{
		Interp:  in,
		Modules: modules,
		Go:      &repl.Go{Eval: golang.Eval, Load: golang.Load, Finished: golang.Finished},
		Device:  deviceOf(cl.Runtime(in)),
	}
}

func deviceOf(rt *opencl.Runtime) *repl.Device {
	return &repl.Device{
		Finish:    func(ctx context.Context) error { return wordCrash(rt.Finish(ctx)) },
		Interrupt: rt.Interrupt,
		IsCrash:   func(err error) bool { return errors.Is(err, opencl.ErrCrashed) },
		IsEvent: func(v interp.Value) bool {
			_, isEvent := v.Object().(*opencl.Event)
			return isEvent
		},
	}
}

// PatientDevice has each entry last until its kernels end, as a notebook's cell should.
func PatientDevice(rt *opencl.Runtime) *repl.Device {
	device := deviceOf(rt)
	finish := device.Finish
	device.WaitToEnd = true
	device.Finish = func(ctx context.Context) error {
		for _, live := range rt.Live() {
			isUnset, err := isUnsetUserEvent(live.Object)
			if device.IsCrash(err) { // Only the first call after a crash is told of it.
				return wordCrash(err)
			}
			if isUnset { // Only a later entry could end the wait.
				return nil
			}
		}
		return finish(ctx)
	}
	return device
}

func isUnsetUserEvent(object opencl.Object) (bool, error) {
	event, isEvent := object.(*opencl.Event)
	if !isEvent {
		return false, nil
	}
	command, err := event.Info(opencl.EVENT_COMMAND_TYPE)
	if err != nil || command.Uint() != uint64(opencl.COMMAND_USER) {
		return false, err
	}
	status, err := event.Status()
	return err == nil && status > opencl.COMPLETE, err
}

// wordCrash leaves out of a crash's message the call that noticed it, which the user did not make.
func wordCrash(err error) error {
	if e, ok := errors.AsType[*opencl.Error](err); ok && errors.Is(err, opencl.ErrCrashed) {
		return &interp.Error{Message: e.Message(), Err: err}
	}
	return err
}

// Commands are OpenCL's, for a session of in.
func Commands(in *interp.Interp) []repl.Command {
	c := commands{in, cl.Runtime(in)}
	return []repl.Command{
		{Name: "devices", Does: "the devices, numbered", Run: c.devices},
		{Name: "info", Takes: "EXPR", Does: "every query of a device, buffer, kernel or other object", Run: c.info},
		{Name: "objects", Does: "the OpenCL objects that are alive, with their sizes", Run: c.objects},
		{Name: "profile", Takes: "EXPR", Does: "where the device's time goes in EXPR, and why", Run: c.profile},
		{Name: "check", Takes: "[on|off]", Does: "find out-of-range access and races in kernels", Run: c.check},
	}
}

type commands struct {
	in *interp.Interp
	rt *opencl.Runtime
}

// builtin is the builtin of this name, even if the user has a variable that hides it.
func (c commands) builtin(ctx context.Context, name string) (interp.Value, error) {
	return c.in.Eval(ctx, "repl", "(eval '"+name+" (make-base-namespace))")
}

func (c commands) profile(ctx context.Context, arg repl.Entry, _ io.Writer) error {
	profile, err := c.builtin(ctx, "(lambda (work) (profile (work)))")
	if err != nil {
		return err
	}
	work, err := interp.Procedure("(work)", nil, func(*interp.Interp, []interp.Value) (interp.Value, error) {
		ignore := func(string, interp.Value) error { return nil }
		return interp.Void, c.in.EvalEach(ctx, arg.Source, arg.Line, arg.Text, ignore)
	})
	if err == nil {
		_, err = c.in.Call(ctx, profile, work)
	}
	return err
}
