package opencl

import (
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Command is a kernel or a transfer that has been queued.
type Command struct {
	Name   string // of the kernel, or of the call without clEnqueue, such as "ReadBuffer"
	Device *Device
	// Start and End are on the device's clock. Timed is false if the command has not ended, or was in a queue without
	// QUEUE_PROFILING_ENABLE.
	Start, End time.Duration
	Timed      bool
	Bytes      int // of a transfer

	// KernelLaunch and Args are set for a kernel.
	KernelLaunch
	Args []CommandArg
}

// CommandArg is an argument as it was at a launch.
type CommandArg struct {
	Value  []byte // nil unless it is passed by value
	Object Object // nil for a value, local memory or a null pointer
	Bytes  int    // of the memory object, or of local memory
}

// Timeline starts listing the kernels and transfers that are queued from now on. Call stop once, when they have ended.
func (rt *Runtime) Timeline() (stop func() []Command) {
	rt.mu.Lock()
	defer rt.unlock()
	rt.meters++
	rt.timelines++
	firstEvent, first := len(rt.metered), len(rt.commands)
	return func() []Command {
		rt.mu.Lock()
		defer rt.unlock()
		commands := slices.Clone(rt.commands[first:])
		for i := range commands {
			command, e := &commands[i], rt.metered[firstEvent+i]
			command.Timed = rt.readClock(e, PROFILING_COMMAND_START, &command.Start) &&
				rt.readClock(e, PROFILING_COMMAND_END, &command.End)
		}
		rt.timelines--
		if rt.timelines == 0 {
			rt.commands = nil
		}
		rt.endMeter()
		return commands
	}
}

// describeLaunch completes the timeline's last command.
func (rt *Runtime) describeLaunch(k *Kernel, r *Range) {
	command := &rt.commands[len(rt.commands)-1]
	command.Kernel = k
	command.Range = Range{slices.Clone(r.Global), slices.Clone(r.Local), slices.Clone(r.Offset)}
	command.Args = make([]CommandArg, len(k.args))
	for i, a := range k.args {
		arg := &command.Args[i]
		switch {
		case a.class == valueArg:
			arg.Value = slices.Clone(driver.Bytes(a.value)[:a.size])
		case a.class == localArg:
			arg.Bytes = a.size
		case a.object != nil:
			arg.Object = a.object.self
		}
		if a.memory != nil {
			arg.Bytes = a.memory.bytes
		}
	}
}
