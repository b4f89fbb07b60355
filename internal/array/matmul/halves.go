package matmul

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

var (
	//go:embed cl/halves.cl
	halvesSource string
	//go:embed cl/halves_warp.cl
	halvesWarpSource string
	//go:embed cl/halves_hopper.cl
	halvesHopperSource string
)

const (
	// ptxForHalves is the compute capability that brought the instructions of halves_warp.cl.
	ptxForHalves = 80
	// halvesHeight is the rows of a tile in both kernels.
	halvesHeight = 128
	// leastHalvesSide is the shortest side for which tensor cores gain more than their large tile wastes.
	leastHalvesSide = 32
	// halfPack is the halves that halves.cl copies at once.
	halfPack = packBytes / 2
)

// A halvesKernel has the sizes that halves.cl asks for. A work-group has a work-item for each column of its tile.
type halvesKernel struct {
	width, depth, stages, alignment int
	hopper                          bool
}

// hopperKernel has the only sizes that halves_hopper.cl can have.
var hopperKernel = halvesKernel{width: 256, depth: 64, stages: 4, alignment: 1024, hopper: true}

// warpKernel has the deepest slices that fit in local memory.
func warpKernel(target cltemplate.Target) halvesKernel {
	k := halvesKernel{width: halvesHeight, depth: 64, stages: 3, alignment: 128}
	for k.stages*(halvesHeight+k.width)*k.depth*dtype.Half.Size()+k.alignment > target.LocalMemory {
		k.depth /= 2
	}
	return k
}

func (j *job) suitsTensorCores() bool {
	half := dtype.Half.Type()
	return j.target.PTX >= ptxForHalves && j.a.array.Type == half && j.b.array.Type == half &&
		min(j.m, j.n, j.k) >= leastHalvesSide && max(j.m, j.n) > halvesHeight/2
}

func (j *job) halves() error {
	if !j.a.inPacks(halfPack) || !j.b.inPacks(halfPack) {
		if err := j.alignHalves(); err != nil {
			return err
		}
	}
	if err := j.trimFringes(halvesHeight); err != nil {
		return err
	}
	// Hopper's wide tiles must be mostly full, and must keep most of the device busy with k left whole.
	wide, narrow := j.tiles(halvesHeight, hopperKernel.width), j.tiles(halvesHeight, halvesHeight)
	if j.target.HopperOnly && 3*wide <= 2*narrow && 3*wide >= 2*j.target.Units && j.k <= maxSpan {
		if err := j.runHalves(hopperKernel, wide); !errors.Is(err, device.ErrNoHopper) {
			return err
		}
	}
	j.split(j.tilesAtOnce(halvesHeight)/narrow, 4*leastTiledSpan)
	return j.runHalves(warpKernel(j.target), narrow)
}

func (j *job) runHalves(k halvesKernel, tiles int) error {
	return j.run(cltemplate.Launch{
		Program: halvesProgram{j.operands(), k, j.a.alongK(), j.b.alongK()}, Kernel: "matmul_halves",
		Groups: tiles * j.splits(), GroupSize: k.width,
	})
}

// alignHalves starts again from copies of the operands whose rows do not start at whole packs.
func (j *job) alignHalves() error {
	var views [2]cltemplate.View
	for i, f := range []factor{j.a, j.b} {
		s, array := j.c.Session(), f.array
		if !f.inPacks(halfPack) {
			last := len(array.Shape) - 1
			shape := slices.Clone(array.Shape)
			shape[last] = ints.RoundUp(shape[last], halfPack)
			padded, err := j.scratch.Array(s, array.Type, shape...)
			if err != nil {
				return err
			}
			array, err = padded.Slice(last, 0, array.Shape[last])
			if err != nil {
				return err
			}
			if err := array.CopyFrom(f.array); err != nil {
				return err
			}
		}
		views[i] = cltemplate.ViewOf(array)
	}
	j.problem = newProblem(views[0], views[1])
	return nil
}

type halvesProgram struct {
	operands
	halvesKernel
	aAlongK, bAlongK bool
}

func (p halvesProgram) WriteSource(s *cltemplate.Source) {
	p.write(s, p.width)
	s.Define("A_LINES", halvesHeight)
	s.Define("B_LINES", p.width)
	s.Define("DEPTH", p.depth)
	s.Define("STAGES", p.stages)
	s.Define("ALIGNMENT", p.alignment)
	s.Define("A_ALONG_K", p.aAlongK)
	s.Define("B_ALONG_K", p.bAlongK)
	s.WriteString(halvesSource)
	if !p.hopper {
		s.WriteString(halvesWarpSource)
		return
	}
	var names, operands []string
	for i := range p.width / 2 {
		names = append(names, fmt.Sprint("%", i))
		operands = append(operands, fmt.Sprintf(`"+f"(sums[%d])`, i))
	}
	s.AllowHopper()
	s.Define("SUM_NAMES", strconv.Quote(strings.Join(names, ",")))
	s.Define("SUM_OPERANDS", strings.Join(operands, ", "))
	s.WriteString(halvesHopperSource)
}
