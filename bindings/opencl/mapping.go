package opencl

import (
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Mapping is device memory that the host can use until it is unmapped.
// Until then its memory object is not destroyed, even if it is released or unreachable.
type Mapping struct {
	queue                *Queue
	memory               *memory
	flags                MapFlags
	address              uint64
	generation           uint32
	data                 []byte
	offset               int // in a buffer or SVM
	rowPitch, slicePitch int
	window               driver.Window
	overwritten          bool // the host replaces all of it, so that the contents need not be fetched
	arrived, unmapped    bool
	onUnmap              []func()
}

// Bytes returns the memory. It holds the data once the map's event is complete, and must not be used after the unmap.
func (m *Mapping) Bytes() []byte { return m.data }

// Pitches returns the bytes from one row of a mapped image to the next, and from one slice to the next.
func (m *Mapping) Pitches() (row, slice int) { return m.rowPitch, m.slicePitch }

// Object returns what is mapped.
func (m *Mapping) Object() Object { return m.memory.self }

// Unmapped reports whether the memory has stopped being usable, which an unmap that fails can also cause.
func (m *Mapping) Unmapped() bool {
	m.queue.rt.mu.Lock()
	defer m.queue.rt.mu.Unlock()
	return m.unmapped
}

// OnUnmap calls f when the memory stops being usable: in EnqueueUnmap, in the runtime's Close, or now.
func (m *Mapping) OnUnmap(f func()) {
	rt := m.queue.rt
	rt.mu.Lock()
	defer rt.unlock()
	if m.unmapped {
		rt.afterUnlock = append(rt.afterUnlock, f)
	} else {
		m.onUnmap = append(m.onUnmap, f)
	}
}

// EnqueueMap maps size bytes of a buffer.
func (q *Queue) EnqueueMap(b *Buffer, flags MapFlags, offset, size int, wait ...*Event) (*Mapping, *Event, error) {
	return q.mapBuffer(&Mapping{queue: q, flags: flags}, b, offset, size, wait)
}

// mapBuffer maps into m.data, if that is set.
func (q *Queue) mapBuffer(m *Mapping, b *Buffer, offset, size int, wait []*Event) (*Mapping, *Event, error) {
	c := q.begin(driver.EnqueueMapBuffer)
	defer c.end()
	flags := m.flags
	arg := c.mappable("the buffer", b, flags, offset, size)
	e, address := c.enqueueMap(m, size, wait, arg, nonBlocking, driver.Word(flags), driver.Word(offset), driver.Word(size))
	if c.err != nil {
		return nil, nil, c.err
	}
	if root, s := b.root(offset, size); root.host != nil && m.data == nil {
		m.data = root.host[s.start:s.end:s.end]
	}
	m.offset = offset
	c.mapped(m, &b.memory, address, driver.Whole(size))
	return m, e, nil
}

// EnqueueMapImage maps a region of an image.
func (q *Queue) EnqueueMapImage(img *Image, flags MapFlags, origin, region [3]int, wait ...*Event) (*Mapping, *Event, error) {
	c := q.begin(driver.EnqueueMapImage)
	defer c.end()
	arg, b := c.pixels("the image", img, origin, region, flags&MAP_READ != 0)
	m, pitches := &Mapping{queue: q, flags: flags}, make([]int, 2)
	e, address := c.enqueueMap(m, b.bytes(), wait, arg, nonBlocking, driver.Word(flags), triple(origin), triple(region),
		driver.Into(&pitches[0]), driver.Into(&pitches[1]))
	m.rowPitch, m.slicePitch = pitches[0], pitches[1]
	inHost := img.hostBox(c, region, m.rowPitch, m.slicePitch)
	size := inHost.size
	if c.err != nil {
		return nil, nil, c.err
	}
	img.writtenBox(b)
	if img.host != nil {
		if offset := address - img.loan.Address(); offset < uint64(len(img.host)) && size <= len(img.host)-int(offset) {
			m.data = img.host[offset:][:size:size]
		}
	}
	c.mapped(m, &img.memory, address, inHost.rows())
	return m, e, nil
}

func (c *call) mappable(name string, object stored, flags MapFlags, offset, size int) driver.Arg {
	if size == 0 {
		c.fail(INVALID_VALUE, "a map needs at least 1 byte")
	}
	if flags&MAP_READ != 0 {
		return c.source(name, object, offset, size)
	}
	return c.target(name, object, offset, size)
}

func (c *call) enqueueMap(m *Mapping, bytes int, wait []*Event, args ...driver.Arg) (*Event, uint64) {
	rt := c.rt
	return c.enqueue(m.queue, command{args: args, wait: wait, bytes: bytes, then: func(status ExecStatus) {
		if status != COMPLETE || m.memory == nil || m.generation != rt.generation {
			return
		}
		// Memory that is the host's own is brought up to date even if the unmap is queued already. A map and an unmap
		// with no wait between them are the usual way to ask for that.
		if root, _ := m.memory.root(0, 0); m.unmapped && (root.host == nil || root.loan == nil) {
			return
		}
		m.arrived = true
		rt.noteCrash(driver.EnqueueMapBuffer, m.window.Arrive(!m.overwritten))
	}})
}

func (c *call) mapped(m *Mapping, of *memory, address uint64, rows driver.Rows) {
	m.memory, m.address, m.generation = of, address, c.rt.generation
	m.window = c.driver.Map(driver.Mapped{Address: address, Rows: rows, Writable: m.flags != MAP_READ, Host: m.data})
	m.data = m.window.Bytes()
	of.holds++
	m.queue.holds++
	c.rt.mappings = append(c.rt.mappings, m)
}

// EnqueueUnmap ends a mapping of a buffer, an image or SVM.
func (q *Queue) EnqueueUnmap(m *Mapping, wait ...*Event) (*Event, error) {
	return q.unmap(m, false, wait)
}

func (m *Mapping) end() {
	rt := m.queue.rt
	m.unmapped = true
	rt.mappings = slices.DeleteFunc(rt.mappings, func(other *Mapping) bool { return other == m })
	rt.afterUnlock = append(rt.afterUnlock, m.onUnmap...)
}

// unmap is EnqueueUnmap, which when closing also works on a queue that is released.
func (q *Queue) unmap(m *Mapping, closing bool, wait []*Event) (*Event, error) {
	c := q.rt.begin(driver.EnqueueUnmapMemObject)
	defer c.end()
	if c.platform, c.context = q.platform, q.context; !closing {
		c.check("", &q.handle)
	}
	switch {
	case m == nil || m.queue.context != q.context:
		c.fail(INVALID_VALUE, "this is not a mapping of the queue's context")
	case m.unmapped:
		c.fail(INVALID_VALUE, "the memory is already unmapped")
	}
	if c.waitList(wait); c.err != nil {
		return nil, c.err
	}
	rt := c.rt
	m.end()
	defer rt.letGo(m.queue.record)
	if m.generation != rt.generation {
		c.failWith(INVALID_MEM_OBJECT, ErrLost, "the mapping was lost when the driver's process ended")
	} else {
		c.accept(driver.Result{}, m.window.Leave())
	}
	if c.err == nil && m.arrived && m.flags != MAP_READ && m.memory.kind != KindImage {
		m.memory.written(m.offset, len(m.data))
	}
	if m.flags != MAP_READ {
		m.memory.assumeWritten()
	}
	args := []driver.Arg{m.memory.arg(), driver.Word(m.address)}
	if m.memory.kind == KindSVM {
		c.fn, args = driver.EnqueueSVMUnmap, args[1:]
	}
	e, _ := c.enqueue(q, command{args: args, wait: wait, bytes: len(m.data), then: func(ExecStatus) { rt.letGo(m.memory.record) }})
	if c.err != nil {
		rt.letGo(m.memory.record)
	}
	return e, c.err
}
