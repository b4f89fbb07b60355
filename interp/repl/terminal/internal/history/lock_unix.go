//go:build unix

package history

import (
	"os"
	"syscall"
)

// lock holds folder until it is closed. Some network file systems have no locks; appending is still the best that can be done there.
func lock(folder *os.File) { _ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX) }
