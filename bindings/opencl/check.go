package opencl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/worker"
)

type checker struct {
	checking   atomic.Bool
	findings   atomic.Int64
	simulating sync.Mutex // guards simulator and the twins of programs and kernels
	simulator  *simulator
}

// Finding is a fault that checked mode found in a kernel. It is the cause of the launch's error.
type Finding struct {
	Position Position // as placed by [Program.SetOrigin]
	Kernel   string
	Message  string
	Other    Position // of the other access of a race, if that is on another line
}

func (f *Finding) Error() string {
	text := fmt.Sprintf("%v: %s: %s", f.Position.line(), f.Kernel, f.Message)
	if f.Other.Line > 0 {
		text += fmt.Sprintf("; the other access is at %v", f.Other.line())
	}
	return text
}

// SetCheck switches checked mode, at any time and without loss. In it, each launch of OpenCL C first runs
// under Oclgrind, in a child process, on copies of its arguments. If that finds an access out of range, a
// data race or a divergent barrier, the launch fails with a *[Finding] and does not reach the real device.
//
// Devices and buffers stay the real ones throughout. A generator of kernels that has checks of its own asks
// [Runtime.Checking] whether to emit them, calls [Program.SkipCheck], and reports with [Runtime.AddFinding].
func (rt *Runtime) SetCheck(on bool) { rt.checking.Store(on) }

// Checking reports whether checked mode is on.
func (rt *Runtime) Checking() bool { return rt.checking.Load() }

// Findings returns how many faults checked mode has found, whether or not their errors were handled.
func (rt *Runtime) Findings() int { return int(rt.findings.Load()) }

// AddFinding counts a fault that was found by other means.
func (rt *Runtime) AddFinding() { rt.findings.Add(1) }

// SkipCheck keeps the program's kernels out of Oclgrind, because they check themselves or are trusted.
func (p *Program) SkipCheck() {
	p.rt.mu.Lock()
	defer p.rt.mu.Unlock()
	p.unchecked = true
}

// simulator is a runtime of its own, whose driver is Oclgrind.
type simulator struct {
	rt      *Runtime
	queue   *Queue
	log     *os.File // Oclgrind's stderr
	address *Kernel  // tells where a buffer is, since Oclgrind reports addresses
}

// oclgrindLibrary finds the library that Oclgrind's command would preload.
func oclgrindLibrary() (string, error) {
	command, err := exec.LookPath("oclgrind")
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	for _, pattern := range []string{"lib*/liboclgrind-rt.*", "lib*/oclgrind/liboclgrind-rt.*", "lib*/*/oclgrind/liboclgrind-rt.*"} {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(command), "..", pattern)); err == nil && found != nil {
			return found[0], nil
		}
	}
	return "", errors.New("checking OpenCL C needs Oclgrind on the PATH: apt install oclgrind, or conda install -c conda-forge oclgrind")
}

func newSimulator(ctx context.Context) (_ *simulator, err error) {
	library, err := oclgrindLibrary()
	if err != nil {
		return nil, err
	}
	created, err := os.CreateTemp("", "clrepl-check-")
	if err != nil {
		return nil, err
	}
	defer created.Close()
	defer os.Remove(created.Name())
	s := &simulator{rt: &Runtime{options: Options{Isolate: true}}}
	if s.log, err = os.OpenFile(created.Name(), os.O_RDWR|os.O_APPEND, 0); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	s.rt.connect = s.rt.connectWorker
	// The limits are the real device's to enforce. With one thread, the first work-item at fault is reported first.
	s.rt.workerConfig = worker.Config{Library: library, Output: s.log, Env: []string{
		"OCLGRIND_DATA_RACES=1", "OCLGRIND_NUM_THREADS=1", "OCLGRIND_MAX_ERRORS=200",
		"OCLGRIND_MAX_WGSIZE=65536", "OCLGRIND_LOCAL_MEM_SIZE=1073741824", "OCLGRIND_CONSTANT_MEM_SIZE=1073741824",
		"OCLGRIND_GLOBAL_MEM_SIZE=4294967295",
	}}
	cl, err := s.rt.NewContextFromType(DEVICE_TYPE_ALL, ContextOptions{})
	if err != nil {
		return nil, err
	}
	if s.queue, err = cl.NewQueue(cl.devices[0], 0); err != nil {
		return nil, err
	}
	p, err := cl.NewProgram("kernel void address(global char *of, global ulong *out) { *out = (ulong)of; }")
	if err == nil {
		err = p.Build(ctx, BuildOptions{})
	}
	if err == nil {
		s.address, err = p.NewKernel("address")
	}
	return s, err
}

