package device

import (
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
)

// The kernel only reads, since the next one would pay for writing dirty lines back. The memory holds zeros, so the
// store never happens, but the compiler cannot know that.
const evictSource = `kernel void read_all(global uint4 *x) {
  uint4 v = x[get_global_id(0)];
  if (v.x | v.y | v.z | v.w) x[0] = v;
}
`

// leastPastCaches is several times the last cache of today's GPUs. NVIDIA's driver reports only the first level.
const leastPastCaches = 256 << 20

// PastCaches is a number of bytes that the device's caches cannot hold, as far as its memory allows.
func (s *Session) PastCaches() (int, error) {
	const granule = 1 << 20
	cache, err := s.Device.Info(opencl.DEVICE_GLOBAL_MEM_CACHE_SIZE)
	if err != nil {
		return 0, err
	}
	size := min(max(2*cache.Int(), leastPastCaches), s.MaxAlloc, s.GlobalMemory/8)
	return max(size/granule, 1) * granule, nil
}

// An Evictor empties a device's caches, by reading more memory than they hold.
type Evictor struct {
	kernel *Kernel
	zeros  *Array
}

// NewEvictor makes an Evictor, which the caller frees.
func (s *Session) NewEvictor() (*Evictor, error) {
	program, err := s.build(Source{Name: "read_all", Text: evictSource, Trusted: true})
	if err != nil {
		return nil, err
	}
	kernel, err := program.Kernel("read_all")
	if err != nil {
		return nil, err
	}
	size, err := s.PastCaches()
	if err != nil {
		return nil, err
	}
	zeros, err := s.Zeros(dtype.UChar.Type(), dtype.Shape{size})
	return &Evictor{kernel, zeros}, err
}

// Evict queues the reading.
func (e *Evictor) Evict() error {
	const uint4Size = 16
	return e.kernel.launch(Range{Global: []int{e.zeros.Size() / uint4Size}}, []Arg{{Array: e.zeros}})
}

// Free gives the memory back.
func (e *Evictor) Free() { e.zeros.Free() }
