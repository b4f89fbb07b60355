package device

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// Shared is what the Hosts of a pool have in common: a context for each device, and the programs built in them.
// Any goroutine may use it.
//
// An object is made by the first Host that needs it. Shared then takes a reference of its own, as each later Host
// does, so none can release another's. Kernels hold arguments and queues hold an order, so those are never shared.
type Shared struct {
	keeper *opencl.Runtime

	mutex    sync.Mutex
	contexts map[unsafe.Pointer]*opencl.Context // by the handle of their device
	programs map[sharedSource]sharedProgram
}

type sharedSource struct {
	context unsafe.Pointer
	Source
}

type sharedProgram struct {
	*opencl.Program
	// kernels are never launched. While they exist, the driver lets no script build the program again.
	kernels []*opencl.Kernel
}

// NewShared makes a Shared for Hosts whose runtimes have this choice of device.
func NewShared(device string) *Shared {
	return &Shared{
		keeper:   opencl.Open(opencl.Options{Device: device}),
		contexts: map[unsafe.Pointer]*opencl.Context{},
		programs: map[sharedSource]sharedProgram{},
	}
}

// Close gives back its references.
func (s *Shared) Close() error { return s.keeper.Close() }

// Join has h use shared, for the sessions that it opens from now on.
func (h *Host) Join(shared *Shared) { h.shared = shared }

// sharedHandle gives the handle by which object is known to h.shared, or nil if h shares nothing. An isolated driver
// has no handles to share.
func (h *Host) sharedHandle(object opencl.Object) (unsafe.Pointer, error) {
	if h.shared == nil {
		return nil, nil
	}
	handle, err := object.Raw()
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return handle, err
}

func share[T opencl.Object](rt *opencl.Runtime, object T) (T, error) {
	own, err := rt.Share(object)
	shared, _ := own.(T)
	return shared, err
}

// newContext gives a context for d alone.
func (h *Host) newContext(d *opencl.Device) (*opencl.Context, error) {
	handle, err := h.sharedHandle(d)
	if err != nil {
		return nil, err
	}
	if handle == nil {
		return h.Runtime.NewContext(d)
	}
	s := h.shared
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if kept := s.contexts[handle]; kept != nil {
		return share(h.Runtime, kept)
	}
	made, err := h.Runtime.NewContext(d)
	if err == nil {
		s.contexts[handle], err = share(s.keeper, made)
	}
	return made, err
}

// compileOnce is compile, unless another Host has built the same source in this context. No Host waits for another's
// build, which may be abandoned, so two that start together both build.
func (s *Session) compileOnce(source Source) (*opencl.Program, error) {
	handle, err := s.Host.sharedHandle(s.Context)
	if err != nil {
		return nil, err
	}
	if handle == nil {
		return s.compile(source)
	}
	key := sharedSource{handle, source}
	_, isPrebuilt := s.Host.prebuilt[BuildRequest{s, source}]
	if !isPrebuilt {
		if found, err := s.Host.shared.find(s.Host.Runtime, key); found != nil || err != nil {
			return found, err
		}
	}
	built, err := s.compile(source)
	if err != nil {
		return nil, err
	}
	return built, s.Host.shared.keep(key, built)
}

// find gives rt its own reference to a program, or nil if none has been kept.
func (s *Shared) find(rt *opencl.Runtime, key sharedSource) (*opencl.Program, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	kept, found := s.programs[key]
	if !found {
		return nil, nil
	}
	own, err := share(rt, kept.Program)
	if err == nil {
		label(own, key.Source)
	}
	return own, err
}

func (s *Shared) keep(key sharedSource, built *opencl.Program) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.programs) >= maxPrograms {
		clear(s.programs) // the keeper releases what is unreachable
	}
	kept, err := share(s.keeper, built)
	if err != nil {
		return err
	}
	kernels, err := kept.NewKernels()
	if err == nil {
		s.programs[key] = sharedProgram{kept, kernels}
	}
	return err
}
