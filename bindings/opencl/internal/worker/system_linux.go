package worker

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

func sharedFile() (*os.File, error) {
	fd, err := unix.MemfdCreate(processName, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), processName), nil
}

// discard gives pages back to the system, if it can.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_REMOVE) }

// copyAcross copies straight between local and another process's memory, and reports whether the system let it.
// The kernel copies at half the speed of memcpy, so several threads share the work.
func copyAcross(pid int, local []byte, remote uint64, store bool) bool {
	const step = 2 << 20
	move := unix.ProcessVMReadv
	if store {
		move = unix.ProcessVMWritev
	}
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		for start := int(next.Add(step) - step); start < len(local) && !failed.Load(); start = int(next.Add(step) - step) {
			size, here := min(step, len(local)-start), unix.Iovec{Base: &local[start]}
			here.SetLen(size)
			if n, _ := move(pid, []unix.Iovec{here}, []unix.RemoteIovec{{Base: uintptr(remote) + uintptr(start), Len: size}}, 0); n != size {
				failed.Store(true)
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 4, len(local)/step) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return !failed.Load()
}
