package opencl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// call is one operation in progress, which has the runtime locked. Its first error sticks and turns its
// later steps into nothing, so an operation reads as a list of checks and calls.
type call struct {
	rt       *Runtime
	driver   driver.Driver
	fn       driver.Func
	platform *Platform
	context  *Context // the one that all objects in the call must share
	used     []*handle
	loans    []driver.Loan
	marked   []*Event        // by markGates
	programs []driver.Handle // made for this call alone
	err      error
}

func (rt *Runtime) begin(fn driver.Func) *call {
	rt.mu.Lock()
	c := rt.spare
	if rt.spare = nil; c == nil {
		c = &call{rt: rt}
	}
	c.fn, c.driver = fn, rt.driver
	switch {
	case rt.closed:
		c.failWith(INVALID_OPERATION, ErrReleased, "the runtime is closed, and its objects are released")
	case rt.unreported != nil:
		c.crashed(rt.unreported)
	case rt.driver == nil:
		c.start()
	}
	return c
}

// begin starts an operation on h.
func (h *handle) begin(fn driver.Func) *call {
	c := h.rt.begin(fn)
	c.platform, c.context = h.platform, h.context
	if c.check("", h); h.platform.version < Version(fn.Since()) {
		c.needs(Version(fn.Since()), "this call")
	}
	return c
}

func (c *call) end() {
	rt := c.rt
	for _, l := range c.loans {
		takeBack(l)
	}
	for _, id := range c.programs {
		if c.driver == rt.driver {
			rt.tell(driver.ReleaseProgram, driver.Object(id))
		}
	}
	if c.err != nil && c.context != nil && c.context.onError != nil {
		rt.tellContext(c.context, c.err)
	}
	if c.marked != nil {
		if c.err != nil {
			rt.unmarkGates(c.marked)
		}
		c.marked = nil
	}
	clear(c.used)
	c.used, c.loans, c.programs, c.err, c.platform, c.context = c.used[:0], nil, nil, nil, nil, nil
	rt.spare = c
	rt.unlock()
}

func (c *call) fail(status Status, format string, args ...any) {
	c.failWith(status, nil, format, args...)
}

func (c *call) failWith(status Status, cause error, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Op: c.fn.String(), Status: status, Detail: fmt.Sprintf(format, args...), Cause: cause}
	}
}

// refused returns the status with which the call has failed.
func (c *call) refused() Status {
	if e, ok := c.err.(*Error); ok && e.Cause == nil { //nolint:errorlint // the call's own error is never wrapped
		return e.Status
	}
	return SUCCESS
}

// explain replaces the detail of a refusal.
func (c *call) explain(format string, args ...any) {
	if status := c.refused(); status != SUCCESS {
		c.err = nil
		c.fail(status, format, args...)
	}
}

// forgive forgets a refusal, and reports whether there was one.
func (c *call) forgive() bool {
	refused := c.refused() != SUCCESS
	if refused {
		c.err = nil
	}
	return refused
}

func (c *call) needs(version Version, what string) {
	if c.platform.version < version {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "%s needs OpenCL %v, and the platform %q has %v",
			what, version, c.platform.name, c.platform.version)
	}
}

func isNil(object Object) bool { return object == nil || reflect.ValueOf(object).IsNil() }

// use checks an object that was given for the named argument, and passes it.
func (c *call) use(name string, object Object) driver.Arg {
	if isNil(object) {
		c.fail(INVALID_VALUE, "%s is nil", name)
		return driver.Arg{}
	}
	return c.check(name, object.base())
}

func (c *call) check(name string, h *handle) driver.Arg {
	switch {
	case c.err != nil:
	case h.rt != c.rt:
		c.fail(kinds[h.kind].invalid, "%s belongs to another runtime; adopt it first", subject(name, h))
	case h.refs == 0:
		c.err = h.releasedError(c.fn, name)
	case h.context != c.context && h.context != nil && c.context != nil:
		c.fail(INVALID_CONTEXT, "%s belongs to another context", subject(name, h))
	case h.platform != c.platform && c.platform != nil:
		c.fail(kinds[h.kind].invalid, "%s belongs to another platform", subject(name, h))
	default:
		c.used = append(c.used, h)
		return c.current(h)
	}
	return driver.Arg{}
}

func subject(name string, h *handle) string {
	if name == "" {
		return h.describe(false)
	}
	return name + ", " + h.describe(false) + ","
}

// current passes h, after making it again if its driver has ended.
func (c *call) current(h *handle) driver.Arg {
	if h.generation != c.rt.generation && c.err == nil {
		if id := h.self.remake(c); c.err == nil {
			h.id, h.generation = id, c.rt.generation
			c.rt.byID[id] = h.record
		}
	}
	return h.arg()
}

// list passes objects as a count and an array.
func list[T Object](c *call, name string, objects []T) (count, array driver.Arg) {
	ids := make([]driver.Handle, len(objects))
	for i, object := range objects {
		ids[i] = driver.Handle(c.use(name, object).Word)
	}
	return driver.Word(len(ids)), driver.Objects(ids)
}

// do makes the operation's own call.
func (c *call) do(args ...driver.Arg) driver.Handle { return c.doAs(c.fn, args...) }

