package opencl

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/wording"
)

// Commands are queued without blocking, so that a context can end the wait.
var nonBlocking = driver.Bool(false)

// stored is an object that has bytes.
type stored interface {
	Object
	mem() *memory
}

// source passes memory that a command reads.
func (c *call) source(name string, object stored, offset, size int) driver.Arg {
	arg := c.target(name, object, offset, size)
	if c.err == nil {
		c.intact(name, object.mem(), offset, size)
	}
	return arg
}

// target passes memory that a command writes.
func (c *call) target(name string, object stored, offset, size int) driver.Arg {
	arg := c.use(name, object)
	if c.err == nil {
		c.within(name, object.mem(), offset, size)
	}
	return arg
}

// overwrite is submit for a command that replaces a range of dst.
func (c *call) overwrite(q *Queue, dst stored, offset, size int, wait []*Event, args ...driver.Arg) (*Event, error) {
	if size == 0 {
		return c.submitNothing(q, wait)
	}
	e, err := c.submit(q, size, wait, args...)
	if err == nil {
		dst.mem().written(offset, size)
	}
	return e, err
}

// EnqueueRead copies len(dst) bytes from a buffer. Dst must be left alone until the event completes.
func (q *Queue) EnqueueRead(b *Buffer, offset int, dst []byte, wait ...*Event) (*Event, error) {
	return q.read(false, b, offset, dst, wait)
}

func (q *Queue) read(blocking bool, b *Buffer, offset int, dst []byte, wait []*Event) (*Event, error) {
	c := q.begin(driver.EnqueueReadBuffer)
	defer c.end()
	buffer := c.source("the buffer", b, offset, len(dst))
	if len(dst) == 0 {
		return c.submitNothing(q, wait)
	}
	return c.submit(q, len(dst), wait, buffer, driver.Bool(blocking),
		driver.Word(offset), driver.Word(len(dst)), c.lend(dst, driver.Destination))
}

// EnqueueWrite copies src into a buffer. Src must not change until the event completes.
func (q *Queue) EnqueueWrite(b *Buffer, offset int, src []byte, wait ...*Event) (*Event, error) {
	return q.write(false, b, offset, src, wait)
}

func (q *Queue) write(blocking bool, b *Buffer, offset int, src []byte, wait []*Event) (*Event, error) {
	c := q.begin(driver.EnqueueWriteBuffer)
	defer c.end()
	return c.overwrite(q, b, offset, len(src), wait, c.target("the buffer", b, offset, len(src)), driver.Bool(blocking),
		driver.Word(offset), driver.Word(len(src)), c.lend(src, driver.Source))
}

// Read is EnqueueRead and a wait, and is faster than those with an isolated driver. If ctx ends the
// wait, the event is returned with the error, and dst is in use until [Event.AfterUse] says otherwise.
func (q *Queue) Read(ctx context.Context, b *Buffer, offset int, dst []byte, wait ...*Event) (*Event, error) {
	return q.transfer(ctx, MAP_READ, b, offset, dst, wait)
}

// Write is EnqueueWrite and a wait, in the manner of Read.
func (q *Queue) Write(ctx context.Context, b *Buffer, offset int, src []byte, wait ...*Event) (*Event, error) {
	return q.transfer(ctx, MAP_WRITE_INVALIDATE_REGION, b, offset, src, wait)
}

type enqueueTransfer func(b *Buffer, offset int, host []byte, wait ...*Event) (*Event, error)

// mostBlocking is the largest transfer that may block in the driver. It takes a few hundredths of a second.
const mostBlocking = 256 << 20

// shouldBlock reports whether a transfer is better made by a blocking call. Such a call cannot be abandoned,
// so it is made only where it is faster and must end soon.
func (q *Queue) shouldBlock(size int) bool {
	least := q.platform.quirks().BlockingTransferFrom
	return least > 0 && least <= size && size <= mostBlocking && q.isIdle()
}

