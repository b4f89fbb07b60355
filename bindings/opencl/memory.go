package opencl

import (
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/wording"
)

// Mem is a cl_mem: a *[Buffer], an *[Image] or a *[Pipe].
type Mem interface {
	Object
	Context() *Context
	Size() int
	Flags() MemFlags
	AfterUse(f func())
	mem() *memory
}

// memory is what buffers, images, pipes and SVM share.
type memory struct {
	handle
	bytes      int
	flags      MemFlags
	properties []Property
	host       []byte  // with MEM_USE_HOST_PTR
	whole      *memory // that this is a part or a view of
	origin     int     // in whole
	lost       []span  // what has not been written since the driver ended
	unwritten  unwrittenBytes
	exposed    bool // through its raw handle, so that others may write it unseen
}

type span struct{ start, end int }

func (m *memory) mem() *memory { return m }

// Context returns the memory's context.
func (m *memory) Context() *Context { return m.context }

// Size returns the memory's size in bytes.
func (m *memory) Size() int { return m.bytes }

// Flags returns the flags that the memory was made with.
func (m *memory) Flags() MemFlags { return m.flags }

// AfterUse calls f once the driver no longer uses the host memory that the object was made with:
// with MEM_USE_HOST_PTR when it is destroyed, and otherwise now. See [Event.AfterUse].
func (m *memory) AfterUse(f func()) {
	m.rt.mu.Lock()
	defer m.rt.unlock()
	if m.loan != nil {
		m.afterUse = append(m.afterUse, f)
	} else {
		m.rt.afterUnlock = append(m.rt.afterUnlock, f)
	}
}

func (m *memory) details() string {
	switch {
	case m.flags&MEM_READ_ONLY != 0:
		return wording.Bytes(m.bytes) + " read-only"
	case m.flags&MEM_WRITE_ONLY != 0:
		return wording.Bytes(m.bytes) + " write-only"
	}
	return wording.Bytes(m.bytes) + " read-write"
}

func (m *memory) ownInfo(_ *call, key InfoKey) (Info, bool) {
	if root, at := m.root(0, 0); key == MEM_HOST_PTR && root.host != nil {
		return wordInfo(key, uint64(uintptr(unsafe.Pointer(&root.host[at.start])))), true
	}
	return wordInfo(key, uint64(m.flags)), key == MEM_FLAGS && m.flags&MEM_COPY_HOST_PTR != 0 // remake drops this flag
}

// root returns the memory that holds m's bytes, and where in it the given ones are.
func (m *memory) root(offset, size int) (*memory, span) {
	for ; m.whole != nil; m = m.whole {
		offset += m.origin
	}
	return m, span{offset, offset + size}
}

func (m *memory) isLost(offset, size int) bool {
	root, s := m.root(offset, size)
	if root.generation != m.rt.generation {
		return true
	}
	return slices.ContainsFunc(root.lost, func(l span) bool { return l.start < s.end && s.start < l.end })
}

func (m *memory) written(offset, size int) {
	root, s := m.root(offset, size)
	root.lost, root.unwritten.spans = without(root.lost, s), without(root.unwritten.spans, s)
}

// without returns what is left of spans outside s.
func without(spans []span, s span) []span {
	var rest []span
	for _, l := range spans {
		if l.start < s.start {
			rest = append(rest, span{l.start, min(l.end, s.start)})
		}
		if l.end > s.end {
			rest = append(rest, span{max(l.start, s.end), l.end})
		}
	}
	return rest
}

// Lost reports whether any of the contents died with an isolated driver and have not been written since.
// Reading them, or passing the memory to a kernel, is an error with [ErrLost].
func (m *memory) Lost() bool {
	m.rt.mu.Lock()
	defer m.rt.mu.Unlock()
	return m.isLost(0, m.bytes)
}

// Discard declares that the contents do not matter, as in new memory, so that they no longer count as lost.
// Checked mode warns of a read of them.
func (m *memory) Discard() error {
	c := m.begin(driver.CreateBuffer)
	defer c.end()
	if c.err == nil {
		m.written(0, m.bytes)
		m.markUnwritten()
	}
	return c.err
}

func (c *call) intact(name string, m *memory, offset, size int) {
	if c.err == nil && c.rt.generation > 0 && m.isLost(offset, size) {
		c.failWith(INVALID_MEM_OBJECT, ErrLost, "the contents of %s were lost when the driver's process ended; write it or make it anew",
			subject(name, &m.handle))
	}
}

