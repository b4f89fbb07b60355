package opencl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/native"
	"github.com/clrepl/clrepl/bindings/opencl/internal/trace"
	"github.com/clrepl/clrepl/internal/hidden"
)

// Options configure a [Runtime]. The zero value uses every device, in this process.
type Options struct {
	// Device is "gpu", "cpu", "accelerator", an index into [Runtime.Devices], or part of a name. The Runtime
	// then has this device alone, which answers to every device type. The default is $CLREPL_DEVICE.
	Device string
	// Log receives a line for each call.
	Log io.Writer
	// Trace receives builds, transfers and kernels as a Chrome trace, which Close completes.
	Trace io.Writer
	// Isolate runs the driver in a child process, so that a crash is an error and a cancelled wait
	// stops the kernel. CLREPL_ISOLATE=1 sets it too.
	Isolate bool
	// Check starts in checked mode; see [Runtime.SetCheck].
	Check bool
	// Remote lists PoCL-Remote servers as HOST:PORT, or HOST:PORT/N for a server's device N. It implies Isolate.
	Remote []string
	// CrashHint makes a fault in a driver that is not isolated print a line about Isolate and Check
	// before it ends the process.
	CrashHint bool
	// QuietCompiler drops lines such as "1 error generated.", which compilers write to standard error themselves.
	// It redirects the whole process's standard error during each build, so it is for a program that owns that.
	QuietCompiler bool
	// Names are what advice in errors calls these options, for a program whose users set them by other names.
	Names OptionNames
	// BeforeLaunch, if set, is called before each launch, and must not use the Runtime. A kernel's printf
	// goes straight to the process's standard output, so a program that buffers its own flushes it here.
	BeforeLaunch func()
}

// OptionNames are names for fields of [Options], such as a command's flags. An empty one stands for the field's own.
type OptionNames struct{ Device, Isolate, Check string }

func (rt *Runtime) optionNames() OptionNames {
	given := rt.options.Names
	return OptionNames{
		Device:  cmp.Or(given.Device, "Options.Device"),
		Isolate: cmp.Or(given.Isolate, "Options.Isolate"),
		Check:   cmp.Or(given.Check, "Options.Check"),
	}
}

type slot = hidden.Slot //nolint:unused // Package hidden reaches it through its method.

// Runtime is one user's connection to OpenCL, and owns the objects made through it.
type Runtime struct {
	slot //nolint:unused // Package array keeps its state for the runtime there, through package hidden.

	options Options
	connect func() (driver.Driver, error)

	mu         sync.Mutex
	driver     driver.Driver // nil before the first use and after a crash
	generation uint32        // counts the drivers that have ended
	unreported error         // how the driver ended, if no caller has been told
	closed     bool
	abandoned  bool // a wait was cancelled, and its command may never end
	spare      *call
	launch     driver.Launch
	platforms  []*Platform
	only       *Device
	trace      *trace.Writer
	meters     int
	metered    []*Event
	timelines  int       // the meters that are timelines
	commands   []Command // for the last events of metered, while there is a timeline

	registry
	watcher
	flusher
	isolation
	checker
}

// Open returns a Runtime. It costs nothing: the driver is loaded by the first call that needs it,
// which also reports what is wrong with the options.
func Open(options Options) *Runtime {
	if options.Device == "" {
		options.Device = os.Getenv("CLREPL_DEVICE")
	}
	options.Isolate = options.Isolate || len(options.Remote) > 0 || os.Getenv("CLREPL_ISOLATE") == "1"
	rt := &Runtime{options: options}
	if rt.connect = rt.connectNative; options.Isolate {
		rt.connect = rt.connectWorker
	}
	if options.Trace != nil {
		rt.trace = trace.NewWriter(options.Trace)
	}
	rt.checking.Store(options.Check)
	return rt
}

func (rt *Runtime) connectNative() (driver.Driver, error) {
	if rt.options.CrashHint {
		names := rt.optionNames()
		const crashed = "clrepl: the OpenCL driver crashed"
		survives := names.Isolate + " survives this"
		native.HintOnFault(
			crashed+", most likely in a kernel; "+survives+", and "+names.Check+" finds out-of-range access\n",
			crashed+" while it was starting or compiling; "+survives+"\n")
	}
	return native.Open()
}

