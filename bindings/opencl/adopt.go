package opencl

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/native"
)

func (c *call) inProcess() {
	if c.rt.options.Isolate {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "an isolated driver shares no objects with another runtime or binding; make them in the runtime that uses them, or do not isolate it")
	}
}

// Raw returns the C handle, for another binding. It is valid while the object is reachable and not
// released; the other binding retains it to keep it longer. An isolated runtime has no raw handles.
func (h *handle) Raw() (unsafe.Pointer, error) {
	c := h.begin(kinds[h.kind].info)
	defer c.end()
	c.inProcess()
	c.expose(h)
	if c.err != nil {
		return nil, c.err
	}
	return native.Pointer(uint64(h.id)), nil
}

// expose prepares an object for code that uses its handle unseen.
func (c *call) expose(h *handle) {
	if c.err != nil {
		return
	}
	switch object := h.self.(type) {
	case *Kernel:
		object.shared = true
		for i, a := range object.args {
			if c.argObject(object, i, a.object); a.unsent && c.err == nil {
				c.store(object, i, a)
			}
		}
	case Mem:
		root, _ := object.mem().root(0, 0)
		root.exposed = true
		root.assumeWritten()
	}
}

// Adopt returns the object for a C handle of another binding's or another Runtime's. It takes a reference of
// its own, and gives back only that, so the object stays its owner's. KindBuffer stands for any cl_mem.
func (rt *Runtime) Adopt(kind Kind, raw unsafe.Pointer) (Object, error) {
	if int(kind) >= len(kinds) || kind == KindSVM || raw == nil {
		return nil, &Error{Op: "Adopt", Status: INVALID_VALUE, Detail: "this is not the handle of an OpenCL object"}
	}
	c := rt.begin(kinds[kind].retain)
	defer c.end()
	c.inProcess()
	object := c.handOut(kind, driver.Handle(uintptr(raw)))
	if c.err != nil {
		return nil, c.err
	}
	return object, nil
}

// Share is Adopt for an object of another Runtime. An object of rt's own is returned as it is.
func (rt *Runtime) Share(object Object) (Object, error) {
	if object.Runtime() == rt {
		return object, nil
	}
	raw, err := object.Raw()
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(object)
	return rt.Adopt(object.Kind(), raw)
}

// handOut is wrap for an object that goes to the user. One that is released and still exists gets a reference.
func (c *call) handOut(kind Kind, id driver.Handle) Object {
	object := c.wrap(kind, id)
	if c.err != nil {
		return nil
	}
	h := object.base()
	h.refs = max(h.refs, 1)
	return object
}

// wrap returns the object for a handle, and adopts it if it is new.
func (c *call) wrap(kind Kind, id driver.Handle) Object {
	if c.err != nil {
		return nil
	}
	if kind == KindEvent {
		for e := range c.rt.liveEvents {
			if e.id == id {
				return e
			}
		}
	} else if r := c.rt.byID[id]; r != nil {
		if h := r.wrapper.Value(); h != nil {
			if kinds[r.kind].info != kinds[kind].info {
				c.fail(kinds[kind].invalid, "the handle is %s, not a %v", h.describe(false), kind)
			}
			return h.self
		}
		c.rt.forget(r, Position{})
	}
	platform, context := c.platform, c.context
	defer func() { c.platform, c.context = platform, context }()
	object := c.adopt(kind, id)
	if c.ask(kinds[kind].retain, driver.Object(id)); c.err != nil {
		return nil
	}
	object.base().adopted = true
	return object
}

// related wraps the object that a query about id names. It is nil if there is none.
func related[T Object](c *call, id driver.Handle, fn driver.Func, key InfoKey) (object T) {
	if other := driver.Handle(c.query(fn, key, driver.Object(id)).Uint()); other != 0 {
		object, _ = c.wrap(objectKinds[key.Constant().Answer], other).(T)
	}
	return object
}

func (c *call) relatedDevices(id driver.Handle, fn driver.Func, key InfoKey) (devices []*Device, parents []*handle) {
	for _, other := range driver.Values[driver.Handle](c.query(fn, key, driver.Object(id)).Bytes) {
		if d, ok := c.wrap(KindDevice, other).(*Device); ok {
			devices, parents = append(devices, d), append(parents, &d.handle)
		}
	}
	return devices, parents
}

