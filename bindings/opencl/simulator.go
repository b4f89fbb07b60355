package opencl

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/oclgrind"
	"github.com/clrepl/clrepl/bindings/opencl/internal/worker"
)

// A role is what one of a runtime's simulators is for.
type role int

const (
	// The auditor looks for faults and for uses of unwritten memory. Its silence proves a launch clean.
	auditor role = iota
	// The judge looks for faults alone, and decides each launch about which the auditor had something to say.
	judge
	simulatorCount
)

// simulator is a runtime of its own, whose driver is Oclgrind.
type simulator struct {
	role    role
	rt      *Runtime
	queue   *Queue
	log     *oclgrind.Log
	address *Kernel // tells where a buffer is, since Oclgrind reports addresses
	forget  *Kernel // see [oclgrind.Forget]
}

const addressKernel = "kernel void address(global char *of, global ulong *out) { *out = (ulong)of; }\n"

func newSimulator(ctx context.Context, role role) (*simulator, error) {
	library, err := oclgrind.Library()
	if err != nil {
		return nil, err
	}
	log, err := oclgrind.NewLog()
	if err != nil {
		return nil, err
	}
	s := &simulator{role: role, rt: &Runtime{options: Options{Isolate: true}}, log: log}
	s.rt.connect = s.rt.connectWorker
	s.rt.workerConfig = worker.Config{Library: library, Output: log.File(), Env: oclgrind.Environment(os.Environ())}
	if role == auditor {
		s.rt.workerConfig.Env = append(s.rt.workerConfig.Env, oclgrind.TrackUnwritten)
		s.rt.workerConfig.OneThread = true
	}
	if err := s.start(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// start makes the simulator's own objects, and proves that a fault would be heard of.
func (s *simulator) start(ctx context.Context) error {
	cl, err := s.rt.NewContextFromType(DEVICE_TYPE_ALL, ContextOptions{})
	if err != nil {
		return err
	}
	if s.queue, err = cl.NewQueue(cl.devices[0], 0); err != nil {
		return err
	}
	program, err := cl.NewProgram(addressKernel + oclgrind.Canary + oclgrind.Forget)
	if err != nil {
		return err
	}
	if err := program.Build(ctx, BuildOptions{OptDisable: true}); err != nil {
		return err
	}
	kernels, err := program.KernelsByName()
	if err != nil {
		return err
	}
	s.address, s.forget = kernels["address"], kernels["forget"]
	one, err := NewBufferFrom(cl, 0, []int32{0})
	if err != nil {
		return err
	}
	if err := s.queue.Launch(ctx, kernels["canary"], Range{Global: []int{2}}, one); err != nil {
		return err
	}
	if err := s.queue.Finish(ctx); err != nil {
		return err
	}
	log, err := s.log.Take()
	if err != nil {
		return err
	}
	if s.role == auditor {
		return errors.Join(oclgrind.CheckCanary(log), oclgrind.CheckCanaryUnwritten(log))
	}
	return oclgrind.CheckCanary(log)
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
	s.rt.unreported = nil
	if s.rt.driver != nil {
		s.rt.disconnect()
	}
}

func (rt *Runtime) closeSimulator() {
	rt.simulating.Lock()
	defer rt.simulating.Unlock()
	for _, s := range rt.simulators {
		if s != nil {
			s.close()
		}
	}
	clear(rt.simulators[:])
}

// reportTime is how long a kernel may go on after Oclgrind's first word. A faulty one may never end.
const reportTime = 100 * time.Millisecond

// run launches a kernel of the simulator's, and returns what Oclgrind has printed, also after an error.
func (s *simulator) run(ctx context.Context, k *Kernel, r Range) (log string, err error) {
	if _, err := s.log.Take(); err != nil { // What builds have printed is no report.
		return "", err
	}
	if err := s.queue.Launch(ctx, k, r); err != nil {
		return "", err
	}
	ctx, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-s.log.Spoke():
			time.AfterFunc(reportTime, stop)
		case <-ctx.Done():
		}
	})
	finishErr := s.queue.Finish(ctx)
	stop()
	watcher.Wait()
	log, err = s.log.Take()
	return log, errors.Join(finishErr, err)
}

// addressOf returns where the simulator has a buffer.
func (s *simulator) addressOf(ctx context.Context, b *Buffer) (uint64, error) {
	address := make([]uint64, 1)
	out, err := NewBufferFrom(s.queue.context, 0, address)
	if err != nil {
		return 0, err
	}
	defer out.Release() //nolint:errcheck // It is released nowhere else.
	if err := s.queue.Launch(ctx, s.address, Range{Global: []int{1}}, b, out); err != nil {
		return 0, err
	}
	_, err = s.queue.Read(ctx, out, 0, Bytes(address))
	return address[0], err
}
