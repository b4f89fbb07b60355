//go:build unix

package worker

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

const (
	// arenaSize is address space only: pages come into being as they are used.
	arenaSize = 256 << 30
	// arenaKept is how much of it keeps its pages between uses.
	arenaKept = 80 << 20
	pageSize  = 16 << 10
)

// arena is the memory that both processes have.
type arena struct {
	file   *os.File
	remote uint64 // its address in the worker

	mu     sync.Mutex
	memory []byte
	blocks []*block // in order of offset
}

// block is a part of the arena that stands for host memory.
type block struct {
	offset, size int
	host         []byte // set while the driver has yet to write it
	users        int
}

func newArena() (*arena, error) {
	file, err := sharedFile()
	if err != nil {
		return nil, err
	}
	a := &arena{file: file}
	if err = file.Truncate(arenaSize); err == nil {
		a.memory, err = mapArena(int(file.Fd()))
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("shared memory: %w", err)
	}
	return a, nil
}

func mapArena(fd int) ([]byte, error) {
	return unix.Mmap(fd, 0, arenaSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func (a *arena) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.memory != nil {
		_ = unix.Munmap(a.memory) // it is a whole mapping
		a.memory = nil
		a.file.Close()
	}
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// lend shares a block with an earlier loan of the same memory, so that a write
// which is queued behind a read sends what was read, as it does in one process.
func (a *arena) lend(host []byte, fill bool) (driver.Loan, error) {
	a.mu.Lock()
	for _, b := range a.blocks {
		if at := addressOf(host) - addressOf(b.host); at < uintptr(len(b.host)) && len(host) <= len(b.host)-int(at) {
			b.users++
			a.mu.Unlock()
			return &loan{arena: a, block: b, offset: b.offset + int(at), host: host}, nil
		}
	}
	a.mu.Unlock()
	l, err := a.lendApart(host, fill)
	if err != nil {
		return nil, err
	}
	if !fill {
		a.mu.Lock()
		defer a.mu.Unlock()
		l.block.host, l.owner = host, true
	}
	return l, nil
}

func (a *arena) lendApart(host []byte, fill bool) (*loan, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	b := &block{size: (len(host) + pageSize - 1) &^ (pageSize - 1), users: 1}
	i := 0
	for ; i < len(a.blocks) && a.blocks[i].offset-b.offset < b.size; i++ {
		b.offset = a.blocks[i].offset + a.blocks[i].size
	}
	if b.size > len(a.memory)-b.offset {
		return nil, errors.New("the memory that is shared with the driver's process is used up")
	}
	a.blocks = slices.Insert(a.blocks, i, b)
	if fill {
		copyInParallel(a.memory[b.offset:][:len(host)], host)
	}
	return &loan{arena: a, block: b, offset: b.offset, host: host}, nil
}

type loan struct {
	arena  *arena
	block  *block
	offset int
	host   []byte
	owner  bool // of block.host, which the host may change once this ends
}

func (l *loan) Address() uint64 { return l.arena.remote + uint64(l.offset) }

func (l *loan) End(keep bool) {
	a, b := l.arena, l.block
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.memory == nil {
		return
	}
	if keep {
		copyInParallel(l.host, a.memory[l.offset:])
	}
	if l.owner {
		b.host = nil
	}
	if b.users--; b.users > 0 {
		return
	}
	i, _ := slices.BinarySearchFunc(a.blocks, b.offset, func(b *block, offset int) int { return cmp.Compare(b.offset, offset) })
	a.blocks = slices.Delete(a.blocks, i, i+1)
	if end := b.offset + b.size; end > arenaKept {
		discard(a.memory[max(b.offset, arenaKept):end])
	}
}

func copyInParallel(dst, src []byte) {
	inParallel(len(dst), func(start, end int) { copy(dst[start:end], src[start:end]) })
}

// inParallel shares a copy of size bytes among threads, since one cannot keep up with a driver's own transfers.
func inParallel(size int, copyPart func(start, end int)) {
	const step, maxThreads = 1 << 20, 8
	var next atomic.Int64
	work := func() {
		for start := int(next.Add(step) - step); start < size; start = int(next.Add(step) - step) {
			copyPart(start, min(start+step, size))
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxThreads, size/step) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
