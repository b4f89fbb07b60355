package driver

// Launch is everything that one kernel launch needs.
type Launch struct {
	Header
	// Tail holds Releases events to release, Waits events to wait for, and then Args arguments.
	Tail []uint64
}

// A Repeater is a Driver that can queue many launches in one call.
type Repeater interface {
	// Repeat queues launches that have no tail, so many times over, and stops at the first that is refused.
	// Unless gateIn is 0 it is the queue's context, and no launch starts before all are queued.
	Repeat(launches []Header, times int, gateIn Handle) Result
}

// Header is the fixed part of a Launch, laid out as struct launch in native.h.
type Header struct {
	Shape
	Releases, Waits, Args uint64
	WantEvent             uint64
}

// Shape is what a launch runs where. A zero Local leaves the choice to the driver.
// With no Queue, events are released and arguments set, and nothing runs.
type Shape struct {
	Queue, Kernel         Handle
	Dims                  uint64
	Offset, Global, Local [3]uint64
}

// ArgForm says how a kernel argument is set.
type ArgForm uint64

// The forms of kernel argument.
const (
	ByValue ArgForm = iota // the bytes follow, padded to whole words
	Local                  // a size and no value
	SVM                    // an address follows
)

// AddArg appends an argument to the tail: its index, form and size, and then its value.
func (l *Launch) AddArg(index int, form ArgForm, size int, value []uint64) {
	l.Tail = append(append(l.Tail, uint64(index), uint64(form), uint64(size)), value...)
	l.Args++
}
