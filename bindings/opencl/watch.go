package opencl

import (
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// watcher follows commands and objects that something waits for. It polls, because drivers skip the
// callbacks of failed commands, and because a blocked call for each would take a thread for each.
type watcher struct {
	pending        []*pending
	dying          map[uint64]*record
	errorCallbacks map[uint64]func(string)
	tokens         uint64
	wake           chan struct{} // non-nil while the watching goroutine runs

	afterUnlock []func()
	dispatch    func(func())
	callbacks   []func()
	delivering  bool
}

// pending is what happens when a command reaches a status.
type pending struct {
	event  *Event
	status ExecStatus
	// ordered is set if this was added with its command, and so ends no sooner than those before it in its queue.
	ordered bool
	then    func(ExecStatus) // runs with the runtime locked
}

// statusLost ends the commands of a driver that has ended.
const statusLost = ExecStatus(DEVICE_NOT_AVAILABLE)

// SetDispatcher decides where callbacks run. By default they run in order on a goroutine of the Runtime's.
// An interpreter passes a function that queues them for its own goroutine: a callback that is due when a
// wait returns has been passed to dispatch by then. Dispatch must neither block nor use the Runtime.
func (rt *Runtime) SetDispatcher(dispatch func(callback func())) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.dispatch = dispatch
}

func (rt *Runtime) post(callback func()) {
	if rt.dispatch != nil {
		rt.dispatch(callback)
		return
	}
	if rt.callbacks = append(rt.callbacks, callback); !rt.delivering {
		rt.delivering = true
		go rt.deliver()
	}
}

func (rt *Runtime) deliver() {
	for {
		rt.mu.Lock()
		due := rt.callbacks
		rt.callbacks, rt.delivering = nil, len(due) > 0
		rt.mu.Unlock()
		if len(due) == 0 {
			return
		}
		for _, callback := range due {
			callback()
		}
	}
}

func (rt *Runtime) unlock() {
	due := rt.afterUnlock
	if due != nil {
		rt.afterUnlock = nil
	}
	rt.mu.Unlock()
	for _, f := range due {
		f()
	}
}

func (rt *Runtime) follow(p *pending) {
	p.event.holds++
	rt.pending = append(rt.pending, p)
	rt.watch()
}

func (rt *Runtime) idle() bool { return len(rt.pending) == 0 && len(rt.dying) == 0 }

const (
	firstPoll = time.Millisecond
	lastPoll  = 16 * time.Millisecond
)

func (rt *Runtime) watch() {
	if rt.wake != nil {
		return
	}
	wake := make(chan struct{}, 1)
	rt.wake = wake
	go func() {
		for pause, done := firstPoll, false; !done; pause = min(2*pause, lastPoll) {
			select {
			case <-time.After(pause):
			case <-wake:
			}
			rt.mu.Lock()
			if rt.settle(); rt.idle() {
				rt.wake, done = nil, true
			}
			rt.unlock()
		}
	}()
}

// settle acts on what has happened since it last ran.
func (rt *Runtime) settle() {
	all := rt.pending
	rt.pending = nil
	// A callback must see what the commands before its event have delivered. So its event is polled before theirs are,
	// and it is made after they have been dealt with.
	var commands, reached, kept []*pending
	for _, p := range all {
		switch {
		case p.ordered:
			commands = append(commands, p)
		case p.event.poll() <= p.status:
			reached = append(reached, p)
		default:
			kept = append(kept, p)
		}
	}
	blocked := map[*Queue]bool{}
	for _, p := range commands {
		q := p.event.queue
		if !blocked[q] && p.event.poll() <= p.status {
			rt.conclude(p)
			continue
		}
		kept = append(kept, p)
		blocked[q] = q.flags&QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
	}
	for _, p := range reached {
		rt.conclude(p)
	}
	rt.pending = append(kept, rt.pending...)
	if len(rt.dying) > 0 || rt.closed {
		rt.flushDropped() // an event can keep its command's buffers
	}
	rt.takeNotices()
	if rt.closed && rt.idle() {
		select {
		case rt.wake <- struct{}{}:
		default:
		}
	}
}

func (rt *Runtime) conclude(p *pending) {
	p.then(p.event.status)
	rt.letGo(p.event.record)
}

// failPending ends all that waited for a driver that has ended.
func (rt *Runtime) failPending() {
	for token, r := range rt.dying {
		delete(rt.dying, token)
		rt.destroyed(r)
	}
	rt.settle()
}

func (rt *Runtime) newToken() uint64 {
	rt.tokens++
	return rt.tokens
}

// watchDestruction asks the driver to say when it destroys r, if anything waits for that.
func (rt *Runtime) watchDestruction(r *record) bool {
	fn := driver.SetMemObjectDestructorCallback
	if r.kind == KindContext {
		fn = driver.SetContextDestructorCallback
	} else if kinds[r.kind].release != driver.ReleaseMemObject {
		return false
	}
	if r.loan == nil && r.onDestroy == nil && !r.collected || r.version < Version(fn.Since()) {
		return false
	}
	token := rt.newToken()
	if !rt.tell(fn, driver.Object(r.id), driver.Arg{Kind: driver.KindOnDestruct}, driver.Arg{Kind: driver.KindToken, Word: token}) {
		return false
	}
	if rt.dying == nil {
		rt.dying = map[uint64]*record{}
	}
	rt.dying[token] = r
	rt.watch()
	return true
}

// takeNotices handles the driver's callbacks, and reports whether one was about an error.
func (rt *Runtime) takeNotices() (complained bool) {
	if rt.driver == nil || len(rt.dying)+len(rt.errorCallbacks) == 0 {
		return false
	}
	for _, notice := range rt.driver.Notices() {
		if r := rt.dying[notice.Token]; r != nil {
			delete(rt.dying, notice.Token)
			rt.destroyed(r)
		} else if f := rt.errorCallbacks[notice.Token]; f != nil {
			complained = true
			rt.post(func() { f(notice.Text) })
		}
	}
	return complained
}

// tellContext passes on the error of a call, unless the driver has done so itself.
func (rt *Runtime) tellContext(ctx *Context, err error) {
	if !rt.takeNotices() {
		rt.post(func() { ctx.onError(err.Error()) })
	}
}
