//go:build unix

package worker

import (
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// A window is a mapping as the host has it: memory of this process, which outlives the worker. It is also the mirror
// for transfers to and from that memory.
type window struct {
	driver.Mapped
	worker        *Driver
	arrived, left bool
}

// Map implements driver.Driver.
func (d *Driver) Map(mapped driver.Mapped) driver.Window {
	if mapped.Host == nil {
		mapped.Host = make([]byte, mapped.Rows.End())
	}
	w := &window{Mapped: mapped, worker: d}
	d.arena.mu.Lock()
	defer d.arena.mu.Unlock()
	d.windows = append(d.windows, w)
	return w
}

func (w *window) Bytes() []byte { return w.Host }

func (w *window) Arrive(fetch bool) error {
	w.worker.arena.mu.Lock()
	defer w.worker.arena.mu.Unlock()
	w.arrived = true
	if !fetch {
		return nil
	}
	for start, end := range w.Rows.All() {
		if err := w.worker.move(w.Host[start:end], w.Address+uint64(start), toHost); err != nil {
			return err
		}
	}
	return nil
}

func (w *window) Leave() error {
	d := w.worker
	d.arena.mu.Lock()
	defer d.arena.mu.Unlock()
	err := d.pushRows(w, w.Host, w.Rows)
	w.left = true
	d.windows = slices.DeleteFunc(d.windows, func(other *window) bool { return other == w })
	return err
}

func (w *window) holds(host []byte) bool {
	offset := int(addressOf(host) - addressOf(w.Host))
	return offset >= 0 && offset+len(host) <= len(w.Host)
}

func (w *window) addressOf(host []byte) uint64 {
	return w.Address + uint64(addressOf(host)-addressOf(w.Host))
}

// push does nothing unless the host can have written something.
func (w *window) push(host []byte) error {
	if !w.Writable || !w.arrived || w.left {
		return nil
	}
	return w.worker.move(host, w.addressOf(host), toWorker)
}

// pull does nothing once the unmap is queued, since the driver's memory may be gone by now.
func (w *window) pull(host []byte) error {
	if w.left {
		return nil
	}
	return w.worker.move(host, w.addressOf(host), toHost)
}

func (w *window) release() {}

type direction bool

const toWorker, toHost direction = true, false

// move copies between host and any memory of the worker's, with the arena locked.
func (d *Driver) move(host []byte, address uint64, way direction) error {
	// With the lock held the process is not reaped, so its number cannot become another's.
	d.mu.Lock()
	copied := !d.reaped && copyAcross(d.cmd.Process.Pid, host, address, way == toWorker)
	d.mu.Unlock()
	if copied {
		return nil
	}
	return d.moveThroughArena(host, address, way)
}

// moveThroughArena is move for a system that lets no process reach into another.
func (d *Driver) moveThroughArena(host []byte, address uint64, way direction) error {
	const step = 4 << 20
	b, err := d.arena.allocate(min(len(host), step))
	if err != nil {
		return err
	}
	defer d.arena.free(b)
	staged, stagedAddress := d.arena.bytes(b), d.arena.remote+uint64(b.offset)
	for part := range slices.Chunk(host, step) {
		to, from := stagedAddress, address
		if way == toWorker {
			to, from = from, to
			copy(staged, part)
		}
		if _, err := d.request(message{}.word(opCopy, to, from, uint64(len(part)))); err != nil {
			return err
		}
		if way == toHost {
			copy(part, staged)
		}
		address += step
	}
	return nil
}