// Isolated reports whether the driver runs in a child process.
func (rt *Runtime) Isolated() bool { return rt.options.Isolate }

// start connects to a driver and finds its devices.
func (c *call) start() {
	rt := c.rt
	remote := len(rt.options.Remote) > 0
	if remote {
		env, err := remoteEnvironment(rt.options.Remote)
		if rt.workerConfig.Env = append(os.Environ(), env...); err != nil {
			c.fail(INVALID_VALUE, "%v", err)
			return
		}
	}
	d, err := rt.connect()
	if err != nil {
		c.noDriver(err)
		return
	}
	rt.driver, c.driver = d, d
	if rt.records == nil {
		rt.records, rt.queues = map[*record]struct{}{}, map[*record]struct{}{}
		rt.sweepAfterGC()
	}
	rt.byID = map[driver.Handle]*record{}
	if remote {
		c.discoverRemote()
	} else {
		c.discover()
	}
	if c.err != nil && rt.driver == d {
		rt.disconnect()
	}
}

// disconnect ends the driver. Objects are made again in the next one when they are next used.
func (rt *Runtime) disconnect() {
	rt.driver.Close()
	rt.driver, rt.byID, rt.dropped, rt.unsetEvents = nil, nil, nil, nil
	rt.flights, rt.lastKernel, rt.abandoned = nil, "", false
	rt.generation++
	rt.failPending()
}

// Finish waits for the commands of every queue. It does not load the driver.
func (rt *Runtime) Finish(ctx context.Context) error {
	rt.mu.Lock()
	if len(rt.unflushed) > 1 {
		rt.hastenFlush() // The other queues then work while the first is waited for.
	}
	queues, err := rt.activeQueues(), rt.unreported
	rt.unreported = nil
	rt.unlock()
	for _, q := range queues {
		if failed := q.Finish(ctx); err == nil && !errors.Is(failed, ErrReleased) {
			err = failed
		}
	}
	return err
}

func (rt *Runtime) activeQueues() []*Queue {
	var queues []*Queue
	for r := range rt.queues {
		if !r.adopted && r.refs > 0 && r.generation == rt.generation {
			if h := r.wrapper.Value(); h != nil && h.self.(*Queue).flags&QUEUE_ON_DEVICE == 0 {
				queues = append(queues, h.self.(*Queue))
			}
		}
	}
	return queues
}

// closeGrace is how long Close waits for queued commands.
const closeGrace = 2 * time.Second

// Close releases every object that the Runtime made, and its own references to adopted ones.
// It gives queued commands two seconds to end. Its error is that of writing the trace.
func (rt *Runtime) Close() error {
	rt.mu.Lock()
	for r := range rt.unsetEvents {
		rt.failUserEvent(r)
	}
	wait := !rt.abandoned && rt.driver != nil
	mappings := slices.DeleteFunc(slices.Clone(rt.mappings), func(m *Mapping) bool { return m.generation != rt.generation })
	rt.unlock()
	for _, m := range mappings {
		_, _ = m.queue.unmap(m, true, nil) // the memory is released below in any case
	}
	if wait {
		ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
		_ = rt.Finish(ctx) // a failed command is no reason not to close
		cancel()
	}
	rt.closeSimulator()

	rt.mu.Lock()
	defer rt.unlock()
	if rt.closed {
		return nil
	}
	rt.closed = true
	for _, m := range slices.Clone(rt.mappings) {
		m.end()
		rt.letGo(m.queue.record, m.memory.record)
	}
	for r := range rt.everyRecord {
		rt.forget(r, Position{File: "the closing of its runtime"})
	}
	rt.settle()
	// In this process, the watcher stays for as long as the driver uses host memory, and a flush releases its queues.
	isFlushed := rt.stopFlushing()
	if rt.driver != nil && (rt.options.Isolate || rt.idle() && isFlushed) {
		rt.disconnect()
	}
	return rt.trace.Close()
}
