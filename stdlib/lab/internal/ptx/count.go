// Package ptx counts the bytes and operations of a launch, by following some of its work-items through the kernel's
// PTX on the host. PTX is NVIDIA's virtual assembly, and Clang can make it from the source for any other device.
//
// A work-item runs with its true indices and the launch's true scalars, so loops and guards that depend on those go
// as they do on the device. Memory is not modelled: a load gives an unknown value, and so does all that is computed
// from one. Where a branch depends on such a value a coin decides, and the count says so. Each buffer has an address
// range of its own, so an access tells its parameter, and how far it is from that of the next work-item.
package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Launch is what a kernel is run with.
type Launch struct {
	Kernel                string
	Global, Local, Offset []int // Local and Offset may be empty.
	// Values has the bytes of each argument that is passed by value, and nil for each pointer.
	Values [][]byte
}

// Count is what a whole launch does.
type Count struct {
	// Bytes is what the work-items load from and store to global memory, whether or not a cache serves it.
	Bytes float64
	// SectorBytes is what those accesses take in sectors of 32 bytes, which neighbouring work-items may share.
	SectorBytes              float64
	LocalBytes, PrivateBytes float64
	// Flops counts a multiply-add as two, and DoubleFlops is the part of them in double precision.
	Flops, DoubleFlops float64
	Instructions       float64
	// CostlyCalls counts the calls of functions such as pow, each as one of the Flops. Costly names the first.
	CostlyCalls float64
	Costly      string

	// Guessed says that a branch depends on data, and Partial that a loop does, so that the counts may be far too low.
	Guessed, Partial bool
	// Scatter is the access that wastes the most, if any has neighbouring work-items far apart.
	Scatter *Scatter
}

// Scatter is an access at which neighbouring work-items are far apart.
type Scatter struct {
	Param   int
	IsStore bool
	Stride  int // in bytes
}

// Add adds factor times other to c.
func (c *Count) Add(other Count, factor float64) {
	c.Bytes += factor * other.Bytes
	c.SectorBytes += factor * other.SectorBytes
	c.LocalBytes += factor * other.LocalBytes
	c.PrivateBytes += factor * other.PrivateBytes
	c.Flops += factor * other.Flops
	c.DoubleFlops += factor * other.DoubleFlops
	c.Instructions += factor * other.Instructions
	c.CostlyCalls += factor * other.CostlyCalls
	c.Costly = cmp.Or(c.Costly, other.Costly)
	c.Guessed = c.Guessed || other.Guessed
	c.Partial = c.Partial || other.Partial
	if c.Scatter == nil {
		c.Scatter = other.Scatter
	}
}

const (
	// maxPairs is how many pairs of neighbours are followed, unless they have taken enoughSteps before that.
	maxPairs    = 512
	enoughSteps = 2_000_000
	// maxSteps ends one work-item, after about a second.
	maxSteps = 20_000_000

	sectorBytes = 32
	warpSize    = 32
	// farApart is the stride from which each work-item of a warp needs a cache line of its own.
	farApart = 128
	// guessedGroup is the most work-items in a group whose size is left to the driver.
	guessedGroup = 256
)

// A grid is a launch's range in three dimensions.
type grid struct {
	dimensions            int
	global, local, offset [3]int
}

func gridOf(l Launch) (grid, error) {
	g := grid{dimensions: len(l.Global), global: [3]int{1, 1, 1}, local: [3]int{1, 1, 1}}
	copy(g.global[:], l.Global)
	copy(g.local[:], l.Local)
	copy(g.offset[:], l.Offset)
	if slices.Min(g.global[:]) < 1 || slices.Min(g.local[:]) < 1 {
		return g, errors.New("the launch has no work-items")
	}
	for size := 1; len(l.Local) == 0 && size <= guessedGroup; size++ {
		if g.global[0]%size == 0 {
			g.local[0] = size
		}
	}
	return g, nil
}

func (g grid) groups(dimension int) int {
	return (g.global[dimension] + g.local[dimension] - 1) / g.local[dimension]
}

// locate gives the indices of the nth work-item, where those of a group follow each other as they do in warps.
func (g grid) locate(n int) (group, local [3]int) {
	for d := range local {
		local[d], n = n%g.local[d], n/g.local[d]
	}
	for d := range group {
		group[d], n = n%g.groups(d), n/g.groups(d)
	}
	return group, local
}

// Count counts a launch.
func (m *Module) Count(l Launch) (Count, error) {
	kernel := m.functions[l.Kernel]
	if kernel == nil || len(kernel.params) != len(l.Values) {
		return Count{}, fmt.Errorf("the PTX has no kernel %s with %d parameters", l.Kernel, len(l.Values))
	}
	g, err := gridOf(l)
	if err != nil {
		return Count{}, err
	}
	items := g.global[0] * g.global[1] * g.global[2]
	pairs := (items + 1) / 2
	parts := min(pairs, maxPairs)
	random := rand.New(rand.NewPCG(1, 1))
	var sum Count
	waste := map[Scatter]float64{}
	followed := 0
	// One pair comes from each part of the range. The parts come in random order, as the steps may run out.
	for _, part := range random.Perm(parts) {
		first, end := part*pairs/parts, (part+1)*pairs/parts
		n := 2 * (first + random.IntN(end-first))
		var pair []*workItem
		for ; n < items && len(pair) < 2; n++ {
			item := &workItem{module: m, grid: g, random: random, accesses: map[*instruction]*access{}}
			item.group, item.local = g.locate(n)
			item.start(kernel, l.Values)
			pair = append(pair, item)
		}
		for i, item := range pair {
			item.countSectors(pair[len(pair)-1-i], waste)
			sum.Add(item.count, 1)
		}
		followed += len(pair)
		if sum.Instructions > enoughSteps {
			break
		}
	}
	var total Count
	total.Add(sum, float64(items)/float64(followed))
	most := sum.SectorBytes / 4 // Less waste than this is not worth a word.
	for scatter, bytes := range waste {
		if bytes > most || bytes == most && total.Scatter != nil && scatter.Param < total.Scatter.Param {
			total.Scatter, most = &scatter, bytes
		}
	}
	return total, nil
}

// An access is one instruction's use of global memory by one work-item.
type access struct {
	first   value // the address of the first time
	size    int
	times   float64
	isStore bool
}

// countSectors takes the stride to the neighbour at each instruction to hold across the warp and the loop.
func (w *workItem) countSectors(neighbour *workItem, waste map[Scatter]float64) {
	for in, a := range w.accesses {
		taken := float64(a.size)
		other := neighbour.accesses[in]
		if other != nil && w != neighbour && a.first.known && other.first.known &&
			paramAt(a.first) == paramAt(other.first) {
			stride := int(max(a.first.bits, other.first.bits) - min(a.first.bits, other.first.bits))
			taken = max(float64(min(stride, max(a.size, sectorBytes))), float64(sectorBytes)/warpSize)
			if stride >= farApart && a.size < sectorBytes && paramAt(a.first) >= 0 {
				waste[Scatter{paramAt(a.first), a.isStore, stride}] += a.times * (taken - float64(a.size))
			}
		}
		w.count.SectorBytes += a.times * taken
	}
}
