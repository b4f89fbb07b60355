// Package sysmem tells how much more memory the system will give this process. It knows Linux; elsewhere
// it sees no limit.
package sysmem

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

// Unlimited is the answer where no limit is known.
const Unlimited = math.MaxInt64 / 2

// Available is the bytes of memory that are left, on the machine and in the process's control groups.
func Available() int64 { return available(os.DirFS("/")) }

// AddressSpace is the bytes that can still be mapped under ulimit -v.
func AddressSpace() int64 { return addressSpace(os.DirFS("/")) }

// A hierarchy is one version of control groups: where it is mounted, and what it calls its figures.
type hierarchy struct{ root, limit, used, reclaimable string }

var hierarchies = map[string]hierarchy{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file "},
}

func available(root fs.FS) int64 {
	left := int64(Unlimited)
	if kibibytes, ok := figure(root, "proc/meminfo", "MemAvailable:"); ok {
		left = kibibytes << 10
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		if h, ok := hierarchies[controller]; ok {
			for dir := path.Join(h.root, group); strings.HasPrefix(dir, h.root); dir = path.Dir(dir) {
				left = min(left, h.left(root, dir))
			}
		}
	}
	return left
}

func (h hierarchy) left(root fs.FS, dir string) int64 {
	limit, ok := figure(root, path.Join(dir, h.limit), "")
	if !ok || limit >= Unlimited {
		return Unlimited
	}
	used, _ := figure(root, path.Join(dir, h.used), "")
	reclaimable, _ := figure(root, path.Join(dir, "memory.stat"), h.reclaimable)
	return limit - used + reclaimable
}

func addressSpace(root fs.FS) int64 {
	limit, ok := figure(root, "proc/self/limits", "Max address space")
	if !ok {
		return Unlimited
	}
	kibibytes, _ := figure(root, "proc/self/status", "VmSize:")
	const arena = 64 << 20 // Go maps its heap in pieces of this size
	return min(limit, Unlimited) - kibibytes<<10 - arena
}

// figure is the number that follows label at the start of a line of the file.
func figure(root fs.FS, name, label string) (n int64, ok bool) {
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		if rest, found := strings.CutPrefix(line, label); found {
			for word := range strings.FieldsSeq(rest) {
				n, err := strconv.ParseInt(word, 10, 64)
				return n, err == nil
			}
		}
	}
	return 0, false
}
