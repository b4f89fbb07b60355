package value

// A MutablePair is what mcons makes. It is held with Object, and is no pair.
type MutablePair struct{ Car, Cdr Value }

// Parts yields the car, then the cdr.
func (p *MutablePair) Parts(yield func(Value) bool) {
	_ = yield(p.Car) && yield(p.Cdr)
}
