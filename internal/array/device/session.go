// Package device has the sessions, arrays and kernels under opencl/lab and package array. It knows no Lisp.
//
// A Host has one Session for each device in use, with a context, a queue that runs in order, and a pool of buffers.
// Launches and copies only queue work, so one goroutine keeps several devices busy by calling on each in turn.
// Reads wait. Nothing here may be used from two goroutines at once, unless they take turns through [Host.Do].
package device

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/quirks"
)

// Host is one runtime's use of devices.
type Host struct {
	Runtime *opencl.Runtime

	context   func() context.Context
	turn      chan struct{} // has an element during a call of Do
	sessions  map[*opencl.Device]*Session
	shared    *Shared    // or nil
	recording *Recording // that is being made
	observers []Observer
	prebuilt  map[BuildRequest]prebuilt
	snapshots []*Snapshot
	profiling bool // whether queues have profiling on
	born      int  // counts the memory that arrays have had
	locals    []any
}

// Local gives the one T that h keeps, which starts as the zero value. The packages that build on this one keep their
// kernels there, so that all users of a Host share them.
func Local[T any](h *Host) *T {
	for _, local := range h.locals {
		if found, ok := local.(*T); ok {
			return found
		}
	}
	made := new(T)
	h.locals = append(h.locals, made)
	return made
}

// NewHost makes a Host whose waits end when the context that ctx gives at the time does.
func NewHost(rt *opencl.Runtime, ctx func() context.Context) *Host {
	return &Host{Runtime: rt, context: ctx, turn: make(chan struct{}, 1), sessions: map[*opencl.Device]*Session{}}
}

// Session is the use of one device.
type Session struct {
	Host    *Host
	Device  *opencl.Device
	Context *opencl.Context
	Queue   *opencl.Queue

	Name, Driver string
	Quirks       quirks.Driver
	IsCPU        bool
	IsOpenCL3    bool
	HasDouble    bool
	Extensions   map[string]bool
	ComputeUnits int
	MaxGroupSize int // a kernel may have a lower limit
	LocalMemory  int // in bytes, as are the rest
	GlobalMemory int
	MaxAlloc     int

	given       bool // whether Queue came through Use, and so must stay
	alignment   int  // of a sub-buffer
	pool        pool
	programs    map[Source]*Program
	buildErrors map[Source][]string
	copiers     map[copier]*Kernel
	staging     staging
}

