package device

import (
	"context"
	"slices"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/hidden"
)

// This file lets several users work on one Host, and lends arrays from one Host to another.

// hostsMutex guards the Host that each runtime carries.
var hostsMutex sync.Mutex

// HostOf gives the one Host of a runtime, which an interpreter and the Go program around it share.
// Any goroutine may call it.
func HostOf(rt *opencl.Runtime) *Host {
	hostsMutex.Lock()
	defer hostsMutex.Unlock()
	h, found := hidden.Get(rt).(*Host)
	if !found {
		h = NewHost(rt, context.Background)
		hidden.Set(rt, h)
	}
	return h
}

// Follow has waits outside [Host.Do] end when the context that ctx gives at the time does.
func (h *Host) Follow(ctx func() context.Context) { h.context = ctx }

// Do calls work once no other call of Do is at work, with waits that end when ctx does. Goroutines that use a Host only
// through Do can therefore share it. An interpreter does not, since its builtins call back into its host.
func (h *Host) Do(ctx context.Context, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case h.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	outer := h.context
	h.context = func() context.Context { return ctx }
	defer func() {
		h.context = outer
		<-h.turn
	}()
	return work()
}

// A Loan is an array on its way to another Host.
type Loan struct {
	array  *Array
	buffer *opencl.Buffer // nil if the array has no memory
	queue  *opencl.Queue
}

// Lend prepares a for [Host.Borrow]. Its buffer is then never given to another array, and its queue is never replaced.
// It takes the turn of a's Host.
func (a *Array) Lend(ctx context.Context) (loan Loan, err error) {
	s := a.Session()
	err = s.Host.Do(ctx, func() error {
		if err := a.usable(); err != nil {
			return err
		}
		if err := s.Host.Profile(); err != nil {
			return err
		}
		a.memory.shared = true
		loan = Loan{a, a.memory.buffer, s.Queue}
		return nil
	})
	return loan, err
}

// Borrow gives an array of h over the same memory as one of another Host. From then on both work in the lender's queue
// on that device, which keeps their commands in order. Each has its own references, so either may close first.
func (h *Host) Borrow(loan Loan) (*Array, error) {
	queue, err := share(h.Runtime, loan.queue)
	if err != nil {
		return nil, err
	}
	if s := h.sessions[queue.Device()]; s != nil && s.Queue != queue {
		return nil, misuse("the array is of another runtime, and %s is in use here with another queue; "+
			"pass the array before the device's first use, or make it in this runtime", s.Name)
	}
	if err := h.Use(queue); err != nil {
		return nil, err
	}
	lent := loan.array
	if loan.buffer == nil {
		return h.sessions[queue.Device()].Alloc(lent.Type, lent.Shape)
	}
	buffer, err := share(h.Runtime, loan.buffer)
	if err != nil {
		return nil, err
	}
	a, err := h.Wrap(buffer, lent.Type, dtype.Shape{0})
	if err != nil {
		return nil, err
	}
	a.Shape, a.offset, a.strides = lent.Shape, lent.offset, slices.Clone(lent.strides)
	return a, nil
}
