package vm

import (
	"runtime"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/sysmem"
)

// guardedSize is the growth of the heap that is worth asking the system about.
const guardedSize = 16 << 20

// A guard stops a run before the process is out of memory, which Go could not survive.
type guard struct {
	checkedAt int64 // in steps
	// The size of the heap when the run was first checked, and when to look again.
	baseline, nextLook int64
}

func heapSize() int64 { return metric("/memory/classes/heap/objects:bytes") }

// room is how much more the heap can hold.
func room() int64 {
	idle, released := metric("/memory/classes/heap/free:bytes"), metric("/memory/classes/heap/released:bytes")
	inUse := metric("/memory/classes/total:bytes") - idle - released
	return min(sysmem.Available()+idle, sysmem.AddressSpace()+idle+released, metric("/gc/gomemlimit:bytes")-inUse)
}

// check fails once the run has taken two thirds of what was left when it began, so that a host with a large
// heap of its own does not make small scripts fail.
func (g *guard) check() error {
	size := heapSize()
	if g.baseline == 0 || size < g.baseline {
		g.baseline = size
	}
	if g.nextLook = min(max(g.nextLook, g.baseline+guardedSize), size+guardedSize); size < g.nextLook {
		return nil
	}
	g.nextLook = size + guardedSize
	if (size-g.baseline)/2 < room() {
		return nil
	}
	runtime.GC()
	size = heapSize()
	// After a collection there must be some way to go, or the run would do nothing but collect.
	taken, left := size-g.baseline, room()
	if taken < guardedSize/2 || taken-taken/3 < left {
		return nil
	}
	e := exn.Plain(exn.OutOfMemory, "%w: the script has taken %d MiB, and %d MiB are left", ErrMemoryLimit, taken>>20, max(left, 0)>>20)
	e.Fatal = taken/8 > left
	return e
}

// admit fails if one allocation would take most of what is left.
func (*guard) admit(bytes int64) error {
	if bytes+bytes/8 < room() {
		return nil
	}
	runtime.GC()
	if left := room(); bytes+bytes/8 >= left {
		return exn.New(exn.OutOfMemory, "%w: %d MiB are needed, and %d MiB are left", ErrMemoryLimit, bytes>>20, max(left, 0)>>20)
	}
	return nil
}
