package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

type checker struct {
	checking    atomic.Bool
	findings    atomic.Int64
	unchecked   atomic.Int64
	checkPeriod atomic.Int64 // counts the times that checking was switched off
	hasWarnings atomic.Bool

	simulating sync.Mutex // guards the fields below, and the twins of programs and kernels
	simulators [simulatorCount]*simulator
	warnings   []*Finding
	warned     map[warningSubject]bool
}

// Finding is a fault that checked mode found in a kernel. It is the cause of the launch's error, unless it is
// one of the warnings of [Runtime.TakeWarnings].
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
func (rt *Runtime) SetCheck(on bool) {
	rt.checking.Store(on)
	if !on {
		rt.checkPeriod.Add(1)
	}
}

// Checking reports whether checked mode is on.
func (rt *Runtime) Checking() bool { return rt.checking.Load() }

// Findings returns how many faults checked mode has found, whether or not their errors were handled.
func (rt *Runtime) Findings() int { return int(rt.findings.Load()) }

// Unchecked returns how many launches checked mode has refused because it could not check them, whether or not their
// errors were handled. A run is clean only if this and [Runtime.Findings] are both 0.
func (rt *Runtime) Unchecked() int { return int(rt.unchecked.Load()) }

// AddFinding counts a fault that was found by other means.
func (rt *Runtime) AddFinding() { rt.findings.Add(1) }

// SkipCheck keeps the program's kernels out of Oclgrind, because they check themselves or are trusted. Kernels
// that are made afterwards also take any value for a typedef, as finding its type would take another build.
func (p *Program) SkipCheck() {
	p.rt.mu.Lock()
	defer p.rt.mu.Unlock()
	p.unchecked = true
}

// simulate runs a launch in the simulator, with the runtime unlocked, and fails the call unless it is found clean.
func (c *call) simulate(ctx context.Context, q *Queue, k *Kernel, shape driver.Shape, wait []*Event) {
	rt := c.rt
	if slices.Contains(shape.Global[:shape.Dims], 0) {
		return
	}
	if k.program.unchecked {
		noteKernelWrites(k)
		return
	}
	var findings []error
	err := rt.whyUncheckable(k)
	if err == nil {
		t := newTrial(ctx, q, k, shape)
		held := c.holdUsed()
		rt.unlock()
		findings, err = rt.try(t, slices.Clone(wait))
		rt.mu.Lock()
		rt.letGo(held...)
		copy(k.args, t.args)           // Another goroutine may have set them since.
		c.accept(driver.Result{}, nil) // The driver may have ended since.
	}
	switch {
	case len(findings) > 0:
		rt.findings.Add(int64(len(findings)))
		c.failWith(SUCCESS, errors.Join(findings...), "%v", errors.Join(findings...))
	case err == nil:
		c.check("the kernel", &k.handle)
		c.ready(q, k)
		noteKernelWrites(k)
	case ctx.Err() != nil:
		c.cancelled(ctx)
	default:
		c.failUnchecked(q, k, shape, err)
	}
}

// whyUncheckable returns what keeps a launch of k out of the simulator, if anything does.
func (rt *Runtime) whyUncheckable(k *Kernel) error {
	switch {
	case len(rt.unsetEvents) > 0:
		return errors.New("its arguments cannot be read while a user event is not set")
	case len(k.indirect) > 0:
		return errors.New("Oclgrind has no shared virtual memory") //nolint:staticcheck // It is a name.
	case slices.ContainsFunc(k.args, func(a argument) bool { return a.class == unset }):
		return errors.New("its arguments were set through its raw handle")
	}
	return nil
}

// failUnchecked fails a launch that the simulator could not run.
func (c *call) failUnchecked(q *Queue, k *Kernel, shape driver.Shape, why error) {
	// Sizes that the real device would refuse too are the caller's mistake, and no failure of the check.
	if errors.Is(why, INVALID_WORK_GROUP_SIZE) || errors.Is(why, INVALID_WORK_ITEM_SIZE) {
		c.checkGroups(q, k, shape, SUCCESS)
		if c.refused() != SUCCESS {
			return
		}
	}
	c.rt.unchecked.Add(1)
	if errors.Is(why, ErrCrashed) {
		c.failWith(SUCCESS, why, "while %s was being checked: %v", k.name, why)
	} else {
		c.failWith(INVALID_OPERATION, errors.Join(errors.ErrUnsupported, why), "%s cannot be checked: %v", k.name, why)
	}
}
