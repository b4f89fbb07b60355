package vm

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"weak"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A worker is a goroutine on which coroutines run.
type worker struct {
	jobs    chan func() (value.Value, error)
	wake    chan bool // tells a parked worker whether to go on
	stopped chan outcome
}

// An outcome is how a worker gave the machine back.
type outcome struct {
	result value.Value
	err    error
	parked bool
	// exited is set if the goroutine has ended, and panic if that was the reason.
	exited bool
	panic  string
}

func (w *worker) serve() {
	defer func() {
		end := outcome{err: exn.Plain(exn.Fail, "the generator's goroutine was ended"), exited: true}
		if caught := recover(); caught != nil {
			end.panic = fmt.Sprintf("%v\n%s", caught, debug.Stack())
		}
		w.stopped <- end
	}()
	for job := range w.jobs {
		result, err := job()
		w.stopped <- outcome{result: result, err: err}
	}
}

// pause gives the machine back, and waits to be woken. It is called on w's goroutine.
func (w *worker) pause() {
	w.stopped <- outcome{parked: true}
	if !<-w.wake {
		runtime.Goexit()
	}
}

// workers are the goroutines of a machine's coroutines.
type workers struct {
	idle   []*worker // kept until the run ends
	parked map[*routine]parking
	// sweepAt is how many must be parked before the next search for abandoned ones.
	sweepAt int
}

// A parking notes a coroutine that keeps its worker.
type parking struct {
	handle  weak.Pointer[Coroutine]
	cleanup runtime.Cleanup
}

func (all *workers) take() *worker {
	if last := len(all.idle) - 1; last >= 0 {
		w := all.idle[last]
		all.idle = all.idle[:last]
		return w
	}
	w := &worker{make(chan func() (value.Value, error), 1), make(chan bool, 1), make(chan outcome, 1)}
	go w.serve()
	return w
}

func (all *workers) release(w *worker, end outcome) {
	const mostIdle = 16 // enough for generators that feed one another
	switch {
	case end.exited:
	case len(all.idle) < mostIdle:
		all.idle = append(all.idle, w)
	default:
		close(w.jobs)
	}
}

func (all *workers) dismissIdle() {
	for _, w := range all.idle {
		close(w.jobs)
	}
	all.idle = nil
}

// park notes that c keeps its worker, which is to be ended when c has been collected.
func (all *workers) park(c *Coroutine) {
	if len(all.parked) >= all.sweepAt {
		all.sweep()
	}
	abandon := func(r *routine) {
		r.machine.Post(func() error {
			r.machine.workers.end(r)
			return nil
		})
	}
	all.parked[c.routine] = parking{weak.Make(c), runtime.AddCleanup(c, abandon, c.routine)}
}

// sweep ends the workers of abandoned coroutines now. The collector takes every goroutine for live data, so left to
// itself it would wait longer and longer while they pile up.
func (all *workers) sweep() {
	const (
		fewWorkers = 1000
		stackSize  = 8 << 10
	)
	if all.parked == nil {
		all.parked, all.sweepAt = map[*routine]parking{}, fewWorkers
		return
	}
	runtime.GC()
	for r, p := range all.parked {
		if p.handle.Value() == nil {
			all.end(r)
		}
	}
	// A collection takes time in proportion to the heap, so a large heap must see fewer of them.
	all.sweepAt = max(fewWorkers, 2*len(all.parked), int(heapSize()/stackSize))
}

func (all *workers) unpark(r *routine) {
	if p, isParked := all.parked[r]; isParked {
		p.cleanup.Stop()
		delete(all.parked, r)
	}
}

// end ends r's worker, if that is still parked. No Lisp runs: r left its dynamic-winds when it paused.
func (all *workers) end(r *routine) {
	if _, isParked := all.parked[r]; !isParked {
		return
	}
	all.unpark(r)
	r.enter() // for whatever the builtins in r have deferred
	r.worker.wake <- false
	<-r.worker.stopped
	r.leave()
}

func (all *workers) close() {
	for r := range all.parked {
		all.end(r)
	}
	all.dismissIdle()
}
