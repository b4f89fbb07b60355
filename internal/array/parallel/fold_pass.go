package parallel

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/ints"
)

// The kernels of a plan that reduces, scans or filters, and the settings that cl/fold.cl describes.
const (
	reduceKernel, scanKernel = 0, 1

	foldSettings = "length, lines, stretch, parts, bundle, items, packed, last"
)

// A fold is one reduction, scan or filter on one device. It takes a pass over the elements, and further passes over
// the totals of their parts.
type fold struct {
	*Engine
	temps *cltemplate.Scratch
	task  task
	Reduction
	out *device.Array
}

// A course is how the kernels of a fold go through the lines. It is part of a job.
type course struct {
	// folded is how many of the walk's dimensions run along a line.
	folded int
	// across gives neighbouring lines to neighbouring work-items, or to a CPU's innermost loop. Otherwise those have
	// the neighbours within a line.
	across bool
	// single gives a GPU's work-group just one line, where it goes along.
	single bool
	// ragged says that packs are of no use, where a kernel cannot decide that as it runs.
	ragged bool
	// reuses gives a work-item several lines along dimension 2, for which some operand is the same.
	reuses bool
}

// A pass is the launches that go through some lines, and how they cut those up.
type pass struct {
	*plan
	course
	lines lines
	order []int // that of lines.kept in the walk
	walk  walk

	length, count  int // of a line, and of the lines
	stretch, parts int
	bundle         int // the lines that are worked on together
	items          int // how many bundles there are
	packed         bool

	// totals has the total of each part, unless those are the results.
	totals *device.Array
}

// foldLimits are the sizes at which a fold changes its course.
type foldLimits struct {
	// isSerial says that the kernels are those for a CPU.
	isSerial bool
	// shortLine is the greatest length of a line that is not worth sharing among work-items, or vectorizing.
	shortLine int
	// busyItems is how many work-items keep the device busy to the end.
	busyItems int
	// leastStretch and mostStretch bound the parts of a pass that goes across. Short parts make many totals, and the
	// rounding of a long one grows with its length.
	leastStretch, mostStretch int
	// carriedTiles is the most tiles that one work-group scans in a row, which also bounds the rounding.
	carriedTiles int
}

func (f *fold) limits() foldLimits {
	s := f.out.Session()
	limits := gpuLimits(f.task, s.ComputeUnits)
	if s.ActsAsCPU() {
		limits = foldLimits{isSerial: true, shortLine: 8, busyItems: 4 * s.ComputeUnits,
			leastStretch: 64, mostStretch: 2048, carriedTiles: 4}
	}
	if f.relimit != nil {
		f.relimit(&limits)
	}
	return limits
}

func gpuLimits(task task, units int) foldLimits {
	// A compute unit holds up to 2048 work-items, and two waves of those even out their ends.
	limits := foldLimits{shortLine: 16, busyItems: 4096 * units, leastStretch: 64, mostStretch: 16384, carriedTiles: 64}
	if task != reducing { // A scan stores each element, and has fewer levels of totals.
		limits.shortLine, limits.mostStretch = 8, 4096
	}
	return limits
}

// longLine is the length from which a pass leaves further dimensions to the next one. It then finds its elements
// without dividing and may go across, at the price of a total for each such line.
const longLine = 64

// reduce stores the result of each line.
func (f *fold) reduce(l lines) error {
	for {
		now := 1
		for now < len(l.folded) && size(l.folded[:now]) < longLine {
			now++
		}
		later := len(l.folded) - now
		l.folded, l.kept = l.folded[:now], slices.Concat(l.folded[now:], l.kept)
		p, err := f.plan(l)
		if err != nil {
			return err
		}
		if p.parts == 1 && later == 0 {
			return f.launch(p, reduceKernel, f.out)
		}
		if err := f.reduceParts(p); err != nil {
			return err
		}
		l = p.ofTotals()
		l.folded, l.kept = merged(append(l.folded, l.kept[:later]...)), l.kept[later:]
	}
}

