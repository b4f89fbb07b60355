package driver

import "iter"

// Use is what a driver does with host memory.
type Use uint8

// The uses of host memory.
const (
	Source      Use = iota // A command reads it.
	Destination            // A command writes it.
	Backing                // A memory object lives in it, and the host sees the contents through maps.
)

// Lending is host memory that is offered to a driver.
type Lending struct {
	Host []byte
	Rows Rows // the bytes of Host that are used
	Use  Use
	// Gated is set if the command may be waiting for a user event. It can then run after commands that are queued
	// later, and after the host has changed the memory.
	Gated bool
}

// Loan is host memory that the driver may use until End.
type Loan interface {
	Address() uint64
	// End takes the memory back, with what the driver wrote to a Destination if keep is set.
	End(keep bool) error
}

// Mapped is memory that a driver has been asked to map.
type Mapped struct {
	Address  uint64
	Rows     Rows
	Writable bool
	// Host is where the host wants the bytes. If it is nil, the driver chooses.
	Host []byte
}

// Window is the host's side of a mapping.
type Window interface {
	Bytes() []byte
	// Arrive follows the map command's completion. Bytes then has the data, if fetch is set.
	Arrive(fetch bool) error
	// Leave comes before the unmap command is queued, and hands over what the host has written.
	Leave() error
}

// Rows picks bytes of a block of memory: slices of rows of Length bytes, from Start on. What lies between the rows
// belongs to someone else.
type Rows struct {
	Start, Length      int
	Count, Pitch       int // of the rows in a slice
	Slices, SlicePitch int
}

// Whole is all of size bytes.
func Whole(size int) Rows { return Rows{Length: size, Count: 1, Slices: 1} }

// End is the offset after the last row.
func (r Rows) End() int { return r.Start + (r.Slices-1)*r.SlicePitch + (r.Count-1)*r.Pitch + r.Length }

// All yields the start and the end of each row in order, or one pair for all if they have no gaps.
func (r Rows) All() iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if r.End()-r.Start == r.Length*r.Count*r.Slices {
			yield(r.Start, r.End())
			return
		}
		for slice := range r.Slices {
			for row := range r.Count {
				start := r.Start + slice*r.SlicePitch + row*r.Pitch
				if !yield(start, start+r.Length) {
					return
				}
			}
		}
	}
}