// Session gives the session of d, and opens it at the first use.
func (h *Host) Session(d *opencl.Device) (*Session, error) {
	s := h.sessions[d]
	// A script may have released the context or the queue through the raw API.
	if s == nil || s.Context.Released() {
		var err error
		if s, err = h.open(d); err != nil {
			return nil, err
		} else if s.Context, err = h.newContext(d); err != nil {
			return nil, err
		}
		h.sessions[d] = s
	}
	if s.Queue == nil || s.Queue.Released() {
		if err := s.newQueue(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Sessions lists the devices that are in use, by name.
func (h *Host) Sessions() []*Session {
	byName := func(a, b *Session) int { return strings.Compare(a.Name, b.Name) }
	return slices.SortedFunc(maps.Values(h.sessions), byName)
}

func (s *Session) newQueue() error {
	var flags opencl.QueueFlags
	if s.Host.profiling {
		flags = opencl.QUEUE_PROFILING_ENABLE
	}
	queue, err := s.Context.NewQueue(s.Device, flags)
	if err == nil {
		s.Queue = queue
	}
	return err
}

// Use opens the session of q's device on q and its context, as for a host's queue.
func (h *Host) Use(q *opencl.Queue) error {
	if s := h.sessions[q.Device()]; s != nil && s.Queue == q {
		return nil
	} else if s != nil {
		return misuse("the device has a queue already; choose one before its first use")
	} else if q.Flags()&opencl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
		return misuse("arrays need a queue that runs in order")
	}
	s, err := h.open(q.Device())
	if err == nil {
		s.Context, s.Queue, s.given = q.Context(), q, true
		h.sessions[q.Device()] = s
	}
	return err
}

// Profile gives every session a queue with profiling on, for good. That adds a sixth to a launch on a GPU, so it
// is put off until someone could tell: it comes before a timing, and before a script is given a queue.
func (h *Host) Profile() error {
	h.profiling = true
	for _, s := range h.sessions {
		if old := s.Queue; old != nil && old.Flags() == 0 && !s.given && !s.Context.Released() {
			if err := s.Finish(); err != nil {
				return err
			} else if err := s.newQueue(); err != nil {
				return err
			}
			_ = old.Release() // no script has had it
		}
	}
	return nil
}

func (h *Host) open(d *opencl.Device) (_ *Session, err error) {
	ask := func(key opencl.InfoKey) (answer opencl.Info) {
		if err == nil {
			answer, err = d.Info(key)
		}
		return answer
	}
	s := &Session{
		Host: h, Device: d, Name: d.Name(), Driver: d.Platform().Name() + " " + ask(opencl.DRIVER_VERSION).Text(),
		Quirks:       quirks.Of(d.Platform().Name()),
		IsCPU:        d.Type()&opencl.DEVICE_TYPE_CPU != 0,
		IsOpenCL3:    strings.HasPrefix(ask(opencl.DEVICE_VERSION).Text(), "OpenCL 3."),
		Extensions:   map[string]bool{},
		ComputeUnits: ask(opencl.DEVICE_MAX_COMPUTE_UNITS).Int(),
		MaxGroupSize: ask(opencl.DEVICE_MAX_WORK_GROUP_SIZE).Int(),
		LocalMemory:  ask(opencl.DEVICE_LOCAL_MEM_SIZE).Int(),
		GlobalMemory: ask(opencl.DEVICE_GLOBAL_MEM_SIZE).Int(),
		MaxAlloc:     ask(opencl.DEVICE_MAX_MEM_ALLOC_SIZE).Int(),
		alignment:    max(ask(opencl.DEVICE_MEM_BASE_ADDR_ALIGN).Int()/8, 1),
		programs:     map[Source]*Program{},
		copiers:      map[copier]*Kernel{},
	}
	for name := range strings.FieldsSeq(ask(opencl.DEVICE_EXTENSIONS).Text()) {
		s.Extensions[name] = true
	}
	s.HasDouble = s.Extensions["cl_khr_fp64"]
	s.pool = pool{session: s, idle: map[int][]*opencl.Buffer{}, wanted: map[int]bool{}}
	return s, err
}

// ActsAsCPU reports whether the device gets the kernels that are meant for a CPU. The simulator does not: it claims to
// be every type, and is most useful on the kernels that share memory.
func (s *Session) ActsAsCPU() bool { return s.IsCPU && !s.Quirks.Simulator }

// Flush starts the queued work, without waiting for it.
func (s *Session) Flush() error { return s.Queue.Flush() }

// Finish waits for the queued work.
func (s *Session) Finish() error { return s.Queue.Finish(s.Host.context()) }

// isGated reports whether the queue waits for a user event that the script has yet to set.
func (s *Session) isGated() bool {
	before := s.Queue.BeforeGate()
	_ = queued(before, nil)
	return before != nil
}

// Trim releases the buffers of unreachable arrays, and those that the pools keep for later.
func (h *Host) Trim() {
	for _, s := range h.sessions {
		s.pool.collect()
		s.pool.drain()
		s.freeDropped()
	}
	h.Runtime.Collect()
}

// A Misuse is an error that the caller's arguments caused, found before the driver was asked.
type Misuse struct{ error }

func (m Misuse) Unwrap() error { return m.error }

// Misusef makes a Misuse, for the packages that build on this one. Its arguments may be phrases of package advice.
func Misusef(format string, args ...any) error { return misuse(format, args...) }

func misuse(format string, args ...any) error { return Misuse{advice.Errorf(format, args...)} }

// IsCrash reports whether err says that the driver's process ended, now or earlier.
func IsCrash(err error) bool {
	return errors.Is(err, opencl.ErrCrashed) || errors.Is(err, opencl.ErrLost)
}

// queued drops the event of a command that nothing waits for.
func queued(e *opencl.Event, err error) error {
	if e != nil {
		_ = e.ReleaseAt(opencl.Position{}) // it is ours alone, so this cannot fail
	}
	return err
}
