package opencl

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unsafe"
	"weak"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Kind is the type of an [Object].
type Kind uint8

// The kinds of object.
const (
	KindPlatform Kind = iota
	KindDevice
	KindContext
	KindQueue
	KindBuffer
	KindImage
	KindPipe
	KindSVM
	KindSampler
	KindProgram
	KindKernel
	KindEvent
)

var kinds = [...]struct {
	name, queries         string
	invalid               Status
	retain, release, info driver.Func
}{
	KindPlatform: {"platform", "cl_platform_info", INVALID_PLATFORM, 0, 0, driver.GetPlatformInfo},
	KindDevice:   {"device", "cl_device_info", INVALID_DEVICE, driver.RetainDevice, driver.ReleaseDevice, driver.GetDeviceInfo},
	KindContext:  {"context", "cl_context_info", INVALID_CONTEXT, driver.RetainContext, driver.ReleaseContext, driver.GetContextInfo},
	KindQueue:    {"queue", "cl_command_queue_info", INVALID_COMMAND_QUEUE, driver.RetainCommandQueue, driver.ReleaseCommandQueue, driver.GetCommandQueueInfo},
	KindBuffer:   {"buffer", "cl_mem_info", INVALID_MEM_OBJECT, driver.RetainMemObject, driver.ReleaseMemObject, driver.GetMemObjectInfo},
	KindImage:    {"image", "cl_mem_info cl_image_info", INVALID_MEM_OBJECT, driver.RetainMemObject, driver.ReleaseMemObject, driver.GetMemObjectInfo},
	KindPipe:     {"pipe", "cl_mem_info cl_pipe_info", INVALID_MEM_OBJECT, driver.RetainMemObject, driver.ReleaseMemObject, driver.GetMemObjectInfo},
	KindSVM:      {"svm", "", INVALID_VALUE, driver.SVMAlloc, driver.SVMFree, driver.GetMemObjectInfo},
	KindSampler:  {"sampler", "cl_sampler_info", INVALID_SAMPLER, driver.RetainSampler, driver.ReleaseSampler, driver.GetSamplerInfo},
	KindProgram:  {"program", "cl_program_info", INVALID_PROGRAM, driver.RetainProgram, driver.ReleaseProgram, driver.GetProgramInfo},
	KindKernel:   {"kernel", "cl_kernel_info", INVALID_KERNEL, driver.RetainKernel, driver.ReleaseKernel, driver.GetKernelInfo},
	KindEvent:    {"event", "cl_event_info cl_profiling_info", INVALID_EVENT, driver.RetainEvent, driver.ReleaseEvent, driver.GetEventInfo},
}

func (k Kind) String() string { return kinds[k].name }

// Object is any OpenCL object. One object has one Go value in a Runtime, so == compares objects.
type Object interface {
	Kind() Kind
	Runtime() *Runtime
	Info(key InfoKey) (Info, error)
	Retain() error
	Release() error
	ReleaseAt(at Position) error
	Released() bool
	OnDestroy(f func()) error
	Raw() (unsafe.Pointer, error)
	String() string

	base() *handle
	details() string
	// remake creates the object in the current driver.
	remake(c *call) driver.Handle
}

// handle is the part of an object that users hold. When they no longer do, its record is released.
type handle struct {
	*record
	rt       *Runtime
	self     Object
	platform *Platform
	context  *Context
}

// record is the part of an object that the runtime holds. The driver has one reference to it until both
// refs, which users own, and holds, by children and by calls in progress, are 0.
type record struct {
	id          driver.Handle
	generation  uint32
	refs, holds int32
	kind        Kind
	adopted     bool
	permanent   bool
	at          Position // of the release, unless pc is set
	pc          uintptr
	*extras     // nil in most events
}

type extras struct {
	wrapper   weak.Pointer[handle]
	serial    int
	size      int // of the device memory that it owns
	parents   []*record
	version   Version
	token     uint64 // of a context's error callback
	loan      driver.Loan
	collected bool // it was swept, and makeRoom waits for the driver to free it
	onDestroy []func()
	afterUse  []func()
}

// usable reports whether h is neither released nor from a driver that has ended.
func (h *handle) usable() bool { return h.refs > 0 && h.generation == h.rt.generation }

func (h *handle) base() *handle   { return h }
func (h *handle) arg() driver.Arg { return driver.Object(h.id) }

// Kind returns the type of the object.
func (h *handle) Kind() Kind { return h.kind }

// Runtime returns the runtime that the object belongs to.
func (h *handle) Runtime() *Runtime { return h.rt }

// Released reports whether the object's last reference has been released.
func (h *handle) Released() bool {
	h.rt.mu.Lock()
	defer h.rt.mu.Unlock()
	return h.refs == 0
}

// String describes the object, as in #<cl-buffer 4 MiB read-only>.
func (h *handle) String() string { return h.describe(h.Released()) }

func (h *handle) describe(released bool) string {
	text := strings.TrimSpace(h.kind.String() + " " + h.self.details())
	if released {
		text += " released"
	}
	return "#<cl-" + text + ">"
}

// register enters a new object of the driver's, which keeps its parents from being destroyed.
func (c *call) register(object Object, kind Kind, id driver.Handle, parents ...*handle) {
	if c.err != nil {
		return
	}
	rt, h := c.rt, object.base()
	rt.serial++
	*h = handle{rt: rt, self: object, platform: c.platform, context: c.context}
	h.record = &record{id: id, generation: rt.generation, refs: 1, kind: kind}
	h.extras = &extras{wrapper: weak.Make(h), serial: rt.serial, version: c.platform.version}
	for _, parent := range parents {
		parent.holds++
		h.parents = append(h.parents, parent.record)
	}
	rt.records[h.record], rt.byID[id] = struct{}{}, h.record
	if kind == KindQueue {
		rt.queues[h.record] = struct{}{}
	}
	rt.charged += objectCost
}

