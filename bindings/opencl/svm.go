package opencl

import (
	"errors"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/native"
)

// SVM is a block of shared virtual memory. Release is clSVMFree, which here waits for the commands that use it.
type SVM struct {
	memory
	alignment int
}

// NewSVM allocates shared virtual memory. An alignment of 0 is the driver's default.
func (ctx *Context) NewSVM(flags MemFlags, size, alignment int) (*SVM, error) {
	c := ctx.begin(driver.SVMAlloc)
	defer c.end()
	if c.fits(size); flags&MEM_SVM_FINE_GRAIN_BUFFER != 0 && c.rt.options.Isolate {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "fine-grained SVM cannot be shared with an isolated driver; use coarse-grained SVM, or no isolation")
	}
	if c.err != nil {
		return nil, c.err
	}
	c.rt.makeRoom()
	s := &SVM{memory{bytes: size, flags: flags}, alignment}
	if c.register(s, KindSVM, s.create(c), &ctx.handle); c.err == nil {
		s.size = size
		c.rt.charged += size
	}
	return made(c, s)
}

// WrapSVM makes a block of host memory as it is, for a kernel's argument. Every device of the context must have
// fine-grained system SVM. The memory is in use until the block is destroyed; see [SVM.AfterUse].
func (ctx *Context) WrapSVM(host []byte) (*SVM, error) {
	c := ctx.begin(driver.SetKernelArgSVMPointer)
	defer c.end()
	if c.rt.options.Isolate {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "an isolated driver cannot reach this process's memory")
	}
	for _, d := range ctx.devices {
		capabilities := c.query(driver.GetDeviceInfo, DEVICE_SVM_CAPABILITIES, d.arg()).Uint()
		if capabilities&DEVICE_SVM_FINE_GRAIN_SYSTEM == 0 {
			c.failWith(INVALID_OPERATION, errors.ErrUnsupported,
				"%s cannot use host memory in a kernel, as it lacks CL_DEVICE_SVM_FINE_GRAIN_SYSTEM", d.name)
		}
	}
	if len(host) == 0 {
		c.fail(INVALID_VALUE, "a block needs at least 1 byte")
	}
	address := c.lend(host, driver.Backing)
	if c.err != nil {
		return nil, c.err
	}
	s := &SVM{memory: memory{bytes: len(host), flags: MEM_READ_WRITE | MEM_SVM_FINE_GRAIN_BUFFER}}
	c.register(s, KindSVM, driver.Handle(address.Word), &ctx.handle)
	s.loan, c.loans = c.loans[0], nil
	return s, nil
}

func (s *SVM) create(c *call) driver.Handle {
	id := c.doAs(driver.SVMAlloc, c.current(&c.context.handle), driver.Word(s.flags), driver.Word(s.bytes), driver.Word(s.alignment))
	if id == 0 {
		c.fail(INVALID_VALUE, "the driver gave no memory: there is too little, or it does not support these flags or this alignment")
	}
	return id
}

func (s *SVM) remake(c *call) driver.Handle {
	s.lost = []span{{0, s.bytes}}
	return s.create(c)
}

// Address returns the block's address as kernels see it, for structures that hold pointers.
func (s *SVM) Address() (uint64, error) {
	c := s.begin(driver.SVMAlloc)
	defer c.end()
	return uint64(s.id), c.err
}

// Bytes returns a fine-grained block's memory, which is usable while the block is reachable and not released.
// A coarse-grained block must be mapped instead.
func (s *SVM) Bytes() ([]byte, error) {
	c := s.begin(driver.SVMAlloc)
	defer c.end()
	if s.flags&MEM_SVM_FINE_GRAIN_BUFFER == 0 {
		c.fail(INVALID_OPERATION, "coarse-grained SVM must be mapped before the host uses it")
	}
	if c.err != nil {
		return nil, c.err
	}
	return native.Memory(uint64(s.id), s.bytes), nil // An isolated driver has no such blocks.
}

func address(block driver.Arg, offset int) driver.Arg {
	return driver.Word(block.Word + uint64(offset))
}