// doAs is do through another function that has the same effect.
func (c *call) doAs(fn driver.Func, args ...driver.Arg) driver.Handle {
	return c.perform(fn, args, func() (driver.Result, error) { return c.driver.Call(fn, args) })
}

// doSlow is do for a call that may block, during which other goroutines can use the runtime.
func (c *call) doSlow(args ...driver.Arg) driver.Handle {
	return c.perform(c.fn, args, func() (driver.Result, error) { return c.unlocked(args) })
}

func (c *call) unlocked(args []driver.Arg) (driver.Result, error) {
	held := c.holdUsed()
	c.rt.mu.Unlock()
	result, err := c.driver.Call(c.fn, args)
	c.rt.mu.Lock()
	c.rt.letGo(held...)
	return result, err
}

func (c *call) perform(fn driver.Func, args []driver.Arg, attempt func() (driver.Result, error)) driver.Handle {
	if c.err != nil {
		return 0
	}
	result, err := attempt()
	if err == nil && outOfMemory(result) {
		c.rt.collect()
		result, err = attempt()
	}
	c.rt.logCall(fn, args, result, err)
	return c.accept(result, err)
}

func outOfMemory(r driver.Result) bool {
	s := Status(r.Status)
	return s == MEM_OBJECT_ALLOCATION_FAILURE || s == OUT_OF_RESOURCES || s == OUT_OF_HOST_MEMORY
}

// ask makes a call that the user did not ask for by name, and so is not logged.
func (c *call) ask(fn driver.Func, args ...driver.Arg) driver.Handle {
	if c.err != nil {
		return 0
	}
	return c.accept(c.driver.Call(fn, args))
}

func (c *call) accept(result driver.Result, err error) driver.Handle {
	switch status := Status(result.Status); {
	case err != nil:
		c.crashed(err)
	case c.driver != c.rt.driver:
		c.crashed(errors.New("the driver's process ended during the call"))
	case status == driver.Missing:
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "the OpenCL library lacks this function of OpenCL %v", Version(c.fn.Since()))
	case status != SUCCESS:
		if fault := cmp.Or(c.serverFault(status), c.deviceFault(status)); fault != nil {
			c.crashed(fault)
		}
		c.fail(status, "%s", meaning(c.fn.String(), status))
	}
	return driver.Handle(result.Value)
}

func (c *call) crashed(err error) {
	if c.driver == c.rt.driver && c.driver != nil {
		c.rt.noteCrash(c.fn, err)
	}
	c.rt.unreported = nil
	c.failWith(SUCCESS, ErrCrashed, "%s", cmp.Or(c.rt.lastCrash, err.Error()))
}

// tell makes a call on nobody's behalf. If it finds the driver dead, the next caller hears of that.
func (rt *Runtime) tell(fn driver.Func, args ...driver.Arg) (ok bool) {
	if rt.driver == nil {
		return false
	}
	result, err := rt.driver.Call(fn, args)
	rt.noteCrash(fn, err)
	return err == nil && result.Status == 0
}

func (rt *Runtime) noteCrash(fn driver.Func, err error) {
	if err != nil {
		rt.lastCrash = rt.obituary(err)
		rt.unreported = &Error{Op: fn.String(), Detail: rt.lastCrash, Cause: ErrCrashed}
		rt.disconnect()
	}
}

func (c *call) holdUsed() []*record {
	held := make([]*record, len(c.used))
	for i, h := range c.used {
		h.holds++
		held[i] = h.record
	}
	return held
}

// await makes a wait or a build, unlocked. If ctx abandons the call it goes on, and ended is closed when it returns.
func (c *call) await(ctx context.Context, args ...driver.Arg) (id driver.Handle, ended <-chan struct{}) {
	if c.err != nil {
		return 0, nil
	}
	if ctx.Done() == nil {
		result, err := c.unlocked(args)
		c.rt.logCall(c.fn, args, result, err)
		return c.accept(result, err), nil
	}
	var result driver.Result
	var err error
	d, fn, kept := c.driver, c.fn, slices.Clone(args)
	if ended := c.meanwhile(ctx, func() { result, err = d.Call(fn, kept) }); ended != nil {
		return 0, ended
	}
	c.rt.logCall(fn, args, result, err)
	return c.accept(result, err), nil
}

// meanwhile does work with the runtime unlocked, and keeps the call's objects alive for it. If ctx ends first, the
// call fails, the work goes on, and the result is a channel that is closed when that has ended.
func (c *call) meanwhile(ctx context.Context, work func()) (abandoned <-chan struct{}) {
	rt, held, done := c.rt, c.holdUsed(), make(chan struct{})
	rt.mu.Unlock()
	go func() {
		work()
		close(done)
	}()
	select {
	case <-done:
		rt.mu.Lock()
		rt.letGo(held...)
		return nil
	case <-ctx.Done():
		go func() {
			<-done
			rt.mu.Lock()
			defer rt.unlock()
			rt.letGo(held...)
		}()
		rt.mu.Lock()
		c.cancelled(ctx)
		return done
	}
}

func (c *call) cancelled(ctx context.Context) {
	cause := context.Cause(ctx)
	c.failWith(SUCCESS, errors.Join(ctx.Err(), cause), "%v", cause)
}

// made returns an operation's result, or its error alone.
func made[T any](c *call, result *T) (*T, error) {
	if c.err != nil {
		return nil, c.err
	}
	return result, nil
}
