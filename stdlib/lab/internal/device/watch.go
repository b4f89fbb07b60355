package device

import (
	"slices"
	"time"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Watch has see told of each launch until stop is called. Watches end in the reverse of their order.
func (h *Host) Watch(see func(*Call)) (stop func()) {
	before := len(h.watchers)
	h.watchers = append(h.watchers, see)
	return func() { h.watchers = h.watchers[:before] }
}

func (h *Host) announce(k *Kernel, r Range, args []Arg) error {
	for _, see := range h.watchers {
		see(&Call{k, Range{Global: slices.Clone(r.Global), Local: slices.Clone(r.Local), Offset: slices.Clone(r.Offset)}, slices.Clone(args)})
	}
	for i, arg := range args {
		for _, snapshot := range h.snapshots {
			if a := arg.Array; a != nil && !k.Params[i].ReadOnly && a.memory.born <= snapshot.taken {
				if err := snapshot.add(a); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Timing is how long some work took.
type Timing struct {
	Wall time.Duration
	// Device is the time that the busiest device spent on kernels and transfers, if Profiled.
	Device   time.Duration
	Profiled bool
}

// Time calls work, and waits for all that it has queued, through the raw API too.
func (h *Host) Time(work func() error) (t Timing, err error) {
	if err := h.Profile(); err != nil {
		return t, err
	} else if err := h.Runtime.Finish(h.context()); err != nil {
		return t, err
	}
	stop, start := h.Runtime.Meter(), time.Now()
	if err = work(); err == nil {
		err = h.Runtime.Finish(h.context())
	}
	t.Wall = time.Since(start)
	t.Device, t.Profiled = stop()
	return t, err
}

// Snapshot keeps the contents of arrays, on their devices.
type Snapshot struct {
	host   *Host
	taken  int
	copies map[*memory]*Array
}

// Snapshot saves these arrays now, and until Close any other that exists now, just before a kernel may first write it.
func (h *Host) Snapshot(arrays []*Array) (*Snapshot, error) {
	s := &Snapshot{host: h, taken: h.born, copies: map[*memory]*Array{}}
	for _, a := range arrays {
		if err := s.add(a); err != nil {
			s.free()
			return nil, err
		}
	}
	h.snapshots = append(h.snapshots, s)
	return s, nil
}

func (m *memory) bytes() *Array {
	return &Array{Type: dtype.UChar.Type(), Shape: dtype.Shape{m.buffer.Size()}, memory: m}
}

func (s *Snapshot) add(a *Array) error {
	m := a.memory
	if s.copies[m] != nil || m.buffer == nil {
		return a.usable()
	}
	saved, err := m.bytes().packed()
	if err == nil {
		s.copies[m] = saved
	}
	return err
}

// Restore puts the saved contents back.
func (s *Snapshot) Restore() error {
	for m, saved := range s.copies {
		if m.freed {
			continue
		} else if err := m.bytes().CopyFrom(saved); err != nil {
			return err
		}
	}
	return nil
}

// Close restores the arrays once more, and ends the snapshot.
func (s *Snapshot) Close() error {
	s.host.snapshots = slices.DeleteFunc(s.host.snapshots, func(other *Snapshot) bool { return other == s })
	defer s.free()
	return s.Restore()
}

func (s *Snapshot) free() {
	for _, saved := range s.copies {
		saved.Free()
	}
}