func (s *simulator) close() {
	s.restart()
	s.rt.Close()
	s.log.Close()
}

// restart gives Oclgrind a fresh process, because it falls silent after so many errors.
func (s *simulator) restart() {
	s.rt.mu.Lock()
	defer s.rt.unlock()
	if s.rt.unreported = nil; s.rt.driver != nil {
		s.rt.disconnect()
	}
}

func (rt *Runtime) closeSimulator() {
	rt.simulating.Lock()
	defer rt.simulating.Unlock()
	if rt.simulator != nil {
		rt.simulator.close()
		rt.simulator = nil
	}
}

// trial is one launch in the simulator.
type trial struct {
	*simulator
	ctx    context.Context
	real   *Queue
	kernel *Kernel
	args   []argument
	copies map[*handle]Object
}

// simulate runs a launch in the simulator, with the runtime unlocked.
func (c *call) simulate(ctx context.Context, q *Queue, k *Kernel, shape driver.Shape, wait []*Event) {
	rt := c.rt
	if k.program.unchecked || slices.Contains(shape.Global[:shape.Dims], 0) {
		return
	}
	t := &trial{ctx: ctx, real: q, kernel: k, args: slices.Clone(k.args), copies: map[*handle]Object{}}
	for i := range t.args {
		t.args[i].value, t.args[i].unsent = slices.Clone(t.args[i].value), true
	}
	var findings []*Finding
	var err error
	switch {
	case len(rt.unsetEvents) > 0:
		err = errors.New("its arguments cannot be read while a user event is not set")
	case len(k.indirect) > 0:
		err = errors.New("Oclgrind has no shared virtual memory") //nolint:staticcheck // a name
	case slices.ContainsFunc(t.args, func(a argument) bool { return a.class == unset }):
		err = errors.New("its arguments were set through its raw handle")
	default:
		held := c.holdUsed()
		rt.unlock()
		findings, err = rt.try(t, shape, slices.Clone(wait))
		rt.mu.Lock()
		rt.letGo(held...)
		copy(k.args, t.args) // another goroutine may have set them since
	}
	if len(findings) > 0 {
		rt.findings.Add(int64(len(findings)))
		all := make([]error, len(findings))
		for i, f := range findings {
			all[i] = f
		}
		c.failWith(SUCCESS, errors.Join(all...), "%v", errors.Join(all...))
	}
	switch {
	case err == nil, errors.Is(err, errBadShape): // the real launch explains that
		c.accept(driver.Result{}, nil)
		c.check("the kernel", &k.handle)
		c.ready(q, k)
	case ctx.Err() != nil:
		c.cancelled(ctx)
	case errors.Is(err, ErrCrashed):
		c.failWith(SUCCESS, err, "while %s was being checked: %v", k.name, err)
	default:
		c.failWith(INVALID_OPERATION, errors.Join(errors.ErrUnsupported, err), "%s cannot be checked: %v", k.name, err)
	}
}

var errBadShape = errors.New("the launch is refused")