// isIdle reports whether all that was queued has ended, without waiting for longer than a moment.
func (q *Queue) isIdle() bool {
	const moment = 200 * time.Microsecond
	c := q.begin(driver.EnqueueMarkerWithWaitList)
	defer c.end()
	var marker driver.Handle
	if c.ask(c.fn, q.arg(), driver.Arg{}, driver.Arg{}, driver.Into(&marker)); c.forgive() || c.err != nil {
		return false
	}
	defer c.rt.tell(driver.ReleaseEvent, driver.Object(marker))
	status := QUEUED
	for start, ok := time.Now(), c.rt.tell(driver.Flush, q.arg()); ok && status > COMPLETE && time.Since(start) < moment; {
		ok = c.rt.tell(driver.GetEventInfo, driver.Object(marker), driver.Word(EVENT_COMMAND_EXECUTION_STATUS), driver.Word(4), driver.Into(&status), driver.Arg{})
	}
	return status == COMPLETE
}

func (q *Queue) transfer(ctx context.Context, access MapFlags, b *Buffer, offset int, host []byte, wait []*Event) (*Event, error) {
	enqueue, send := q.EnqueueWrite, q.write
	if access == MAP_READ {
		enqueue, send = q.EnqueueRead, q.read
	}
	// A transfer that does not fit is refused whole, below.
	fits := len(host) > 0 && b != nil && offset >= 0 && len(host) <= b.bytes-offset
	if q.rt.options.Isolate && fits {
		if len(host) > partSize && q.mapsInPlace() {
			return q.transferByMap(ctx, access, b, offset, host, wait)
		}
		return q.transferInParts(ctx, enqueue, b, offset, host, wait)
	}
	blocking := fits && len(wait) == 0 && q.shouldBlock(len(host))
	e, err := send(blocking, b, offset, host, wait)
	if err != nil {
		return nil, err
	}
	return e, e.Wait(ctx)
}

// EnqueueCopy copies size bytes between buffers.
func (q *Queue) EnqueueCopy(src, dst *Buffer, srcOffset, dstOffset, size int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueCopyBuffer)
	defer c.end()
	return c.overwrite(q, dst, dstOffset, size, wait, c.source("the source", src, srcOffset, size),
		c.target("the destination", dst, dstOffset, size), driver.Word(srcOffset), driver.Word(dstOffset), driver.Word(size))
}

// EnqueueFill repeats a pattern over size bytes of a buffer.
func (q *Queue) EnqueueFill(b *Buffer, pattern []byte, offset, size int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueFillBuffer)
	defer c.end()
	if known := c.platform.quirks(); offset >= 0 && size >= 0 && !known.FillsRightUpTo(mulAdd(1, offset, size)) {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported,
			"the driver of %s fills the wrong bytes, or faults, from %s into a buffer; fill it with a kernel or with copies",
			c.platform.name, wording.Bytes(known.FillLimit))
	}
	return c.overwrite(q, b, offset, size, wait, c.target("the buffer", b, offset, size),
		c.pattern(pattern, offset, size), driver.Word(len(pattern)), driver.Word(offset), driver.Word(size))
}

func (c *call) pattern(pattern []byte, offset, size int) driver.Arg {
	if n := len(pattern); bits.OnesCount(uint(n)) != 1 || n > 128 {
		c.fail(INVALID_VALUE, "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes, not %d", n)
	} else if offset%n != 0 || size%n != 0 {
		c.fail(INVALID_VALUE, "the offset %d and the size %d must be multiples of the pattern's %d bytes", offset, size, n)
	}
	return driver.In(pattern)
}

// EnqueueMigrate moves memory objects to the queue's device, or to the host.
func (q *Queue) EnqueueMigrate(objects []Mem, flags MigrateFlags, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueMigrateMemObjects)
	defer c.end()
	count, ids := list(c, "a memory object", objects)
	return c.submit(q, 0, wait, count, ids, driver.Word(flags))
}

// Rect places a box in linear memory. Origin is in bytes, rows and slices. A zero pitch means no gaps.
type Rect struct {
	Origin               [3]int
	RowPitch, SlicePitch int
}

// box is a region of a Rect, with its pitches filled in.
type box struct {
	Rect
	region      [3]int
	start, size int
}

// mulAdd returns a*b + sum, or the largest int if that is too large. None may be negative.
func mulAdd(a, b, sum int) int {
	if b != 0 && a > (math.MaxInt-sum)/b {
		return math.MaxInt
	}
	return a*b + sum
}

