package lab

import (
	"context"
	"errors"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// PoolConfig says what the interpreters of a [Pool] are like.
type PoolConfig struct {
	// Size is how many of them may work at once.
	Size int
	// Interp is the configuration of each. They all use its streams, and may do so at the same time.
	Interp interp.Config
	// OpenCL has the options of each one's runtime, which cannot include Trace.
	OpenCL opencl.Options
	// Setup, if not nil, prepares a new one, as by running a script. Several calls may run at once.
	Setup func(ctx context.Context, in *interp.Interp) error
}

// A Pool lends interpreters to goroutines. They share one OpenCL context for each device, and the programs that
// opencl/lab builds there, so only the first to use a kernel waits for the compiler. Each has its own definitions,
// queues and arrays. Isolated interpreters each have a driver, and share nothing.
type Pool struct {
	config PoolConfig
	shared *device.Shared
	turns  chan struct{} // has an element for each call of Do that is at work
	closed chan struct{}
	close  func() error

	mutex sync.Mutex
	idle  []*interp.Interp
	open  map[*interp.Interp]bool // those that have not been closed, whether idle or at work
}

// NewPool makes a pool. Its interpreters are made when they are first needed.
func NewPool(config PoolConfig) (*Pool, error) {
	if config.Size < 1 {
		return nil, errors.New("lab: the Size of a pool must be at least 1")
	}
	if config.OpenCL.Trace != nil {
		return nil, errors.New("lab: the interpreters of a pool cannot share one Trace")
	}
	p := &Pool{
		config: config, shared: device.NewShared(config.OpenCL.Device),
		turns: make(chan struct{}, config.Size), closed: make(chan struct{}), open: map[*interp.Interp]bool{},
	}
	p.close = sync.OnceValue(p.closeAll)
	return p, nil
}

var errPoolClosed = errors.New("lab: the pool is closed")

// Do calls work with an interpreter that nothing else is using, and which work must not keep. ctx ends the wait for
// one, and is given to Setup. An interpreter keeps its state from one call to the next, until a source file that it
// has read is edited or work closes it; then a new one takes its place.
func (p *Pool) Do(ctx context.Context, work func(in *interp.Interp) error) error {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-p.closed:
		return errPoolClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	in, err := p.take(ctx)
	if err != nil {
		return err
	}
	defer p.putBack(in)
	return work(in)
}

// take prefers the interpreter that was used last, so that a light load needs only one.
func (p *Pool) take(ctx context.Context) (*interp.Interp, error) {
	var in *interp.Interp
	p.mutex.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		in, p.idle = p.idle[last], p.idle[:last]
	}
	p.mutex.Unlock()
	if in == nil {
		return p.newInterp(ctx)
	}
	if !in.Edited() {
		return in, nil
	}
	if err := in.Close(); err != nil {
		return nil, err
	}
	return p.take(ctx)
}

func (p *Pool) putBack(in *interp.Interp) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.open[in] {
		p.idle = append(p.idle, in)
	}
}

// watch keeps in among the open interpreters until it is closed.
func (p *Pool) watch(in *interp.Interp) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.open[in] = true
	in.OnClose(func() error {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.open, in)
		return nil
	})
}

func (p *Pool) newInterp(ctx context.Context) (*interp.Interp, error) {
	in, err := interp.New(p.config.Interp)
	if err != nil {
		return nil, err
	}
	p.watch(in)
	err = clbridge.Of(in).Configure(p.config.OpenCL)
	if err == nil {
		labOf(in).host.Join(p.shared)
	}
	if err == nil && p.config.Setup != nil {
		err = p.config.Setup(ctx, in)
	}
	if err != nil {
		_ = in.Close() // err says more
		return nil, err
	}
	return in, nil
}

// Close waits for the calls of Do that are at work, and closes the interpreters.
func (p *Pool) Close() error { return p.close() }

func (p *Pool) closeAll() error {
	close(p.closed)
	for range cap(p.turns) {
		p.turns <- struct{}{}
	}
	var errs []error
	for _, in := range p.idle {
		errs = append(errs, in.Close())
	}
	p.idle = nil
	return errors.Join(append(errs, p.shared.Close())...)
}
