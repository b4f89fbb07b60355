package hostmem

import (
	"maps"
	"math/bits"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const (
	// A block this large gets pages of its own, outside Go's heap.
	largeBlock = 256 << 10
	// The widest device type, long16, needs this alignment where a kernel uses host memory in place.
	maxAlignment = 128
	// Go's collector does not see large blocks, so it is run when they pass this, or have doubled.
	leastCollectAt = 128 << 20
)

// An origin says whose memory a block is.
type origin uint8

const (
	allocated origin = iota // a script's, which it may free
	borrowed                // the inside of a byte string, an flvector or a Go slice
	foreign                 // a library's or the host's
)

// A block is one run of host memory. Only the interpreter's goroutine uses it.
type block struct {
	data     []byte // nil once gone
	gone     string // why, as in "freed at job.rkt:3:1"
	origin   origin
	readOnly bool
	lease    *lease // nil where Go's collector is enough
	// objects are the pointers and handles stored in the block, by offset. Their bytes hold only objectMark.
	objects map[int]value.Value
	// c is set if the memory is C's own. lastCall is the last call into C that may have stored an address in it.
	c        *cOrigin
	lastCall *cCall
}

func (b *block) end(why string) {
	b.data, b.objects, b.gone = nil, nil, why
	if b.lease != nil {
		b.lease.end()
	}
}

// leased has giveBack called once, when b has ended or is unreachable, and nothing holds it.
func (b *block) leased(giveBack func()) {
	b.lease = &lease{giveBack: giveBack}
	runtime.AddCleanup(b, (*lease).end, b.lease)
}

// A lease puts off giving memory back while transfers use it. Any goroutine may use it.
type lease struct {
	mutex    sync.Mutex
	holds    int
	ended    bool
	giveBack func()
}

func (l *lease) end()      { l.change(0, true) }
func (l *lease) add(n int) { l.change(n, false) }

func (l *lease) isHeld() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.holds > 0
}

func (l *lease) change(holds int, end bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.holds += holds
	l.ended = l.ended || end
	if l.ended && l.holds == 0 && l.giveBack != nil {
		l.giveBack()
		l.giveBack = nil
	}
}

// A heap is the large blocks of one interpreter.
type heap struct {
	mutex     sync.Mutex
	blocks    map[*lease]weak.Pointer[block]
	size      int64
	collectAt int64
}

func newHeap(m *vm.Machine) *heap {
	h := &heap{blocks: map[*lease]weak.Pointer[block]{}, collectAt: leastCollectAt}
	m.OnClose(func() error {
		for l, reference := range h.snapshot() {
			if b := reference.Value(); b != nil {
				b.end("freed when its interpreter was closed")
			}
			l.end()
		}
		return nil
	})
	return h
}

func (h *heap) snapshot() map[*lease]weak.Pointer[block] {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return maps.Clone(h.blocks)
}

func (h *heap) used() int64 {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.size
}

// collect gives back the unreachable blocks now, where their clean-ups would run some time later.
func (h *heap) collect() {
	runtime.GC()
	for l, reference := range h.snapshot() {
		if reference.Value() == nil {
			l.end()
		}
	}
}

func (h *heap) allocate(size int, limit int64) (*block, error) {
	exceeds := func(bound int64) bool { return bound > 0 && int64(size) > bound-h.used() }
	if h.used() > 0 && (exceeds(h.collectAt) || exceeds(limit)) {
		h.collect()
		h.collectAt = max(leastCollectAt, 2*h.used())
	}
	if exceeds(limit) {
		return nil, exn.New(exn.OutOfMemory, "out of memory: %d bytes, with %d in use, are more than the limit of %d bytes", size, h.used(), limit)
	}
	pages, err := mapPages(size)
	if err != nil {
		return nil, exn.New(exn.OutOfMemory, "out of memory: the system refused %d bytes: %w", size, err)
	}
	b := &block{data: pages}
	var l *lease
	b.leased(func() {
		unmapPages(pages)
		h.mutex.Lock()
		defer h.mutex.Unlock()
		delete(h.blocks, l)
		h.size -= int64(size)
	})
	l = b.lease
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.blocks[l] = weak.Make(b)
	h.size += int64(size)
	return b, nil
}

// allocate makes a block of count zeroed items of size bytes.
func allocate(m *vm.Machine, count, size int) (*block, error) {
	total, ok := scale(count, size)
	switch {
	case !ok:
		return nil, exn.New(exn.OutOfMemory, "out of memory: %d items of %d bytes cannot be addressed", count, size)
	case total >= largeBlock:
		if m.MaxMemory > 0 {
			if err := m.Reserve(total, 1); err != nil {
				return nil, err
			}
		}
		return vm.Local(m, newHeap).allocate(total, m.MaxMemory)
	}
	if err := m.Reserve(total, 1); err != nil {
		return nil, err
	}
	return &block{data: aligned(total)}, nil
}

// aligned allocates in Go's heap.
func aligned(size int) []byte {
	alignment := min(maxAlignment, 1<<(bits.Len(uint(size|1))-1))
	room := make([]byte, size+alignment)
	start := int(-address(room)) & (alignment - 1)
	return room[start : start+size : start+size]
}

// maxOffset is far beyond any memory, and small enough that sums of a few offsets cannot overflow.
const maxOffset = 1 << (bits.UintSize - 4)

// scale multiplies a count, which may be negative, by a size.
func scale(count, size int) (product int, ok bool) {
	high, low := bits.Mul(uint(max(count, -count)), uint(size))
	return count * size, high == 0 && low <= maxOffset
}

func address(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }
