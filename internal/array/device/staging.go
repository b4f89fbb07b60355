package device

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// A GPU moves pinned memory several times as fast as ordinary memory, and faster than one thread can copy. So large
// transfers pass through pinned slots. Each has a thread to itself for the whole transfer, since waking threads for
// every piece costs more than the piece.
const (
	slotSize    = 4 << 20
	slotCount   = 8
	leastStaged = 2 * slotSize
)

type staging struct {
	slots  *Pinned
	small  *Pinned
	inUse  bool
	pinned []*Pinned // all that the session has, slots included
}

// Pinned is host memory that a device reaches at full speed.
type Pinned struct {
	Bytes []byte

	session *Session
	buffer  *opencl.Buffer
	mapping *opencl.Mapping
	dropped atomic.Bool
}

// CanPin reports whether pinned memory makes a difference. A driver in another process cannot reach it.
func (s *Session) CanPin() bool { return !s.IsCPU && !s.Host.Runtime.Isolated() }

// Pin makes size bytes of pinned memory, whose contents are unknown.
func (s *Session) Pin(size int) (*Pinned, error) {
	s.freeDropped()
	buffer, err := s.Context.NewBuffer(opencl.MEM_ALLOC_HOST_PTR, size, nil)
	if err != nil {
		return nil, err
	}
	mapping, event, err := s.Queue.EnqueueMap(buffer, opencl.MAP_READ|opencl.MAP_WRITE, 0, size)
	if err != nil {
		_ = buffer.Release()
		return nil, err
	}
	p := &Pinned{Bytes: mapping.Bytes(), session: s, buffer: buffer, mapping: mapping}
	if err := queued(event, event.Wait(s.Host.context())); err != nil {
		p.free()
		return nil, err
	}
	s.staging.pinned = append(s.staging.pinned, p)
	return p, nil
}

// OnEnd has f called when the memory stops being usable: after Drop, or when the runtime closes.
func (p *Pinned) OnEnd(f func()) { p.mapping.OnUnmap(f) }

// Drop says that the memory is no longer used. Any goroutine may call it. The next Pin gives the memory back.
func (p *Pinned) Drop() { p.dropped.Store(true) }

func (p *Pinned) free() {
	_ = queued(p.session.Queue.EnqueueUnmap(p.mapping)) // this fails only if the script has released the queue
	_ = p.buffer.Release()
}

func (s *Session) freeDropped() {
	s.staging.pinned = slices.DeleteFunc(s.staging.pinned, func(p *Pinned) bool {
		dropped := p.dropped.Load()
		if dropped {
			p.free()
		}
		return dropped
	})
}

func (p *Pinned) holds(host []byte) bool {
	offset := uintptr(unsafe.Pointer(&host[0])) - uintptr(unsafe.Pointer(&p.Bytes[0]))
	return offset < uintptr(len(p.Bytes))
}

func (s *Session) stagesSize(size int) bool {
	return size >= leastStaged && !s.staging.inUse && s.CanPin() && !s.isGated()
}

func (s *Session) stages(host []byte) bool {
	return s.stagesSize(len(host)) && !slices.ContainsFunc(s.staging.pinned, func(p *Pinned) bool { return p.holds(host) })
}

// smallRead is the most bytes that readSmall takes.
const smallRead = 4096

// readSmall passes a few bytes through pinned memory. A GPU's driver needs a thread of its own to finish a read
// into other memory, and waking that takes longer than most kernels.
func (s *Session) readSmall(buffer *opencl.Buffer, offset int, host []byte) (err error) {
	st := &s.staging
	if st.small == nil {
		if st.small, err = s.Pin(smallRead); err != nil {
			return err
		}
	}
	if err = queued(s.Queue.Read(s.Host.context(), buffer, offset, st.small.Bytes[:len(host)])); err == nil {
		copy(host, st.small.Bytes)
	}
	return err
}

// withSlots lends use the memory of all the slots, when the queue is empty.
func (s *Session) withSlots(use func(slots []byte) error) (err error) {
	st := &s.staging
	if st.slots == nil {
		if st.slots, err = s.Pin(slotSize * slotCount); err != nil {
			return err
		}
	}
	if err := s.Finish(); err != nil {
		return err
	}
	st.inUse = true
	defer func() { st.inUse = false }()
	return use(st.slots.Bytes)
}

func (s *Session) stage(buffer *opencl.Buffer, offset int, host []byte, way direction) error {
	ctx := s.Host.context()
	// Nothing else is queued, so each wait is short and need not be interrupted.
	brief := context.WithoutCancel(ctx)
	var taken atomic.Int64
	work := func(slot []byte) (err error) {
		for ; err == nil; err = cmp.Or(err, ctx.Err()) {
			start := int(taken.Add(slotSize)) - slotSize
			if start >= len(host) {
				break
			}
			piece := host[start:min(start+slotSize, len(host))]
			if way == upload {
				err = queued(s.Queue.Write(brief, buffer, offset+start, slot[:copy(slot, piece)]))
			} else if err = queued(s.Queue.Read(brief, buffer, offset+start, slot[:len(piece)])); err == nil {
				copy(piece, slot)
			}
		}
		return err
	}
	return s.withSlots(func(slots []byte) error {
		failures := make([]error, min(slotCount, len(host)/slotSize, max(2, runtime.GOMAXPROCS(0))))
		var group sync.WaitGroup
		for i := range failures {
			group.Go(func() { failures[i] = work(slots[i*slotSize:][:slotSize]) })
		}
		group.Wait()
		return cmp.Or(failures...)
	})
}
