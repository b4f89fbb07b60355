package opencl

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

type checker struct {
	checking atomic.Bool
	findings atomic.Int64
}

// Finding is a fault that checked mode found in a kernel. It is the cause of the launch's error.
type Finding struct {
	Position Position // as placed by [Program.SetOrigin]
	Kernel   string
	Message  string
}

func (f *Finding) Error() string { return fmt.Sprintf("%v: %s: %s", f.Position, f.Kernel, f.Message) }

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

func (c *call) simulate(_ context.Context, _ *Queue, k *Kernel, _ driver.Shape, _ []*Event) {
	if !k.program.unchecked {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "checked mode is not available")
	}
}

func (rt *Runtime) closeSimulator() {}

func (c *call) abandon(<-chan struct{}) { c.rt.abandoned = true }

// Interrupt stops the kernels that an isolated driver is running, if there are any, by ending its process.
// It reports whether it did. A cancelled wait does this by itself.
func (rt *Runtime) Interrupt() bool { return false }
