package device

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// A GPU moves pinned memory several times as fast as ordinary memory. So large transfers pass through a few pinned
// slots, which threads fill or empty while the device works on the others.
const (
	slotSize    = 8 << 20
	slotCount   = 3
	leastStaged = 4 << 20
	leastShare  = 1 << 20 // of a copy, for one thread
)

type staging struct {
	memory *Pinned
	busy   [slotCount]*opencl.Event
	pinned []*Pinned // all that the session has, this included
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

func (s *Session) stagesSize(size int) bool { return size >= leastStaged && s.CanPin() }

func (s *Session) stages(host []byte) bool {
	return s.stagesSize(len(host)) && !slices.ContainsFunc(s.staging.pinned, func(p *Pinned) bool { return p.holds(host) })
}

// slot is the memory for the piece of a transfer that starts at done, once the device has finished with it.
func (s *Session) slot(done, size int) (memory []byte, busy **opencl.Event, err error) {
	st, i := &s.staging, done/slotSize%slotCount
	if st.memory == nil {
		if st.memory, err = s.Pin(slotSize * slotCount); err != nil {
			return nil, nil, err
		}
	}
	if event := st.busy[i]; event != nil {
		if err = event.Wait(s.Host.context()); s.Host.context().Err() == nil {
			st.busy[i], err = nil, queued(event, err)
		}
	}
	if err == nil {
		err = s.Host.context().Err()
	}
	return st.memory.Bytes[i*slotSize:][:min(slotSize, size-done)], &st.busy[i], err
}

func (s *Session) stage(a *Array, offset int, host []byte, way direction) error {
	if way == download {
		return s.stageOut(a, offset, host)
	}
	return s.stageIn(a, offset, len(host), func(slot []byte, done int) error {
		copyInParallel(slot, host[done:])
		return nil
	})
}

func (s *Session) stageIn(a *Array, offset, size int, fill func(slot []byte, done int) error) error {
	for done := 0; done < size; done += slotSize {
		slot, busy, err := s.slot(done, size)
		if err == nil {
			err = fill(slot, done)
		}
		if err == nil {
			*busy, err = s.Queue.EnqueueWrite(a.memory.buffer, offset+done, slot)
		}
		if err == nil {
			err = s.Flush()
		}
		if err != nil {
			return err
		}
	}
	return s.Finish()
}

func (s *Session) stageOut(a *Array, offset int, host []byte) error {
	const ahead = (slotCount - 1) * slotSize
	for asked := 0; asked < len(host)+ahead; asked += slotSize {
		if asked < len(host) {
			slot, busy, err := s.slot(asked, len(host))
			if err == nil {
				*busy, err = s.Queue.EnqueueRead(a.memory.buffer, offset+asked, slot)
			}
			if err == nil {
				err = s.Flush()
			}
			if err != nil {
				return err
			}
		}
		if done := asked - ahead; done >= 0 {
			slot, _, err := s.slot(done, len(host))
			if err != nil {
				return err
			}
			copyInParallel(host[done:][:len(slot)], slot)
		}
	}
	return nil
}

// copyInParallel fills dst. One thread copies at a fraction of the rate of a GPU's bus.
func copyInParallel(dst, src []byte) {
	share := max(leastShare, len(dst)/runtime.GOMAXPROCS(0)+1)
	var group sync.WaitGroup
	for start := share; start < len(dst); start += share {
		group.Go(func() { copy(dst[start:min(start+share, len(dst))], src[start:]) })
	}
	copy(dst[:min(share, len(dst))], src)
	group.Wait()
}
