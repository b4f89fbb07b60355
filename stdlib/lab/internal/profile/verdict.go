package profile

import (
	"fmt"
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
)

// Bound is what limits the speed.
type Bound string

// The bounds.
const (
	Memory       Bound = "memory"
	LocalMemory  Bound = "local-memory"
	Arithmetic   Bound = "arithmetic"
	Spills       Bound = "spills"
	FewWorkItems Bound = "work-items"
	Launches     Bound = "launches"
	Transfers    Bound = "transfers"
	Host         Bound = "host"
	Unknown      Bound = "unknown"
)

// Verdict is a bound, and the same in words with its evidence.
type Verdict struct {
	Bound Bound
	Text  string
}

func verdict(bound Bound, format string, args ...any) Verdict {
	return Verdict{bound, fmt.Sprintf(format, args...)}
}

const (
	// A kernel that reaches this share of a peak is bound by it. Real code does other things too, so none reaches all:
	// on a GPU even a plain copy of floats has only two thirds of the bandwidth.
	nearPeak = 0.4
	// No kernel passes the measured bandwidth by this much without the help of caches.
	fromCaches = 1.25
	// A kernel that is shorter than this takes little more than any launch does.
	tinyKernel = 10 * time.Microsecond
	// A call of a function such as pow takes no longer than this, even in a CPU's library.
	slowestCall = time.Microsecond
	// manyLaunches is enough of them for their cost to be the point.
	manyLaunches = 10
	// A GPU needs about this many work-items on each compute unit to hide the latency of memory.
	itemsPerUnit = 256
)

func (r *Row) rate(amount float64) float64 { return amount / max(r.Time, 1).Seconds() }

// MemoryShare is the share of the peak bandwidth that the kernel's accesses come to. Caches can take it past 1.
func (r *Row) MemoryShare() float64 { return r.rate(r.Bytes) / r.Peak.Bytes }