func (rt *Runtime) try(t *trial, shape driver.Shape, wait []*Event) (findings []*Finding, err error) {
	rt.simulating.Lock()
	defer rt.simulating.Unlock()
	if rt.simulator == nil {
		if rt.simulator, err = newSimulator(t.ctx); err != nil {
			rt.simulator = nil
			return nil, err
		}
	}
	t.simulator = rt.simulator
	defer func() {
		for _, object := range t.copies {
			_ = object.Release() // it is released nowhere else
		}
	}()
	if len(wait) > 0 {
		if err := Wait(t.ctx, wait...); err != nil {
			return nil, err
		}
	}
	twin, err := t.prepare()
	if err != nil {
		return nil, err
	}
	addresses, err := t.addresses()
	if err != nil {
		return nil, err
	}
	log, err := t.run(twin, shape)
	if reports := parseReports(log); len(reports) > 0 {
		defer t.restart()
		return t.findings(reports, addresses, int(shape.Dims))
	}
	return nil, err
}

func (t *trial) prepare() (*Kernel, error) {
	k := t.kernel
	if k.twin == nil {
		p, err := t.program(k.program)
		if err != nil {
			return nil, err
		}
		if k.twin, err = p.NewKernel(k.name); err != nil {
			return nil, err
		}
		for i := range k.twin.params {
			k.twin.params[i].sizeIsSought = true // the real kernel has checked the sizes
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
					return nil, err
				}
				t.copies[a.object] = object
			}
			args[i] = t.copies[a.object]
		}
	}
	return k.twin, k.twin.SetArgs(args...)
}

// program builds p's twin as p was built, but unoptimised, so that each access in the source is made.
func (t *trial) program(p *Program) (twin *Program, err error) {
	p.rt.mu.Lock()
	r, twin := p.built, p.twin
	p.rt.mu.Unlock()
	if twin != nil {
		return twin, nil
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
		if twin, err = cl.NewProgram(p.source); err == nil && (r != nil || p.adopted) {
			fn := driver.BuildProgram
			if r != nil {
				fn = r.fn
			}
			twin.origin, options.OptDisable = p.origin, true
			err = twin.build(t.ctx, fn, options, headers)
		}
	}
	if err != nil {
		return nil, err
	}
	p.rt.mu.Lock()
	defer p.rt.mu.Unlock()
	p.twin = twin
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

// addresses returns where the simulator has each argument that is a buffer.
func (t *trial) addresses() ([]uint64, error) {
	out, err := t.queue.context.NewBuffer(0, 8, nil)
	if err != nil {
		return nil, err
	}
	defer out.Release() //nolint:errcheck // it is released nowhere else
	addresses := make([]uint64, len(t.args))
	for i, a := range t.args {
		if b, ok := t.copies[a.object].(*Buffer); ok && err == nil {
			if err = t.queue.Launch(t.ctx, t.address, Range{Global: []int{1}}, b, out); err == nil {
				_, err = t.queue.Read(t.ctx, out, 0, Bytes(addresses[i:i+1]))
			}
		}
	}
	return addresses, err
}

// run returns what Oclgrind printed. It stops the kernel soon after the first word, since a faulty one may never end.
func (t *trial) run(twin *Kernel, shape driver.Shape) (log string, err error) {
	if err := t.log.Truncate(0); err != nil {
		return "", err
	}
	sizes := func(words *[3]uint64) []int { return driver.Values[int](Bytes(words[:shape.Dims])) }
	r := Range{Global: sizes(&shape.Global), Offset: sizes(&shape.Offset)}
	if shape.Local[0] != 0 {
		r.Local = sizes(&shape.Local)
	}
	if err := t.queue.Launch(t.ctx, twin, r); errors.Is(err, INVALID_WORK_GROUP_SIZE) || errors.Is(err, INVALID_WORK_ITEM_SIZE) {
		return "", errBadShape
	} else if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	go func() {
		for ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond)
			if info, err := t.log.Stat(); err != nil || info.Size() > 0 {
				cancel()
			}
		}
	}()
	err = t.queue.Finish(ctx)
	text := make([]byte, 1<<20)
	n, _ := t.log.ReadAt(text, 0) // the log is nearly always shorter
	return string(text[:n]), err
}
