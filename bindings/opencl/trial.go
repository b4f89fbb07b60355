package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/oclgrind"
	"github.com/clrepl/clrepl/internal/paramtype"
)

// trial is one launch in the simulator. It runs a twin of the kernel, built from the same source, on copies of the
// arguments.
type trial struct {
	*simulator
	ctx    context.Context
	real   *Queue
	kernel *Kernel
	shape  driver.Shape
	args   []argument
	types  []paramtype.Param
	copies map[*handle]Object
	// unwritten has, for each buffer among the arguments, the parts that have no value.
	unwritten map[*handle][]span
}

func newTrial(ctx context.Context, q *Queue, k *Kernel, shape driver.Shape) *trial {
	t := &trial{ctx: ctx, real: q, kernel: k, shape: shape, args: slices.Clone(k.args), copies: map[*handle]Object{}}
	t.types = k.types
	t.unwritten = map[*handle][]span{}
	for i := range t.args {
		t.args[i].value = slices.Clone(t.args[i].value)
		t.args[i].unsent = true
		if a := t.args[i]; a.memory != nil && a.object.kind == KindBuffer {
			t.unwritten[a.object] = a.memory.unwrittenSpans()
		}
	}
	return t
}

// try runs a trial after the events of wait. Each of the findings is a *[Finding].
func (rt *Runtime) try(t *trial, wait []*Event) (findings []error, err error) {
	rt.simulating.Lock()
	defer rt.simulating.Unlock()
	if len(wait) > 0 {
		if err := Wait(t.ctx, wait...); err != nil {
			return nil, err
		}
	}
	var said audit
	if !t.kernel.audited {
		said = t.audit()
		if said.isClean {
			return nil, nil
		}
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
	}
	launch, log, runErr := t.runIn(judge)
	if log == "" && runErr == nil {
		t.kernel.audited = true
		t.warnOf(said)
	}
	if log == "" {
		return nil, runErr
	}
	found, err := launch.Findings(log)
	for _, f := range found {
		findings = append(findings, t.finding(f))
	}
	if len(findings) > 0 {
		return findings, nil
	}
	return nil, errors.Join(err, runErr)
}

// An audit is what the auditor has said of a launch. Unless that is clean, it holds only if the judge finds no fault.
type audit struct {
	isClean bool
	uses    []oclgrind.Finding // These are the uses of values that were never written.
	gaveUp  error              // It says why there may be more of them.
}

// audit runs the trial in the auditor.
func (t *trial) audit() audit {
	launch, log, err := t.runIn(auditor)
	if log == "" {
		return audit{isClean: err == nil, gaveUp: err}
	}
	// A run that has something to say is stopped on purpose, so its own error does not count.
	uses, err := launch.Unwritten(log)
	return audit{uses: uses, gaveUp: err}
}

// warnOf makes warnings of an audit.
func (t *trial) warnOf(said audit) {
	k, rt := t.kernel, t.real.rt
	for _, use := range said.uses {
		warning := t.finding(use)
		rt.warn(warningSubject{source: k.program.source, line: warning.Position.line()}, warning)
	}
	if said.gaveUp != nil {
		reason, _, _ := strings.Cut(said.gaveUp.Error(), "\n")
		rt.warn(warningSubject{source: k.program.source, line: k.program.origin.line(), kernel: k.name}, &Finding{
			Position: k.program.origin, Kernel: k.name,
			Message: "it was not checked for reads of memory that was never written; " + reason,
		})
	}
}

func (t *trial) finding(f oclgrind.Finding) *Finding {
	return &Finding{Position(f.Place), t.kernel.name, f.Message, Position(f.Other)}
}

