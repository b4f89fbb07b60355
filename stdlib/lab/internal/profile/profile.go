// Package profile says where a device's time went, and why.
//
// [Profiler.Run] lists every kernel and transfer that some work queues, and adds them up by name. For the kernels
// that took the longest it then counts bytes and operations (package ptx), asks the driver for registers and spills
// (inspect.go), and holds the rates against what the device can do (peak.go). verdict.go draws the conclusion.
package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/ptx"
)

const (
	// shownRows is how many rows fit a screen. Only those kernels are examined.
	shownRows = 8
	// maxCounted is how many different launches of one kernel are counted. The others go by their work-items.
	maxCounted = 8
)

// Method is how the bytes of a kernel were found.
type Method string

// The methods.
const (
	OwnPTX   Method = "counted by following a sample of work-items through the driver's PTX"
	ClangPTX Method = "counted by following a sample of work-items through the PTX that Clang makes of the source"
	Buffers  Method = "taken to be the sizes of its buffers"
)

// Row is one kernel, or one kind of transfer, on one device.
type Row struct {
	Name   string
	Device *opencl.Device
	Calls  int
	Time   time.Duration // on the device
	Timed  bool          // false if a queue had no profiling
	// Idle is how long the device had sat idle before these commands.
	Idle     time.Duration
	IsKernel bool

	// Count is for all the calls. Of a transfer it has only the bytes.
	ptx.Count
	// The rest is set for a kernel that was examined, which has a Method.
	Method    Method
	WhyNot    string // why Method is Buffers
	Resources Resources
	Occupancy float64 // or -1
	Peak      Peak
	Verdict   Verdict
	// Scattered says where neighbouring work-items are far apart, or is "".
	Scattered string

	commands []opencl.Command
	kernel   *device.Kernel // nil if it was launched through the raw API
}

// Profile is the outcome of one run of some work.
type Profile struct {
	Rows []*Row // the longest first
	Wall time.Duration
	// Busy and Idle are for the busiest device, between the start of its first command and the end of its last.
	Busy, Idle time.Duration
	Built      bool // whether the work had a kernel built
	Verdict    Verdict
}

// A Profiler profiles the work of one Host.
type Profiler struct {
	Host        *device.Host
	PeaksPath   string // the file that keeps the devices' peaks, or ""
	MayRunTools bool

	peaks map[*opencl.Device]Peak
}

// Run calls work once, and waits for what it has queued.
func (p *Profiler) Run(work func() error) (*Profile, error) {
	profile := &Profile{}
	kernels := map[*opencl.Program][]*device.Kernel{}
	stopObserving := p.Host.Observe(device.Observer{
		Build: func(_ device.BuildRequest, isBuilt bool) error {
			profile.Built = profile.Built || !isBuilt
			return nil
		},
		Launch: func(call *device.Call) error {
			if program := call.Kernel.Program.Object; !slices.Contains(kernels[program], call.Kernel) {
				kernels[program] = append(kernels[program], call.Kernel)
			}
			return nil
		},
	})
	stop := p.Host.Runtime.Timeline()
	timing, err := p.Host.Time(work)
	commands := stop()
	stopObserving()
	if err != nil {
		return nil, err
	}
	profile.Wall = timing.Wall
	profile.addUp(commands, kernels)
	for _, row := range profile.Rows[:min(len(profile.Rows), shownRows)] {
		if row.IsKernel {
			if err := p.examine(row); err != nil {
				return nil, err
			}
		}
	}
	profile.Verdict = profile.judge()
	return profile, nil
}

// addUp makes the rows.
func (p *Profile) addUp(commands []opencl.Command, kernels map[*opencl.Program][]*device.Kernel) {
	type key struct {
		name    string
		program *opencl.Program
		device  *opencl.Device
	}
	type clock struct{ end, busy, idle time.Duration }
	rows, clocks := map[key]*Row{}, map[*opencl.Device]*clock{}
	slices.SortStableFunc(commands, func(a, b opencl.Command) int { return cmp.Compare(a.Start, b.Start) })
	for _, c := range commands {
		k := key{name: c.Name, device: c.Device}
		if c.Kernel != nil {
			k.program = c.Kernel.Program()
		}
		row := rows[k]
		if row == nil {
			row = newRow(c, kernels[k.program])
			rows[k], p.Rows = row, append(p.Rows, row)
		}
		row.Calls++
		row.Bytes += float64(c.Bytes)
		row.commands = append(row.commands, c)
		if !c.Timed {
			row.Timed = false
			continue
		}
		row.Time += c.End - c.Start
		if clocks[c.Device] == nil {
			clocks[c.Device] = &clock{end: c.Start}
		}
		// Commands of several queues may overlap.
		clock := clocks[c.Device]
		gap := max(c.Start-clock.end, 0)
		row.Idle += gap
		clock.idle += gap
		clock.busy += max(c.End-max(c.Start, clock.end), 0)
		clock.end = max(clock.end, c.End)
	}
	for _, clock := range clocks {
		if clock.busy >= p.Busy {
			p.Busy, p.Idle = clock.busy, clock.idle
		}
	}
	slices.SortStableFunc(p.Rows, func(a, b *Row) int { return cmp.Compare(b.Time, a.Time) })
}

