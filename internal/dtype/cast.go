package dtype

import "math"

// Cast stores any v as a device converts it. A float type rounds it, if need be to an infinity. An integer type drops
// its fraction and saturates, and takes NaN as 0. A bool is true of all but 0.
func (s Scalar) Cast(b []byte, v float64) {
	least, greatest := s.Range()
	switch {
	case s.IsFloat():
		_ = s.PutFloat(b, v) // It has stored the infinity when it reports one.
	case s == Bool && v != 0:
		s.putBits(b, 1)
	case math.IsNaN(v):
		s.putBits(b, 0)
	case v <= float64(least):
		s.putBits(b, uint64(least))
	case v >= float64(greatest):
		s.putBits(b, greatest)
	default:
		_ = s.PutFloat(b, math.Trunc(v)) // It is whole and in range.
	}
}