var contextKeys = map[Kind]InfoKey{
	KindQueue: QUEUE_CONTEXT, KindBuffer: MEM_CONTEXT, KindImage: MEM_CONTEXT, KindPipe: MEM_CONTEXT, KindSampler: SAMPLER_CONTEXT,
	KindProgram: PROGRAM_CONTEXT, KindKernel: KERNEL_CONTEXT, KindEvent: EVENT_CONTEXT,
}

// adopt describes an object by asking the driver about it.
func (c *call) adopt(kind Kind, id driver.Handle) Object {
	fn := kinds[kind].info
	ask := func(key InfoKey) Info { return c.query(fn, key, driver.Object(id)) }
	if key, ok := contextKeys[kind]; ok {
		if c.context = related[*Context](c, id, fn, key); c.context == nil {
			c.fail(kinds[kind].invalid, "the %v has no context", kind)
			return nil
		}
		c.platform = c.context.platform
	}
	switch kind {
	case KindDevice:
		if parent := related[*Device](c, id, fn, DEVICE_PARENT_DEVICE); parent != nil {
			c.platform = parent.platform
			d := c.newDevice(id, &parent.handle)
			d.parent = parent
			return d
		}
	case KindContext:
		if devices, parents := c.relatedDevices(id, fn, CONTEXT_DEVICES); devices != nil {
			ctx := &Context{devices: devices}
			c.platform, c.context = devices[0].platform, ctx
			c.register(ctx, kind, id, parents...)
			return ctx
		}
	case KindQueue:
		q := &Queue{device: related[*Device](c, id, fn, QUEUE_DEVICE), flags: QueueFlags(ask(QUEUE_PROPERTIES).Uint())}
		c.register(q, kind, id, &c.context.handle)
		return q
	case KindBuffer, KindImage, KindPipe:
		return c.adoptMem(id)
	case KindSampler:
		s := &Sampler{normalized: ask(SAMPLER_NORMALIZED_COORDS).Bool(), addressing: AddressingMode(ask(SAMPLER_ADDRESSING_MODE).Uint()),
			filter: FilterMode(ask(SAMPLER_FILTER_MODE).Uint())}
		c.register(s, kind, id, &c.context.handle)
		return s
	case KindProgram:
		p := &Program{source: ask(PROGRAM_SOURCE).Text()}
		p.devices, _ = c.relatedDevices(id, fn, PROGRAM_DEVICES)
		p.create = func(c *call) driver.Handle { return c.fromSource(p.source) }
		c.register(p, kind, id, &c.context.handle)
		return p
	case KindKernel:
		if k := c.newKernel(related[*Program](c, id, fn, KERNEL_PROGRAM), id); k != nil {
			k.shared = true
			return k
		}
	case KindEvent:
		if e := c.newEvent(id, related[*Queue](c, id, fn, EVENT_COMMAND_QUEUE)); e != nil {
			e.fn = driver.RetainEvent
			return e
		}
	}
	c.fail(kinds[kind].invalid, "the handle is not a %v of this OpenCL library", kind)
	return nil
}

func (c *call) adoptMem(id driver.Handle) Object {
	ask := func(fn driver.Func, key InfoKey) int { return c.query(fn, key, driver.Object(id)).Int() }
	m := memory{bytes: ask(driver.GetMemObjectInfo, MEM_SIZE), flags: MemFlags(ask(driver.GetMemObjectInfo, MEM_FLAGS))}
	var object Object
	var kind Kind
	switch memType := MemType(ask(driver.GetMemObjectInfo, MEM_TYPE)); memType {
	case MEM_OBJECT_BUFFER:
		object, kind = &Buffer{m}, KindBuffer
	case MEM_OBJECT_PIPE:
		object, kind = &Pipe{memory: m}, KindPipe
	default:
		desc := ImageDesc{Type: memType, Width: ask(driver.GetImageInfo, IMAGE_WIDTH), Height: ask(driver.GetImageInfo, IMAGE_HEIGHT),
			Depth: ask(driver.GetImageInfo, IMAGE_DEPTH)}
		if c.platform.version >= 12 {
			desc.ArraySize = ask(driver.GetImageInfo, IMAGE_ARRAY_SIZE)
		}
		object, kind = &Image{m, c.query(driver.GetImageInfo, IMAGE_FORMAT, driver.Object(id)).ImageFormat(), desc}, KindImage
	}
	c.register(object, kind, id, &c.context.handle)
	return object
}