// runIn runs the trial in one of the simulators, which it starts if need be. The log counts also after an error.
func (t *trial) runIn(role role) (launch oclgrind.Launch, log string, err error) {
	simulators := &t.real.rt.simulators
	if simulators[role] == nil {
		if simulators[role], err = newSimulator(t.ctx, role); err != nil {
			return launch, "", err
		}
	}
	t.simulator = simulators[role]
	defer func() {
		for _, object := range t.copies {
			_ = object.Release() // It is released nowhere else.
		}
		clear(t.copies)
	}()
	if err := t.prepare(); err != nil {
		return launch, "", err
	}
	if err := t.chooseGroups(); err != nil {
		return launch, "", err
	}
	if role == auditor {
		if err := t.forgetUnwritten(); err != nil {
			return launch, "", err
		}
	}
	if launch, err = t.describe(); err != nil {
		return launch, "", err
	}
	log, err = t.run(t.ctx, t.twin(), t.workItems())
	if log != "" {
		t.restart()
		t.addElementSizes(launch.Arguments)
	}
	return launch, log, err
}

func (t *trial) twin() *Kernel { return t.kernel.twins[t.role] }

func (t *trial) workItems() Range {
	sizes := func(words *[3]uint64) []int { return driver.Values[int](Bytes(words[:t.shape.Dims])) }
	r := Range{Global: sizes(&t.shape.Global), Offset: sizes(&t.shape.Offset)}
	if t.shape.Local[0] != 0 {
		r.Local = sizes(&t.shape.Local)
	}
	return r
}

// describe gathers what explains Oclgrind's reports. It comes before the launch, which may end Oclgrind's process.
func (t *trial) describe() (oclgrind.Launch, error) {
	k := t.kernel
	launch := oclgrind.Launch{
		Dimensions:     int(t.shape.Dims),
		Arguments:      make([]oclgrind.Argument, len(t.args)),
		HasLocalArrays: k.staticLocal[t.real.device] > 0,
		Locate:         t.twin().program.locate,
	}
	for i, a := range t.args {
		described := &launch.Arguments[i]
		if t.twin().params != nil {
			described.Name = t.twin().params[i].Name
		}
		if a.class == localArg {
			described.IsLocal, described.Size = true, a.size
		} else if b, ok := t.copies[a.object].(*Buffer); ok {
			address, err := t.addressOf(t.ctx, b)
			if err != nil {
				return launch, err
			}
			described.Address, described.Size = address, b.bytes
		}
	}
	return launch, nil
}

// locate turns a place in what was compiled for p into one in the user's files.
func (p *Program) locate(reported buildlog.Place) buildlog.Place {
	at := p.compiled().Locate(reported)
	if p.built != nil {
		at.File = strings.NewReplacer(p.built.links...).Replace(at.File)
	}
	return at
}

// addElementSizes is left until there is a report, since a typedef or a struct takes a build.
func (t *trial) addElementSizes(arguments []oclgrind.Argument) {
	twin := t.twin()
	for i, declared := range twin.params {
		if arguments[i].Size == 0 {
			continue
		}
		p := paramtype.Classify(paramtype.Declared(declared))
		_ = twin.program.questioned(t.ctx).Resolve([]*paramtype.Param{&p}) // A finding can do without the size.
		arguments[i].ElementSize = p.Size()
	}
}

func (t *trial) prepare() error {
	k := t.kernel
	if t.twin() == nil {
		p, err := t.program(k.program)
		if err != nil {
			return err
		}
		if k.twins[t.role], err = p.NewKernel(k.name); err != nil {
			return err
		}
		// What the real device's compiler has told of the types holds for Oclgrind too.
		if k.params != nil && t.twin().params != nil {
			t.twin().setTypes(t.types)
		}
	}
	args := make([]any, len(t.args))
	for i, a := range t.args {
		switch {
		case a.class == valueArg:
			args[i] = driver.Bytes(a.value)[:a.size]
		case a.class == localArg:
			args[i] = Local(a.size)
		case a.object != nil:
			if t.copies[a.object] == nil {
				object, err := t.copyOf(a)
				if err != nil {
					return err
				}
				t.copies[a.object] = object
			}
			args[i] = t.copies[a.object]
		}
	}
	return t.twin().SetArgs(args...)
}

