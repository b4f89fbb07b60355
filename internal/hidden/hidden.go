// Package hidden lets a public type carry a value for this module's other packages, without exporting a name for it.
//
// The type embeds a [Slot] under an alias that is not exported. The one method that it gains so is not exported either,
// and only this package can call it.
package hidden

// A Slot holds one value, which is nil at first.
type Slot struct{ value any }

func (s *Slot) slot() *any { return &s.value }

// A Carrier is a pointer to a struct that embeds a Slot.
type Carrier interface{ slot() *any }

// Get gives the value that x carries, or nil if it is no [Carrier].
func Get(x any) any {
	if carrier, ok := x.(Carrier); ok {
		return *carrier.slot()
	}
	return nil
}

// Set has x carry value.
func Set(x Carrier, value any) { *x.slot() = value }
