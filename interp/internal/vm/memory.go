package vm

import (
	"github.com/clrepl/clrepl/interp/internal/exn"
)

// MaxAllocation is the size in bytes of the largest object that a script can make in Go's heap,
// where running out of memory would end the process.
const MaxAllocation = 1 << 33

// Reserve is called before a builtin allocates count items of size bytes, where the script chose
// count. It refuses what is too much, and counts the work.
func (m *Machine) Reserve(count, size int) error {
	limit := int64(MaxAllocation)
	if m.MaxMemory > 0 {
		limit = min(limit, m.MaxMemory)
	}
	if size > 0 && int64(count) > limit/int64(size) {
		return exn.New(exn.OutOfMemory, "out of memory: %d items of %d bytes are more than the limit of %d bytes", count, size, limit)
	}
	const bytesPerStep = 64
	return m.Spend(count * size / bytesPerStep)
}

func (m *Machine) checkMemory() error { return nil }