// Retain adds a reference, which takes one more Release.
func (h *handle) Retain() error {
	h.rt.mu.Lock()
	defer h.rt.mu.Unlock()
	counted, err := h.counted(kinds[h.kind].retain)
	if counted {
		h.refs++
	}
	return err
}

// Release gives up a reference. After the last, any use of the object is an error that says where it was
// released. Commands that are already queued still run. Platforms and root devices are never released.
func (h *handle) Release() error {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	return h.release(Position{}, pc[0])
}

// ReleaseAt is Release for an interpreter, which names the place in its own script.
func (h *handle) ReleaseAt(at Position) error { return h.release(at, 0) }

func (h *handle) release(at Position, pc uintptr) error {
	h.rt.mu.Lock()
	counted, err := h.counted(kinds[h.kind].release)
	if counted {
		if h.refs--; h.refs == 0 {
			h.at, h.pc = at, pc
			h.rt.destroyIfUnused(h.record)
		}
	}
	h.rt.unlock()
	return err
}

// counted reports whether h's references can change.
func (h *handle) counted(fn driver.Func) (bool, error) {
	if h.refs == 0 {
		return false, h.releasedError(fn, "")
	}
	if h.rt.options.Log != nil && !h.permanent {
		h.rt.logLine(fn.String(), brief(h), SUCCESS.Error())
	}
	return !h.permanent, nil
}

func (h *handle) releasedError(fn driver.Func, name string) error {
	detail := subject(name, h) + " was released at " + h.releasedAt().String()
	return &Error{Op: fn.String(), Status: kinds[h.kind].invalid, Detail: detail, Cause: ErrReleased}
}

func (r *record) releasedAt() Position {
	if r.pc != 0 {
		frame, _ := runtime.CallersFrames([]uintptr{r.pc}).Next()
		return Position{File: frame.File, Line: frame.Line}
	}
	if r.at.File == "" {
		return Position{File: "an unknown place"}
	}
	return r.at
}

// OnDestroy arranges a callback for when the driver has destroyed the object; the last one added comes first.
// If f refers to the object, the object never becomes unreachable.
func (h *handle) OnDestroy(f func()) error {
	h.rt.mu.Lock()
	defer h.rt.mu.Unlock()
	if h.refs == 0 {
		return h.releasedError(driver.SetMemObjectDestructorCallback, "")
	}
	if h.extras == nil {
		h.extras = new(extras)
	}
	h.onDestroy = append(h.onDestroy, f)
	return nil
}

// forget drops all of the users' references.
func (rt *Runtime) forget(r *record, at Position) {
	if r.refs > 0 && !r.permanent {
		r.refs, r.at = 0, at
		rt.destroyIfUnused(r)
	}
}

func (rt *Runtime) letGo(held ...*record) {
	for _, r := range held {
		r.holds--
		rt.destroyIfUnused(r)
	}
}

func (rt *Runtime) destroyIfUnused(r *record) {
	if r.refs == 0 && len(rt.unsetEvents) > 0 {
		rt.failUserEvent(r)
	}
	if r.refs > 0 || r.holds > 0 {
		return
	}
	alive := r.generation == rt.generation
	if r.kind == KindEvent {
		if alive {
			rt.dropEvent(r.id)
		}
		if r.extras != nil {
			rt.destroyed(r)
		}
		return
	}
	delete(rt.records, r)
	delete(rt.queues, r)
	delete(rt.errorCallbacks, r.token)
	rt.charged -= r.size + objectCost
	watched := false
	if alive {
		delete(rt.byID, r.id)
		rt.flushDropped()
		watched = rt.watchDestruction(r)
		if r.kind != KindSVM {
			rt.tell(kinds[r.kind].release, driver.Object(r.id))
		} else if r.loan == nil { // Otherwise the memory is the host's.
			rt.tell(driver.SVMFree, driver.Object(r.parents[0].id), driver.Word(r.id))
		}
	}
	if watched {
		rt.takeNotices()
	} else {
		rt.destroyed(r)
	}
	rt.letGo(r.parents...)
}

// destroyed runs what was waiting for the driver to be done with r.
func (rt *Runtime) destroyed(r *record) {
	if r.collected {
		rt.untrimmed += r.size
	}
	if r.loan != nil {
		takeBack(r.loan)
	}
	rt.afterUnlock = append(rt.afterUnlock, r.afterUse...)
	for _, f := range slices.Backward(r.onDestroy) {
		rt.post(f)
	}
	r.loan, r.afterUse, r.onDestroy = nil, nil, nil
}

// Live is an object that has not been released.
type Live struct {
	Object  Object
	Size    int // bytes of device memory that it owns
	Adopted bool
}

// Live lists the objects that are neither released nor collected, oldest first and events last.
// Platforms and root devices are left out.
func (rt *Runtime) Live() []Live {
	rt.mu.Lock()
	defer rt.unlock()
	var all []Live
	for r := range rt.records {
		if h := r.wrapper.Value(); h != nil && r.refs > 0 && !r.permanent {
			all = append(all, Live{h.self, r.size, r.adopted})
		}
	}
	slices.SortFunc(all, func(a, b Live) int { return cmp.Compare(a.Object.base().serial, b.Object.base().serial) })
	for e := range rt.liveEvents {
		all = append(all, Live{Object: e, Adopted: e.adopted})
	}
	return all
}