// program builds p's twin as p was built, but unoptimised, so that each access in the source is made.
func (t *trial) program(p *Program) (twin *Program, err error) {
	c := p.rt.begin(driver.GetProgramBuildInfo)
	r, twin := c.recipeOf(p), p.twins[t.role]
	err = c.err
	c.end()
	if twin != nil || err != nil {
		return twin, err
	}
	var options BuildOptions
	var inputs []*Program
	headers := map[string]*Program{}
	if r != nil {
		options = r.options
		for i, input := range r.inputs {
			if input, err = t.program(input); err != nil {
				return nil, err
			}
			if inputs = append(inputs, input); r.names != nil {
				headers[r.names[i]] = input
			}
		}
	}
	options.Devices, options.WarningsAsErrors = nil, false
	switch cl := t.queue.context; {
	case r != nil && r.fn == driver.LinkProgram:
		twin, err = cl.Link(t.ctx, options, inputs...)
	case p.source == "":
		err = errors.New("its program was not made from source")
	default:
		if twin, err = cl.NewProgram(p.source); err == nil && r != nil {
			twin.origin, options.OptDisable = p.origin, true
			err = twin.build(t.ctx, r.fn, options, headers)
		}
	}
	if err != nil {
		return nil, err
	}
	p.rt.mu.Lock()
	defer p.rt.mu.Unlock()
	p.twins[t.role] = twin
	return twin, nil
}

// copyOf makes an object in the simulator that is like an argument of the real launch.
func (t *trial) copyOf(a argument) (Object, error) {
	cl := t.queue.context
	if s, ok := a.object.self.(*Sampler); ok {
		return cl.NewSampler(s.normalized, s.addressing, s.filter)
	}
	if a.memory == nil || a.object.kind == KindPipe {
		return nil, fmt.Errorf("Oclgrind cannot take %v", a.object.self) //nolint:staticcheck // a name
	}
	data := make([]byte, a.memory.bytes-a.offset)
	if err := t.read(a, data); err != nil {
		return nil, err
	}
	flags := a.memory.flags&(MEM_READ_ONLY|MEM_WRITE_ONLY) | MEM_COPY_HOST_PTR
	img, ok := a.object.self.(*Image)
	if !ok {
		return cl.NewBuffer(flags, len(data), data)
	}
	desc := img.desc
	desc.RowPitch, desc.SlicePitch, desc.Buffer = 0, 0, nil
	if desc.Type == MEM_OBJECT_IMAGE1D_BUFFER {
		b, err := cl.NewBuffer(flags, len(data), data)
		if err != nil {
			return nil, err
		}
		desc.Buffer, flags, data = b, 0, nil
	}
	return cl.NewImage(flags, img.format, desc, data)
}

// forgetUnwritten tells the auditor which bytes of the copies are unwritten in the real buffers.
func (t *trial) forgetUnwritten() error {
	for original, spans := range t.unwritten {
		for _, s := range spans {
			args := []any{t.copies[original], uint64(s.start), uint64(s.end)}
			if err := t.queue.Launch(t.ctx, t.forget, Range{Global: []int{1}}, args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// read goes through a buffer of its own, because an argument's flags may forbid the host to read it.
func (t *trial) read(a argument, data []byte) error {
	q := t.real
	if s, ok := a.object.self.(*SVM); ok {
		e, err := q.EnqueueSVMRead(s, a.offset, data)
		if err != nil {
			return err
		}
		return e.Wait(t.ctx)
	}
	staging, err := q.context.newOwnBuffer(len(data))
	if err != nil {
		return err
	}
	defer staging.Release() //nolint:errcheck // it is released nowhere else
	var copied *Event
	if img, ok := a.object.self.(*Image); ok {
		copied, err = q.EnqueueCopyImageToBuffer(img, staging, [3]int{}, img.desc.extent(), 0)
	} else {
		copied, err = q.EnqueueCopy(a.object.self.(*Buffer), staging, 0, 0, len(data))
	}
	if err == nil {
		_, err = q.Read(t.ctx, staging, 0, data, copied)
	}
	return err
}

// newOwnBuffer is NewBuffer in a context that the user may have released, and that lives on in its children.
func (ctx *Context) newOwnBuffer(size int) (*Buffer, error) {
	c := ctx.rt.begin(driver.CreateBuffer)
	defer c.end()
	c.platform, c.context = ctx.platform, ctx
	b := &Buffer{memory{bytes: size}}
	c.allocate(b, KindBuffer, nil, 0, b.creator(c))
	return made(c, b)
}