// lend passes all of host to the driver, until the end of the call or of the command that it queues.
func (c *call) lend(host []byte, use driver.Use) driver.Arg {
	return c.lendRows(host, driver.Whole(len(host)), use)
}

func (c *call) lendRows(host []byte, rows driver.Rows, use driver.Use) driver.Arg {
	if c.err != nil || len(host) == 0 {
		return driver.Arg{}
	}
	l, err := c.driver.Lend(driver.Lending{Host: host, Rows: rows, Use: use, Gated: len(c.rt.unsetEvents) > 0})
	if err != nil {
		c.ask(driver.GetPlatformIDs, driver.Arg{}, driver.Arg{}, driver.Into(new(uint32))) // Has the driver ended?
		c.failWith(OUT_OF_HOST_MEMORY, err, "%v", err)
		return driver.Arg{}
	}
	c.loans = append(c.loans, l)
	return driver.Word(l.Address())
}

// takeBack ends a loan whose memory the driver has not written. Only fetching what it has written can fail.
func takeBack(l driver.Loan) { _ = l.End(false) }

const hostFlags = MEM_USE_HOST_PTR | MEM_COPY_HOST_PTR

// allocate makes the memory object of a new buffer or image, which needs hostSize bytes of host if it has any.
func (c *call) allocate(object Mem, kind Kind, host []byte, hostSize int, create func(flags MemFlags, host driver.Arg) driver.Handle) {
	m := object.mem()
	switch {
	case m.flags&hostFlags == 0 && host != nil:
		c.fail(INVALID_HOST_PTR, "host memory was given without CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR")
	case m.flags&hostFlags != 0 && host == nil:
		c.fail(INVALID_HOST_PTR, "%s needs host memory", nameOf("cl_mem_flags", int64(m.flags&hostFlags)))
	case host != nil:
		host = c.hostBytes(host, hostSize)
	}
	if c.err != nil {
		return
	}
	c.rt.makeRoom()
	parents := []*handle{&c.context.handle}
	if m.whole != nil {
		parents = append(parents, &m.whole.handle)
	}
	use := driver.Source
	if m.flags&MEM_USE_HOST_PTR != 0 {
		use = driver.Backing
	}
	if c.register(object, kind, create(m.flags, c.lend(host, use)), parents...); c.err != nil {
		return
	}
	if m.whole == nil {
		m.size = m.bytes
		c.rt.charged += m.size
	}
	if m.flags&MEM_USE_HOST_PTR != 0 && c.loans != nil {
		m.host, m.loan, c.loans = host, c.loans[0], nil
	}
}

// reallocate is the remake of memory that allocate made.
func (m *memory) reallocate(c *call, create func(flags MemFlags, host driver.Arg) driver.Handle) driver.Handle {
	host := c.lend(m.host, driver.Backing)
	id := create(m.flags&^MEM_COPY_HOST_PTR, host)
	if c.err == nil && m.host != nil {
		takeBack(m.loan)
		last := len(c.loans) - 1
		m.loan, c.loans = c.loans[last], c.loans[:last]
	}
	if m.whole == nil {
		m.lost = []span{{0, m.bytes}}
	}
	return id
}

func (c *call) hostBytes(host []byte, size int) []byte {
	if size > len(host) {
		c.fail(INVALID_VALUE, "this needs %d bytes of host memory, and the block has %d", size, len(host))
	}
	if c.err != nil {
		return nil
	}
	return host[:size]
}

// fits refuses what no device can hold, which some drivers accept until it is first used.
func (c *call) fits(size int) {
	limit := 0
	for _, d := range c.context.devices {
		limit = max(limit, d.maxAlloc)
	}
	if size <= 0 {
		c.fail(INVALID_BUFFER_SIZE, "the size must be at least 1 byte, not %d", size)
	} else if size > limit {
		c.fail(INVALID_BUFFER_SIZE, "%s were asked for, and the device's limit for one object is %s", wording.Bytes(size), wording.Bytes(limit))
	}
}

// Buffer is a cl_mem that holds bytes.
type Buffer struct{ memory }

