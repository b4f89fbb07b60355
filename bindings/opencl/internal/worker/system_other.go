//go:build unix && !linux

package worker

import (
	"os"

	"golang.org/x/sys/unix"
)

func sharedFile() (*os.File, error) {
	file, err := os.CreateTemp("", processName)
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// discard gives pages back to the system, if it can.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

// copyAcross cannot reach another process's memory on this system.
func copyAcross(int, []byte, uint64, bool) bool { return false }
