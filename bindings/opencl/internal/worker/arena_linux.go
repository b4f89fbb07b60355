package worker

import (
	"os"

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
