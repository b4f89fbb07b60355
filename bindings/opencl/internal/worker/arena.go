//go:build unix

package worker

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	// arenaSize is address space only: pages come into being as they are used.
	arenaSize = 256 << 30
	// arenaKept is how much of it keeps its pages between uses.
	arenaKept = 80 << 20
)

var pageSize = os.Getpagesize()

// arena is the memory that both processes have. Its lock also guards the loans and windows of its Driver.
type arena struct {
	file   *os.File
	remote uint64 // its address in the worker

	mu     sync.Mutex
	memory []byte
	blocks []*block // in order of offset
}

// block is whole pages of the arena.
type block struct {
	offset, size int
	users        int
	host         uintptr // the address of the host's pages that it mirrors, if any
	isShared     bool    // it is the mirror for every command that uses those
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

func (a *arena) isClosed() bool { return a.memory == nil }

func (a *arena) bytes(b *block) []byte { return a.memory[b.offset:][:b.size] }

// allocate returns the first free pages that hold size bytes, with one user.
func (a *arena) allocate(size int) (*block, error) {
	b := &block{size: (size + pageSize - 1) &^ (pageSize - 1), users: 1}
	i := 0
	for ; i < len(a.blocks) && a.blocks[i].offset-b.offset < b.size; i++ {
		b.offset = a.blocks[i].offset + a.blocks[i].size
	}
	if b.size > len(a.memory)-b.offset {
		return nil, errors.New("the memory that is shared with the driver's process is used up")
	}
	a.blocks = slices.Insert(a.blocks, i, b)
	return b, nil
}

// free ends one user's use of a block.
func (a *arena) free(b *block) {
	b.users--
	if b.users > 0 {
		return
	}
	a.blocks = slices.DeleteFunc(a.blocks, func(other *block) bool { return other == b })
	if end := b.offset + b.size; end > arenaKept {
		discard(a.memory[max(b.offset, arenaKept):end])
	}
}

// mirroring returns the shared block that mirrors an address of the host's. If there is none, it returns the next
// address that has one.
func (a *arena) mirroring(address uintptr) (found *block, next uintptr) {
	next = math.MaxUint64
	for _, b := range a.blocks {
		switch {
		case !b.isShared:
		case b.host > address:
			next = min(next, b.host)
		case address < b.host+uintptr(b.size):
			return b, 0
		}
	}
	return nil, next
}

func copyInParallel(dst, src []byte) {
	if len(dst) <= copyStep {
		copy(dst, src)
		return
	}
	inParallel(len(dst), func(start, end int) { copy(dst[start:end], src[start:end]) })
}

// copyStep is how much of a large copy a thread takes at a time.
const copyStep = 1 << 20

// inParallel shares a copy of size bytes among threads, since one cannot keep up with a driver's own transfers.
func inParallel(size int, copyPart func(start, end int)) {
	const step, maxThreads = copyStep, 8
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
