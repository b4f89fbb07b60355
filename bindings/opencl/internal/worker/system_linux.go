package worker

import (
	"os"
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
func copyAcross(pid int, local []byte, remote uint64, store bool) bool {
	move := unix.ProcessVMReadv
	if store {
		move = unix.ProcessVMWritev
	}
	var failed atomic.Bool
	inParallel(len(local), func(start, end int) {
		here, there := unix.Iovec{Base: &local[start]}, unix.RemoteIovec{Base: uintptr(remote) + uintptr(start), Len: end - start}
		here.SetLen(there.Len)
		if n, _ := move(pid, []unix.Iovec{here}, []unix.RemoteIovec{there}, 0); n != there.Len {
			failed.Store(true)
		}
	})
	return !failed.Load()
}