// NewBuffer makes a buffer. Host is nil unless flags has MEM_COPY_HOST_PTR or MEM_USE_HOST_PTR.
// Properties need OpenCL 3.0.
func (ctx *Context) NewBuffer(flags MemFlags, size int, host []byte, properties ...Property) (*Buffer, error) {
	b := &Buffer{memory{bytes: size, flags: flags, properties: slices.Clone(properties)}}
	fn := driver.CreateBuffer
	if len(properties) > 0 {
		fn = driver.CreateBufferWithProperties
	}
	c := ctx.begin(fn)
	defer c.end()
	c.fits(size)
	c.allocate(b, KindBuffer, host, size, b.creator(c))
	if c.err == nil && host == nil {
		b.markUnwritten()
	}
	return made(c, b)
}

// Sub makes a sub-buffer.
func (b *Buffer) Sub(flags MemFlags, offset, size int) (*Buffer, error) {
	c := b.begin(driver.CreateSubBuffer)
	defer c.end()
	if b.whole != nil {
		c.fail(INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers")
	}
	if flags&(hostFlags|MEM_ALLOC_HOST_PTR) != 0 {
		c.fail(INVALID_VALUE, "a sub-buffer takes its host pointer flags from its parent")
	}
	c.fits(size)
	c.within("the buffer", &b.memory, offset, size)
	sub := &Buffer{memory{bytes: size, flags: flags, whole: &b.memory, origin: offset}}
	// A driver may take any offset, and leave a kernel to fault on it later.
	if align := slices.MinFunc(b.context.devices, func(a, b *Device) int { return a.alignment - b.alignment }).alignment; offset%align != 0 {
		c.fail(MISALIGNED_SUB_BUFFER_OFFSET, "the offset %d is no multiple of the device's alignment, %d bytes", offset, align)
	}
	c.allocate(sub, KindBuffer, nil, 0, sub.creator(c))
	return made(c, sub)
}

func (b *Buffer) creator(c *call) func(MemFlags, driver.Arg) driver.Handle {
	return func(flags MemFlags, host driver.Arg) driver.Handle {
		ctx := c.current(&c.context.handle)
		switch {
		case b.whole != nil:
			return c.doAs(driver.CreateSubBuffer, c.current(&b.whole.handle), driver.Word(flags),
				driver.Word(BUFFER_CREATE_TYPE_REGION), driver.In([]int{b.origin, b.bytes}))
		case len(b.properties) > 0:
			return c.doAs(driver.CreateBufferWithProperties, ctx, propertyList(b.properties), driver.Word(flags), driver.Word(b.bytes), host)
		}
		return c.doAs(driver.CreateBuffer, ctx, driver.Word(flags), driver.Word(b.bytes), host)
	}
}

func (b *Buffer) remake(c *call) driver.Handle { return b.reallocate(c, b.creator(c)) }

func (c *call) within(name string, m *memory, offset, size int) {
	if c.err == nil && (offset < 0 || size < 0 || offset > m.bytes || size > m.bytes-offset) {
		c.fail(INVALID_VALUE, "%d bytes at offset %d do not fit in %s, which has %d", size, offset, name, m.bytes)
	}
}

// Pipe is a cl_mem through which kernels pass packets.
type Pipe struct {
	memory
	packetSize, maxPackets uint32
}

// NewPipe makes a pipe.
func (ctx *Context) NewPipe(flags MemFlags, packetSize, maxPackets int) (*Pipe, error) {
	c := ctx.begin(driver.CreatePipe)
	defer c.end()
	if min(packetSize, maxPackets) <= 0 || max(packetSize, maxPackets) >= 1<<31 {
		c.fail(INVALID_PIPE_SIZE, "a pipe cannot have %d packets of %d bytes", maxPackets, packetSize)
	}
	p := &Pipe{memory{bytes: packetSize * maxPackets, flags: flags}, uint32(packetSize), uint32(maxPackets)}
	c.allocate(p, KindPipe, nil, 0, func(MemFlags, driver.Arg) driver.Handle { return p.create(c) })
	return made(c, p)
}

func (p *Pipe) create(c *call) driver.Handle {
	return c.doAs(driver.CreatePipe, c.current(&c.context.handle), driver.Word(p.flags), driver.Word(p.packetSize), driver.Word(p.maxPackets), driver.Arg{})
}

func (p *Pipe) remake(c *call) driver.Handle {
	return p.reallocate(c, func(MemFlags, driver.Arg) driver.Handle { return p.create(c) })
}
