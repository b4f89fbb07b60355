package device

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// A Recording is commands that were checked once, and can be queued again and again.
//
// While one is made, launches, copies, fills and uploads are added to it in place of being queued. Each launch gets
// its own clone of the kernel, so a replay sets no arguments. The recording keeps the buffers that it uses out of the
// pool, since a temporary that the work has freed is used again by each replay.
type Recording struct {
	host  *Host
	steps []step
	calls []*Call // for observers

	bornAfter int                     // Memory that is younger was made by the work.
	uses      map[*memory]bool        // the memory of every command
	putOff    map[*opencl.Buffer]bool // the roots that a command that was put off has used
	ranNow    int                     // how many commands were queued at once too
}

// A step is launches in a row on one device, or any other command.
type step struct {
	session  *Session
	launches []opencl.KernelLaunch
	other    func() error
}

var errReadWhileRecording = misuse("an array cannot be read while launches are recorded, since they have not run; " +
	"read it after a replay")

// Record calls work, and gives the commands that it would have queued.
func (h *Host) Record(work func() error) (*Recording, error) {
	if h.recording != nil {
		return nil, misuse("launches are being recorded already; make the inner recording first, and replay it here")
	}
	r := &Recording{host: h, bornAfter: h.born, uses: map[*memory]bool{}, putOff: map[*opencl.Buffer]bool{}}
	h.recording = r
	stop := h.Runtime.Timeline()
	err := work()
	commands := stop()
	h.recording = nil
	if err != nil {
		return nil, err
	}
	if len(commands) > r.ranNow {
		return nil, misuse("a command of the raw API cannot be recorded, and has run at once; use kernels and arrays")
	}
	maps.DeleteFunc(r.uses, func(m *memory, _ bool) bool { return m.freed && m.born > r.bornAfter })
	return r, nil
}

// IsRecording reports whether commands are being recorded.
func (h *Host) IsRecording() bool { return h.recording != nil }

// Enqueue calls queue, which queues one command on the arrays, or records that call.
func (h *Host) Enqueue(queue func() error, arrays ...*Array) error {
	r := h.recording
	if r == nil {
		return queue()
	}
	r.steps = append(r.steps, step{other: queue})
	if r.use(arrays) {
		return queue()
	}
	return nil
}

// use notes the arrays of a command, and reports whether that should also run now. It does if it works only on arrays
// that the work has made, and that wait for no earlier command. So those have contents, also if they outlive the work.
func (r *Recording) use(arrays []*Array) (runsNow bool) {
	runsNow = len(arrays) > 0
	for _, a := range arrays {
		runsNow = runsNow && a != nil && a.memory.born > r.bornAfter && !r.putOff[a.memory.root]
	}
	for _, a := range arrays {
		if a == nil {
			continue
		}
		a.memory.shared, r.uses[a.memory] = true, true
		if root := a.memory.root; root != nil && !runsNow {
			r.putOff[root] = true
		}
	}
	if runsNow {
		r.ranNow++
	}
	return runsNow
}

// addLaunch records k with the arguments that it has now, and reports whether it should also run now.
func (r *Recording) addLaunch(k *Kernel, launched Range, args []Arg) (runsNow bool, err error) {
	clone, err := k.Object.Clone()
	if err != nil {
		return false, err
	}
	if last := len(r.steps) - 1; last < 0 || r.steps[last].session != k.Session() {
		r.steps = append(r.steps, step{session: k.Session()})
	}
	call := newCall(k, launched, args)
	last := &r.steps[len(r.steps)-1]
	last.launches = append(last.launches, opencl.KernelLaunch{Kernel: clone, Range: call.Range})
	r.calls = append(r.calls, call)
	var arrays []*Array
	for _, arg := range args {
		if arg.Array != nil || arg.Object != nil {
			arrays = append(arrays, arg.Array) // An object of the raw API counts as an array from before.
		}
	}
	return r.use(arrays), nil
}

// Launches is the number of launches in one replay.
func (r *Recording) Launches() int { return len(r.calls) }

// Replay queues the commands so many times over.
func (r *Recording) Replay(times int) error {
	h := r.host
	if outer := h.recording; outer != nil {
		outer.steps = append(outer.steps, step{other: func() error { return r.Replay(times) }})
		outer.calls = append(outer.calls, r.calls...)
		for m := range r.uses {
			outer.uses[m] = true
			if m.root != nil {
				outer.putOff[m.root] = true
			}
		}
		return nil
	}
	for m := range r.uses {
		if m.freed {
			return misuse("an array that the recorded launches use was freed; record them again")
		}
	}
	if times > 0 && h.isWatched() {
		for _, call := range r.calls {
			if err := h.announce(call); err != nil {
				return err
			}
		}
	}
	err := r.queue(times)
	if errors.Is(err, opencl.ErrLost) {
		return Misusef("%w; write the arrays again, or make new ones and record the launches again", err)
	}
	return err
}

func (r *Recording) queue(times int) error {
	ctx := r.host.context()
	if len(r.steps) == 1 && r.steps[0].other == nil {
		return r.steps[0].session.Queue.Repeat(ctx, r.steps[0].launches, times)
	}
	for round := 0; round < times && len(r.steps) > 0; round++ {
		for _, s := range r.steps {
			if err := s.queue(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s step) queue(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.other != nil {
		return s.other()
	}
	return s.session.Queue.Repeat(ctx, s.launches, 1)
}

// newCall copies what the caller of a launch may use again.
func newCall(k *Kernel, r Range, args []Arg) *Call {
	call := &Call{Kernel: k, Args: slices.Clone(args)}
	call.Range = Range{Global: slices.Clone(r.Global), Local: slices.Clone(r.Local), Offset: slices.Clone(r.Offset)}
	for i := range call.Args {
		call.Args[i].Value = slices.Clone(args[i].Value)
	}
	return call
}
