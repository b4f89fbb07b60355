//go:build unix

package worker

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// In one process a command uses host memory itself, so commands that are queued one behind another see each other's
// results there. A worker can only use copies. Three rules keep a program from telling the difference:
//
//  1. A byte of host memory has one copy in the worker, its mirror, however many commands have been lent it.
//     The mirror of a mapping is the driver's own mapped memory, and that of other memory is in the arena.
//  2. The host's bytes are pushed to the mirror when a command that reads them is queued, before a user event lets
//     such a command go, and before an unmap. Bytes that a command has yet to deliver are left out, as the mirror
//     is ahead of the host there.
//  3. When a command has ended, just the bytes that it wrote are pulled back.

// A mirror is the worker's copy of some host memory. Its methods take parts of that memory, with the arena locked.
type mirror interface {
	addressOf(host []byte) uint64
	push(host []byte) error
	pull(host []byte) error
	// release ends one loan's use of the mirror.
	release()
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

type loan struct {
	driver.Lending
	lender *Driver
	mirror mirror
}

// Lend implements driver.Driver.
func (d *Driver) Lend(lending driver.Lending) (driver.Loan, error) {
	d.arena.mu.Lock()
	defer d.arena.mu.Unlock()
	m, err := d.mirrorOf(lending)
	if err != nil {
		return nil, err
	}
	// A gated command's destination is filled too, for the commands that are queued later and read it sooner.
	switch {
	case lending.Use == driver.Backing:
		err = m.push(lending.Host)
	case lending.Use == driver.Source || lending.Gated:
		err = d.pushRows(m, lending.Host, lending.Rows)
	}
	if err != nil {
		m.release()
		return nil, err
	}
	l := &loan{lending, d, m}
	d.loans = append(d.loans, l)
	return l, nil
}

func (d *Driver) mirrorOf(lending driver.Lending) (mirror, error) {
	// A kernel may be changing a memory object at any time, so its mirror is its own.
	if lending.Use == driver.Backing {
		return d.privatePages(lending.Host)
	}
	for _, w := range d.windows {
		if w.holds(lending.Host) {
			return w, nil
		}
	}
	return d.sharedPages(lending.Host)
}

func (l *loan) Address() uint64 { return l.mirror.addressOf(l.Host) }

func (l *loan) End(keep bool) error {
	d := l.lender
	d.arena.mu.Lock()
	defer d.arena.mu.Unlock()
	if d.arena.isClosed() {
		return nil
	}
	defer l.mirror.release()
	d.loans = slices.DeleteFunc(d.loans, func(other *loan) bool { return other == l })
	if keep && l.Use == driver.Destination {
		return pullRows(l.mirror, l.Host, l.Rows)
	}
	return nil
}

// Resend implements driver.Driver.
func (d *Driver) Resend() error {
	d.arena.mu.Lock()
	defer d.arena.mu.Unlock()
	for _, l := range d.loans {
		if l.Use != driver.Source || !l.Gated {
			continue
		}
		if err := d.pushRows(l.mirror, l.Host, l.Rows); err != nil {
			return err
		}
	}
	return nil
}

func pullRows(m mirror, host []byte, rows driver.Rows) error {
	for start, end := range rows.All() {
		if err := m.pull(host[start:end]); err != nil {
			return err
		}
	}
	return nil
}

// pushRows pushes rows of host, without the bytes that a command has yet to deliver.
func (d *Driver) pushRows(m mirror, host []byte, rows driver.Rows) error {
	awaited := d.awaited(host)
	for start, end := range rows.All() {
		for start < end {
			for len(awaited) > 0 && awaited[0].end <= start {
				awaited = awaited[1:]
			}
			if len(awaited) > 0 && awaited[0].start <= start {
				start = awaited[0].end
				continue
			}
			stop := end
			if len(awaited) > 0 {
				stop = min(end, awaited[0].start)
			}
			if err := m.push(host[start:stop]); err != nil {
				return err
			}
			start = stop
		}
	}
	return nil
}

type span struct{ start, end int }

// awaited returns the parts of host that are the destinations of commands, in the order of their starts.
// They may overlap each other, and reach beyond host.
func (d *Driver) awaited(host []byte) []span {
	var all []span
	for _, l := range d.loans {
		shift := int(addressOf(l.Host) - addressOf(host))
		if l.Use != driver.Destination || shift >= len(host) || shift+len(l.Host) <= 0 {
			continue
		}
		for start, end := range l.Rows.All() {
			all = append(all, span{start + shift, end + shift})
		}
	}
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return all
}
