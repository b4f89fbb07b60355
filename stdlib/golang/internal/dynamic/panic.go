package dynamic

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// An Error is a panic that Go's runtime would have raised. It is a [runtime.Error].
type Error string

func (e Error) Error() string { return string(e) }

// RuntimeError marks e as a [runtime.Error].
func (Error) RuntimeError() {}

// NilDereference panics as the use of a nil pointer does.
func NilDereference() {
	panic(Error("runtime error: invalid memory address or nil pointer dereference"))
}

// Defers are the deferred calls of one call of a script's function.
type Defers struct {
	calls    []func()
	panicked *Panic
}

// A Panic is a panic that a deferred function may recover.
type Panic struct {
	value     any
	recovered bool
}

// Unwind makes the deferred calls. caught is the panic that ended the function's body, or nil.
func (d *Defers) Unwind(caught any) {
	if caught != nil {
		d.panicked = &Panic{value: caught}
	}
	d.unwind()
}

// Push defers a call.
func (d *Defers) Push(call func()) { d.calls = append(d.calls, call) }

// unwind makes the last call that remains. It defers itself for the next, and so sees a panic of this one.
func (d *Defers) unwind() {
	if caught := recover(); caught != nil {
		d.panicked = &Panic{value: caught}
	}
	isPanicking := d.panicked != nil && !d.panicked.recovered
	if len(d.calls) == 0 {
		if isPanicking {
			panic(d.panicked.value)
		}
		return
	}
	last := len(d.calls) - 1
	call := d.calls[last]
	d.calls = d.calls[:last]
	defer d.unwind()
	if isPanicking {
		offers.Store(goroutine(), d.panicked)
		offerCount.Add(1)
		defer ClaimPanic() // if call is compiled code, no function of the script has done so
	}
	call()
}

// Only the function that a deferred call enters first may recover. It may be any function value, so the panic cannot
// be its argument. The panic is instead on offer to the goroutine, until the next function that begins there claims it.
var (
	offers     sync.Map
	offerCount atomic.Int32
)

// ClaimPanic is called as each function of a script begins. It gives the panic that the function may recover, or nil.
func ClaimPanic() *Panic {
	if offerCount.Load() == 0 {
		return nil
	}
	offer, found := offers.LoadAndDelete(goroutine())
	if !found {
		return nil
	}
	offerCount.Add(-1)
	return offer.(*Panic)
}

// goroutine names the calling goroutine by the start of its stack trace, as in "goroutine 7 ".
func goroutine() string {
	var trace [40]byte
	name, _, _ := strings.Cut(string(trace[:runtime.Stack(trace[:], false)]), "[")
	return name
}

// Recover is the builtin recover, in a function that claimed p.
func (p *Panic) Recover() any {
	if p == nil || p.recovered {
		return nil
	}
	p.recovered = true
	return p.value
}