func (c *call) box(r Rect, region [3]int) box {
	if min(region[0], region[1], region[2]) <= 0 || min(r.Origin[0], r.Origin[1], r.Origin[2], r.RowPitch, r.SlicePitch) < 0 {
		c.fail(INVALID_VALUE, "a region needs sizes of at least 1 and an origin and pitches of at least 0; this is %v at %v", region, r.Origin)
		return box{}
	}
	if r.RowPitch == 0 {
		r.RowPitch = region[0]
	}
	slice := mulAdd(r.RowPitch, region[1], 0)
	if r.SlicePitch == 0 {
		r.SlicePitch = slice
	}
	if r.RowPitch < region[0] || r.SlicePitch < slice {
		c.fail(INVALID_VALUE, "pitches of %d and %d bytes are too small for rows of %d and slices of %d", r.RowPitch, r.SlicePitch, region[0], slice)
	}
	return box{r, region, mulAdd(r.Origin[2], r.SlicePitch, mulAdd(r.Origin[1], r.RowPitch, r.Origin[0])),
		mulAdd(region[2]-1, r.SlicePitch, mulAdd(region[1]-1, r.RowPitch, region[0]))}
}

func (b box) end() int   { return mulAdd(1, b.start, b.size) }
func (b box) bytes() int { return b.region[0] * b.region[1] * b.region[2] }

func (b box) rows() driver.Rows {
	return driver.Rows{
		Start: b.start, Length: b.region[0],
		Count: b.region[1], Pitch: b.RowPitch,
		Slices: b.region[2], SlicePitch: b.SlicePitch,
	}
}

func triple(v [3]int) driver.Arg { return driver.In(v[:]) }

// overwriteBox is overwrite for a box.
func (c *call) overwriteBox(q *Queue, dst stored, b box, wait []*Event, args ...driver.Arg) (*Event, error) {
	e, err := c.submit(q, b.bytes(), wait, args...)
	if err == nil {
		dst.mem().writtenBox(b)
	}
	return e, err
}

func (m *memory) writtenBox(b box) {
	m.assumeWritten()
	for z := 0; z < b.region[2] && m.isLost(b.start, b.size); z++ {
		for y := range b.region[1] {
			m.written(b.start+z*b.SlicePitch+y*b.RowPitch, b.region[0])
		}
	}
}

// lendBox lends the rows of a box, and passes the address of host.
func (c *call) lendBox(host []byte, b box, use driver.Use) driver.Arg {
	return c.lendRows(c.hostBytes(host, b.end()), b.rows(), use)
}

func rectArgs(a, b box) []driver.Arg {
	return []driver.Arg{triple(a.Origin), triple(b.Origin), triple(a.region),
		driver.Word(a.RowPitch), driver.Word(a.SlicePitch), driver.Word(b.RowPitch), driver.Word(b.SlicePitch)}
}

// EnqueueReadRect copies a region, in bytes, rows and slices, from a buffer to the host.
func (q *Queue) EnqueueReadRect(b *Buffer, inBuffer, inHost Rect, region [3]int, dst []byte, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueReadBufferRect)
	defer c.end()
	from, to := c.box(inBuffer, region), c.box(inHost, region)
	args := append([]driver.Arg{c.source("the buffer", b, from.start, from.size), nonBlocking}, rectArgs(from, to)...)
	return c.submit(q, from.bytes(), wait, append(args, c.lendBox(dst, to, driver.Destination))...)
}

// EnqueueWriteRect copies a region from the host to a buffer.
func (q *Queue) EnqueueWriteRect(b *Buffer, inBuffer, inHost Rect, region [3]int, src []byte, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueWriteBufferRect)
	defer c.end()
	to, from := c.box(inBuffer, region), c.box(inHost, region)
	args := append([]driver.Arg{c.target("the buffer", b, to.start, to.size), nonBlocking}, rectArgs(to, from)...)
	return c.overwriteBox(q, b, to, wait, append(args, c.lendBox(src, from, driver.Source))...)
}

// EnqueueCopyRect copies a region between buffers.
func (q *Queue) EnqueueCopyRect(src, dst *Buffer, inSrc, inDst Rect, region [3]int, wait ...*Event) (*Event, error) {
	c := q.begin(driver.EnqueueCopyBufferRect)
	defer c.end()
	from, to := c.box(inSrc, region), c.box(inDst, region)
	args := []driver.Arg{c.source("the source", src, from.start, from.size), c.target("the destination", dst, to.start, to.size)}
	return c.overwriteBox(q, dst, to, wait, append(args, rectArgs(from, to)...)...)
}
