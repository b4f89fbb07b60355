package cl

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// shared is the memory that an interpreter's scripts and the driver have lent each other.
type shared struct {
	in    *interp.Interp
	views []*view

	mutex sync.Mutex
	// backing is the host memory of the objects made with CL_MEM_USE_HOST_PTR. They end on any goroutine.
	backing map[*interp.Memory]struct{}
}

// A view is the driver's memory as a script has it: a mapping, or a block of fine-grained SVM.
type view struct {
	pointer    value
	data       []byte
	object     opencl.Object
	mapping    *opencl.Mapping
	invalidate func(why string)
	users      []*user
}

// A user is a transfer that has a view as its host memory, or without a queue an object that is made over it.
type user struct {
	queue *opencl.Queue
	event *opencl.Event
	ended chan struct{}
}

func (u *user) hasEnded() bool {
	select {
	case <-u.ended:
		return true
	default:
		return false
	}
}

func sharedOf(in *interp.Interp) *shared {
	return interp.Local(in, func(in *interp.Interp) *shared {
		s := &shared{in: in, backing: map[*interp.Memory]struct{}{}}
		in.OnClose(func() error {
			for _, v := range s.views {
				v.invalidate("unmapped when its interpreter was closed")
			}
			return nil
		})
		return s
	})
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

func contains(data []byte, address uintptr) bool { return address-addressOf(data) < uintptr(len(data)) }

// expose gives the script a pointer to the driver's memory.
func (s *shared) expose(data []byte, object opencl.Object, mapping *opencl.Mapping) value {
	v := &view{data: data, object: object, mapping: mapping}
	v.pointer, v.invalidate = s.in.Foreign(data, interp.CType{}, nil)
	s.views = append(s.views, v)
	return v.pointer
}

// lend keeps host memory valid, and a view that it lies in open for u, until the returned function is called.
func (s *shared) lend(memory interp.Memory, u *user) (end func()) {
	release := memory.Hold()
	for _, v := range s.views {
		if contains(v.data, addressOf(memory.Bytes)) {
			if u.ended == nil {
				u.ended = make(chan struct{})
			}
			v.users = append(slices.DeleteFunc(v.users, (*user).hasEnded), u)
		}
	}
	return func() {
		release()
		if u.ended != nil {
			close(u.ended)
		}
	}
}

// quiesce waits for the transfers that use v, but for those that come before the next command of q anyway,
// or that are in its wait list.
func (v *view) quiesce(ctx context.Context, q *opencl.Queue, waits ...*opencl.Event) error {
	for _, u := range v.users {
		if u.event != nil && slices.Contains(waits, u.event) {
			continue
		}
		if u.hasEnded() || u.queue == q && q != nil && q.Flags()&opencl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
			continue
		} else if u.queue == nil {
			return failure(opencl.INVALID_OPERATION, "an object made with CL_MEM_USE_HOST_PTR still uses this memory; release it first")
		}
		_ = u.queue.Flush() // a queue that is released has been flushed
		select {
		case <-u.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// withdraw takes a view from the script.
func (s *shared) withdraw(v *view, how string) {
	s.views = slices.DeleteFunc(s.views, func(other *view) bool { return other == v })
	if site := s.in.Site(); site.IsValid() {
		how += " at " + site.String()
	}
	v.invalidate(how)
}

// unmap ends the mapping of object that the pointer at i starts. With no object, any mapping will do.
func (c *call) unmap(q *opencl.Queue, object opencl.Object, i int, waits []*opencl.Event) value {
	s, address := sharedOf(c.in), addressOf(c.memory(i, reading).Bytes)
	var found *view
	for _, v := range s.views {
		// Two mappings can have one address.
		if v.mapping != nil && addressOf(v.data) == address && (object == nil || v.object == object) && (found == nil || v.pointer == c.args[i]) {
			found = v
		}
	}
	if found == nil {
		check(failure(opencl.INVALID_VALUE, "the pointer is not one that mapping this memory gave"))
	}
	check(found.quiesce(c.in.Context(), q, waits...))
	e, err := q.EnqueueUnmap(found.mapping, waits...)
	if found.mapping.Unmapped() {
		s.withdraw(found, "unmapped")
	}
	return made(e, err)
}

// mapped gives the event and the pointer of a new mapping, after waiting if blocking.
func (c *call) mapped(blocking bool, m *opencl.Mapping, e *opencl.Event, err error) (event, pointer value) {
	check(err)
	if blocking {
		c.waited(e.Wait(c.in.Context()))
	}
	return wrap(e), sharedOf(c.in).expose(m.Bytes(), m.Object(), m)
}

// transfer enqueues a command that uses host memory, which stays valid until the command ends.
func (c *call) transfer(q *opencl.Queue, blocking bool, memory interp.Memory, enqueue func(host []byte) (*opencl.Event, error)) value {
	u := &user{queue: q}
	end := sharedOf(c.in).lend(memory, u)
	var e *opencl.Event
	defer func() {
		if e == nil {
			end()
		} else {
			e.AfterUse(end)
		}
	}()
	e, err := enqueue(memory.Bytes)
	u.event = e
	if check(err); blocking {
		c.waited(e.Wait(c.in.Context()))
	}
	return wrap(e)
}

// overHost makes a memory object from the host memory at i, which may be NULL.
func overHost[T opencl.Mem](c *call, flags opencl.MemFlags, i int, create func(host []byte) (T, error)) value {
	if !c.given(i) {
		return made(create(nil))
	}
	s, inPlace := sharedOf(c.in), flags&opencl.MEM_USE_HOST_PTR != 0
	memory := c.memory(i, access(inPlace))
	object := must(create(memory.Bytes))
	if !inPlace {
		return wrap(object)
	}
	end := s.lend(memory, &user{})
	s.mutex.Lock()
	s.backing[&memory] = struct{}{}
	s.mutex.Unlock()
	object.AfterUse(func() {
		s.mutex.Lock()
		delete(s.backing, &memory)
		s.mutex.Unlock()
		end()
	})
	return wrap(object)
}

// hostPointer is the script's pointer for an address in memory that backs an object, or #f.
func (s *shared) hostPointer(address uintptr) value {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for memory := range s.backing {
		if !contains(memory.Bytes, address) {
			continue
		}
		data := memory.Bytes[address-addressOf(memory.Bytes):]
		for _, v := range s.views {
			if contains(v.data, address) && len(v.users) > 0 {
				return v.pointer // a pointer of its own would outlive the view
			}
		}
		pointer, _ := s.in.Foreign(data, interp.CType{}, memory.Hold())
		return pointer
	}
	return interp.False
}
