package vm

import (
	"errors"
	"math/bits"
	"reflect"
	"runtime"
	"runtime/metrics"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// MaxAllocation is the size in bytes of the largest object that a script can make in Go's heap,
// where running out of memory would end the process.
const MaxAllocation = 1 << 33

// ErrMemoryLimit is the cause of the error for holding more than Host.MaxMemory, or than there is.
var ErrMemoryLimit = errors.New("out of memory")

// Under a limit the machine polls this often, so that a script cannot get far past it.
const meterSteps = 1 << 12

// Reserve is called before a builtin allocates count items of size bytes, where the script chose
// count. It refuses what is too much, and counts the work.
func (m *Machine) Reserve(count, size int) error {
	limit := int64(MaxAllocation)
	if m.MaxMemory > 0 {
		limit = min(limit, m.MaxMemory)
	}
	if high, low := bits.Mul64(uint64(max(count, 0)), uint64(max(size, 0))); high != 0 || low > uint64(limit) {
		return exn.New(exn.OutOfMemory, "%w: %d items of %d bytes are more than the limit of %d bytes", ErrMemoryLimit, count, size, limit)
	}
	bytes := int64(count) * int64(size)
	if m.meter != nil {
		if m.meter.reserved += bytes; m.meter.reserved > m.headroom() {
			if err := m.measure(bytes); err != nil {
				return err
			}
		}
	}
	if bytes >= guardedSize {
		if err := m.guard.admit(bytes); err != nil {
			return err
		}
	}
	const bytesPerStep = 64
	return m.Spend(int(bytes / bytesPerStep))
}

// Anticipate is called, under a MaxMemory, before a script is given an object of so many bytes, which it may hold already.
func (m *Machine) Anticipate(bytes int) error {
	m.meter.reserved += int64(bytes)
	if m.meter.reserved > m.headroom() {
		return m.measure(0)
	}
	return nil
}

func (m *Machine) pollInterval() int64 {
	if m.meter != nil {
		return meterSteps
	}
	return pollSteps
}

// CheckMemory fails if scripts hold more than they may. It looks only now and then.
func (m *Machine) CheckMemory() error {
	if m.steps-m.guard.checkedAt < m.pollInterval()/2 {
		return nil
	}
	m.guard.checkedAt = m.steps
	// Go counts allocation for the whole process, which bounds this machine's from above. The steps
	// keep other goroutines' allocation from making it do little else than measure.
	const objectsPerStep = 4
	if t := m.meter; t != nil && m.steps-t.measuredAt >= t.objects/objectsPerStep && allocated()-t.allocated > m.headroom() {
		if err := m.measure(0); err != nil {
			return err
		}
	}
	return m.guard.check()
}

func allocated() int64 { return metric("/gc/heap/allocs:bytes") }

func metric(name string) int64 {
	samples := [1]metrics.Sample{{Name: name}}
	metrics.Read(samples[:])
	return int64(samples[0].Value.Uint64())
}

// A meter keeps a machine to its MaxMemory. Nothing is counted as it is allocated: when enough may have
// been to pass the limit, a census adds up what is still reachable.
type meter struct {
	held, objects         int64 // at the last census
	measuredAt, allocated int64 // the steps, and the process's allocation, then
	reserved              int64 // since
	refused               bool  // and the script has let go of too little since
	// lent is what Go code may be keeping where a census cannot see, in its stack or its closures.
	// Go's collector tells which of it is alive.
	lent []value.Weak
}

// headroom is how much can be allocated before the next census.
func (m *Machine) headroom() int64 {
	if m.meter.held > m.MaxMemory {
		return 0
	}
	return max(m.MaxMemory-m.meter.held, m.MaxMemory/8)
}

// noteCall notes the arguments of a builtin whose result may have them hidden in it.
func (t *meter) noteCall(args []value.Value, result value.Value) {
	if result.Is(value.KindNative) || result.Is(value.KindObject) && !value.Holds[value.Container](result) {
		for _, arg := range args {
			t.note(arg)
		}
	}
}

func (t *meter) note(v value.Value) {
	switch v.Kind() {
	case value.KindFixnum, value.KindFlonum, value.KindBool, value.KindChar, value.KindNull, value.KindVoid, value.KindEOF, value.KindMarker:
		return
	case value.KindObject:
		// Any other might lie where Go has no weak pointers.
		if of := reflect.TypeOf(v.Object()); of.Kind() != reflect.Pointer || !IsInternal(of) {
			return
		}
	}
	t.lent = append(t.lent, value.MakeWeak(v))
}

// measure takes a census, and fails unless there is room for wanted bytes more.
func (m *Machine) measure(wanted int64) error {
	t := m.meter
	m.DropGarbage()
	certain, err := m.count()
	if room := m.MaxMemory - wanted; err == nil && t.held > room && certain <= room {
		runtime.GC()
		_, err = m.count()
	}
	t.measuredAt, t.allocated, t.reserved = m.steps, allocated(), wanted
	if err != nil || t.held+wanted <= m.MaxMemory {
		return err
	}
	t.reserved = 0
	e := exn.Plain(exn.OutOfMemory, "%w: the script needs %d bytes, and the limit is %d", ErrMemoryLimit, t.held+wanted, m.MaxMemory)
	// A script that catches the error and goes on taking more is stopped.
	e.Fatal = t.refused && t.held/2 > m.MaxMemory
	t.refused = true
	return e
}

// count updates the meter, and gives the part of what is held that cannot be garbage.
func (m *Machine) count() (certain int64, err error) {
	t, c := m.meter, newCensus(m)
	const reentrySize = 1 << 10 // of Go's stack
	c.bytes += int64(m.reentries) * reentrySize
	c.object(reflect.ValueOf(m.execution))
	for _, state := range m.locals {
		c.object(reflect.ValueOf(state))
	}
	if err := c.finish(); err != nil {
		return 0, err
	}
	certain = c.bytes
	distinct := map[value.Weak]bool{}
	t.lent = slices.DeleteFunc(t.lent, func(w value.Weak) bool {
		v, alive := w.Value()
		if !alive || distinct[w] {
			return true
		}
		distinct[w] = true
		c.value(v)
		return false
	})
	if err := c.finish(); err != nil {
		return 0, err
	}
	t.held, t.objects = c.bytes, c.objects
	t.refused = t.refused && t.held > m.MaxMemory
	return certain, nil
}