// newRow starts the row of a command. Its kernel may be among those of its program that the lab launched.
func newRow(c opencl.Command, kernels []*device.Kernel) *Row {
	row := &Row{Name: c.Name, Device: c.Device, Timed: true, IsKernel: c.Kernel != nil}
	for _, k := range kernels {
		if k.Object.Name() == c.Name {
			row.kernel, row.Name = k, k.Name
		}
	}
	return row
}

func (p *Profiler) examine(row *Row) error {
	ctx := p.Host.Context()
	first := row.commands[0]
	build := Build{Kernel: first.Kernel, Device: row.Device, MayRunTools: p.MayRunTools}
	text, isOwn, err := build.ptx(ctx)
	if err == nil {
		row.Count, err = countAll(ptx.Parse(text), row.commands)
	}
	switch {
	case err != nil:
		row.Method, row.WhyNot, row.Count = Buffers, err.Error(), ptx.Count{Bytes: bufferBytes(row.commands)}
	case isOwn:
		row.Method = OwnPTX
	default:
		row.Method = ClangPTX
	}
	// What the driver does not tell stays unknown, as when the script has released the kernel.
	row.Resources, _ = build.Resources(ctx)
	localArgs := 0
	for _, arg := range first.Args {
		if arg.Object == nil {
			localArgs += arg.Bytes
		}
	}
	row.Occupancy = build.occupancy(row.Resources, product(first.Range.Local), localArgs)
	if row.Resources.LocalBytes >= 0 {
		row.Resources.LocalBytes += localArgs
	}
	session, err := p.Host.Session(row.Device)
	if err != nil {
		return err
	}
	if row.Peak, err = p.peak(session); err != nil {
		return fmt.Errorf("cannot measure the peak of %s: %w", session.Name, err)
	}
	row.Scattered = describeScatter(row)
	row.Verdict = judgeKernel(row, session.ComputeUnits, session.IsCPU)
	return ctx.Err()
}

func (p *Profiler) peak(s *device.Session) (Peak, error) {
	if peak, ok := p.peaks[s.Device]; ok {
		return peak, nil
	}
	peak, err := peakOf(s, p.PeaksPath)
	if err == nil {
		if p.peaks == nil {
			p.peaks = map[*opencl.Device]Peak{}
		}
		p.peaks[s.Device] = peak
	}
	return peak, err
}

func describeScatter(row *Row) string {
	s := row.Scatter
	if s == nil {
		return ""
	}
	verb, name, place := "read", fmt.Sprint("argument ", s.Param), ""
	if s.IsStore {
		verb = "write"
	}
	if params := row.commands[0].Kernel.Params(); s.Param < len(params) {
		name = params[s.Param].Name
	}
	if row.kernel != nil && s.Param < len(row.kernel.Params) {
		name = row.kernel.Params[s.Param].Name
		if row.kernel.FarAccess != nil {
			place = row.kernel.FarAccess(s.Param, s.IsStore)
		}
	}
	if place != "" {
		place = "at " + place + ", "
	}
	return fmt.Sprintf("%sneighbouring work-items %s %q at places %d bytes apart", place, verb, name, s.Stride)
}

// product is 0 for no sizes.
func product(sizes []int) int {
	n := min(len(sizes), 1)
	for _, size := range sizes {
		n *= size
	}
	return n
}

// countAll counts the launches of one kernel. Up to maxCounted that differ are counted, at even steps through the
// list. Any other is taken to do as much for each work-item as the last one that was.
func countAll(module *ptx.Module, commands []opencl.Command) (ptx.Count, error) {
	var total, last ptx.Count
	counted, lastItems := map[string]ptx.Count{}, 0
	for i, c := range commands {
		launch := ptx.Launch{Kernel: c.Name, Global: c.Range.Global, Local: c.Range.Local, Offset: c.Range.Offset}
		for _, arg := range c.Args {
			launch.Values = append(launch.Values, arg.Value)
		}
		key, items := fmt.Sprint(launch), product(c.Range.Global)
		count, isCounted := counted[key]
		if !isCounted && len(counted)*len(commands) <= i*maxCounted && items > 0 {
			var err error
			if count, err = module.Count(launch); err != nil {
				return total, err
			}
			counted[key], isCounted = count, true
		}
		if isCounted {
			last, lastItems = count, items
		}
		total.Add(last, float64(items)/float64(max(lastItems, 1)))
	}
	return total, nil
}

func bufferBytes(commands []opencl.Command) float64 {
	total := 0.0
	for _, c := range commands {
		for _, arg := range c.Args {
			if arg.Object != nil {
				total += float64(arg.Bytes)
			}
		}
	}
	return total
}
