package parallel

import (
	"encoding/binary"
	"slices"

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
}{
	mapping:   {"array-map", []string{"array_map"}},
	reducing:  {"array-reduce", []string{"array_reduce"}},
	scanning:  {"array-scan", []string{"array_reduce", "array_scan"}},
	filtering: {"array-filter", []string{"array_reduce", "array_scan"}},
}

// A job is all that a program depends on.
type job struct {
	session    *device.Session
	mapper, op *Function
	*signature
	task     task
	acc, out *dtype.Type
}

// has reports whether test holds for one of the job's functions.
func (j *job) has(test func(*Function) bool) bool {
	return j.mapper != nil && test(j.mapper) || j.op != nil && test(j.op)
}

// A signature lists the kinds of some operands. An Engine has one for each such list, so that a job can be a key.
type signature struct{ operands []operandKind }

type operandKind struct {
	t       *dtype.Type
	isArray bool
}

func (o Operand) kind() operandKind { return operandKind{o.Type, o.Array != nil} }

func (e *Engine) signatureOf(operands []Operand) *signature {
	for _, s := range slices.Backward(e.signatures) {
		if slices.EqualFunc(s.operands, operands, func(k operandKind, o Operand) bool { return k == o.kind() }) {
			return s
		}
	}
	s := &signature{}
	for _, o := range operands {
		s.operands = append(s.operands, o.kind())
	}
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

// planFor builds j for the elements in.
func (e *Engine) planFor(j job, in Elements) (*plan, error) {
	j.mapper, j.signature = in.Map.Function, e.signatureOf(in.Operands)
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
		return nil, device.Misusef("%s has no double precision; (array-map values a #:type 'float) converts an array",
			j.session.Name)
	}
	p := &plan{shape: j.shape()}
	if e.shapeFor != nil {
		p.shape = e.shapeFor(&j)
	}
	isTrusted := !e.untrusted && !j.has(func(f *Function) bool { return f.MayRace })
	// How large a kernel's groups can be is known only once it is built.
	for ; ; p.group /= 2 {
		text, params := j.source(p.shape)
		program, err := j.session.Build(device.Source{Name: tasks[j.task].name, Text: text, Options: "-w", Trusted: isTrusted})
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

// number is an integer argument of so many bytes, which lasts until the next launch is over.
func (e *Engine) number(n uint64, size int) device.Arg {
	start := len(e.numbers)
	e.numbers = binary.LittleEndian.AppendUint64(e.numbers, n)
	return device.Arg{Value: e.numbers[start : start+size]}
}

// offsetOf is where a dense array starts in its buffer.
func offsetOf(a *device.Array) uint64 {
	if a == nil {
		return 0
	}
	offset, _ := a.Offset()
	return uint64(offset)
}

// launch runs a kernel of p on the arguments that were pushed.
func (e *Engine) launch(p *plan, kernel, groups int) error {
	e.sizes = [2]int{groups * p.group, p.group}
	err := p.kernels[kernel].Launch(device.Range{Global: e.sizes[:1], Local: e.sizes[1:]}, e.args)
	clear(e.args) // or the arrays would stay reachable
	e.args, e.numbers = e.args[:0], e.numbers[:0]
	return err
}

// run launches a kernel of p with a work-group for each tile of in. The arrays are dense.
func (e *Engine) run(p *plan, kernel int, out, totals *device.Array, in Elements, op Closure) error {
	e.number(uint64(in.Len), 8)
	e.number(offsetOf(out), 8)
	e.args = append(e.args, device.Arg{}, device.Arg{Array: out, Whole: true})
	for _, o := range in.Operands {
		if e.args = append(e.args, device.Arg{Array: o.Array, Whole: true, Value: o.Value}); o.Array != nil {
			e.number(offsetOf(o.Array), 8)
		}
	}
	e.args[0].Value = e.numbers
	if e.args = append(append(e.args, in.Map.Args...), op.Args...); op.Function != nil {
		e.args = append(e.args, device.Arg{Array: totals})
	}
	return e.launch(p, kernel, ceilDiv(in.Len, p.tile()))
}
