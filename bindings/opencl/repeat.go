package opencl

import (
	"context"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// KernelLaunch is a kernel, with the arguments that are set in it, and its range.
type KernelLaunch struct {
	Kernel *Kernel
	Range  Range
}

// launchesPerCall bounds one call into the driver, between which a context can end and other goroutines get a turn.
const launchesPerCall = 512

// fewestToHoldBack is the number of launches that repay the user event behind which they wait, which costs about one.
const fewestToHoldBack = 16

// Repeat queues the launches in order, so many times over. It checks them once, and then loops in C. To launch one
// kernel with several sets of arguments, give each a [Kernel.Clone].
func (q *Queue) Repeat(ctx context.Context, launches []KernelLaunch, times int) error {
	for times > 0 && len(launches) > 0 {
		done, err := q.repeatSome(ctx, launches, times)
		if err != nil {
			return err
		}
		times -= done
	}
	return nil
}

// repeatSome queues the launches at least once, and tells how many times it did.
func (q *Queue) repeatSome(ctx context.Context, launches []KernelLaunch, times int) (int, error) {
	c := q.begin(driver.EnqueueNDRangeKernel)
	defer c.end()
	if ctx.Err() != nil {
		c.cancelled(ctx)
	}
	// The first round takes the ordinary way, which checks everything and sends the arguments.
	for i := 0; i < len(launches) && c.err == nil; i++ {
		c.launch(ctx, q, launches[i].Kernel, &launches[i].Range, nil, false)
	}
	rounds := min(times-1, launchesPerCall/len(launches))
	repeater, canRepeat := c.driver.(driver.Repeater)
	if c.err != nil || rounds == 0 || !canRepeat || c.followsLaunches() {
		return 1, c.err
	}
	headers := make([]driver.Header, len(launches))
	for i := range launches {
		c.shape(&headers[i].Shape, &launches[i].Range)
		headers[i].Queue, headers[i].Kernel = q.id, launches[i].Kernel.id
	}
	var gateIn driver.Handle
	if rounds*len(launches) >= fewestToHoldBack && q.gainsByHoldingBack() {
		gateIn = q.context.id
	}
	c.accept(repeater.Repeat(headers, rounds, gateIn), nil)
	return 1 + rounds, c.err
}

// gainsByHoldingBack reports whether launches are faster if none starts before the last is queued. A device with
// one compute unit may have no workers, as PoCL's "basic" has none, and in PoCL 3.1 that one would never start.
func (q *Queue) gainsByHoldingBack() bool {
	hasWorkers := q.device.deviceType&DEVICE_TYPE_CPU != 0 && q.device.computeUnits > 1
	return hasWorkers && q.platform.quirks().WakesForEachCommand
}

// followsLaunches reports whether each launch of this call needs more than the driver's own work.
func (c *call) followsLaunches() bool {
	rt := c.rt
	for _, h := range c.used {
		if h.kind == KindSVM {
			return true
		}
	}
	return rt.trace != nil || rt.meters > 0 || rt.options.Log != nil || rt.checking.Load()
}
