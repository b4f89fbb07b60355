package lab

import (
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/interp"
)

const devicesSource = `
(define-syntax-rule (with-device spec body ...)
  (parameterize ([%device-override (%with-device spec)]) body ...))
`

func deviceBuiltins() []interp.Builtin {
	const spec = " spec is a device, 'gpu, 'cpu, an index into (devices), part of a name, or a queue to work in."
	return []interp.Builtin{
		{Sig: "(devices) -> list", Doc: "Lists the devices of all platforms.", Example: "(pair? (devices)) => #t",
			Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
				all, err := labOf(in).host.Runtime.Devices()
				return listOf(all, func(d *opencl.Device) interp.Value { return interp.Object(d) }), scriptError(err)
			}},
		{Sig: "(current-device) -> device",
			Doc:     "Gives the device that new arrays and kernels are for. At first it is the best: a GPU before a CPU.",
			Example: "(pair? (memq (current-device) (devices))) => #t",
			Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
				d, err := labOf(in).currentDevice()
				return interp.Object(d), err
			}},
		{Sig: "(use-device! spec) -> void", Doc: "Makes a device the current one. Arrays stay where they are." + spec,
			Example: "(use-device! 0) (eq? (current-device) (car (devices))) => #t", Fn: useDevice},
		{Sig: "(with-device spec body ...)", Doc: "Runs the body with a device as the current one." + spec,
			Example: "(eq? (with-device 0 (current-device)) (car (devices))) => #t"},
		{Sig: "%device-override", Make: func(in *interp.Interp) interp.Value { return labOf(in).override }},
		{Sig: "(%with-device spec)", Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
			d, err := labOf(in).findDevice(args[0])
			return interp.Object(d), err
		}},
		{Sig: "(finish) -> void", Doc: "Waits for the work that is queued, on all devices. Reading an array waits by itself.",
			Example: "(finish) => #<void>", Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
				return interp.Void, scriptError(labOf(in).host.Runtime.Finish(in.Context()))
			}},
		{Sig: "(current-context) -> context", Doc: "Gives the cl_context of the current device's arrays and kernels, for the raw API.",
			Example: "(info (current-context) 'num-devices) => 1", Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
				s, err := labOf(in).session()
				if err != nil {
					return interp.Void, err
				}
				return interp.Object(s.Context), nil
			}},
		{Sig: "(current-queue) -> queue", Doc: "Gives the cl_command_queue of the current device, which runs in order and has profiling on.",
			Example: "(info (current-queue) 'properties) => '(\"CL_QUEUE_PROFILING_ENABLE\")", Fn: currentQueue},
	}
}

func currentQueue(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
	l := labOf(in)
	if err := l.host.Profile(); err != nil {
		return interp.Void, scriptError(err)
	}
	s, err := l.session()
	if err != nil {
		return interp.Void, err
	}
	return interp.Object(s.Queue), nil
}

func (l *lab) findDevice(spec interp.Value) (*opencl.Device, error) {
	if d, ok := spec.Object().(*opencl.Device); ok {
		own, err := l.bridge.Own(d)
		d, _ = own.(*opencl.Device)
		return d, scriptError(err)
	} else if q, ok := spec.Object().(*opencl.Queue); ok {
		own, err := l.bridge.Own(q)
		if err != nil {
			return nil, scriptError(err)
		}
		q = own.(*opencl.Queue)
		return q.Device(), scriptError(l.host.Use(q))
	}
	text := spec.Text()
	if spec.Kind() == interp.KindInteger {
		text = spec.String()
	} else if text == "" {
		return nil, interp.ArgumentError("a device, 'gpu, 'cpu, an index or part of a name", spec)
	}
	d, err := l.host.Runtime.Device(text)
	return d, scriptError(err)
}

func (l *lab) currentDevice() (*opencl.Device, error) {
	override, err := l.in.Apply(l.override)
	if d, ok := override.Object().(*opencl.Device); ok || err != nil {
		return d, err
	} else if l.chosen == nil {
		l.chosen, err = l.host.Runtime.Device("")
	}
	return l.chosen, scriptError(err)
}

// useDevice within with-device lasts to the end of that form, as setting a parameter does.
func useDevice(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l := labOf(in)
	d, err := l.findDevice(args[0])
	if err != nil {
		return interp.Void, err
	}
	override, err := in.Apply(l.override)
	if err == nil && override.Truthy() {
		return in.Apply(l.override, interp.Object(d))
	}
	l.chosen = d
	return interp.Void, err
}

// session is that of the current device.
func (l *lab) session() (*device.Session, error) { return l.open(l.currentDevice()) }

// sessionFor is the session of the device that spec names.
func (l *lab) sessionFor(spec interp.Value) (*device.Session, error) {
	return l.open(l.findDevice(spec))
}

// sessionsFor reads the list that #:devices takes.
func (l *lab) sessionsFor(list interp.Value) ([]*device.Session, error) {
	specs, _ := list.Items()
	if len(specs) == 0 {
		return nil, interp.ContractErrorf("#:devices needs at least one device")
	}
	var sessions []*device.Session
	for _, spec := range specs {
		s, err := l.sessionFor(spec)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, s)
	}
	return sessions, nil
}

func (l *lab) open(d *opencl.Device, err error) (*device.Session, error) {
	if err != nil {
		return nil, err
	}
	s, err := l.host.Session(d)
	return s, scriptError(err)
}