// reduceParts makes the totals of a pass.
func (f *fold) reduceParts(p *pass) (err error) {
	if p.totals, err = f.temps.Array(f.out.Session(), f.Total, p.count*p.parts); err != nil {
		return err
	}
	return f.launch(p, reduceKernel, nil)
}

// scan stores the running totals of each line.
func (f *fold) scan(l lines) error {
	p, err := f.plan(l)
	if err != nil {
		return err
	}
	if p.parts > 1 {
		if err := f.scanParts(p); err != nil {
			return err
		}
	}
	return f.launch(p, scanKernel, f.out)
}

// scanParts makes the totals of a pass, each of which takes in all of its line up to the end of its part.
func (f *fold) scanParts(p *pass) error {
	if err := f.reduceParts(p); err != nil || p.parts == 1 {
		return err
	}
	// The totals are scanned in place.
	l := p.ofTotals()
	l.starts[0] = l.starts[1]
	for _, d := range slices.Concat(l.folded, l.kept) {
		d.steps[0] = d.steps[1]
	}
	inPlace := fold{Engine: f.Engine, temps: f.temps, task: scanning, Reduction: f.Reduction, out: p.totals}
	return inPlace.scan(l)
}

// plan chooses the course of a pass over l, builds its kernels and cuts the lines into parts.
func (f *fold) plan(l lines) (_ *pass, err error) {
	p := &pass{lines: l, order: l.keptOrder(), length: size(l.folded), count: size(l.kept)}
	kept := []dimension{l.once()} // so that a single line needs no program of its own
	for _, i := range p.order {
		kept = append(kept, l.kept[i])
	}
	p.walk = walk{starts: l.starts, dims: slices.Concat(l.folded, merged(kept))}
	p.folded = len(l.folded)

	j := job{session: f.out.Session(), task: f.task, mapper: l.in.Map.Function, op: f.Op.Function,
		acc: f.Total, out: f.out.Type, finish: f.finish.Function, hasInit: f.Init != nil}
	limits := f.limits()
	p.across = p.goesAcross(limits, j.isCostly())
	if !limits.isSerial {
		p.chooseLoads(f.task)
	}
	j.course = p.course
	if p.plan, err = f.planFor(j, l.in, &p.walk); err != nil {
		return nil, err
	}
	p.packed = p.hasPacks(p.lanes)
	if p.across {
		p.cutAcross(limits)
	} else {
		p.cutAlong(limits, f.task)
	}
	p.parts = ints.CeilDiv(p.length, p.stretch)
	return p, nil
}

// narrowBundle is the fewest neighbouring lines that fill a CPU's vectors.
const narrowBundle = 8

func (p *pass) goesAcross(limits foldLimits, isCostly bool) bool {
	along, across := p.walk.dims[0], p.walk.dims[p.folded]
	switch {
	case p.count == 1 || limits.isSerial && across.length < narrowBundle:
		return false
	case p.length <= limits.shortLine:
		return true
	case !isCostly && ints.Abs(across.steps[0]) == 1 && ints.Abs(along.steps[0]) >= farStep:
		return true // A scan's result lies across, and stores that are far apart cost more than such loads.
	case isCostly && !limits.isSerial: // Memory matters little, so long as every work-item has work.
		return p.count*ints.CeilDiv(p.length, limits.leastStretch) >= limits.busyItems/8
	}
	operands := p.lines.arrayTracks()
	return p.lines.traffic(across, operands) < p.lines.traffic(along, operands)
}