// ArithmeticShare is the share of the device's arithmetic that the kernel uses.
func (r *Row) ArithmeticShare() float64 {
	share := r.rate(r.Flops-r.DoubleFlops) / r.Peak.Flops
	if r.Peak.DoubleFlops > 0 {
		share += r.rate(r.DoubleFlops) / r.Peak.DoubleFlops
	}
	return share
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// judgeKernel tries the bounds in order of how sure the evidence for each is.
func judgeKernel(r *Row, computeUnits int, isCPU bool) Verdict {
	if !r.Timed {
		return verdict(Unknown, "cannot tell, as its queue has no profiling")
	}
	first := r.commands[0]
	items, groupSize := product(first.Range.Global), product(first.Range.Local)
	// No more than the buffers can have come from memory itself. The rest came from caches.
	inBuffers := bufferBytes(r.commands)
	fromMemory := r.rate(min(r.Bytes, 2*inBuffers)) / r.Peak.Bytes
	isFew := groupSize > 0 && items/groupSize < computeUnits || items < computeUnits ||
		!isCPU && items < itemsPerUnit*computeUnits
	// A multiply-add is one instruction, so half the peak of operations is the peak of instructions.
	instructions := r.rate(r.Instructions) / (r.Peak.Flops / 2)
	local := 0.0
	if r.Peak.LocalBytes > 0 {
		local = r.rate(r.LocalBytes) / r.Peak.LocalBytes
	}
	switch {
	// Local memory is counted high, since a read that the work-items share costs less than its bytes.
	case r.ArithmeticShare() >= max(nearPeak, min(fromMemory, 1), local*3/4):
		return verdict(Arithmetic, "bound by arithmetic, at %s of the peak", percent(r.ArithmeticShare()))
	case r.Method == Buffers && fromMemory > fromCaches && r.Time > tinyKernel*time.Duration(r.Calls) && !isFew:
		return verdict(Unknown, "cannot tell, as it is too fast to touch all of its buffers, or finds them in caches")
	case local >= max(nearPeak, fromMemory):
		return verdict(LocalMemory, "bound by local memory, with %s bytes of it for each operation; "+
			"keep more in registers", measure.Figure(r.LocalBytes/max(r.Flops, 1)))
	case fromMemory > fromCaches && r.Method != Buffers:
		return verdict(Memory, "bound by memory, and finds its data in the caches, at %s of the peak bandwidth",
			percent(fromMemory))
	case fromMemory >= nearPeak && (r.Method != Buffers || !isFew) && r.Bytes <= 2*inBuffers:
		return verdict(Memory, "bound by memory, at %s of the peak bandwidth", percent(fromMemory))
	case r.Time < tinyKernel*time.Duration(r.Calls):
		return verdict(Launches, "bound by launches: a call takes only %s; give each one more work",
			duration(r.Time/time.Duration(r.Calls)))
	case isFew:
		return verdict(FewWorkItems, "bound by too few work-items: %s cannot fill %s",
			describeRange(items, groupSize), wording.Count(computeUnits, "compute unit"))
	case r.Resources.SpillBytes > 0:
		return verdict(Spills, "bound by memory, as registers spill to it (%d bytes); keep fewer values alive at once",
			r.Resources.SpillBytes)
	case !isCPU && r.rate(r.PrivateBytes)/r.Peak.Bytes >= nearPeak:
		return verdict(Spills, "bound by memory, as a private array spills to it; only constant indices "+
			"keep one in registers")
	case r.Scatter != nil && r.rate(r.SectorBytes)/r.Peak.Bytes >= nearPeak:
		return verdict(Memory, "bound by memory, with scattered accesses that use only %s of what they move",
			percent(r.Bytes/r.SectorBytes))
	case r.MemoryShare() >= nearPeak && r.Bytes > 2*inBuffers:
		return verdict(Memory, "bound by memory: it goes over its buffers %.0f times, through the caches; "+
			"reuse values in registers or local memory", r.Bytes/inBuffers)
	case !isCPU && instructions >= nearPeak:
		return verdict(Arithmetic, "bound by arithmetic, mostly on integers, at about %s of the peak rate of "+
			"instructions", percent(min(instructions, 1)))
	case r.Method == Buffers:
		return verdict(Unknown, "cannot tell, as its operations could not be counted")
	case r.rate(r.CostlyCalls)*slowestCall.Seconds() >= nearPeak:
		return verdict(Unknown, "cannot tell, but suspects its %.0f calls of %s and the like, which are counted as "+
			"one operation each and may take hundreds; try plain arithmetic or a native_ function",
			r.CostlyCalls, r.Costly)
	case r.Partial:
		return verdict(Unknown, "cannot tell, as part of its work could not be counted")
	}
	return verdict(Unknown, "cannot tell: it is near no peak, so it may be waiting for latency, barriers or atomics")
}

func describeRange(items, groupSize int) string {
	if groupSize == 0 {
		return wording.Count(items, "work-item")
	}
	return fmt.Sprintf("%s of %d", wording.Count(items/groupSize, "group"), groupSize)
}

func duration(d time.Duration) string {
	if d < time.Millisecond {
		return measure.Figure(d.Seconds()*1e6) + " µs"
	}
	return measure.Figure(d.Seconds()*1e3) + " ms"
}

// judge gives the verdict on the whole.
func (p *Profile) judge() Verdict {
	if len(p.Rows) == 0 {
		return verdict(Unknown, "cannot tell, as nothing was queued on a device")
	}
	var transfers, total time.Duration
	calls := 0
	for _, row := range p.Rows {
		if !row.Timed {
			return verdict(Unknown, "cannot tell, as a queue has no profiling; make it with CL_QUEUE_PROFILING_ENABLE")
		}
		calls, total = calls+row.Calls, total+row.Time
		if !row.IsKernel {
			transfers += row.Time
		}
	}
	top, mean := p.Rows[0], total/time.Duration(calls)
	idleShare := percent(p.Idle.Seconds() / max(p.Busy+p.Idle, 1).Seconds())
	switch {
	case calls >= manyLaunches && mean < tinyKernel:
		return verdict(Launches, "bound by launches: %d commands take %s each, and the device is idle for %s of "+
			"the time; give each more work, or use record-launches", calls, duration(mean), idleShare)
	case p.Idle > p.Busy && !p.Built:
		return verdict(Host, "bound by the host: the device is idle for %s of the time, waiting for its next command "+
			"(on a first run, a driver may also be compiling)", idleShare)
	case transfers > total/2 || !top.IsKernel:
		return verdict(Transfers, "bound by transfers, which take %s of the device's time",
			percent(transfers.Seconds()/max(total, 1).Seconds()))
	case top.Verdict.Bound == Unknown:
		return verdict(Unknown, "for %s clrepl %s", top.Name, top.Verdict.Text)
	}
	return verdict(top.Verdict.Bound, "%s is %s", top.Name, top.Verdict.Text)
}

// Table is the profile for people.
func (p *Profile) Table() measure.Table {
	table := measure.Table{
		Title: fmt.Sprintf("profile: wall %s, device busy %s and idle %s", duration(p.Wall), duration(p.Busy),
			duration(p.Idle)),
	}
	if len(p.Rows) > 0 {
		table.Header = []string{"name", "calls", "device", "share", "idle before", "GB/s", "GFLOP/s"}
	}
	var total time.Duration
	devices := map[string]bool{}
	for _, row := range p.Rows {
		total += row.Time
		devices[row.Device.Name()] = true
	}
	methods := map[Method]bool{}
	var methodNotes []string
	for i, row := range p.Rows[:min(len(p.Rows), shownRows)] {
		name := row.Name
		if len(devices) > 1 {
			name += " on " + row.Device.Name()
		}
		table.Rows = append(table.Rows, append([]string{name, fmt.Sprint(row.Calls)}, row.figures(total)...))
		// The details of minor kernels would push the verdict off the screen.
		if row.Method == "" || i > 0 && row.Time < total/10 {
			continue
		}
		table.Notes = append(table.Notes, row.details(i > 0)...)
		if !methods[row.Method] {
			methods[row.Method] = true
			methodNotes = append(methodNotes, row.describeMethod())
		}
	}
	if more := len(p.Rows) - shownRows; more > 0 {
		table.Rows = append(table.Rows, []string{fmt.Sprintf("... %d more", more)})
	}
	if p.Built {
		methodNotes = append(methodNotes, "The wall and idle times take in builds; profile again to leave them out.")
	}
	table.Notes = append(append(table.Notes, methodNotes...), "Verdict: "+p.Verdict.Text+".")
	return table
}

func (r *Row) figures(total time.Duration) []string {
	if !r.Timed {
		return []string{"?"}
	}
	rate := func(amount float64) string {
		if amount == 0 {
			return "-"
		}
		return measure.Figure(r.rate(amount) / 1e9)
	}
	share := percent(r.Time.Seconds() / max(total, 1).Seconds())
	return []string{duration(r.Time), share, duration(r.Idle), rate(r.Bytes), rate(r.Flops)}
}

func (r *Row) details(withVerdict bool) []string {
	var facts []string
	add := func(isKnown bool, format string, args ...any) {
		if isKnown {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	add(r.Timed, "%s of the peak %s GB/s", percent(r.MemoryShare()), measure.Figure(r.Peak.Bytes/1e9))
	add(r.Timed && r.Method != Buffers, "%s of the peak %s GFLOP/s", percent(r.ArithmeticShare()),
		measure.Figure(r.flopsPeak()/1e9))
	lines := []string{r.Name + ": " + strings.Join(facts, ", ")}
	facts = nil
	add(r.Resources.Registers >= 0, "%d registers", r.Resources.Registers)
	add(r.Resources.SpillBytes >= 0, "%s spilled", wording.Bytes(r.Resources.SpillBytes))
	add(r.Resources.LocalBytes > 0, "%s of local memory", wording.Bytes(r.Resources.LocalBytes))
	add(r.Occupancy >= 0, "occupancy %s", percent(r.Occupancy))
	resources := strings.Join(facts, ", ")
	facts = nil
	add(resources != "", "  %s", resources)
	add(r.Scattered != "", "  %s", r.Scattered)
	add(r.Partial, "  its counts may be far too low: a loop depends on data, or part of its work is of "+
		"a kind that is not counted")
	add(r.Guessed && !r.Partial, "  its counts are rough: a branch depends on data, and was taken half the time")
	add(withVerdict, "  %s", r.Verdict.Text)
	return append(lines, facts...)
}

// flopsPeak is the peak of the precision that most of the operations have.
func (r *Row) flopsPeak() float64 {
	if r.DoubleFlops > r.Flops/2 {
		return r.Peak.DoubleFlops
	}
	return r.Peak.Flops
}

func (r *Row) describeMethod() string {
	if r.Method == Buffers {
		return fmt.Sprintf("The bytes of %s are %s, and its operations are not counted: %s.", r.Name, Buffers, r.WhyNot)
	}
	return fmt.Sprintf("Bytes and operations are %s.", r.Method)
}
