package repl

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
)

// A Device runs work that an entry only queues, such as OpenCL's kernels. The session waits a second for that work
// after each entry, so that its output and its crash come with the entry that queued it. Longer work goes on behind
// the prompt. All the functions are required, and are called without the session's Lock too.
type Device struct {
	// Finish waits for all queued work.
	Finish func(context.Context) error
	// Interrupt stops the queued work if it can, and reports whether it stopped any.
	Interrupt func() bool
	// IsCrash reports whether err says that the queued work was lost. Finish's other errors are not shown.
	IsCrash func(err error) bool
	// IsEvent reports whether v stands for queued work, and so is printed without a wait for that work.
	IsEvent func(v interp.Value) bool
	// WaitToEnd has each entry last as long as its work, and show [Progress] meanwhile.
	WaitToEnd bool
}

// A deviceWatch follows the work that entries have queued. Its methods do nothing if there is no Device.
type deviceWatch struct {
	*Device
	out io.Writer
	// outcome gets the error of Finish. It is nil if no work is being waited for.
	outcome chan error
}

// await waits for the work that is queued, and gives its crash. queuedBy is the form that queued it, if that is known.
func (d *deviceWatch) await(ctx context.Context, queuedBy *journalForm) error {
	if d.Device == nil {
		return nil
	}
	if err := d.lateCrash(); err != nil || d.outcome != nil {
		return err
	}
	outcome := make(chan error, 1)
	d.outcome = outcome
	go func() {
		// A cancelled wait would stop the work, so this one is left to end by itself.
		err := d.Finish(context.Background())
		if queuedBy != nil && d.IsCrash(err) {
			queuedBy.fatal.Store(true)
		}
		outcome <- err
	}()
	return d.awaitOutcome(ctx)
}

func (d *deviceWatch) awaitOutcome(ctx context.Context) error {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	seconds := 0
	defer func() {
		if seconds > 0 {
			_ = Show(d.out, Progress{Ended: true}) // A broken writer fails the next result.
		}
	}()
	for {
		select {
		case err := <-d.outcome:
			return d.conclude(err)
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if !d.WaitToEnd {
			console.EndLine(d.out)
			console.Note(d.out, "the device is still busy")
			return nil
		}
		seconds++
		label := fmt.Sprintf("the device has been busy for %d s", seconds)
		if err := Show(d.out, Progress{Done: -1, Label: label}); err != nil {
			return err
		}
	}
}

// lateCrash gives the crash of work that outlasted its entry, if that has ended since.
func (d *deviceWatch) lateCrash() error {
	select {
	case err := <-d.outcome:
		return d.conclude(err)
	default:
		return nil
	}
}

func (d *deviceWatch) conclude(err error) error {
	d.outcome = nil
	if !d.IsCrash(err) {
		return nil
	}
	return err
}

// afterFailure stops the work of an entry that was cancelled. After that or a crash, the outcome of the wait would
// only repeat what has been shown, so it is dropped.
func (d *deviceWatch) afterFailure(err error, cancelled bool) {
	if d.Device == nil {
		return
	}
	if cancelled {
		d.stop()
	}
	if cancelled || d.IsCrash(err) {
		d.outcome = nil
	}
}

func (d *deviceWatch) stop() {
	if d.Device != nil && d.Interrupt() {
		d.outcome = nil
		console.Note(d.out, "stopped the kernels that were running; buffers have lost their contents")
	}
}

// finish waits for all queued work, however long that takes.
func (d *deviceWatch) finish(ctx context.Context) error {
	if d.Device == nil {
		return nil
	}
	return d.Finish(ctx)
}