// submitSVM is overwrite for a command whose blocks the driver does not keep alive itself. Dst may be nil.
func (c *call) submitSVM(q *Queue, dst *SVM, offset, size int, wait []*Event, args ...driver.Arg) (*Event, error) {
	if _, isTransfer := transferCommands[c.fn]; isTransfer && size == 0 {
		return c.submitNothing(q, wait)
	}
	rt, held := c.rt, c.holdSVM()
	e, _ := c.enqueue(q, command{args: args, wait: wait, bytes: size, then: func(ExecStatus) { rt.letGo(held...) }})
	if c.err != nil {
		rt.letGo(held...)
	} else if dst != nil {
		dst.written(offset, size)
	}
	return e, c.err
}

func (c *call) holdSVM() (held []*record) {
	for _, h := range c.used {
		if h.kind == KindSVM {
			h.holds++
			held = append(held, h.record)
		}
	}
	return held
}

// EnqueueSVMCopy copies size bytes between blocks.
func (q *Queue) EnqueueSVMCopy(src, dst *SVM, srcOffset, dstOffset, size int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueSVMMemcpy)
	defer c.end()
	return c.submitSVM(q, dst, dstOffset, size, wait, nonBlocking, address(c.target("the destination", dst, dstOffset, size), dstOffset),
		address(c.source("the source", src, srcOffset, size), srcOffset), driver.Word(size))
}

// EnqueueSVMRead copies len(dst) bytes from a block to the host.
func (q *Queue) EnqueueSVMRead(s *SVM, offset int, dst []byte, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueSVMMemcpy)
	defer c.end()
	from := address(c.source("the source", s, offset, len(dst)), offset)
	return c.submitSVM(q, nil, 0, len(dst), wait, nonBlocking, c.lend(dst, driver.Destination), from, driver.Word(len(dst)))
}

// EnqueueSVMWrite copies src into a block.
func (q *Queue) EnqueueSVMWrite(s *SVM, offset int, src []byte, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueSVMMemcpy)
	defer c.end()
	to := address(c.target("the destination", s, offset, len(src)), offset)
	return c.submitSVM(q, s, offset, len(src), wait, nonBlocking, to, c.lend(src, driver.Source), driver.Word(len(src)))
}

// EnqueueSVMFill repeats a pattern over size bytes of a block.
func (q *Queue) EnqueueSVMFill(s *SVM, pattern []byte, offset, size int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueSVMMemFill)
	defer c.end()
	return c.submitSVM(q, s, offset, size, wait, address(c.target("the block", s, offset, size), offset),
		c.pattern(pattern, offset, size), driver.Word(len(pattern)), driver.Word(size))
}

// EnqueueSVMMap maps size bytes of a block. [Queue.EnqueueUnmap] ends that.
func (q *Queue) EnqueueSVMMap(s *SVM, flags MapFlags, offset, size int, wait ...*Event) (*Mapping, *Event, error) {
	c := q.begin(driver.EnqueueSVMMap)
	defer c.end()
	at, m := address(c.mappable("the block", s, flags, offset, size), offset), &Mapping{queue: q, flags: flags}
	e, _ := c.enqueueMap(m, size, wait, nonBlocking, driver.Word(flags), at, driver.Word(size))
	if c.err != nil {
		return nil, nil, c.err
	}
	m.offset = offset
	c.mapped(m, &s.memory, at.Word, driver.Whole(size))
	return m, e, nil
}

// EnqueueSVMMigrate moves whole blocks to the queue's device, or to the host.
func (q *Queue) EnqueueSVMMigrate(blocks []*SVM, flags MigrateFlags, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueSVMMigrateMem)
	defer c.end()
	count, addresses := list(c, "a block", blocks)
	return c.submitSVM(q, nil, 0, 0, wait, count, addresses, driver.Arg{}, driver.Word(flags))
}

// EnqueueSVMFree releases blocks now, as at the given place, and frees them when the returned event completes.
func (q *Queue) EnqueueSVMFree(blocks []*SVM, at Position, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueMarkerWithWaitList)
	defer c.end()
	c.needs(20, "shared virtual memory")
	list(c, "a block", blocks)
	e, err := c.submitSVM(q, nil, 0, 0, wait)
	for i := 0; err == nil && i < len(blocks); i++ {
		c.rt.forget(blocks[i].record, at)
	}
	return e, err
}
