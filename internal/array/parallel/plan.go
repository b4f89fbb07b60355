package parallel

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

type task uint8

const (
	mapping task = iota
	reducing
	scanning
	filtering
)

var tasks = [...]struct {
	name    string
	kernels []string
	// settings names the numbers that its kernels take beside the walk.
	settings string
}{
	mapping:   {"array-map", []string{"array_map"}, "rows, across, packed, turn_x, turn_y"},
	reducing:  {"array-reduce", []string{"array_reduce"}, foldSettings},
	scanning:  {"array-scan", []string{"array_reduce", "array_scan"}, foldSettings},
	filtering: {"array-filter", []string{"array_reduce", "array_scan"}, foldSettings},
}

// A job is all that a program depends on.
type job struct {
	session    *device.Session
	mapper, op *Function
	*signature
	task     task
	acc, out *dtype.Type

	// These describe the walk.
	rank     int
	wide     bool
	outSteps stepKinds

	// These are for a fold. They follow [Reduction].
	course
	finish  *Function
	hasInit bool
}

// known is how many of the innermost dimensions have their kinds of step in the source.
func (j *job) known() int {
	switch {
	case j.reuses:
		return 3
	case j.across && j.folded == 1 && j.onCPU():
		return 2
	}
	return 1
}

// has reports whether test holds for one of the job's functions.
func (j *job) has(test func(*Function) bool) bool {
	return j.mapper != nil && test(j.mapper) || j.op != nil && test(j.op)
}

// A signature lists the kinds of some operands. An Engine has one for each such list, so that a job can be a key.
type signature struct{ operands []operandKind }

type operandKind struct {
	t                  *dtype.Type
	isArray, isCounter bool
	steps              stepKinds
}

func (e *Engine) signatureOf(operands []Operand, w *walk, known int) *signature {
	e.kinds = e.kinds[:0]
	track := 0
	for _, o := range operands {
		kind := operandKind{t: o.Type, isArray: o.Array != nil, isCounter: o.Counter != nil}
		if o.hasTrack() {
			track++
			kind.steps = w.kinds(track, known)
		}
		e.kinds = append(e.kinds, kind)
	}
	for _, s := range slices.Backward(e.signatures) {
		if slices.Equal(s.operands, e.kinds) {
			return s
		}
	}
	s := &signature{slices.Clone(e.kinds)}
	e.signatures = append(e.signatures, s)
	return s
}

// A plan is a job that is built.
type plan struct {
	shape
	kernels []*device.Kernel
}

// maxPlans bounds what a script that makes functions without end can make an Engine hold.
const maxPlans = 1024

// planFor builds j for the elements in, and a walk over them.
func (e *Engine) planFor(j job, in Elements, w *walk) (*plan, error) {
	known := j.known()
	j.mapper, j.signature = in.Map.Function, e.signatureOf(in.Operands, w, known)
	j.rank, j.outSteps = len(w.dims), w.kinds(0, known)
	if j.task == reducing || j.task == filtering {
		j.outSteps[0] = zeroStep // That holds for a line of one element too, which then needs no program of its own.
	}
	j.wide = j.onCPU() || w.isWide()
	if p := e.plans[j]; p != nil {
		return p, nil
	}
	p, err := e.build(j)
	if err != nil {
		return nil, err
	} else if e.plans == nil || len(e.plans) >= maxPlans {
		e.plans, e.signatures = map[job]*plan{}, []*signature{j.signature}
	}
	e.plans[j] = p
	return p, nil
}

func (e *Engine) build(j job) (*plan, error) {
	if j.usesDouble() && !j.session.HasDouble {
		return nil, device.Misusef("%s has no double precision; %s converts an array",
			j.session.Name, advice.Convert.With(dtype.Float))
	}
	p := &plan{shape: j.shape()}
	if e.shapeFor != nil {
		p.shape = e.shapeFor(&j)
	}
	isTrusted := !e.untrusted && !j.has(func(f *Function) bool { return f.MayRace })
	// How large a kernel's groups can be is known only once it is built.
	for ; ; p.group /= 2 {
		text, params := j.source(p.shape)
		source := device.Source{Name: tasks[j.task].name, Text: text, Options: "-w", Trusted: isTrusted}
		program, err := j.session.Build(source)
		if err != nil {
			return nil, err
		}
		p.kernels = nil
		for _, name := range tasks[j.task].kernels {
			k, err := program.KernelWith(name, params)
			if err != nil {
				return nil, err
			}
			p.kernels = append(p.kernels, k)
		}
		if p.group <= 2 || !slices.ContainsFunc(p.kernels, func(k *device.Kernel) bool { return k.MaxGroupSize < p.group }) {
			return p, nil
		}
	}
}

// A launch is one run of a kernel of a plan.
type launch struct {
	kernel      int
	walk        *walk
	out, totals *device.Array // totals is passed only with an op
	in          Elements
	op, finish  Closure
	init        []byte

	groups int
	// width is the work-items of a group in dimension 0. The rest lie in dimension 1. Zero stands for all of them.
	width int
}

// run queues a launch, with the settings that its task names.
func (e *Engine) run(p *plan, l launch, settings ...int) error {
	e.numbers = appendLongs(e.numbers[:0], l.walk.starts...)
	for _, d := range l.walk.dims {
		e.numbers = appendLongs(e.numbers, d.length)
		e.numbers = appendLongs(e.numbers, d.steps...)
	}
	e.numbers = appendLongs(e.numbers, settings...)

	e.args = append(e.args[:0], device.Arg{Value: e.numbers}, device.Arg{Array: l.out, Whole: true})
	for _, o := range l.in.Operands {
		if o.Counter == nil {
			e.args = append(e.args, device.Arg{Array: o.Array, Whole: true, Value: o.Value})
		}
	}
	e.args = append(e.args, l.in.Map.Args...)
	e.args = append(e.args, l.op.Args...)
	e.args = append(e.args, l.finish.Args...)
	if l.op.Function != nil {
		e.args = append(e.args, device.Arg{Array: l.totals})
	}
	if l.init != nil {
		e.args = append(e.args, device.Arg{Value: l.init})
	}
	defer clear(e.args) // or the arrays would stay reachable

	width := cmp.Or(l.width, p.group)
	height := p.group / width
	e.sizes = [4]int{l.groups * width, height, width, height}
	r := device.Range{Global: e.sizes[:2], Local: e.sizes[2:]}
	if height == 1 {
		r = device.Range{Global: r.Global[:1], Local: r.Local[:1]}
	}
	return p.kernels[l.kernel].Launch(r, e.args)
}

func appendLongs(bytes []byte, numbers ...int) []byte {
	for _, n := range numbers {
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(n))
	}
	return bytes
}

// setting is a boolean as a kernel takes it.
func setting(b bool) int {
	if b {
		return 1
	}
	return 0
}