// chooseLoads settles the part of a GPU's course that decides how elements are loaded.
func (p *pass) chooseLoads(task task) {
	if !p.across {
		p.single = p.count == 1 || task == scanning && p.length > gpuGroup*scanRounds*scanLanes/2
		p.ragged = task == scanning && !p.hasPacks(scanLanes)
		return
	}
	operands, dims := p.lines.arrayTracks(), p.walk.dims
	isUnit := func(track int) bool { return dims[0].steps[track] == 1 }
	hasNeighbours := isUnit(0) || slices.ContainsFunc(operands, isUnit)
	p.ragged = !hasNeighbours || p.length%acrossLanes != 0 || !p.hasPacks(acrossLanes)
	if task == reducing && p.folded == 1 && len(dims) > 2 && dims[2].length >= reusedRows {
		isReused := func(track int) bool { return dims[2].steps[track] == 0 && dims[0].steps[track] != 0 }
		p.reuses = slices.ContainsFunc(operands, isReused)
	}
}

// hasPacks reports whether a pack of so many lanes may start at any multiple of that along a line.
func (p *pass) hasPacks(lanes int) bool {
	return p.walk.isAligned(lanes) && (p.folded == 1 || p.walk.dims[0].length%lanes == 0)
}

// serialTiles is how many tiles' worth of elements make a CPU's work-group worth its start.
const serialTiles = 8

func (p *pass) cutAlong(limits foldLimits, task task) {
	p.stretch = p.tile()
	// Where there are lines enough, a scan reads them just once.
	if task == scanning && p.length <= limits.carriedTiles*p.tile() && p.count*p.group >= limits.busyItems/4 {
		p.stretch = max(p.stretch, p.length)
	}
	switch {
	case p.serial:
		p.bundle = min(serialTiles*p.tile()/min(p.length, p.stretch), p.count/limits.busyItems)
		p.bundle = max(p.bundle, min(p.count, narrowBundle-1), 1)
	case p.single:
		p.bundle = 1
	default:
		span := max(ints.CeilDiv(min(p.length, p.tile()), p.lanes), 2)
		if task != reducing {
			span = max(span, p.rounds)
		}
		p.bundle = p.group * p.rounds >> bits.Len(uint(span-1))
	}
	p.items = ints.CeilDiv(p.count, p.bundle)
}

// Where lines lie pageStep or more apart, as in a transpose, they may compete for a few sets of a CPU's cache.
// A bundle then has only crossingLines of them.
const pageStep, crossingLines = 256, 16

func (p *pass) cutAcross(limits foldLimits) {
	// A bundle lies along one dimension, and the last along it may be short.
	var extent int
	switch {
	case p.serial:
		across := p.walk.dims[p.folded]
		p.bundle, extent = p.rounds, across.length
		if slices.ContainsFunc(across.steps, func(step int) bool { return ints.Abs(step) >= pageStep }) {
			p.bundle = min(p.bundle, crossingLines)
		}
	case p.rows > 1:
		p.bundle, extent = p.rows, p.walk.dims[2].length
	default:
		p.bundle, extent = 1, p.count
	}
	p.items = p.count / extent * ints.CeilDiv(extent, p.bundle)

	// A further pass costs more than a few idle work-items do.
	p.stretch = p.length
	if p.items < limits.busyItems/4 && p.length > 2*limits.leastStretch {
		p.stretch = max(p.length/ints.CeilDiv(limits.busyItems, p.items), limits.leastStretch)
	}
	p.stretch = ints.RoundUp(min(p.stretch, limits.mostStretch), wholeBlocks)
}

// wholeBlocks is a multiple of the elements that any kernel takes at once when it goes across.
const wholeBlocks = 16

// launch queues a kernel of the pass. out is nil where it only makes totals.
func (f *fold) launch(p *pass, kernel int, out *device.Array) error {
	l := launch{kernel: kernel, walk: &p.walk, out: out, totals: p.totals, in: p.lines.in, op: f.Op,
		finish: f.finish, init: f.Init, groups: p.items * p.parts}
	if p.across {
		l.groups = ints.CeilDiv(l.groups, p.group)
	}
	return f.run(p.plan, l,
		p.length, p.count, p.stretch, p.parts, p.bundle, p.items, setting(p.packed), setting(out != nil))
}
